import json

import numpy as np
import pytest
from PIL import Image

from tests.pictures import save
from tileviz.engine.dataset.model import UNLISTED, Box
from tileviz.engine.dataset.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations import loading
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.media import read_picture

BOX = Box("chat é", (4, 6, 24, 18))
VOC = """<annotation><filename>a b.JPG</filename><size><width>40</width><height>30</height></size>
<object><name>chat é</name>
<part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>
<bndbox><xmin>5</xmin><ymin>7</ymin><xmax>24.0</xmax><ymax>18</ymax></bndbox></object></annotation>"""


def coco(*boxes, name="a b.JPG", size=(40, 30)):
    content = {
        "images": [{"id": 7, "file_name": name, "width": size[0], "height": size[1]}],
        "categories": [{"id": 3, "name": "chat é"}],
        "annotations": [{"image_id": 7, "category_id": 3, "bbox": box} for box in boxes],
    }
    return json.dumps(content, ensure_ascii=False, indent=1)


SHAPE = {"label": "chat é", "shape_type": "polygon", "points": [[24, 6], [4, 10], [9, 18]]}
FORMATS = {
    "coco": {"annotations/boxes.json": coco([4, 6, 20, 12])},
    "voc": {"Annotations/a b.xml": VOC},
    "yolo-yaml": {"data.yaml": "names:\n  0: no\n  1: chat é\n", "labels/a b.txt": "1 0.35 0.4 0.5 0.4\n"},
    "yolo-names": {"classes.txt": "dog\nchat é\n", "labels/a b.txt": "1 0.1 0.2 0.6 0.3 0.4 0.6\n"},
    "labelme": {"a b.json": json.dumps({"imagePath": "..\\old\\a b.JPG", "shapes": [SHAPE]}, indent=1)},
    "csv": {"boxes.csv": "filename,class,xmin,ymin,xmax,ymax\na b.JPG,chat é,4,6,24,18\n"},
}


def write(root, files, encoding="utf-8", newline="\n"):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.replace("\n", newline).encode(encoding))


@pytest.mark.parametrize("saved", [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n"), ("utf-16", "\r\n")])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_recognised_however_it_is_saved(tmp_path, name, saved):
    save(tmp_path / "images" / "a b.JPG")
    write(tmp_path, FORMATS[name], *saved)
    dataset = open_dataset(tmp_path)
    [sample] = dataset.samples
    assert (sample.labels, [box[:2] for box in sample.boxes], dataset.problems) == ((), [BOX[:2]], ())


@pytest.mark.parametrize(
    ("stated", "xyxy"),
    [
        ((8, 4, 28, 20), (7, 3, 28, 20)),
        ((1, 1, 40, 30), (0, 0, 40, 30)),
        ((5, 5, 5, 5), (4, 4, 5, 5)),
        ((0, 0, 10, 10), (0, 0, 10, 10)),
        ((0.25, 0.5, 0.5, 1), (10, 15, 20, 30)),
    ],
)
def test_voc_counts_pixels_from_one(tmp_path, stated, xyxy):
    edges = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*stated)
    save(tmp_path / "a.png")
    write(
        tmp_path,
        {"a.xml": f"<annotation><object><name>kite</name><bndbox>{edges}</bndbox></object></annotation>"},
    )
    dataset = open_dataset(tmp_path)
    assert (dataset.samples[0].boxes, dataset.problems) == ((Box("kite", xyxy),), ())


@pytest.mark.parametrize("export", ["coco.json", "yolo", "yolo/obj.data", "voc", "labelme"])
def test_real_exports_give_the_same_boxes(real_data, export):
    truth = open_dataset(real_data / "voc").by_id
    dataset = open_dataset(real_data / "voc", real_data / "formats" / "annotations" / export)
    listed = [sample for sample in dataset.samples if sample.split != UNLISTED]
    assert len(listed) == (3 if export == "labelme" else 100)
    for sample in listed:
        assert len(sample.boxes) == len(truth[sample.id].boxes)
        for label, xyxy, *_ in truth[sample.id].boxes:
            assert (
                min(np.abs(np.subtract(box.xyxy, xyxy)).max() for box in sample.boxes if box.label == label)
                <= 1
            )


def test_real_voc_splits_and_labelme_with_embedded_pictures(real_data):
    assert len(training(open_dataset(real_data / "voc").samples)) == 450
    sample = open_dataset(real_data / "formats" / "annotations" / "labelme").samples[1]
    assert read_picture(sample, 0, 10**6).shape == (281, 500, 3)


@pytest.mark.parametrize(
    "text",
    [
        "file,label\n1.png,cat\n1.png,dog\n2.png,\n3.png,cat\n",
        (
            "sep=;\r\nMy labels;;\r\n;;\r\nFile Name;Note;LABEL\r\n1.PNG;x;cat|dog\r\n\r\n2.png;;\r\n3.png;; "
            "Cat \r\n"
        ),
        'Labels\tImage\n"cat, dog"\tC:\\pics\\1.png\n\t2\ncat\t./3.png\n',
        "1.png,cat;dog\n2.png,\n3.png,cat\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    for number in (1, 2, 3, 4):
        save(tmp_path / f"{number}.png")
    write(tmp_path, {"labels.csv": text})
    samples = open_dataset(tmp_path / "labels.csv").samples
    assert [sample.labels for sample in training(samples)] == [("cat", "dog"), (), ("cat",)]
    assert samples[3].split == UNLISTED


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"x,y\n1,2\n", "header row"),
        ("a.csv", "file,label\n1.png,é\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("c.csv", b"file,label\n1.png,cat\n", "could be a/1.png or b/1.png"),
        ("a.json", b'{"images": [', "not valid JSON at line 1"),
        ("a.csv", b"file,text\na/1.png,A cat\n", "say if text is the label column"),
        ("a.json", b"[1, 2]", "holds no annotations"),
        ("a.xml", b"<annotation><object>", "line 1"),
        ("a.yaml", b"names: [a", "not valid YAML"),
        ("a.json", b" " * 2000, "past the limit"),
    ],
)
def test_unusable_annotations_name_the_cause(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(loading, "MAX_ANNOTATION_BYTES", 1000)
    save(tmp_path / "a" / "1.png")
    save(tmp_path / "b" / "1.png")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        open_dataset(tmp_path, tmp_path / name)


def test_a_label_never_lands_on_a_namesake_in_another_folder(tmp_path):
    save(tmp_path / "cats" / "2.png")
    save(tmp_path / "dogs" / "1.png")
    write(tmp_path, {"a.csv": "file,label\ncats/1.png,cat\ncats/2.png,cat\n"})
    dataset = open_dataset(tmp_path)
    assert dataset.by_id["dogs/1.png"].labels == ()
    assert dataset.problems[0] == ("cats/1.png", "a.csv names this picture, but it was not found")


def test_impossible_boxes_are_listed_and_the_rest_loads(tmp_path):
    save(tmp_path / "a b.JPG")
    write(
        tmp_path,
        {
            "a.json": coco(
                [4, 6, 20, 12], [30, 20, 50, 50], [5, 5, 0, 3], [50, 5, 3, 3], [1, 2], ["x", 1, 1, 1]
            )
        },
    )
    dataset = open_dataset(tmp_path)
    assert [box.xyxy for box in dataset.samples[0].boxes] == [BOX[1], (30, 20, 40, 30)]
    causes = ["2 numbers", "not a number", "no area", "outside"]
    assert all(cause in problem.reason for cause, problem in zip(causes, dataset.problems, strict=True))


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_drawn_on_unrotated_pixels_stay_on_their_objects(tmp_path, orientation):
    stored = np.zeros((30, 40), np.uint8)
    stored[6:18, 4:24] = 255
    exif = Image.Exif()
    exif[274] = orientation
    save(tmp_path / "a.png", stored, exif=exif)
    write(tmp_path, {"a.json": coco([4, 6, 20, 12], name="a.png")})
    [sample] = open_dataset(tmp_path).samples
    y, x = np.nonzero(read_picture(sample, 0, 10**6)[:, :, 0])
    assert sample.boxes[0].xyxy == (x.min(), y.min(), x.max() + 1, y.max() + 1)


@pytest.mark.parametrize(
    ("folders", "config"),
    [
        ("{split}/{kind}", "train: ../train/images\nval: ../valid/images\nnames: ['a', 'b']"),
        (
            "{kind}/{split}",
            "path: /content/data\ntrain: images/train\nval: images/valid\nnames: {0: a, 1: b}",
        ),
    ],
)
def test_yolo_layouts_keep_splits_and_background(tmp_path, folders, config):
    for label, split in enumerate(("train", "valid")):
        save(tmp_path / folders.format(split=split, kind="images") / "1.jpg")
        write(tmp_path, {f"{folders.format(split=split, kind='labels')}/1.txt": f"{label} .5 .5 .2 .2"})
    save(tmp_path / folders.format(split="train", kind="images") / "empty.jpg")
    write(tmp_path, {"data.yaml": config})
    for opened in (tmp_path, tmp_path / "data.yaml"):
        found = [(s.split, s.all_classes) for s in open_dataset(opened).samples]
        assert found == [("train", ("a",)), ("train", ()), ("val", ("b",))]


def test_coco_files_for_each_split_with_the_same_names(tmp_path):
    for split, box in (("train2017", [4, 6, 20, 12]), ("val2017", [1, 1, 2, 2])):
        save(tmp_path / split / "a b.JPG")
        write(tmp_path, {f"annotations/instances_{split}.json": coco(box)})
    assert [(s.split, s.boxes[0].xyxy) for s in open_dataset(tmp_path).samples] == [
        ("train", BOX[1]),
        ("val", (1, 1, 3, 3)),
    ]


def test_a_namesake_in_another_split_or_class_gets_nothing(tmp_path):
    save(tmp_path / "val" / "1.jpg")
    write(tmp_path, {"a.csv": "file,label\ntrain/1.jpg,cat\nval/1.jpg,dog\n"})
    dataset = open_dataset(tmp_path / "val", tmp_path / "a.csv")
    assert (dataset.samples[0].labels, dataset.problems[0].path) == (("dog",), "train/1.jpg")
    for name in ("cat/2.jpg", "dog/a b.JPG"):
        save(tmp_path / "pets" / name)
    write(tmp_path / "pets", {"cat/a b.xml": VOC})
    assert not any(sample.boxes for sample in open_dataset(tmp_path / "pets").samples)


def test_one_box_beside_its_picture_leaves_the_class_folders(tmp_path):
    for name in ("cat/a b.JPG", "dog/1.jpg"):
        save(tmp_path / name)
    write(tmp_path, {"cat/a b.xml": VOC})
    assert [(s.labels, s.boxes) for s in training(open_dataset(tmp_path).samples)] == [
        (("cat",), (BOX,)),
        (("dog",), ()),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "ImageID,LabelName,XMin,XMax,YMin,YMax\na b,chat é,0.1,0.6,0.2,0.6"},
        {"a.csv": "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\nchat é,4,6,20,12,a b.JPG"},
        {"a.csv": "filename,width,height,class,x1,y1,x2,y2\na b.JPG,80,60,chat é,8,12,48,36"},
        {"data.yaml": "kpt_shape: [2, 2]\nnames: [chat é]", "labels/a b.txt": "0 .35 .4 .5 .4 .9 .9 .1 .1"},
        {
            "a/classes.txt": "chat é\ndog",
            "images/classes.txt": "dog\nchat é",
            "images/a b.txt": "1 .35 .4 .5 .4",
        },
    ],
)
def test_other_tools_exports(tmp_path, files):
    save(tmp_path / "images" / "a b.JPG")
    write(tmp_path, files)
    assert open_dataset(tmp_path).samples[0].boxes == (BOX,)


def test_yolo_without_names_says_so(tmp_path):
    save(tmp_path / "a.jpg")
    write(tmp_path, {"a.txt": "0 .5 .5 .2 .2"})
    dataset = open_dataset(tmp_path)
    assert dataset.classes == ["0"]
    assert "classes.txt" in dataset.reading.doubts[0]
