"""The jobs behind the table: of the project's pictures, or of a folder that the classes are applied to."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.analysis.heatmaps.find import Targets, open_targets
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Table, fill_table
from tileviz.engine.dataset.model import Origin, Sample
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import choose
from tileviz.gui.workspaces.base import Workspace


class Measurer:
    """A measurer fills one table in the background, and keeps what it has while it rests."""

    def __init__(self, workspace: Workspace) -> None:
        self.job: Job[Table] = workspace.job("Measuring")
        self.table: Table | None = None
        #: Whether `table` is of the latest plan and samples, and does not just stand in.
        self.is_current = False
        self._question: tuple[HeatmapPlan | None, Sequence[Sample]] = (None, ())
        self._asked = False
        self._first: Origin | None = None

    def forget(self) -> None:
        self.rest()
        self.table = None
        self.is_current = False
        self._question = (None, ())

    def rest(self) -> None:
        self._take()
        self.job.clear()
        self._asked = False

    def _take(self) -> None:
        if self.job.value is not None:
            self.table = self.job.value
            self.is_current = True

    def follow(self, plan: HeatmapPlan | None, samples: Sequence[Sample]) -> None:
        """Take what has been measured, and stop if that no longer answers the question."""
        self._take()
        if (plan, samples) != self._question:
            self.rest()
            self._question = (plan, samples)
            self.is_current = False

    def work(self, first: Sample | None = None) -> None:
        """Measure what is left, and `first` before the others."""
        plan, samples = self._question
        origin = first.origin if first else None
        is_waited_for = origin != self._first and self.job.running and not self._has(first)
        if plan is None or (self._asked and not is_waited_for):
            return
        self.rest()
        self._asked = True
        self._first = origin
        if not (self.table and self.is_current and self.table.measured.all()):
            self.job.request(self._fill, plan, samples, origin)

    def _fill(
        self, plan: HeatmapPlan, samples: Sequence[Sample], first: Origin | None, progress: Progress
    ) -> Table:
        """Fill the table, on the job's thread. It is read only now, so that Resume goes on where it was."""
        earlier = self.table
        if earlier and self.is_current:
            return fill_table(plan, earlier, first, progress)
        table = Table(samples, plan.classes)
        if earlier:
            table.borrow(earlier)
        progress.partial(table)
        return fill_table(plan, table, first, progress)

    def _has(self, sample: Sample | None) -> bool:
        if not (sample and self.table and self.is_current):
            return False
        row = self.table.rows.row_of(sample, 0)
        return row is not None and bool(self.table.measured[row])


class Measuring:
    """This measures pictures only while something shows the numbers, and after the picture on show."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._context = workspace.context
        self._parent = parent
        self.project = Measurer(workspace)
        self.applied = Measurer(workspace)
        #: The plan that is measured by, once it is final.
        self.plan: HeatmapPlan | None = None
        #: The folder that the classes are applied to, if any.
        self.folder: Path | None = None
        self._opening: Job[Targets] = workspace.job("Opening the folder")
        self._opening.changed.connect(self._report_failure)
        self._context.session.opened.connect(self._forget)
        self._context.actions.declare(
            Section.SAVE,
            Command(
                "apply",
                "&Apply to a folder…",
                self._ask_for_folder,
                icon="folder-play-outline",
                order=1,
                workspace=workspace.name,
                enabled=lambda: self._context.session.document.known_classes,
            ),
        )

    @property
    def targets(self) -> Targets | None:
        return self._opening.value

    @property
    def shown(self) -> Measurer:
        """The measurer of the table on the bottom panel."""
        return self.applied if self.folder else self.project

    def _forget(self) -> None:
        self.folder = None
        self.project.forget()
        self.applied.forget()

    def _ask_for_folder(self) -> None:
        start = self.folder or self._context.session.document.dataset.root
        title = "Choose the folder of pictures to measure"
        choose(self._parent, title, QFileDialog.FileMode.Directory, self.apply_to, start=start.parent)

    def apply_to(self, folder: Path | None) -> None:
        """Show the table of this folder's pictures, or with None that of the project's own."""
        session = self._context.session
        self.folder = folder
        self.applied.forget()
        self._opening.clear()
        if folder:
            self._opening.request(open_targets, [folder], session.document.dataset, None, None)
        session.look_in("decompose", bottom_panel="table")

    def _report_failure(self) -> None:
        if error := self._opening.error:
            self.apply_to(None)
            self._context.session.refused.emit(error)

    def request(self, document: Document, plan: HeatmapPlan | None, may_start: bool) -> None:
        """Follow the final `plan`, if there is one. Nothing starts unless it `may_start`."""
        self.plan = plan
        on_bottom_panel = document.view.decompose.bottom_panel == "table"
        self.project.follow(plan, document.dataset.samples)
        if not (document.only_found or (on_bottom_panel and not self.folder)):
            self.project.rest()
        elif may_start:
            self.project.work(document.sample)
        if not self.targets:
            return
        self.applied.follow(plan, self.targets.samples)
        if not on_bottom_panel:
            self.applied.rest()
        elif may_start:
            self.applied.work()

    def rest(self) -> None:
        self.project.rest()
        self.applied.rest()
