"""The README's table of findings, which `python tests/test_readme.py` prints."""

import re

import needs
import pandas as pd

from genrelab.provenance.reference import REFERENCE_DIRECTORY
from genrelab.reporting.formatting import format_percent, format_points, format_published_percent
from genrelab.reporting.verdicts import classify_effect

REFERENCE = needs.ROOT / REFERENCE_DIRECTORY
HEADER = ("Claim or measure", "Published", "GTZAN", "Emotify")
BLANK = "–"

# The study, data set and protocol of the results.
GTZAN3 = ("anglade2010", "gtzan3", "nested")
GTZAN4 = ("lampropoulos2005", "gtzan4", "nested")
GTZAN10 = ("effnet", "gtzan", "filtered")
EMOTIFY = ("replication", "emotify", "artist")


def get_result_row(name, source, **filters):
    study, dataset, protocol = source
    table = pd.read_csv(REFERENCE / study / f"{name}.csv")
    values = pd.Series({"dataset": dataset, "protocol": protocol, **filters})
    (row,) = table[(table[values.index] == values).all(axis=1)].to_dict("records")
    return row


def format_estimate(format_value, value, low, high):
    return f"{format_value(value)} ({format_value(low)} to {format_value(high)})"


def format_gain(verdict, gain, row):
    return f"**{verdict}**: {format_estimate(format_points, gain, row['ci_low'], row['ci_high'])}"


def format_claim(row):
    if row["verdict"] == "not testable":
        return row["verdict"]
    return format_gain(row["verdict"], row["reproduced"], row)


def build_claim_cells(gtzan_source, system, baseline):
    rows = [
        get_result_row("scorecard", source, kind="gain", system=system, baseline=baseline)
        for source in (gtzan_source, EMOTIFY)
    ]
    published = f"+{format_published_percent(rows[0]['published'])}"
    return [rows[0]["claim"], published, *map(format_claim, rows)]


def format_comparison(source, system, baseline):
    row = get_result_row("comparisons", source, kind="as run", system=system, baseline=baseline)
    return format_gain(classify_effect(row["ci_low"], row["ci_high"]), row["difference"], row)


def format_accuracy(source, system):
    row = get_result_row("scores", source, system=system)
    return format_estimate(format_percent, row["accuracy"], row["ci_low"], row["ci_high"])


def build_findings_table():
    rows = [
        build_claim_cells(GTZAN3, "svm+harmony", "svm"),
        build_claim_cells(GTZAN3, "svm", "marsyas-svm"),
        build_claim_cells(GTZAN4, "csc-mlp10", "mixture-mlp10"),
        build_claim_cells(GTZAN4, "csc3-mlp10", "csc-mlp10"),
        [
            "The harmony paper's protocol on shuffled labels, where chance is 33.3",
            BLANK,
            format_accuracy((*GTZAN3[:2], "paper"), "svm-shuffled-labels"),
            BLANK,
        ],
        [
            "Our system `combined`",
            BLANK,
            *(format_accuracy(source, "combined") for source in (GTZAN10, EMOTIFY)),
        ],
        [
            "Discogs-EffNet added to `combined`",
            BLANK,
            *(
                format_comparison(source, "combined+effnet", "combined")
                for source in (GTZAN10, EMOTIFY)
            ),
        ],
    ]
    header, *body = (f"| {' | '.join(cells)} |" for cells in (HEADER, *rows))
    return "\n".join([header, "|---" * len(HEADER) + "|", *body])


def test_findings_table_matches_reference_results():
    section = (
        (needs.ROOT / "README.md").read_text().partition("## Findings")[2].partition("\n## ")[0]
    )
    assert re.findall(r"^\|.*", section, re.M) == build_findings_table().splitlines()


if __name__ == "__main__":
    print(build_findings_table())
