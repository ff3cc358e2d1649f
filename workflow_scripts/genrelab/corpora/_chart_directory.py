"""A user's directory of chord charts, and the conversion of charts to manifest rows."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from genrelab.charts.discovery import list_chart_files
from genrelab.components.hashing import get_file_stamp
from genrelab.corpora import Corpus, ManifestRow, build_rejection_rows


class ChartDirectory(Corpus):
    content_type = "charts"
    data = "own"
    shard_count = 12

    directory: str
    stamps: Any
    """The stamp of each file, so that a modified file invalidates the manifest."""
    subgenres: frozenset[str] = Field(default=frozenset(), exclude=True)

    @classmethod
    def from_path(cls, directory: Path) -> Self:
        files = list_chart_files(directory)
        return cls(
            directory=str(directory),
            stamps=[(file.track, *get_file_stamp(Path(file.path))) for file in files],
            subgenres=frozenset(file.subgenre for file in files),
            size=len(files),
        )

    def rows(self, folders: Mapping[str, Path], scratch: Path) -> Iterator[ManifestRow]:
        from genrelab.charts.corpus import read_corpus_directory

        return iter_chart_rows(read_corpus_directory(Path(self.directory)))


def iter_chart_rows(chart_corpus: Any) -> Iterator[ManifestRow]:
    """Yield manifest rows that contain the serialized chart and its chords instead of a path."""
    from genrelab.charts.serialization import serialize_chart
    from genrelab.chords import Progression

    for track, subgenre, chart in chart_corpus.entries:
        yield {
            "track": track,
            "genre": subgenre,
            "artist": chart.composer,
            "chart": serialize_chart(chart),
            "quarter_notes": chart.spans[-1].end,
            **Progression.reduce(chart.key, chart.spans).to_row(),
        }
    yield from build_rejection_rows(chart_corpus.rejected)
