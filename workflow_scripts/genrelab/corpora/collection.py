"""The user's collection of recordings."""

from collections import Counter
from collections.abc import Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from genrelab.components.base import Config
from genrelab.components.references import resolve_existing_path
from genrelab.components.seeds import derive_seed
from genrelab.corpora import Corpus, ManifestRow, build_rejection_rows
from genrelab.corpora.manifest.genre_lists import GenreMap
from genrelab.corpora.manifest.labels import UNLABELLED_REASONS
from genrelab.corpora.manifest.settings import FilteringSettings
from genrelab.corpora.scanning import scanner, summary
from genrelab.corpora.scanning.artists import ArtistMerge
from genrelab.corpora.scanning.genre_origin import GenreOrigin
from genrelab.corpora.scanning.scanner import CollectionTrack, scan_collection
from genrelab.corpora.scanning.tags import CACHE_VERSION
from genrelab.errors import GenrelabError

_LABEL_FIELDS = ("track", "genre", "artist", "album", "split", "title", "collection")
_TAG_CACHE_DIRECTORY = Path(f".snakemake/genrelab/tags/{CACHE_VERSION}")


class Collection(Corpus):
    """A scanned collection. The manifest has only labels, so relabelling reruns no extraction."""

    data = "own"
    shard_count = 16
    shards_key = "collection"

    labels: Any
    rejected: Any
    scanned: Any = Field(default=None, exclude=True)
    genre_map: Any = Field(default=None, exclude=True)
    """The `genres` setting of the dataset that has the name of this collection."""
    member_datasets: tuple[str, ...] = Field(default=(), exclude=True)

    @classmethod
    def from_config(cls, config: Config, **overrides: Any) -> Self:
        if config.collection is None:
            raise GenrelabError(
                "`collection` is not set. Pass a directory or sheet with --config collection=PATH."
            )
        return cls.from_path(
            resolve_existing_path(config.collection, "collection"),
            config.genres_from,
            config.datasets["collection"].genres,
        )

    @classmethod
    def from_path(
        cls, path: Path, genres_from: GenreOrigin | None, genre_map: GenreMap | None = None
    ) -> Self:
        cache_path = _TAG_CACHE_DIRECTORY / f"{derive_seed(0, ascii(str(path)))}.json"
        scanned = scan_collection(
            path, genres_from=genres_from, genre_map=genre_map, cache_path=cache_path
        )
        return cls.from_scan(scanned, genre_map=genre_map)

    @classmethod
    def from_scan(cls, scanned: scanner.ScannedCollection, **overrides: Any) -> Self:
        labels = list(map(attrgetter(*_LABEL_FIELDS), scanned.tracks))
        return cls(
            labels=labels, rejected=scanned.rejected, scanned=scanned, size=len(labels), **overrides
        )

    def rows(self, folders: Mapping[str, Path], scratch: Path) -> Iterator[ManifestRow]:
        for labels in self.labels:
            yield dict(zip(_LABEL_FIELDS, labels, strict=True))
        yield from build_rejection_rows(self.rejected)

    def list_local_tracks(self) -> list[CollectionTrack]:
        return list(self.scanned.tracks)

    def list_member_datasets(self) -> tuple[str, ...]:
        return self.member_datasets

    def list_artist_merges(self) -> list[ArtistMerge]:
        return list(self.scanned.merges)

    def format_summary(self, filtering: FilteringSettings) -> str:
        tracks = self.list_local_tracks()
        lines = summary.describe_collection(self.scanned, self.genre_map, filtering.min_pieces)
        lines.append(summary.explain_insufficient_artists(tracks, filtering.min_pieces))
        if overlap := summary.describe_artist_overlap(tracks):
            lines.append(f"WARNING: {overlap}")
        return "\n  ".join(filter(None, lines))

    def validate_labels(self, filtering: FilteringSettings) -> None:
        tracks = self.list_local_tracks()
        rejected = [
            (file, reason)
            for file, reason in self.rejected
            if not reason.startswith(UNLABELLED_REASONS)
        ]
        file_count = len(rejected) + len(tracks)
        filtering.check_rejected_fraction("files", len(rejected), file_count, rejected)
        sizes = Counter(track.genre for track in tracks)
        filtering.require_two_genres(sizes, rejected)
        train_genres = {track.genre for track in tracks if track.split in ("train", "valid")}
        test_only_genres = {track.genre for track in tracks if track.split == "test"} - train_genres
        if missing := sorted(
            genre for genre in test_only_genres if sizes[genre] >= filtering.min_pieces
        ):
            raise GenrelabError(
                f"The split tests on {', '.join(missing)}, but has none of it to train on. "
                f"It trains on {', '.join(sorted(train_genres))}."
            )
