"""Mark the areas of the pictures and videos that count for nothing."""

from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.dataset.model import Area, outside
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.picture import Picture
from tileviz.render.video_marks import paint_ignored

#: A drag that is narrower than this share of the frame is a click.
_SMALLEST = 0.01


class AreaEditor(Tool):
    """This tool adds an ignored area with a drag, and removes those under a click."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        context.actions.declare(
            Section.PICTURES,
            Command(
                "ignore_area",
                "I&gnore an area",
                self._session.redraw,
                icon="selection-off",
                short="Ignore",
                order=1,
                tool=True,
            ),
        )
        self.switch = context.actions["ignore_area"]
        hint = "Drag over an area to ignore, such as a clock or a logo. Click one to remove it."
        self.strip = ToolStrip([], hint, [], self.switch)
        self._start = np.zeros(2)
        self.draft: Area | None = None

    def decorate(self, scene: Scene, document: Document) -> Scene:
        """Hatch the ignored areas on any single picture, and lend it this tool while that is switched on."""
        self.strip.setVisible(self.switch.isChecked())
        if not isinstance(scene.picture, Picture | None):
            return scene
        if self.switch.isChecked():
            scene = replace(scene, tool=self, readout=None)
        return replace(scene, overlays=[*scene.overlays, partial(self._paint, document.ignored)])

    def _paint(self, ignored: tuple[Area, ...], painter: QPainter, rect: QRectF) -> None:
        paint_ignored([*ignored, self.draft] if self.draft else ignored, painter, rect)

    def press(self, position: QPointF) -> None:
        self._start = to_array(position)

    def drag(self, position: QPointF) -> None:
        corners = np.sort([self._start, to_array(position)], axis=0).clip(0, 1).round(4)
        shorter_side = np.ptp(corners, axis=0).min()
        self.draft = tuple(corners.ravel().tolist()) if shorter_side > _SMALLEST else None

    def release(self, position: QPointF) -> None:
        self.drag(position)
        document = self._session.document
        if self.draft:
            ignored = (*document.ignored, self.draft)
        else:
            clicked = self._start[np.newaxis]
            ignored = tuple(area for area in document.ignored if outside([area], clicked).all())
        self.draft = None
        self._session.edit("Ignored areas", replace(document, ignored=ignored))
