"""Brush cells as "this class" or "not this class"."""

from dataclasses import replace

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.heatmaps.heatmap import hints
from tileviz.engine.dataset.strokes import Stroke, strokes_on
from tileviz.engine.decomposition.program import IS
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, Switch
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.shapes import INK, faded, onto, pen


def strokes_on_show(document: Document) -> tuple[Stroke, ...]:
    return strokes_on(document.strokes, document.sample, document.frame)


def paint_hints(document: Document, painter: QPainter, rect: QRectF) -> None:
    """A dot on each cell that is a class, and a cross on each that is not."""
    strokes, cells = strokes_on_show(document), document.heatmap.cells
    names = tuple(dict.fromkeys(stroke.label for stroke in strokes))
    marks = hints(strokes, names, cells)
    size = min(rect.height() / cells.shape[0] / 5, 6)
    for label, cell in zip(*np.nonzero(marks), strict=True):
        [[x, y]] = shapely.get_coordinates(
            shapely.point_on_surface(cells.pieces(np.arange(len(cells)) == cell))
        )
        at, colour = onto(rect).map(QPointF(x, y)), document.colours[names[label]]
        if marks[label, cell] == IS:
            painter.setPen(pen("white", 1.5))
            painter.setBrush(faded(colour, 1))
            painter.drawEllipse(at, size, size)
            continue
        for line in (pen(INK, 4), pen(colour, 2)):
            painter.setPen(line)
            for lean in (size, -size):
                painter.drawLine(at - QPointF(lean, size), at + QPointF(lean, size))


class Brush(Tool):
    """A stroke grows in the document as it is drawn, so the heatmap follows it."""

    def __init__(self, context: Context) -> None:
        self._session, self._switch = context.session, context.actions["brush"]
        self.label: str | None = None
        self._wanted = True
        self.drawing: Stroke | None = None
        self.mode = Switch({True: "This is", False: "This is not"})
        self.mode.chosen.connect(lambda wanted: setattr(self, "_wanted", wanted))
        self.choice = Choice("Class", "The class that strokes speak of.")
        self.choice.setMinimumContentsLength(12)
        self.choice.chosen.connect(lambda label: setattr(self, "label", label))
        self._clear = context.actions["clear_strokes"]
        self.strip = ToolStrip(
            [self.mode, self.choice], "Drag over cells; the rest follows.", [self._clear], self._switch
        )
        context.actions.bind(clear_strokes=self._clear_strokes)

    @property
    def active(self) -> bool:
        return self._switch.isChecked() and self.label is not None

    def show_document(self, document: Document, sought: tuple[str, ...]) -> None:
        known = document.known_classes
        if self.label not in known or not self._switch.isChecked():
            self.label = next(iter(sought or known), None)
        self.choice.show_value(self.label, {name: name for name in known})
        self.mode.show_value(self._wanted)
        self.strip.setVisible(self.active)
        self._switch.setEnabled(bool(known))
        self._clear.setEnabled(bool(strokes_on_show(document)))

    def _clear_strokes(self) -> None:
        document = self._session.document
        gone = strokes_on_show(document)
        self._session.edit(
            "Clear strokes", replace(document, strokes=tuple(s for s in document.strokes if s not in gone))
        )

    def press(self, position: QPointF) -> None:
        document = self._session.document
        radius = 0.5 / document.heatmap.grid
        self.drawing = Stroke(document.sample.id, document.frame, self.label or "", self._wanted, (), radius)
        self.drag(position)

    def drag(self, position: QPointF) -> None:
        before, document = self.drawing, self._session.document
        if before is None or not QRectF(0, 0, 1, 1).contains(position):
            return
        end = to_array(position)
        start = np.array(before.points[-1]) if before.points else end
        points = np.linspace(start, end, 2 + int(np.abs(end - start).max() / before.radius))
        if document.heatmap.tiling is None:  # To the centres of the grid's cells.
            points = (np.floor(points.clip(0, 0.9999) * document.heatmap.grid) + 0.5) / document.heatmap.grid
        new = dict.fromkeys((x, y) for x, y in points.round(5).tolist())
        if tuple(new) == before.points[-1:]:
            return
        self.drawing = replace(before, points=(*(point for point in before.points if point not in new), *new))
        ticked = document.heatmap.classes
        heatmap = (
            document.heatmap
            if ticked is None or not before.wanted
            else replace(document.heatmap, classes=tuple(dict.fromkeys((*ticked, before.label))))
        )
        strokes = (*(stroke for stroke in document.strokes if stroke is not before), self.drawing)
        self._session.edit("Brush", replace(document, strokes=strokes, heatmap=heatmap), continuing=True)

    def release(self, position: QPointF) -> None:
        self.drag(position)
        self.drawing = None
        self._session.end_gesture()
