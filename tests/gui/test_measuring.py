"""Measure pictures, filter them, apply the classes to a folder, and take the results away."""

import csv
import io
import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QApplication

from tests.gui.test_lost_work import export
from tests.gui.test_painting import across, boxes, taught  # noqa: F401
from tests.pictures import SIDE, overlap, save, texture, write_objects
from tileviz.cli.main import main
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Box
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.project import edits
from tileviz.gui.workspaces.decompose.table_view import Column, Sheet, SheetView

TABLES = "The tables, as shares.csv and objects.csv…"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def page(app):
    return app.window.decompose.bottom_panel.table


def show(app, name):
    app.click(app.window.decompose.bottom_panel.mode.buttons[name])


def cells(app, columns=3):
    """The first columns on show: by default the name, and the numbers of two classes."""
    model = page(app).view.model()
    return [
        [model.index(row, column).data() for column in range(model.columnCount())[:columns]]
        for row in range(model.rowCount())
    ]


def copied(app):
    """The rows that Ctrl+C gives a spreadsheet."""
    app.control(Qt.Key.Key_C)
    return list(csv.DictReader(io.StringIO(QApplication.clipboard().text()), dialect="excel-tab"))


def click_heading(app, column):
    header = page(app).view.horizontalHeader()
    app.click(header.viewport(), QPoint(header.sectionViewportPosition(column) + 30, 8))


def click_row(app, row):
    view = page(app).view
    app.click(view.viewport(), view.visualRect(view.model().index(row, 0)).center())


def listed(app):
    return [sample.id for sample in app.window.thumbnails.samples]


def write_folders(root):
    """Pictures with 0, 1 and 2 patches of "slant" in "few", and with 3 in "many"."""
    random = np.random.default_rng(5)
    for name, count in (("few/a", 0), ("few/b", 1), ("few/c", 2), ("many/d", 3)):
        pixels = np.hstack([texture("rows", random) for _ in range(2)])
        for place in range(count):
            pixels[40:88, 16 + 84 * place : 64 + 84 * place] = texture("slant", random)[:48, :48]
        save(root / f"{name}.png", pixels)
    return root


@pytest.fixture
def boxed(app, tmp_path):
    """A folder with boxes, in Decompose."""
    write_objects(tmp_path / "data", 5)
    app.window.session.opened.connect(lambda: app.window.session.adjust("Words", "features", words=32))
    app.open(tmp_path / "data")
    app.control(Qt.Key.Key_2)


@pytest.fixture
def counted(monkeypatch):
    """The names of the pictures that the table has measured, in order."""
    names = []
    put = Table.put

    def put_and_count(table, sample, *measured):
        put(table, sample, *measured)
        names.append(sample.path.name)

    monkeypatch.setattr(Table, "put", put_and_count)
    return names


def export_labels(app, kind, pictures=None):
    app.window.commands["export_dataset"].trigger()
    dialog = app.dialog()
    dialog.kind.setCurrentText(kind)
    dialog.pictures.setCurrentText(pictures)
    dialog.only_labels.click()
    app.click(dialog.proceed)


def test_from_strokes_through_a_project_to_the_table_and_label_images(app, launch, taught, tmp_path):  # noqa: F811
    project = tmp_path / "work.tileviz"
    app.control(Qt.Key.Key_S)
    app.choose_file(project)
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "data").rglob("*")}
    app = launch()
    app.open(project, mask=None)
    show(app, "table")
    app.pick(page(app).quantity, "Area")
    in_table = cells(app)
    (tmp_path / "out").mkdir()
    export(app, "Results of 5 listed", "Label images…")
    app.choose_file(tmp_path / "out")
    assert "5 pictures" in app.answer("OK")
    for (name, *areas), own in zip(in_table, taught.values(), strict=True):
        labels = np.asarray(Image.open(tmp_path / "out" / name.replace(".png", "-labels.png")))
        assert areas == [f"{(labels == value).sum():,}" for value in (1, 2)]
        likeliest = [max(own, key=lambda name: overlap(labels == value, own[name])) for value in (1, 2)]
        assert likeliest == ["checks", "slant"]

    command = ["decompose", project, tmp_path / "data", "--out", tmp_path / "run", "--formats", "labels"]
    assert main(list(map(str, command))) == 0
    assert rows_of(tmp_path / "run" / "shares.csv") == rows_of(tmp_path / "out" / "shares.csv")
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "data").rglob("*")} == before

    export_labels(app, "Label images")
    app.choose_file(tmp_path / "data")
    assert "1 picture" in app.answer("OK")
    assert open_dataset(tmp_path / "data").classes == ["checks", "slant"]

    app.pick(app.window.library.filter.kind, "Painted")
    assert listed(app) == ["0.png"]
    app.pick(app.window.library.filter.kind, "Unlabelled")
    assert listed(app) == ["1.png", "2.png", "3.png", "4.png"]

    # The table follows a new stroke.
    click_row(app, 1)
    app.window.commands["paint"].trigger()
    app.key(Qt.Key.Key_0)
    app.drag(*across(taught["1.png"]["slant"]))
    heatmap = app.window.decompose.heatmap
    assert cells(app) != in_table
    assert cells(app)[1][1:] == [f"{round(share * SIDE**2):,}" for share in heatmap.shares.values()]


def test_the_table_fills_only_in_use_from_the_picture_on_show_and_sorts(app, boxed, counted):
    app.card(app.window.thumbnails, 3)
    assert not counted
    geometry = (app.window.size(), app.window.stage.geometry())
    show(app, "table")
    assert (app.window.size(), app.window.stage.geometry()) == geometry
    assert counted == ["3.png", "4.png", "0.png", "1.png", "2.png"]
    shares = app.window.decompose.heatmap.shares
    assert cells(app)[3] == ["3.png", *(f"{share:.1%}" for share in shares.values())]

    app.pick(page(app).quantity, "Area")
    for largest_first in (True, False):
        click_heading(app, 2)
        areas = [int(slant.replace(",", "")) for _, _, slant in cells(app)]
        assert areas == sorted(areas, reverse=largest_first) and len(set(areas)) > 2
        click_row(app, 0)
        assert app.document.sample.id == cells(app)[0][0]
    app.key(Qt.Key.Key_Down)
    assert app.document.sample.id == cells(app)[1][0]

    show(app, "classes")
    show(app, "table")
    assert len(counted) == 5
    show(app, "classes")
    app.window.session.adjust("Smoothness", "heatmap", gamma=0.3)
    app.settle()
    assert len(counted) == 5


def test_apply_to_a_folder_with_means_and_the_command_lines_numbers(app, boxed, tmp_path, counted):
    folder = write_folders(tmp_path / "other")
    (folder / "many" / "broken.png").write_text("no picture")
    dataset = app.document.dataset
    app.window.commands["apply"].trigger()
    app.choose_file(folder)
    assert app.document.dataset is dataset
    assert app.window.decompose.bottom_panel.legend.legend.title.startswith("4 pictures in other. 1 problem.")
    app.pick(page(app).quantity, "Count")
    assert [slant for _, _, slant in cells(app)] == ["0", "1", "2", "3"]
    show(app, "groups")
    app.pick(page(app).compared, "slant")
    assert [(row["Group"], row["n"], row["Mean"]) for row in copied(app)] == [
        ("few", "3", "1"),
        ("many", "1", "3"),
    ]
    assert len(counted) == 4

    export(app, "Results of 4 pictures in other", TABLES)
    app.choose_file(folder)
    app.answer("OK")
    app.control(Qt.Key.Key_S)
    app.choose_file(tmp_path / "work.tileviz")
    command = ["decompose", tmp_path / "work.tileviz", folder, "--out", tmp_path / "run", "--formats", "npz"]
    assert main(list(map(str, command))) == 0
    for table in ("shares.csv", "objects.csv"):
        assert rows_of(tmp_path / "run" / table) == rows_of(folder / table)

    app.click(page(app).back)
    assert app.window.decompose.heatmap.sample.path.parent.name == "data"
    assert cells(app)[0][0] == "data"
    (tmp_path / "empty").mkdir()
    app.click(page(app).apply)
    app.choose_file(tmp_path / "empty")
    assert "no images or videos" in app.answer("OK")
    assert page(app).apply.isVisible()


def test_an_applied_folder_is_stepped_through_and_a_wrong_picture_is_painted(app, boxed, tmp_path):
    folder = write_folders(tmp_path / "other")
    page(app).measuring.apply_to(folder)
    app.settle()
    shown = []
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):
        app.key(key)
        shown.append(app.window.decompose.heatmap.sample.path.name)
    assert shown == ["b.png", "c.png", "b.png"]
    click_row(app, 3)
    assert app.window.stage.canvas.picture.aspect == 2 and not app.dialogs()
    assert not any(
        app.window.commands[name].isEnabled() for name in ("paint", "edit_boxes", "remove_pictures")
    )
    assert not app.window.session.unsaved

    app.click(app.window.stage.remedy)
    app.key(Qt.Key.Key_0)
    app.drag((0.1, 0.5), (0.2, 0.5))
    assert [each.path for each in app.document.dataset.samples if each.paint] == [folder / "many" / "d.png"]
    assert [row["Result"] for row in copied(app)] == ["predicted"] * 3 + ["predicted, painted"]


def test_a_saved_model_gives_the_command_lines_numbers_without_its_pictures(app, launch, boxed, tmp_path):
    model = tmp_path / "patches.tvmodel"
    app.window.commands["save_model"].trigger()
    app.choose_file(model)
    assert "checks and slant" in app.answer("OK")
    shutil.rmtree(tmp_path / "data")
    folder = write_folders(tmp_path / "other")
    assert (
        main(["decompose", str(model), str(folder), "--out", str(tmp_path / "run"), "--formats", "labels"])
        == 0
    )

    app = launch()
    app.open(model)
    assert "Choose the pictures" in app.answer("Open folder…")
    app.choose_file(folder)
    show(app, "table")
    app.pick(page(app).quantity, "Area")
    expected = [row["slant area"] for row in rows_of(tmp_path / "run" / "shares.csv")]
    assert [row["slant area (pixels)"] for row in copied(app)] == expected and len(set(expected)) == 4
    assert app.window.decompose.jobs.training is None

    (tmp_path / "cut.tvmodel").write_bytes(model.read_bytes()[:-9])
    app.open(tmp_path / "cut.tvmodel")
    assert "damaged" in app.answer("OK")
    app.window.session.attempt("Rename", edits.rename_class, "slant", "other")
    assert "Stop using" in app.answer("OK")
    assert model.name in app.window.decompose.settings_note(app.document)
    app.window.commands["close_model"].trigger()
    assert app.document.known_classes == ["few", "many"]


def test_applying_can_be_cancelled_and_goes_on_where_it_was(app, boxed, tmp_path, counted, monkeypatch):
    may_go_on = threading.Event()
    run = HeatmapPlan.run

    def held_after_one(*arguments, **options):
        for result in run(*arguments, **options):
            yield result
            may_go_on.wait(30)

    monkeypatch.setattr(HeatmapPlan, "run", held_after_one)
    page(app).measuring.apply_to(write_folders(tmp_path / "other"))
    status = app.window.status
    app.bot.waitUntil(
        lambda: bool(cells(app) and cells(app)[0][1]) and status.bar.isVisible(), timeout=30_000
    )
    app.click(status.button)
    may_go_on.set()
    assert [bool(row[1]) for row in cells(app)] == [True, False, False, False]
    assert status.button.text() == "Resume"
    app.click(status.button)
    assert all(row[1] for row in cells(app))
    assert counted.count("a.png") == 1


def test_filters_and_the_selection_choose_what_is_exported(app, boxed, tmp_path):
    write_folders(tmp_path / "data" / "New")
    app.window.files.add(*sorted((tmp_path / "data" / "New" / "few").iterdir()))
    app.settle()
    bar = app.window.library.filter
    app.type_into(bar.name, "new/FEW")
    assert [name[-5:] for name in listed(app)] == ["a.png", "b.png", "c.png"]
    app.pick(bar.kind, "Found: slant")
    assert [name[-5:] for name in listed(app)] == ["b.png", "c.png"]
    app.type_into(bar.name, "nothing")
    assert [offer.title for offer in app.window._exports()] == ["This heatmap"]

    app.window.session.show_view(app.document.view.unfiltered())
    app.card(app.window.thumbnails, 1)
    app.card(app.window.thumbnails, 3, Qt.KeyboardModifier.ControlModifier)
    (tmp_path / "out").mkdir()
    for ask in (
        lambda: export(app, "Results of 2 selected", TABLES),
        lambda: export_labels(app, "YOLO", "Only 2 selected pictures"),
    ):
        ask()
        app.choose_file(tmp_path / "out")
        app.answer("OK")
    assert [row["picture"][-5:] for row in rows_of(tmp_path / "out" / "shares.csv")] == ["1.png", "3.png"]
    assert sorted(path.name for path in (tmp_path / "out" / "labels").glob("*/*")) == ["1.txt", "3.txt"]


def test_yolo_keeps_copies_on_one_side_of_its_split_and_asks_before_replacing(app, tmp_path):
    write_objects(tmp_path / "data", 5)
    for file in list((tmp_path / "data").rglob("*.png")):
        shutil.copy(file, file.with_stem(f"copy-{file.stem}"))
    app.open(tmp_path / "data")
    for sample in app.document.dataset.samples:
        app.window.session.edit("Box", edits.set_boxes(app.document, sample.id, [Box("a", (1, 1, 9, 9))]))
    (tmp_path / "out").mkdir()
    export_labels(app, "YOLO")
    app.choose_file(tmp_path / "out")
    assert "so 2 of them went into it" in app.answer("OK")
    original, copy = sorted(file.name for file in (tmp_path / "out" / "images" / "val").iterdir())
    assert copy == f"copy-{original}"

    export_labels(app, "YOLO")
    app.choose_file(tmp_path / "out")
    assert "20 other files" in app.answer("Replace")
    assert "10 pictures" in app.answer("OK")


def test_a_table_of_many_rows_reads_only_those_in_view(application, qtbot):
    values = np.random.default_rng(0).random((200_000, 3))
    values[::2] = np.nan
    asked = set()
    view = SheetView("Measures")
    qtbot.addWidget(view)
    view.show()
    columns = [Column(name, ".3f", name) for name in "abc"]
    sheet = Sheet("Picture", lambda row: asked.add(row) or "", columns, values, np.ones(len(values), bool))
    view.show_sheet(sheet, {}, None)
    view.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    view.grab()
    assert np.nanargmax(values[:, 1]) in asked
    assert len(asked) < 200
