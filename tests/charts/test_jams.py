import json

import pytest
from chart_notation import get_chord_durations, parse_chord_durations

from genrelab.errors import InputError


def build_annotation(namespace, rows):
    fields = ("time", "duration", "value")
    return {"namespace": namespace, "data": [dict(zip(fields, row, strict=True)) for row in rows]}


def build_jams(times, durations, metres=(), file_type="score"):
    chords = zip(times, durations, ["C:maj", "D:min7", "G:7", "C:maj"], strict=True)
    signatures = [
        (bar, 1, {"numerator": numerator, "denominator": denominator})
        for bar, numerator, denominator in metres
    ]
    annotations = [build_annotation("chord_harte", chords), build_annotation("timesig", signatures)]
    return json.dumps({"annotations": annotations, "sandbox": {"type": file_type}})


@pytest.mark.parametrize(
    ("times", "durations", "metres", "chords", "metre"),
    [
        ([1.1, 2.1, 2.3, 3.1], [4, 2, 2, 4], [], "C Dm7:2 G7:2 C", (4, 4)),
        ([1.1, 3.1, 3.3, 4.1], [6, 2, 1, 3], [], "C:6 Dm7:2 G7:1 C:3", (3, 4)),
        ([1.0, 2.0, 2.2, 3.0], [4, 2, 2, 4], [], "C Dm7:2 G7:2 C", (4, 4)),
        ([1.0, 2.0, 2.75, 3.0], [4, 3, 1, 4], [], "C Dm7:3 G7:1 C", (4, 4)),
        ([0.4, 1.1, 1.25, 2.1], [1, 1.5, 2.5, 4], [], "C:1 Dm7:1.5 G7:2.5 C", (4, 4)),
        ([1.1, 2.1, 2.3, 3.1], [0, 0, 0, 0], [], "C Dm7:2 G7:2 C", (4, 4)),
        ([1.1, 3.1, 3.3, 4.1], [4, 2, 2, 4], [(1, 4, 4)], "C N.C. Dm7:2 G7:2 C", (4, 4)),
        ([1.1, 2.1, 2.4, 3.1], [6, 3, 3, 6], [(1, 6, 8)], "C:3 Dm7:1.5 G7:1.5 C:3", (6, 8)),
        ([1.1, 2.1, 2.2, 3.1], [3, 1.5, 1.5, 3], [(1, 6, 8)], "C:3 Dm7:1.5 G7:1.5 C:3", (6, 8)),
        ([1.1, 2.1, 2.3, 3.1], [4, 2, 1, 3], [(1, 4, 4), (2.1, 3, 4)], "C Dm7:2 G7:1 C:3", (3, 4)),
    ],
)
def test_bar_beat_times_are_converted_to_quarters(
    chart_reader, times, durations, metres, chords, metre
):
    chart = chart_reader("song.jams", build_jams(times, durations, metres))
    assert (get_chord_durations(chart), chart.metre, chart.tempo) == (
        parse_chord_durations(chords),
        metre,
        None,
    )
    assert not chart.in_seconds


@pytest.mark.parametrize("file_type", ["audio", "score"])
def test_times_in_seconds_are_not_read_as_bars(chart_reader, file_type):
    chart = chart_reader(
        "song.jams", build_jams([1.1, 3.1, 4.1, 5.1], [2, 1, 1, 2], file_type=file_type)
    )
    assert (get_chord_durations(chart), chart.tempo) == (
        parse_chord_durations("C Dm7:2 G7:2 C"),
        120,
    )
    assert chart.in_seconds


def test_padded_type_and_float_metre_are_accepted(chart_reader):
    text = build_jams([1.1, 2.1, 2.3, 3.1], [3, 2, 1, 3], [(1, 3.0, 4.0)], file_type=" Score ")
    chart = chart_reader("song.jams", text)
    assert get_chord_durations(chart) == parse_chord_durations("C:3 Dm7:2 G7:1 C:3")
    assert chart.metre == (3, 4)


@pytest.mark.parametrize("duration", [float("nan"), float("inf")])
def test_non_finite_duration_is_rejected(chart_reader, duration):
    with pytest.raises(InputError, match="NaN or infinite"):
        chart_reader("song.jams", build_jams([1.1, 2.1, 2.3, 3.1], [4, duration, 2, 4]))


def test_unsupported_namespace_error_names_it(chart_reader):
    numerals = build_annotation("chord_roman", [(0, 2, {"tonic": "C", "chord": "I"})])
    with pytest.raises(InputError, match="chord_roman"):
        chart_reader("song.jams", json.dumps({"annotations": [numerals]}))
