import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from genrelab.systems.learners.fusion import find_best_size


@given(arrays(int, (3, 6), elements=st.integers(0, 3), fill=st.nothing()))
def test_best_size_equals_that_of_exhaustive_search(errors):
    best_size = find_best_size(range(6), range(3), lambda split, size: errors[split, size])
    assert best_size == np.argmin(errors.sum(axis=0))


def test_size_that_cannot_win_is_scored_on_hardest_split_only():
    errors, calls = {10: [0, 2, 1], 20: [0, 3, 0]}, []

    def count_errors(split, size):
        calls.append((split, size))
        return errors[size][split]

    assert find_best_size([10, 20], range(3), count_errors) == 10
    assert [split for split, size in calls if size == 20] == [1]
