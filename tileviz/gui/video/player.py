"""Playback. One thread decodes, others analyse what they can keep up with, and a timer shows what is due."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QObject, Qt, QTimer

from tileviz.engine.features.motion import moving_points
from tileviz.engine.features.views import read_pair
from tileviz.engine.io.video.playback import schedule
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.parallel import CORES
from tileviz.engine.progress import Progress
from tileviz.gui.canvas.scene import Analyser
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.signals import Signal
from tileviz.render.panes import Pane
from tileviz.render.picture import Picture

_PIXELS = 1280 * 720
_STALE = 1.5  # Seconds after which an overlay is not shown at all.
_OVERLAYS_KEPT = 24
_MOST_ANALYSTS = 3
_TICK_MS = 4
#: Seconds between an idle analyst's checks for cancellation.
_IDLE_CHECK = 0.05


class Frame(NamedTuple):
    """A frame is a decoded picture with its moving points, and the monotonic time at which it is due."""

    due: float
    picture: Picture
    points: np.ndarray | None


class Analysed(NamedTuple):
    """These are the panes of one frame, with the time at which that frame was due."""

    due: float
    frame: int
    panes: Sequence[Pane]


class _Waiting(NamedTuple):
    """This is a frame that waits for an analyst."""

    due: float
    frame: int
    view: np.ndarray
    analyser: Analyser


class _Feed:
    """The feed holds what the threads of one playback share."""

    def __init__(self) -> None:
        self.frames: deque[Frame] = deque()
        self.analysed: deque[Analysed] = deque(maxlen=_OVERLAYS_KEPT)
        self.analyser: Analyser | None = None
        self.points = False
        self._waiting: _Waiting | None = None
        self._arrived = threading.Condition()
        self._in_turn = threading.Lock()

    def decode(
        self, path: Path, first: int, stretch: range, speed: float, loop: bool, progress: Progress
    ) -> None:
        with Reader(path, progress) as reader:
            reader.read(first, 1, progress)  # The seek must not eat into the first frames' time.
            for number, due in schedule(reader.timing, first, stretch, speed, loop, progress):
                points = moving_points(read_pair(reader, number, progress)) if self.points else None
                if analyser := self.analyser:
                    view = analyser.read(reader, number, progress)
                    with self._arrived:
                        self._waiting = _Waiting(due, number, view, analyser)
                        self._arrived.notify()
                picture = Picture(reader.read(number, _PIXELS, progress), number)
                self.frames.append(Frame(due, picture, points))

    def analyse(self, progress: Progress) -> None:
        """Analyse the newest frame again and again, skipping those that came in between."""
        while True:
            progress.check()
            with self._arrived:
                self._arrived.wait_for(lambda: self._waiting, _IDLE_CHECK)
                work = self._waiting
                self._waiting = None
            if work is None:
                continue
            seen = work.analyser.see(work.frame, work.view)
            with self._in_turn:
                overtaken = self.analysed and self.analysed[-1].due >= work.due
                if not overtaken:
                    self.analysed.append(Analysed(work.due, work.frame, work.analyser.finish(seen)))


class Player(QObject):
    """The player plays one video at a time, and says when another frame is to be shown."""

    #: Another `frame` is due.
    advanced = Signal()
    #: It reached the end, or with a message could go no further.
    ended = Signal(str)

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)  # type: ignore[arg-type]
        self._decoder: Job[None] = Job(runner, urgent=True)
        self._analysts: list[Job[None]] = [Job(runner) for _ in range(min(CORES, _MOST_ANALYSTS))]
        self._feed: _Feed | None = None
        #: The frame on show, which stays after playback stops.
        self.frame: Frame | None = None
        self._timer = QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._feed is not None

    @property
    def analysed(self) -> Analysed | None:
        """The newest overlay of the frame on show or of one shortly before it, never of a later one."""
        shown = self.frame
        if not self._feed or not self._feed.analyser or not shown:
            return None
        for analysed in reversed(list(self._feed.analysed)):
            recent = shown.due - _STALE < analysed.due <= shown.due
            if recent and analysed.frame <= shown.picture.frame:
                return analysed
        return None

    def play(self, path: Path, first: int, stretch: range, speed: float, loop: bool) -> None:
        self.stop()
        self._feed = _Feed()
        self._decoder.request(self._feed.decode, path, first, stretch, speed, loop)
        self._timer.start(_TICK_MS)

    def accompany(self, analyser: Analyser | None, points: bool) -> None:
        """Say what to compute for each frame. It takes effect from the next, with no break in playback."""
        if not self._feed:
            return
        self._feed.analyser = analyser
        self._feed.points = points
        if analyser:
            for job in self._analysts:
                job.request(self._feed.analyse)

    def stop(self) -> None:
        self._timer.stop()
        self._feed = None
        for job in (self._decoder, *self._analysts):
            job.clear()

    def _tick(self) -> None:
        assert self._feed
        frames = self._feed.frames
        shown = self.frame
        while frames and frames[0].due <= time.monotonic():
            self.frame = frames.popleft()
        trouble = next((job.error for job in self._analysts if job.error), None)
        if self.frame is not shown:
            self.advanced.emit()
        elif trouble or not (frames or self._decoder.running):
            self.ended.emit(trouble or self._decoder.error or "")
