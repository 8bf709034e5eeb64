"""The controls of the Evaluate workspace."""

from tileviz.engine.project.document import Document
from tileviz.engine.settings import MACHINES, STUDIES
from tileviz.engine.studies.protocol import DEFAULT_SPLITS
from tileviz.engine.studies.running import label_source
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, action_button, plain_label
from tileviz.gui.widgets.panels import ControlPanel, Row
from tileviz.gui.workspaces.shared_controls import FeatureControls, SourceSwitch

_BY_GROUP = "groups"


class EvaluateControls(ControlPanel):
    def __init__(self, context: Context) -> None:
        super().__init__()
        session = self._session = context.session
        self.study = Choice("Question", "Which experiment to run.", STUDIES)
        self.study.chosen.connect(lambda study: session.adjust("Question", "evaluation", study=study))
        self.splits = Choice(
            "Splits", "How the samples are divided into training and test. More splits give a spread."
        )
        self.splits.chosen.connect(self._set_splits)
        self.per_class = Choice("Train on", "How many samples of each class a random split learns from.")
        self.per_class.chosen.connect(
            lambda count: session.adjust("Training size", "evaluation", per_class=count)
        )
        self.machine = Choice(
            "SVM", "The χ² kernel is more accurate; the linear SVM copes with large sets.", MACHINES
        )
        self.machine.chosen.connect(lambda machine: session.adjust("SVM", "evaluation", machine=machine))
        self.features, self.source = FeatureControls(session), SourceSwitch(session, "tiling", target=None)
        self.run = action_button(context.actions["evaluate"])
        self.protocol = plain_label(wrap=True, quiet=True)
        self.lay_out(
            [
                self.study,
                Row("Splits", self.splits),
                Row("Train on", self.per_class),
                self.source,
                self.features.main,
                self.run,
                self.protocol,
            ],
            [Row("SVM", self.machine), *self.features.advanced],
        )

    def _set_splits(self, choice: int | str | None) -> None:
        count = choice if isinstance(choice, int) else None
        per_class = self._session.document.evaluation.per_class if count else None
        self._session.adjust(
            "Splits", "evaluation", splits=count, by_group=choice == _BY_GROUP, per_class=per_class
        )

    def show_document(self, document: Document, own: bool, protocol: str) -> None:
        """`own` says that the dataset has a split of its own."""
        settings = document.evaluation
        count = settings.splits or (None if own and not settings.per_class else DEFAULT_SPLITS)
        random = {n: f"{n} random" for n in sorted({1, DEFAULT_SPLITS, 5, 10, count or 1})}
        self.splits.show_value(
            _BY_GROUP if settings.by_group else count,
            {**({None: "The dataset's own"} if own else {}), **random, _BY_GROUP: "Leave out each group"},
        )
        sizes = {n: f"{n:,} a class" for n in sorted({5, 15, 30, 100, 300, settings.per_class or 5})}
        self.per_class.show_value(settings.per_class, {None: "Half", **sizes})
        self.per_class.setEnabled(bool(count) and not settings.by_group)
        self.study.show_value(settings.study)
        self.machine.show_value(settings.machine)
        self.features.show_document(document)
        self.source.show_value(document, label_source(document.inputs))
        self.source.setEnabled(settings.study in ("tilings", "fitness"))
        self.protocol.setText(protocol)
