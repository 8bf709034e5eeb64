"""Playback. One thread decodes, others analyse what they can keep up with, and a timer shows what is due."""

import threading
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QObject, Qt, QTimer

from tileviz.engine.features.motion import moving_points
from tileviz.engine.features.views import read_pair, read_view
from tileviz.engine.io.video.playback import schedule
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.parallel import CORES
from tileviz.engine.progress import Progress
from tileviz.gui.canvas.scene import Analyser
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.signals import Signal
from tileviz.render.picture import Picture
from tileviz.render.shapes import Overlay

_PIXELS = 1280 * 720
_STALE = 1.5  # Seconds after which an overlay is not shown at all.


class Frame(NamedTuple):
    due: float
    picture: Picture
    points: np.ndarray | None


class Analysed(NamedTuple):
    due: float
    frame: int
    overlay: Overlay


class _Feed:
    """What the threads of one run share."""

    def __init__(self) -> None:
        self.frames: deque[Frame] = deque()
        self.analysed: deque[Analysed] = deque(maxlen=24)
        self.waiting: tuple[float, int, np.ndarray, Analyser] | None = None
        self.arrived, self.in_turn = threading.Condition(), threading.Lock()
        self.analyser: Analyser | None = None
        self.points = False

    def decode(
        self, path: Path, first: int, stretch: range, speed: float, loop: bool, progress: Progress
    ) -> None:
        with Reader(path, progress) as reader:
            reader.read(first, 1, progress)  # The seek must not eat into the first frames' time.
            for number, due in schedule(reader.timing, first, stretch, speed, loop, progress):
                points = moving_points(read_pair(reader, number, progress)) if self.points else None
                if analyser := self.analyser:
                    view = read_view(reader, number, analyser.kind, progress)
                    with self.arrived:
                        self.waiting = due, number, view, analyser
                        self.arrived.notify()
                self.frames.append(
                    Frame(due, Picture(reader.read(number, _PIXELS, progress), number), points)
                )

    def analyse(self, progress: Progress) -> None:
        """Always the newest frame. Those in between are skipped."""
        while True:
            progress.check()
            with self.arrived:
                self.arrived.wait_for(lambda: self.waiting, 0.05)
                work, self.waiting = self.waiting, None
            if work:
                due, number, view, analyser = work
                seen = analyser.see(number, view)
                with self.in_turn:
                    if not self.analysed or due > self.analysed[-1].due:
                        self.analysed.append(Analysed(due, number, analyser.finish(seen)))


class Player(QObject):
    #: Another `frame` is due.
    advanced = Signal()
    #: It reached the end, or with a message could go no further.
    ended = Signal(str)

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)  # type: ignore[arg-type]
        self._decoder: Job[None] = Job(runner, urgent=True)
        self._analysts: list[Job[None]] = [Job(runner) for _ in range(min(CORES, 3))]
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
        if not self._feed or not self._feed.analyser or not (frame := self.frame):
            return None
        ready = (
            a
            for a in reversed(list(self._feed.analysed))
            if a.due <= frame.due and a.frame <= frame.picture.frame
        )
        return next((a for a in ready if a.due > frame.due - _STALE), None)

    def play(self, path: Path, first: int, stretch: range, speed: float, loop: bool) -> None:
        self.stop()
        self._feed = _Feed()
        self._decoder.request(self._feed.decode, path, first, stretch, speed, loop)
        self._timer.start(4)

    def accompany(self, analyser: Analyser | None, points: bool) -> None:
        """Takes effect from the next frame, with no break in playback."""
        if self._feed:
            self._feed.analyser, self._feed.points = analyser, points
            for job in self._analysts if analyser else ():
                job.request(self._feed.analyse)

    def stop(self) -> None:
        self._timer.stop()
        self._feed = None
        for job in (self._decoder, *self._analysts):
            job.clear()

    def _tick(self) -> None:
        assert self._feed
        frames, shown = self._feed.frames, self.frame
        while frames and frames[0].due <= time.monotonic():
            self.frame = frames.popleft()
        trouble = next((job.error for job in self._analysts if job.error), None)
        if self.frame is not shown:
            self.advanced.emit()
        elif trouble or not (frames or self._decoder.running):
            self.ended.emit(trouble or self._decoder.error or "")
