"""genrelab compare"""

from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from genrelab.cli.run import get_workflow_directory
from genrelab.provenance.comparison import (
    Comparison,
    Difference,
    compare_results,
    format_difference,
    format_outcome,
)
from genrelab.provenance.reference import REFERENCE_DIRECTORY
from genrelab.storage.escaping import escape_control_characters

_MAX_TRACKS_LISTED = 10


def main(options: Namespace) -> int:
    comparison = compare_results(*map(_resolve_directory, (options.first, options.second)))
    print(*map(escape_control_characters, _format_comparison(comparison)), sep="\n")
    return 0 if comparison.is_identical else 1


def _resolve_directory(directory: Path) -> Path:
    """Resolve results/reference/STUDY to genrelab's own copy if the working directory has none."""
    built_in = get_workflow_directory() / directory
    if directory.parent == REFERENCE_DIRECTORY and not directory.exists() and built_in.is_dir():
        return built_in
    return directory


def _format_comparison(comparison: Comparison) -> Iterator[str]:
    yield format_outcome(comparison)
    sections = {
        "Experiments only in A": map(" ".join, comparison.only_first),
        "Experiments only in B": map(" ".join, comparison.only_second),
        "Predictions that differ": (
            f"{' '.join(experiment)}: {differing:,} of {total:,}"
            for experiment, (differing, total) in comparison.counts.items()
            if differing
        ),
        "Accuracy (A -> B)": map(format_difference, comparison.scores),
        "Verdicts (A -> B)": map(format_difference, comparison.verdicts),
        "config.yaml (A -> B)": map(format_difference, comparison.settings),
        "provenance.json (A -> B)": _format_provenance(comparison.provenance),
    }
    for title, entries in sections.items():
        if lines := [f"  {entry}" for entry in entries]:
            yield from ("", title, *lines)


def _format_provenance(differences: list[Difference]) -> Iterator[str]:
    """Limit the list of each data set's tracks, which all differ for another copy of the audio."""
    for keys, group in groupby(differences, lambda difference: difference.keys[:3]):
        lines = list(map(format_difference, group))
        yield from lines[:_MAX_TRACKS_LISTED]
        if len(lines) > _MAX_TRACKS_LISTED:
            yield f"{'.'.join(keys)}: {len(lines) - _MAX_TRACKS_LISTED:,} more differ"
