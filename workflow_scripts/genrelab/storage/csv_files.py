"""CSV output that escapes spreadsheet formulas and terminal control characters."""

import csv
from functools import partial
from pathlib import Path
from typing import TextIO

import pandas as pd

from genrelab.storage.escaping import escape_control_characters

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(table: pd.DataFrame, destination: Path | TextIO) -> None:
    """Write `table` without its index. Text that would start a formula gains an apostrophe.

    A file stores control characters unchanged. A stream may end at a terminal, so they are escaped
    there, except for tabs and line breaks in a redirected stream.
    """
    if isinstance(destination, Path):
        kept_controls = "" if destination.is_char_device() else None
    else:
        kept_controls = "" if destination.isatty() else "\t\n\r"
    escape_cell = partial(_escape_cell, kept_controls=kept_controls)
    escaped_table = table.rename(columns=escape_cell)
    has_carriage_return = any(map(_has_carriage_return, escaped_table.columns))
    for column in escaped_table.select_dtypes(exclude=["number", "bool"]):
        cells = escaped_table[column].astype(object)
        # Most columns repeat a few texts, so each distinct text is examined once.
        texts = {cell for cell in cells.tolist() if isinstance(cell, str)}
        escaped_texts = set(map(escape_cell, texts))
        is_changed = escaped_texts != texts
        escaped_table[column] = cells.map(escape_cell) if is_changed else cells.infer_objects()
        has_carriage_return |= any(map(_has_carriage_return, escaped_texts))
    # Before Python 3.13, QUOTE_MINIMAL ignores a carriage return that is not in `lineterminator`.
    quoting = csv.QUOTE_NONNUMERIC if has_carriage_return else csv.QUOTE_MINIMAL
    escaped_table.to_csv(destination, index=False, lineterminator="\n", quoting=quoting)


def _escape_cell(cell: object, kept_controls: str | None) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell if kept_controls is None else escape_control_characters(cell, keep=kept_controls)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _has_carriage_return(cell: object) -> bool:
    return isinstance(cell, str) and "\r" in cell
