"""Where motion falls in a recording, or in each class of its events, as dots over the tiling."""

import math
from collections.abc import Mapping

import cv2
import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.analysis.video.activity import Activity
from tileviz.engine.dataset.model import Event
from tileviz.render.legend import Legend
from tileviz.render.shapes import INK, onto, pen

#: The colour of motion in a recording that has no events.
_UNLABELLED = "#ffffff"
#: The picture has room for about so many dots. The largest has this radius, as a share of their spacing.
_DOTS = 600
_LARGEST_RADIUS = 0.32
#: A place with less than this share of the greatest motion has no dot.
_FAINTEST = 0.1


def _motion_during(label: str, activity: Activity, events: tuple[Event, ...]) -> np.ndarray:
    return activity.where((event.first, event.end) for event in events if event.label == label)


class MotionMap:
    """Each place has a dot in the colour of the class whose events move it most, larger the more they do.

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
        self._maps = maps
        self._colours = list(shown.values())
        self._most = max(np.max(maps), 1e-9)
        share = f"{self._most:.1%}" if self._most < 0.1 else f"{self._most:.0%}"
        whose = "each event's" if events else "the"
        ramps = [(name, [QColor(code)] * 2) for name, code in shown.items() if name]
        self.legend = Legend(f"Larger dots mark more motion, up to {share} of {whose} time", ramps)

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        """Paint a grid of dots, whose areas go with the motion. Their dark rims show on any fill."""
        pitch = math.sqrt(rect.width() * rect.height() / _DOTS)
        columns, rows = (max(round(side / pitch), 1) for side in (rect.width(), rect.height()))
        grids = np.array(
            [cv2.resize(each, (columns, rows), interpolation=cv2.INTER_AREA) for each in self._maps]
        )
        strengths = grids.max(axis=0) / self._most
        place = onto(rect)
        painter.setPen(pen(INK, 1))
        for row, column in np.argwhere(strengths > _FAINTEST).tolist():
            radius = _LARGEST_RADIUS * pitch * math.sqrt(strengths[row, column])
            centre = place.map(QPointF((column + 0.5) / columns, (row + 0.5) / rows))
            painter.setBrush(QColor(self._colours[grids[:, row, column].argmax()]))
            painter.drawEllipse(centre, radius, radius)
