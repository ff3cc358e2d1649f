"""The Numba decorator for loops that NumPy cannot vectorise."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., object])

# Reassociation lets reductions vectorise; infinities and NaNs keep their IEEE 754 semantics.
# "arcp" would compile x / sqrt(y) to RSQRTPS, whose approximation differs between Intel and AMD.
_FAST_MATH = {"reassoc", "contract", "nsz"}
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,  # Nothing calls the C wrapper, which takes time to compile.
}
_LOCK_TIMEOUT_SECONDS = 60


class _RandomNameCacheFile(IndexDataCacheFile):
    """A Numba cache index that gives each machine code file a random name.

    Numba numbers a function's files from 1, and indexes each before writing it. Processes that
    compile concurrently for different CPUs then choose the same name, and a killed process leaves
    stale code under it. With random names, either case costs at most one more compilation. Numba
    has no public API for these names, so pyproject.toml allows only the versions that pass
    tests/dsp/test_jit.py.
    """

    def _data_name(self, number: int) -> str:
        return str(super()._data_name(secrets.randbits(48)))


def compile_kernel(function: Function) -> Function:
    """Compile `function` lazily, to run on one thread without the GIL, and cache it on disk.

    A kernel may call only kernels of its own file: Numba's cache misses changes in any other.
    """
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if compiled is not function:  # NUMBA_DISABLE_JIT returns `function` itself.
        compiled._cache._cache_file.__class__ = _RandomNameCacheFile
        compiled.compile = partial(_compile_exclusively, compiled)
    return cast(Function, compiled)


def _compile_exclusively(kernel: Any, signature: object) -> object:
    """Compile `kernel` in one process at a time, so that the others load it from the cache."""
    cache_file = kernel._cache._cache_file
    with global_compiler_lock, ExitStack() as stack:
        if not cache_file._load_index():
            from filelock import FileLock  # Slow to import, and unused once the cache is filled.

            with suppress(OSError):  # Without the lock, the kernel is at worst compiled twice.
                stack.enter_context(
                    FileLock(f"{cache_file._index_path}.lock", timeout=_LOCK_TIMEOUT_SECONDS)
                )
        return type(kernel).compile(kernel, signature)
