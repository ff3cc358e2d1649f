import io
import os
import struct
import tracemalloc
import uuid
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from genrelab.arrays import SAMPLE_RATE
from genrelab.audio import load_audio, read_recording, write_audio
from genrelab.errors import InputError

SUFFIXES = ["wav", "au", "aiff", "caf", "w64", "flac", "ogg", "mp3", "m4a", "opus", "wma", "mka"]
CODECS = {"m4a": "aac", "opus": "libopus", "wma": "wmav2", "mka": "libopus"}

COVER = np.random.default_rng(0).bytes(65_536)
ID3 = b"ID3\3\0\0\0\4\0\x0a" + b"PRIV" + len(COVER).to_bytes(4) + bytes(2) + COVER
ID3V1 = b"TAG" + b"A title".ljust(125)
LYRICS = b"LYRICSBEGINLYR00002la000021LYRICS200"
_ITEM = struct.pack("<II", len(COVER), 2) + b"Cover Art (Front)\0" + COVER
APE = _ITEM.join(
    struct.pack("<8s4I8x", b"APETAGEX", 2000, len(_ITEM) + 32, 1, flags)
    for flags in (0xA000_0000, 0x8000_0000)
)


def generate_tone(seconds=2.0, rate=SAMPLE_RATE):
    return (0.5 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)).astype("f4")


def encode_tone(
    path, codec, rate=44_100, seconds=2.0, audio=True, cover=False, start=0, options=None
):
    container_format = "mp4" if path.suffix == ".m4a" else None
    with av.open(str(path), "w", container_format, container_options=options) as container:
        stream = container.add_stream(codec, rate=rate, layout="stereo") if audio else None
        if codec == "wmav2":
            stream.bit_rate = 128_000
        if cover:
            picture = container.add_stream("mjpeg", width=16, height=16, pix_fmt="yuvj420p")
            if audio:
                picture.disposition = av.stream.Disposition.attached_pic.value
            image = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), "u1"))
            container.mux(picture.encode(image) + picture.encode())
        if stream:
            frame = av.AudioFrame.from_ndarray(np.stack([generate_tone(seconds, rate)] * 2), "fltp")
            frame.sample_rate, frame.pts = rate, start * rate
            container.mux(stream.encode(frame) + stream.encode())
    return path


def write_samples(path, samples, rate=SAMPLE_RATE, subtype=None):
    soundfile.write(path, samples, rate, subtype)
    return path


def write_tone(path, seconds=1, rate=48_000):
    if codec := CODECS.get(path.suffix[1:]):
        return encode_tone(path, codec, rate, seconds)
    return write_samples(path, generate_tone(seconds, rate), rate)


def write_concatenated(directory, suffix, *contents):
    (directory / f"joined.{suffix}").write_bytes(b"".join(contents))
    return directory / f"joined.{suffix}"


def assert_matches_tone(samples, seconds=2.0):
    assert samples.dtype == np.float32
    assert len(samples) / SAMPLE_RATE == pytest.approx(seconds, abs=0.12)
    second = samples[SAMPLE_RATE // 2 :][:SAMPLE_RATE]
    assert 2 * abs(np.fft.rfft(second)[440]) / SAMPLE_RATE == pytest.approx(0.5, rel=0.08)


def get_rejection_reason(path):
    with pytest.raises(InputError) as error_info:
        load_audio(path)
    assert error_info.value.file == str(path)
    return error_info.value.reason


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 8_000, 1),
        ("a.WAV", "PCM_16", 44_100, 2),
        ("a.wav", "PCM_24", 192_000, 2),
        ("a.wav", "PCM_32", 48_000, 6),
        ("a.wav", "FLOAT", 96_000, 8),
        ("a.wav", "DOUBLE", 11_025, 1),
        ("a.au", "ULAW", 8_000, 1),
        ("a.aiff", "PCM_24", 44_100, 2),
        ("a.flac", "PCM_24", 88_200, 6),
        ("a.ogg", "VORBIS", 44_100, 2),
        ("a.mp3", None, 32_000, 1),
    ],
)
def test_formats_rates_and_channels_are_decoded(tmp_path, name, subtype, rate, channels):
    samples = np.stack([generate_tone(rate=rate)] * channels, axis=1)
    recording = read_recording(write_samples(tmp_path / name, samples, rate, subtype))
    assert_matches_tone(recording.samples)
    assert (recording.sample_rate, recording.channels) == (rate, channels)
    assert recording.bit_rate > 0


@pytest.mark.parametrize(
    ("name", "codec", "cover"),
    [
        ("a.opus", "libopus", False),
        ("a.m4a", "aac", True),
        ("a.m4a", "alac", False),
        ("a.aac", "aac", False),
        ("a.mp3", "mp3", True),
    ],
)
def test_compressed_formats_and_cover_art_are_decoded(tmp_path, name, codec, cover):
    recording = read_recording(encode_tone(tmp_path / name, codec, 48_000, cover=cover))
    assert_matches_tone(recording.samples)
    assert recording.codec == codec.removeprefix("lib")


def test_streaming_equals_resampling_in_one_call(tmp_path):
    stereo = np.random.default_rng(0).normal(0, 0.7, (150_000, 2)).astype("f4")
    samples = load_audio(write_samples(tmp_path / "a.wav", stereo, 48_000, "FLOAT"))
    np.testing.assert_allclose(
        samples, soxr.resample(stereo.mean(1), 48_000, SAMPLE_RATE), atol=1e-5
    )
    assert samples.max() > 1


def test_peak_memory_is_close_to_output_size(tmp_path):
    path = write_samples(
        tmp_path / "a.wav", np.stack([generate_tone(40, 96_000)] * 2, axis=1), 96_000
    )
    tracemalloc.start()
    samples = load_audio(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * samples.nbytes


@pytest.mark.parametrize("declared_size", [0, 0xFFFFFFFF, 0x7FFFF000, 20_000, 88_244, 500_000])
def test_wrong_wav_data_size_is_ignored(tmp_path, declared_size):
    path = write_samples(tmp_path / "a.wav", generate_tone())
    expected = load_audio(path)
    content = bytearray(path.read_bytes())
    content[40:44] = declared_size.to_bytes(4, "little")
    # If both the RIFF size and the data size were too large, the file would be truncated.
    if declared_size != 500_000:
        content[4:8] = content[40:44]
    path.write_bytes(content)
    np.testing.assert_array_equal(load_audio(path), expected)


def test_trailing_chunk_is_not_decoded(tmp_path):
    path = write_samples(tmp_path / "a.wav", generate_tone())
    path.write_bytes(path.read_bytes() + b"JUNK" + (5000).to_bytes(4, "little") + b"x" * 5000)
    assert len(load_audio(path)) == len(generate_tone())


@pytest.mark.parametrize("before", [b"", ID3], ids=["plain", "tagged"])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_truncated_file_is_rejected(tmp_path, suffix, before):
    content = write_tone(tmp_path / f"complete.{suffix}", seconds=4).read_bytes()
    assert "truncated" in get_rejection_reason(
        write_concatenated(tmp_path, suffix, before, content[: len(content) * 3 // 4])
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [(ID3, b""), (ID3 + ID3, ID3V1), (APE, b""), (b"", APE + LYRICS + ID3V1)],
    ids=["id3", "two id3", "ape first", "ape last"],
)
@pytest.mark.parametrize("suffix", [suffix for suffix in SUFFIXES if suffix != "au"])
def test_surrounding_tags_are_skipped(tmp_path, suffix, before, after):
    clean = write_tone(tmp_path / f"clean.{suffix}")
    samples = load_audio(write_concatenated(tmp_path, suffix, before, clean.read_bytes(), after))
    expected = load_audio(clean)
    np.testing.assert_allclose(samples[: len(expected) - 2000], expected[:-2000], atol=1e-6)
    assert len(samples) == pytest.approx(len(expected), abs=2000)


@pytest.mark.parametrize(
    ("suffixes", "rates", "tag"),
    [
        (("ogg", "ogg"), (22_050, 44_100), b""),
        (("ogg", "opus"), (44_100, 48_000), b""),
        (("mp3", "mp3"), (44_100, 44_100), ID3),
        (("wma", "wma"), (44_100, 32_000), b""),
        *(
            ((suffix, suffix), (48_000, 24_000), tag)
            for suffix in ("wav", "rf64", "w64", "aiff", "au", "caf", "m4a", "mka", "flac")
            for tag in (b"", ID3)
        ),
        (("wav", "aiff"), (44_100, 48_000), b""),
        (("m4a", "flac"), (44_100, 48_000), b""),
        (("aiff", "mp3"), (44_100, 48_000), b""),
    ],
    ids=lambda value: "tagged" if value == ID3 else str(value),
)
def test_concatenated_files_decode_to_concatenated_samples(tmp_path, suffixes, rates, tag):
    paths = [
        write_tone(tmp_path / f"{seconds}.{suffix}", seconds, rate)
        for seconds, suffix, rate in zip((1, 2), suffixes, rates, strict=True)
    ]
    concatenated = write_concatenated(
        tmp_path, suffixes[0], *(tag + path.read_bytes() for path in paths)
    )
    np.testing.assert_array_equal(
        load_audio(concatenated), np.concatenate([*map(load_audio, paths)])
    )


@pytest.mark.parametrize("trailer", [b"", ID3V1, APE + ID3V1], ids=["plain", "id3v1", "ape"])
@pytest.mark.parametrize("suffix", ["wav", "aiff", "m4a"])
def test_three_concatenated_files_with_trailing_tags_are_decoded(tmp_path, suffix, trailer):
    path = write_tone(tmp_path / f"a.{suffix}")
    concatenated = write_concatenated(tmp_path, suffix, (path.read_bytes() + trailer) * 3)
    np.testing.assert_array_equal(load_audio(concatenated), np.tile(load_audio(path), 3))


@pytest.mark.parametrize("size", [bytes(4), b"\xff" * 4])
def test_concatenated_streamed_wav_files_are_decoded(tmp_path, size):
    paths = [write_tone(tmp_path / f"{rate}.wav", 1, rate) for rate in (48_000, 24_000)]
    contents = [path.read_bytes() for path in paths]
    streamed = [b"RIFF" + size + content[8:40] + size + content[44:] for content in contents]
    np.testing.assert_array_equal(
        load_audio(write_concatenated(tmp_path, "wav", *streamed)),
        np.concatenate([*map(load_audio, paths)]),
    )


@pytest.mark.parametrize("suffix", ["wav", "aiff", "m4a"])
def test_truncated_appended_file_is_rejected(tmp_path, suffix):
    content = write_tone(tmp_path / f"a.{suffix}", 2).read_bytes()
    concatenated = write_concatenated(tmp_path, suffix, content, content[: len(content) // 2])
    assert "truncated" in get_rejection_reason(concatenated)


def encode_spdif_ac3():
    """Return a tone as the 16-bit words of an IEC 61937 stream, as FFmpeg encodes it."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="spdif") as container:
        stream = container.add_stream("ac3", rate=48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.stack([generate_tone(2, 48_000)] * 2), "fltp")
        frame.sample_rate, frame.pts = 48_000, 0
        container.mux(stream.encode(frame) + stream.encode())
    return np.frombuffer(buffer.getvalue(), "<i2")


def pack_14_bit_words(words):
    bits = np.unpackbits(words.astype(">i2").view("u1"))
    values = bits[: len(bits) // 28 * 28].reshape(-1, 14) @ (1 << np.arange(13, -1, -1))
    return values - (values >= 1 << 13) * (1 << 14)


@pytest.fixture(scope="module")
def bitstreams():
    # PyAV has no DTS encoder, so these frames have its sync word and a random payload.
    frames = np.random.default_rng(0).integers(-(2**15), 2**15, (100, 896), np.int16)
    frames[:, :3] = np.frombuffer(bytes.fromhex("7ffe8001fc3c"), ">i2")
    return {
        "dts": frames,
        "dts-swapped": frames.byteswap(),
        "dts-14-bit": pack_14_bit_words(frames.ravel()),
        "spdif-ac3": encode_spdif_ac3(),
    }


@pytest.mark.parametrize("silence_seconds", [0, 2])
@pytest.mark.parametrize(
    ("name", "subtype"), [("a.flac", "PCM_16"), ("a.aiff", "PCM_24"), ("a.wav", "PCM_16")]
)
@pytest.mark.parametrize("packing", ["dts", "dts-swapped", "dts-14-bit", "spdif-ac3"])
def test_surround_bitstream_is_never_decoded_as_noise(
    tmp_path, bitstreams, packing, name, subtype, silence_seconds
):
    samples = bitstreams[packing].astype(np.int16).reshape(-1, 2)
    samples = np.pad(samples, [(48_000 * silence_seconds, 0), (0, 0)])
    path = write_samples(tmp_path / name, samples, 48_000, subtype)
    try:
        decoded = load_audio(path)
    except InputError as error:
        assert "DTS" in error.reason
    else:  # FFmpeg detects some bitstreams in WAV files.
        assert_matches_tone(decoded[-2 * SAMPLE_RATE :])


def test_clipped_antiphase_audio_is_not_a_bitstream(tmp_path):
    left = np.where(generate_tone(2, 44_100) > 0, 0x7FFE, -0x7FFF).astype(np.int16)
    path = write_samples(tmp_path / "a.flac", np.stack([left, ~left], axis=1), 44_100)
    assert read_recording(path).codec == "flac"


@pytest.mark.parametrize("codec", ["aac", "alac", "libopus"])
def test_common_encryption_is_reported(tmp_path, codec):
    options = {"encryption_scheme": "cenc-aes-ctr"}
    options |= {"encryption_key": "12" * 16, "encryption_kid": "34" * 16}
    path = encode_tone(tmp_path / "a.m4a", codec, 48_000, options=options)
    assert get_rejection_reason(path).startswith("is encrypted")


@pytest.mark.parametrize("sample_entry", [b"drms", b"aavd"])
def test_fairplay_and_audible_encryption_is_reported(tmp_path, sample_entry):
    head, _, tail = write_tone(tmp_path / "a.m4a").read_bytes().rpartition(b"mp4a")
    path = write_concatenated(tmp_path, "m4a", head, sample_entry, tail)
    assert get_rejection_reason(path).startswith("is encrypted")


def test_windows_media_encryption_is_reported(tmp_path):
    content = write_tone(tmp_path / "a.wma").read_bytes()
    header_size, object_count = struct.unpack_from("<QI", content, 16)
    guid = uuid.UUID("2211B3FB-BD23-11D2-B4B7-00A0C955FC6E").bytes_le
    encryption_object = struct.pack("<16sQ16x", guid, 40)
    sizes = struct.pack("<QI", header_size + 40, object_count + 1)
    path = write_concatenated(
        tmp_path, "wma", content[:16], sizes, content[28:30], encryption_object, content[30:]
    )
    assert get_rejection_reason(path).startswith("is encrypted")


@pytest.mark.parametrize("suffix", ["wav", "m4a"])
def test_padding_after_tag_is_skipped(tmp_path, suffix):
    content = write_tone(tmp_path / f"a.{suffix}", 2).read_bytes()
    assert_matches_tone(load_audio(write_concatenated(tmp_path, suffix, ID3, bytes(999), content)))


def test_mp3_frames_beyond_header_count_are_decoded(tmp_path):
    quiet = write_samples(tmp_path / "1.mp3", generate_tone(2, 44_100), 44_100)
    noise = np.random.default_rng(0).normal(0, 0.1, (88_200, 2))
    loud = write_samples(tmp_path / "2.mp3", noise, 44_100)
    assert_matches_tone(
        load_audio(write_concatenated(tmp_path, "mp3", *map(Path.read_bytes, [quiet, loud]))), 4
    )


@pytest.mark.parametrize("start", [600, 9_000])
@pytest.mark.parametrize("suffix", ["opus", "mka", "wma", "m4a"])
def test_nonzero_start_time_is_not_truncation(tmp_path, suffix, start):
    path = encode_tone(tmp_path / f"a.{suffix}", CODECS[suffix], 48_000, seconds=4, start=start)
    assert_matches_tone(load_audio(path), 4)
    os.truncate(path, path.stat().st_size * 3 // 4)
    assert "truncated" in get_rejection_reason(path)


def test_large_opus_pre_skip_is_not_truncation(tmp_path):
    content = bytearray(write_tone(tmp_path / "a.opus", 3).read_bytes())
    content[38:40] = (48_000).to_bytes(2, "little")
    content[22:26], checksum = bytes(4), 0
    for byte in content[: content.index(b"OggS", 4)]:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ 0x1_04C1_1DB7 * (checksum >> 31)
    content[22:26] = checksum.to_bytes(4, "little")
    assert_matches_tone(load_audio(write_concatenated(tmp_path, "opus", content)), 2)


@pytest.mark.parametrize("source_hours", [0, 3])
def test_flac_is_valid_only_if_cut_at_frame_boundary(tmp_path, source_hours):
    path = write_samples(tmp_path / "a.flac", generate_tone(6))
    with av.open(str(path)) as container:
        frame_offsets = [packet.pos for packet in container.demux()]
    content = bytearray(path.read_bytes())
    content[22:26] = (SAMPLE_RATE * (6 + 3600 * source_hours)).to_bytes(4)
    header = content[: frame_offsets[0]]
    excerpt = write_concatenated(
        tmp_path, "flac", header, content[frame_offsets[5] : frame_offsets[20]]
    )
    expected = soundfile.read(path, dtype="float32")[0][5 * 4096 : 20 * 4096]
    np.testing.assert_array_equal(load_audio(excerpt), expected)

    for extra_bytes in range(5, frame_offsets[21] - frame_offsets[20] - 2, 97):
        assert "truncated" in get_rejection_reason(
            write_concatenated(tmp_path, "flac", content[: frame_offsets[20] + extra_bytes])
        )
    with_gap = write_concatenated(
        tmp_path,
        "flac",
        content[: frame_offsets[5]],
        content[frame_offsets[15] : frame_offsets[25]],
    )
    assert "truncated" in get_rejection_reason(with_gap)


@pytest.mark.parametrize(
    ("suffix", "marker", "size"),
    [
        ("aiff", b"SSND", bytes(4)),
        ("aiff", b"SSND", b"\x7f\0\0\x08"),
        ("w64", b"\x8e\xdb\x8a", b"\xff" * 7 + b"\x7f"),
        ("caf", b"data", b"\xff" * 8),
        ("rf64", b"ds64\x1c\0\0\0", bytes(24)),
    ],
)
def test_placeholder_sizes_are_accepted(tmp_path, suffix, marker, size):
    path = write_samples(tmp_path / f"a.{suffix}", generate_tone())
    content = bytearray(path.read_bytes())
    offset = content.rindex(marker, 0, 4_200) + len(marker)
    content[offset : offset + len(size)] = size
    if suffix == "aiff":  # Also overwrite the file size and the frame count.
        content[4:8] = content[22:26] = size
    expected = soundfile.read(path, dtype="float32")[0]
    np.testing.assert_array_equal(
        load_audio(write_concatenated(tmp_path, suffix, content)), expected
    )


def test_ogg_with_missing_pages_is_rejected(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 8 * SAMPLE_RATE)
    content = bytearray(write_samples(tmp_path / "a.ogg", noise).read_bytes())
    content[12_000:24_000] = bytes(12_000)
    assert "damaged" in get_rejection_reason(write_concatenated(tmp_path, "ogg", content))


def test_isolated_invalid_packet_is_skipped(tmp_path):
    path = encode_tone(tmp_path / "a.mp3", "mp3", seconds=4)
    content = bytearray(path.read_bytes())
    content[-9000:-8400] = b"\x55" * 600
    path.write_bytes(content)
    assert_matches_tone(load_audio(path), 4)


def test_concatenated_mp3s_may_differ_in_sample_rate(tmp_path):
    contents = [
        encode_tone(tmp_path / f"{rate}.mp3", "mp3", rate).read_bytes() for rate in (44_100, 32_000)
    ]
    (tmp_path / "a.mp3").write_bytes(b"".join(contents))
    assert_matches_tone(load_audio(tmp_path / "a.mp3"), 4.05)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>" * 50, "not audio"),
        (b"ffconcat version 1.0\nfile other.wav\n", "not audio"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.wav\n#EXT-X-ENDLIST\n", "not audio"),
    ],
)
def test_non_audio_content_is_rejected(tmp_path, content, cause):
    write_samples(tmp_path / "other.wav", generate_tone())
    (tmp_path / "a.mp3").write_bytes(content)
    assert cause in get_rejection_reason(tmp_path / "a.mp3")


def test_missing_file_or_audio_stream_is_rejected(tmp_path):
    os.mkfifo(tmp_path / "pipe.wav")
    assert "regular file" in get_rejection_reason(tmp_path / "pipe.wav")
    assert "does not exist" in get_rejection_reason(tmp_path / "a.wav")
    assert "no audio" in get_rejection_reason(
        encode_tone(tmp_path / "a.mp4", None, audio=False, cover=True)
    )


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros((30_000, 2)), "silence"),
        (np.full(30_000, 0.01), "silence"),
        (np.append(generate_tone(), np.nan), "not finite"),
        (np.append(generate_tone(), -np.inf), "not finite"),
        (np.append(generate_tone(), 1e30), "damaged"),
        (generate_tone(0.4), "0.40 s"),
    ],
)
def test_invalid_samples_are_rejected(tmp_path, samples, cause):
    assert cause in get_rejection_reason(
        write_samples(tmp_path / "a.wav", samples, subtype="FLOAT")
    )


def test_file_over_two_hours_is_rejected_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr("genrelab.audio.iter_sections", lambda _: pytest.fail("File was scanned."))
    # Decoding would report the NaN samples instead of the duration.
    path = write_samples(tmp_path / "a.wav", np.full(99, np.nan), 8_000, "FLOAT")
    content = bytearray(path.read_bytes())
    start, size = content.index(b"data") + 8, 7_300 * 8_000 * 4
    content[start - 4 : start] = size.to_bytes(4, "little")
    path.write_bytes(content.replace(b"fact", b"JUNK"))
    os.truncate(path, start + size)
    assert "two hours" in get_rejection_reason(path)


def test_short_quiet_audio_is_accepted(tmp_path):
    quiet = generate_tone(1) * 1e-6
    np.testing.assert_array_equal(
        load_audio(write_samples(tmp_path / "a.wav", quiet, subtype="FLOAT")), quiet
    )


@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_antiphase_stereo_does_not_cancel(tmp_path, suffix):
    path = write_samples(
        tmp_path / f"a.{suffix}", np.stack([generate_tone(), -generate_tone()], axis=1)
    )
    assert_matches_tone(load_audio(path))


@pytest.mark.parametrize("name", ["-a b'\"#{x}%d", "concat:a|b", "夜の歌", os.fsdecode(b"caf\xe9")])
@pytest.mark.parametrize(("suffix", "error"), [(".flac", 1e-4), (".wav", 0)])
def test_write_and_load_round_trip_with_any_file_name(tmp_path, monkeypatch, name, suffix, error):
    monkeypatch.chdir(tmp_path)
    write_audio(name + suffix, 3 * generate_tone())
    expected = 3 * generate_tone() if suffix == ".wav" else np.clip(3 * generate_tone(), -1, 1)
    np.testing.assert_allclose(load_audio(name + suffix), expected, atol=error)


@given(
    suffix=st.sampled_from(["wav", "au", "aiff", "flac", "mp3"]),
    damage=st.dictionaries(st.integers(0, 80), st.integers(0, 255), max_size=4),
)
def test_damaged_header_gives_finite_samples_or_input_error(tmp_path_factory, suffix, damage):
    path = write_samples(tmp_path_factory.getbasetemp() / f"damaged.{suffix}", generate_tone(1))
    content = bytearray(path.read_bytes())
    for offset, byte in damage.items():
        content[offset] = byte
    path.write_bytes(content)
    try:
        assert np.isfinite(load_audio(path)).all()
    except InputError as error:
        assert error.reason
