"""The bar that chooses channels and contrast, under the canvas while a deep picture is on show."""

import math
from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QAction, QColor, QIcon, QPixmap
from PyQt6.QtWidgets import QHBoxLayout, QMenu, QSlider, QToolButton, QWidget

from tileviz.engine.dataset.model import Sample
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.channel_view import Display
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import action_button, plain_label
from tileviz.gui.widgets.theme import tooltip

#: More channels than this are listed in a menu.
_MOST_BUTTONS = 6
#: The slider has this many steps to each doubling of the contrast, and these ends in doublings.
_STEPS = 8
_LEAST, _MOST = -2, 6
_LONGEST_NAME = 110


class ChannelBar(QWidget):
    """The bar has a switch for each channel, and a slider for the contrast of those that are shown."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self._view = context.shared.channels
        self._names: tuple[str, ...] = ()
        self.switches: list[QAction] = []
        self._buttons = QWidget()
        self.contrast = QSlider(Qt.Orientation.Horizontal)
        self.contrast.setAccessibleName("Contrast")
        self.contrast.setToolTip(tooltip("Brightens the channels that are shown. It changes no result."))
        self.contrast.setRange(_LEAST * _STEPS, _MOST * _STEPS)
        self.contrast.setMaximumWidth(160)
        self.contrast.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.contrast.valueChanged.connect(self._set_contrast)
        self._gain = plain_label(quiet=True)
        self._gain.setFixedWidth(self._gain.fontMetrics().horizontalAdvance("×0.25 "))
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self._buttons)
        self._layout.addStretch()
        self._layout.addWidget(plain_label("Contrast", quiet=True))
        self._layout.addWidget(self.contrast, stretch=1)
        self._layout.addWidget(self._gain)
        self.hide()

    @property
    def _display(self) -> Display:
        return self._view.display_of(self._session.document.sample)

    def _switch(self, number: int) -> None:
        """Show or hide a channel. Hiding the last one brings them all back."""
        display = self._display
        shown = tuple(sorted({*display.shown} ^ {number})) or tuple(range(len(display.gains)))
        self._view.choose(display._replace(shown=shown))
        self._session.redraw()

    def _set_contrast(self, position: int) -> None:
        display = self._display
        gain = 2 ** (position / _STEPS)
        gains = tuple(gain if number in display.shown else old for number, old in enumerate(display.gains))
        self._view.choose(display._replace(gains=gains))
        self._session.redraw()

    def show_sample(self, sample: Sample, wanted: bool) -> None:
        self.setVisible(wanted and bool(sample.channels))
        if not sample.channels:
            return
        if sample.channels != self._names:
            self._make_switches(sample.channels)
        display = self._display
        for number, switch in enumerate(self.switches):
            switch.setChecked(number in display.shown)
        gain = display.gains[display.shown[0]]
        self._gain.setText(f"×{gain:.2g}")
        with QSignalBlocker(self.contrast):
            self.contrast.setValue(round(math.log2(gain) * _STEPS))

    def _make_switches(self, names: tuple[str, ...]) -> None:
        self._names = names
        self._buttons.hide()
        self._buttons.deleteLater()
        self._buttons = QWidget()
        row = QHBoxLayout(self._buttons)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(2)
        self._layout.insertWidget(0, self._buttons)
        colours = Display.of_all(len(names)).colours
        self.switches = []
        for number, name in enumerate(names if len(names) > 1 else ()):
            short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
            swatch = QPixmap(10, 10)
            swatch.fill(QColor.fromRgbF(*(colours[number] / colours[number].max()).tolist()))
            switch = QAction(QIcon(swatch), short.replace("&", "&&"), self._buttons)
            switch.setToolTip(tooltip(f"Shows or hides {name}. Every channel counts, shown or not."))
            switch.setCheckable(True)
            switch.triggered.connect(partial(self._switch, number))
            self.switches.append(switch)
        if len(names) <= _MOST_BUTTONS:
            for switch in self.switches:
                row.addWidget(action_button(switch))
        else:
            row.addWidget(self._menu_button())

    def _menu_button(self) -> QToolButton:
        button = QToolButton()
        button.setText("Channels")
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(button)
        menu.addActions(self.switches)
        button.setMenu(menu)
        return button

    def decorate(self, scene: Scene, sample: Sample) -> Scene:
        """Add the stored values to what a scene says of the place under the pointer."""
        if not sample.channels or scene.picture:
            return scene

        def readout(x: float, y: float) -> str:
            own = scene.readout(x, y) if scene.readout else ""
            return "\n".join(filter(None, (own, self._view.values_at(sample, x, y))))

        return replace(scene, readout=readout)
