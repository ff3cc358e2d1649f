"""The summary at the end of a run: result paths, the score, and the next command."""

import csv
import json
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from genrelab.corpora import Corpus
from genrelab.storage.escaping import escape_message
from genrelab.studies.planning.plan import Plan


def format_run_summary(plan: Plan, start_ns: int) -> str:
    """Summarise the results that were written since `start_ns`."""
    results_directory = Path("results")
    lines: list[str] = []
    for study, definition in plan.config.studies.items():
        study_directory = results_directory / study
        if _is_modified(study_directory / "report.html", start_ns) and not definition.copied_to:
            lines += format_study_summary(
                study_directory, results_directory / "cache/studies" / study
            )
    scores_path = results_directory / "transcribers/scores.csv"
    if _is_modified(scores_path, start_ns):
        lines.append(f"\nThe transcribers' scores are in {scores_path.absolute()}.")
    return "\n".join(lines)


def _is_modified(path: Path, start_ns: int) -> bool:
    return path.exists() and path.stat().st_mtime_ns >= start_ns


def format_failure_summary(plan: Plan, start_ns: int) -> str:
    """Explain how to finish without the downloads that have failed since `start_ns`."""
    failed = [
        log_path.stem
        for log_path in sorted(Path("results/logs/download_source").glob("*.log"))
        if _is_modified(log_path, start_ns)
        and not Path(f"results/cache/locations/{log_path.stem}.json").exists()
    ]
    if not failed:
        return ""
    lines = [f"\nCould not obtain {', '.join(failed)}: see results/logs/download_source/."]
    lines.append("Everything else that was done is kept. Run the same command again, or add:")
    lines.append("  --config mirror=DIRECTORY  to use an unpacked copy (docs/data.md)")
    if blocked_datasets := [
        name for name in plan.config.datasets if _needs_download(plan, name, failed)
    ]:
        skip = ",".join(dict.fromkeys([*plan.config.skip, *blocked_datasets]))
        lines.append(f"  --config skip={skip}  to get the other data sets' results now")
    return "\n".join(lines)


def _needs_download(plan: Plan, dataset: str, downloads: Collection[str]) -> bool:
    if members := plan.config.datasets[dataset].members:
        return any(_needs_download(plan, member, downloads) for member in members)
    corpus = plan.config.datasets[dataset].corpus
    is_custom = corpus not in Corpus.list_built_in_names()
    # A built-in corpus need not be configured, so its class is used.
    component = plan.get_corpus(corpus) if is_custom else Corpus.get_built_in_class(corpus)
    return any(source.name in downloads for source in component.downloads)


def format_study_summary(
    directory: Path, aggregate_directory: Path, score_change: str = ""
) -> Iterator[str]:
    """Yield the lines of a study's summary, escaped for a terminal."""
    return map(escape_message, _format_study_summary(directory, aggregate_directory, score_change))


def _format_study_summary(
    directory: Path, aggregate_directory: Path, score_change: str
) -> Iterator[str]:
    study = json.loads((aggregate_directory / "study.json").read_bytes())
    path = directory.absolute()
    yield f"\nThe results of {directory.name} are in {path}: start with report.html."
    if study["rejected"]:
        yield f"Excluded files: {study['rejected']} (see rejected.csv)."
    for dataset, metadata in study["datasets"].items():
        if metadata["skipped"]:
            yield f"{dataset} was skipped: its results are reported as 'not run'."
        elif metadata["data"] in ("own", "lossy copy") and metadata["note"]:
            yield f"{metadata.get('collection_name', dataset)}: {metadata['note']}"
    yield from (f"Warning: {warning}" for warning in study["warnings"])
    for leak in study["leaks"]:
        yield f"WARNING: {leak}. Labels may be leaking, so the scores may be inflated."
    yield from _format_scores(directory / "scores.csv", study)
    if score_change:
        yield score_change
    if study["model"]:
        model = shlex.quote(str((directory / "model").absolute()))
        yield f"To classify more music:  genrelab classify --model {model} FILE_OR_DIRECTORY"
    if study["generated"]:
        yield "They describe generated music, and say nothing about the papers' claims."
        yield "To run on real data:  genrelab run --cores 8 paper"


def _format_scores(table: Path, study: dict[str, Any]) -> Iterator[str]:
    """Yield the model's score, or else each data set's best, under the headline protocol.

    A cross-corpus pair is reported under its fixed split.
    """
    systems, datasets = study["systems"], study["datasets"]
    with table.open(encoding="utf-8", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if row["protocol"] == study["headline"]
            or (
                datasets[row["dataset"]]["members"]
                and study["protocols"][row["protocol"]]["held_out"]
            )
        ]
    rows = [row for row in rows if not systems[row["system"]]["control"]]
    stored = [row for row in rows if systems[row["system"]]["stored"]]
    rows = sorted(stored or rows, key=lambda row: float(row["accuracy"]))
    for dataset, row in sorted({row["dataset"]: row for row in rows}.items()):
        subject = "The model" if stored else f"On {dataset} the best system, {row['system']},"
        if stored and (members := datasets[dataset]["members"]):
            subject = f"On {members[1]}, refitted to the shared genres, the model"
        accuracy, low, high, majority = (
            float(row[name]) for name in ("accuracy", "ci_low", "ci_high", "majority")
        )
        yield (
            f"{subject} has an accuracy of {accuracy:.1%} on {row['n']} tracks under the protocol "
            f"`{row['protocol']}` (95% interval {low:.0%} to {high:.0%}; "
            f"majority baseline {majority:.0%})."
        )
