"""Turn what the stage and the bottom panel show into the parts of a figure.

Widgets can be painted only on the window's thread, so their painting is recorded there, as shapes and text.
A job then plays the recording into a file.
"""

import math
import re
from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QMarginsF, QPoint, QRectF, Qt
from PyQt6.QtGui import QPainter, QPicture
from PyQt6.QtWidgets import QAbstractItemView, QLabel, QTableView, QWidget

from tileviz.gui.canvas.scene import Scene
from tileviz.gui.widgets.cards import CardGrid
from tileviz.gui.widgets.legend_bar import LegendBar
from tileviz.gui.widgets.plots import ThemedPlot
from tileviz.gui.workspaces.audit.bottom_panel import PatchStrip
from tileviz.render.blocks import Block, legend_block, pictures_block, stacked, table_block, text_block
from tileviz.render.legend import Legend
from tileviz.render.panes import Drawing, Pane
from tileviz.render.picture import Blank, Subject
from tileviz.render.style import on_paper

#: Recordings are made this much larger, so that they take sharper copies of the pictures in them.
_ENLARGED = 2
_GAP = 6
#: A plot's height lies between these shares of its width.
_FLATTEST_PLOT = 0.35
_TALLEST_PLOT = 0.7
_LEAST_CARD_SCALE = 0.9
_CARD_GAP = 2
_TABLE_ROWS = 20
#: Advice on using the window, which means nothing in a figure.
_ADVICE = re.compile(r"\b(Click|Double-click|Press|Drag|Hover|Tick|Scroll) [^.]*\.\s*")


def without_advice(text: str) -> str:
    return _ADVICE.sub("", text).strip()


def _recorded(width: float, height: float, paint: Callable[[QPainter], None]) -> Block:
    recording = QPicture()
    with QPainter(recording) as recorder:
        recorder.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        recorder.scale(_ENLARGED, _ENLARGED)
        paint(recorder)

    def play(painter: QPainter) -> None:
        device = painter.device()
        assert device is not None
        # Qt scales a recording by the device's resolution, which the figure's own units already allow for.
        scale = recording.logicalDpiX() / device.logicalDpiX() / _ENLARGED
        painter.scale(scale, scale)
        painter.drawPicture(0, 0, recording)

    return Block(width, height, play)


def _legend(legend: Legend | None, width: float) -> list[Block]:
    if legend is None:
        return []
    legend = legend._replace(title=without_advice(legend.title))
    return [legend_block(legend, width)] if legend.title or legend.ramps else []


def stage_block(subject: Subject, scene: Scene, width: float, height: float) -> Block:
    """Return the picture under the scene's overlays, above its legend."""
    legend = _legend(scene.legend, width)
    drawing = scene.drawing
    most = height - sum(block.height + _GAP for block in legend)
    area = QRectF(0, 0, width, drawing.height_in(subject.aspect, width, most))
    # The picture is painted only when the figure is, so that it has the figure's resolution.
    blank = Blank(subject.aspect)
    with on_paper():
        overlays = _recorded(width, area.height(), lambda painter: drawing.paint(blank, painter, area))

    def paint(painter: QPainter) -> None:
        Drawing([Pane()] * len(drawing.panes), greyed=drawing.greyed).paint(subject, painter, area)
        overlays.paint_at(painter, 0, 0)

    return stacked([Block(width, area.height(), paint), *legend], _GAP)


def bottom_panel_contents(bottom_panel: QWidget) -> list[QWidget]:
    """Return the bottom panel's plots, cards and tables that show anything, in reading order."""
    found: list[QWidget] = [
        plot for plot in bottom_panel.findChildren(ThemedPlot) if plot.getPlotItem().items
    ]
    found += [table for table in bottom_panel.findChildren(QTableView) if _row_count(table)]
    found += [label for label in bottom_panel.findChildren(QLabel) if label.wordWrap() and label.text()]
    found += [strip for strip in bottom_panel.findChildren(PatchStrip) if strip.patches]
    visible = [widget for widget in found if widget.isVisible()]
    corners = {widget: widget.mapTo(bottom_panel, QPoint()) for widget in visible}
    return sorted(visible, key=lambda widget: (corners[widget].y(), corners[widget].x()))


def _row_count(view: QAbstractItemView) -> int:
    model = view.model()
    return model.rowCount() if model else 0


def bottom_panel_block(bottom_panel: QWidget, marked: bool, width: float, height: float) -> Block:
    """Return the bottom panel's notes, legend and contents, one below another. Plots take the spare height.

    The selected card keeps its frame only if the figure is `marked`.
    """
    contents = bottom_panel_contents(bottom_panel)
    labels = bottom_panel.findChildren(QLabel, options=Qt.FindChildOption.FindDirectChildrenOnly)
    notes = [without_advice(label.text()) for label in labels if label.isVisible() and label not in contents]
    blocks = [text_block(note, width) for note in notes if note]
    for bar in bottom_panel.findChildren(LegendBar):
        blocks += _legend(bar.legend if bar.isVisible() else None, width)

    fixed = {
        widget: _fixed_block(widget, marked, width)
        for widget in contents
        if not isinstance(widget, ThemedPlot)
    }
    spare = height - sum(block.height + _GAP for block in (*blocks, *fixed.values()))
    plot_height = min(max(spare, _FLATTEST_PLOT * width), _TALLEST_PLOT * width)
    for widget in contents:
        if isinstance(widget, ThemedPlot):
            area = QRectF(0, 0, width, plot_height)
            blocks.append(_recorded(width, plot_height, partial(widget.paint_figure, area)))
        else:
            blocks.append(fixed[widget])
    return stacked(blocks, _GAP)


def _fixed_block(widget: QWidget, marked: bool, width: float) -> Block:
    if isinstance(widget, CardGrid):
        return _cards_block(widget, marked, width)
    if isinstance(widget, PatchStrip):
        return pictures_block(widget.patches, width)
    if isinstance(widget, QTableView):
        return table_block(_table_rows(widget)).within(width, math.inf)
    assert isinstance(widget, QLabel)
    return text_block(widget.text(), width)


def _cards_block(grid: CardGrid, marked: bool, width: float) -> Block:
    """Return the cards that can be seen, in as many columns as fit, scaled to fill this width."""
    numbers = grid.in_sight()
    size = grid.card_size
    margins = QMarginsF() + grid.padding + _CARD_GAP
    columns = max(int(width / size.width() / _LEAST_CARD_SCALE), 1)

    def paint(painter: QPainter) -> None:
        for place, number in enumerate(numbers):
            row, column = divmod(place, columns)
            card = QRectF(column * size.width(), row * size.height(), size.width(), size.height())
            if marked:
                grid.paint_slot(painter, card, number)
            else:
                painter.save()
                grid.paint_card(painter, card - margins, number)
                painter.restore()

    rows = math.ceil(len(numbers) / columns)
    with on_paper():
        cards = _recorded(columns * size.width(), rows * size.height(), paint)
    return cards.scaled(width / cards.width)


def _table_rows(view: QTableView) -> list[list[str]]:
    """Return a table's header, and its rows from the first that can be seen."""
    model = view.model()
    assert model is not None
    columns = [column for column in range(model.columnCount()) if not view.isColumnHidden(column)]
    first = max(view.rowAt(0), 0)
    rows = [[model.headerData(column, Qt.Orientation.Horizontal) for column in columns]]
    for row in range(first, min(first + _TABLE_ROWS, model.rowCount())):
        rows.append([model.index(row, column).data() for column in columns])
    return [["" if cell is None else str(cell) for cell in row] for row in rows]
