"""Spectrograms, filter banks and statistics shared by the profile's feature families."""

from functools import cache

import numpy as np

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.framing import (
    compute_bin_frequencies,
    count_frames,
    make_periodic_window,
    make_triangular_filters,
)
from genrelab.dsp.spectra import compute_magnitudes, iter_stft_blocks

SHORT_FRAME, SHORT_HOP = 1024, 256
LONG_FRAME, LONG_HOP = 4096, 1024
FRAME_RATE = SAMPLE_RATE / SHORT_HOP
MEL_BANDS = 48
FLOOR = 1e-4
"""Added to magnitudes before a logarithm: 80 dB below white noise at the excerpt's level."""
EPSILON = 1e-6


def compute_spectrogram(
    signal: FloatArray, n_fft: int, hop_length: int, *, squared: bool = False
) -> FloatArray:
    """Compute magnitudes (frames, n_fft / 2 + 1), scaled so that unit white noise gives about 1."""
    window = make_periodic_window("hann", n_fft)
    window /= np.linalg.norm(window)
    result = np.empty((count_frames(len(signal), n_fft, hop_length), n_fft // 2 + 1), np.float32)
    start = 0
    for magnitudes in map(compute_magnitudes, iter_stft_blocks(signal, window, hop_length)):
        if squared:
            magnitudes *= magnitudes
        result[start : start + len(magnitudes)] = magnitudes
        start += len(magnitudes)
    return result


def make_averaging_filters(positions: FloatArray, edges: FloatArray) -> FloatArray:
    """Return unit-sum triangular filters around each inner edge, (positions, edges - 2)."""
    weights = make_triangular_filters(positions, edges)
    return (weights / weights.sum(axis=0)).astype(np.float32)


@cache
def make_mel_filters() -> FloatArray:
    """Return mel filters for short frames, from 20 Hz to 10 kHz (below codecs' cut-off)."""
    mels = np.linspace(np.log1p(20 / 500), np.log1p(10_000 / 500), MEL_BANDS + 2)
    return make_averaging_filters(compute_bin_frequencies(SHORT_FRAME), 500 * np.expm1(mels))


def pool_bands(bands: FloatArray, group_count: int) -> FloatArray:
    """Average adjacent columns: (frames, bands) to (frames, group_count)."""
    width = bands.shape[1] // group_count
    return bands @ np.repeat(np.eye(group_count, dtype=np.float32) / width, width, axis=0)


def compute_quantiles(series: FloatArray, probabilities: tuple[float, ...]) -> FloatArray:
    """Compute each column's lower quantiles: (frames, bands) to (bands, probabilities)."""
    return np.sort(series.T)[..., (np.array(probabilities) * (len(series) - 1)).astype(int)]


def standardise_columns(series: FloatArray) -> FloatArray:
    """Scale columns to zero mean and unit standard deviation; a constant column becomes 0."""
    centred = series - series.mean(axis=0)
    return centred / (np.sqrt(np.square(centred).mean(axis=0)) + 1e-3)


def normalise_rows(rows: FloatArray) -> FloatArray:
    """Scale rows to zero mean and unit norm, so that their dot products are correlations."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    centred /= np.sqrt(np.einsum("tb,tb->t", centred, centred))[:, None] + 1e-3
    return centred


def compute_log_correlations(series: FloatArray) -> FloatArray:
    """Return the upper triangle of the matrix logarithm of the columns' correlation matrix.

    Euclidean distances between the results are log-Euclidean distances (Arsigny et al. 2007).
    """
    z_scores = standardise_columns(series)
    eigenvalues, eigenvectors = np.linalg.eigh(z_scores.T @ z_scores / len(z_scores))
    return ((eigenvectors * np.log(eigenvalues + 0.01)) @ eigenvectors.T)[
        np.triu_indices(len(eigenvalues))
    ]
