"""Exact Viterbi decoding over metric position, key and chord.

The transition model factorises, so the previous position, key and chord are maximised out in turn.
This takes about ten operations per state, compared with n_states for a dense matrix.
"""

from typing import NamedTuple

import numpy as np

from genrelab.arrays import FloatArray, IntArray
from genrelab.dsp.jit import compile_kernel

_SEGMENT_BEATS = 512


class Transitions(NamedTuple):
    """Transition probabilities. A key or chord change is uniform over the other states."""

    metre: FloatArray
    """Shape (n_positions, n_positions), from previous to next position."""
    key_change: float
    """Must be small enough that staying in a key is more probable than moving to any one other."""
    chord_change: FloatArray
    """Probability of a chord change at each position, shape (n_positions,)."""
    chord_weights: FloatArray
    """Weight of each next chord before renormalisation, shape (n_keys, n_chords)."""


class ChordLikelihoods(NamedTuple):
    """Log-likelihoods of shape (n_beats, n_chords), for a held chord and for a chord change."""

    held: FloatArray
    changed: FloatArray


class StatePath(NamedTuple):
    """State indices, each of shape (n_beats,)."""

    positions: IntArray
    keys: IntArray
    chords: IntArray


def decode_path(transitions: Transitions, likelihoods: ChordLikelihoods) -> StatePath:
    """Return the most probable state sequence.

    Backpointers take two bytes per state and beat, which limits the model to 65,536 states. At the
    first beat, position and key are uniformly distributed and the chord is treated as changed.

    Only the last segment's backpointers are stored. Those of earlier segments are recomputed from
    checkpoints of the scores, since two hours of them would take over 300 MB.
    """
    chord_weights = transitions.chord_weights
    key_count, chord_count = chord_weights.shape
    hold_probability = 1 - transitions.chord_change
    change_probability = transitions.chord_change / (chord_count - 1)
    weight_sums = chord_weights.sum(axis=1, keepdims=True)
    normaliser = np.multiply.outer(hold_probability, chord_weights) + np.multiply.outer(
        change_probability, weight_sums - chord_weights
    )
    with np.errstate(divide="ignore"):
        log_metre = np.log(transitions.metre)

    scores = np.tile(
        np.log(chord_weights / weight_sums) + likelihoods.changed[0], (len(hold_probability), 1, 1)
    )
    log_transitions = (
        log_metre,
        np.log(1 - transitions.key_change),
        np.log(transitions.key_change / (key_count - 1)),
        np.log(normaliser),
        np.log(chord_weights),
    )
    beat_count = len(likelihoods.held)
    backpointers = np.empty((min(beat_count, _SEGMENT_BEATS), *scores.shape), dtype=np.uint16)

    def run_segment(beats: range, segment_scores: FloatArray) -> None:
        """Advance `segment_scores` over `beats`, and overwrite `backpointers` with theirs."""
        _run_forward_pass(
            segment_scores,
            backpointers[: len(beats)],
            *log_transitions,
            likelihoods.held[beats, None] + np.log(hold_probability)[:, None],
            likelihoods.changed[beats, None] + np.log(change_probability)[:, None],
        )

    checkpoints = []
    for start in range(1, beat_count, _SEGMENT_BEATS):
        beats = range(start, min(start + _SEGMENT_BEATS, beat_count))
        checkpoints.append((beats, scores.copy()))
        run_segment(beats, scores)
    states = np.full(beat_count, scores.argmax())
    for beats, checkpoint in reversed(checkpoints):
        if beats.stop < beat_count:
            run_segment(beats, checkpoint)
        for beat in reversed(beats):
            states[beat - 1] = backpointers[beat - beats.start].flat[states[beat]]
    return StatePath(*np.unravel_index(states, scores.shape))


@compile_kernel
def _run_forward_pass(
    scores: FloatArray,
    backpointers: IntArray,
    log_metre: FloatArray,
    log_key_held: float,
    log_key_changed: float,
    log_normaliser: FloatArray,
    log_chord_weights: FloatArray,
    held: FloatArray,
    changed: FloatArray,
) -> None:
    """Advance `scores` to the last beat, and write flat predecessor indices to `backpointers`."""
    position_count, key_count, chord_count = scores.shape
    partial_scores = np.empty(scores.shape)
    predecessors = np.empty(scores.shape, np.int64)
    for beat in range(len(backpointers)):
        _maximise_over_position(scores, log_metre, partial_scores, predecessors)
        for position in range(position_count):
            _maximise_over_key(
                partial_scores[position], predecessors[position], log_key_held, log_key_changed
            )
            for key in range(key_count):
                chord_scores = partial_scores[position, key]
                chord_predecessors = predecessors[position, key]
                for chord in range(chord_count):
                    chord_scores[chord] -= log_normaliser[position, key, chord]
                best, second = _find_top_two(chord_scores)
                for chord in range(chord_count):
                    # A change must come from another chord.
                    best_other = second if chord == best else best
                    hold_score = chord_scores[chord] + held[beat, position, chord]
                    change_score = chord_scores[best_other] + changed[beat, position, chord]
                    previous = chord if hold_score >= change_score else best_other
                    backpointers[beat, position, key, chord] = chord_predecessors[previous]
                    scores[position, key, chord] = (
                        max(hold_score, change_score) + log_chord_weights[key, chord]
                    )


@compile_kernel
def _maximise_over_position(
    scores: FloatArray, log_metre: FloatArray, partial_scores: FloatArray, predecessors: IntArray
) -> None:
    position_count, key_count, chord_count = scores.shape
    for position in range(position_count):
        is_first_candidate = True
        for previous in range(position_count):
            log_transition = log_metre[previous, position]
            if log_transition == -np.inf:
                continue
            for key in range(key_count):
                offset = (previous * key_count + key) * chord_count
                for chord in range(chord_count):
                    score = scores[previous, key, chord] + log_transition
                    if is_first_candidate or score > partial_scores[position, key, chord]:
                        partial_scores[position, key, chord] = score
                        predecessors[position, key, chord] = offset + chord
            is_first_candidate = False


@compile_kernel
def _maximise_over_key(
    partial_scores: FloatArray, predecessors: IntArray, log_held: float, log_changed: float
) -> None:
    """Maximise over the previous key, in place on arrays of shape (n_keys, n_chords).

    The best key need not be excluded from the changes, because staying in it is more probable.
    """
    key_count, chord_count = partial_scores.shape
    best_scores = np.empty(chord_count)
    best_predecessors = np.empty(chord_count, np.int64)
    for key in range(key_count):
        for chord in range(chord_count):
            if key == 0 or partial_scores[key, chord] > best_scores[chord]:
                best_scores[chord] = partial_scores[key, chord]
                best_predecessors[chord] = predecessors[key, chord]
    for key in range(key_count):
        for chord in range(chord_count):
            hold_score = partial_scores[key, chord] + log_held
            change_score = best_scores[chord] + log_changed
            partial_scores[key, chord] = max(hold_score, change_score)
            if change_score > hold_score:
                predecessors[key, chord] = best_predecessors[chord]


@compile_kernel
def _find_top_two(values: FloatArray) -> tuple[int, int]:
    """Return the indices of the largest and the second largest value."""
    best, second = (0, 1) if values[0] >= values[1] else (1, 0)
    for index in range(2, len(values)):
        if values[index] > values[second]:
            best, second = (index, best) if values[index] > values[best] else (best, index)
    return best, second
