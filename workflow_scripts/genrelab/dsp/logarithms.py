"""Logarithms whose results do not depend on the version of the C library.

On float32, NumPy's `log10`, `log1p` and `arcsinh` call the C library, and glibc changed their
rounding in version 2.41. `np.log` has a kernel of its own.
"""

import math

import numpy as np

from genrelab.arrays import FloatArray


def compute_log10(values: FloatArray) -> FloatArray:
    return np.log(values) * (1 / math.log(10))


def compute_arcsinh(values: FloatArray) -> FloatArray:
    """Compute the inverse hyperbolic sine in float64, and round it to the type of `values`."""
    return np.arcsinh(values, dtype=np.float64).astype(values.dtype)
