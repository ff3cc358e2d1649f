"""Grouping of excerpts of one recording, including excerpts that do not overlap.

Excerpts have in common what is constant over a recording: the pitches and tuning in the long-term
spectrum, the timbre of the mix and the rhythm. Tracks that are much more similar in these features
than is typical of their genre are grouped. Tracks of one album are often as similar, so metadata
takes precedence: different titles or artists are different recordings.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import scipy.fft
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import uniform_filter1d

from genrelab.arrays import SAMPLE_RATE, FloatArray, IntArray
from genrelab.corpora.deduplication.titles import normalise_title
from genrelab.dsp.framing import frame_signal, make_periodic_window

_SPECTRUM_FRAME_LENGTH = 4096
_ONSET_FRAME_LENGTH = 512
_MAX_SAMPLES = 60 * SAMPLE_RATE
_POWER_FLOOR = 1e-2
_TIMBRE_BAND_EDGES = np.unique(
    np.round(np.geomspace(40, 7500, 97) * _SPECTRUM_FRAME_LENGTH / SAMPLE_RATE).astype(int)
)
_ONSET_BAND_EDGES = [1, 3, 6, 12, 24, 48, 96, 170]
_BIN_COUNT = 768
_CEPSTRAL_COEFFICIENT_COUNT = 40
_LAG_COUNT = 256
_FEATURE_GROUPS = (
    (slice(_BIN_COUNT), 0.4),
    (slice(_BIN_COUNT, -_LAG_COUNT), 0.4),
    (slice(-_LAG_COUNT, None), 0.2),
)
"""The columns and weight of the pitch, timbre and rhythm features in a signature."""
_MIN_SIMILARITY = 0.3
"""The correlation above which two tracks are linked."""
_MIN_MEAN_SIMILARITY = 0.15
"""The mean correlation required between two groups to merge them, which prevents chaining."""
_MIN_CROSS_COLLECTION_SIMILARITY = 0.4
"""The correlation that links tracks of two collections, unless their titles match."""
_NEIGHBOUR_COUNT = 8
_BATCH_SIZE = 512


def compute_signature(samples: FloatArray) -> bytes:
    """Return 2.4 kB of pitch, timbre and rhythm features of the middle 60 s of `samples`."""
    middle = samples[max(len(samples) - _MAX_SAMPLES, 0) // 2 :][:_MAX_SAMPLES]
    middle = np.resize(middle / (middle.std() or 1), max(len(middle), 2 * _SPECTRUM_FRAME_LENGTH))
    power = _compute_power_spectrogram(middle, _SPECTRUM_FRAME_LENGTH, _TIMBRE_BAND_EDGES[-1])
    spectrum = np.log(power[:, : _BIN_COUNT + 16]).mean(axis=0)
    pitch = (spectrum - uniform_filter1d(spectrum, 15))[8:-8]
    band_levels = np.log(np.add.reduceat(power, _TIMBRE_BAND_EDGES[:-1], axis=1))
    quantiles = np.quantile(band_levels, [0.1, 0.5, 0.9], axis=0)
    envelopes = np.vstack(
        [quantiles - quantiles.mean(), np.abs(np.diff(band_levels, axis=0)).mean(axis=0)]
    )
    timbre = scipy.fft.dct(envelopes, norm="ortho")[:, :_CEPSTRAL_COEFFICIENT_COUNT]
    features = [
        np.sign(pitch) * np.sqrt(np.abs(pitch)),
        timbre.ravel(),
        _compute_rhythm_features(middle),
    ]
    return np.concatenate(features).astype("<f2").tobytes()


def group_excerpts(tracks: pd.DataFrame, duplicates: IntArray) -> IntArray:
    """Return a label per row of `tracks`, equal for excerpts of one recording.

    `tracks` has the columns `genre`, `artist` and `signature`, and optionally `title` and
    `collection`. Tracks with equal `duplicates` labels have common audio and are always grouped.
    """
    groups = DisjointSet(range(len(tracks)))
    _, first_indices, clusters = np.unique(duplicates, return_index=True, return_inverse=True)
    for track, first_index in enumerate(first_indices[clusters].tolist()):
        groups.merge(first_index, track)
    signatures = tracks["signature"].to_numpy()
    metadata = tracks.reindex(columns=["artist", "title", "collection"])
    metadata["title"] = metadata["title"].map(normalise_title, na_action="ignore")
    codes = np.column_stack([pd.factorize(metadata[column])[0] for column in metadata])
    for rows in map(np.asarray, tracks.groupby("genre", observed=True).indices.values()):
        for track_a, track_b in _select_links(
            _normalize_signatures(signatures[rows].tolist()), codes[rows]
        ):
            groups.merge(int(rows[track_a]), int(rows[track_b]))
    return np.array([groups[track] for track in range(len(tracks))])


def _select_links(vectors: FloatArray, codes: IntArray) -> Iterator[tuple[int, int]]:
    """Yield the accepted links, strongest first. No group exceeds half of the genre.

    `codes` has shape (n_tracks, 3): artist, title and collection, with -1 for a missing value.
    """
    groups = DisjointSet(range(len(vectors)))
    # Centring a small sample biases its correlations downwards.
    bias = min(1 / len(vectors), _MIN_MEAN_SIMILARITY)
    for _, track_a, track_b in sorted(
        _iter_candidate_links(vectors, codes, _MIN_SIMILARITY - bias), reverse=True
    ):
        if groups.connected(track_a, track_b):
            continue
        # A track without metadata must not connect two artists or two titles.
        member_codes = codes[[*groups.subset(track_a), *groups.subset(track_b)], :2]
        if ((member_codes >= 0) & (member_codes != member_codes.max(axis=0))).any():
            continue
        vectors_a = vectors[list(groups.subset(track_a))]
        vectors_b = vectors[list(groups.subset(track_b))]
        is_small_enough = len(vectors_a) + len(vectors_b) <= len(vectors) / 2
        mean_similarity = vectors_a.mean(axis=0) @ vectors_b.mean(axis=0)
        if is_small_enough and mean_similarity > _MIN_MEAN_SIMILARITY - bias:
            groups.merge(track_a, track_b)
            yield track_a, track_b


def _compute_power_spectrogram(signal: FloatArray, frame_length: int, bin_count: int) -> FloatArray:
    spectra = scipy.fft.rfft(
        frame_signal(signal, frame_length, frame_length // 2)
        * make_periodic_window("hann", frame_length)
    )[:, :bin_count]
    return spectra.real**2 + spectra.imag**2 + _POWER_FLOOR


def _compute_rhythm_features(signal: FloatArray) -> FloatArray:
    """Return the detrended autocorrelation of the onset strength, for lags up to 3 s."""
    power = _compute_power_spectrogram(signal, _ONSET_FRAME_LENGTH, _ONSET_BAND_EDGES[-1])
    levels = np.log(np.add.reduceat(power, _ONSET_BAND_EDGES[:-1], axis=1))
    onsets = np.maximum(levels[2:] - levels[:-2], 0).sum(axis=1)
    fft_length = scipy.fft.next_fast_len(len(onsets) + 2 * _LAG_COUNT)
    autocorrelation = scipy.fft.irfft(
        np.abs(scipy.fft.rfft(onsets - onsets.mean(), fft_length)) ** 2, fft_length
    )
    correlations = autocorrelation[4 : 4 + _LAG_COUNT] / (autocorrelation[0] or 1)
    return correlations - uniform_filter1d(correlations, 21)


def _normalize_signatures(signatures: Sequence[bytes]) -> FloatArray:
    """Return one row per signature, standardised so that dot products are weighted correlations."""
    values = np.frombuffer(b"".join(signatures), "<f2").reshape(len(signatures), -1)
    rows = values - values.mean(axis=0, dtype=np.float32)
    rows /= rows.std(axis=0) + 1e-3
    for columns, weight in _FEATURE_GROUPS:
        norms = np.linalg.norm(rows[:, columns], axis=1, keepdims=True)
        rows[:, columns] *= weight**0.5 / (norms + 1e-3)
    return rows


def _iter_candidate_links(
    vectors: FloatArray, codes: IntArray, min_similarity: float
) -> Iterator[tuple[float, int, int]]:
    """Yield (similarity, track, neighbour) for nearest neighbours without conflicting metadata."""
    artists, titles, collections = codes.T
    for batch_start in range(0, len(vectors), _BATCH_SIZE):
        for track, similarities in enumerate(
            vectors[batch_start : batch_start + _BATCH_SIZE] @ vectors.T, batch_start
        ):
            candidates = np.flatnonzero(similarities > min_similarity)
            for labels in (artists, titles):
                if labels[track] >= 0:
                    candidates = candidates[np.isin(labels[candidates], (-1, labels[track]))]
            candidates = candidates[
                (collections[candidates] == collections[track])
                | ((titles[candidates] == titles[track]) & (titles[track] >= 0))
                | (similarities[candidates] > _MIN_CROSS_COLLECTION_SIMILARITY)
            ]
            for neighbour in candidates[
                np.argsort(-similarities[candidates])[: 1 + _NEIGHBOUR_COUNT]
            ].tolist():
                yield float(similarities[neighbour]), track, neighbour
