"""The diagram of one region explained: a picture of a class, beside the words that tell that class apart."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter

from tileviz.engine.analysis.tilings.region_words import (
    PATCHES_A_WORD,
    TELLING_WORDS,
    RegionWords,
    TellingWord,
)
from tileviz.render.picture import Picture, fitted, to_image
from tileviz.render.regions import BORDER_COLOUR, fill_alpha, styled_regions
from tileviz.render.shapes import INK, faded, onto, paint_each, pen, stroke, to_path
from tileviz.render.style import Role, colour, font
from tileviz.render.tiling import paint_disc, paint_letters, paint_regions, paint_sightings

#: The colour of all other classes together.
REST_COLOUR = "#8c93a0"
#: The diagram is laid out in these units, and scaled to its room.
_BOARD = QRectF(0, 0, 900, 460)
_TITLE = QRectF(0, 0, 470, 30)
_PICTURE = QRectF(0, 36, 470, 366)
_SHARES_TITLE = QRectF(0, 408, 470, 22)
_SHARES = QRectF(0, 432, 470, 28)
_KEY = QRectF(494, 0, 406, 30)
_FIRST_ROW = QRectF(494, 36, 406, (460 - 36) / TELLING_WORDS)
_PATCH_PITCH = 58
_BARS_LEFT = PATCHES_A_WORD * _PATCH_PITCH + 8
#: The room that is kept for the number at a bar's end.
_NUMBER_WIDTH = 60
#: The regions that are not explained are dimmed by this much, and keep this share of their fill.
_DIMMING = 0.4
_FAINTER = 0.7
#: The bar of shares has smaller text where there are more regions than this.
_FEW_REGIONS = 4
#: A greater ratio says only that the rest hardly has the word.
_GREATEST_RATIO = 50


def times_text(ratio: float) -> str:
    if ratio > _GREATEST_RATIO:
        return f"over {_GREATEST_RATIO}×"
    return f"{ratio:.0f}×" if ratio >= 10 else f"{ratio:.1f}×"


def _percent(share: float) -> str:
    return np.format_float_positional(100 * share, precision=2, fractional=False, trim="-") + "%"


def whole_percents(shares: np.ndarray) -> list[int]:
    """Round shares to percentages that add up to 100, by rounding up those with the largest remainders."""
    percents, remainders = np.divmod(100 * shares, 1)
    percents[np.argsort(-remainders)[: 100 - int(percents.sum())]] += 1
    return percents.astype(int).tolist()


def _write(painter: QPainter, line: QRectF, text: str, size: int, *, bold: bool = False) -> float:
    """Write a line, cut to fit, and return where it ends."""
    painter.setFont(font(size, bold))
    painter.setPen(colour(Role.Text))
    metrics = QFontMetricsF(painter.font())
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
    return line.left() + metrics.horizontalAdvance(shown)


def _row(number: int) -> QRectF:
    return _FIRST_ROW.translated(0, number * _FIRST_ROW.height())


def _patch(number: int, place: int) -> QRectF:
    square = QRectF(_FIRST_ROW.left() + place * _PATCH_PITCH, 0, _PATCH_PITCH - 2, _PATCH_PITCH - 2)
    return square.translated(0, _row(number).center().y() - square.height() / 2)


def _to_board(painter: QPainter, rect: QRectF) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(rect.topLeft())
    painter.scale(rect.width() / _BOARD.width(), rect.height() / _BOARD.height())


def _on_board(x: float, y: float) -> QPointF:
    return onto(_BOARD).map(QPointF(x, y))


class WhyDiagram:
    """A story with a picture of its class, which can stand in the picture's place.

    `class_colour` is that of the story's class. Positions are in the diagram's unit square.
    """

    aspect = _BOARD.width() / _BOARD.height()

    def __init__(self, region_words: RegionWords, picture: Picture, class_colour: str) -> None:
        self.region_words = region_words
        self.picture = picture
        self._class_colour = class_colour
        self._regions = styled_regions(region_words.mask, region_words.membership)
        self._frame = fitted(picture.aspect, _PICTURE)

    def position_of(self, x: float, y: float) -> tuple[float, float]:
        """Return where a point of the picture's own unit square lies."""
        point = onto(self._frame).map(QPointF(x, y))
        return point.x() / _BOARD.width(), point.y() / _BOARD.height()

    def tile_at(self, x: float, y: float) -> int | None:
        """Return the tile at a position on the picture, or one of the region there on the bar of shares."""
        point = _on_board(x, y)
        if self._frame.contains(point):
            to_picture, _ = onto(self._frame).inverted()
            inside = to_picture.map(point)
            return self.region_words.mask.tile_at(inside.x(), inside.y())
        for region, part in enumerate(self._share_parts()):
            if part.contains(point):
                return self.region_words.membership.index(region)
        return None

    def patch_at(self, x: float, y: float) -> tuple[TellingWord, int] | None:
        """Return the word whose row is at a position, and the patch there, or else its first."""
        point = _on_board(x, y)
        for number, word in enumerate(self.region_words.telling):
            if _row(number).contains(point):
                place = int((point.x() - _FIRST_ROW.left()) // _PATCH_PITCH)
                return word, place if place < len(word.patches) else 0
        return None

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        painter.save()
        _to_board(painter, rect)
        region = self._regions[self.region_words.region]
        paint_disc(painter, region, QPointF(14, _TITLE.center().y()), 13)
        title = f"“{self.region_words.name}” in region {region.letter}"
        _write(painter, _TITLE.adjusted(36, 0, 0, 0), title, 20, bold=True)
        paint_each([self.picture.greyed.paint], painter, self._frame)
        self._paint_shares(painter)
        self._paint_key(painter)
        for number, word in enumerate(self.region_words.telling):
            self._paint_word(painter, number, word)
        if not self.region_words.telling:
            _write(painter, _row(0), "No word is commoner here than in the rest.", 16)
        painter.restore()

    def paint_tiling(self, opacity: float, places: np.ndarray, painter: QPainter, rect: QRectF) -> None:
        """Lay the tiling over the picture. The explained region stays clear, with dots at `places`."""
        _to_board(painter, rect)
        region_words = self.region_words
        chosen = self._regions[region_words.region]
        onto_frame = onto(self._frame)
        fills = []
        for region in self._regions:
            alpha = 0 if region is chosen else fill_alpha(opacity)
            painter.fillPath(onto_frame.map(to_path(region.shape)), faded(INK, min(alpha, _DIMMING)))
            fills.append(faded(region.colour, _FAINTER * alpha))
        paint_regions(
            region_words.mask, region_words.membership, fills, painter, self._frame, region_words.softness
        )
        stroke(painter, onto_frame.map(to_path(chosen.shape)), chosen.colour, 4)
        paint_sightings(places, self._class_colour, painter, self._frame)
        paint_letters([region for region in self._regions if region is not chosen], painter, self._frame)

    def paint_selection(self, word: TellingWord, painter: QPainter, rect: QRectF) -> None:
        """Frame a word's row."""
        _to_board(painter, rect)
        number = [telling.word for telling in self.region_words.telling].index(word.word)
        painter.setPen(pen(colour(Role.Highlight), 2.5))
        painter.drawRoundedRect(_row(number).adjusted(-6, 1, -1, -1), 6, 6)

    def _share_parts(self) -> list[QRectF]:
        widths = _SHARES.width() * self.region_words.shares
        lefts = _SHARES.left() + np.cumsum(widths) - widths
        return [
            QRectF(left, _SHARES.top(), width, _SHARES.height())
            for left, width in zip(lefts.tolist(), widths.tolist(), strict=True)
        ]

    def _paint_shares(self, painter: QPainter) -> None:
        """Paint a bar that the regions divide by how much of the class's difference each one holds."""
        _write(painter, _SHARES_TITLE, "Each region's part in how this class differs from the rest", 15)
        painter.setFont(font(15 if len(self._regions) <= _FEW_REGIONS else 12, bold=True))
        metrics = QFontMetricsF(painter.font())
        percents = whole_percents(self.region_words.shares)
        for region, percent, part in zip(self._regions, percents, self._share_parts(), strict=True):
            painter.setPen(pen(BORDER_COLOUR, 1))
            painter.setBrush(QColor(region.colour))
            painter.drawRect(part)
            labels = (f"{region.letter} {percent}%", region.letter)
            label = next((text for text in labels if metrics.horizontalAdvance(text) + 2 < part.width()), "")
            painter.setPen(QColor(region.ink))
            painter.drawText(part, Qt.AlignmentFlag.AlignCenter, label)

    def _paint_key(self, painter: QPainter) -> None:
        left = _write(painter, _KEY, "Share of its words:", 15)
        for name, code, room in (
            (self.region_words.name, self._class_colour, 130),
            ("the rest", REST_COLOUR, 70),
        ):
            painter.fillRect(QRectF(left + 12, _KEY.center().y() - 6, 14, 12), QColor(code))
            left = _write(painter, QRectF(left + 31, _KEY.top(), room, _KEY.height()), name, 15)

    def _paint_word(self, painter: QPainter, number: int, word: TellingWord) -> None:
        """Paint a word's patches, beside its share of the class's words and of the rest's."""
        for place, patch in enumerate(word.patches):
            painter.drawImage(_patch(number, place), to_image(patch))
            painter.setPen(pen(colour(Role.Mid), 1))  # A blank patch would otherwise be lost on the page.
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(_patch(number, place))
        region_words = self.region_words
        area = _row(number).adjusted(_BARS_LEFT, 5, 0, 0)
        ratio = f"{times_text(word.ratio)} as often"
        _write(painter, QRectF(area.left(), area.top(), area.width(), 22), ratio, 17, bold=True)
        greatest = max(region_words.own[telling.word] for telling in region_words.telling)
        top = area.top() + 26
        for shares, code in ((region_words.own, self._class_colour), (region_words.rest, REST_COLOUR)):
            share = float(shares[word.word])
            bar = QRectF(area.left(), top, max((area.width() - _NUMBER_WIDTH) * share / greatest, 1), 14)
            painter.fillRect(bar, QColor(code))
            _write(painter, QRectF(bar.right() + 5, top, _NUMBER_WIDTH, bar.height()), _percent(share), 14)
            top += 18
