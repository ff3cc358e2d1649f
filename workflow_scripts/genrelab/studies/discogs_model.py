"""The ready model `discogs`, which predicts Discogs' genres and styles without training."""

from typing import NamedTuple

import numpy as np

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.audio import AudioInput
from genrelab.features.excerpts import average_over_excerpts
from genrelab.pretrained.effnet import analyse_excerpt, read_style_names
from genrelab.studies.model_input import ModelInput, prepare_model_input

_STYLE_COUNT = 3
_NON_MUSIC_GENRE = "Non-Music"


class DiscogsPrediction(NamedTuple):
    genre: str
    """Empty if the recording is rejected, and then `note` gives the cause."""
    probabilities: dict[str, float]
    """Each genre's highest style score, normalised to sum to 1. They are not calibrated."""
    styles: list[str]
    """The styles with the highest scores, spelt `Genre---Style`; none if it is rejected."""
    note: str


class DiscogsModel:
    """Construction downloads and verifies the weights, so that workers need not."""

    def __init__(self) -> None:
        self._styles = np.array(read_style_names())
        self._style_genres = np.array([style.partition("---")[0] for style in self._styles])
        self.genres: list[str] = np.unique(self._style_genres).tolist()

    def classify(self, audio: AudioInput) -> DiscogsPrediction:
        """Predict the genre and styles of a file, or of an array at `SAMPLE_RATE`."""
        model_input = prepare_model_input(audio, SAMPLE_RATE, "full", detect_noise=True)
        note = _explain_rejection(model_input)
        scores = _compute_style_scores(model_input.samples)
        genre_scores = np.array([scores[self._style_genres == name].max() for name in self.genres])
        probabilities = dict(
            zip(self.genres, (genre_scores / genre_scores.sum()).tolist(), strict=True)
        )
        genre = self.genres[genre_scores.argmax()]
        if note or genre == _NON_MUSIC_GENRE:
            return DiscogsPrediction("", probabilities, [], note or "it is not music")
        styles = self._styles[np.argsort(-scores)[:_STYLE_COUNT]].tolist()
        return DiscogsPrediction(genre, probabilities, styles, "")


def _compute_style_scores(samples: FloatArray) -> FloatArray:
    """Return the mean of the network's outputs over the recording, shape (400,)."""

    def score_excerpt(excerpt: FloatArray) -> dict[str, dict[str, FloatArray]]:
        return {"styles": {"score": analyse_excerpt(excerpt).styles.mean(axis=0)}}

    return np.array([*average_over_excerpts(samples, score_excerpt).values()])


def _explain_rejection(model_input: ModelInput) -> str:
    if model_input.is_silent:
        return "it is silent"
    if model_input.is_noise_or_tone:
        return "it is noise or a tone"
    return "it is speech" if model_input.is_speech else ""
