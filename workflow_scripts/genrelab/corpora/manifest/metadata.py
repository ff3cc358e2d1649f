"""Track metadata computed before feature extraction: duplicates, checksums and confounds.

A confound is a non-musical property that can predict the genre, such as duration, loudness or
encoding.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genrelab.corpora.deduplication.duplicates import find_duplicates, find_full_duplicates
from genrelab.corpora.deduplication.excerpts import group_excerpts

_LABEL_COLUMNS = ["track", "file", "genre", "artist", "album", "split", "reason"]
_CONFOUND_COLUMNS = ["seconds", "loudness_db", "codec", "sample_rate", "channels", "bit_rate"]


def add_recording_metadata(
    rows: pd.DataFrame,
    inspected: pd.DataFrame,
    *,
    detect_excerpts: bool,
    unsearched_members: Sequence[str] = (),
) -> pd.DataFrame:
    """Join manifest `rows` with their inspection results, and label duplicates and excerpts.

    Without `detect_excerpts`, as for the papers' corpora, each track is a separate `recording` and
    tracks with any common audio have the same `copy` label. With it, excerpts have the same
    `recording`, and only full duplicates have the same `copy` label. In a pair, the tracks of
    the datasets in `unsearched_members` are grouped only if they have common audio.
    """
    audio_columns = ["fingerprint", "signature", "music_seconds"]
    inspection = inspected.set_index("track").reindex(
        index=rows["track"],
        columns=["path", "reason", "sha256", *audio_columns, *_CONFOUND_COLUMNS],
    )
    inspection.index = rows.index
    table = rows[_LABEL_COLUMNS].join(inspection[["path", "sha256", "seconds"]])
    table["reason"] = rows["reason"].astype(object).fillna(inspection["reason"])
    usable = table[["track", "genre", "artist"]].join(
        inspection[audio_columns].dropna(), how="inner"
    )
    fingerprints = list(usable["fingerprint"])
    duplicates = find_duplicates(fingerprints)
    table["recording"] = table["track"]
    if detect_excerpts and fingerprints:
        metadata = rows.reindex(columns=["title", "collection"])
        table["title"] = metadata["title"]
        candidates = usable.join(metadata)
        # Similar tracks are searched for within each genre, which skips tracks without one.
        candidates.loc[candidates["collection"].isin(unsearched_members), "genre"] = None
        labels = group_excerpts(candidates, duplicates)
        table.loc[usable.index, "recording"] = usable["track"].groupby(labels).transform("first")
        duplicates = find_full_duplicates(
            duplicates, fingerprints, usable["music_seconds"].to_numpy()
        )
    table["copy"] = pd.Series(duplicates, index=usable.index, dtype=np.int64)
    return table.join(inspection[_CONFOUND_COLUMNS].add_prefix("confound_"))


def add_chart_metadata(rows: pd.DataFrame) -> pd.DataFrame:
    """Add chart metadata. Duplicates (the paper's "twins") have equal reduced chord sequences."""
    return rows[_LABEL_COLUMNS].assign(
        recording=rows["track"],
        copy=pd.factorize(rows["chords"])[0],
        sha256=rows["chart"].map(_hash_text, na_action="ignore"),
        confound_quarter_notes=rows["quarter_notes"],
        confound_chords=rows["chords"].map(lambda chords: len(chords.split()), na_action="ignore"),
    )


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
