"""What the workspaces have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample, samples_noun
from tileviz.engine.project.describing import settings_note
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import WorkspaceName
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import counted
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.tasks import Job


class Extent(NamedTuple):
    """The extent is what an export of many covers: the thumbnails' samples, or the timeline's frames."""

    samples: Sequence[Sample]
    frames: range
    #: Whether the samples are those that are selected, and not all that are listed.
    selected: bool = False

    @property
    def pictures(self) -> str:
        """The samples, as a menu names them."""
        which = "selected" if self.selected else "listed"
        return counted(len(self.samples), f"{which} {samples_noun(self.samples)}")


class Workspace:
    """A workspace answers one question. Only the one on show is refreshed.

    Its `controls` go on the right and its `bottom_panel` below. It declares its own actions, and keeps what
    it shows in the record of the view that has its `name`.
    """

    name: WorkspaceName
    title: str
    controls: QWidget
    bottom_panel: QWidget
    #: What shares the stage with the canvas, if anything.
    beside: QWidget | None = None
    #: The bars of this workspace's tools.
    strips: Sequence[QWidget] = ()
    #: The tiling that Star would mark.
    starrable: Tiling | None = None
    #: For the left panel: the classes to show as ticked, and an IoU to sort pictures by.
    ticked: tuple[str, ...] | None = None
    ratings: Mapping[str, float] | None = None
    #: The table that says in which pictures a class is found, while the thumbnails are filtered by that.
    measures: Table | None = None

    def __init__(self, context: Context) -> None:
        self.context = context

    @property
    def bottom_panels(self) -> Sequence[QWidget]:
        """Every panel that may be its `bottom_panel`."""
        return (self.bottom_panel,)

    @property
    def badge(self) -> int:
        """How many things the workspace has found that the user should see. Its tab shows the number."""
        return 0

    @property
    def shows_beside(self) -> bool:
        """Whether `beside` is wanted now."""
        return True

    @property
    def bottom_limit(self) -> int | None:
        """The most height that the bottom panel has a use for now, if there is a limit."""
        return None

    def job(self, title: str, *, urgent: bool = False) -> Job:
        """Return a job whose result goes when another document is opened."""
        job: Job = Job(self.context.runner, title, urgent=urgent)
        self.context.session.opened.connect(job.clear)
        return job

    def refresh(self, document: Document) -> Scene:
        """Request what the document calls for, render what there is, and say what the stage shows."""
        raise NotImplementedError

    def leave(self) -> None:
        """Hide what this workspace put on the stage, since another is on show."""
        for strip in self.strips:
            strip.hide()

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        """Return what can be exported now."""
        return []

    def settings_note(self, document: Document) -> str:
        """Return the sentence in which a figure states the settings of what it shows."""
        return settings_note(document, self.name)

    def chart_content(self, document: Document) -> Callable[[str, bool, str], bytes] | None:
        """Return `render.chart_files.page_chart`, given the chart beside the canvas, if there is one."""
        return None

    def step(self, by: int) -> None:
        """Answer the left (-1) or right (1) arrow key."""
        self.context.actions["next_picture" if by > 0 else "previous_picture"].trigger()

    def waiting(self, doing: str) -> str:
        """Return the caption for while there is no result yet: `doing`, unless the work has stopped."""
        if error := self.context.shared.error:
            return error
        runner = self.context.runner
        if runner.stopped and not runner.shown():
            return "Stopped. Press Resume to go on."
        return doing
