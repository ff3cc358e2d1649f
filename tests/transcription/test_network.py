from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from genrelab.charts.symbols import parse_harte
from genrelab.transcription import network
from genrelab.transcription.chroma import Chromagram
from genrelab.transcription.settings import TranscriptionSettings
from genrelab.transcription.transcribe import transcribe_chroma
from genrelab.transcription.viterbi import ChordLikelihoods, Transitions, decode_path
from genrelab.transcription.vocabulary import CHORDS


def build_dense_log_transitions(model):
    """Return the states and their dense (n_states, n_states) log transition matrix."""
    key_count, chord_count = model.chord_weights.shape
    states = list(product(range(len(model.metre)), range(key_count), range(chord_count)))
    matrix = np.zeros((len(states), len(states)))
    for (i, (previous_position, previous_key, previous_chord)), (
        j,
        (position, key, chord),
    ) in product(enumerate(states), repeat=2):
        change = model.chord_change[position]
        steps = np.where(
            np.arange(chord_count) == previous_chord, 1 - change, change / (chord_count - 1)
        )
        weights = steps * model.chord_weights[key]
        key_step = (
            1 - model.key_change if key == previous_key else model.key_change / (key_count - 1)
        )
        matrix[i, j] = (
            model.metre[previous_position, position] * key_step * weights[chord] / weights.sum()
        )
    with np.errstate(divide="ignore"):
        return np.array(states), np.log(matrix)


@pytest.mark.parametrize("seed", range(8))
def test_factorised_viterbi_matches_dense_optimum(seed, monkeypatch):
    segment_beats = (512, 13, 7)[seed % 3]
    monkeypatch.setattr("genrelab.transcription.viterbi._SEGMENT_BEATS", segment_beats)
    rng = np.random.default_rng(seed)
    model = Transitions(
        metre=network.build_transitions(TranscriptionSettings(metre_slip=0.3)).metre,
        key_change=rng.uniform(0.02, 0.5),
        chord_change=rng.uniform(0.05, 0.95, 4),
        chord_weights=rng.uniform(0.02, 1, (3, 5)),
    )
    likelihoods = ChordLikelihoods(*rng.normal(scale=2, size=(2, 40, 5)))
    states, log_step = build_dense_log_transitions(model)
    _, key, chord = states.T
    start = np.log(model.chord_weights[key, chord] / model.chord_weights.sum(axis=1)[key])
    start += likelihoods.changed[0, chord]
    steps = [
        log_step + np.where(chord[:, None] == chord, held[chord], changed[chord])
        for held, changed in zip(likelihoods.held[1:], likelihoods.changed[1:], strict=True)
    ]
    best_scores = start
    for step in steps:
        best_scores = (best_scores[:, None] + step).max(axis=0)

    path = np.ravel_multi_index(decode_path(model, likelihoods), (4, 3, 5))
    actual = start[path[0]] + sum(step[path[t], path[t + 1]] for t, step in enumerate(steps))
    assert actual == pytest.approx(best_scores.max(), abs=1e-9)


def test_chord_likelihoods_maximise_over_bass_note():
    bass, treble = np.random.default_rng(0).random((2, 12)) ** 3
    observed = np.append(bass / bass.max(), (bass.sum() / (12 * bass.max())) ** 2)
    bass_likelihoods = norm.logpdf(observed, np.eye(13), 0.1**0.5).sum(axis=1)
    expected = np.empty((2, len(CHORDS)))
    for index, chord in enumerate(CHORDS):
        notes = [(chord.root + step) % 12 for step in chord.intervals] if chord else range(12)
        nominal = (chord.root + chord.bass) % 12 if chord else 12
        changed = [0.8 if state == nominal else 0.2 / 12 for state in range(13)]
        held = changed
        if chord:
            held = np.full(13, 0.2 / (13 - len(notes)))
            held[notes] = 0.4 / (len(notes) - 1)
            held[nominal] = 0.4
        treble_likelihood = norm.logpdf(
            treble / treble.max(), np.isin(range(12), notes), 0.2**0.5
        ).sum()
        expected[:, index] = treble_likelihood + (np.log([held, changed]) + bass_likelihoods).max(
            axis=1
        )
    actual = np.vstack(network.compute_chord_likelihoods(bass[None], treble[None]))
    np.testing.assert_allclose(actual - actual[0, 0], expected - expected[0, 0], atol=1e-9)


def transcribe_ideal_chroma(chords, settings=network.DEFAULTS):
    """Transcribe noise-free chroma with one bar of one-second beats per chord."""
    bass, treble = np.zeros((2, len(chords), 12))
    for bar, chord in enumerate(chords):
        if chord:
            bass[bar, (chord.root + chord.bass) % 12] = 1
            treble[bar, [(chord.root + step) % 12 for step in chord.intervals]] = 1
    length = len(settings.chord_change)
    beats = np.arange(float(length * len(chords)))
    chroma = Chromagram(beats + 0.5, bass.repeat(length, axis=0), treble.repeat(length, axis=0))
    return transcribe_chroma(chroma, beats, len(beats), settings)


@pytest.mark.parametrize("shift", [0, 3, 10])
@pytest.mark.parametrize(
    ("labels", "tonic", "minor"),
    [
        ("C F G:7 C", 0, False),
        ("D:min7 G:7 C:maj7", 0, False),
        ("C A:min F G", 0, False),
        ("A:min D:min E:7 A:min", 9, True),
        ("A:min D:min E:min A:min", 9, True),
    ],
)
def test_cadence_determines_key(labels, tonic, minor, shift):
    chords = [
        chord._replace(root=(chord.root + shift) % 12) for chord in map(parse_harte, labels.split())
    ]
    # Repeat the loop: in one pass of I vi IV V, the final chord dominates the key.
    assert transcribe_ideal_chroma(4 * chords).key == ((tonic + shift) % 12, minor)
    assert [span.chord for span in transcribe_ideal_chroma(chords).spans] == chords


@pytest.mark.parametrize("chord_change", [[0.5, 0.1, 0.4, 0.1], [0.5, 0.1, 0.1]])
def test_all_121_chords_are_recognised(chord_change):
    assert len(set(CHORDS)) == 121
    transcription = transcribe_ideal_chroma(
        CHORDS, TranscriptionSettings(chord_change=chord_change)
    )
    assert tuple(span.chord for span in transcription.spans) == CHORDS


def test_long_silence_does_not_affect_key():
    cadence = [parse_harte(label) for label in ["E", "A", "B:7", "E"] * 2]
    assert str(transcribe_ideal_chroma([None] * 60 + cadence).key) == "E major"
