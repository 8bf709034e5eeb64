"""The controls of the Tilings workspace."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QCheckBox, QDoubleSpinBox, QFileDialog, QMenu, QToolButton

from tileviz.engine.errors import UserError
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import set_mask
from tileviz.engine.tiling.drawing import PREFIX
from tileviz.engine.tiling.families import FAMILIES, mask_name, parse_mask, split_name
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, Slider, action_button, plain_label
from tileviz.gui.widgets.dialogs import choose
from tileviz.gui.widgets.panels import ControlPanel, Row
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.shared_controls import FeatureControls, SourceSwitch, opacity_slider
from tileviz.gui.workspaces.tilings.underlay import TITLES

#: The slider reaches this many times the default λ. It is squared, for fine steps at the low end.
_LAMBDA_REACH = 25
_OTHER_MASKS = (
    "rectangle:3x3",
    "rectangle:4x4",
    "diamond:3x3",
    "hexagon:1.5",
    "hexagon:2",
    "ellipse:4",
    "ellipse:8",
)


def _drawn_titles(document: Document) -> dict[str, str]:
    return {
        name: f"Drawn {place}, {len(parse_mask(name))} tiles"
        for place, name in enumerate(document.drawn_masks, 1)
    }


class TilingControls(ControlPanel):
    def __init__(self, context: Context) -> None:
        super().__init__()
        session = self._session = context.session
        self._lambda_scale = 1.0
        self.family = Choice("Mask", "The tiles that every tiling is made of.")
        self.family.chosen.connect(
            lambda name: self._set_mask(mask_name(name, FAMILIES[name].default) if name in FAMILIES else name)
        )
        self.sizes = [QDoubleSpinBox(), QDoubleSpinBox()]
        self._size_names = [plain_label(), plain_label()]
        self._size_rows = [Row(name, size) for name, size in zip(self._size_names, self.sizes, strict=True)]
        for size in self.sizes:
            size.setKeyboardTracking(False)
            size.valueChanged.connect(self._resize)
        self.features, self.source = FeatureControls(session), SourceSwitch(session, "tiling", target=None)
        self.count, self.warning = plain_label(wrap=True, quiet=True), plain_label(wrap=True, quiet=True)
        tip = "λ: what each region costs in fitness. More favours tilings with fewer regions."
        self.lam = Slider("Simplicity", tip, 0, 1, 0.005, str)
        self.lam.moved.connect(self._set_lambda)
        self.lam.released.connect(session.end_gesture)
        self.automatic = QToolButton()
        self.automatic.setText("Back to automatic")
        self.automatic.setToolTip(tooltip("Derive λ from the data again."))
        self.automatic.clicked.connect(lambda: session.adjust("Simplicity", "tiling", lam=None))
        self.opacity = opacity_slider(session)
        self.underlay = Choice(
            "Show", "What lies under the tiling. Summaries are of the class that is chosen on the left."
        )
        self.underlay.chosen.connect(lambda underlay: session.look(underlay=underlay))

        self.divergence = QCheckBox("Shade by divergence")
        self.divergence.setToolTip(tooltip("Colour each region by how much the classes differ within it."))
        self.divergence.clicked.connect(lambda on: session.look(divergence=on))
        self.target = Choice("Rank for", "Tell one class from the rest, or every class on average.")
        self.target.chosen.connect(lambda name: session.adjust("Class", "tiling", target=name))
        titles = {name: fitness.title for name, fitness in FITNESS.items()}
        self.fitness = Choice("Fitness", "How the regions' divergences add up to a tiling's fitness.", titles)
        self.fitness.chosen.connect(lambda name: session.adjust("Fitness", "tiling", fitness=name, lam=None))
        self.others = QMenu(self)
        self.others.aboutToShow.connect(self._fill_others)
        context.actions["other_masks"].setMenu(self.others)
        context.actions.bind(
            open_mask=lambda: choose(
                self, "Open a mask", QFileDialog.FileMode.ExistingFile, self._open_mask, "Masks (*.json)"
            )
        )
        self.buttons = {
            name: action_button(context.actions[name])
            for name in ("draw_mask", "edit_tiling", "keep_together", "other_masks", "star")
        }
        tools, more, keep = (Row(*list(self.buttons.values())[start : start + 2]) for start in (0, 2, 4))
        self.lay_out(
            [
                Row("Mask", self.family),
                *self._size_rows,
                self.count,
                tools,
                self.source,
                self.lam,
                self.automatic,
                Row("Show", self.underlay),
                keep,
                self.warning,
            ],
            [
                self.opacity,
                self.divergence,
                Row("Rank for", self.target),
                more,
                Row("Fitness", self.fitness),
                self.features.main,
                *self.features.advanced,
            ],
        )

    def show_document(
        self, document: Document, default_lambda: float | None, count: str, warning: str | None
    ) -> None:
        """`default_lambda` is None while there is no ranking."""
        settings = document.tiling
        view = document.view
        source = document.dataset.source(document.tiling.labels)
        self._show_mask(document)
        self.count.setText(count)
        self.warning.setText("⚠ Classes differ in aspect ratio, which may pass for layout.")
        self.warning.setToolTip(tooltip(warning or ""))
        self.warning.setVisible(bool(warning))
        self.source.show_value(document, source)
        self._lambda_scale = _LAMBDA_REACH * (default_lambda or 0.001)
        lam = (default_lambda or 0) if settings.lam is None else settings.lam
        text = f"λ = {lam:.2g}" + (" (auto)" if settings.lam is None else "")
        self.lam.show_value((lam / self._lambda_scale) ** 0.5, text="" if default_lambda is None else text)
        self.lam.setEnabled(default_lambda is not None)
        self.automatic.setVisible(settings.lam is not None)
        self.opacity.show_value(view.opacity)
        self.underlay.show_value(
            view.underlay,
            {name: t for name, t in TITLES.items() if name != "boxes" or document.dataset.counts["boxes"]},
        )
        self.divergence.setChecked(view.divergence)
        classes = {name: name for name in document.colours if name in document.dataset.counts[source]}
        self.target.show_value(
            settings.target if settings.target in classes else None, {None: "All classes", **classes}
        )
        self.fitness.show_value(document.inputs.fitness)
        self.features.show_document(document)

    def _show_mask(self, document: Document) -> None:
        mask = document.tiling.mask
        name, values = (mask, ()) if mask.startswith(PREFIX) else split_name(mask)
        self.family.show_value(
            name, {family: family.capitalize() for family in FAMILIES} | _drawn_titles(document)
        )
        for place, (row, size, label) in enumerate(
            zip(self._size_rows, self.sizes, self._size_names, strict=True)
        ):
            row.setVisible(place < len(values))
            # Setting it again would wipe what is being typed.
            if place < len(values) and (label.text(), size.value()) != (
                FAMILIES[name].parameters[place],
                values[place],
            ):
                family = FAMILIES[name]
                with QSignalBlocker(size):
                    size.setDecimals(0 if family.step == 1 else 1)
                    size.setRange(1, family.largest)
                    size.setSingleStep(family.step)
                    size.setValue(values[place])
                size.setAccessibleName(family.parameters[place])
                label.setText(family.parameters[place])

    def _fill_others(self) -> None:
        document = self._session.document
        chosen = document.tiling.others
        self.others.clear()
        for name, title in (
            {name: parse_mask(name).title for name in (*_OTHER_MASKS, *chosen)} | _drawn_titles(document)
        ).items():
            toggled = tuple(mask for mask in (*chosen, name) if (mask == name) != (mask in chosen))
            if name != document.tiling.mask and (
                action := self.others.addAction(
                    title, partial(self._session.adjust, "Other masks", "tiling", others=toggled)
                )
            ):
                action.setCheckable(True)
                action.setChecked(name in chosen)

    def _open_mask(self, path: Path) -> None:
        self._session.attempt("Open a mask", lambda document: set_mask(document, read_mask(str(path)).name))

    def _set_lambda(self, position: float) -> None:
        self._session.adjust(
            "Simplicity", "tiling", continuing=True, lam=float(f"{self._lambda_scale * position**2:.2g}")
        )

    def _resize(self) -> None:
        name, values = split_name(self._session.document.tiling.mask)
        step = FAMILIES[name].step
        self._set_mask(
            mask_name(name, tuple(round(size.value() / step) * step for size in self.sizes[: len(values)]))
        )

    def _set_mask(self, mask: str) -> None:
        try:
            self._session.edit("Mask", set_mask(self._session.document, mask))
        except UserError as error:
            self._session.look()  # Puts the boxes back.
            self.count.setText(str(error))
