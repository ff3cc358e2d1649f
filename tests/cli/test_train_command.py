"""The config and the lock of `genrelab train`, with a mock in place of the Snakemake run."""

import sys
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import product
from pathlib import Path
from threading import Event

import needs
import pytest
import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from genrelab.cli import train
from genrelab.cli.arguments import build_parser
from genrelab.errors import GenrelabError
from genrelab.studies.config.validation import load_default_config
from genrelab.studies.config.yaml_files import read_settings
from genrelab.studies.planning import grid
from genrelab.studies.planning.plan import Plan

DEFAULTS = load_default_config(needs.ROOT)
RUN_WORKFLOW = train._run_workflow
MODEL_FILE = Path("output/model/model.json")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(train, "format_study_summary", lambda *_: [])
    monkeypatch.setattr(train, "read_run_score", lambda *_: None)
    monkeypatch.setattr(train, "_run_workflow", write_model)
    for name in ("first", "second"):
        Path(name).mkdir()


def write_model(work_directory, options):
    model_file = work_directory / "results/collection/model/model.json"
    model_file.parent.mkdir(parents=True, exist_ok=True)
    model_file.write_text(Path(read_settings(work_directory / "train.yaml")["collection"]).name)
    return 0


def run_train(music, *arguments):
    return train.main(build_parser().parse_args(["train", music, "-o", "output", *arguments]))


def resolve_plan(config, *arguments):
    """Return what Snakemake would plan from the files and arguments of `train`."""
    Path("user.yaml").write_text(yaml.safe_dump(config))
    run_train("first", "--configfile=user.yaml", *arguments)
    update_config(config, read_settings(Path("output/.work/train.yaml")))
    update_config(
        config, parse_config([element for element in arguments if element.startswith("studies=")])
    )
    return Plan(DEFAULTS, config)


def resolve_study(config, *arguments):
    return resolve_plan(config, *arguments).config.studies["collection"]


def write_collection(name, genres):
    for genre, index in product(genres, range(6)):
        Path(name, genre).mkdir(exist_ok=True)
        Path(name, genre, f"{name}{index}.wav").touch()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--system", "SVM", "combined", "mlp", "svm"], ["svm", "combined", "mlp"]),
        (["--pretrained"], ["combined+pretrained", "combined"]),
    ],
)
def test_first_system_is_stored_and_compared_with_the_others(arguments, expected):
    write_collection("first", ["jazz", "pop"])
    plan = resolve_plan({"seed": 1}, *arguments)
    study = plan.config.studies["collection"]
    assert (study.model, list(study.systems)) == (expected[0], expected)
    pairs = {pair[2:4] for pair in grid.list_paired_comparisons(plan, "collection")}
    assert pairs >= {(expected[0], baseline) for baseline in expected[1:]}


def test_test_collection_adds_a_pair_and_keeps_the_headline():
    write_collection("first", ["jazz", "pop", "rock"])
    write_collection("second", ["Jazz", "Rock", "Soul"])
    plan = resolve_plan({"seed": 1}, "--test", "second", "--system", "svm", "mlp")
    assert set(grid.list_experiments(plan, "collection")) == {
        (dataset, system, protocol)
        for dataset, protocol in [("collection", "nested"), ("collection-to-test", "split")]
        for system in ("svm", "mlp")
    }
    assert grid.choose_headline_protocol(plan, "collection") == "nested"
    tracks = plan.get_dataset_corpus("collection-to-test").list_local_tracks()
    assert {(Path(track.path).parts[-3], track.split, track.genre) for track in tracks} == {
        (name, split, genre)
        for name, split in [("first", "train"), ("second", "test")]
        for genre in ("jazz", "rock")
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--system", "combind"], "--system: combind is not defined. Did you mean combined"),
        (["--test", "absent"], "absent.*does not exist"),
        (["--test", "second/../first"], "--test requires another collection"),
    ],
)
def test_invalid_argument_is_rejected(arguments, message):
    with pytest.raises(GenrelabError, match=message):
        run_train("first", *arguments)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"title": "Mine", "protocols": ["paper"]}, {"title": "Mine", "protocols": ("paper",)}),
        ({"papers": ["anglade2010"]}, {"papers": ("anglade2010",), "systems": ("combined",)}),
        ({"model": "svm"}, {"model": "svm", "systems": ("svm",)}),
        ({"systems": "svm, mlp"}, {"model": "svm", "systems": ("svm", "mlp")}),
        ({"systems": ["svm", "combined"]}, {"model": "combined", "systems": ("svm", "combined")}),
    ],
)
def test_study_overrides_are_applied(overrides, expected):
    study = resolve_study({"studies": {"collection": overrides}})
    assert {key: getattr(study, key) for key in expected} == expected


@pytest.mark.parametrize(("robustness", "expected"), [(None, ()), ({"pieces": 3}, ("combined",))])
def test_robustness_override_is_applied(robustness, expected):
    study = resolve_study({"studies": {"collection": {"robustness": robustness}}})
    assert study.robustness.systems == expected


def test_command_line_model_is_evaluated():
    study = resolve_study({"seed": 1}, "--config", "studies={collection: {model: svm}}")
    assert (study.model, study.systems, study.robustness.systems) == ("svm", ("svm",), ("svm",))


@pytest.mark.parametrize(
    ("config", "arguments", "key"),
    [
        ({"collection": "second"}, [], "collection"),
        ({"seed": 1}, ["--config", "collection=second"], "collection"),
        ({"studies": {"collection": {"model": None}}}, [], "model"),
        ({"studies": {"collection": {"model": "svm"}}}, ["--pretrained"], "model"),
        ({"studies": {"collection": {"systems": ["svm"]}}}, ["--pretrained"], "systems"),
        ({"studies": {"collection": {"systems": ["svm"]}}}, ["--system", "svm", "mlp"], "systems"),
        ({"studies": {"collection": {"also": []}}}, ["--test", "second"], "also"),
        ({"studies": {"collection": {"datasets": ["gtzan-to-emotify"]}}}, [], "source"),
        ({"studies": {"collection": {"copied_to": "elsewhere"}}}, [], "copied_to"),
        ({"studies": {"collection": {"datasets": ["gtzan"]}}}, [], "source"),
    ],
)
def test_setting_that_conflicts_with_the_arguments_is_rejected(config, arguments, key):
    with pytest.raises(GenrelabError, match=f"{key}=.* conflicts with"):
        resolve_study(config, *arguments)
    assert not Path("output").exists()


def test_concurrent_train_waits_and_keeps_the_other_model(monkeypatch):
    started, resumed = Event(), Event()

    def run_blocking_workflow(work_directory, options):
        started.set()
        assert resumed.wait(timeout=60)
        return write_model(work_directory, options)

    monkeypatch.setattr(train, "_run_workflow", run_blocking_workflow)
    with ThreadPoolExecutor(2) as executor:
        first = executor.submit(run_train, "first")
        assert started.wait(timeout=60)
        second = executor.submit(run_train, "second")
        wait([second], timeout=1)
        resumed.set()
    assert first.result() == 0
    with pytest.raises(GenrelabError, match=r"was trained on .*first"):
        second.result()
    with pytest.raises(GenrelabError, match=r"was trained on .*first"):
        run_train("second")
    assert MODEL_FILE.read_text() == "first"


def test_killed_workflow_is_reported(monkeypatch):
    command = [sys.executable, "-c", "import signal; signal.raise_signal(signal.SIGKILL)"]
    monkeypatch.setattr(train, "_run_workflow", RUN_WORKFLOW)
    monkeypatch.setattr(train, "build_snakemake_command", lambda arguments: command)
    with pytest.raises(GenrelabError, match="killed by signal 9"):
        run_train("first")


def test_failed_train_does_not_change_the_origin(monkeypatch):
    assert run_train("first") == 0
    with monkeypatch.context() as patch:
        patch.setattr(train, "_run_workflow", lambda *_: 1)
        assert run_train("second", "--force") == 1
    with pytest.raises(GenrelabError, match=r"was trained on .*first"):
        run_train("second")
    assert run_train("second", "--force") == 0
    assert MODEL_FILE.read_text() == "second"
