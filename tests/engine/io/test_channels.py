"""Stored values, channels, their shared ranges and the pixel size, each against what was written."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from tileviz.engine.features.fingerprints import fingerprint
from tileviz.engine.io import levels
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.media import read_picture, read_stored
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import add_samples
from tileviz.engine.project.file import load_project, save_project

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def noise(*shape, seed=0, dtype=np.uint16):
    return np.random.default_rng(seed).integers(100, 140, shape).astype(dtype)


def write(path, values, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, values, **options)
    return path


def only(path):
    [sample] = open_dataset(path).samples
    return sample


def shown(sample, ignored=()):
    return read_picture(sample, 0, 10**7, ignored=ignored)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("count", [2, 4, 5])
def test_every_channel_of_an_array_is_kept_and_counts(tmp_path, count, dtype):
    values = noise(count, 30, 40, dtype=dtype)
    for channel in range(count):
        values[channel, 4 * channel : 4 * channel + 4] = 250
    sample = only(write(tmp_path / "a.tif", values))
    picture = read_stored(sample)
    assert picture.alpha is None and picture.pixels.dtype == dtype and len(sample.channels) == count
    assert np.array_equal(picture.pixels, np.moveaxis(values, 0, -1))
    rows = shown(sample).sum(axis=2).mean(axis=1)
    assert (rows[: 4 * count] > rows[-1] + 50).all()


def test_a_last_band_is_alpha_only_if_it_is_somewhere_opaque(tmp_path):
    values = noise(30, 40, 4)
    assert len(only(write(tmp_path / "data.tif", values)).channels) == 4
    values[..., 3] = 65535
    assert only(write(tmp_path / "alpha.tif", values)).channels == ("Red", "Green", "Blue")


def test_an_ordinary_picture_has_no_levels_and_no_pixel_size(tmp_path):
    rgb = noise(30, 40, 3, dtype=np.uint8)
    Image.fromarray(rgb).save(tmp_path / "a.tif", dpi=(300, 300))
    sample = only(tmp_path)
    assert (sample.channels, sample.levels, sample.pixel_size) == ((), None, None)
    assert np.array_equal(read_stored(sample).pixels, rgb)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize(
    "options",
    [
        {"ome": True, "metadata": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}},
        {"ome": True, "metadata": {"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm"}},
        {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "um"}},
        {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "\\u00B5m"}},
        {"imagej": True, "resolution": (4000, 4000), "metadata": {"unit": "mm"}},
    ],
)
def test_the_pixel_size_is_in_micrometres(tmp_path, options, dtype):
    assert only(write(tmp_path / "a.tif", noise(30, 40, dtype=dtype), **options)).pixel_size == 0.25


def test_an_empty_field_stays_dark_and_a_sparse_object_is_not_clipped(tmp_path):
    full = noise(400, 400)
    full[200:203, 210:213] = 3000
    full[50, 50] = 65535  # A hot pixel.
    write(tmp_path / "empty.tif", noise(400, 400, seed=1))
    write(tmp_path / "full.tif", full)
    empty, full = open_dataset(tmp_path).samples
    assert empty.levels is full.levels and full.levels.ranges() == ((100, 3000),)
    assert shown(empty).max() <= 4 and shown(full)[201, 211, 0] == 255


def test_dust_in_one_picture_does_not_flatten_the_others(tmp_path):
    for number in range(10):
        values = noise(60, 60, seed=number)
        values[10:20, 10:20] = 65535 if number == 3 else 1100
        write(tmp_path / f"{number}.tif", values)
    assert open_dataset(tmp_path).samples[0].levels.ranges() == ((100, 2100),)


def test_a_dim_channel_of_three_has_its_own_range(tmp_path):
    values = noise(3, 30, 40) * np.array([1, 20, 300], np.uint16)[:, None, None]
    assert (shown(only(write(tmp_path / "a.tif", values))).std(axis=(0, 1)) > 60).all()


def test_the_range_owes_nothing_to_ignored_areas_of_any_picture(tmp_path):
    area = (0.53, 0.1, 0.97, 0.31)
    found = []
    for brightness in (0, 60_000):
        stamped = noise(100, 100)
        stamped[10:31, 53:97] = brightness
        write(tmp_path / f"{brightness}/a.tif", noise(100, 100, seed=1))
        write(tmp_path / f"{brightness}/b.tif", stamped)
        found.append(open_dataset(tmp_path / str(brightness)).samples[0])
    assert not np.array_equal(*map(shown, found))
    assert np.array_equal(*(shown(sample, (area,)) for sample in found))
    assert fingerprint(found[0]) != fingerprint(replace(found[0], levels=found[1].levels))


def test_the_range_comes_from_a_few_pictures_of_every_class(tmp_path, monkeypatch):
    for number in range(60):
        write(tmp_path / f"dim/{number}.tif", noise(24, 24))
    for number in range(2):
        write(tmp_path / f"rare/{number}.tif", 8 * noise(24, 24))
    read = []
    monkeypatch.setattr(levels, "read_stored", lambda sample, *_: read.append(sample) or read_stored(sample))
    [(_, high)] = open_dataset(tmp_path).samples[0].levels.ranges()
    assert high > 1000 and len(read) <= 24


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("f{0}_ch0{1}.tif", np.uint8), ("f{0}-ch{1}sk1.tiff", np.uint16), ("C{1}-f{0}.tif", np.uint16)],
)
def test_the_files_of_a_fields_channels_are_one_sample(tmp_path, name, dtype):
    values = noise(3, 2, 30, 40, dtype=dtype)
    for field, channel in np.ndindex(3, 2):
        write(tmp_path / name.format(field, channel), values[field, channel])
    dataset = open_dataset(tmp_path)
    assert [
        np.moveaxis(read_stored(each).pixels, -1, 0).tolist() for each in dataset.samples
    ] == values.tolist()
    assert not dataset.reading.unused and not dataset.reading.doubts
    (tmp_path / name.format(2, 1)).unlink()
    assert "missing for 1 field" in open_dataset(tmp_path).reading.doubts[0]


@pytest.mark.parametrize("mask", ["f{}.png", "f{}_ch01.png"])
def test_a_field_takes_the_label_image_of_its_name_or_of_any_channel(tmp_path, mask):
    (tmp_path / "masks").mkdir()
    for field in range(3):
        for channel in range(2):
            write(tmp_path / f"images/f{field}_ch0{channel}.tif", noise(30, 40))
        Image.fromarray(np.tri(30, 40, dtype=np.uint8) * 255).save(tmp_path / "masks" / mask.format(field))
    samples = open_dataset(tmp_path).samples
    assert [(len(each.channels), len(each.label_images), each.split) for each in samples] == [
        (2, 1, None)
    ] * 3
    assert only(tmp_path / "images/f1_ch01.tif").channels == ("ch00", "ch01")


def test_photographs_with_such_names_stay_apart(tmp_path):
    for number in range(2):
        Image.fromarray(noise(30, 40, 3, dtype=np.uint8)).save(tmp_path / f"book_ch0{number}.png")
    assert len(open_dataset(tmp_path).samples) == 2


def test_a_project_keeps_all_this_and_an_older_one_gets_it(tmp_path):
    options = {
        "ome": True,
        "metadata": {"axes": "CYX", "PhysicalSizeX": 0.5, "Channel": {"Name": ["a", "b"]}},
    }
    write(tmp_path / "data/one.tif", noise(2, 30, 40), **options)
    document = Document.new(open_dataset(tmp_path / "data"))
    [sample] = document.dataset.samples
    assert (sample.channels, sample.pixel_size) == (("a", "b"), 0.5)
    save_project(document, tmp_path / "new.tileviz")
    with (
        zipfile.ZipFile(tmp_path / "new.tileviz") as new,
        zipfile.ZipFile(tmp_path / "old.tileviz", "w") as old,
    ):
        for member in ("project.json", "samples.jsonl"):
            record = json.loads(new.read(member))
            kept = {name: record[name] for name in record.keys() - {"levels", "channels", "pixel_size"}}
            old.writestr(member, json.dumps(kept))
    for name in ("new", "old"):
        assert load_project(tmp_path / f"{name}.tileviz").dataset.samples == (sample,)


def test_added_pictures_take_the_range_of_the_dataset(tmp_path):
    document = Document.new(open_dataset(write(tmp_path / "a.tif", 9 * noise(30, 40))))
    added = add_samples(document, [open_dataset(write(tmp_path / "b.tif", noise(30, 40)))])
    old, new = added.dataset.samples
    assert new.levels is old.levels


@pytest.mark.parametrize(
    "options",
    [
        {"ome": True, "metadata": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5}},
        {"imagej": True, "resolution": (4, 2), "metadata": {"unit": "um"}},
    ],
)
def test_oblong_pixels_get_no_size(tmp_path, options):
    assert only(write(tmp_path / "a.tif", noise(30, 40), **options)).pixel_size is None


@pytest.mark.parametrize(("ome", "channels"), [(True, 2), (True, 1), (False, 1)])
def test_every_series_of_one_form_is_a_slice_and_a_preview_is_not(tmp_path, ome, channels):
    fields = noise(3, channels, 30, 40)
    with tifffile.TiffWriter(tmp_path / "a.tif", ome=ome) as writer:
        for field in fields:
            writer.write(field.squeeze(), metadata={"axes": "CYX"[channels == 1 :]})
        writer.write(noise(6, 8))
    read = [read_stored(sample).pixels for sample in open_dataset(tmp_path).samples]
    assert np.array_equal(read, np.moveaxis(fields, 1, -1))


@pytest.mark.parametrize(
    ("pattern", "channels"),
    [("plate1_{}.tif", 1), ("{}-s1.tif", 1), ("plate1_{}_w{}.tif", 2), ("plate1_{}_c{}.tif", 2)],
)
def test_row_c_of_a_plate_is_no_set_of_channels(tmp_path, pattern, channels):
    for well in ("B1", "B2", "C1", "C2", "D1"):
        for channel in range(channels):
            write(tmp_path / pattern.format(well, channel + 1), noise(30, 40))
    assert [len(sample.channels) for sample in open_dataset(tmp_path).samples] == [channels] * 5
