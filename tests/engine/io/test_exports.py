"""What labelling tools export, and the layouts of published datasets."""

import json

import pytest

from tests.annotated import BUOY, KITE, marks, read, said, splits, write_dataset
from tileviz.engine.dataset.model import UNLISTED
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset

LABELS = [["kite"], ["buoy"]]
BOXES = [[KITE], [BUOY]]
#: A bar of 40×8 after a quarter turn about its centre.
UPRIGHT = ("kite", (28, 4, 36, 44))
KITE_ROW = "0 0.28125 0.25 0.3125 0.333333"
BUOY_ROW = "1 0.71875 0.708333 0.3125 0.416667"
NAMES = {"classes.txt": "kite\nbuoy\n"}
TWO = "images/p1.png images/p2.png"


def coco(*pictures, key="file_name"):
    """Return a COCO file of pictures, each a name and the fields of its one annotation."""
    return {
        "images": [{"id": place, key: name} for place, (name, _) in enumerate(pictures)],
        "categories": [{"id": 0, "name": "kite"}, {"id": 1, "name": "buoy"}],
        "annotations": [
            {"image_id": n, "category_id": n, **fields} for n, (_, fields) in enumerate(pictures)
        ],
    }


def voc(*objects):
    """Return a VOC file of objects, each a name, its corners and more XML. VOC counts pixels from 1."""
    items = [
        f"<object><name>{name}</name>{more}<bndbox><xmin>{x0 + 1}</xmin><ymin>{y0 + 1}</ymin>"
        f"<xmax>{x1}</xmax><ymax>{y1}</ymax></bndbox></object>"
        for name, (x0, y0, x1, y1), more in objects
    ]
    return f"<annotation>{''.join(items)}</annotation>"


def task(name, kind, value):
    result = {"type": kind, "value": value, "original_width": 64, "original_height": 48}
    return {"data": {"image": f"/data/upload/3/0a1b2c3d-{name}"}, "annotations": [{"result": [result]}]}


def yolo(first, second, **more):
    return {**NAMES, "labels/p1.txt": first, "labels/p2.txt": second, **more}


KITE_BBOX = {"bbox": [8, 4, 20, 16]}
BUOY_BBOX = {"bbox": [36, 24, 20, 20]}
TURNED = "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"
EXPORTS = {
    "cvat": (
        {
            "annotations.xml": """<annotations>
            <image name="p1.png"><box label="kite" xtl="12" ytl="20" xbr="52" ybr="28" rotation="90"/></image>
            <image name="p2.png"><tag label="sea"/><box label="buoy" xtl="36" ytl="24" xbr="56" ybr="44"/>
            </image></annotations>"""
        },
        [[UPRIGHT], ["sea", BUOY]],
    ),
    "cvat as coco": (
        {
            "a.json": coco(
                ("p1.png", {"bbox": [12, 20, 40, 8], "attributes": {"rotation": 90}}), ("p2.png", {})
            )
        },
        [[UPRIGHT], ["buoy"]],
    ),
    "cvat as voc": ({"p1.xml": voc(("kite", (12, 20, 52, 28), TURNED)), "p2.xml": voc()}, [[UPRIGHT], []]),
    "label studio": (
        {
            "export.json": [
                task(
                    "p1.png",
                    "rectanglelabels",
                    {"x": 12.5, "y": 8.33, "width": 31.25, "height": 33.33, "rectanglelabels": ["kite"]},
                ),
                task("p2.png", "choices", {"choices": ["buoy"]}),
            ]
        },
        [[KITE], ["buoy"]],
    ),
    "upload hashes": (
        {
            "result.json": coco(
                ("images/1/0a1b2c3d-p1.png", KITE_BBOX), ("images\\ffffffff-p2.png", BUOY_BBOX)
            )
        },
        BOXES,
    ),
    "lvis": (
        {
            "a.json": coco(
                ("http://host/p1.png", KITE_BBOX), ("http://host/p2.png", BUOY_BBOX), key="coco_url"
            )
        },
        BOXES,
    ),
    "coco in shares": (
        {"a.json": coco(("p1.png", {"bbox": [0.125, 0.083, 0.3125, 0.333]}), ("p2.png", BUOY_BBOX))},
        BOXES,
    ),
    "coco without a bbox": (
        {
            "a.json": coco(
                ("p1.png", {"bbox": [], "segmentation": [[8, 4, 28, 4, 9, 20]]}), ("p2.png", BUOY_BBOX)
            )
        },
        BOXES,
    ),
    "fiftyone": ({"labels.json": {"classes": ["buoy", "kite"], "labels": {"p1": 1, "p2": 0.0}}}, LABELS),
    "fiftyone boxes": (
        {
            "labels.json": {
                "labels": {"p1": [{"label": "kite", "bounding_box": [0.125, 0.083, 0.3125, 0.333]}], "p2": []}
            }
        },
        [[KITE], []],
    ),
    "hugging face": (
        {
            "images/metadata.jsonl": json.dumps({"file_name": "p1.png", "label": "kite"})
            + "\n"
            + json.dumps({"file_name": "p2.png", "label": ["buoy"]})
        },
        LABELS,
    ),
    "yolo confidence": (yolo(f"{KITE_ROW} 0.9", f"{BUOY_ROW} 0.8"), BOXES),
    "yolo tracks": (yolo(f"{KITE_ROW} 0.9 0", f"{BUOY_ROW} 0.8 7"), BOXES),
    "yolo pose": (yolo(f"{KITE_ROW} .2 .2 2 .3 .3 1", f"{BUOY_ROW} .7 .7 2 0 0 0"), BOXES),
    "yolo names on a line": (yolo(KITE_ROW, BUOY_ROW) | {"classes.txt": "kite, buoy"}, BOXES),
    "yolo name with a hash": (
        yolo(KITE_ROW, "") | {"classes.txt": "#2 valve\nbuoy\n"},
        [[("#2 valve", KITE[1])], []],
    ),
    "yolo runs": (yolo(KITE_ROW, BUOY_ROW) | {"runs/detect/predict/labels/p1.txt": f"{BUOY_ROW} 0.9"}, BOXES),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_read_alike_however_they_are_saved(tmp_path, name):
    files, expected = EXPORTS[name]
    for saved in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
        dataset = open_dataset(write_dataset(tmp_path, TWO, files, *saved))
        assert (marks(dataset), said(dataset)) == (expected, "")


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (yolo(f"{KITE_ROW} .2 .2 .3 .3 .2 .3", f"{BUOY_ROW} .7 .7 .8 .8 0 0"), "boxes with key points"),
        (yolo(f"0 0.9 {KITE_ROW[2:]}", f"1 0.95 {BUOY_ROW[2:]}"), "taken for a confidence"),
        (
            yolo(KITE_ROW, BUOY_ROW) | {"classes.txt": "a\nb\n", "data.yaml": "names: [kite, buoy]"},
            "otherwise",
        ),
        (yolo(KITE_ROW, BUOY_ROW) | {"a.csv": "file,label\np1.png,day\n"}, "and not the CSV ones"),
    ],
)
def test_a_choice_between_readings_of_yolo_is_said(tmp_path, files, told):
    dataset = read(tmp_path, TWO, files)
    assert marks(dataset) == BOXES
    assert told in " ".join(dataset.reading.doubts)


def test_each_yolo_dataset_has_its_own_names(tmp_path):
    files = {"a/data.yaml": "names: [kite]", "b/data.yaml": "names: {0: crab}"}
    files |= {f"{part}/labels/train/1.webp.txt": KITE_ROW for part in "abc"}
    dataset = read(tmp_path, " ".join(f"{part}/images/train/1.webp.jpg" for part in "abc"), files)
    assert marks(dataset) == [[(name, KITE[1])] for name in ("kite", "crab", "0")]


@pytest.mark.parametrize(
    ("media", "files", "split"),
    [
        (TWO, {**NAMES, "labels/p1.txt": KITE_ROW}, None),
        (TWO, yolo(KITE_ROW, "0 8 4 28 20"), UNLISTED),
        (
            TWO,
            {"data.yaml": "names: [kite]\nskip_if_label_file_missing: true", "labels/p1.txt": KITE_ROW},
            UNLISTED,
        ),
        ("images/p1.png images/p2_7f3a.png", yolo(KITE_ROW, BUOY_ROW), UNLISTED),
        (TWO, {"p1.xml": voc((*KITE, "")), "p2.xml": "<annotation><obj"}, UNLISTED),
        ("a/p1.png b/p2.png", {"a/p1.xml": voc((*KITE, "")), "b/p2.xml": "<annotation><obj"}, UNLISTED),
    ],
)
def test_a_picture_is_background_only_if_nothing_about_it_was_lost(tmp_path, media, files, split):
    dataset = read(tmp_path, media, files)
    assert KITE in marks(dataset)[0]
    assert splits(dataset) == [None, split]


def test_a_whole_folder_of_yolo_background_is_a_doubt(tmp_path):
    dataset = read(tmp_path, "images/day1/1.png images/day2/2.png", {**NAMES, "labels/day1/1.txt": KITE_ROW})
    assert marks(dataset) == [[KITE], []]
    assert "No picture in images/day2 has a label file" in said(dataset)


def test_voc_lists_difficult_objects_and_previews(tmp_path):
    hard = "<difficult>1</difficult>"
    files = {
        "Annotations/cam/a.xml": voc((*KITE, hard), ("kite", BUOY[1], ""), (*BUOY, hard)),
        "Annotations/cam/b.xml": voc((*BUOY, "")),
        "Annotations/c.xml": voc((*KITE, "")),
        "ImageSets/Main/train.txt": "cam/a\n",
        "ImageSets/Main/val.txt": "cam/b\n",
        "ImageSets/Action/val.txt": "c\n",
    }
    media = "JPEGImages/c.jpg JPEGImages/cam/a.jpg JPEGImages/cam/b.jpg AnnotationsVisualization/c.jpg"
    dataset = read(tmp_path, media, files)
    assert (dataset.classes, splits(dataset)) == (["buoy", "kite"], [UNLISTED, "train", "val"])
    assert [sample.difficult for sample in dataset.samples] == [(), ("buoy",), ()]
    assert "AnnotationsVisualization/c.jpg" in dataset.reading.unused


def test_caltech_birds(tmp_path):
    files = {
        "images.txt": "1 1.kite/a.png\n2 2.buoy/b.png\n",
        "classes.txt": "1 kite\n2 buoy\n",
        "image_class_labels.txt": "1 1\n2 2\n",
        "bounding_boxes.txt": "1 8 4 20 16\n2 36 24 20 20\n",
        "train_test_split.txt": "1 1\n2 0\n",
    }
    dataset = read(tmp_path, "images/1.kite/a.png images/2.buoy/b.png", files)
    assert (marks(dataset), splits(dataset)) == ([["kite", KITE], ["buoy", BUOY]], ["train", "test"])


@pytest.mark.parametrize("separator", ",;\t")
def test_a_tracked_sequence(tmp_path, separator):
    rows = "1,1,8,4,20,16,1,1,1\n2,2,36,24,20,20,1,2,1\n".replace(",", separator)
    files = {"gt/gt.txt": rows, "gt/labels.txt": "kite\nbuoy\n"}
    assert marks(read(tmp_path, "img1/000001.jpg img1/000002.jpg", files)) == BOXES


@pytest.mark.parametrize("opened", [".", "shore.zip"])
def test_an_archive_is_to_be_unpacked(tmp_path, opened):
    write_dataset(tmp_path, "", {"shore.zip": "packed"})
    with pytest.raises(UserError, match="Unpack"):
        open_dataset(tmp_path / opened)
