"""Parser for JAMS files, timed in seconds or, like ChoCo's scores, in bars and beats."""

from collections.abc import Iterable
from math import isfinite
from typing import Any

from pydantic import BaseModel

from genrelab.charts.bar_beats import convert_to_quarters
from genrelab.charts.json_records import parse_json
from genrelab.charts.keys import infer_key, parse_key
from genrelab.charts.lab import NOMINAL_TEMPO, convert_rows_to_spans, remove_rounding_errors
from genrelab.charts.timeline import Metre, find_weighted_mode, parse_metre
from genrelab.chords import Chart

_CHORD_NAMESPACES = ("chord", "chord_harte")


class _Annotation(BaseModel):
    namespace: str
    data: list[dict[str, Any]] | dict[str, list[Any]] = []


class _Metadata(BaseModel):
    title: str | None = None
    artist: str | None = None


class _Jams(BaseModel):
    annotations: list[_Annotation]
    file_metadata: _Metadata = _Metadata()
    sandbox: dict[str, Any] | None = None


def parse_jams(text: str, default_title: str) -> Chart:
    """Parse the first chord annotation. The key is the longest-lasting `key_mode` value, if any."""
    jams = parse_json(_Jams, text, "a JAMS file")
    rows = [
        (start, end, str(label))
        for start, end, label in _get_observations(jams, *_CHORD_NAMESPACES)
    ]
    chord_namespaces = [
        annotation.namespace
        for annotation in jams.annotations
        if annotation.namespace.startswith("chord") and annotation.data
    ]
    if chord_namespaces and not rows:
        raise ValueError(
            f"namespace must be chord or chord_harte, got {chord_namespaces[0][:40]!r}"
        )
    metre, tempo = (4, 4), None
    is_score = str((jams.sandbox or {}).get("type")).strip().lower() == "score"
    if is_score and (converted := convert_to_quarters(rows, _parse_time_signatures(jams))):
        quarter_rows, metre = converted
        spans = convert_rows_to_spans(quarter_rows, quarters_per_unit=1)
    else:
        spans, tempo = convert_rows_to_spans(remove_rounding_errors(rows)), NOMINAL_TEMPO
    key_durations = [
        (str(key), end - start)
        for start, end, key in _get_observations(jams, "key_mode")
        if key != "N"
    ]
    return Chart(
        title=jams.file_metadata.title or default_title,
        key=parse_key(find_weighted_mode(key_durations)) if key_durations else infer_key(spans),
        spans=spans,
        metre=metre,
        tempo=tempo,
        in_seconds=tempo is not None,
        composer=jams.file_metadata.artist or None,
    )


def _get_observations(jams: _Jams, *namespaces: str) -> list[tuple[float, float, Any]]:
    """Return the (start, end, value) rows of the first non-empty annotation in `namespaces`."""
    data = next(
        (
            annotation.data
            for annotation in jams.annotations
            if annotation.namespace in namespaces and annotation.data
        ),
        [],
    )
    fields = ("time", "duration", "value")
    try:
        rows: Iterable[Iterable[Any]] = (
            zip(*(data[field] for field in fields), strict=True)
            if isinstance(data, dict)
            else ([row[field] for field in fields] for row in data)
        )
        observations = [
            (float(time), float(time) + float(duration), value) for time, duration, value in rows
        ]
    except (KeyError, TypeError, ValueError, OverflowError):
        message = f"the {namespaces[0]} annotation is missing a time, a duration or a value"
        raise ValueError(message) from None
    if not all(isfinite(end) for _, end, _ in observations):
        raise ValueError(f"the {namespaces[0]} annotation has a NaN or infinite time or duration")
    return observations


def _parse_time_signatures(jams: _Jams) -> list[tuple[float, Metre]]:
    """Return sorted (first bar, metre) pairs."""
    metres = []
    for start, _, value in _get_observations(jams, "timesig"):
        if isinstance(value, dict):
            numbers = (value.get("numerator"), value.get("denominator"))
            value = "/".join(str(number).removesuffix(".0") for number in numbers)
        metres.append((start // 1, parse_metre(str(value))))
    return sorted(metres)
