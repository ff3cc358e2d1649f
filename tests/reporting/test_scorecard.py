import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from genrelab.reporting.papers import load_papers
from genrelab.reporting.report import Report


def build_scorecard(study_results):
    return Report(study_results, load_papers).scorecard


def get_claim_row(study_results, **filters):
    scorecard = build_scorecard(study_results)
    (row,) = scorecard[(scorecard[list(filters)] == pd.Series(filters)).all(axis=1)].to_dict(
        "records"
    )
    return row


def with_table_values(study_results, table_name, condition, **values):
    table = getattr(study_results, table_name).copy()
    table.loc[table.eval(condition), list(values)] = list(values.values())
    return replace(study_results, **{table_name: table})


def with_dataset_metadata(study_results, name, **changes):
    datasets = study_results.study["datasets"]
    datasets = datasets | {name: datasets[name] | changes}
    return replace(study_results, study=study_results.study | {"datasets": datasets})


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.001, 0.05, "supported"),
        (0.001, 0.01, "supported"),  # Below the published gain too, but the first rule wins.
        (0.0, 0.05, "inconclusive"),
        (-0.01, 0.0247, "inconclusive"),
        (-0.01, 0.0246, "not supported"),
        (-0.05, -0.01, "not supported"),
    ],
)
def test_gain_verdict_uses_nested_interval(benchmark_results, low, high, verdict):
    study_results = with_table_values(
        benchmark_results, "comparisons", "protocol != 'nested'", ci_low=0.2, ci_high=0.3
    )
    study_results = with_table_values(
        study_results, "comparisons", "protocol == 'nested'", ci_low=low, ci_high=high
    )
    row = get_claim_row(study_results, dataset="gtzan3", kind="gain", system="svm+harmony")
    assert (row["published"], row["ci_low"], row["verdict"]) == (0.0247, low, verdict)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.85, 0.9, "matched"), (0.8866, 0.9, "matched"), (0.89, 0.9, "above"), (0.8, 0.88, "below")],
)
def test_level_verdict_uses_paper_protocol_interval(benchmark_results, low, high, verdict):
    study_results = with_table_values(
        benchmark_results, "scores", "protocol == 'paper'", ci_low=low, ci_high=high
    )
    row = get_claim_row(study_results, dataset="gtzan3", kind="level", system="svm")
    assert (row["verdict"], row["data"], row["optimistic"]) == (verdict, "lossy copy", True)


@pytest.mark.parametrize(
    ("p_value", "difference", "verdict"),
    [(0.04, 0.02, "supported"), (0.06, 0.02, "not supported"), (0.04, -0.02, "not supported")],
)
@pytest.mark.parametrize("first_repeat_p", [0.001, 0.46])
def test_significance_requires_gain_over_all_nested_repeats(
    benchmark_results, p_value, difference, verdict, first_repeat_p
):
    nested = {"difference_p": p_value, "difference": difference, "mcnemar_p": first_repeat_p}
    study_results = with_table_values(
        benchmark_results, "comparisons", "protocol == 'nested'", **nested
    )
    row = get_claim_row(study_results, dataset="gtzan3", kind="significance")
    assert (row["reproduced"], row["verdict"]) == (p_value, verdict)


def test_significance_remark_lists_mcnemar_p_value_of_each_repeat(benchmark_results):
    remark = get_claim_row(benchmark_results, dataset="gtzan3", kind="significance")["remark"]
    pattern = r"Under the (.+?) protocol, McNemar's p is \S+ and \S+ in the 2 repeats"
    assert re.findall(pattern, remark) == ["nested", "optimistic paper"]


def test_skipped_dataset_is_not_run_for_both_papers(benchmark_results):
    skipped = build_scorecard(benchmark_results).query("dataset == 'ismir04'")
    assert set(skipped["paper"]) == {"anglade2010", "lampropoulos2005"}
    assert set(skipped["verdict"]) == {"not run"}
    assert skipped["reproduced"].isna().all()


def test_three_segment_claims_require_full_tracks(benchmark_results):
    def group_verdicts(study_results):
        scorecard = build_scorecard(study_results).query("dataset == 'gtzan4' and kind != 'level'")
        return scorecard.groupby(scorecard["system"].str.startswith("csc3"))["verdict"].agg(set)

    assert group_verdicts(benchmark_results)[True] == {"not testable"}
    assert "not testable" not in group_verdicts(benchmark_results)[False]
    assert (
        "not testable"
        not in group_verdicts(
            with_dataset_metadata(benchmark_results, "gtzan4", median_seconds=200)
        )[True]
    )


def test_separation_levels_are_testable_only_on_greek_dataset(benchmark_results):
    other_music = with_dataset_metadata(benchmark_results, "gtzan4", data="the paper's")
    row = get_claim_row(other_music, dataset="gtzan4", kind="level", system="csc-nn")
    assert (row["data"], row["verdict"]) == ("stand-in", "not testable")
    assert "not comparable" in row["how_data_differs"]

    genres = dict.fromkeys(["rebetico", "dimotiko", "laiko", "entechno"], 8)
    greek = with_dataset_metadata(other_music, "gtzan4", genres=genres)
    row = get_claim_row(greek, dataset="gtzan4", kind="level", system="csc-nn")
    assert row["verdict"] in {"matched", "above", "below"}


def test_speed_up_interval_matches_bootstrap(collection_results):
    rng = np.random.default_rng(0)
    full_seconds = rng.uniform(1, 5, 300)
    segment_seconds = full_seconds * rng.uniform(0.2, 0.8, 300)
    timings = [
        pd.DataFrame(
            {"dataset": "collection", "method": method, "track": range(300), "seconds": times}
        )
        for method, times in (("csc", full_seconds), ("csc3", segment_seconds))
    ]
    row = get_claim_row(replace(collection_results, separation=pd.concat(timings)), kind="speed-up")
    indices = rng.integers(300, size=(4000, 300))
    interval = np.quantile(
        1 - segment_seconds[indices].sum(1) / full_seconds[indices].sum(1), [0.025, 0.975]
    )
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(interval, abs=0.002)
    assert row["verdict"] == "supported"


def test_missing_speed_up_remark_names_systems_not_feature_sets(collection_results):
    study_results = replace(
        collection_results,
        scores=collection_results.scores.query("system != 'csc3-nn'"),
        comparisons=collection_results.comparisons.query("system != 'csc3-nn'"),
        separation=collection_results.separation.iloc[:0],
    )
    assert "does not include csc3-nn." in get_claim_row(study_results, kind="speed-up")["remark"]


def test_collection_uses_headline_protocol_and_levels_are_untestable(collection_results):
    study_results = with_table_values(
        collection_results, "comparisons", "protocol == 'artist'", ci_low=0.01, ci_high=0.1
    )
    scorecard = build_scorecard(study_results)
    assert not {"gtzan3", "ismir04", "gtzan4"} & set(scorecard["dataset"])
    collection_rows = scorecard[scorecard["dataset"] == "collection"]
    assert set(collection_rows.query("kind == 'gain'")["verdict"]) == {"supported"}
    assert set(collection_rows.query("kind == 'level'")["verdict"]) == {"not testable"}


def test_rows_of_generated_music_include_caveat(demo_results, benchmark_results):
    assert build_scorecard(demo_results)["how_data_differs"].str.contains("generated music").all()
    assert (
        not build_scorecard(benchmark_results)["how_data_differs"].str.contains("generated").any()
    )


def test_scorecard_is_empty_without_papers(sensitivity_results):
    scorecard = build_scorecard(sensitivity_results)
    assert scorecard.empty
    assert "verdict" in scorecard
