"""Control decompositions, which distinguish the effect of separation from that of more features."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from genrelab.arrays import ComplexArray, FloatArray
from genrelab.dsp.framing import make_periodic_window
from genrelab.dsp.jit import compile_kernel
from genrelab.separation.spectrogram import FREQUENCIES, Spectrogram

_HPSS_WINDOW = make_periodic_window("hann", 2048)
_HPSS_HOP_LENGTH = 512


def split_frequency_bands(samples: FloatArray, edges: tuple[float, float]) -> Iterator[FloatArray]:
    """Yield the bands below, between and above `edges` in Hz, which sum to `samples`."""
    spectrogram = Spectrogram(samples)
    band_of_bin = np.searchsorted(edges, FREQUENCIES, side="right")

    def compute_band_spectra(band: int, start: int, stop: int) -> ComplexArray:
        return spectrogram.compute_spectra(start, stop) * (band_of_bin == band)

    for band in range(len(edges) + 1):
        yield spectrogram.invert(partial(compute_band_spectra, band))


def split_harmonic_percussive(samples: FloatArray, width: int) -> Iterator[FloatArray]:
    """Yield the harmonic and then the percussive signal, by median filtering (FitzGerald, 2010).

    The soft masks are proportional to the squared medians, so the signals sum to `samples`.
    """
    spectrogram = Spectrogram(samples, _HPSS_WINDOW, _HPSS_HOP_LENGTH)
    margin = width // 2

    def compute_harmonic_spectra(start: int, stop: int) -> ComplexArray:
        before, after = min(margin, start), min(margin, spectrogram.n_frames - stop)
        spectra = spectrogram.compute_spectra(start - before, stop + after)
        power = np.abs(spectra) ** 2
        block = slice(before, before + stop - start)
        harmonic = _apply_median_filter(power, margin - before, margin - after, width)
        percussive = _apply_median_filter(power[block].T, margin, margin, width).T
        total = harmonic + percussive
        mask = np.divide(harmonic, total, out=np.full_like(total, 0.5), where=total > 0)
        return spectra[block] * mask

    # Compute both before yielding, because the caller may modify the first in place.
    signals = [spectrogram.invert(compute_harmonic_spectra)]
    signals.append(samples - signals[0])
    while signals:
        yield signals.pop(0)


def _apply_median_filter(values: FloatArray, before: int, after: int, width: int) -> FloatArray:
    padded = np.empty((before + len(values) + after, values.shape[1]), np.float32)
    # `values` may be transposed, and `np.pad` would keep that layout.
    rows = np.pad(np.arange(len(values)), (before, after), mode="symmetric")
    padded[before : len(padded) - after] = values
    padded[:before] = values[rows[:before]]
    padded[len(padded) - after :] = values[rows[len(padded) - after :]]
    return compute_running_medians(padded, width)


# Number of columns that are processed together in SIMD registers.
_LANE_COUNT = 64
# Number of ranks that are updated between two stores of the running predecessor.
_RANK_STEP = 4


@compile_kernel
def compute_running_medians(values: FloatArray, width: int) -> FloatArray:
    """Compute the median of every `width` consecutive rows of finite float32 `values`.

    `width` must be odd. Each column's window is kept sorted, and ends with infinite sentinels.
    One branchless pass removes the oldest value and inserts the newest.
    """
    n_rows, n_columns = values.shape
    medians = np.empty((n_rows - width + 1, n_columns), np.float32)
    window = np.empty((width + _RANK_STEP, _LANE_COUNT), np.float32)
    predecessor = np.empty(_LANE_COUNT, np.float32)
    oldest = np.zeros(_LANE_COUNT, np.float32)
    newest = np.zeros(_LANE_COUNT, np.float32)
    for start in range(0, n_columns, _LANE_COUNT):
        n_lanes = min(_LANE_COUNT, n_columns - start)
        for lane in range(_LANE_COUNT):
            oldest[lane] = 0
            for rank in range(len(window)):
                window[rank, lane] = 0 if rank < width else np.inf
        for row in range(n_rows):
            entering = values[row, start:]
            for lane in range(n_lanes):
                newest[lane] = entering[lane]
            if row >= width:
                leaving = values[row - width, start:]
                for lane in range(n_lanes):
                    oldest[lane] = leaving[lane]
            for lane in range(_LANE_COUNT):
                predecessor[lane] = -np.inf
            for first_rank in range(0, width, _RANK_STEP):
                ranks = window[first_rank:]
                for lane in range(_LANE_COUNT):
                    inserted, removed, previous = newest[lane], oldest[lane], predecessor[lane]
                    for rank in range(_RANK_STEP):
                        current, successor = ranks[rank, lane], ranks[rank + 1, lane]
                        retained = current if current < removed else successor
                        candidate = inserted if inserted > previous else previous
                        ranks[rank, lane] = candidate if candidate < retained else retained
                        previous = retained
                    predecessor[lane] = previous
            if row >= width - 1:
                target = medians[row - width + 1, start:]
                for lane in range(n_lanes):
                    target[lane] = window[width // 2, lane]
    return medians
