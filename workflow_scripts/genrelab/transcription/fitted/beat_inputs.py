"""Input features of the beat model: spectral flux, band levels and harmonic change."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy.ndimage import uniform_filter1d

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.framing import make_periodic_window, make_triangular_filters, stack_neighbours
from genrelab.dsp.spectra import iter_stft_blocks
from genrelab.transcription.chroma import Chromagram

FRAME_RATE = 50
"""Frame rate in Hz. Frame t is centred on t / FRAME_RATE seconds."""

_FRAME_LENGTH = 1024
_BIN_COUNT = 372  # Up to 8 kHz, since lossy codecs may remove higher frequencies.
_NARROW_BAND_COUNT = 60
_BAND_COUNT = 10
_REGISTERS = (slice(0, 2), slice(2, 7), slice(7, _BAND_COUNT))
_BLOCK_FRAMES = 4096


def compute_onset_features(samples: FloatArray) -> FloatArray:
    """Return (n_frames, 20) gain-invariant features: the flux, then the log level, of ten bands."""
    window = make_periodic_window("hann", _FRAME_LENGTH)
    blocks = iter_stft_blocks(samples, window, SAMPLE_RATE // FRAME_RATE, centred=True)
    band_magnitudes = np.concatenate(
        [np.abs(spectra[:, :_BIN_COUNT]) @ _build_filterbank() for spectra in blocks]
    )
    gain = np.float32(10 / max(band_magnitudes.mean(), 1e-20))
    levels = np.log(1 + gain * band_magnitudes)  # `np.log1p` depends on the C library.
    flux = np.maximum(np.diff(levels, axis=0, prepend=levels[:1]), 0)
    pooling_matrix = np.repeat(
        np.eye(_BAND_COUNT, dtype=np.float32), _NARROW_BAND_COUNT // _BAND_COUNT, axis=0
    )
    return np.hstack([flux @ pooling_matrix, levels @ pooling_matrix])


def iter_beat_inputs(onset_features: FloatArray, chroma: Chromagram) -> Iterator[FloatArray]:
    """Yield (n_frames, n_channels, 1) blocks, with 0.8 s of coarse context on each side."""
    flux, levels = np.hsplit(onset_features, 2)
    mean_flux = _compute_moving_average(flux, 3 * FRAME_RATE)
    flux = np.sqrt(flux / (mean_flux + 0.1))
    register_flux = np.column_stack([flux[:, register].mean(axis=1) for register in _REGISTERS])
    feature_groups: list[tuple[FloatArray, Sequence[int]]] = [
        (flux, range(-2, 3)),
        (
            _compute_moving_average(levels - _compute_moving_average(levels, 2 * FRAME_RATE), 3),
            range(-6, 10, 3),
        ),
        (_compute_harmonic_change(chroma, np.arange(len(onset_features)) / FRAME_RATE), (-6, 0, 6)),
        (_compute_moving_average(register_flux, 3), [*range(-40, -2, 2), *range(4, 41, 2)]),
        (mean_flux, [0]),
    ]
    for start in range(0, len(onset_features), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        inputs = np.hstack(
            [stack_neighbours(rows, offsets, block) for rows, offsets in feature_groups]
        )
        yield inputs[..., None]


def _compute_harmonic_change(chroma: Chromagram, times: FloatArray) -> FloatArray:
    """Return the detrended change in bass and treble chroma at two scales, shape (n_times, 4)."""
    changes = []
    for register in (chroma.bass, chroma.treble):
        for window_length in (3, 9):
            smoothed = _compute_moving_average(register, window_length)
            smoothed /= np.linalg.norm(smoothed, axis=1, keepdims=True) + 1e-3
            lag = window_length // 2 + 1
            distance = np.linalg.norm(
                stack_neighbours(smoothed, [lag]) - stack_neighbours(smoothed, [-lag]), axis=1
            )
            changes.append(
                np.interp(times, chroma.times, distance - _compute_moving_average(distance, 43))
            )
    return np.column_stack(changes).astype(np.float32)


def _compute_moving_average(rows: FloatArray, window_length: int) -> FloatArray:
    return uniform_filter1d(rows, window_length, axis=0)


@cache
def _build_filterbank() -> FloatArray:
    """Return (n_bins, n_bands) triangular filters, spaced from one DFT bin up to a semitone."""
    band_edges = np.geomspace(1 + 18, _BIN_COUNT + 18, _NARROW_BAND_COUNT + 2) - 18.5
    filters = np.asfortranarray(make_triangular_filters(np.arange(float(_BIN_COUNT)), band_edges))
    return (filters / np.sqrt(filters.sum(axis=0))).astype(np.float32)
