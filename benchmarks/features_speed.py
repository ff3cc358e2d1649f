"""Benchmark the feature sets against a comparable set from librosa, on real recordings."""

from functools import partial
from pathlib import Path

import librosa
import numpy as np
from timing import Timing, measure_cpu_seconds, measure_time_and_memory

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.audio import load_audio
from genrelab.features.sets import extract_features

PEER = "librosa"
LABELS_AND_TARGETS = {
    "descriptors": ("206 descriptors", 5.0),
    "marsyas": ("30 MARSYAS features", 7.0),
}


def extract_librosa_baseline(samples: FloatArray) -> FloatArray:
    """Extract one-second statistics of MFCCs, shape, flux, ZCR, RMS and YIN, and a tempogram."""
    hop_length, frame_length = 220, 512
    magnitude = np.abs(librosa.stft(samples, n_fft=frame_length, hop_length=hop_length))
    mel = librosa.feature.melspectrogram(S=magnitude**2, sr=SAMPLE_RATE, n_mels=40)
    series = np.vstack(
        [
            librosa.feature.mfcc(S=librosa.power_to_db(mel), n_mfcc=24),
            librosa.feature.spectral_centroid(S=magnitude, sr=SAMPLE_RATE),
            librosa.feature.spectral_rolloff(S=magnitude, sr=SAMPLE_RATE),
            librosa.feature.spectral_bandwidth(S=magnitude, sr=SAMPLE_RATE),
            librosa.feature.spectral_flatness(S=magnitude),
            (np.diff(magnitude, prepend=magnitude[:, :1]) ** 2).sum(axis=0),
            librosa.feature.zero_crossing_rate(
                samples, frame_length=frame_length, hop_length=hop_length
            ),
            librosa.feature.rms(S=magnitude, frame_length=frame_length),
            librosa.yin(samples, fmin=50, fmax=2000, frame_length=1024, hop_length=hop_length),
        ]
    )
    windows = series[:, : series.shape[1] // 100 * 100].reshape(len(series), -1, 100)
    statistics = [
        statistic(values, axis=2).mean(axis=1)
        for values in (windows, np.diff(windows))
        for statistic in (np.mean, np.var)
    ]
    tempogram = librosa.feature.tempogram(y=samples, sr=SAMPLE_RATE)
    return np.concatenate([*statistics, tempogram.mean(axis=1)])


def measure_with_decoding(paths: list[Path]) -> Timing:
    def run_genrelab() -> None:
        for path in paths:
            extract_features(path, "descriptors")

    def run_librosa() -> None:
        for path in paths:
            extract_librosa_baseline(librosa.load(path, sr=SAMPLE_RATE)[0])

    return Timing(
        "206 descriptors, 30 s, with decoding",
        measure_time_and_memory(run_genrelab, repeats=3, steps=len(paths)),
        PEER,
        measure_cpu_seconds(run_librosa, repeats=3) / len(paths),
        3.0,
    )


def measure(mirror: Path) -> list[Timing]:
    paths = sorted((mirror / "gtzan" / "genres").glob("*/*.00042.*"))
    clips = [load_audio(path) for path in paths]
    recordings = {
        "5 s": clips[0][: 5 * SAMPLE_RATE],
        "30 s": clips[1],
        "5 minutes": np.concatenate(clips),
    }
    timings = []
    for duration, samples in recordings.items():
        peer_seconds = measure_cpu_seconds(partial(extract_librosa_baseline, samples), repeats=3)
        for name, (label, target) in LABELS_AND_TARGETS.items():
            measurement = measure_time_and_memory(
                partial(extract_features, samples, name), repeats=3
            )
            timings.append(Timing(f"{label}, {duration}", measurement, PEER, peer_seconds, target))
    return [*timings, measure_with_decoding(paths[:3])]
