import csv
import json
import re

import pytest
from PyQt6.QtCore import QRectF, Qt

import tileviz
from tests.photos import write_photos
from tileviz.cli.main import main
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.studies import tilings
from tileviz.engine.studies.charts import Table, TableRow, confusion
from tileviz.engine.studies.records import method_records
from tileviz.engine.studies.tables import picture_rows
from tileviz.engine.tiling.drawing import drawn_name, region_shapes
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.machinery.tasks import Runner
from tileviz.gui.widgets.theme import apply_theme
from tileviz.gui.workspaces.evaluate.view import ChartView
from tileviz.gui.workspaces.tilings.cards import mask_text


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(tilings, "MASKS", ("hexagon:1",))


def click_on(app, target):
    view = app.window.evaluate.view
    spot = next(spot for spot in view.spots if spot.target == target)
    app.click(view, QRectF(*spot.bounds).center().toPoint())


def test_one_click_evaluates_and_results_lead_to_tilings_and_pictures(app, scenes, tmp_path):
    app.open(scenes, words=None)  # With few words, the whole frame tells the classes apart too.
    app.control(Qt.Key.Key_4)
    workspace = app.window.evaluate
    assert not workspace.study.running and workspace.view.chart is None
    app.click(workspace.controls.run)
    assert re.search(r"The best tiling is [\d.]+ points of MAP above the whole frame", app.caption)
    assert "The fusion is level with the pyramid." in app.caption
    assert "Split" not in app.caption and app.window.stage.caption.fitted()[1] == app.caption
    click_on(app, "fittest-tiling")
    app.key(Qt.Key.Key_S)
    assert [tiling.membership for tiling in app.document.starred] == [(0, 1, 0, 1)]
    assert "have changed" in app.caption
    app.click(workspace.bottom_panel.pages.buttons["Confusion"])
    click_on(app, (1, 1))
    assert (
        {sample.labels for sample in workspace.bottom_panel.pictures.samples}
        == {app.document.sample.labels}
        == {("night",)}
    )
    for export in workspace.exports(app.document, None):
        for suffix in export.formats:
            export.write(tmp_path / f"{export.stem}.{suffix}", None)
    with (tmp_path / "cell-pictures.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["path"] for row in rows] == [
        str(sample.path) for sample in workspace.bottom_panel.pictures.samples
    ]
    assert sum(int(row["times"]) for row in rows) == 12
    assert app.document.sample.id in next(spot.tip for spot in workspace.view.spots if spot.target == (1, 1))
    assert "night" in (tmp_path / "confusion.svg").read_text()
    # Some of the days are near-copies, which stay together, so a split does not test just half of them.
    days = sum(sample.labels == ("day",) for run in workspace.study.value.runs for sample in run.test)
    assert (tmp_path / "confusion.csv").read_text("utf-8-sig").split() == [
        "true",
        "class,day,night",
        f"day,{days},0",
        "night,0,12",
    ]


def test_a_report_is_saved_with_its_warning_and_knows_when_it_is_out_of_date(app, tmp_path):
    for split in ("train", "test"):
        write_photos(tmp_path / "data" / split, 5)
    app.open(tmp_path / "data")
    app.window.session.look(workspace="evaluate")
    app.click(app.window.evaluate.controls.run)
    caption = app.caption
    assert "The split leaks: 10 of 10 test pictures have a copy" in caption
    report = app.document.reports["tilings"].report
    assert all(record["gain_margin"] >= 0 for record in method_records(report)[1:])

    save_project(app.document, tmp_path / "saved.tileviz")
    app.window.session.open(load_project(tmp_path / "saved.tileviz"))
    app.settle()
    loaded = app.document.reports["tilings"].report
    assert app.caption == caption and loaded is not report
    assert method_records(loaded) == method_records(report)
    assert picture_rows(confusion(loaded, "bow")) == picture_rows(confusion(report, "bow"))

    app.window.session.adjust("Splits", "evaluation", splits=2)
    save_project(app.document, tmp_path / "saved.tileviz")
    app.window.session.open(load_project(tmp_path / "saved.tileviz"))
    app.settle()
    assert "have changed" in app.caption


def test_the_selected_and_the_drawn_tiling_are_tested_unstarred_by_every_front_end(
    app, scenes, tmp_path, capsys
):
    drawn = drawn_name(region_shapes(parse_mask("rectangle:2x2"), (0, 1, 2, 2)))
    app.open(scenes, mask=drawn)
    session = app.window.session
    selected = Tiling(drawn, (0, 0, 1))
    session.show_view(app.document.view.selecting(selected))
    session.adjust("Splits", "evaluation", splits=1)
    session.look(workspace="evaluate")
    workspace = app.window.evaluate
    app.click(workspace.controls.run)
    assert not app.document.starred and workspace.starrable == selected and "Your tiling is" in app.caption
    assert workspace.bottom_panel.note.text().startswith("Selected tiling: as chosen in Tilings, 2 regions.")
    assert workspace.bottom_panel.tilings.text(0).title == "Drawn mask"
    assert mask_text(parse_mask("rectangle:4x4")) == "Rectangle 4×4"
    assert all(row.about for row in workspace.view.chart.rows)
    records = {record["name"]: record for record in method_records(workspace.study.value)}
    assert records["drawn-1"]["about"] == "your mask as drawn, 3 regions"
    assert records["selected"]["gain"] == pytest.approx(records["selected"]["map"] - records["bow"]["map"])

    project = tmp_path / "saved.tileviz"
    save_project(app.document, project)
    in_python = tileviz.evaluate(project)
    assert in_python.results == records
    assert main(["evaluate", str(project)]) == 0
    printed = capsys.readouterr().out
    assert workspace.view.chart.caption in printed and "as chosen in Tilings, 2 regions" in printed


def test_cancelling_keeps_the_results_so_far(app, scenes):
    app.open(scenes)
    app.control(Qt.Key.Key_4)
    study = app.window.evaluate.study
    study.changed.connect(lambda: study.value and app.window.runner.stop())
    app.control(Qt.Key.Key_R)
    assert "Unfinished, split 1 of 3" in app.caption and app.window.evaluate.view.chart.rows


def test_unlabelled_data_says_what_is_missing(app, scenes):
    app.open(scenes / "day")
    app.control(Qt.Key.Key_4)
    assert "No picture has a label" in app.caption and not app.window.commands["evaluate"].isEnabled()


def test_the_command_keeps_its_contract_and_writes_its_charts(application, scenes, tmp_path, capsys):
    options = [
        "--train-per-class",
        "3",
        "--splits",
        "2",
        "--words",
        "32",
        "--coding",
        "soft",
        "--mask",
        "rectangle:2x2",
        "--tiling",
        "0011",
    ]
    assert main(["evaluate", str(scenes), *options, "--json", "--out", str(tmp_path)]) == 0
    results = {result["name"]: result for result in json.loads(capsys.readouterr().out)["results"]}
    assert {"bow", "spm", "best-tiling", "fused"} <= results.keys()
    assert results["selected"]["tilings"][0] == [{"mask": "rectangle:2x2", "membership": [0, 0, 1, 1]}]
    assert (results["fused"]["accuracy"], results["fused"]["map"]) == (100, 100)
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 2 * len(results)
    assert len(list(tmp_path.glob("*.png"))) == 4


def test_the_chart_follows_arrow_keys_the_theme_and_the_pane(application, qtbot):
    def settled_corner():
        qtbot.waitUntil(lambda: not runner.busy, timeout=60_000)
        return view.grab().toImage().pixelColor(1, 1).name()

    runner = Runner()
    view = ChartView(runner)
    qtbot.addWidget(view.frame)
    table = Table("", ["MAP"], [TableRow("", name, [(50, 1)], name) for name in "abc"], [0])
    picked = []
    view.picked.connect(picked.append)
    view.frame.resize(400, 200)
    view.frame.show()
    view.show_chart(table, "c", "")
    view.step(1)
    assert picked == ["a"] and not view.spots, "Keys work before the chart has been drawn."
    try:
        apply_theme(application, dark=True)
        view.frame.resize(500, 200)
        assert settled_corner() == "#1a1c21"
        assert [QRectF(*spot.bounds).width() for spot in view.spots] == pytest.approx([500] * 3)
    finally:
        apply_theme(application, dark=False)
        runner.close()
