"""The controls of the classifier's page, which take the place of the audit's own."""

from collections.abc import Sequence
from typing import NamedTuple

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QCheckBox, QListWidgetItem, QWidget

from tileviz.engine.analysis.explain.network import Network
from tileviz.engine.analysis.explain.preprocessing import PRESETS, Scaling
from tileviz.engine.wording import listed
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.controls import Choice, Slider, action_button
from tileviz.gui.widgets.note import Note
from tileviz.gui.widgets.panels import Row, column
from tileviz.gui.widgets.theme import icon, tooltip
from tileviz.gui.workspaces.audit.classifier.choosing import Choosing
from tileviz.gui.workspaces.audit.sentence_list import SentenceList

_PLACES = {"own": "Its own cells", "mask": "The mask's tiles", "tiling": "The selected tiling"}
_METHODS = {False: "Exact, if it can be", True: "Occlusion"}
#: The values of the entries that ask a question, and of the one that shows the answer.
_ASK = "ask"
_CURRENT = "current"
_RESET = "reset"


class Entry(NamedTuple):
    """A row of the list: what it shows, and its `name`, unless it is only a note."""

    name: str | None
    icon: str
    text: str


class ClassifierControls:
    """The `main` and `advanced` controls of the page. The list of `entries` chooses what the stage shows."""

    def __init__(self, context: Context, choosing: Choosing) -> None:
        self._choosing = choosing
        self._listed: Sequence[Entry] = ()
        self.accuracy = Note(lines=3)
        self.entries = SentenceList("What to show")
        self.open = action_button(context.actions["open_classifier"])
        self.classes = Choice("Classes", "The model's classes, in the order of its outputs.")
        self.classes.chosen.connect(self._choose_classes)
        self.pixels = Choice("Pixels", "How the pixels were scaled when the model was trained.")
        self.pixels.chosen.connect(self._choose_scaling)
        self.bgr = QCheckBox("BGR")
        self.bgr.setToolTip(tooltip("The model takes blue first, as OpenCV reads pictures."))
        self.bgr.clicked.connect(lambda bgr: choosing.change(bgr=bgr))
        self.size = Choice("Size", "The size that the whole picture is stretched to.")
        self.size.chosen.connect(self._choose_size)
        self.places = Choice(
            "Places", "What a score is shared among. The mask and tiling are those of Tilings."
        )
        self.method = Choice("Method", "Occlusion hides each place in turn, and suits any model.", _METHODS)
        self.method.chosen.connect(lambda occlusion: choosing.change(occlusion=occlusion))
        self.smoothness = Slider(
            "Smoothness", "γ: how much neighbouring places are made to agree.", 0, 0.5, 0.01, "{:.2f}".format
        )
        self._settings: list[QWidget] = [Row("Classes", self.classes), Row("Pixels", self.pixels)]
        self.main = column(self.accuracy, self.entries, self.open, *self._settings, growing=self.entries)
        self._rare = column(
            self.bgr,
            Row("Size", self.size),
            Row("Places", self.places),
            Row("Method", self.method),
            self.smoothness,
            stretch=False,
        )
        self.advanced = Row(self._rare)

    def _choose_classes(self, value: str) -> None:
        if value == _ASK:
            self._choosing.ask_for_names()
        elif value == _RESET:
            self._choosing.change(names=())

    def _choose_size(self, value: str) -> None:
        if value == _ASK:
            self._choosing.ask_for_size()

    def _choose_scaling(self, value: Scaling | str) -> None:
        if isinstance(value, Scaling):
            self._choosing.change(scaling=value)
        else:
            self._choosing.ask_for_scaling()

    def show_entries(self, entries: Sequence[Entry], current: str | None) -> None:
        with QSignalBlocker(self.entries):
            if entries != self._listed:
                self._listed = entries
                self.entries.clear()
                for entry in entries:
                    item = QListWidgetItem(icon(entry.icon), entry.text)
                    if entry.name is None:
                        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                    self.entries.addItem(item)
            names = [entry.name for entry in entries]
            self.entries.setCurrentRow(names.index(current) if current in names else 0)

    def name_at(self, row: int) -> str | None:
        return self._listed[row].name

    def show_network(self, network: Network | None, accuracy: str, places: str, gamma: float) -> None:
        chosen = self._choosing.chosen
        self.accuracy.setText(accuracy)
        self.smoothness.show_value(gamma)
        for widget in (*self._settings, self._rare):
            widget.setVisible(chosen is not None)
        if not (network and chosen) or self._choosing.job.running:
            return  # A choice that is being tried stays on show.
        names = {_CURRENT: listed(network.names, most=3), _ASK: "From a file…"}
        self.classes.show_value(_CURRENT, names | ({_RESET: "As at first"} if chosen.settings.names else {}))
        own = network.preprocessing
        scalings = {scaling: scaling.title for scaling in (*PRESETS.values(), own.scaling)}
        self.pixels.show_value(own.scaling, {**scalings, _ASK: "Mean and std…"})
        self.bgr.setChecked(own.bgr)
        self.bgr.setEnabled(not own.grey)
        self.size.show_value(_CURRENT, {_CURRENT: f"{own.size.width}×{own.size.height}", _ASK: "Another…"})
        self.size.setEnabled(not (network.classifier.height and network.classifier.width))
        self.places.show_value(places, _PLACES if network.grid else _PLACES | {"own": "A 6×6 grid"})
        self.method.show_value(chosen.settings.occlusion)
