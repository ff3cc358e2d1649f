"""Generated Band-in-a-Box files that replace Perez-9-genres in the demo."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from genrelab.corpora import Corpus, ManifestRow
from genrelab.corpora._chart_directory import ChartDirectory
from genrelab.corpora.demo.settings import DemoSettings


class DemoCharts(Corpus):
    content_type = "charts"
    data = "generated"
    shards_key = "demo"

    size: int = 100
    seed: int
    demo: DemoSettings

    def rows(self, folders: Mapping[str, Path], scratch: Path) -> Iterator[ManifestRow]:
        from genrelab.corpora.demo.generation import write_demo_charts

        write_demo_charts(scratch, self.demo, seed=self.seed)
        return ChartDirectory.from_path(scratch).rows(folders, scratch)
