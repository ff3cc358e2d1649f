import numpy as np

from genrelab.audio import write_audio
from genrelab.synthesis.temporary_audio import load_track_audio, write_temporary_audio


def test_temporary_audio_equals_flac_round_trip(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.9, 0.9, 20_000)
    rounding_ties = (np.arange(-50, 50) + 0.5) / 2**15
    samples = np.concatenate([noise, rounding_ties]).astype(np.float32)
    write_audio(tmp_path / "a.flac", samples)
    write_temporary_audio(tmp_path / "a.npy", samples)
    np.testing.assert_array_equal(
        load_track_audio(tmp_path / "a.npy"), load_track_audio(tmp_path / "a.flac"), strict=True
    )
