"""Draw, move, resize and delete boxes on the canvas."""

from dataclasses import replace
from itertools import product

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
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.shapes import paint_boxes, paint_handles

_REACH = 6  # Screen pixels within which an edge is grabbed, and below which a drag is a click.
_ALL = np.ones(4, bool)
Cursor = Qt.CursorShape


class BoxEditor(Tool):
    """A drag draws a box, or takes an edge, or moves the selected box. A click selects."""

    def __init__(self, context: Context, stage: Stage, ask_for_class: AskForClass) -> None:
        self._session = context.session
        self._actions = context.actions
        self._canvas = stage.canvas
        self._ask = ask_for_class
        self.label: str | None = None
        self.selected: Box | None = None
        self._sample_id = ""
        self._start = np.zeros(2)
        self._grabbed: tuple[Box, np.ndarray] | None = None
        self._draft: Box | None = None
        self.choice = ClassChoice(
            "The class of the selected box, and of new ones.", self._session, ask_for_class, self._choose
        )
        hint = "Drag to draw. Click a box to select and move it; drag an edge to resize."
        self.strip = ToolStrip([self.choice], hint, [self._actions["delete"]], self._actions["edit_boxes"])
        stage.add_strip(self.strip)
        self._actions.bind(
            delete=lambda: self._replace("Delete box", self.selected, None) if self.selected else None
        )

    @property
    def _sample(self) -> Sample:
        return self._session.document.sample

    def decorate(self, scene: Scene, document: Document) -> Scene:
        active = self._actions["edit_boxes"].isChecked()
        if not active or document.sample.id != self._sample_id or self.selected not in document.sample.boxes:
            self._sample_id, self.selected = document.sample.id, None
        if self.label not in document.colours:
            self.label = next(iter(document.dataset.counts["boxes"] or document.colours), None)
        self.strip.setVisible(active)
        if self.selected:
            self._actions["delete"].setEnabled(True)
        self.choice.show_class(self.label)
        if not active:
            return scene
        return replace(scene, overlays=[*scene.overlays, self._paint], tool=self, readout=None, picture=None)

    def _choose(self, label: str) -> None:
        self.label = label
        if self.selected:
            self._replace("Change box's class", self.selected, self.selected._replace(label=label))
        else:
            self._session.attempt("New class", edits.add_class, label)

    def _replace(self, name: str, old: Box | None, new: Box | None) -> None:
        boxes = (
            [new if box == old else box for box in self._sample.boxes] if old else [*self._sample.boxes, new]
        )
        self.selected = new if old else None
        self._session.attempt(name, edits.set_boxes, self._sample.id, list(filter(None, boxes)))

    def _pixels(self, position: QPointF) -> np.ndarray:
        return to_array(position) * (self._sample.width, self._sample.height)

    @property
    def _reach(self) -> float:
        return _REACH * self._sample.width / self._canvas.frame().width()

    def _under(self, point: np.ndarray, margin: float = 0) -> list[Box]:
        """The boxes around a point, the selected one first and then from small to large."""
        around = [
            b
            for b in self._sample.boxes
            if (point >= np.subtract(b.xyxy[:2], margin)).all()
            and (point <= np.add(b.xyxy[2:], margin)).all()
        ]
        return sorted(around, key=lambda b: (b != self.selected, np.subtract(b.xyxy[2:], b.xyxy[:2]).prod()))

    def _grab(self, point: np.ndarray) -> tuple[Box, np.ndarray] | None:
        """The box that a drag from here would change, and which of its x0, y0, x1, y1."""
        for box in self._under(point, self._reach):
            distance = np.abs(np.tile(point, 2) - box.xyxy)
            edges = (distance <= self._reach) & (distance < np.roll(distance, 2))
            if edges.any() or box == self.selected:
                return box, edges if edges.any() else _ALL
        return None

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        grabbed = self._grab(self._pixels(position))
        if grabbed is None:
            return Cursor.CrossCursor
        left, top, right, _ = edges = grabbed[1]
        if edges.sum() == 2:
            return Cursor.SizeFDiagCursor if left == top else Cursor.SizeBDiagCursor
        if edges.all():
            return Cursor.SizeAllCursor
        return Cursor.SizeHorCursor if left or right else Cursor.SizeVerCursor

    def press(self, position: QPointF) -> None:
        self._start = self._pixels(position)
        self._grabbed, self._draft = self._grab(self._start), None

    def drag(self, position: QPointF) -> None:
        size = np.array([self._sample.width, self._sample.height])
        shift = self._pixels(position) - self._start
        if self._draft is None and np.abs(shift).max() < self._reach / 2:
            return
        box, edges = self._grabbed or (
            Box(self.label or "", tuple(np.tile(self._start, 2))),
            np.array([0, 0, 1, 1], bool),
        )
        if edges.all():
            shift = shift.clip(np.negative(box.xyxy[:2]), size - box.xyxy[2:])
        corners = (box.xyxy + np.tile(shift, 2) * edges).reshape(2, 2).clip(0, size)
        self._draft = Box(box.label, tuple(np.sort(corners, axis=0).ravel().round(1).tolist()))

    def release(self, position: QPointF) -> None:
        self.drag(position)
        draft, self._draft = self._draft, None
        if draft is None:
            under = self._under(self._start, self._reach)
            # Another click goes on to the next box under the pointer.
            self.selected = under[under[0] == self.selected and len(under) > 1] if under else None
            self.label = self.selected.label if self.selected else self.label
            self._session.look()
        elif np.subtract(draft.xyxy[2:], draft.xyxy[:2]).min() < self._reach / 2:
            return
        elif self._grabbed:
            self._replace("Move box" if self._grabbed[1].all() else "Resize box", self._grabbed[0], draft)
        elif draft.label:
            self._replace("Draw box", None, draft)
        else:
            self._ask(lambda label: self._replace("Draw box", None, draft._replace(label=label)))

    def _paint(self, painter: QPainter, rect: QRectF) -> None:
        sample, moving = self._sample, self._grabbed[0] if self._grabbed and self._draft else None
        boxes = tuple(filter(None, [*(box for box in sample.boxes if box != moving), self._draft]))
        paint_boxes(
            replace(sample, boxes=boxes),
            {"": "#ffffff", **self._session.document.colours},
            True,
            painter,
            rect,
        )
        if marked := self._draft or self.selected:
            corners = product(marked.xyxy[::2], marked.xyxy[1::2])
            paint_handles(painter, rect, [(x / sample.width, y / sample.height) for x, y in corners])
