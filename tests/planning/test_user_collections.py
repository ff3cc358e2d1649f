"""Planning of studies on the user's collections."""

import needs
import pytest

from genrelab.errors import GenrelabError
from genrelab.studies.config.validation import load_default_config
from genrelab.studies.planning import corpora, extraction, grid, studies, training
from genrelab.studies.planning.plan import Plan

DEFAULTS = load_default_config(needs.ROOT)
PAIR = {"a": "a.csv", "b": {"path": "b.csv"}, "across": {"train": "a", "test": "b"}}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sheet(tmp_path):
    def write_sheet(name, genres, split=lambda genre, index: "", extra_rows=""):
        lines = ["path,genre,artist,split"]
        for genre in genres:
            for index in range(6):
                path = tmp_path.joinpath(name).with_name(f"{name[0]}{genre}{index}.wav")
                path.parent.mkdir(exist_ok=True)
                path.touch()
                lines.append(f"{path.name},{genre},{genre} {index % 3},{split(genre, index)}")
        (tmp_path / name).write_text("\n".join(lines) + extra_rows)
        return name

    return write_sheet


def test_split_is_headline_and_checked_for_artist_overlap(sheet):
    plan = Plan(
        DEFAULTS, {"collection": sheet("a.csv", "xy", lambda _, n: ["train", "test"][n > 4])}
    )
    messages = []
    plan.print_summary = messages.append
    study = studies.plan_results(plan, "collection").settings["study"]
    assert study["headline"] == "split"
    warning = "2 of the 2 test tracks are by artists on both sides"
    assert study["warnings"][0].startswith(warning)
    assert messages[0].startswith("collection: 12 recordings in 2 genres, from the column genre")
    assert f"WARNING: {warning}" in messages[0]


def test_named_collection_has_study_and_model(sheet):
    sheet("a.csv", "xy"), sheet("b.csv", "yz")
    overrides = {"collection": {"systems": ["svm"]}, "b": {"protocols": ["nested"], "also": []}}
    plan = Plan(DEFAULTS, {"collections": PAIR, "studies": overrides})
    assert grid.list_experiments(plan, "b") == [("b", "svm", "nested")]
    assert grid.choose_headline_protocol(plan, "a") == "artist"
    for name in "ab":
        assert (
            studies.plan_results(plan, name).settings["study"]["model"] == f"results/{name}/model"
        )
        assert {
            shard["corpus"]
            for shard in training.plan_model_training(plan, name).inputs["extracted"]
        } == {name}
    with pytest.raises(GenrelabError, match="must share two genres or more, but a has x, y; b has"):
        grid.list_experiments(plan, "across")


def test_pair_reuses_shards_unless_ids_collide(sheet):
    sheet("a.csv", ["hip-hop", "x", "y"]), sheet("b.csv", ["Hip Hop", "x", "z"])
    plan = Plan(DEFAULTS, {"collections": PAIR})
    assert set(grid.list_protocols(plan, "across")) == {"split"}
    assert {
        (track.track[0], track.genre, track.split)
        for track in plan.get_corpus("across").list_local_tracks()
    } == {
        (name, genre, split)
        for name, split in [("a", "train"), ("b", "test")]
        for genre in ("hip-hop", "x")
    }
    assert {shard["corpus"] for shard in corpora.list_shards(plan, "across")} == {"a", "b"}

    plan = Plan(DEFAULTS, {"collections": PAIR | {"b": sheet("also/b.csv", "xy")}})
    assert {shard["corpus"] for shard in corpora.list_shards(plan, "across")} == {"across"}
    assert {"a/ax0.wav", "b/ax0.wav"} <= {
        track.track for track in plan.get_corpus("across").list_local_tracks()
    }


def test_small_genres_can_be_tested_or_merged(sheet, tmp_path):
    sheet("a.csv", "xy"), sheet("b.csv", "xy")
    (tmp_path / "b.csv").write_text("path,genre\nbx0.wav,x\nby0.wav,y")
    merged = {"b": {"genres": {"both": ["x", "y"]}}}
    assert corpora.list_shards(Plan(DEFAULTS, {"collections": PAIR}), "across")
    assert corpora.list_shards(Plan(DEFAULTS, {"collections": PAIR, "datasets": merged}), "b")


@pytest.mark.parametrize(
    ("collections", "message"),
    [
        ({"demo": "x"}, "collections.demo: that name is taken"),
        ({"gtzan": "x"}, "collections.gtzan: that name is taken"),
        ({"my music": "x"}, "collections.my music"),
        ({"a": "x", "c": {"train": "a", "test": "b"}}, "collections.c: b is not defined"),
        ({"a": "x", "c": {"train": "a", "test": "a"}}, "two different collections"),
        ({"c": {"train": "a"}}, "two different collections"),
    ],
)
def test_invalid_collections_are_rejected(collections, message):
    with pytest.raises(GenrelabError, match=message):
        Plan(DEFAULTS, {"collections": collections})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"genres": "x", "extra_rows": "\ngone.wav,y\na.csv,y"},
            "Two genres with 5 .* found y: 1, x: 6",
        ),
        ({"extra_rows": "".join(f"\n{n}.wav,x" for n in range(9))}, "9 of 21 files were rejected"),
        ({"split": lambda genre, _: ["train", "test"][genre == "y"]}, "tests on y, but has none"),
    ],
)
def test_invalid_sheet_is_rejected_during_planning(sheet, options, message):
    plan = Plan(DEFAULTS, {"collection": sheet("a.csv", **{"genres": "xy"} | options)})
    with pytest.raises(GenrelabError, match=message):
        grid.list_experiments(plan, "collection")


def test_unlabelled_files_do_not_count_as_rejected(sheet):
    extra_rows = "".join(f"\n{number}.wav,unknown" for number in range(20))
    assert grid.list_experiments(
        Plan(DEFAULTS, {"collection": sheet("a.csv", "xy", extra_rows=extra_rows)}), "collection"
    )


def test_table_with_labels_is_rejected_during_planning(sheet, tmp_path):
    rows = (f"a{genre}{n}.wav,{code}" for code, genre in enumerate("xy") for n in range(5))
    (tmp_path / "t.csv").write_text("\n".join(["track,genre_code", *rows]))
    extensions = {"features": {"mine": {"table": "t.csv"}}}
    plan = Plan(DEFAULTS, {"collection": sheet("a.csv", "xy"), "extensions": extensions})
    plan.print_summary = print
    with pytest.raises(GenrelabError, match="the column genre_code leaks the genre label"):
        extraction.plan_feature_lookup(plan, "collection", "mine", "default")


@pytest.mark.parametrize("max_tracks", [100, 200])
def test_report_warns_of_subsampled_training(sheet, max_tracks):
    overrides = {
        "collection": sheet("a.csv", "abcdefghijklmnopqr"),
        "training": {"max_pieces": max_tracks},
    }
    study = studies.plan_results(Plan(DEFAULTS, overrides), "collection").settings["study"]
    warnings = study["warnings"]
    assert any("at most 100 tracks" in warning for warning in warnings) == (max_tracks == 100)


def test_heard_together_rejects_lookup_extractor():
    plan = Plan(DEFAULTS, {"heard_together": ["Chords", "chords", "confounds"]})
    assert plan.config.heard_together == ("chords", "confounds")
    with pytest.raises(GenrelabError, match="heard_together: confounds is looked up"):
        extraction.plan_extractors(plan, "gtzan", "default.conditioned")
