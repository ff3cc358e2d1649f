import lzma
from argparse import Namespace
from pathlib import Path

import pandas as pd
import pytest

from genrelab.cli import compare
from genrelab.errors import InputError
from genrelab.provenance.record import write_config, write_record
from genrelab.provenance.reference import describe_reference_match, update_reference

EXPERIMENT = {"dataset": "gtzan3", "system": "svm", "protocol": "nested"}


def write_results(
    directory, predicted="aabb", *, seed=0, numpy="2.4", checksum="00", data="own", datasets=()
):
    for name in ("tables", "figures"):
        (directory / name).mkdir(parents=True)
        (directory / name / "accuracy.txt").touch()
    rows = {"repeat": 0, "track": list("wxyz"), "genre": list("aabb"), "predicted": list(predicted)}
    table = pd.DataFrame(EXPERIMENT | rows)
    accuracy = (table["genre"] == table["predicted"]).mean()
    tables = [table, *(table.assign(dataset=name) for name in datasets)]
    pd.concat(tables).to_csv(directory / "predictions.csv", index=False)
    summary = EXPERIMENT | {"accuracy": accuracy, "data": data, "paper": "p", "claim": "It works"}
    summary |= {"baseline": "", "verdict": "supported" if accuracy == 1 else "not", "effect": ""}
    for name in ("scores", "scorecard", "comparisons"):
        pd.DataFrame([summary]).to_csv(directory / f"{name}.csv", index=False)
    config = {"seed": seed, "mirror": str(directory), "charts": str(directory / "charts")}
    write_config(config | {"studies": {"study": {}}}, directory / "config.yaml")
    record = {
        "command": ["snakemake", f"--directory={directory}"],
        "packages": {"numpy": numpy},
        "checksums": {"tracks": {"gtzan3": {"w": "00", "x\x1b": checksum}}},
    }
    write_record(record, directory / "provenance.json")
    return directory


@pytest.fixture
def original(tmp_path):
    return write_results(tmp_path / "original")


@pytest.fixture
def reference(original, tmp_path):
    return update_reference(original, tmp_path / "reference")


def run_compare(capsys, first, second):
    return compare.main(Namespace(first=first, second=second)), capsys.readouterr().out


def test_row_order_and_line_endings_are_ignored(original, reference, capsys):
    path = original / "predictions.csv"
    pd.read_csv(path).iloc[::-1, ::-1].to_csv(path, lineterminator="\r\n", encoding="utf-8-sig")
    status, output = run_compare(capsys, original, reference)
    assert status == 0
    assert output.startswith("All 4 predictions of 1 shared experiment(s) are identical.")
    assert "config.yaml" not in output


def test_built_in_reference_is_used_unless_working_directory_has_one(
    original, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    reference = Path("results/reference/demo")
    assert "demo-clips svm nested" in run_compare(capsys, original, reference)[1]
    write_results(reference)
    assert run_compare(capsys, original, reference)[0] == 0


def test_every_type_of_difference_is_named(original, tmp_path, capsys):
    changed = write_results(tmp_path / "changed", "abbb", seed=1, numpy="2.5", checksum="ff")
    status, output = run_compare(capsys, original, changed)
    assert status == 1
    assert {
        "gtzan3 svm nested: 1 of 4",
        "gtzan3 svm nested: 100.00% -> 75.00%",
        "p / It works / gtzan3 / svm / nested: supported -> not",
        "seed: 0 -> 1",
        "packages.numpy: 2.4 -> 2.5",
        "checksums.tracks.gtzan3.x\\x1b: 00 -> ff",
    } <= set(map(str.strip, output.splitlines()))


def test_additional_experiment_is_a_difference(original, tmp_path, capsys):
    larger = write_results(tmp_path / "larger", datasets=["ismir04"])
    status, output = run_compare(capsys, original, larger)
    assert status == 1
    assert "Experiments only in B\n  ismir04 svm nested" in output


def test_results_without_records_are_compared_by_predictions(original, reference, capsys):
    for name in ("provenance.json", "config.yaml"):
        (original / name).unlink()
    status, output = run_compare(capsys, original, reference)
    assert status == 0
    assert "the whole file: null" in output


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("predictions.csv", b"", "lacks the comma-separated column"),
        ("predictions.csv", b"dataset,system,protocol,repeat,track,genre,predicted\na,b", "line 2"),
        ("predictions.csv", b"\xff\xfe", "not a readable CSV"),
        ("provenance.json", b"{", "cannot be parsed"),
        ("config.yaml", b"- 1", "expected a mapping"),
    ],
)
def test_invalid_file_is_named(original, reference, capsys, name, content, reason):
    (original / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{reason}"):
        run_compare(capsys, original, reference)


def test_reference_has_no_local_path(reference, tmp_path):
    for path in filter(lambda path: path.is_file(), reference.rglob("*")):
        content = path.read_bytes()
        assert tmp_path.name.encode() not in (
            lzma.decompress(content) if path.suffix == ".xz" else content
        )


def test_reference_cannot_replace_itself(reference):
    with pytest.raises(InputError, match="is the reference itself"):
        update_reference(reference, reference.parent)
    assert (reference / "predictions.csv.xz").exists()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "This run matches the reference"),
        ({"datasets": ["ismir04"]}, "identical. 1 experiment(s) on ismir04 are only in this run"),
        ({"predicted": "bbbb", "seed": 1}, "cannot be compared with the reference results: the se"),
        ({"predicted": "bbbb", "checksum": "ff"}, "the audio, charts or labels of gtzan3 are not"),
        ({"predicted": "bbbb", "checksum": "ff", "data": "generated"}, "does NOT match"),
        ({"predicted": "bbbb", "numpy": "2.5"}, "The environment differs in packages.numpy."),
    ],
)
def test_summary_says_whether_results_match(reference, tmp_path, changes, expected):
    results = write_results(tmp_path / "rerun", **changes)
    assert expected in " ".join(describe_reference_match(results, reference))


def test_summary_without_reference_says_so(original, tmp_path):
    (sentence,) = describe_reference_match(original, tmp_path / "missing")
    assert "cannot be compared" in sentence
