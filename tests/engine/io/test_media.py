import struct
import zlib

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from tests.pictures import save, write_video
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.images import read_header, read_image
from tileviz.engine.io.media import read_picture


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, -1)])
def test_exif_rotation(tmp_path, suffix, orientation, turns):
    upright = np.zeros((32, 64, 3), np.uint8)
    upright[:16, :16] = 255
    exif = Image.Exif()
    exif[274] = orientation
    path = save(tmp_path / f"a.{suffix}", np.rot90(upright, turns), exif=exif)
    assert read_header(path)[:2] == (64, 32)
    assert np.abs(read_image(path).astype(int) - upright).mean() < 3


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("channels", [1, 3])
def test_ten_bits_in_sixteen_are_visible(tmp_path, suffix, channels):
    ramp = np.broadcast_to(np.arange(0, 1024, 4, dtype=np.uint16)[:, None], (8, 256, channels))
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), ramp.copy())
    assert np.abs(read_image(tmp_path / f"a.{suffix}")[0, :, 0] - np.arange(256)).max() <= 1


def test_transparency_is_white(tmp_path):
    assert read_image(save(tmp_path / "a.png", np.zeros((4, 4, 4), np.uint8))).min() == 255


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    data = bytearray(save(tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(UserError, match="past the limit"):
        read_header(tmp_path / "a.png")


def test_every_real_image_format_opens(real_data):
    dataset = open_dataset(real_data / "formats" / "images")
    assert (len(dataset.samples), dataset.problems) == (38, ())  # One file has two slices.
    pictures = {sample.id: read_picture(sample, 0, 10**8) for sample in dataset.samples}
    assert all(pictures[sample.id].shape == (sample.height, sample.width, 3) for sample in dataset.samples)
    [dim] = open_dataset(dataset.root / "16bit.cropped.tif").samples  # The others' range is far wider.
    assert read_picture(dim, 0, 10**8).std() > 20
    for turned in ("Landscape_3.jpg", "Landscape_6.jpg", "Landscape_8.jpg"):
        assert np.abs(pictures[turned].astype(int) - pictures["Landscape_1.jpg"]).mean() < 8


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "é 2.MOV"])
def test_seeks_reach_the_exact_frame(tmp_path, name):
    [sample] = open_dataset(write_video(tmp_path / name)).samples
    assert (sample.width, sample.height, sample.frames) == (64, 48, 30)
    order = np.random.default_rng(0).permutation(30).tolist()
    with av.open(str(sample.path)) as container:
        in_order = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len({frame.tobytes() for frame in in_order}) == 30
    assert all((read_picture(sample, frame, 10**6) == in_order[frame]).all() for frame in order)


def test_real_clips(real_data):
    assert {
        s.id: (s.frames, s.width, s.height) for s in open_dataset(real_data / "video" / "clips").samples
    } == {
        "bottle-detection.mp4": (1189, 640, 360),
        "car-detection.mp4": (377, 768, 432),
        "no_duration.webm": (74, 1280, 720),
        "raw-bgr24.avi": (51, 48, 48),
        "sideways movie.mov": (25, 480, 640),
    }
