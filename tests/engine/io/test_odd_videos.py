"""Videos as recorders, cutters and phones leave them."""

import os
import struct

import av
import numpy as np
import pytest

from tests.recordings import encode
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.video import reader as reader_module
from tileviz.engine.io.video import survey
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.writer import writing_movie


def numbered(numbers, width=64, height=48):
    """Frames whose eight bars spell their number in binary."""
    for number in numbers:
        bits = (number >> np.arange(8)) & 1
        row = (255 * bits).astype(np.uint8).repeat(width // 8)
        yield np.ascontiguousarray(np.broadcast_to(row[:, None], (height, width, 3)))


def number_of(pixels):
    bar = pixels.shape[1] // 8
    bits = pixels[len(pixels) // 2, bar // 2 :: bar, 0] > 128
    return int(bits @ 2 ** np.arange(8))


def assert_frames(path, numbers):
    dataset = open_dataset(path)
    assert ([sample.frames for sample in dataset.samples], dataset.problems) == ([len(numbers)], ())
    order = np.random.default_rng(0).permutation(len(numbers)).tolist()[:60]
    with Reader(path) as reader:
        found = [number_of(reader.read(place)) for place in order]
    assert found == [numbers[place] for place in order]


def remux(source, target, change):
    """Copy a video's packets, as `change` alters their list."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in change([packet for packet in old.demux(video=0) if packet.size]):
            packet.stream = stream
            new.mux(packet)
    return target


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.ts", "libx264"),
        ("a.m2ts", "libx264"),
        ("a.h264", "libx264"),
        ("a.hevc", "libx265"),
        ("a.m2v", "mpeg2video"),
        ("a.mpg", "mpeg2video"),
        ("a.mpg", "mpeg1video"),
        ("a.avi", "mpeg4"),
    ],
)
def test_streams_are_counted_and_sought_exactly(tmp_path, name, codec):
    path = encode(tmp_path / name, numbered(range(130)), codec=codec, g="12", bf="2")
    assert_frames(path, range(130))
    assert Reader(path).timing.rate == pytest.approx(30, rel=0.01)


def test_recordings_that_were_joined_have_all_their_frames(tmp_path):
    parts = [encode(tmp_path / f"{first}.mts", numbered(range(first, first + 30))) for first in (0, 30)]
    (tmp_path / "joined.mts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_frames(tmp_path / "joined.mts", range(60))


@pytest.mark.parametrize("suffix", ["mkv", "ts"])
@pytest.mark.parametrize("count", [50, 150])
def test_a_recording_that_was_cut_starts_at_its_first_whole_frame(tmp_path, suffix, count):
    options = {"x264-params": "open-gop=1:keyint=12:scenecut=0:b-adapt=0:bframes=4"}
    whole = encode(tmp_path / f"whole.{suffix}", numbered(range(count)), **options)
    cut = remux(whole, tmp_path / f"cut.{suffix}", lambda packets: packets[5:])
    with av.open(str(cut)) as container:
        numbers = [number_of(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
    assert len(numbers) < count - 5
    assert_frames(cut, numbers)


def test_packets_that_are_only_referred_to_are_no_frames(tmp_path):
    def with_hidden_copies(packets):
        for place, packet in enumerate(packets):
            if place and packet.is_keyframe:
                data = bytes(packet)
                hidden = av.Packet(bytes([data[0] & ~0x10]) + data[1:])
                hidden.time_base = packet.time_base
                hidden.pts = hidden.dts = packet.pts - 1
                yield hidden
            yield packet

    plain = encode(tmp_path / "plain.webm", numbered(range(40)), codec="libvpx", g="12")
    assert_frames(remux(plain, tmp_path / "a.webm", with_hidden_copies), range(40))


def test_every_frame_has_the_size_of_the_first(tmp_path):
    wide = encode(tmp_path / "wide.mts", numbered(range(20)))
    tall = encode(tmp_path / "tall.mts", numbered(range(20, 40), 48, 96))
    (tmp_path / "a.mts").write_bytes(wide.read_bytes() + tall.read_bytes())
    assert_frames(tmp_path / "a.mts", range(40))
    with Reader(tmp_path / "a.mts") as reader:
        assert {reader.read(number).shape for number in (39, 0, 25)} == {(48, 64, 3)}


def test_odd_tags_open_and_an_unknown_codec_costs_only_its_file(tmp_path):
    plain = encode(tmp_path / "plain.avi", numbered(range(5)), codec="mpeg4").read_bytes()
    assert b"Lavf" in plain
    (tmp_path / "latin1.avi").write_bytes(plain.replace(b"Lavf", b"Caf\xe9"))
    (tmp_path / "unknown.avi").write_bytes(plain.replace(b"FMP4", b"QQQQ"))
    dataset = open_dataset(tmp_path)
    assert [sample.id for sample in dataset.samples] == ["latin1.avi", "plain.avi"]
    [problem] = dataset.problems
    assert problem.path.endswith("unknown.avi") and "codec" in problem.reason


@pytest.mark.parametrize("error", [IndexError, AttributeError, MemoryError])
def test_whatever_a_decoder_raises_is_blamed_on_its_file(tmp_path, monkeypatch, error):
    path = encode(tmp_path / "a.mp4", numbered(range(5)))

    def failing(stream, source):
        raise error("no luck")
        yield

    monkeypatch.setattr(reader_module, "decoded", failing)
    with Reader(path) as reader, pytest.raises(UserError, match=r"frame 4 cannot be shown \(no luck\)"):
        reader.read(3)
    monkeypatch.setattr(survey, "decoded", failing)
    os.utime(path, (0, 0))
    with pytest.raises(UserError, match=r"not a readable video \(no luck\)"):
        Reader(path)


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((-1, 0, 0, -1), lambda pixels: np.rot90(pixels, 2)),
        ((0, 1, -1, 0), lambda pixels: np.rot90(pixels, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((0, 1, 1, 0), lambda pixels: pixels.swapaxes(0, 1)),
        ((0, -1, -1, 0), lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1)),
    ],
)
def test_display_matrices_turn_and_mirror(tmp_path, matrix, shown):
    plain = encode(tmp_path / "plain.mp4", [np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)])

    def packed(a, b, c, d):
        return struct.pack(">9i", a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30)

    before, _, after = plain.read_bytes().rpartition(packed(1, 0, 0, 1))  # The track's, not the movie's.
    (tmp_path / "a.mp4").write_bytes(before + packed(*matrix) + after)
    assert np.array_equal(Reader(tmp_path / "a.mp4").read(0), shown(Reader(plain).read(0)))


@pytest.mark.parametrize(
    ("transfer", "signal", "expected"),
    [
        # The red and the white of ITU-R BT.2111's colour bars, and BT.2408's grey card, in 10 bits.
        ("smpte2084", (531, 351, 256), (255, 0, 0)),
        ("smpte2084", (573, 573, 573), (255, 255, 255)),
        ("smpte2084", (397, 397, 397), (100, 100, 100)),
        ("arib-std-b67", (721, 721, 721), (255, 255, 255)),
        ("arib-std-b67", (397, 397, 397), (100, 100, 100)),
    ],
)
def test_hdr_is_shown_in_ordinary_colours(tmp_path, transfer, signal, expected):
    red, green, blue = (np.array(signal) - 64) / 876
    luma = 0.2627 * red + 0.678 * green + 0.0593 * blue
    levels = (64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746)
    frame = av.VideoFrame(64, 48, "yuv420p10le")
    for plane, level in zip(frame.planes, levels, strict=True):
        plane.update(np.full(plane.buffer_size // 2, round(level), "<u2").tobytes())
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        colours = {"colorspace": "bt2020nc", "color_primaries": "bt2020", "color_trc": transfer}
        stream = container.add_stream("libx264", 25, {"crf": "1", **colours})
        stream.codec_context.width = 64
        stream.codec_context.height = 48
        stream.codec_context.pix_fmt = "yuv420p10le"
        container.mux(stream.encode(frame) + stream.encode())
    with Reader(tmp_path / "a.mp4") as reader:
        assert reader.read(0)[24, 32].tolist() == pytest.approx(expected, abs=20)  # Highlights need room.
        assert reader.read(0, form="gray").shape == (48, 64)


def test_a_written_mp4_is_converted_by_the_matrix_that_it_states(tmp_path):
    with writing_movie(tmp_path / "a.mp4", 10) as add:
        add(np.full((32, 48, 3), (0, 255, 0), np.uint8), 0)
    with av.open(str(tmp_path / "a.mp4")) as container:
        [frame] = container.decode(video=0)
    bt709 = limited_range = 1
    assert (frame.colorspace, frame.color_range) == (bt709, limited_range)
    luma = bytes(frame.planes[0])[0]
    assert luma == pytest.approx(16 + 219 * 0.7152, abs=2)  # By BT.601 it would be 145.
