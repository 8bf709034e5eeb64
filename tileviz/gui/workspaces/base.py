"""What the workspaces have in common."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PyQt6.QtWidgets import QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.tasks import Job


class Extent(NamedTuple):
    """What an export of many covers: the thumbnails' samples, or the frames that the timeline shows."""

    samples: Sequence[Sample]
    frames: range


class Workspace:
    """Its `controls` go on the right and its `shelf` below. Only the workspace on show is refreshed."""

    title: str
    controls: QWidget
    shelf: QWidget
    #: What shares the stage with the canvas, if anything.
    beside: QWidget | None = None
    #: The actions that work only here, and the bars of this workspace's tools.
    actions: tuple[str, ...] = ()
    strips: Sequence[QWidget] = ()
    #: The tiling that Star would mark.
    starrable: Tiling | None = None
    #: For the left panel: the classes to show as ticked, and an IoU to sort pictures by.
    ticked: tuple[str, ...] | None = None
    ratings: Mapping[str, float] | None = None

    def __init__(self, context: Context) -> None:
        self.context = context

    def job(self, title: str) -> Job:
        """A job whose result goes when another document is opened."""
        job: Job = Job(self.context.runner, title)
        self.context.session.opened.connect(job.clear)
        return job

    def refresh(self, document: Document) -> Scene:
        """Request what the document calls for, render what there is, and say what the stage shows."""
        raise NotImplementedError

    def leave(self) -> None:
        """Another workspace is on show."""
        for name in self.actions:
            self.context.actions[name].setChecked(False)
            self.context.actions[name].setEnabled(False)
        for strip in self.strips:
            strip.hide()

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        """What can be exported now."""
        return []

    def step(self, by: int) -> None:
        """The left and right arrow keys."""
        self.context.actions["next_picture" if by > 0 else "previous_picture"].trigger()

    def waiting(self, what: str) -> str:
        """The caption while there is no result yet."""
        stopped = self.context.runner.stopped and not self.context.runner.shown()
        return self.context.analysis.error or ("Stopped. Press Resume to go on." if stopped else what)
