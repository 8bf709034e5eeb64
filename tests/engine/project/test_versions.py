"""Projects saved by earlier releases. These files are never saved again: every release must open them."""

from pathlib import Path

from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.dataset.strokes import Stroke
from tileviz.engine.dataset.windows import examples
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.project.file import load_project
from tileviz.engine.project.view import View
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, Recipe
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Tiling


def test_version_1_opens_whole():
    document = load_project(Path(__file__).parent / "version1" / "project.tileviz")
    samples, bands = document.dataset.samples, Tiling("rectangle:2x2", (0, 1, 0, 1))
    assert [sample.labels for sample in samples] == [("day",), ("day",), ("night",), ("night", "day")]
    assert samples[0].boxes == (("été", (2, 3, 40.5, 20)),)
    assert (list(document.colours), document.colours["day"]) == (["day", "night", "été", "unused"], "#123456")
    assert [len(parse_mask(mask)) for mask in document.drawn_masks] == [4]
    assert (document.tiling.lam, document.tiling.target, document.tiling.others) == (
        0.002,
        "night",
        ("hexagon:1",),
    )
    assert document.heatmap == HeatmapSettings(
        "pictures", ("day",), 0.2, 0.3, 8, bands, "round", Recipe("svm", 3, True), "day"
    )
    assert document.strokes == (Stroke("day/0.png", 0, "day", True, ((0.5, 0.25),), 0.03),)
    assert (document.starred, document.view.tiling, document.sample.id, document.view.opacity) == (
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
    assert (document.features, document.inputs.fitness) == (FeatureSettings("motion", 4, "soft"), "joint")
    assert (document.evaluation, document.heatmap.steadiness) == (
        EvaluationSettings("fitness", 5, 2, False, "linear"),
        0.5,
    )
    assert document.view == View("evaluate", "door.mp4", 70, motion_map=True, moving_points=True)
    mask, windows = parse_mask(document.tiling.mask), examples(document.dataset.samples)
    question = Comparison(
        encode_samples(windows, document.vocabulary), windows, fitness=document.inputs.fitness
    )
    assert rank_mask(question, mask, list_tilings(mask)).ranking()[0].membership == (0, 1)
