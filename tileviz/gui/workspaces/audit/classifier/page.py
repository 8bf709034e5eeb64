"""The classifier's page: its accuracy, where its evidence lies, and whether it uses the audit's findings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import shapely
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.audit.result import Inspection
from tileviz.engine.analysis.explain.attribution import Attribution
from tileviz.engine.analysis.explain.result import ExplanationResult, area_name, model_note
from tileviz.engine.analysis.explain.verdicts import Verdict, areas_on
from tileviz.engine.decomposition.program import DEFAULT_GAMMA
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.workspaces.audit.classifier.choosing import Choosing
from tileviz.gui.workspaces.audit.classifier.controls import ClassifierControls, Entry
from tileviz.gui.workspaces.audit.classifier.jobs import ClassifierJobs
from tileviz.gui.workspaces.audit.classifier.leaning import LeaningPanel
from tileviz.gui.workspaces.base import Workspace
from tileviz.render.accuracy_map import paint_areas
from tileviz.render.explanation import mean_legend, paint_mean, paint_shape, with_colours, write_explanation
from tileviz.render.heatmap import heatmap_drawing, heatmap_legend

_MEAN = Entry("", "grid", "Where the evidence lies, on average")
_PICTURE = Entry("picture", "image-outline", "Where it lies in this picture")
_INVITATION = "Open a classifier's ONNX file to see where it looks, and whether it uses what the audit finds."


class ClassifierPage:
    """This page takes Audit's place while it is `shown`. `tiling_for` gives the places of a choice."""

    def __init__(self, workspace: Workspace, tiling_for: Callable[[Document, str], Tiling]) -> None:
        context = workspace.context
        self._workspace = workspace
        self._session = context.session
        self._tiling_for = tiling_for
        self.shown = False
        self._places = "own"
        self._gamma = DEFAULT_GAMMA
        #: The name of the finding whose verdict is chosen, and the point of the map that was clicked.
        self._finding = ""
        self._point: tuple[float, float] | None = None
        self.choosing = Choosing(context, self._window, self._show_new)
        self.jobs = ClassifierJobs(workspace.job)
        self.controls = ClassifierControls(context, self.choosing)
        self.leaning = LeaningPanel(context)
        self._leaning_on = Memo(Attribution.leaning_on)
        self.controls.entries.currentRowChanged.connect(self._choose_entry)
        self.controls.places.chosen.connect(partial(self._set, "_places"))
        self.controls.smoothness.moved.connect(partial(self._set, "_gamma"))
        self._session.opened.connect(self._forget)
        context.actions.declare(
            Section.MODEL,
            Command(
                "open_classifier",
                "Explain a classifier…",
                self.choosing.ask_for_model,
                icon="magnify-scan",
                short="Open a classifier…",
                order=9,
            ),
        )
        self._follow = QAction("Use that", self.leaning)
        self._follow.triggered.connect(self._follow_advice)

    def _window(self) -> QWidget:
        return self.leaning.window() or self.leaning

    def _forget(self) -> None:
        self.shown = False
        self._finding = ""
        self._point = None

    def _set(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self._session.redraw()

    def show(self, shown: bool) -> None:
        self.shown = shown
        self._session.look_in("audit", finding="")

    def _show_new(self) -> None:
        self._forget()
        self.shown = True
        view = replace(self._session.document.view, workspace="audit")
        self._session.show_view(view.changed_in("audit", finding="", underlay="mean"))

    def _choose_entry(self, row: int) -> None:
        """Show the mean map or the picture's heatmap. A verdict opens on the picture that leans most."""
        name = self.controls.name_at(row)
        if name is None:
            self._session.redraw()
            return
        self._finding = "" if name in (_MEAN.name, _PICTURE.name) else name
        self._session.look_in("audit", underlay="picture" if name else "mean")
        if self._finding and self.leaning.pictures.samples:
            self.leaning.pictures.look_at(self.leaning.pictures.samples[0])

    def _follow_advice(self) -> None:
        if (advice := self.jobs.advice.value) and (chosen := self.choosing.chosen):
            self.choosing.use(advice.applied_to(chosen.settings))

    @property
    def verdict(self) -> Verdict | None:
        return next((v for v in self.jobs.verdicts.value or () if v.finding.name == self._finding), None)

    def refresh(self, document: Document, inspection: Inspection | None, auditing: bool) -> Scene:
        jobs = self.jobs
        chosen = self.choosing.chosen
        tiling = None if self._places == "own" else self._tiling_for(document, self._places)
        on_picture = document.view.audit.underlay == "picture"
        if chosen:
            jobs.request(chosen, document, tiling, inspection)
        if chosen and on_picture:
            jobs.request_picture(document, tiling, self._gamma)
        verdict = self.verdict if on_picture else None
        self.controls.show_network(jobs.network.value, self._accuracy(), self._places, self._gamma)
        current = verdict.finding.name if verdict else _PICTURE.name if on_picture else _MEAN.name
        self.controls.show_entries(self._entries(auditing) if chosen else [], current)
        area = self._area(document)
        self._show_leaning(document, area, verdict)
        if not chosen:
            opening = self.choosing.job.running
            remedy = self._workspace.context.actions["open_classifier"]
            return Scene("Opening the classifier…") if opening else Scene(_INVITATION, remedy=remedy)
        if jobs.error:
            return Scene(jobs.error)
        scene = (
            self._picture_scene(document, area, verdict) if on_picture else self._mean_scene(document, area)
        )
        advice = jobs.advice.value
        if advice and advice.has_remedy:
            return replace(scene, caption=f"The accuracy is low. {advice.text}", remedy=self._follow)
        return scene

    def _accuracy(self) -> str:
        if not (chosen := self.choosing.chosen):
            return "No classifier is open."
        predictions = self.jobs.predictions.value
        doing = "" if self.jobs.error else self._workspace.waiting("Measuring its accuracy…")
        return f"{predictions.headline if predictions else doing}\n{chosen.classifier.path.name}"

    def _entries(self, auditing: bool) -> list[Entry]:
        entries = [_MEAN, _PICTURE]
        if (advice := self.jobs.advice.value) and not advice.has_remedy:
            entries.append(Entry(None, "information-outline", advice.text))
        verdicts = self.jobs.verdicts.value
        for each in verdicts or ():
            sign = "alert-outline" if each.is_used else "check" if each.outcome == "unused" else "help"
            entries.append(Entry(each.finding.name, sign, f"{each.subject}: {each.text}"))
        if not verdicts:
            waiting = auditing or self.jobs.predictions.running or self.jobs.verdicts.running
            text = (
                "The audit's findings will be tested here."
                if waiting
                else "There is no mark or border to test."
            )
            entries.append(Entry(None, "information-outline", text))
        return entries

    def _area(self, document: Document) -> shapely.Geometry | None:
        """Return the place that the pictures are ranked by: the one that was clicked, or the strongest."""
        attribution = self.jobs.attribution.value
        if attribution is None:
            return None
        places = attribution.places
        return places.shapes[
            places.at(*self._point) if self._point else attribution.strongest(document.only_class)
        ]

    def _show_leaning(
        self, document: Document, area: shapely.Geometry | None, verdict: Verdict | None
    ) -> None:
        attribution = self.jobs.attribution.value
        if verdict:
            note = (
                "The pictures that lean most on it, with how far their probability falls when it is hidden."
            )
            self.leaning.show_leaning(verdict.ranked, note, document)
        elif attribution is None or area is None:
            self.leaning.show_leaning([], "The pictures that lean most on a place will be here.", document)
        else:
            note = (
                f"The pictures that lean most on {area_name(area)}, with its part in their scores. "
                "Click another place to choose it."
            )
            self.leaning.show_leaning(
                self._leaning_on(attribution, area, document.only_class), note, document
            )

    def _pick(self, x: float, y: float) -> None:
        if 0 <= x <= 1 and 0 <= y <= 1:
            self._finding = ""
            self._set("_point", (x, y))

    def _mean_scene(self, document: Document, area: shapely.Geometry | None) -> Scene:
        attribution = self.jobs.attribution.value
        if attribution is None or area is None:
            return Scene(self._workspace.waiting("Running the classifier on every picture…"))
        only = document.only_class
        is_partial = self.jobs.attribution.running or self.jobs.attribution.stopped
        return Scene(
            sentences("So far:" if is_partial else None, attribution.caption(only)),
            [partial(paint_mean, attribution, only, document.view.opacity)],
            readout=lambda x, y: f"{attribution.mean(only)[attribution.places.at(x, y)]:+z.3f} on average",
            legend=mean_legend(attribution, only),
            picture=self.jobs.mean.value,
            aids=[partial(paint_shape, area)],
            pick=self._pick,
        )

    def _picture_scene(
        self, document: Document, area: shapely.Geometry | None, verdict: Verdict | None
    ) -> Scene:
        look, weighed = self.jobs.look.value, self.jobs.weighed.value
        if look is None or weighed is None:
            return Scene(self.jobs.look.error or self._workspace.waiting("Explaining this picture…"))
        style = HeatmapStyle(document.view.opacity, "heatmap")
        colours = with_colours(look.classes, document.colours)
        drawing = heatmap_drawing(weighed, colours, style, look.classes)
        return Scene(
            sentences(verdict.text if verdict else None, look.caption),
            [partial(paint_areas, areas_on(verdict.finding, document.sample.id))] if verdict else (),
            readout=look.readout,
            legend=heatmap_legend(style, look.classes, colours),
            panes=drawing.panes,
            greyed=drawing.greyed,
            aids=[partial(paint_shape, area)] if area and self._point and not verdict else (),
            pick=self._pick,
        )

    def settings_note(self) -> str:
        network = self.jobs.network.value
        return model_note(network) if network else ""

    def exports(self, document: Document) -> list[Export]:
        jobs = self.jobs
        predictions, attribution = jobs.predictions.value, jobs.attribution.value
        unfinished = any(job.running or job.stopped for job in (jobs.attribution, jobs.verdicts))
        if not (predictions and attribution) or unfinished:
            return []
        only = document.only_class if document.only_class in attribution.classes else None
        area = self._area(document)
        result = ExplanationResult(
            predictions, jobs.advice.value, attribution, jobs.verdicts.value or (), only, area
        )
        write = partial(_write, result, document, self._gamma)
        return [Export("The classifier's maps and tables", None, {"csv": "CSV and PNG files"}, write)]


def _write(
    result: ExplanationResult, document: Document, gamma: float, path: Path, progress: Progress
) -> None:
    folder = ExportFolder(path.parent, input_files(document.dataset))
    write_explanation(result, document.colours, gamma, folder, progress)
