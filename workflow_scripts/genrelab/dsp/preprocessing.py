"""Preprocessing that removes differences in codec, bandwidth, silence, low noise and gain."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.resampling import iter_resampled_blocks
from genrelab.dsp.silence import remove_silence

BANDWIDTH_HZ = 7_500
_TARGET_RMS = 0.1
NOISE_FLOOR_RMS = _TARGET_RMS * 10 ** (-40 / 20)
_NOISE_FLOOR_SECONDS = 31


def preprocess_audio(samples: FloatArray) -> FloatArray:
    """Remove silence, low-pass at 7.5 kHz, normalise the RMS and add noise at -40 dB.

    The noise floor masks weaker noise and the spectral holes that codecs leave. Stored models
    depend on every step.
    """
    trimmed = remove_silence(samples)
    return normalise_in_place(np.pad(trimmed, (0, 1)), len(trimmed))


def normalise_in_place(buffer: FloatArray, sample_count: int) -> FloatArray:
    """Apply the steps of `preprocess_audio` after silence removal to `buffer[:sample_count]`.

    The result is a view of `buffer`, which needs one more element: resampling may add a sample.
    """
    samples = buffer[:sample_count]
    samples -= samples.mean()
    length = 0
    # The filter's output lags its input, so it overwrites only samples that have been read.
    for block in _iter_low_pass_blocks(samples, BANDWIDTH_HZ):
        buffer[length : length + len(block)] = block
        length += len(block)
    signal = buffer[:length]
    power = np.einsum("i,i", signal, signal, dtype=np.float64) / max(len(signal), 1)
    signal *= np.float32(_TARGET_RMS / max(np.sqrt(power), 1e-20))
    for start in range(0, len(signal), len(_generate_noise_floor())):
        block = signal[start : start + len(_generate_noise_floor())]
        block += _generate_noise_floor()[: len(block)]
    return signal


def apply_low_pass(samples: FloatArray, cutoff_hz: float) -> FloatArray:
    """Low-pass by resampling to the lowest sample rate that preserves `cutoff_hz`, and back."""
    return np.concatenate([*_iter_low_pass_blocks(samples, cutoff_hz)])


def _iter_low_pass_blocks(samples: FloatArray, cutoff_hz: float) -> Iterator[FloatArray]:
    return iter_resampled_blocks(samples, 2 * cutoff_hz / 0.95, SAMPLE_RATE)


@cache
def _generate_noise_floor() -> FloatArray:
    # NumPy guarantees a stable stream for `RandomState`, but not for `Generator`.
    noise = np.random.RandomState(0).standard_normal(_NOISE_FLOOR_SECONDS * SAMPLE_RATE)
    return (noise * NOISE_FLOOR_RMS).astype(np.float32)
