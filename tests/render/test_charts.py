import io
import logging
import math
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from tileviz.engine.dataset.model import Sample
from tileviz.engine.progress import Progress
from tileviz.engine.studies.charts import PERCENT, Curves, Matrix, Point, Table, TableRow, targets_of
from tileviz.engine.studies.report import Report
from tileviz.render.chart_files import page_chart, write_chart
from tileviz.render.chart_image import Look, chart_image
from tileviz.render.charts import draw_chart

NAMES = ["$5 or $^$", "_hidden", "<b>&", "猫 แมว"]
REPORT = Report("tilings", "12 pictures of $a$", tuple(NAMES), "weighted", 1)
TABLE = Table(
    "A table.",
    ["Accuracy", "MAP"],
    [TableRow("Section", name, [(50, math.nan), (100 - 33 * n, 4)], name) for n, name in enumerate(NAMES)],
    [1],
)
CURVES = Curves(
    "Curves.",
    "Share, %",
    "MAP, %",
    {name: [Point(100 * n / 3, 100 - 33 * n, 4, name)] for n, name in enumerate(NAMES)},
    across_limits=PERCENT,
)
TESTED = [Sample("a.png", Path("a.png"), 8, 8)]
MATRIX = Matrix("A matrix.", NAMES, {(0, 0): TESTED * 3, (0, 3): TESTED, (2, 1): TESTED, (3, 3): TESTED})
every_chart = pytest.mark.parametrize("chart", [TABLE, CURVES, MATRIX], ids=["table", "curves", "matrix"])
pytestmark = pytest.mark.filterwarnings("error")


@every_chart
def test_names_stay_text_in_every_format_and_matplotlib_is_left_alone(chart, tmp_path, caplog):
    settings = matplotlib.rcParams.copy()
    for suffix in ("svg", "pdf", "png"):
        write_chart(chart, REPORT, tmp_path / f"chart.{suffix}")
    texts = [element.text for element in ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}text")]
    assert {*NAMES, f"{chart.caption} On 12 pictures of $a$. Unfinished."} <= set(texts)
    assert (tmp_path / "chart.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(tmp_path / "chart.png") as picture:
        assert picture.width == 1440
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert matplotlib.rcParams.copy() == settings


def test_a_percentage_ends_at_0_and_100():
    table, curves = Figure().subplots(2)
    draw_chart(TABLE, table)
    draw_chart(CURVES, curves)
    assert table.get_xlim() == curves.get_xlim() == curves.get_ylim() == (0, 100)


@pytest.mark.parametrize("scale", [1, 2])
def test_spots_lie_on_what_they_stand_for(scale):
    def colour_at(image, target):
        left, top, width, height = next(spot.bounds for spot in image.spots if spot.target == target)
        inset = 0.5 if isinstance(image.chart, Curves) else 0.1  # A cell has its number in the middle.
        x, y = scale * (left + inset * width), scale * (top + inset * height)
        return bytes(image.pixels[int(y), int(x), :3]).hex()

    look = Look(600, 400, scale, "#000000", "#ffffff")
    curves, matrix = (chart_image(chart, look, Progress()) for chart in (CURVES, MATRIX))
    assert matrix.pixels.shape == (400 * scale, 600 * scale, 4)
    for name, colour in zip(NAMES, ["2f7de1", "d55e00", "009e73", "cc79a7"], strict=True):
        found = bytes.fromhex(colour_at(curves, name))
        assert list(found) == pytest.approx(list(bytes.fromhex(colour)), abs=8)
    assert colour_at(matrix, (2, 1)) == colour_at(matrix, (3, 3)) == "1854aa" != colour_at(matrix, (0, 3))
    _, _, width, height = matrix.spots[0].bounds
    assert 4 * width > 0.7 * 600 and 4 * height > 0.85 * 400, "The matrix fills its pane."


def test_a_table_fills_the_width_of_its_pane():
    pixels = chart_image(TABLE, Look(600, 200, 1, "#000000", "#ffffff"), Progress()).pixels
    inked_columns = np.flatnonzero(pixels.min(axis=(0, 2)) < 128)
    assert 0 < inked_columns.min() < 20 and 580 < inked_columns.max() < 599


@every_chart
def test_every_target_has_a_spot_even_in_a_small_pane(chart):
    image = chart_image(chart, Look(300, 240, 1, "#ffffff", "#000000"), Progress())
    assert [spot.target for spot in image.spots] == targets_of(chart)


@pytest.mark.parametrize(
    "chart",
    [
        Table("", ["MAP"], [], []),
        Table("", ["MAP"], [TableRow("", "a\x00\udcff", [(math.nan, math.nan)])], [0]),
        Curves("", "x", "y", {}),
        Curves("", "x", "y", {"none yet": [], "one": [Point(1, 100, math.nan, "a")]}),
        Matrix("", [], {}),
    ],
)
def test_a_chart_with_little_in_it_still_draws(chart):
    figure = Figure()
    marks = draw_chart(chart, figure.subplots())
    figure.savefig(io.BytesIO())
    assert [mark.target for mark in marks] == targets_of(chart)


def test_charts_load_neither_qt_nor_pyplot_and_the_window_starts_without_matplotlib():
    def loaded_by(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert not {"PyQt6", "matplotlib.pyplot"} & loaded_by(
        "tileviz.render.charts.files, tileviz.render.chart_files"
    )
    assert "matplotlib" not in loaded_by("tileviz.gui.app")


@every_chart
def test_a_chart_comes_as_a_slide_or_a_column_with_or_without_its_caption(chart):
    slide, column = (
        ElementTree.fromstring(page_chart(chart, REPORT, page, captioned, ".svg"))
        for page, captioned in (("slide", True), ("column", False))
    )
    assert (slide.get("width"), slide.get("height"), column.get("width")) == ("720pt", "405pt", "240pt")
    assert chart.caption in "".join(slide.itertext())
    assert chart.caption not in "".join(column.itertext())
