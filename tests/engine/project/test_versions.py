"""Projects saved by earlier releases. These files are never saved again: every release must open them."""

from pathlib import Path

from tileviz.engine.features.kinds import FeatureSettings
from tileviz.engine.project.document import View
from tileviz.engine.project.file import load_project
from tileviz.engine.studies.protocol import EvaluationSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.workflows.heatmap_settings import HeatmapSettings, Recipe, Stroke
from tileviz.engine.workflows.rank import Question, rank_tilings
from tileviz.engine.workflows.recordings import examples
from tileviz.engine.workflows.words import encode_samples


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
    question = Question(encode_samples(samples, document.vocabulary), samples, target="night")
    assert rank_tilings(question, mask, list_tilings(mask)).ranking(0.002)[0].tiling == bands


def test_version_2_opens_whole():
    document = load_project(Path(__file__).parent / "version2" / "project.tileviz")
    assert (document.sample.events, document.ignored) == ((("entrée", 60, 120),), ((0, 0, 0.25, 0.125),))
    assert (document.features, document.fitness) == (FeatureSettings("motion", 4, "soft"), "joint")
    assert (document.evaluation, document.heatmap.steadiness) == (
        EvaluationSettings("fitness", 5, 2, False, "linear"),
        0.5,
    )
    assert document.view == View("evaluate", "door.mp4", 70, motion_map=True, moving_points=True)
    mask, windows = parse_mask(document.tiling.mask), examples(document.dataset.samples)
    question = Question(encode_samples(windows, document.vocabulary), windows, fitness=document.fitness)
    assert rank_tilings(question, mask, list_tilings(mask)).ranking()[0].membership == (0, 1)
