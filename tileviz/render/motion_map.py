"""Where motion falls in a recording, or in each class of its events, as a layer under the tiling."""

from collections.abc import Mapping

import cv2
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.analysis.video.activity import Activity
from tileviz.engine.dataset.model import Event
from tileviz.render.legend import Legend
from tileviz.render.picture import to_image
from tileviz.render.shapes import INK, faded

_ANY = "#ffb000"
_SIDE = 256


class MotionMap:
    """Each place takes the colour of the class whose events move it most, more strongly the more they do."""

    def __init__(
        self, activity: Activity, events: tuple[Event, ...], colours: Mapping[str, str], only: str | None
    ) -> None:
        marked = {event.label for event in events}
        shown = {
            name: code
            for name, code in colours.items()
            if name in marked and (name == only or only not in marked)
        }
        maps = [activity.where(e[1:] for e in events if e.label == name) for name in shown] or [
            activity.where()
        ]
        values = np.array(
            [cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC) for image in maps]
        )
        most, shown = max(np.max(maps), 1e-9), shown or {"": _ANY}
        tints = np.array([QColor(code).getRgb()[:3] for code in shown.values()])
        strength = 255 * (values.max(axis=0) / most).clip(0, 1)
        self._image = to_image(np.dstack([tints[values.argmax(axis=0)], strength]).astype(np.uint8))
        during = "each event's" if events else "the"
        self.legend = Legend.fading(f"Motion, 0 to {most:.{int(most < 0.1)}%} of {during} time", shown, 0)

    def paint(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, faded(INK, 0.6 * opacity))
        painter.setOpacity(min(1.4 * opacity, 1))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(rect, self._image)
