"""Reading of chart files, with the format selected by extension."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from genrelab.charts.abc import parse_abc_tune, split_abc
from genrelab.charts.biab import read_biab
from genrelab.charts.billboard import is_billboard, parse_billboard
from genrelab.charts.chordpro import is_chordpro, parse_chordpro, split_chordpro
from genrelab.charts.discovery import (
    BIAB_SUFFIX_PATTERN,
    CHORDPRO_SUFFIXES,
    HTML_SUFFIXES,
    IREAL_SUFFIXES,
    MUSICXML_SUFFIXES,
    TEXT_SUFFIXES,
)
from genrelab.charts.ireal import is_ireal, parse_ireal_tune, split_ireal
from genrelab.charts.jams import parse_jams
from genrelab.charts.lab import parse_lab, parse_lab_row
from genrelab.charts.limits import read_text, wrap_input_errors
from genrelab.charts.musicxml import read_musicxml
from genrelab.charts.plain_text import parse_plain_text
from genrelab.charts.romantext import parse_romantext
from genrelab.charts.treebank import parse_treebank_tune, split_treebank
from genrelab.chords import Chart

_Parser = Callable[[str, str], Chart]
_PARSERS: dict[str, _Parser] = {".jams": parse_jams, ".lab": parse_lab, ".rntxt": parse_romantext}


class ChartReadResult(NamedTuple):
    """The tunes of one file, keyed by their 1-based position in it.

    Attributes
    ----------
    charts : dict of int to Chart
        The tunes that were parsed.
    rejected : dict of int to str
        The error message for each tune that could not be parsed.
    """

    charts: dict[int, Chart]
    rejected: dict[int, str]


def read_charts(path: Path) -> ChartReadResult:
    """Read all chord charts in a file.

    Parameters
    ----------
    path : Path
        A file in one of the formats listed in docs/charts.md.

    Returns
    -------
    ChartReadResult
        `charts`, timed in quarter notes, and the error messages of `rejected` tunes, both keyed by
        1-based position in the file.

    Raises
    ------
    InputError
        If the file is unreadable or none of its tunes can be parsed.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    with wrap_input_errors(path):
        if BIAB_SUFFIX_PATTERN.fullmatch(suffix):
            return ChartReadResult({1: read_biab(path)}, {})
        if suffix in MUSICXML_SUFFIXES:
            return ChartReadResult({1: read_musicxml(path)}, {})
        if suffix not in TEXT_SUFFIXES:
            supported = ", ".join(sorted(TEXT_SUFFIXES + MUSICXML_SUFFIXES))
            raise ValueError(
                f"unsupported extension {suffix!r}; expected Band-in-a-Box or {supported}"
            )
        text = read_text(path)
        if suffix in HTML_SUFFIXES or (suffix in IREAL_SUFFIXES and is_ireal(text)):
            return _parse_tunes(
                (tune.title, partial(parse_ireal_tune, tune)) for tune in split_ireal(text)
            )
        if suffix == ".abc":
            return _parse_tunes(
                (tune.title, partial(parse_abc_tune, tune)) for tune in split_abc(text)
            )
        if suffix == ".json":
            return _parse_tunes(
                (tune.title, partial(parse_treebank_tune, tune)) for tune in split_treebank(text)
            )
        parse = _PARSERS.get(suffix) or _detect_text_parser(text)
        if suffix in CHORDPRO_SUFFIXES or (parse is parse_plain_text and is_chordpro(text)):
            songs = split_chordpro(text)
            return _parse_tunes(("", partial(parse_chordpro, song, path.stem)) for song in songs)
        return ChartReadResult({1: parse(text, path.stem)}, {})


def _detect_text_parser(text: str) -> _Parser:
    """Select a parser by content, since several formats use the extension .txt."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if any(re.match(r"m\d+[a-h]?(?:\s+\S+){0,4}\s+[A-Ga-g][#b-]*;?:", line) for line in lines):
        return parse_romantext
    if is_billboard(text):
        return parse_billboard
    last_row = parse_lab_row(lines[-1]) if lines else None
    return parse_lab if last_row and last_row[2][0] in "ABCDEFGNX" else parse_plain_text


def _parse_tunes(tunes: Iterable[tuple[str, Callable[[], Chart]]]) -> ChartReadResult:
    """Call each (title, parser) pair's parser, raising `ValueError` only if none succeeds."""
    result = ChartReadResult({}, {})
    for tune_number, (title, parse) in enumerate(tunes, 1):
        try:
            result.charts[tune_number] = parse()
        except ValueError as error:
            result.rejected[tune_number] = f"{title}: {error}" if title else str(error)
    if not result.charts:
        raise ValueError(result.rejected.get(1, "contains no tunes"))
    return result
