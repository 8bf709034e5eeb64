import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from skimage.filters import sobel
from skimage.segmentation import watershed

from tileviz.cli.main import main
from tileviz.engine.analysis.audit.run import run_audit
from tileviz.engine.analysis.heatmaps.find import learn, plan_for
from tileviz.engine.dataset.model import Paint
from tileviz.engine.dataset.splits import training
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.demo.brush import Brush, Stamp
from tileviz.engine.io.demo.catalogue import SAMPLES, drawn_root, open_sample
from tileviz.engine.io.demo.things import Placed
from tileviz.engine.io.media import read_stored
from tileviz.engine.project import edits
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import new_document, sample_document, suitable_workspace
from tileviz.engine.settings import EvaluationSettings
from tileviz.engine.studies.running import run_study


def test_on_layouts_the_fittest_tiling_beats_the_pyramid_and_the_grid_with_few_regions():
    inputs = replace(sample_document("layouts").inputs, evaluation=EvaluationSettings(splits=3))
    results = run_study(inputs).results
    for metric in ("map", "accuracy"):
        scores = {name: result.value(metric)[0] for name, result in results.items()}
        assert scores["fittest-tiling"] >= max(scores["spm"], scores["grid-4x4"]) + 3
        assert scores["bow"] < scores["spm"]
    for [fittest] in (outcome.tilings for outcome in results["fittest-tiling"].outcomes):
        assert len(set(fittest.membership)) <= 21 / 3


@pytest.mark.parametrize("name", SAMPLES)
def test_no_sample_raises_a_doubt_about_how_it_was_read(name, capsys):
    dataset = open_sample(name)
    assert not dataset.problems and not dataset.reading.doubts
    assert main(["info", str(dataset.root), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["warnings"] == []


def test_a_project_that_was_saved_on_the_earlier_layouts_gets_the_same_maps_again(tmp_path, monkeypatch):
    dataset = replace(open_dataset(drawn_root("layouts")), drawn=True)
    save_project(new_document(dataset), tmp_path / "maps.tileviz")
    monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / "elsewhere"))
    reopened = load_project(tmp_path / "maps.tileviz")
    assert not reopened.missing and len(reopened.dataset.samples) == 96
    assert set(reopened.dataset.counts["pictures"]) == {"east", "middle", "rim", "west"}
    last_box = json.loads((reopened.dataset.root / "objects.json").read_text())["annotations"][-1]
    assert last_box["bbox"] == [251.2, 121.6, 130.8, 176.8]


def test_a_project_on_layouts_reopens_on_the_same_maps(tmp_path):
    document = sample_document("layouts")
    save_project(document, tmp_path / "maps.tileviz")
    reopened = load_project(tmp_path / "maps.tileviz")
    assert (reopened.dataset.root, reopened.missing) == (document.dataset.root, ())


@pytest.mark.parametrize(
    ("on_a_coin", "beside_it"),
    [
        (((193, 117), (216, 125)), ((58, 87), (238, 87))),
        (((328, 177), (362, 192)), ((28, 222), (288, 223))),
        (((33, 47), (54, 55)), ((70, 22), (70, 197))),
    ],
)
def test_two_strokes_count_the_coins(on_a_coin, beside_it):
    document = sample_document("coins")
    paint = (Paint("coin", on_a_coin, 3.5), Paint(None, beside_it, 3.5))
    document = edits.teach(document, document.sample.id, {"paint": paint})
    learned, _ = learn(document.heatmap_inputs)
    heatmap = plan_for(learned, document.heatmap).heatmap(document.sample)
    assert heatmap.objects.numbers.max() == 24


def test_the_audit_finds_the_tag_on_the_leaves_that_have_it():
    result = run_audit(sample_document("shortcut").inputs)
    mark = result.inspection.findings[0]
    assert (mark.kind, mark.label, len(mark.pictures)) == ("mark", "diseased", 35)
    assert mark.area[0] > 0.7 and mark.area[1] > 0.8
    whole = result.reading.whole
    assert whole.value > whole.chance + 3 * whole.error


def test_landscapes_has_both_kinds_of_label_and_its_boxes_are_as_released():
    dataset = open_sample("landscapes")
    assert dataset.drawn
    assert dataset.problems == ()
    assert len(dataset.counts["pictures"]) == 6
    assert set(dataset.counts["boxes"]) == {"balloon", "boat", "house"}
    assert [sample.frames for sample in dataset.samples if sample.frames] == [72]
    assert {sample.split for sample in training(dataset.samples)} == {"train"}
    last_box = json.loads((dataset.root / "boxes.json").read_text())["annotations"][-1]
    assert last_box["bbox"] == [61.2, 354.9, 287.3, 312.2]


@pytest.mark.parametrize(
    ("name", "classes", "features", "workspace"),
    [
        ("layouts", ["air show", "festival", "quiet", "regatta", "balloon", "boat"], "sift", "tilings"),
        ("shortcut", ["diseased", "healthy"], "sift", "audit"),
        ("coins", [], "sift", "decompose"),
        ("cells", [], "sift", "decompose"),
        ("camera", ["balloon", "boat"], "motion", "tilings"),
    ],
)
def test_each_sample_opens_as_what_it_is(name, classes, features, workspace):
    document = sample_document(name)
    assert document.dataset.problems == ()
    assert document.view.sample in document.dataset.by_id
    assert (document.dataset.classes, document.features.kind) == (classes, features)
    assert suitable_workspace(document) == workspace


def test_a_project_on_a_sample_reopens_on_a_machine_that_has_never_drawn_it(tmp_path, monkeypatch):
    document = sample_document("cells")
    first, *others = document.dataset.samples
    labelled = replace(document.dataset, samples=(replace(first, labels=("busy",)), *others))
    save_project(replace(document, dataset=labelled), tmp_path / "pond.tileviz")
    monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / "elsewhere"))
    reopened = load_project(tmp_path / "pond.tileviz")
    assert reopened.dataset.drawn and not reopened.missing
    assert reopened.dataset.root.parent == tmp_path / "elsewhere"
    assert [sample.labels for sample in reopened.dataset.samples[:2]] == [("busy",), ()]


def test_the_command_writes_only_into_a_new_or_empty_folder(tmp_path, capsys):
    assert main(["sample", "cells", str(tmp_path / "pond"), "--json"]) == 0
    files = json.loads(capsys.readouterr().out)["files"]
    assert sorted(path.name for path in (tmp_path / "pond").iterdir()) == files
    assert main(["sample", "shortcut", str(tmp_path / "pond")]) == 2
    assert main(["sample", "cells", str(tmp_path / "pond" / files[0])]) == 2
    assert main(["sample", "cell", str(tmp_path / "other")]) == 2
    not_empty, not_a_folder, unknown = capsys.readouterr().err.splitlines()
    assert "not empty" in not_empty and "Cannot write" in not_a_folder and "layouts" in unknown
    assert len(list((tmp_path / "pond").iterdir())) == len(files)


@pytest.mark.parametrize("foot", [(60, 70), (5, 20), (118, 130), (-90, 50)])
def test_a_stamp_gives_what_drawing_in_place_would_even_across_an_edge(foot):
    balloon = Placed("balloon", 0, 0, 1, paint=0)
    drawn = np.full((100, 120, 3), 90, np.uint8)
    stamped = drawn.copy()
    balloon.draw(Brush(drawn, 50, origin=foot))
    Stamp(balloon.draw, 50).press(Brush(stamped, 1), *foot)
    assert np.abs(drawn.astype(int) - stamped).mean() < 0.5


@pytest.mark.parametrize("on_a_coin", [((193, 117), (216, 125)), ((328, 177), (362, 192))])
def test_outlines_from_strokes_far_from_any_edge_keep_to_the_coins(on_a_coin):
    """The answer is scikit-image's own recipe for this picture: a watershed from two thresholds."""
    document = sample_document("coins")
    grey = read_stored(document.sample).pixels[..., 0]
    coins = ndimage.binary_fill_holes(watershed(sobel(grey), (grey < 30) + 2 * (grey > 150)) == 2)
    paint = (Paint("coin", on_a_coin, 3.5), Paint(None, ((58, 87), (238, 87)), 3.5))
    document = edits.teach(document, document.sample.id, {"paint": paint})
    learned, _ = learn(document.heatmap_inputs)
    found = plan_for(learned, document.heatmap).heatmap(document.sample).segmentation.label_image() > 0
    assert (found & coins).sum() / (found | coins).sum() > 0.9
