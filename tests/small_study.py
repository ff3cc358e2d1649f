"""The smallest study that runs every analysis stage, for tests of the workflow's execution."""

import hashlib
import shutil

import needs
import pandas as pd
from snakemake_runs import build_snakemake_command, count_jobs_by_rule, run_command, write_config

from genrelab.audio import write_audio
from genrelab.corpora.demo.generation import write_demo_recordings
from genrelab.corpora.demo.settings import DemoSettings
from genrelab.evaluation.feature_files import read_feature_file
from genrelab.studies.config.validation import merge_configs
from genrelab.synthesis.rendering import render_midi

SYSTEMS = ["svm+harmony", "harmony-own", "csc-nn"]
CONFIG = {
    "admission": {"min_pieces": 4},
    "selection": {"sizes": [5]},
    "folds": {name: {"folds": 2} for name in ("harmony", "separation")},
    "fusion": {"cross_fitting_folds": 2},
    "studies": {
        "small": {"datasets": ["collection"], "systems": SYSTEMS, "protocols": ["nested"]},
        "other": {
            "datasets": ["collection"],
            "systems": ["svm", "csc-nn"],
            "protocols": ["nested"],
        },
    },
}
SCORES = "results/small/scores.csv"
DATASET = "results/cache/datasets/collection"


def write_music(directory):
    """Write six generated tracks for each of three genres to `directory`."""
    settings = DemoSettings(clips_per_genre=6, clip_seconds=3)
    tracks = write_demo_recordings(directory.parent / "midi", "demo-clips", settings, seed=0)
    for genre, rows in tracks.groupby("genre"):
        (directory / genre).mkdir(parents=True)
        for number, path in enumerate(rows["path"]):
            write_audio(directory / genre / f"{number}.flac", render_midi(path))


def get_prediction_path(system):
    return f"{DATASET}/predictions/nested/{system}.parquet"


class Workspace:
    """A Snakemake working directory and the music collection that it studies."""

    def __init__(self, directory, music, **overrides):
        self.directory, self.music = directory, music
        self.config = merge_configs(CONFIG, {"collection": str(music), **overrides})

    def build_command(self, *arguments, snakefile=needs.ROOT / "Snakefile", **overrides):
        config = write_config(self.directory, merge_configs(self.config, overrides))
        path_options = [f"--configfile={config}", f"--directory={self.directory}"]
        return build_snakemake_command(f"--snakefile={snakefile}", *path_options, *arguments)

    def run(self, *arguments, succeeds=True, **overrides):
        return run_command(self.build_command(*arguments, **overrides), succeeds)

    def count_pending_jobs(self, target=SCORES, **overrides):
        """Count the jobs that a run would start, by rule."""
        return count_jobs_by_rule(self.run("--dry-run", target, **overrides))

    def copy(self, directory):
        shutil.copytree(self.directory, directory)
        return Workspace(directory, self.music, **self.config)


def assert_same_results(directory, expected_directory, systems=SYSTEMS):
    """Assert that two working directories have equal predictions, features and chords."""
    for system in systems:
        actual = pd.read_parquet(directory / get_prediction_path(system))
        expected = pd.read_parquet(expected_directory / get_prediction_path(system))
        pd.testing.assert_frame_equal(actual, expected)
    stages = {
        shard.parent for shard in directory.glob("results/cache/corpora/collection/*/**/default/*")
    }
    assert len(stages) >= 2
    for stage in stages:
        expected = read_stage_rows(expected_directory / stage.relative_to(directory))
        pd.testing.assert_frame_equal(read_stage_rows(stage), expected, check_exact=True)


def read_stage_rows(stage):
    tables = [table for table in map(read_feature_file, stage.glob("*.parquet")) if len(table)]
    rows = pd.concat(tables).sort_values("track", ignore_index=True)
    return rows.drop(columns="cpu_seconds", errors="ignore")


def take_snapshot(directory):
    """Return the modification time and checksum of every file, by relative path."""
    return {
        path.relative_to(directory): (
            path.stat().st_mtime_ns,
            hashlib.sha256(path.read_bytes()).digest(),
        )
        for path in directory.rglob("*")
        if path.is_file()
    }
