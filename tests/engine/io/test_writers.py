"""What tileviz exports of a project's own labels, it reads back unchanged."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from PIL import Image
from pycocotools.coco import COCO

from tests.annotated import said, splits, write_dataset
from tests.pictures import save
from tileviz.engine.dataset import run_lengths
from tileviz.engine.dataset.model import UNLISTED, Box, Paint, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.values import outlined
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.rasterising import areas, rasterise
from tileviz.engine.io.names import mirrored_stems
from tileviz.engine.io.writers.own_labels import FORMATS, left_out, write_labels
from tileviz.engine.progress import QUIET, Progress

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
@pytest.mark.parametrize("kind", ["coco", "voc"])
def test_boxes_shapes_and_splits_come_back(tmp_path, kind, layout, beside):
    media, stated = LAYOUTS[layout]
    dataset = dataset_with(tmp_path / "data", media, boxes=BOXES, split=stated)
    folder = dataset.root if beside else tmp_path / "out"
    export(kind, dataset, folder)
    again = open_dataset(dataset.root, None if beside else folder)
    assert not again.problems
    assert splits(again) == stated
    assert_same_objects(kind, dataset.samples, again.samples)


def assert_same_objects(kind, samples, others):
    for before, after in zip(samples, others, strict=True):
        assert [box.label for box in after.boxes] == [box.label for box in before.boxes]
        assert np.allclose([box.xyxy for box in after.boxes], [box.xyxy for box in before.boxes], atol=1e-9)
        assert areas(after) == (areas(before) if FORMATS[kind].holds_shapes else {})


def test_pycocotools_reads_the_objects_and_tileviz_the_labels_of_pictures_too(tmp_path):
    labels = [("day",), ("day", "wet"), ("night",), ()]
    dataset = dataset_with(tmp_path, LAYOUTS["flat"][0], boxes=BOXES, labels=labels)
    export("coco", dataset, tmp_path)
    coco = COCO(str(tmp_path / "annotations" / "instances.json"))
    [ring] = coco.imgToAnns[3]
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


@pytest.mark.parametrize(
    "names", ["unknown", "Background", "background unknown", "cell None void bg", "a.png"]
)
def test_a_class_of_any_name_comes_back_from_label_images(tmp_path, names):
    boxes = tuple(Box(name, (10 * place, 0, 10 * place + 8, 20)) for place, name in enumerate(names.split()))
    dataset = dataset_with(
        tmp_path, "p.png q.png", boxes=[boxes, ()], paint=[(), (Paint(None, ((9, 9),), 3),)]
    )
    export("labels", dataset, tmp_path)
    boxed, painted = open_dataset(tmp_path).samples
    assert areas(boxed) == dict.fromkeys(names.split(), 160)
    assert pixels(painted).keys() == {"background", "unknown"}
    assert not painted.all_classes


def test_a_dataset_passes_over_the_copies_in_its_own_yolo_export(tmp_path):
    dataset = open_dataset(write_dataset(tmp_path / "data", "a.png b.png", {"a.txt": "0 0.5 0.5 0.2 0.2"}))
    export("yolo", dataset, dataset.root / "yolo")
    assert open_dataset(dataset.root).samples == dataset.samples
    assert len(open_dataset(dataset.root / "yolo").samples) == 2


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
    [sample] = open_dataset(tmp_path / "out").samples
    assert sorted(box.xyxy for box in sample.boxes) == [(2, 40, 9, 45), (20, 10, 50, 30)]
    assert areas(sample) == {"cell": values.sum()}


@pytest.mark.parametrize("kind", ["coco", "yolo", "voc"])
def test_a_picture_that_may_hold_anything_is_not_written_as_background(tmp_path, kind):
    dataset = dataset_with(
        tmp_path,
        "a.png b.png c.png d.png e.png",
        boxes=[BOXES[0], (), (), (), ()],
        split=[None, UNLISTED, None, None, None],
        paint=[(), (), (Paint("no", ((9, 9),), 3),), (), (Paint("no", ((9, 9),), 3),)],
        labels=[(), (), (), ("no",), ("day",)],
    )
    export(kind, dataset, tmp_path)
    again = open_dataset(tmp_path).samples
    assert again[0].boxes
    assert all(sample.split == UNLISTED or sample.labels for sample in again[1:])
    assert left_out(FORMATS[kind], dataset.samples)[0] == "strokes"
    if kind == "coco":
        assert [sample.labels for sample in again] == [sample.labels for sample in dataset.samples]
        assert len(COCO(str(tmp_path / "annotations" / "instances.json")).imgs) == 1


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def config_in(folder):
    return yaml.safe_load((folder / "data.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_yolo_is_a_whole_dataset_that_can_be_moved(tmp_path, layout):
    dataset = dataset_with(tmp_path / "data", LAYOUTS[layout][0], boxes=BOXES, split=["train"] * 3 + ["val"])
    export("yolo", dataset, tmp_path / "out")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    assert (config_in(moved)["train"], config_in(moved)["val"]) == ("images/train", "images/val")
    again = open_dataset(moved)
    assert not said(again)
    assert splits(again) == splits(dataset)
    in_order = sorted(again.samples, key=lambda sample: (sample.split, [box.xyxy for box in sample.boxes]))
    expected = sorted(dataset.samples, key=lambda sample: (sample.split, [box.xyxy for box in sample.boxes]))
    assert_same_objects("yolo", expected, in_order)
    for before, after in zip(expected, in_order, strict=True):
        assert after.path.read_bytes() == before.path.read_bytes()
        assert (moved / "labels" / after.split / f"{after.path.stem}.txt").is_file()


@pytest.mark.parametrize(
    ("layout", "opened"), [("flat", ""), ("as YOLO has it", ""), ("as YOLO has it", "images")]
)
def test_yolo_copies_no_picture_into_its_own_folder(tmp_path, layout, opened):
    write_dataset(tmp_path, LAYOUTS[layout][0])
    dataset = dataset_with(tmp_path / opened, "", boxes=BOXES, split=["train", "train", "val", "val"])
    export("yolo", dataset, tmp_path)
    again = open_dataset(tmp_path)
    assert (splits(again), said(again)) == (splits(dataset), "")
    assert_same_objects("yolo", dataset.samples, again.samples)


@pytest.mark.parametrize(
    ("root", "media"), [("", "a.jpg a.png"), ("", "a.gif b.png"), ("images/x", "a.png b.png")]
)
def test_yolo_refuses_a_folder_in_which_its_tools_would_miss_labels(tmp_path, root, media):
    dataset = dataset_with(tmp_path / root, media, boxes=BOXES)
    with pytest.raises(UserError, match="Choose an empty folder"):
        export("yolo", dataset, dataset.root)
    assert sorted(files_in(dataset.root)) == media.split()


def test_yolo_gets_a_png_of_a_picture_that_its_tools_would_not_read(tmp_path):
    dataset = dataset_with(tmp_path / "data", "a.gif b.JPG", boxes=BOXES, split=["train", "val"])
    export("yolo", dataset, tmp_path / "out")
    assert list(open_dataset(tmp_path / "out").by_id) == ["images/train/a.png", "images/val/b.jpg"]
    with Image.open(tmp_path / "out/images/train/a.png") as copy, Image.open(tmp_path / "data/a.gif") as gif:
        assert np.array_equal(copy, gif.convert("RGB"))


@pytest.mark.parametrize(("pictures", "are_boxes"), [(1, True), (3, False)])
def test_yolo_rows_are_all_boxes_or_all_polygons(tmp_path, pictures, are_boxes):
    dataset = dataset_with(tmp_path / "data", " ".join(f"{n}.png" for n in range(pictures)), boxes=BOXES)
    export("yolo", dataset, tmp_path / "out")
    rows = [row for file in (tmp_path / "out/labels").rglob("*.txt") for row in file.read_text().splitlines()]
    assert {len(row.split()) == 5 for row in rows} == {are_boxes}


@pytest.mark.parametrize(
    "corners",
    [[(4, 4), (30, 4), (30, 20), (4, 20)], [(20, 10), (40, 10), (30, 48)]],
    ids=["like a box", "like a tracked box"],
)
def test_a_yolo_polygon_comes_back_as_one(tmp_path, corners):
    dataset = dataset_with(tmp_path / "data", "a.png", boxes=[(outlined("no", corners),)])
    export("yolo", dataset, tmp_path / "out")
    assert_same_objects("yolo", dataset.samples, open_dataset(tmp_path / "out").samples)


def test_a_polygon_that_leaves_the_picture_is_cut_to_it(tmp_path):
    shapes = [{"label": "kite", "shape_type": "polygon", "points": [[-30, 5], [90, 20], [20, 70]]}]
    dataset = open_dataset(
        write_dataset(tmp_path / "data", "a.png", {"a.json": {"imagePath": "a.png", "shapes": shapes}})
    )
    export("yolo", dataset, tmp_path / "out")
    [rows] = (tmp_path / "out/labels").rglob("a.txt")
    assert all(0 <= float(share) <= 1 for share in rows.read_text().split())
    assert areas(open_dataset(tmp_path / "out").samples[0]) == pytest.approx(
        areas(dataset.samples[0]), rel=0.01
    )


def test_yolo_validates_on_a_fifth_of_unsplit_pictures_with_groups_whole(tmp_path):
    media = " ".join(f"{n:02}.png" for n in range(20))
    dataset = dataset_with(
        tmp_path / "data", media, boxes=[BOXES[0]] * 20, group=[f"g{n // 2}" for n in range(20)]
    )
    export("yolo", dataset, tmp_path / "out")
    held_out = [int(file.stem) for file in (tmp_path / "out" / config_in(tmp_path / "out")["val"]).iterdir()]
    assert (len(held_out), len({number // 2 for number in held_out})) == (4, 2)
    assert splits(open_dataset(tmp_path / "out")) == ["train"] * 16 + ["val"] * 4


@pytest.mark.parametrize("folder", ["data", "out"])
def test_yolo_validates_on_the_test_split_where_there_is_no_other(tmp_path, folder):
    dataset = dataset_with(tmp_path / "data", "a.png b.png", boxes=BOXES, split=["test", "train"])
    export("yolo", dataset, tmp_path / folder)
    config = config_in(tmp_path / folder)
    assert config["val"] == config["test"] != config["train"]
    assert splits(open_dataset(tmp_path / folder)) == ["test", "train"]


def test_coco_gives_each_annotation_a_box_and_a_segmentation(tmp_path):
    dataset = dataset_with(tmp_path, LAYOUTS["flat"][0], boxes=BOXES, labels=[("day",)] * 4)
    export("coco", dataset, tmp_path)
    items = json.loads((tmp_path / "annotations" / "instances.json").read_text())["annotations"]
    assert [(len(item["bbox"]), bool(item["segmentation"])) for item in items] == [(4, True)] * 5


def test_coco_keeps_crowds_and_gives_them_as_run_lengths(tmp_path):
    ring = run_lengths.from_pixels(RING, (20, 10, 50, 30))
    crowd = {
        "bbox": [20, 10, 30, 20],
        "iscrowd": 1,
        "segmentation": {"size": [48, 64], "counts": ring.counts},
    }
    content = {
        "images": [{"id": 1, "file_name": "a.png", "width": 64, "height": 48}],
        "categories": [{"id": 1, "name": "bird"}],
        "annotations": [
            {"image_id": 1, "category_id": 1} | item for item in (crowd, {"bbox": [1, 1, 5, 5], "iscrowd": 0})
        ],
    }
    dataset = open_dataset(write_dataset(tmp_path / "data", "a.png", {"birds.json": content}))
    export("coco", dataset, tmp_path / "out")
    first, second = json.loads((tmp_path / "out/annotations/instances.json").read_text())["annotations"]
    assert ({key: first[key] for key in crowd}, second["iscrowd"]) == (crowd, 0)
    assert open_dataset(dataset.root, tmp_path / "out").samples == dataset.samples
    assert left_out(FORMATS["yolo"], dataset.samples) == ["which objects are crowds"]


@pytest.mark.parametrize("through", ["voc", "coco"])
def test_voc_objects_come_back_number_for_number(tmp_path, through):
    tags = ("truncated", "difficult", "bndbox/xmin", "bndbox/ymin", "bndbox/xmax", "bndbox/ymax")
    objects = [(1, 0, 1, 1, 64, 48), (0, 1, 8, 4, 28, 20), (0, 0, 30, 30, 30, 30), (1, 1, 2, 3, 9, 9)]
    template = (
        "<object><name>kite</name><truncated>{}</truncated><difficult>{}</difficult>"
        "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
    )
    text = f"<annotation>{''.join(template.format(*numbers) for numbers in objects)}</annotation>"
    dataset = open_dataset(write_dataset(tmp_path / "data", "a.png", {"a.xml": text}))
    export(through, dataset, tmp_path / "between")
    export("voc", open_dataset(dataset.root, tmp_path / "between"), tmp_path / "out")
    written = ElementTree.parse(tmp_path / "out/Annotations/a.xml").findall("object")
    assert [tuple(int(item.findtext(tag)) for tag in tags) for item in written] == objects


def test_voc_is_written_with_pixels_counted_from_one(tmp_path):
    export("voc", dataset_with(tmp_path, "a.png", boxes=[(Box("kite", (0, 3, 64, 20)),)]), tmp_path)
    edges = ElementTree.parse(tmp_path / "Annotations/a.xml").find("object/bndbox")
    assert [edge.text for edge in edges] == ["1", "4", "64", "20"]


@pytest.mark.parametrize("folder", ["data", "out"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_label_images_keep_the_splits(tmp_path, layout, folder):
    stated = ["train", "val", "test", "train"]
    boxes = [(Box("cell", (8, 4, 28 + n, 20)),) for n in range(4)]
    dataset = dataset_with(tmp_path / "data", LAYOUTS[layout][0], boxes=boxes, split=stated)
    export("labels", dataset, tmp_path / folder)
    again = open_dataset(tmp_path / folder)
    assert (splits(again), said(again)) == (stated, "")
    assert [areas(sample) for sample in again.samples] == [{"cell": 320 + 16 * n} for n in range(4)]


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("coco", "annotations/instances.json"),
        ("yolo", "data.yaml"),
        ("voc", "Annotations/b.xml"),
        ("labels", "label_images/b.png"),
    ],
)
def test_a_file_that_tileviz_did_not_write_is_never_replaced(tmp_path, kind, name):
    dataset = dataset_with(tmp_path / "data", "a.png b.png", boxes=BOXES)
    write_dataset(tmp_path / "out", "", {name: "mine"})
    with pytest.raises(UserError, match="Will not replace"):
        export(kind, dataset, tmp_path / "out")
    assert files_in(tmp_path / "out") == {name: b"mine"}


@pytest.mark.parametrize("kind", FORMATS)
def test_the_files_that_the_labels_were_read_from_are_never_replaced(tmp_path, kind):
    export(kind, dataset_with(tmp_path, "a.png b.png", boxes=BOXES), tmp_path)
    before = files_in(tmp_path)
    with pytest.raises(UserError, match="one of the inputs"):
        export(kind, open_dataset(tmp_path), tmp_path)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("kind", FORMATS)
def test_an_export_that_is_stopped_leaves_the_earlier_one_whole(tmp_path, kind):
    class Interrupted(Progress):
        def track(self, stage, items):
            yield items[0]
            raise KeyboardInterrupt

    dataset = dataset_with(tmp_path / "data", "a.png b.png", boxes=BOXES, split=["train", "val"])
    export(kind, dataset, tmp_path / "out")
    before = files_in(tmp_path / "out")
    changed = dataset_with(tmp_path / "data", "", boxes=BOXES[1:], split=["train", "val"])
    with pytest.raises(KeyboardInterrupt):
        write_labels(FORMATS[kind], changed, changed.samples, tmp_path / "out", Interrupted())
    assert files_in(tmp_path / "out") == before


@pytest.mark.parametrize("kind", FORMATS)
def test_a_second_export_leaves_nothing_of_the_first(tmp_path, kind):
    first = dataset_with(tmp_path / "data", "a.png b.png c.png", boxes=BOXES, split=["train", "val", "test"])
    second = dataset_with(tmp_path / "data", "", boxes=BOXES, split=["val", "train", UNLISTED])
    for folder in ("again", "fresh"):
        write_dataset(tmp_path / folder, "images/train/mine.png", {"labels/train/mine.txt": "mine"})
    export(kind, first, tmp_path / "again")
    for folder in ("again", "fresh"):
        write_labels(FORMATS[kind], second, second.samples[:2], tmp_path / folder, QUIET)
    again, fresh = (
        {name: content for name, content in files_in(tmp_path / folder).items() if name[0] != "."}
        for folder in ("again", "fresh")
    )
    assert again == fresh
    assert "labels/train/mine.txt" in again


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
