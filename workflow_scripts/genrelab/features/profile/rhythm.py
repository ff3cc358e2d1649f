"""Tempo-invariant periodicity features of the onset strength in four bands."""

from functools import cache

import numpy as np
import scipy.fft

from genrelab.arrays import ComplexArray, FloatArray
from genrelab.features.excerpts import FeatureFamily
from genrelab.features.profile.bands import FRAME_RATE, standardise_columns

_BAND_STARTS = [0, 4, 16, 34]
_LAG_COUNT = 400
_BEAT_LAGS = np.arange(FRAME_RATE * 60 / 170, FRAME_RATE * 60 / 60, 0.25)
_BEAT_MULTIPLES = np.array([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])


def compute_onset_correlations(log_mel: FloatArray) -> FloatArray:
    """Cross-correlate the bands' onset strengths at lags up to 4.6 s, giving (4, 4, lags)."""
    onset_strength = np.maximum(log_mel[3:] - log_mel[:-3], 0)
    onsets = standardise_columns(np.add.reduceat(onset_strength, _BAND_STARTS, axis=1))
    n_fft = scipy.fft.next_fast_len(len(onsets) + _LAG_COUNT, real=True)
    spectra = scipy.fft.rfft(onsets.T, n_fft)
    products = scipy.fft.irfft(spectra[:, None].conj() * spectra, n_fft)[:, :, :_LAG_COUNT]
    return products / (len(onsets) - np.arange(_LAG_COUNT))


def compute_metre_features(correlations: FloatArray) -> FeatureFamily:
    """Sample the correlations at multiples of the beat period, which reveal swing and backbeat."""
    lags = np.arange(_LAG_COUNT)
    summary = np.einsum("bbl->l", correlations)
    salience = sum(np.interp(_BEAT_LAGS * multiple, lags, summary) for multiple in (1, 2, 4))
    tempo_prior = np.exp(-0.5 * np.log2(_BEAT_LAGS / (0.55 * FRAME_RATE)) ** 2)
    beat_lag = _BEAT_LAGS[np.argmax(salience * tempo_prior)]
    pairs = [(0, 0), (1, 1), (2, 2), (3, 3), (0, 2), (2, 0), (0, 3), (1, 3)]
    return {
        "beat": np.log([beat_lag]),
        "grid": np.array(
            [np.interp(beat_lag * _BEAT_MULTIPLES, lags, correlations[pair]) for pair in pairs]
        ),
    }


def compute_scale_transform_features(correlations: FloatArray) -> FeatureFamily:
    """Compute tempo-invariant scale transform magnitudes (Holzapfel and Stylianou 2011)."""
    autocorrelations = np.einsum("bbl->bl", correlations)[:, 4:]
    transform = autocorrelations @ _make_scale_basis()
    return {"magnitude": np.sqrt(np.abs(transform).reshape(4, -1, 3).mean(axis=2))}


@cache
def _make_scale_basis() -> ComplexArray:
    lags = np.arange(4, _LAG_COUNT)
    basis: ComplexArray = np.exp(-1j * np.outer(np.log(lags), np.arange(0, 90, 1.0)))
    basis /= np.sqrt(lags)[:, None]
    return basis
