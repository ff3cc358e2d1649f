"""Bounded least squares, by accelerated projected gradient steps (Beck and Teboulle 2009)."""

from collections.abc import Callable

import numpy as np

from genrelab.arrays import FloatArray
from genrelab.dsp.jit import compile_kernel

# With 0, the steps equal a multiplicative update, which cannot move an entry away from zero.
_STEP_SIZE_OFFSET = 0.3


def solve_bounded_least_squares(
    target: FloatArray,
    apply_hessian: Callable[[FloatArray], FloatArray],
    initial: FloatArray,
    *,
    n_steps: int,
    lower_bound: float = 0,
    upper_bound: FloatArray | None = None,
) -> FloatArray:
    """Approximately minimise x·Hx − 2 x·target within the bounds, starting from `initial`.

    `apply_hessian(x)` returns Hx for a symmetric, non-negative H. Then diag(Hu / u) majorises H for
    any positive u (Lee and Seung 2001), which gives each entry a safe step size.
    """
    positive = _add_step_size_offsets(initial)
    step_sizes = _compute_step_sizes(positive, apply_hessian(positive))
    upper_bound = np.full(initial.shape, np.inf, np.float32) if upper_bound is None else upper_bound
    values, extrapolated = initial.copy(), initial.copy()
    for step in range(1, n_steps + 1):
        _take_projected_step(
            values,
            extrapolated,
            apply_hessian(extrapolated),
            target,
            step_sizes,
            float(lower_bound),
            upper_bound,
            step / (step + 3),
        )
    return values


@compile_kernel
def _add_step_size_offsets(values: FloatArray) -> FloatArray:
    """Add `_STEP_SIZE_OFFSET` times its mean to each row."""
    n_rows, n_columns = values.shape
    result = np.empty(values.shape, np.float32)
    for row in range(n_rows):
        total = np.float32(0)
        for column in range(n_columns):
            total += values[row, column]
        offset = np.float32(_STEP_SIZE_OFFSET / n_columns) * total
        for column in range(n_columns):
            result[row, column] = values[row, column] + offset
    return result


@compile_kernel
def _compute_step_sizes(positive: FloatArray, curvature: FloatArray) -> FloatArray:
    step_sizes = np.empty(positive.shape, np.float32)
    for i in range(positive.size):
        # An entry with zero curvature, such as a lag beyond the last frame, is not updated.
        is_curved = curvature.flat[i] > np.float32(1e-25)
        step_sizes.flat[i] = positive.flat[i] / curvature.flat[i] if is_curved else np.float32(0)
    return step_sizes


@compile_kernel
def _take_projected_step(
    values: FloatArray,
    extrapolated: FloatArray,
    product: FloatArray,
    target: FloatArray,
    step_sizes: FloatArray,
    lower_bound: float,
    upper_bound: FloatArray,
    momentum: float,
) -> None:
    """Update `values` by a projected step from `extrapolated`, then extrapolate in place."""
    for i in range(values.size):
        updated = extrapolated.flat[i] + step_sizes.flat[i] * (target.flat[i] - product.flat[i])
        updated = min(max(updated, np.float32(lower_bound)), upper_bound.flat[i])
        extrapolated.flat[i] = updated + np.float32(momentum) * (updated - values.flat[i])
        values.flat[i] = updated
