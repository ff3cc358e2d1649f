from collections import defaultdict

import pandas as pd
import pytest

from genrelab.reporting.aggregation import aggregate_results
from genrelab.reporting.papers import load_papers
from genrelab.reporting.report import Report
from genrelab.reporting.summary import summarise_study

SYSTEM_FLAGS = ("control", "shuffled_labels", "stored", "own", "selects_features", "augmented")


def aggregate_fixed_split(directory, test_artists, track_ids="01234567", source_names=()):
    """Aggregate a split whose predictions are correct only for the training artists a and b."""
    artists = ["a", "b", *test_artists]
    tracks = pd.DataFrame({"artist": artists, "split": ["train", "valid", *["test"] * 6]})
    tracks = tracks.assign(track=list(track_ids), genre=["x", "y"] * 4, sha256="")
    tracks = tracks.assign(group=tracks["artist"], copy=tracks.index)
    test_tracks = tracks[2:][["track", "group", "genre"]]
    predicted = test_tracks["genre"].where(
        test_tracks["group"] < "c", test_tracks["genre"][::-1].to_numpy()
    )
    tables = {
        "tracks": tracks,
        "rejected": pd.DataFrame(columns=["file", "reason"]),
        "predictions": test_tracks.assign(
            predicted=predicted, repeat=0, fold=0, features=1, chosen=True
        ),
    }
    artefacts = defaultdict(list)
    for name, table in tables.items():
        table.to_parquet(directory / name)
        labels = ["clips", "svm", "split"] if name == "predictions" else ["clips"]
        artefacts[name] = [[*labels, [directory / name]]]
    dataset = dict.fromkeys(["role", "skipped", "developed_on", "lossless_original"])
    dataset["sources"] = [{"name": name} for name in source_names]
    protocol = {"about": "A split.", "optimistic": False, "held_out": True, "unit": "artist"}
    study = {
        "papers": [],
        "headline": "split",
        "systems": {"svm": dict.fromkeys(SYSTEM_FLAGS, False) | {"stem": "svm", "variant": ""}},
        "protocols": {"split": protocol},
        "datasets": {"clips": dataset | {"data": "public", "note": ""}},
    }
    return aggregate_results(artefacts, [], study, {"settings": {"seed": 0}})[0]


@pytest.mark.parametrize(
    ("test_artists", "expected_prefix"),
    [
        (
            "abcdef",
            "Of the test tracks, 2 share an artist with the training set. On the other 4, "
            "accuracy is 0.0%",
        ),
        ("aaabbb", "Of the test tracks, 6 share an artist with the training set."),
        ("cdefgh", None),
    ],
)
def test_fixed_split_reports_score_on_unseen_artists(tmp_path, test_artists, expected_prefix):
    study_results = aggregate_fixed_split(tmp_path, test_artists)
    (score,) = study_results.scores.itertuples()
    unseen_count = sum(artist not in "ab" for artist in test_artists)
    assert (score.headline, score.unseen_n, score.accuracy) == (
        True,
        unseen_count,
        (6 - unseen_count) / 6,
    )
    report = Report(study_results, load_papers)
    (item,) = summarise_study(report.results, report.claims, report.variant_comparisons)
    overlap_details = [detail for detail in item.details if "share an artist" in detail]
    expected = [expected_prefix] if expected_prefix else []
    assert [detail[: len(expected_prefix)] for detail in overlap_details] == expected
    assert ("unseen_artists" in [table.name for table in report.tables]) == bool(expected_prefix)


@pytest.mark.parametrize(
    ("prefixes", "expected_names"), [("aaaacccc", ["a", "c"]), ("xxxxyyyy", ["a", "b", "c"])]
)
def test_chart_subset_cites_only_its_own_sources(tmp_path, prefixes, expected_names):
    track_ids = [f"{prefix}/{index}" for index, prefix in enumerate(prefixes)]
    study = aggregate_fixed_split(tmp_path, "cdefgh", track_ids, source_names="abc").study
    assert [source["name"] for source in study["datasets"]["clips"]["sources"]] == expected_names


def test_exclusions_are_counted_by_cause(library_results):
    metadata = library_results.study["datasets"]["collection"]
    assert (metadata["excluded_files"], metadata["excluded_duplicates"]) == (318, 4)
    assert metadata["excluded_genres"] == {f"rare {index}": 2 for index in range(7)}


@pytest.mark.parametrize(("systems", "count"), [(["combined"], 0), (["combined", "svm"], 1)])
def test_loudness_warning_requires_system_without_normalisation(aggregate_library, systems, count):
    warnings = aggregate_library(*systems).study["warnings"]
    assert sum("does not normalise the level (svm)" in warning for warning in warnings) == count
    assert sum(warning.startswith("Loudness") for warning in warnings) == count


def test_score_is_optimistic_only_with_feature_selection(aggregate_library):
    study_results = aggregate_library("csc-nn", "csc-mlp4", "svm", protocol="paper")
    assert study_results.scores["optimistic"].tolist() == [False, False, True]
    assert not Report(study_results, load_papers).results.comparisons["optimistic"].any()
