"""Features of spectral peaks: persistence, frequency glide and tuning."""

from itertools import pairwise

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.dsp.framing import compute_bin_frequencies
from genrelab.dsp.jit import compile_kernel
from genrelab.features.excerpts import FeatureFamily
from genrelab.features.profile.bands import (
    EPSILON,
    FLOOR,
    LONG_FRAME,
    compute_quantiles,
    normalise_rows,
)

_FREQUENCIES = compute_bin_frequencies(LONG_FRAME)
_OCTAVE_EDGES = np.searchsorted(_FREQUENCIES, [40, 200, 400, 800, 1600, 3200, 6400])
BIN_PITCHES = 69 + 12 * np.log2(np.maximum(_FREQUENCIES[: _OCTAVE_EDGES[-1]], 1) / 440)
_QUANTILES = (0.1, 0.5, 0.9)


def compute_peak_prominence(spectra: FloatArray) -> FloatArray:
    """Compute each bin's excess in nepers over its 15-bin local mean, clipped at 0, to 6.4 kHz."""
    log_magnitudes = spectra[:, : _OCTAVE_EDGES[-1] + 8] + FLOOR
    np.log(log_magnitudes, out=log_magnitudes)
    prominence = np.empty((len(spectra), _OCTAVE_EDGES[-1]), np.float32)
    _subtract_local_mean(log_magnitudes, np.empty(_OCTAVE_EDGES[-1] + 15, np.float32), prominence)
    prominence -= 0.01
    return np.maximum(prominence, 0, out=prominence)


@compile_kernel
def _subtract_local_mean(values: FloatArray, sums: FloatArray, out: FloatArray) -> None:
    """Write each row minus its 15-bin mean to `out`, repeating the first bin at the edge.

    `sums` is scratch space for the prefix sums, on which `np.cumsum` is several times slower.
    """
    for t in range(len(out)):
        total = np.float32(0)
        for k in range(len(sums)):
            total += values[t, max(k - 8, 0)]
            sums[k] = total
        for k in range(out.shape[1]):
            out[t, k] = values[t, k] - (sums[k + 15] - sums[k]) / np.float32(15)


def compute_sustain_features(peaks: FloatArray) -> FeatureFamily:
    """Compute the persistence (`likeness`), glide and tuning of the partials in each octave."""
    persistence, glide, tuning = [], [], []
    for low, high in pairwise(_OCTAVE_EDGES):
        band = peaks[:, low:high]
        normalised = normalise_rows(band)
        similarities = [
            np.einsum("tb,tb->t", normalised[lag:], normalised[:-lag])
            for lag in (1, 2, 4, 8, 16, 43)
        ]
        persistence.append(
            [compute_quantiles(similarity, _QUANTILES) for similarity in similarities]
        )
        slope = np.einsum("tb,tb->t", normalised[2:, 1:], normalised[:-2, :-1])
        slope -= np.einsum("tb,tb->t", normalised[2:, :-1], normalised[:-2, 1:])
        glide.append(compute_quantiles(slope, (0.03, 0.25, 0.75, 0.97)))
        weights = (band * band).mean(axis=0)
        semitone_alignment = abs(weights @ np.exp(2j * np.pi * BIN_PITCHES[low:high])) / (
            weights.sum() + EPSILON
        )
        tuning.append([semitone_alignment, weights.std() / (weights.mean() + EPSILON)])
    return {"likeness": np.array(persistence), "glide": np.array(glide), "tuning": np.array(tuning)}
