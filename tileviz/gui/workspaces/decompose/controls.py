"""The controls of the Decompose workspace."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtWidgets import QCheckBox, QSizePolicy, QToolButton

from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.decomposition.methods import METHODS, WITHOUT_COVERAGE
from tileviz.engine.learning.learner import ROUNDS
from tileviz.engine.learning.training import Training
from tileviz.engine.project.defaults import with_preset
from tileviz.engine.project.document import Document
from tileviz.engine.settings import CANDIDATES, CLASSIFIERS, PRESETS, SCALES, SPLITTING
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import sentences
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.shared_jobs import learns_heatmaps
from tileviz.gui.widgets.controls import Choice, Slider, Switch, action_button
from tileviz.gui.widgets.panels import ControlPanel, Row, column
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.decompose.measure_controls import MeasureControls
from tileviz.gui.workspaces.decompose.measuring import MEASURE_PAGES, measures_labels
from tileviz.gui.workspaces.decompose.priors import ShareControls
from tileviz.gui.workspaces.decompose.quality import QualityPanel
from tileviz.gui.workspaces.feature_controls import FeatureControls
from tileviz.gui.workspaces.shared_controls import SourceSwitch, opacity_slider

#: For each switch of the view, its title and its tooltip.
_SWITCHES = {
    "boxes": (
        "Show the true places",
        "The picture's own boxes and outlines, dotted. The cards give their IoU.",
    ),
    "worst_first": (
        "Sort pictures by IoU",
        "Decompose every picture that has boxes or outlines, and list the worst first.",
    ),
}


def _seconds_or_off(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds else "Off"


def _strength_or_off(strength: float) -> str:
    return f"{strength:.2f}" if strength else "Off"


_CANDIDATES_TIP = (
    "Which classes the program is told that a picture may hold. With its own labels, "
    "a labelled picture is treated otherwise than an unlabelled one, so their shares cannot be compared."
)
_DISPLAYS = {
    "heatmap": ("Heatmap", "Each class's evidence in colour, under the linear program's weights (H)."),
    "weights": ("Weights", "The linear program's weights alone."),
    "outlines": ("Outlines", "Where each class is, over the picture in its own colours (H)."),
}
_SCALE_TIP = (
    "Fine evidence judges each pixel by filters, and suits small and thin things. "
    "Coarse evidence judges patches by the features below, and suits everyday objects."
)
_EDGES_TIP = (
    "Outlines, and the shares that are measured, follow the picture's edges and not the paper's cells."
)
_SUPERVISION = {
    None: "All the labels",
    10: "10 boxes a class",
    3: "3 boxes a class",
    0: "Picture labels, refined",
}


class DecomposeControls(ControlPanel):
    """This panel holds the heatmap's settings. `selected_tiling` gives the one that Tilings has selected."""

    def __init__(self, context: Context, selected_tiling: Callable[[], Tiling | None]) -> None:
        super().__init__()
        self._session = context.session
        self._networks = context.networks
        self._selected_tiling = selected_tiling
        self.features = FeatureControls(context, of_heatmaps=lambda document: True)
        self.source = SourceSwitch(self._session, "heatmap", classes=None)
        self.candidates = Choice("May hold", _CANDIDATES_TIP, CANDIDATES)
        self.candidates.chosen.connect(partial(self._set, "Candidates", "candidates"))
        self.scale = Choice("Evidence", _SCALE_TIP)
        self.scale.chosen.connect(lambda scale: self._set_recipe("Evidence", scale=scale))
        self.quality = QualityPanel()
        self.display = Switch({name: title for name, (title, _) in _DISPLAYS.items()})
        for name, button in self.display.buttons.items():
            button.setToolTip(tooltip(_DISPLAYS[name][1]))
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.display.chosen.connect(lambda display: self._session.look_in("decompose", display=display))
        self.edges = QCheckBox("Follow the picture's edges")
        self.edges.setToolTip(tooltip(_EDGES_TIP))
        self.edges.clicked.connect(self._set_outlined)
        self.shares = ShareControls(self._session)
        self.measure = MeasureControls(context)
        self.split = Choice("Split objects", "When objects that touch are counted apart.", SPLITTING)
        self.split.chosen.connect(partial(self._set, "Splitting", "split"))
        self._make_sliders()
        self._make_view_controls()
        self._make_method_choices()
        self._make_presets()

        self._evidence = Row("Evidence", self.scale)
        self._features = column(self.features.main, stretch=False)
        self._close_model = action_button(context.actions["close_model"])
        main = [
            self.display,
            self.gamma,
            self.coverage,
            self.steadiness,
            self.round,
            self._evidence,
            self._features,
            self.measure,
            action_button(context.actions["paint"]),
            self._close_model,
            self.quality,
        ]
        choices = (self.candidates, self.method, self.cells, self.classifier, self.supervision, self.residual)
        advanced = [
            self.source,
            self.opacity,
            self.edges,
            Row("Split objects", self.split),
            *self.switches.values(),
            self.grid,
            self.shares.widget,
            self.centre,
            *(Row(choice.accessibleName(), choice) for choice in choices),
            *self.features.advanced,
            Row("Preset", *self.presets.values()),
        ]
        self.lay_out(main, advanced)

    def _make_sliders(self) -> None:
        tip = "γ: what neighbouring cells pay for having different weights. More gives fewer, rounder areas."
        self.gamma = Slider("Smoothness", tip, 0, 1, 0.01, "{:.2f}".format)
        tip = "P: the least share of the picture that must go to some class."
        self.coverage = Slider("Coverage", tip, 0, 1, 0.01, "{:.0%}".format)
        tip = "How many cells the linear program's weights lie on."
        self.grid = Slider("Grid", tip, 4, 48, 1, "{0:.0f}×{0:.0f}".format)
        tip = "Smooth the scores over this much time while the video plays, and in exported videos."
        self.steadiness = Slider("Steadiness", tip, 0, 2, 0.05, _seconds_or_off)
        tip = "Favour the middle of the picture over its rim, for objects that are usually centred."
        self.centre = Slider("Pull to the centre", tip, 0, 3, 0.05, _strength_or_off)
        #: Each slider, under the name of the setting that it moves.
        self._sliders = {
            "gamma": self.gamma,
            "coverage": self.coverage,
            "grid": self.grid,
            "steadiness": self.steadiness,
            "centre": self.centre,
        }
        for field, slider in self._sliders.items():
            slider.moved.connect(partial(self._move, field))
            slider.released.connect(self._session.end_gesture)

    def _make_view_controls(self) -> None:
        self.opacity = opacity_slider(self._session)
        self.round = Slider("Round", "Weak learning, round by round.", 0, ROUNDS, 1, "{:.0f}".format)
        self.round.moved.connect(lambda number: self._session.look_in("decompose", round=int(number)))
        self.switches: dict[str, QCheckBox] = {}
        for field, (title, tip) in _SWITCHES.items():
            box = QCheckBox(title)
            box.setToolTip(tooltip(tip))
            box.clicked.connect(partial(self._switch, field))
            self.switches[field] = box

    def _make_method_choices(self) -> None:
        self.method = Choice(
            "Method", "How scores become weights. “Methods” below shows them side by side.", METHODS
        )
        self.method.chosen.connect(partial(self._set, "Method", "method"))
        self.cells = Choice(
            "Cells", "Decompose over squares, or over the mask or tiling that is chosen in Tilings."
        )
        self.cells.chosen.connect(partial(self._set, "Cells", "tiling"))
        self.classifier = Choice("Classifier", "What gives each cell its scores.", CLASSIFIERS)
        self.classifier.chosen.connect(
            lambda name: self._set_recipe("Classifier", classifier=name, raw=False)
        )
        tip = f"With less than all, the rest are decomposed and learned from, in up to {ROUNDS} rounds."
        self.supervision = Choice("Supervision", tip)
        self.supervision.chosen.connect(lambda boxes: self._set_recipe("Supervision", boxes=boxes))
        self.residual = Choice(
            "Residual", "The words that no class takes can be added to one class, as its context."
        )
        self.residual.chosen.connect(partial(self._set, "Context", "context"))

    def _make_presets(self) -> None:
        self.presets = {name: QToolButton() for name in PRESETS}
        for name, button in self.presets.items():
            button.setText(name.capitalize())
            button.clicked.connect(partial(self._use_preset, name))
        tip = "4,000 SIFT words at step 5, SVMs with unscaled scores, γ 0.7, coverage 50%."
        self.presets["paper"].setToolTip(tooltip(tip))

    def _set(self, edit_name: str, field: str, value: Any) -> None:
        self._session.adjust(edit_name, "heatmap", **{field: value})

    def _set_outlined(self, outlined: bool) -> None:
        if outlined:  # Outlines refine only the plain program on a grid.
            self._session.adjust("Outlines", "heatmap", outline=True, method="lp", tiling=None)
        else:
            self._session.adjust("Cells", "heatmap", outline=False)

    def _switch(self, field: str, on: bool) -> None:
        self._session.look_in("decompose", **{field: on})

    @property
    def moving(self) -> bool:
        return any(slider.held for slider in self._sliders.values())

    def _move(self, field: str, value: float) -> None:
        edit_name = self._sliders[field].groove.accessibleName()
        if field == "grid":
            value = int(value)
        self._session.adjust(edit_name, "heatmap", continuing=True, **{field: value})

    def _set_recipe(self, name: str, **changes: Any) -> None:
        recipe = self._session.document.heatmap.recipe.choosing(**changes)
        self._session.adjust(name, "heatmap", recipe=recipe)
        self._session.look_in("decompose", round=None)

    def _use_preset(self, name: str) -> None:
        self._session.edit("Preset", with_preset(self._session.document, name, self._networks.default_here))

    def show_document(self, document: Document, training: Training | None, is_applied: bool) -> None:
        source = document.dataset.source(document.heatmap.labels)
        self.features.show_document(document)
        self.source.show_value(document, source)
        self.candidates.show_value(document.heatmap.candidates)
        self._show_sliders(document)
        self._show_scale(document, source, training)
        self._show_view_controls(document, source, training)
        self._show_method_choices(document, source)
        self.measure.show_document(document, is_applied)
        self._show_measuring(document)

    def _show_measuring(self, document: Document) -> None:
        """Show the controls of measuring in the place of two others, and none that has no effect."""
        of_labels = measures_labels(document)
        is_measuring = of_labels or document.view.decompose.bottom_panel in MEASURE_PAGES
        self.split.show_value(document.heatmap.split)
        self.measure.setVisible(is_measuring)
        self.coverage.setVisible(not is_measuring)
        self._evidence.setVisible(learns_heatmaps(document))
        self._features.setVisible(learns_heatmaps(document) and not is_measuring)
        self._close_model.setVisible(bool(document.model))
        self.display.setEnabled(not of_labels)
        if of_labels:
            self.display.show_value("outlines")
            self.gamma.setEnabled(False)
        for choice in (self.classifier, self.supervision):
            choice.setEnabled(not document.model)

    def _show_scale(self, document: Document, source: LabelSource, training: Training | None) -> None:
        """Show the choice of evidence, and which kind the automatic one took."""
        titles = dict(SCALES)
        if training and training.recipe.scale == "auto":
            titles["auto"] = f"Automatic: {training.model.scale}"
        self.scale.show_value(document.heatmap.recipe.scale, titles)
        self.scale.setToolTip(
            tooltip(sentences(_SCALE_TIP, str(training.choice or "") if training else None))
        )
        self.scale.setEnabled(source == "boxes")

    def _show_sliders(self, document: Document) -> None:
        settings = document.heatmap
        for field, slider in self._sliders.items():
            slider.show_value(getattr(settings, field))
        self.coverage.setEnabled(settings.method not in WITHOUT_COVERAGE)
        self.gamma.setEnabled(settings.method != "voting")
        self.shares.widget.setEnabled(
            settings.method not in WITHOUT_COVERAGE and bool(document.known_classes)
        )
        self.shares.show_document(document)
        self.edges.setChecked(settings.outlined)
        self.grid.setEnabled(settings.tiling is None)
        self.steadiness.setVisible(document.sample.frames is not None)

    def _show_view_controls(self, document: Document, source: LabelSource, training: Training | None) -> None:
        self.opacity.show_value(document.view.opacity)
        self.round.setVisible(document.heatmap.recipe.boxes is not None)
        self.round.show_value(len(training.fits) - 1 if training else 0)
        for field, box in self.switches.items():
            box.setChecked(getattr(document.view.decompose, field))
        self.display.show_value(document.view.decompose.display)
        self.switches["worst_first"].setEnabled(source == "boxes" and bool(document.known_classes))

    def _show_method_choices(self, document: Document, source: LabelSource) -> None:
        settings = document.heatmap
        self.method.show_value(settings.method)
        self.cells.show_value(settings.tiling, self._cell_choices(document))
        self.classifier.show_value(settings.recipe.classifier)
        levels = {boxes: title for boxes, title in _SUPERVISION.items() if source == "boxes" or not boxes}
        levels.setdefault(settings.recipe.boxes, f"{settings.recipe.boxes} boxes a class")
        self.supervision.show_value(settings.recipe.boxes, levels)
        hosts = {name: f"Add to {name}" for name in document.known_classes}
        self.residual.show_value(settings.context, {None: "On its own", **hosts})

    def _cell_choices(self, document: Document) -> dict[Tiling | None, str]:
        mask = parse_mask(document.tiling.mask)
        choices: dict[Tiling | None, str] = {
            None: "Square grid",
            Tiling(mask.name, tuple(range(len(mask)))): f"The mask, {mask.title}",
        }
        choices.setdefault(self._selected_tiling(), "The selected tiling")
        choices.setdefault(document.heatmap.tiling, "An earlier tiling")
        return choices
