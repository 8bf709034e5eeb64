"""Stacks: a sample for each slice, with its own labels, kept together in splits, projects and exports."""

import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

from tileviz.cli.main import main
from tileviz.engine.dataset.model import UNLISTED, Paint
from tileviz.engine.dataset.splits import folds, random_split, training
from tileviz.engine.io.datasets.opening import open_dataset, open_files
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.io.media import read_stored
from tileviz.engine.io.writers.own_labels import FORMATS, left_out, write_labels
from tileviz.engine.progress import QUIET
from tileviz.engine.project import edits
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_document

HEIGHT, WIDTH = 64, 96
STROKE = Paint("cell", ((9, 9),), 2)


def masks_of(slices):
    """The first slice is empty, and each later one has a wider block."""
    masks = np.zeros((slices, HEIGHT, WIDTH), np.uint8)
    for number in range(1, slices):
        masks[number, 16:48, 8 : 24 + 5 * number] = 255
    return masks


def pictures_of(masks, seed=0):
    noise = np.random.default_rng(seed).integers(0, 200, masks.shape)
    stripes = 3000 * (np.arange(WIDTH) // 3 % 2)
    return (500 + noise + (masks > 0) * (1000 + stripes)).astype(np.uint16)


def save(path, array, axes="ZYX", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, array, **(options or {"imagej": True, "metadata": {"axes": axes}}))


def write_stacks(root, slices=4, names=("v0", "v1")):
    masks = masks_of(slices)
    for seed, name in enumerate(names):
        save(root / "images" / f"{name}.tif", pictures_of(masks, seed))
        save(root / "masks" / f"{name}.tif", masks)
    return masks


def labelled_pixels(sample):
    return sum(rasterise(sample, (WIDTH, HEIGHT)).classes.values(), np.zeros((HEIGHT, WIDTH))) > 0.5


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((6,), {"metadata": None}),
        ((6,), {"ome": True, "metadata": {"axes": "TYX"}}),
        ((6, 3), {"imagej": True, "metadata": {"axes": "ZCYX"}}),
        ((2, 3, 2), {"ome": True, "metadata": {"axes": "TZCYX"}}),
    ],
)
def test_each_slice_is_a_sample_with_its_own_pixels(tmp_path, shape, options):
    values = np.random.default_rng(0).integers(0, 4000, (*shape, HEIGHT, WIDTH), np.uint16)
    save(tmp_path / "stack.tif", values, **options)
    samples = open_dataset(tmp_path).samples
    assert [sample.slice for sample in samples] == [(number, 6) for number in range(6)]
    for sample, channels in zip(samples, values.reshape(6, -1, HEIGHT, WIDTH), strict=True):
        assert (read_stored(sample).pixels == np.moveaxis(channels, 0, -1)).all()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("slices", [2, 3, 4, 7])
@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"bigtiff": False}])
def test_each_slice_gets_its_own_labels_however_their_axis_is_named(tmp_path, slices, options):
    masks = write_stacks(tmp_path, slices, names=["v0"])
    save(tmp_path / "masks" / "v0.tif", masks, **options)
    dataset = open_dataset(tmp_path)
    assert not dataset.problems
    assert np.array_equal([labelled_pixels(sample) for sample in dataset.samples], masks > 0)


def test_stacks_with_a_file_for_each_channel_get_their_labels(tmp_path):
    masks = masks_of(4)
    for channel in range(2):
        save(tmp_path / "images" / f"v0_ch0{channel}.tif", pictures_of(masks, channel))
    save(tmp_path / "masks" / "v0.tif", masks)
    samples = open_dataset(tmp_path).samples
    assert np.array_equal([labelled_pixels(sample) for sample in samples], masks > 0)
    assert (read_stored(samples[2]).pixels[..., 1] == pictures_of(masks, 1)[2]).all()


def test_labels_that_do_not_tally_with_the_slices_are_reported(tmp_path):
    masks = write_stacks(tmp_path)
    save(tmp_path / "masks" / "v0.tif", masks[:3])
    save(tmp_path / "masks" / "v1.tif", masks[2], axes="YX")
    dataset = open_dataset(tmp_path)
    assert "it has 3 slices, but its picture has 4" in dataset.problems[0].reason
    assert "were put on the first slice" in dataset.reading.doubts[0]
    assert [sample.name for sample in training(dataset.samples)] == ["images/v1.tif, slice 1"]


def test_info_counts_the_labels_of_every_slice(tmp_path, capsys):
    masks = write_stacks(tmp_path)
    main(["info", str(tmp_path), "--json"])
    samples = json.loads(capsys.readouterr().out)["samples"]
    counted = [(sample["frame"], sum(sample["areas"].values())) for sample in samples]
    assert counted == 2 * list(enumerate(np.count_nonzero(masks, axis=(1, 2))))


def test_a_stack_stays_whole_in_folds_and_splits(tmp_path):
    write_stacks(tmp_path, names="abcd")
    samples = open_dataset(tmp_path).samples
    numbers = folds(samples, 2)
    assert len(set(numbers)) == 2
    assert len({(sample.path, number) for sample, number in zip(samples, numbers, strict=True)}) == 4
    assert [len(side) for side in random_split(samples, 0)] == [8, 8]


def test_painting_a_held_out_slice_takes_its_whole_stack_into_training(tmp_path):
    write_stacks(tmp_path / "train")
    write_stacks(tmp_path / "val")
    document = open_document(tmp_path)
    painted = edits.teach(document, document.dataset.samples[-2].id, {"paint": (STROKE,)})
    assert [sample.split for sample in painted.dataset.samples] == 8 * ["train"] + 4 * ["val"] + 4 * ["train"]


def test_an_added_stack_brings_every_slice_in_a_group_of_its_own(tmp_path):
    write_stacks(tmp_path / "a", names=["v0"])
    write_stacks(tmp_path / "b", names=["v0"])
    document = open_document(tmp_path / "a" / "images" / "v0.tif")
    added = edits.add_samples(document, [open_files([tmp_path / "b" / "images" / "v0.tif"])]).dataset
    assert (len(added.by_id), len({sample.group for sample in added.samples})) == (8, 2)


def test_a_project_keeps_each_slice_and_follows_its_edited_labels(tmp_path):
    masks = write_stacks(tmp_path / "data")
    document = open_document(tmp_path / "data")
    document = edits.teach(document, document.dataset.samples[2].id, {"paint": (STROKE,)})
    save_project(document, tmp_path / "work.tileviz")
    assert load_project(tmp_path / "work.tileviz").dataset.samples == document.dataset.samples

    save(tmp_path / "data" / "masks" / "v1.tif", masks[::-1])
    edited = load_project(tmp_path / "work.tileviz").dataset.samples[4:]
    assert np.array_equal([labelled_pixels(sample) for sample in edited], masks[::-1] > 0)


def test_a_project_of_first_slices_keeps_its_work_and_gains_the_others(tmp_path):
    save(tmp_path / "data" / "v0.tif", pictures_of(masks_of(4)))
    document = open_document(tmp_path / "data")
    first = replace(document.sample, slice=None, group=None, paint=(STROKE,))
    save_project(replace(document, dataset=replace(document.dataset, samples=(first,))), tmp_path / "new.zip")
    with zipfile.ZipFile(tmp_path / "new.zip") as new, zipfile.ZipFile(tmp_path / "old.tileviz", "w") as old:
        old.writestr("project.json", json.dumps(json.loads(new.read("project.json")) | {"version": 3}))
        old.writestr("samples.jsonl", new.read("samples.jsonl"))
    samples = load_project(tmp_path / "old.tileviz").dataset.samples
    assert (samples[0].id, samples[0].paint) == ("v0.tif", (STROKE,))
    assert [(sample.paint, sample.split) for sample in samples[1:]] == 3 * [((), UNLISTED)]


@pytest.mark.parametrize("in_place", [False, True])
def test_exported_label_images_open_on_the_same_slices(tmp_path, in_place):
    masks = write_stacks(tmp_path / "data", names=["v0"])
    dataset = open_dataset(tmp_path / "data")
    folder = tmp_path / ("data" if in_place else "out")
    write_labels(FORMATS["labels"], dataset, dataset.samples, folder, QUIET)
    (tmp_path / "data" / "masks" / "v0.tif").unlink()
    assert np.array_equal([labelled_pixels(sample) for sample in open_dataset(folder).samples], masks > 0)


def test_yolo_gets_a_picture_of_each_slice_and_coco_says_that_it_cannot_name_one(tmp_path):
    write_stacks(tmp_path / "data")
    dataset = open_dataset(tmp_path / "data")
    write_labels(FORMATS["yolo"], dataset, dataset.samples, tmp_path / "out", QUIET)
    pictures = sorted((tmp_path / "out").glob("images/*/*.png"))
    assert len({picture.read_bytes() for picture in pictures}) == 8
    assert len({(picture.parent, picture.name[:2]) for picture in pictures}) == 2
    assert "the labels of stacks" in left_out(FORMATS["coco"], dataset.samples)


def test_every_slice_is_measured_and_gets_a_label_image(tmp_path):
    masks = write_stacks(tmp_path / "data", slices=10, names=["v0"])
    save(tmp_path / "new.tif", pictures_of(masks, seed=5))
    data, new, out = (str(tmp_path / name) for name in ("data", "new.tif", "out"))
    main(["decompose", data, new, "--features", "sift", "--words", "32", "--out", out, "--formats", "labels"])
    with (tmp_path / "out" / "shares.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert [(row["picture"], int(row["frame"])) for row in rows] == [(new, number) for number in range(10)]
    found = [np.asarray(Image.open(f"{out}/new-frame{number}-labels.png")) > 0 for number in range(10)]
    assert [int(row["foreground area"]) for row in rows] == [image.sum() for image in found]
    assert np.corrcoef([image.sum() for image in found], masks.sum(axis=(1, 2)))[0, 1] > 0.9
