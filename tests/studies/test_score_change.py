"""What `genrelab train` says about the previous run's score."""

import pytest

from genrelab.studies.score_change import RunScore, format_score_change, record_score

PREVIOUS = RunScore(
    accuracy=0.5,
    system="combined",
    protocol="artist",
    conditions={"genres": "1", "settings": "1"},
    checksums=dict.fromkeys("abcde", "1"),
    outcomes=dict.fromkeys("abcde", ("rock", 0.5)),
)


def test_changed_tracks_are_counted_and_excluded_from_comparison():
    outcomes = {"a": ("rock", 0.25), "b": ("rock", 0.5), "c": ("jazz", 1)}
    outcomes |= dict.fromkeys("dfg", ("rock", 1))
    checksums = dict.fromkeys("abcfg", "1") | {"d": "2"}
    current = PREVIOUS.model_copy(
        update={"accuracy": 4.75 / 6, "checksums": checksums, "outcomes": outcomes}
    )
    message = format_score_change(PREVIOUS, current)
    assert "+29.2 points, from 50.0% on 5 tracks" in message
    assert "2 added, 1 removed, 1 edited, 1 relabelled" in message
    assert "On the 2 unchanged test tracks, the accuracy went from 50.0% to 37.5%" in message


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        ({"system": "effnet"}, "the system (then `combined`)"),
        ({"protocol": "nested"}, "the protocol (then `artist`)"),
        ({"conditions": {"genres": "2", "settings": "2"}}, "the genres and the settings"),
    ],
)
def test_other_experiment_is_not_comparable(update, cause):
    message = format_score_change(PREVIOUS, PREVIOUS.model_copy(update=update | {"accuracy": 0.9}))
    assert message.endswith(f"is not comparable: {cause} changed.")


def test_only_consecutive_scores_are_compared(tmp_path):
    path = tmp_path / "score.json"
    assert not record_score(PREVIOUS, path)
    assert "the same as in the previous run" in record_score(PREVIOUS, path)
    assert not record_score(None, path)
    assert not record_score(PREVIOUS, path)
