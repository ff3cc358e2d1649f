"""The STFT and its inverse, computed in blocks of frames."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.fft

from genrelab.arrays import ComplexArray, FloatArray
from genrelab.dsp.framing import (
    compute_bin_frequencies,
    frame_signal,
    make_periodic_window,
    slice_padded,
)

_BLOCK_FRAMES = 256

# The paper's frames: 40 ms under a Hamming window, overlapping by half.
HOP_LENGTH = 441
WINDOW = make_periodic_window("hamming", 2 * HOP_LENGTH)
FREQUENCIES = compute_bin_frequencies(len(WINDOW))


def iter_frame_blocks(n_frames: int) -> Iterator[tuple[int, int]]:
    """Yield (start, stop) of blocks of frames that fit in the CPU cache."""
    for start in range(0, n_frames, _BLOCK_FRAMES):
        yield start, min(start + _BLOCK_FRAMES, n_frames)


class Spectrogram:
    """The spectra of a signal, computed on demand and never stored.

    Frames extend beyond both ends, so every sample lies in the same number of frames. The signal is
    scaled to a peak of 1, which keeps squared magnitudes within the float32 range at any level.
    """

    def __init__(
        self, samples: FloatArray, window: FloatArray = WINDOW, hop_length: int = HOP_LENGTH
    ) -> None:
        self._samples = samples
        self._window = window
        self._hop_length = hop_length
        self._overlap = len(window) // hop_length
        self._peak = max(samples.max(initial=0), -samples.min(initial=0)) or np.float32(1)
        self.n_frames = -(-len(samples) // hop_length) + self._overlap - 1

    def compute_spectra(self, start: int, stop: int) -> ComplexArray:
        """Compute the complex spectra of frames `start` to `stop`, (frames, bins)."""
        start_sample = (start - self._overlap + 1) * self._hop_length
        stop_sample = stop * self._hop_length
        scaled = slice_padded(self._samples, start_sample, stop_sample) / self._peak
        return scipy.fft.rfft(
            frame_signal(scaled, len(self._window), self._hop_length) * self._window
        )

    def compute_magnitudes(self, start: int, stop: int) -> FloatArray:
        return np.abs(self.compute_spectra(start, stop))

    def compute_phases(self, start: int, stop: int) -> ComplexArray:
        """Compute the spectra normalised to magnitude 1, or 0 where the magnitude is 0."""
        spectra = self.compute_spectra(start, stop)
        return _normalise_spectra(spectra, np.abs(spectra))

    def invert(self, read_spectra: Callable[[int, int], ComplexArray]) -> FloatArray:
        """Compute the least-squares inverse STFT of the blocks `read_spectra(start, stop)`."""
        window = self._window.reshape(self._overlap, self._hop_length)
        synthesis_window = window / (window**2).sum(axis=0)
        hops = np.zeros((self.n_frames + self._overlap - 1, self._hop_length), np.float32)
        for start, stop in iter_frame_blocks(self.n_frames):
            frames = scipy.fft.irfft(read_spectra(start, stop)).reshape(-1, *window.shape)
            frames *= synthesis_window
            for offset in range(self._overlap):
                hops[start + offset : stop + offset] += frames[:, offset]
        hops *= self._peak
        return hops[self._overlap - 1 :].ravel()[: len(self._samples)]


class StoredSpectrogram(Spectrogram):
    """A spectrogram with the paper's framing that computes each frame once, and stores it."""

    def __init__(self, samples: FloatArray) -> None:
        super().__init__(samples)
        shape = (self.n_frames, len(FREQUENCIES))
        self._spectra, self._phases = np.empty((2, *shape), np.complex64)
        self._magnitudes = np.empty(shape, np.float32)
        for start, stop in iter_frame_blocks(self.n_frames):
            spectra = self._spectra[start:stop] = super().compute_spectra(start, stop)
            magnitudes = self._magnitudes[start:stop] = np.abs(spectra)
            self._phases[start:stop] = _normalise_spectra(spectra, magnitudes)

    def compute_spectra(self, start: int, stop: int) -> ComplexArray:
        return self._spectra[start:stop]

    def compute_magnitudes(self, start: int, stop: int) -> FloatArray:
        return self._magnitudes[start:stop]

    def compute_phases(self, start: int, stop: int) -> ComplexArray:
        return self._phases[start:stop]


def _normalise_spectra(spectra: ComplexArray, magnitudes: FloatArray) -> ComplexArray:
    return spectra * (1 / np.maximum(magnitudes, np.finfo(np.float32).tiny))
