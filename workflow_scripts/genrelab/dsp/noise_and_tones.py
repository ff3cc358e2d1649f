"""Detection of noise and test tones, for a model that has no training statistics to compare."""

import numpy as np
import scipy.fft
from scipy.ndimage import uniform_filter1d

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.framing import frame_signal, make_periodic_window
from genrelab.dsp.speech import select_windows

_FRAME_LENGTH = 1024
_HOP_LENGTH = 512
_SMOOTHING_FRAMES = 8  # 0.19 s
_BAND_EDGES = np.unique(np.geomspace(4, 320, 12).astype(int))  # FFT bins from 86 Hz to 6.9 kHz.
_PEAK_WIDTH_BINS = 9
_MIN_SPECTRAL_VARIATION = 0.018  # Brown noise has 0.011, and dense metal at least 0.03.
_MAX_PEAK_FRACTION = 0.999
_EPSILON = 1e-20


def detect_noise_or_tone(signal: FloatArray) -> bool:
    """Return whether most windows have a constant spectrum or a single sinusoid.

    `signal` is a result of `remove_silence`.
    """
    windows = select_windows(signal) or [np.resize(signal, 2 * SAMPLE_RATE)]
    spectrograms = map(_compute_power_spectrogram, windows)
    detections = [
        _compute_spectral_variation(power) < _MIN_SPECTRAL_VARIATION
        or _compute_peak_fraction(power) > _MAX_PEAK_FRACTION
        for power in spectrograms
    ]
    return 2 * sum(detections) > len(detections)


def _compute_power_spectrogram(window: FloatArray) -> FloatArray:
    """Return the power of the short-time Fourier transform, shape (n_frames, n_bins)."""
    frames = frame_signal(window - window.mean(), _FRAME_LENGTH, _HOP_LENGTH)
    spectra = scipy.fft.rfft(frames * make_periodic_window("hann", _FRAME_LENGTH))
    return np.square(np.abs(spectra), dtype=np.float64) + _EPSILON


def _compute_spectral_variation(power: FloatArray) -> float:
    """Return the fraction of the smoothed band magnitudes that a change of gain cannot explain."""
    band_power = np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1]
    smoothed = frame_signal(band_power, _SMOOTHING_FRAMES, 1).mean(axis=-1)
    energies = np.linalg.svd(np.sqrt(smoothed), compute_uv=False) ** 2
    return float(1 - energies[0] / energies.sum())


def _compute_peak_fraction(power: FloatArray) -> float:
    """Return the median over frames of the fraction of power in the strongest spectral peak."""
    peak_power = _PEAK_WIDTH_BINS * uniform_filter1d(power, _PEAK_WIDTH_BINS, mode="constant")
    return float(np.median(peak_power.max(axis=1) / power.sum(axis=1)))
