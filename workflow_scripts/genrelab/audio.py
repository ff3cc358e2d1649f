"""Audio decoding to mono samples at `SAMPLE_RATE`, and audio writing."""

import io
import itertools
import mmap
import operator
import os
import stat
from collections.abc import Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
import soxr
from av.container import InputContainer
from numpy.typing import ArrayLike, NDArray

from genrelab.arrays import SAMPLE_RATE, FloatArray
from genrelab.errors import GenrelabError, InputError
from genrelab.storage.audio_containers import (
    ENCRYPTED_MESSAGE,
    MAX_LOSS_FRACTION,
    AudioSection,
    InvalidAudioError,
    has_appended_file,
    is_complete_flac_frame,
    iter_sections,
    make_file_section,
)
from genrelab.storage.bitstreams import reject_bitstream
from genrelab.storage.suffixes import AUDIO_SUFFIXES
from genrelab.threads import map_in_threads

__all__ = [
    "AUDIO_SUFFIXES",
    "AudioInput",
    "Recording",
    "load_audio",
    "prepare_padded_samples",
    "prepare_samples",
    "read_recording",
    "write_audio",
]

AudioInput = str | os.PathLike[str] | ArrayLike
"""The path of an audio file, or an array of samples."""

MIN_SECONDS = 0.5
MAX_SECONDS = 2 * 3600
MIN_RATE, MAX_RATE = 4_000, 768_000
MAX_PEAK = 65_536.0
"""Largest valid amplitude. Some programs write float files at the scale of 16-bit integers."""

# Only self-contained formats: a playlist would make FFmpeg open other files.
_ALLOWED_FORMATS = "wav,w64,au,aiff,caf,flac,ogg,mp3,aac,mov,matroska,asf,wv,ape"
_BLOCK_LENGTH = 32_768
_MAX_ARRAY_CHANNELS = 8  # 7.1 surround. A wider array is more likely a spectrogram or a batch.
_PCM_DTYPES = ("uint8", "int8", "int16", "int32")
_MIN_PEAK_TO_PEAK = 1e-10  # Below one step of 32-bit PCM; lossy codecs leave far less in silence.
_CODEC_DELAY_SECONDS = 0.15  # Tolerance between a file's declared and decoded durations.
_MAX_DECODED_SECONDS = MAX_SECONDS + _CODEC_DELAY_SECONDS
# The properties that can change within a stream, as in concatenated MP3 files.
_get_frame_format = operator.attrgetter("sample_rate", "format.name", "layout.name")


class _TooLongError(InvalidAudioError):
    def __init__(self) -> None:
        super().__init__("is longer than the limit of two hours")


class Recording(NamedTuple):
    """Mono float32 `samples` at `SAMPLE_RATE`. The other fields describe the file."""

    samples: FloatArray
    codec: str
    sample_rate: int
    channels: int
    bit_rate: int


def load_audio(path: str | os.PathLike[str]) -> FloatArray:
    """Decode an audio file to mono at 22,050 Hz.

    Parameters
    ----------
    path : str or path-like
        Audio file with a duration between 0.5 s and two hours.

    Returns
    -------
    ndarray of float32, shape (n_samples,)
        Mean of the channels, or the loudest channel if they cancel. Peaks above 1 are not clipped.

    Raises
    ------
    InputError
        If the file is unreadable, encrypted, damaged, truncated, silent, too short or too long.
    """
    return read_recording(path).samples


def prepare_samples(audio: AudioInput, sample_rate: float = SAMPLE_RATE) -> FloatArray:
    """Convert a file or an array to mono float32 at `SAMPLE_RATE`, as `load_audio` does.

    Parameters
    ----------
    audio : path, or array of shape (n_samples,), (n_channels, n_samples) or (n_samples, n_channels)
        Floating-point samples with full scale at 1, or 8-, 16- or 32-bit integer PCM.
        The shorter axis indexes the channels, of which there may be up to 8.
    sample_rate : float
        Sample rate of an array in Hz. A file declares its own.

    Returns
    -------
    ndarray, shape (n_samples,)
        Mono float32 input at `SAMPLE_RATE` is returned without a copy.
    """
    if not (isinstance(sample_rate, Real) and MIN_RATE <= sample_rate <= MAX_RATE):
        raise GenrelabError(
            f"sample_rate must be between {MIN_RATE} and {MAX_RATE} Hz, got {sample_rate!r}."
        )
    if isinstance(audio, str | os.PathLike):
        recording = read_recording(audio)
        if sample_rate not in (SAMPLE_RATE, recording.sample_rate):
            raise InputError(
                audio,
                f"has a sample rate of {recording.sample_rate} Hz, "
                f"but sample_rate={sample_rate} was given",
            )
        return recording.samples
    signal = _validate_signal(audio)
    if signal.ndim == 1 and sample_rate == SAMPLE_RATE:
        return _convert_to_float32(signal)
    try:
        return _mix_down(signal[:, None] if signal.ndim == 1 else signal, sample_rate)
    except InvalidAudioError as error:
        raise GenrelabError(f"The audio array {error}.") from None


def prepare_padded_samples(audio: AudioInput, sample_rate: float = SAMPLE_RATE) -> FloatArray:
    """Return `prepare_samples(audio, sample_rate)` and one more zero, for in-place processing.

    The result never shares memory with `audio`. The samples of a file are not copied.
    """
    samples = prepare_samples(audio, sample_rate)
    if isinstance(audio, str | os.PathLike):
        assert samples.base is not None  # The padded array of `_Mixdown.finish`.
        return samples.base
    return np.pad(samples, (0, 1))


def read_recording(path: str | os.PathLike[str]) -> Recording:
    """Decode the first audio stream of a file, or raise `InputError` with the cause."""
    try:
        file_status = Path(path).stat()
        if not stat.S_ISREG(file_status.st_mode):
            raise InvalidAudioError("is not a regular file")
        if file_status.st_size == 0:
            raise InvalidAudioError("is empty")
        with Path(path).open("rb") as file:
            return _read_file(file)
    except InvalidAudioError as error:
        raise InputError(path, str(error)) from None
    except av.FFmpegError:
        raise InputError(
            path, "is not audio in a known format, or is damaged or truncated"
        ) from None
    except FileNotFoundError:
        raise InputError(path, "does not exist") from None
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from None


def write_audio(path: str | os.PathLike[str], samples: FloatArray) -> None:
    """Write mono audio to a FLAC or WAV file.

    Parameters
    ----------
    path : str or path-like
        Output file. `.flac` is 16-bit and clipped to [-1, 1]; `.wav` is 32-bit float.
    samples : ndarray, shape (n_samples,)
        Mono audio at 22,050 Hz.
    """
    import soundfile  # Most jobs only read.

    suffix = Path(path).suffix.lower()
    if suffix not in (".flac", ".wav"):
        raise InputError(path, f"must have the suffix .flac or .wav, got {suffix!r}")
    subtype = "PCM_16" if suffix == ".flac" else "FLOAT"
    buffer = io.BytesIO()  # libsndfile does not report write failures as OSError.
    soundfile.write(buffer, samples, SAMPLE_RATE, subtype, format=suffix[1:])
    Path(path).write_bytes(buffer.getbuffer())


def _validate_signal(audio: ArrayLike) -> NDArray[Any]:
    """Return `audio` with shape (n_samples,) or (n_samples, n_channels), or raise."""
    if isinstance(audio, tuple) and len(audio) == 2 and np.ndim(audio[0]) != np.ndim(audio[1]):
        raise GenrelabError(
            "Expected an audio array, got a tuple: pass the array and sample_rate separately."
        )
    signal = np.asarray(audio)
    if signal.dtype.kind != "f" and signal.dtype.name not in _PCM_DTYPES:
        raise GenrelabError(
            f"The audio array must have a floating-point dtype or one of "
            f"{', '.join(_PCM_DTYPES)}, got {signal.dtype}."
        )
    if signal.ndim != 1 and not (signal.ndim == 2 and min(signal.shape) <= _MAX_ARRAY_CHANNELS):
        raise GenrelabError(
            "The audio array must have shape (n_samples,), (n_channels, n_samples) or "
            f"(n_samples, n_channels) with at most {_MAX_ARRAY_CHANNELS} channels, "
            f"got {signal.shape}."
        )
    if signal.size == 0:
        return signal.ravel()
    if not np.isfinite([signal.min(), signal.max()]).all():
        raise GenrelabError("The audio array contains NaN or infinity.")
    return signal.T if signal.shape[0] < signal.shape[-1] else signal


def _convert_to_float32(signal: NDArray[Any]) -> FloatArray:
    """Cast to float32, scaling integer PCM to [-1, 1)."""
    samples = signal.astype(np.float32, copy=False)
    if signal.dtype.kind != "f":
        full_scale = 2 ** (8 * signal.itemsize - 1)
        samples -= full_scale if signal.dtype.kind == "u" else 0
        samples /= full_scale
    return samples


def _mix_down(signal: NDArray[Any], sample_rate: float, channel: int | None = None) -> FloatArray:
    """Mix and resample (n_samples, n_channels) in the same blocks as a decoded file."""
    mixdown = _Mixdown(channel)
    starts = range(0, len(signal), _BLOCK_LENGTH)
    mixdown.extend(
        (_convert_to_float32(signal[start : start + _BLOCK_LENGTH]) for start in starts),
        sample_rate,
    )
    if (loudest_channel := mixdown.find_fallback_channel()) is not None:
        return _mix_down(signal, sample_rate, loudest_channel)
    return mixdown.finish()


def _read_file(file: io.BufferedReader) -> Recording:
    """Decode the file directly; scan all of it for tags and concatenated files only if needed."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if has_appended_file(content) and (sections := list(iter_sections(content))):
            return _decode_sections(file, sections)
        complete_file = [make_file_section(content)]
        try:
            return _decode_sections(file, complete_file)
        except _TooLongError:
            raise
        except (InvalidAudioError, av.FFmpegError):
            sections = list(iter_sections(content))
            if sections in ([], complete_file):
                raise
    return _decode_sections(file, sections)


def _decode_sections(
    file: io.BufferedReader, sections: Sequence[AudioSection], channel: int | None = None
) -> Recording:
    """Decode the mean of the channels, or one `channel`, with the first section's metadata."""
    mixdown = _Mixdown(channel)
    codec_name, sample_rate, channel_count, bit_rate = _decode_section(file, sections[0], mixdown)
    for section in sections[1:]:
        _decode_section(file, section, mixdown)
    seconds = mixdown.seconds
    if seconds < MIN_SECONDS:
        raise InvalidAudioError(
            f"contains {seconds:.2f} s of audio; the minimum is {MIN_SECONDS} s"
        )
    if (loudest_channel := mixdown.find_fallback_channel()) is not None:
        del mixdown
        return _decode_sections(file, sections, loudest_channel)
    if mixdown.max_sample - mixdown.min_sample < _MIN_PEAK_TO_PEAK:
        raise InvalidAudioError("is digital silence")
    if not bit_rate:
        byte_count = sum(section.end - section.start for section in sections)
        bit_rate = round(8 * byte_count / seconds)
    return Recording(mixdown.finish(), codec_name, sample_rate, channel_count, bit_rate)


def _decode_section(
    file: io.BufferedReader, section: AudioSection, mixdown: "_Mixdown"
) -> tuple[str, int, int, int]:
    """Append a section to `mixdown`; return its codec, sample rate, channel count and bit rate."""
    with _open_container(file, section) as container:
        if not container.streams.audio:
            raise InvalidAudioError("has no audio stream")
        if "enc_key_id" in container.streams.audio[0].metadata:  # Matroska and WebM
            raise InvalidAudioError(ENCRYPTED_MESSAGE)
        codec = container.streams.audio[0].codec_context
        if codec is None:
            raise InvalidAudioError("uses a codec that cannot be decoded")
        codec.thread_count = 1
        declared_seconds = _get_declared_seconds(container) if section.has_valid_length else 0.0
        if declared_seconds > _MAX_DECODED_SECONDS and (
            codec.name.startswith("pcm") or _exceeds_max_duration(file, section)
        ):
            raise _TooLongError

        start_seconds = mixdown.seconds
        decoder = _FrameDecoder(container)
        for (sample_rate, *_), frame_group in itertools.groupby(decoder, _get_frame_format):
            blocks = _iter_sample_blocks(frame_group)
            if codec.codec.lossless and codec.channels == 2:
                blocks = reject_bitstream(blocks)
            mixdown.extend(blocks, sample_rate)
        decoded_seconds = mixdown.seconds - start_seconds
        format_name = container.format.name
        # An MP3 with a start time has an encoder header; otherwise FFmpeg estimates the duration.
        if format_name == "aac" or (
            format_name == "mp3" and not container.streams.audio[0].start_time
        ):
            declared_seconds = 0.0
        elif format_name == "flac" and _is_truncated(decoded_seconds, declared_seconds):
            declared_seconds = (
                decoder.measure_flac_excerpt(section.end - section.start) or declared_seconds
            )
        if _is_truncated(decoded_seconds, declared_seconds):
            raise InvalidAudioError(
                f"is truncated: it contains {decoded_seconds:.1f} s of {declared_seconds:.1f} s"
            )
        return codec.codec.canonical_name, codec.sample_rate, codec.channels, codec.bit_rate or 0


def _is_truncated(decoded_seconds: float, declared_seconds: float) -> bool:
    return decoded_seconds < declared_seconds * (1 - MAX_LOSS_FRACTION) - _CODEC_DELAY_SECONDS


def _open_container(file: io.BufferedReader, section: AudioSection) -> InputContainer:
    options = {
        "format_whitelist": _ALLOWED_FORMATS,
        "ignore_length": str(int(not section.has_valid_length)),
    }
    return av.open(
        _SectionReader(file, section), "r", container_options=options, metadata_errors="ignore"
    )


class _SectionReader(io.RawIOBase):
    """A read-only file object for one section of a file, to pass to FFmpeg."""

    def __init__(self, file: io.BufferedReader, section: AudioSection) -> None:
        self.name = file.name  # FFmpeg uses the suffix if the content is ambiguous.
        self._descriptor, self._section, self._position = file.fileno(), section, 0

    def read(self, size: int = -1) -> bytes:
        start = self._section.start + self._position
        size = min(size, self._section.end - start)
        if size <= 0:
            return b""
        data = self._section.header[self._position :][:size]
        if not data:
            data = os.pread(self._descriptor, size, start)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = (0, self._position, self._section.end - self._section.start)[whence]
        self._position = max(origin + offset, 0)
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class _Mixdown:
    """Mixes and resamples block by block, so that only the output is stored in full."""

    def __init__(self, channel: int | None) -> None:
        self._channel = channel
        self._output = bytearray()  # Grows in place, unlike a list of blocks to concatenate.
        self._mix_energy = 0.0
        self._channel_energy = np.zeros(1)
        self.min_sample, self.max_sample = np.inf, -np.inf

    def finish(self) -> FloatArray:
        """Return the samples, as a view of an array that has one more zero."""
        self._output += np.zeros(1, np.float32).data
        return np.frombuffer(self._output, np.float32)[:-1]

    @property
    def seconds(self) -> float:
        return len(self._output) / 4 / SAMPLE_RATE

    def extend(self, blocks: Iterator[FloatArray], sample_rate: float) -> None:
        if not MIN_RATE <= sample_rate <= MAX_RATE:
            raise InvalidAudioError(f"has a sample rate of {sample_rate} Hz, outside 4 to 768 kHz")
        resampler = None
        if sample_rate != SAMPLE_RATE:
            resampler = soxr.ResampleStream(sample_rate, SAMPLE_RATE, 1)

        def convert_block(block: FloatArray) -> FloatArray:
            mono = self._mix_block(block)
            return resampler.resample_chunk(mono) if resampler else mono

        for converted in map_in_threads(convert_block, blocks, is_stateful=True):
            self._output += converted.data
            if self.seconds > _MAX_DECODED_SECONDS:
                raise _TooLongError
        if resampler:
            self._output += resampler.resample_chunk(np.empty(0, np.float32), last=True).data

    def find_fallback_channel(self) -> int | None:
        """Return the loudest channel if phase cancellation attenuates the mean by over 20 dB."""
        if self._channel is None and self._mix_energy < 0.01 * self._channel_energy.mean():
            return int(self._channel_energy.argmax())
        return None

    def _mix_block(self, block: FloatArray) -> FloatArray:
        min_sample, max_sample = float(block.min()), float(block.max())
        if not np.isfinite(max_sample - min_sample):
            raise InvalidAudioError("contains samples that are not finite (NaN or infinity)")
        if max(max_sample, -min_sample) > MAX_PEAK:
            raise InvalidAudioError(
                f"is damaged: it contains samples over {MAX_PEAK:.0f} times full scale"
            )
        channel_count = block.shape[1]
        if channel_count == 1 or self._channel is not None:
            mono = np.ascontiguousarray(block[:, min(self._channel or 0, channel_count - 1)])
        else:
            mono = block[:, 0] + block[:, 1]
            for channel_samples in block.T[2:]:
                mono += channel_samples
            mono /= channel_count
            min_sample, max_sample = float(mono.min()), float(mono.max())
            if channel_count != len(self._channel_energy):
                self._channel_energy = np.zeros(channel_count)
            # Every 61st sample is sufficient to compare the two levels.
            self._channel_energy += np.square(block[::61]).sum(axis=0)
            self._mix_energy += float(np.square(mono[::61]).sum())
        self.min_sample = min(self.min_sample, min_sample)
        self.max_sample = max(self.max_sample, max_sample)
        return mono


class _FrameDecoder:
    """Iterates over decoded frames, skipping the few invalid packets that real files contain."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._first_packet: av.Packet | None = None
        self._last_packet: av.Packet | None = None

    def __iter__(self) -> Iterator[av.AudioFrame]:
        decoded_count = error_count = 0
        decode = self._container.streams.audio[0].codec_context.decode
        for packet in self._container.demux(audio=0):
            if packet.size:
                self._first_packet = self._first_packet or packet
                self._last_packet = packet
            try:
                yield from decode(packet)
                decoded_count += 1
            except av.FFmpegError:
                error_count += 1
        if error_count > 2 + MAX_LOSS_FRACTION * decoded_count:
            raise InvalidAudioError(
                f"is damaged: {error_count} of {decoded_count + error_count} packets "
                "cannot be decoded"
            )

    def measure_flac_excerpt(self, size: int) -> float | None:
        """Return the duration in seconds if the FLAC file ends on a frame boundary, else None.

        An excerpt cut between frames is valid, although its header has the original's duration.
        """
        first, last = self._first_packet, self._last_packet
        if not (first and last and (last.pos or 0) + last.size == size):
            return None
        ticks = (last.pts or 0) + (last.duration or 0) - (first.pts or 0)
        return float(ticks * last.time_base) if is_complete_flac_frame(bytes(last)) else None


def _iter_sample_blocks(frames: Iterator[av.AudioFrame]) -> Iterator[FloatArray]:
    """Regroup frames of one format into float32 blocks of shape (samples, channels)."""
    # Converting a codec's small frames one by one would take as long as decoding them.
    fifo, converter = av.AudioFifo(), av.AudioResampler(format="flt")

    def read_blocks() -> Iterator[FloatArray]:
        if buffered := fifo.read(_BLOCK_LENGTH, partial=True):
            is_converted = buffered.format.name == "fltp" and buffered.layout.nb_channels == 1
            for block in [buffered] if is_converted else converter.resample(buffered):
                shape = block.samples, block.layout.nb_channels
                yield np.ndarray(shape, np.float32, memoryview(block.planes[0]))

    for frame in frames:
        frame.pts = None  # The FIFO rejects timestamp gaps.
        fifo.write(frame)
        while fifo.samples >= _BLOCK_LENGTH:
            yield from read_blocks()
    yield from read_blocks()


def _get_declared_seconds(container: InputContainer) -> float:
    """Return the duration in seconds that FFmpeg reports, or 0 if it is unknown."""
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        seconds = float(stream.duration * stream.time_base)
    else:
        seconds = (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0
    if container.format.name in ("matroska,webm", "asf"):  # These declare the end time.
        seconds -= max(float((stream.start_time or 0) * (stream.time_base or 0)), 0)
    return seconds


def _exceeds_max_duration(file: io.BufferedReader, section: AudioSection) -> bool:
    """Return whether the packet durations sum to more than the limit, without decoding."""
    with _open_container(file, section) as container:
        limit = _MAX_DECODED_SECONDS / float(container.streams.audio[0].time_base or 1)
        ticks = itertools.accumulate(packet.duration or 0 for packet in container.demux(audio=0))
        return any(total > limit for total in ticks)
