"""The thread pool for one recording, and the independence of results from it."""

import threading
from itertools import count

import numpy as np
import pytest
import soundfile

from genrelab import extract_features, load_audio
from genrelab.arrays import SAMPLE_RATE
from genrelab.dsp.preprocessing import preprocess_audio
from genrelab.dsp.silence import remove_silence
from genrelab.studies.model_input import prepare_model_input
from genrelab.threads import map_in_threads, use_threads
from genrelab.transcription import chroma

NOISE = np.random.default_rng(0).standard_normal(48 * SAMPLE_RATE, np.float32) / 10


def collect_thread_ids():
    return set(map_in_threads(lambda _: threading.get_ident(), range(8)))


def test_only_calling_thread_is_used_unless_enabled():
    with use_threads(2):
        assert len(collect_thread_ids()) > 1
    with use_threads(1):
        assert collect_thread_ids() == {threading.get_ident()}
    assert collect_thread_ids() == {threading.get_ident()}


def test_nested_maps_keep_order():
    with use_threads(2):
        totals = map_in_threads(lambda stop: sum(map_in_threads(abs, range(stop))), range(20))
        assert list(totals) == [sum(range(stop)) for stop in range(20)]


@pytest.mark.parametrize(("is_stateful", "max_lead"), [(False, 5), (True, 2)])
def test_items_are_read_a_bounded_distance_ahead(is_stateful, max_lead):
    items = count()
    with use_threads(2):
        results = map_in_threads(abs, items, is_stateful=is_stateful)
        assert [next(results) for _ in range(10)] == list(range(10))
    assert next(items) < 10 + max_lead


def test_worker_error_reaches_caller():
    with use_threads(2), pytest.raises(ZeroDivisionError):
        list(map_in_threads(lambda value: 1 / value, [2, 1, 0, 3]))


def test_results_do_not_depend_on_thread_count(tmp_path, monkeypatch):
    soundfile.write(path := tmp_path / "a.wav", NOISE, SAMPLE_RATE + 50)

    def analyse():
        samples = preprocess_audio(load_audio(path))
        return extract_features(samples, "tonality"), chroma.chromagram(samples).treble.tolist()

    expected = analyse()
    monkeypatch.setattr(chroma, "_MAX_STORED_LENGTH", 0)
    with use_threads(3):
        assert analyse() == expected


@pytest.mark.parametrize(
    ("preprocessing", "preprocess"),
    [("full", preprocess_audio), ("silence_removal", remove_silence), ("none", np.asarray)],
)
@pytest.mark.parametrize("gap_seconds", [0, 2])
def test_model_preprocessing_equals_training_preprocessing(
    tmp_path, preprocessing, preprocess, gap_seconds
):
    # Resampling adds a sample to a signal of this length.
    samples = np.insert(NOISE[:300_004], 50_000, np.zeros(gap_seconds * SAMPLE_RATE))
    assert gap_seconds or len(preprocess_audio(samples)) == len(samples) + 1
    soundfile.write(path := tmp_path / "a.wav", samples, SAMPLE_RATE, "FLOAT")
    samples.flags.writeable = False
    for audio in (path, samples):
        with use_threads(2):
            actual = prepare_model_input(audio, SAMPLE_RATE, preprocessing, detect_noise=False)
        assert np.array_equal(actual.samples, preprocess(samples))
