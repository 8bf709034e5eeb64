"""Evaluate: does a tiling or a decomposition improve classification on this data?"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document, KeptReport
from tileviz.engine.project.view import EvaluateView
from tileviz.engine.settings import EvaluationSettings
from tileviz.engine.studies.charts import Chart, Matrix, charts_of, default_choice
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.running import plan_study, run_study
from tileviz.engine.studies.verdicts import row_note
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.evaluate import captions
from tileviz.gui.workspaces.evaluate.bottom_panel import EvaluateBottomPanel
from tileviz.gui.workspaces.evaluate.controls import EvaluateControls
from tileviz.gui.workspaces.evaluate.exporting import report_exports
from tileviz.gui.workspaces.evaluate.view import ChartView
from tileviz.render.chart_files import page_chart
from tileviz.render.shapes import Overlay
from tileviz.render.tiling import paint_tiling


class _Readiness(NamedTuple):
    """This says whether the dataset has its own split, and what stands in the study's way."""

    own_split: bool = False
    obstacle: str | None = None


def _check(inputs: Inputs, progress: Progress) -> _Readiness:
    own_split = False
    try:
        with_defaults = replace(inputs, evaluation=EvaluationSettings(inputs.evaluation.study))
        own_split = plan_study(with_defaults).own
        plan_study(inputs)
    except UserError as error:
        return _Readiness(own_split, str(error))
    return _Readiness(own_split)


class EvaluateWorkspace(Workspace):
    """This workspace runs studies. The document keeps the last report of each."""

    name = "evaluate"
    title = "Evaluate"
    controls: EvaluateControls
    bottom_panel: EvaluateBottomPanel

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._session = context.session
        self.controls = EvaluateControls(context)
        self.bottom_panel = EvaluateBottomPanel(context)
        self.view = ChartView(context.runner)
        self.beside = self.view.frame
        self.study: Job[Report] = self.job("Evaluating")
        self._checked: Job[_Readiness] = self.job("")
        #: The inputs of the study that was started last.
        self._started: Inputs | None = None
        #: That study's report so far.
        self._latest: KeptReport | None = None
        self._charts = Memo(charts_of)
        self._shown_title = ""

        context.actions.declare(
            Section.WORKSPACES,
            Command(
                "evaluate",
                "&Run the evaluation",
                self._run,
                keys=("Ctrl+R",),
                icon="play-circle-outline",
                short="Run",
                order=1,
                workspace=self.name,
                enabled=self._can_run,
            ),
        )
        self._session.opened.connect(self._forget)
        self.study.changed.connect(self._note_progress)
        self.view.picked.connect(self._pick)
        self.bottom_panel.pages.chosen.connect(
            lambda page: self._session.look_in(self.name, page=page, cell=None)
        )
        self.bottom_panel.tilings.picked.connect(lambda card: self._session.look_in(self.name, card=card))

    @property
    def _readiness(self) -> _Readiness:
        return self._checked.value or _Readiness()

    def _can_run(self) -> bool:
        under_way = self.study.running and self._started == self._session.document.report_inputs()
        return not self._readiness.obstacle and not under_way

    def _pick(self, target: str | tuple[int, int]) -> None:
        """Answer a click on a result, or on a cell of the confusion matrix."""
        if isinstance(target, str):
            self._session.look_in(self.name, result=target, card=0)
        elif isinstance(chart := self.view.chart, Matrix):
            self._session.look_in(self.name, cell=target)
            self.bottom_panel.pictures.look_at(chart.pictures(target)[0])

    def _forget(self) -> None:
        self._latest = None

    def _note_progress(self) -> None:
        """Hold on to the report so far, since a run that fails drops its value."""
        if self.study.value:
            self._latest = KeptReport(self.study.value, self._started)
        if not self.study.running:
            self._keep()

    def _keep(self) -> None:
        """Put the latest report of the study that was started last in the document, to be saved with it."""
        if (latest := self._latest) and latest.report.runs:
            self._session.amend(lambda document: document.with_report(latest))

    def _report_of(self, document: Document) -> KeptReport | None:
        """Return the chosen study's report: that of the run under way, or else the document's."""
        study = document.evaluation.study
        if self._started and self._started.evaluation.study == study and self.study.running:
            return self._latest
        return document.reports.get(study)

    def _run(self) -> None:
        self._keep()
        self._started = self._session.document.report_inputs()
        self._forget()
        self.study.clear()
        self.study.request(run_study, replace(self._started, scheduler=self.context.shared.scheduler))
        self._session.look_in(self.name, result="", cell=None)

    def step(self, by: int) -> None:
        self.view.step(by)

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        kept = self._report_of(document)
        if not kept or not isinstance(self.view.chart, Chart):
            return []
        return report_exports(kept.report, self._shown_title, self.view.chart, document.view.evaluate.cell)

    def chart_content(self, document: Document) -> Callable[[str, bool, str], bytes] | None:
        kept = self._report_of(document)
        chart = self.view.chart
        return partial(page_chart, chart, kept.report) if kept and isinstance(chart, Chart) else None

    def refresh(self, document: Document) -> Scene:
        inputs = document.report_inputs()
        self._checked.request(_check, inputs, subject=document.dataset.root)
        study = document.evaluation.study
        started_last = self._started is not None and self._started.evaluation.study == study
        running = started_last and self.study.running
        trouble = self._readiness.obstacle
        if started_last and not trouble:
            trouble = self.study.error

        kept = self._report_of(document)
        protocol = f"On {kept.report.description}." if kept else ""
        self.controls.show_document(document, self._readiness.own_split, protocol)
        self.starrable = None
        if kept is None:
            return self._without_report(study, trouble, running)

        self._show_report(kept.report, document.view.evaluate)
        assert self.view.chart
        outdated = kept.inputs != inputs
        caveats = captions.caveats(
            kept.report, running=running, outdated=outdated, drawn=document.dataset.drawn
        )
        caption = sentences(trouble, kept.report.failure_note, caveats, self.view.chart.caption)
        remedy = None
        if outdated and not self._readiness.obstacle:
            remedy = self.context.actions["evaluate"]
        elif self.starrable:
            remedy = self.context.actions["star"]
        overlays = self._overlays(document.view.opacity)
        return Scene(caption, overlays, remedy=remedy, greyed=bool(overlays))

    def _without_report(self, study: str, trouble: str | None, running: bool) -> Scene:
        self.view.show_chart(None, None, trouble or captions.ABOUT[study])
        self.bottom_panel.show_pages([], "")
        self.bottom_panel.show_tilings("", [], 0)
        if running:
            return Scene(trouble or captions.BEFORE_RESULTS)
        remedy = None if self._readiness.obstacle else self.context.actions["evaluate"]
        return Scene(trouble or captions.BEFORE_RUNNING, remedy=remedy)

    def _show_report(self, report: Report, view: EvaluateView) -> None:
        """Fill the chart and the bottom panel."""
        chosen = view.result if view.result in report.results else default_choice(report)
        charts = self._charts(report, chosen, view.page == "Confusion")
        self._shown_title = view.page if view.page in charts else next(iter(charts))
        self.bottom_panel.show_pages(list(charts), self._shown_title)
        chart = charts[self._shown_title]
        if isinstance(chart, Matrix):
            self._show_confusion(chart, view.cell)
        else:
            self.view.show_chart(chart, chosen, "")
            self._show_tilings(report, chosen, view.card)

    def _show_confusion(self, matrix: Matrix, cell: tuple[int, int] | None) -> None:
        if cell is None or not matrix.cells.get(cell):
            self.view.show_chart(matrix, None, "")
            self.bottom_panel.show_pictures("Click a cell to see its pictures.", [])
            return
        self.view.show_chart(matrix, cell, "")
        self.bottom_panel.show_pictures(matrix.described(cell), matrix.pictures(cell))

    def _show_tilings(self, report: Report, chosen: str, card: int) -> None:
        """Show the chosen result's tilings as cards, and make the one on this card the one to star."""
        first_split = report.results[chosen].first
        tilings = first_split.tilings
        note = row_note(report, chosen)
        if not tilings:
            self.bottom_panel.show_tilings(note, [], 0)
            return
        if any(outcome.tilings != tilings for outcome in report.results[chosen].outcomes):
            note += " The cards are of the first split."
        card = min(max(card, 0), len(tilings) - 1)
        self.bottom_panel.tilings.softness = first_split.softness
        self.bottom_panel.show_tilings(note, tilings, card)
        self.starrable = tilings[card]

    def _overlays(self, opacity: float) -> list[Overlay]:
        tiling = self.starrable
        if tiling is None:
            return []
        softness = self.bottom_panel.tilings.softness
        return [partial(paint_tiling, parse_mask(tiling.mask), tiling.membership, opacity, softness=softness)]
