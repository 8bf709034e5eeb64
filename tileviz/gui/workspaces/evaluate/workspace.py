"""Evaluate: does a tiling or a decomposition improve classification on this data?"""

from dataclasses import replace
from functools import partial

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.settings import EvaluationSettings
from tileviz.engine.studies.charts import Matrix, charts_of, default_choice
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.running import plan_study, run_study
from tileviz.engine.tiling.families import parse_mask
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.evaluate.controls import EvaluateControls
from tileviz.gui.workspaces.evaluate.exporting import report_exports
from tileviz.gui.workspaces.evaluate.shelf import EvaluateShelf
from tileviz.gui.workspaces.evaluate.view import ChartView
from tileviz.render.shapes import Overlay
from tileviz.render.tiling import TINT, paint_tiling

_ABOUT = {
    "tilings": (
        "Trains SVMs on the whole frame, on fixed grids, on the spatial pyramid and "
        "on learned tilings, and tests them side by side."
    ),
    "fitness": (
        "Trains an SVM for each of a sample of tilings, and plots its true MAP against the tiling's fitness."
    ),
    "objects": (
        "Classifies by the object's histogram beside the background's, "
        "with each method of decomposing, and with the true boxes."
    ),
    "weak": (
        "Classifies by object and background, with the classes learned "
        "from 10 boxes each and labels for the rest."
    ),
    "composed": "Pastes 2 to 4 test pictures side by side, and tests how well their classes are recovered.",
}


def _inputs(document: Document) -> Inputs:
    """Return the inputs without the fields that no study reads, so that changing them keeps the report."""
    return replace(document.inputs, strokes=(), vocabulary=None)


def _check(inputs: Inputs, progress: Progress) -> tuple[bool, str | None]:
    """Say whether the dataset has its own split, and what stands in the study's way."""
    own = False
    try:
        own = plan_study(replace(inputs, evaluation=EvaluationSettings(inputs.evaluation.study))).own
        plan_study(inputs)
    except UserError as error:
        return own, str(error)
    return own, None


class EvaluateWorkspace(Workspace):
    """Each study keeps its last report, with the inputs that it came from, until it is run again."""

    title = "Evaluate"
    actions = ("evaluate",)
    controls: EvaluateControls
    shelf: EvaluateShelf

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controls, self.shelf, self.view = (
            EvaluateControls(context),
            EvaluateShelf(context),
            ChartView(context.runner),
        )
        self.beside = self.view.frame
        self.study: Job[Report] = self.job("Evaluating")
        self._checked: Job[tuple[bool, str | None]] = self.job("")
        self._reports: dict[str, tuple[Report, Inputs]] = {}
        self._started: Inputs | None = None
        self._charts = Memo(charts_of)
        self._page, self._chosen, self._card = "", "", 0
        self._cell: tuple[int, int] | None = None
        context.session.opened.connect(self._reports.clear)
        context.actions.bind(evaluate=self._run)
        self.view.picked.connect(self._pick)
        self.shelf.pages.chosen.connect(lambda page: self._select(_page=page, _cell=None))
        self.shelf.tilings.picked.connect(lambda number: self._select(_card=number))

    def _select(self, **state: object) -> None:
        vars(self).update(state)
        self.context.session.look()

    def _pick(self, target: str | tuple[int, int]) -> None:
        if isinstance(target, str):
            self._select(_chosen=target, _card=0)
        elif isinstance(chart := self.view.chart, Matrix):
            self._cell = target
            self.shelf.pictures.look_at(chart.cells[target][0])

    def _keep(self) -> None:
        if self.study.value and self._started:
            self._reports[self.study.value.study] = self.study.value, self._started

    def _run(self) -> None:
        self._keep()
        self._started, self._chosen, self._cell = _inputs(self.context.session.document), "", None
        self._reports.pop(self._started.evaluation.study, None)
        self.study.clear()
        self.study.request(run_study, replace(self._started, scheduler=self.context.analysis.scheduler))
        self.context.session.look()

    def step(self, by: int) -> None:
        self.view.step(by)

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        kept = self._reports.get(document.evaluation.study)
        return report_exports(kept[0], self._page, self.view.chart) if kept and self.view.chart else []

    def refresh(self, document: Document) -> Scene:
        self._keep()
        study, actions = document.evaluation.study, self.context.actions
        self._checked.request(_check, _inputs(document), subject=document.dataset.root)
        own, obstacle = self._checked.value or (False, None)
        current = self._started is not None and self._started.evaluation.study == study
        running, trouble = current and self.study.running, obstacle or (self.study.error if current else None)
        report, source = self._reports.get(study, (None, None))
        changed = source != _inputs(document)
        actions["evaluate"].setEnabled(not obstacle and not (running and self._started == _inputs(document)))
        self.controls.show_document(document, own, f"On {report.description}." if report else "")
        overlays = self._show(report, document, trouble or _ABOUT[study])
        if not report or not self.view.chart:
            waiting = (
                "Results will fill in as they come…"
                if running
                else "Everything is learned from the training samples alone. It can take minutes."
            )
            return Scene(trouble or waiting, remedy=None if running or obstacle else actions["evaluate"])
        split = f", split {len(report.runs)} of {report.planned}" * (report.planned > 1)
        state = "" if report.finished else f"{'So far' if running else 'Unfinished'}{split}. "
        notes = (
            "⚠ The data or settings have changed since. " * changed
            + "Drawn pictures are easy: this is no measure of quality. " * document.dataset.drawn
        )
        caption = f"{trouble or ''} {notes}{state}{self.view.chart.caption}".strip()
        if changed and not obstacle:
            return Scene(caption, overlays, remedy=actions["evaluate"])
        return Scene(caption, overlays, remedy=actions["star"] if self.starrable else None)

    def _show(self, report: Report | None, document: Document, note: str) -> list[Overlay]:
        """Fill the chart and the shelf. Returns what lies over the picture."""
        self.starrable = None
        if report is None:
            self.view.show_chart(None, None, note)
            self.shelf.show_pages([], "")
            self.shelf.show_tilings("", [], 0)
            return []
        chosen = self._chosen if self._chosen in report.results else default_choice(report)
        charts, result = self._charts(report, chosen, self._page == "Confusion"), report.results[chosen]
        self._page = self._page if self._page in charts else next(iter(charts))
        chart = charts[self._page]
        self.shelf.show_pages(list(charts), self._page)
        self.view.show_chart(chart, self._cell if isinstance(chart, Matrix) else chosen, "")
        if isinstance(chart, Matrix):
            samples = chart.cells.get(self._cell or (-1, -1), [])
            names = [chart.classes[place] for place in self._cell or () if samples]
            self.shelf.show_pictures(
                "“{}” taken for “{}”".format(*names) if samples else "Click a cell to see its pictures.",
                samples,
            )
            return []
        tilings = result.first.tilings
        self._card = min(self._card, max(len(tilings) - 1, 0))
        self.shelf.show_tilings(
            f"{result.first.title}{', on the first split' * (len(report.runs) > 1)}" * bool(tilings),
            tilings,
            self._card,
        )
        if not tilings:
            return []
        self.starrable = tilings[self._card]
        return [
            partial(
                paint_tiling,
                parse_mask(self.starrable.mask),
                self.starrable.membership,
                TINT * document.view.opacity,
            )
        ]
