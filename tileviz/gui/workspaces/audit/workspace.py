"""Audit: where the label can be read, and whether to believe it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.audit.accuracy_map import GRID, PlaceMap, Reading
from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.workspaces.audit.bottom_panel import AuditBottomPanel
from tileviz.gui.workspaces.audit.classifier.leaning import LeaningPanel
from tileviz.gui.workspaces.audit.classifier.page import ClassifierPage
from tileviz.gui.workspaces.audit.controls import AuditControls
from tileviz.gui.workspaces.audit.jobs import AuditJobs
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.tilings.underlay import scale_legend
from tileviz.render.accuracy_map import paint_areas, paint_places
from tileviz.render.audit_report import write_report

_TABLE = {"csv": "CSV table"}


class AuditWorkspace(Workspace):
    """This workspace shows the map of places, a finding with its pictures, or the classifier's page."""

    name = "audit"
    title = "Audit"
    controls: AuditControls

    def __init__(self, context: Context, selected_tiling: Callable[[], Tiling | None]) -> None:
        super().__init__(context)
        self._selected_tiling = selected_tiling
        self.jobs = AuditJobs(context, self.job)
        self.classifier = ClassifierPage(self, self._tiling_for)
        self.controls = AuditControls(context, self.classifier.controls)
        self.controls.subject.chosen.connect(self.classifier.show)
        self._finding_panel = AuditBottomPanel(context)
        self.controls.findings.chosen.connect(self._open)
        self._read = Memo(PlaceMap.read)

    @property
    def bottom_panel(self) -> AuditBottomPanel | LeaningPanel:  # type: ignore[override]
        return self.classifier.leaning if self.classifier.shown else self._finding_panel

    @property
    def bottom_panels(self) -> Sequence[QWidget]:
        return self._finding_panel, self.classifier.leaning

    @property
    def badge(self) -> int:
        return len(self.jobs.inspection.findings) if self.jobs.inspection else 0

    @property
    def finding(self) -> Finding | None:
        """The chosen finding, unless it has been mended."""
        chosen = self.context.session.document.view.audit.finding
        findings = self.jobs.inspection.findings if self.jobs.inspection else ()
        return next((finding for finding in findings if finding.name == chosen), None)

    def _open(self, finding: Finding | None) -> None:
        """Show a finding on its first picture, or else the map."""
        self.context.session.look_in("audit", finding=finding.name if finding else "")
        if finding and self.bottom_panel.pictures.samples:
            self.bottom_panel.pictures.look_at(self.bottom_panel.pictures.samples[0])

    def step(self, by: int) -> None:
        if self.finding or (self.classifier.shown and self.classifier.verdict):
            self.bottom_panel.pictures.step(by)
        else:
            super().step(by)

    def leave(self) -> None:
        super().leave()
        self.jobs.wait_until_idle()

    def refresh(self, document: Document) -> Scene:
        jobs = self.jobs
        over_mean = document.view.audit.underlay == "mean"
        of_classifier = self.classifier.shown
        tiling = self._tiling_for(document, document.view.audit.places)
        jobs.request(document, tiling, with_mean=over_mean and not of_classifier)
        finding = self.finding
        self.controls.show_subject(of_classifier=of_classifier)
        self.controls.show_document(document, jobs.inspection, finding, self._summary())
        if of_classifier:
            return self.classifier.refresh(
                document, jobs.inspection, auditing=not (jobs.inspection or jobs.error)
            )
        self._finding_panel.show_finding(document, jobs.inspection, finding)
        return self._finding_scene(finding, document) if finding else self._map_scene(document)

    def _tiling_for(self, document: Document, places: str) -> Tiling:
        if places == "grid":
            return GRID
        selected = self._selected_tiling() if places == "tiling" else None
        return selected or parse_tiling(document.tiling.mask, None)

    def _summary(self) -> str:
        if self.jobs.inspection and not self.jobs.outdated:
            return self.jobs.inspection.summary
        return "" if self.jobs.error else self.waiting("Looking for findings…")

    def _finding_scene(self, finding: Finding, document: Document) -> Scene:
        """Outline the finding on the picture: where it is on this one, or else where it usually is."""
        if not (finding.pictures or finding.areas):  # It is about every place, so the map shows it.
            return replace(self._map_scene(document), caption=finding.text)
        place = finding.places.get(document.sample.id)
        return Scene(finding.text, [partial(paint_areas, [place] if place else finding.areas)])

    def _map_scene(self, document: Document) -> Scene:
        jobs = self.jobs
        if jobs.error:
            return Scene(jobs.error, remedy=self.context.actions["label"] if jobs.evidence.error else None)
        mean = jobs.mean.value if document.view.audit.underlay == "mean" else None
        if jobs.mapped.value is None:
            return Scene(
                self.waiting("Testing how well each place alone tells the classes apart…"), picture=mean
            )
        reading = self._read(jobs.mapped.value, document.only_class)
        caption = reading.caption
        if jobs.mapped.standing_in or jobs.evidence.value is not jobs.mapped.value.evidence:
            caption = self.waiting("Testing each place again…")
        scale = (
            f"Accuracy from this place alone, {reading.whole.chance:.0%} (chance) to {reading.highest:.0%}"
        )
        return Scene(
            caption,
            [partial(paint_places, reading, document.view.opacity)],
            readout=partial(_readout, reading),
            legend=scale_legend(scale),
            picture=mean,
        )

    def settings_note(self, document: Document) -> str:
        return self.classifier.settings_note() if self.classifier.shown else super().settings_note(document)

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        exports = self.classifier.exports(document) if self.classifier.shown else []
        inspection = self.jobs.inspected.value
        if result := self.jobs.result(document):
            report = partial(write_report, result)
            exports.append(Export("Report of the audit", "audit", {"html": "HTML page"}, report))
        if inspection and (finding := self.finding):
            table = partial(inspection.write_pictures, (finding,))
            exports.append(Export("This finding's pictures", "finding", _TABLE, table))
        if inspection and inspection.findings:
            table = partial(inspection.write_pictures, inspection.findings)
            exports.append(Export("The pictures of all findings", "findings", _TABLE, table))
        return exports


def _readout(reading: Reading, x: float, y: float) -> str:
    tiling = reading.tiling
    place = reading.places[tiling.membership[parse_mask(tiling.mask).tile_at(x, y)]]
    return f"{place.value:.0%} from this place alone (95% interval {place.low:.0%} to {place.high:.0%})"
