import needs
import numpy as np
import pandas as pd
import pytest
from tagging import write_tagged

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import load_audio, write_audio
from genrelab.components.base import create_built_in_component
from genrelab.corpora.collection import Collection
from genrelab.corpora.deduplication.excerpts import compute_signature, group_excerpts
from genrelab.corpora.deduplication.titles import normalise_title
from genrelab.corpora.manifest.filtering import filter_tracks, map_genres
from genrelab.corpora.manifest.inspection import inspect_recording
from genrelab.corpora.manifest.metadata import add_recording_metadata
from genrelab.corpora.manifest.settings import FilteringSettings
from genrelab.corpora.scanning.scanner import scan_collection
from genrelab.evaluation.protocols import Protocol
from genrelab.reporting.aggregation import list_excerpts


@pytest.fixture(scope="module")
def excerpt_signatures():
    """Return signatures of 3 excerpts each of 20 GTZAN songs outside the filtered test set."""
    names = (
        needs.require_shared_path("data/gtzan-index/train_filtered.txt").read_text().split()[::23]
    )
    files = (
        needs.require_shared_path("data/gtzan/genres") / name.replace(".wav", ".mp3")
        for name in names
    )
    return [
        compute_signature(excerpt)
        for file in files
        for excerpt in np.array_split(load_audio(file), 3)
    ]


def group_signatures(signatures, duplicates=None, artists=None):
    tracks = pd.DataFrame({"signature": signatures, "artist": artists, "genre": "any"})
    return group_excerpts(tracks, np.arange(len(tracks)) if duplicates is None else duplicates)


def test_disjoint_excerpts_are_grouped(excerpt_signatures):
    groups = pd.DataFrame(
        {"song": np.arange(60) // 3, "label": group_signatures(excerpt_signatures)}
    )
    assert (groups.groupby("song")["label"].nunique() == 1).sum() >= 17
    assert groups["label"].nunique() >= 18


def test_excerpts_are_grouped_in_small_genres(excerpt_signatures):
    tracks = pd.DataFrame(
        {"signature": excerpt_signatures, "artist": None, "genre": np.arange(60) // 9}
    )
    labels = group_excerpts(tracks, np.arange(60)).reshape(20, 3)
    assert (labels == labels[:, :1]).all(axis=1).sum() >= 17


def test_distinct_songs_are_grouped_only_if_duplicates(excerpt_signatures):
    assert len(set(group_signatures(excerpt_signatures[::3]))) == 20
    labels = group_signatures(excerpt_signatures[::3], duplicates=np.array([5, *range(1, 20)]))
    assert labels[0] == labels[5]


def test_similarity_does_not_merge_artists(excerpt_signatures):
    assert len(set(group_signatures(excerpt_signatures, artists=np.arange(60)))) == 60


def test_group_size_is_limited_to_half_of_genre():
    tones = [np.sin(np.arange(9000, dtype="f4") / period) for period in [5] * 18 + [9, 14]]
    assert np.bincount(group_signatures(list(map(compute_signature, tones)))).max() <= 10
    assert len(set(group_signatures([compute_signature(np.zeros(99, "f4"))] * 6))) == 6


def test_excerpts_are_kept_and_assigned_to_one_fold(tmp_path):
    """Each song has two overlapping excerpts, a disjoint one, and a duplicate of the last."""
    names = (
        needs.require_shared_path("data/gtzan-index/train_filtered.txt").read_text().split()[::45]
    )
    rows = []
    for song, name in enumerate(names):
        samples = load_audio(
            needs.require_shared_path("data/gtzan/genres") / name.replace(".wav", ".mp3")
        )
        for excerpt_index, (start, end) in enumerate([(0, 15), (3, 18), (18, 30), (18, 30)]):
            path = tmp_path / f"{song}-{excerpt_index}.wav"
            write_audio(
                path, samples[start * SAMPLE_RATE : end * SAMPLE_RATE] / (1 + excerpt_index)
            )
            labels = {"track": path.stem, "file": path.name, "path": path, "genre": "ab"[song % 2]}
            rows.append(labels | inspect_recording(path))
    inspected = pd.DataFrame(rows).assign(artist=None, album=None, split=None, reason=None)
    manifest = map_genres(inspected, None)

    metadata = add_recording_metadata(manifest, inspected, detect_excerpts=True)
    tracks, rejected = filter_tracks(metadata, FilteringSettings(), keep_duplicates=False)
    assert list(rejected["file"]) == [f"{song}-3.wav" for song in range(10)]
    assert list(tracks["group"]) == list(tracks["recording"])
    songs = tracks["track"].str[0]
    splits = create_built_in_component(Protocol.package, "nested").make_outer_splits(tracks)
    leaked_songs = {
        song for split in splits for song in {*songs[split.train]} & {*songs[split.test]}
    }
    assert len(leaked_songs) <= 1

    published = add_recording_metadata(manifest, inspected, detect_excerpts=False)
    assert list(published["recording"]) == list(published["track"])
    assert published["copy"].nunique() == 20

    pair = add_recording_metadata(
        manifest.assign(collection="published"),
        inspected,
        detect_excerpts=True,
        unsearched_members=["published"],
    )
    assert pair["recording"].nunique() == 20 > metadata["recording"].nunique()


def count_groups(signatures, **metadata):
    tracks = pd.DataFrame({"signature": signatures, "artist": None, "genre": "any"} | metadata)
    return len(set(group_excerpts(tracks, np.arange(len(tracks)))))


def test_different_titles_are_different_recordings(excerpt_signatures):
    assert (
        count_groups(excerpt_signatures, title=[f"Prelude No. {index}" for index in range(60)])
        == 60
    )


@pytest.mark.parametrize("template", ["Op. {song}", "Op. {song} (part {part})", "Track {part}"])
def test_titles_of_excerpts_do_not_split_a_recording(excerpt_signatures, template):
    titles = [template.format(song=index // 3, part=index % 3) for index in range(60)]
    assert count_groups(excerpt_signatures, title=titles) <= 23


def test_untitled_track_does_not_connect_two_titles(excerpt_signatures):
    titles = [None if index % 3 == 0 else f"Prelude No. {index}" for index in range(60)]
    tracks = pd.DataFrame(
        {"signature": excerpt_signatures, "artist": None, "genre": "any", "title": titles}
    )
    assert tracks.groupby(group_excerpts(tracks, np.arange(60)))["title"].nunique().max() == 1


def test_links_across_collections_need_higher_similarity_or_equal_titles(excerpt_signatures):
    collections, titles = np.arange(60) % 3, [f"Op. {index // 3}" for index in range(60)]
    assert count_groups(excerpt_signatures, collection=collections) > count_groups(
        excerpt_signatures
    )
    assert count_groups(excerpt_signatures, collection=collections, title=titles) <= 23


@pytest.mark.parametrize(
    "title",
    [
        "CAFÉ  song!",
        "Cafe Song (part 2)",
        "Cafe Song, Pt. II",
        "03 - Cafe Song [0:30-1:00]",
        "cafe_song_003.wav",
        "Cafe Song - excerpt 1 of 3",
        "Part 2: Cafe Song",
    ],
)
def test_normalise_title_removes_excerpt_markers(title):
    assert normalise_title(title) == "cafesong"


def test_titles_are_read_from_tags_and_sheets(tmp_path):
    for genre in ("jazz", "pop"):
        write_tagged(tmp_path / genre / "a.flac", title=f"{genre} tag")
    sheet = tmp_path / "sheet.csv"

    def read_titles(path):
        return [
            row["title"] for row in Collection.from_scan(scan_collection(path)).rows({}, tmp_path)
        ]

    assert read_titles(tmp_path) == ["jazz tag", "pop tag"]
    sheet.write_text("path,genre,artist\njazz/a.flac,jazz,Ann\npop/a.flac,pop,Bo\n")
    assert read_titles(sheet) == ["jazz tag", "pop tag"]
    sheet.write_text("path,genre,Title\njazz/a.flac,jazz,Cell\npop/a.flac,pop,\n")
    assert read_titles(sheet) == ["Cell", "pop tag"]


def test_list_excerpts_omits_single_tracks(tmp_path):
    pd.DataFrame({"file": [*"abc"], "recording": [*"aba"]}).to_parquet(tmp_path / "tracks")
    assert list(list_excerpts({"tracks": [["music", [tmp_path / "tracks"]]]})["file"]) == ["a", "c"]
