"""Feature averaging over excerpts, which bounds memory use for tracks of any length."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.spectra import validate_signal
from genrelab.threads import map_in_threads

FeatureFamily = Mapping[str, FloatArray]
"""Arrays of related features, keyed by measure name."""

_EXCERPT_LENGTH = 30 * SAMPLE_RATE
_MIN_LENGTH = 7 * SAMPLE_RATE


def average_over_excerpts(
    samples: FloatArray, extract: Callable[[FloatArray], Mapping[str, FeatureFamily]]
) -> dict[str, float]:
    """Average the result of `extract` over excerpts of about 30 s.

    Features are named `<family>.<measure>_<indices>`. A signal shorter than 7 s is looped.
    """
    signal = validate_signal(samples)
    if len(signal) < _MIN_LENGTH:
        signal = np.resize(signal, _MIN_LENGTH)
    excerpts = np.array_split(signal, max(1, round(len(signal) / _EXCERPT_LENGTH)))
    excerpt_features = list(map_in_threads(extract, excerpts))
    features: dict[str, float] = {}
    for family, measures in excerpt_features[0].items():
        for measure in measures:
            mean = np.mean([families[family][measure] for families in excerpt_features], axis=0)
            names = _make_feature_names(f"{family}.{measure}", mean.shape)
            features.update(zip(names, mean.ravel().tolist(), strict=True))
    return features


@cache
def _make_feature_names(prefix: str, shape: tuple[int, ...]) -> list[str]:
    return ["_".join([prefix, *map(str, index)]) for index in np.ndindex(shape)]
