"""Thumbnails, loaded only when they come into view."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPaintEvent

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.cards import CardGrid
from tileviz.render.picture import fitted, to_image
from tileviz.render.shapes import INK, faded, pen
from tileviz.render.style import Role, colour, font

_KEPT = 600
_PIXELS = 9_000  # For each device pixel ratio squared.


def _load(samples: list[Sample], pixels: int, progress: Progress) -> None:
    for sample in samples:
        progress.check()
        try:
            image = to_image(
                read_picture(sample, middle_frame(sample) if sample.interval else 0, pixels, progress)
            )
        except UserError:
            image = QImage()
        progress.partial(((sample.path, sample.interval), image))


class Thumbnails(CardGrid):
    padding = 2

    def __init__(self, context: Context) -> None:
        super().__init__("Pictures", QSize(104, 76), own_arrows=True)
        self._session = context.session
        self.samples: list[Sample] = []
        self._ids: list[str] = []
        self._place = Memo(lambda ids, name: ids.index(name) if name in ids else None)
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
        """A window opens its recording at its first frame."""
        name = sample.id.rpartition("#")[0] if sample.interval else sample.id
        self._session.look(sample=name, frame=sample.span[0], underlay="picture")

    def show_samples(self, samples: Sequence[Sample], document: Document) -> None:
        self.samples = samples = list({sample.id: sample for sample in samples}.values())
        here = (document.sample.path, document.frame)
        self.show_cards(
            len(samples), next((n for n, s in enumerate(samples) if (s.path, s.span[0]) == here), None)
        )

    def show_document(self, document: Document, ratings: Mapping[str, float] | None) -> None:
        """With `ratings`, held-out pictures come first, from the lowest IoU up."""
        only = document.only_class
        if (document.dataset, only, ratings) != self._source:
            self._source = document.dataset, only, ratings
            self._ratings = ratings or {}
            self.samples = [
                sample for sample in document.dataset.samples if only is None or only in sample.all_classes
            ]
            if ratings:
                self.samples.sort(key=lambda s: (s.id not in ratings, not s.held_out, ratings.get(s.id, 0)))
            before, self._ids = self._ids, [sample.id for sample in self.samples]
            if before != self._ids:  # The selection is by position, which now means other pictures.
                self.show_cards(0)
        self.show_cards(len(self.samples), self._place(self._ids, document.sample.id))

    def selected(self) -> list[Sample]:
        """The selected samples, or else the one on show."""
        numbers = sorted(
            number for index in self.selectedIndexes() if (number := self.slots.number(index)) is not None
        )
        return [self.samples[number] for number in numbers] or [self._session.document.sample]

    def is_marked(self, number: int) -> bool:
        selection = self.selectionModel()
        return selection is not None and selection.isSelected(self.index_of(number))

    def describe(self, number: int) -> str:
        sample = self.samples[number]
        return f"{sample.id}\n{', '.join(sample.all_classes) or 'No label'}"

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        sample = self.samples[number]
        frame = fitted(sample.width / sample.height, rect)
        image = self._images.get((sample.path, sample.interval))
        if image is None or image.isNull():
            painter.fillRect(frame, colour(Role.AlternateBase))
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(frame, image)
        painter.setPen(pen("white", 1))
        for place, name in enumerate(sample.all_classes[:5]):
            painter.setBrush(QColor(self._session.document.colours.get(name, "grey")))
            painter.drawEllipse(QRectF(frame.left() + 3 + 10 * place, frame.bottom() - 11, 8, 8))
        unreadable = image is not None and image.isNull()
        note = "unreadable" if unreadable else "video" if sample.frames else "held out" * sample.held_out
        if sample.id in self._ratings:
            note = f"{note} {self._ratings[sample.id]:.2f}".strip()
        if note:
            painter.setFont(font(10))
            badge = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(note) + 8, 14)
            badge.moveTopRight(frame.topRight())
            painter.fillRect(badge, faded(INK, 0.6))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, note)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        in_view = [self.samples[number] for number in self.in_view()]
        if missing := [sample for sample in in_view if (sample.path, sample.interval) not in self._images]:
            pixels = round(_PIXELS * self.devicePixelRatioF() ** 2)
            self._loader.request(_load, missing, pixels, key=[(s.path, s.interval) for s in in_view])

    def _loaded(self) -> None:
        if self._loader.value:
            name, self._images[name] = self._loader.value
            if len(self._images) > _KEPT:
                self._images.popitem(last=False)
        elif not self._loader.error:
            self._loader.clear()
        self.show_cards(self.slots.count, self.current)
