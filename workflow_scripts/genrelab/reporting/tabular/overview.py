"""Tables that are independent of any paper: scores, comparisons, controls and rules."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pandas as pd

from genrelab.reporting import formatting
from genrelab.reporting.datasets import ReportedDataset
from genrelab.reporting.results import ResultsIndex, select_records
from genrelab.reporting.sensitivity import VariantComparisons
from genrelab.reporting.tabular import accuracy, confusion, differences
from genrelab.reporting.tabular.table import (
    Column,
    Table,
    TableBlock,
    make_flagged_column,
    make_genre_fraction_column,
    make_number_column,
    make_range_column,
    make_span_column,
    make_text_column,
)

_MAX_MATRICES = 4
_MIN_SUPPORT_MARGIN = 0.02
_MIN_SUPPORT_RATIO = 1.25
_EXPANDED_TABLE_SECTIONS = {
    "unseen_artists": "scores",
    "controls": "scores",
    "sensitivity": "verdicts",
    "rules": "rules",
}
"""The section of each table that is always expanded. All other tables are in "scores"."""
_UNSEEN_COLUMNS = (
    make_text_column("System", "system"),
    make_number_column("Unseen artists", "unseen_accuracy", formatting.format_percent),
    make_range_column("95% interval", "unseen_ci_low", "unseen_ci_high", formatting.format_percent),
    make_number_column("n", "unseen_n"),
    make_number_column("Whole test set", "accuracy", formatting.format_percent),
    accuracy.INTERVAL_COLUMN,
    make_number_column("n", "n"),
)
_SCORE_COLUMNS = (
    make_text_column("System", "system"),
    make_flagged_column("Accuracy", "accuracy", formatting.format_percent),
    accuracy.INTERVAL_COLUMN,
    make_number_column("Balanced accuracy", "balanced_accuracy", formatting.format_percent),
    make_range_column(
        "95% interval", "balanced_ci_low", "balanced_ci_high", formatting.format_percent
    ),
    make_number_column("Majority baseline", "majority", formatting.format_percent),
    make_number_column("n", "n"),
)
_COMPARISON_COLUMNS = (
    *differences.PAIR_COLUMNS,
    *differences.DIFFERENCE_COLUMNS,
    differences.DETECTABLE_GAIN_COLUMN,
)
_SIGNIFICANCE_COLUMNS = (
    *differences.PAIR_COLUMNS,
    differences.P_VALUE_COLUMN,
    differences.HOLM_COLUMN,
    differences.MCNEMAR_RANGE_COLUMN,
    make_number_column("Resampled t-test p", "t_test_p", formatting.format_p_value),
    make_number_column("Holm", "t_test_p_holm", formatting.format_p_value),
)


def build_overview_tables(
    results: ResultsIndex, variant_comparisons: VariantComparisons
) -> list[Table]:
    """Return the overview tables that have at least one row."""

    def build_table(
        name: str,
        title: str,
        build_blocks: Callable[[ResultsIndex, ReportedDataset], Iterable[TableBlock]],
        *notes: str,
    ) -> Table:
        non_empty_blocks = [
            block
            for dataset in results.datasets
            if dataset.was_run
            for block in build_blocks(results, dataset)
            if block.rows
        ]
        section = _EXPANDED_TABLE_SECTIONS.get(name, "scores")
        is_main_table = name == "scores" and not results.study["papers"]
        expanded = is_main_table or name in _EXPANDED_TABLE_SECTIONS
        return Table(name, title, non_empty_blocks, notes, section=section, collapsed=not expanded)

    scores = results.study_results.scores
    score_columns: tuple[Column, ...] = _SCORE_COLUMNS
    comparison_columns: tuple[Column, ...] = _COMPARISON_COLUMNS
    if scores["seeds"].max() > 1:
        score_columns += _make_seed_columns(formatting.format_percent)
        comparison_columns += _make_seed_columns(formatting.format_points)
    overlap_scores = scores[scores.get("unseen_n", scores["n"]) < scores["n"]]
    comparisons = results.comparisons[results.comparisons["kind"] == "as run"]
    tables = [
        build_table(
            "scores",
            "All scores, with 95% intervals",
            partial(_build_protocol_blocks, scores, score_columns),
            "Accuracy is in per cent, and n is the number of test tracks. Balanced accuracy is the "
            "mean recall of the genres. The majority baseline always predicts the largest genre.",
        ),
        build_table(
            "unseen_artists",
            "The test set without the artists that also occur in training",
            partial(_build_protocol_blocks, overlap_scores, _UNSEEN_COLUMNS),
            "Accuracy is in per cent. A track is omitted if its artist, or a duplicate of it, is "
            "known to be in the training or validation set.",
        ),
        build_table(
            "comparisons",
            "All paired comparisons",
            partial(_build_protocol_blocks, comparisons, comparison_columns),
            differences.UNITS_NOTE,
            "The detectable gain is the smallest that this sample would reveal with 80% power.",
        ),
        build_table(
            "significance",
            "McNemar's and other tests of all paired comparisons",
            partial(
                _build_protocol_blocks,
                comparisons,
                _SIGNIFICANCE_COLUMNS,
                csv_keys=differences.MCNEMAR_KEYS,
            ),
            differences.P_VALUE_NOTE,
            differences.MCNEMAR_NOTE,
            "The resampled t-test has the correction of Nadeau and Bengio.",
            differences.CORRECTION_NOTE,
        ),
        build_table(
            "equal_size",
            "Comparisons at equal subset size",
            _build_equal_size_blocks,
            differences.UNITS_NOTE,
            differences.P_VALUE_NOTE,
            differences.CORRECTION_NOTE,
        ),
        build_table(
            "controls",
            "Accuracy of the controls",
            _build_control_blocks,
            accuracy.UNITS_NOTE,
            "With shuffled labels, an unbiased protocol scores near or below the majority "
            "baseline. Optimism is the accuracy under the optimistic protocol minus that under "
            "the protocol to its right.",
        ),
        build_table(
            "confusions",
            "Confusion matrices of the main systems",
            _build_confusion_blocks,
            confusion.LAYOUT_NOTE,
        ),
        build_table(
            "sensitivity",
            "Gains when one setting is varied at a time",
            partial(_build_sensitivity_blocks, variant_comparisons),
            differences.UNITS_NOTE,
            differences.P_VALUE_NOTE,
            "Verdicts follow the scorecard's rule.",
        ),
        build_table(
            "rules",
            "The most discriminative harmony rules of each genre",
            _build_rule_blocks,
            "Support is the percentage of training tracks that contain the pattern, in the "
            "predicted genre and in the genre with the next highest support. A rule is listed if "
            f"the first exceeds the second by {100 * _MIN_SUPPORT_MARGIN:.0f} points and by a "
            f"factor of {_MIN_SUPPORT_RATIO}. The example is a track of the predicted genre.",
            *_describe_merged_genres(results),
        ),
    ]
    return [table for table in tables if table.blocks]


def _make_seed_columns(formatter: Callable[[float], str]) -> tuple[Column, Column]:
    return (
        make_number_column("Seeds", "seeds"),
        make_span_column("Over seeds", "seed_low", "seed_high", formatter),
    )


def _build_protocol_blocks(
    table: pd.DataFrame,
    columns: tuple[Column, ...],
    results: ResultsIndex,
    dataset: ReportedDataset,
    csv_keys: tuple[str, ...] = (),
) -> Iterator[TableBlock]:
    """Yield a block per protocol, starting with the headline protocol."""
    headline = results.study["headline"]
    for name in sorted(results.list_protocols(dataset), key=lambda name: name != headline):
        if rows := select_records(table, dataset=dataset.name, protocol=name):
            caption = f"{dataset.label}, {name} protocol"
            scores = select_records(
                results.study_results.scores, dataset=dataset.name, protocol=name
            )
            if any(score.get("development") for score in scores):
                caption += ": development results"
            elif name == headline:
                caption += ": the headline results"
            yield TableBlock(caption, dataset, columns, rows, {"protocol": name}, csv_keys=csv_keys)


def _build_control_blocks(results: ResultsIndex, dataset: ReportedDataset) -> Iterator[TableBlock]:
    metadata = results.study["systems"]
    systems = [name for name in results.list_systems(dataset) if metadata[name]["control"]]
    if not systems:
        return
    first_protocol, *stricter_protocols = results.list_protocols(dataset)
    columns, rows = accuracy.tabulate_by_protocol(results, dataset, systems, first_protocol)
    for row in rows:
        strict_score = (
            results.get_score(dataset, row["system"], stricter_protocols[0])
            if stricter_protocols
            else None
        )
        if strict_score and row.get("optimistic"):
            row["optimism"] = row["accuracy"] - strict_score["accuracy"]
    columns = [
        make_text_column("System", "system"),
        make_number_column("Majority baseline", "majority", formatting.format_percent),
        *columns,
        make_number_column("Optimism", "optimism", formatting.format_points),
    ]
    yield TableBlock(dataset.label, dataset, columns, rows)


def _build_confusion_blocks(results: ResultsIndex, dataset: ReportedDataset) -> list[TableBlock]:
    """Return matrices for the stored model, custom systems and the most accurate systems."""
    protocol, metadata = results.get_verdict_protocol(dataset), results.study["systems"]
    scores = select_records(results.study_results.scores, dataset=dataset.name, protocol=protocol)
    ranked = [row["system"] for row in sorted(scores, key=lambda row: -row["accuracy"])]
    required = [name for key in ("stored", "own") for name in ranked if metadata[name][key]]
    candidates = [
        name for name in ranked if not metadata[name]["control"] and not metadata[name]["variant"]
    ]
    systems = dict.fromkeys([*required, *(candidates or ranked)[:_MAX_MATRICES]])
    return [
        confusion.build_confusion_block(results, dataset, system, protocol) for system in systems
    ]


def _build_equal_size_blocks(
    results: ResultsIndex, dataset: ReportedDataset
) -> Iterator[TableBlock]:
    rows = select_records(results.comparisons, dataset=dataset.name, kind="equal size")
    columns = [
        *differences.PAIR_COLUMNS,
        differences.PROTOCOL_COLUMN,
        make_number_column("Features", "features"),
        *differences.DIFFERENCE_COLUMNS,
        differences.P_VALUE_COLUMN,
        differences.HOLM_COLUMN,
    ]
    yield TableBlock(dataset.label, dataset, columns, rows, csv_keys=differences.MCNEMAR_KEYS)


def _build_sensitivity_blocks(
    variant_comparisons: VariantComparisons, results: ResultsIndex, dataset: ReportedDataset
) -> Iterator[TableBlock]:
    columns = [
        make_text_column("Variant", "variant"),
        differences.PUBLISHED_GAIN_COLUMN,
        *differences.DIFFERENCE_COLUMNS,
        differences.P_VALUE_COLUMN,
        make_text_column("Verdict", "verdict"),
    ]
    for (dataset_name, system, baseline), rows in variant_comparisons.items():
        if dataset_name == dataset.name:
            labels = {"system": system, "baseline": baseline, "protocol": rows[0]["protocol"]}
            caption = f"{system} against {baseline} on {dataset.label}"
            yield TableBlock(
                f"{caption}, {labels['protocol']} protocol",
                dataset,
                columns,
                rows,
                labels,
                csv_keys=["mcnemar_p"],
            )


def _describe_merged_genres(results: ResultsIndex) -> list[str]:
    """Explain merged genres, whose examples may seem to belong to another genre."""
    return [
        f"In {name}, {genre} comprises {formatting.format_list(subgenres)}."
        for name in results.study_results.rules["dataset"].unique()
        for genre, subgenres in results.study["datasets"][name].get("merged_genres", {}).items()
    ]


def _build_rule_blocks(results: ResultsIndex, dataset: ReportedDataset) -> Iterator[TableBlock]:
    """Yield each forest's rules with their support in the top two genres (all in the CSV)."""
    columns = [
        make_text_column("Rule", "pattern"),
        make_text_column("Predicts", "predicts"),
        make_number_column("Support (%)", "support", formatting.format_percent),
        make_genre_fraction_column("Next highest support", "next_genre", "next_support"),
        make_text_column("Example", "example"),
    ]
    all_rules = results.study_results.rules
    for system, rules in all_rules[all_rules["dataset"] == dataset.name].groupby(
        "system", sort=False
    ):
        rows = []
        for _, rule in rules.sort_values("support", ascending=False).groupby(["predicts", "rank"]):
            is_predicted = rule["genre"] == rule["predicts"]
            (predicted,) = select_records(rule[is_predicted])
            runner_up = select_records(rule[~is_predicted])[0]
            support = runner_up["support"]
            if predicted["support"] >= max(
                support + _MIN_SUPPORT_MARGIN, support * _MIN_SUPPORT_RATIO
            ):
                rows.append(predicted | {"next_genre": runner_up["genre"], "next_support": support})
        caption = f"The forest ({system}), trained on {dataset.label}"
        yield TableBlock(caption, dataset, columns, rows, records=select_records(rules))
