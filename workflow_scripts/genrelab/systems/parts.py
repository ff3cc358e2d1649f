"""Chords and any feature sets, in one calibrated sum of kernels."""

from typing import TYPE_CHECKING

from pydantic import field_validator

from genrelab.combination.settings import CombinationSettings
from genrelab.components.costs import Cost
from genrelab.components.seeds import derive_seed
from genrelab.evaluation.folds import TrainTestSplit
from genrelab.evaluation.protocols import Protocol
from genrelab.systems import System
from genrelab.systems._requirements import SystemRequirements

if TYPE_CHECKING:
    from genrelab.evaluation.dataset import Dataset
    from genrelab.systems.learners.combination import PartsLearner


class PartsSystem(System):
    settings = ("combination",)

    parts: tuple[str, ...]
    """Extractor names."""
    without: tuple[str, ...] = ()
    """Parts to leave out, so that an ablation follows the system that it is `like`."""
    plain: bool = False
    """Whether to skip audio preprocessing and augmentation, as the papers' systems do."""
    combination: CombinationSettings = CombinationSettings()

    @field_validator("parts")
    @classmethod
    def _reject_duplicates(cls, parts: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(parts)) < len(parts):
            raise ValueError("a feature set is listed twice")
        return parts

    def extractors(self) -> list[str]:
        return [part for part in self.parts if part not in self.without]

    @property
    def requirements(self) -> SystemRequirements:
        track_count = 0 if self.plain else self.combination.altered_pieces
        return SystemRequirements(self.extractors(), augmented_track_count=track_count)

    def is_slow_to_fit(self) -> bool:
        return True

    def estimate_cost(self, track_count: int) -> Cost:
        # The landmarks' kernels are a fixed cost.
        return Cost(250 + 0.03 * track_count, 0.05 * track_count)

    def prepare(self, dataset: "Dataset", protocol: Protocol) -> "Dataset":
        from genrelab.systems.learners.combination import add_feature_groups

        return add_feature_groups(dataset, self.extractors())

    def learner(self, protocol: Protocol, split: TrainTestSplit) -> "PartsLearner":
        from genrelab.systems.learners.combination import PartsLearner

        seed = derive_seed(protocol.seed, "combination", split.name)
        return PartsLearner(self.combination, protocol.unit_column, seed)
