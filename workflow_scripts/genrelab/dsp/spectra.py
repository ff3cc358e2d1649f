"""Short-time Fourier transform, computed in blocks of frames that fit in the CPU cache."""

from collections.abc import Iterator

import numpy as np
import scipy.fft

from genrelab.arrays import ComplexArray, FloatArray
from genrelab.dsp.framing import count_frames, slice_padded
from genrelab.dsp.jit import compile_kernel
from genrelab.threads import map_in_threads

BLOCK_SAMPLES = 131_072
"""Number of samples per block. Results do not depend on it."""

SILENCE_ENERGY = 1e-30
"""Energy below this is treated as 0, because its terms underflow in single precision."""


def validate_signal(samples: FloatArray) -> FloatArray:
    """Return mono `samples` in the memory layout that the kernels expect, copying if needed."""
    if np.ndim(samples) != 1:
        raise ValueError(f"samples must have shape (n_samples,), got {np.shape(samples)}.")
    return np.require(samples, np.float32, ["C", "A", "W"])


def iter_stft_blocks(
    signal: FloatArray,
    window: FloatArray,
    hop_length: int,
    n_fft: int = 0,
    *,
    centred: bool = False,
) -> Iterator[ComplexArray]:
    """Yield the STFT in blocks of (frames, bins), zero-padding frames to a larger `n_fft`.

    Frame t starts at sample t * hop_length, and `count_frames` gives the number of frames. If
    `centred`, frame t is centred on that sample, and there are 1 + len(signal) // hop_length.
    """
    window_length, n_fft = len(window), max(n_fft, len(window))
    n_frames = (
        1 + len(signal) // hop_length
        if centred
        else count_frames(len(signal), window_length, hop_length)
    )
    block_frames = max(BLOCK_SAMPLES // n_fft, 1)
    allocate = np.zeros if n_fft > window_length else np.empty

    def transform_block(first_frame: int) -> ComplexArray:
        block = allocate((min(block_frames, n_frames - first_frame), n_fft), np.float32)
        start = first_frame * hop_length - (window_length // 2 if centred else 0)
        segment = slice_padded(signal, start, start + (len(block) - 1) * hop_length + window_length)
        _fill_windowed_frames(validate_signal(segment), window, hop_length, block)
        return scipy.fft.rfft(block)

    return map_in_threads(transform_block, range(0, n_frames, block_frames))


@compile_kernel
def _fill_windowed_frames(
    signal: FloatArray, window: FloatArray, hop_length: int, frames: FloatArray
) -> None:
    """Fill `frames` with windowed frames; a strided NumPy product makes the STFT 25% slower."""
    for t in range(len(frames)):
        segment, frame = signal[t * hop_length : t * hop_length + len(window)], frames[t]
        for n in range(len(segment)):
            frame[n] = segment[n] * window[n]


@compile_kernel
def compute_magnitudes(spectra: ComplexArray) -> FloatArray:
    """Compute `np.abs` of a block, faster because it omits the overflow protection."""
    result = np.empty(spectra.shape, np.float32)
    components, flat = spectra.reshape(-1).view(np.float32), result.reshape(-1)
    for k in range(len(flat)):
        flat[k] = np.sqrt(
            components[2 * k] * components[2 * k] + components[2 * k + 1] * components[2 * k + 1]
        )
    return result
