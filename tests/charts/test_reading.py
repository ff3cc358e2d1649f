import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrelab.charts.limits import MAX_FILE_BYTES, MAX_LARGE_FILE_BYTES
from genrelab.charts.reading import read_charts
from genrelab.charts.serialization import deserialize_chart, serialize_chart
from genrelab.charts.symbols import parse_symbol
from genrelab.chords import Key
from genrelab.errors import InputError

BILLBOARD = """# title: Song
# artist: Band
# metre: 4/4
# tonic: A

0.0\tsilence
1.0\tA, intro, | A:min . . E:7/3 | x2, (voice
5.0\t| (2/4) F:maj | * |
# tonic: B
8.0\t| B:maj | ->
10.0\tend
"""
TREEBANK = {
    "title": "Tune",
    "composers": "Writer, A",
    "key": "e-",
    "meter": {"numerator": 3, "denominator": 4},
    "measures": [1, 1, 2, 3, 3],
    "beats": [1, 3, 1, 1, 5],
    "chords": ["F%7", "Bbsus", "Ebm^7", "Gb^", "Cb^7"],
}
JAMS = {
    "file_metadata": {"title": "Song", "artist": "Band"},
    "annotations": [
        {"namespace": "beat", "data": [{"time": 0, "duration": 0, "value": 1}]},
        {"namespace": "chord", "data": [{"time": 0.5, "duration": 2, "value": "C:min7"}]},
        {"namespace": "key_mode", "data": {"time": [0], "duration": [3], "value": ["Bb:major"]}},
    ],
}
SAMPLES = {
    "billboard.txt": BILLBOARD,
    "treebank.json": json.dumps([TREEBANK]),
    "song.jams": json.dumps(JAMS),
    "song.lab": "0 1.5 C:maj\n1.5 2 N\n3 4 G:7/3\n",
    "song.txt": "Title: Song\nKey: F\nTempo: 90\nTime: 3/4\n|: F | Gm7 / C7 :| x3\n| % | N.C. |\n",
    "song.abc": 'X:1\nM:6/8\nL:1/8\nQ:3/8=90\nK:D\nA|:"D"(3d>ef [df]2-|1"A7"z3/2 Z2:|2"Gd"^g//|]\n',
    "song.cho": "{t:A}\n{soc}\n[C]La [G7]la x2\n{eoc}\n{transpose: 2}\n{chorus}\n{sog}\n|F .|",
    "tab.txt": "Capo 2\nUke: G C\n\ne|-0--1-|\n[Intro] C-G (x2)\n|: C |1. F :|2. G |\nAm (hold)\n",
    "score.jams": json.dumps(JAMS | {"sandbox": {"type": "score"}}),
    "song.rntxt": "Time Signature: 6/8\nm0 b2 a: V\nm1 i b1.66 viio7/V\nm3-4 = m1-2\nm5 C: Ger65\n",
}


def assert_chords(chart, expected, end):
    """Assert the spans of `chart`, given as "start:symbol" tokens such as "0:C 4:G7"."""
    pairs = [token.split(":") for token in expected.split()]
    assert [(span.start, span.chord) for span in chart.spans] == [
        (float(start), parse_symbol(symbol)) for start, symbol in pairs
    ]
    assert chart.spans[-1].end == end


def test_billboard_is_parsed(chart_reader):
    chart = chart_reader("salami_chords.txt", BILLBOARD)
    assert_chords(chart, "0:Am 3:E7/G# 4:Am 7:E7/G# 8:F 10:N.C. 14:B", 18)
    assert (chart.key, chart.tempo, chart.composer) == (Key(9, True), 120, "Band")


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", "\r"), ("# ", "#\xa0"), ("# t", "# T"), ("# metre", " # Metre "), ("5.0", "5.0E+00")],
)
def test_billboard_format_variants_give_same_chart(chart_reader, old, new):
    text = BILLBOARD.replace("4/4", "3/4")
    assert chart_reader("variant.txt", text.replace(old, new)) == chart_reader("song.txt", text)


@pytest.mark.parametrize("prefix", ["5,0\t", "5.0;", ""])
def test_billboard_bars_without_valid_time_are_rejected(chart_reader, prefix):
    with pytest.raises(InputError, match="line 8 must start with a time"):
        chart_reader("song.txt", BILLBOARD.replace("5.0\t", prefix))


def test_tonic_comment_does_not_select_billboard_parser(chart_reader):
    assert_chords(chart_reader("song.txt", "# Tonic: C\n| C | G |\n"), "0:C 4:G", 8)


def test_treebank_is_parsed(chart_reader):
    chart = chart_reader("treebank.json", SAMPLES["treebank.json"])
    assert_chords(chart, "0:Fm7b5 2:Bb7sus4 3:EbmMaj7 6:Gb 7.5:Bmaj7", 9)
    assert (chart.key, chart.metre, chart.composer) == (Key(3, True), (3, 4), "Writer, A")


def test_jams_is_parsed(chart_reader):
    chart = chart_reader("song.JAMS", SAMPLES["song.jams"])
    assert_chords(chart, "1:Cm7", 5)
    assert (chart.title, chart.key, chart.tempo) == ("Song", Key(10, False), 120)


@pytest.mark.parametrize("name", ["song.lab", "song.txt"])
@pytest.mark.parametrize(
    "text",
    [
        SAMPLES["song.lab"],
        "\ufeffMy song\r\nstart\tend\tchord\r\n\r\n0\t1.5\tC\r\n1.5\t2\tN\r\n3\t4\tG7/B\r\n",
        '0,1.5,"C:(1,3,5)"\n1.5,2,N\n3,4,G:7/3,\n',
        "0;1,5;C\n3;4;G:7/3\n1,5;2;X\n",
    ],
)
def test_lab_format_variants_give_same_chords(chart_reader, name, text):
    chart = chart_reader(name, text)
    assert_chords(chart, "0:C 3:N.C. 4:N.C. 6:G7/B", 8)
    assert chart.in_seconds


def test_lab_rounding_errors_are_tolerated(chart_reader):
    assert_chords(
        chart_reader("song.lab", "-0.01 2 C\n2 4.02 G\n4.02 4 G\n4.02 3 N"), "0:C 4:G", 8.04
    )


def test_plain_text_headers_and_repeats_are_parsed(chart_reader):
    chart = chart_reader("song.txt", SAMPLES["song.txt"])
    assert_chords(
        chart, "0:F 3:Gm7 5:C7 6:F 9:Gm7 11:C7 12:F 15:Gm7 17:C7 18:Gm7 20:C7 21:N.C.", 24
    )
    assert (chart.title, chart.key, chart.tempo, chart.metre) == ("Song", Key(5, False), 90, (3, 4))


@pytest.mark.parametrize(
    "text",
    [
        "C Am F G7",
        "|C|Am|\r\n\r\n|F|G7||",
        "C, Am, F, G7",
        "C;Am;;\nF\tG7",
        "C - Am - F - G7",
        "A Foggy Day\nKEY C\n[Verse]\nC      Am\nA man walks by\nChorus: F G7\nTime after time",
        "# a comment in G\nVerse 1\nC Am\nBridge F G7",
    ],
)
def test_plain_text_variants_give_same_chords(chart_reader, text):
    chart = chart_reader("song.txt", text)
    assert_chords(chart, "0:C 4:Am 8:F 12:G7", 16)
    assert chart.key == Key(0, False)


chord_symbols = st.sampled_from(["C", "F#m7b5", "Bb7(b9,#11)", "D6/9", "G/B", "N.C."])


@given(
    st.lists(st.lists(chord_symbols, min_size=1, max_size=4), min_size=1),
    st.sampled_from(["|", " |\n| "]),
)
def test_plain_text_bars_round_trip(chart_reader, bars, bar_line):
    chart = chart_reader(
        "song.txt", "| C " + "".join(bar_line + " ".join(bar) for bar in bars) + " |"
    )
    for bar_index, bar in enumerate(bars, 1):
        assert [span.chord for span in chart.spans if span.start // 4 == bar_index] == list(
            map(parse_symbol, bar)
        )


@pytest.mark.parametrize("name", SAMPLES)
@given(st.data())
def test_mutated_file_gives_valid_chart_or_input_error(chart_reader, name, data):
    text = SAMPLES[name]
    for _ in range(data.draw(st.integers(0, 3))):
        index = data.draw(st.integers(0, len(text)))
        insert = data.draw(st.text(sorted({*text, *"09-é"}), max_size=3))
        text = text[:index] + insert + text[index + data.draw(st.integers(0, 4)) :]
    try:
        chart = chart_reader(name, text)
    except InputError as error:
        assert name in str(error) and "\n" not in error.reason
        return
    times = [time for span in chart.spans for time in span[:2]]
    assert times == sorted(times) and times[0] >= 0
    assert all(span.start < span.end for span in (*chart.spans, *chart.melody))
    assert deserialize_chart(serialize_chart(chart)) == chart


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("song.txt", "C G\nAm Hm7 F", "line 2: unknown chord symbol 'Hm7'"),
        ("song.txt", "C G\nCmjor", "unknown chord symbol 'Cmjor'"),
        ("song.txt", "| C | what |", "unknown chord symbol 'what'"),
        ("song.txt", "c g am f", "unknown chord symbol 'c'"),
        ("song.txt", "Key: H\nC G", "not a key"),
        ("song.txt", "Tempo: 0\nC G", "tempo"),
        ("song.txt", "C\0 \0G\0", "not UTF-8"),
        ("song.txt", "C G x999999999", "limit"),
        ("song.txt", "C " * 3601, "14,400 quarter notes"),
        ("song.txt", " " * (MAX_FILE_BYTES + 1), "1 MB"),
        ("song.abc", " " * (MAX_LARGE_FILE_BYTES + 1), "8 MB"),
        ("song.lab", "0 1 C\n1 2", "line 2"),
        ("song.lab", "2 1 C", "cannot last"),
        ("song.lab", "0 1e999 C", "limit"),
        ("song.abc", 'X:1\nK:C\n"C"' + "Z9999" * 9, "limit"),
        ("song.jams", "{}", "not a JAMS file"),
        ("song.json", "{}", "jazz treebank"),
        ("song.mgu", "hello", "not a Band-in-a-Box"),
        ("song.pdf", "C G", "unsupported extension '.pdf'"),
        *((name, "", "") for name in (*SAMPLES, "song.sgu")),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_invalid_file_error_names_file_and_cause(chart_reader, name, text, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        chart_reader(name, text)


def test_missing_file_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_charts(tmp_path / "gone.lab")
