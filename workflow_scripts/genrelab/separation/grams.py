"""The model's weighted energy, from one Gram matrix per band and without forming the model.

A component is a source at one lag of its event, with index lag * n_sources + source. A model frame
is the sum of the components' spectra, each multiplied by its source's onset `lag` frames earlier.
All bins of a band have the same weight, so the weighted energy is the sum over bands of the inner
product of two small symmetric matrices: the Gram matrix of the spectra, and the weighted Gram
matrix of the delayed onsets. Sums over time visit each pair of components once, in row-major order
of the upper triangle.
"""

import numpy as np

from genrelab.arrays import FloatArray, IntArray
from genrelab.dsp.jit import compile_kernel

# The products of one block fit in the CPU cache, and fill complete SIMD registers.
_BLOCK_FRAMES = 80


class OnsetGrams:
    """Computes the terms that depend on band `weights` (frames, bands) and on the onsets."""

    def __init__(self, weights: FloatArray, n_lags: int) -> None:
        n_frames, n_bands = weights.shape
        padded = np.pad(weights.astype(np.float32), ((0, -n_frames % _BLOCK_FRAMES), (0, 0)))
        self._weights = np.ascontiguousarray(padded.reshape(-1, _BLOCK_FRAMES, n_bands))
        # BLAS is faster on a copy than on a transposed view.
        self._transposed_weights = np.ascontiguousarray(self._weights.mT)
        self._n_lags = n_lags

    def compute_grams(self, onsets: FloatArray) -> FloatArray:
        """Compute the delayed onsets' weighted Gram matrices, (bands, components, components)."""
        return _compute_onset_grams(self._pad_onsets(onsets), self._weights, self._n_lags)

    def compute_couplings(self, event_grams: FloatArray, n_sources: int) -> FloatArray:
        """Express the energy as a quadratic form in the onsets.

        The shape is (delays, sources, sources, padded frames). Entry [d, n, m] is the coefficient
        of source n's onsets times those of source m, d frames earlier. The frames have a
        margin of `n_lags - 1` at both ends.
        """
        return _compute_couplings(self._transposed_weights, event_grams, n_sources, self._n_lags)

    def _pad_onsets(self, onsets: FloatArray) -> FloatArray:
        max_lag = self._n_lags - 1
        padded = np.zeros((len(onsets), max_lag + len(self._weights) * _BLOCK_FRAMES), np.float32)
        padded[:, max_lag : max_lag + onsets.shape[1]] = onsets
        return padded


@compile_kernel
def compute_event_grams(spectra: FloatArray, band_edges: IntArray) -> FloatArray:
    """Compute Gram matrices (pairs, bands) of (bins, components), doubled off the diagonal."""
    n_components = spectra.shape[1]
    grams = np.empty((n_components * (n_components + 1) // 2, len(band_edges) - 1), np.float32)
    gram = np.empty((n_components, n_components), np.float32)
    for band in range(len(band_edges) - 1):
        rows = spectra[band_edges[band] : band_edges[band + 1]]
        np.dot(rows.T, rows, gram)
        pair = 0
        for i in range(n_components):
            for j in range(i, n_components):
                grams[pair, band] = gram[i, j] if i == j else 2 * gram[i, j]
                pair += 1
    return grams


@compile_kernel
def correlate_model_with_onsets(
    spectra: FloatArray, band_edges: IntArray, onset_grams: FloatArray
) -> FloatArray:
    """Correlate the weighted model with each component's onsets, giving (bins, components)."""
    correlations = np.empty(spectra.shape, np.float32)
    for band in range(len(band_edges) - 1):
        low, high = band_edges[band], band_edges[band + 1]
        np.dot(spectra[low:high], onset_grams[band], correlations[low:high])
    return correlations


@compile_kernel
def _fill_delayed_onsets(padded: FloatArray, block: int, delayed: FloatArray) -> None:
    """Fill `delayed` (components, block) with each component's onsets over one block."""
    n_sources = len(padded)
    last_lag = len(delayed) // n_sources - 1
    for i in range(len(delayed)):
        onsets = padded[i % n_sources, block * _BLOCK_FRAMES + last_lag - i // n_sources :]
        for t in range(_BLOCK_FRAMES):
            delayed[i, t] = onsets[t]


@compile_kernel
def _compute_onset_grams(padded: FloatArray, weights: FloatArray, n_lags: int) -> FloatArray:
    """Accumulate the Gram matrices over blocks; `weights` has shape (blocks, frames, bands)."""
    n_components = len(padded) * n_lags
    n_pairs = n_components * (n_components + 1) // 2
    delayed = np.empty((n_components, _BLOCK_FRAMES), np.float32)
    products = np.empty((n_pairs, _BLOCK_FRAMES), np.float32)
    block_sums = np.empty((n_pairs, weights.shape[2]), np.float32)
    total = np.zeros(block_sums.shape, np.float64)
    for block in range(len(weights)):
        _fill_delayed_onsets(padded, block, delayed)
        pair = 0
        for i in range(n_components):
            for j in range(i, n_components):
                for t in range(_BLOCK_FRAMES):
                    products[pair, t] = delayed[i, t] * delayed[j, t]
                pair += 1
        np.dot(products, weights[block], block_sums)
        for index in range(block_sums.size):
            total.flat[index] += block_sums.flat[index]
    grams = np.empty((weights.shape[2], n_components, n_components), np.float32)
    for band in range(len(grams)):
        pair = 0
        for i in range(n_components):
            for j in range(i, n_components):
                grams[band, i, j] = grams[band, j, i] = total[pair, band]
                pair += 1
    return grams


@compile_kernel
def _compute_couplings(
    weights: FloatArray, event_grams: FloatArray, n_sources: int, n_lags: int
) -> FloatArray:
    """Accumulate the couplings over blocks; `weights` has shape (blocks, bands, frames)."""
    n_components = n_sources * n_lags
    max_lag = n_lags - 1
    couplings = np.zeros(
        (n_lags, n_sources, n_sources, len(weights) * _BLOCK_FRAMES + 2 * max_lag), np.float32
    )
    pair_couplings = np.empty((len(event_grams), _BLOCK_FRAMES), np.float32)
    for block in range(len(weights)):
        np.dot(event_grams, weights[block], pair_couplings)
        pair = 0
        for i in range(n_components):
            lag, source = divmod(i, n_sources)
            start = np.uint64(block * _BLOCK_FRAMES + max_lag - lag)  # Unsigned indices vectorise.
            for delay in range(n_lags - lag):
                for other_source in range(0 if delay else source, n_sources):
                    for t in range(_BLOCK_FRAMES):
                        couplings[delay, source, other_source, start + np.uint64(t)] += (
                            pair_couplings[pair, t]
                        )
                    pair += 1
    return couplings


@compile_kernel
def correlate_model_with_events(couplings: FloatArray, onsets: FloatArray) -> FloatArray:
    """Correlate the weighted model with each event, giving (sources, frames)."""
    n_sources, n_frames = onsets.shape
    max_lag = len(couplings) - 1
    padded = np.zeros((n_sources, n_frames + 2 * max_lag), np.float32)
    for source in range(n_sources):
        for t in range(n_frames):
            # The gradient of the quadratic form is twice the correlation.
            padded[source, np.uint64(max_lag + t)] = onsets[source, t] / np.float32(2)
    correlations = np.zeros(onsets.shape, np.float32)
    for delay in range(len(couplings)):
        for source in range(n_sources):
            for other in range(n_sources):
                for t in range(n_frames):
                    frame = max_lag + t
                    # Unsigned indices omit Numba's check for negative ones, so the loop vectorises.
                    earlier, later = np.uint64(frame - delay), np.uint64(frame + delay)
                    correlations[source, t] += (
                        couplings[delay, source, other, np.uint64(frame)] * padded[other, earlier]
                        + couplings[delay, other, source, later] * padded[other, later]
                    )
    return correlations
