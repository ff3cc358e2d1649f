import csv
import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from batch_worker import read_name_or_fail

from genrelab.cli import find
from genrelab.cli.batch import process_files
from genrelab.cli.inputs import InputFiles
from genrelab.cli.main import main
from genrelab.storage.csv_files import write_csv


@pytest.mark.parametrize("cores", [1, 2])
def test_out_of_memory_file_loses_no_other_result(cores, capsys):
    files = list(map(Path, ["a", "killed", "b", "large", "c", "extension", "d"]))
    assert process_files(read_name_or_fail, InputFiles(files, {}, True), cores) == ([*"abcd"], 1)
    named_files = [line.split(": ")[1] for line in capsys.readouterr().err.splitlines()]
    assert sorted(named_files) == ["extension", "killed", "large"]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (KeyboardInterrupt(), "interrupted"),
        (MemoryError(), "out of memory"),
        (OSError(errno.ENOSPC, "No space left", "out.csv"), "out.csv: No space left"),
        (
            shutil.Error([("a", "b", "[Errno 28] No space left: 'a'")]),
            "cannot copy a: No space left",
        ),
    ],
)
def test_failure_is_reported_in_one_line(error, expected, monkeypatch, capsys):
    def raise_error(options):
        raise error

    monkeypatch.setattr(find, "main", raise_error)
    assert main(["find", "C G", "song.lab"]) != 0
    assert capsys.readouterr().err == f"genrelab: {expected}\n"


def test_closed_pipe_is_reported_in_one_line(tmp_path):
    (tmp_path / "song.lab").write_text("0 2 C:maj\n2 4 G:maj\n")
    read_end, write_end = os.pipe()
    os.close(read_end)
    code = "import sys; from genrelab.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "find", "I V", tmp_path / "song.lab"]
    run = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, text=True)
    os.close(write_end)
    assert run.stderr == "genrelab: output is incomplete: the reader closed the pipe\n"
    assert run.returncode == 1


def test_control_characters_in_file_names_are_escaped(tmp_path, capsys):
    (tmp_path / "good\x1b[2J.lab").write_text("0 2 C:maj\n2 4 G:maj\n4 8 C:maj\n")
    (tmp_path / "bad\x1b[2J\r.wav").write_text("no audio")
    assert main(["find", "I V", str(tmp_path)]) == 1
    output, errors = capsys.readouterr()
    assert r"good\x1b[2J.lab" in output
    assert r"bad\x1b[2J\r.wav" in errors
    assert "\x1b" not in output + errors


def test_carriage_return_does_not_split_a_csv_row(tmp_path):
    write_csv(pd.DataFrame({"file": ["a\rb"], "count": [1]}), tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_bytes().decode()
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["file", "count"], ["a\rb", "1"]]


def test_run_names_line_of_invalid_config_file(tmp_path):
    (tmp_path / "settings.yaml").write_text("seed: 1\n\tshards: 2\n")
    command = [sys.executable, "-m", "genrelab", "run", "--configfile", "settings.yaml"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stderr.startswith("Error: settings.yaml: line 2 is not valid YAML")
