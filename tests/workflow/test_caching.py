"""Jobs rerun exactly when their outputs could differ, and results do not depend on sharding."""

import os
import shutil

import needs
import pandas as pd
import pytest
from small_study import DATASET, SCORES, Workspace, assert_same_results, read_stage_rows
from snakemake_runs import count_jobs_by_rule, read_result_table, run_command

from genrelab.audio import load_audio, write_audio
from genrelab.corpora.ismir04 import Ismir04
from genrelab.corpora.manifest.tables import read_shards
from genrelab.evaluation.classifiers.trees import Trees
from genrelab.evaluation.protocols.split import SplitProtocol
from genrelab.extractors.tonality import TonalityExtractor
from genrelab.systems.transfer import TransferSystem

DOWNSTREAM_RULES = {"cross_validate", "gather_findings"}
# The small study has three extractors.
JOBS_PER_SHARD = {"list_shard": 1, "inspect_recordings": 1, "extract_features": 3}


@pytest.fixture
def checkout(tmp_path):
    """A copy of the repository, whose files are newer than any result."""
    root = tmp_path / "checkout"
    for name in ("rules", "profiles", "envs", "studies", "workflow_scripts"):
        shutil.copytree(
            needs.ROOT / name,
            root / name,
            copy_function=shutil.copyfile,
            ignore=shutil.ignore_patterns("__pycache__"),
        )
    for name in ("Snakefile", "config.yaml"):
        shutil.copyfile(needs.ROOT / name, root / name)
    return root


def count_pending_jobs(checkout, workspace):
    command = workspace.build_command("--dry-run", SCORES, snakefile=checkout / "Snakefile")
    python_path = {"PYTHONPATH": str(checkout / "workflow_scripts")}
    return count_jobs_by_rule(run_command(command, env=os.environ | python_path))


def test_second_run_does_nothing(workspace_copy):
    assert "Nothing to be done" in workspace_copy.run(SCORES)


def test_fresh_checkout_and_comment_rerun_nothing(base_workspace, checkout):
    with (checkout / "workflow_scripts/genrelab/audio.py").open("a") as module:
        module.write("# A comment\n")
    assert not count_pending_jobs(checkout, base_workspace)


def test_new_components_rerun_nothing(base_workspace, checkout):
    for base_class in (Ismir04, TonalityExtractor, Trees, TransferSystem, SplitProtocol):
        module, name = base_class.__module__, base_class.__name__
        directory = checkout.joinpath("workflow_scripts", *module.split(".")[:-1])
        code = f"from {module} import {name}\nclass Added({name}): ..."
        (directory / "added.py").write_text(code)
    (checkout / "studies/added.yaml").write_text("systems: {added: {like: svm, features: added}}")
    assert not count_pending_jobs(checkout, base_workspace)


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("separation/grams.py", {"extract_features", "illustrate_stage"}),
        ("ilp/tilde.py", {"grow_forest"}),
    ],
)
def test_changed_module_reruns_only_importers(base_workspace, checkout, module, rules):
    with (checkout / "workflow_scripts/genrelab" / module).open("a") as code:
        code.write("CHANGED = True\n")
    assert count_pending_jobs(checkout, base_workspace).keys() == rules | DOWNSTREAM_RULES


@pytest.mark.parametrize(
    ("overrides", "jobs"),
    [
        (
            {"separation": {"sparseness": 0.1}},
            {"extract_features": 1, "illustrate_stage": 1, "cross_validate": 1},
        ),
        ({"forest": {"trees": 4}}, {"grow_forest": 1, "cross_validate": 2}),
        ({"classifiers": {"svm": {"cost": 2}}}, {"cross_validate": 1}),
    ],
)
def test_changed_setting_reruns_only_dependents(base_workspace, overrides, jobs):
    assert base_workspace.count_pending_jobs(**overrides) == jobs | {"gather_findings": 1}


def test_unused_setting_reruns_nothing(base_workspace):
    assert not base_workspace.count_pending_jobs(classifiers={"mlp": {"epochs": 5}})


def test_missing_metadata_reruns_jobs(workspace_copy):
    shutil.rmtree(workspace_copy.directory / ".snakemake")
    assert workspace_copy.count_pending_jobs().keys() >= JOBS_PER_SHARD.keys()


def test_second_study_reuses_cache(base_workspace):
    pending = base_workspace.count_pending_jobs("results/other/scores.csv")
    assert pending == {"cross_validate": 1, "export_folds": 1, "gather_findings": 1}


@pytest.fixture(scope="module")
def sharded(base_workspace, tmp_path_factory):
    """The same music, in a directory that a test may change, on two cores in seven shards."""
    root = tmp_path_factory.mktemp("sharded")
    workspace = Workspace(
        root / "work", shutil.copytree(base_workspace.music, root / "music"), shards=7
    )
    workspace.run(SCORES)
    return workspace


def test_results_depend_on_neither_cores_nor_shards(sharded, base_workspace):
    assert len(list(sharded.directory.glob("results/cache/corpora/collection/tracks/*"))) > 5
    assert_same_results(sharded.directory, base_workspace.directory)
    for name in ("scores", "predictions"):
        pd.testing.assert_frame_equal(
            read_result_table(sharded.directory, "small", name),
            read_result_table(base_workspace.directory, "small", name),
        )


def read_separation_seconds(workspace):
    """Return the measured CPU time of each track, which differs whenever it is recomputed."""
    stage = workspace.directory / "results/cache/corpora/collection/features/csc/default"
    return read_shards(stage.glob("*.parquet")).set_index("track")["cpu_seconds"]


def test_track_change_recomputes_only_that_track(sharded, base_workspace):
    music, features = sharded.music, "results/cache/corpora/collection/features/descriptors/default"
    before = read_stage_rows(sharded.directory / features).set_index("track")
    separation_seconds = read_separation_seconds(sharded)
    reversed_samples = load_audio(music / "pop/0.flac")[::-1].copy()

    def apply_change_and_run(change):
        change()
        jobs = count_jobs_by_rule(sharded.run(SCORES))
        assert jobs["cross_validate"] == 3
        assert all(jobs[rule] <= max_count for rule, max_count in JOBS_PER_SHARD.items()), jobs
        tracks = set(pd.read_parquet(sharded.directory / DATASET / "tracks.parquet")["track"])
        assert tracks == set(read_result_table(sharded.directory, "small", "predictions")["track"])
        return tracks

    assert "pop/new.flac" in apply_change_and_run(
        lambda: write_audio(music / "pop/new.flac", reversed_samples)
    )
    assert "pop/new.flac" not in apply_change_and_run((music / "pop/new.flac").unlink)
    assert_same_results(sharded.directory, base_workspace.directory)
    apply_change_and_run(lambda: write_audio(music / "pop/0.flac", reversed_samples))
    after = read_stage_rows(sharded.directory / features).set_index("track").loc[before.index]
    assert list(before.index[(before != after).any(axis=1)]) == ["pop/0.flac"]
    is_recomputed = read_separation_seconds(sharded) != separation_seconds
    assert list(is_recomputed.index[is_recomputed]) == ["pop/0.flac"]
