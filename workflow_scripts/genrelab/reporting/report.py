"""Assembly of a study's claims, tables and figures, and their output to files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from genrelab.reporting.formatting import NOT_RUN
from genrelab.reporting.methods import Methods, build_methods
from genrelab.reporting.not_run import explain_not_run, list_required_systems
from genrelab.reporting.paper import Paper
from genrelab.reporting.plots.confusion import build_confusion_plots
from genrelab.reporting.plots.examples import build_example_plots
from genrelab.reporting.plots.forest import build_accuracy_plot, build_gain_plots
from genrelab.reporting.plots.plot import Plot, save_plot
from genrelab.reporting.results import ResultsIndex
from genrelab.reporting.sensitivity import group_variant_comparisons
from genrelab.reporting.study_results import StudyResults
from genrelab.reporting.tabular.cross_corpus import build_cross_corpus_tables
from genrelab.reporting.tabular.genres import build_genre_tables
from genrelab.reporting.tabular.latex import to_latex
from genrelab.reporting.tabular.markdown import to_markdown
from genrelab.reporting.tabular.overview import build_overview_tables
from genrelab.reporting.tabular.ranking import build_ranking_table
from genrelab.reporting.tabular.robustness import build_robustness_tables
from genrelab.reporting.tabular.table import Table
from genrelab.reporting.tabular.verdict_tables import build_verdict_tables
from genrelab.storage.csv_files import write_csv

_SCORECARD_COLUMNS = (
    *("paper", "claim", "dataset", "published", "reproduced", "ci_low", "ci_high"),
    *("data", "how_data_differs", "verdict"),
    *("kind", "system", "baseline", "protocol", "optimistic", "remark"),
    *("effect", "seeds", "seed_low", "seed_high"),
)


class Report:
    """The claims, tables and figures derived from the results of one study."""

    def __init__(
        self, study_results: StudyResults, load_papers: Callable[[Sequence[str]], Sequence[Paper]]
    ) -> None:
        self.results = ResultsIndex(study_results)
        paper_names = study_results.study["papers"]
        papers = load_papers(paper_names)
        claims = [claim for paper in papers for claim in paper.claims(self.results)]
        self.variant_comparisons = group_variant_comparisons(self.results, claims)
        # A study that names no paper uses the claims only for its variant comparisons.
        self.papers = {paper.published.name: paper for paper in papers} if paper_names else {}
        self.claims = claims if paper_names else []
        evaluated_papers = [claim.dataset.paper for claim in claims if claim.reproduced is not None]
        self._cited_papers = [
            paper.published for paper in papers if paper.published in evaluated_papers
        ]

    @cached_property
    def methods(self) -> Methods:
        return build_methods(self.results, self._cited_papers)

    @cached_property
    def tables(self) -> list[Table]:
        """All tables, in their order within each section of the page."""
        paper_tables = [
            replace(table, paper=name, section=table.section or name)
            for name, paper in self.papers.items()
            for table in paper.tables(self.results)
        ]
        overview_tables = build_overview_tables(self.results, self.variant_comparisons)
        return [
            *build_genre_tables(self.results),
            *build_robustness_tables(self.results),
            *build_verdict_tables(self.claims),
            *paper_tables,
            *build_cross_corpus_tables(self.results),
            *overview_tables,
            build_ranking_table(self.results),
        ]

    @cached_property
    def plots(self) -> list[Plot]:
        """The specifications of all figures, not yet rendered."""
        paper_plots = [
            replace(plot, paper=name, section=plot.section or name)
            for name, paper in self.papers.items()
            for plot in paper.figures(self.results)
        ]
        gain_plots = build_gain_plots(self.results, self.claims, self.variant_comparisons)
        return [
            *gain_plots,
            build_accuracy_plot(self.results),
            *build_confusion_plots(self.results),
            *paper_plots,
            *build_example_plots(self.results),
        ]

    @property
    def scorecard(self) -> pd.DataFrame:
        """A table with one row per claim; accuracies and gains are fractions."""
        rows = []
        for claim in self.claims:
            remark = claim.remark
            if claim.published_uncertain:
                remark += " The published figure is an uncertain reading."
            if claim.verdict == NOT_RUN:
                systems = list_required_systems(claim.row)
                remark += f" {explain_not_run(self.results, claim.dataset, systems)}"
            remarks = {"remark": remark.strip()}
            remarks["how_data_differs"] = self.results.describe_data_difference(claim.dataset)
            rows.append(claim.row | remarks)
        dtypes = dict.fromkeys(("published", "reproduced", "ci_low", "ci_high"), float)
        return pd.DataFrame(rows, columns=list(_SCORECARD_COLUMNS)).astype(
            dtypes | {"seeds": "Int64"}
        )

    def get_path_stem(self, item: Table | Plot) -> str:
        """Return the relative path without suffix, prefixed by the paper if there are several."""
        return f"{item.paper}/{item.name}" if item.paper and len(self.papers) > 1 else item.name

    def write_tables(self, output_directory: Path) -> None:
        """Write each table as CSV, Markdown and LaTeX."""
        for table in self.tables:
            csv_path = output_directory / f"{self.get_path_stem(table)}.csv"
            csv_path.parent.mkdir(parents=True, exist_ok=True)
            write_csv(table.to_dataframe(self.results), csv_path)
            notes = [*table.build_notes(self.results), *table.list_conclusions()]
            csv_path.with_suffix(".md").write_text(to_markdown(table, notes), encoding="utf-8")
            csv_path.with_suffix(".tex").write_text(to_latex(table, notes), encoding="ascii")

    def write_methods(self, text_path: Path, latex_path: Path, bibtex_path: Path) -> None:
        text_path.write_text(f"{self.methods.to_text()}\n", encoding="utf-8")
        latex_path.write_text(self.methods.to_latex(), encoding="ascii")
        bibtex_path.write_text(self.methods.to_bibtex(), encoding="utf-8")

    def write_figures(self, output_directory: Path) -> None:
        """Write each figure as PDF and PNG."""
        for plot in self.plots:
            pdf_path = output_directory / f"{self.get_path_stem(plot)}.pdf"
            pdf_path.parent.mkdir(parents=True, exist_ok=True)
            save_plot(plot, pdf_path)
