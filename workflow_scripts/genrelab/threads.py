"""Parallel processing of one recording's blocks. It is serial unless a caller enables threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREAD_COUNT = 8  # Each thread needs working memory, and all of them share the GIL.


class _Pool(NamedTuple):
    executor: ThreadPoolExecutor
    thread_count: int


_current_pool: ContextVar[_Pool | None] = ContextVar("pool", default=None)


@contextmanager
def use_threads(core_count: int) -> Iterator[None]:
    """Let `map_in_threads` use up to `core_count` threads in this context."""
    thread_count = min(core_count, _MAX_THREAD_COUNT)
    # A worker has no pool, so a nested map is serial and cannot deadlock.
    executor = ThreadPoolExecutor(thread_count, initializer=_current_pool.set, initargs=(None,))
    token = _current_pool.set(_Pool(executor, thread_count) if thread_count > 1 else None)
    try:
        yield
    finally:
        _current_pool.reset(token)
        executor.shutdown(cancel_futures=True)


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], *, is_stateful: bool = False
) -> Iterator[Result]:
    """Yield the results of `map(function, items)`, computing a bounded number of them ahead.

    `items` is read on the calling thread. If `is_stateful`, calls run one at a time and in order,
    so they overlap only with the caller's work.
    """
    if (pool := _current_pool.get()) is None:
        yield from map(function, items)
        return
    remaining_items = iter(items)
    # The first call fills caches, such as network weights, which each thread would otherwise load.
    yield from map(function, islice(remaining_items, 1))
    max_pending_count = 1 if is_stateful else 2 * pool.thread_count
    futures: deque[Future[Result]] = deque()
    for item in remaining_items:
        results = [futures.popleft().result()] if len(futures) == max_pending_count else []
        futures.append(pool.executor.submit(function, item))
        yield from results
    while futures:
        yield futures.popleft().result()
