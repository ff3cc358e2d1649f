import needs
import numpy as np
import pytest
from scipy.signal import lfilter, welch

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import load_audio
from genrelab.dsp.augmentation import (
    AUGMENTATIONS,
    PERTURBATIONS,
    iter_transformed_excerpts,
    transcode,
)
from genrelab.dsp.preprocessing import preprocess_audio
from genrelab.dsp.silence import map_to_original_times, remove_silence, select_non_silent_frames

SECOND = SAMPLE_RATE


def generate_melody(seconds=6):
    times = np.arange(SECOND // 4) / SECOND
    pitches = 220 * 2 ** (np.random.default_rng(0).integers(24, size=(4 * seconds, 1)) / 12)
    notes = sum(np.sin(2 * np.pi * k * pitches * times) / k for k in range(1, 9))
    return (0.1 * notes * np.exp(-6 * times)).ravel().astype("f4")


def generate_background(noise_type, seconds):
    """Generate a background signal, 20 dB below the melody unless it is zeros or dither."""
    white = np.random.default_rng(1).normal(size=seconds * SECOND)
    if noise_type == "zeros":
        return np.zeros(len(white), "f4")
    if noise_type == "dither":
        return (np.round(white) / 2**15).astype("f4")
    noise = {
        "hiss": white,
        "rumble": lfilter([1], [1, -0.99], white),
        "hum": np.sin(2 * np.pi * 100 * np.arange(len(white)) / SECOND) + 0.05 * white,
    }[noise_type]
    return (0.1 * generate_melody().std() * noise / noise.std()).astype("f4")


@pytest.mark.parametrize("noise_type", ["zeros", "dither", "hiss", "rumble", "hum"])
def test_silence_is_removed_at_ends_and_in_gaps(noise_type):
    half = generate_melody(3)
    padded = np.concatenate(
        [
            generate_background(noise_type, 2),
            half,
            generate_background(noise_type, 3),
            half,
            generate_background(noise_type, 30),
        ]
    )
    assert len(remove_silence(padded)) / SECOND == pytest.approx(6, abs=0.35)
    frame_indices = select_non_silent_frames(padded)
    assert map_to_original_times(frame_indices, [1, 5]) == pytest.approx([3, 10], abs=0.3)


def test_rests_and_quiet_passages_are_kept():
    samples = np.concatenate(
        [
            generate_melody(),
            generate_background("zeros", 1)[: SECOND // 2],
            generate_melody() / 30,
            generate_melody(),
        ]
    )
    assert remove_silence(samples) is samples


def test_real_music_is_rarely_removed_as_silence():
    paths = sorted(needs.require_shared_path("checks/lossless-excerpts").glob("*/*"))
    clips = [load_audio(path) for path in paths[::3]]
    assert sum(len(remove_silence(signal)) for signal in clips) > 0.995 * sum(map(len, clips))


@pytest.mark.parametrize(
    "samples", [np.zeros(3 * SECOND, "f4"), np.ones(9, "f4"), generate_melody(1)]
)
def test_degenerate_input_keeps_length_and_is_finite(samples):
    preprocessed = preprocess_audio(samples)
    assert len(preprocessed) == pytest.approx(len(samples), abs=2)
    assert np.isfinite(preprocessed).all()


def test_preprocessing_is_invariant_to_gain_offset_and_treble():
    samples = generate_melody()
    high_tone = 0.02 * np.sin(2 * np.pi * 9000 * np.arange(len(samples)) / SECOND, dtype="f8")
    actual = preprocess_audio(((samples + high_tone + 0.3) / 500).astype("f4"))
    np.testing.assert_allclose(actual[500:-500], preprocess_audio(samples)[500:-500], atol=1e-3)


@pytest.mark.parametrize("codec", ["mp3", "aac", "opus"])
def test_transcoding_changes_waveform_but_preserves_spectrum(codec):
    samples = 40 * generate_melody(2)
    transcoded = transcode(samples, codec, 32)
    assert len(transcoded) == pytest.approx(len(samples), abs=0.1 * SECOND)
    assert np.abs(transcoded[: len(samples)] - samples).max() > 0.01 * samples.std()
    spectra = [welch(signal, nperseg=1024)[1] for signal in (samples, transcoded)]
    assert np.corrcoef(spectra)[0, 1] > 0.98
    assert transcoded.std() == pytest.approx(samples.std(), rel=0.15)


@pytest.mark.parametrize(
    ("purpose", "names"), [("training", AUGMENTATIONS), ("testing", PERTURBATIONS)]
)
def test_transforms_are_distinct_and_deterministic(purpose, names):
    first, second = (
        dict(iter_transformed_excerpts(generate_melody(), purpose, "a track")) for _ in range(2)
    )
    assert list(first) == list(names)
    assert len({signal.tobytes() for signal in first.values()}) == len(names)
    for name, signal in first.items():
        assert signal.dtype == np.float32
        np.testing.assert_array_equal(signal, second[name])
