import needs
import numpy as np
import pytest
import scipy.optimize
import scipy.signal

from genrelab.audio import load_audio
from genrelab.dsp.framing import make_periodic_window
from genrelab.dsp.spectra import iter_stft_blocks
from genrelab.transcription.chroma import Chromagram, build_note_dictionary, chromagram
from genrelab.transcription.log_spectrum import (
    estimate_tuning,
    iter_log_spectrogram_blocks,
    standardise_spectrogram,
)
from genrelab.transcription.nnls import solve_nnls
from genrelab.transcription.settings import TranscriptionSettings

C_OVER_E = [40, 60, 64, 67]


@pytest.mark.parametrize("length", [100, 256 * 256, 150_001])
def test_stft_blocks_match_scipy(length):
    samples = np.random.default_rng(0).normal(size=length).astype(np.float32)
    actual = np.vstack(
        list(iter_stft_blocks(samples, make_periodic_window("hann", 512), 256, centred=True))
    )
    stft = scipy.signal.ShortTimeFFT.from_window("hann", 1, 512, 256, phase_shift=None)
    expected = stft.stft(np.pad(samples, (0, 512)), p0=0, p1=1 + length // 256).T
    np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize("window_length", [19, 37])
def test_standardisation_matches_running_z_score(window_length):
    spectrum = np.random.default_rng(1).exponential(size=256).astype(np.float32)
    window = np.hamming(window_length) / np.hamming(window_length).sum()

    def compute_moving_average(values):
        return np.pad(np.convolve(values, window, "valid"), window_length // 2, "edge")

    deviation = spectrum - compute_moving_average(spectrum)
    expected = deviation.clip(min=0) / np.sqrt(compute_moving_average(deviation**2))
    np.testing.assert_allclose(
        standardise_spectrogram(spectrum[None], window_length)[0], expected, atol=1e-5
    )


@pytest.mark.parametrize("decay", [0.5, 0.7, 0.9])
def test_nnls_agrees_with_lawson_and_hanson(decay, synthesise_chords):
    rng = np.random.default_rng(2)
    spectrogram = np.vstack([*iter_log_spectrogram_blocks(synthesise_chords(C_OVER_E))])
    frames = standardise_spectrogram(
        np.vstack([spectrogram, rng.exponential(size=(40, 256))], dtype="f4"), 19
    )
    allowed = rng.random((len(frames), 84)) < rng.uniform(0.3, 1.2, (len(frames), 1))
    dictionary = build_note_dictionary(decay)
    expected = np.zeros(allowed.shape)
    for row, frame, notes in zip(expected, frames, allowed, strict=True):
        row[notes] = scipy.optimize.nnls(dictionary[:, notes], frame)[0]
    np.testing.assert_allclose(solve_nnls(dictionary, frames, allowed), expected, atol=1e-4)


@pytest.mark.parametrize("detune", [-0.4, -0.15, 0, 0.25, 0.4])
def test_tuning_is_estimated_and_corrected(detune, synthesise_chords):
    samples = synthesise_chords(C_OVER_E, detune=detune)
    tuning = estimate_tuning(iter_log_spectrogram_blocks(samples))
    assert tuning == pytest.approx(detune, abs=0.06)
    chroma = chromagram(samples)
    assert set(chroma.treble.mean(axis=0).argsort()[-3:]) == {0, 4, 7}
    assert chroma.bass.mean(axis=0).argmax() == 4


@pytest.mark.parametrize("decay", [0.6, 0.7])
def test_chroma_matches_plugin_on_real_recording(decay, plugin):
    samples = load_audio(needs.require_shared_path("checks/lossless/jazz.00054.au"))[:200_000]
    actual = chromagram(samples, TranscriptionSettings(window="hann", partial_decay=decay))
    expected = chromagram(samples, TranscriptionSettings(method="vamp-nnls", partial_decay=decay))
    for actual_values, expected_values in zip(actual, expected, strict=True):
        np.testing.assert_allclose(actual_values, expected_values[: len(actual_values)], atol=0.02)


def test_interval_aggregation_uses_median_or_nearest_frame():
    values = np.outer([5, 1, 90, 2, 4, 7], np.ones(12))
    chroma = Chromagram(np.arange(6.0), bass=values, treble=-values)
    medians = chroma.aggregate_intervals(np.array([0, 2.6, 2.9, 4.5, 8, 9]))
    assert medians.bass[:, 0].tolist() == [5, 2, 3, 7, 7]
    assert medians.treble[:, 0].tolist() == [-5, -2, -3, -7, -7]
