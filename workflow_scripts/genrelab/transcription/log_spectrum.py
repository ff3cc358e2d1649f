"""The log-frequency spectrogram of Mauch and Dixon 2010, with tuning and standardisation.

There are three bins per semitone: bin j is centred on MIDI pitch 20 + j / 3.
"""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain

import numpy as np

from genrelab.arrays import FloatArray, IntArray
from genrelab.dsp.framing import make_periodic_window
from genrelab.dsp.jit import compile_kernel
from genrelab.dsp.resampling import iter_resampled_blocks
from genrelab.dsp.spectra import iter_stft_blocks
from genrelab.threads import map_in_threads
from genrelab.transcription.settings import DEFAULTS, TranscriptionSettings

BIN_COUNT = 256
BINS_PER_OCTAVE = 36

_ANALYSIS_RATE = 11_025
_FRAME_LENGTH = 4096
_HOP_LENGTH = 512
_BLOCK_FRAMES = 256
FRAME_SECONDS = _FRAME_LENGTH / _ANALYSIS_RATE
HOP_SECONDS = _HOP_LENGTH / _ANALYSIS_RATE

_MIN_FREQUENCY_HZ = 440 * 2 ** ((20 - 69) / 12)
_OVERSAMPLING = 80
_TUNING_BINS = 162  # Up to 580 Hz: higher partials deviate from equal temperament.


def compute_raised_cosine(offset: FloatArray, half_width: float) -> FloatArray:
    """Evaluate a raised cosine that is 1 at `offset` 0, and 0 at and beyond `half_width`."""
    return 0.5 + 0.5 * np.cos(np.pi * np.minimum(np.abs(offset) / half_width, 1))


def iter_log_spectrogram_blocks(
    samples: FloatArray, settings: TranscriptionSettings = DEFAULTS
) -> Iterator[FloatArray]:
    """Yield blocks of (n_frames, 256) magnitudes at A = 440 Hz.

    Frame t of the concatenated blocks is centred on t * HOP_SECONDS.
    """
    window = make_periodic_window(settings.window, _FRAME_LENGTH)
    return map_in_threads(partial(_compute_block, window, settings), _iter_segments(samples))


def estimate_tuning(blocks: Iterable[FloatArray]) -> float:
    """Estimate a spectrogram's tuning offset from A = 440 Hz, between -0.5 and 0.5 semitones."""
    totals = np.zeros(_TUNING_BINS)
    for block in blocks:
        # Frames are added in order, so the rounding does not depend on the block size.
        totals = np.vstack([totals, block[:, :_TUNING_BINS]]).sum(axis=0)
    phases = np.exp(2j * np.pi * np.arange(_TUNING_BINS) / 3)
    return float(np.angle(totals @ phases) / (2 * np.pi))


def shift_tuning(spectrogram: FloatArray, semitones: float) -> FloatArray:
    """Shift by linear interpolation, so that every third bin is a note at the given tuning."""
    bin_shift, fraction = divmod(3 * semitones, 1)
    below = spectrogram[:, 2 + int(bin_shift) : BIN_COUNT - 3 + int(bin_shift)]
    above = spectrogram[:, 3 + int(bin_shift) : BIN_COUNT - 2 + int(bin_shift)]
    tuned = np.zeros_like(spectrogram)
    tuned[:, 2:-3] = (1 - fraction) * below + fraction * above
    return tuned


def standardise_spectrogram(spectrogram: FloatArray, window_length: int) -> FloatArray:
    """Return the half-wave rectified running z-score over `window_length` frequency bins."""
    weights = np.hamming(window_length)
    standardised = np.empty_like(spectrogram)
    _standardise_frames(spectrogram, (weights / weights.sum()).astype(np.float32), standardised)
    return standardised


def _iter_segments(samples: FloatArray) -> Iterator[FloatArray]:
    """Yield the downsampled and zero-padded signal under each block of frames."""
    buffer = padding = np.zeros(_FRAME_LENGTH // 2, np.float32)
    segment_length = (_BLOCK_FRAMES - 1) * _HOP_LENGTH + _FRAME_LENGTH
    downsampled = iter_resampled_blocks(np.asarray(samples, np.float32), _ANALYSIS_RATE)
    for block in chain(downsampled, [padding]):
        buffer = np.concatenate([buffer, block])
        while len(buffer) >= segment_length:
            yield buffer[:segment_length]
            buffer = buffer[_BLOCK_FRAMES * _HOP_LENGTH :]
    if len(buffer) >= _FRAME_LENGTH:
        yield buffer


def _compute_block(
    window: FloatArray, settings: TranscriptionSettings, segment: FloatArray
) -> FloatArray:
    silence_threshold = 10 ** (settings.silence_db / 20) * window.sum() / 2
    weights, starts, ends = _build_filterbank()
    blocks = []
    for spectra in iter_stft_blocks(segment, window, _HOP_LENGTH):
        magnitudes = np.abs(spectra)
        noise_threshold = settings.noise_crest * magnitudes.mean(axis=1)
        magnitudes[magnitudes.max(axis=1) < np.maximum(silence_threshold, noise_threshold)] = 0
        bands = np.zeros((BIN_COUNT, len(spectra)), np.float32)
        _apply_filterbank(magnitudes[:, : weights.shape[1]].T.copy(), weights, starts, ends, bands)
        blocks.append(bands)
    return np.hstack(blocks).T.copy()


@cache
def _build_filterbank() -> tuple[FloatArray, IntArray, IntArray]:
    """Return the DFT-to-log-frequency weights, and the start and end of each row's support.

    A weight is the overlap of two raised cosines, one on each frequency axis, summed over an
    oversampled grid. Each grid point overlaps exactly two raised cosines per axis.
    """
    bin_spacing_hz = _ANALYSIS_RATE / _FRAME_LENGTH
    max_dft_bin = _MIN_FREQUENCY_HZ * 2 ** (BIN_COUNT / BINS_PER_OCTAVE) / bin_spacing_hz
    linear = np.arange(1, max_dft_bin * _OVERSAMPLING) / _OVERSAMPLING
    logarithmic = BINS_PER_OCTAVE * np.log2(linear * bin_spacing_hz / _MIN_FREQUENCY_HZ)
    bins_per_hz = BINS_PER_OCTAVE / (np.log(2) * linear * bin_spacing_hz)
    weights = np.zeros((BIN_COUNT, int(max_dft_bin) + 2))
    for dft_bin in (np.floor(linear), np.floor(linear) + 1):
        density = compute_raised_cosine(linear - dft_bin, 1) * bins_per_hz
        for log_bin in (np.floor(logarithmic), np.floor(logarithmic) + 1):
            overlap = density * compute_raised_cosine(logarithmic - log_bin, 1)
            in_range = (log_bin >= 0) & (log_bin < BIN_COUNT)
            indices = log_bin[in_range].astype(int), dft_bin[in_range].astype(int)
            np.add.at(weights, indices, overlap[in_range])
    is_nonzero = weights > 0
    starts = is_nonzero.argmax(axis=1)
    ends = is_nonzero.shape[1] - is_nonzero[:, ::-1].argmax(axis=1)
    # Unsigned indices let Numba omit its negative-index checks.
    return weights.astype(np.float32), starts.astype(np.uint32), ends.astype(np.uint32)


@compile_kernel
def _apply_filterbank(
    magnitudes: FloatArray, weights: FloatArray, starts: IntArray, ends: IntArray, out: FloatArray
) -> None:
    """Add the bands to `out`. The (bins, frames) layout vectorises across frames."""
    for band in range(len(weights)):
        for dft_bin in range(starts[band], ends[band]):
            weight = weights[band, dft_bin]
            for frame in range(magnitudes.shape[1]):
                out[band, frame] += weight * magnitudes[dft_bin, frame]


@compile_kernel
def _compute_moving_average(values: FloatArray, weights: FloatArray, out: FloatArray) -> None:
    """Write the weighted moving average to `out`, repeating the nearest valid value at edges."""
    half_width = len(weights) // 2
    valid = out[half_width : len(out) - half_width]
    for i in range(len(valid)):
        valid[i] = 0
    for tap in range(len(weights)):
        weight, shifted = weights[tap], values[tap:]
        for i in range(len(valid)):
            valid[i] += weight * shifted[i]
    for i in range(half_width):
        out[i] = valid[0]
        out[len(out) - 1 - i] = valid[-1]


@compile_kernel
def _standardise_frames(spectrogram: FloatArray, weights: FloatArray, out: FloatArray) -> None:
    mean = np.empty(BIN_COUNT, np.float32)
    variance = np.empty(BIN_COUNT, np.float32)
    for frame in range(len(spectrogram)):
        spectrum, result = spectrogram[frame], out[frame]
        _compute_moving_average(spectrum, weights, mean)
        for i in range(BIN_COUNT):
            result[i] = (spectrum[i] - mean[i]) ** 2
        _compute_moving_average(result, weights, variance)
        for i in range(BIN_COUNT):
            deviation = spectrum[i] - mean[i]
            is_above_mean = deviation > 0 and variance[i] > 0
            result[i] = deviation / np.sqrt(variance[i]) if is_above_mean else np.float32(0)
