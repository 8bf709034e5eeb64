"""Diagrams of how a tiling is scored: one region's divergence, and the fitness of whole tilings."""

from collections.abc import Mapping

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QPainter

from tileviz.engine.analysis.tour import Scoring
from tileviz.engine.wording import counted
from tileviz.render.diagrams.board import (
    GREY,
    HEIGHT,
    LEFT,
    RIGHT,
    WIDTH,
    line_below,
    paint_bars,
    paint_picture,
    write,
    write_formula,
)
from tileviz.render.diagrams.tilings import tiling_overlay
from tileviz.render.picture import Picture, to_image
from tileviz.render.regions import styled_regions
from tileviz.render.shapes import INK, faded, onto, pen, stroke, to_path
from tileviz.render.style import Role, colour
from tileviz.render.tiling import paint_letters

_DIVERGENCE = "JS(p, q) = ½ KL(p ‖ m) + ½ KL(q ‖ m) = <b>{:.3f}</b>, &nbsp;where m = (p + q) / 2"
_FITNESS = "fitness = mean divergence − λ · regions"
#: So many words of each distribution are bars, and the patches of so many stand under the picture.
_BARS_A_SIDE = 16
_PATCHES = 5
_DECIMALS = 4
_PLOTS_LEFT = 510


def words_at_both_ends(own: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Return the words in which the class leads the rest most, and then those in which it trails most.

    A lead counts by both its size and its ratio, so neither rare words nor the commonest take every bar.
    """
    by_lead = np.argsort((rest - own) * np.abs(np.log(own / rest)), kind="stable")
    return np.delete(by_lead, np.s_[_BARS_A_SIDE:-_BARS_A_SIDE])


class ScoringDiagrams:
    """Each public method paints one diagram of the same tiling, over a picture of the explained class."""

    def __init__(self, scoring: Scoring, colours: Mapping[str, str]) -> None:
        self.scoring = scoring
        region = scoring.region
        self._picture = Picture(region.example_pixels)
        self._colour = colours.get(region.name, GREY)
        self._regions = styled_regions(region.mask, region.membership)
        self._patches = [to_image(word.patches[0]) for word in region.telling if word.patches][:_PATCHES]
        self._words = words_at_both_ends(region.own, region.rest)

    def divergence(self, painter: QPainter) -> None:
        region = self.scoring.region
        letter = self._regions[region.region].letter
        paint_picture(painter, QRectF(0, 0, 470, 314), self._picture, self._spotlight)
        for place, patch in enumerate(self._patches):
            painter.drawImage(QRectF(96 * place, 328, 86, 86), patch)
        write(painter, QRectF(0, 420, 470, 28), f"Words that “{region.name}” has more of in {letter}")

        sides = {
            f"p: “{region.name}” in region {letter}": (region.own[self._words], self._colour),
            f"q: the rest in region {letter}": (region.rest[self._words], GREY),
        }
        tallest = max(shares.max() for shares, _ in sides.values())
        for row, (title, (shares, code)) in enumerate(sides.items()):
            line = QRectF(_PLOTS_LEFT, 210 * row, WIDTH - _PLOTS_LEFT, 30)
            write(painter, line, title, LEFT, size=24, bold=True)
            plot = QRectF(line.left(), line.bottom() + 6, line.width(), 168)
            paint_bars(painter, plot, shares / tallest, [code] * len(shares))
        shown = f"{len(self._words)} of {len(region.own):,} words: p leads on the left, and q on the right"
        write(painter, line_below(plot, 6), shown)
        write_formula(
            painter, QRectF(0, HEIGHT - 64, WIDTH, 60), _DIVERGENCE.format(self.scoring.divergence), 32
        )

    def fitness(self, painter: QPainter) -> None:
        """Paint a few tilings, each above the sum that gives its fitness."""
        write_formula(painter, QRectF(0, 0, WIDTH, 56), _FITNESS, 38)
        region = self.scoring.region
        tilings = self.scoring.tilings
        fittest = max(tilings, key=lambda scored: scored.divergence - scored.price)
        pitch = WIDTH / len(tilings)
        for place, scored in enumerate(tilings):
            room = QRectF(pitch * (place + 0.5) - 185, 80, 370, 250)
            overlay = tiling_overlay(region.mask, scored.membership, region.softness)
            paint_picture(painter, room, self._picture.greyed, overlay)
            # Rounded first, so that the three lines add up.
            divergence, price = round(scored.divergence, _DECIMALS), round(scored.price, _DECIMALS)
            terms = {
                "Mean divergence": divergence,
                f"Price of {counted(scored.regions, 'region')}": -price,
                "Fitness": divergence - price,
            }
            for row, (name, value) in enumerate(terms.items()):
                line = QRectF(room.left() + 12, room.bottom() + 22 + 52 * row, room.width() - 24, 40)
                is_sum = row == len(terms) - 1
                write(painter, line, name, LEFT, size=24, bold=is_sum)
                write(painter, line, f"{value:.{_DECIMALS}f}".replace("-", "−"), RIGHT, size=24, bold=is_sum)
            if scored is fittest:
                painter.setPen(pen(colour(Role.Highlight), 3))
                painter.setBrush(faded(colour(Role.Highlight), 0.12))
                painter.drawRoundedRect(line.adjusted(-12, -4, 12, 4), 8, 8)

    def _spotlight(self, painter: QPainter, rect: QRectF) -> None:
        """Dim all but the explained region."""
        chosen = self._regions[self.scoring.region.region]
        for region in self._regions:
            if region is not chosen:
                painter.fillPath(onto(rect).map(to_path(region.shape)), faded(INK, 0.65))
        stroke(painter, onto(rect).map(to_path(chosen.shape)), chosen.colour, 4)
        paint_letters([chosen], painter, rect)
