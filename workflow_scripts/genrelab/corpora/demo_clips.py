"""Generated clips, balanced and of equal duration, that replace GTZAN in the demo."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from genrelab.corpora import Corpus, ManifestRow
from genrelab.corpora.demo.settings import DemoSettings


class DemoClips(Corpus):
    content_type = "midi"
    data = "generated"
    shards_key = "demo"
    keeps_duplicates = True
    generator_name: ClassVar[str] = "demo-clips"

    size: int = 100
    demo: DemoSettings

    def rows(self, folders: Mapping[str, Path], scratch: Path) -> Iterable[ManifestRow]:
        from genrelab.corpora.demo.generation import write_demo_recordings

        # Like real recordings, these do not change with the config's seed.
        tracks = write_demo_recordings(scratch, self.generator_name, self.demo, seed=0)
        return tracks.to_dict("records")
