"""The controls of the Evaluate workspace."""

from tileviz.engine.project.document import Document
from tileviz.engine.settings import HEATMAP_STUDIES, MACHINES, STUDIES, EvaluationSettings
from tileviz.engine.studies.protocol import DEFAULT_SPLITS
from tileviz.engine.studies.running import label_source
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, action_button
from tileviz.gui.widgets.note import Note
from tileviz.gui.widgets.panels import ControlPanel, Row
from tileviz.gui.workspaces.feature_controls import FeatureControls
from tileviz.gui.workspaces.shared_controls import SourceSwitch
from tileviz.gui.workspaces.tilings.controls import edges_choice

_BY_GROUP = "groups"
_SPLIT_COUNTS = (1, DEFAULT_SPLITS, 5, 10)
_TRAINING_SIZES = (5, 15, 30, 100, 300)


def _including(usual: tuple[int, ...], current: int | None) -> list[int]:
    """Return the usual choices in order, with the current one among them."""
    return sorted({*usual, current} if current else usual)


class EvaluateControls(ControlPanel):
    """This panel chooses the study, and how it divides and classifies the samples."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self._make_choices()
        self.features = FeatureControls(
            context, of_heatmaps=lambda document: document.evaluation.study in HEATMAP_STUDIES
        )
        self.source = SourceSwitch(self._session, "tiling", target=None)
        self.edges = edges_choice(self._session)
        self.run = action_button(context.actions["evaluate"])
        self.protocol = Note(lines=5, quiet=True)
        main = [
            self.study,
            Row("Splits", self.splits),
            Row("Train on", self.per_class),
            self.source,
            self.run,
            self.protocol,
        ]
        advanced = [Row("SVM", self.machine), Row("Edges", self.edges), self.features.main]
        self.lay_out(main, [*advanced, *self.features.advanced])

    def _make_choices(self) -> None:
        adjust = self._session.adjust
        self.study = Choice("Question", "Which experiment to run.", STUDIES)
        self.study.chosen.connect(lambda study: adjust("Question", "evaluation", study=study))
        tip = "How the samples are divided into training and test. More splits give a spread."
        self.splits = Choice("Splits", tip)
        self.splits.chosen.connect(self._set_splits)
        self.per_class = Choice("Train on", "How many samples of each class a random split learns from.")
        self.per_class.chosen.connect(lambda count: adjust("Training size", "evaluation", per_class=count))
        tip = "The χ² kernel is more accurate; the linear SVM copes with large sets."
        self.machine = Choice("SVM", tip, MACHINES)
        self.machine.chosen.connect(lambda machine: adjust("SVM", "evaluation", machine=machine))

    def _set_splits(self, choice: int | str | None) -> None:
        count = choice if isinstance(choice, int) else None
        per_class = self._session.document.evaluation.per_class if count else None
        self._session.adjust(
            "Splits", "evaluation", splits=count, by_group=choice == _BY_GROUP, per_class=per_class
        )

    def show_document(self, document: Document, own_split: bool, protocol: str) -> None:
        """Show the document's settings. `own_split` says that the dataset has a split of its own."""
        settings = document.evaluation
        self._show_splits(settings, own_split)
        self.study.show_value(settings.study)
        self.machine.show_value(settings.machine)
        self.features.show_document(document)
        self.source.show_value(document, label_source(document.inputs))
        self.edges.show_value(document.tiling.edges)
        for control in (self.source, self.edges):
            control.setEnabled(settings.study not in HEATMAP_STUDIES)
        self.protocol.setText(protocol)

    def _show_splits(self, settings: EvaluationSettings, own_split: bool) -> None:
        uses_own_split = own_split and not settings.splits and not settings.per_class
        count = None if uses_own_split else settings.splits or DEFAULT_SPLITS
        choices: dict[int | str | None, str] = {}
        if own_split:
            choices[None] = "The dataset's own"
        for number in _including(_SPLIT_COUNTS, count):
            choices[number] = f"{number} random"
        choices[_BY_GROUP] = "Leave out each group"
        self.splits.show_value(_BY_GROUP if settings.by_group else count, choices)

        sizes = {size: f"{size:,} a class" for size in _including(_TRAINING_SIZES, settings.per_class)}
        self.per_class.show_value(settings.per_class, {None: "Half", **sizes})
        self.per_class.setEnabled(not uses_own_split and not settings.by_group)
