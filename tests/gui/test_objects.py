"""Measure drawn shapes in the window: their objects, units and groups, and copy the table."""

import csv
import io

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QRectF, QSize
from scipy import stats

from tests.gui.test_lost_work import export
from tests.gui.test_measuring import boxed, click_row, copied, page, rows_of, show  # noqa: F401
from tileviz.engine.project import edits
from tileviz.gui.workspaces.decompose.table_view import Column, Sheet

WIDTH, HEIGHT = 200, 100
COUNTS = {"control": [1, 2, 2], "treated": [3, 4, 4]}


@pytest.fixture
def drawn(app, tmp_path):
    """Two groups of pictures, measured by their masks. The n-th square of each has a side of 12 + n."""
    root = tmp_path / "data"
    for kind in ("images", "masks"):
        (root / kind).mkdir(parents=True)
    (root / "class_names.txt").write_text("background\nsquare\n")
    for group, counts in COUNTS.items():
        for number, count in enumerate(counts):
            mask = np.zeros((HEIGHT, WIDTH), np.uint8)
            for place in range(count):
                mask[40 : 53 + place, 10 + 40 * place : 23 + 41 * place] = 1
            Image.fromarray(mask).save(root / "masks" / f"{group}{number}.png")
            Image.fromarray(20 + number + 100 * mask).save(root / "images" / f"{group}{number}.png")
    app.open(root, words=8)
    session = app.window.session
    for group in COUNTS:
        ids = [sample.id for sample in app.document.dataset.samples if group in sample.id]
        session.attempt("Label", edits.add_label, ids, group)
    session.look_in("decompose", measured="labels", bottom_panel="table")
    session.look(workspace="decompose", sample=ids[0])
    app.settle()
    return app.window.decompose


def test_own_masks_are_measured_with_no_learning_and_rows_and_objects_select_each_other(app, drawn):
    app.pick(page(app).quantity, "Count")
    assert [(row["square count"], row["Result"]) for row in copied(app)] == [(n, "drawn") for n in "122344"]
    assert drawn.jobs.training is None and "square 3" in app.caption

    show(app, "objects")
    assert [(row["Area (px)"], row["Mean grey"]) for row in copied(app)] == [
        (area, "120") for area in ("169", "196", "225")
    ]
    second, third = (57 / WIDTH, 0.47), (97 / WIDTH, 0.47)
    unmarked = app.pixel(*second), app.pixel(*third)
    app.click(app.window.stage.canvas.viewport(), app.on_picture(*second))
    assert page(app).view.currentIndex().row() == 1
    assert app.pixel(*second) != unmarked[0] and app.pixel(*third) == unmarked[1]
    click_row(app, 2)
    assert app.pixel(*second) == unmarked[0] and app.pixel(*third) != unmarked[1]

    short = page(app).view.height()
    app.click(page(app).tall)
    assert page(app).view.height() > 0.65 * app.window.height()
    app.click(page(app).tall)
    assert page(app).view.height() == short


def test_a_typed_pixel_size_or_a_drawn_line_gives_real_units_and_a_scale_bar(app, drawn):
    show(app, "objects")
    without_bar = app.window.stage.canvas.grab().toImage()
    app.type_into(drawn.controls.measure.pixel_size, "0,5 um")
    app.window.stage.canvas.setFocus()
    assert copied(app)[0]["Area (µm²)"] == "42.25"
    assert app.window.stage.canvas.grab().toImage() != without_bar

    app.type_into(drawn.controls.measure.pixel_size, "7")
    assert "a number and a unit" in app.answer("OK")
    assert drawn.controls.measure.pixel_size.text() == "0.5 µm"

    app.window.commands["scale_line"].trigger()
    app.drag((0.1, 0.1), (0.5, 0.7))  # It goes 80 pixels across and 60 down.
    app.name("20 cm")
    assert app.document.heatmap.pixel_size == pytest.approx(2000, rel=0.01)
    assert app.window.commands.tool is None
    show(app, "table")
    app.pick(page(app).quantity, "Area")
    assert float(copied(app)[0]["square area (mm²)"]) == pytest.approx(4 * 169, rel=0.02)


def test_groups_have_welchs_difference_and_a_point_shows_its_picture(app, drawn, tmp_path):
    show(app, "groups")
    app.pick(page(app).quantity, "Count")
    groups = page(app).groups
    low, high = stats.ttest_ind(COUNTS["treated"], COUNTS["control"], equal_var=False).confidence_interval()
    assert f"treated − control = 2.00 (95% CI {low:.3f} to {high:.2f})" in groups.caption.text()
    lowest = max(groups.chart.spots, key=lambda spot: spot.bounds[1])
    app.click(groups.chart, QRectF(*lowest.bounds).center().toPoint())
    assert app.document.sample.path.name == "control0.png"

    export(app, "The plot of groups", "SVG drawing…")
    app.choose_file(tmp_path / "plot.svg")
    assert "Count of square" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert (tmp_path / "plot-provenance.json").is_file()
    assert b"Count of square" in drawn.chart_content(app.document)("column", True, ".svg")
    (tmp_path / "out").mkdir()
    export(app, "Results of 6", "The tables, as shares.csv and objects.csv…")
    app.choose_file(tmp_path / "out")
    app.answer("OK")
    assert [row["origin"] for row in rows_of(tmp_path / "out" / "objects.csv")] == ["drawn"] * 16


def test_without_groups_the_classes_are_compared_picture_by_picture(app, boxed):  # noqa: F811
    show(app, "table")
    app.pick(page(app).quantity, "Area")
    checks, slant = np.array(
        [[row[f"{name} area (pixels)"] for row in copied(app)] for name in ("checks", "slant")], float
    )
    show(app, "groups")
    _, second = page(app).groups.comparison.groups
    paired = stats.ttest_rel(slant, checks)
    assert second.name == "slant" and second.difference.p_value == pytest.approx(paired.pvalue)
    assert second.difference.interval == pytest.approx(paired.confidence_interval())


def test_the_least_size_drops_objects_from_the_picture_and_the_table(app, boxed):  # noqa: F811
    show(app, "objects")
    areas = sorted(int(row["Area (px)"]) for row in copied(app))
    app.type_into(app.window.decompose.controls.measure.least_size, str(areas[-1]))
    app.window.stage.canvas.setFocus()
    assert len(areas) > 1 and [int(row["Area (px)"]) for row in copied(app)] == areas[-1:]
    assert (app.window.decompose.heatmap.segmentation.label_image() > 0).sum() == areas[-1]


def test_copied_text_stays_text_and_numbers_are_plain():
    names = ["=1+1", 'a\tb "c"', "outdated"]
    values = np.array([[1234567.5, 0], [0.00001, 1], [7, 0]])
    columns = [Column("@area"), Column("Group", words=["-x", "y"])]
    sheet = Sheet("Picture", names.__getitem__, columns, values, np.array([True, True, False]))
    assert list(csv.reader(io.StringIO(sheet.as_tabbed_text([1, 0, 2])), "excel-tab")) == [
        ["Picture", "'@area", "Group"],
        ['a\tb "c"', "0.00001", "y"],
        ["'=1+1", "1234567.5", "'-x"],
        ["outdated", "", ""],
    ]


def test_cards_that_come_after_a_resize_fit_their_panel(app, boxed):  # noqa: F811
    cards = app.window.decompose.bottom_panel.classes
    cards.show_cards(0)
    cards.resize_cards(QSize(132, 400))
    cards.resize_cards(QSize(132, 115))
    cards.show_cards(3)
    assert cards.rowHeight(0) == 115
