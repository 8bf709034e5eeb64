"""The player's bar and timeline, under the canvas while a video is on show."""

from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from tileviz.engine.dataset.model import Sample, outside
from tileviz.engine.features.motion import moving_points
from tileviz.engine.features.views import read_pair
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import timecode
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.labelling.classes import AskForClass
from tileviz.gui.machinery.actions import VIDEO
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.video.events import EventEditor
from tileviz.gui.video.ignoring import AreaEditor
from tileviz.gui.video.player import Player
from tileviz.gui.video.timeline import Timeline, Tracks
from tileviz.gui.widgets.controls import Choice, icon_button, plain_label
from tileviz.gui.widgets.dialogs import tell
from tileviz.gui.widgets.theme import icon
from tileviz.render import video_marks as painting
from tileviz.render.picture import Picture
from tileviz.render.shapes import Overlay, paint_each

_SPEEDS = {speed: f"{speed:g}×" for speed in (0.25, 0.5, 1, 2, 4, 16, 64, 256)}


def _points(sample: Sample, frame: int, progress: Progress) -> np.ndarray:
    with Reader(sample.path, progress) as reader:
        return moving_points(read_pair(reader, frame, progress))


class VideoPanel(QWidget):
    """During playback the document keeps the frame at which it began, and only the canvas is redrawn."""

    def __init__(self, context: Context, stage: Stage, ask: AskForClass) -> None:
        super().__init__()
        self._session = context.session
        self._analysis = context.analysis
        self._actions = context.actions
        self._stage = stage
        self.player, self.timeline = Player(context.runner), Timeline()
        self.events, self.areas = EventEditor(context, self.timeline, ask, self.seek), AreaEditor(context)
        self._points: Job[np.ndarray] = Job(context.runner)
        self._speed = 1.0
        self._sample: object = None
        self._wanted: int | None = None
        self._icons = {False: icon("play"), True: icon("pause")}
        self.speed = Choice("Speed", "How fast it plays.", _SPEEDS)
        self.speed.setMinimumContentsLength(3)
        self.speed.chosen.connect(self._set_speed)
        self.clock = plain_label(quiet=True)
        self.clock.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._lay_out()
        for strip in (self.events.strip, self.areas.strip):
            stage.add_strip(strip)
        stage.below.insertWidget(0, self)
        self.timeline.sought.connect(self.seek)
        self.player.advanced.connect(self._advanced)
        self.player.ended.connect(self._ended)
        self._session.opened.connect(self.player.stop)
        self._actions.bind(
            play=lambda: self.pause() if self.player.playing else self.play(),
            loop=self._replay,
            next_frame=lambda: self.pause(1),
            previous_frame=lambda: self.pause(-1),
            next_activity=lambda: self._to_activity(1),
            previous_activity=lambda: self._to_activity(-1),
            timeline_in=lambda: self.timeline.zoom(2),
            timeline_out=lambda: self.timeline.zoom(0.5),
            **{name: partial(self._toggle, name) for name in ("motion_map", "moving_points")},
        )

    def _lay_out(self) -> None:
        bar = QHBoxLayout()
        bar.setSpacing(2)
        for name in ("previous_frame", "play", "next_frame", "loop"):
            bar.addWidget(icon_button(self._actions[name]))
        bar.addWidget(self.speed)
        bar.addSpacing(6)
        bar.addWidget(self.clock, 1)
        for name in ("next_activity", "motion_map", "moving_points", "ignore_area"):
            bar.addWidget(icon_button(self._actions[name], named=True))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(bar)
        layout.addWidget(self.timeline)

    def _toggle(self, name: str) -> None:
        self._session.look(**{name: self._actions[name].isChecked()}, underlay="picture")

    def _set_speed(self, speed: float) -> None:
        self._speed = speed
        self._replay()

    def _replay(self) -> None:
        if self.player.playing:
            self.play(self.timeline.frame)

    def play(self, first: int | None = None) -> None:
        """A loop goes round the selected event if it starts inside it."""
        sample = self._session.document.sample
        event = self.events.selected
        loop = self._actions["loop"].isChecked()
        stretch = range(sample.frames or 1)
        if first is None:
            first = self.timeline.frame if self.timeline.frame < stretch[-1] else 0
        if loop and event and event.first <= first < event.end:
            stretch = range(event.first, min(event.end, stretch.stop))
        self.player.play(sample.path, first, stretch, self._speed, loop)
        self._actions["play"].setChecked(True)
        self.timeline.show_frame(first)
        self._session.look(underlay="picture")

    def pause(self, step: int = 0) -> None:
        self.player.stop()
        self._wanted = None
        self._actions["play"].setChecked(False)
        self._session.look(frame=max(self.timeline.frame + step, 0))

    def _ended(self, trouble: str) -> None:
        self.pause()
        if trouble:
            tell(self, f"Playback stopped: {trouble}.")

    def seek(self, frame: int) -> None:
        """A drag waits for the frame that is being read, or none would ever be shown."""
        self.timeline.show_frame(frame)
        if self.player.playing:
            self.play(frame)
        elif self._analysis.picture.running:
            self._wanted = frame
        else:
            self._session.look(frame=frame)

    def _to_activity(self, by: int) -> None:
        activity = self._analysis.heeded_activity
        if activity and (frame := activity.next_start(self.timeline.frame, by)) is not None:
            self.seek(frame)
        elif activity:
            self._show_time(f"No {'later' if by > 0 else 'earlier'} activity")

    def catch_up(self) -> None:
        """Once a frame has been read, go to the frame that a drag has reached meanwhile."""
        if self._wanted is not None and not self._analysis.picture.running:
            frame, self._wanted = self._wanted, None
            self._session.look(frame=frame)

    def decorate(self, scene: Scene, document: Document) -> tuple[Scene, Picture | None]:
        """The scene with all that a video adds to it, and the picture to show."""
        sample = document.sample
        view = document.view
        actions = self._actions
        timing = self._analysis.timing.value
        if (sample.id, sample.path) != self._sample:
            self.player.stop()
            self._sample, self.player.frame, self._wanted = (sample.id, sample.path), None, None
        for name in VIDEO:
            actions[name].setEnabled(timing is not None)
        actions["play"].setChecked(self.player.playing)
        actions["motion_map"].setEnabled(timing is not None and view.workspace == "tilings")
        self.events.show_document(document, timing)
        self.areas.strip.setVisible(timing is not None and self.areas.switch.isChecked())
        self.setVisible(sample.frames is not None)
        if timing and view.moving_points and not self.player.playing:
            self._points.request(_points, sample, document.frame, key=(sample.path, document.frame))
        else:
            self._points.clear()
        picture, last = self._analysis.picture.value, self.player.frame
        if timing is None:
            return scene, picture
        for name in ("motion_map", "moving_points"):
            actions[name].setChecked(getattr(view, name))
        actions["play"].setIcon(self._icons[self.player.playing])
        self.speed.show_value(self._speed)
        tracks = Tracks(
            timing,
            self._analysis.heeded_activity,
            sample.events,
            self.events.proposals,
            document.colours,
            scene.shares,
        )
        self.timeline.show_tracks(tracks, self.events.selected)
        self.player.accompany(scene.analyser, view.moving_points)
        if self.player.playing:
            picture = last.picture if last else picture
            if scene.analyser:  # Its overlays are of the frame at which playback began.
                caption = (
                    "Live estimates, for as many frames as there is time for. "
                    "Pause for a frame's exact optimum."
                )
                scene = replace(scene, caption=caption, overlays=[], readout=None, tool=None)
        else:
            picture = last.picture if last and last.picture.frame == document.frame else picture
            self.timeline.show_frame(document.frame if self._wanted is None else self._wanted)
        self._show_time()
        if self.areas.switch.isChecked():
            scene = replace(scene, tool=self.areas, readout=None)
        return replace(
            scene, overlays=[*scene.overlays, self._paint] if scene.picture is None else scene.overlays
        ), picture

    def _advanced(self) -> None:
        assert self.player.frame
        self._stage.canvas.show_frame(self.player.frame.picture)
        self.timeline.show_frame(self.player.frame.picture.frame)
        self._show_time()

    def _show_time(self, note: str = "") -> None:
        if timing := self._analysis.timing.value:
            frame, note = self.timeline.frame, note or "⚠ Cut short" * bool(timing.shortfall)
            times = f"{timecode(timing.time(frame))} / {timecode(timing.duration)}"
            self.clock.setText(
                f"{times}   {note}   Frame {frame + 1:,}" if note else f"{times}   Frame {frame + 1:,}"
            )

    def _paint(self, painter: QPainter, rect: QRectF) -> None:
        ignored = self._session.document.ignored
        timing = self._analysis.timing.value
        frame = self.player.frame
        points = frame.points if frame and self.player.playing else self._points.value
        layers: list[Overlay] = [
            partial(painting.paint_ignored, [*ignored, *filter(None, [self.areas.draft])])
        ]
        if points is not None:
            layers.append(partial(painting.paint_points, points[outside(ignored, points[:, :2])]))
        if timing and frame and (found := self.player.analysed):
            behind = timing.time(frame.picture.frame) - timing.time(found.frame)
            layers.insert(0, partial(painting.paint_analysed, found.overlay, found.frame, behind))
        paint_each(layers, painter, rect)
