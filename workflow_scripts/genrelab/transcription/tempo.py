"""Estimation of the time-varying beat period from the onset function (Davies et al. 2009)."""

from functools import cache

import numpy as np
import scipy.fft

from genrelab.arrays import FloatArray, IntArray
from genrelab.dsp.framing import frame_signal
from genrelab.transcription.onsets import ONSET_RATE
from genrelab.transcription.settings import DEFAULTS, TranscriptionSettings

_WINDOW_LENGTH = 512
_HOP_LENGTH = 128
_BLOCK_WINDOWS = 256
_COMB_PERIODS = 128
_COMB_TEETH = 4
_PERIODS = np.arange(20, 108)  # 258 down to 48 beats per minute.
_PERIOD_DEVIATION = 8
_SALIENCE_FLOOR = 8e-7
_MEAN_BEFORE, _MEAN_AFTER = 8, 7


def estimate_beat_periods(
    onsets: FloatArray, settings: TranscriptionSettings = DEFAULTS
) -> IntArray:
    """Return the beat period at each frame of the onset function, in frames.

    Aperiodic passages get the nearest detected period or, if there is none, the preferred one.
    """
    mode = 60 * ONSET_RATE / settings.preferred_tempo
    periods = np.arange(_COMB_PERIODS)
    prior = periods / mode**2 * np.exp(-0.5 * (periods / mode) ** 2)
    # Normalise the level, because `_SALIENCE_FLOOR` is absolute.
    scaled = onsets * (1000 / onsets.max()) if onsets.any() else onsets
    salience = (
        _apply_adaptive_threshold(_compute_autocorrelations(scaled) @ _build_comb_filters() * prior)
        + _SALIENCE_FLOOR
    )
    path = _PERIODS[_decode_period_path(np.log(salience[:, _PERIODS]), np.log(prior[_PERIODS]))]
    return path[np.minimum(np.arange(len(onsets)) // _HOP_LENGTH, len(path) - 1)]


def _apply_adaptive_threshold(rows: FloatArray) -> FloatArray:
    """Subtract a moving average from each row and half-wave rectify the result."""
    length = rows.shape[1]
    starts = np.maximum(np.arange(length) - _MEAN_BEFORE, 0)
    ends = np.minimum(np.arange(length) + _MEAN_AFTER + 1, length)
    sums = np.pad(rows.cumsum(axis=1), ((0, 0), (1, 0)))
    return np.maximum(rows - (sums[:, ends] - sums[:, starts]) / (ends - starts), 0)


def _compute_autocorrelations(onsets: FloatArray) -> FloatArray:
    """Return the unbiased autocorrelation of each 6 s window's peaks, shape (n_windows, n_lags)."""
    padded = np.pad(onsets, (0, max(_WINDOW_LENGTH - len(onsets), 0)))
    windows = frame_signal(padded, _WINDOW_LENGTH, _HOP_LENGTH)
    products = np.empty(windows.shape)
    for start in range(0, len(windows), _BLOCK_WINDOWS):
        block = slice(start, start + _BLOCK_WINDOWS)
        peaks = _apply_adaptive_threshold(windows[block])
        power = np.abs(scipy.fft.rfft(peaks, 2 * _WINDOW_LENGTH)) ** 2
        products[block] = scipy.fft.irfft(power)[:, :_WINDOW_LENGTH]
    products /= _WINDOW_LENGTH - np.arange(_WINDOW_LENGTH)
    return products


@cache
def _build_comb_filters() -> FloatArray:
    """Return (n_lags, n_periods) comb filters whose teeth widen with the multiple of the period."""
    lags, periods = np.ogrid[:_WINDOW_LENGTH, :_COMB_PERIODS]
    combs = np.zeros((_WINDOW_LENGTH, _COMB_PERIODS))
    for multiple in range(1, _COMB_TEETH + 1):
        combs += (np.abs(lags - multiple * periods) < multiple) / (2 * multiple - 1)
    return combs


def _decode_period_path(log_salience: FloatArray, log_prior: FloatArray) -> IntArray:
    """Return the Viterbi path through (n_windows, n_periods) scores, with Gaussian transitions."""
    log_transitions = -0.5 * (np.subtract.outer(_PERIODS, _PERIODS) / _PERIOD_DEVIATION) ** 2
    states = np.arange(len(_PERIODS))
    backpointers = np.zeros(log_salience.shape, dtype=np.intp)
    scores = log_prior + log_salience[0]
    for window in range(1, len(log_salience)):
        candidate_scores = scores + log_transitions
        backpointers[window] = candidate_scores.argmax(axis=1)
        scores = candidate_scores[states, backpointers[window]] + log_salience[window]
    path = np.full(len(log_salience), scores.argmax())
    for window in range(len(path) - 1, 0, -1):
        path[window - 1] = backpointers[window, path[window]]
    return path
