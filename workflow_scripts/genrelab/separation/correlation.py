"""Cross-correlation along time with a fixed spectrogram, using DFTs of short segments.

The spectrogram is transformed once. A correlation then costs about 2.4 multiplications per value,
for any number of lags. The two directions use the same three products, transposed and in reverse
order. The largest product is one matrix-vector product per source and DFT bin: for so few sources,
a BLAS matrix product spends about as long packing the spectrogram as multiplying it.
"""

from collections.abc import Callable

import numpy as np
import scipy.fft

from genrelab.arrays import FloatArray

_SEGMENT_FRAMES_PER_LAG = 6


class Correlator:
    """Correlates with y (frames, bins), read by `read_frames(start, stop)` and zero-padded."""

    def __init__(
        self, read_frames: Callable[[int, int], FloatArray], n_frames: int, n_bins: int, n_lags: int
    ) -> None:
        segment_length = _SEGMENT_FRAMES_PER_LAG * max(n_lags, 10)
        self._n_frames = n_frames
        self._hop_length = segment_length - n_lags + 1
        self._n_segments = -(-n_frames // self._hop_length)

        conjugate_dft = scipy.fft.rfft(np.eye(segment_length), axis=0).conj()
        # All bins except DC and Nyquist also represent their negative frequencies.
        bin_weights = np.r_[1, np.full(len(conjugate_dft) - 2, 2), 1] / segment_length
        self._inverse_dft = (bin_weights[:, None] * conjugate_dft[:, :n_lags]).astype(np.complex64)
        self._conjugate_dft = conjugate_dft[:, : self._hop_length].astype(np.complex64)

        # The axis of length 1 is broadcast over the sources.
        self._segments = np.empty((len(conjugate_dft), 1, self._n_segments, n_bins), np.complex64)
        for index, start in enumerate(range(0, n_frames, self._hop_length)):
            segment = read_frames(start, min(start + segment_length, n_frames))
            self._segments[:, 0, index] = scipy.fft.rfft(segment, segment_length, axis=0)

    def correlate_onsets(self, onsets: FloatArray) -> FloatArray:
        """Compute result[lag, n, f] = sum over t of onsets[n, t] * y[t + lag, f]."""
        n_sources, (n_dft_bins, n_lags) = len(onsets), self._inverse_dft.shape
        padded = np.zeros((n_sources, self._n_segments * self._hop_length), np.complex64)
        padded[:, : self._n_frames] = onsets
        onset_spectra = self._conjugate_dft @ padded.reshape(-1, self._hop_length).T
        cross_spectra = onset_spectra.reshape(n_dft_bins, n_sources, 1, -1) @ self._segments
        correlations = self._inverse_dft.T @ cross_spectra.reshape(n_dft_bins, -1)
        return correlations.real.reshape(n_lags, n_sources, -1)

    def correlate_events(self, events: FloatArray) -> FloatArray:
        """Compute result[n, t] = sum over lag and f of events[lag, n, f] * y[t + lag, f]."""
        n_sources, (n_dft_bins, n_lags) = events.shape[1], self._inverse_dft.shape
        event_spectra = self._inverse_dft @ events.astype(np.complex64, "C").reshape(n_lags, -1)
        cross_spectra = self._segments @ event_spectra.reshape(n_dft_bins, n_sources, -1, 1)
        correlations = cross_spectra.reshape(n_dft_bins, -1).T @ self._conjugate_dft
        return correlations.real.reshape(n_sources, -1)[:, : self._n_frames]
