"""Each export loads in the tools that it is for. A test is skipped where its tool is not installed."""

from dataclasses import replace

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.annotated import write_dataset
from tileviz.engine.analysis.cleaning.run import Choices, Source, export_dataset
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Box, Paint
from tileviz.engine.io.annotations.values import outlined
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.writers.own_labels import FORMATS, write_labels
from tileviz.engine.progress import QUIET

BOXES = {
    "a": (Box("kite", (8, 4, 28, 20)), Box("no", (0, 0, 64, 48))),
    "b": (Box("no", (5, 5, 40, 44)), Box("kite", (50, 0, 60, 12))),
    "c": (Box("kite", (20, 10, 50, 30)),),
    "d": (),
}
MIXED = BOXES | {"b": (outlined("no", [(5, 5), (40, 8), (22, 44)]), BOXES["b"][1])}


def export(kind, boxes, root, folder):
    """Export four pictures in no split, each with a label of its own, and a fifth that has only paint."""
    dataset = open_dataset(write_dataset(root, "a.png b.jpg c.png d.png e.png"))
    *boxed, painted = dataset.samples
    samples = [replace(sample, boxes=boxes[sample.path.stem], labels=("day",)) for sample in boxed]
    samples.append(replace(painted, paint=(Paint("kite", ((9, 9),), 3),)))
    write_labels(FORMATS[kind], replace(dataset, samples=tuple(samples)), samples, folder, QUIET)


def stem(path):
    return path[-len("a.png")]


def plain(names, corners):
    return [
        (name, np.round(np.array(xyxy, float), 2).tolist()) for name, xyxy in zip(names, corners, strict=True)
    ]


EXPECTED = {name: [(box.label, list(box.xyxy)) for box in boxes] for name, boxes in BOXES.items()}


@pytest.fixture
def ultralytics(monkeypatch, tmp_path_factory):
    """Its module of data, kept offline, which also turns its analytics off."""
    monkeypatch.setenv("YOLO_OFFLINE", "true")
    monkeypatch.setenv("YOLO_AUTOINSTALL", "false")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path_factory.mktemp("ultralytics")))
    data = pytest.importorskip("ultralytics.data")
    monkeypatch.setattr(data.utils, "check_font", lambda font: None)  # It would download one even so.
    return data


@pytest.mark.parametrize("folder", ["data", "out"])
@pytest.mark.parametrize(("task", "boxes"), [("detect", BOXES), ("detect", MIXED), ("segment", MIXED)])
def test_ultralytics_loads_yolo(ultralytics, tmp_path, task, boxes, folder):
    export("yolo", boxes, tmp_path / "data", tmp_path / folder)
    config = ultralytics.utils.check_det_dataset(str(tmp_path / folder / "data.yaml"), autodownload=False)
    found = {}
    for split in ("train", "val"):
        loaded = ultralytics.YOLODataset(config[split], data=config, task=task, imgsz=64, augment=False)
        for picture in loaded.labels:
            assert stem(picture["im_file"]) not in found
            centres, sizes = np.hsplit(picture["bboxes"] * (64, 48, 64, 48), 2)
            names = [config["names"][int(number)] for number in picture["cls"].flat]
            found[stem(picture["im_file"])] = plain(
                names, np.hstack([centres - sizes / 2, centres + sizes / 2])
            )
            assert len(picture["segments"]) == (len(names) if boxes is MIXED else 0)
        assert len(loaded[0]["cls"]) == len(loaded.labels[0]["cls"])
    assert found == EXPECTED


@pytest.mark.parametrize("measure", ["bbox", "segm"])
@pytest.mark.parametrize("boxes", [BOXES, MIXED])
def test_cocoeval_scores_coco_and_needs_no_crowd_to_be_found(tmp_path, boxes, measure):
    crowd = Box("no", (2, 30, 30, 46), flags=("crowd",))
    export("coco", boxes | {"d": (crowd,)}, tmp_path, tmp_path)
    truth = COCO(str(tmp_path / "annotations" / "instances.json"))
    finds = [item for item in truth.anns.values() if item["image_id"] != 4]
    evaluation = COCOeval(truth, truth.loadRes([item | {"score": 1} for item in finds]), measure)
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    assert evaluation.stats[0] == pytest.approx(1)


def objects_in(*datasets):
    return {
        stem(path): plain([dataset.classes[number] for number in found.class_id], found.xyxy)
        if len(found)
        else []
        for dataset in datasets
        for path, _, found in dataset
    }


@pytest.fixture
def supervision():
    return pytest.importorskip("supervision").DetectionDataset


@pytest.mark.parametrize("boxes", [BOXES, MIXED])
def test_supervision_loads_yolo(supervision, tmp_path, boxes):
    out = tmp_path / "out"
    export("yolo", boxes, tmp_path / "data", out)
    halves = [
        supervision.from_yolo(f"{out}/images/{split}", f"{out}/labels/{split}", f"{out}/data.yaml")
        for split in ("train", "val")
    ]
    assert objects_in(*halves) == EXPECTED


def test_supervision_loads_coco(supervision, tmp_path):
    export("coco", MIXED, tmp_path, tmp_path)
    loaded = supervision.from_coco(str(tmp_path), f"{tmp_path}/annotations/instances.json", force_masks=True)
    assert objects_in(loaded) == EXPECTED
    assert all(mask.any() for _, _, found in loaded if len(found) for mask in found.mask)


def test_supervision_loads_voc(supervision, tmp_path):
    export("voc", MIXED, tmp_path, tmp_path)
    found = objects_in(supervision.from_pascal_voc(str(tmp_path), f"{tmp_path}/Annotations"))
    assert {name: found[name] for name in EXPECTED} == EXPECTED


def export_whole(kind, tmp_path):
    """Export the four pictures as a dataset, two of them for val."""
    dataset = open_dataset(write_dataset(tmp_path / "data", "day/a.jpg day/b.jpg night/c.jpg day/d.jpg"))
    samples = [
        replace(sample, boxes=BOXES[sample.path.stem], split="val" if sample.path.stem in "bc" else "train")
        for sample in dataset.samples
    ]
    dataset = replace(dataset, samples=tuple(samples))
    export_dataset(Source(dataset, Inputs(dataset)), Choices(kind), tmp_path / kind)
    return tmp_path / kind


def test_ultralytics_loads_a_whole_dataset(ultralytics, tmp_path):
    path = export_whole("yolo", tmp_path) / "data.yaml"
    config = ultralytics.utils.check_det_dataset(str(path), autodownload=False)
    loaded = ultralytics.YOLODataset(config["val"], data=config, task="detect", imgsz=64, augment=False)
    found = [[config["names"][int(number)] for number in picture["cls"].flat] for picture in loaded.labels]
    assert found == [[box.label for box in BOXES[name]] for name in "bc"]


def test_supervision_loads_whole_datasets(tmp_path):
    supervision = pytest.importorskip("supervision")
    val = export_whole("folders", tmp_path) / "val"
    folders = supervision.ClassificationDataset.from_folder_structure(str(val))
    found = {stem(path): folders.classes[own.class_id[0]] for path, _, own in folders}
    assert found == {"b": "day", "c": "night"}

    coco, voc = export_whole("coco", tmp_path), export_whole("voc", tmp_path)
    detection = supervision.DetectionDataset
    for loaded, names in (
        (detection.from_coco(f"{coco}/images", f"{coco}/annotations/instances_val.json"), "bc"),
        (detection.from_pascal_voc(f"{voc}/JPEGImages", f"{voc}/Annotations"), "abcd"),
    ):
        found = {stem(path): [loaded.classes[n] for n in own.class_id] for path, _, own in loaded}
        assert found == {name: [box.label for box in BOXES[name]] for name in names}
