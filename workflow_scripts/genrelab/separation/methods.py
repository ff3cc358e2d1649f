"""The entry point of all source separation methods."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from genrelab.arrays import SAMPLE_RATE, ComplexArray, FloatArray
from genrelab.audio import AudioInput, prepare_samples
from genrelab.components.keywords import suggest_keywords
from genrelab.components.seeds import derive_seed
from genrelab.errors import GenrelabError
from genrelab.separation.controls import split_frequency_bands, split_harmonic_percussive
from genrelab.separation.segments import compute_segment_bounds
from genrelab.separation.settings import DEFAULTS, METHODS, SeparationSettings
from genrelab.separation.sparse_coding import SparseCode, fit_sparse_code
from genrelab.separation.spectrogram import Spectrogram, StoredSpectrogram

# A stored spectrogram of this length takes 40 MB. A longer one is recomputed for each use.
_MAX_STORED_SAMPLES = 90 * SAMPLE_RATE


@dataclass(frozen=True)
class Separation:
    """The separated sources of one segment of a recording.

    Attributes
    ----------
    start, end : float
        Bounds of the segment in seconds.
    sources : callable
        Returns an iterator of float32 signals of the segment's length, at 22,050 Hz. They are in
        order of increasing spectral centroid or, for "hpss", harmonic and then percussive.
    iterations : int
        Number of optimiser iterations.
    capped : bool
        Whether `max_iterations` was reached before convergence.
    """

    start: float
    end: float
    sources: Callable[[], Iterator[FloatArray]]
    iterations: int = 0
    capped: bool = False


@suggest_keywords
def separate(
    samples: AudioInput,
    method: str,
    settings: SeparationSettings = DEFAULTS,
    *,
    seed: int = 0,
    sample_rate: float = SAMPLE_RATE,
) -> Iterator[Separation]:
    """Separate a recording into sources.

    Parameters
    ----------
    samples : path, or array of shape (n_samples,), (n_channels, n_samples) or its transpose
        Audio file or signal. Channels are averaged.
        Sources are computed on demand, so do not modify an array until they are read.
    method : {"csc", "csc3", "bands", "hpss"}
        Separation method.
    settings : SeparationSettings
        See the `separation` section of config.yaml.
    seed : int
        Seed of the random initialisation of "csc" and "csc3".
    sample_rate : float
        Sample rate of an array in Hz. A file declares its own.

    Yields
    ------
    Separation
        One for each of three segments for "csc3", otherwise one for the complete recording.
        Sources are mono at 22,050 Hz, whatever `sample_rate` is.
    """
    samples = prepare_samples(samples, sample_rate)
    duration = len(samples) / SAMPLE_RATE
    match method:
        case "csc":
            yield _separate_by_sparse_coding(samples, 0, len(samples), settings, seed)
        case "csc3":
            for index, bounds in enumerate(
                compute_segment_bounds(len(samples), settings.part_fraction)
            ):
                yield _separate_by_sparse_coding(
                    samples, *bounds, settings, derive_seed(seed, "part", index)
                )
        case "bands":
            yield Separation(
                0.0, duration, partial(split_frequency_bands, samples, settings.band_edges)
            )
        case "hpss":
            width = settings.median_width
            yield Separation(0.0, duration, partial(split_harmonic_percussive, samples, width))
        case _:
            raise GenrelabError(
                f"Unknown separation method {method!r}; expected one of {', '.join(METHODS)}."
            )


def _separate_by_sparse_coding(
    samples: FloatArray, start: int, end: int, settings: SeparationSettings, seed: int
) -> Separation:
    spectrogram_type = StoredSpectrogram if end - start <= _MAX_STORED_SAMPLES else Spectrogram
    mixture = spectrogram_type(samples[start:end])
    code = fit_sparse_code(mixture.compute_magnitudes, mixture.n_frames, settings, seed=seed)
    compute_spectra = (
        _compute_masked_spectra if settings.resynthesis == "masks" else _compute_modelled_spectra
    )

    def iter_sources() -> Iterator[FloatArray]:
        for source in range(settings.sources):
            yield mixture.invert(partial(compute_spectra, mixture, code, source))

    return Separation(
        start / SAMPLE_RATE, end / SAMPLE_RATE, iter_sources, len(code.costs), code.capped
    )


def _compute_modelled_spectra(
    mixture: Spectrogram, code: SparseCode, source: int, start: int, stop: int
) -> ComplexArray:
    """Combine the source's modelled magnitudes with the mixture's phases, as in the paper."""
    return mixture.compute_phases(start, stop) * code.reconstruct_magnitudes(source, start, stop)


def _compute_masked_spectra(
    mixture: Spectrogram, code: SparseCode, source: int, start: int, stop: int
) -> ComplexArray:
    """Apply the source's ratio mask to the mixture; the mask is uniform where the model is 0."""
    magnitudes = [
        code.reconstruct_magnitudes(index, start, stop) for index in range(len(code.events))
    ]
    total = reduce(np.add, magnitudes)
    mask = np.full_like(total, 1 / len(magnitudes))
    np.divide(magnitudes[source], total, out=mask, where=total > 0)
    return mixture.compute_spectra(start, stop) * mask
