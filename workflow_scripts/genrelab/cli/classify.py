"""The `classify` subcommand: predict genres with a stored model or the ready model."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import AudioInput
from genrelab.cli.batch import process_files
from genrelab.cli.explanation import EXPLANATION_COLUMNS, explain_prediction
from genrelab.cli.inputs import collect_input_files, load_samples
from genrelab.cli.messages import format_path
from genrelab.cli.transcription import transcribe_with_method
from genrelab.errors import GenrelabError
from genrelab.pretrained.extra import require_onnx_extra
from genrelab.storage.csv_files import write_csv
from genrelab.storage.suffixes import MIDI_SUFFIXES
from genrelab.studies.config.yaml_files import read_settings
from genrelab.studies.discogs_model import DiscogsModel, DiscogsPrediction
from genrelab.studies.model import Model
from genrelab.studies.prediction import Prediction
from genrelab.threads import map_in_threads

_Row = dict[str, object]
_READY_MODEL = Path("discogs")
_MAX_CONCURRENT_WINDOW_SECONDS = 120
"""Longer windows are classified one at a time to bound memory, each on all threads."""


class _WindowClassifier(NamedTuple):
    classify: Callable[[AudioInput, float], _Row]
    """Maps a window's audio and its start in seconds to its row."""
    genres: Sequence[str]
    extra_columns: Sequence[str]
    is_thread_safe: bool = True


def main(options: Namespace) -> int:
    is_ready_model = options.model == _READY_MODEL and not options.model.is_dir()
    classifier = _load_ready_model(options) if is_ready_model else _load_stored_model(options)
    process_file = partial(_classify_file, classifier, options.window)
    inputs = collect_input_files(options.files)
    rows_by_file, status = process_files(process_file, inputs, options.cores)
    columns = [
        "file",
        *(("start", "end") if options.window else ()),
        "genre",
        *(f"p_{genre}" for genre in classifier.genres),
        *classifier.extra_columns,
        "note",
    ]
    rows = [row for file_rows in rows_by_file for row in file_rows]
    write_csv(pd.DataFrame(rows, columns=columns), sys.stdout)
    return status


def split_into_windows(sample_count: int, seconds: float | None) -> list[tuple[int, int]]:
    """Return the (start, end) sample indices of consecutive windows of `seconds` each.

    A remainder shorter than half a window is merged into the last window.
    """
    length = round(min(seconds * SAMPLE_RATE, sample_count)) if seconds else sample_count
    return list(pairwise([*range(0, sample_count - length // 2, length), sample_count]))


def _load_stored_model(options: Namespace) -> _WindowClassifier:
    config = read_settings(options.configfile) if options.configfile else {}
    model = Model.load(options.model, config.get("extensions"), config.get("systems"))
    return _WindowClassifier(
        partial(_classify_with_stored_model, model, options.explain),
        model.genres,
        EXPLANATION_COLUMNS if options.explain else (),
        is_thread_safe=not options.configfile,  # Only a config file can name custom code.
    )


def _load_ready_model(options: Namespace) -> _WindowClassifier:
    if options.explain:
        raise GenrelabError(f"--explain needs a trained model, got --model {_READY_MODEL}.")
    require_onnx_extra(f"--model {_READY_MODEL}")
    model = DiscogsModel()
    return _WindowClassifier(partial(_classify_with_ready_model, model), model.genres, ["styles"])


def _classify_file(
    classifier: _WindowClassifier, window_seconds: float | None, file: Path
) -> list[_Row]:
    if not window_seconds:
        # Given a path, a model preprocesses the decoded signal in place instead of a copy.
        audio = load_samples(file) if file.suffix.lower() in MIDI_SUFFIXES else file
        return [{"file": format_path(file), **classifier.classify(audio, 0.0)}]
    samples = load_samples(file)

    def classify_window(bounds: tuple[int, int]) -> _Row:
        start, end = bounds
        times = {"start": round(start / SAMPLE_RATE, 3), "end": round(end / SAMPLE_RATE, 3)}
        result = classifier.classify(samples[start:end], start / SAMPLE_RATE)
        return {"file": format_path(file), **times, **result}

    windows = split_into_windows(len(samples), window_seconds)
    if classifier.is_thread_safe and window_seconds <= _MAX_CONCURRENT_WINDOW_SECONDS:
        return list(map_in_threads(classify_window, windows))
    return list(map(classify_window, windows))


def _classify_with_stored_model(
    model: Model, explain: bool, audio: AudioInput, offset_seconds: float
) -> _Row:
    prediction = model.classify(audio)
    row = _format_prediction(prediction)
    if explain:
        transcription = transcribe_with_method(audio)
        row.update(explain_prediction(prediction, model.forest, transcription, offset_seconds))
    return row


def _classify_with_ready_model(
    model: DiscogsModel, audio: AudioInput, offset_seconds: float
) -> _Row:
    prediction = model.classify(audio)
    return _format_prediction(prediction) | {"styles": "; ".join(prediction.styles)}


def _format_prediction(prediction: Prediction | DiscogsPrediction) -> _Row:
    row: _Row = {"genre": prediction.genre, "note": prediction.note}
    for genre, probability in prediction.probabilities.items():
        row[f"p_{genre}"] = round(probability, 6)
    return row
