"""The data model of a table, independent of the output format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from genrelab.reporting import formatting
from genrelab.reporting.datasets import ReportedDataset
from genrelab.reporting.formatting import NOT_RUN
from genrelab.reporting.not_run import explain_not_run, list_required_systems
from genrelab.reporting.results import ResultRow, ResultsIndex

BLANK = "–"


@dataclass(frozen=True)
class Column:
    """A displayed column, formatted from the row values at `keys`; the CSV has the raw values."""

    heading: str
    keys: tuple[str, ...]
    formatter: Callable[..., str]
    numeric: bool = True

    def format_cell(self, row: ResultRow) -> str:
        values = [None if pd.isna(value := row.get(key)) else value for key in self.keys]
        if values[0] is None:
            return BLANK
        if isinstance(values[0], str) and values[0] == NOT_RUN:
            return NOT_RUN
        return self.formatter(*values)

    def is_bold(self, row: ResultRow) -> bool:
        """Return whether the row's `bold` entry names this column's first key."""
        return bool(row.get("bold") == self.keys[0])


def make_text_column(heading: str, key: str) -> Column:
    return Column(heading, (key,), str, numeric=False)


def make_number_column(
    heading: str, key: str, formatter: Callable[[float], str] = formatting.format_count
) -> Column:
    return Column(heading, (key,), formatter)


def make_range_column(
    heading: str, low_key: str, high_key: str, formatter: Callable[[float], str]
) -> Column:
    return Column(
        heading, (low_key, high_key), lambda low, high: f"{formatter(low)} to {formatter(high)}"
    )


def format_span(low: str, high: str) -> str:
    """Format the extremes of several results, or their one value if they are equal."""
    return low if low == high else f"{low} to {high}"


def make_span_column(
    heading: str, low_key: str, high_key: str, formatter: Callable[[float], str]
) -> Column:
    return Column(
        heading, (low_key, high_key), lambda low, high: format_span(formatter(low), formatter(high))
    )


def make_genre_fraction_column(heading: str, genre_key: str, fraction_key: str) -> Column:
    """Return a column of genres, each followed by its own percentage."""

    def format_genre(genre: str, fraction: float) -> str:
        return f"{genre} ({formatting.format_percent(fraction)}%)"

    return Column(heading, (genre_key, fraction_key), format_genre, numeric=False)


def make_flagged_column(heading: str, key: str, formatter: Callable[[float], str]) -> Column:
    """Return a numeric column that marks values from optimistic protocols with a dagger."""

    def format_value(value: float, optimistic: bool | None) -> str:
        return f"{formatter(value)}†" if optimistic else formatter(value)

    return Column(heading, (key, "optimistic"), format_value)


@dataclass(frozen=True)
class TableBlock:
    """The part of a table for one dataset; a block without rows is rendered as "not run"."""

    caption: str
    dataset: ReportedDataset | None
    columns: Sequence[Column]
    rows: Sequence[ResultRow]
    labels: ResultRow = field(default_factory=dict)
    """Values common to all rows, which become columns of the CSV file."""
    records: Sequence[ResultRow] | None = None
    """Rows for the CSV file, if they differ from `rows`."""
    is_matrix: bool = False
    csv_keys: Sequence[str] = ()
    """Keys of `rows` that the CSV file has in addition to those of `columns`."""
    conclusion: str = ""
    """A sentence that interprets the block, printed after the table's notes."""

    def format_cells(self, escape: Callable[[str], str], bold_template: str) -> list[list[str]]:
        """Return the escaped header and body cells; `bold_template` contains one %s."""
        body = [
            [
                (bold_template if column.is_bold(row) else "%s") % escape(column.format_cell(row))
                for column in self.columns
            ]
            for row in self.rows
        ]
        return [[escape(column.heading) for column in self.columns], *body]


@dataclass(frozen=True)
class Table:
    """A titled sequence of blocks; `name` is the stem of its output files."""

    name: str
    title: str
    blocks: Sequence[TableBlock]
    explanations: Sequence[str] = field(default_factory=list)
    paper: str | None = None
    section: str = ""
    """The section of the page; a paper's table defaults to that paper's section."""
    collapsed: bool = False

    @property
    def has_results(self) -> bool:
        """Whether any dataset block has a result, or the table depends on no dataset."""
        dataset_blocks = [block for block in self.blocks if block.dataset]
        rows = (
            row
            for block in dataset_blocks
            if block.dataset and block.dataset.was_run
            for row in block.rows
        )
        return not dataset_blocks or any("n" in row or NOT_RUN not in row.values() for row in rows)

    def build_notes(self, results: ResultsIndex) -> list[str]:
        """Return the notes printed below the table, starting with the data caveats."""
        notes = results.list_caveats(block.dataset for block in self.blocks if block.dataset)
        if any(row.get("optimistic") for block in self.blocks for row in block.rows):
            notes.append(formatting.OPTIMISTIC)
        rows = [row for block in self.blocks for row in block.rows]
        if seeds := sorted({row["seeds"] for row in rows if row.get("seeds")}):
            seed_counts = map(formatting.format_count, seeds)
            if seeds != [1]:
                notes.append(f"Each result covers {' or '.join(seed_counts)} seeds.")
            else:
                notes.append("Each result is from one seed.")
        return [*notes, *self.explanations, *self._explain_missing_results(results)]

    def list_conclusions(self) -> list[str]:
        return [block.conclusion for block in self.blocks if block.conclusion]

    def _explain_missing_results(self, results: ResultsIndex) -> list[str]:
        systems_by_dataset: dict[str, tuple[ReportedDataset, list[str]]] = {}
        for block in self.blocks:
            missing_rows = [
                row
                for row in block.rows
                if any(isinstance(value, str) and value == NOT_RUN for value in row.values())
            ]
            if block.dataset and (missing_rows or not block.rows):
                _, systems = systems_by_dataset.setdefault(block.dataset.name, (block.dataset, []))
                for row in missing_rows or [block.labels]:
                    systems += list_required_systems(row)
        return [explain_not_run(results, *missing) for missing in systems_by_dataset.values()]

    def to_dataframe(self, results: ResultsIndex) -> pd.DataFrame:
        """Return the unformatted values of all blocks, with data caveats in each row."""
        values: list[ResultRow] = []
        caveats: list[ResultRow] = []
        for block in self.blocks:
            dataset = block.dataset
            labels = ({"dataset": dataset.name} if dataset else {}) | block.labels
            caveat = {"data": dataset.data} if dataset else {}
            caveat["how_data_differs"] = results.describe_data_difference(dataset)
            for record in block.records or _build_csv_records(block):
                values.append(
                    labels | {key: _round_significant(value) for key, value in record.items()}
                )
                caveats.append(caveat)
        # With dtype=object, a missing value does not convert an integer column to float.
        return pd.concat([pd.DataFrame(values, dtype=object), pd.DataFrame(caveats)], axis=1)


def _build_csv_records(block: TableBlock) -> list[ResultRow]:
    keys = [key for column in block.columns for key in column.keys] + [*block.csv_keys]
    rows = block.rows or [{column.keys[0]: NOT_RUN for column in block.columns}]
    return [{key: row.get(key) for key in keys} for row in rows]


def _round_significant(value: Any) -> Any:
    """Round a float to six significant digits, which preserves small p-values."""
    return float(f"{value:.6g}") if isinstance(value, float) else value
