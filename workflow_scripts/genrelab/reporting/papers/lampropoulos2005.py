"""Claims, tables and figures of Lampropoulos et al. 2005, with added significance tests."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from genrelab.reporting import formatting
from genrelab.reporting.claims import Claim, ClaimType, gains, levels
from genrelab.reporting.datasets import (
    GENERATED_DATA,
    ORIGINAL_DATA,
    SUBSTITUTE_DATA,
    USER_DATA,
    ReportedDataset,
)
from genrelab.reporting.paper import Paper
from genrelab.reporting.plots.examples import build_example_notes
from genrelab.reporting.plots.plot import BLUE, GREEN, GREY, ORANGE, Plot
from genrelab.reporting.published import published_beside
from genrelab.reporting.results import ResultsIndex
from genrelab.reporting.tabular import accuracy, confusion, differences
from genrelab.reporting.tabular.table import Table, TableBlock, make_number_column, make_text_column

PUBLISHED = published_beside(__file__)
_GREEK = PUBLISHED.corpora["greek"]
_SUBSTITUTE_ROLES = ("gtzan4", "ismir04")
_PRIVATE_DATA_NOTE = "The paper's Greek songs are private, so accuracies are not comparable."
_CLASSIFIERS = ("nn", "mlp4", "mlp10")
_CONTROLS = ("bands-mlp10", "hpss-mlp10")
_THREE_SEGMENT_SYSTEMS = ("csc3", *(f"csc3-{kind}" for kind in _CLASSIFIERS))
_MIN_FULL_TRACK_SECONDS = 60
"""A shorter excerpt has no distinct beginning, middle and end for three segments to sample."""
_SPEED_UP = ClaimType(
    "speed-up",
    "The speed-up is the percentage of CPU time saved.",
    lambda saved: f"{formatting.format_points(saved)}%",
    formatting.format_points,
)


def _get_audio_datasets(results: ResultsIndex) -> list[ReportedDataset]:
    """Return the datasets that represent the Greek songs: those with the paper's systems."""
    paper_systems = {
        name
        for name, metadata in results.study["systems"].items()
        if metadata["stem"] in _GREEK.levels
    }
    names = [
        name
        for name, metadata in results.study["datasets"].items()
        if paper_systems.intersection(results.list_systems(results.get_dataset(name)))
        or (metadata["skipped"] and metadata["role"] in _SUBSTITUTE_ROLES)
    ]
    datasets = results.in_place_of(
        PUBLISHED, "greek", names or results.list_collections() or _SUBSTITUTE_ROLES[:1]
    )
    return sorted(map(_mark_substitute_data, datasets), key=lambda dataset: not dataset.was_run)


def _mark_substitute_data(dataset: ReportedDataset) -> ReportedDataset:
    """Relabel `dataset` as a substitute unless it is user, generated or the Greek data."""
    greek_genres = {genre.casefold() for genre in _GREEK.confusions["csc-mlp4"].genres}
    if not dataset.was_run or dataset.data in (USER_DATA, GENERATED_DATA):
        return dataset
    if (
        dataset.data == ORIGINAL_DATA
        and {genre.casefold() for genre in dataset.genres} == greek_genres
    ):
        return dataset
    note = "" if dataset.data == ORIGINAL_DATA else dataset.note
    return replace(dataset, data=SUBSTITUTE_DATA, note=f"{note} {_PRIVATE_DATA_NOTE}".strip())


def _describe_short_duration(dataset: ReportedDataset, system: str = "csc3") -> str:
    """Return why the tracks are too short to test `system`, or "" if they are not."""
    duration = dataset.median_seconds
    if (
        system not in _THREE_SEGMENT_SYSTEMS
        or duration is None
        or duration >= _MIN_FULL_TRACK_SECONDS
    ):
        return ""
    return (
        "The three-segment claim is about full tracks, "
        f"and the median recording lasts {duration:.0f} s."
    )


def iter_claims(results: ResultsIndex) -> Iterator[Claim]:
    for dataset in _get_audio_datasets(results):
        yield from gains(results, dataset, _describe_short_duration)
        yield _evaluate_speed_up_claim(results, dataset)
        yield from levels(results, dataset, comparable=dataset.data == ORIGINAL_DATA)


def _evaluate_speed_up_claim(results: ResultsIndex, dataset: ReportedDataset) -> Claim:
    """Evaluate the CPU time saved as a gain; the paper gives no value, so zero is used."""
    text = "Three segments are faster to separate than the full track"
    claim = Claim(
        _SPEED_UP,
        text,
        dataset,
        "csc3",
        "csc",
        untestable_reason=_describe_short_duration(dataset),
        required_systems=("csc3-nn", "csc-nn"),
    )
    timings = results.study_results.separation
    timings = timings[timings["dataset"] == dataset.name]
    paired = timings[timings["method"] == "csc"].merge(
        timings[timings["method"] == "csc3"], on="track"
    )
    if len(paired) < 2:
        return claim
    full_seconds, segment_seconds = paired[["seconds_x", "seconds_y"]].to_numpy(float).T
    ratio = segment_seconds.sum() / full_seconds.sum()
    # The standard error of a ratio of paired sums, by the delta method.
    standard_error = (segment_seconds - ratio * full_seconds).std(ddof=1) / (
        full_seconds.mean() * len(full_seconds) ** 0.5
    )
    saved = 1 - ratio
    interval = {"ci_low": saved - 1.96 * standard_error, "ci_high": saved + 1.96 * standard_error}
    return claim.with_comparison({"difference": saved, **interval})


def build_tables(results: ResultsIndex) -> list[Table]:
    datasets = _get_audio_datasets(results)
    duration_notes = [
        f"The recordings of {dataset.title} are too short to test the three-segment claim."
        for dataset in datasets
        if _describe_short_duration(dataset)
    ]

    def build_accuracy_table(
        number: int, description: str, methods: tuple[str, str], notes: list[str]
    ) -> Table:
        systems = [f"{method}-{classifier}" for classifier in _CLASSIFIERS for method in methods]
        blocks = [
            accuracy.build_published_comparison(results, dataset, systems) for dataset in datasets
        ]
        title = f"Table {number}. Accuracy {description}"
        return Table(f"table{number}", title, blocks, [accuracy.UNITS_NOTE, *notes])

    def build_confusion_table(
        number: int, description: str, system: str, notes: list[str]
    ) -> Table:
        table = confusion.build_published_confusion_table(
            results, number, f"MLP 4 {description}", datasets, system
        )
        return replace(table, explanations=[*table.explanations, *notes])

    return [
        build_accuracy_table(1, "without and with separation", ("mixture", "csc"), []),
        build_accuracy_table(
            2, "with the full track or three segments separated", ("csc", "csc3"), duration_notes
        ),
        build_confusion_table(3, "without separation", "mixture-mlp4", []),
        build_confusion_table(4, "with separation of the full track", "csc-mlp4", []),
        build_confusion_table(5, "with separation of three segments", "csc3-mlp4", duration_notes),
        Table(
            "timing",
            "CPU time of each separation method",
            [_build_timing_block(results, dataset) for dataset in datasets],
            [
                "A run separates one track with one seed. Times are in seconds. A run is capped "
                "if it reached the maximum iteration count."
            ],
        ),
        Table(
            "mcnemar",
            "McNemar's tests of the claimed gains, which the paper does not test",
            [block for dataset in datasets for block in _build_mcnemar_blocks(results, dataset)],
            [
                differences.UNITS_NOTE,
                differences.MCNEMAR_NOTE,
                "A row for all repeats has the paired t-test that matches the interval, before "
                "and after Holm's correction.",
                *duration_notes,
            ],
        ),
        Table(
            "separation_controls",
            "Controls: three fixed frequency bands, and harmonic-percussive separation",
            [block for dataset in datasets for block in _build_control_blocks(results, dataset)],
            [
                "A gain that the controls also reach is not specific to sparse coding.",
                accuracy.UNITS_NOTE,
                differences.UNITS_NOTE,
            ],
        ),
    ]


def _build_timing_block(results: ResultsIndex, dataset: ReportedDataset) -> TableBlock:
    timings = results.study_results.separation
    rows = []
    for method, runs in timings[timings["dataset"] == dataset.name].groupby(
        "method", observed=True
    ):
        row = {
            "method": method,
            "tracks": runs["track"].nunique(),
            "runs": len(runs),
            "median_seconds": runs["seconds"].median(),
            "total_seconds": runs["seconds"].sum(),
        }
        if runs["iterations"].max() > 0:
            row |= {"iterations": runs["iterations"].median(), "capped": runs["capped"].mean()}
        rows.append(row)
    columns = [
        make_text_column("Method", "method"),
        make_number_column("Tracks", "tracks"),
        make_number_column("Runs", "runs"),
        make_number_column("Median time", "median_seconds", formatting.format_seconds),
        make_number_column("Total time", "total_seconds", formatting.format_seconds),
        make_number_column("Median iterations", "iterations"),
        make_number_column("Capped (%)", "capped", formatting.format_percent),
    ]
    return TableBlock(dataset.label, dataset, columns, rows)


def _build_mcnemar_blocks(results: ResultsIndex, dataset: ReportedDataset) -> Iterator[TableBlock]:
    """Yield a block per claim, with a row for each classifier and repeat."""
    protocol = results.get_verdict_protocol(dataset)
    columns = [
        *differences.PAIR_COLUMNS,
        differences.REPEAT_COLUMN,
        differences.PUBLISHED_GAIN_COLUMN,
        differences.DIFFERENCE_COLUMNS[0],
        *differences.DISAGREEMENT_COLUMNS,
        differences.MCNEMAR_COLUMN,
        differences.P_VALUE_COLUMN,
        differences.HOLM_COLUMN,
    ]
    csv_keys = [key for column in columns for key in column.keys if key != "repeat"]
    for claim, claimed_gains in groupby(_GREEK.gains, lambda gain: gain.claim.partition(" (")[0]):
        pairs = [(gain.system, gain.baseline) for gain in claimed_gains]
        comparisons = differences.build_comparison_rows(results, dataset, pairs, [protocol])
        rows = []
        for comparison in comparisons:
            if "n" not in comparison:
                rows.append(comparison)
                continue
            repeats = differences.expand_repeats(results, dataset, comparison)
            rows += [row | {"difference_p": None} for row in repeats]
            first_repeat_keys = ("only_system", "only_baseline", "mcnemar_p")
            totals = {"repeat": "all", "bold": "difference", **dict.fromkeys(first_repeat_keys)}
            rows.append(comparison | totals)
        records = differences.build_repeat_records(
            results, dataset, comparisons, [*csv_keys, "mcnemar_p_holm"]
        )
        caption = f"{claim}: {dataset.heading}; {protocol} protocol"
        yield TableBlock(caption, dataset, columns, rows, records=records)


def _build_control_blocks(results: ResultsIndex, dataset: ReportedDataset) -> list[TableBlock]:
    systems = ("mixture-mlp10", *_CONTROLS, "csc-mlp10")
    pairs = [(control, "mixture-mlp10") for control in _CONTROLS]
    pairs += [("csc-mlp10", control) for control in _CONTROLS]
    return differences.build_accuracy_and_gain_blocks(results, dataset, systems, pairs)


def build_figures(results: ResultsIndex) -> list[Plot]:
    example = results.study_results.examples.get("separation") or {}
    notes = build_example_notes(results, example)

    def build_sources_plot(number: int, source_count: int) -> Plot:
        envelopes = example.get("sources", {}).get(str(source_count))
        return Plot(
            f"figure{number}",
            f"Figure {number}. Separation into {source_count} sources",
            "The panels show the peak amplitude of a recording and of each source, on one scale.",
            notes,
            partial(_draw_sources, example, envelopes) if envelopes else None,
            0.4 + 0.85 * (source_count + 1),
        )

    segments_plot = Plot(
        "figure2",
        "Figure 2. The three segments of the signal",
        "The three-segment variant separates each shaded segment independently.",
        notes,
        partial(_draw_segments, example) if example else None,
        1.7,
    )
    return [build_sources_plot(1, 2), segments_plot, build_sources_plot(3, 3)]


def _draw_envelope(axes: Axes, peaks: list[float], seconds: float, colour: str) -> None:
    times = (np.arange(len(peaks)) + 0.5) * seconds / len(peaks)
    axes.fill_between(times, np.negative(peaks), peaks, color=colour, linewidth=0)
    axes.set_xlim(0, seconds)


def _draw_sources(example: dict[str, Any], envelopes: list[list[float]], figure: Figure) -> None:
    panels = figure.subplots(len(envelopes) + 1, sharex=True, sharey=True)
    signals = zip(
        panels, [example["mixture"], *envelopes], (GREY, BLUE, ORANGE, GREEN), strict=False
    )
    for index, (axes, peaks, colour) in enumerate(signals):
        _draw_envelope(axes, peaks, example["seconds"], colour)
        axes.set_ylabel(f"Source {index}" if index else "Mixture")
    panels[-1].set_xlabel("Time (s)")


def _draw_segments(example: dict[str, Any], figure: Figure) -> None:
    axes = figure.subplots()
    _draw_envelope(axes, example["mixture"], example["seconds"], GREY)
    label_transform = axes.get_xaxis_transform()
    for index, (start, end) in enumerate(example["parts"], 1):
        axes.axvspan(start, end, color=BLUE, alpha=0.2, linewidth=0)
        axes.text(
            (start + end) / 2, 1.03, f"Segment {index}", transform=label_transform, ha="center"
        )
    axes.set(xlabel="Time (s)", ylabel="Amplitude")


PAPER = Paper(PUBLISHED, iter_claims, build_tables, build_figures)
