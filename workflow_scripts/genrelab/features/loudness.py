"""Specific and total loudness in sones, by the model of Pampalk's MA Toolbox."""

from functools import cache

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.dsp.framing import compute_bin_frequencies
from genrelab.dsp.logarithms import compute_log10
from genrelab.dsp.psychoacoustics import compute_ear_response_db, convert_hz_to_bark

_BAND_COUNT = 8
_FULL_SCALE_DB = 96


def compute_specific_loudness(power: FloatArray, window_sum: float) -> FloatArray:
    """Compute loudness in sones (frames, 8) from `power` (frames, bins).

    The bands have equal width in Bark. `window_sum` is the sum of the STFT window.
    """
    excitation = power @ _make_excitation_matrix(power.shape[1], window_sum)
    level = 10 * compute_log10(np.maximum(excitation, 1))
    return np.where(level >= 40, np.exp2((level - 40) / 10), (level / 40) ** 2.642)


def compute_total_loudness(specific_loudness: FloatArray) -> FloatArray:
    """Apply Stevens's rule to (frames, 8): the loudest band plus 15% of the other bands."""
    return 0.85 * specific_loudness.max(axis=1) + 0.15 * specific_loudness.sum(axis=1)


@cache
def _make_excitation_matrix(n_bins: int, window_sum: float) -> FloatArray:
    """Combine playback level, ear response, Bark bands and Schroeder's masking into (bins, 8)."""
    frequencies = compute_bin_frequencies(2 * (n_bins - 1))
    gain = (
        10 ** ((compute_ear_response_db(frequencies) + _FULL_SCALE_DB) / 10) * (2 / window_sum) ** 2
    )
    barks = convert_hz_to_bark(frequencies)
    band = np.minimum(np.floor(_BAND_COUNT * barks / barks[-1]), _BAND_COUNT - 1)
    distance = np.arange(_BAND_COUNT) - band[:, None] + 0.474
    masking_db = 15.81 + 7.5 * distance - 17.5 * np.sqrt(1 + distance**2)
    return (gain[:, None] * 10 ** (masking_db / 10)).astype(np.float32)
