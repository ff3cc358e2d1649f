"""The timbre, dynamics and rhythm of the mixture. Stored models depend on its definition."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, ClassVar

from genrelab.arrays import FloatArray
from genrelab.components.references import is_built_in
from genrelab.extractors import Extractor


class ProfileExtractor(Extractor):
    precision = "float32"
    has_families = True
    families: ClassVar[tuple[str, ...]] = (
        *("timbre", "covariance", "contrast", "dynamics", "modulation", "ripple"),
        *("metre", "scale", "sustain"),
    )

    def extract(self, samples: FloatArray, track: str) -> dict[str, float]:
        return _extract_families(samples, self.families)

    def extract_jointly(
        self, samples: FloatArray, track: str, extractors: Sequence[Extractor]
    ) -> dict[int, Mapping[str, Any]]:
        """Compute the families of `profile` and `tonality` from one spectrogram."""
        families_by_index = {
            index: extractor.families
            for index, extractor in enumerate(extractors)
            if isinstance(extractor, ProfileExtractor) and is_built_in(extractor.entry)
        }
        if len(families_by_index) < 2:
            return {}
        features = _extract_families(samples, chain.from_iterable(families_by_index.values()))
        return {
            index: {
                name: value
                for name, value in features.items()
                if name.partition(".")[0] in families
            }
            for index, families in families_by_index.items()
        }


def _extract_families(samples: FloatArray, families: Iterable[str]) -> dict[str, float]:
    from genrelab.features.excerpts import average_over_excerpts
    from genrelab.features.profile.extraction import ProfileAnalysis

    names = list(families)
    return average_over_excerpts(
        samples, lambda excerpt: ProfileAnalysis(excerpt).extract_families(*names)
    )
