"""Diagrams of tilings: the four families of mask, and the winner beside the pyramid."""

from collections.abc import Mapping
from functools import partial

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tilings.estimates import PYRAMID_WEIGHTS
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.tiling.counting import Count
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import mask_name, parse_mask
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted
from tileviz.render.diagrams.board import GREY, HEIGHT, LEFT, RIGHT, WIDTH, line_below, paint_picture, write
from tileviz.render.picture import Picture
from tileviz.render.regions import USUAL_OPACITY
from tileviz.render.shapes import Overlay, faded, pen
from tileviz.render.style import Role, colour
from tileviz.render.tiling import paint_tiling

PYRAMID_REGIONS = sum(side**2 for side in PYRAMID_WEIGHTS)
_LEFT = 720
_ROW = 104


def tiling_overlay(mask: Mask, membership: tuple[int, ...] | None = None, softness: float = HARD) -> Overlay:
    """Return a tiling as the window draws it. Without a `membership`, each tile is a region."""
    membership = membership or tuple(range(len(mask)))
    return partial(paint_tiling, mask, membership, USUAL_OPACITY, softness=softness)


def paint_masks(counts: Mapping[Mask, Count], picture: Picture, painter: QPainter) -> None:
    for number, (mask, count) in enumerate(counts.items()):
        row, column = divmod(number, 2)
        room = QRectF(column * 610, row * 280, 380, 260)
        paint_picture(painter, room, picture.greyed, tiling_overlay(mask))
        line = QRectF(room.right() + 16, room.top() + 50, 200, 36)
        write(painter, line, mask.name.partition(":")[0].capitalize(), LEFT, size=28, bold=True)
        write(painter, line.translated(0, 36), counted(len(mask), "tile"), LEFT, size=24)
        write(painter, line.translated(0, 88), str(count), LEFT, size=28, bold=True)
        write(painter, line.translated(0, 124), "tilings", LEFT, size=24)


def paint_winner(result: TilingResult, best: Entry, picture: Picture, painter: QPainter) -> None:
    """Paint the best division beside the pyramid's levels, and the accuracy of each."""
    room = QRectF(0, 0, 450, HEIGHT - 40)
    frame = paint_picture(
        painter, room, picture.greyed, tiling_overlay(best.mask, best.membership, result.softness)
    )
    write(painter, line_below(frame, 8), "The best tiling", size=24, bold=True)
    for level, side in enumerate(PYRAMID_WEIGHTS):
        room = QRectF(470, level * 168, 220, 160)
        paint_picture(
            painter, room, picture.greyed, tiling_overlay(parse_mask(mask_name("rectangle", (side, side))))
        )
    write(painter, line_below(room, 8), "The pyramid", size=24, bold=True)
    _paint_accuracies(result, painter)


def _paint_accuracies(result: TilingResult, painter: QPainter) -> None:
    width = WIDTH - _LEFT
    write(
        painter, QRectF(_LEFT, 10, width, 30), "Estimated accuracy (95% interval)", LEFT, size=24, bold=True
    )
    found = result.accuracies
    if found is None:
        write(painter, QRectF(_LEFT, 60, width, 26), "There is no estimate.", LEFT)
        return
    rows = {
        "The whole frame": found.undivided,
        f"The pyramid, {PYRAMID_REGIONS} regions": found.pyramid,
        "A 4×4 grid, 16 regions": found.grids[4],
    }
    learned = f"The best, {result.gain.regions} regions"
    if result.best_accuracy and result.gain.regions > 1:
        rows[learned] = result.best_accuracy
    top = 70
    for title, estimate in rows.items():
        is_learned = title == learned
        line = QRectF(_LEFT, top, width, 28)
        write(painter, line, title, LEFT, bold=is_learned)
        write(painter, line, str(estimate), RIGHT, bold=True)
        track = QRectF(_LEFT, top + 34, width, 40)
        painter.fillRect(track, faded(GREY, 0.2))
        ink = colour(Role.Highlight) if is_learned else faded(GREY, 1)
        painter.fillRect(QRectF(_LEFT, track.top(), width * estimate.value / 100, track.height()), ink)
        guess = _LEFT + width * found.guessing / 100
        painter.setPen(pen(colour(Role.Text), 2))
        painter.drawLine(QPointF(guess, track.top()), QPointF(guess, track.bottom()))
        top += _ROW
    write(painter, QRectF(_LEFT, top, width, 26), f"The line marks guessing, at {found.guessing:.0f}%.", LEFT)
