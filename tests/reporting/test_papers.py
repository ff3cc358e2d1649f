import subprocess
import sys
from dataclasses import replace

import pytest

from genrelab.components import hashing
from genrelab.errors import GenrelabError
from genrelab.reporting import papers
from genrelab.reporting.report import Report

PAPER_MODULE = """
from genrelab.reporting.claims import gains
from genrelab.reporting.paper import Paper
from genrelab.reporting.published import published_beside

PUBLISHED = published_beside(__file__)
PAPER = Paper(PUBLISHED, lambda results: gains(results, *results.in_place_of(PUBLISHED, "gtzan3")))
"""
PAPER_YAML = """
{citation: A test, protocol: paper, judged_under: artist, corpora: {gtzan3: {title: GTZAN, gains: [
  {system: svm, baseline: marsyas-svm, gain: 50, source: Table 1, claim: A large gain}]}}}
"""


@pytest.fixture
def paper_path(tmp_path):
    (tmp_path / "custom_paper.yaml").write_text(PAPER_YAML)
    (tmp_path / "custom_paper.py").write_text(PAPER_MODULE)
    return tmp_path / "custom_paper.py"


def test_custom_paper_is_loaded_from_module_and_yaml(benchmark_results, paper_path):
    report = Report(
        replace(benchmark_results, study=benchmark_results.study | {"papers": [str(paper_path)]}),
        papers.load_papers,
    )
    columns = ["paper", "claim", "published", "protocol", "verdict"]
    assert report.scorecard[columns].to_numpy().tolist() == [
        ["custom_paper", "A large gain", 0.5, "artist", "not supported"]
    ]
    assert report.tables[0].blocks[0].caption.startswith("A test on gtzan3")


def test_paper_digest_depends_only_on_its_yaml(paper_path, monkeypatch):
    before = papers.hash_papers([str(paper_path)])
    paper_path.with_suffix(".yaml").write_text(PAPER_YAML.replace("50", "5"))
    assert papers.hash_papers([str(paper_path)]) != before

    read_paths = []
    original_read = hashing._summarize_library_module

    def record_read(path, *args):
        read_paths.append(path)
        return original_read(path, *args)

    monkeypatch.setattr(hashing, "_summarize_library_module", record_read)
    papers.hash_papers(["anglade2010"])
    assert {file.name for file in read_paths if file.suffix == ".yaml"} == {"anglade2010.yaml"}


def test_invalid_paper_raises_descriptive_error(paper_path):
    with pytest.raises(GenrelabError, match="distinct names"):
        papers.hash_papers([str(paper_path)] * 2)
    paper_path.with_suffix(".yaml").write_text("citation: A test")
    with pytest.raises(GenrelabError, match=r"(?s)custom_paper\.py cannot be imported.*corpora"):
        papers.load_papers([str(paper_path)])
    paper_path.with_suffix(".yaml").write_text(PAPER_YAML.replace("gains", "gians"))
    with pytest.raises(GenrelabError, match="gians"):
        papers.load_papers([str(paper_path)])
    paper_path.with_suffix(".yaml").unlink()
    with pytest.raises(GenrelabError, match=r"no .*custom_paper\.yaml"):
        papers.hash_papers([str(paper_path)])
    paper_path.write_text("")
    with pytest.raises(GenrelabError, match="defines no PAPER"):
        papers.load_papers([str(paper_path)])


def test_listing_papers_does_not_import_pandas_or_matplotlib():
    code = "import sys, genrelab.reporting.papers as p; print(*p.list_paper_names(), *sys.modules)"
    names = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "anglade2010" in names
    assert not names & {"pandas", "matplotlib"}
