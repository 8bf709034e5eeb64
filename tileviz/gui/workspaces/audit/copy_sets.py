"""The pictures of a finding of copies, set by set."""

from collections.abc import Sequence

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QPainter

from tileviz.engine.dataset.model import Sample
from tileviz.engine.project.document import Document
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.cards import paint_line
from tileviz.render.shapes import faded
from tileviz.render.style import Role, colour, font

_CARD = QSize(116, 122)
_LINE_HEIGHT = 15
#: The band behind a set stops this far short of the next set and the next row.
_GAP = 3


class CopySets(Thumbnails):
    """This grid shows each set of copies side by side on one band, with each picture's split and labels."""

    padding = 4

    def __init__(self, context: Context) -> None:
        super().__init__(context, _CARD)
        self.setAccessibleName("The sets of copies")
        self.sets: Sequence[Sequence[Sample]] = ()
        self._set_of: dict[str, int] = {}
        self._keeps_first = False

    def show_sets(self, sets: Sequence[Sequence[Sample]], keeps_first: bool, document: Document) -> None:
        """Show these sets. With `keeps_first`, the first of each is marked as the one to keep."""
        if sets is not self.sets:
            self.sets = sets
            self._set_of = {sample.id: number for number, members in enumerate(sets) for sample in members}
        self._keeps_first = keeps_first
        self.show_samples([sample for members in sets for sample in members], document)

    def current_set(self) -> int | None:
        """Return the number of the set that holds the first selected picture, or else the one on show."""
        return self._set_of.get(self.selected()[0].id)

    def _is_kept(self, sample: Sample) -> bool:
        return self._keeps_first and sample is self.sets[self._set_of[sample.id]][0]

    def describe(self, number: int) -> str:
        sample = self.samples[number]
        kept = ", the one to keep" if self._is_kept(sample) else ""
        lines = [f"Set {self._set_of[sample.id] + 1}{kept}", super().describe(number), sample.split]
        return "\n".join(filter(None, lines))

    def paint_slot(self, painter: QPainter, slot: QRectF, number: int) -> None:
        sample = self.samples[number]
        members = self.sets[self._set_of[sample.id]]
        left = _GAP if sample is members[0] else 0
        right = _GAP if sample is members[-1] else 0
        painter.fillRect(slot.adjusted(left, _GAP / 2, -right, -_GAP / 2), faded(colour(Role.Text), 0.1))
        super().paint_slot(painter, slot, number)

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        sample = self.samples[number]
        set_number = self._set_of[sample.id]
        above = QRectF(rect.left() + _GAP, rect.top(), rect.width() - 2 * _GAP, _LINE_HEIGHT)
        if sample is self.sets[set_number][0]:
            kept = "keep" if self._is_kept(sample) else ""
            paint_line(painter, above, f"Set {set_number + 1}", kept, strong=True)
        super().paint_card(painter, rect.adjusted(0, _LINE_HEIGHT, 0, -_LINE_HEIGHT), number)

        below = above.translated(0, rect.height() - _LINE_HEIGHT)
        about = " · ".join(filter(None, [sample.split, ", ".join(sample.all_classes) or "no label"]))
        painter.setFont(font(10, bold=True))
        painter.setPen(colour(Role.Text))
        shown = painter.fontMetrics().elidedText(about, Qt.TextElideMode.ElideRight, int(below.width()))
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, shown)
