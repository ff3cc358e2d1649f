"""Aggregation of a study's cached artefacts into `StudyResults`."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from genrelab.corpora.manifest.tables import read_shards
from genrelab.evaluation.statistics.comparisons import SystemPair, build_comparison_table
from genrelab.evaluation.statistics.robustness import build_robustness_table
from genrelab.evaluation.statistics.scores import (
    build_score_table,
    build_subset_size_table,
    is_above_chance,
)
from genrelab.provenance.record import get_package_versions
from genrelab.reporting.confounds import LOSSLESS_CODECS, describe_confounds
from genrelab.reporting.datasets import GENERATED_DATA, LOSSY_DATA, ORIGINAL_DATA, USER_DATA
from genrelab.reporting.exclusions import count_exclusions, describe_excluded_genres
from genrelab.reporting.formatting import format_quantity
from genrelab.reporting.study_results import StudyResults

ArtefactFiles = Mapping[str, Sequence[Sequence[Any]]]
"""Maps each artefact type to rows of the form [*labels, list of files]."""


def aggregate_results(
    artefacts: ArtefactFiles,
    pairs: Sequence[Sequence[str]],
    study: dict[str, Any],
    provenance: dict[str, Any],
) -> tuple[StudyResults, pd.DataFrame]:
    """Return the study's results and the predictions at every feature subset size."""
    all_predictions = _load_tables(artefacts["predictions"], "dataset", "system", "protocol")
    predictions = all_predictions[all_predictions["chosen"]].drop(columns="chosen")
    optimistic = [name for name, metadata in study["protocols"].items() if metadata["optimistic"]]
    by_size = all_predictions[all_predictions["protocol"].isin(optimistic)].drop(columns="chosen")
    by_size = by_size[by_size.groupby(["dataset", "system"])["features"].transform("nunique") > 1]
    scores = build_score_table(predictions, study["protocols"])
    # Without feature selection, an optimistic protocol gives the test tracks no influence.
    selecting = [name for name, system in study["systems"].items() if system["selects_features"]]
    scores["optimistic"] &= scores["system"].isin(selecting)
    development = [name for name, metadata in study["datasets"].items() if metadata["developed_on"]]
    if development:
        held_out = [name for name, metadata in study["protocols"].items() if metadata["held_out"]]
        is_held_out = scores["protocol"].isin(held_out)
        scores["development"] = scores["dataset"].isin(development) & ~is_held_out
    scores["headline"] = scores["protocol"] == study["headline"]
    tracks = {name: pd.read_parquet(files[0]) for name, files in artefacts["tracks"]}
    scores = _add_unseen_group_scores(scores, predictions, tracks, study)
    rejected = _load_rejected_files(artefacts, tracks)
    datasets = {
        name: metadata
        | (_compute_dataset_metadata(tracks[name], metadata) if name in tracks else {})
        | count_exclusions(rejected[rejected["dataset"] == name])
        for name, metadata in study["datasets"].items()
    }
    for metadata in datasets.values():
        for member in metadata.get("members") or ():
            if codec := datasets.get(member, {}).get("lossy_codec"):
                metadata["note"] = f"{metadata['note']} {member} is a lossy copy: {codec}.".strip()
    study = study | {"datasets": datasets, "rejected": rejected["file"].nunique()}
    study["warnings"] = [
        *_collect_genre_warnings(datasets),
        *study.get("warnings", []),
        *_collect_confound_warnings(artefacts, tracks, scores, study),
    ]
    study["warnings"] += _describe_excerpts(list_excerpts(artefacts), datasets)
    generated = any(metadata["data"] == GENERATED_DATA for metadata in datasets.values())
    study_results = StudyResults(
        study=study | {"generated": generated, "leaks": _detect_leaks(scores, study)},
        provenance=provenance
        | {
            "versions": {"genrelab": version("genrelab")} | get_package_versions(),
            "sources": _collect_data_provenance(artefacts, tracks),
        },
        predictions=predictions,
        scores=scores,
        sizes=build_subset_size_table(by_size),
        comparisons=build_comparison_table(
            predictions, by_size, map(SystemPair._make, pairs), study["protocols"]
        ),
        robustness=build_robustness_table(
            _load_tables(artefacts["altered"], "dataset", "system", "protocol")
        ),
        selection=_load_selected_features(artefacts),
        separation=_load_separation_timings(artefacts, tracks),
        rules=_load_rules(artefacts),
        rejected=rejected,
        artists=_load_tables(artefacts["tracks"], "dataset")[["dataset", "track", "artist"]],
        examples={
            stage: {"dataset": dataset} | json.loads(Path(files[0]).read_text())
            for stage, dataset, files in artefacts["examples"]
        },
    )
    return study_results, by_size


def list_excerpts(artefacts: ArtefactFiles) -> pd.DataFrame:
    """Return the tracks that share their `recording` with another track of their dataset."""
    columns = ["dataset", "recording", "file", "genre", "artist", "title"]
    tracks = (
        _load_tables(artefacts["tracks"], "dataset")
        .reindex(columns=columns)
        .dropna(subset="recording")
    )
    excerpts = tracks[tracks.duplicated(["dataset", "recording"], keep=False)]
    return excerpts.sort_values(["dataset", "recording", "file"])


def _get_title(datasets: Mapping[str, Any], name: str) -> str:
    return str(datasets[name].get("collection_name") or name)


def _describe_excerpts(excerpts: pd.DataFrame, datasets: Mapping[str, Any]) -> list[str]:
    return [
        f"In “{_get_title(datasets, str(name))}”, {len(tracks):,} tracks are grouped as excerpts "
        f"of {format_quantity(tracks['recording'].nunique(), 'recording')}, each of which stays in "
        "one fold and counts as one unit (see excerpts.csv). Distinct titles keep similar tracks "
        "apart."
        for name, tracks in excerpts.groupby("dataset")
    ]


def _load_tables(artefact_rows: Sequence[Sequence[Any]], *label_columns: str) -> pd.DataFrame:
    """Load and concatenate the tables of one artefact type, with labels as leading columns."""
    tables = []
    for *labels, files in artefact_rows:
        table = read_shards(files) if len(files) > 1 else pd.read_parquet(files[0])
        label_values = dict(zip(label_columns, labels, strict=True))
        tables.append(table.assign(**label_values)[[*label_columns, *table.columns]])
    if not tables:
        return pd.DataFrame(columns=list(label_columns))
    return pd.concat(tables, ignore_index=True)


def _compute_dataset_metadata(tracks: pd.DataFrame, declared: Mapping[str, Any]) -> dict[str, Any]:
    """Return the metadata of a dataset that is derived from its track table."""
    computed = {
        "genres": tracks["genre"].value_counts(sort=False).to_dict(),
        "artists": tracks["artist"].nunique(),
        "without_artist": int(tracks["artist"].isna().sum()),
        "duplicates": int(tracks.duplicated("copy").sum()),
        "median_seconds": float(tracks["seconds"].median()) if "seconds" in tracks else None,
    }
    if "seconds" not in tracks:
        computed["sources"] = _filter_chart_sources(declared["sources"], tracks["track"])
    if declared["lossless_original"]:
        lossy = tracks[~tracks["confound_codec"].str.startswith(LOSSLESS_CODECS)]
        if len(lossy):
            codec = lossy["confound_codec"].mode()[0]
            bit_rate = lossy["confound_bit_rate"].median()
            computed["lossy_codec"] = f"{codec} at {bit_rate / 1000:.0f} kbit/s"
            computed["note"] = (
                f"{declared['note']} A lossy copy: {computed['lossy_codec']}.".strip()
            )
            computed["data"] = LOSSY_DATA if declared["data"] == ORIGINAL_DATA else declared["data"]
    return computed


def _filter_chart_sources(
    sources: list[dict[str, Any]], track_ids: Iterable[str]
) -> list[dict[str, Any]]:
    """Return the `sources` that the charts come from, or all if `track_ids` name none of them."""
    prefixes = {track_id.partition("/")[0] for track_id in track_ids}
    return [source for source in sources if source["name"] in prefixes] or sources


def _collect_genre_warnings(datasets: Mapping[str, Any]) -> list[str]:
    return [
        describe_excluded_genres(
            _get_title(datasets, name),
            len(metadata["genres"]),
            metadata["excluded_genres"],
        )
        for name, metadata in datasets.items()
        if metadata["excluded_genres"]
    ]


def _collect_confound_warnings(
    artefacts: ArtefactFiles,
    tracks: Mapping[str, pd.DataFrame],
    scores: pd.DataFrame,
    study: Mapping[str, Any],
) -> list[str]:
    """Return confound warnings for user datasets and for those tested for robustness."""
    robustness_datasets = {name for name, *_ in artefacts["altered"]}
    warnings = []
    for name, table in tracks.items():
        metadata = study["datasets"][name]
        if "confound_codec" in table and (
            name in robustness_datasets or metadata["data"] == USER_DATA
        ):
            # The preprocessing of an augmented system normalises the level.
            level_sensitive_systems = [
                system
                for system in scores.loc[scores["dataset"] == name, "system"].unique()
                if not any(study["systems"][system][flag] for flag in ("augmented", "control"))
            ]
            title = _get_title(study["datasets"], name)
            warnings += describe_confounds(table, title, level_sensitive_systems)
    return warnings


def _add_unseen_group_scores(
    scores: pd.DataFrame,
    predictions: pd.DataFrame,
    tracks: Mapping[str, pd.DataFrame],
    study: Mapping[str, Any],
) -> pd.DataFrame:
    """Add, for each fixed split, the score on test tracks whose group is not in training."""
    experiment_keys = ["dataset", "system", "protocol"]
    score_columns = ["n", "accuracy", "ci_low", "ci_high"]
    held_out = [name for name, metadata in study["protocols"].items() if metadata["held_out"]]
    test_predictions = predictions[predictions["protocol"].isin(held_out)]
    if test_predictions.empty:
        return scores
    unseen = []
    for dataset, dataset_predictions in test_predictions.groupby("dataset", sort=False):
        split = tracks[str(dataset)].dropna(subset="split")
        training_groups = split.loc[split["split"] != "test", "group"]
        unseen.append(dataset_predictions[~dataset_predictions["group"].isin(training_groups)])
    unseen_scores = build_score_table(pd.concat(unseen), study["protocols"])
    unseen_scores = unseen_scores.set_index(experiment_keys)[score_columns]
    scores = scores.join(unseen_scores.add_prefix("unseen_"), on=experiment_keys)
    scores.loc[scores["protocol"].isin(held_out) & scores["unseen_n"].isna(), "unseen_n"] = 0
    return scores


def _detect_leaks(scores: pd.DataFrame, study: Mapping[str, Any]) -> list[str]:
    """Describe each shuffled-label control that is above chance under an unbiased protocol."""
    shuffled = [name for name, metadata in study["systems"].items() if metadata["shuffled_labels"]]
    controls = scores[scores["system"].isin(shuffled) & ~scores["optimistic"]]
    return [
        f"{row['system']} scores above chance on “{_get_title(study['datasets'], row['dataset'])}” "
        f"under the protocol {row['protocol']}"
        for _, row in controls.iterrows()
        if is_above_chance(row, len(study["datasets"][row["dataset"]]["genres"]))
    ]


def _load_rules(artefacts: ArtefactFiles) -> pd.DataFrame:
    columns = ["dataset", "system", "rank", "pattern", "predicts", "genre", "support", "example"]
    files = [
        [*labels, [Path(forest_directory, "telling.parquet")]]
        for *labels, (forest_directory,) in artefacts["forests"]
    ]
    return _load_tables(files, "dataset", "system").reindex(columns=columns)


def _load_selected_features(artefacts: ArtefactFiles) -> pd.DataFrame:
    columns = ["dataset", "size", "features", "criterion", "proved"]
    table = _load_tables(artefacts["selections"], "dataset").reindex(columns=columns)
    return table.explode("features", ignore_index=True).rename(columns={"features": "feature"})


def _load_separation_timings(
    artefacts: ArtefactFiles, tracks: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    columns = ["dataset", "method", "track", "cpu_seconds", "iterations", "capped"]
    table = _load_tables(artefacts["separations"], "dataset", "method").reindex(columns=columns)
    return _filter_dataset_tracks(table, tracks).rename(columns={"cpu_seconds": "seconds"})


def _load_rejected_files(
    artefacts: ArtefactFiles, tracks: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    columns = ["file", "reason", "dataset", "genre", "artist"]
    rendered = _load_tables(artefacts["rendered"], "dataset").reindex(columns=[*columns, "track"])
    unrendered = _filter_dataset_tracks(rendered.dropna(subset="reason"), tracks)
    rejected = _load_tables(artefacts["rejected"], "dataset")
    return pd.concat([rejected, unrendered], ignore_index=True).reindex(columns=columns)


def _filter_dataset_tracks(table: pd.DataFrame, tracks: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Keep the rows whose track is in their dataset; a shard covers the entire corpus."""
    members = {(name, track) for name in tracks for track in tracks[name]["track"]}
    return table.loc[
        [pair in members for pair in zip(table["dataset"], table["track"], strict=True)]
    ]


def _collect_data_provenance(
    artefacts: ArtefactFiles, tracks: Mapping[str, pd.DataFrame]
) -> dict[str, dict[str, str]]:
    """Return the origin and checksum of each download and each dataset."""
    sources = {}
    for name, files in artefacts["locations"]:
        location = json.loads(Path(files[0]).read_text())
        sources[name] = {key: location[key] for key in ("origin", "checksum")}
    for name, table in tracks.items():
        checksum = hashlib.sha256("".join(table["sha256"]).encode()).hexdigest()
        sources[f"data set {name}"] = {"origin": f"its {len(table)} tracks", "checksum": checksum}
    return sources
