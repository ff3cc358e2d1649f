import re
from dataclasses import replace

import needs
import pandas as pd
import pytest
import yaml

from genrelab.reporting.formatting import format_points
from genrelab.reporting.papers import load_papers
from genrelab.reporting.report import Report
from genrelab.reporting.summary import ARTIST_EFFECT_POINTS, summarise_study
from genrelab.reporting.tabular.genres import find_mislabelled_tracks


def format_summary(study_results):
    report = Report(study_results, load_papers)
    items = summarise_study(report.results, report.claims, report.variant_comparisons)
    return [
        " ".join([item.sentence, *item.details, *(link.text for link in item.links)])
        for item in items
    ]


@pytest.mark.parametrize(
    ("low", "high", "phrase", "effect"),
    [
        (0.01, 0.05, "helps", "helps"),
        (-0.01, 0.01, "gives no clear gain", "no clear gain"),
        (-0.05, 0.0, "gives no clear gain", "no clear gain"),
        (-0.05, -0.01, "hurts", "hurts"),
    ],
)
def test_summary_distinguishes_negative_effect_from_no_gain(
    benchmark_results, low, high, phrase, effect
):
    study_results = replace(
        benchmark_results,
        comparisons=benchmark_results.comparisons.assign(ci_low=low, ci_high=high),
    )
    harmony, separation = format_summary(study_results)
    assert harmony.startswith(
        "On 24 tracks in 3 genres (gtzan3, a lossy copy of the paper's data), with 2 repeats of "
        f"4-fold cross-validation, adding harmony rules to the SVM {phrase}"
    )
    assert f"sparse coding {phrase}" in separation
    assert "percentage points" in harmony
    assert "cover 2 seeds" in harmony
    assert Report(study_results, load_papers).scorecard["effect"][0] == effect


def test_model_summary_matches_predictions(trained_results):
    predictions = trained_results.predictions.query("dataset == 'library' and protocol == 'artist'")
    is_correct = predictions["genre"] == predictions["predicted"]
    recalls = is_correct.groupby(predictions["genre"]).mean()
    library, radio = format_summary(trained_results)
    assert library.startswith(f"The model has an accuracy of {is_correct.mean():.1%} on 80 ")
    genre, recall = re.search(r"Recall is lowest for (\S+) \((\S+), most", library).groups()
    assert (recalls[genre], recall) == (recalls.min(), f"{recalls.min():.1%}")
    assert "3 files were excluded" in library
    assert "artist of 30 tracks is unknown" in library
    assert "GTZAN" in library
    assert "GTZAN" not in radio


def test_stored_model_is_primary_regardless_of_accuracy(collection_results):
    scores = collection_results.scores.copy()
    scores.loc[scores["system"] == "combined", "accuracy"] = 0.123
    (item,) = format_summary(replace(collection_results, scores=scores))
    assert item.startswith("The model has an accuracy of 12.3%")


def test_summary_warns_of_artist_overlap(trained_results):
    radio = format_summary(
        replace(trained_results, study=trained_results.study | {"headline": "nested"})
    )[1]
    assert "The protocol has no artist filter" in radio


def test_artist_effect_constant_matches_reference_results():
    scores = pd.read_csv(needs.ROOT / "results/reference/beyond/scores.csv")
    combined = scores.query("dataset == 'gtzan' and system == 'combined'").set_index("protocol")
    measured = 100 * (combined["accuracy"]["nested"] - combined["accuracy"]["artist"])
    assert measured == pytest.approx(ARTIST_EFFECT_POINTS, abs=2.5)


def test_mislabelled_track_requires_consistent_confident_error(trained_results):
    def list_mislabelled(predictions):
        results = Report(replace(trained_results, predictions=predictions), load_papers).results
        return find_mislabelled_tracks(results, results.get_dataset("library"))["track"].tolist()

    assert list_mislabelled(trained_results.predictions) == ["classical/track 1.mp3"]
    assert list_mislabelled(trained_results.predictions.assign(probability=0.7)) == []
    assert list_mislabelled(trained_results.predictions.drop(columns="probability")) == []
    inconsistent = trained_results.predictions["predicted"].where(
        trained_results.predictions["repeat"] == 0, "pop"
    )
    assert list_mislabelled(trained_results.predictions.assign(predicted=inconsistent)) == []


def test_summary_reports_gain_range_over_variants(sensitivity_results):
    (item,) = format_summary(sensitivity_results)
    low, high = map(
        format_points, sensitivity_results.comparisons["difference"].agg(["min", "max"])
    )
    assert f"by {low} to {high} percentage points, over 3 settings" in item


def test_variant_description_lists_overrides(benchmark_results):
    results = Report(benchmark_results, load_papers).results
    description = results.describe_system("harmony-symbolic@single-tree")
    assert description == "This is harmony-symbolic with forest.trees = 1."


def test_summary_opens_with_comparison_of_custom_system(library_results):
    comparison, accuracy = format_summary(library_results)
    difference = format_points(library_results.comparisons["difference"].item())
    assert comparison.startswith("On “R&B_100%”, combined does not differ significantly from unsh")
    assert f"{difference} percentage points" in comparison
    assert "Each of the 3 seeds gave the same accuracy." in accuracy


def test_pair_of_collections_is_described_by_their_names(library_results):
    study = library_results.study
    study = study | {
        "protocols": {"nested": study["protocols"]["nested"] | {"held_out": True}},
        "datasets": {"collection": study["datasets"]["collection"] | {"collections": ["cd", "fm"]}},
    }
    assert (
        "from “fm” after training on “cd”"
        in format_summary(replace(library_results, study=study))[1]
    )


def test_citation_file_version_matches_package():
    citation = yaml.safe_load((needs.ROOT / "CITATION.cff").read_bytes())
    assert f'version = "{citation["version"]}"' in (needs.ROOT / "pyproject.toml").read_text()
