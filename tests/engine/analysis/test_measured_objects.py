"""What is outlined, counted and exported is one thing, and what the user draws is final."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from pycocotools import mask as coco

from tests.wells import write_wells
from tileviz.engine.analysis.heatmaps.find import learn
from tileviz.engine.analysis.heatmaps.object_table import object_columns, object_rows
from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Table, fill_table
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.model import Paint
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.writing import write_object_image
from tileviz.engine.io.writers.objects import objects_of, outlined_objects
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

SETTINGS = HeatmapSettings(recipe=Recipe(scale="fine"))
SHAPE = (96, 128)


def dumbbell():
    mask = cv2.circle(np.zeros(SHAPE, np.uint8), (30, 30), 11, 1, -1)
    return cv2.circle(mask, (49, 30), 11, 1, -1)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    dataset = open_dataset(write_wells(tmp_path_factory.mktemp("wells"), 3))
    training, _ = learn(Inputs(dataset, FeatureSettings(words=32), heatmap=SETTINGS))
    return training.model


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """Two nuclei that touch, and a large one of about 700 pixels at (90, 60)."""
    path = tmp_path_factory.mktemp("field") / "field.tif"
    mask = cv2.circle(dumbbell(), (90, 60), 15, 1, -1)
    tifffile.imwrite(
        path, (np.random.default_rng(0).normal(200, 12, SHAPE) + 2000.0 * mask).astype(np.uint16)
    )
    return open_dataset(path).samples[0]


def predicted(model, sample, *paint, **settings):
    return HeatmapPlan(model, replace(SETTINGS, **settings)).heatmap(replace(sample, paint=paint))


def labelled(folder, *masks, kind="masks", picture=None):
    for part in ("images", kind):
        (folder / part).mkdir()
    for number, mask in enumerate(masks):
        tifffile.imwrite(
            folder / f"images/{number}.tif", np.ones(SHAPE, np.uint16) if picture is None else picture
        )
        cv2.imwrite(str(folder / kind / f"{number}.png"), mask)
    return open_dataset(folder).samples


def drawn(samples, **settings):
    return list(LabelPlan.of(samples, HeatmapSettings(**settings)).run(samples, []))


def test_the_count_the_images_and_the_polygons_agree(model, field, tmp_path):
    heatmap = predicted(model, field)
    [name] = model.classes
    assert (heatmap.counts, heatmap.measures.pieces, heatmap.origin) == ({name: 3}, {name: 2}, "predicted")
    assert not heatmap.borders(name).is_empty
    write_object_image(tmp_path / "objects.png", heatmap.object_image())
    numbers = cv2.imread(str(tmp_path / "objects.png"), cv2.IMREAD_UNCHANGED)
    assert ((numbers > 0) == heatmap.segmentation.label_image()).all()
    assert heatmap.object_at(90 / 128, 60 / 96) == numbers[60, 90] == 3
    assert heatmap.object_at(0, 0) is None
    for number, each in enumerate(outlined_objects(heatmap.measures.objects, model.classes), 1):
        filled = coco.merge(coco.frPyObjects([part.ravel().tolist() for part in each.polygons], *SHAPE))
        assert (coco.decode(filled) == (numbers == number)).all()


def test_what_is_below_the_least_size_is_nowhere_unless_it_is_painted(model, field):
    [name] = model.classes
    emptied = predicted(model, field, least_size=2000)
    assert not emptied.segmentation.label_image().any()
    assert "least size of 2,000 pixels" in emptied.caption
    dotted = predicted(model, field, Paint(name, ((5.5, 90.5),), 0.5), least_size=2000)
    assert dotted.counts == dotted.measures.areas == {name: 1}


@pytest.mark.parametrize("ends", [((90, 40), (90, 80)), ((70, 40), (110, 80)), ((110, 40), (70, 80))])
def test_the_thinnest_background_stroke_cuts_an_object(model, field, ends):
    heatmap = predicted(model, field, Paint(None, ends, 0.5), split="off")
    assert len(heatmap.objects) == 3
    assert heatmap.segmentation.label_image()[60, 90] == 0
    assert (heatmap.origin, heatmap.measures.painted) == ("predicted", True)


@pytest.mark.parametrize(
    "settings", [{}, {"gamma": 2, "coverage": 0.9, "least_size": 5000}, {"outline": False}]
)
def test_an_accepted_picture_is_just_what_was_accepted(model, field, settings):
    numbers = dumbbell()
    numbers[90, 5] = 2
    locked = replace(field, accepted=Accepted.of(numbers, model.classes * 2))
    heatmap = predicted(model, locked, **settings)
    assert (heatmap.object_image() == numbers).all()
    assert heatmap.origin == "accepted"
    assert heatmap.shares == {model.classes[0]: (numbers > 0).mean()}
    assert len(objects_of(locked)) == 2


def test_a_drawn_mask_is_measured_as_it_is(tmp_path):
    mask = np.zeros(SHAPE, np.uint8)
    mask[10:23, 20:33] = mask[0, 50:52] = 255
    picture = np.stack([np.full(SHAPE, 60_000), 1000 + np.indices(SHAPE)[1]]).astype(np.uint16)
    [result] = drawn(labelled(tmp_path, mask, picture=picture), pixel_size=0.5)
    speck, square = object_rows(result)
    assert list(square) == object_columns([result.sample], 0.5)
    assert (speck["area"], speck["touches_edge"], speck["origin"]) == (2, True, "drawn")
    assert list(square.values())[3:] == [
        *(2, 169, 26.5, 16.5, 52, 13, 13),
        *(42.25, 13.25, 8.25, 26, 6.5, 6.5),
        *(60_000, 1026, False, "drawn"),
    ]


def test_numbered_objects_keep_their_numbers_pixels(tmp_path):
    numbers = dumbbell()
    numbers[60:70, 10:20], numbers[60:70, 20:30] = 2, 3
    numbers[80:85, 10:15] = numbers[80:85, 40:45] = 4
    samples = labelled(tmp_path, numbers, dumbbell(), kind="instance_masks")
    several, lone = drawn(samples)
    assert (several.object_image() == numbers).all()
    assert len(lone.objects) == 1
    assert [len(each.polygons) for each in objects_of(samples[0])] == [1, 1, 1, 2]

    [name] = several.classes
    cut, longer = Paint(None, ((40, 10), (40, 50)), 0.5), Paint(name, ((28, 65), (50, 65)), 1.5)
    [repainted] = drawn([replace(samples[0], paint=(cut, longer))])
    after = repainted.object_image()
    assert len(repainted.objects) == 5
    assert after[30, 30] != after[30, 49]
    assert after[65, 15] != after[65, 25] == after[65, 49]


def test_outlines_that_touch_are_an_object_each(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros(SHAPE, np.uint8))
    squares = [
        {"id": x, "image_id": 1, "category_id": 1, "bbox": [x, 5, 13, 13]}
        | {"segmentation": [[x, 5, x + 13, 5, x + 13, 18, x, 18]]}
        for x in (10, 23)
    ]
    images = [{"id": 1, "file_name": "a.png", "width": 128, "height": 96}]
    annotations = {"images": images, "annotations": squares, "categories": [{"id": 1, "name": "cell"}]}
    (tmp_path / "annotations.json").write_text(json.dumps(annotations))
    [result] = drawn(open_dataset(tmp_path).samples)
    assert [(row["area"], row["x"]) for row in object_rows(result)] == [(169, 16.5), (169, 29.5)]


def test_the_table_has_units_lengths_and_what_is_unknown(tmp_path):
    mask = np.zeros(SHAPE, np.uint8)
    mask[10, 10:110] = 1
    mask[48:] = 255
    samples = labelled(tmp_path, mask)
    unlabelled = replace(samples[0], path=tmp_path / "other.tif", label_images=())
    plan = LabelPlan.of(samples, HeatmapSettings(pixel_size=2000))
    table = fill_table(plan, Table([*samples, unlabelled], plan.classes), None)
    [name] = table.thin_classes
    assert (table.values("length")[0, 0], table.unit("length")) == (200, "mm")
    assert (table.values("area")[0, 0], table.unit("area")) == (400, "mm²")
    assert [problem.reason for problem in table.problems] == ["it has no labels to measure"]
    [record] = (dict(zip(table.header, values, strict=True)) for values in table.records())
    assert record[f"{name} share"] == pytest.approx(100 / (48 * 128), abs=1e-6)
    assert (record[f"{name} count"], record[f"{name} length_um"]) == (1, 200_000)
    assert (record["origin"], record["learned_from"], record["unknown_pixels"]) == ("drawn", False, 48 * 128)
    assert (plan.heatmap(samples[0]).segmentation.label_image() == mask).all()
