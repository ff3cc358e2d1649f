"""The feature sets of `combined` and of its baselines, on generated signals."""

import numpy as np
import pytest

from genrelab.arrays import SAMPLE_RATE
from genrelab.components.base import create_built_in_component
from genrelab.features.profile.extraction import ProfileAnalysis
from genrelab.studies.descriptions import describe, extract_single_track

PROFILES = ("tonality", "profile", "hpss-profile")
FEATURE_COUNTS = {
    "tonality": 454,
    "profile": 1451,
    "hpss-profile": 1509,
    "librosa-stock": 74,
    "librosa-richer": 330,
}
TIME = np.arange(12 * SAMPLE_RATE) / SAMPLE_RATE
NOISE = np.random.default_rng(0).normal(size=len(TIME)).astype(np.float32)


def generate_chord(*pitches):
    frequencies = 440 * 2 ** ((np.array(pitches)[:, None] - 69) / 12)
    return (np.sin(2 * np.pi * frequencies * TIME).sum(axis=0) + 0.01 * NOISE).astype(np.float32)


def generate_clicks(seconds):
    return (NOISE * np.exp(-40 * (TIME % seconds))).astype(np.float32)


def extract_vector(samples, name, prefix=""):
    return np.array(
        [value for key, value in describe(samples, name).items() if key.startswith(prefix)]
    )


def test_joint_extraction_equals_separate_extraction():
    samples = generate_clicks(0.5)
    extractors = {name: create_built_in_component("extractors", name) for name in PROFILES}
    assert len(extractors["tonality"].extract_jointly(samples, "", [*extractors.values()])) == 2
    for name, table in extract_single_track(samples, extractors).items():
        assert list(table.iloc[0].items()) == list(describe(samples, name).items())


@pytest.mark.parametrize("name", FEATURE_COUNTS)
def test_degenerate_signals_give_same_finite_features(name):
    signals = [np.zeros(SAMPLE_RATE), np.ones(100), NOISE[:SAMPLE_RATE], np.eye(1, len(TIME))[0]]
    results = [describe(signal.astype(np.float32), name) for signal in signals]
    assert len({tuple(features) for features in results}) == 1
    assert len(results[0]) == FEATURE_COUNTS[name]
    assert np.isfinite([list(features.values()) for features in results]).all()


@pytest.mark.parametrize("name", PROFILES)
def test_features_are_gain_invariant(name):
    signal = generate_chord(60, 64, 67) + generate_clicks(0.5)
    np.testing.assert_allclose(
        extract_vector(signal / 1024, name), extract_vector(signal, name), atol=1e-3
    )


def test_long_track_features_are_mean_over_excerpts():
    halves = [
        np.resize(signal, 30 * SAMPLE_RATE)
        for signal in (generate_clicks(0.5), generate_chord(60, 64, 67))
    ]
    expected = np.mean([extract_vector(half, "profile") for half in halves], axis=0)
    np.testing.assert_allclose(extract_vector(np.hstack(halves), "profile"), expected, atol=1e-4)


@pytest.mark.parametrize("root", [65, 68, 72])
@pytest.mark.parametrize(("third", "sonority"), [(4, 0), (3, 1)])
def test_tonality_distinguishes_major_from_minor_on_any_root(root, third, sonority):
    scores = extract_vector(
        generate_chord(root, root + third, root + 7), "tonality", "tonality.sonorities_0_0_1"
    )
    assert scores.argmax() == sonority


@pytest.mark.parametrize("seconds", [0.45, 0.6])
def test_beat_feature_matches_click_period(seconds):
    beat = extract_vector(generate_clicks(seconds), "profile", "metre.beat").item()
    assert np.exp(beat) * 256 / SAMPLE_RATE == pytest.approx(seconds, rel=0.02)


@pytest.mark.parametrize("frequency", [1, 4, 12])
def test_modulation_depth_peaks_at_tremolo_rate(frequency):
    signal = (NOISE * (1 + 0.9 * np.sin(2 * np.pi * frequency * TIME))).astype(np.float32)
    depth = (
        ProfileAnalysis(signal).extract_families("modulation")["modulation"]["depth"].mean(axis=0)
    )
    rates = np.geomspace(0.25, 43, 14)[1:-1]
    assert abs(np.log2(rates[depth.argmax()] / frequency)) < 0.5


def test_percussive_timbre_is_less_sensitive_to_added_chord():
    drums = generate_clicks(0.5)
    mixed = generate_clicks(0.5) + generate_chord(48, 60, 64, 67, 76, 84)
    distances = [
        np.linalg.norm(extract_vector(drums, name, prefix) - extract_vector(mixed, name, prefix))
        for name, prefix in (("hpss-profile", "percussive_timbre.mean"), ("profile", "timbre.mean"))
    ]
    assert distances[0] < distances[1]
