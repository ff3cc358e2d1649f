import shutil
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

from runtime.job import Job, get_labelled_inputs, run_job

import pandas as pd

from genrelab.components.hashing import hash_library
from genrelab.corpora.scanning.artists import ArtistMerge
from genrelab.reporting.aggregation import aggregate_results, list_excerpts
from genrelab.storage.csv_files import write_csv


def group_input_paths(job: Job, name: str) -> list[list[Any]]:
    """Return one row for each distinct `keys` and `repeat` of the input: the keys, then paths."""
    groups = groupby(
        get_labelled_inputs(job, name), lambda item: (item[0]["keys"], item[0].get("repeat"))
    )
    return [[*keys, [file for _, file in files]] for (keys, _), files in groups]


def main(job: Job) -> None:
    settings = job.params.settings
    provenance = {"settings": settings["settings"], "code": hash_library()}
    parts = defaultdict(list, {name: group_input_paths(job, name) for name in settings["inputs"]})
    results, by_size = aggregate_results(parts, settings["pairs"], settings["study"], provenance)
    results.save(Path(job.output.findings))
    merges = pd.DataFrame(settings["merges"], columns=["dataset", *ArtistMerge._fields])
    write_csv(merges, Path(job.output.artists))
    write_csv(list_excerpts(parts), Path(job.output.excerpts))
    write_csv(results.rejected, Path(job.output.rejected))
    data = {name: metadata["data"] for name, metadata in results.study["datasets"].items()}
    tables = {name: getattr(results, name) for name in ("scores", "predictions", "comparisons")}
    for name, table in (tables | {"by_size": by_size}).items():
        write_csv(table.assign(data=table["dataset"].map(data)), Path(job.output[name]))

    rules_directory = Path(job.output.rules)
    rules_directory.mkdir()
    for dataset, system, (forest,) in parts["forests"]:
        for suffix in (".pl", ".txt"):
            shutil.copyfile(
                Path(forest, f"rules{suffix}"), rules_directory / f"{dataset}.{system}{suffix}"
            )


if __name__ == "__main__":
    run_job(main)
