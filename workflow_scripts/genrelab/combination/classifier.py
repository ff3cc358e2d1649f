"""The multiple-kernel classifier of `combined`, `harmony-best` and the librosa baselines."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from genrelab.arrays import BoolArray, FloatArray, IntArray
from genrelab.combination.augmentation import AugmentedPairs
from genrelab.combination.kernels import FeatureGroup, GaussianKernel, GroupedFeatures, select_rows
from genrelab.combination.ridge import (
    calibrate_scores,
    compute_balanced_weights,
    cross_validate_scores,
    encode_targets,
    fit_ridge,
    split_large_groups,
)
from genrelab.combination.settings import DEFAULTS, CombinationSettings

_BATCH_SIZE = 2048
_MIN_STANDARD_ERRORS = 2
_NYSTROM_FOLD_COUNT = 10


@dataclass(frozen=True)
class KernelCombination:
    """A fitted classifier: scores are `sum(weight * kernel) @ coefficients + intercepts`."""

    classes: IntArray
    """The label of each column of the probabilities."""
    landmarks: GroupedFeatures
    weights: Mapping[str, float]
    """Kernel weight of each group of a feature set. A dropped set has 0 and no landmarks."""
    coefficients: FloatArray
    intercepts: FloatArray
    """Shape (classes,). They remove the scores' bias towards large classes."""
    inverse_temperature: float
    shifts: GroupedFeatures = field(default_factory=dict)
    """Nuisance directions estimated from augmented samples."""
    source_rows: IntArray | None = None
    """Row index of the track from which each landmark is derived."""

    def predict_proba(self, features: GroupedFeatures, rows: IntArray | None = None) -> FloatArray:
        """Return calibrated probabilities of `rows` or all tracks, shape (n_tracks, n_classes)."""
        scores = np.vstack(
            [kernel @ self.coefficients for _, kernel in self.iter_kernels(features, rows)]
        )
        return softmax(
            self.inverse_temperature * (scores.astype(np.float64) + self.intercepts), axis=1
        )

    def compute_evidence(self, features: GroupedFeatures) -> dict[FeatureGroup, FloatArray]:
        """Return each feature group's term of the log probabilities, shape (n_tracks, n_classes).

        The terms sum to the log probabilities up to a constant per track. The intercepts correct
        a bias of every group, so they are distributed by the groups' weights, which sum to 1.
        """
        evidence = {}
        for feature_group, gaussian_kernel in self._kernels.items():
            scale = self.inverse_temperature * self.weights[feature_group.feature_set]
            evidence[feature_group] = (
                scale * gaussian_kernel(features[feature_group]) @ self.coefficients
            )
            evidence[feature_group] += scale * self.intercepts
        return evidence

    def iter_kernels(
        self, features: GroupedFeatures, rows: IntArray | None = None
    ) -> Iterator[tuple[slice, FloatArray]]:
        """Yield slices of `rows` with their combined kernel, shape (batch_size, n_landmarks)."""
        if rows is None:
            rows = np.arange(len(next(iter(features.values()))))
        for start in range(0, len(rows), _BATCH_SIZE):
            batch = slice(start, start + _BATCH_SIZE)
            weighted = (
                self.weights[feature_group.feature_set]
                * gaussian_kernel(features[feature_group][rows[batch]])
                for feature_group, gaussian_kernel in self._kernels.items()
            )
            yield batch, np.asarray(sum(weighted))

    @cached_property
    def _kernels(self) -> dict[FeatureGroup, GaussianKernel]:
        return _fit_kernels(self.landmarks, self.shifts)


class _Candidate(NamedTuple):
    losses: FloatArray
    weights: dict[str, float]
    ridge: float
    coefficients: FloatArray
    intercepts: FloatArray
    inverse_temperature: float


def fit_combination(
    features: GroupedFeatures,
    labels: IntArray,
    groups: IntArray,
    settings: CombinationSettings = DEFAULTS,
    *,
    rows: IntArray | None = None,
    augmented_pairs: AugmentedPairs | None = None,
    seed: int = 0,
) -> KernelCombination:
    """Fit kernel ridge regression on a weighted sum of Gaussian kernels, one per feature group.

    The kernel weights, the ridge penalty and the calibration are chosen by leave-one-group-out
    cross-validation on the training rows.

    Parameters
    ----------
    features : mapping of FeatureGroup to ndarray, shape (n_tracks, n_features)
        Features, as returned by `genrelab.combination.feature_groups.group_features`.
    labels : ndarray of int, shape (n_tracks,)
        Class of each track.
    groups : ndarray of int, shape (n_tracks,)
        Non-negative id of each track's cross-validation group, such as its artist.
    settings : CombinationSettings
        Search space and landmark limit; see the `combination` section of config.yaml.
    rows : ndarray of int, optional
        Indices of the training tracks. By default all tracks are used.
    augmented_pairs : AugmentedPairs, optional
        Augmented samples. Only those derived from `rows` are used.
    seed : int
        Seed for sampling landmarks when there are more than `settings.landmarks` tracks.

    Returns
    -------
    KernelCombination
        The fitted model. The columns of its `predict_proba` follow its `classes`.
    """
    rows = np.arange(len(labels)) if rows is None else rows
    classes, labels = np.unique(labels[rows], return_inverse=True)
    groups = groups[rows]
    rng = np.random.default_rng(seed)
    landmark_indices = _sample_landmarks(labels, settings.landmarks, rng)
    landmarks = select_rows(features, rows[landmark_indices])
    is_subsampled = len(landmark_indices) < len(rows)
    shifts: GroupedFeatures = {}
    if augmented_pairs is not None:
        augmented_pairs = augmented_pairs.select_by_source(rows)
        source_rows, augmented = augmented_pairs.to_training_samples(features)
        landmarks = {
            feature_group: np.vstack([landmarks[feature_group], augmented[feature_group]])
            for feature_group in features
        }
        order = np.argsort(rows)
        landmark_indices = np.append(
            landmark_indices, order[np.searchsorted(rows, source_rows, sorter=order)]
        )
        shifts = augmented_pairs.compute_shifts(landmarks)
    intercept_groups = split_large_groups(labels, groups)
    kernels = _fit_kernels(landmarks, shifts)
    best = _search_hyperparameters(
        kernels,
        labels[landmark_indices],
        groups[landmark_indices],
        intercept_groups[landmark_indices],
        settings,
    )
    weight_sum = sum(best.weights[feature_group.feature_set] for feature_group in features)
    model = KernelCombination(
        classes=classes,
        landmarks={
            key: values for key, values in landmarks.items() if best.weights[key.feature_set]
        },
        weights={name: weight / weight_sum for name, weight in best.weights.items()},
        coefficients=best.coefficients,
        intercepts=best.intercepts,
        inverse_temperature=best.inverse_temperature,
        shifts={key: values for key, values in shifts.items() if best.weights[key.feature_set]},
        source_rows=rows[landmark_indices],
    )
    # Fill the cached property, since fitting the kernels again would add a third to the time.
    vars(model)["_kernels"] = {key: kernels[key] for key in model.landmarks}
    if not is_subsampled:
        return model
    return _fit_nystrom(
        model, features, rows, landmark_indices, labels, groups, intercept_groups, best.ridge
    )


def _sample_landmarks(labels: IntArray, max_count: int, rng: np.random.Generator) -> IntArray:
    """Return sorted indices sampled round-robin by class, so small classes keep all tracks."""
    ranks = np.zeros(len(labels), np.int64)
    for genre, size in enumerate(np.bincount(labels)):
        ranks[labels == genre] = rng.permutation(size)
    return np.sort(np.argsort(ranks, kind="stable")[: max(max_count, labels.max() + 1)])


def _fit_kernels(
    landmarks: GroupedFeatures, shifts: GroupedFeatures
) -> dict[FeatureGroup, GaussianKernel]:
    return {key: GaussianKernel(key, values, shifts.get(key)) for key, values in landmarks.items()}


def _search_hyperparameters(
    gaussian_kernels: Mapping[FeatureGroup, GaussianKernel],
    labels: IntArray,
    groups: IntArray,
    intercept_groups: IntArray,
    settings: CombinationSettings,
) -> _Candidate:
    """Minimise the held-out log loss greedily: each feature set's weight, then the ridge."""
    kernels: dict[str, FloatArray] = {}
    for feature_group, gaussian_kernel in gaussian_kernels.items():
        kernels[feature_group.feature_set] = gaussian_kernel() + kernels.get(
            feature_group.feature_set, 0
        )

    def fit_candidate(weights: dict[str, float], ridge: float) -> _Candidate:
        weight_sum = sum(weights[feature_group.feature_set] for feature_group in gaussian_kernels)
        kernel = sum(
            weight / weight_sum * kernels[feature_set] for feature_set, weight in weights.items()
        )
        ridge_fit = fit_ridge(np.asarray(kernel), labels, groups, ridge, intercept_groups)
        inverse_temperature, losses = calibrate_scores(
            ridge_fit.held_out + ridge_fit.intercepts, labels
        )
        return _Candidate(
            losses,
            weights,
            ridge,
            ridge_fit.coefficients,
            ridge_fit.intercepts,
            inverse_temperature,
        )

    initial_weights = {
        feature_set: settings.first_weights.get(feature_set, 1.0) for feature_set in kernels
    }
    best = fit_candidate(initial_weights, settings.ridges[0])
    for feature_set in kernels:
        if any(weight for other, weight in best.weights.items() if other != feature_set):
            candidates = [
                fit_candidate(best.weights | {feature_set: candidate_weight}, best.ridge)
                for candidate_weight in settings.weights
            ]
            best = _select_candidate(best, candidates)
    candidates = [fit_candidate(best.weights, ridge) for ridge in settings.ridges[1:]]
    return _select_candidate(best, candidates)


def _select_candidate(incumbent: _Candidate, candidates: list[_Candidate]) -> _Candidate:
    """Return the best candidate if it is significantly better than `incumbent`, else `incumbent`.

    Without the significance margin, selection overfits small datasets.
    """
    challenger = min(candidates, key=lambda candidate: candidate.losses.mean(), default=incumbent)
    loss_reductions = incumbent.losses - challenger.losses
    margin = _MIN_STANDARD_ERRORS * loss_reductions.std() / np.sqrt(len(loss_reductions))
    return challenger if loss_reductions.mean() > margin else incumbent


def _fit_nystrom(
    model: KernelCombination,
    features: GroupedFeatures,
    rows: IntArray,
    landmark_indices: IntArray,
    labels: IntArray,
    groups: IntArray,
    intercept_groups: IntArray,
    ridge: float,
) -> KernelCombination:
    """Fit the landmarks' coefficients to every track (the Nystrom method), in linear time.

    Grouped cross-validation gives the intercepts and the calibration. `landmark_indices`,
    `labels` and both groupings refer to positions in `rows`.
    """
    targets, weights = encode_targets(labels), compute_balanced_weights(labels)

    landmark_kernel = np.vstack([kernel for _, kernel in model.iter_kernels(model.landmarks)])
    # Duplicate recordings give equal landmarks, so the kernel needs jitter to be invertible.
    normal_matrix = ridge * (landmark_kernel + 1e-4 * np.eye(len(landmark_kernel)))
    moments = np.zeros(model.coefficients.shape)
    for batch, kernel in model.iter_kernels(features, rows):
        weighted = kernel.T * weights[batch]
        normal_matrix += weighted @ kernel
        moments += weighted @ targets[batch]

    def score_fold(is_test: BoolArray) -> FloatArray:
        # An unseen track is never a landmark, so the fold's landmarks are excluded too.
        is_train = ~is_test[landmark_indices]
        kernel = np.vstack(
            [block[:, is_train] for _, block in model.iter_kernels(features, rows[is_test])]
        )
        weighted = kernel.T * weights[is_test]
        train_matrix = normal_matrix[np.ix_(is_train, is_train)]
        train_matrix -= weighted @ kernel
        train_moments = moments[is_train] - weighted @ targets[is_test]
        return kernel @ np.linalg.solve(train_matrix, train_moments)

    def compute_held_out_scores(group_ids: IntArray) -> FloatArray:
        folds, scores = _assign_folds(labels, group_ids), np.zeros(targets.shape)
        for fold in np.unique(folds):
            scores[folds == fold] = score_fold(folds == fold)
        return scores

    scores, intercepts = cross_validate_scores(
        compute_held_out_scores, labels, groups, intercept_groups
    )
    inverse_temperature, _ = calibrate_scores(scores + intercepts, labels)
    coefficients = np.linalg.solve(normal_matrix, moments)
    return replace(
        model,
        coefficients=coefficients,
        intercepts=intercepts,
        inverse_temperature=inverse_temperature,
    )


def _assign_folds(labels: IntArray, groups: IntArray) -> IntArray:
    """Return each track's fold, assigning the groups round-robin in order of genre."""
    _, first_index, group_index = np.unique(groups, return_index=True, return_inverse=True)
    ranks = np.argsort(np.argsort(labels[first_index], kind="stable"))
    return ranks[group_index] % _NYSTROM_FOLD_COUNT
