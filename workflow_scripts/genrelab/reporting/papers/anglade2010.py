"""Claims, tables and figures of Anglade et al. 2010, including results given only in its text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from genrelab.arrays import SAMPLE_RATE
from genrelab.features.descriptors import extract_descriptors
from genrelab.reporting.claims import Claim, ClaimType, gains, levels
from genrelab.reporting.datasets import PUBLIC_DATA, USER_DATA, ReportedDataset
from genrelab.reporting.formatting import (
    NOT_RUN,
    OPTIMISTIC,
    format_list,
    format_p_value,
    format_percent,
    format_points,
)
from genrelab.reporting.not_run import explain_not_run
from genrelab.reporting.paper import Paper
from genrelab.reporting.plots.plot import BLUE, TEXT_COLOUR, VERMILION, Plot
from genrelab.reporting.published import published_beside
from genrelab.reporting.results import ResultRow, ResultsIndex, select_records
from genrelab.reporting.tabular import accuracy, confusion, differences
from genrelab.reporting.tabular.table import (
    Column,
    Table,
    TableBlock,
    make_number_column,
    make_range_column,
    make_text_column,
)
from genrelab.reporting.verdicts import classify_significance

PUBLISHED = published_beside(__file__)
_FORESTS = ("harmony-symbolic", "harmony-synthesised")
_MCNEMAR_PAIR = ("svm+harmony", "svm")
_CLASSIFIERS = ("svm", "mlp")
_FUSION_STYLES = {"": ("Without harmony", BLUE, "o"), "+harmony": ("With harmony", VERMILION, "s")}
_SIGNIFICANCE = ClaimType(
    "significance",
    "For the claim of significance, the values are two-sided p-values. The published one is from "
    "McNemar's test, and ours from the paired t-test over all repeats. The claim is supported if "
    "p < 0.05 and the gain is positive.",
    format_p_value,
    format_p_value,
    has_interval=False,
)


def _get_corpus_datasets(results: ResultsIndex, *corpora: str) -> list[ReportedDataset]:
    return [dataset for corpus in corpora for dataset in results.in_place_of(PUBLISHED, corpus)]


def _get_audio_datasets(results: ResultsIndex) -> list[ReportedDataset]:
    """Return the paper's audio datasets; user collections are compared with GTZAN's results."""
    paper_datasets = _get_corpus_datasets(results, "gtzan3", "ismir04")
    if collections := results.list_collections():
        return [
            *results.in_place_of(PUBLISHED, "gtzan3", collections),
            *(dataset for dataset in paper_datasets if dataset.was_run),
        ]
    return paper_datasets


def iter_claims(results: ResultsIndex) -> Iterator[Claim]:
    for dataset in [
        *_get_audio_datasets(results),
        *_get_corpus_datasets(results, "charts", "charts3"),
    ]:
        yield from (_add_headroom_remark(results, claim) for claim in gains(results, dataset))
        if dataset.published.contingency:
            yield _evaluate_significance_claim(results, dataset)
        yield from levels(results, dataset, comparable=dataset.data not in (USER_DATA, PUBLIC_DATA))


def _list_simulated_vote_gains(results: ResultsIndex, dataset: ReportedDataset) -> list[ResultRow]:
    """Return the gain that a simulated vote of known accuracy adds to each baseline."""
    protocol = results.get_verdict_protocol(dataset)
    return [
        comparison | {"vote": vote_accuracy}
        for system, baseline in results.list_compared_pairs(dataset)
        if (vote_accuracy := results.study["systems"][system].get("simulated_vote"))
        and (comparison := results.get_comparison(dataset, system, baseline, protocol))
    ]


def _add_headroom_remark(results: ResultsIndex, claim: Claim) -> Claim:
    """Add the simulated vote's gain as a remark; a strong baseline limits any vote's gain."""
    remarks = [
        f"In place of harmony, a simulated vote that is {row['vote']:.0%} accurate changes "
        f"{claim.baseline} by {format_points(row['difference'])} points "
        f"({format_points(row['ci_low'])} to {format_points(row['ci_high'])}), "
        "which shows the headroom of this baseline."
        for row in _list_simulated_vote_gains(results, claim.dataset)
        if row["baseline"] == claim.baseline and claim.system == f"{claim.baseline}+harmony"
    ]
    return replace(claim, remark=" ".join(remarks)) if remarks else claim


def _build_headroom_block(results: ResultsIndex, dataset: ReportedDataset) -> TableBlock:
    protocol = results.get_verdict_protocol(dataset)
    rows = []
    for row in _list_simulated_vote_gains(results, dataset):
        baseline = row["baseline"]
        baseline_score = results.get_score(dataset, baseline, protocol) or {}
        harmony = results.get_comparison(dataset, f"{baseline}+harmony", baseline, protocol) or {}
        harmony_gain = {
            f"harmony_{key}": harmony.get(key) for key in ("difference", "ci_low", "ci_high")
        }
        rows.append(row | harmony_gain | {"accuracy": baseline_score["accuracy"]})
    columns = [
        make_text_column("Baseline", "baseline"),
        make_number_column("Accuracy", "accuracy", format_percent),
        make_number_column("With harmony", "harmony_difference", format_points),
        make_range_column("95% interval", "harmony_ci_low", "harmony_ci_high", format_points),
        make_number_column("With simulated vote", "difference", format_points),
        make_range_column("95% interval", "ci_low", "ci_high", format_points),
        make_number_column("Vote accuracy (%)", "vote", format_percent),
    ]
    return TableBlock(f"{dataset.label}, {protocol} protocol", dataset, columns, rows)


def _evaluate_significance_claim(results: ResultsIndex, dataset: ReportedDataset) -> Claim:
    """Evaluate the claim over all repeats; McNemar's test can only be applied to one at a time."""
    protocol = results.get_verdict_protocol(dataset)
    text = "Harmony's gain for the SVM is significant"
    published = dataset.published.contingency["mcnemar_p"]
    claim = Claim(_SIGNIFICANCE, text, dataset, *_MCNEMAR_PAIR, protocol, published)
    comparison = results.get_comparison(dataset, *_MCNEMAR_PAIR, protocol)
    if comparison is None:
        return claim
    protocols = dict.fromkeys((protocol, PUBLISHED.protocol))
    remarks = (_describe_mcnemar_tests(results, dataset, name) for name in protocols)
    claim = replace(claim, remark=" ".join(filter(None, remarks)))
    p_value = comparison["difference_p"]
    verdict = classify_significance(p_value, comparison["difference"])
    return claim.with_result(
        p_value, comparison["mcnemar_p_min"], comparison["mcnemar_p_max"], verdict
    )


def _describe_mcnemar_tests(results: ResultsIndex, dataset: ReportedDataset, protocol: str) -> str:
    """Return a sentence with McNemar's p-value in each repeat, or "" if `protocol` was not run."""
    if results.get_comparison(dataset, *_MCNEMAR_PAIR, protocol) is None:
        return ""
    repeats = results.compare_repeats(dataset, *_MCNEMAR_PAIR, protocol)
    p_values = format_list([format_p_value(row["mcnemar_p"]) for row in repeats])
    label = f"optimistic {protocol}" if results.is_optimistic(protocol) else protocol
    suffix = f" in the {len(repeats)} repeats" if len(repeats) > 1 else ""
    return f"Under the {label} protocol, McNemar's p is {p_values}{suffix}."


def build_tables(results: ResultsIndex) -> list[Table]:
    recordings, charts = _get_audio_datasets(results), _get_corpus_datasets(results, "charts")
    build_matrices = partial(confusion.build_published_confusion_table, results)
    build_comparison = partial(accuracy.build_published_comparison, results)
    selected_systems = ("svm", "svm+harmony", "mlp", "mlp+harmony")
    marsyas_systems = ("marsyas-svm", "marsyas-mlp")
    headroom_table = Table(
        "room",
        "Headroom of each baseline for a gain",
        [
            _build_headroom_block(results, dataset)
            for dataset in recordings
            if _list_simulated_vote_gains(results, dataset)
        ],
        [
            "The simulated vote is a positive control: it uses no audio, but is drawn from the "
            "true genres with the stated accuracy. Where even this vote gains little, a "
            "large gain from harmony cannot be expected.",
            differences.UNITS_NOTE,
        ],
        section="verdicts",
    )
    tables = [
        build_matrices(1, "the forest on chord charts", charts, _FORESTS[0]),
        build_matrices(2, "the forest on synthesised audio", charts, _FORESTS[1]),
        _build_descriptor_table(),
        Table(
            "table4",
            "Table 4. The subset of ten selected features",
            [_build_subset_block(results, dataset) for dataset in recordings],
            ["Neither list is ranked. The paper does not say which data set gave its list."],
        ),
        build_matrices(5, "the forests on recordings", recordings, *_FORESTS),
        Table(
            "table6",
            "Table 6. Best mean accuracy, with and without harmony",
            [
                build_comparison(dataset, selected_systems, show_subset_sizes=True)
                for dataset in recordings
            ],
            [
                accuracy.UNITS_NOTE,
                "A Features column has the subset size that gave the accuracy to its left.",
            ],
        ),
        Table(
            "table7",
            "Table 7. Accuracy with the MARSYAS features",
            [build_comparison(dataset, marsyas_systems) for dataset in recordings],
            [accuracy.UNITS_NOTE],
        ),
        build_matrices(8, "the best SVMs", recordings, "svm", "svm+harmony"),
        Table(
            "contingency",
            "McNemar's test of the SVM with harmony (system) against the SVM without (baseline)",
            [_build_contingency_block(results, dataset) for dataset in recordings],
            [
                "The counts are tracks, by which of the two systems classified them correctly. "
                "The published p-values are computed from the paper's counts.",
                differences.MCNEMAR_NOTE,
            ],
        ),
        _build_chart_corpus_table(results),
        _build_added_features_table(results, recordings),
    ]
    return [headroom_table, *tables] if headroom_table.blocks else tables


def _build_descriptor_table() -> Table:
    """Return Table 3, counting the extractor's outputs, which do not depend on the signal."""
    names = extract_descriptors(np.zeros(SAMPLE_RATE, np.float32))
    extracted_counts = Counter(name.split("_")[0].rstrip("0123456789").upper() for name in names)
    published = PUBLISHED.lists["descriptors"]
    rows: list[ResultRow] = [
        {
            "descriptor": f"{name} ({abbreviation})",
            "published": value_count,
            "ours": extracted_counts[abbreviation],
        }
        for abbreviation, name, value_count in published
    ]
    total = sum(value_count for _, _, value_count in published)
    rows.append({"descriptor": "Total", "published": total, "ours": len(names)})
    columns = [
        make_text_column("Descriptor", "descriptor"),
        make_number_column("Published", "published"),
    ]
    block = TableBlock("", None, [*columns, make_number_column("Ours", "ours")], rows)
    return Table("table3", "Table 3. The number of values of each descriptor", [block])


def _build_subset_block(results: ResultsIndex, dataset: ReportedDataset) -> TableBlock:
    published = PUBLISHED.lists["subset"]
    selected = select_records(
        results.study_results.selection, dataset=dataset.name, size=len(published)
    )
    selected_rows = selected or [{"feature": NOT_RUN}] * len(published)
    rows = [row | {"published": name} for name, row in zip(published, selected_rows, strict=True)]
    proved = Column("Proved optimal", ("proved",), lambda proved: "yes" if proved else "no")
    columns = [
        make_text_column("Published", "published"),
        make_text_column("Ours", "feature"),
        proved,
    ]
    return TableBlock(dataset.label, dataset, columns, rows)


def _build_contingency_block(results: ResultsIndex, dataset: ReportedDataset) -> TableBlock:
    published = {"protocol": "published", **dataset.published.contingency}
    reproduced = differences.build_comparison_rows(results, dataset, [_MCNEMAR_PAIR])
    columns = [
        differences.PROTOCOL_COLUMN,
        differences.REPEAT_COLUMN,
        make_number_column("Both", "both_right"),
        *differences.DISAGREEMENT_COLUMNS,
        make_number_column("Neither", "both_wrong"),
        differences.MCNEMAR_COLUMN,
        differences.ONE_SIDED_P_COLUMN,
    ]
    comparisons = [published, *({"protocol": "paper"} | row for row in reproduced)]
    rows = [
        row
        for comparison in comparisons
        for row in differences.expand_repeats(results, dataset, comparison)
    ]
    keys = [key for column in columns for key in column.keys if key != "repeat"]
    records = differences.build_repeat_records(
        results, dataset, comparisons, [*keys, *differences.MCNEMAR_RANGE_COLUMN.keys]
    )
    return TableBlock(dataset.heading, dataset, columns, rows, records=records)


def _build_chart_corpus_table(results: ResultsIndex) -> Table:
    forests = [*_FORESTS, *(f"{forest}@single-tree" for forest in _FORESTS)]
    systems = {"charts3": [*forests, "svm-all", "mlp-all"], "charts": forests}
    return Table(
        "chart_corpus",
        "Sections 2.5 and 4.2: the forest, a single tree and timbre on the chart corpus",
        [
            accuracy.build_published_comparison(results, dataset, systems[corpus])
            for corpus in systems
            for dataset in _get_corpus_datasets(results, corpus)
        ],
        [
            accuracy.UNITS_NOTE,
            "The published ranges for a single tree are quoted from the authors' earlier work.",
            accuracy.UNCERTAIN_NOTE,
        ],
    )


def _build_added_features_table(results: ResultsIndex, recordings: list[ReportedDataset]) -> Table:
    systems = ("svm-one-feature", "svm70", "svm70+loudness", "svm70+harmony")
    pairs = [(system, "svm70") for system in systems[2:]]
    blocks = [
        block
        for dataset in recordings
        for block in differences.build_accuracy_and_gain_blocks(results, dataset, systems, pairs)
    ]
    return Table(
        "added_features",
        "Section 4.3: one feature alone, and one feature added to seventy",
        blocks,
        [accuracy.UNITS_NOTE, differences.UNITS_NOTE, accuracy.UNCERTAIN_NOTE],
    )


def build_figures(results: ResultsIndex) -> Iterator[Plot]:
    """Yield Figures 3 and 4: accuracy against the number of selected features."""
    measured = set(results.study_results.sizes["dataset"])
    recordings = [dataset for dataset in _get_audio_datasets(results) if dataset.name in measured]
    for number, corpus_name in ((3, "gtzan3"), (4, "ismir04")):
        corpus = PUBLISHED.corpora[corpus_name]
        datasets = [dataset for dataset in recordings if dataset.published == corpus]
        dataset_names = " and ".join(dataset.title for dataset in datasets) or corpus.title
        published = f"The published best is from Table 6 of the paper, on {corpus.title}."
        notes = [OPTIMISTIC, published]
        if not datasets:
            notes = [
                explain_not_run(results, dataset, _CLASSIFIERS)
                for dataset in _get_corpus_datasets(results, corpus_name)
            ]
        yield Plot(
            f"figure{number}",
            f"Figure {number}. Accuracy on {dataset_names} at each subset size",
            "Lines are mean accuracies under the paper's protocol, and bands are 95% intervals.",
            [*results.list_caveats(datasets), *notes],
            partial(_draw_subset_size_curves, results, datasets) if datasets else None,
            0.3 + 2.5 * len(datasets),
        )


def _draw_subset_size_curves(
    results: ResultsIndex, datasets: list[ReportedDataset], figure: Figure
) -> None:
    grid = figure.subplots(len(datasets), len(_CLASSIFIERS), sharey="row", squeeze=False)
    for dataset, panels in zip(datasets, grid, strict=True):
        for classifier, axes in zip(_CLASSIFIERS, panels, strict=True):
            _draw_panel(axes, results, dataset, classifier)
        panels[0].set_ylabel("Accuracy† (%)")
    handles = [
        Line2D([], [], color=colour, marker=marker, markersize=3.5, label=label)
        for label, colour, marker in _FUSION_STYLES.values()
    ]
    published_handle = Line2D(
        [], [], color=TEXT_COLOUR, marker="D", markersize=5, fillstyle="none", linestyle=""
    )
    published_handle.set_label("Published best")
    figure.legend(handles=[*handles, published_handle], loc="outside upper center", ncols=3)


def _draw_panel(
    axes: Axes, results: ResultsIndex, dataset: ReportedDataset, classifier: str
) -> None:
    table = results.study_results.sizes
    published_levels = {
        fusion: dataset.published.levels[classifier + fusion] for fusion in _FUSION_STYLES
    }
    published_sizes = {level.features for level in published_levels.values() if level.features}
    # Sizes are evenly spaced, or the full set would squeeze the subsets into half the panel.
    sizes = sorted({*table.loc[table["dataset"] == dataset.name, "features"], *published_sizes})
    for fusion, (_, colour, marker) in _FUSION_STYLES.items():
        rows = select_records(table, dataset=dataset.name, system=classifier + fusion)
        rows.sort(key=lambda row: row["features"])
        x_positions = [sizes.index(row["features"]) for row in rows]
        mean, low, high = (
            [100 * row[key] for row in rows] for key in ("accuracy", "ci_low", "ci_high")
        )
        axes.fill_between(x_positions, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.plot(x_positions, mean, color=colour, marker=marker, markersize=3.5, linewidth=1.2)
        published_level = published_levels[fusion]
        point = (sizes.index(published_level.features), 100 * published_level.accuracy)
        axes.plot(*point, "D", color=colour, markersize=5, fillstyle="none")
    axes.set_xticks(range(len(sizes)), [str(size) for size in sizes], size=7)
    axes.set_xlabel("Number of features")
    axes.set_title(f"{classifier.upper()}, {dataset.label}")
    axes.grid(axis="y")


PAPER = Paper(PUBLISHED, iter_claims, build_tables, build_figures)
