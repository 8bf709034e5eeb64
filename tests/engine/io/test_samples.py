import json
from dataclasses import replace

import numpy as np
import pytest

from tileviz.cli.main import main
from tileviz.engine.analysis.audit.run import run_audit
from tileviz.engine.dataset.splits import training
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.demo.brush import Brush, Stamp
from tileviz.engine.io.demo.catalogue import open_sample
from tileviz.engine.io.demo.things import Placed
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.project.opening import new_document, sample_document, suitable_workspace
from tileviz.engine.studies.running import run_study


def test_on_layouts_a_learned_tiling_beats_the_grid_which_beats_the_whole_frame(tmp_path):
    assert main(["sample", "layouts", str(tmp_path / "maps")]) == 0
    results = run_study(new_document(open_dataset(tmp_path / "maps")).inputs).results
    for metric in ("map", "accuracy"):
        scores = {name: result.value(metric)[0] for name, result in results.items()}
        assert max(scores.values()) < 100
        assert scores["bow"] < 65
        assert scores["bow"] < scores["grid-2x2"] < scores["best-tiling"]
        assert scores["best-tiling"] >= scores["bow"] + 20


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
        ("layouts", ["east", "middle", "rim", "west", "balloon", "boat"], "sift", "tilings"),
        ("shortcut", ["diseased", "healthy"], "sift", "audit"),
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
