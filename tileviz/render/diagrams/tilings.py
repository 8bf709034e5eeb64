"""The diagram of why the best tiling wins: it over each class's mean image, beside the accuracies."""

from collections.abc import Mapping
from functools import partial

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.render.diagrams.board import GREY, HEIGHT, LEFT, RIGHT, WIDTH, write
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture, fitted
from tileviz.render.regions import USUAL_OPACITY
from tileviz.render.shapes import faded, pen
from tileviz.render.style import Role, colour
from tileviz.render.tiling import paint_tiling

_LEFT = 730
_ROW = 88


def paint_why_best(result: TilingResult, means: Mapping[str, Picture], painter: QPainter) -> None:
    best = result.leaders[0]
    overlay = partial(paint_tiling, best.mask, best.membership, USUAL_OPACITY, softness=result.softness)
    panels = [Panel(picture.greyed, overlay, f"Mean of “{name}”") for name, picture in means.items()]
    grid = Panels(panels, columns=min(len(panels), 2), text=0.055)
    grid.paint(painter, fitted(grid.aspect, QRectF(0, 0, _LEFT - 40, HEIGHT)))
    _paint_accuracies(result, painter)


def _paint_accuracies(result: TilingResult, painter: QPainter) -> None:
    width = WIDTH - _LEFT - 20
    write(
        painter, QRectF(_LEFT, 10, width, 30), "Estimated accuracy (95% interval)", LEFT, size=20, bold=True
    )
    found = result.accuracies
    if found is None:
        write(painter, QRectF(_LEFT, 60, width, 26), "There is no estimate.", LEFT)
        return
    rows = {"The whole frame": found.undivided, "A 2×2 grid": found.grids[2], "The pyramid": found.pyramid}
    learned = f"The best tiling, of {result.gain.regions} regions"
    if result.best_accuracy and result.gain.regions > 1:
        rows[learned] = result.best_accuracy
    top = 60
    for title, estimate in rows.items():
        is_learned = title == learned
        line = QRectF(_LEFT, top, width, 28)
        write(painter, line, title, LEFT, bold=is_learned)
        write(painter, line, str(estimate), RIGHT, bold=True)
        track = QRectF(_LEFT, top + 32, width, 32)
        painter.fillRect(track, faded(GREY, 0.2))
        ink = colour(Role.Highlight) if is_learned else faded(GREY, 1)
        painter.fillRect(QRectF(_LEFT, track.top(), width * estimate.value / 100, track.height()), ink)
        guess = _LEFT + width * found.guessing / 100
        painter.setPen(pen(colour(Role.Text), 2))
        painter.drawLine(QPointF(guess, track.top()), QPointF(guess, track.bottom()))
        top += _ROW
    write(painter, QRectF(_LEFT, top, width, 26), f"The line marks guessing, at {found.guessing:.0f}%.", LEFT)
