"""Predictions that an external system made on the exported folds."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from genrelab.components.hashing import hash_content
from genrelab.components.references import resolve_existing_path
from genrelab.errors import GenrelabError
from genrelab.evaluation.folds import TrainTestSplit
from genrelab.evaluation.protocols import Protocol
from genrelab.systems import System

if TYPE_CHECKING:
    from genrelab.evaluation.dataset import Dataset
    from genrelab.evaluation.learners import Learner


class ImportedSystem(System):
    predictions: str
    """A copy of folds.csv with the column `predicted`."""

    def check(self) -> None:
        if Path(self.predictions).resolve().match("results/*/folds.csv"):
            raise GenrelabError(
                f"{self.predictions} is an output of the workflow. Put the predictions in a copy."
            )

    def compute_digest(self) -> str:
        return super().compute_digest() + hash_content(self.predictions)

    def prepare(self, dataset: "Dataset", protocol: Protocol) -> "Dataset":
        """Read the file into `predictions_by_repeat`."""
        from genrelab.evaluation.fold_tables import list_test_tracks
        from genrelab.systems._imported_predictions import read_predictions

        tracks, genres = dataset.tracks, list(dataset.tracks["genre"].cat.categories)
        folds = list_test_tracks(tracks, protocol)
        path = resolve_existing_path(self.predictions)
        predictions = read_predictions(path, folds, genres, protocol.labels)
        predictions["code"] = predictions["predicted"].map(genres.index)
        codes = predictions.pivot(index="track", columns="repeat", values="code")
        codes = codes.reindex(tracks["track"])
        tables = {
            int(repeat): codes[repeat].to_frame("predicted").assign(features=0)
            for repeat in codes.columns
        }
        return replace(dataset, predictions_by_repeat=tables)

    def learner(self, protocol: Protocol, split: TrainTestSplit) -> "Learner":
        from genrelab.evaluation.learners import PrecomputedLearner

        return PrecomputedLearner(split.repeat)
