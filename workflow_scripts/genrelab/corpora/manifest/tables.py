"""Track tables passed between stages. A rejected track has a non-null `reason`."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from genrelab.components.seeds import derive_seed
from genrelab.corpora.manifest.sharding import get_shard_index
from genrelab.errors import GenrelabError, InputError

_MANIFEST_COLUMNS = ["track", "file", "path", "genre", "artist", "album", "split", "reason"]


def read_download_directories(record_paths: Iterable[str]) -> dict[str, Path]:
    """Map each download's name to its directory, given the JSON records of the download jobs."""
    records = map(Path, record_paths)
    return {record.stem: Path(json.loads(record.read_text())["folder"]) for record in records}


def build_manifest(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Return a table of the tracks sorted by id, followed by the rejected files.

    Paths are stored as bytes, because a file name need not be valid Unicode.
    """
    track_rows, rejected_rows = [], []
    for row in rows:
        if "track" in row:
            path = {"path": os.fsencode(row["path"])} if "path" in row else {}
            track_rows.append({"file": row["track"], **row, **path})
        else:
            rejected_rows.append({name: _escape_surrogates(text) for name, text in row.items()})
    table = pd.DataFrame(sorted(track_rows, key=itemgetter("track")) + rejected_rows)
    table = table.reindex(columns=list(dict.fromkeys([*_MANIFEST_COLUMNS, *table])))
    repeated_ids = table["track"][table["track"].duplicated()].dropna()
    if not repeated_ids.empty:
        raise GenrelabError(
            f"Track ids must be unique, but the corpus repeats {repeated_ids.iloc[0]}."
        )
    return table


def select_usable_tracks(tracks: pd.DataFrame) -> pd.DataFrame:
    return tracks[tracks["reason"].isna()]


def select_shard(
    tracks: pd.DataFrame, shard_index: int, shard_count: int, genre: str | None = None
) -> pd.DataFrame:
    """Return the rows of shard `shard_index` out of `shard_count`, within `genre` unless None."""
    tracks = tracks[tracks["track"].notna()]
    if genre is not None and "genre" in tracks:
        tracks = tracks[tracks["genre"] == genre]
    return tracks.loc[
        [get_shard_index(track, shard_count) == shard_index for track in tracks["track"]]
    ]


def get_track_path(row: Any) -> Path:
    return Path(os.fsdecode(row.path))


def map_tracks(tracks: pd.DataFrame, function: Callable[[Any], Mapping[str, Any]]) -> pd.DataFrame:
    """Apply `function` to each usable row. An `InputError` becomes the `reason` of its row."""
    results = []
    for row in tracks.itertuples():
        result = {"track": row.track, "file": row.file, "path": row.path, "reason": row.reason}
        if pd.isna(row.reason):
            try:
                result |= function(row)
            except InputError as error:
                result["reason"] = _escape_surrogates(error.reason)
        results.append(result)
    return pd.DataFrame(results, columns=None if results else ["track", "file", "path", "reason"])


def read_shards(paths: Iterable[str | Path]) -> pd.DataFrame:
    """Concatenate shard files, sorted by track so that the order is independent of sharding."""
    tables = [pd.read_parquet(path) for path in paths]
    non_empty = [table for table in tables if len(table)] or tables[:1]
    return pd.concat(non_empty).sort_values("track", ignore_index=True)


def _escape_surrogates(text: object) -> str:
    return str(text).encode(errors="backslashreplace").decode()


def sample_tracks(tracks: pd.DataFrame, max_count: int) -> pd.DataFrame:
    """Return at most `max_count` rows, sampled round-robin over the genres.

    The sample bounds the cost of audio transforms on a large collection. Adding a track displaces
    at most one other.
    """
    sort_keys = tracks["track"].map(lambda track: derive_seed(0, "altered", track))
    ranks = sort_keys.groupby(tracks["genre"], observed=True).rank(method="first")
    order = pd.DataFrame({"rank": ranks, "key": sort_keys})
    selected = order.sort_values(["rank", "key"]).index[:max_count]
    return tracks.loc[selected.sort_values()]
