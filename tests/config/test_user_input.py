"""Letter case and YAML syntax errors in users' config files."""

import needs
import pytest

from genrelab.errors import GenrelabError
from genrelab.studies.config.validation import load_default_config
from genrelab.studies.config.yaml_files import read_settings
from genrelab.studies.planning.plan import Plan

DEFAULTS = load_default_config(needs.ROOT)


def create_plan(case):
    return Plan(
        DEFAULTS,
        {
            "skip": case("ismir04, gtzan4"),
            "synthesis": {"renderer": case("fluidsynth")},
            "transcribers": {"methods": [case("dbn")]},
            "variants": {"v": {"transcription": {"method": case("fitted")}}},
            "datasets": {
                "d": {
                    "source": case("gtzan"),
                    "role": case("gtzan3"),
                    "genres": {"Loud": case("rock, metal"), "POP": [case("pop")]},
                }
            },
            "systems": {
                "s": {"like": case("svm"), "classifier": case("mlp"), "against": [case("svm")]},
                "t": {"parts": [case("chords"), case("profile")]},
            },
            "studies": {
                "mine": {
                    "title": "NESTED",
                    "datasets": case("d"),
                    "systems": [case("s@v"), case("svm+harmony")],
                    "protocols": [case("nested")],
                    "papers": [case("anglade2010")],
                    "also": [{"datasets": [case("gtzan3")], "systems": case("t")}],
                }
            },
        },
    )


@pytest.mark.parametrize("case", [str.upper, str.title])
def test_values_are_case_insensitive(case):
    actual, expected = create_plan(case), create_plan(str)
    assert actual.systems == expected.systems
    assert actual.get_dataset("d") == expected.get_dataset("d")
    assert actual.variants["v"].transcription.method == "fitted"
    for section in ("skip", "synthesis", "transcribers", "studies"):
        assert getattr(actual.config, section) == getattr(expected.config, section)
    assert actual.config.studies["mine"].title == "NESTED"


def test_names_differing_only_in_case_remain_distinct():
    systems = {"Mine": {"like": "svm"}, "mine": {"like": "mlp"}}
    study = {"datasets": "gtzan", "systems": ["Mine", "mine"]}
    plan = Plan(DEFAULTS, {"systems": systems, "studies": {"s": study}})
    assert plan.config.studies["s"].systems == ("Mine", "mine")
    with pytest.raises(GenrelabError, match="MINE is not defined"):
        Plan(DEFAULTS, {"systems": systems, "studies": {"s": study | {"systems": "MINE"}}})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"seed: 1\nforest:\n\ttrees: 3\n", "line 3 .*not tabs"),
        (b"# Mine\nseed:\xc2\xa01\nshards: 2\n", "line 3 .*not no-break spaces"),
        (b"forest:\n  trees: 3\n min_leaf: 2\n", "line 3 "),
        (b"seed: 1\nskip: [ismir04\nshards: 2\n", "line 3 .*begins on line 2"),
        (b'seed: 1\ncollection: "C:\\Users\\me"\n', "line 2 "),
        (b"forest: {trees: 3}\nseed: 1\nforest: {min_leaf: 2}\n", "line 3 .*set on line 1"),
        (b"collection: caf\xe9\n", "is not UTF-8"),
        (b"# seed: 1\n", "contains no settings"),
    ],
)
def test_yaml_error_names_file_and_line(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(GenrelabError, match=rf"mine\.yaml: {message}"):
        read_settings(tmp_path / "mine.yaml")


def test_anchors_and_merges_are_not_duplicate_keys(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &x {k: 1}\nb: {<<: *x, k: 2}\nc: *x\n")
    assert read_settings(tmp_path / "a.yaml") == {"a": {"k": 1}, "b": {"k": 2}, "c": {"k": 1}}
