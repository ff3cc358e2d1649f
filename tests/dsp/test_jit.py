"""Tests of the kernels' arithmetic, and of the private Numba cache interface that they use."""

import os
import runpy
import subprocess
import sys

import numba
import numpy as np
import pytest

from genrelab.dsp.jit import compile_kernel

SOURCE = """
from genrelab.dsp.jit import compile_kernel

@compile_kernel
def scaled(x):
    return {factor} * x
"""
CONCURRENT_CALL = """
import time
import numba

numba.njit(lambda: 0)()  # Numba initialises on first use.
compile_now = scaled._compiler.compile
scaled._compiler.compile = lambda *arguments: time.sleep(1) or compile_now(*arguments)
print(flush=True)
input()
scaled(1)
print(scaled.stats.cache_misses.total())
"""


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled under NUMBA_DISABLE_JIT")
def test_machine_code_is_cached_under_unique_file_names(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "compiled"))
    module = tmp_path / "scaling.py"

    def call_and_count_cache_hits():
        scaled = runpy.run_path(module, run_name=__name__)["scaled"]
        return scaled(1), scaled.stats.cache_hits.total()

    module.write_text(SOURCE.format(factor=2))
    assert [call_and_count_cache_hits() for _ in range(2)] == [(2, 0), (2, 1)]
    module.write_text(SOURCE.format(factor=30))
    assert call_and_count_cache_hits() == (30, 0)
    assert len(list(tmp_path.rglob("*.nbc"))) == 2  # Numba's default naming would leave one file.


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled under NUMBA_DISABLE_JIT")
def test_concurrent_processes_compile_a_kernel_once(tmp_path):
    script = tmp_path / "scaling.py"
    script.write_text(SOURCE.format(factor=2) + CONCURRENT_CALL)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [
        subprocess.Popen([sys.executable, script], env=environment, **pipes) for _ in range(2)
    ]
    for process in processes:  # Both are ready before either calls the kernel.
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert sorted(int(process.communicate()[0]) for process in processes) == [0, 1]


def divide_by_root(numerators, values):
    result = np.empty_like(values)
    for index in range(len(values)):
        result[index] = numerators[index] / np.sqrt(values[index])
    return result


def test_kernels_use_no_vendor_specific_approximation(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    arrays = np.random.default_rng(0).random((2, 1000), dtype=np.float32)
    np.testing.assert_array_equal(compile_kernel(divide_by_root)(*arrays), divide_by_root(*arrays))
