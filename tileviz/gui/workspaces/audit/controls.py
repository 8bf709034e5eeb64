"""The controls of the Audit workspace, of which the list of findings is the main one."""

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QListWidgetItem

from tileviz.engine.analysis.audit.findings import KINDS, Finding
from tileviz.engine.analysis.audit.result import Inspection
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, Switch, action_button
from tileviz.gui.widgets.note import Note
from tileviz.gui.widgets.panels import ControlPanel, Row, column
from tileviz.gui.widgets.signals import Signal
from tileviz.gui.widgets.theme import icon
from tileviz.gui.workspaces.audit.classifier.controls import ClassifierControls
from tileviz.gui.workspaces.audit.sentence_list import SentenceList
from tileviz.gui.workspaces.feature_controls import FeatureControls
from tileviz.gui.workspaces.shared_controls import SourceSwitch, opacity_slider

_PLACES = {"grid": "A 6×6 grid", "mask": "The mask's tiles", "tiling": "The selected tiling"}
_UNDERLAYS = {"mean": "The mean image", "picture": "This picture"}
_ICONS = {
    "mark": "watermark",
    "source": "source-branch",
    "border": "border-all-variant",
    "duplicates": "content-copy",
    "label": "tag-outline",
    "file": "file-outline",
}


class FindingList(SentenceList):
    """This lists the map and then each finding, as a whole sentence."""

    #: The finding that the user chose, or None for the map.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Findings")
        self._findings: tuple[Finding, ...] | None = None
        self.currentRowChanged.connect(self._choose)

    def _choose(self, row: int) -> None:
        self.chosen.emit(self._findings[row - 1] if self._findings and row > 0 else None)

    def show_findings(self, findings: tuple[Finding, ...], current: Finding | None) -> None:
        with QSignalBlocker(self):
            if findings != self._findings:
                self._findings = findings
                self.clear()
                self.addItem(QListWidgetItem(icon("grid"), "The map of where the label can be read"))
                for finding in findings:
                    item = QListWidgetItem(icon(_ICONS[finding.kind]), finding.text)
                    item.setToolTip(KINDS[finding.kind])
                    self.addItem(item)
            self.setCurrentRow(findings.index(current) + 1 if current else 0)


class AuditControls(ControlPanel):
    """This panel lists the findings, and chooses what the map divides and what it lies over."""

    def __init__(self, context: Context, classifier: ClassifierControls) -> None:
        super().__init__()
        session = context.session
        self.summary = Note(lines=3)
        self.findings = FindingList()
        self.places = Choice(
            "Places", "What to test alone. The mask and the tiling are those of Tilings.", _PLACES
        )
        self.places.chosen.connect(lambda places: session.look_in("audit", places=places, finding=""))
        self.underlay = Choice("Over", "What lies under the map.", _UNDERLAYS)
        self.underlay.chosen.connect(lambda underlay: session.look_in("audit", underlay=underlay, finding=""))
        self.opacity = opacity_slider(session)
        self.source = SourceSwitch(session, "tiling", target=None)
        self.features = FeatureControls(context, of_heatmaps=lambda document: False)
        self.ignore = action_button(context.actions["ignore_area"])
        self.export = action_button(context.actions["export_dataset"])
        self.subject = Switch({False: "The dataset", True: "Your classifier"})
        main = column(
            self.summary,
            self.findings,
            Row("Places", self.places),
            Row("Over", self.underlay),
            self.ignore,
            self.export,
            growing=self.findings,
        )
        advanced = column(self.source, self.features.main, *self.features.advanced, stretch=False)
        self._of_dataset = (main, advanced)
        self._of_classifier = (classifier.main, classifier.advanced)
        pages = Row(main, classifier.main)
        self.lay_out([self.subject, pages], [classifier.advanced, self.opacity, advanced], growing=pages)
        self.show_subject(of_classifier=False)

    def show_subject(self, *, of_classifier: bool) -> None:
        """Show the controls of the dataset's audit, or those of the classifier's page."""
        self.subject.show_value(of_classifier)
        shown, hidden = (self._of_dataset, self._of_classifier)[:: -1 if of_classifier else 1]
        for widget in hidden:
            widget.hide()
        for widget in shown:
            widget.show()

    def show_document(
        self, document: Document, inspection: Inspection | None, current: Finding | None, summary: str
    ) -> None:
        view = document.view
        self.summary.setText(summary)
        self.findings.show_findings(inspection.findings if inspection else (), current)
        self.places.show_value(view.audit.places)
        self.underlay.show_value(view.audit.underlay)
        self.opacity.show_value(view.opacity)
        self.source.show_value(document, document.inputs.tiling_labels)
        self.features.show_document(document)
