"""The command `genrelab train`.

The workflow runs in a hidden subdirectory of the output, which keeps its cache for the next run.
The results are then copied out.
"""

import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import yaml
from joblib import cpu_count

from genrelab.cli.messages import format_path
from genrelab.cli.run import PROGRESS_BAR_FLAG, build_snakemake_command
from genrelab.cli.train_config import (
    STUDY,
    build_config,
    get_collection_name,
    resolve_collection_path,
)
from genrelab.errors import GenrelabError
from genrelab.storage.locks import acquire_lock
from genrelab.storage.manifest import OutputManifest
from genrelab.studies.model_origin import require_same_origin, write_origin
from genrelab.studies.planning.summary import format_study_summary
from genrelab.studies.score_change import read_run_score, record_score

WORK_DIRECTORY = ".work"
_MAIN_RESULTS = ("report.html", "scores.csv", "model/model.json", "model/arrays.npz")


def main(options: Namespace) -> int:
    music = resolve_collection_path(options.music)
    output = options.output or Path("results", get_collection_name(music))
    config = build_config(music, output, options)
    work_directory = output.absolute() / WORK_DIRECTORY
    work_directory.mkdir(parents=True, exist_ok=True)
    # The workflow's own lock covers neither train.yaml nor the files in `output`.
    with acquire_lock(
        work_directory / "train.lock", f"Waiting for another run in {format_path(output)} to end."
    ):
        require_same_origin(output, music, force=options.force)
        manifest = OutputManifest(output, force=options.force)
        for name in _MAIN_RESULTS:  # Fail before the long run.
            manifest.require_writable(name)
        (work_directory / "train.yaml").write_text(yaml.safe_dump(config))
        if status := _run_workflow(work_directory, options):
            return status
        write_origin(output, music, force=options.force)
        results_directory = work_directory / "results" / STUDY
        aggregate_directory = work_directory / "results/cache/studies" / STUDY
        manifest.sync_directory(results_directory)
        score_change = record_score(
            read_run_score(results_directory, aggregate_directory), work_directory / "score.json"
        )
        summary = format_study_summary(output, aggregate_directory, score_change)
        print(*summary, sep="\n", file=sys.stderr)
    return 0


def _run_workflow(work_directory: Path, options: Namespace) -> int:
    """Run with --force, since no file in `work_directory` is the user's."""
    user_config_files = [options.configfile.absolute()] if options.configfile else []
    arguments = [STUDY, "--force", PROGRESS_BAR_FLAG, f"--directory={work_directory}"]
    arguments += [f"--cores={options.cores or cpu_count()}"]
    arguments += ["--configfile", *map(str, [*user_config_files, work_directory / "train.yaml"])]
    # train.yaml has the absolute form of `collection`.
    assignments = [item for item in options.config if not item.startswith("collection=")]
    if assignments:
        arguments += ["--config", *assignments]
    with subprocess.Popen(build_snakemake_command(arguments)) as snakemake:
        # SIGINT reaches the process group, but SIGTERM must be forwarded.
        previous_handler = signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
        try:
            if (status := snakemake.wait()) < 0:
                raise GenrelabError(
                    f"The workflow was killed by signal {-status}. Run the same command to resume."
                )
            return int(status != 0)
        except KeyboardInterrupt:
            snakemake.wait()
            raise
        finally:
            signal.signal(signal.SIGTERM, previous_handler)
