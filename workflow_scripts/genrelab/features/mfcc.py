"""Mel-frequency cepstral coefficients, on the filterbank of Slaney's Auditory Toolbox."""

from functools import cache

import numpy as np
import scipy.fft

from genrelab.arrays import FloatArray
from genrelab.dsp.framing import compute_bin_frequencies, make_triangular_filters
from genrelab.dsp.logarithms import compute_log10

_BAND_COUNT = 40
_MAGNITUDE_FLOOR = np.float32(1e-10)  # About 80 dB below the quantisation noise of 16-bit audio.
_DCT_MATRIX = scipy.fft.dct(np.eye(_BAND_COUNT, dtype=np.float32), norm="ortho")


def compute_mfcc(magnitude: FloatArray, first_index: int, n_mfcc: int) -> FloatArray:
    """Compute `n_mfcc` coefficients from `first_index` for each row of `magnitude`."""
    bands = magnitude @ _make_filterbank(magnitude.shape[1])
    log_bands = compute_log10(np.maximum(bands, _MAGNITUDE_FLOOR))
    # Only coefficient 0 depends on the level. Subtracting it makes the others exactly 0 in silence.
    level = log_bands[:, :1]
    cepstra = (log_bands - level) @ _DCT_MATRIX
    cepstra[:, :1] += _BAND_COUNT**0.5 * level
    return cepstra[:, first_index : first_index + n_mfcc].copy()


@cache
def _make_filterbank(n_bins: int) -> FloatArray:
    """Return unit-area triangles (bins, 40), spaced linearly to 933 Hz, then logarithmically."""
    linear_edges = (400 + 200 * np.arange(13)) / 3
    edges = np.concatenate(
        [linear_edges, linear_edges[-1] * 1.0711703 ** np.arange(1, _BAND_COUNT - 10)]
    )
    filters = make_triangular_filters(compute_bin_frequencies(2 * (n_bins - 1)), edges)
    return (filters * 2 / (edges[2:] - edges[:-2])).astype(np.float32)
