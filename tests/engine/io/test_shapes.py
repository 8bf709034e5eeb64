"""Polygons and run lengths keep their shape, whichever tool wrote them."""

import base64
import json

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask

from tests.pictures import save
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.rasterising import areas, rasterise
from tileviz.engine.io.label_images.tracing import trace_shapes
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_with_pictures

SIZE = (64, 48)
#: The shape is an L, which is unlike its bounds and unlike any turn of itself.
CORNERS = [(8, 4), (16, 4), (16, 28), (40, 28), (40, 36), (8, 36)]
TRUE = np.zeros((48, 64), np.uint8)
TRUE[4:36, 8:16] = TRUE[28:36, 8:40] = 1
FLAT = np.ravel(CORNERS).tolist()
BBOX = [8, 4, 32, 32]


def runs(flat):
    return np.diff([0, *np.flatnonzero(np.diff([0, *flat])), len(flat)]).tolist()


def coco(**annotation):
    images = [{"id": 1, "file_name": "p.jpg", "width": 64, "height": 48}]
    annotations = [{"image_id": 1, "category_id": 1, **annotation}]
    return "a.json", json.dumps(
        {"images": images, "categories": [{"id": 1, "name": "kite"}], "annotations": annotations}
    )


def labelme(*shapes):
    return "p.json", json.dumps({"shapes": shapes, "imagePath": "p.jpg", "imageWidth": 64, "imageHeight": 48})


def cvat(shape):
    return (
        "a.xml",
        f'<annotations><image id="0" name="p.jpg" width="64" height="48">{shape}</image></annotations>',
    )


def label_studio():
    value = {"points": (np.divide(CORNERS, SIZE) * 100).tolist(), "polygonlabels": ["kite"]}
    return "a.json", json.dumps(
        [{"data": {"image": "p.jpg"}, "annotations": [{"result": [{"value": value}]}]}]
    )


def opened(root, file, text, **options):
    save(root / "p.jpg", size=SIZE, **options)
    (root / "classes.txt").write_text("kite")
    (root / file).write_text(text)
    dataset = open_dataset(root)
    assert dataset.problems == ()
    return dataset.samples[0]


CROP = TRUE[4:36, 8:40]
PNG = base64.b64encode(cv2.imencode(".png", CROP)[1]).decode()
COMPRESSED = mask.encode(np.asfortranarray(TRUE))["counts"].decode()
WRITTEN = {
    "coco polygon": coco(bbox=BBOX, segmentation=[FLAT]),
    "coco polygon without a box": coco(bbox=[], segmentation=[FLAT]),
    "coco parts": coco(
        bbox=BBOX, segmentation=[[8, 4, 16, 4, 16, 36, 8, 36], [8, 28, 40, 28, 40, 36, 8, 36]]
    ),
    "coco runs": coco(bbox=BBOX, segmentation={"size": [48, 64], "counts": runs(TRUE.T.ravel().tolist())}),
    "coco compressed runs": coco(segmentation={"size": [48, 64], "counts": COMPRESSED}),
    "yolo": ("p.txt", "0 " + " ".join(map(str, np.divide(CORNERS, SIZE).ravel()))),
    "labelme polygon": labelme({"label": "kite", "points": CORNERS, "shape_type": "polygon"}),
    "labelme mask": labelme(
        {"label": "kite", "points": [[8, 4], [39, 35]], "shape_type": "mask", "mask": PNG}
    ),
    "cvat polygon": cvat(f'<polygon label="kite" points="{";".join(f"{x},{y}" for x, y in CORNERS)}"/>'),
    "cvat mask": cvat(
        '<mask label="kite" left="8" top="4" width="32" height="32" '
        f'rle="{str(runs(CROP.ravel().tolist()))[1:-1]}"/>'
    ),
    "label studio": label_studio(),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_a_shape_is_read_and_saved_whole(tmp_path, name):
    sample = opened(tmp_path, *WRITTEN[name])
    assert ([box.xyxy for box in sample.boxes], areas(sample)) == ([(8, 4, 40, 36)], {"kite": TRUE.sum()})
    assert np.array_equal(rasterise(sample, SIZE).classes["kite"].round(), TRUE)
    save_project(open_with_pictures(tmp_path), tmp_path / "work.tileviz")
    assert load_project(tmp_path / "work.tileviz").dataset.samples[0].boxes == sample.boxes


@pytest.mark.parametrize("name", ["coco polygon", "coco runs"])
@pytest.mark.parametrize(("orientation", "turns"), [(6, -1), (8, 1)])
def test_a_shape_turns_with_its_picture(tmp_path, name, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    sample = opened(tmp_path, *WRITTEN[name], exif=exif)
    assert np.array_equal(rasterise(sample, (48, 64)).classes["kite"].round(), np.rot90(TRUE, turns))


def test_a_polygon_over_the_edge_is_cut_and_not_squeezed(tmp_path):
    moved = [(x - 12, y) for x, y in CORNERS]
    sample = opened(tmp_path, *labelme({"label": "kite", "points": moved}))
    assert np.array_equal(rasterise(sample, SIZE).classes["kite"].round()[:, :52], TRUE[:, 12:])


def test_labelme_ignore_is_unknown_and_no_class(tmp_path):
    kite = {"label": "kite", "points": [[0, 0], [20, 48]], "shape_type": "rectangle"}
    sample = opened(tmp_path, *labelme(kite, {"label": "__ignore__", "points": CORNERS}))
    coverage = rasterise(sample, SIZE)
    assert sample.all_classes == ("kite",)
    assert np.array_equal(coverage.unknown.round(), TRUE)
    assert not (coverage.classes["kite"] * TRUE).any()


def test_a_circle_is_round(tmp_path):
    sample = opened(
        tmp_path, *labelme({"label": "kite", "points": [[30, 24], [50, 24]], "shape_type": "circle"})
    )
    assert areas(sample)["kite"] == pytest.approx(np.pi * 400, rel=0.02)


def test_panoptic_coco(tmp_path):
    content = json.loads(coco()[1])
    segments = [{"id": 7 + 256 * 2, "category_id": 1, "bbox": BBOX}]
    content["annotations"] = [{"image_id": 1, "file_name": "p.png", "segments_info": segments}]
    save(tmp_path / "annotations/panoptic_val/p.png", TRUE[..., None] * np.uint8([7, 2, 0]))
    sample = opened(tmp_path, "annotations/panoptic_val.json", json.dumps(content))
    coverage = rasterise(sample, SIZE)
    assert (sample.boxes[0].xyxy, areas(sample), sample.split) == (
        (8, 4, 40, 36),
        {"kite": TRUE.sum()},
        "val",
    )
    assert np.array_equal(coverage.unknown, 1 - TRUE)

    (tmp_path / "annotations/panoptic_val/p.png").unlink()
    assert rasterise(open_dataset(tmp_path).samples[0], SIZE).classes["kite"].sum() == 32 * 32


def test_the_traced_outline_has_the_shapes_corners(tmp_path):
    [line] = trace_shapes(opened(tmp_path, *WRITTEN["coco runs"]))["kite"]
    assert set(map(tuple, (line * SIZE).round().tolist())) == set(CORNERS)


def in_layer(layer, label, x0, y0, x1, y1, tag="polygon"):
    width, height = x1 - x0, y1 - y0
    places = {
        "polygon": f'points="{x0},{y0};{x1},{y0};{x1},{y1};{x0},{y1}"',
        "mask": f'left="{x0}" top="{y0}" width="{width}" height="{height}" rle="0, {width * height}"',
        "box": f'xtl="{x0}" ytl="{y0}" xbr="{x1}" ybr="{y1}"',
    }
    return f'<{tag} label="{label}" z_order="{layer}" {places[tag]}/>'


@pytest.mark.parametrize("seed", range(8))
def test_cvat_shapes_hide_those_in_lower_layers(tmp_path, seed):
    random = np.random.default_rng(seed)
    names = ["sky", "kite", "tail"]
    painted = np.zeros((48, 64), int)
    shapes = []
    for layer in range(-3, 5):
        value = random.integers(1, 4)
        x0, x1 = np.sort(random.choice(65, 2, replace=False)) if shapes else (0, 64)
        y0, y1 = np.sort(random.choice(49, 2, replace=False)) if shapes else (0, 48)
        painted[y0:y1, x0:x1] = value
        shapes.append(in_layer(layer, names[value - 1], x0, y0, x1, y1, random.choice(["polygon", "mask"])))
    sample = opened(tmp_path, *cvat("".join(random.permutation(shapes))))
    classes = rasterise(sample, SIZE).classes
    assert np.array_equal(sum((names.index(name) + 1) * image for name, image in classes.items()), painted)
    assert sum(areas(sample).values()) == painted.size


def test_cvat_boxes_and_shapes_of_one_layer_stay_whole(tmp_path):
    shapes = [in_layer(0, "sky", 0, 0, 20, 20), in_layer(0, "sea", 10, 0, 30, 20)]
    shapes += [in_layer(1, "kite", 0, 0, 64, 48, "box"), in_layer(2, "bird", 40, 0, 50, 10)]
    sample = opened(tmp_path, *cvat("".join(shapes)))
    assert areas(sample) == {"sky": 400, "sea": 400, "bird": 100}
    assert (sample.boxes[2].xyxy, sample.boxes[2].shape) == ((0, 0, 64, 48), None)


def test_cvat_tracks_have_layers_too(tmp_path):
    save(tmp_path / "frame_000000.png", size=SIZE)
    shapes = {"kite": in_layer(1, "", 8, 4, 28, 20), "sky": in_layer(0, "", 0, 0, 64, 48)}
    tracks = "".join(f'<track label="{name}">{shape}</track>' for name, shape in shapes.items())
    (tmp_path / "a.xml").write_text(f"<annotations>{tracks}</annotations>".replace('label=""', 'frame="0"'))
    assert areas(open_dataset(tmp_path).samples[0]) == {"kite": 320, "sky": 64 * 48 - 320}
