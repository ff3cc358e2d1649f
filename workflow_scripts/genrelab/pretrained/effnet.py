"""Discogs-EffNet (Alonso-Jiménez, Serra and Bogdanov 2022) on ONNX Runtime."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.fft
import soxr

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.dsp.bandwidth import extend_bandwidth
from genrelab.dsp.framing import frame_signal, make_triangular_filters
from genrelab.pretrained.onnx_sessions import load_session
from genrelab.pretrained.weights import DISCOGS_EFFNET, get_weight_directory

MODEL_SAMPLE_RATE = 16_000
_FRAME_LENGTH = 512
_HOP_LENGTH = 256
_MEL_BAND_COUNT = 96
PATCH_FRAMES = 128
_BLOCK_FRAMES = 256
_BATCH_SIZE = 1  # Patches. Larger batches leave the CPU cache, and are slower per patch.
_NETWORK_FILE, _METADATA_FILE = DISCOGS_EFFNET.files


class PatchOutputs(NamedTuple):
    styles: FloatArray
    """Sigmoid scores in the order of `read_style_names`, shape (n_patches, 400)."""
    embeddings: FloatArray
    """Shape (n_patches, 1280)."""


@cache
def read_style_names() -> tuple[str, ...]:
    """Return the names of the 400 outputs, spelt `Genre---Style`."""
    metadata = json.loads((get_weight_directory(DISCOGS_EFFNET) / _METADATA_FILE).read_bytes())
    return tuple(metadata["classes"])


def analyse_excerpt(samples: FloatArray) -> PatchOutputs:
    """Return the network's outputs for mono audio at `SAMPLE_RATE`, after bandwidth extension."""
    return run_network(compute_patches(extend_bandwidth(samples)))


def run_network(patches: FloatArray) -> PatchOutputs:
    """Run the network on log-mel `patches` of shape (n_patches, 128, 96)."""
    session = load_session(get_weight_directory(DISCOGS_EFFNET) / _NETWORK_FILE)
    [network_input] = session.get_inputs()
    batches = [
        session.run(None, {network_input.name: patches[start : start + _BATCH_SIZE]})
        for start in range(0, len(patches), _BATCH_SIZE)
    ]
    return PatchOutputs(*map(np.concatenate, zip(*batches, strict=True)))


def compute_patches(samples: FloatArray) -> FloatArray:
    """Return evenly spaced log-mel patches that span mono audio at `SAMPLE_RATE`.

    Their number is that of the whole patches of 2.05 s that fit. A shorter signal is looped.
    """
    signal = soxr.resample(np.asarray(samples, np.float32), SAMPLE_RATE, MODEL_SAMPLE_RATE)
    log_mel = compute_log_mel(np.resize(signal, max(len(signal), PATCH_FRAMES * _HOP_LENGTH)))
    starts = np.linspace(0, len(log_mel) - PATCH_FRAMES, len(log_mel) // PATCH_FRAMES, dtype=int)
    return log_mel[starts[:, None] + np.arange(PATCH_FRAMES)]


def compute_log_mel(signal: FloatArray) -> FloatArray:
    """Return the bands of Essentia's `TensorflowInputMusiCNN`, shape (n_frames, 96).

    `signal` is float32 at `MODEL_SAMPLE_RATE`. Frame t is centred on sample 256 t.
    """
    frames = frame_signal(np.pad(signal, _FRAME_LENGTH // 2), _FRAME_LENGTH, _HOP_LENGTH)
    window = np.hanning(_FRAME_LENGTH).astype(np.float32)
    power = np.empty((len(frames), _FRAME_LENGTH // 2 + 1), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        squares = np.square(scipy.fft.rfft(frames[block] * window).view(np.float32))
        power[block] = 10_000 * (squares[:, ::2] + squares[:, 1::2])
    return np.log10(power @ _build_mel_filters() + 1)


@cache
def _build_mel_filters() -> FloatArray:
    """Return triangles of unit area on Slaney's mel scale, shape (n_bins, 96)."""
    # The scale is linear up to 1 kHz (15 mel), and then rises by 27 mel per factor of 6.4.
    max_mel = 15 + 27 * np.log(MODEL_SAMPLE_RATE / 2 / 1000) / np.log(6.4)
    mels = np.linspace(0, max_mel, _MEL_BAND_COUNT + 2)
    corners_hz = 1000 * np.where(mels < 15, mels / 15, 6.4 ** ((mels - 15) / 27))
    bin_frequencies = np.fft.rfftfreq(_FRAME_LENGTH, 1 / MODEL_SAMPLE_RATE)
    filters = make_triangular_filters(bin_frequencies, corners_hz)
    return (2 * filters / (corners_hz[2:] - corners_hz[:-2])).astype(np.float32)
