"""The controls of the Decompose workspace."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PyQt6.QtWidgets import QCheckBox, QToolButton

from tileviz.engine.analysis.heatmaps.learning import Model
from tileviz.engine.decomposition.methods import METHODS, WITHOUT_COVERAGE
from tileviz.engine.decomposition.training import ROUNDS
from tileviz.engine.project.document import Document
from tileviz.engine.settings import CLASSIFIERS, PRESETS, Recipe
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, Slider, action_button, plain_label
from tileviz.gui.widgets.panels import ControlPanel, Row
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.shared_controls import FeatureControls, SourceSwitch, opacity_slider

_SWITCHES = {
    "shade": (
        "Shade by score",
        "Weights are mostly 0 or 1. This shows how sure the classifier is within them.",
    ),
    "smooth": ("Smooth shading", "Blend the cells and round their outlines. The weights stay the same."),
    "boxes": ("Show the true boxes", "The picture's own boxes, dotted. The cards below give their IoU."),
    "worst_first": (
        "Sort pictures by IoU",
        "Decompose every picture that has boxes, and list the worst first.",
    ),
}
_SUPERVISION = {
    None: "All the labels",
    10: "10 boxes a class",
    3: "3 boxes a class",
    0: "Picture labels, refined",
}


class DecomposeControls(ControlPanel):
    """`selected_tiling` gives the tiling that is selected in the other workspace."""

    def __init__(self, context: Context, selected_tiling: Callable[[], Tiling | None]) -> None:
        super().__init__()
        session = self._session = context.session
        self._selected_tiling = selected_tiling
        self.features = FeatureControls(session)
        self.source = SourceSwitch(session, "heatmap", classes=None)
        self.classes = Choice("Classes", "Which classes to look for. Tick them in the list on the left.")
        tip = "γ: what neighbouring cells pay for having different weights. More gives fewer, rounder areas."
        self.gamma = Slider("Smoothness", tip, 0, 1, 0.01, "γ = {:.2f}".format)
        tip = "P: the least share of the picture that must go to some class."
        self.coverage = Slider("Coverage", tip, 0, 1, 0.01, "{:.0%}".format)
        self.grid = Slider(
            "Grid", "How many cells the picture is cut into.", 4, 48, 1, "{0:.0f}×{0:.0f}".format
        )
        tip = "Smooth the scores over this much time while the video plays, and in exported videos."
        self.steadiness = Slider(
            "Steadiness", tip, 0, 2, 0.05, lambda seconds: f"{seconds:.2f} s" if seconds else "Off"
        )
        self._sliders = {name: getattr(self, name) for name in ("gamma", "coverage", "grid", "steadiness")}
        for field, slider in self._sliders.items():
            slider.moved.connect(partial(self._move, field))
            slider.released.connect(session.end_gesture)
        self.opacity = opacity_slider(session)
        self.round = Slider("Round", "Weak learning, round by round.", 0, ROUNDS, 1, "{:.0f}".format)
        self.round.moved.connect(lambda number: session.look_in("decompose", round=int(number)))
        self.quality = plain_label(wrap=True, quiet=True)
        self.switches = {field: QCheckBox(title) for field, (title, _) in _SWITCHES.items()}
        for field, box in self.switches.items():
            box.setToolTip(tooltip(_SWITCHES[field][1]))
            box.clicked.connect(lambda on, field=field: session.look_in("decompose", **{field: on}))

        self.method = Choice(
            "Method", "How scores become weights. “Methods” below shows them side by side.", METHODS
        )
        self.method.chosen.connect(lambda method: session.adjust("Method", "heatmap", method=method))
        self.cells = Choice(
            "Cells", "Decompose over squares, or over the mask or tiling that is chosen in Tilings."
        )
        self.cells.chosen.connect(lambda tiling: session.adjust("Cells", "heatmap", tiling=tiling))
        self.classifier = Choice("Classifier", "What gives each cell its scores.", CLASSIFIERS)
        self.classifier.chosen.connect(
            lambda name: self._set_recipe("Classifier", classifier=name, raw=False)
        )
        tip = f"With less than all, the other pictures are decomposed and learned from, for {ROUNDS} rounds."
        self.supervision = Choice("Supervision", tip)
        self.supervision.chosen.connect(lambda boxes: self._set_recipe("Supervision", boxes=boxes))
        self.context = Choice(
            "Residual", "The words that no class takes can be added to one class, as its context."
        )
        self.context.chosen.connect(lambda name: session.adjust("Context", "heatmap", context=name))
        self.presets = {name: QToolButton() for name in PRESETS}
        for name, button in self.presets.items():
            button.setText(name.capitalize())
            button.clicked.connect(partial(self._use_preset, name))
        self.presets["paper"].setToolTip(
            tooltip("4,000 SIFT words at step 5, SVMs with unscaled scores, γ 0.7, coverage 50%.")
        )
        choices = (self.method, self.cells, self.classifier, self.supervision, self.context)
        tools = action_button(context.actions["brush"])
        self.lay_out(
            [
                self.features.main,
                self.source,
                Row("Find", self.classes),
                *self._sliders.values(),
                self.round,
                tools,
                self.quality,
            ],
            [
                self.opacity,
                *self.switches.values(),
                *(Row(choice.accessibleName(), choice) for choice in choices),
                *self.features.advanced,
                Row("Preset", *self.presets.values()),
            ],
        )

    @property
    def moving(self) -> bool:
        return any(slider.held for slider in self._sliders.values())

    def _move(self, field: str, value: float) -> None:
        name = self._sliders[field].groove.accessibleName()
        self._session.adjust(
            name, "heatmap", continuing=True, **{field: int(value) if field == "grid" else value}
        )

    def _set_recipe(self, name: str, **changes: Any) -> None:
        recipe: Recipe = replace(self._session.document.heatmap.recipe, **changes)
        self._session.adjust(name, "heatmap", recipe=recipe)
        self._session.look_in("decompose", round=None)

    def _use_preset(self, name: str) -> None:
        document, (features, heatmap) = self._session.document, PRESETS[name]
        heatmap = replace(heatmap, labels=document.heatmap.labels, classes=document.heatmap.classes)
        self._session.edit("Preset", replace(document, features=features, heatmap=heatmap))

    def show_document(self, document: Document, model: Model | None, quality: str) -> None:
        settings, known = document.heatmap, document.known_classes
        source = document.dataset.source(settings.labels)
        self.features.show_document(document)
        self.source.show_value(document, source)
        own = "This picture's classes" if document.sample.classes(source) else "Suggested classes"
        choices: dict[tuple[str, ...] | None, str] = {None: own, tuple(known): "All classes"}
        self.classes.show_value(
            settings.classes,
            choices | {settings.classes: choices.get(settings.classes, "The ticked classes")},
        )
        for field, slider in self._sliders.items():
            slider.show_value(getattr(settings, field))
        self.coverage.setEnabled(settings.method not in WITHOUT_COVERAGE)
        self.steadiness.setVisible(document.sample.frames is not None)
        self.gamma.setEnabled(settings.method != "voting")
        self.grid.setEnabled(settings.tiling is None)
        self.opacity.show_value(document.view.opacity)
        self.round.setVisible(settings.recipe.boxes is not None)
        self.round.show_value(len(model.rounds) - 1 if model else 0)
        self.quality.setText(quality)
        for field, box in self.switches.items():
            box.setChecked(getattr(document.view.decompose, field))
        self.switches["worst_first"].setEnabled(source == "boxes" and bool(known))
        self.method.show_value(settings.method)
        self.cells.show_value(settings.tiling, self._cell_choices(document))
        self.classifier.show_value(settings.recipe.classifier)
        levels = {boxes: title for boxes, title in _SUPERVISION.items() if source == "boxes" or not boxes}
        boxes = settings.recipe.boxes
        self.supervision.show_value(boxes, levels | {boxes: levels.get(boxes, f"{boxes} boxes a class")})
        self.context.show_value(
            settings.context, {None: "On its own", **{name: f"Add to {name}" for name in known}}
        )

    def _cell_choices(self, document: Document) -> dict[Tiling | None, str]:
        mask = parse_mask(document.tiling.mask)
        choices: dict[Tiling | None, str] = {
            None: "Square grid",
            Tiling(mask.name, tuple(range(len(mask)))): f"The mask, {mask.title}",
        }
        choices.setdefault(self._selected_tiling(), "The selected tiling")
        choices.setdefault(document.heatmap.tiling, "An earlier tiling")
        return choices
