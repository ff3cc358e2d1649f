"""The profile's feature families by name, and the intermediate results that they share."""

from collections.abc import Callable
from functools import wraps

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.features.excerpts import FeatureFamily
from genrelab.features.profile import bands, modulation, partials, rhythm, timbre, tonality


def _cache_per_instance(
    compute: Callable[["ProfileAnalysis"], FloatArray],
) -> Callable[["ProfileAnalysis"], FloatArray]:
    """Cache a result. On Python 3.11, `cached_property` has one lock for all instances."""

    @wraps(compute)
    def get_result(analysis: "ProfileAnalysis") -> FloatArray:
        if compute.__name__ not in analysis.results:
            analysis.results[compute.__name__] = compute(analysis)
        return analysis.results[compute.__name__]

    return get_result


class ProfileAnalysis:
    """Cached representations of one excerpt, normalised to unit RMS for gain invariance."""

    def __init__(self, signal: FloatArray) -> None:
        rms = np.sqrt(np.square(signal, dtype=np.float64).mean())
        self._signal = signal / np.float32(max(rms, 1e-20))
        self.results: dict[str, FloatArray] = {}

    def extract_families(self, *names: str) -> dict[str, FeatureFamily]:
        return {name: _FAMILIES[name](self) for name in names}

    @property
    @_cache_per_instance
    def mel(self) -> FloatArray:
        power = bands.compute_spectrogram(
            self._signal, bands.SHORT_FRAME, bands.SHORT_HOP, squared=True
        )
        return np.sqrt(power @ bands.make_mel_filters())

    @property
    @_cache_per_instance
    def log_mel(self) -> FloatArray:
        return np.log(self.mel + 10 * bands.FLOOR)

    @property
    @_cache_per_instance
    def long_spectrogram(self) -> FloatArray:
        return bands.compute_spectrogram(self._signal, bands.LONG_FRAME, bands.LONG_HOP)

    @property
    @_cache_per_instance
    def peaks(self) -> FloatArray:
        return partials.compute_peak_prominence(self.long_spectrogram)

    @property
    @_cache_per_instance
    def onset_correlations(self) -> FloatArray:
        return rhythm.compute_onset_correlations(self.log_mel)


_FAMILIES: dict[str, Callable[[ProfileAnalysis], FeatureFamily]] = {
    "timbre": lambda analysis: timbre.compute_timbre_features(analysis.log_mel),
    "covariance": lambda analysis: timbre.compute_covariance_features(analysis.log_mel),
    "contrast": lambda analysis: timbre.compute_contrast_features(analysis.long_spectrogram),
    "dynamics": lambda analysis: timbre.compute_dynamics_features(analysis.log_mel),
    "modulation": lambda analysis: modulation.compute_modulation_features(analysis.mel),
    "ripple": lambda analysis: modulation.compute_ripple_features(analysis.log_mel),
    "metre": lambda analysis: rhythm.compute_metre_features(analysis.onset_correlations),
    "scale": lambda analysis: rhythm.compute_scale_transform_features(analysis.onset_correlations),
    "sustain": lambda analysis: partials.compute_sustain_features(analysis.peaks),
    "tonality": lambda analysis: tonality.compute_tonality_features(
        tonality.compute_register_chromagrams(analysis.long_spectrogram, analysis.peaks)
    ),
}
