"""What tileviz exports of a project's own labels, it reads back unchanged."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from tests.annotated import said, write_dataset
from tests.pictures import save
from tileviz.engine.dataset import run_lengths
from tileviz.engine.dataset.model import UNLISTED, Box, Paint, Sample
from tileviz.engine.io.annotations.values import outlined
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.rasterising import areas, rasterise
from tileviz.engine.io.names import mirrored_stems
from tileviz.engine.io.writers.own_labels import FORMATS, label_files, left_out, write_labels
from tileviz.engine.progress import QUIET

SIZE = (64, 48)
ODD = "-ve <b>& été, type 1"
RING = np.zeros(SIZE[::-1], bool)
RING[10:30, 20:50] = True
RING[15:20, 30:40] = False
BOXES = [
    (Box(ODD, (8, 4, 28, 20)), Box("no", (30.25, 20.5, 64, 48))),
    (outlined("no", [(5, 5), (40.5, 8), (22, 44)]), Box(ODD, (50, 0, 51, 1))),
    (Box(ODD, (20, 10, 50, 30), run_lengths.from_pixels(RING, (20, 10, 50, 30))),),
    (),
]
LAYOUTS = {
    "flat": ("a.png b.png c.png d.png", [None] * 4),
    "namesakes": ("x/a.jpg x/a.png y/a.png y/b.png", ["train", "val", "train", "val"]),
    "as YOLO has it": (
        "images/train/a.png images/train/b.png images/val/a.png images/val/c.png",
        ["train", "train", "val", "val"],
    ),
}


def dataset_with(root, media, **fields):
    """Each of `fields` has a value for each picture."""
    dataset = open_dataset(write_dataset(root, media))
    samples = [
        replace(sample, **{name: values[place] for name, values in fields.items()})
        for place, sample in enumerate(dataset.samples)
    ]
    return replace(dataset, samples=tuple(samples))


def export(kind, dataset, folder):
    write_labels(FORMATS[kind], dataset, dataset.samples, folder, QUIET)


def pixels(sample):
    coverage = rasterise(sample, SIZE)
    images = coverage.classes | {"unknown": coverage.unknown, "background": coverage.background}
    return {name: image for name, image in images.items() if image.any()}


@pytest.mark.parametrize("beside", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", ["coco", "yolo", "voc"])
def test_boxes_shapes_and_splits_come_back(tmp_path, kind, layout, beside):
    media, splits = LAYOUTS[layout]
    dataset = dataset_with(tmp_path / "data", media, boxes=BOXES, split=splits)
    folder = dataset.root if beside else tmp_path / "out"
    export(kind, dataset, folder)
    again = open_dataset(dataset.root, None if beside else folder)
    assert not again.problems
    assert [sample.split for sample in again.samples] == splits
    for before, after in zip(dataset.samples, again.samples, strict=True):
        assert [box.label for box in after.boxes] == [box.label for box in before.boxes]
        assert np.allclose([box.xyxy for box in after.boxes], [box.xyxy for box in before.boxes], atol=1e-9)
        assert areas(after) == (areas(before) if FORMATS[kind].holds_shapes else {})


def test_pycocotools_reads_the_objects_and_tileviz_the_labels_of_pictures_too(tmp_path):
    labels = [("day",), ("day", "wet"), ("night",), ()]
    dataset = dataset_with(tmp_path, LAYOUTS["flat"][0], boxes=BOXES, labels=labels)
    export("coco", dataset, tmp_path)
    coco = COCO(str(tmp_path / "annotations" / "instances.json"))
    [ring] = [item for item in coco.imgToAnns[3] if "bbox" in item]
    assert coco.imgs[3]["file_name"] == "c.png"
    assert coco.cats[ring["category_id"]]["name"] == ODD
    assert np.array_equal(coco.annToMask(ring), RING)
    assert ring["area"] == RING.sum()
    assert [sample.labels for sample in open_dataset(tmp_path).samples] == labels
    assert left_out(FORMATS["coco"], dataset.samples) == []
    assert left_out(FORMATS["voc"], dataset.samples) == [
        "labels of whole pictures",
        "the shapes within boxes",
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("other", [ODD, "cell"])
def test_strokes_come_back_as_the_same_teaching(tmp_path, layout, other):
    """With one class, these images are black and white, which must not make the unknown pixels a class."""
    paint = [
        (Paint("cell", ((10, 10), (40, 14)), 4), Paint(other, ((30, 8), (30, 40)), 3)),
        (Paint(None, ((5, 40), (60, 40)), 5),),
        (),
        (),
    ]
    boxes = [(), (), (Box("cell", (8, 4, 28, 20)),), ()]
    dataset = dataset_with(tmp_path, LAYOUTS[layout][0], paint=paint, boxes=boxes)
    export("labels", dataset, tmp_path)
    again = open_dataset(tmp_path)
    assert again.classes == dataset.classes
    assert not again.reading.doubts
    assert "unknown areas" in left_out(FORMATS["coco"], again.samples)
    assert not again.samples[3].has_places
    for before, after in zip(dataset.samples[:3], again.samples, strict=False):
        taught = pixels(before)
        assert pixels(after).keys() == taught.keys(), said(again)
        for name, image in pixels(after).items():
            assert image[taught[name] > 0.5].all()
            assert not image[taught[name] == 0].any()
    with Image.open(again.samples[1].label_images[0].path) as image:
        assert (image.mode, image.size, set(np.unique(image))) == ("L", SIZE, {0, 255})


def test_a_smaller_class_shows_within_a_larger_one(tmp_path):
    boxes = [(Box("a", (10, 10, 20, 20)), Box("b", (0, 0, 40, 40)), Box("c", (30, 30, 35, 35)))]
    export("labels", dataset_with(tmp_path, "p.png", boxes=boxes), tmp_path)
    assert areas(open_dataset(tmp_path).samples[0]) == {"a": 100, "b": 1475, "c": 25}


def test_label_images_become_an_object_for_each_piece(tmp_path):
    values = RING.astype(np.uint8)
    values[40:45, 2:9] = 1
    write_dataset(tmp_path / "data", "images/p.png", {"class_names.txt": "background\ncell"})
    (tmp_path / "data" / "masks").mkdir()
    Image.fromarray(values).save(tmp_path / "data" / "masks" / "p.png")
    dataset = open_dataset(tmp_path / "data")
    export("yolo", dataset, tmp_path / "out")
    assert left_out(FORMATS["yolo"], dataset.samples) == []
    [sample] = open_dataset(tmp_path / "data" / "images", tmp_path / "out").samples
    assert sorted(box.xyxy for box in sample.boxes) == [(2, 40, 9, 45), (20, 10, 50, 30)]
    assert areas(sample) == {"cell": values.sum()}


@pytest.mark.parametrize("kind", ["coco", "yolo", "voc"])
def test_a_picture_that_may_hold_anything_is_not_written_as_background(tmp_path, kind):
    dataset = dataset_with(
        tmp_path,
        "a.png b.png c.png",
        boxes=[BOXES[0], (), ()],
        split=[None, UNLISTED, None],
        paint=[(), (), (Paint("no", ((9, 9),), 3),)],
    )
    export(kind, dataset, tmp_path / "out")
    text = "".join(f"{name} {(tmp_path / 'out' / name).read_text()}" for name in files_of(kind, dataset))
    assert ["a." in text, "b." in text, "c." in text] == [True, False, False]
    assert left_out(FORMATS[kind], dataset.samples) == ["strokes"]


def files_of(kind, dataset):
    return label_files(FORMATS[kind], dataset, dataset.samples)


def test_no_name_leads_out_of_the_folder_or_onto_another(tmp_path):
    ids = ["../../up.png", "./A.png", "./a.png", "C:/b.png", "b.jpg", "b.png", "é" * 120 + ".png"]
    samples = [Sample(name, tmp_path / str(place), 1, 1) for place, name in enumerate(ids)]
    stems = list(mirrored_stems(samples).values())
    assert stems == ["up", "A", "a-2", "C_/b", "b.jpg", "b.png", "é" * 55]


def test_many_classes_get_sixteen_bits(tmp_path):
    strokes = tuple(Paint(f"c{n:03}", ((4, n + 0.5), (40, n + 0.5)), 0.5) for n in range(260))
    save(tmp_path / "p.png", size=(64, 300))
    dataset = dataset_with(tmp_path, "", paint=[strokes])
    export("labels", dataset, tmp_path)
    again = open_dataset(tmp_path)
    assert again.classes == dataset.classes
    assert pixels(again.samples[0])["unknown"][-1, -1] == pytest.approx(1)
