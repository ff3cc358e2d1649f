"""The chart corpus: the user's directory, or four public corpora that replace Perez-9-genres."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from genrelab.charts.settings import ChartCorpusSettings
from genrelab.components.base import Config
from genrelab.components.references import resolve_existing_path
from genrelab.corpora import Corpus, ManifestRow
from genrelab.corpora._chart_directory import ChartDirectory, iter_chart_rows
from genrelab.storage.download.settings import DownloadUrl
from genrelab.storage.download.sources import GITHUB_RAW_URL, DownloadSource

_ROME_CORPORA = (
    "Chamber_Other|Early_Choral|Keyboard_Other|OpenScore-LiederCorpus"
    "|Orchestral|Piano_Sonatas|Quartets|Variations_and_Grounds"
)
_NOTTINGHAM_BOOKS = (
    *("ashover", "hpps", "jigs", "morris", "playford", "slip", "waltzes", "xmas"),
    *("reelsa-c", "reelsd-g", "reelsh-l", "reelsm-q", "reelsr-t", "reelsu-z"),
)

WHEN_IN_ROME = DownloadSource(
    name="when-in-rome",
    title="When in Rome",
    licence="CC BY-SA 4.0, parts CC BY-NC-SA 4.0",
    citation="Gotham et al. 2023",
    urls=(
        DownloadUrl(
            url="https://github.com/MarkGotham/When-in-Rome/archive/"
            "59dd9c88338dc086ff076c61c800d69f8d56c044.tar.gz",
            contents="e19a6c260eefc47f6d9e1437ab629b73ca2c889c21dc34c7791495c509b4653b",
        ),
    ),
    layout={rf"(Corpus/(?:{_ROME_CORPORA})/(?:[^/]+/){{3}}analysis\.txt)": r"\1"},
)
JAZZ_TREEBANK = DownloadSource(
    name="jazz-treebank",
    title="Jazz Harmony Treebank",
    licence="CC BY-NC-SA 4.0",
    citation="Harasim et al. 2020, from the iRealPro corpus of Shanahan et al.",
    urls=(
        DownloadUrl(
            url=f"{GITHUB_RAW_URL}/DCMLab/JazzHarmonyTreebank/"
            "9a05701a7c6b22035bae06363af8f61430a54520/treebank.json",
            checksum="1c88d752d606603e2e70a1de63ffdfc2a711c7ed571af69afd8889765748a967",
        ),
    ),
    layout={r"treebank\.json": "treebank.json"},
    files=("treebank.json",),
)
BILLBOARD = DownloadSource(
    name="billboard",
    title="McGill Billboard 2.0",
    licence="CC0",
    citation="Burgoyne, Wild and Fujinaga 2011",
    urls=(
        DownloadUrl(
            url="https://www.dropbox.com/s/2lvny9ves8kns4o/billboard-2.0-salami_chords.tar.gz?dl=1",
            checksum="md5:6954a6fad962a111e69c9c80cb87d3a5",
        ),
    ),
    layout={r"(\d{4}/salami_chords\.txt)": r"billboard-2.0-salami_chords/\1"},
)
NOTTINGHAM = DownloadSource(
    name="nottingham",
    title="Nottingham Music Database",
    licence="GPL-3.0",
    citation="Nottingham Music Database, cleaned by Jukedeck",
    urls=(
        DownloadUrl(
            url=f"{GITHUB_RAW_URL}/jukedeck/nottingham-dataset/"
            "0992bb6cd864f6d4b90d6663e08c0ef53ffaa08f/ABC_cleaned/",
            contents="b24957cc2a659483460bb2d1e17a0b1e3b6b32169b192ceef925fc6bb5fe1936",
        ),
    ),
    layout={r"(?<!ABC_original/)([^/]+\.abc)": r"ABC_cleaned/\1"},
    files=tuple(f"{book}.abc" for book in _NOTTINGHAM_BOOKS),
)


class Charts(Corpus):
    content_type = "charts"
    data = "stand-in"
    downloads = (WHEN_IN_ROME, JAZZ_TREEBANK, BILLBOARD, NOTTINGHAM)
    shard_count = 12

    seed: int
    corpus: ChartCorpusSettings

    @classmethod
    def from_config(cls, config: Config, **overrides: Any) -> Any:
        if config.charts is None:
            return super().from_config(config, **overrides)
        return ChartDirectory.from_path(resolve_existing_path(config.charts, "charts"))

    def rows(self, folders: Mapping[str, Path], scratch: Path) -> Iterator[ManifestRow]:
        from genrelab.charts.corpus import sample_substitute_corpus

        return iter_chart_rows(sample_substitute_corpus(folders, self.corpus, seed=self.seed))
