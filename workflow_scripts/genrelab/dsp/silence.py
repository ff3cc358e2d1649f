"""Detection and removal of silence, including low-level stationary noise such as hiss or hum."""

from collections.abc import Sequence

import numpy as np
import scipy.fft
from scipy.ndimage import binary_opening, maximum_filter1d, uniform_filter1d

from genrelab.arrays import SAMPLE_RATE, BoolArray, FloatArray, IntArray
from genrelab.dsp.framing import frame_signal, make_periodic_window
from genrelab.threads import map_in_threads

_FRAME_LENGTH = 1024
_BLOCK_FRAMES = 128
_BLOCK_WINDOWS = 4096
_BAND_STARTS = np.array([60, 700, 1500, 2500, 3700]) * _FRAME_LENGTH // SAMPLE_RATE
_WINDOW_FRAMES = 21
"""Number of frames in about 1 s. A shorter gap within a track is a musical rest, and is kept."""
_SILENCE_THRESHOLD_DB = -45
_NOISE_THRESHOLD_DB = -10
_MAX_NOISE_STD_DB = 1.5


def remove_silence(samples: FloatArray) -> FloatArray:
    """Remove leading and trailing silence, and every gap longer than 1 s.

    Silence is 45 dB below the loudest second, or 10 dB below it and stationary. All thresholds are
    relative. An entirely silent signal is returned unchanged.
    """
    return gather_frames(samples, select_non_silent_frames(samples))


def gather_frames(
    samples: FloatArray, frame_indices: IntArray | None, *, overwrite: bool = False
) -> FloatArray:
    """Concatenate the frames at sorted `frame_indices`, in place in `samples` if `overwrite`."""
    if frame_indices is None:
        return samples
    frames = frame_signal(samples, _FRAME_LENGTH, _FRAME_LENGTH)
    length = len(frame_indices) * _FRAME_LENGTH
    result = samples[:length] if overwrite else np.empty(length, samples.dtype)
    for start in range(0, len(frame_indices), _BLOCK_FRAMES):
        block = frames[frame_indices[start : start + _BLOCK_FRAMES]].ravel()
        result[start * _FRAME_LENGTH :][: len(block)] = block
    return result


def map_to_original_times(frame_indices: IntArray | None, times: Sequence[float]) -> list[float]:
    """Map `times` in seconds from `gather_frames(samples, frame_indices)` back to `samples`."""
    if frame_indices is None:
        return list(times)
    frame_seconds = _FRAME_LENGTH / SAMPLE_RATE
    indices = np.minimum(np.divide(times, frame_seconds).astype(int), len(frame_indices) - 1)
    return list((times + (frame_indices[indices] - indices) * frame_seconds).tolist())


def select_non_silent_frames(samples: FloatArray) -> IntArray | None:
    """Return the indices of the frames to keep, or None to keep the complete signal."""
    if len(samples) < _WINDOW_FRAMES * _FRAME_LENGTH:
        return None
    is_silent = _detect_silent_frames(samples)
    if is_silent.all():
        return None
    is_removed = binary_opening(is_silent, np.ones(_WINDOW_FRAMES, bool))
    first, last = np.flatnonzero(~is_silent)[[0, -1]]
    is_removed[:first] = is_removed[last + 1 :] = True
    # A frame at the edge of a gap is partly silent, and would create a spurious onset.
    frame_indices = np.flatnonzero(~maximum_filter1d(is_removed, 3))
    return frame_indices if 0 < len(frame_indices) < len(is_removed) else None


def _detect_silent_frames(samples: FloatArray) -> BoolArray:
    band_powers = _compute_band_powers(samples)
    power = band_powers.sum(axis=1)
    peak_power = uniform_filter1d(power, _WINDOW_FRAMES).max()
    is_below_threshold = power <= peak_power * 10 ** (_SILENCE_THRESHOLD_DB / 10)
    levels = 10 * np.log10(band_powers + 1e-7 * peak_power + 1e-300)
    level_windows = frame_signal(levels, _WINDOW_FRAMES, 1)
    blocks = np.array_split(level_windows, 1 + len(level_windows) // _BLOCK_WINDOWS)
    deviations = np.concatenate([block.std(axis=2).mean(axis=1) for block in blocks])
    is_stationary = deviations < _MAX_NOISE_STD_DB
    window_peaks = frame_signal(power, _WINDOW_FRAMES, 1).max(axis=1)
    is_noise = is_stationary & (window_peaks < peak_power * 10 ** (_NOISE_THRESHOLD_DB / 10))
    return is_below_threshold | (np.convolve(is_noise, np.ones(_WINDOW_FRAMES)) > 0)


def _compute_band_powers(samples: FloatArray) -> FloatArray:
    """Compute the power (frames, bands) of non-overlapping frames."""
    frames = frame_signal(samples, _FRAME_LENGTH, _FRAME_LENGTH)
    window = make_periodic_window("hann", _FRAME_LENGTH)

    def compute_block(start: int) -> FloatArray:
        block = frames[start : start + _BLOCK_FRAMES]
        spectra = np.abs(scipy.fft.rfft((block - block.mean(axis=1, keepdims=True)) * window))
        return np.add.reduceat(np.square(spectra, dtype=np.float64), _BAND_STARTS, axis=1)

    return np.vstack([*map_in_threads(compute_block, range(0, len(frames), _BLOCK_FRAMES))])
