"""Measure the speech detector, or refit it: python benchmarks/speech_detection.py DIRECTORY [--fit]

DIRECTORY has audio files under speech/SOURCE/ and music/SOURCE/. docs/robustness.md lists those
that were used. Sources of at most 100 files are also perturbed.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import fftconvolve, lfilter
from sklearn.linear_model import LogisticRegression

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.audio import load_audio
from genrelab.components.seeds import derive_seed
from genrelab.dsp import speech
from genrelab.dsp.augmentation import transcode
from genrelab.dsp.silence import remove_silence

MAX_PERTURBED_FILE_COUNT = 100
INDEX_COLUMNS = ["label", "source", "condition", "file"]


def simulate_room(samples: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Add reverberation (RT60 of 0.3 to 0.7 s, 3 to 12 dB down) and noise 10 to 25 dB down."""
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    response = rng.standard_normal(len(times)) * 1000 ** (-times / rng.uniform(0.3, 0.7))
    response *= 10 ** (rng.uniform(-12, -3) / 20) / np.linalg.norm(response)
    signal = samples + fftconvolve(samples, response)[: len(samples)]
    noise = lfilter([1], [1, -rng.uniform(0.5, 0.99)], rng.standard_normal(len(signal)))
    noise *= signal.std() / noise.std() * 10 ** (rng.uniform(-25, -10) / 20)
    return np.asarray(signal + noise, np.float32)


def extract_window_features(directory: Path) -> pd.DataFrame:
    """Return one row for each window of each file and condition."""
    rows = []
    for source in sorted(directory.glob("*/*")):
        paths = sorted(source.iterdir())
        for path in paths:
            samples = load_audio(path)
            conditions = {"original": samples}
            if len(paths) <= MAX_PERTURBED_FILE_COUNT:
                rng = np.random.default_rng(derive_seed(0, path.name))
                conditions["room"] = simulate_room(samples, rng)
                conditions["MP3"] = transcode(samples, "mp3", 24)
            for condition, signal in conditions.items():
                key = (source.parent.name, source.name, condition, path.name)
                rows += [
                    dict(zip(INDEX_COLUMNS, key, strict=True)) | speech.compute_features(window)
                    for window in speech.select_windows(remove_silence(signal))
                ]
    return pd.DataFrame(rows).set_index(INDEX_COLUMNS)


def fit_coefficients(features: pd.DataFrame) -> dict[str, float]:
    """Return the coefficients and intercept of a logistic regression on the raw features."""
    mean, deviation = features.mean(), features.std()
    is_speech = features.index.get_level_values("label") == "speech"
    regression = LogisticRegression(C=0.3).fit((features - mean) / deviation, is_speech)
    coefficients = regression.coef_[0] / deviation
    coefficients["intercept"] = regression.intercept_[0] - coefficients @ mean
    return {str(name): round(value, 3) for name, value in coefficients.items()}


def count_detections(features: pd.DataFrame, coefficients: dict[str, float]) -> pd.DataFrame:
    """Count the files and the windows that are classified as speech."""
    windows = features.apply(speech.predict_speech, axis=1, coefficients=coefficients)
    decisions = {"files": windows.groupby(INDEX_COLUMNS).mean() > 0.5, "windows": windows}
    counts = {
        name: is_speech.groupby(INDEX_COLUMNS[:-1]).agg(declined="sum", total="size")
        for name, is_speech in decisions.items()
    }
    return pd.concat(counts, axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--fit", action="store_true", help="fit and print new coefficients")
    arguments = parser.parse_args()
    features = extract_window_features(arguments.directory)
    coefficients = speech.COEFFICIENTS
    if arguments.fit:
        coefficients = fit_coefficients(features)
        print(coefficients)
    print(count_detections(features, coefficients).to_string())


if __name__ == "__main__":
    main()
