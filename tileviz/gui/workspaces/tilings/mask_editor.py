"""Draw a mask on the canvas: add, move, resize and delete its shapes."""

from collections.abc import Sequence

import numpy as np
import shapely
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QPainter

from tileviz.engine.errors import UserError
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import set_mask
from tileviz.engine.tiling.drawing import BOXED, LINES, Shape, drawn_name, outlines
from tileviz.engine.tiling.families import mask_shapes
from tileviz.engine.tiling.mask import FRAME
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.shapes import onto, paint_handles, stroke, to_path

_REACH = 0.018  # How near a line or handle the pointer must be, as a share of the frame.
_SELECTED = "#ffd54a"


def handles(shape: Shape) -> np.ndarray:
    """A line's two ends in the frame, or the corners of a shape's bounds and then its centre."""
    if shape.kind in LINES:
        ends = shapely.get_coordinates(shape.outline & FRAME)
        return ends[[0, -1]] if len(ends) else np.array(shape.points)
    x0, y0, x1, y1 = shape.outline.bounds
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), ((x0 + x1) / 2, (y0 + y1) / 2)])


def dragged(shape: Shape, handle: int | None, start: np.ndarray, end: np.ndarray) -> Shape:
    """By a handle, or else by its outline, which moves a shape but grows or shrinks a ring."""
    points, grips = np.array(shape.points), handles(shape)
    if shape.kind in LINES and handle is not None:
        return Shape.of(shape.kind, [grips[1 - handle], end])
    if handle is not None and handle < 4:
        anchor = grips[(handle + 2) % 4]
        return Shape.of(
            shape.kind,
            anchor
            + (points - anchor)
            * (end - anchor)
            / np.where(grips[handle] == anchor, 1, grips[handle] - anchor),
        )
    if handle is None and shape.kind == "ellipse":
        before, after = (
            np.hypot(*(point - grips[4]) / (grips[2] - grips[4]).clip(1e-6)) for point in (start, end)
        )
        return Shape.of(shape.kind, grips[4] + (points - grips[4]) * after / max(before, 1e-6))
    return Shape.of(shape.kind, points + end - start)


class MaskEditor(Tool):
    """The mask changes in the document during a drag, so its counts follow."""

    def __init__(self, context: Context) -> None:
        self._session, self._actions = context.session, context.actions
        self._shapes_of, self._outlines = Memo(mask_shapes), Memo(outlines)
        self.kind = "cut"
        self.selected: int | None = None
        #: During a drag: the shapes as they were, where it began, and the handle that is held.
        self._drag: tuple[tuple[Shape, ...], np.ndarray, int | None] | None = None
        self.dragging = False
        self.choice = Choice(
            "Shape",
            "What a drag on an empty place draws.",
            {kind: kind.capitalize() for kind in ("cut", *BOXED)},
        )
        self.choice.show_value(self.kind)
        self.choice.chosen.connect(lambda kind: setattr(self, "kind", kind))
        buttons = [self._actions[name] for name in ("delete", "clear_mask")]
        self.strip = ToolStrip(
            [self.choice],
            "Drag to draw; drag a line or a handle to change it.",
            buttons,
            self._actions["draw_mask"],
        )
        self._actions.bind(delete=self._delete, clear_mask=lambda: self._commit("Clear the mask", []))

    @property
    def active(self) -> bool:
        return self._actions["draw_mask"].isChecked()

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return self._shapes_of(self._session.document.tiling.mask)

    def show_document(self, document: Document) -> None:
        if not self.active or (not self._drag and (self.selected or 0) >= len(self.shapes)):
            self.selected = None
        self.strip.setVisible(self.active)
        if self.selected is not None:
            self._actions["delete"].setEnabled(True)

    def _commit(self, name: str, shapes: Sequence[Shape]) -> None:
        self._session.edit(
            name, set_mask(self._session.document, drawn_name(shapes), keep=False), continuing=self.dragging
        )

    def _delete(self) -> None:
        if self.selected is not None:
            gone, self.selected = self.selected, None
            self._commit(
                "Delete a shape", [shape for place, shape in enumerate(self.shapes) if place != gone]
            )

    def _grab(self, point: np.ndarray) -> tuple[int | None, int | None]:
        """The shape under a point, and which of its handles if it is the selected one."""
        if self.selected is not None and self.selected < len(self.shapes):
            distances = np.hypot(*(handles(self.shapes[self.selected]) - point).T)
            if distances.min() < 1.3 * _REACH:
                return self.selected, int(distances.argmin())
        away = np.nan_to_num(shapely.distance(self._outlines(self.shapes), shapely.Point(point)), nan=1)
        return int(away.argmin()) if len(away) and away.min() < _REACH else None, None

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        over = self._grab(to_array(position))[0]
        return Qt.CursorShape.CrossCursor if over is None else Qt.CursorShape.SizeAllCursor

    def press(self, position: QPointF) -> None:
        point = to_array(position)
        self.selected, handle = self._grab(point)
        self._drag = self.shapes, point, handle

    def drag(self, position: QPointF) -> None:
        if not self._drag:
            return
        (shapes, start, handle), end = self._drag, np.clip(to_array(position), -0.2, 1.2)
        if not self.dragging and np.abs(end - start).max() < _REACH / 2:
            return
        self.dragging = True
        if self.selected is None or self.selected == len(shapes):
            self.selected, level = len(shapes), np.abs(end - start) < 0.06 * np.abs(end - start).max()
            # A cut that is nearly level is level.
            shape = Shape.of(self.kind, [start, np.where(level & (self.kind == "cut"), start, end)])
        else:
            shape = dragged(shapes[self.selected], handle, start, end)
        try:
            self._commit("Draw the mask", [*shapes[: self.selected], shape, *shapes[self.selected + 1 :]])
        except UserError:  # The shape has collapsed, or the mask is at its limit: it stays as it last was.
            return

    def release(self, position: QPointF) -> None:
        self.drag(position)
        self._drag, self.dragging = None, False
        self._session.end_gesture()

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        if self.selected is not None and self.selected < len(self.shapes):
            stroke(
                painter, onto(rect).map(to_path(self._outlines(self.shapes)[self.selected])), _SELECTED, 2.5
            )
            paint_handles(painter, rect, handles(self.shapes[self.selected]).tolist())
