"""The commands of docs/tutorial.md, on the smallest valid collection of generated music."""

import csv
import io
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import needs
import numpy as np
import pandas as pd
import pytest
from snakemake_runs import run_command, write_config

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import load_audio, write_audio
from genrelab.cli.classify import split_into_windows
from genrelab.cli.explanation import format_evidence
from genrelab.cli.main import main
from genrelab.combination.kernels import FeatureGroup
from genrelab.corpora.demo.generation import write_demo_recordings
from genrelab.corpora.demo.settings import DemoSettings
from genrelab.synthesis.rendering import render_midi

GENRELAB = [sys.executable, "-m", "genrelab"]
MUSIC, RESULTS = Path("my {music}"), Path("results/my {music}")
CLIP_SECONDS = 6


def read_tutorial_commands():
    """Return each command's arguments, with `music` replaced by a name that needs quoting."""
    blocks = re.findall(r"```sh\n(.*?)```", (needs.ROOT / "docs/tutorial.md").read_text(), re.S)
    lines = "".join(blocks).splitlines()
    return [[word.replace("music", MUSIC.name) for word in shlex.split(line)[1:]] for line in lines]


def run_in_terminal(directory, *arguments):
    """Run genrelab in a pseudo-terminal, and return its exit status and output."""
    master_fd, slave_fd = pty.openpty()
    termios.tcsetwinsize(slave_fd, (24, 100))
    with subprocess.Popen(
        [*GENRELAB, *arguments], cwd=directory, stdout=slave_fd, stderr=slave_fd
    ) as run:
        os.close(slave_fd)
        output = b""
        with suppress(OSError):
            while chunk := os.read(master_fd, 4096):
                output += chunk
    os.close(master_fd)
    return run.returncode, output.decode()


@pytest.fixture(scope="module")
def training_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("train")
    settings = DemoSettings(clips_per_genre=5, clip_seconds=CLIP_SECONDS)
    tracks = write_demo_recordings(directory / "midi", "demo-clips", settings, seed=0)
    for genre, rows in tracks[tracks["genre"] != "jazz"].groupby("genre"):
        (directory / MUSIC / genre).mkdir(parents=True)
        for index, path in enumerate(rows["path"]):
            samples = render_midi(path)[: CLIP_SECONDS * SAMPLE_RATE]
            write_audio(directory / MUSIC / genre / f"{index}.flac", samples)
    (directory / RESULTS / "model").mkdir(parents=True)
    (directory / RESULTS / "model/notes.txt").write_text("mine")
    config, train = write_config(directory, {}), read_tutorial_commands()[0]
    status, output = run_in_terminal(directory, *train, "--cores=2", f"--configfile={config}")
    assert status == 0, output
    return directory, output


@pytest.fixture
def training_directory(training_run, monkeypatch):
    monkeypatch.chdir(training_run[0])


def run_classify(capsys, *arguments):
    assert main(["classify", "--model", *map(str, (RESULTS / "model", *arguments))]) == 0
    return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


def test_train_prints_progress_bar_score_and_classify_command(training_run, training_directory):
    _, output = training_run
    assert re.search(r"\d+/\d+ steps, \d\d:\d\d elapsed, about \d\d:\d\d left", output)
    assert "rule " not in output
    scores = pd.read_csv(RESULTS / "scores.csv")
    assert set(scores["system"]) == {"combined"}
    assert f"{scores['accuracy'].item():.1%} on 10 tracks" in output
    command = shlex.split(output.splitlines()[-1].partition(":")[2])
    assert command[:3] == ["genrelab", "classify", "--model"]
    assert Path(command[3]).samefile(RESULTS / "model")
    assert (RESULTS / "model/notes.txt").read_text() == "mine"
    (log,) = (RESULTS / ".work/.snakemake/log").iterdir()
    assert "rule train_model:" in log.read_text()


def test_remaining_tutorial_commands(training_directory, capsys):
    write_audio("new.wav", load_audio(MUSIC / "pop/0.flac"))
    outputs = []
    for arguments in read_tutorial_commands()[1:]:
        assert main(arguments) == 0, arguments
        outputs.append(list(csv.DictReader(io.StringIO(capsys.readouterr().out))))
    (plain,), (explained,), _, matches = outputs
    assert plain["genre"] == explained["genre"] == "pop"
    assert explained["runner_up"] == "classical"
    assert len(list(Path("harmony").rglob("*.lab"))) == 10
    assert matches
    assert all(len(row["chords"].split()) == 2 for row in matches)


def test_pretrained_model_includes_musicnn(training_directory, capsys, monkeypatch):
    needs.require_package("torch")
    monkeypatch.setenv("GENRELAB_MIRROR", str(needs.require_shared_path("data")))
    run_command(
        [*GENRELAB, "train", MUSIC, "--pretrained", "-o", "tagged", "--configfile=small.yaml"]
    )
    assert set(pd.read_csv("tagged/scores.csv")["system"]) == {"combined+pretrained", "combined"}
    assert (
        "musicnn-wideband" in json.loads(Path("tagged/model/model.json").read_text())["extractors"]
    )
    assert main(["classify", "--model=tagged/model", str(MUSIC / "pop/0.flac")]) == 0
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert row["genre"] == "pop"


def test_other_collection_does_not_overwrite_model(training_directory, capsys):
    shutil.copytree(MUSIC, "other", dirs_exist_ok=True)
    assert main(["train", "other", "-o", str(RESULTS)]) == 1
    assert f"was trained on {MUSIC.resolve()}, so it is kept" in capsys.readouterr().err


def test_workflow_preserves_user_files_and_edits(training_directory):
    """The working directory that `train` creates is used here like any other."""
    working_directory = RESULTS / ".work"
    results = working_directory / "results/collection"
    arguments = ["run", "collection", "--cores=1", "--configfile", Path("small.yaml").absolute()]
    arguments += ["train.yaml"]
    run = [*GENRELAB, *arguments]
    shutil.copytree(MUSIC, "other", dirs_exist_ok=True)
    other_options = ["--config", f"collection={Path('other').absolute()}"]
    assert "model: was trained on" in run_command(
        [*run, *other_options], succeeds=False, cwd=working_directory
    )

    (results / "tables/mine.tex").write_text("mine")
    for name in ("report.html", "tables/scores.tex"):
        (results / name).write_text("edited")
    assert "report.html: was edited" in run_command(run, succeeds=False, cwd=working_directory)
    (results / "report.html").rename(results / "edited.html")
    status, output = run_in_terminal(working_directory, *arguments, "--forcerun", "write_tables")
    assert (status, output.count("Error")) == (1, 1), output
    assert "scores.tex: was edited" in output
    assert (results / "tables/scores.tex").read_text() == "edited"

    run_command([*run, "--force"], cwd=working_directory)
    assert "tabular" in (results / "tables/scores.tex").read_text()
    assert (results / "tables/mine.tex").read_text() == "mine"
    assert (results / "edited.html").read_text() == "edited"


def test_windows_are_classified_separately_and_silence_gets_note(training_directory, capsys):
    first, second = (load_audio(MUSIC / genre / "0.flac") for genre in ("classical", "pop"))
    write_audio("mix.wav", np.concatenate([first, np.zeros_like(first), second]))
    rows = run_classify(capsys, "mix.wav", "--window", CLIP_SECONDS, "--explain")
    assert [(row["start"], row["end"], row["genre"], bool(row["note"])) for row in rows] == [
        ("0.0", "6.0", "classical", False),
        ("6.0", "12.0", "", True),
        ("12.0", "18.0", "pop", False),
    ]


@pytest.mark.parametrize(
    ("seconds", "boundaries"), [(0.6, [0, 0.6]), (24, [0, 10, 24]), (26, [0, 10, 20, 26])]
)
def test_short_remainder_is_merged_into_last_window(seconds, boundaries):
    starts, ends = zip(*split_into_windows(round(seconds * SAMPLE_RATE), 10), strict=True)
    assert [sample / SAMPLE_RATE for sample in (0, *ends)] == boundaries
    assert starts == (0, *ends[:-1])


def test_explanation_matches_probabilities_and_chords_key(training_directory, capsys):
    rows = run_classify(capsys, MUSIC, "--explain")
    assert main(["chords", str(MUSIC), "-o", "chords"]) == 0
    assert len(rows) == 10
    for row in rows:
        track = Path(row["file"]).relative_to(MUSIC)
        transcription = json.loads(Path("chords", track.with_suffix(".json")).read_text())
        assert row["key"] == transcription["key"]
        assert {row["genre"], row["runner_up"]} == {"classical", "pop"}
        assert row["nearest"].startswith(f"{track} ({track.parent})")
        assert f"to {row['genre']} (+" in row["evidence"]
        assert "profile" not in row["evidence"]
        log_odds = sum(map(float, re.findall(r"\((.+?)\)", row["evidence"])))
        assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(
            float(row[f"p_{row['genre']}"]), abs=0.05
        )
        assert f"says {row['runner_up']}" not in row["rules"]


def test_model_with_inconsistent_files_is_rejected(training_directory, tmp_path, capsys):
    model = shutil.copytree(RESULTS / "model", tmp_path / "model")
    command = ["classify", f"--model={model}", str(MUSIC)]
    stored = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(stored | {"genres": ["a", "b", "c"]}))
    assert main(command) == 1
    assert "damaged" in capsys.readouterr().err
    (model / "arrays.npz").unlink()
    assert main(command) == 1
    assert "arrays.npz: cannot be read" in capsys.readouterr().err


def test_evidence_is_summed_by_musical_aspect():
    log_odds = {
        FeatureGroup("profile", "metre"): 0.7,
        FeatureGroup("profile", "scale"): 0.6,
        FeatureGroup("chords"): -0.2,
        FeatureGroup("profile", "timbre"): 0.01,
        FeatureGroup("musicnn"): 0.5,
    }
    assert format_evidence(log_odds, "reggae", "pop").split("; ") == [
        "rhythm points strongly to reggae (+1.3)",
        "the feature set musicnn points to reggae (+0.5)",
        "the chord progression points slightly to pop (-0.2)",
    ]


def test_retraining_reports_score_change(training_directory):
    """This test changes the collection, so it is the last."""
    previous_accuracy = pd.read_csv(RESULTS / "scores.csv")["accuracy"].item()
    write_audio(MUSIC / "pop/new.flac", load_audio(MUSIC / "pop/0.flac")[::-1].copy())
    output = run_command([*GENRELAB, "train", MUSIC, "--cores=2", "--configfile=small.yaml"])
    assert f"from {previous_accuracy:.1%} on 10 tracks in the previous run" in output
    assert "The tracks differ: 1 added. On the 10 unchanged test tracks" in output
