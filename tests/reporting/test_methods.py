import re
import subprocess
from dataclasses import replace
from importlib.resources import files

import needs
import pytest

from genrelab.corpora import Corpus
from genrelab.extractors import Extractor
from genrelab.reporting.bibliography import cite_downloads
from genrelab.reporting.papers import load_papers
from genrelab.reporting.report import Report


def list_downloads(component_type):
    return [
        download.model_dump(include={"name", "title", "citation", "licence"})
        for name in component_type.list_built_in_names()
        for download in component_type.get_built_in_class(name).downloads
    ]


def list_entry_keys(bibtex):
    return re.findall(r"^@\w+\{([^,]+),", bibtex, re.M)


def test_methods_describe_data_exclusions_systems_and_protocol(library_results):
    text = Report(library_results, load_papers).methods.to_text()
    for expected in (
        "“R&B_100%” contains 128 tracks in 16 genres",
        "Of the 23 genres in “R&B_100%”, 7 were excluded",
        "318 files were excluded: 4 for duplicating another file, 14 for belonging",
        "combined applies kernel ridge regression",
        "chord progressions, and descriptors of timbre, dynamics and rhythm",
        "unshuffled-svm applies a support vector machine",
        "3 repeats of 4-fold cross-validation",
        "Holm's method (Holm 1979).",
    ):
        assert expected in text


def test_development_note_names_only_datasets_used_in_design(benchmark_results):
    assert "development" not in Report(benchmark_results, load_papers).methods.to_text()
    datasets = benchmark_results.study["datasets"]
    datasets = datasets | {"gtzan4": datasets["gtzan4"] | {"developed_on": True}}
    results = replace(benchmark_results, study=benchmark_results.study | {"datasets": datasets})
    text = Report(results, load_papers).methods.to_text()
    assert "scores on “gtzan4” are development results" in text


def test_methods_cite_only_what_was_used(trained_results, benchmark_results):
    methods = Report(trained_results, load_papers).methods
    assert "4-fold artist-filtered cross-validation" in methods.to_text()
    assert methods.to_text().count("artist-filtered") == 1
    assert list_entry_keys(methods.to_bibtex()) == ["genrelab", "molder2021"]
    keys = list_entry_keys(Report(benchmark_results, load_papers).methods.to_bibtex())
    assert {"anglade2010", "lampropoulos2005", "mcnemar1947"} <= set(keys)


@pytest.mark.parametrize("component_type", [Corpus, Extractor])
def test_built_in_downloads_have_full_entries(component_type):
    citations = cite_downloads(list_downloads(component_type))
    assert citations
    for title, citation in citations:
        assert all("author = " in entry for entry in citation.entries), title


def run_program(directory, name, *arguments):
    command = [needs.require_program(name), *arguments]
    process = subprocess.run(
        command, cwd=directory, capture_output=True, text=True, errors="replace"
    )
    assert process.returncode == 0, process.stdout[-2000:]
    return process.stdout


def compile_article(results_directory, methods_directory):
    """Compile all of a study's LaTeX, figures and BibTeX, and return the logs and the text."""
    # LaTeX cannot defer a hundred floats that have no text between them.
    tables = [
        rf"\input{{{path}}}\clearpage" for path in sorted(results_directory.glob("tables/**/*.tex"))
    ]
    figures = [
        rf"\begin{{figure}}[!htbp]\includegraphics[width=\linewidth]{{{path}}}\end{{figure}}"
        for path in sorted(results_directory.glob("figures/**/*.pdf"))
    ]
    lines = [
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}",
        *(r"\input{methods}", *tables, *figures),
        r"\clearpage\bibliographystyle{plain}\bibliography{references}\end{document}",
    ]
    (methods_directory / "article.tex").write_text("\n".join(lines))
    pdflatex = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "article")
    run_program(methods_directory, *pdflatex)
    log = run_program(methods_directory, "bibtex", "article")
    run_program(methods_directory, *pdflatex)
    log += run_program(methods_directory, *pdflatex)
    return log, run_program(methods_directory, "pdftotext", "article.pdf", "-")


@pytest.mark.parametrize("study_name", ["library", "demo"])
def test_methods_tables_figures_and_bibliography_compile_together(study_name, request, tmp_path):
    study_results = request.getfixturevalue(f"{study_name}_results")
    custom = {"name": "my corpus", "title": "R&B {1", "citation": "100% of A_1", "licence": ""}
    sources = {"datasets": [*list_downloads(Corpus), custom], "systems": list_downloads(Extractor)}
    study = study_results.study | {
        section: {
            name: metadata | {"sources": downloads}
            for name, metadata in study_results.study[section].items()
        }
        for section, downloads in sources.items()
    }
    paths = [tmp_path / name for name in ("methods.txt", "methods.tex", "references.bib")]
    Report(replace(study_results, study=study), load_papers).write_methods(*paths)
    log, text = compile_article(request.getfixturevalue(f"{study_name}_directory"), tmp_path)
    assert re.findall(r".*(?:[Ww]arning|Overfull|Underfull).*", log) == []
    text = " ".join(text.split())
    assert "95% confidence intervals" in text
    assert "Tzanetakis" in text


def test_every_bibliography_entry_is_valid_bibtex(tmp_path):
    bibtex = (files("genrelab.reporting") / "references.bib").read_text(encoding="utf-8")
    (tmp_path / "references.bib").write_text(bibtex)
    (tmp_path / "all.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{references}\n")
    assert "Warning" not in run_program(tmp_path, "bibtex", "all")
    assert (tmp_path / "all.bbl").read_text().count("bibitem") == len(list_entry_keys(bibtex))
