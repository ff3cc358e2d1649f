"""The memory and time that each type of job requests, estimated from the size of its inputs.

The rates were measured on one core (docs/cluster.md). Requests add a margin to them.
"""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from genrelab.components.costs import Cost, CostRate
from genrelab.studies.planning import corpora, extraction
from genrelab.studies.planning.plan import Plan

Wildcards = Mapping[str, str]
Inputs = Sequence[str]

_MEMORY_MARGIN, _TIME_MARGIN = 1.5, 3
_STARTUP_MB, _STARTUP_SECONDS = 400, 60  # Imports, and compilation with a cold cache
_MIN_TRACK_COUNT = 1000
_MAX_TRACK_SECONDS = 7200  # Longer tracks are rejected.
# Before a file is decoded, its duration is estimated from its size, at these low bit rates.
_BYTES_PER_SECOND = {".wav": 44_100, ".aiff": 44_100, ".flac": 16_000, ".mid": 40, ".midi": 40}
_COMPRESSED_BYTES_PER_SECOND = 8000


class ResourceModel(NamedTuple):
    estimate_cost: Callable[[Plan, Wildcards, Inputs], Cost]

    def estimate_memory_mb(self, plan: Plan, wildcards: Wildcards, inputs: Inputs) -> int:
        mb = _MEMORY_MARGIN * (_STARTUP_MB + self.estimate_cost(plan, wildcards, inputs).memory_mb)
        return 100 * math.ceil(mb / 100)

    def estimate_minutes(self, plan: Plan, wildcards: Wildcards, inputs: Inputs) -> int:
        seconds = _STARTUP_SECONDS + self.estimate_cost(plan, wildcards, inputs).seconds
        return math.ceil(_TIME_MARGIN * seconds / 60)


class ShardSize(NamedTuple):
    tracks: int
    hours: float
    longest_hours: float


def _create_audio_model(rate: Callable[[Plan, Wildcards], CostRate]) -> ResourceModel:
    def estimate_cost(plan: Plan, wildcards: Wildcards, inputs: Inputs) -> Cost:
        shard = _get_shard_size(plan, wildcards, inputs)
        mb_per_hour, seconds_per_hour, seconds_per_track, mb = rate(plan, wildcards)
        seconds = seconds_per_hour * shard.hours + seconds_per_track * shard.tracks
        return Cost(mb + mb_per_hour * shard.longest_hours, seconds)

    return ResourceModel(estimate_cost)


def _get_rendering_rate(plan: Plan, wildcards: Wildcards) -> CostRate:
    synthesis = plan.config.synthesis
    uses_note_bank = synthesis.note_bank and synthesis.renderer == "midirenderer"
    return CostRate(
        memory_mb_per_hour=400, seconds_per_hour=4 if uses_note_bank else 22, seconds_per_track=0.02
    )


def _estimate_synthesis(plan: Plan, wildcards: Wildcards, inputs: Inputs) -> Cost:
    """Estimate a shard's synthesis at 15 minutes per chart, since durations are not yet known."""
    settings = corpora.get_shard_settings(plan, wildcards["corpus"], wildcards["shard"])
    corpus_size = max(_MIN_TRACK_COUNT, plan.get_corpus(wildcards["corpus"]).size)
    chart_count = corpus_size / settings["shard"]["shard_count"]
    rate = _get_rendering_rate(plan, wildcards)
    return Cost(
        rate.memory_mb_per_hour, chart_count * (rate.seconds_per_hour / 4 + rate.seconds_per_track)
    )


def _get_extraction_rate(plan: Plan, wildcards: Wildcards) -> CostRate:
    """Combine the rates of the job's extractors, which run one after another."""
    arguments = (wildcards["corpus"], wildcards["variant"], wildcards.get("extractor", ""))
    rates = [
        extractor.get_cost_rate() for extractor in extraction.get_audio_extractors(plan, *arguments)
    ]
    seeds = extraction.parse_seed_count(wildcards.get("seeds", ""))
    return CostRate(
        memory_mb_per_hour=max(rate.memory_mb_per_hour for rate in rates),
        seconds_per_hour=seeds * sum(rate.seconds_per_hour for rate in rates),
        seconds_per_track=seeds * sum(rate.seconds_per_track for rate in rates),
        fixed_memory_mb=sum(rate.fixed_memory_mb for rate in rates),
    )


def _estimate_learning(plan: Plan, wildcards: Wildcards, inputs: Inputs) -> Cost:
    system = wildcards.get("system") or str(plan.config.studies[wildcards["study"]].model)
    return plan.get_system_variant(system).system.estimate_cost(_count_tracks(plan, wildcards))


def _estimate_augmentation(plan: Plan, wildcards: Wildcards, inputs: Inputs) -> Cost:
    """Estimate augmentation, which decodes each track fully and analyses under 5 minutes."""
    corpus = plan.get_dataset(wildcards["dataset"]).corpus
    rate = _get_extraction_rate(plan, {**wildcards, "corpus": corpus})
    seconds = 2 + rate.seconds_per_hour / 12 + 8 * rate.seconds_per_track
    track_count = int(wildcards["pieces"])
    shard_count = extraction.count_sample_shards(
        plan, wildcards["dataset"], wildcards["sample"], track_count
    )
    return Cost(
        800 + rate.fixed_memory_mb + rate.memory_mb_per_hour / 60,
        seconds * track_count / shard_count,
    )


def _create_per_track_model(*, mb: float, seconds: float) -> ResourceModel:
    def estimate_cost(plan: Plan, wildcards: Wildcards, inputs: Inputs) -> Cost:
        tracks = _count_tracks(plan, wildcards)
        return Cost(mb * tracks, seconds * tracks)

    return ResourceModel(estimate_cost)


def count_gpus(plan: Plan, wildcards: Wildcards) -> int:
    """Return 1 if an extractor of the job can use a GPU, else 0."""
    corpus = wildcards.get("corpus") or plan.get_dataset(wildcards["dataset"]).corpus
    extractors = extraction.get_audio_extractors(
        plan, corpus, wildcards["variant"], wildcards.get("extractor", "")
    )
    return int(any(extractor.can_use_gpu() for extractor in extractors))


RENDERING = _create_audio_model(_get_rendering_rate)
SYNTHESIS = ResourceModel(_estimate_synthesis)
INSPECTION = _create_audio_model(
    lambda *_: CostRate(memory_mb_per_hour=400, seconds_per_hour=5, seconds_per_track=0.005)
)
EXTRACTION = _create_audio_model(_get_extraction_rate)
AUGMENTATION = ResourceModel(_estimate_augmentation)
LEARNING = ResourceModel(_estimate_learning)
ASSEMBLY = _create_per_track_model(mb=0.04, seconds=0.004)
FOREST = _create_per_track_model(mb=0.02, seconds=0.002)
SELECTION = _create_per_track_model(mb=0.03, seconds=0.02)
GATHERING = PRESENTATION = _create_per_track_model(mb=0.15, seconds=0.01)


def _count_tracks(plan: Plan, wildcards: Wildcards) -> int:
    """Return an upper bound on the number of tracks that the job reads."""
    if "dataset" in wildcards:
        names = {wildcards["dataset"]}
    else:
        study = plan.config.studies[wildcards["study"]]
        names = {name for section in (study, *study.also) for name in section.datasets}
    sizes = (plan.get_dataset_corpus(name).size for name in names if name not in plan.config.skip)
    return max([_MIN_TRACK_COUNT, *sizes])


def _get_shard_size(plan: Plan, wildcards: Wildcards, inputs: Inputs) -> ShardSize:
    """Return zeros until the table exists; resources are evaluated again at submission."""
    table = Path(inputs[0])
    settings = corpora.get_shard_settings(plan, wildcards["corpus"], wildcards["shard"])
    try:
        return _measure_shard(table, table.stat().st_mtime_ns, **settings["shard"])
    except (OSError, ValueError):
        return ShardSize(0, 0, 0)


@cache
def _measure_shard(table: Path, _version: int, **shard_settings: Any) -> ShardSize:
    # Imported late, as planning a first run needs neither.
    import pandas as pd

    from genrelab.corpora.manifest.tables import select_shard, select_usable_tracks

    rows = pd.read_parquet(table)
    tracks = select_usable_tracks(select_shard(rows, **shard_settings))
    if "seconds" in tracks:
        lengths = list(tracks["seconds"])
    else:
        files = [Path(os.fsdecode(path)) for path in tracks["path"]]
        sizes = tracks["size"] if "size" in tracks else [file.stat().st_size for file in files]
        lengths = list(map(_estimate_duration, files, sizes))
    return ShardSize(len(lengths), sum(lengths) / 3600, max(lengths, default=0) / 3600)


def _estimate_duration(file: Path, size: int) -> float:
    rate = _BYTES_PER_SECOND.get(file.suffix.lower(), _COMPRESSED_BYTES_PER_SECOND)
    return min(size / rate, _MAX_TRACK_SECONDS)
