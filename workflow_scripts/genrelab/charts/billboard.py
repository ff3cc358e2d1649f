"""Parser for McGill Billboard annotations (Burgoyne et al. 2011): timed bars of Harte labels."""

import re
from itertools import pairwise
from statistics import median

from genrelab.charts.keys import infer_key, parse_key
from genrelab.charts.limits import TEMPO_RANGE, check_event_count, check_length
from genrelab.charts.symbols import parse_harte
from genrelab.charts.timeline import (
    ChordChange,
    Metre,
    compute_bar_length,
    convert_changes_to_spans,
    divide_bar_evenly,
    find_weighted_mode,
    parse_metre,
)
from genrelab.chords import Chart, Key

_TAG = re.compile(r"#\s*(\w+)\s*:(.*)")
_TIMED_LINE = re.compile(r"(\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)\s+(.*)")
_NO_CHORD_LABELS = {"*", "&pause"}
"""Labels for a passage too complex to annotate, and for a pause of unspecified length."""


def read_tags(text: str) -> dict[str, str]:
    """Return the first value of each tag (title, artist, metre, tonic) without parsing chords."""
    return dict(filter(None, map(_parse_tag, reversed(text.splitlines()))))


def is_billboard(text: str) -> bool:
    """Return whether `text` has a tonic tag and a line that starts with a time."""
    lines = map(str.strip, text.splitlines())
    return "tonic" in read_tags(text) and any(line[:1].isdigit() for line in lines)


def _parse_tag(line: str) -> tuple[str, str] | None:
    """Return the lower-case name and the value of a line such as "# metre: 4/4"."""
    tag = _TAG.match(line.strip())
    return (tag[1].lower(), tag[2].strip()) if tag else None


def parse_billboard(text: str, default_title: str) -> Chart:
    """Parse a song. Its key has the longest-lasting tonic and a mode inferred from the chords."""
    tags = read_tags(text)
    metre, tonic = parse_metre(tags.get("metre", "4/4")), parse_key(tags.get("tonic", "")).tonic
    changes: list[ChordChange] = []
    metres: list[tuple[Metre, float]] = []
    tonic_by_start: dict[float, int] = {}
    line_starts: list[tuple[float, float]] = []  # Start of each line: (seconds, quarter notes).
    time = 0.0
    for line_number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if tag := _parse_tag(line):
            name, value = tag
            metre = parse_metre(value) if name == "metre" else metre
            tonic = parse_key(value).tonic if name == "tonic" else tonic
        elif timed_line := _TIMED_LINE.match(line):
            line_starts.append((float(timed_line[1]), time))
            for bar in _expand_bars(timed_line[2]):
                bar_metre, labels = _split_bar(bar, metre)
                length = compute_bar_length(bar_metre)
                for start, label in divide_bar_evenly(labels, time, length):
                    if label != ".":  # A dot extends the previous chord by one beat.
                        changes.append(
                            (start, None if label in _NO_CHORD_LABELS else parse_harte(label))
                        )
                        tonic_by_start[start] = tonic
                metres.append((bar_metre, length))
                time += length
                check_length(time, len(changes))
        elif "|" in line and not line.startswith("#"):
            raise ValueError(
                f"line {line_number} must start with a time in seconds, such as 12.5, and a tab; "
                f"got {line[:20]!r}"
            )
    spans = convert_changes_to_spans(changes, time)
    main_tonic = find_weighted_mode((tonic_by_start[start], end - start) for start, end, _ in spans)
    main_key_spans = [span for span in spans if tonic_by_start[span.start] == main_tonic]
    return Chart(
        title=tags.get("title") or default_title,
        key=infer_key(main_key_spans, candidates=(Key(main_tonic, False), Key(main_tonic, True))),
        spans=spans,
        metre=find_weighted_mode(metres),
        tempo=_estimate_tempo(line_starts),
        composer=tags.get("artist") or None,
    )


def _expand_bars(line: str) -> list[str]:
    """Return the text of each bar in `line`, repeated if a count such as "x2" follows."""
    segments = line.split("|")
    repeat = re.match(r"\s*x(\d+)", segments[-1])
    bars, repeat_count = segments[1:-1], int(repeat[1]) if repeat else 1
    check_event_count(max(1, len(bars)) * repeat_count)
    return bars * repeat_count


def _split_bar(bar: str, metre: Metre) -> tuple[Metre, list[str]]:
    """Return the metre and labels of a bar, which may override `metre` as in "(2/4) C:maj"."""
    tokens = bar.split()
    if tokens and tokens[0].startswith("("):
        return parse_metre(tokens[0].strip("()")), tokens[1:]
    return metre, tokens


def _estimate_tempo(line_starts: list[tuple[float, float]]) -> float | None:
    """Return the median tempo of the lines, which is robust to pauses and free passages."""
    tempos = [
        60 * (next_quarters - quarters) / (next_seconds - seconds)
        for (seconds, quarters), (next_seconds, next_quarters) in pairwise(line_starts)
        if next_seconds > seconds
    ]
    tempos = [tempo for tempo in tempos if TEMPO_RANGE[0] <= tempo <= TEMPO_RANGE[1]]
    return round(median(tempos), 1) if tempos else None
