"""The input of every system: a table of tracks and the data that is aligned with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from genrelab.arrays import IntArray
from genrelab.chords import Progression
from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.errors import GenrelabError
from genrelab.evaluation.feature_files import read_feature_file

ExtractorOutput: TypeAlias = pd.DataFrame | pd.Series
"""A feature table or, from the chord extractor, a series of `Progression`s; one row per track."""

FeatureSubsets = Mapping[tuple[str, int], Sequence[str]]
"""Names of the selected features, by (name of the training set, subset size)."""


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """A view of some `rows` of a dataset.

    `tracks` and every table that is aligned with it always cover the entire dataset. Indexing
    narrows `rows` and copies nothing.
    """

    tracks: pd.DataFrame
    """Columns track, genre (categorical), group and split."""
    rows: IntArray
    """Positions in `tracks`."""

    feature_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By extractor name, each of shape (n_tracks, n_features)."""
    progressions: pd.Series | None = None
    """The chord `Progression` of each track."""
    votes: pd.Series | None = None
    """Genre codes predicted by a forest that was trained on another dataset."""
    feature_subsets: FeatureSubsets = field(default_factory=dict)
    augmented_samples: "Dataset | None" = None
    """For training only. Its tracks have `alteration` and `origin`, a row of `tracks`."""
    training_charts: pd.DataFrame | None = None
    """Charts of another dataset, with the columns track, genre (as a code) and chart."""

    repeat: int = 0
    """The cross-validation repeat that `select_repeat` last selected."""
    outputs_by_repeat: Mapping[str, Sequence[ExtractorOutput]] = field(default_factory=dict)
    """For each randomised extractor, its output under each repeat's seed."""
    votes_by_repeat: Sequence[pd.Series] = ()
    training_charts_by_repeat: Sequence[pd.DataFrame] = ()

    classifier_inputs: pd.DataFrame | None = None
    """Set by `System.prepare`: the feature table that a classifier selects from."""
    predictions_by_repeat: Mapping[int, pd.DataFrame] = field(default_factory=dict)
    """Set by `System.prepare`: columns of predictions.csv that do not depend on the folds."""

    @classmethod
    def from_outputs(cls, tracks: pd.DataFrame, outputs: Mapping[str, ExtractorOutput]) -> Self:
        """Create a view of all `tracks`, with `outputs` keyed by extractor name."""
        return cls(tracks=tracks, rows=np.arange(len(tracks))).with_outputs(outputs)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, indices: IntArray) -> Self:
        return replace(self, rows=self.rows[indices])

    @property
    def outputs(self) -> dict[str, ExtractorOutput]:
        """The progressions and the feature tables, by extractor name."""
        if self.progressions is None:
            return dict(self.feature_tables)
        return {CHORD_EXTRACTOR: self.progressions, **self.feature_tables}

    @property
    def varies_by_repeat(self) -> bool:
        """Whether any input depends on the seed, as a model fitted to `training_charts` does."""
        has_charts = self.training_charts is not None
        return bool(self.outputs_by_repeat or self.votes_by_repeat or has_charts)

    def get_outputs(self, extractors: Iterable[str]) -> dict[str, ExtractorOutput]:
        """Return the outputs of those `extractors` that are present, in the given order."""
        outputs = self.outputs
        return {name: outputs[name] for name in extractors if name in outputs}

    def with_outputs(self, outputs: Mapping[str, ExtractorOutput]) -> Self:
        """Return a copy in which `outputs`, keyed by extractor name, are added or replaced."""
        tables: dict[str, Any] = {**self.feature_tables, **outputs}
        progressions = tables.pop(CHORD_EXTRACTOR, self.progressions)
        return replace(self, feature_tables=tables, progressions=progressions)

    def select_repeat(self, repeat: int) -> Self:
        """Return a copy with the randomised outputs, votes and training charts of `repeat`."""
        outputs = {
            name: by_repeat[repeat % len(by_repeat)]
            for name, by_repeat in self.outputs_by_repeat.items()
        }
        votes = self.votes
        if self.votes_by_repeat:
            votes = self.votes_by_repeat[repeat % len(self.votes_by_repeat)]
        charts = self.training_charts
        if draws := self.training_charts_by_repeat:
            charts = draws[repeat % len(draws)]
        selected = replace(self, repeat=repeat, votes=votes, training_charts=charts)
        return selected.with_outputs(outputs)

    def with_genres(self, genre_mapping: Mapping[str, str]) -> tuple[Self, dict[str, int]]:
        """Extend the genre categories by the values of `genre_mapping`.

        `genre_mapping` maps another dataset's genres to this one's. Also return each key's code.
        """
        labels = self.tracks["genre"]
        genres = list(dict.fromkeys([*labels.cat.categories, *genre_mapping.values()]))
        codes = {source: genres.index(target) for source, target in genre_mapping.items()}
        tracks = self.tracks.assign(genre=labels.cat.set_categories(genres))
        return replace(self, tracks=tracks), codes

    def expand_to_all_rows(self, values: IntArray) -> IntArray:
        """Scatter one value per row of this view into zeros of shape (n_tracks,)."""
        expanded = np.zeros(len(self.tracks), np.int64)
        expanded[self.rows] = values
        return expanded


def load_dataset(tracks_file: str, files: Mapping[str, Sequence[str]]) -> Dataset:
    """Align each extractor's Parquet `files` with the tracks; omit charts that did not render."""
    tracks = pd.read_parquet(tracks_file)
    for paths in files.values():
        extracted = pd.concat(pd.read_parquet(path, columns=["track"]) for path in paths)
        tracks = tracks[tracks["track"].isin(extracted["track"])].reset_index(drop=True)
    track_ids = pd.Index(tracks["track"])
    outputs, outputs_by_repeat = {}, {}
    for name, paths in files.items():
        first_table = read_feature_file(paths[0])
        tables = chain([first_table], map(read_feature_file, paths[1:]))
        if "repeat" in first_table.attrs.get("measures", ()):
            outputs_by_repeat[name] = [
                align_output(name, [table], track_ids)
                for _, table in pd.concat(tables).groupby("repeat")
            ]
        else:
            outputs[name] = align_output(name, tables, track_ids)
    dataset = Dataset.from_outputs(tracks, outputs)
    return replace(dataset, outputs_by_repeat=outputs_by_repeat).select_repeat(0)


def align_output(
    extractor: str, tables: Iterable[pd.DataFrame], track_ids: pd.Index
) -> ExtractorOutput:
    """Merge the `tables` that `extractor` wrote into one row for each of `track_ids`."""
    if extractor != CHORD_EXTRACTOR:
        return _align_features(extractor, tables, track_ids)
    rows = pd.concat(tables).dropna(subset="track").set_index("track").loc[track_ids]
    return pd.Series(map(Progression.from_row, rows["key"], rows["chords"], rows["starts"]))


def _align_features(
    extractor: str, tables: Iterable[pd.DataFrame], track_ids: pd.Index
) -> pd.DataFrame:
    """Fill the result one table at a time, so that a large collection is in memory only once."""
    columns, values, attributes = pd.Index([]), np.empty((len(track_ids), 0)), {}
    for table in tables:
        rows = track_ids.get_indexer(table["track"])
        if (rows < 0).all():
            continue
        features = table.drop(columns=["track", *table.attrs.get("measures", ())])
        if columns.empty:
            columns, attributes = features.columns, table.attrs
            values = np.empty((len(track_ids), len(columns)), np.result_type(*set(features.dtypes)))
        mismatched = columns.symmetric_difference(features.columns)
        if not mismatched.empty:
            raise GenrelabError(
                f"Feature set {extractor}: column {mismatched[0]} is missing for some tracks. "
                "All tracks must have the same columns."
            )
        values[rows[rows >= 0]] = features[columns].to_numpy()[rows >= 0]
    feature_table = pd.DataFrame(values, columns=columns, copy=False)
    feature_table.attrs = attributes
    return feature_table
