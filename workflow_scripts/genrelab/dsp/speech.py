"""Speech/music discrimination by logistic regression on standard signal features."""

from collections.abc import Mapping

import numpy as np
import scipy.fft
import soxr
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.framing import frame_signal, make_periodic_window

# Fitted by `benchmarks/speech_detection.py --fit` on the data that docs/robustness.md lists.
COEFFICIENTS = {
    "low_energy_rate": 10.289,
    "syllabic_modulation": 1.463,
    "formant_modulation": 2.909,
    "fast_modulation": 2.537,
    "pulse_clarity": -23.49,
    "partial_stability_30_ms": -5.887,
    "partial_stability_80_ms": -4.527,
    "partial_stability_200_ms": -4.381,
    "bass_fraction": -0.973,
    "harmonicity": -1.652,
    "voiced_fraction": 7.67,
    "steady_pitch_fraction": -1.469,
    "pitch_glide_fraction": -0.782,
    "high_pitch_fraction": -6.234,
    "semitone_alignment": -2.311,
    "sustained_fraction": -2.04,
    "intercept": 3.169,
}
_MIN_LOG_ODDS = 0.5  # Above 0 because declining music is the worse error.
_MIN_VOICED_FRACTION = 0.2  # Excludes solo percussion, whose envelope can resemble speech.

_WINDOW_LENGTH = 5 * SAMPLE_RATE
_MIN_LENGTH = 2 * SAMPLE_RATE
_MAX_WINDOW_COUNT = 12
_ANALYSIS_RATE = 8_000
_FRAME_LENGTH = 384
_HOP_LENGTH = 80  # 10 ms, the unit of all lags below.
_FFT_SIZE = 512
_TAPER = make_periodic_window("hann", _FRAME_LENGTH)
_BAND_EDGES = np.array([250, 450, 700, 1000, 1400, 1900, 2600, 3400]) * _FFT_SIZE // _ANALYSIS_RATE
_MIN_PERIOD, _MAX_PERIOD = 10, 120  # 800 to 67 Hz.
_EPSILON = 1e-12


def detect_speech(signal: FloatArray) -> bool:
    """Return whether most windows of `signal`, a result of `remove_silence`, are speech."""
    windows = select_windows(signal)
    non_speech_count = 0
    for window in windows:
        non_speech_count += not predict_speech(compute_features(window))
        if 2 * non_speech_count >= len(windows):
            return False
    return bool(windows)


def predict_speech(
    features: Mapping[str, float], coefficients: Mapping[str, float] = COEFFICIENTS
) -> bool:
    """Return whether the window with these `features` is speech."""
    log_odds = coefficients["intercept"] + sum(
        coefficients[name] * value for name, value in features.items()
    )
    return log_odds > _MIN_LOG_ODDS and features["voiced_fraction"] > _MIN_VOICED_FRACTION


def select_windows(signal: FloatArray) -> list[FloatArray]:
    """Return up to 12 evenly spaced windows of 5 s; none if `signal` is shorter than 2 s."""
    if len(signal) < _MIN_LENGTH:
        return []
    window_count = int(np.clip(round(len(signal) / _WINDOW_LENGTH), 1, _MAX_WINDOW_COUNT))
    starts = np.linspace(0, max(len(signal) - _WINDOW_LENGTH, 0), window_count).astype(int)
    return [signal[start : start + _WINDOW_LENGTH] for start in starts]


def compute_features(window: FloatArray) -> dict[str, float]:
    """Compute the gain-invariant features of one window of mono audio at `SAMPLE_RATE`."""
    signal = soxr.resample(window - window.mean(), SAMPLE_RATE, _ANALYSIS_RATE)
    signal /= signal.std() + _EPSILON
    spectra = scipy.fft.rfft(frame_signal(signal, _FRAME_LENGTH, _HOP_LENGTH) * _TAPER, _FFT_SIZE)
    power = np.square(np.abs(spectra)) + _EPSILON
    band_power = np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1]
    energy = band_power.sum(axis=1)
    # Weighting frames by amplitude keeps the background noise in pauses out of the averages.
    weights = np.sqrt(energy) / np.sqrt(energy).sum()
    return {
        **_compute_envelope_features(band_power),
        **_compute_spectral_features(power, weights),
        **_compute_pitch_features(power, weights),
    }


def _compute_envelope_features(band_power: FloatArray) -> dict[str, float]:
    energy = band_power.sum(axis=1)
    levels = np.log(band_power + 0.03 * band_power.mean(axis=0))
    # This difference of Gaussians passes about 2 to 8 Hz, the rate of syllables.
    modulation = gaussian_filter1d(levels, 2, axis=0) - gaussian_filter1d(levels, 10, axis=0)
    onsets = np.diff(levels, axis=0)
    onset_power = np.square(np.abs(scipy.fft.rfft(onsets, 2 * len(onsets), axis=0))).sum(axis=1)
    autocorrelation = scipy.fft.irfft(onset_power)[: len(onsets)]
    return {
        "low_energy_rate": float(np.mean(energy < 0.25 * energy.mean())),
        "syllabic_modulation": float(np.log(modulation.std() + 0.01)),
        "formant_modulation": float(np.log(modulation.std(axis=1).mean() + 0.01)),
        "fast_modulation": float(np.log(onsets.std() + 0.01)),
        "pulse_clarity": float(autocorrelation[25:].max() / (autocorrelation[0] + _EPSILON)),
    }


def _compute_spectral_features(power: FloatArray, weights: FloatArray) -> dict[str, float]:
    magnitudes = np.sqrt(power[:, : _BAND_EDGES[-2]])
    compressed = np.sqrt(magnitudes)
    # Subtracting the spectral envelope leaves the partials.
    partials = (compressed - uniform_filter1d(compressed, 15, axis=1))[:, _BAND_EDGES[0] :]
    partials /= np.linalg.norm(partials, axis=1, keepdims=True) + _EPSILON
    features = {
        f"partial_stability_{10 * lag}_ms": float(
            np.einsum("tk,tk,t", partials[lag:], partials[:-lag], weights[lag:])
        )
        for lag in (3, 8, 20)
    }
    bass = power[:, 2:6].sum(axis=1)
    features["bass_fraction"] = float(np.log(bass.std() / power.sum(axis=1).mean() + 0.01))
    return features


def _compute_pitch_features(power: FloatArray, weights: FloatArray) -> dict[str, float]:
    # Magnitude compression flattens the formants, which would otherwise dominate the peaks.
    compressed = np.sqrt(power)
    compressed[:, :5] = compressed[:, _BAND_EDGES[-2] :] = 0
    autocorrelation = scipy.fft.irfft(compressed)[:, : _MAX_PERIOD + 2]
    autocorrelation /= autocorrelation[:, :1]
    left, centre, right = (
        autocorrelation[:, _MIN_PERIOD + offset : _MAX_PERIOD + 1 + offset] for offset in (-1, 0, 1)
    )
    peak_index = np.where((centre > left) & (centre >= right), centre, -1).argmax(axis=1)
    left, centre, right = (
        values[np.arange(len(values)), peak_index] for values in (left, centre, right)
    )
    offset = np.clip(0.5 * (right - left) / (abs(2 * centre - left - right) + _EPSILON), -0.5, 0.5)
    semitones = -12 * np.log2(_MIN_PERIOD + peak_index + offset)
    steps = np.abs(np.diff(semitones))
    # A frame is voiced if it starts 60 ms of pitch contour without a jump.
    is_voiced = frame_signal(steps, 6, 1).max(axis=1) < 1
    change = np.abs(semitones[6:] - semitones[:-6])
    voiced_weights = weights[3:-3] * is_voiced
    total = voiced_weights.sum() + 0.02
    pitch_classes = np.exp(2j * np.pi * semitones[3:-3])
    return {
        "harmonicity": float(weights @ centre),
        "voiced_fraction": float(voiced_weights.sum()),
        "steady_pitch_fraction": float(voiced_weights @ (change < 0.2) / total),
        "pitch_glide_fraction": float(voiced_weights @ (change > 0.7) / total),
        "high_pitch_fraction": float(voiced_weights @ (peak_index[3:-3] < 16) / total),
        "semitone_alignment": float(abs(voiced_weights @ pitch_classes) / total),
        "sustained_fraction": float(
            weights[12:-13] @ (frame_signal(steps, 25, 1).max(axis=1) < 0.7)
        ),
    }
