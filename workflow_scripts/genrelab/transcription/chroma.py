"""Bass and treble chroma from approximate note transcription (Mauch and Dixon 2010)."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.threads import map_in_threads
from genrelab.transcription import plugins
from genrelab.transcription.log_spectrum import (
    BIN_COUNT,
    BINS_PER_OCTAVE,
    FRAME_SECONDS,
    HOP_SECONDS,
    compute_raised_cosine,
    estimate_tuning,
    iter_log_spectrogram_blocks,
    shift_tuning,
    standardise_spectrogram,
)
from genrelab.transcription.nnls import solve_nnls
from genrelab.transcription.settings import DEFAULTS, TranscriptionSettings

NOTE_COUNT = 84
LOWEST_NOTE = 21
"""The MIDI pitch of note 0, which is A0."""

_PARTIAL_COUNT = 20
_BASS_NOTE_COUNT = 37
_MIN_PEAK = 0.1
_MAX_STORED_LENGTH = 80 * 60 * SAMPLE_RATE
"""The spectrogram of a longer signal is computed twice, since storing it takes over 100 MB."""


class Chromagram(NamedTuple):
    """Frame centres in seconds, and bass and treble chroma of shape (n_frames, 12) from C."""

    times: FloatArray
    bass: FloatArray
    treble: FloatArray

    @classmethod
    def from_plugin(cls, times: FloatArray, stacked_chroma: FloatArray) -> Self:
        """Convert the NNLS Chroma plugin's (n_frames, 24) output: bass, then treble, from A."""
        return cls(times, *(np.roll(half, -3, axis=1) for half in np.hsplit(stacked_chroma, 2)))

    def aggregate_intervals(self, boundaries: FloatArray) -> Self:
        """Return the median of the frames centred in each interval, or the nearest if none is."""
        midpoints = (boundaries[:-1] + boundaries[1:]) / 2
        edges = np.searchsorted(self.times, boundaries)
        nearest = np.searchsorted((self.times[:-1] + self.times[1:]) / 2, midpoints)
        first_frames = np.where(np.diff(edges) > 0, edges[:-1], nearest)
        frame_counts = np.maximum(np.diff(edges), 1)
        stacked_chroma = np.hstack([self.bass, self.treble])
        medians = np.empty((len(midpoints), 24))
        for frame_count in np.unique(frame_counts):
            mask = frame_counts == frame_count
            medians[mask] = np.median(
                stacked_chroma[first_frames[mask, None] + np.arange(frame_count)], axis=1
            )
        return type(self)(midpoints, *np.hsplit(medians, 2))


def normalise_quiet_signal(samples: FloatArray) -> FloatArray:
    """Amplify a quieter signal to a peak of -20 dBFS, since the silence threshold is absolute."""
    peak = float(max(samples.max(initial=0), -samples.min(initial=0)))
    return samples * (_MIN_PEAK / peak) if 1e-30 < peak < _MIN_PEAK else samples


def chromagram(samples: FloatArray, settings: TranscriptionSettings = DEFAULTS) -> Chromagram:
    """Compute unnormalised chroma with a hop of 46 ms; silent frames are zero.

    The method "vamp-nnls" uses the NNLS Chroma plugin instead of the built-in implementation.
    """
    if settings.method == "vamp-nnls":
        features = plugins.run_plugin("vamp-nnls", samples, FRAME_SECONDS, HOP_SECONDS, settings)
        times, stacked_chroma = zip(
            *((time, feature["values"]) for time, feature in features), strict=True
        )
        return Chromagram.from_plugin(np.array(times), np.array(stacked_chroma))
    activations = compute_note_activations(samples, settings)
    notes = np.arange(NOTE_COUNT)
    pitch_classes = np.eye(12, dtype=np.float32)[(LOWEST_NOTE + notes) % 12]
    angles = (np.pi * (notes + 0.5) / NOTE_COUNT).astype(np.float32)
    treble_weights = np.sin(angles) ** 2
    bass_weights = np.sin(2.25 * angles) ** 2 * (notes < _BASS_NOTE_COUNT)
    return Chromagram(
        times=np.arange(len(activations)) * HOP_SECONDS,
        bass=activations @ (bass_weights[:, None] * pitch_classes),
        treble=activations @ (treble_weights[:, None] * pitch_classes),
    )


def compute_note_activations(
    samples: FloatArray, settings: TranscriptionSettings = DEFAULTS
) -> FloatArray:
    """Return the tuning-corrected activations of notes A0 to G#7, with shape (n_frames, 84)."""
    blocks = iter_log_spectrogram_blocks(samples, settings)
    stored_blocks = list(blocks) if len(samples) <= _MAX_STORED_LENGTH else None
    tuning = estimate_tuning(stored_blocks or iter_log_spectrogram_blocks(samples, settings))
    dictionary = build_note_dictionary(settings.partial_decay)

    def solve_block(block: FloatArray) -> FloatArray:
        peaks = standardise_spectrogram(shift_tuning(block, tuning), settings.standardisation_bins)
        fundamentals = peaks[:, 2:-3:3] + peaks[:, 3:-2:3] + peaks[:, 4:-1:3]
        return solve_nnls(dictionary, peaks, allowed=fundamentals > 0)

    # Unlike `np.vstack`, this does not store all blocks beside the result.
    max_frame_count = 2 + int(len(samples) / SAMPLE_RATE / HOP_SECONDS)
    activations, frame_count = np.empty((max_frame_count, NOTE_COUNT), np.float32), 0
    for block in map_in_threads(solve_block, stored_blocks or blocks):
        activations[frame_count : frame_count + len(block)] = block
        frame_count += len(block)
    return activations[:frame_count]


@cache
def build_note_dictionary(partial_decay: float) -> FloatArray:
    """Return the (256, 84) log-frequency spectra of notes with geometrically decaying partials."""
    bins_above_fundamental = np.arange(BIN_COUNT)[:, None] - 3 * (np.arange(NOTE_COUNT) + 1)
    dictionary = np.zeros((BIN_COUNT, NOTE_COUNT))
    for partial in range(_PARTIAL_COUNT):
        offset = bins_above_fundamental - BINS_PER_OCTAVE * np.log2(partial + 1)
        dictionary += partial_decay**partial * compute_raised_cosine(offset, 1.5)
    dictionary.flags.writeable = False
    return dictionary
