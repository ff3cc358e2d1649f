"""The table of accuracy across corpora, beside the accuracy within each of them."""

from genrelab.reporting import formatting
from genrelab.reporting.datasets import ReportedDataset
from genrelab.reporting.results import ResultRow, ResultsIndex
from genrelab.reporting.tabular.accuracy import INTERVAL_COLUMN
from genrelab.reporting.tabular.table import (
    Column,
    Table,
    TableBlock,
    make_number_column,
    make_range_column,
    make_text_column,
)

_METHOD_NOTE = (
    "Accuracy is in per cent. Across corpora, a system is trained on one data set and tested on "
    "the other, in the genres that they share. Within a corpus, it is trained and tested on that "
    "data set alone, which is comparable only if it has the same genres."
)


def build_cross_corpus_tables(results: ResultsIndex) -> list[Table]:
    """Return the cross-corpus table, or an empty list if the study scores no pair of datasets."""
    members = {
        pair.name: list(map(results.get_dataset, names))
        for pair in results.scored_datasets
        if (names := results.study["datasets"][pair.name].get("members"))
    }
    if not members:
        return []
    blocks = [_build_block(results, results.get_dataset(name), *members[name]) for name in members]
    title = "Accuracy across corpora"
    return [Table("cross_corpus", title, blocks, [_METHOD_NOTE], section="scores")]


def _build_block(
    results: ResultsIndex, pair: ReportedDataset, train: ReportedDataset, test: ReportedDataset
) -> TableBlock:
    rows = [dict(score) for score in results.list_candidate_scores(pair)]
    columns = [
        make_text_column("System", "system"),
        make_number_column("Across", "accuracy", formatting.format_percent),
        INTERVAL_COLUMN,
    ]
    labels: ResultRow = {"train": train.name, "test": test.name, "n": rows[0]["n"]}
    for prefix, member in (("within_test", test), ("within_train", train)):
        if member not in results.scored_datasets:
            continue
        protocol = results.get_verdict_protocol(member)
        labels |= {f"{prefix}_protocol": protocol, f"{prefix}_genres": len(member.genres)}
        columns += _make_within_columns(prefix, member, protocol)
        for row in rows:
            score = results.get_score(member, row["system"], protocol) or {}
            row |= {f"{prefix}_{key}": value for key, value in score.items()}
    caption = (
        f"Trained on {train.title}, tested on {formatting.format_quantity(labels['n'], 'track')} "
        f"of {test.title}: {', '.join(pair.genres)}"
    )
    return TableBlock(caption, pair, columns, rows, labels)


def _make_within_columns(prefix: str, member: ReportedDataset, protocol: str) -> list[Column]:
    heading = f"Within {member.title} ({protocol}, {len(member.genres)} genres)"
    return [
        make_number_column(heading, f"{prefix}_accuracy", formatting.format_percent),
        make_range_column(
            "95% interval", f"{prefix}_ci_low", f"{prefix}_ci_high", formatting.format_percent
        ),
    ]
