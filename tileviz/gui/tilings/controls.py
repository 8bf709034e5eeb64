"""The controls of the Tilings workspace."""

from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QDoubleSpinBox, QToolButton

from tileviz.engine.errors import UserError
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.families import FAMILIES, mask_name, split_name
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.gui.feature_controls import FeatureControls
from tileviz.gui.session import Session
from tileviz.gui.theme import tooltip
from tileviz.gui.tilings.underlay import TITLES
from tileviz.gui.widgets.controls import Choice, ControlPanel, Row, Slider, action_button, plain_label
from tileviz.gui.workspace import SourceSwitch, opacity_slider

#: The slider reaches this many times the default λ. It is squared, for fine steps at the low end.
_LAMBDA_REACH = 16


class TilingControls(ControlPanel):
    def __init__(self, session: Session, star: QAction) -> None:
        super().__init__()
        self._session = session
        self._lambda_scale = 1.0
        families = {name: name.capitalize() for name in FAMILIES}
        self.family = Choice("Mask", "The tiles that every tiling is made of.", families)
        self.family.chosen.connect(lambda name: self._set_mask(mask_name(name, FAMILIES[name].default)))
        self.sizes = [QDoubleSpinBox(), QDoubleSpinBox()]
        self._size_names = [plain_label(), plain_label()]
        self._size_rows = [Row(name, size) for name, size in zip(self._size_names, self.sizes, strict=True)]
        for size in self.sizes:
            size.setKeyboardTracking(False)
            size.valueChanged.connect(self._resize)
        self.features = FeatureControls(session)
        self.count = plain_label(wrap=True, quiet=True)
        self.source = SourceSwitch(session, "tiling")
        tip = "λ: what each region costs in fitness. More favours tilings with fewer regions."
        self.lam = Slider("Simplicity", tip, 0, 1, 0.005, lambda lam: f"λ = {lam:.2g}")
        self.lam.moved.connect(self._set_lambda)
        self.lam.released.connect(session.end_gesture)
        self.automatic = QToolButton()
        self.automatic.setText("Back to automatic")
        self.automatic.setToolTip(tooltip("Derive λ from the data again."))
        self.automatic.clicked.connect(lambda: session.adjust("Simplicity", "tiling", lam=None))
        self.opacity = opacity_slider(session)
        tip = "What lies under the tiling. Means are of the class that is chosen on the left."
        self.underlay = Choice("Show", tip, TITLES)
        self.underlay.chosen.connect(lambda underlay: session.look(underlay=underlay))
        self.warning = plain_label(wrap=True, quiet=True)
        titles = {name: fitness.title for name, fitness in FITNESS.items()}
        self.fitness = Choice("Fitness", "How the regions' divergences add up to a tiling's fitness.", titles)
        self.fitness.chosen.connect(lambda name: session.adjust("Fitness", "tiling", fitness=name, lam=None))
        self.lay_out(
            [
                Row("Mask", self.family),
                *self._size_rows,
                self.count,
                self.source,
                self.lam,
                self.automatic,
                Row("Show", self.underlay),
                self.opacity,
                action_button(star),
                self.warning,
            ],
            [Row("Fitness", self.fitness), self.features.main, *self.features.advanced],
        )

    def show_document(self, document: Document, default_lambda: float | None, count: str) -> None:
        """`default_lambda` is None while there is no ranking."""
        settings = document.tiling
        name, values = split_name(settings.mask)
        family = FAMILIES[name]
        self.family.show_value(name)
        self._size_rows[1].setVisible(len(values) > 1)
        for size, label, title, value in zip(
            self.sizes, self._size_names, family.parameters, values, strict=False
        ):
            if (label.text(), size.value()) != (title, value):  # Otherwise it would wipe what is being typed.
                with QSignalBlocker(size):
                    size.setDecimals(0 if family.step == 1 else 1)
                    size.setRange(1, family.largest)
                    size.setSingleStep(family.step)
                    size.setValue(value)
                size.setAccessibleName(title)
                label.setText(title)
        self.count.setText(count)
        self.source.show_value(document, document.dataset.source(settings.labels))
        self._lambda_scale = _LAMBDA_REACH * (default_lambda or 0.001)
        lam = (default_lambda or 0) if settings.lam is None else settings.lam
        text = f"λ = {lam:.2g}" + (" (auto)" if settings.lam is None else "")
        self.lam.show_value((lam / self._lambda_scale) ** 0.5, text="" if default_lambda is None else text)
        self.lam.setEnabled(default_lambda is not None)
        self.automatic.setVisible(settings.lam is not None)
        self.opacity.show_value(document.view.opacity)
        self.underlay.show_value(document.view.underlay)
        self.features.show_document(document)
        self.fitness.show_value(settings.fitness)

    def _set_lambda(self, position: float) -> None:
        lam = float(f"{self._lambda_scale * position**2:.2g}")
        self._session.adjust("Simplicity", "tiling", continuing=True, lam=lam)

    def _resize(self) -> None:
        name, values = split_name(self._session.document.tiling.mask)
        step = FAMILIES[name].step
        self._set_mask(
            mask_name(name, tuple(round(size.value() / step) * step for size in self.sizes[: len(values)]))
        )

    def _set_mask(self, mask: str) -> None:
        document = self._session.document
        try:
            tiling = replace(document.tiling, mask=mask)
        except UserError as error:
            self._session.look()  # Puts the boxes back.
            self.count.setText(str(error))
            return
        self._session.edit(
            "Mask", replace(document, tiling=tiling, view=replace(document.view, tiling=None, regions=None))
        )
