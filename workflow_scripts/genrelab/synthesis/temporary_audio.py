"""Temporary storage of synthesised audio, between the jobs that render it and analyse it.

It is 16-bit PCM in a NumPy file. FLAC would be 40% smaller, but encoding and decoding it takes
longer than the synthesis.
"""

from pathlib import Path

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.audio import load_audio, prepare_samples

TEMPORARY_SUFFIX = ".npy"
_FULL_SCALE = 2**15


def write_temporary_audio(path: Path, samples: FloatArray) -> None:
    """Quantise `samples`, which must lie strictly between -1 and 1, as `write_audio` does."""
    scaled = samples * _FULL_SCALE
    np.save(path, np.rint(scaled, out=scaled).astype(np.int16))


def load_track_audio(path: Path) -> FloatArray:
    """Load a file that `write_temporary_audio` wrote, or decode any other audio file."""
    return prepare_samples(np.load(path)) if path.suffix == TEMPORARY_SUFFIX else load_audio(path)
