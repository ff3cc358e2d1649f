"""Convolutive sparse coding, as in section 2.1 of Lampropoulos et al. (2005)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from genrelab.arrays import FloatArray
from genrelab.dsp.framing import frame_signal, slice_padded
from genrelab.separation.cost import MagnitudeReader, SparseCodingCost, compute_rms
from genrelab.separation.least_squares import solve_bounded_least_squares
from genrelab.separation.loudness import EAR_RESPONSE, compute_band_energies, compute_band_weights
from genrelab.separation.optimisers import OPTIMISERS, Factors
from genrelab.separation.settings import DEFAULTS, SeparationSettings
from genrelab.separation.spectrogram import FREQUENCIES, iter_frame_blocks

_CONVERGENCE_WINDOW = 10

# Multithreading would change the summation order, and therefore which steps are accepted.
_BLAS = ThreadpoolController()


@dataclass(frozen=True)
class SparseCode:
    """A spectrogram as a sum of sources, ordered by spectral centroid from low to high."""

    events: FloatArray
    """The magnitude spectrogram of each source's event, (sources, lags, bins)."""
    onsets: FloatArray
    """The activation of each event over time, (sources, frames), at unit RMS."""
    costs: list[float]
    """The cost after each iteration."""
    capped: bool
    """Whether `max_iterations` was reached before convergence."""

    def reconstruct_magnitudes(self, source: int, start: int, stop: int) -> FloatArray:
        """Reconstruct frames `start` to `stop` of one source, (frames, bins)."""
        n_lags = self.events.shape[1]
        onsets = slice_padded(self.onsets[source], start - n_lags + 1, stop)
        with _BLAS.limit(limits=1):
            return frame_signal(onsets, n_lags, 1)[:, ::-1].copy() @ self.events[source]


def fit_sparse_code(
    read_magnitudes: MagnitudeReader,
    n_frames: int,
    settings: SeparationSettings = DEFAULTS,
    *,
    seed: int = 0,
) -> SparseCode:
    """Fit sources to a spectrogram with the paper's framing, reading it twice in blocks."""
    rng = np.random.default_rng(seed)
    onsets: FloatArray = np.abs(rng.standard_normal((settings.sources, n_frames))).astype(
        np.float32
    )
    onsets /= compute_rms(onsets)[:, None]
    shape = (settings.event_frames, settings.sources, len(FREQUENCIES))
    events: FloatArray = np.abs(rng.standard_normal(shape)).astype(np.float32)

    energies = np.concatenate(
        [compute_band_energies(read_magnitudes(*block)) for block in iter_frame_blocks(n_frames)]
    )
    if not energies.any():
        return SparseCode(np.zeros_like(events).swapaxes(0, 1), onsets, [], capped=False)

    costs: list[float] = []
    with _BLAS.limit(limits=1):
        cost = SparseCodingCost(
            read_magnitudes, energies, settings.event_frames, settings.sparseness
        )
        if settings.first_onsets == "attacks":
            onsets = initialise_onsets(compute_band_weights(energies) * energies, onsets, rng)
        factors = Factors(events.reshape(-1, len(FREQUENCIES)).T.copy(), onsets)
        iterations = OPTIMISERS[settings.optimiser](cost, factors)
        while len(costs) < settings.max_iterations and not _has_converged(
            costs, settings.tolerance
        ):
            factors, current_cost = next(iterations)
            costs.append(current_cost)

    # The ear response is 0 at 0 Hz, so that bin is not fitted.
    gains = np.zeros_like(EAR_RESPONSE)
    np.divide(cost.magnitude_scale, EAR_RESPONSE, out=gains, where=EAR_RESPONSE > 0)
    events, onsets = (factors.events.T.reshape(shape) * gains).swapaxes(0, 1), factors.onsets
    order = np.argsort(_compute_centroids(events, onsets), kind="stable")
    return SparseCode(
        events[order], onsets[order], costs, not _has_converged(costs, settings.tolerance)
    )


def _has_converged(costs: list[float], tolerance: float) -> bool:
    if len(costs) <= _CONVERGENCE_WINDOW:
        return False
    earlier_cost = costs[-1 - _CONVERGENCE_WINDOW]
    return earlier_cost - costs[-1] < tolerance * earlier_cost


def _compute_centroids(events: FloatArray, onsets: FloatArray) -> FloatArray:
    """Compute the spectral centroid of each reconstructed source, in Hz."""
    n_frames = onsets.shape[1]
    onset_sums = [onsets[:, : max(n_frames - lag, 0)].sum(axis=1) for lag in range(events.shape[1])]
    spectra = np.einsum("ln,nlf->nf", onset_sums, events, dtype=np.float64)
    return (spectra * FREQUENCIES).sum(axis=1) / spectra.sum(axis=1)


_NMF_ITERATIONS = 20
_NMF_STEPS = 3
_NMF_LOWER_BOUND = 1e-6


def initialise_onsets(
    loudness: FloatArray, random_onsets: FloatArray, rng: np.random.Generator
) -> FloatArray:
    """Estimate onsets (sources, frames) at unit RMS from `loudness` (frames, bands).

    They are the activations of an NMF of the increases in root loudness, started from
    `random_onsets`. The cost penalises energy in a quiet band far more than it rewards energy in a
    loud one, so a random initialisation often misses a narrow-band source such as a kick drum.
    """
    onset_strength = np.maximum(np.diff(np.sqrt(loudness), axis=0, prepend=0), 0)
    onset_strength = (onset_strength / onset_strength.mean()).astype(np.float32)
    solve = partial(solve_bounded_least_squares, n_steps=_NMF_STEPS, lower_bound=_NMF_LOWER_BOUND)
    onsets = random_onsets
    spectra = rng.random((len(random_onsets), onset_strength.shape[1]), np.float32)
    for _ in range(_NMF_ITERATIONS):
        spectra = solve(onsets @ onset_strength, partial(np.matmul, onsets @ onsets.T), spectra)
        onsets = solve(spectra @ onset_strength.T, partial(np.matmul, spectra @ spectra.T), onsets)
    return onsets / compute_rms(onsets)[:, None]
