"""Draw a mask on the canvas: add, move, resize and delete its shapes."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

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
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.shapes import onto, paint_handles, stroke, to_path

#: How near a line or a handle the pointer must be, as a share of the frame.
_REACH = 0.018
_HANDLE_REACH = 1.3 * _REACH
#: How far outside the frame a shape can be dragged.
_OVERHANG = 0.2
#: A cut whose slope is below this becomes exactly level or upright.
_SNAP_SLOPE = 0.06
#: A boxed shape's handles are its four corners, clockwise from the top left, and then its centre.
_CORNERS = 4
_BOTTOM_RIGHT = 2
_CENTRE = 4
_TINY = 1e-6
_SELECTED = "#ffd54a"


class _Drag(NamedTuple):
    """A drag remembers the shapes as they were, where it began, and the handle that it holds."""

    shapes: tuple[Shape, ...]
    start: np.ndarray
    handle: int | None


def handles(shape: Shape) -> np.ndarray:
    """Return a line's two ends in the frame, or the corners of a shape's bounds and then its centre."""
    if shape.kind in LINES:
        ends = shapely.get_coordinates(shape.outline & FRAME)
        return ends[[0, -1]] if len(ends) else np.array(shape.points)
    x0, y0, x1, y1 = shape.outline.bounds
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), ((x0 + x1) / 2, (y0 + y1) / 2)])


def dragged(shape: Shape, handle: int | None, start: np.ndarray, end: np.ndarray) -> Shape:
    """Return the shape after a drag by a handle, or by its outline, which moves it but resizes a ring."""
    points = np.array(shape.points)
    grips = handles(shape)
    if shape.kind in LINES and handle is not None:
        other_end = grips[1 - handle]
        return Shape.of(shape.kind, [other_end, end])
    if handle is not None and handle < _CORNERS:
        opposite = grips[(handle + _CORNERS // 2) % _CORNERS]
        old_size = np.where(grips[handle] == opposite, 1, grips[handle] - opposite)
        return Shape.of(shape.kind, opposite + (points - opposite) * (end - opposite) / old_size)
    if handle is None and shape.kind == "ellipse":
        centre = grips[_CENTRE]
        radii = (grips[_BOTTOM_RIGHT] - centre).clip(_TINY)
        before = np.hypot(*(start - centre) / radii)
        after = np.hypot(*(end - centre) / radii)
        return Shape.of(shape.kind, centre + (points - centre) * after / max(before, _TINY))
    return Shape.of(shape.kind, points + end - start)


def _drawn(kind: str, start: np.ndarray, end: np.ndarray) -> Shape:
    """Return the new shape that a drag draws."""
    if kind == "cut":
        extent = np.abs(end - start)
        end = np.where(extent < _SNAP_SLOPE * extent.max(), start, end)
    return Shape.of(kind, [start, end])


class MaskEditor(Tool):
    """This tool edits the mask. It changes in the document during a drag, so that its counts follow."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._actions = context.actions
        self._shapes_of = Memo(mask_shapes)
        self._outlines = Memo(outlines)
        self.kind = "cut"
        #: The place of the selected shape among `shapes`.
        self.selected: int | None = None
        self._drag: _Drag | None = None
        #: Whether the pointer has moved far enough since the press to count as a drag.
        self.dragging = False
        self._declare_actions()
        kinds = {kind: kind.capitalize() for kind in ("cut", *BOXED)}
        self.choice = Choice("Shape", "What a drag on an empty place draws.", kinds)
        self.choice.show_value(self.kind)
        self.choice.chosen.connect(self._set_kind)
        buttons = [self._actions["delete"], self._actions["clear_mask"]]
        hint = "Drag to draw; drag a line or a handle to change it."
        self.strip = ToolStrip([self.choice], hint, buttons, self._actions["draw_mask"])

    def _declare_actions(self) -> None:
        command = partial(Command, workspace="tilings")
        self._actions.declare(
            Section.MASK,
            command(
                "draw_mask",
                "&Draw the mask",
                self._session.redraw,
                keys=("M",),
                icon="vector-line",
                short="Draw mask",
                tool=True,
            ),
            command("clear_mask", "C&lear the mask", self._clear, icon="eraser", short="Clear"),
        )
        self._actions.share("delete", self._delete, when=lambda: self.active and self.selected is not None)

    def _set_kind(self, kind: str) -> None:
        self.kind = kind

    @property
    def active(self) -> bool:
        return self._actions.is_on("draw_mask")

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return self._shapes_of(self._session.document.tiling.mask)

    def show_document(self, document: Document) -> None:
        # During a drag, the selected shape may be a new one that the document does not hold yet.
        if not self.active or (not self._drag and self._existing_selection() is None):
            self.selected = None
        self.strip.setVisible(self.active)

    def _existing_selection(self) -> int | None:
        """Return the selected shape's place, if the mask has such a shape."""
        if self.selected is not None and self.selected < len(self.shapes):
            return self.selected
        return None

    def _commit(self, edit_name: str, shapes: Sequence[Shape]) -> None:
        document = set_mask(self._session.document, drawn_name(shapes), keep=False)
        self._session.edit(edit_name, document, continuing=self.dragging)

    def _clear(self) -> None:
        self._commit("Clear the mask", [])

    def _delete(self) -> None:
        kept = [shape for place, shape in enumerate(self.shapes) if place != self.selected]
        self.selected = None
        self._commit("Delete a shape", kept)

    def _grab(self, point: np.ndarray) -> tuple[int | None, int | None]:
        """Return the place of the shape under a point, and which of its handles if it is the selected one."""
        selected = self._existing_selection()
        if selected is not None:
            to_handles = np.linalg.norm(handles(self.shapes[selected]) - point, axis=1)
            if to_handles.min() < _HANDLE_REACH:
                return selected, int(to_handles.argmin())
        to_outlines = shapely.distance(self._outlines(self.shapes), shapely.Point(point))
        to_outlines = np.nan_to_num(to_outlines, nan=1)  # An outline that misses the frame is empty.
        if len(to_outlines) and to_outlines.min() < _REACH:
            return int(to_outlines.argmin()), None
        return None, None

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        shape, _ = self._grab(to_array(position))
        return Qt.CursorShape.CrossCursor if shape is None else Qt.CursorShape.SizeAllCursor

    def press(self, position: QPointF) -> None:
        point = to_array(position)
        self.selected, handle = self._grab(point)
        self._drag = _Drag(self.shapes, point, handle)

    def drag(self, position: QPointF) -> None:
        if not self._drag:
            return
        shapes, start, handle = self._drag
        end = np.clip(to_array(position), -_OVERHANG, 1 + _OVERHANG)
        if not self.dragging and np.abs(end - start).max() < _REACH / 2:
            return
        self.dragging = True
        if self.selected is None:
            self.selected = len(shapes)
        if self.selected == len(shapes):
            shape = _drawn(self.kind, start, end)
        else:
            shape = dragged(shapes[self.selected], handle, start, end)
        try:
            self._commit("Draw the mask", [*shapes[: self.selected], shape, *shapes[self.selected + 1 :]])
        except UserError:  # The shape has collapsed, or the mask is at its limit: it stays as it last was.
            return

    def release(self, position: QPointF) -> None:
        self.drag(position)
        self._drag = None
        self.dragging = False
        self._session.end_gesture()

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        selected = self._existing_selection()
        if selected is None:
            return
        outline = to_path(self._outlines(self.shapes)[selected])
        stroke(painter, onto(rect).map(outline), _SELECTED, 2.5)
        paint_handles(painter, rect, handles(self.shapes[selected]).tolist())
