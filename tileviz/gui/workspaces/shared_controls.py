"""Controls that several workspaces have: the features, the labels and the opacity."""

from typing import Any

from PyQt6.QtWidgets import QFileDialog, QToolButton

from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.dataset.windows import PAPER_WINDOW
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.project.document import Document
from tileviz.engine.settings import CODINGS, DEFAULT_MODEL, DETAILS, FEATURE_KINDS
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice, Slider
from tileviz.gui.widgets.dialogs import choose
from tileviz.gui.widgets.panels import Row
from tileviz.gui.widgets.theme import tooltip

_VOCABULARY_SIZES = (64, 256, 1024, 2048, 4000)


class FeatureControls:
    """These choose the features. `main` goes among a workspace's few controls, and `advanced` below."""

    def __init__(self, session: Session) -> None:
        self._session = session
        tip = (
            "What describes each patch. Four scales of SIFT take twice as long, and classify a little "
            "better. DINOv2 is a neural network: about 8 times slower, and far better on photographs."
        )
        self.kind = Choice("Features", tip, FEATURE_KINDS)
        self.kind.chosen.connect(self._set_kind)
        self.words = Choice("Words", "|V|: the size of the vocabulary. Changing it extracts features again.")
        self.words.chosen.connect(lambda words: session.adjust("Words", "features", words=words))
        self.coding = Choice(
            "Coding", "Whether a patch counts for its nearest word, or is shared among several.", CODINGS
        )
        self.coding.chosen.connect(lambda coding: session.adjust("Coding", "features", coding=coding))
        self.window = Choice("Windows", "How recordings are cut into the stretches that are learned from.")
        self.window.chosen.connect(lambda frames: session.adjust("Windows", "features", window=frames))
        self._window_row = Row("Windows", self.window)
        tip = (
            "The network looks at each picture in overlapping crops. More crops find smaller objects, "
            "and each takes as long as a whole picture."
        )
        self.detail = Choice("Detail", tip, DETAILS)
        self.detail.chosen.connect(lambda detail: session.adjust("Detail", "features", detail=detail))
        self._detail_row = Row("Detail", self.detail)
        self.model = QToolButton()
        self.model.setText("DINOv2 from a folder…")
        self.model.clicked.connect(self._choose_model)
        self.main = Row("Features", self.kind)
        self.advanced = [
            Row("Words", self.words),
            Row("Coding", self.coding),
            self._detail_row,
            self._window_row,
            self.model,
        ]

    def _set_kind(self, kind: str) -> None:
        """Choose a kind with its default network, which also leaves an old project's square grids behind."""
        self._session.adjust(
            "Features", "features", kind=kind, model=DEFAULT_MODEL, precision="auto", square=False
        )

    def _choose_model(self) -> None:
        choose(
            self.model,
            "Choose the folder with config.json and model.safetensors",
            QFileDialog.FileMode.Directory,
            lambda folder: self._session.adjust("Features", "features", kind="dinov2", model=str(folder)),
        )

    def show_document(self, document: Document) -> None:
        features = document.features
        self.kind.show_value(features.kind)
        self.words.show_value(
            features.words, {size: f"{size:,}" for size in sorted({*_VOCABULARY_SIZES, features.words})}
        )
        self.coding.show_value(features.coding)
        fixed = {size: f"{size} frames" for size in (PAPER_WINDOW, features.window) if size}
        self.window.show_value(features.window, {None: "Fit the events", **fixed})
        self._window_row.setVisible(document.sample.frames is not None)
        self.detail.show_value(features.detail)
        self._detail_row.setVisible(KINDS[features.kind].network)
        self.model.setToolTip(tooltip(f"The model is now {features.model}."))


class SourceSwitch(Row):
    """This chooses between picture labels and box labels, and shows only where there are both."""

    def __init__(self, session: Session, part: str, **resets: Any) -> None:
        """Edit the document's `part`. `resets` are its settings that mean nothing under the other labels."""
        choice = Choice("Labels", "Whether the classes are those of whole pictures or of places in them.")
        super().__init__("Learn from", choice)
        self.choice = choice
        self.choice.chosen.connect(lambda labels: session.adjust("Labels", part, labels=labels, **resets))

    def show_value(self, document: Document, source: LabelSource) -> None:
        places = "Outlines" if document.dataset.places_noun == "outlines" else "Box labels"
        self.choice.show_value(source, {"pictures": "Picture labels", "boxes": places})
        self.setVisible(all(document.dataset.counts.values()))


def opacity_slider(session: Session) -> Slider:
    slider = Slider("Opacity", "How strongly the overlay covers the picture.", 0, 1, 0.01, "{:.0%}".format)
    slider.moved.connect(lambda opacity: session.look(opacity=opacity))
    return slider
