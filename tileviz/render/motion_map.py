"""Where motion falls in a recording, or in each class of its events, as a layer under the tiling."""

from collections.abc import Mapping

import cv2
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage, QPainter

from tileviz.engine.analysis.video.activity import Activity
from tileviz.engine.dataset.model import Event
from tileviz.render.legend import Legend
from tileviz.render.picture import to_image
from tileviz.render.shapes import INK, faded, rgb

#: The colour of motion in a recording that has no events.
_UNLABELLED = "#ffb000"
_IMAGE_SIDE = 256


def _motion_during(label: str, activity: Activity, events: tuple[Event, ...]) -> np.ndarray:
    return activity.where((event.first, event.end) for event in events if event.label == label)


def _blended(maps: list[np.ndarray], colours: list[str], most: float) -> QImage:
    """Give each place the colour of the map that is highest there, fully opaque where that is `most`."""
    size = (_IMAGE_SIDE, _IMAGE_SIDE)
    enlarged = np.array([cv2.resize(motion, size, interpolation=cv2.INTER_CUBIC) for motion in maps])
    tints = np.array([rgb(colour) for colour in colours])
    alpha = 255 * (enlarged.max(axis=0) / most).clip(0, 1)
    return to_image(np.dstack([tints[enlarged.argmax(axis=0)], alpha]).astype(np.uint8))


class MotionMap:
    """Each place takes the colour of the class whose events move it most, more strongly the more they do.

    `only` names a single class to show, if it has events.
    """

    def __init__(
        self, activity: Activity, events: tuple[Event, ...], colours: Mapping[str, str], only: str | None
    ) -> None:
        labels = {event.label for event in events}
        if only in labels:
            labels = {only}
        shown = {name: colour for name, colour in colours.items() if name in labels}
        if shown:
            maps = [_motion_during(name, activity, events) for name in shown]
        else:
            maps = [activity.where()]
            shown = {"": _UNLABELLED}
        most = max(np.max(maps), 1e-9)
        self._image = _blended(maps, list(shown.values()), most)
        share = f"{most:.1%}" if most < 0.1 else f"{most:.0%}"
        whose = "each event's" if events else "the"
        self.legend = Legend.fading(f"Motion, 0 to {share} of {whose} time", shown, 0)

    def paint(self, opacity: float, painter: QPainter, rect: QRectF) -> None:
        """Dim the picture a little, and lay the motion over it so that what moves still shows through."""
        painter.fillRect(rect, faded(INK, 0.35 * opacity))
        painter.setOpacity(0.8 * opacity)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(rect, self._image)
