"""Reader for a user's table of precomputed features."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from genrelab.errors import InputError
from genrelab.extractors.custom.matching import match_tracks
from genrelab.extractors.custom.tables import normalize_heading, read_table

# Metadata columns are dropped: numeric labels and row numbers would leak the genre.
_METADATA_HEADING = re.compile(
    r"(track|genre|label|class|target|artist|album|file|audio)s?(id|name|path|index)?"
    r"|path|title|remarks?|comments?|split|fold|id|index|row|unnamed\d+|"
)
_THOUSANDS_PATTERN = r"[-+]?[1-9]\d{0,2}(,\d{3})+"


def read_feature_table(
    path: Path, genres: Mapping[str, str], *, require_all: bool = True
) -> pd.DataFrame:
    """Return `track` and finite features, in the order of `genres`, which maps track to genre."""
    table = read_table(path)
    names = match_tracks(table["track"], list(genres), path, "row", require_all=require_all)
    table = table[table["track"].isin(names.values())]
    cells = _expand_vector_columns(
        table[
            [
                heading
                for heading in table
                if not _METADATA_HEADING.fullmatch(normalize_heading(heading))
            ]
        ]
    )
    if cells.empty:
        raise InputError(path, "has no column of features")

    values = (
        _normalize_decimal_commas(path, cells).apply(pd.to_numeric, errors="coerce").astype(float)
    )
    invalid_cells = np.argwhere(~np.isfinite(values.to_numpy()))
    if len(invalid_cells):
        row, column = invalid_cells[0]
        raise InputError(
            path,
            f"{cells.columns[column]} of {table['track'].iloc[row]} (row {table.index[row]}) is "
            f"'{cells.iloc[row, column]}', which is not a finite number",
        )
    values = pd.concat([table["track"], values], axis=1).drop_duplicates()
    duplicates = values["track"][values["track"].duplicated()].tolist()
    if duplicates:
        raise InputError(path, f"has several rows for {duplicates[0]}: keep one, or their mean")
    ordered = values.set_index("track").loc[list(names.values())]
    labels = pd.factorize(pd.Series([genres[track] for track in names]))[0]
    for name in ordered:
        if _is_label_leak(ordered[name].to_numpy(), labels):
            raise InputError(
                path,
                f"the column {name} leaks the genre label, as a class code or a row number "
                "does; remove it",
            )
    return ordered.set_axis(pd.Index(list(names), name="track")).copy().reset_index()


def _is_label_leak(column: np.ndarray, labels: np.ndarray) -> bool:
    """Return whether `column` encodes genres or subgenres, or numbers rows sorted by genre.

    A measurement that merely separates the genres is not a leak.
    """
    values, codes = np.unique(column, return_inverse=True)
    is_integer = bool((values % 1 == 0).all())
    row_count, class_count = len(column), labels.max() + 1
    if class_count < 2 or row_count < 3 * class_count:
        return False
    if len(values) == row_count:
        is_row_counter = is_integer and np.median(np.diff(values)) == 1
        return (
            is_row_counter
            and np.count_nonzero(np.diff(labels[np.argsort(codes)])) == class_count - 1
        )
    if len(values) > row_count / 2:
        return False
    counts = np.zeros((class_count, len(values)), int)
    np.add.at(counts, (labels, codes), 1)
    # A few labels may have been corrected since the table was made.
    has_dominant_value_per_class = (counts.max(axis=1) >= 0.9 * counts.sum(axis=1)).all()
    distinct_mode_count = len(set(counts.argmax(axis=1)))
    if has_dominant_value_per_class and (
        distinct_mode_count == class_count
        or (distinct_mode_count > 1 and counts.max(1).sum() == row_count)
    ):
        return True
    return is_integer and counts.max(axis=0).sum() == row_count


def _expand_vector_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Expand each column of vectors to one column per element, padding short vectors with NaN."""
    vector_columns = [name for name in table if isinstance(table[name].iloc[0], np.ndarray)]
    expanded = []
    for name in vector_columns:
        rows = [np.empty(0) if row is None else row for row in table[name]]
        is_rectangular = len(set(map(len, rows))) == 1
        expanded_column = pd.DataFrame(
            np.stack(rows) if is_rectangular else [dict(enumerate(row)) for row in rows],
            table.index,
        )
        expanded.append(
            expanded_column.set_axis(
                [f"{name}_{index + 1}" for index in range(expanded_column.shape[1])], axis=1
            )
        )
    return pd.concat([table.drop(columns=vector_columns), *expanded], axis=1)


def _normalize_decimal_commas(path: Path, cells: pd.DataFrame) -> pd.DataFrame:
    """Replace decimal commas with points.

    Commas are decimal if no cell has a point and at least one cannot be a thousands separator.
    """
    text = cells.select_dtypes(exclude=["number", "bool"])
    text_values = pd.Series(text.to_numpy().ravel(), dtype=str)
    comma_values = text_values[text_values.str.fullmatch(r"[-+\d.]*,[-+\d.,eE]+", na=False)]
    if comma_values.empty:
        return cells
    if (
        text_values.str.contains(".", regex=False).any()
        or comma_values.str.fullmatch(_THOUSANDS_PATTERN).all()
    ):
        raise InputError(
            path, f"the comma in {comma_values.iloc[0]} is ambiguous: write numbers as 1234.5"
        )
    return cells.assign(**{name: text[name].str.replace(",", ".") for name in text})
