from dataclasses import replace

import pytest

from tests.classifiers import Net, lake_or_wood, write_tagged
from tileviz.api.explain import explain
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings, TilingSettings


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    return write_tagged(tmp_path_factory.mktemp("tagged"))


def explaining(app, folder, *files):
    quick = {"features": FeatureSettings(words=64), "tiling": TilingSettings(mask="rectangle:2x1")}
    app.window.session.open(replace(open_document(folder), **quick))
    app.window.files.drop(list(files))
    app.settle()
    return app.window.audit.classifier


def test_a_dropped_classifier_is_mended_by_its_advice_and_then_judged(app, tagged, tmp_path):
    model = lake_or_wood(tmp_path / "m.onnx", "tag", swapped=True)
    page = explaining(app, tagged, model)
    assert app.document.view.workspace == "audit" and page.leaning.isVisible()
    app.pick(page.controls.pixels, "0 to 1")
    assert page.controls.accuracy.text().startswith("Accuracy 0.0%") and "wood and lake" in app.caption

    app.click(app.window.stage.remedy)
    assert page.controls.accuracy.text().startswith("Accuracy 100.0%")
    assert app.caption == explain(model, tagged, names=["wood", "lake"], pixels="0-1", audit=False).caption
    assert page.leaning.pictures.samples[0].labels == ("lake",)

    entries = page.controls.entries
    entries.setCurrentRow(2)
    app.settle()
    assert app.caption.startswith("The model uses it. Hiding it changes 20 of 20 predictions")
    assert [pane.title for pane in app.window.stage.scene.panes] == ["lake"]

    [export] = page.exports(app.document)
    app.window.exporter.start(export.write, tmp_path / "out" / "each.csv")
    app.settle()
    assert "uses" in (tmp_path / "out" / "verdicts.csv").read_text("utf-8-sig")

    app.click(app.window.audit.controls.subject.buttons[False])
    assert app.window.audit.controls.findings.isVisible() and not page.leaning.isVisible()


def test_a_model_or_names_that_do_not_fit_change_nothing(app, tagged, tmp_path):
    model = lake_or_wood(tmp_path / "m.onnx", "tint")
    page = explaining(app, tagged, model)
    chosen, document = page.choosing.chosen, app.document

    app.window.files.open_path(Net([1, 3, 8, 8]).then("Relu").save(tmp_path / "other.onnx"))
    app.settle()
    assert "one score for each class" in app.dialog().text()
    app.dialog().reject()
    (tmp_path / "names.txt").write_text("a\nb\nc\n")
    app.window.files.drop([tmp_path / "names.txt", model])
    app.settle()
    assert "3 class names" in app.dialog().text()
    assert page.choosing.chosen is chosen and app.document == document
