from pathlib import Path

from rule_runner import Job, run

from genrelab.reporting.findings import Findings
from genrelab.reporting.scorecard import write_scorecard


def main(job: Job) -> None:
    write_scorecard(Findings.load(Path(job.input.findings)), Path(job.output[0]).parent)


if __name__ == "__main__":
    run(main)
