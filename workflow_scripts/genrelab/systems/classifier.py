"""A classifier on one feature set, with optional feature selection and harmony vote."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, PositiveInt, model_validator

from genrelab.components.base import Config
from genrelab.components.costs import Cost
from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.components.seeds import derive_seed
from genrelab.errors import GenrelabError
from genrelab.evaluation.classifiers import ClassifierFactory
from genrelab.evaluation.folds import TrainTestSplit
from genrelab.evaluation.protocols import Protocol
from genrelab.evaluation.settings import FusionSettings, TrainingSettings
from genrelab.extractors import Extractor
from genrelab.ilp.settings import ForestSettings
from genrelab.systems import System
from genrelab.systems._requirements import HarmonySource, SelectionRequest, SystemRequirements

if TYPE_CHECKING:
    from genrelab.evaluation.dataset import Dataset
    from genrelab.evaluation.learners import Learner

_MIXTURE_FEATURE_SET = "marsyas"
_ALL_FEATURES = 10**9
_FITS_PER_FOLD_WITH_SELECTION = 30
_PER_SOURCE_MODES = ("average", "vote")


class ClassifierSystem(System):
    settings = ("estimator", "sizes", "forest", "fusion", "training")

    features: str
    classifier: str
    select: bool | tuple[PositiveInt, ...] = False
    """Whether to select features, or the subset sizes to choose between."""
    columns: tuple[str, ...] = ()
    """Features that join the selected ones; without selection, the only ones used."""
    harmony: HarmonySource | None = None
    simulated_vote: float | None = Field(default=None, gt=0, le=1)
    """Accuracy of a simulated vote that replaces the forest's. It makes the system a control."""

    estimator: ClassifierFactory | None = None
    sizes: tuple[int, ...] = ()
    forest: ForestSettings = ForestSettings()
    fusion: FusionSettings = FusionSettings()
    training: TrainingSettings = TrainingSettings()

    @model_validator(mode="after")
    def _validate_voter(self) -> Self:
        if self.harmony and self.simulated_vote:
            raise ValueError("`simulated_vote` and `harmony` are mutually exclusive")
        return self

    def is_control(self) -> bool:
        return super().is_control() or bool(self.simulated_vote)

    def with_settings(self, config: Config) -> Self:
        fusion_keys = set()
        if self.harmony or self.simulated_vote:
            fusion_keys |= {"harmony", "cross_fitting_folds"}
        if Extractor.from_name(self.features, config).has_sources:
            fusion_keys.add("sources")
        fusion = FusionSettings(**config.fusion.model_dump(include=fusion_keys))
        is_per_source = fusion.sources in _PER_SOURCE_MODES
        default_sizes = (*config.selection.sizes, _ALL_FEATURES)
        settings = {
            "sizes": default_sizes if self.select is True else self.select or (),
            "forest": config.forest if self.harmony else self.forest,
            "training": config.training,
            "fusion": fusion,
            "columns": self._align_columns(fusion.sources) if is_per_source else self.columns,
        }
        return self.model_copy(update=settings).with_components(config)

    def with_components(self, config: Config) -> Self:
        return self.model_copy(
            update={"estimator": ClassifierFactory.from_name(self.classifier, config)}
        )

    def with_selected_features(self, learner: "Learner", dataset: "Dataset") -> Self:
        columns = tuple(learner.get_selected_features(dataset))
        return self.model_copy(update={"select": False, "sizes": (), "columns": columns})

    def extractors(self) -> list[str]:
        feature_sets = self._list_feature_sets()
        return [*feature_sets, CHORD_EXTRACTOR] if self.harmony else feature_sets

    @property
    def requirements(self) -> SystemRequirements:
        extra_sizes = [] if isinstance(self.select, bool) else list(self.select)
        return SystemRequirements(
            self.extractors(),
            classifiers=[self.classifier],
            uses_symbolic_chords=self.harmony == "symbolic",
            training_source=self.harmony,
            selection=SelectionRequest(self._list_feature_sets(), extra_sizes)
            if self.select
            else None,
            max_training_tracks=self.training.max_pieces,
        )

    def is_slow_to_fit(self) -> bool:
        return self.estimator is not None and self.estimator.is_slow_to_fit()

    def estimate_cost(self, track_count: int) -> Cost:
        training_count = min(track_count, self.training.max_pieces)
        seconds = super().estimate_cost(training_count).seconds + 0.002 * track_count
        fit_count = _FITS_PER_FOLD_WITH_SELECTION if self.select else 1
        return Cost(super().estimate_cost(track_count).memory_mb, seconds * fit_count)

    def prepare(self, dataset: "Dataset", protocol: Protocol) -> "Dataset":
        from genrelab.evaluation.subsets import join_features

        features = join_features(dataset, self._list_feature_sets())
        if unknown := sorted(set(self.columns) - set(features)):
            raise GenrelabError(f"The set {self.features} has no feature {unknown[0]}.")
        return replace(dataset, classifier_inputs=features)

    def learner(self, protocol: Protocol, split: TrainTestSplit) -> "Learner":
        from genrelab.systems.learners.fusion import FusedClassifier

        return FusedClassifier(
            self._make_classifier,
            protocol,
            split,
            self.training,
            sizes=self.sizes,
            columns=self.columns,
            voter=self._make_voter(protocol, split),
            one_hot=self.fusion.harmony == "one-hot",
        )

    def _align_columns(self, mode: str) -> tuple[str, ...]:
        """Return `columns` ordered by source, or raise unless all sources get the same features."""
        if self.select:
            raise GenrelabError(
                f"fusion.sources={mode} needs the same features for every source, but `select` "
                "chooses columns individually. Set `select: false`, or fusion.sources=concatenate."
            )
        pairs = [column.partition("_") for column in self.columns]
        sources = dict.fromkeys(source for source, _, _ in pairs)
        features = dict.fromkeys(feature for _, _, feature in pairs)
        aligned = tuple(f"{source}_{feature}" for source in sources for feature in features)
        if missing := [column for column in aligned if column not in self.columns]:
            raise GenrelabError(
                f"fusion.sources={mode} needs the same features for every source, but `columns` "
                f"lacks {', '.join(missing)}."
            )
        return aligned

    def _list_feature_sets(self) -> list[str]:
        if self.fusion.sources == "with-mixture":
            return [self.features, _MIXTURE_FEATURE_SET]
        return [self.features]

    def _make_classifier(self, seed: int, names: Sequence[str]) -> Any:
        from genrelab.systems.learners.sources import SourcesClassifier, count_sources

        assert self.estimator is not None
        classifier, mode = self.estimator.make(seed), self.fusion.sources
        if mode in _PER_SOURCE_MODES:
            return SourcesClassifier(
                classifier, count_sources(names), vote=mode == "vote", feature_count=len(names)
            )
        return classifier

    def _make_voter(self, protocol: Protocol, split: TrainTestSplit) -> Any:
        if self.simulated_vote:
            from genrelab.systems.learners.simulated_votes import SimulatedVoter

            seed = derive_seed(protocol.seed, "simulated vote", split.repeat)
            return SimulatedVoter(self.simulated_vote, seed)
        if self.harmony is None:
            return None
        from genrelab.systems.learners.votes import ForestVoter

        return ForestVoter(
            self.forest,
            split,
            self.training,
            cross_fitting_folds=self.fusion.cross_fitting_folds,
            shuffled=self.shuffle == "harmony",
            seed=protocol.seed,
        )
