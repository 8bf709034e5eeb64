"""Deep, many-banded, turned and damaged pictures, each against what was written into it."""

import os
import struct
import subprocess
import sys
import threading
import time
import tracemalloc
import zlib

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps, PngImagePlugin

from tests.pictures import save
from tileviz.engine.errors import Cancelled, UserError
from tileviz.engine.features import fingerprints
from tileviz.engine.io import images
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.images import read_header, read_image
from tileviz.engine.io.pictures import memory, pillow
from tileviz.engine.progress import Progress

#: A ramp with a bright patch, from 0 to 1.
SCENE = np.tile(np.linspace(0, 0.5, 64), (48, 1))
SCENE[4:20, 8:28] = 1
GREY = SCENE[..., None].repeat(3, axis=2)
ORANGE = GREY * (1, 0.6, 0.3)
ORIENTATION_TAG = 274
NO_DATA_TAG = 42113


def twelve_bits(shares):
    return np.rint(shares * 4095).astype(np.uint16)


def assert_shows(path, shares, within=1.5):
    header = read_header(path)
    assert (header.height, header.width) == shares.shape[:2]
    assert np.abs(read_image(path) - 255 * shares).max() <= within


def tiff(tmp_path, values, **options):
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    return tmp_path / "a.tif"


@pytest.mark.parametrize("options", [{}, {"compression": "lzw", "predictor": True}, {"tile": (16, 16)}])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("dtype", ["<u2", ">u2", "i2", "u4", "f2", "f4", "f8"])
def test_colour_tiffs_keep_their_hue(tmp_path, dtype, planar, options):
    values = (ORANGE * 2000 + 30).astype(dtype)
    if planar:
        values = np.moveaxis(values, -1, 0)
    layout = "separate" if planar else "contig"
    assert_shows(tiff(tmp_path, values, photometric="rgb", planarconfig=layout, **options), ORANGE)


@pytest.mark.parametrize(
    ("missing", "tag"),
    [(np.nan, None), (-np.inf, None), (-9999, "-9999"), (np.nan, "nan"), (np.finfo("f4").min, None)],
)
def test_missing_values_are_black_and_take_no_part_in_the_stretch(tmp_path, missing, tag):
    values = (1000 + 10 * SCENE).astype(np.float32)
    values[30:, 40:] = missing
    expected = GREY.copy()
    expected[30:, 40:] = 0
    tags = [(NO_DATA_TAG, "s", 0, tag)] if tag else []
    assert_shows(tiff(tmp_path, values, extratags=tags), expected)


def test_a_picture_of_only_missing_values_is_black(tmp_path):
    assert_shows(tiff(tmp_path, np.full((48, 64), np.nan, np.float32)), 0 * GREY)


def test_a_few_spots_on_a_flat_ground_are_seen(tmp_path):
    spots = np.zeros((48, 64, 3))
    spots[5, 5] = 1
    assert_shows(tiff(tmp_path, (1000 + 10 * spots[..., 0]).astype(np.uint16)), spots)


@pytest.mark.parametrize("layout", ["contig", "separate", None])
@pytest.mark.parametrize(("band", "colour"), [(0, (0.5, 0, 0)), (3, (0, 0.5, 0)), (4, (0, 0, 1))])
def test_each_of_five_bands_counts(tmp_path, layout, band, colour):
    values = np.full((48, 64, 5), 700, np.uint16)
    values[..., band] = twelve_bits(SCENE)
    if layout == "separate":
        values = np.moveaxis(values, -1, 0)
    assert_shows(tiff(tmp_path, values, photometric="minisblack", planarconfig=layout), GREY * colour)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(("kind", "axes"), [("imagej", "ZCYX"), ("ome", "ZCYX"), ("ome", "CZYX")])
def test_channels_as_pages_are_shown_together_from_the_first_plane(tmp_path, kind, axes, dtype):
    stack = np.zeros((2, 3, 48, 64), dtype)
    stack[0, 1] = np.rint(SCENE * 255)
    stack[0, 2] = np.rint(SCENE[::-1] * 255)
    stack[1] = 99
    if axes == "CZYX":
        stack = stack.swapaxes(0, 1)
    path = tiff(tmp_path, stack, photometric="minisblack", metadata={"axes": axes}, **{kind: True})
    assert_shows(path, np.dstack([0 * SCENE, SCENE, SCENE[::-1]]))


def test_deep_palettes_inverted_greys_and_inks(tmp_path):
    reversed_greys = np.tile(np.arange(2**16, dtype=np.uint16)[::-1], (3, 1))
    assert_shows(tiff(tmp_path, twelve_bits(SCENE), photometric="palette", colormap=reversed_greys), 1 - GREY)
    assert_shows(tiff(tmp_path, twelve_bits(SCENE), photometric="miniswhite"), 1 - GREY)
    inks = np.dstack([65535 * (1 - ORANGE), 0 * SCENE]).astype(np.uint16)
    assert_shows(tiff(tmp_path, inks, photometric="separated"), ORANGE)


def test_a_fourth_band_that_is_not_alpha_is_a_channel(tmp_path):
    values = np.dstack([twelve_bits(GREY), twelve_bits(SCENE[::-1])])
    path = tiff(tmp_path, values, photometric="rgb", extrasamples=["unspecified"])
    assert_shows(path, np.dstack([SCENE, SCENE, SCENE[::-1]]))


@pytest.mark.parametrize(
    "options", [{"compression": "jpeg2000"}, {"compression": "webp"}, {"bigtiff": True, "byteorder": ">"}]
)
def test_eight_bit_tiffs_that_pillow_does_not_know(tmp_path, options):
    assert_shows(tiff(tmp_path, np.rint(255 * ORANGE).astype(np.uint8), **options), ORANGE)


def test_a_tiff_that_is_cut_short_is_refused_from_its_header(tmp_path):
    path = tiff(tmp_path, twelve_bits(SCENE))
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(UserError, match="cut short"):
        read_header(path)


@pytest.mark.parametrize("opaque", [4095, 65535])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_deep_colour_with_alpha_is_stretched_and_laid_over_white(tmp_path, suffix, opaque):
    rgba = np.dstack([twelve_bits(ORANGE), np.full((48, 64), opaque, np.uint16)])
    rgba[30:, 40:] = (60000, 0, 0, 0)
    expected = ORANGE.copy()
    expected[30:, 40:] = 1
    imagecodecs.imwrite(tmp_path / "a.png", rgba)
    tiff(tmp_path, rgba, photometric="rgb", extrasamples=["unassalpha"])
    assert_shows(tmp_path / f"a.{suffix}", expected)


def test_the_other_deep_formats_are_stretched(tmp_path):
    cv2.imwrite(str(tmp_path / "a.ppm"), twelve_bits(ORANGE)[..., ::-1])
    assert_shows(tmp_path / "a.ppm", ORANGE)
    imagecodecs.imwrite(tmp_path / "a.png", np.dstack([twelve_bits(SCENE), np.full((48, 64), 65535, "u2")]))
    assert_shows(tmp_path / "a.png", GREY)
    dim = twelve_bits(ORANGE / 16)
    (tmp_path / "a.avif").write_bytes(imagecodecs.avif_encode(dim, level=100, bitspersample=10, speed=10))
    assert_shows(tmp_path / "a.avif", ORANGE, within=4)
    heif = pillow_heif.from_bytes("RGB;16", (64, 48), (4 * twelve_bits(ORANGE)).tobytes())
    heif.save(tmp_path / "a.heic", quality=-1, chroma=444)
    assert_shows(tmp_path / "a.heic", ORANGE, within=4)


def with_late_chunk(path, name, data):
    """Put a chunk after a PNG's pixels."""
    png = path.read_bytes()
    chunk = struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    path.write_bytes(png[:-12] + chunk + png[-12:])
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
def test_size_and_pixels_follow_an_orientation_wherever_it_is_stated(tmp_path, orientation):
    stored = np.rint(255 * GREY).astype(np.uint8)
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    xmp = f'<x:xmpmeta><rdf:Description tiff:Orientation="{orientation}"/></x:xmpmeta>'.encode()
    profile = PngImagePlugin.PngInfo()
    profile.add_text("Raw profile type exif", f"\nexif\n{len(exif.tobytes())}\n{exif.tobytes().hex()}\n")
    bare_exif = exif.tobytes().removeprefix(b"Exif\0\0")
    cv2.imwrite(str(tmp_path / "deep.png"), twelve_bits(GREY))
    paths = [
        save(tmp_path / "exif.png", stored, exif=exif),
        save(tmp_path / "exif.tif", stored, exif=exif, compression="tiff_lzw"),
        save(tmp_path / "xmp.jpg", stored, xmp=xmp, quality=100),
        save(tmp_path / "xmp.webp", stored, xmp=xmp, lossless=True),
        save(tmp_path / "xmp.tif", stored, tiffinfo={700: xmp}),
        save(tmp_path / "profile.png", stored, pnginfo=profile),
        with_late_chunk(save(tmp_path / "late.png", stored), b"eXIf", bare_exif),
        with_late_chunk(tmp_path / "deep.png", b"eXIf", bare_exif),
        tiff(tmp_path, twelve_bits(SCENE), extratags=[(ORIENTATION_TAG, "H", 1, orientation)]),
    ]
    with Image.open(tmp_path / "exif.png") as image:
        expected = np.asarray(ImageOps.exif_transpose(image)) / 255
    for path in paths:
        assert_shows(path, expected, within=3)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize("exif", [b"garbage, and no header", b"II*\0\x08\0\0\0\xff\xff\x12\x01", b"MM"])
def test_damaged_exif_costs_no_picture(tmp_path, suffix, exif):
    stored = np.rint(255 * GREY).astype(np.uint8)
    path = save(tmp_path / f"a.{suffix}", stored, exif=b"Exif\0\0" + exif, quality=100, lossless=True)
    assert_shows(path, GREY, within=3)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "LA", "1"])
def test_a_picture_of_several_strips_is_as_pillow_converts_it(tmp_path, monkeypatch, mode):
    monkeypatch.setattr(memory, "_STRIP_PIXELS", 500)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (47, 61, 4), np.uint8))
    noise.convert(mode).save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        expected = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    assert np.array_equal(read_image(tmp_path / "a.png"), expected.convert("RGB"))


def test_stretching_makes_no_whole_copy_in_floats(tmp_path):
    path = tiff(tmp_path, np.arange(4000 * 4000).astype(np.uint16).reshape(4000, 4000))
    tracemalloc.start()
    read_image(path, 10_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 7 * 4000 * 4000  # The values take 2 bytes a pixel, the result 3, and floats would take 4.


def test_threads_decode_no_more_pixels_at_once_than_the_budget(tmp_path, monkeypatch):
    path = save(tmp_path / "a.png", np.zeros((100, 100, 3), np.uint8))
    monkeypatch.setattr(images, "DECODING", memory.Budget(2 * 7 * 100 * 100))
    decoding = []
    counts = []

    def slowly(image, decode=pillow.plain_rgb):
        decoding.append(image)
        time.sleep(0.03)
        counts.append(len(decoding))
        decoding.pop()
        return decode(image)

    monkeypatch.setattr(pillow, "plain_rgb", slowly)
    threads = [threading.Thread(target=read_image, args=[path]) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(counts) == 8
    assert max(counts) == 2


def test_waiting_for_the_budget_can_be_cancelled(tmp_path):
    path = save(tmp_path / "a.png")
    progress = Progress()
    progress.cancel()
    with memory.DECODING.reserved(10**12), pytest.raises(Cancelled):
        read_image(path, progress=progress)
    assert read_image(path).size


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
@pytest.mark.parametrize("name", ["pipe.jpg", "pipe.json", "pipe.mp4", "pipe.csv"])
def test_a_named_pipe_is_skipped(tmp_path, name):
    save(tmp_path / "a.png")
    os.mkfifo(tmp_path / name)
    dataset = open_dataset(tmp_path)
    assert [sample.id for sample in dataset.samples] == ["a.png"]
    assert dataset.problems == ((str(tmp_path / name), "not a regular file"),)
    for read in (open_dataset, read_header, read_image):
        with pytest.raises(UserError, match="not a regular file"):
            read(tmp_path / name)


def test_cache_keys_change_with_the_way_files_are_decoded(tmp_path, monkeypatch):
    [sample] = open_dataset(save(tmp_path / "a.png")).samples
    before = fingerprints.fingerprint(sample)
    monkeypatch.setattr(fingerprints, "DECODING_REVISION", fingerprints.DECODING_REVISION + 1)
    assert fingerprints.fingerprint(sample) != before


HOST = """
import pathlib, sys, warnings
import av, cv2, numba, pillow_heif, scipy.sparse, sklearn.cluster, tifffile
from PIL import Image

Image.init()
Image.MAX_IMAGE_PIXELS = 100  # The host's guard is not ours.
def settings():
    options = {name: repr(value) for name, value in vars(pillow_heif.options).items() if name.isupper()}
    registered = sorted(Image.OPEN), sorted(Image.SAVE), sorted(Image.EXTENSION)
    return Image.MAX_IMAGE_PIXELS, registered, options, list(warnings.filters), numba.config.CACHE_DIR
before = settings()

from tileviz import WordExtractor
files = sorted(pathlib.Path(sys.argv[1]).glob("a.*"))
assert len(WordExtractor(n_words=8).fit(files).transform(files)) == 4
assert settings() == before, (before, settings())
assert "HEIF" not in Image.OPEN
"""


def test_a_program_that_uses_tileviz_keeps_its_own_settings(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    for suffix in ("jpg", "png", "tif"):
        save(tmp_path / f"a.{suffix}", pixels)
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(tmp_path / "a.heic")
    result = subprocess.run([sys.executable, "-c", HOST, tmp_path], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_our_limit_holds_past_pillows_own(tmp_path):
    side = 15_000  # 225 million pixels, which Pillow alone refuses.
    png = bytearray(save(tmp_path / "a.png").read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    assert read_header(tmp_path / "a.png")[:2] == (side, side)
