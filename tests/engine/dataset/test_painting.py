"""Strokes of paint, as pixels, under the eraser and in a project."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy import ndimage

from tests.pictures import write_scenes
from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.model import Box, Paint, Sample
from tileviz.engine.dataset.painting import brush_widths, erased, paint_along, with_painted_frames
from tileviz.engine.dataset.retouching import retouched
from tileviz.engine.decomposition.segmentation import Segmentation
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.project import edits
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import open_document

WIDE = Sample("a.png", Path("a.png"), 600, 200)
LINE = Paint("cat", ((100, 100), (500, 100)), 20)


def area(stroke):
    return shapely.LineString([stroke.points[0], *stroke.points]).buffer(stroke.radius)


@pytest.mark.parametrize("size", [(32, 32), (600, 200), (50, 120)])
@pytest.mark.parametrize("seed", range(3))
def test_paint_covers_what_a_round_brush_would_and_leaves_the_rest_unknown(size, seed):
    points = np.random.default_rng(seed).uniform((40, 40), (560, 160), (4, 2))
    stroke = paint_along("cat", points.tolist(), 25, 0)
    coverage = rasterise(replace(WIDE, paint=(stroke,)), size)
    assert coverage.classes["cat"].mean() == pytest.approx(area(stroke).area / (600 * 200), rel=0.06)
    assert coverage.unknown + coverage.classes["cat"] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("side", [60, 200, 2000])
def test_the_thinnest_stroke_covers_just_the_pixels_under_the_mouse(side):
    picture = replace(WIDE, width=side, height=side)
    stroke = paint_along(
        "crack", [(10.2, 20.97), (40.9, 20.1), (50.5, 30.5)], brush_widths(picture)[0] / 2, 0
    )
    expected = np.zeros((side, side))
    expected[20, 10:41] = 1
    expected[range(20, 31), range(40, 51)] = 1
    assert (rasterise(replace(picture, paint=(stroke,)), (side, side)).classes["crack"] == expected).all()


def test_each_brush_is_as_wide_as_it_says():
    for width in (1, 3, 5, 9, 15):
        stroke = LINE._replace(radius=width / 2)
        assert rasterise(replace(WIDE, paint=(stroke,)), (600, 200)).classes["cat"][:, 300].sum() == width


def test_later_paint_overrules_earlier_paint_and_boxes():
    paint = (LINE, Paint(None, ((300, 100),), 30), Paint("dog", ((120, 100),), 10))
    coverage = rasterise(replace(WIDE, boxes=(Box("cow", (0, 0, 400, 200)),), paint=paint), (600, 200))
    layers = {"background": coverage.background, **coverage.classes}
    found = [max(layers, key=lambda name: layers[name][100, x]) for x in (50, 120, 200, 300, 450, 580)]
    assert found == ["cow", "dog", "cat", "background", "cat", "background"]
    assert not coverage.unknown.any()


def test_the_eraser_cuts_what_it_crosses_on_its_own_frame():
    eraser = Paint(None, ((300, 0), (300, 200)), 10)
    dot = Paint("dog", ((305, 50),), 5)
    elsewhere = LINE._replace(frame=3)
    left, right, kept = erased([LINE, dot, elsewhere], eraser)
    assert (left.points, right.points) == (((100, 100), (270, 100)), ((330, 100), (500, 100)))
    assert kept == elsewhere
    assert not area(left).overlaps(area(eraser))


def test_each_painted_frame_of_a_video_becomes_a_sample():
    video = replace(WIDE, frames=50, paint=(LINE._replace(frame=7), LINE._replace(frame=3)))
    whole, *frames = with_painted_frames([video])
    assert not whole.has_places
    assert [(each.interval, each.paint[0].frame) for each in frames] == [((3, 4), 3), ((7, 8), 7)]


def test_paint_is_saved_renamed_and_taught_from_even_on_a_held_out_picture(tmp_path):
    write_scenes(tmp_path / "data" / "train", 2)
    write_scenes(tmp_path / "data" / "val", 1)
    document = open_document(tmp_path / "data")
    held_out = next(sample for sample in document.dataset.samples if sample.held_out)
    document = edits.teach(document, held_out.id, {"paint": (LINE, LINE._replace(label=None))})
    assert document.dataset.by_id[held_out.id].split == "train"
    assert document.known_classes == ["cat"]

    save_project(edits.rename_class(document, "cat", "lion"), tmp_path / "work.tileviz")
    reopened = load_project(tmp_path / "work.tileviz")
    assert reopened.dataset.by_id[held_out.id].paint == (
        LINE._replace(label="lion"),
        LINE._replace(label=None),
    )
    assert edits.rename_class(reopened, "lion", None).known_classes == ["day", "night"]


@pytest.mark.parametrize("degrees", range(0, 180, 15))
def test_the_thinnest_background_stroke_cuts_at_any_slant(degrees):
    along = 40 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    cut = paint_along(None, [20 - along, 20 + along], 0.5, 0)
    slab = np.ones((40, 40), np.uint8)
    assert len(retouched(Accepted.of(slab.astype(np.int32), ["slab"]), cut, 40).names) == 2
    assert (
        ndimage.label(
            Segmentation(("slab",), slab, (40, 40)).painted([cut], (40, 40)).labels, np.ones((3, 3))
        )[1]
        == 2
    )
