"""Extractors, one per module, which compute named features or chords for each track."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from genrelab.arrays import FloatArray
from genrelab.components.base import Component
from genrelab.components.costs import CostRate
from genrelab.storage.download.sources import DownloadSource

if TYPE_CHECKING:
    import pandas as pd


class Extractor(Component):
    """Base class of feature sets and transcribers.

    A subclass implements `extract`, which processes one recording. One that needs no audio sets
    `reads_audio = False` and implements `look_up_table` instead. Its settings are Pydantic fields.
    """

    package = "extractors"
    section = "features"

    output_type: ClassVar[Literal["features", "chords"]] = "features"
    reads_audio: ClassVar[bool] = True
    """Whether it implements `extract` rather than `look_up_table`."""
    downloads: ClassVar[tuple[DownloadSource, ...]] = ()
    """Downloads that it may need under any settings, such as network weights."""
    is_random: ClassVar[bool] = False
    """Whether results depend on `seed`. If so, each repeat of an experiment uses another seed."""
    precision: ClassVar[Literal["float32", "float64"]] = "float64"
    has_families: ClassVar[bool] = False
    """Whether features are named `<family>.<measure>`; `combined` uses a kernel per family."""
    has_sources: ClassVar[bool] = False
    """Whether features are named `source1_...`, `source2_...`, for `fusion.sources` to combine."""
    diagnostic_columns: ClassVar[tuple[str, ...]] = ()
    """Columns such as CPU time, which are reported but never used as features."""
    is_harmony_only: ClassVar[bool] = False
    """Whether it measures only harmony, for which a chart's annotated chords are preferred."""
    illustration: ClassVar[str | None] = None
    """Name of the processing stage that the report illustrates with one recording."""
    needs_compilation_lock: ClassVar[bool] = False
    """Whether `prepare` must not run in two jobs concurrently."""

    def extract(self, samples: FloatArray, track: str) -> Mapping[str, Any]:
        """Compute the features of one recording.

        Parameters
        ----------
        samples : ndarray of float32, shape (n_samples,)
            Mono audio at `SAMPLE_RATE` (22,050 Hz).
        track : str
            Track id, for error messages and for deriving seeds.

        Returns
        -------
        mapping of str to float
            Finite values, with the same names for every recording. If `output_type` is "chords",
            the result of `Progression.to_row` instead.
        """
        raise NotImplementedError

    def extract_jointly(
        self, samples: FloatArray, track: str, extractors: Sequence["Extractor"]
    ) -> dict[int, Mapping[str, Any]]:
        """Return the results of those `extractors` that share work with this one, by index."""
        return {}

    def look_up_table(self, tracks: "pd.DataFrame") -> "pd.DataFrame":
        """Return the column `track` and the features or chords for each row of `tracks`."""
        raise NotImplementedError

    def get_required_downloads(self) -> tuple[DownloadSource, ...]:
        """Return the subset of `downloads` that the current settings need."""
        return self.downloads

    def prepare(self, directories: Mapping[str, Path]) -> None:
        """Initialise before the first track; `directories` maps download names to their paths."""

    def can_use_gpu(self) -> bool:
        """Return whether extraction uses a GPU if one is available."""
        return False

    def get_cost_rate(self) -> CostRate:
        """Return the estimated memory and CPU time, from which jobs are sized."""
        return CostRate(memory_mb_per_hour=900, seconds_per_hour=20, seconds_per_track=0.02)
