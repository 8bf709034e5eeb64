"""Projects saved by earlier releases. These files are never saved again: every release must open them."""

from pathlib import Path

from tileviz.engine.project.file import load_project
from tileviz.engine.tiling.families import Tiling, parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.workflows.heatmap_settings import HeatmapSettings, Recipe, Stroke
from tileviz.engine.workflows.rank import Question, rank_tilings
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
    mask, question = (
        parse_mask(document.tiling.mask),
        Question(encode_samples(samples, document.vocabulary), samples, target="night"),
    )
    assert rank_tilings(question, mask, list_tilings(mask)).ranking(0.002)[0].tiling == bands
