"""Array types, and the one sample rate at which all audio is analysed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
ComplexArray = NDArray[np.complexfloating[Any, Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]

SAMPLE_RATE = 22_050
"""Both papers work on mono audio at this rate, in Hz."""
