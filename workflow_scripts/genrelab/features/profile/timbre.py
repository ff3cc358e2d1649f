"""Cepstral, covariance, spectral contrast and dynamics features."""

from itertools import pairwise

import numpy as np
import scipy.fft

from genrelab.arrays import FloatArray
from genrelab.dsp.framing import compute_bin_frequencies
from genrelab.dsp.logarithms import compute_arcsinh
from genrelab.features.excerpts import FeatureFamily
from genrelab.features.profile.bands import (
    FLOOR,
    LONG_FRAME,
    compute_log_correlations,
    compute_quantiles,
    pool_bands,
    standardise_columns,
)

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_CONTRAST_EDGES = np.searchsorted(
    compute_bin_frequencies(LONG_FRAME), [30, 120, 250, 500, 1000, 1600, 2500, 4000, 6300, 10_000]
)


def compute_timbre_features(log_mel: FloatArray) -> FeatureFamily:
    """Compute statistics of 20 cepstral coefficients and of their differences over 23 and 93 ms."""
    cepstra = scipy.fft.dct(log_mel, norm="ortho")[:, :20]
    z_scores = standardise_columns(cepstra)
    return {
        "mean": cepstra.mean(axis=0),
        "spread": np.log(cepstra.std(axis=0) + 0.01),
        "skew": compute_arcsinh((z_scores * z_scores * z_scores).mean(axis=0)),
        "fast_change": np.log(np.abs(cepstra[2:] - cepstra[:-2]).mean(axis=0) + 0.01),
        "slow_change": np.log(np.abs(cepstra[8:] - cepstra[:-8]).mean(axis=0) + 0.01),
    }


def compute_covariance_features(log_mel: FloatArray) -> FeatureFamily:
    """Compute the correlations between 16 bands' levels, and between their differences."""
    bands = pool_bands(log_mel, 16)
    return {
        "level": compute_log_correlations(bands),
        "change": compute_log_correlations(bands[3:] - bands[:-3]),
    }


def compute_contrast_features(spectra: FloatArray) -> FeatureFamily:
    """Compute spectral contrast and crest factor in nine bands (Jiang et al. 2002)."""
    peaks, crests = [], []
    for low, high in pairwise(_CONTRAST_EDGES):
        sorted_magnitudes = np.sort(spectra[:, low:high]) + FLOOR
        tail_size = (high - low) // 5
        peak_level = sorted_magnitudes[:, -tail_size:].mean(axis=1)
        valley_level = sorted_magnitudes[:, :tail_size].mean(axis=1)
        peaks.append(np.log(peak_level / valley_level))
        crests.append(np.log(sorted_magnitudes[:, -1] / sorted_magnitudes.mean(axis=1)))
    return {
        "peak": compute_quantiles(np.transpose(peaks), _QUANTILES),
        "crest": compute_quantiles(np.transpose(crests), _QUANTILES),
    }


def compute_dynamics_features(log_mel: FloatArray) -> FeatureFamily:
    """Compute quantiles of each band's level, and of its differences at three lags."""
    bands = pool_bands(log_mel, 12)
    levels = compute_quantiles(bands, _QUANTILES)
    features: dict[str, FloatArray] = {"range": np.delete(levels - levels[:, 2:3], 2, axis=1)}
    for lag in (2, 6, 18):
        difference_quantiles = compute_quantiles(
            bands[lag:] - bands[:-lag], (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
        )
        features[f"step{lag}"] = compute_arcsinh(4 * difference_quantiles)
    return features
