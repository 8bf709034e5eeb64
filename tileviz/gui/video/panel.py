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
from tileviz.engine.io.video.timing import Timing, timecode
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.labelling.classes import AskForClass
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.video.events import EventEditor
from tileviz.gui.video.ignoring import AreaEditor
from tileviz.gui.video.player import Player
from tileviz.gui.video.slices import SliceBar
from tileviz.gui.video.timeline import Timeline, Tracks
from tileviz.gui.widgets.controls import Choice, icon_button, plain_label
from tileviz.gui.widgets.dialogs import tell
from tileviz.gui.widgets.theme import icon
from tileviz.render import video_marks as painting
from tileviz.render.picture import Picture
from tileviz.render.timeline import ShareStrip

#: This keeps the lane of shares open, so that the picture does not shrink when they arrive.
_NO_SHARES = ShareStrip({}, {})
_LIVE_CAPTION = "Quick heatmaps, for as many frames as there is time for. Pause for a frame's finer one."

_NARROWEST_CLOCK = 60
_SPEEDS = {speed: f"{speed:g}×" for speed in (0.25, 0.5, 1, 2, 4, 16, 64, 256)}


def _points(sample: Sample, frame: int, progress: Progress) -> np.ndarray:
    with Reader(sample.path, progress) as reader:
        return moving_points(read_pair(reader, frame, progress))


class VideoPanel(QWidget):
    """This panel plays the video on show, and adds to the scene what belongs to a video.

    During playback the document keeps the frame at which it began, and only the canvas is redrawn.
    """

    def __init__(self, context: Context, stage: Stage, ask_for_class: AskForClass) -> None:
        super().__init__()
        self._session = context.session
        self._shared = context.shared
        self._actions = context.actions
        self._stage = stage
        self.player = Player(context.runner)
        self.timeline = Timeline()
        self.events = EventEditor(context, self.timeline, ask_for_class, self.seek)
        self.areas = AreaEditor(context)
        self._points: Job[np.ndarray] = Job(context.runner)
        self._speed = 1.0
        self._shown_sample: object = None
        #: The frame that a drag has reached while an earlier one is still being read.
        self._wanted: int | None = None
        self._play_icon = icon("play")
        self._pause_icon = icon("pause")

        self._declare_playback()
        self._declare_analysis()
        self._lay_out()
        stage.add_strip(self.events.strip)
        stage.add_strip(self.areas.strip)
        self.slices = SliceBar(context)
        stage.below.insertWidget(0, self)
        stage.below.insertWidget(0, self.slices)
        self.timeline.sought.connect(self.seek)
        self.player.advanced.connect(self._advanced)
        self.player.ended.connect(self._ended)
        self._session.opened.connect(self.player.stop)

    def _has_video(self) -> bool:
        return self._shared.timing.value is not None

    def _has_frames(self) -> bool:
        return self._has_video() or self._session.document.sample.slice is not None

    def _declare_playback(self) -> None:
        command = partial(Command, enabled=self._has_video)
        step = partial(Command, enabled=self._has_frames)
        self._actions.declare(
            Section.PLAYBACK,
            command(
                "play",
                "&Play or pause",
                self._play_or_pause,
                keys=("Space", "K"),
                icon="play",
                checked=lambda: self.player.playing,
            ),
            command("loop", "&Loop", self._replay, keys=("L",), icon="repeat", starts_checked=False),
            step("next_frame", "Next frame", partial(self._step, 1), keys=(".",), icon="step-forward"),
            step(
                "previous_frame", "Previous frame", partial(self._step, -1), keys=(",",), icon="step-backward"
            ),
        )

    def _declare_analysis(self) -> None:
        command = partial(Command, enabled=self._has_video)
        self._actions.declare(
            Section.TIMELINE,
            command(
                "next_activity",
                "&Next activity",
                partial(self._to_activity, 1),
                keys=("N",),
                icon="skip-forward",
            ),
            command(
                "previous_activity", "Previous activity", partial(self._to_activity, -1), keys=("Shift+N",)
            ),
            command("timeline_in", "Zoom the timeline in", partial(self.timeline.zoom, 2), keys=("+", "=")),
            command("timeline_out", "Zoom the timeline out", partial(self.timeline.zoom, 0.5), keys=("-",)),
        )
        self._actions.declare(
            Section.MOTION,
            command(
                "motion_map",
                "&Map of motion",
                partial(self._toggle, "motion_map"),
                icon="blur",
                short="Map",
                workspace="tilings",
                checked=lambda: self._session.document.view.motion_map,
            ),
            command(
                "moving_points",
                "Moving poin&ts",
                partial(self._toggle, "moving_points"),
                icon="motion",
                short="Points",
                checked=lambda: self._session.document.view.moving_points,
            ),
        )

    def _lay_out(self) -> None:
        self.speed = Choice("Speed", "How fast it plays.", _SPEEDS)
        self.speed.setMinimumContentsLength(3)
        self.speed.chosen.connect(self._set_speed)
        self.clock = plain_label(quiet=True)
        self.clock.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clock.setMinimumWidth(_NARROWEST_CLOCK)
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

    def _toggle(self, field: str) -> None:
        view = self._session.document.view
        self._session.show_view(view.on_picture(**{field: not getattr(view, field)}))

    def _play_or_pause(self) -> None:
        if self.player.playing:
            self.pause()
        else:
            self.play()

    def _set_speed(self, speed: float) -> None:
        self._speed = speed
        self._replay()

    def _replay(self) -> None:
        if self.player.playing:
            self.play(self.timeline.frame)

    def play(self, first: int | None = None) -> None:
        """Play from `first` or the frame on show. A loop begun in the selected event stays in it."""
        document = self._session.document
        stretch = range(document.sample.frames or 1)
        if first is None:
            at_the_end = self.timeline.frame >= stretch[-1]
            first = 0 if at_the_end else self.timeline.frame
        loop = self._actions.is_on("loop")
        event = self.events.selected
        if loop and event and event.first <= first < event.end:
            stretch = range(event.first, min(event.end, stretch.stop))
        self.player.play(document.sample.path, first, stretch, self._speed, loop)
        self.timeline.show_frame(first)
        self._session.show_view(document.view.on_picture())

    def pause(self, step: int = 0) -> None:
        """Stop, and go `step` frames on from the frame on show."""
        self.player.stop()
        self._wanted = None
        self._session.look(frame=max(self.timeline.frame + step, 0))

    def _step(self, by: int) -> None:
        if self._session.document.sample.slice:
            self.slices.step(by)
        else:
            self.pause(by)

    def _ended(self, trouble: str) -> None:
        self.pause()
        if trouble:
            tell(self, f"Playback stopped: {trouble}.")

    def seek(self, frame: int) -> None:
        """Go to a frame. A drag waits for the frame that is being read, or none would ever be shown."""
        self.timeline.show_frame(frame)
        if self.player.playing:
            self.play(frame)
        elif self._shared.picture.running:
            self._wanted = frame
        else:
            self._session.look(frame=frame)

    def _to_activity(self, by: int) -> None:
        activity = self._shared.heeded_activity
        if activity and (frame := activity.next_start(self.timeline.frame, by)) is not None:
            self.seek(frame)
        elif activity:
            self._show_time(f"No {'later' if by > 0 else 'earlier'} activity")

    def catch_up(self) -> None:
        """Go to the frame that a drag has reached, once the one before it has been read."""
        if self._wanted is not None and not self._shared.picture.running:
            frame = self._wanted
            self._wanted = None
            self._session.look(frame=frame)

    def decorate(self, scene: Scene, document: Document) -> tuple[Scene, Picture | None]:
        """Return the scene with all that a video adds to it, and the picture to show."""
        timing = self._shared.timing.value
        self._follow_sample(document.sample)
        self.setVisible(document.sample.frames is not None)
        self.slices.show_document(document)
        self.events.show_document(document, timing)
        if timing and document.view.moving_points and not self.player.playing:
            self._points.request(
                _points, document.sample, document.frame, key=(document.sample.path, document.frame)
            )
        else:
            self._points.clear()
        if timing is None:
            return self.areas.decorate(scene, document), self._shared.picture.value
        self.player.accompany(scene.analyser, document.view.moving_points)
        self._show_controls(scene, document, timing)
        return self.areas.decorate(self._with_video_marks(scene), document), self._picture(document)

    def _follow_sample(self, sample: Sample) -> None:
        """Stop playing when another sample comes on show."""
        if (sample.id, sample.path) != self._shown_sample:
            self._shown_sample = (sample.id, sample.path)
            self.player.stop()
            self.player.frame = None
            self._wanted = None

    def _show_controls(self, scene: Scene, document: Document, timing: Timing) -> None:
        self._actions["play"].setIcon(self._pause_icon if self.player.playing else self._play_icon)
        self.speed.show_value(self._speed)
        tracks = Tracks(
            timing,
            self._shared.heeded_activity,
            document.sample.events,
            self.events.proposals,
            document.colours,
            scene.shares or (_NO_SHARES if document.view.workspace == "decompose" else None),
        )
        self.timeline.show_tracks(tracks, self.events.selected)
        if not self.player.playing:
            self.timeline.show_frame(document.frame if self._wanted is None else self._wanted)
        self._show_time()

    def _picture(self, document: Document) -> Picture | None:
        """Return the player's last picture while that is the right one, and else the one that was read."""
        played = self.player.frame
        if played and (self.player.playing or played.picture.frame == document.frame):
            return played.picture
        return self._shared.picture.value

    def _with_video_marks(self, scene: Scene) -> Scene:
        if self.player.playing and scene.analyser:  # Its overlays are of the frame at which playback began.
            panes = [
                pane._replace(overlay=partial(self._paint_analysed, number))
                for number, pane in enumerate(scene.analyser.panes)
            ]
            scene = replace(
                scene,
                caption=_LIVE_CAPTION,
                panes=panes,
                overlays=[],
                aids=[],
                marks=[],
                readout=None,
                tool=None,
            )
        if scene.picture is None:
            scene = replace(scene, overlays=[*scene.overlays, self._paint_points])
        return scene

    def _advanced(self) -> None:
        assert self.player.frame
        self._stage.canvas.show_frame(self.player.frame.picture)
        self.timeline.show_frame(self.player.frame.picture.frame)
        self._show_time()

    def _show_time(self, note: str = "") -> None:
        timing = self._shared.timing.value
        if not timing:
            return
        frame = self.timeline.frame
        parts = [f"{timecode(timing.time(frame))} / {timecode(timing.duration)}"]
        if note:
            parts.append(note)
        elif timing.shortfall:
            parts.append("⚠ Cut short")
        parts.append(f"Frame {frame + 1:,}")
        self.clock.setText("   ".join(parts))

    def _paint_analysed(self, pane: int, painter: QPainter, rect: QRectF) -> None:
        timing = self._shared.timing.value
        played = self.player.frame
        analysed = self.player.analysed
        if timing and played and analysed and pane < len(analysed.panes):
            seconds_behind = timing.time(played.picture.frame) - timing.time(analysed.frame)
            painting.paint_analysed(
                analysed.panes[pane].overlay, analysed.frame, seconds_behind, painter, rect
            )

    def _paint_points(self, painter: QPainter, rect: QRectF) -> None:
        played = self.player.frame
        points = played.points if played and self.player.playing else self._points.value
        if points is not None:
            heeded = outside(self._session.document.ignored, points[:, :2])
            painting.paint_points(points[heeded], painter, rect)
