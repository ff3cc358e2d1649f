"""Planning of the jobs that download, list, render and inspect the shards of a corpus."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

from genrelab.components.hashing import get_file_stamp
from genrelab.components.references import resolve_existing_path
from genrelab.corpora.manifest.sharding import get_shard_index
from genrelab.storage.download.sources import DownloadSource
from genrelab.storage.suffixes import MIDI_SUFFIXES
from genrelab.studies.planning.draws import Draw
from genrelab.studies.planning.plan import JobSpec, Plan, Wildcards

_REDRAW_SHARD_DIVISOR = 2  # The draws run in parallel, so each needs fewer shards.


def list_download_wildcards(sources: Iterable[DownloadSource]) -> list[Wildcards]:
    return [{"download": source.name} for source in sources]


def list_shards(plan: Plan, dataset: str) -> list[Wildcards]:
    """Return the wildcards of the shards that contain tracks of `dataset`."""
    corpus, corpus_name = plan.get_dataset_corpus(dataset), plan.get_corpus_name(dataset)
    if members := corpus.list_member_datasets():
        return [shard for member in members for shard in list_shards(plan, member)]
    shards: Iterable[str] = sorted(_group_local_tracks(plan, corpus_name))
    if not shards:
        genre_map = plan.get_dataset(dataset).genres or {}
        selected_genres = {genre for corpus_genres in genre_map.values() for genre in corpus_genres}
        genres = [
            genre for genre in corpus.genres if genre in selected_genres or not selected_genres
        ]
        shard_indices = range(_get_shard_count(plan, corpus_name))
        shards = (
            f"{genre}-{shard_index}" for genre in genres or ["all"] for shard_index in shard_indices
        )
    return [{"corpus": corpus_name, "shard": shard} for shard in shards]


def plan_download(plan: Plan, download: str) -> JobSpec:
    """Plan a download. Timeouts and limits are omitted, since they cannot change its content."""
    mirror = plan.resolve_path("mirror")
    urls = plan.config.dump_sections("download")["download"]["urls"]
    source = plan.downloads[download].model_dump(mode="json")
    return JobSpec(
        {},
        {"source": source, "mirror": str(mirror) if mirror else None, "urls": urls.get(download)},
    )


def plan_corpus_listing(plan: Plan, corpus: str) -> JobSpec:
    component = plan.get_corpus(corpus)
    return JobSpec(
        {"locations": list_download_wildcards(component.downloads)},
        {"corpus": plan.get_specification(component)},
    )


def plan_shard_listing(plan: Plan, corpus: str, shard: str) -> JobSpec:
    """Plan the listing of a shard, without labels, so that relabelling a track reruns nothing."""
    tracks = _group_local_tracks(plan, corpus)[shard]
    return JobSpec({}, {"files": [(track.track, track.path, *track.stamp) for track in tracks]})


def get_synthesis_settings(plan: Plan, soundfont: str | None, setting: str) -> dict[str, Any]:
    """Return the settings for rendering MIDI with the SoundFont that `setting` names."""
    settings = plan.config.dump_sections("synthesis")
    if soundfont:
        path = resolve_existing_path(soundfont, setting)
        settings["synthesis"]["soundfont"] = str(path)
        settings["soundfont"] = get_file_stamp(path)
    return settings


def plan_rendering(plan: Plan, corpus: str, shard: str) -> JobSpec:
    settings = get_synthesis_settings(plan, plan.config.synthesis.soundfont, "synthesis.soundfont")
    return JobSpec({}, settings | get_shard_settings(plan, corpus, shard))


def plan_chart_synthesis(plan: Plan, corpus: str, shard: str) -> JobSpec:
    settings = plan_rendering(plan, corpus, shard).settings
    return JobSpec({}, {"seed": plan.get_corpus_seed(corpus)} | settings)


def plan_inspection(plan: Plan, corpus: str, shard: str) -> JobSpec:
    settings = get_shard_settings(plan, corpus, shard)
    return JobSpec({}, settings | {"caches_tracks": is_local(plan, corpus)})


def is_local(plan: Plan, corpus: str) -> bool:
    """Return whether the corpus's files are listed during planning."""
    return bool(_group_local_tracks(plan, corpus))


def is_rendered(plan: Plan, corpus: str, shard: str) -> bool:
    """Return whether the workflow renders the shard's audio from MIDI."""
    if is_local(plan, corpus):
        return shard.startswith("midi-")
    return plan.get_corpus(corpus).content_type != "recordings"


def get_shard_settings(plan: Plan, corpus: str, shard: str) -> dict[str, Any]:
    prefix, shard_index = shard.rsplit("-", 1)
    genre = prefix if plan.get_corpus(corpus).genres else None
    return {
        "shard": {
            "shard_index": int(shard_index),
            "shard_count": _get_shard_count(plan, corpus),
            "genre": genre,
        }
    }


def _get_shard_count(plan: Plan, corpus: str) -> int:
    if (draw := Draw.from_name(corpus)).repeat:
        return math.ceil(_get_shard_count(plan, draw.base_name) / _REDRAW_SHARD_DIVISOR)
    shards, component = plan.config.shards, plan.get_corpus(corpus)
    if isinstance(shards, int):
        return shards
    return shards.get(corpus, shards.get(component.shards_key or corpus, component.shard_count))


@cache
def _group_local_tracks(plan: Plan, corpus: str) -> dict[str, list[Any]]:
    """Group the tracks of a local corpus by shard. MIDI files have separate shards."""
    shards: dict[str, list[Any]] = {}
    suffixes, shard_count = tuple(MIDI_SUFFIXES), _get_shard_count(plan, corpus)
    for track in plan.get_corpus(corpus).list_local_tracks() or ():
        file_type = "midi" if track.path.lower().endswith(suffixes) else "audio"
        shards.setdefault(f"{file_type}-{get_shard_index(track.track, shard_count)}", []).append(
            track
        )
    return shards
