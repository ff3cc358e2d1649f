"""Parallel processing of input files, in which one file's failure does not affect the others."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count
from tqdm import tqdm

from genrelab.cli.inputs import InputFiles
from genrelab.cli.messages import print_message
from genrelab.errors import GenrelabError, InputError
from genrelab.threads import use_threads

Result = TypeVar("Result")

_worker_function: Callable[[Path], Any]
"""The function that a worker applies. It is sent once per worker, since it may contain a model."""


class _Failure(NamedTuple):
    message: str


def process_files(
    process_file: Callable[[Path], Result], inputs: InputFiles, cores: int | None
) -> tuple[list[Result], int]:
    """Return the results of the files that succeed, in order, and the exit status."""
    results = {}
    status = 0 if inputs.is_complete else 1
    with closing(_iter_outcomes(process_file, inputs.files, cores)) as outcomes:
        progress = tqdm(outcomes, total=len(inputs.files), unit="file", delay=2, disable=None)
        for index, outcome in progress:
            if isinstance(outcome, _Failure):
                print_message(outcome.message)
                status = 1
            else:
                results[index] = outcome
    return [results[index] for index in sorted(results)], status


def _iter_outcomes(
    process_file: Callable[[Path], Result], files: Sequence[Path], cores: int | None
) -> Generator[tuple[int, Result | _Failure], None, None]:
    """Yield each file's index and outcome.

    Even on one core a batch runs in a worker, so that an OOM kill loses no other results.
    """
    core_count = cores or cpu_count()
    # Cores that outnumber the files are divided among them as threads.
    thread_count = max(core_count // max(len(files), 1), 1)
    process_file = partial(_process_with_threads, process_file, thread_count)
    if len(files) == 1:
        yield 0, _try_file(process_file, files[0])
        return
    pending = dict(enumerate(files))
    while pending:
        worker_count = min(len(pending), core_count)
        yield from _run_pool(process_file, pending, worker_count)
        # Files start in order, so the first pending ones were running when the pool broke.
        for index in list(pending)[:worker_count]:
            isolated = {index: pending.pop(index)}
            yield from _run_pool(process_file, isolated, 1)
            if isolated:
                reason = "its worker process was killed, probably for lack of memory"
                yield index, _Failure(f"{files[index]}: {reason}")


def _run_pool(
    process_file: Callable[[Path], Result], pending: dict[int, Path], worker_count: int
) -> Iterator[tuple[int, Result | _Failure]]:
    """Yield outcomes and remove their files from `pending`, until it is empty or a worker dies."""
    # Forking avoids repeated imports, but is unsafe on macOS and after importing PyTorch.
    can_fork = sys.platform == "linux" and "torch" not in sys.modules
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(worker_count, context, _initialize_worker, (process_file,))
    gc.freeze()  # Collecting an inherited decoder in a child would deadlock on its threads.
    try:
        futures = {}
        with suppress(BrokenProcessPool):
            for index, file in pending.items():
                futures[index] = pool.submit(_try_file_in_worker, file)
        for index, future in futures.items():
            if not isinstance(future.exception(), BrokenProcessPool):
                del pending[index]
                yield index, future.result()
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _process_with_threads(
    process_file: Callable[[Path], Result], thread_count: int, file: Path
) -> Result:
    with use_threads(thread_count):
        return process_file(file)


def _try_file(process_file: Callable[[Path], Result], file: Path) -> Result | _Failure:
    try:
        return process_file(file)
    except InputError as error:
        return _Failure(str(error))
    except (MemoryError, GenrelabError) as error:
        # An error in a user's extension arrives wrapped in a GenrelabError.
        if isinstance(error, MemoryError) or isinstance(error.__context__, MemoryError):
            return _Failure(f"{file}: out of memory")
        raise


def _try_file_in_worker(file: Path) -> Any:
    return _try_file(_worker_function, file)


def _initialize_worker(process_file: Callable[[Path], Any]) -> None:
    global _worker_function
    _worker_function = process_file
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Exit on Ctrl-C without a traceback.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
