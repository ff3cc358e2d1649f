"""A stored model's handling of silence, non-musical audio and corrupt files."""

import json
import shutil
import subprocess
from pathlib import Path

import needs
import numpy as np
import pytest
import soundfile
import soxr

from genrelab import Model, load_audio
from genrelab.arrays import SAMPLE_RATE
from genrelab.dsp.augmentation import transcode
from genrelab.dsp.silence import remove_silence
from genrelab.dsp.speech import detect_speech
from genrelab.errors import InputError

NOISE = np.random.default_rng(0).normal(size=12 * SAMPLE_RATE).astype("f4")
TIME = np.arange(len(NOISE)) / SAMPLE_RATE


@pytest.fixture(scope="module")
def model():
    """A model of blues, metal and reggae."""
    return Model.load(needs.require_shared_path("checks/model-format-1"))


def load_clip(name):
    return load_audio(
        needs.require_shared_path(f"data/gtzan/genres/{name.partition('.')[0]}/{name}.mp3")
    )


def test_silence_changes_neither_prediction_nor_rule_times(model):
    music = load_clip("reggae.00091")
    original = model.classify(music)
    padded = model.classify(
        np.concatenate([NOISE[: 258 * 1024] / 1e4, music, np.zeros(30 * SAMPLE_RATE, "f4")])
    )
    assert padded.genre == original.genre != ""
    assert padded.probabilities == pytest.approx(original.probabilities, abs=0.1)
    times = np.concatenate([reason.times for reason in padded.reasons if reason.times])
    assert 11.9 <= times.min() < times.max() <= 42.1


@pytest.mark.parametrize(
    "samples",
    [NOISE, np.round(NOISE) / 2**15, 0 * NOISE, np.sin(2765 * TIME), NOISE * (TIME % 1 < 0.001)],
    ids=["noise", "dither", "silence", "tone", "clicks"],
)
def test_non_musical_audio_is_rejected(model, samples):
    prediction = model.classify(samples)
    assert prediction.genre == ""
    assert ("unlike anything" if samples.any() else "silent") in prediction.note


def test_music_in_unseen_encoding_is_classified(model):
    files = sorted(needs.require_shared_path("checks/lossless-excerpts/blues").iterdir())[::4]
    assert [model.classify(load_audio(file)).note for file in files] == [""] * 8


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    """Synthetic speech, in a voice that is not in the detector's training set."""
    path = tmp_path_factory.mktemp("speech") / "speech.wav"
    text = (
        "Good evening, and welcome to the programme. Tonight we ask why the old harbour was "
        "closed, who paid for the new bridge, and what the council plans to do next year."
    )
    subprocess.run(
        [needs.require_program("espeak-ng"), "-v", "en-us+m2", "-w", path, text], check=True
    )
    return load_audio(path)


@pytest.mark.parametrize(
    "perturb",
    [
        lambda samples: samples,
        lambda samples: samples[: 5 * SAMPLE_RATE],
        lambda samples: samples + 0.1 * samples.std() * NOISE[: len(samples)],
        lambda samples: transcode(samples, "opus", 16),
        lambda samples: np.pad(samples / 100, (10 * SAMPLE_RATE, 0)),
    ],
    ids=["original", "5 s", "noise", "Opus", "low gain after silence"],
)
def test_speech_is_declined(model, speech, perturb):
    prediction = model.classify(perturb(speech))
    assert (prediction.genre, prediction.note) == ("", "it is speech")


def test_music_with_spoken_introduction_is_classified(model, speech):
    samples = np.concatenate([speech, load_clip("reggae.00091")])
    assert model.classify(samples).note == ""


def test_rap_is_not_detected_as_speech():
    names = needs.require_shared_path("data/gtzan-index/valid_filtered.txt").read_text().split()
    tracks = [Path(name).stem for name in names if name.startswith("hiphop")][::3]
    assert {detect_speech(remove_silence(load_clip(track))) for track in tracks} == {False}


def test_unaccompanied_singing_is_not_detected_as_speech():
    samples = load_audio(needs.require_shared_path("checks/stems/vocals.flac"))
    assert not detect_speech(remove_silence(samples))


def test_classify_accepts_path_sample_rate_and_stereo(model, tmp_path):
    samples = load_clip("reggae.00091")[: 6 * SAMPLE_RATE]
    stereo = np.outer(soxr.resample(samples, SAMPLE_RATE, 44_100), [1.5, 0.5])
    soundfile.write(tmp_path / "stereo.wav", stereo, 44_100, "FLOAT")
    expected = model.classify(tmp_path / "stereo.wav")
    assert expected.probabilities == pytest.approx(model.classify(samples).probabilities, abs=0.05)
    for audio in (stereo, stereo.T, stereo.mean(axis=1)):
        actual = model.classify(audio, sample_rate=44_100)
        assert actual.genre == expected.genre != ""
        assert actual.probabilities == pytest.approx(expected.probabilities, abs=1e-3)


def test_repr_is_one_short_line(model):
    assert repr(model).startswith("Model(genres=['blues', 'metal', 'reggae'], extractors=[")
    assert len(repr(model)) < 200


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    directory = tmp_path_factory.mktemp("saved")
    Model.load(Path(__file__).with_name("format-1")).save(directory)
    return directory


def test_format_1_round_trips_through_format_3(saved):
    first, second = Model.load(Path(__file__).with_name("format-1")), Model.load(saved)
    assert json.loads((saved / "model.json").read_text())["format_version"] == 3
    assert second.classify(NOISE) == first.classify(NOISE)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda fields: fields.update(genres=["jazz", "jazz", "pop"]), "the genre jazz twice"),
        (lambda fields: fields.update(genres=["a", "b", "c"]), "do not fit"),
        (lambda fields: fields["views"].pop(), "do not fit"),
        (lambda fields: fields["weights"].update(tonality=0), "do not fit"),
        (lambda fields: fields["weights"].update(tonality=-1), "damaged"),
        (lambda fields: fields.update(sharpness=float("nan")), "damaged"),
        (lambda fields: fields["extractors"]["tonality"].update(columns="0"), "other features"),
    ],
)
def test_inconsistent_model_is_rejected(saved, tmp_path, change, message):
    fields = json.loads((saved / "model.json").read_text())
    change(fields)
    (tmp_path / "model.json").write_text(json.dumps(fields))
    shutil.copy(saved / "arrays.npz", tmp_path)
    with pytest.raises(InputError, match=message):
        Model.load(tmp_path)


def test_changed_extractor_output_is_detected(saved, monkeypatch):
    monkeypatch.setattr("genrelab.features.profile.bands.FLOOR", 0.1)
    with pytest.raises(InputError, match=r"other features than .*profile gives now"):
        Model.load(saved)


def test_rounding_difference_is_tolerated(saved, monkeypatch):
    monkeypatch.setattr("genrelab.features.profile.bands.FLOOR", 1.0001e-4)
    assert Model.load(saved).genres
