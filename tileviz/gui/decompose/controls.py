"""The controls of the Decompose workspace."""

from functools import partial

from PyQt6.QtWidgets import QCheckBox

from tileviz.engine.project.document import Document
from tileviz.gui.session import Session
from tileviz.gui.theme import tooltip
from tileviz.gui.widgets.controls import Choice, ControlPanel, Row, Slider
from tileviz.gui.workspace import SourceSwitch, opacity_slider


class DecomposeControls(ControlPanel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.source = SourceSwitch(session, "heatmap", classes=None)
        options = {"own": "This picture's classes", "all": "All classes", "ticked": "The ticked classes"}
        self.classes = Choice(
            "Classes", "Which classes to look for. Tick them in the list on the left.", options
        )
        tip = "γ: what neighbouring cells pay for having different weights. More gives fewer, rounder areas."
        self.gamma = Slider("Smoothness", tip, 0, 1, 0.01, "γ = {:.2f}".format)
        tip = "P: the least share of the picture that must go to some class."
        self.coverage = Slider("Coverage", tip, 0, 1, 0.01, "{:.0%}".format)
        self.grid = Slider(
            "Grid", "How many cells the picture is cut into.", 4, 48, 1, "{0:.0f}×{0:.0f}".format
        )
        self._sliders = {"gamma": self.gamma, "coverage": self.coverage, "grid": self.grid}
        for field, slider in self._sliders.items():
            slider.moved.connect(partial(self._move, field))
            slider.released.connect(session.end_gesture)
        self.opacity = opacity_slider(session)
        self.shade = QCheckBox("Shade by score")
        self.shade.setToolTip(
            tooltip("Weights are mostly 0 or 1. This shows how sure the classifier is within them.")
        )
        self.shade.clicked.connect(lambda on: session.look(shade=on))
        self.boxes = QCheckBox("Show the true boxes")
        self.boxes.clicked.connect(lambda on: session.look(boxes=on))
        self.lay_out(
            [self.source, Row("Find", self.classes), self.gamma, self.coverage, self.grid, self.opacity],
            [self.shade, self.boxes],
        )

    def _move(self, field: str, value: float) -> None:
        name = self._sliders[field].groove.accessibleName()
        self._session.adjust(
            name, "heatmap", continuing=True, **{field: int(value) if field == "grid" else value}
        )

    def show_document(self, document: Document, classes: str) -> None:
        self.source.show_value(document, document.dataset.source(document.heatmap.labels))
        self.classes.show_value(classes)
        for field, slider in self._sliders.items():
            slider.show_value(getattr(document.heatmap, field))
        self.opacity.show_value(document.view.opacity)
        self.shade.setChecked(document.view.shade)
        self.boxes.setChecked(document.view.boxes)
