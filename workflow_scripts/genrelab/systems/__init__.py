"""The system types, one module each, named after the config key that selects the type."""

from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

from genrelab.components.base import Component, Config
from genrelab.components.costs import Cost
from genrelab.evaluation.folds import TrainTestSplit
from genrelab.evaluation.protocols import Protocol
from genrelab.evaluation.settings import Family
from genrelab.systems._requirements import SystemRequirements

if TYPE_CHECKING:
    from genrelab.evaluation.dataset import Dataset
    from genrelab.evaluation.learners import Learner


class System(Component):
    """A genre classification system: its extractors, and a learner on their output.

    A subclass implements `extractors` and `learner`. Its fields are its keys in the config.
    """

    package = "systems"

    settings: ClassVar[tuple[str, ...]] = ()
    """The fields that `with_settings` fills from the config sections of the same names."""

    about: str = Field(default="", exclude=True)
    """A description for the report."""
    family: Family = Field(default="harmony", exclude=True)
    """Systems of a family share their folds, and their comparisons one Holm correction."""
    against: tuple[str, ...] = Field(default=(), exclude=True)
    """The baselines that it is compared with."""
    control: bool = Field(default=False, exclude=True)
    """Whether it is an experimental control. A system with `shuffle` always is."""
    shuffle: Literal["labels", "harmony"] | None = None

    @model_validator(mode="after")
    def _validate_shuffle(self) -> Self:
        if self.shuffle == "harmony" and not self.requirements.training_source:
            raise ValueError("there is no `harmony` to shuffle")
        return self

    def is_control(self) -> bool:
        return self.control or bool(self.shuffle)

    def extractors(self) -> list[str]:
        """Name the extractors whose output the learner reads.

        Returns
        -------
        list of str
            "chords" for `Dataset.progressions`, and any feature sets for `Dataset.feature_tables`.
        """
        return []

    @property
    def requirements(self) -> SystemRequirements:
        """The inputs that the workflow prepares; by default, the output of `extractors()`."""
        return SystemRequirements(self.extractors())

    def learner(self, protocol: Protocol, split: TrainTestSplit) -> "Learner":
        """Create an unfitted learner for one split.

        Parameters
        ----------
        protocol : Protocol
            Provides the seed, and inner splits for model selection.
        split : TrainTestSplit
            The outer split. Derive seeds from `protocol.seed` and `split.name`.

        Returns
        -------
        Learner
            An estimator that predicts genre codes of shape (n_tracks,) from a `Dataset`.
        """
        raise NotImplementedError

    def prepare(self, dataset: "Dataset", protocol: Protocol) -> "Dataset":
        """Precompute inputs that need no labels, once for all folds."""
        return dataset

    def with_settings(self, config: Config) -> Self:
        """Copy only the settings in use from `config`, so that other changes rerun nothing."""
        return self.model_copy(update={name: getattr(config, name) for name in self.settings})

    def with_components(self, config: Config) -> Self:
        """Instantiate the named classifiers. A stored model holds only their names."""
        return self

    def with_selected_features(self, learner: "Learner", dataset: "Dataset") -> Self:
        """Replace feature selection by the features that `learner` selected on `dataset`."""
        raise NotImplementedError

    def is_slow_to_fit(self) -> bool:
        """Return whether each repeat of its cross-validation is long enough for a separate job."""
        return False

    def estimate_cost(self, track_count: int) -> Cost:
        """Estimate the memory and the time of one fold."""
        return Cost(0.03 * track_count, 0.01 * track_count + 1e-6 * track_count**2)
