"""The sparse coding cost, as a function of either the events or the onsets.

With x the magnitudes, m the model and w the loudness weights, the error sum(w² (x − m)²) is
sum(w² x²) − 2 sum(w² x m) + sum(w² m²). The first term is fixed, the second is a correlation with
w² x, and the third comes from Gram matrices, so the model's spectrogram is never formed.

Events have shape (bins, lags * sources) and include the ear response. Onsets have shape
(sources, frames).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.dsp.jit import compile_kernel
from genrelab.separation.correlation import Correlator
from genrelab.separation.grams import (
    OnsetGrams,
    compute_event_grams,
    correlate_model_with_events,
    correlate_model_with_onsets,
)
from genrelab.separation.loudness import BAND_EDGES, EAR_RESPONSE, compute_band_weights

MagnitudeReader = Callable[[int, int], FloatArray]
"""Returns the frames `start` to `stop` of a magnitude spectrogram, (frames, bins)."""


@dataclass(frozen=True)
class EventCost:
    """The cost as a function of the events, for fixed onsets."""

    observed: FloatArray
    """The weighted mixture's correlation with each component's onsets, shaped like the events."""
    grams: FloatArray
    """The result of `OnsetGrams.compute_grams`."""
    loudness: float
    penalty: float

    def correlate_model(self, events: FloatArray) -> FloatArray:
        """Compute the equivalent of `observed` for the model instead of the mixture."""
        return correlate_model_with_onsets(events, BAND_EDGES, self.grams)

    def __call__(self, events: FloatArray) -> float:
        return (
            _compute_relative_error(
                events, self.correlate_model(events), self.observed, self.loudness
            )
            + self.penalty
        )


@dataclass(frozen=True)
class OnsetCost:
    """The cost as a function of the onsets, for fixed events."""

    observed: FloatArray
    """The weighted mixture's correlation with each event, shaped like the onsets."""
    couplings: FloatArray
    loudness: float
    sparseness: float

    def correlate_model(self, onsets: FloatArray) -> FloatArray:
        """Compute the equivalent of `observed` for the model instead of the mixture."""
        return correlate_model_with_events(self.couplings, onsets)

    def __call__(self, onsets: FloatArray) -> float:
        error = _compute_relative_error(
            onsets, self.correlate_model(onsets), self.observed, self.loudness
        )
        return error + self.sparseness * _compute_density(onsets)

    def compute_target(self, onsets: FloatArray) -> FloatArray:
        """Return `observed` minus the penalty gradient: `correlate_model` at a minimum."""
        return self.observed - self.sparseness * self.loudness / 2 * _compute_density_gradient(
            onsets
        )

    def compute_gradient(self, onsets: FloatArray) -> FloatArray:
        return 2 / self.loudness * (self.correlate_model(onsets) - self.compute_target(onsets))


class SparseCodingCost:
    """The error relative to the loudness, plus `sparseness` times the onsets' mean-to-RMS ratio.

    An instance is specific to one non-silent spectrogram with band `energies` (frames, bands).
    """

    def __init__(
        self, read_magnitudes: MagnitudeReader, energies: FloatArray, n_lags: int, sparseness: float
    ) -> None:
        self.magnitude_scale = float(np.sqrt(energies.mean(dtype=np.float64)))
        """The magnitude that corresponds to 1 in the model."""
        energies = energies / self.magnitude_scale**2
        weights = compute_band_weights(energies).astype(np.float32)
        self._loudness = float((weights * energies).sum(dtype=np.float64))
        self._sparseness = sparseness
        self._n_lags = n_lags

        def read_weighted_magnitudes(start: int, stop: int) -> FloatArray:
            bin_weights = np.repeat(weights[start:stop], np.diff(BAND_EDGES), axis=1)
            return (
                bin_weights * (EAR_RESPONSE / self.magnitude_scale) * read_magnitudes(start, stop)
            )

        self._mixture = Correlator(
            read_weighted_magnitudes, len(weights), len(EAR_RESPONSE), n_lags
        )
        self._onset_grams = OnsetGrams(weights, n_lags)

    def make_event_cost(self, onsets: FloatArray) -> EventCost:
        observed = self._mixture.correlate_onsets(onsets).reshape(-1, len(EAR_RESPONSE)).T.copy()
        grams = self._onset_grams.compute_grams(onsets)
        return EventCost(
            observed, grams, self._loudness, self._sparseness * _compute_density(onsets)
        )

    def make_onset_cost(self, events: FloatArray) -> OnsetCost:
        observed = self._mixture.correlate_events(events.T.reshape(self._n_lags, -1, len(events)))
        couplings = self._onset_grams.compute_couplings(
            compute_event_grams(events, BAND_EDGES), len(observed)
        )
        return OnsetCost(
            np.ascontiguousarray(observed), couplings, self._loudness, self._sparseness
        )


def compute_rms(onsets: FloatArray) -> FloatArray:
    return np.sqrt(np.vecdot(onsets, onsets) / onsets.shape[1])


@compile_kernel
def _compute_relative_error(
    values: FloatArray, modelled: FloatArray, observed: FloatArray, loudness: float
) -> float:
    total = np.float64(0)
    for i in range(values.size):
        total += values.flat[i] * (modelled.flat[i] - np.float32(2) * observed.flat[i])
    return 1 + total / loudness


@compile_kernel
def _compute_density(onsets: FloatArray) -> float:
    """Compute the ratio of the onsets' mean to their RMS, averaged over sources."""
    total = 0.0
    for source in range(len(onsets)):
        mean, rms = _compute_mean_and_rms(onsets[source])
        total += mean / rms
    return total / len(onsets)


@compile_kernel
def _compute_density_gradient(onsets: FloatArray) -> FloatArray:
    gradient = np.empty(onsets.shape, np.float32)
    for source in range(len(onsets)):
        mean, rms = _compute_mean_and_rms(onsets[source])
        scale, slope = 1 / (rms * onsets.size), mean / rms**2
        for t in range(onsets.shape[1]):
            gradient[source, t] = scale * (1 - slope * onsets[source, t])
    return gradient


@compile_kernel
def _compute_mean_and_rms(values: FloatArray) -> tuple[float, float]:
    total = square_total = 0.0
    for t in range(len(values)):
        value = np.float64(values[t])
        total += value
        square_total += value * value
    return total / len(values), np.sqrt(square_total / len(values))
