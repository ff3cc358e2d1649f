"""The change in a model's score between two runs of `genrelab train`."""

import csv
import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from genrelab.components.hashing import hash_values

# These sections do not affect how a given system is scored under a given protocol.
_IGNORED_SETTINGS = ("shards", "heard_together", "download", "mirror", "collection", "studies")


class RunScore(BaseModel):
    """A run's headline accuracy, and what determines whether another's is comparable with it."""

    accuracy: float
    system: str
    protocol: str
    conditions: dict[str, str]
    """A hash of each other thing that affects the score, by its name in a message."""
    checksums: dict[str, str]
    """The checksum of each track."""
    outcomes: dict[str, tuple[str, float]]
    """Each tested track's genre, and the fraction of the repeats that predicted it."""


def read_run_score(directory: Path, aggregate_directory: Path) -> RunScore | None:
    """Read the stored model's score from a study's results, or return None if it has none."""
    study = json.loads((aggregate_directory / "study.json").read_bytes())
    dataset, metadata = next(iter(study["datasets"].items()))

    def read_rows(name: str) -> list[dict[str, str]]:
        with (directory / name).open(encoding="utf-8", newline="") as file:
            return [
                row
                for row in csv.DictReader(file)
                if (row["dataset"], row["protocol"]) == (dataset, study["headline"])
                and study["systems"][row["system"]]["stored"]
            ]

    if not (scores := read_rows("scores.csv")):
        return None
    genres, are_correct = {}, defaultdict(list)
    for row in read_rows("predictions.csv"):
        genres[row["track"]] = row["genre"]
        are_correct[row["track"]].append(row["predicted"] == row["genre"])
    provenance = json.loads((directory / "provenance.json").read_bytes())
    settings = yaml.safe_load((directory / "config.yaml").read_bytes())
    conditions: dict[str, list[Any]] = {
        "genres": sorted(metadata["genres"]),
        "settings": [
            (key, value) for key, value in settings.items() if key not in _IGNORED_SETTINGS
        ],
        "software": [
            provenance["code"],
            provenance["packages"],
            provenance["checksums"]["custom_files"],
            provenance["checksums"]["weights"],
        ],
    }
    return RunScore(
        accuracy=float(scores[0]["accuracy"]),
        system=scores[0]["system"],
        protocol=scores[0]["protocol"],
        conditions={name: hash_values(values) for name, values in conditions.items()},
        checksums=provenance["checksums"]["tracks"][dataset],
        outcomes={track: (genres[track], fmean(are_correct[track])) for track in genres},
    )


def record_score(score: RunScore | None, path: Path) -> str:
    """Replace the score in the file `path`, and describe the change, if there is one to compare."""
    message = ""
    if score:
        with suppress(FileNotFoundError, ValidationError):  # No run has completed this file.
            message = format_score_change(RunScore.model_validate_json(path.read_bytes()), score)
    path.write_text(score.model_dump_json() if score else "", encoding="utf-8")
    return message


def format_score_change(previous: RunScore, current: RunScore) -> str:
    """Describe the change in accuracy, or say why the two scores are not comparable."""
    previous_score = f"{previous.accuracy:.1%} on {len(previous.outcomes)} tracks"
    changes = [
        f"the {name} (then `{value}`)"
        for name in ("system", "protocol")
        if (value := getattr(previous, name)) != getattr(current, name)
    ] or [
        f"the {name}"
        for name, value in current.conditions.items()
        if value != previous.conditions.get(name)
    ]
    if changes:
        return (
            f"The previous run's accuracy, {previous_score}, is not comparable: "
            f"{' and '.join(changes)} changed."
        )
    if previous == current:
        return "The tracks and the accuracy are the same as in the previous run."
    points = 100 * (current.accuracy - previous.accuracy)
    sentences = [
        f"The accuracy changed by {points:+.1f} points, from {previous_score} in the previous run."
    ]
    common = previous.checksums.keys() & current.checksums.keys()
    tested_twice = previous.outcomes.keys() & current.outcomes.keys()
    edited = {track for track in common if previous.checksums[track] != current.checksums[track]}
    relabelled = {
        track for track in tested_twice if previous.outcomes[track][0] != current.outcomes[track][0]
    }
    counts = {
        "added": len(current.checksums) - len(common),
        "removed": len(previous.checksums) - len(common),
        "edited": len(edited),
        "relabelled": len(relabelled),
    }
    if differences := [f"{count} {name}" for name, count in counts.items() if count]:
        sentences.append(f"The tracks differ: {', '.join(differences)}.")
        if unchanged := tested_twice - edited - relabelled:
            before, after = (
                fmean(score.outcomes[track][1] for track in unchanged)
                for score in (previous, current)
            )
            sentences.append(
                f"On the {len(unchanged)} unchanged test tracks, the accuracy went from "
                f"{before:.1%} to {after:.1%}."
            )
    sentences.append("A change that is small compared with the interval may be due to chance.")
    return " ".join(sentences)
