"""Transcription shared by `chords`, `find` and `classify --explain`, so that they agree."""

from genrelab.audio import AudioInput
from genrelab.chords import Transcription
from genrelab.cli.arguments import DEFAULT_METHOD
from genrelab.transcription.settings import TranscriptionSettings
from genrelab.transcription.transcribe import transcribe


def transcribe_with_method(audio: AudioInput, method: str = DEFAULT_METHOD) -> Transcription:
    return transcribe(audio, TranscriptionSettings.model_validate({"method": method}))
