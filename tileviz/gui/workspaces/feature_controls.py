"""The controls that choose features. Tilings and heatmaps each have their own."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtWidgets import QFileDialog

from tileviz.engine.dataset.windows import PAPER_WINDOW
from tileviz.engine.features.backbones.models import PUBLISHED
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.project.defaults import with_heatmap_kind
from tileviz.engine.project.document import Document
from tileviz.engine.settings import CODINGS, DEFAULT_MODEL, DETAILS, FEATURE_KINDS, FeatureSettings
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, plain_label
from tileviz.gui.widgets.dialogs import choose
from tileviz.gui.widgets.panels import Row, column

_VOCABULARY_SIZES = (64, 256, 1024, 2048, 4000)


class _Browse(Enum):
    """The entries of the list of models that ask where one is."""

    FOLDER = "DINOv2 in a folder…"
    FILE = "Your own ONNX network…"


class FeatureControls:
    """These choose the features. `main` goes among a workspace's few controls, and `advanced` below."""

    def __init__(self, context: Context, of_heatmaps: Callable[[Document], bool]) -> None:
        """`of_heatmaps` says whether they now stand for the features of heatmaps, or for those of tilings."""
        self._session = context.session
        self._networks = context.networks
        self._of_heatmaps = of_heatmaps
        self._make_word_choices()
        self._make_network_choices()
        #: Says why DINOv2 is not in use yet.
        self.note = plain_label(wrap=True, quiet=True)
        self.main = column(Row("Features", self.kind), self.note, stretch=False)
        self.advanced = [
            self._detail_row,
            Row("Model", self.model),
            Row("Words", self.words),
            Row("Coding", self.coding),
            self._window_row,
        ]

    def _make_word_choices(self) -> None:
        tip = (
            "What describes each patch. Four scales of SIFT take twice as long, and classify a little "
            "better. DINOv2 is a neural network: several times slower, and far better on photographs. "
            "Tilings and Decompose each have their own features."
        )
        self.kind = Choice("Features", tip, FEATURE_KINDS)
        self.kind.chosen.connect(self._set_kind)
        self.words = Choice("Words", "|V|: the size of the vocabulary. Changing it extracts features again.")
        self.words.chosen.connect(lambda words: self._set("Words", words=words))
        tip = "Whether a patch counts for its nearest word, or is shared among several."
        self.coding = Choice("Coding", tip, CODINGS)
        self.coding.chosen.connect(lambda coding: self._set("Coding", coding=coding))
        self.window = Choice("Windows", "How recordings are cut into the stretches that are learned from.")
        self.window.chosen.connect(lambda frames: self._set("Windows", window=frames))
        self._window_row = Row("Windows", self.window)

    def _make_network_choices(self) -> None:
        tip = (
            "The network looks at each picture in overlapping crops. More crops find smaller objects, "
            "and each takes as long as a whole picture."
        )
        self.detail = Choice("Detail", tip, DETAILS)
        self.detail.chosen.connect(lambda detail: self._set("Detail", detail=detail))
        self._detail_row = Row("Detail", self.detail)
        tip = "The network that describes each patch. Base takes three times as long as small, and large ten."
        self.model = Choice("Model", tip)
        self.model.chosen.connect(self._choose_model)

    def _features(self, document: Document) -> FeatureSettings:
        return document.heatmap_inputs.features if self._of_heatmaps(document) else document.features

    def _set(self, edit_name: str, **changes: Any) -> None:
        document = self._session.document
        features = replace(self._features(document), **changes)
        edited = document.with_features(features, of_heatmaps=self._of_heatmaps(document))
        self._session.edit(edit_name, edited)

    def _set_kind(self, kind: str) -> None:
        features = self._features(self._session.document)
        if not KINDS[kind].network:
            self._networks.withdraw()
            self._use_kind(kind, features.model)
        elif kind != features.kind:
            has_own_model = features.model != DEFAULT_MODEL
            self._use_model(features.model if has_own_model else self._networks.default_model)

    def _use_kind(self, kind: str, model: str) -> None:
        document = self._session.document
        if self._of_heatmaps(document):
            self._session.edit("Features", with_heatmap_kind(document, kind, model))
        else:
            self._set("Features", kind=kind, model=model)

    def _choose_model(self, model: str | _Browse | None) -> None:
        self._session.redraw()  # The list shows the model in use until another is here.
        if model is _Browse.FOLDER:
            title = "Choose the folder with config.json and model.safetensors"
            choose(self.model, title, QFileDialog.FileMode.Directory, self._use_model)
        elif model is _Browse.FILE:
            title = "Choose a network that gives a feature map"
            choose(self.model, title, QFileDialog.FileMode.ExistingFile, self._use_model, "ONNX (*.onnx)")
        elif model:
            self._use_model(model)

    def _use_model(self, model: str | Path) -> None:
        self._networks.obtain(str(model), partial(self._use_kind, "dinov2", str(model)))

    def show_document(self, document: Document) -> None:
        features = self._features(document)
        self.kind.show_value(features.kind)
        sizes = sorted({*_VOCABULARY_SIZES, features.words})
        self.words.show_value(features.words, {size: f"{size:,}" for size in sizes})
        self.coding.show_value(features.coding)
        fixed = {size: f"{size} frames" for size in (PAPER_WINDOW, features.window) if size}
        self.window.show_value(features.window, {None: "Fit the events", **fixed})
        self._window_row.setVisible(document.sample.frames is not None)
        self._show_network(features)

    def _show_network(self, features: FeatureSettings) -> None:
        has_network = KINDS[features.kind].network
        self.detail.show_value(features.detail)
        self._detail_row.setVisible(has_network)

        in_use = features.model if has_network else None
        titles: dict[str | _Browse | None, str] = {} if has_network else {None: "None"}
        titles |= {model: published.title for model, published in PUBLISHED.items()}
        titles.setdefault(in_use, Path(features.model).name)
        self.model.show_value(in_use, titles | {entry: entry.value for entry in _Browse})

        self.note.setText("" if has_network else self._networks.note)
        self.note.setVisible(bool(self.note.text()))
