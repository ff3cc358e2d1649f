import subprocess
from dataclasses import replace

import needs
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from genrelab.reporting.papers import load_papers
from genrelab.reporting.report import Report
from genrelab.reporting.tabular import latex, markdown

SPECIAL_CHARACTERS = '<b>&_%$"=1+1'


def write_tables(study_results, directory):
    Report(study_results, load_papers).write_tables(directory / "tables")


@pytest.fixture(scope="module")
def tables_directory(benchmark_results, tmp_path_factory):
    directory = tmp_path_factory.mktemp("real")
    write_tables(benchmark_results, directory)
    return directory / "tables"


def compile_latex(files, directory):
    """Compile an article that inputs `files`, and return its log and its text."""
    inputs = "".join(f"\\input{{{file.as_posix()}}}\\clearpage\n" for file in files)
    source = "\\documentclass{article}\\usepackage{booktabs,graphicx}"
    source += f"\\begin{{document}}\n{inputs}\\end{{document}}"
    (directory / "article.tex").write_text(source)
    command = [
        needs.require_program("pdflatex"),
        "-interaction=nonstopmode",
        "-halt-on-error",
        "article",
    ]
    process = subprocess.run(
        command, cwd=directory, capture_output=True, text=True, errors="replace"
    )
    assert process.returncode == 0, process.stdout[-2000:]
    command = [needs.require_program("pdftotext"), "article.pdf", "-"]
    return process.stdout, subprocess.check_output(command, cwd=directory, encoding="utf-8")


def test_numbered_tables_are_written_in_three_formats(tables_directory):
    for paper, count in (("anglade2010", 8), ("lampropoulos2005", 5)):
        names = {file.name for file in (tables_directory / paper).glob("table*")}
        assert names == {
            f"table{index + 1}.{suffix}"
            for index in range(count)
            for suffix in ("csv", "md", "tex")
        }


def test_single_paper_tables_have_no_subdirectory(benchmark_results, tmp_path):
    write_tables(
        replace(
            benchmark_results, study=benchmark_results.study | {"papers": ["lampropoulos2005"]}
        ),
        tmp_path,
    )
    assert "csc3-mlp4" in (tmp_path / "tables/table2.md").read_text(encoding="utf-8")
    assert not any(file.is_dir() for file in (tmp_path / "tables").iterdir())


def test_table_6_contains_published_and_reproduced_scores(benchmark_results, tables_directory):
    table = pd.read_csv(tables_directory / "anglade2010/table6.csv").set_index(
        ["dataset", "system"]
    )
    accuracies = benchmark_results.scores.set_index(["dataset", "system", "protocol"])["accuracy"]
    row = table.loc["gtzan3", "svm+harmony"]
    assert (row["published"], row["published_features"], row["data"]) == (0.9113, 50, "lossy copy")
    for protocol in ("paper", "nested", "artist", "filtered"):
        expected = accuracies["gtzan3", "svm+harmony", protocol]
        assert float(row[f"accuracy_{protocol}"]) == pytest.approx(expected, abs=1e-6)
    assert table.loc["ismir04", "svm"][["published", "accuracy_paper"]].tolist() == [
        0.9377,
        "not run",
    ]
    text = (tables_directory / "anglade2010/table6.md").read_text(encoding="utf-8")
    assert f"| 91.13 | 50 | {100 * accuracies['gtzan3', 'svm+harmony', 'paper']:.1f}† |" in text
    assert "† Optimistic" in text
    assert "A note on lossy copy data." in text


def test_confusion_matrix_sums_repeats(benchmark_results, tables_directory):
    condition = "dataset == 'gtzan3' and system == 'svm'"
    predictions = benchmark_results.predictions.query(f"{condition} and protocol == 'paper'")
    table = pd.read_csv(tables_directory / "anglade2010/table8.csv").query(condition)
    counts = table.pivot(index="actual", columns="predicted", values="count").astype(int)
    assert counts.to_dict() == pd.crosstab(predictions["genre"], predictions["predicted"]).to_dict()


def test_descriptor_counts_match_table_3(tables_directory):
    table = pd.read_csv(tables_directory / "anglade2010/table3.csv")
    assert table["ours"].tolist() == table["published"].tolist()
    assert table["ours"].iloc[-1] == 206


def test_ranking_table_has_label_bold_best_and_significance_stars(collection_results, tmp_path):
    p_values = (
        collection_results.comparisons["system"]
        .map({"combined": 0.004, "svm+harmony": 0.05})
        .fillna(1)
    )
    study_results = replace(
        collection_results,
        comparisons=collection_results.comparisons.assign(
            difference_p_holm=p_values, mcnemar_p_holm=0
        ),
    )
    write_tables(study_results, tmp_path)
    source = (tmp_path / "tables/accuracy.tex").read_text()
    rows = {line.split(" & ")[0]: line for line in source.splitlines() if " & " in line}
    scores = collection_results.scores.query("protocol == 'artist' and system in @rows")
    best = scores.loc[scores["accuracy"] == scores["accuracy"].max(), "system"]
    assert {system for system, line in rows.items() if "textbf" in line} == set(best)
    assert {name: row.count("*") for name, row in rows.items() if "*" in row} == {"combined": 2}
    assert "\\label{tab:accuracy}" in source


def test_simulated_vote_gain_appears_in_table_and_remark(benchmark_results, tables_directory):
    gains = benchmark_results.comparisons.query("dataset == 'gtzan3' and protocol == 'nested'")
    gains = gains.set_index("system")["difference"]
    (row,) = pd.read_csv(tables_directory / "anglade2010/room.csv").itertuples()
    assert (row.baseline, row.vote) == ("svm", 0.8)
    expected = gains[["svm+vote", "svm+harmony"]].tolist()
    assert [row.difference, row.harmony_difference] == pytest.approx(expected, abs=1e-6)
    scorecard = Report(benchmark_results, load_papers).scorecard
    remarked = scorecard[scorecard["remark"].str.contains("simulated vote that is 80% accurate")]
    assert remarked["claim"].tolist() == ["Harmony improves the SVM"]


def test_rule_row_shows_top_two_genres_and_example(trained_directory):
    text = (trained_directory / "tables/rules.md").read_text(encoding="utf-8")
    assert "| blues | 50.0 | progressive-rock (16.0%) | blues/A Band" in text


def test_controls_are_identified_by_metadata_not_name(tables_directory):
    controls = pd.read_csv(tables_directory / "controls.csv")
    assert set(controls["system"]) == {"svm-shuffled-labels", "confounds", "svm+vote"}
    assert "unshuffled-svm" in set(pd.read_csv(tables_directory / "confusions.csv")["system"])


def test_timing_table_reports_capped_fraction(tables_directory):
    table = pd.read_csv(tables_directory / "lampropoulos2005/timing.csv").set_index("method")
    assert table.loc["csc", ["total_seconds", "capped"]].astype(float).tolist() == [21.6, 0.25]


def test_timing_table_counts_each_track_once(benchmark_results, tmp_path):
    two_seeds = pd.concat([benchmark_results.separation] * 2, ignore_index=True)
    write_tables(replace(benchmark_results, separation=two_seeds), tmp_path)
    table = pd.read_csv(tmp_path / "tables/lampropoulos2005/timing.csv").set_index("method")
    assert table.loc["csc", ["tracks", "runs"]].astype(float).tolist() == [8, 16]


def test_sensitivity_table_lists_default_first_and_pairs_variants(sensitivity_directory):
    table = pd.read_csv(sensitivity_directory / "tables/sensitivity.csv")
    assert table["variant"].tolist() == ["default", "sparseness-low", "seed-1"]
    assert set(table["published_gain"]) == {0.012}
    assert not list(sensitivity_directory.glob("tables/table*"))


def test_tables_of_generated_music_include_caveat(demo_directory):
    files = list((demo_directory / "tables").rglob("*.*"))
    assert len(files) > 60
    for file in files:
        assert "describe generated music" in file.read_text(encoding="utf-8"), file


def test_special_characters_are_escaped_in_csv_and_markdown(demo_directory):
    table = demo_directory / "tables/anglade2010/table8.csv"
    assert {SPECIAL_CHARACTERS, "'=演歌|[*]\\"} <= set(pd.read_csv(table)["actual"])
    text = table.with_suffix(".md").read_text(encoding="utf-8")
    assert r'| Actual | \<b\>\&\_%\$"=1+1 | =演歌\|\[\*\]\\ | forró | Total |' in text


def test_latex_compiles_fits_page_and_renders_special_characters(
    tables_directory, demo_directory, collection_results, tmp_path
):
    write_tables(collection_results, tmp_path)
    files = [
        file
        for root in (tables_directory, demo_directory, tmp_path)
        for file in root.rglob("*.tex")
    ]
    log, pdf_text = compile_latex(files, tmp_path)
    assert "Overfull" not in log
    assert "Float too large" not in log
    # The standard fonts draw an underscore as a rule, which extracts as a space.
    assert SPECIAL_CHARACTERS.replace("_", "") in pdf_text.replace(" ", "")
    assert "[U+6F14]" in pdf_text


def test_escaped_characters_compile_in_latex(tmp_path):
    characters = map(chr, [*range(0x250), *range(0x2010, 0x2030), 0x3B1, 0x1F3B5])
    rows = "".join(f"{latex.escape_latex(char * 2)} & x \\\\\n" for char in characters)
    (tmp_path / "all.tex").write_text(f"\\begin{{tabular}}{{ll}}{rows}\\end{{tabular}}", "ascii")
    assert "$$" in compile_latex([tmp_path / "all.tex"], tmp_path)[1]


@given(st.text())
def test_escaped_markdown_has_no_cell_or_row_delimiter(text):
    unescaped = markdown.escape_markdown(text).replace("\\\\", "").replace("\\|", "")
    assert "|" not in unescaped
    assert len(unescaped.splitlines()) <= 1


def get_table(study_results, name):
    report = Report(study_results, load_papers)
    table = next(table for table in report.tables if table.name == name)
    return table, " ".join([*table.build_notes(report.results), *table.list_conclusions()])


def test_ranking_note_mentions_only_existing_columns(trained_results, library_results):
    assert "difference" not in get_table(trained_results, "accuracy")[1]
    table, notes = get_table(library_results, "accuracy")
    assert "paired t-test over all repeats" in notes
    row, comparison = table.blocks[0].rows[0], library_results.comparisons.iloc[0]
    assert (row["n"], row["difference_ci_low"]) == (128, comparison["ci_low"])


def test_genre_scores_match_scikit_learn(library_results):
    rows = pd.DataFrame(get_table(library_results, "genres")[0].blocks[0].rows)
    predictions = library_results.predictions.query("system == 'combined'")
    expected = precision_recall_fscore_support(
        predictions["genre"], predictions["predicted"], labels=rows["genre"]
    )
    for column, values in zip(("precision", "recall", "f1"), expected, strict=False):
        assert rows[column].tolist() == pytest.approx(values)


@pytest.mark.parametrize(
    ("name", "dataset", "system", "baseline"),
    [
        ("contingency", "gtzan3", "svm+harmony", "svm"),
        ("mcnemar", "gtzan4", "csc-nn", "mixture-nn"),
    ],
)
def test_mcnemar_table_has_every_repeat(benchmark_results, name, dataset, system, baseline):
    predictions = benchmark_results.predictions.query(
        "dataset == @dataset and protocol == 'nested'"
    )
    correct = predictions.assign(correct=predictions["genre"] == predictions["predicted"]).pivot(
        index=["repeat", "track"], columns="system", values="correct"
    )
    rows = pd.DataFrame(get_table(benchmark_results, name)[0].blocks[0].rows)
    rows = rows.query("system == @system and protocol == 'nested'").set_index("repeat")
    for repeat, outcomes in correct.groupby("repeat"):
        wins = (outcomes[system] & ~outcomes[baseline]).sum()
        losses = (~outcomes[system] & outcomes[baseline]).sum()
        expected = [wins, losses, binomtest(wins, wins + losses).pvalue]
        actual = rows.loc[repeat + 1, ["only_system", "only_baseline", "mcnemar_p"]]
        assert actual.tolist() == pytest.approx(expected)


def test_p_value_range_is_not_shown_as_interval(benchmark_results):
    block = get_table(benchmark_results, "claimed_gains")[0].blocks[0]
    (row,) = (row for row in block.rows if row["kind"] == "significance")
    (column,) = (column for column in block.columns if column.heading == "95% interval")
    assert column.format_cell(row) == "–"


def test_notes_explain_results_that_were_not_run(benchmark_results, demo_results):
    assert (
        "ismir04 were not run because the setting “skip”"
        in get_table(benchmark_results, "table6")[1]
    )
    assert "does not include svm-all." in get_table(benchmark_results, "chart_corpus")[1]
    assert "role ismir04 to studies.made-up.datasets" in get_table(demo_results, "table6")[1]


def test_rule_without_clear_margin_is_omitted(trained_results):
    rules = trained_results.rules.copy()
    rules.loc[(rules["predicts"] == "blues") & (rules["genre"] == "pop"), "support"] = 0.499
    rows = get_table(replace(trained_results, rules=rules), "rules")[0].blocks[0].rows
    assert set(rules["predicts"]) - {row["predicts"] for row in rows} == {"blues"}


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-0.2, 0.2, "too few tracks to tell"),
        (-0.2, -0.1, "drops significantly with “MP3”"),
        (-0.01, 0.01, "more than 1.0 points"),
    ],
)
def test_robustness_conclusion_follows_intervals(library_results, low, high, expected):
    robustness = library_results.robustness.assign(ci_low=low, ci_high=high)
    assert expected in get_table(replace(library_results, robustness=robustness), "robustness")[1]
