"""Thumbnails, loaded only when they come into view, and the line above them that chooses which are listed."""

from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath

from PyQt6.QtCore import QPointF, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.io.names import folded
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.cards import CardGrid
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.lock import paint_lock
from tileviz.render.picture import fitted, to_image
from tileviz.render.shapes import INK, faded, pen
from tileviz.render.style import Role, colour, font

_CARD = QSize(104, 90)
_NAME_HEIGHT = 14
_KEPT = 600
_PIXELS = 9_000  # For each device pixel ratio squared.
_MOST_DOTS = 5
_LOCK_SIDE = 18


def _is_labelled(sample: Sample) -> bool:
    return bool(sample.labels or sample.events or sample.has_places)


_KINDS: dict[str, Callable[[Sample], bool]] = {
    "all": lambda sample: True,
    "unlabelled": lambda sample: not _is_labelled(sample),
    "labelled": _is_labelled,
    "painted": lambda sample: bool(sample.paint),
    "accepted": lambda sample: bool(sample.accepted),
}
_TIP = (
    "What is listed. “Found” lists those in which Decompose finds a class, "
    "and a click on a class above lists those that are labelled with it."
)


def filter_of(document: Document) -> tuple[object, ...]:
    """Return all that `filtered` reads of the view."""
    return document.only_class, document.only_found, document.view.only_kind, document.view.only_named


def filtered(document: Document, measures: Table | None) -> list[Sample]:
    """Return the samples that pass every filter. `measures` say where the classes are found."""
    samples = list(filter(_KINDS[document.view.only_kind], document.dataset.samples))
    if name := document.only_class:
        samples = [sample for sample in samples if name in sample.all_classes]
    if text := folded(document.view.only_named.strip()):
        samples = [sample for sample in samples if text in folded(sample.name)]
    if name := document.only_found:
        holding = measures.holding(name) if measures else set()
        samples = [sample for sample in samples if sample.origin in holding]
    return samples


class FilterBar(QWidget):
    """The bar has a box for a part of the pictures' names, and a choice of their kind."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name = QLineEdit()
        self.name.setAccessibleName("Filter by name")
        self.name.setPlaceholderText("Name")
        self.name.setClearButtonEnabled(True)
        self.name.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.name.textEdited.connect(lambda text: session.look(only_named=text))
        self.name.returnPressed.connect(self.name.clearFocus)
        self.kind = Choice("Filter by kind", _TIP)
        self.kind.chosen.connect(self._choose)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 3)
        layout.setSpacing(4)
        layout.addWidget(self.name, stretch=1)
        layout.addWidget(self.kind, stretch=1)

    def _choose(self, option: tuple[str, str | None]) -> None:
        kind, found = option
        self._session.look(only_kind=kind, only_found=found)

    def show_document(self, document: Document) -> None:
        view = document.view
        options: dict[tuple[str, str | None], str] = {(kind, None): kind.capitalize() for kind in _KINDS}
        if view.workspace == "decompose":
            options |= {("all", name): f"Found: {name}" for name in document.known_classes}
        self.kind.show_value((view.only_kind, document.only_found), options)
        if self.name.text() != view.only_named:
            self.name.setText(view.only_named)


def _key(sample: Sample) -> object:
    """Return what a thumbnail is kept under, which an edit of labels does not change."""
    return sample.origin, sample.interval


def _load(samples: list[Sample], pixels: int, progress: Progress) -> None:
    """Post each sample's key and thumbnail as a partial result. An unreadable one gets a null image."""
    for sample in samples:
        progress.check()
        frame = middle_frame(sample) if sample.interval else 0
        try:
            image = to_image(read_picture(sample, frame, pixels, progress))
        except UserError:
            image = QImage()
        progress.partial((_key(sample), image))


def _place_of(ids: list[str], sample_id: str) -> int | None:
    return ids.index(sample_id) if sample_id in ids else None


def _worst_first(samples: list[Sample], ratings: Mapping[str, float]) -> list[Sample]:
    """Put the rated samples first, the held-out ones among them before the rest, from the lowest IoU up."""
    return sorted(
        samples, key=lambda sample: (sample.id not in ratings, not sample.held_out, ratings.get(sample.id, 0))
    )


def _paint_badge(painter: QPainter, frame: QRectF, text: str) -> None:
    painter.setFont(font(10))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _CARD.width() - 16)
    badge = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, 14)
    badge.moveTopRight(frame.topRight())
    painter.fillRect(badge, faded(INK, 0.6))
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)


def _paint_name(painter: QPainter, line: QRectF, sample: Sample) -> None:
    """Write the file's name. A long one loses its middle, since names differ most at their ends."""
    painter.setFont(font(10))
    painter.setPen(colour(Role.Text))
    name = PurePosixPath(sample.file_id).name
    shown = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(line.width()))
    painter.drawText(line, Qt.AlignmentFlag.AlignCenter, shown)


class Thumbnails(CardGrid):
    """This grid shows samples, each with its name and a dot for each class. A click puts one on the stage."""

    padding = 2

    def __init__(self, context: Context, card: QSize = _CARD) -> None:
        super().__init__("Pictures", card, own_arrows=True)
        self._session = context.session
        self.samples: list[Sample] = []
        #: The picture labels that are written on the cards, and get no dot.
        self.groups: set[str] = set()
        self._ids: list[str] = []
        self._place = Memo(_place_of)
        self._source: object = None
        self._ratings: Mapping[str, float] = {}
        self._images: OrderedDict[object, QImage] = OrderedDict()
        self._loader: Job[tuple[object, QImage] | None] = Job(context.runner)
        self._loader.changed.disconnect()  # A thumbnail is no reason to refresh the whole window.
        self._loader.changed.connect(self._loaded)
        self._session.opened.connect(self._images.clear)
        self._session.opened.connect(self._loader.clear)
        self.setSelectionMode(CardGrid.SelectionMode.ExtendedSelection)
        self.picked.connect(lambda number: self.look_at(self.samples[number]))

    def look_at(self, sample: Sample) -> None:
        """Put a sample on the stage. A window of a recording opens that recording at its first frame."""
        sample_id = sample.id
        if sample.interval:
            sample_id, _, _ = sample.id.rpartition("#")
        first_frame, _ = sample.span
        self._session.show_view(self._session.document.view.on_picture(sample=sample_id, frame=first_frame))

    def show_samples(self, samples: Sequence[Sample], document: Document) -> None:
        """Show these samples, each once, and mark the one that begins at the frame on show."""
        self.samples = list({sample.id: sample for sample in samples}.values())
        current = None
        for number, sample in enumerate(self.samples):
            first_frame, _ = sample.span
            if sample.origin == document.sample.origin and first_frame == document.frame:
                current = number
                break
        self.show_cards(len(self.samples), current)

    def show_document(
        self, document: Document, ratings: Mapping[str, float] | None, measures: Table | None
    ) -> None:
        """Show the samples that pass the filters, the worst first if there are `ratings`."""
        source = (document.dataset, filter_of(document), ratings, measures)
        if source != self._source:
            self._source = source
            self._ratings = ratings or {}
            self._list_samples(filtered(document, measures))
        self.show_cards(len(self.samples), self._place(self._ids, document.sample.id))
        if document.is_visiting:
            self.clearSelection()

    def _list_samples(self, samples: list[Sample]) -> None:
        self.samples = samples
        if self._ratings:
            self.samples = _worst_first(self.samples, self._ratings)
        ids = [sample.id for sample in self.samples]
        if ids != self._ids:
            self._ids = ids
            self.show_cards(0)  # The selection is by position, which now means other pictures.

    def selected(self) -> list[Sample]:
        """Return the selected samples, or else the one on show."""
        slots = [self.slots.number(index) for index in self.selectedIndexes()]
        numbers = sorted(number for number in slots if number is not None)
        return [self.samples[number] for number in numbers] or [self._session.document.sample]

    def is_marked(self, number: int) -> bool:
        selection = self.selectionModel()
        return selection is not None and selection.isSelected(self.index_of(number))

    def describe(self, number: int) -> str:
        sample = self.samples[number]
        lock = "\nAccepted, and locked" if sample.accepted else ""
        return f"{sample.name}\n{', '.join(sample.all_classes) or 'No label'}{lock}"

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        sample = self.samples[number]
        _paint_name(painter, rect.adjusted(0, rect.height() - _NAME_HEIGHT, 0, 0), sample)
        frame = fitted(sample.width / sample.height, rect.adjusted(0, 0, 0, -_NAME_HEIGHT))
        image = self._images.get(_key(sample))
        if image is None or image.isNull():
            painter.fillRect(frame, colour(Role.AlternateBase))
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(frame, image)
        painter.setPen(pen("white", 1))
        dotted = [name for name in sample.all_classes if name not in self.groups]
        for place, name in enumerate(dotted[:_MOST_DOTS]):
            painter.setBrush(QColor(self._session.document.colours.get(name, "grey")))
            painter.drawEllipse(QRectF(frame.left() + 3 + 10 * place, frame.bottom() - 11, 8, 8))
        if text := self._badge_text(sample, image):
            _paint_badge(painter, frame, text)
        if sample.accepted:
            paint_lock(painter, frame.bottomRight() - QPointF(_LOCK_SIDE, _LOCK_SIDE), _LOCK_SIDE)

    def _badge_text(self, sample: Sample, image: QImage | None) -> str:
        words = [f"{sample.slice.number + 1}/{sample.slice.total}"] if sample.slice else []
        words += [name for name in sample.labels if name in self.groups][:1]
        if image is not None and image.isNull():
            words.append("unreadable")
        elif sample.frames:
            words.append("video")
        elif sample.held_out:
            words.append("held out")
        if sample.id in self._ratings:
            words.append(f"{self._ratings[sample.id]:.2f}")
        return " ".join(words)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        if self._source and not self.samples:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colour(Role.PlaceholderText))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Nothing passes the filter.")
        in_view = [self.samples[number] for number in self.in_view()]
        if missing := [sample for sample in in_view if _key(sample) not in self._images]:
            pixels = round(_PIXELS * self.devicePixelRatioF() ** 2)
            self._loader.request(_load, missing, pixels, key=[_key(sample) for sample in in_view])

    def _loaded(self) -> None:
        if self._loader.value:
            key, image = self._loader.value
            self._images[key] = image
            if len(self._images) > _KEPT:
                self._images.popitem(last=False)
        elif not self._loader.error:
            self._loader.clear()
        self.show_cards(self.slots.count, self.current)
