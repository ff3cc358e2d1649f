"""Kernel ridge classification with closed-form leave-one-group-out cross-validation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.linalg
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from genrelab.arrays import FloatArray, IntArray

_MAX_GROUP_FRACTION = 1 / 5


class RidgeFit(NamedTuple):
    coefficients: FloatArray
    """Dual coefficients, shape (n_samples, n_classes)."""
    held_out: FloatArray
    """Each sample's scores from the fit that excludes its group."""
    intercepts: FloatArray
    """Shape (n_classes,). They are not included in `held_out`."""


def encode_targets(labels: IntArray) -> FloatArray:
    """Return one-hot targets centred to sum to zero. `labels` are consecutive from 0."""
    class_count = labels.max() + 1
    return np.eye(class_count)[labels] - 1 / class_count


def compute_balanced_weights(labels: IntArray) -> FloatArray:
    """Return sample weights with mean 1 that give every class the same total weight."""
    class_sizes = np.bincount(labels)
    return (len(labels) / len(class_sizes) / class_sizes)[labels]


def fit_ridge(
    kernel: FloatArray,
    labels: IntArray,
    groups: IntArray,
    ridge: float,
    intercept_groups: IntArray | None = None,
) -> RidgeFit:
    """Fit the coefficients, and the intercepts by leaving out each of `intercept_groups`.

    Leaving out a group needs only its block of the inverse (An, Liu and Venkatesh 2007).
    `intercept_groups` defaults to `groups`.
    """
    targets = encode_targets(labels)
    regularized_kernel = kernel.copy()
    regularized_kernel[np.diag_indices(len(regularized_kernel))] += (
        ridge / compute_balanced_weights(labels)
    )
    # The inverse of the matrix is inverse_factor.T @ inverse_factor.
    factor = scipy.linalg.cholesky(
        regularized_kernel.T, lower=True, overwrite_a=True, check_finite=False
    )
    inverse_factor, _ = scipy.linalg.get_lapack_funcs("trtri", [factor])(factor, lower=True)
    coefficients = inverse_factor.T @ (inverse_factor @ targets.astype(inverse_factor.dtype))
    inverse_diagonal = np.einsum("ij,ij->j", inverse_factor, inverse_factor)[:, None]

    def compute_held_out_scores(group_ids: IntArray) -> FloatArray:
        residuals = coefficients / inverse_diagonal
        order = np.argsort(group_ids, kind="stable")
        sizes = np.bincount(group_ids)[group_ids[order]]
        for size in np.unique(sizes[sizes > 1]):  # Groups of equal size are solved in one call.
            rows = order[sizes == size].reshape(-1, size)
            columns = inverse_factor.T[rows]
            residuals[rows] = np.linalg.solve(columns @ columns.mT, coefficients[rows])
        return targets - residuals

    intercept_groups = groups if intercept_groups is None else intercept_groups
    return RidgeFit(
        coefficients,
        *cross_validate_scores(compute_held_out_scores, labels, groups, intercept_groups),
    )


def split_large_groups(labels: IntArray, groups: IntArray) -> IntArray:
    """Give each track its own group where its group exceeds `_MAX_GROUP_FRACTION` of its genre.

    Holding out such a group lowers the genre's scores, and its intercept would overcompensate.
    """
    _, pair_index, pair_sizes = np.unique(
        groups * (labels.max() + 1) + labels, return_inverse=True, return_counts=True
    )
    is_large = pair_sizes[pair_index] > _MAX_GROUP_FRACTION * np.bincount(labels)[labels]
    is_large &= pair_sizes[pair_index] > 1
    return np.where(is_large, groups.max() + 1 + np.arange(len(groups)), groups)


def cross_validate_scores(
    compute_held_out_scores: Callable[[IntArray], FloatArray],
    labels: IntArray,
    groups: IntArray,
    intercept_groups: IntArray,
) -> tuple[FloatArray, FloatArray]:
    """Return the held-out scores by `groups`, and the intercepts by `intercept_groups`.

    The regression nearly interpolates its training set, so class weights barely affect it and
    unseen tracks score highest for large genres. The intercepts centre each genre's held-out
    score on a class-balanced sample.
    """
    scores = intercept_scores = compute_held_out_scores(groups)
    if not np.array_equal(groups, intercept_groups):
        intercept_scores = compute_held_out_scores(intercept_groups)
    # A genre with one group is absent from the fit that scores it, so its targets are used.
    group_counts = np.bincount(np.unique([labels, intercept_groups], axis=1)[0])
    is_single_group = (group_counts == 1)[labels, None]
    intercept_scores = np.where(is_single_group, encode_targets(labels), intercept_scores)
    return scores, -np.average(intercept_scores, axis=0, weights=compute_balanced_weights(labels))


def calibrate_scores(scores: FloatArray, labels: IntArray) -> tuple[float, FloatArray]:
    """Return the inverse temperature with the lowest class-balanced log loss, and each loss.

    The targets are smoothed as in Platt scaling, to avoid overconfidence on small, separable sets.
    """
    sample_count, class_count = scores.shape
    targets = (np.eye(class_count)[labels] * sample_count + 1) / (sample_count + class_count)
    targets *= compute_balanced_weights(labels)[:, None]

    def compute_losses(inverse_temperature: float) -> FloatArray:
        return -(targets * log_softmax(inverse_temperature * scores, axis=1)).sum(axis=1)

    result = minimize_scalar(
        lambda x: compute_losses(x).mean(), bounds=(0.01, 100), options={"xatol": 0.01}
    )
    return float(result.x), compute_losses(result.x)
