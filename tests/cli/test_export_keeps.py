"""An export keeps its source's numbers and other columns, and names whatever it does not keep."""

import csv
import json

import numpy as np
import pytest
import yaml
from PIL import Image

import tileviz
from tests.annotated import marks, write_dataset
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.writers.own_labels import FORMATS, write_labels
from tileviz.engine.progress import QUIET
from tileviz.engine.project import edits
from tileviz.engine.project.file import save_project
from tileviz.engine.project.opening import open_document

NAMES = ["zebra", "unused", "mole", "ant"]
CATEGORIES = [{"id": 3, "name": "zebra"}, {"id": 9, "name": "ant"}, {"id": 15, "name": "unused"}]


def write_yolo(root, config=f"names: {NAMES}", rest=""):
    rows = {"train/a": 0, "train/b": 3, "val/c": 2}
    files = {f"labels/{name}.txt": f"{kind} 0.5 0.5 0.5 0.5{rest}" for name, kind in rows.items()}
    return write_dataset(root, " ".join(f"images/{name}.png" for name in rows), files | {"data.yaml": config})


def coco(ids, **fields):
    """Return a file with a box on each picture. `ids` has those of each one's image and category."""
    images = [{"id": image, "file_name": name} for name, (image, _) in ids.items()]
    boxes = [{"image_id": image, "category_id": kind, "bbox": [8, 4, 20, 16]} for image, kind in ids.values()]
    return {"images": images, "categories": CATEGORIES, "annotations": [box | fields for box in boxes]}


def write_masks(root, values, names):
    write_dataset(root, "images/a.png", {"class_names.txt": names})
    (root / "masks").mkdir()
    pixels = np.tile(np.repeat(np.uint8(values), 64 // len(values)), (48, 1))
    Image.fromarray(pixels).save(root / "masks" / "a.png")
    return pixels


def yolo_names(folder):
    return list(yaml.safe_load((folder / "data.yaml").read_text())["names"].values())


def changelog(folder):
    return (folder / "CHANGELOG.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("only_labels", [False, True])
def test_yolo_keeps_its_numbers_and_its_unused_class(tmp_path, only_labels):
    root, out = write_yolo(tmp_path / "data"), tmp_path / "out"
    if only_labels:
        dataset = open_dataset(root)
        assert write_labels(FORMATS["yolo"], dataset, dataset.samples, out, QUIET) == []
    else:
        assert tileviz.export(root, out, "yolo").notes == ()
    assert yolo_names(out) == NAMES
    assert [file.read_text()[0] for file in sorted(out.glob("labels/*/*"))] == ["0", "3", "2"]


def test_a_renamed_class_keeps_its_number(tmp_path):
    document = edits.rename_class(open_document(write_yolo(tmp_path / "data")), "zebra", "horse")
    save_project(document, tmp_path / "work.tileviz")
    tileviz.export(tmp_path / "work.tileviz", tmp_path / "out", "yolo")
    assert yolo_names(tmp_path / "out") == ["horse", *NAMES[1:]]


def test_coco_keeps_its_ids_and_yolo_lists_the_new_numbers(tmp_path):
    root = write_dataset(
        tmp_path / "data", "a.png b.png", {"c.json": coco({"a.png": (70, 9), "b.png": (0, 3)})}
    )
    tileviz.export(root, tmp_path / "coco", "coco")
    written = json.loads((tmp_path / "coco" / "annotations" / "instances.json").read_text())
    assert written["categories"] == CATEGORIES
    assert [(image["file_name"], image["id"]) for image in written["images"]] == [("a.png", 70), ("b.png", 0)]
    assert [(box["image_id"], box["category_id"]) for box in written["annotations"]] == [(70, 9), (0, 3)]

    assert "“ant” was 9 and is now 1" in repr(tileviz.export(root, tmp_path / "yolo", "yolo"))
    assert yolo_names(tmp_path / "yolo") == ["zebra", "ant", "unused"]
    assert "The class “unused” was 15 and is now 2" in changelog(tmp_path / "yolo")
    assert "“ant” was 9" in repr(tileviz.export(root, tmp_path / "voc", "voc"))


def test_images_that_would_share_an_id_are_told_apart_and_listed(tmp_path):
    files = {"one.json": coco({"a.png": (1, 9)}), "two.json": coco({"b.png": (1, 3)})}
    root = write_dataset(tmp_path / "data", "a.png b.png", files)
    [change] = tileviz.export(root, tmp_path / "out", "coco").changes
    assert (change.picture, change.what) == ("b.png", "image id 1 became 2")
    assert marks(open_dataset(tmp_path / "out")) == marks(open_dataset(root))


@pytest.mark.parametrize("names", ["background\nzebra\nunused\nmole\nant", "1 zebra\n2 unused\n4 ant"])
def test_label_images_keep_their_values(tmp_path, names):
    pixels = write_masks(tmp_path / "data", [0, 1, 4, 1], names)
    assert tileviz.export(tmp_path / "data", tmp_path / "out", "labels").notes == ()
    folder = tmp_path / "out" / "label_images"
    assert np.array_equal(Image.open(folder / "a.png"), pixels)
    assert json.loads((folder / "class_names.json").read_text())["2"] == "unused"
    assert open_dataset(tmp_path / "out").classes == ["ant", "zebra"]


def test_a_class_of_value_zero_is_listed_as_renumbered(tmp_path):
    write_masks(tmp_path / "data", [0, 1, 2, 1], "road\ncar\nbus")
    tileviz.export(tmp_path / "data", tmp_path / "out", "labels")
    assert np.array(Image.open(tmp_path / "out" / "label_images" / "a.png"))[0, ::16].tolist() == [1, 2, 3, 2]
    assert "The class “road” was 0 and is now 1" in changelog(tmp_path / "out")


def test_key_points_and_other_fields_are_named_as_lost(tmp_path):
    pose = write_yolo(tmp_path / "pose", f"names: {NAMES}\nkpt_shape: [1, 3]", " 0.5 0.5 2")
    assert "source: key points." in repr(tileviz.export(pose, tmp_path / "a", "yolo"))
    content = coco({"a.png": (1, 3)}, keypoints=[9, 9, 2], attributes={"occluded": True})
    root = write_dataset(tmp_path / "data", "a.png", {"c.json": content | {"licenses": [{"id": 1}]}})
    [note] = tileviz.export(root, tmp_path / "b", "coco").notes
    assert all(f"“{key}”" in note for key in ("keypoints", "attributes", "licenses"))
    assert note in changelog(tmp_path / "b")
    assert "as it was" not in changelog(tmp_path / "b")


@pytest.mark.parametrize("kind", ["csv", "folders"])
def test_a_tables_other_columns_go_with_their_pictures(tmp_path, kind):
    rows = "file,label,class_id,age,dose,rater\na.png,ill,0,007,-1.50,Al\na.png,ill,0,007,-1.50,Bo\n"
    root = write_dataset(tmp_path / "data", "a.png b.png", {"t.csv": rows + "b.png,well,1,31,,Al"})
    [note] = tileviz.export(root, tmp_path / "out", kind).notes
    assert note.endswith("the column “class_id” and the column “rater”.")
    with open(tmp_path / "out" / "labels.csv", encoding="utf-8-sig") as stream:
        written = [(row["label"], row["age"], row["dose"]) for row in csv.DictReader(stream)]
    assert written == [("ill", "007", "-1.50"), ("well", "31", "")]
    assert "“age”" in repr(tileviz.export(root, tmp_path / "coco", "coco"))


def test_annotations_that_are_gone_are_named(tmp_path):
    root = write_dataset(tmp_path / "data", "a.png", {"c.json": coco({"a.png": (1, 3)})})
    save_project(open_document(root), tmp_path / "work.tileviz")
    (root / "c.json").unlink()
    assert "could not be read again" in repr(
        tileviz.export(tmp_path / "work.tileviz", tmp_path / "out", "coco")
    )
