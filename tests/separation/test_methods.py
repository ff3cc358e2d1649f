"""End-to-end tests of separation on generated signals."""

import numpy as np
import pytest
from pydantic import ValidationError

from genrelab.arrays import SAMPLE_RATE
from genrelab.errors import GenrelabError
from genrelab.separation.methods import separate
from genrelab.separation.segments import compute_segment_bounds
from genrelab.separation.settings import METHODS, SeparationSettings

MASK_SETTINGS = SeparationSettings(resynthesis="masks")


def compute_sdr(reference, estimate):
    return 10 * np.log10((reference**2).sum() / ((reference - estimate) ** 2).sum())


def generate_noise(n_samples):
    return np.random.default_rng(0).uniform(-1, 1, n_samples).astype(np.float32)


def generate_plucked_notes(fundamentals, seconds=8):
    """Generate plucked notes with interleaved partials, each repeated at random times."""
    rng = np.random.default_rng(0)
    times = np.arange(SAMPLE_RATE // 5) / SAMPLE_RATE
    sources = np.zeros((len(fundamentals), seconds * SAMPLE_RATE), np.float32)
    for source, frequency_hz in zip(sources, fundamentals, strict=True):
        partials = sum(np.sin(2 * np.pi * k * frequency_hz * times) / k for k in range(1, 5))
        note = partials * np.exp(-20 * times) * np.minimum(times / 0.01, 1)
        starts = np.cumsum(rng.integers(len(note), 4 * len(note), 5 * seconds))
        for start in starts[starts < len(source) - len(note)]:
            source[start : start + len(note)] += rng.uniform(0.1, 0.3) * note
    return sources


def generate_rhythm_section():
    """Generate a kick drum, a two-note stab and a cymbal, which often coincide on a beat."""
    rng = np.random.default_rng(7)
    times = np.arange(SAMPLE_RATE // 6) / SAMPLE_RATE
    kick = np.sin(2 * np.pi * (90 * times + 3 * (1 - np.exp(-40 * times))))
    stab = sum(
        np.sin(2 * np.pi * k * frequency_hz * times) / k
        for frequency_hz in (415, 622)
        for k in (1, 2, 3)
    )
    cymbal = np.diff(rng.standard_normal(len(times) + 3), 3) / 6
    sounds = np.array([kick, stab / 2, cymbal]) * np.exp(-np.outer([18, 14, 35], times))
    sources = np.zeros((3, 10 * SAMPLE_RATE), np.float32)
    for source, sound in zip(sources, sounds * np.minimum(times / 0.004, 1), strict=True):
        for start in range(0, len(source) - len(sound), 5200):
            source[start : start + len(sound)] += (
                (rng.random() < 0.4) * rng.uniform(0.1, 0.3) * sound
            )
    return sources


def generate_trio():
    """Generate a bowed bass, a marimba and a bell, overlapping and at unequal levels."""
    rng = np.random.default_rng(2027)
    times = np.arange(4000) / SAMPLE_RATE
    voices = [
        (131 * np.arange(1, 7), np.sin(np.pi * times / times[-1]) ** 2, 0.12),
        (587 * np.array([1, 3.9]), np.exp(-28 * times), 0.3),
        (1480 * np.array([1, 2.76, 5.4]), np.exp(-16 * times), 0.08),
    ]
    sources = np.zeros((3, 9 * SAMPLE_RATE), np.float32)
    for source, (partials, envelope, level) in zip(sources, voices, strict=True):
        tone = sum(
            np.sin(2 * np.pi * frequency_hz * times) / k
            for k, frequency_hz in enumerate(partials, 1)
        )
        for start in rng.integers(len(source) - len(times), size=14):
            source[start : start + len(times)] += level * rng.uniform(0.5, 1) * envelope * tone
    return sources


@pytest.mark.parametrize(
    "sources",
    [
        generate_plucked_notes((310, 770, 1710)),
        generate_rhythm_section(),
        generate_trio(),
        generate_plucked_notes((310, 770)),
    ],
    ids=["three notes", "a band", "a trio", "two notes"],
)
def test_synthetic_sources_are_recovered_in_centroid_order(sources):
    """Use the default settings, except for the source count in the two-source case."""
    settings = SeparationSettings(sources=len(sources))
    separations = [
        next(separate(sources.sum(axis=0), "csc", settings, seed=seed)) for seed in range(12)
    ]
    assert not any(separation.capped for separation in separations)
    assert (
        sum(
            min(map(compute_sdr, sources, separation.sources())) >= 10 for separation in separations
        )
        >= 11
    )


def test_masks_recover_synthetic_sources():
    sources = generate_rhythm_section()
    (separation,) = separate(sources.sum(axis=0), "csc", MASK_SETTINGS)
    assert min(map(compute_sdr, sources, separation.sources())) >= 10


def test_magnitude_resynthesis_omits_residual():
    samples = generate_noise(SAMPLE_RATE)
    (separation,) = separate(samples, "csc")
    assert 0.5 < (sum(separation.sources()) ** 2).sum() / (samples**2).sum() < 0.9


def test_csc3_separates_each_segment_independently():
    times = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    samples = np.concatenate(
        [np.sin(2 * np.pi * frequency_hz * times) for frequency_hz in (400, 1000, 2500)]
    )
    segments = list(separate(samples, "csc3"))
    bounds = [(segment.start, segment.end) for segment in segments]
    np.testing.assert_allclose(bounds, [(0, 0.45), (1.275, 1.725), (2.55, 3)], atol=1e-4)
    for segment, (start, end) in zip(
        segments, compute_segment_bounds(len(samples), 0.15), strict=True
    ):
        assert compute_sdr(samples[start:end], sum(segment.sources())) > 15


def test_segments_are_at_beginning_middle_and_end():
    assert compute_segment_bounds(1000, 0.15) == [(0, 150), (425, 575), (850, 1000)]
    assert compute_segment_bounds(2, 0.15) == [(0, 1), (0, 1), (1, 2)]


def test_result_is_determined_by_seed():
    first, repeated, other = (
        next(separate(generate_noise(20_000), "csc", seed=seed)) for seed in (1, 1, 2)
    )
    assert np.array_equal(list(first.sources()), list(repeated.sources()))
    assert not np.array_equal(list(first.sources()), list(other.sources()))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [2.0**-90, 2.0])
def test_sources_scale_with_input_level(method, level):
    unscaled, scaled = (
        np.array(list(next(separate(gain * generate_noise(20_000), method)).sources()))
        for gain in (1, level)
    )
    np.testing.assert_allclose(scaled / level, unscaled, atol=1e-6)


EDGE_CASES = {
    "empty": generate_noise(0),
    "one sample": generate_noise(1),
    "under a frame": generate_noise(300),
    "half a second": generate_noise(SAMPLE_RATE // 2),
    "constant": np.ones(SAMPLE_RATE, np.float32),
    "denormal": generate_noise(SAMPLE_RATE) * np.float32(1e-42),
    "one click": np.eye(1, SAMPLE_RATE, 9000, np.float32)[0],
    "a click at the very end": np.eye(1, SAMPLE_RATE, SAMPLE_RATE - 1, np.float32)[0],
    "loud, then nearly silent": np.r_[
        generate_noise(3000), generate_noise(SAMPLE_RATE) * np.float32(1e-22)
    ],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", EDGE_CASES)
def test_edge_cases_give_bounded_sources_of_input_length(name, method):
    samples = EDGE_CASES[name]
    for segment in separate(samples, method):
        sources = np.array(list(segment.sources()))
        length = round((segment.end - segment.start) * SAMPLE_RATE)
        assert sources.shape == (2 if method == "hpss" else 3, length)
        assert sources.dtype == np.float32
        # The lowest bins have almost no weight, so a constant signal overshoots at its ends.
        assert np.all(np.abs(sources) <= 8 * np.abs(samples).max(initial=0))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "samples", [*EDGE_CASES.values(), np.zeros(900)], ids=[*EDGE_CASES, "silence"]
)
def test_masked_sources_sum_to_mixture(samples):
    (separation,) = separate(samples, "csc", MASK_SETTINGS)
    tolerance = (
        1e-5 * np.abs(samples).max(initial=0) + 1e-44
    )  # The second term is the resolution of float32.
    np.testing.assert_allclose(sum(separation.sources()), samples, atol=tolerance)


def test_capped_is_set_at_max_iterations():
    (separation,) = separate(generate_noise(20_000), "csc", SeparationSettings(max_iterations=5))
    assert (separation.iterations, separation.capped) == (5, True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
def test_silence_gives_silent_sources_without_iterations(method):
    for segment in separate(np.zeros(SAMPLE_RATE, np.float32), method):
        assert (segment.iterations, segment.capped) == (0, False)
        assert not np.any(list(segment.sources()))


def test_unknown_method_error_lists_valid_names():
    with pytest.raises(GenrelabError, match=r"'nmf'.*csc, csc3, bands, hpss"):
        next(separate(generate_noise(100), "nmf"))


@pytest.mark.parametrize(
    "invalid_settings",
    [{"sources": 1}, {"sources": 9}, {"band_edges": [2000, 250]}, {"median_width": 30}],
)
def test_invalid_settings_are_rejected(invalid_settings):
    with pytest.raises(ValidationError, match=next(iter(invalid_settings))):
        SeparationSettings(**invalid_settings)


@pytest.mark.parametrize("resynthesis", ["magnitudes", "masks"])
def test_sources_are_independent_of_spectrogram_storage(resynthesis, monkeypatch):
    samples = generate_noise(6 * SAMPLE_RATE)
    settings = SeparationSettings(resynthesis=resynthesis, max_iterations=2)
    (stored,) = separate(samples, "csc", settings)
    monkeypatch.setattr("genrelab.separation.methods._MAX_STORED_SAMPLES", 0)
    (recomputed,) = separate(samples, "csc", settings)
    assert np.array_equal(list(stored.sources()), list(recomputed.sources()))
