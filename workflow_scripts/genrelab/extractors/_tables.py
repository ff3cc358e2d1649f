"""Run extractors over recordings in a single pass and collect the results as tables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from genrelab.arrays import FloatArray
from genrelab.components.references import wrap_custom_code_errors
from genrelab.errors import GenrelabError
from genrelab.extractors import Extractor


class Row(NamedTuple):
    """One extractor's result for one recording."""

    names: tuple[str, ...]
    values: Any
    """A list for chords. For features an array, which needs a fraction of a list's memory."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _create_row, tuple(self)


def extract_tables(
    extractors: Sequence[Extractor], recordings: Iterable[tuple[str, FloatArray]]
) -> list[pd.DataFrame]:
    """Return one table per extractor, with `track` and the results for each (track, samples)."""
    rows = ((track, extract_rows(extractors, samples, track)) for track, samples in recordings)
    return build_tables(extractors, rows)


def extract_rows(extractors: Sequence[Extractor], samples: FloatArray, track: str) -> list[Row]:
    """Return each extractor's result for one recording."""
    rows = []
    results: dict[int, Mapping[str, Any]] = {}
    for index, extractor in enumerate(extractors):
        with wrap_custom_code_errors(extractor.entry, f"failed on {track}"):
            if index not in results:
                results |= extractor.extract_jointly(samples, track, extractors)
            result = results.pop(index) if index in results else extractor.extract(samples, track)
            names, values = tuple(result), list(result.values())
            if extractor.output_type == "chords":
                rows.append(_create_row(names, values))
            else:
                rows.append(_create_row(names, _to_finite_array(values, names, extractor)))
    return rows


def build_tables(
    extractors: Sequence[Extractor], rows_by_track: Iterable[tuple[str, Sequence[Row]]]
) -> list[pd.DataFrame]:
    """Return one table per extractor, from each track's result of `extract_rows`."""
    builders = [_TableBuilder(extractor) for extractor in extractors]
    for track, rows in rows_by_track:
        for builder, row in zip(builders, rows, strict=True):
            builder.add_row(track, row)
    return [builder.to_frame() for builder in builders]


def concatenate_repeats(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join one extractor's tables for several seeds, with each table's index as `repeat`."""
    repeats = (table.assign(repeat=repeat) for repeat, table in enumerate(tables))
    table = pd.concat(repeats, ignore_index=True)
    table.attrs["measures"] = [*tables[0].attrs["measures"], "repeat"]
    return table


class _TableBuilder:
    def __init__(self, extractor: Extractor) -> None:
        self._extractor = extractor
        self._tracks: list[str] = []
        self._names: tuple[str, ...] = ()
        self._rows: list[Any] = []

    def add_row(self, track: str, row: Row) -> None:
        self._names = self._names or row.names
        self._rows.append(row.values if row.names == self._names else self._reorder(track, row))
        self._tracks.append(track)

    def to_frame(self) -> pd.DataFrame:
        extractor, rows = self._extractor, self._rows
        values = np.array(rows) if extractor.output_type == "features" and rows else rows
        table = pd.DataFrame({"track": self._tracks}).join(
            pd.DataFrame(values, columns=list(self._names))
        )
        table.attrs = {
            "measures": list(extractor.diagnostic_columns),
            "has_families": extractor.has_families,
        }
        return table

    def _reorder(self, track: str, row: Row) -> list[Any]:
        """Return the values of `row` in the order of the first row's names."""
        values = dict(zip(row.names, row.values, strict=True))
        with wrap_custom_code_errors(self._extractor.entry, f"failed on {track}"):
            if mismatched := values.keys() ^ set(self._names):
                raise GenrelabError(
                    f"Feature {min(mismatched)!r} is present for only one of the tracks "
                    f"{self._tracks[0]} and {track}. All tracks must have the same features."
                )
        return [values[name] for name in self._names]


def _create_row(names: tuple[str, ...], values: Any) -> Row:
    """Share one tuple among rows with equal `names`, so that memory and pickles hold it once."""
    return Row(_intern_names(names), values)


@lru_cache
def _intern_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return names


def _to_finite_array(row: list[float], names: Sequence[str], extractor: Extractor) -> FloatArray:
    values = np.fromiter(row, extractor.precision)
    is_finite = np.isfinite(values)
    if not is_finite.all():
        index = is_finite.argmin()
        raise GenrelabError(f"{names[index]} is not finite: {values[index]}.")
    return values
