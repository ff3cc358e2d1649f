"""Genre-preserving audio transforms: augmentations for training, perturbations for testing."""

import io
from collections.abc import Callable, Iterator
from typing import Literal

import av
import numpy as np
import soxr

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.components.seeds import derive_seed
from genrelab.dsp.augmentation_names import IDENTITY_TRANSFORM, TRAINING_SAMPLE_AUGMENTATION
from genrelab.dsp.preprocessing import apply_low_pass
from genrelab.dsp.silence import remove_silence

Codec = Literal["mp3", "aac", "opus"]
_ENCODERS = {
    # LAME's faster settings omit noise shaping, so their output is unlike real files.
    "mp3": ("libmp3lame", "mp3", SAMPLE_RATE, {"compression_level": "5"}),
    "aac": ("aac", "adts", SAMPLE_RATE, {"aac_coder": "fast"}),
    "opus": ("libopus", "ogg", 24_000, {"compression_level": "3"}),
}


def transcode(samples: FloatArray, codec: Codec, bit_rate_kbps: int) -> FloatArray:
    """Encode mono `samples` at `SAMPLE_RATE` with a lossy codec, and decode them in memory."""
    encoder, container_format, codec_rate, options = _ENCODERS[codec]
    scale = np.float32(max(np.abs(samples).max() / 0.9, 1e-20))
    frame = av.AudioFrame.from_ndarray(
        soxr.resample(np.asarray(samples / scale, np.float32), SAMPLE_RATE, codec_rate)[None],
        format="fltp",
        layout="mono",
    )
    frame.sample_rate = codec_rate
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container_format) as output:
        stream = output.add_stream(
            encoder, codec_rate, options, layout="mono", bit_rate=int(1000 * bit_rate_kbps)
        )
        assert isinstance(stream, av.AudioStream)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    buffer.seek(0)
    with av.open(buffer, "r", format="aac" if codec == "aac" else container_format) as source:
        decoded = list(source.decode(audio=0))
    # `to_ndarray` would take longer than decoding these small frames.
    signal = np.concatenate(
        [np.frombuffer(memoryview(block.planes[0]), np.float32, block.samples) for block in decoded]
    )
    return soxr.resample(signal, decoded[0].sample_rate, SAMPLE_RATE) * scale


AudioTransform = Callable[[FloatArray, np.random.Generator], FloatArray]
TransformPurpose = Literal["training", "testing"]
# The names are labels in the results and inputs of `derive_seed`: renaming one changes its draws.
AUGMENTATIONS: dict[str, AudioTransform] = {
    IDENTITY_TRANSFORM: lambda samples, _: samples,
    TRAINING_SAMPLE_AUGMENTATION: lambda samples, rng: transcode(
        samples, "mp3", rng.choice([24, 32, 32, 40])
    ),
    "Opus": lambda samples, rng: transcode(samples, "opus", rng.choice([16, 24, 32])),
    "Low-pass": lambda samples, rng: apply_low_pass(samples, 3000 * (8 / 3) ** rng.random()),
    "Noise": lambda samples, rng: (
        samples + _generate_noise(samples, rng.uniform(-45, -25), len(samples), rng)
    ),
}

PERTURBATIONS: dict[str, AudioTransform] = {
    IDENTITY_TRANSFORM: lambda samples, _: samples,
    "MP3 at 32 kbit/s": lambda samples, _: transcode(samples, "mp3", 32),
    "AAC at 32 kbit/s": lambda samples, _: transcode(samples, "aac", 32),
    "Sampled at 8 kHz": lambda samples, _: apply_low_pass(samples, 3800),
    "Hiss 40 dB down": lambda samples, rng: (
        samples + _generate_noise(samples, -40, len(samples), rng)
    ),
    "Silence around and within": lambda samples, rng: _insert_gaps(samples, rng),
    "20 dB quieter, in 16 bits": lambda samples, _: np.round(samples * 2**15 / 10) / 2**15,
    "The middle 5 s": lambda samples, _: _crop_centre(samples, 5),
}

_TRANSFORMS_AND_SECONDS = {"training": (AUGMENTATIONS, 10), "testing": (PERTURBATIONS, 30)}
"""For each purpose, the transforms and the duration in seconds of the transformed excerpt."""


def list_transform_names(purpose: TransformPurpose) -> list[str]:
    return list(_TRANSFORMS_AND_SECONDS[purpose][0])


def iter_transformed_excerpts(
    samples: FloatArray, purpose: TransformPurpose, track: str
) -> Iterator[tuple[str, FloatArray]]:
    """Yield each transform's name and its result on the central excerpt, the identity first."""
    transforms, seconds = _TRANSFORMS_AND_SECONDS[purpose]
    excerpt = _crop_centre(remove_silence(samples), seconds)
    for name, transform in transforms.items():
        yield name, transform(excerpt, np.random.default_rng(derive_seed(0, name, track)))


def _crop_centre(samples: FloatArray, seconds: int) -> FloatArray:
    length = seconds * SAMPLE_RATE
    return samples[max(len(samples) - length, 0) // 2 :][:length]


def _generate_noise(
    samples: FloatArray, level_db: float, length: int, rng: np.random.Generator
) -> FloatArray:
    """Generate white noise at `level_db` relative to the standard deviation of `samples`."""
    return rng.standard_normal(length, np.float32) * np.float32(
        samples.std() * 10 ** (level_db / 20)
    )


def _insert_gaps(samples: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Add 2 s of zeros at the start, and low noise: 3 s in the middle and 10 s at the end."""
    first_half, second_half = np.array_split(samples, 2)
    inner_gap, trailing_gap = (
        _generate_noise(samples, -35, seconds * SAMPLE_RATE, rng) for seconds in (3, 10)
    )
    return np.concatenate(
        [np.zeros(2 * SAMPLE_RATE, np.float32), first_half, inner_gap, second_half, trailing_gap]
    )
