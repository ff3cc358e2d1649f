from pathlib import Path

from rule_runner import Job, run

from genrelab.papers import load_papers
from genrelab.reporting.findings import Findings
from genrelab.reporting.report import Report


def main(job: Job) -> None:
    report = Report(Findings.load(Path(job.input.findings)), load_papers)
    report.write_figures(Path(job.output[0]))


if __name__ == "__main__":
    run(main)
