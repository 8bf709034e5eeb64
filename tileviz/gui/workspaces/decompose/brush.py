"""Pin one picture's cells as "this class" or "not this class". Unlike paint, pins teach nothing."""

from dataclasses import replace
from functools import partial

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.heatmaps.heatmap import hints
from tileviz.engine.dataset.strokes import Stroke, strokes_on
from tileviz.engine.decomposition.program import IS
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice, Switch
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.shapes import INK, faded, onto, pen

_LARGEST_MARK = 6  # Pixels from a mark's centre to its edge.


def strokes_on_show(document: Document) -> tuple[Stroke, ...]:
    return strokes_on(document.strokes, document.sample, document.frame)


def paint_hints(document: Document, painter: QPainter, rect: QRectF) -> None:
    """Paint a dot on each cell that was brushed as a class, and a cross on each that was brushed as not."""
    strokes = strokes_on_show(document)
    cells = document.heatmap.cells
    names = tuple(dict.fromkeys(stroke.label for stroke in strokes))
    marks = hints(strokes, names, cells)
    size = min(rect.height() / cells.shape[0] / 5, _LARGEST_MARK)
    for label, cell in zip(*np.nonzero(marks), strict=True):
        outline = cells.pieces(np.arange(len(cells)) == cell)
        [[x, y]] = shapely.get_coordinates(shapely.point_on_surface(outline))
        paint_mark = _paint_dot if marks[label, cell] == IS else _paint_cross
        paint_mark(painter, onto(rect).map(QPointF(x, y)), size, document.colours[names[label]])


def _paint_dot(painter: QPainter, centre: QPointF, size: float, colour: str) -> None:
    painter.setPen(pen("white", 1.5))
    painter.setBrush(faded(colour, 1))
    painter.drawEllipse(centre, size, size)


def _paint_cross(painter: QPainter, centre: QPointF, size: float, colour: str) -> None:
    for line in (pen(INK, 4), pen(colour, 2)):
        painter.setPen(line)
        for lean in (size, -size):
            painter.drawLine(centre - QPointF(lean, size), centre + QPointF(lean, size))


def _points_up_to(end: np.ndarray, stroke: Stroke, document: Document) -> tuple[tuple[float, float], ...]:
    """Return the distinct points from a stroke's last one to `end`, at most its radius apart."""
    start = np.array(stroke.points[-1]) if stroke.points else end
    points = np.linspace(start, end, 2 + int(np.abs(end - start).max() / stroke.radius))
    if document.heatmap.tiling is None:
        grid = document.heatmap.grid
        cells = np.floor(points * grid).clip(0, grid - 1)
        points = (cells + 0.5) / grid
    return tuple(dict.fromkeys((x, y) for x, y in points.round(5).tolist()))


class Brush(Tool):
    """This tool brushes hints. A stroke grows in the document as it is drawn, so the heatmap follows it."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._actions = context.actions
        self.label: str | None = None
        self._wanted = True
        self.drawing: Stroke | None = None
        self._declare_actions()
        self.mode = Switch({True: "This is", False: "This is not"})
        self.mode.chosen.connect(self._set_wanted)
        self.choice = Choice("Class", "The class that strokes speak of.")
        self.choice.setMinimumContentsLength(12)
        self.choice.chosen.connect(self._set_label)
        hint = "Drag over cells to hold them, in this picture only."
        buttons = [self._actions["clear_strokes"]]
        self.strip = ToolStrip([self.mode, self.choice], hint, buttons, self._actions["brush"])

    def _declare_actions(self) -> None:
        session = self._session
        command = partial(Command, workspace="decompose")
        self._actions.declare(
            Section.BRUSH,
            command(
                "brush",
                "Pin cells by &hand",
                session.redraw,
                keys=("H",),
                icon="pin-outline",
                short="Pin cells",
                enabled=lambda: session.document.known_classes,
                tool=True,
            ),
            command(
                "clear_strokes",
                "Clear this picture's pins",
                self._clear_strokes,
                icon="eraser",
                short="Clear",
                enabled=lambda: strokes_on_show(session.document),
            ),
        )

    def _set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted

    def _set_label(self, label: str) -> None:
        self.label = label

    @property
    def active(self) -> bool:
        return self._actions.is_on("brush") and self.label is not None

    def show_document(self, document: Document, sought: tuple[str, ...]) -> None:
        known = document.known_classes
        if self.label not in known or not self._actions.is_on("brush"):
            self.label = next(iter(sought or known), None)
        self.choice.show_value(self.label, {name: name for name in known})
        self.mode.show_value(self._wanted)
        self.strip.setVisible(self.active)

    def _clear_strokes(self) -> None:
        document = self._session.document
        on_show = strokes_on_show(document)
        kept = tuple(stroke for stroke in document.strokes if stroke not in on_show)
        self._session.edit("Clear strokes", replace(document, strokes=kept))

    def press(self, position: QPointF) -> None:
        document = self._session.document
        radius = 0.5 / document.heatmap.grid
        self.drawing = Stroke(document.sample.id, document.frame, self.label or "", self._wanted, (), radius)
        self.drag(position)

    def drag(self, position: QPointF) -> None:
        before = self.drawing
        if before is None or not QRectF(0, 0, 1, 1).contains(position):
            return
        document = self._session.document
        added = _points_up_to(to_array(position), before, document)
        if added == before.points[-1:]:
            return
        earlier = [point for point in before.points if point not in added]
        self.drawing = replace(before, points=(*earlier, *added))
        other_strokes = [stroke for stroke in document.strokes if stroke is not before]

        settings = document.heatmap
        if before.wanted and settings.classes is not None and before.label not in settings.classes:
            settings = replace(settings, classes=(*settings.classes, before.label))
        brushed = replace(document, strokes=(*other_strokes, self.drawing), heatmap=settings)
        self._session.edit("Brush", brushed, continuing=True)

    def release(self, position: QPointF) -> None:
        self.drag(position)
        self.drawing = None
        self._session.end_gesture()
