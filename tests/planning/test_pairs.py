"""Cross-corpus pairs of built-in datasets, and of a built-in dataset with a collection."""

import loopback
import needs
import pytest

from genrelab.errors import GenrelabError
from genrelab.studies.config.validation import load_default_config
from genrelab.studies.planning import corpora, experiments
from genrelab.studies.planning.plan import Plan

DEFAULTS = load_default_config(needs.ROOT)


def test_pair_reads_the_cached_features_of_its_members():
    plan = Plan(DEFAULTS, {})
    inputs = {
        dataset: experiments.plan_experiment(plan, dataset, "split", "combined").inputs
        for dataset in ("gtzan-to-emotify", "gtzan-shared", "emotify-shared")
    }
    pair, train, test = inputs.values()
    expected = train["extracted"] + test["extracted"]
    assert sorted(pair["extracted"], key=str) == sorted(expected, key=str)
    assert {entry["dataset"] for entry in pair["copies"]} == {"gtzan-shared"}


def test_pair_does_not_search_gtzan_for_excerpts():
    job = experiments.plan_dataset_assembly(Plan(DEFAULTS, {}), "emotify-to-gtzan")
    assert job.settings["unsearched_members"] == ["gtzan-shared"]


def create_mixed_plan(directory, genres):
    """Return a plan whose pair `mixed` trains on three GTZAN genres and tests on `genres`."""
    lines = ["path,genre,artist"]
    for index, genre in enumerate(genres):
        (directory / f"{index}.wav").touch()
        lines.append(f"{index}.wav,{genre},The Band {index}")
    (directory / "sheet.csv").write_text("\n".join(lines))
    index = {f"{genre}.00000": (f"Band {genre}", "test") for genre in ("jazz", "rock", "pop")}
    loopback.write_gtzan_index(directory / "index", index | {"hiphop.00000": ("Band 0", "test")})
    datasets = {
        "selected": {
            "source": "gtzan",
            "genres": {"hip-hop": ["hiphop"], "Swing": ["Jazz"], "pop": ["pop"]},
        },
        "mixed": {"train": "selected", "test": "collection"},
    }
    return Plan(DEFAULTS, {"collection": str(directory / "sheet.csv"), "datasets": datasets})


def list_rows(plan, directory):
    directories = {"gtzan": directory / "absent", "gtzan-index": directory / "index"}
    return list(plan.get_corpus("mixed").rows(directories, directory))


def test_pair_keeps_shared_classes_and_merges_artists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = create_mixed_plan(tmp_path, ["Hip Hop", "swing", "rock"])
    rows = list_rows(plan, tmp_path)
    assert [(row["track"], row["genre"], row["split"]) for row in rows] == [
        ("hiphop.00000", "hip-hop", "train"),
        ("jazz.00000", "Swing", "train"),
        ("0.wav", "hip-hop", "test"),
        ("1.wav", "Swing", "test"),
    ]
    artists = [row["artist"] for row in rows]
    assert artists[0] == artists[2] and len(set(artists)) == 3
    shards = corpora.list_shards(plan, "mixed")
    assert {shard["corpus"] for shard in shards} == {"gtzan", "collection"}


def test_pair_without_two_shared_genres_is_rejected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = create_mixed_plan(tmp_path, ["pop", "rock"])
    with pytest.raises(GenrelabError, match="selected and collection must share two genres"):
        list_rows(plan, tmp_path)


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("pair", {"train": "gtzan"}, "two different data sets"),
        ("pair", {"train": "gtzan", "test": "emotfy"}, "Did you mean emotify"),
        ("pair", {"train": "gtzan", "test": "emotify-to-gtzan"}, "emotify-to-gtzan is not defined"),
        ("pair", {"train": "gtzan3", "test": "gtzan4"}, "two different corpora"),
        ("pair", {"train": "charts", "test": "gtzan"}, "charts consists of charts"),
        ("gtzan3", {"train": "gtzan", "test": "emotify"}, "`source` cannot be combined"),
        ("emotify", {"train": "gtzan", "test": "ismir04"}, "cannot have the name of a corpus"),
    ],
)
def test_invalid_pair_is_rejected(name, fields, message):
    with pytest.raises(GenrelabError, match=message):
        Plan(DEFAULTS, {"datasets": {name: fields}}).get_dataset_corpus(name)
