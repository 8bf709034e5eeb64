"""Projects saved by earlier releases. These files are never saved again: every release must open them."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.dataset.model import Box, Paint
from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.dataset.windows import examples
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.io.label_images.rasterising import areas, rasterise
from tileviz.engine.project.file import load_project
from tileviz.engine.project.view import AuditView, DecomposeView, EvaluateView, TilingsView, View
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, Recipe, ShareRange
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Tiling


def test_version_1_opens_whole():
    document = load_project(Path(__file__).parent / "version1" / "project.tileviz")
    samples, bands = document.dataset.samples, Tiling("rectangle:2x2", (0, 1, 0, 1))
    assert [sample.labels for sample in samples] == [("day",), ("day",), ("night",), ("night", "day")]
    assert samples[0].boxes == (Box("été", (2, 3, 40.5, 20)),)
    assert (list(document.colours), document.colours["day"]) == (["day", "night", "été", "unused"], "#123456")
    assert [len(parse_mask(mask)) for mask in document.drawn_masks] == [4]
    assert (document.tiling.lam, document.tiling.target, document.tiling.others) == (
        0.002,
        "night",
        ("hexagon:1",),
    )
    assert document.heatmap == HeatmapSettings(
        "pictures",
        ("day",),
        0.2,
        0.3,
        8,
        bands,
        "round",
        Recipe("svm", 3, True, "coarse"),
        "day",
        outline=False,
    )
    width, height = samples[0].width, samples[0].height
    assert samples[0].paint == (Paint("day", ((0.5 * width, 0.25 * height),), 0.03 * max(width, height)),)
    assert (document.starred, document.view.tilings.selected, document.sample.id, document.view.opacity) == (
        (bands,),
        bands,
        "night/0.png",
        0.4,
    )
    mask = parse_mask(document.tiling.mask)
    question = Comparison(encode_samples(samples, document.vocabulary), samples, target="night")
    assert rank_mask(question, mask, list_tilings(mask)).ranking(0.002)[0].tiling == bands


def test_version_2_opens_whole():
    document = load_project(Path(__file__).parent / "version2" / "project.tileviz")
    assert (document.sample.events, document.ignored) == ((("entrée", 60, 120),), ((0, 0, 0.25, 0.125),))
    assert (document.features, document.inputs.fitness) == (
        FeatureSettings("motion", 4, "soft", window=60),
        "joint",
    )
    assert (document.evaluation, document.heatmap.steadiness) == (
        EvaluationSettings("fitness", 5, 2, False, "linear"),
        0.5,
    )
    assert document.view == View(
        "evaluate", "door.mp4", 70, motion_map=True, moving_points=True, tilings=TilingsView(tile=0)
    )
    mask, windows = (
        parse_mask(document.tiling.mask),
        examples(document.dataset.samples, document.inputs.windowing),
    )
    assert {window.id for window in windows} == set(document.vocabulary.fitted_on)
    assert document.vocabulary.settings == document.features
    question = Comparison(
        encode_samples(windows, document.vocabulary), windows, fitness=document.inputs.fitness
    )
    assert rank_mask(question, mask, list_tilings(mask)).ranking()[0].membership == (0, 1)


def test_version_3_opens_whole():
    document = load_project(Path(__file__).parent / "version3" / "project.tileviz")
    samples = document.dataset.by_id
    assert (len(samples), document.missing) == (6, ())
    assert document.dataset.corrections == Corrections(label_images=("drawn",))
    assert document.dataset.reading is not None

    with_label_image = rasterise(samples["day/day0.png"], (32, 32))
    assert (with_label_image.classes["sky"].sum(), with_label_image.unknown.sum()) == (8 * 32, 4 * 32)
    with_shapes = samples["day/day1.png"]
    assert areas(with_shapes) == {"kite": 100, "bird": 24}
    assert (with_shapes.unknown, with_shapes.difficult) == ((Box("", (24, 24, 32, 32)),), ("bird",))
    assert document.sample.paint == (Paint("sky", ((2, 2), (20, 4)), 1.5), Paint(None, ((16, 28),), 2))

    assert document.vocabulary.settings == document.features == FeatureSettings(words=4)
    assert document.heatmap_inputs.vocabulary.settings == FeatureSettings(words=3, coding="soft")
    assert document.heatmap == HeatmapSettings(
        recipe=Recipe("independent", scale="coarse"),
        outline=True,
        ranges=(ShareRange("sky", 0.1, 0.5),),
        centre=0.25,
        candidates="own",
    )
    assert document.view == View(
        "audit",
        "night/night0.png",
        tilings=TilingsView(gallery="why", word=2),
        decompose=DecomposeView(bottom_panel="table", quantity="count"),
        evaluate=EvaluateView("Confusion", cell=(0, 1)),
        audit=AuditView("", "mask", "picture"),
        only_kind="painted",
        only_named="night",
        only_found="sky",
    )
    kept = document.reports["tilings"]
    assert kept.report.results["bow"].value("map")[0] == 100
    assert kept.inputs == document.report_inputs("tilings")


def test_version_4_opens_whole():
    document = load_project(Path(__file__).parent / "version4" / "project.tileviz")
    first, second, field = document.dataset.samples
    assert (document.missing, document.left_out) == ((), ("treated/blurred.tif",))
    assert [(first.slice, first.pixel_size), second.slice] == [((0, 2), 0.5), (1, 2)]
    assert (field.channels, field.channel_files) == (("ch00", "ch01"), ("field_ch01.tif",))
    assert field.levels.ranges(()) == first.levels.ranges(()) == ((96, 896), (96, 896))

    assert (first.labels, field.labels) == (("control",), ("treated",))
    assert first.boxes == (Box("nucleus", (1, 1, 9, 9), None, ("difficult",)),)
    assert second.paint == (Paint("nucleus", ((4, 4), (9, 4)), 0.5),)
    assert field.accepted.names == ("nucleus", "nucleus")
    assert np.bincount(field.accepted.numbers().ravel()).tolist() == [32 * 32 - 60, 36, 24]

    assert document.tiling.edges == "soft"
    assert document.heatmap == HeatmapSettings(
        recipe=Recipe(scale="fine"), candidates="suggested", least_size=3, split="off", pixel_size=0.25
    )
    decompose = DecomposeView(
        "weights", "nucleus", bottom_panel="groups", quantity="count", measured="labels"
    )
    assert document.view == View("decompose", second.id, decompose=decompose)


@pytest.mark.parametrize("version", [1, 2])
def test_every_field_of_a_flat_view_arrives(version, tmp_path):
    """The fixtures' views are mostly defaults, so a copy gets another value in each field."""
    flat = {"workspace": "decompose", "sample": "x", "frame": 3, "only_class": "day", "opacity": 0.3}
    flat |= {"tiling": {"mask": "rectangle:2x1", "membership": [0, 1]}, "tile": 1, "together": [0, 1]}
    flat |= {"divergence": True, "gallery": "why", "underlay": "mean", "regions": 2, "equal": True}
    flat |= {
        "shade": False,
        "smooth": True,
        "boxes": True,
        "shelf": "methods",
        "worst_first": True,
        "round": 2,
    }
    video = {"motion_map": True, "moving_points": True} if version == 2 else {}
    copy = tmp_path / "project.tileviz"
    fixture = Path(__file__).parent / f"version{version}" / "project.tileviz"
    with zipfile.ZipFile(fixture) as old, zipfile.ZipFile(copy, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        content = json.loads(members["project.json"])
        assert content["view"].keys() == (flat | video).keys()
        members["project.json"] = json.dumps(content | {"view": flat | video})
        for name, data in members.items():
            new.writestr(name, data)
    tilings = TilingsView(Tiling("rectangle:2x1", (0, 1)), 1, (0, 1), "why", "mean", 2, True)
    decompose = DecomposeView(boxes=True, bottom_panel="methods", worst_first=True, round=2)
    expected = View("decompose", "x", 3, "day", 0.3, tilings=tilings, decompose=decompose, **video)
    assert load_project(copy).view == expected
