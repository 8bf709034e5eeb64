"""An exported dataset opens again as the same one, with its pictures exact, and harms no other file."""

import errno
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image, ImageOps
from pycocotools.coco import COCO

from tests.annotated import write_dataset
from tests.pictures import save
from tileviz.engine.analysis.cleaning.run import Choices, Source, export_dataset
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Box, Event
from tileviz.engine.errors import Cancelled, UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.io.media import read_stored
from tileviz.engine.io.writers.layouts import LAYOUTS
from tileviz.engine.progress import QUIET, Progress

CLASSES = [
    *("cat", "Cat", "../../up", "a/b", "a_b", "=1+1", "-1", "été, <b>&", "x;y", "CON", ".hidden", "images"),
    *("train", "NA", "day1", "unlabelled", "1.0", "7", "[a]", "dog", "big dog"),
]
FILES = "x/a.png y/a.png y/A.jpg y/a-2.png x/=b.png x/c.d.png z/é.jpg z/g.bmp"
CORNER = (0.75, 0.0, 1.0, 0.25)


def export(dataset, folder, kind, blanked=(), progress=QUIET):
    source = Source(dataset, Inputs(dataset, ignored=blanked))
    return export_dataset(source, Choices(kind, blank=bool(blanked)), folder, progress)


def with_fields(dataset, **fields):
    samples = [
        replace(sample, **{name: values[place] for name, values in fields.items()})
        for place, sample in enumerate(dataset.samples)
    ]
    return replace(dataset, samples=tuple(samples))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def random_dataset(root, kind, seed):
    random = np.random.default_rng(seed)
    save(root / "z" / "e f.png", size=(64, 48))
    dataset = open_dataset(write_dataset(root, FILES))
    count = len(dataset.samples)
    classes = random.choice(CLASSES, 3, replace=False).tolist()
    labels, boxes = [()] * count, [()] * count
    if kind in ("folders", "csv", "coco"):
        most = 1 if kind == "folders" or seed % 2 else 2
        labels = [tuple(random.choice(classes, random.integers(1, most + 1), False).tolist()) for _ in labels]
    if kind != "folders" and (kind != "csv" or seed % 3 == 0):
        corners = random.integers(0, 20, (count, 2)).tolist()
        boxes = [(Box(classes[n % 3], (x, y, x + 21, y + 13)),) for n, (x, y) in enumerate(corners)]
    splits = random.permutation(["train", "val", "test"] * 3).tolist()
    groups = [f"@{split}" if kind in ("folders", "csv") and seed % 4 == 1 else None for split in splits]
    return with_fields(dataset, labels=labels, boxes=boxes, split=splits, group=groups)


def described(dataset):
    """Each picture is known by its bytes."""
    return {
        sample.path.read_bytes(): (
            sample.split,
            sample.group,
            set(sample.labels),
            {name: (own > 0.5).tobytes() for name, own in rasterise(sample, (64, 48)).classes.items()},
        )
        for sample in dataset.samples
    }


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", LAYOUTS)
def test_an_export_opens_as_the_same_dataset(tmp_path, kind, seed):
    dataset = random_dataset(tmp_path / "data", kind, seed)
    before = contents(tmp_path)
    export(dataset, tmp_path / "deep" / "out", kind)
    again = open_dataset(tmp_path / "deep" / "out")
    assert not again.problems
    assert described(again) == described(dataset)
    written = contents(tmp_path / "deep" / "out")
    assert contents(tmp_path) == before | written
    assert len({str(path).casefold() for path in written}) == len(written)


def test_files_keep_their_names_unless_those_clash(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path / "data", "cat/1/a.png cat/2/A.png cat/a-2.png dog/a.png"))
    exported = export(dataset, tmp_path / "out", "folders")
    assert [sample.id for sample in exported.dataset.samples] == [
        *("train/cat/a.png", "train/cat/A-3.png", "train/cat/a-2.png", "train/dog/a.png")
    ]
    assert [change.line for change in exported.changes] == ["cat/2/A.png -> train/cat/A-3.png: renamed"]
    assert not (tmp_path / "out" / "labels.csv").exists()


def test_pandas_and_pycocotools_find_every_picture(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path / "data", "-1/a.png 1/a.png"))
    export(dataset, tmp_path / "csv", "csv")
    table = pd.read_csv(tmp_path / "csv" / "labels.csv")
    assert table.to_dict("list") == {"file": ["images/a.png", "images/a-2.png"], "label": [-1, 1]}

    boxed = with_fields(dataset, boxes=[(Box("kite", (1, 2, 11, 22)),)] * 2, split=["train", "val"])
    export(boxed, tmp_path / "coco", "coco")
    coco = COCO(tmp_path / "coco" / "annotations" / "instances_val.json")
    [image], [annotation] = coco.imgs.values(), coco.anns.values()
    assert (tmp_path / "coco/images" / image["file_name"]).read_bytes() == boxed.samples[1].path.read_bytes()
    assert annotation["bbox"] == [1, 2, 10, 20]


def test_a_table_holds_a_recordings_events(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path / "data", "a.mp4"))
    events = (Event("peck", 2, 9), Event("hop", 12, 13))
    dataset = with_fields(dataset, events=[events])
    export(dataset, tmp_path / "out", "csv")
    assert open_dataset(tmp_path / "out").samples[0].events == events
    with pytest.raises(UserError, match="cannot be blanked in videos"):
        export(dataset, tmp_path / "other", "csv", (CORNER,))


def write_kinds_of_picture(root):
    random = np.random.default_rng(0)
    deep = random.integers(1, 60_000, (3, 24, 32), np.uint16)
    shallow = (deep >> 8).astype(np.uint8).transpose(1, 2, 0)
    turned = Image.Exif()
    turned[0x0112] = 6
    save(root / "turned.jpg", shallow, exif=turned)
    save(root / "grey.jpg", shallow[..., 0])
    save(root / "clear.png", np.dstack([shallow, shallow[..., 0]]))
    save(root / "deep.png", deep[0], exif=turned)
    save(root / "plain.tif", shallow)
    tifffile.imwrite(root / "colour.tif", deep.transpose(1, 2, 0), photometric="rgb")
    tifffile.imwrite(root / "float.tif", deep[0] / np.float32(7))
    named = {"axes": "CYX", "Channel": {"Name": ["DAPI", "GFP"]}, "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    tifffile.imwrite(root / "named.ome.tif", deep[:2], metadata=named)
    tifffile.imwrite(root / "stack.tif", deep, imagej=True, metadata={"axes": "ZYX"})
    for number in range(2):
        tifffile.imwrite(root / f"field_ch0{number}.tif", deep[number])
    return with_fields(open_dataset(root), labels=[("cell",)] * 12)


def test_blanking_changes_the_area_as_it_is_shown_and_nothing_else(tmp_path):
    dataset = write_kinds_of_picture(tmp_path / "data")
    exported = export(dataset, tmp_path / "out", "csv", (CORNER,))
    again = open_dataset(tmp_path / "out")
    assert len(again.samples) == len(dataset.samples) == 12
    for old, placed in zip(dataset.samples, exported.dataset.samples, strict=True):
        new = again.by_id[placed.id]
        expected = read_stored(old).pixels.copy()
        expected[: old.height // 4, 3 * old.width // 4 :] = 0
        pixels = read_stored(new).pixels
        assert pixels.dtype == expected.dtype
        assert np.array_equal(pixels, expected), old.id
        assert (new.channels, new.pixel_size, new.group) == (old.channels, old.pixel_size, old.group)
    upright = np.array(ImageOps.exif_transpose(Image.open(tmp_path / "data" / "turned.jpg")))
    upright[:8, 18:] = 0
    assert np.array_equal(Image.open(tmp_path / "out" / "images" / "turned.png"), upright)
    assert [Image.open(tmp_path / "out/images" / name).mode for name in ("grey.png", "clear.png")] == [
        "L",
        "RGBA",
    ]


@pytest.mark.parametrize("kind", ["folders", "csv"])
def test_every_kind_of_picture_is_otherwise_copied_byte_for_byte(tmp_path, kind):
    dataset = write_kinds_of_picture(tmp_path / "data")
    assert not export(dataset, tmp_path / "out", kind).changes
    copies = {path.name: content for path, content in contents(tmp_path / "out").items()}
    assert all(copies[path.name] == content for path, content in contents(tmp_path / "data").items())
    assert len(open_dataset(tmp_path / "out").samples) == 12


def test_a_stack_that_lost_a_slice_is_written_slice_by_slice(tmp_path):
    dataset = write_kinds_of_picture(tmp_path / "data")
    kept = tuple(sample for sample in dataset.samples if sample.slice and sample.slice_number != 1)
    export(replace(dataset, samples=kept), tmp_path / "out", "csv")
    written = [tifffile.imread(path) for path in sorted((tmp_path / "out" / "images").iterdir())]
    assert np.array_equal(written, tifffile.imread(tmp_path / "data" / "stack.tif")[::2])


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("folders", {"labels": [("a",), ("a", "b")]}, "several on 1 picture, such as dog/b.png"),
        ("folders", {"labels": [(), ()], "boxes": [(Box("a", (0, 0, 9, 9)),)] * 2}, "has only boxes"),
        *((kind, {}, "needs boxes or outlines") for kind in ("yolo", "voc", "labels")),
    ],
)
def test_a_kind_that_cannot_hold_the_labels_says_why(tmp_path, kind, fields, cause):
    dataset = with_fields(open_dataset(write_dataset(tmp_path / "data", "cat/a.png dog/b.png")), **fields)
    with pytest.raises(UserError, match=cause):
        export(dataset, tmp_path / "out", kind)
    assert not (tmp_path / "out").exists()


def test_what_a_kind_holds_only_in_part_is_said(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path / "data", "cat/a.png dog/b.png"))
    dataset = with_fields(dataset, boxes=[(Box("dog", (0, 0, 9, 9)),), ()])
    exported = export(dataset, tmp_path / "out", "voc")
    assert "cannot hold labels of whole pictures" in exported.text
    assert "dog/b.png: left out, since its objects" in (tmp_path / "out" / "CHANGELOG.txt").read_text()


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        *((name, "holds the dataset itself") for name in ("data", ".", "link")),
        *((name, "inside the dataset") for name in ("data/new/out", "link/out", "mine/../data/out")),
        ("mine", "holds other files, such as notes/a.txt"),
        ("mine/notes/a.txt", "is not a folder"),
    ],
)
def test_a_folder_that_will_not_do_is_refused(tmp_path, folder, cause):
    dataset = open_dataset(write_dataset(tmp_path / "data", "cat/a.png dog/b.png"))
    write_dataset(tmp_path / "mine", "", {"notes/a.txt": "mine"})
    (tmp_path / "link").symlink_to(tmp_path / "data")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(UserError, match=cause):
        export(dataset, tmp_path / folder, "folders")
    assert sorted(tmp_path.rglob("*")) == before


def test_a_second_export_leaves_nothing_of_the_first_but_never_replaces_an_edited_file(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path / "data", "cat/a.png dog/b.png"))
    export(dataset, tmp_path / "out", "folders")
    export(with_fields(dataset, labels=[("cat",), ("fox",)]), tmp_path / "out", "folders")
    assert sorted(path.name for path in (tmp_path / "out/train").rglob("*")) == [
        "a.png",
        "b.png",
        "cat",
        "fox",
    ]
    save(tmp_path / "out/train/fox/b.png")
    with pytest.raises(UserError, match="has changed since"):
        export(dataset, tmp_path / "out", "csv")


@pytest.mark.parametrize("failure", [Cancelled(), KeyboardInterrupt(), OSError(errno.ENOSPC, "No space")])
def test_an_export_that_is_stopped_leaves_things_as_they_were(tmp_path, monkeypatch, failure):
    dataset = open_dataset(write_dataset(tmp_path / "data", "cat/a.png cat/b.png dog/c.png"))
    export(dataset, tmp_path / "earlier", "csv")
    before = contents(tmp_path)
    copy = shutil.copyfileobj

    def copy_but_the_last(source, stream):
        copy(source, stream)
        if source.name.endswith("c.png"):
            raise failure

    monkeypatch.setattr(shutil, "copyfileobj", copy_but_the_last)
    for name in ("new", "earlier"):
        with pytest.raises(UserError if isinstance(failure, OSError) else type(failure)):
            export(dataset, tmp_path / name, "folders", progress=Progress())
    assert contents(tmp_path) == before
    assert not (tmp_path / "new").exists()
