"""Draw, move, resize and delete boxes on the canvas."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QPainter

from tileviz.engine.dataset.model import Box, Sample
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.labelling.classes import AskForClass, ClassChoice
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.shapes import paint_boxes, paint_handles
from tileviz.render.true_shapes import paint_true_shapes

_REACH = 6  # Screen pixels within which an edge is grabbed, and below which a drag is a click.
Cursor = Qt.CursorShape


class _Grip(NamedTuple):
    """A grip is a box that a drag holds, with a flag for each of x0, y0, x1 and y1 that follows the drag."""

    box: Box
    edges: np.ndarray


_WHOLE_BOX = np.array([True, True, True, True])
_FAR_CORNER = np.array([False, False, True, True])


def _corners(box: Box) -> np.ndarray:
    """Return the top left corner and the bottom right one, as rows."""
    return np.reshape(box.xyxy, (2, 2))


def _size(box: Box) -> np.ndarray:
    top_left, bottom_right = _corners(box)
    return bottom_right - top_left


def _area(box: Box) -> float:
    x0, y0, x1, y1 = box.xyxy
    return (x1 - x0) * (y1 - y0)


def _surrounds(box: Box, x: float, y: float, margin: float) -> bool:
    x0, y0, x1, y1 = box.xyxy
    return x0 - margin <= x <= x1 + margin and y0 - margin <= y <= y1 + margin


class BoxEditor(Tool):
    """This tool edits boxes. A drag draws one, takes an edge or moves the selected one; a click selects."""

    def __init__(self, context: Context, stage: Stage, ask_for_class: AskForClass) -> None:
        self._session = context.session
        self._actions = context.actions
        self._traced = context.shared.traced
        self._canvas = stage.canvas
        self._ask_for_class = ask_for_class
        self.label: str | None = None
        self.selected: Box | None = None
        self._sample_id = ""
        self._start = np.zeros(2)
        self._grip: _Grip | None = None
        self._draft: Box | None = None
        self._actions.declare(
            Section.BOXES,
            Command(
                "edit_boxes",
                "Draw &boxes",
                self._session.redraw,
                keys=("B",),
                icon="vector-rectangle",
                short="Boxes",
                tool=True,
            ),
        )
        self._actions.share("delete", self._delete, when=lambda: self.selected is not None)
        tip = "The class of the selected box, and of new ones."
        self.choice = ClassChoice(tip, self._session, ask_for_class, self._choose)
        hint = "Drag to draw. Click a box to move or resize it."
        self.strip = ToolStrip([self.choice], hint, [self._actions["delete"]], self._actions["edit_boxes"])
        stage.add_strip(self.strip)

    @property
    def _sample(self) -> Sample:
        return self._session.document.sample

    def decorate(self, scene: Scene, document: Document) -> Scene:
        """Return the scene with the boxes and this tool, if it is in use."""
        active = self._actions.is_on("edit_boxes")
        sample = document.sample
        if not active or sample.id != self._sample_id or self.selected not in sample.boxes:
            self.selected = None
        self._sample_id = sample.id
        if self.label not in document.colours:
            likely_classes = document.dataset.counts["boxes"] or document.colours
            self.label = next(iter(likely_classes), None)
        self.strip.setVisible(active)
        self.choice.show_class(self.label)
        if not active:
            return scene
        return replace(scene, marks=[*scene.marks, self._paint], tool=self, readout=None, picture=None)

    def _choose(self, label: str) -> None:
        self.label = label
        if self.selected:
            self._change("Change box's class", self.selected, self.selected._replace(label=label))
        else:
            self._session.attempt("New class", edits.add_class, label)

    def _add(self, box: Box) -> None:
        self.selected = None
        self._set_boxes("Draw box", [*self._sample.boxes, box])

    def _change(self, edit_name: str, old: Box, new: Box) -> None:
        self.selected = new
        self._set_boxes(edit_name, [new if box == old else box for box in self._sample.boxes])

    def _delete(self) -> None:
        kept = [box for box in self._sample.boxes if box != self.selected]
        self.selected = None
        self._set_boxes("Delete box", kept)

    def _set_boxes(self, edit_name: str, boxes: list[Box]) -> None:
        self._session.attempt(edit_name, edits.set_boxes, self._sample.id, boxes)

    def _pixels(self, position: QPointF) -> np.ndarray:
        return to_array(position) * (self._sample.width, self._sample.height)

    @property
    def _reach(self) -> float:
        return _REACH * self._sample.width / self._canvas.frame().width()

    def _under(self, point: np.ndarray) -> list[Box]:
        """Return the boxes at or near a point, the selected one first and then from small to large."""
        reach = self._reach
        x, y = point.tolist()
        around = [box for box in self._sample.boxes if _surrounds(box, x, y, reach)]
        return sorted(around, key=lambda box: (box != self.selected, _area(box)))

    def _grab(self, point: np.ndarray) -> _Grip | None:
        """Return what a drag from this point would change, or None if it would draw a new box."""
        for box in self._under(point):
            distances = np.abs(np.tile(point, 2) - box.xyxy)
            to_opposite_edges = np.roll(distances, 2)
            edges = (distances <= self._reach) & (distances < to_opposite_edges)
            if edges.any():
                return _Grip(box, edges)
            if box == self.selected:
                return _Grip(box, _WHOLE_BOX)
        return None

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        grip = self._grab(self._pixels(position))
        if grip is None:
            return Cursor.CrossCursor
        if grip.edges.all():
            return Cursor.SizeAllCursor
        left, top, right, bottom = grip.edges
        if (left or right) and (top or bottom):
            return Cursor.SizeFDiagCursor if left == top else Cursor.SizeBDiagCursor
        return Cursor.SizeHorCursor if left or right else Cursor.SizeVerCursor

    def press(self, position: QPointF) -> None:
        self._start = self._pixels(position)
        self._grip = self._grab(self._start)
        self._draft = None

    def drag(self, position: QPointF) -> None:
        shift = self._pixels(position) - self._start
        if self._draft is None and np.abs(shift).max() < self._reach / 2:
            return
        empty_box = Box(self.label or "", tuple(np.tile(self._start, 2)))
        box, edges = self._grip or _Grip(empty_box, _FAR_CORNER)
        picture_size = np.array([self._sample.width, self._sample.height])
        if edges.all():  # A box that is moved stops at the picture's edge, and keeps its size.
            top_left, bottom_right = _corners(box)
            shift = shift.clip(-top_left, picture_size - bottom_right)
        corners = _corners(box) + np.where(edges.reshape(2, 2), shift, 0)
        corners = np.sort(corners.clip(0, picture_size), axis=0)
        self._draft = box._replace(xyxy=tuple(corners.ravel().round(1).tolist()))

    def release(self, position: QPointF) -> None:
        self.drag(position)
        draft = self._draft
        self._draft = None
        if draft is None:
            self._select_at(self._start)
        elif _size(draft).min() < self._reach / 2:
            return
        elif self._grip:
            self._change("Move box" if self._grip.edges.all() else "Resize box", self._grip.box, draft)
        elif draft.label:
            self._add(draft)
        else:
            self._ask_for_class(lambda label: self._add(draft._replace(label=label)))

    def _select_at(self, point: np.ndarray) -> None:
        """Select a box at this point. Another click goes on to the next box under the pointer."""
        candidates = self._under(point)
        if len(candidates) > 1 and candidates[0] == self.selected:
            del candidates[0]
        self.selected = next(iter(candidates), None)
        if self.selected:
            self.label = self.selected.label
        self._session.redraw()

    def _paint(self, painter: QPainter, rect: QRectF) -> None:
        sample = self._sample
        boxes = list(sample.boxes)
        if self._draft:
            if self._grip:
                boxes = [box for box in boxes if box != self._grip.box]
            boxes.append(self._draft)
        colours = {"": "#ffffff", **self._session.document.colours}  # The first box has no class yet.
        paint_true_shapes(self._traced.value or {}, colours, not boxes, painter, rect)
        paint_boxes(replace(sample, boxes=tuple(boxes)), colours, True, painter, rect)
        if marked := self._draft or self.selected:
            x0, y0, x1, y1 = marked.xyxy
            corners = product((x0, x1), (y0, y1))
            paint_handles(painter, rect, [(x / sample.width, y / sample.height) for x, y in corners])
