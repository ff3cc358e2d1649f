import numpy as np
import pandas as pd
import pytest

from genrelab.errors import GenrelabError, InputError
from genrelab.extractors.custom.feature_tables import read_feature_table
from genrelab.extractors.custom.matching import match_tracks
from genrelab.systems._imported_predictions import read_predictions

GENRES = {"jazz/a.wav": "jazz", "-b.mp3": "pop"}
TRACKS = list(GENRES)
EXPECTED = {"track": TRACKS, "x": [0.5, -1.25], "y": [2.0, 3.0]}


def write_csv(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "text",
    [
        "track,x,y\n-b.mp3,-1.25,3\njazz/a.wav,0.5,2\nother,nan,\n",
        "\ufeffMy run;;\r\n\r\nFile Name;x;y;\r\nA.WAV;0,5;2;\r\n;;\r\n'-b;-1,25;3\r\n",
        "\tpath\tLabel\tx\ty\n0\tC:\\music\\jazz\\a.flac\t0\t5e-1\t2\n1\t/m/-b.mp3\t1\t-1.25\t3\n",
    ],
)
def test_csv_dialects_give_same_table(tmp_path, text):
    assert read_feature_table(write_csv(tmp_path, text), GENRES).to_dict("list") == EXPECTED


def test_reads_parquet_with_vector_column_and_track_index(tmp_path):
    vectors = {"v": [np.array([0.5, 2]), np.array([-1.25, 3])]}
    pd.DataFrame(vectors, pd.Index(TRACKS, name="track")).to_parquet(tmp_path / "t.parquet")
    table = read_feature_table(tmp_path / "t.parquet", GENRES)
    assert table.to_dict("list") == {"track": TRACKS, "v_1": [0.5, -1.25], "v_2": [2, 3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("track,x\na,1\n", "no row for 1 of the 2 tracks, such as -b.mp3"),
        ("track,x\na,1\n-b,inf\n", r"x of -b \(row 3\) is 'inf'"),
        ("track,x\na,1\n-b,\n", "not a finite number"),
        ("track,x\na,1\na,2\n-b,1\n", "several rows for a"),
        ("track,x\na,1,5\n-b,1\n", "line 2 has more cells"),
        ("track;x\na;1,234\n-b;1\n", "the comma in 1,234 is ambiguous"),
        ("track,genre\na,1\n-b,2\n", "no column of features"),
        ("track,x,x\na,1,1\n-b,2,2\n", "two columns named x"),
        ("track,x\n", "no row for 2 of"),
        ("a,1\n-b,2\n", "no header"),
    ],
)
def test_invalid_csv_is_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_feature_table(write_csv(tmp_path, text), GENRES)


VECTORS = np.array([[0.5, 2], [-1.25, 3]])


@pytest.mark.parametrize(
    "arrays",
    [
        {"genres": ["jazz", "pop"], "labels": [0, 1], "files": TRACKS, "v": VECTORS, "rate": 16000},
        {"ids": np.array(TRACKS, bytes), "v": VECTORS},
        {"a": VECTORS[:1], "-b.mp3": VECTORS[1]},
    ],
)
def test_reads_npz_layouts(tmp_path, arrays):
    np.savez(tmp_path / "t.npz", **arrays)
    table = read_feature_table(tmp_path / "t.npz", GENRES)
    assert table.to_dict("list") == {"track": TRACKS, "v_1": [0.5, -1.25], "v_2": [2, 3]}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"v": VECTORS}, r"v has the shape \(2, 2\).*add an array `track`"),
        ({"track": TRACKS, "v": VECTORS[:1]}, "a row for each of track"),
        ({"track": np.array(TRACKS, object), "v": VECTORS}, "cannot be read as plain arrays"),
        ({"a": [1, 2], "-b": [1]}, "v_2 of -b .* not a finite number"),
    ],
)
def test_invalid_npz_is_rejected(tmp_path, arrays, message):
    np.savez(tmp_path / "t.npz", **arrays)
    with pytest.raises(GenrelabError, match=message):
        read_feature_table(tmp_path / "t.npz", GENRES)


LABELS = np.repeat([0, 1, 2], 20)
NOISE = np.random.default_rng(0).random(60)


def read_table_with_column(tmp_path, column):
    names = [f"t{row}" for row in range(60)]
    pd.DataFrame({"track": names, "x": NOISE, "y": column}).to_csv(tmp_path / "t.csv")
    return read_feature_table(tmp_path / "t.csv", dict(zip(names, map(str, LABELS), strict=True)))


@pytest.mark.parametrize(
    "column",
    [LABELS, LABELS / 2, LABELS // 2, np.roll(LABELS, 1), np.arange(60), np.arange(60) // 4],
    ids=["codes", "scaled", "one-hot", "since corrected", "row numbers", "subgenres"],
)
def test_label_leak_error_names_column(tmp_path, column):
    with pytest.raises(InputError, match="the column y leaks the genre label"):
        read_table_with_column(tmp_path, column)


@pytest.mark.parametrize(
    "column",
    [LABELS + NOISE / 9, (LABELS + NOISE * 2).round(), NOISE * (LABELS == 1), LABELS * 0],
    ids=["separates", "a count", "silent in two genres", "constant"],
)
def test_discriminative_measurement_is_accepted(tmp_path, column):
    assert list(read_table_with_column(tmp_path, column)) == ["track", "x", "y"]


def test_name_must_match_exactly_one_track(tmp_path):
    tracks = ["jazz/a.wav", "pop/a.wav", "blues.00001"]
    names = ["Pop/a.lab", "jazz/a.wav.lab", "rock/a.lab", "blues/blues.00001.au"]
    matches = match_tracks(names, tracks, tmp_path, "row")
    assert list(matches.values()) == [names[1], names[0], names[3]]
    with pytest.raises(InputError, match=r"could be jazz/a.wav or pop/a.wav"):
        match_tracks(["a.wav"], tracks, tmp_path, "row")
    with pytest.raises(InputError, match=r"both match the track pop/a.wav"):
        match_tracks(["x/pop/a", "y/pop/a"], tracks, tmp_path, "row")


FOLDS = pd.DataFrame({"repeat": [0, 0, 1, 1], "fold": [0, 1, 1, 0], "track": list("abab")})
VALID_PREDICTIONS = "repeat,fold,track,predicted\n1,0,b,pop\n0,0,a,jazz\n0,1,b,Jazz \n1,1,a,POP\n"


def import_predictions(tmp_path, text):
    experiment = {"dataset": "mine", "protocol": "nested"}
    return read_predictions(write_csv(tmp_path, text), FOLDS, ["jazz", "pop"], experiment)


def test_predictions_are_aligned_with_folds(tmp_path):
    expected = FOLDS.assign(predicted=["jazz", "jazz", "pop", "pop"]).to_dict("list")
    assert import_predictions(tmp_path, VALID_PREDICTIONS).to_dict("list") == expected
    header, *rows = VALID_PREDICTIONS.splitlines()
    multi_protocol_lines = [
        f"Protocol,{header}",
        *(f"paper,{row}" for row in rows),
        "artist,0,1,a,pop",
    ]
    assert import_predictions(tmp_path, "\n".join(multi_protocol_lines)).to_dict("list") == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1,0,b,pop\n", "", "no prediction for b in repeat 1"),
        (",b,", ",c,", "no prediction for 1 of the 2 tracks"),
        ("POP", "popp", "row 5: 'popp' is not one of the genres jazz, pop. Did you mean pop?"),
        ("POP", "", "'' is not one of the genres"),
        ("0,0,a", "0,1,a", "other folds .*: a is not in fold 1 of repeat 0"),
        ("POP\n", "POP\n0,0,c,pop\n", "other folds .*do not test 'c'"),
        ("POP\n", "POP\n1,1,a,jazz\n", "several predictions for a in repeat 1"),
        ("0,0,a", "0,x,a", "fold 'x' is not a whole number"),
        ("predicted", "genre", "needs one column predicted"),
    ],
)
def test_invalid_predictions_are_rejected(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        import_predictions(tmp_path, VALID_PREDICTIONS.replace(old, new))
