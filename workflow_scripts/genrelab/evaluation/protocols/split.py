"""A corpus's predefined training, validation and test sets."""

from typing import TYPE_CHECKING

import numpy as np

from genrelab.arrays import IntArray
from genrelab.errors import GenrelabError
from genrelab.evaluation.protocols import IndexPairs, Protocol

if TYPE_CHECKING:
    import pandas as pd


class SplitProtocol(Protocol):
    """Repeats differ only in their seeds. Model selection cross-validates all training tracks."""

    about = "Systems are trained on the training and validation sets, and scored on the test set."
    unit = "artist"
    held_out = True
    uses_predefined_split = True

    def outer_parts(self, tracks: "pd.DataFrame", seed: int) -> IndexPairs:
        return [(_find_rows(tracks, "train", "valid"), _find_rows(tracks, "test"))]


def _find_rows(tracks: "pd.DataFrame", *names: str) -> IntArray:
    rows = np.flatnonzero(tracks["split"].isin(names))
    if not len(rows):
        raise GenrelabError(f"The fixed split has no tracks whose `split` is '{names[0]}'.")
    return rows
