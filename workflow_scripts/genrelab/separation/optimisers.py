"""Two optimisers of the sparse coding cost. Each yields (factors, cost) indefinitely."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.dsp.jit import compile_kernel
from genrelab.separation.cost import EventCost, OnsetCost, SparseCodingCost, compute_rms
from genrelab.separation.least_squares import solve_bounded_least_squares

# Events are of order 1. Without a floor, their products decay into slow subnormal numbers.
_EVENT_FLOOR = 1e-10
_MAX_HALVINGS = 20

# These step counts take about as long as setting up the corresponding subproblem.
_ONSET_STEPS = 16
_EVENT_STEPS = 8
_INITIAL_MOMENTUM = 0.5
_MOMENTUM_GROWTH = 1.1

_INITIAL_RELATIVE_STEP = 0.1
_STEP_GROWTH = 1.2


class Factors(NamedTuple):
    """The events (bins, lags * sources) and onsets (sources, frames) of the model."""

    events: FloatArray
    onsets: FloatArray

    def normalise(self) -> "Factors":
        """Rescale the onsets to unit RMS, leaving the model and its cost unchanged."""
        rms = compute_rms(self.onsets)
        component_scales = rms[np.arange(self.events.shape[1]) % len(rms)]
        return Factors(self.events * component_scales, self.onsets / rms[:, None])


def iterate_alternating_least_squares(
    cost: SparseCodingCost, factors: Factors
) -> Iterator[tuple[Factors, float]]:
    """Alternate least squares for the onsets and the events, from extrapolated factors.

    An iteration that does not reduce the cost is discarded, and the next one starts without
    extrapolation (after Ang and Gillis 2019).
    """
    n_lags = factors.events.shape[1] // len(factors.onsets)
    event_cost = cost.make_event_cost(factors.onsets)
    factors = previous = Factors(
        _apply_multiplicative_update(event_cost, factors.events), factors.onsets
    )
    current_cost, momentum = event_cost(factors.events), _INITIAL_MOMENTUM
    while True:
        yield factors, current_cost
        events = _extrapolate(factors.events, previous.events, momentum)
        onsets = _extrapolate(factors.onsets, previous.onsets, momentum)
        onsets = _fit_onsets(cost.make_onset_cost(events), onsets, n_lags)
        event_cost = cost.make_event_cost(onsets)
        events = solve_bounded_least_squares(
            event_cost.observed,
            event_cost.correlate_model,
            events,
            n_steps=_EVENT_STEPS,
            lower_bound=_EVENT_FLOOR,
        )
        previous = factors
        if (trial_cost := event_cost(events)) < current_cost:
            factors, current_cost = Factors(events, onsets).normalise(), trial_cost
            momentum = min(1.0, momentum * _MOMENTUM_GROWTH)
        else:
            momentum /= 2


def iterate_gradient_descent(
    cost: SparseCodingCost, factors: Factors
) -> Iterator[tuple[Factors, float]]:
    """Alternate the paper's multiplicative event update and gradient step for the onsets."""
    step_size = None
    while True:
        events, onsets = factors
        events = _apply_multiplicative_update(cost.make_event_cost(onsets), events)
        onset_cost = cost.make_onset_cost(events)
        current_cost, gradient = onset_cost(onsets), onset_cost.compute_gradient(onsets)
        if step_size is None:
            step_size = _INITIAL_RELATIVE_STEP * float(
                np.linalg.norm(onsets) / (np.linalg.norm(gradient) or 1)
            )
        for _ in range(_MAX_HALVINGS):
            trial = np.maximum(onsets - step_size * gradient, 0)
            if trial.any(axis=1).all() and (trial_cost := onset_cost(trial)) < current_cost:
                onsets, current_cost = trial, trial_cost
                step_size *= _STEP_GROWTH
                break
            step_size /= 2
        factors = Factors(events, onsets).normalise()
        yield factors, current_cost


OPTIMISERS = {
    "alternating": iterate_alternating_least_squares,
    "gradient": iterate_gradient_descent,
}


def _apply_multiplicative_update(cost: EventCost, events: FloatArray) -> FloatArray:
    """Update the events by eq. 3 of the paper."""
    modelled = cost.correlate_model(events)
    # `modelled` is 0 for a lag that lies beyond the last frame for every onset.
    ratio = np.divide(cost.observed, modelled, out=np.zeros_like(events), where=modelled > 0)
    return np.maximum(events * ratio, _EVENT_FLOOR)


@compile_kernel
def _extrapolate(values: FloatArray, previous: FloatArray, momentum: float) -> FloatArray:
    """Extrapolate from `previous` through `values`, bounded below so that no source vanishes."""
    result = np.empty(values.shape, np.float32)
    for i in range(values.size):
        value = values.flat[i]
        extrapolated = value + np.float32(momentum) * (value - previous.flat[i])
        result.flat[i] = max(extrapolated, value / np.float32(10))
    return result


def _fit_onsets(cost: OnsetCost, initial: FloatArray, n_lags: int) -> FloatArray:
    """Solve least squares with the linearised penalty, and backtrack if the cost increases."""
    # An event truncated by the last frame barely affects the error. One very large onset there
    # would make the others relatively sparse and disable the penalty, so those onsets are bounded.
    upper_bound = np.full_like(initial, np.inf)
    n_complete = max(initial.shape[1] - n_lags + 1, 1)
    upper_bound[:, n_complete:] = initial[:, :n_complete].max(axis=1, keepdims=True)
    initial = np.minimum(initial, upper_bound)

    initial_cost = cost(initial)
    onsets = solve_bounded_least_squares(
        cost.compute_target(initial),
        cost.correlate_model,
        initial,
        n_steps=_ONSET_STEPS,
        upper_bound=upper_bound,
    )
    for _ in range(_MAX_HALVINGS):
        if onsets[:, :n_complete].any(axis=1).all() and cost(onsets) <= initial_cost:
            return onsets
        onsets = (initial + onsets) / 2
    return initial
