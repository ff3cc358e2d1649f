"""Compare sparse coding with a direct reference implementation in float64.

As in `separation/cost.py`, `x` is the magnitude spectrogram and `w2` the squared weights.
"""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from genrelab.dsp.psychoacoustics import compute_ear_response_db, convert_hz_to_bark
from genrelab.separation.cost import SparseCodingCost
from genrelab.separation.loudness import EAR_RESPONSE, compute_band_energies
from genrelab.separation.settings import SeparationSettings
from genrelab.separation.sparse_coding import fit_sparse_code

FREQUENCIES = 25.0 * np.arange(442)


def compute_squared_weights(x):
    ear_response = 10 ** (compute_ear_response_db(FREQUENCIES) / 10)
    band = np.minimum(
        (24 * convert_hz_to_bark(FREQUENCIES) / convert_hz_to_bark(FREQUENCIES[-1])).astype(int), 23
    )
    energy = np.stack([(ear_response * x**2)[:, band == b].sum(axis=1) for b in range(24)], axis=1)
    threshold = energy.mean() / 1000
    loudness = (energy + threshold) ** 0.23 - threshold**0.23
    limit = np.full_like(energy, 0.23 * threshold**-0.77)
    return ear_response * np.divide(loudness, energy, out=limit, where=energy > 0)[:, band]


def delay_onsets(onsets, n_lags):
    """Return the onsets delayed by each lag, (lags, sources, frames)."""
    n_frames = onsets.shape[1]
    return np.stack([np.pad(onsets, ((0, 0), (lag, 0)))[:, :n_frames] for lag in range(n_lags)])


def compute_model(events, onsets):
    return np.tensordot(delay_onsets(onsets, len(events)), events, axes=([0, 1], [0, 1]))


def compute_reference_cost(x, w2, events, onsets, sparseness):
    error = (w2 * (x - compute_model(events, onsets)) ** 2).sum() / (w2 * x**2).sum()
    density = onsets.sum(axis=1) / np.linalg.norm(onsets, axis=1) / np.sqrt(len(x))
    return error + sparseness * density.mean()


def compute_reference_gradient(x, w2, events, onsets, sparseness):
    residual = np.pad(w2 * (x - compute_model(events, onsets)), ((0, len(events)), (0, 0)))
    error = sum(event @ residual[lag : lag + len(x)].T for lag, event in enumerate(events))
    l1, l2 = onsets.sum(axis=1, keepdims=True), np.linalg.norm(onsets, axis=1, keepdims=True)
    density = (1 / l2 - onsets * l1 / l2**3) / len(onsets) / np.sqrt(len(x))
    return -2 * error / (w2 * x**2).sum() + sparseness * density


def fit_reference(x, settings, seed):
    rng = np.random.default_rng(seed)
    onsets = np.abs(rng.standard_normal((settings.sources, len(x))))
    onsets /= np.sqrt((onsets**2).mean(axis=1, keepdims=True))
    events = np.abs(rng.standard_normal((settings.event_frames, settings.sources, 442)))
    w2, step, costs = compute_squared_weights(x), None, []
    for _ in range(settings.max_iterations):
        rms = np.sqrt((onsets**2).mean(axis=1, keepdims=True))
        events, onsets = events * rms, onsets / rms
        lagged = delay_onsets(onsets, len(events))
        events *= (
            lagged @ (w2 * x) / np.maximum(lagged @ (w2 * compute_model(events, onsets)), 1e-300)
        )
        cost = compute_reference_cost(x, w2, events, onsets, settings.sparseness)
        gradient = compute_reference_gradient(x, w2, events, onsets, settings.sparseness)
        step = step or 0.1 * np.linalg.norm(onsets) / np.linalg.norm(gradient)
        for _ in range(20):
            trial = np.maximum(onsets - step * gradient, 0)
            if (
                trial_cost := compute_reference_cost(x, w2, events, trial, settings.sparseness)
            ) < cost:
                onsets, cost, step = trial, trial_cost, step * 1.2
                break
            step /= 2
        costs.append(cost)
    return compute_model(events, onsets), costs


def generate_mixture(n_frames, seed=0):
    """Generate three decaying events over a noise floor, with a silent interval."""
    rng = np.random.default_rng(seed)
    events = rng.random((8, 3, 442)) ** 6 * 0.7 ** np.arange(8)[:, None, None]
    onsets = rng.random((3, n_frames)) * (rng.random((3, n_frames)) < 0.15)
    x = 40 * compute_model(events, onsets) + rng.random((n_frames, 442))
    x[n_frames // 2 : n_frames // 2 + n_frames // 20] = 0
    return x.astype(np.float32)


def fit_code(x, seed=0, **settings):
    return fit_sparse_code(
        lambda start, stop: x[start:stop], len(x), SeparationSettings(**settings), seed=seed
    )


@pytest.mark.parametrize("sparseness", [0, 0.05, 5])
def test_cost_and_gradient_match_reference_and_finite_differences(sparseness):
    x, rng = generate_mixture(90), np.random.default_rng(1)
    events = 5 * rng.random((10, 3, 442))
    onsets = rng.random((3, 90)) * [[0.1], [0.2], [0.4]]
    cost = SparseCodingCost(
        lambda start, stop: x[start:stop], compute_band_energies(x), 10, sparseness
    )
    weighted_events = (
        (events * EAR_RESPONSE / cost.magnitude_scale)
        .reshape(30, 442)
        .T.astype(np.float32, order="C")
    )
    onsets_float32 = onsets.astype(np.float32)
    w2 = compute_squared_weights(x.astype(float))

    def compute_perturbed_cost(index, delta):
        perturbed = onsets.copy()
        perturbed[index] += delta
        return compute_reference_cost(x, w2, events, perturbed, sparseness)

    expected = [
        (compute_perturbed_cost(i, 1e-6) - compute_perturbed_cost(i, -1e-6)) / 2e-6
        for i in np.ndindex(onsets.shape)
    ]
    expected_cost = pytest.approx(
        compute_reference_cost(x, w2, events, onsets, sparseness), rel=1e-5
    )
    assert cost.make_onset_cost(weighted_events)(onsets_float32) == expected_cost
    assert cost.make_event_cost(onsets_float32)(weighted_events) == expected_cost
    gradient = cost.make_onset_cost(weighted_events).compute_gradient(onsets_float32)
    assert gradient.ravel() == pytest.approx(expected, abs=1e-5 * max(expected))


SHAPES = pytest.mark.parametrize(
    ("n_frames", "sources", "event_frames"),
    [(300, 3, 10), (161, 2, 10), (80, 8, 3), (55, 2, 1), (170, 2, 32), (7, 3, 10)],
)


@SHAPES
def test_gradient_optimiser_matches_reference(n_frames, sources, event_frames):
    """Compare only 25 iterations: after that, rounding affects which steps are accepted."""
    x = generate_mixture(n_frames)
    settings = {"sources": sources, "event_frames": event_frames}
    settings |= {"first_onsets": "noise", "optimiser": "gradient", "max_iterations": 25}
    expected, costs = fit_reference(x.astype(float), SeparationSettings(**settings), seed=3)
    code = fit_code(x, seed=3, **settings)
    assert code.costs == pytest.approx(costs, rel=2e-4)
    actual = sum(code.reconstruct_magnitudes(source, 0, n_frames) for source in range(sources))
    assert np.linalg.norm(actual - expected) < 1e-3 * np.linalg.norm(expected)


@SHAPES
def test_fit_converges_to_local_minimum_of_reference_cost(n_frames, sources, event_frames):
    x = generate_mixture(n_frames)
    code = fit_code(x, sources=sources, event_frames=event_frames)
    x, events, onsets = x.astype(float), code.events.swapaxes(0, 1), code.onsets.astype(float)
    w2 = compute_squared_weights(x)
    final_cost = compute_reference_cost(x, w2, events, onsets, 0.05)
    assert not code.capped
    assert code.costs[-1] == pytest.approx(final_cost, rel=1e-4)

    lagged = delay_onsets(onsets, event_frames)
    events = (
        events
        * (lagged @ (w2 * x))
        / np.maximum(lagged @ (w2 * compute_model(events, onsets)), 1e-300)
    )
    gradient = compute_reference_gradient(x, w2, events, onsets, 0.05)
    trials = [np.maximum(onsets - step * gradient, 0) for step in np.geomspace(0.1, 1e4, 11)]
    assert (
        min(compute_reference_cost(x, w2, events, trial, 0.05) for trial in trials)
        > 0.999 * final_cost
    )


def test_both_optimisers_converge_to_same_cost():
    """The gradient optimiser needs far more iterations than the default `max_iterations`."""
    x = generate_mixture(150)
    alternating_costs = fit_code(x).costs
    gradient_costs = fit_code(x, optimiser="gradient", max_iterations=3000, tolerance=0).costs
    assert gradient_costs[len(alternating_costs)] > 1.05 * alternating_costs[-1]
    assert gradient_costs[-1] == pytest.approx(alternating_costs[-1], rel=0.02)


@pytest.mark.parametrize("optimiser", ["alternating", "gradient"])
@pytest.mark.parametrize("sparseness", [0.05, 10])
def test_cost_never_increases(optimiser, sparseness):
    """Include the largest penalty, for which the linearisation is least accurate."""
    costs = fit_code(generate_mixture(200), optimiser=optimiser, sparseness=sparseness).costs
    assert np.diff(costs).max() < 1e-6 * costs[0]  # float32 rounding
    assert costs[-1] < costs[0] / 2


def test_iterations_after_convergence_barely_reduce_cost():
    x = generate_mixture(200)
    assert fit_code(x).costs[-1] < 1.001 * fit_code(x, tolerance=0).costs[-1]


def test_fit_stops_when_improvement_is_below_tolerance():
    code = fit_code(generate_mixture(120))
    costs = np.array(code.costs)
    gains = 1 - costs[10:] / costs[:-10]
    assert not code.capped
    assert gains[-1] < 1e-4 <= gains[:-1].min()
    assert not fit_code(generate_mixture(120), max_iterations=len(costs)).capped
    assert fit_code(generate_mixture(120), max_iterations=len(costs) - 1).capped


def test_truncated_final_onsets_are_bounded():
    """With one-frame events, the model's first lags can decay to zero."""
    rng = np.random.default_rng(0)
    x = (rng.random((200, 3)) ** 2 @ rng.random((3, 442)) ** 6).astype(np.float32)
    for seed in range(4):
        onsets = fit_code(x, seed).onsets
        assert np.all(onsets[:, -9:].max(axis=1) < 1.1 * onsets[:, :-9].max(axis=1))


def test_penalty_increases_onset_sparseness():
    dense, sparse = (
        fit_code(generate_mixture(120), sparseness=weight).onsets for weight in (0, 0.5)
    )
    assert sparse.mean() < dense.mean()
    assert (sparse**2).mean(axis=1) == pytest.approx(1, rel=1e-5)


def test_blockwise_reconstruction_equals_full_reconstruction():
    code = fit_code(generate_mixture(60))
    blocks = [code.reconstruct_magnitudes(1, *block) for block in [(0, 4), (4, 31), (31, 60)]]
    np.testing.assert_allclose(
        np.concatenate(blocks), code.reconstruct_magnitudes(1, 0, 60), rtol=1e-5
    )


def test_result_is_independent_of_blas_thread_count():
    x, codes = generate_mixture(15_001), []  # long enough for BLAS to split its products
    for threads in (1, 2):
        with threadpool_limits(threads):
            codes.append(fit_code(x, max_iterations=2))  # any difference would show at once
    assert np.array_equal(codes[0].events, codes[1].events)
    assert np.array_equal(codes[0].onsets, codes[1].onsets)
