"""Resampling in blocks, so that a long signal is not stored at two sample rates."""

from collections.abc import Iterator
from itertools import pairwise

import soxr

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.threads import map_in_threads

_BLOCK_LENGTH = 131_072


def iter_resampled_blocks(samples: FloatArray, *sample_rates: float) -> Iterator[FloatArray]:
    """Resample mono `samples` from `SAMPLE_RATE` to each of `sample_rates` in turn.

    The concatenated blocks are bit-identical to the result of `soxr.resample`.
    """
    starts = range(0, len(samples), _BLOCK_LENGTH)
    blocks: Iterator[FloatArray] = (samples[start : start + _BLOCK_LENGTH] for start in starts)
    for input_rate, output_rate in pairwise((SAMPLE_RATE, *sample_rates)):
        stream = soxr.ResampleStream(input_rate, output_rate, 1, samples.dtype)
        blocks = _resample_stream(stream, blocks, samples[:0])
    return blocks


def _resample_stream(
    stream: soxr.ResampleStream, blocks: Iterator[FloatArray], empty_block: FloatArray
) -> Iterator[FloatArray]:
    yield from map_in_threads(stream.resample_chunk, blocks, is_stateful=True)
    yield stream.resample_chunk(empty_block, last=True)
