"""The stored model: a fitted system, and its prediction for a recording."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import AudioInput
from genrelab.combination.feature_groups import group_features
from genrelab.combination.kernels import GroupedFeatures
from genrelab.combination.outliers import OutlierDetector
from genrelab.components.extensions import ExtensionSettings
from genrelab.components.names import CHORD_EXTRACTOR
from genrelab.dsp.silence import map_to_original_times
from genrelab.extractors import Extractor
from genrelab.ilp.explanation import fired_rules
from genrelab.ilp.forest import HarmonyForest
from genrelab.studies.descriptions import extract_single_track
from genrelab.studies.model_input import ModelInput, prepare_model_input
from genrelab.studies.prediction import Prediction, RuleMatch
from genrelab.studies.serialization import formats
from genrelab.studies.serialization.custom_code import CustomCode


@dataclass(frozen=True)
class Model:
    """A trained genre classifier, with the extractors that it needs. Open one with `load`."""

    system: formats.FittedSystem
    outlier_detector: OutlierDetector
    extractors: Mapping[str, Extractor]
    extension_digests: Mapping[str, str | None]
    """For each extractor, the digest of its custom code; None if it is built in."""
    forest: HarmonyForest
    """Provides the harmony rules in `Prediction.reasons`. It does not affect the genre."""
    preprocessing: formats.Preprocessing
    """The preprocessing used in training; for a format-1 model, silence removal."""

    def __repr__(self) -> str:
        return f"Model(genres={self.genres}, extractors={list(self.extractors)})"

    @property
    def genres(self) -> list[str]:
        return self.system.genres

    def save(self, folder: Path) -> None:
        """Write model.json and arrays.npz to the directory `folder`."""
        formats.write_model(folder, **vars(self))

    @classmethod
    def load(
        cls,
        location: str | Path,
        extensions: Mapping[str, Any] | None = None,
        systems: Mapping[str, Any] | None = None,
    ) -> Self:
        """Load a stored model of any format.

        Parameters
        ----------
        location : str or Path
            The model's directory, or its model.json.
        extensions, systems : mapping, optional
            These sections of the config. A model names no code, so they are required if it uses
            a custom feature set, classifier or system type.

        Returns
        -------
        Model

        Raises
        ------
        InputError
            If the files are unreadable, inconsistent or of a newer format.
        """
        custom_code = CustomCode(ExtensionSettings(**extensions or {}), systems or {})
        return cls(**formats.read_model(location, custom_code))

    def classify(self, samples: AudioInput, *, sample_rate: float = SAMPLE_RATE) -> Prediction:
        """Predict the genre of a recording.

        Parameters
        ----------
        samples : path, or array of shape (n_samples,), (n_channels, n_samples) or its transpose
            Audio file or signal. Channels are averaged.
        sample_rate : float
            Sample rate of an array in Hz. A file declares its own.

        Returns
        -------
        Prediction
            `genre`, `probabilities`, `key`, and the harmony rules that fired as `reasons`. For
            silence, speech and outliers such as noise, `genre` is empty and `note` gives the cause.
        """
        # This network embeds noise and tones among experimental music, so they are no outliers.
        model_input = prepare_model_input(
            samples, sample_rate, self.preprocessing, detect_noise="effnet" in self.extractors
        )
        outputs = extract_single_track(model_input.samples, self.extractors)
        feature_groups, progression = group_features(outputs), outputs[CHORD_EXTRACTOR].iloc[0]
        boundaries = map_to_original_times(
            model_input.frame_indices, [*progression.starts, len(model_input.samples) / SAMPLE_RATE]
        )
        reasons = [
            RuleMatch(
                pattern,
                genre,
                trees,
                [(boundaries[start], boundaries[end + 1]) for start, end in spans],
            )
            for pattern, genre, trees, spans in fired_rules(self.forest, progression)
        ]
        note = self._explain_rejection(model_input, feature_groups)
        prediction = self.system.predict_track(outputs, feature_groups)._replace(
            key=str(progression.key), reasons=reasons, note=note
        )
        return prediction._replace(genre="") if prediction.note else prediction

    def _explain_rejection(self, model_input: ModelInput, feature_groups: GroupedFeatures) -> str:
        if model_input.is_speech:
            return "it is speech"
        if model_input.is_silent:
            return "it is silent"
        if model_input.is_noise_or_tone:
            return "it is noise or a tone"
        if not self.outlier_detector.is_inlier(feature_groups):
            return "it is unlike anything that the model learnt from"
        return ""
