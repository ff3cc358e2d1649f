"""GTZAN: 1,000 clips of 30 s in ten genres, with Sturm's artists and fault-filtered split."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from genrelab.corpora import Corpus, ManifestRow
from genrelab.corpora.manifest.labels import clean_label, parse_artist
from genrelab.errors import InputError
from genrelab.storage.download.layouts import find_source_files, read_list_file
from genrelab.storage.download.settings import DownloadUrl
from genrelab.storage.download.sources import AUDIO_SUFFIX_PATTERN, GITHUB_RAW_URL, DownloadSource

GENRES = (
    *("blues", "classical", "country", "disco", "hiphop"),
    *("jazz", "metal", "pop", "reggae", "rock"),
)
_ORIGINAL_URL = "http://opihi.cs.uvic.ca/sound/genres.tar.gz"
_ORIGINAL_SHA256 = "24347e0223d2ba798e0a558c4c172d9d4a19c00bb7963fe055d183dadb4ef2c6"
_LIST_FILES = ("index.txt", "train_filtered.txt", "valid_filtered.txt", "test_filtered.txt")

CLIPS = DownloadSource(
    name="gtzan",
    title="GTZAN genre collection",
    licence="none stated",
    citation="Tzanetakis and Cook 2002",
    urls=(
        DownloadUrl(
            url="https://huggingface.co/datasets/marsyas/gtzan/resolve/main/data/genres.tar.gz",
            checksum="b28cc067ff6199bd826f5d1a6931458586d64acae7f44b2e882b7a97af057531",
        ),
        DownloadUrl(
            url=f"https://web.archive.org/web/20220328223413/{_ORIGINAL_URL}",
            checksum=_ORIGINAL_SHA256,
        ),
        DownloadUrl(url=_ORIGINAL_URL, checksum=_ORIGINAL_SHA256),
    ),
    layout={rf"({'|'.join(GENRES)})(\.\d{{5}}{AUDIO_SUFFIX_PATTERN})": r"genres/\1/\1\2"},
)
INDEX = DownloadSource(
    name="gtzan-index",
    title="GTZAN's artists and fault-filtered split",
    licence="none stated",
    citation="Sturm 2014; Kereliuk, Sturm and Larsen 2015",
    urls=(
        DownloadUrl(
            url=f"{GITHUB_RAW_URL}/boblsturm/GTZAN/fedc781026cf1a20034830f8071c98d93a422016/",
            contents="068986a32fedb20be566dd72aeddd480e1ad18e3c930b6b67afed6901031ac8c",
        ),
    ),
    layout={name.replace(".", r"\."): name for name in _LIST_FILES},
    files=_LIST_FILES,
)


class Gtzan(Corpus):
    data = "the paper's"
    downloads = (CLIPS, INDEX)
    genres = GENRES
    shard_count = 5
    keeps_duplicates = True
    is_lossless = True

    def rows(self, folders: Mapping[str, Path], scratch: Path) -> Iterator[ManifestRow]:
        """Yield one row per clip. A listed but missing clip keeps its row and expected path."""
        audio_directory = folders[CLIPS.name]
        index_directory = folders[INDEX.name]
        # Paths are sorted, so the WAV file of a clip comes last and overrides its MP3 file.
        clips = {file.stem: file for file in find_source_files(CLIPS, audio_directory).values()}
        splits = {
            PurePosixPath(line).stem: split
            for split in ("train", "valid", "test")
            for line in read_list_file(index_directory / f"{split}_filtered.txt")
        }
        artists = dict(_read_artists(index_directory / "index.txt"))
        for track in sorted(clips.keys() | artists.keys()):
            genre = track.partition(".")[0]
            path = clips.get(track, audio_directory / "genres" / genre / f"{track}.wav")
            labels = {"genre": genre, "artist": artists.get(track), "split": splits.get(track)}
            yield {"track": track, "file": path.name, "path": path, **labels}


def _read_artists(index_path: Path) -> Iterator[tuple[str, str | None]]:
    """Yield (track id, lead artist) for each line of Sturm's index."""
    for line in read_list_file(index_path):
        file, *fields = line.split(":::")
        if not fields or file.partition(".")[0] not in GENRES:
            raise InputError(
                index_path, f"has an invalid line {line!r}; expected 'CLIP ::: ARTIST'"
            )
        # Guest artists follow a semicolon; a clip is grouped with its lead artist.
        lead_artist = clean_label(fields[0].partition(";")[0]).casefold()
        yield PurePosixPath(file.strip()).stem, parse_artist(lead_artist)
