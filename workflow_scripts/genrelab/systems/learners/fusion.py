"""A classifier on all or selected features, optionally fused with the harmony vote."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from genrelab.arrays import FloatArray, IntArray
from genrelab.components.seeds import derive_seed
from genrelab.evaluation.dataset import Dataset
from genrelab.evaluation.folds import TrainTestSplit, sample_stratified_indices
from genrelab.evaluation.learners import Learner
from genrelab.evaluation.protocols import Protocol
from genrelab.evaluation.settings import TrainingSettings
from genrelab.evaluation.subsets import get_selected_features


class FusedClassifier(Learner):
    """Trains on `classifier_inputs`, restricted to `feature_subsets` if `sizes` is not empty."""

    def __init__(
        self,
        make_classifier: Callable[[int, Sequence[str]], Any],
        protocol: Protocol,
        split: TrainTestSplit,
        training: TrainingSettings,
        *,
        sizes: Sequence[int] = (),
        columns: Sequence[str] = (),
        voter: Any = None,
        one_hot: bool = False,
    ) -> None:
        self.make_classifier = make_classifier
        self.protocol = protocol
        self.split = split
        self.training = training
        self.sizes = sizes
        self.columns = columns
        self.voter = voter
        self.one_hot = one_hot

    def fit(self, dataset: Dataset, labels: IntArray) -> Self:
        feature_count = _get_features(dataset).shape[1]
        sizes = sorted({min(size, feature_count) for size in self.sizes})
        sizes = sizes or [len(self.columns) or feature_count]
        votes = None
        if self.voter is not None:
            votes = dataset.expand_to_all_rows(self.voter.fit(dataset, labels).votes_)
        labels = dataset.expand_to_all_rows(labels)
        split = self.split._replace(train=dataset.rows)
        if len(sizes) > 1 and not self.protocol.optimistic:
            # With a single split, noise in the chosen size would be mistaken for the vote's effect.
            inner_votes = None if self.protocol.held_out else votes
            sizes = [self._choose_size(dataset, split, sizes, labels, inner_votes)]
        split = self._subsample(split, labels, self.training.max_pieces)
        self.classifiers_by_size_ = {
            size: self._fit_classifier(dataset, split, size, labels, votes)[0] for size in sizes
        }
        return self

    def predict_columns(self, dataset: Dataset) -> Iterator[dict[str, Any]]:
        votes = None
        if self.voter is not None:
            votes = dataset.expand_to_all_rows(self.voter.predict(dataset))
        for size, classifier in self.classifiers_by_size_.items():
            values = self._build_inputs(dataset, self.split, size, votes)[dataset.rows]
            yield {"predicted": classifier.predict(values), "features": size}

    def predict(self, dataset: Dataset) -> IntArray:
        return next(self.predict_columns(dataset))["predicted"]

    def _choose_size(
        self,
        dataset: Dataset,
        outer: TrainTestSplit,
        sizes: list[int],
        labels: IntArray,
        votes: IntArray | None,
    ) -> int:
        """Return the size with the best inner-fold accuracy; the smallest wins a tie."""

        def count_errors(split: TrainTestSplit, size: int) -> int:
            classifier, values = self._fit_classifier(dataset, split, size, labels, votes)
            return int((classifier.predict(values[split.test]) != labels[split.test]).sum())

        splits = [
            self._subsample(split, labels, self.training.max_inner_pieces)
            for split in self.protocol.make_inner_splits(dataset.tracks, outer)
        ]
        return find_best_size(sizes, splits, count_errors)

    def _subsample(self, split: TrainTestSplit, labels: IntArray, max_count: int) -> TrainTestSplit:
        seed = derive_seed(self.protocol.seed, "training", split.name)
        return split._replace(
            train=split.train[sample_stratified_indices(max_count, labels[split.train], seed)]
        )

    def _fit_classifier(
        self,
        dataset: Dataset,
        split: TrainTestSplit,
        size: int,
        labels: IntArray,
        votes: IntArray | None,
    ) -> tuple[Any, FloatArray]:
        """Fit on `split.train`; return the classifier and the inputs of all tracks."""
        values = self._build_inputs(dataset, split, size, votes)
        train_labels = labels[split.train]
        seed = derive_seed(self.protocol.seed, "classifier", split.name)
        names = self._list_columns(dataset, split, size)
        has_one_class = (train_labels == train_labels[0]).all()
        classifier = DummyClassifier() if has_one_class else self.make_classifier(seed, names)
        return classifier.fit(values[split.train], train_labels), values

    def get_selected_features(self, dataset: Dataset) -> list[str]:
        return self._list_columns(dataset, self.split, next(iter(self.classifiers_by_size_)))

    def _list_columns(self, dataset: Dataset, split: TrainTestSplit, size: int) -> list[str]:
        available = list(_get_features(dataset))
        if not self.sizes:
            return list(self.columns or available)
        if size == len(available):
            return available
        selected = get_selected_features(dataset.feature_subsets, split, size)
        return list(dict.fromkeys([*selected, *self.columns]))

    def _build_inputs(
        self, dataset: Dataset, split: TrainTestSplit, size: int, votes: IntArray | None
    ) -> FloatArray:
        """Return one row per track: the selected features, then the vote, one-hot or from 1."""
        features = _get_features(dataset)
        names = self._list_columns(dataset, split, size)
        values = features.to_numpy()[:, features.columns.get_indexer(names)]
        if votes is None:
            return values
        genre_count = len(dataset.tracks["genre"].cat.categories)
        vote_columns = np.eye(genre_count)[votes] if self.one_hot else votes[:, None] + 1.0
        return np.hstack([values, vote_columns])


def find_best_size(
    sizes: Sequence[int],
    splits: Sequence[TrainTestSplit],
    count_errors: Callable[[TrainTestSplit, int], int],
) -> int:
    """Return the first of `sizes` with the fewest errors over all `splits`.

    A size skips its remaining splits once it cannot win, so the hardest splits are scored first.
    """
    best_size, min_error_count = sizes[0], math.inf
    latest_errors = dict.fromkeys(range(len(splits)), 0)
    for size in sizes:
        error_count = 0
        for index in sorted(latest_errors, key=latest_errors.__getitem__, reverse=True):
            if error_count >= min_error_count:
                break
            latest_errors[index] = count_errors(splits[index], size)
            error_count += latest_errors[index]
        if error_count < min_error_count:
            best_size, min_error_count = size, error_count
    return best_size


def _get_features(dataset: Dataset) -> pd.DataFrame:
    assert dataset.classifier_inputs is not None, "System.prepare must run first"
    return dataset.classifier_inputs
