"""What a workspace wants shown on the stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PyQt6.QtGui import QAction

from tileviz.engine.io.video.reader import Reader
from tileviz.engine.progress import Progress
from tileviz.gui.canvas.view import Tool
from tileviz.render.legend import Legend
from tileviz.render.panes import Drawing, Pane
from tileviz.render.picture import Subject
from tileviz.render.shapes import Overlay
from tileviz.render.timeline import ShareStrip


class Analyser(NamedTuple):
    """Makes the overlays of each frame while a video plays.

    `read` gives a frame's view as it is decoded. `see` takes the frame's number and that view, on any thread.
    `finish` takes its results in order, and returns what to draw in each of the `panes`.
    """

    read: Callable[[Reader, int, Progress], np.ndarray]
    see: Callable[[int, np.ndarray], Any]
    finish: Callable[[Any], Sequence[Pane]]
    panes: Sequence[Pane]


@dataclass(frozen=True)
class Scene:
    """What a workspace wants shown. `remedy` mends what the caption says is missing.

    `readout` gives the text to show for a position under the pointer. With an `analyser`, the overlays
    are of one frame of a video, and it makes those of the others during playback. The picture is shown once
    for each of the `panes`, and may be `greyed`. `aids` go over it on the screen, and stay out of figures.
    `marks` are what the user has drawn, such as strokes, which a figure has only if it is asked to.
    """

    caption: str
    overlays: Sequence[Overlay] = ()
    remedy: QAction | None = None
    readout: Callable[[float, float], str] | None = None
    legend: Legend | None = None
    tool: Tool | None = None
    picture: Subject | None = None
    analyser: Analyser | None = None
    shares: ShareStrip | None = None
    panes: Sequence[Pane] = ()
    greyed: bool = False
    aids: Sequence[Overlay] = ()
    marks: Sequence[Overlay] = ()
    #: This is called with a position that is clicked while there is no tool.
    pick: Callable[[float, float], None] | None = None

    @property
    def drawing(self) -> Drawing:
        return Drawing(self.panes, self.overlays, self.greyed)
