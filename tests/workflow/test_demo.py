"""The default target, run with the default configuration."""

import os
import re
import sys
import zipfile
from pathlib import Path

import needs
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from snakemake_runs import count_jobs_by_rule, read_result_table, run_command, run_snakemake

from genrelab.provenance.comparison import compare_results, format_difference, format_outcome
from genrelab.provenance.reference import REFERENCE_DIRECTORY, list_environment_differences

# Predictions must not depend on these.
IRRELEVANT_DIFFERENCES = ("code", "platform.processor", "packages.snakemake")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    return directory, run_snakemake(directory)


def test_run_ends_with_result_summary(demo):
    directory, output = demo
    summary = output[-2000:]
    assert str(directory / "results" / "demo") in summary
    assert "generated music" in summary
    assert "genrelab run --cores 8 paper" in summary
    assert "the best system" in summary
    assert "download_source" not in count_jobs_by_rule(output)


def test_deleted_chart_audio_triggers_no_rerun(demo):
    charts = demo[0] / "results/cache/corpora/demo-charts"
    assert list(charts.rglob("*.mid"))
    assert not list(charts.rglob("*.npy"))
    assert not count_jobs_by_rule(run_snakemake(demo[0], "--dry-run"))


def test_all_paper_tables_and_figures_exist_and_are_labelled_generated(demo):
    results = demo[0] / "results" / "demo"
    for paper, table_count, figure_numbers in (
        ("anglade2010", 8, (3, 4)),
        ("lampropoulos2005", 5, (1, 2, 3)),
    ):
        for number in range(1, table_count + 1):
            for suffix in ("csv", "md", "tex"):
                text = (results / "tables" / paper / f"table{number}.{suffix}").read_text()
                assert "generated" in text.lower()
                assert "not run" not in text
        for number in figure_numbers:
            assert (results / "figures" / paper / f"figure{number}.png").stat().st_size > 10_000
            assert (results / "figures" / paper / f"figure{number}.pdf").stat().st_size > 1000
    for name in ("scores", "predictions", "comparisons", "scorecard"):
        assert set(read_result_table(demo[0], "demo", name)["data"]) == {"generated"}


def test_scores_can_be_recomputed_from_predictions(demo):
    scores = read_result_table(demo[0], "demo", "scores").set_index(
        ["dataset", "system", "protocol"]
    )
    experiments = read_result_table(demo[0], "demo", "predictions").groupby(
        ["dataset", "system", "protocol"]
    )
    assert len(experiments) == len(scores)
    for experiment, rows in experiments:
        row, genres, predicted = scores.loc[experiment], rows["genre"], rows["predicted"]
        assert row["n"] == rows["track"].nunique()
        assert row["accuracy"] == pytest.approx(accuracy_score(genres, predicted))
        assert row["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(genres, predicted))
        assert row["majority"] == pytest.approx(genres.value_counts(normalize=True).max())
        assert row["ci_low"] <= row["accuracy"] <= row["ci_high"]


def test_accuracies_are_above_chance_and_below_one(demo):
    scores = read_result_table(demo[0], "demo", "scores").query("protocol == 'nested'")
    scores = scores.set_index(["dataset", "system"])
    for experiment in (
        ("demo-clips", "svm"),
        ("demo-clips", "mixture-mlp10"),
        ("demo-charts", "harmony-symbolic"),
    ):
        assert scores.loc[experiment, "majority"] < scores.loc[experiment, "ci_low"]
        assert scores.loc[experiment, "accuracy"] < 1
    shuffled = scores.loc["demo-clips", "svm-shuffled-labels"]
    assert shuffled["ci_low"] < 1 / 3 < shuffled["ci_high"]


def test_prolog_loads_rules(demo):
    rules = demo[0] / "results/demo/rules/demo-charts.harmony-synthesised.pl"
    goal = "current_predicate(gap/2), current_predicate(degreeAndCategory/5)"
    assert run_command([needs.require_program("swipl"), "-g", goal, "-t", "halt", rules]) == ""


def test_second_run_does_nothing(demo):
    assert "Nothing to be done" in run_snakemake(demo[0])


def test_snakemake_report_has_captions(demo):
    run_snakemake(demo[0], "--report", demo[0] / "report.zip")
    with zipfile.ZipFile(demo[0] / "report.zip") as archive:
        names = archive.namelist()
        text = "".join(
            archive.read(name).decode() for name in names if name.endswith((".js", "report.html"))
        )
    assert any(name.endswith("figure3.png") for name in names)
    assert "the reproduced value with its interval" in text


def test_run_without_results_prints_no_summary(tmp_path):
    assert "The results of" not in run_snakemake(tmp_path, "--touch")


def test_predictions_match_committed_reference(demo):
    directory, output = demo
    result = compare_results(directory / "results/demo", needs.ROOT / REFERENCE_DIRECTORY / "demo")
    causes = [
        format_difference(difference)
        for difference in list_environment_differences(result)
        if difference.name not in IRRELEVANT_DIFFERENCES
    ]
    if result.differing_count and causes:
        needs.skip_or_fail(f"needs the environment of the reference results: {'; '.join(causes)}")
    assert result.is_identical, f"{format_outcome(result)} See docs/reproducibility.md."
    assert "demo: This run matches the reference results." in output[-300:]


def run_tutorial_section(directory, heading):
    """Save the files and run the commands of one section of the tutorial; return their output."""
    page = (needs.ROOT / "docs/research-tutorial.md").read_text()
    (section,) = (text for text in page.split("\n## ") if text.startswith(heading))
    for name, content in re.findall(r"\sas\s`(\S+)`[^`]*```\w+\n(.*?)```", section, re.S):
        (directory / name).write_text(content)
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.S))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return run_command(["sh", "-ec", script], cwd=directory, env=os.environ | {"PATH": path})


def test_tutorial_prints_table_6(demo):
    output = run_tutorial_section(demo[0], "1.")
    assert "| svm+harmony | 91.13 |" in output
    assert "Ours: nested" in output


def test_tutorial_verifies_demo(demo):
    directory, output = demo
    if "This run matches the reference results." not in output:
        needs.skip_or_fail("needs a demo that matches the reference results")
    assert re.match(r"All .* are identical", run_tutorial_section(directory, "2."))


@pytest.fixture(scope="module")
def modulation_output(demo):
    run_tutorial_section(demo[0], "3.")
    return run_tutorial_section(demo[0], "4.")


def test_tutorial_compares_new_feature_using_cached_baseline_features(demo, modulation_output):
    assert count_jobs_by_rule(modulation_output)["extract_features"] == 1
    assert re.search(r"^\| with-modulation \| 60 \|.* baseline \|", modulation_output, re.M)
    scores = read_result_table(demo[0], "modulation", "scores").set_index("system")
    assert scores["features"].to_dict() == {"baseline": 33, "with-modulation": 39}


@pytest.mark.usefixtures("modulation_output")
def test_tutorial_article_compiles_with_result_and_citations(demo):
    needs.require_program("pdflatex")
    run_tutorial_section(demo[0], "5.")
    assert "Warning" not in (demo[0] / "article.log").read_text(errors="replace")
    text = run_command([needs.require_program("pdftotext"), demo[0] / "article.pdf", "-"])
    accuracy = read_result_table(demo[0], "modulation", "scores")["accuracy"].iloc[-1]
    assert f"{100 * accuracy:.1f}" in text
    assert "Sustainable data analysis" in " ".join(text.split())
