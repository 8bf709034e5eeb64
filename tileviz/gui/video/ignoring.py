"""Mark the areas of the videos that count for nothing."""

from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QPointF

from tileviz.engine.dataset.model import Area, outside
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.panels import ToolStrip

_SMALLEST = 0.01


class AreaEditor(Tool):
    def __init__(self, context: Context) -> None:
        self._session, self.switch = context.session, context.actions["ignore_area"]
        self.strip = ToolStrip(
            [], "Drag over an area to ignore, such as a clock. Click one to remove it.", [], self.switch
        )
        self._start = np.zeros(2)
        self.draft: Area | None = None

    def press(self, position: QPointF) -> None:
        self._start = to_array(position)

    def drag(self, position: QPointF) -> None:
        corners = np.sort([self._start, to_array(position)], axis=0).clip(0, 1).round(4)
        self.draft = tuple(corners.ravel().tolist()) if np.ptp(corners, axis=0).min() > _SMALLEST else None

    def release(self, position: QPointF) -> None:
        self.drag(position)
        document, draft, self.draft = self._session.document, self.draft, None
        kept = tuple(area for area in document.ignored if draft or outside([area], self._start[None])[0])
        self._session.edit("Ignored areas", replace(document, ignored=(*kept, draft) if draft else kept))
