"""Thumbnails, loaded only when they come into view."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPaintEvent

from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.library.filter import filter_of, filtered
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.cards import CardGrid
from tileviz.render.picture import fitted, to_image
from tileviz.render.shapes import INK, faded, pen
from tileviz.render.style import Role, colour, font

_CARD = QSize(104, 90)
_NAME_HEIGHT = 14
_KEPT = 600
_PIXELS = 9_000  # For each device pixel ratio squared.
_MOST_DOTS = 5


def _key(sample: Sample) -> object:
    """Return what a thumbnail is kept under, which an edit of labels does not change."""
    return sample.path, sample.interval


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
    badge = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, 14)
    badge.moveTopRight(frame.topRight())
    painter.fillRect(badge, faded(INK, 0.6))
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)


def _paint_name(painter: QPainter, line: QRectF, sample: Sample) -> None:
    """Write the file's name. A long one loses its middle, since names differ most at their ends."""
    painter.setFont(font(10))
    painter.setPen(colour(Role.Text))
    name = PurePosixPath(sample.id).name
    shown = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(line.width()))
    painter.drawText(line, Qt.AlignmentFlag.AlignCenter, shown)


class Thumbnails(CardGrid):
    """This grid shows samples, each with its name and a dot for each class. A click puts one on the stage."""

    padding = 2

    def __init__(self, context: Context, card: QSize = _CARD) -> None:
        super().__init__("Pictures", card, own_arrows=True)
        self._session = context.session
        self.samples: list[Sample] = []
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
            if sample.path == document.sample.path and first_frame == document.frame:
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
        return f"{sample.id}\n{', '.join(sample.all_classes) or 'No label'}"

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
        for place, name in enumerate(sample.all_classes[:_MOST_DOTS]):
            painter.setBrush(QColor(self._session.document.colours.get(name, "grey")))
            painter.drawEllipse(QRectF(frame.left() + 3 + 10 * place, frame.bottom() - 11, 8, 8))
        if text := self._badge_text(sample, image):
            _paint_badge(painter, frame, text)

    def _badge_text(self, sample: Sample, image: QImage | None) -> str:
        words = []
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
