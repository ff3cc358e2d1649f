"""Preprocessing of a recording for a model, and the checks that it contains music."""

from typing import NamedTuple

import numpy as np

from genrelab.arrays import FloatArray, IntArray
from genrelab.audio import AudioInput, prepare_padded_samples
from genrelab.dsp.noise_and_tones import detect_noise_or_tone
from genrelab.dsp.preprocessing import normalise_in_place
from genrelab.dsp.silence import gather_frames, select_non_silent_frames
from genrelab.dsp.speech import detect_speech
from genrelab.studies.serialization.formats import Preprocessing


class ModelInput(NamedTuple):
    samples: FloatArray
    """The preprocessed signal."""
    frame_indices: IntArray | None
    """The original frames that `samples` contains, for `map_to_original_times`."""
    is_silent: bool
    is_speech: bool
    is_noise_or_tone: bool


def prepare_model_input(
    audio: AudioInput, sample_rate: float, preprocessing: Preprocessing, *, detect_noise: bool
) -> ModelInput:
    """Preprocess `audio` in a single buffer, since two hours of it take 635 MB.

    `is_noise_or_tone` is False unless `detect_noise` is set.
    """
    buffer = prepare_padded_samples(audio, sample_rate)
    samples = buffer[:-1]
    is_silent = not np.ptp(samples)
    frame_indices = select_non_silent_frames(samples)
    trimmed = gather_frames(samples, frame_indices, overwrite=preprocessing != "none")
    is_speech = detect_speech(trimmed)
    is_noise_or_tone = detect_noise and not is_silent and detect_noise_or_tone(trimmed)
    if preprocessing == "none":
        frame_indices = None
    else:
        samples = normalise_in_place(buffer, len(trimmed)) if preprocessing == "full" else trimmed
    return ModelInput(samples, frame_indices, is_silent, is_speech, is_noise_or_tone)
