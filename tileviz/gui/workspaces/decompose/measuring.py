"""The jobs behind the table: of the project's pictures, or of a folder that the classes are applied to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.analysis.heatmaps.find import Targets, open_targets
from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Table, fill_table
from tileviz.engine.dataset.model import Dataset, Origin, Problem, Sample, samples_noun
from tileviz.engine.learning.model import Model
from tileviz.engine.progress import Progress
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.engine.project.palette import with_colours
from tileviz.engine.settings import HeatmapSettings
from tileviz.engine.wording import counted, sentences
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import choose
from tileviz.gui.workspaces.base import Workspace

#: The pages of the bottom panel that show measures.
MEASURE_PAGES = ("table", "objects", "groups")
Plan = HeatmapPlan | LabelPlan


def measures_labels(document: Document) -> bool:
    return document.view.decompose.measured == "labels"


class Measurer:
    """A measurer fills one table in the background, and keeps what it has while it rests."""

    def __init__(self, workspace: Workspace) -> None:
        self.job: Job[Table] = workspace.job("Measuring")
        self.table: Table | None = None
        #: Whether `table` is of the latest plan and samples, and does not just stand in.
        self.is_current = False
        #: What is measured, and how. There is no plan until it is final.
        self.plan: Plan | None = None
        self.samples: Sequence[Sample] = ()
        self._asked = False
        self._first: Origin | None = None

    def forget(self) -> None:
        self.rest()
        self.table = None
        self.is_current = False
        self.plan = None
        self.samples = ()

    @property
    def is_whole(self) -> bool:
        """Whether the table has all the numbers that it is going to get."""
        return self.is_current and not (self.job.running or self.job.stopped) and self._asked

    def rest(self) -> None:
        self._take()
        self.job.clear()
        self._asked = False

    def _take(self) -> None:
        if self.job.value is not None:
            self.table = self.job.value
            self.is_current = True

    def follow(self, plan: Plan | None, samples: Sequence[Sample]) -> None:
        """Take what has been measured, and stop if that no longer answers the question."""
        self._take()
        if (plan, samples) != (self.plan, self.samples):
            self.rest()
            self.plan, self.samples = plan, samples
            self.is_current = False
        if not samples:
            self.table = None

    def work(self, first: Sample | None = None) -> None:
        """Measure what is left, and `first` before the others."""
        plan, samples = self.plan, self.samples
        origin = first.origin if first else None
        is_waited_for = origin != self._first and self.job.running and not self._has(first)
        if plan is None or (self._asked and not is_waited_for):
            return
        self.rest()
        self._asked = True
        self._first = origin
        if not (self.table and self.is_current and self.table.measured.all()):
            self.job.request(self._fill, plan, samples, origin)

    def _fill(self, plan: Plan, samples: Sequence[Sample], first: Origin | None, progress: Progress) -> Table:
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
        return row is None or bool(self.table.measured[row])


def _as_in_the_project(samples: Sequence[Sample], dataset: Dataset) -> list[Sample]:
    """Return an applied folder's samples. One that the project has is as it is there, with its paint."""
    own = {sample.origin: sample for sample in dataset.samples}
    return [own.get(sample.origin, sample) for sample in samples]


def _labelled(samples: Sequence[Sample], settings: HeatmapSettings) -> tuple[LabelPlan | None, list[Sample]]:
    """Return the plan that measures the samples' own labels, and those that have any."""
    labelled = [sample for sample in samples if sample.classes("boxes")]
    if not labelled:
        return None, []
    return LabelPlan.of(labelled, settings), [each for each in samples if each.has_places or each.accepted]


class Measuring:
    """This measures pictures only while something shows the numbers, and after the picture on show."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._context = workspace.context
        self._session = workspace.context.session
        self._parent = parent
        self.project = Measurer(workspace)
        self.applied = Measurer(workspace)
        #: The folder that the classes are applied to, if any.
        self.folder: Path | None = None
        self._opening: Job[Targets] = workspace.job("Opening the folder")
        self._opening.changed.connect(self._opened)
        self._as_in_the_project = Memo(_as_in_the_project)
        self._labelled = {self.project: Memo(_labelled), self.applied: Memo(_labelled)}
        self._colours = Memo(with_colours)
        self._notes = Memo(Model.range_notes)
        self._noun = Memo(samples_noun)
        self._session.opened.connect(self._forget)
        self._declare_actions(workspace)

    def _declare_actions(self, workspace: Workspace) -> None:
        session = self._session
        self._context.actions.declare(
            Section.MODEL,
            Command(
                "apply",
                "&Apply to a folder…",
                self._ask_for_folder,
                icon="folder-play-outline",
                order=1,
                workspace=workspace.name,
                enabled=lambda: session.document.known_classes or measures_labels(session.document),
            ),
            Command(
                "add_visitor",
                "Add to the pro&ject and paint",
                self._add_and_paint,
                icon="brush",
                order=1,
                enabled=lambda: session.document.is_visiting,
            ),
        )

    @property
    def targets(self) -> Targets | None:
        return self._opening.value

    @property
    def shown(self) -> Measurer:
        """The measurer of the table on show."""
        return self.applied if self.folder else self.project

    @property
    def colours(self) -> Mapping[str, str]:
        """The project's colours, and one for each class that only the applied folder's labels have."""
        plan, table = self.shown.plan, self.shown.table
        names = (*(plan.all_classes if plan else ()), *(table.classes if table else ()))
        own = self._session.document.colours
        return own if all(name in own for name in names) else self._colours(own, names)

    @property
    def noun(self) -> str:
        """What to call a row of the table on show."""
        noun = self._noun(self.shown.samples)
        return noun if noun == "picture" else "frame"

    def _forget(self) -> None:
        self.folder = None
        self.project.forget()
        self.applied.forget()

    def _ask_for_folder(self) -> None:
        start = self.folder or self._session.document.dataset.root
        title = "Choose the folder of pictures to measure"
        choose(self._parent, title, QFileDialog.FileMode.Directory, self.apply_to, start=start.parent)

    def apply_to(self, folder: Path | None) -> None:
        """Show the table of this folder's pictures, or with None that of the project's own."""
        document = self._session.document
        self.folder = folder
        self.applied.forget()
        self._opening.clear()
        if folder:
            self._opening.request(open_targets, [folder], document.dataset, None, None)
        view = document.view
        if document.is_visiting:
            view = replace(view, sample=document.dataset.samples[0].id, frame=0)
        if view.decompose.bottom_panel != "groups":
            view = view.changed_in("decompose", bottom_panel="table")
        self._session.show_view(view)

    def _opened(self) -> None:
        if error := self._opening.error:
            self.apply_to(None)
            self._session.refused.emit(error)
        elif self.targets and self.targets.samples:
            document = self._session.document
            first, *_ = self._as_in_the_project(self.targets.samples, document.dataset)
            self._show(first, 0)

    def _show(self, sample: Sample, frame: int) -> None:
        document = self._session.document
        own = document.dataset.by_id.get(sample.id)
        if own and own.origin == sample.origin:
            self._session.show_view(document.view.on_picture(sample=sample.id, frame=frame))
        else:
            self._context.actions.put_tool_away()
            self._session.visit(sample, frame)

    def show_row(self, row: int) -> None:
        """Put the picture of one of the table's rows on the stage."""
        if table := self.shown.table:
            self._show(*table.rows.pictures[row])

    def row_on_show(self, document: Document) -> int | None:
        table = self.shown.table
        return table.rows.row_of(document.sample, document.frame) if table else None

    def step(self, by: int) -> None:
        """Show a neighbour of the picture on show, among those that are measured."""
        samples = self.shown.samples
        origins = [sample.origin for sample in samples]
        origin = self._session.document.sample.origin
        if samples:
            place = origins.index(origin) + by if origin in origins else 0
            self._show(samples[min(max(place, 0), len(samples) - 1)], 0)

    def _add_and_paint(self) -> None:
        session = self._session
        session.attempt("Add picture", edits.add_pictures, [session.document.sample])
        if not session.document.is_visiting:
            self._context.actions["paint"].trigger()

    def request(self, document: Document, plan: HeatmapPlan | None, may_start: bool) -> None:
        """Follow the final `plan`, or the pictures' own labels. Nothing starts unless it `may_start`."""
        is_on_show = document.view.decompose.bottom_panel in ("table", "groups")
        is_painting = self._context.actions.is_on("paint")
        dataset = document.dataset
        wanted = {self.project: document.only_found or is_painting or (is_on_show and not self.folder)}
        samples: dict[Measurer, Sequence[Sample]] = {self.project: dataset.samples}
        if self.targets:
            wanted[self.applied] = is_on_show
            samples[self.applied] = self._as_in_the_project(self.targets.samples, dataset)
        for measurer, own in samples.items():
            if measures_labels(document):
                measurer.follow(*self._labelled[measurer](own, document.heatmap))
            else:
                measurer.follow(plan, own)
            if not wanted[measurer]:
                measurer.rest()
            elif may_start:
                measurer.work(document.sample if measurer is self.project else None)

    def rest(self) -> None:
        self.project.rest()
        self.applied.rest()

    @property
    def problems(self) -> list[Problem]:
        """The files that are missing from the table."""
        table = self.shown.table
        return [*(table.problems if table else ()), *(self.targets.problems if self.targets else ())]

    @property
    def warning(self) -> str:
        """What is wrong with pictures whose values or pixels are unlike those that were learned from."""
        plan = self.shown.plan
        is_foreign = self.folder or self._session.document.model
        if not (is_foreign and isinstance(plan, HeatmapPlan)):
            return ""
        return " ".join(self._notes(plan.model, self.shown.samples))

    def status(self, document: Document) -> str:
        """Say which pictures the table is of, and how far it has got."""
        measurer = self.shown
        table = measurer.table
        if measures_labels(document) and not (measurer.plan or self._opening.running):
            return "There are no labels to measure."
        if not (document.known_classes or measures_labels(document)):
            return "There are no classes to measure yet."
        if table is None or measurer.job.error:
            return measurer.job.error or ""
        done = int(table.measured.sum()) if measurer.is_current else 0
        pictures = counted(len(table.rows), self.noun)
        if done < len(table.rows):
            pictures = f"{done:,} of {pictures}"
        if self.folder:
            pictures += f" in {self.folder.name}"
        empty = int((table.areas[table.measured].sum(axis=1) == 0).sum()) if done else 0
        skipped = len(self.problems)
        return sentences(
            f"{pictures}.",
            f"{counted(skipped, 'problem')}." if skipped else None,
            f"Nothing found in {empty:,}." if empty else None,
        )
