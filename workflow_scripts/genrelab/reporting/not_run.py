"""Notes that say why a table's results were not run, and how to run them."""

from collections.abc import Iterable

from genrelab.reporting.datasets import ReportedDataset
from genrelab.reporting.formatting import format_list
from genrelab.reporting.results import ResultRow, ResultsIndex

_MAX_NAMED_SYSTEMS = 6


def list_required_systems(row: ResultRow) -> list[str]:
    """Return the systems that a study must include to compute a claim's or a table's `row`."""
    names = row.get("required_systems") or (row.get("system"), row.get("baseline"))
    return [name for name in names if name]


def explain_not_run(
    results: ResultsIndex, dataset: ReportedDataset, systems: Iterable[str] = ()
) -> str:
    """Explain why results of `systems` on `dataset` are missing, and name the setting to change."""
    section = f"studies.{results.study['name']}"
    metadata = results.study["datasets"].get(dataset.name)
    if metadata is None:
        return (
            f"Results on {dataset.name} were not run because this study has no such data set. To "
            f"run them, add a data set with the role {dataset.name} to {section}.datasets."
        )
    if metadata["skipped"]:
        return (
            f"Results on {dataset.name} were not run because the setting “skip” lists it or its "
            "chord charts. To run them, remove that entry from “skip”."
        )
    missing = [name for name in dict.fromkeys(systems) if name not in results.list_systems(dataset)]
    if missing:
        return (
            f"On {dataset.title}, this study does not include "
            f"{format_list(missing, _MAX_NAMED_SYSTEMS)}. To run what is missing, add it to "
            f"{section}.systems; a harmony forest also needs the data set's “charts”."
        )
    return (
        f"On {dataset.title}, a result marked “not run” is an experiment that this study does not "
        f"include. To run it, add its system and protocol to {section}.also, and its baseline to "
        "the system's “against”."
    )
