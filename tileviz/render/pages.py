"""Lay a figure's parts out as a slide, or as one column of a paper."""

from collections.abc import Callable
from typing import NamedTuple

from PyQt6.QtCore import QSizeF

from tileviz.render.blocks import Block, beside, stacked, text_block
from tileviz.render.figures import figure_content
from tileviz.render.style import on_paper

#: A part makes its block for a width and a height. The block is shrunk if it is larger.
Part = Callable[[float, float], Block]

_GAP = 10
#: The settings are written this much smaller than the caption.
_SMALL_PRINT = 0.75
#: On a slide, the picture takes this share of the width beside a panel. A panel alone is enlarged.
_PICTURE_SHARE = 0.54
_LONE_PANEL_SCALE = 1.4
#: In a column, a part is at most this many times as tall as it is wide.
_TALLEST_PART = 1.3


class Page(NamedTuple):
    """A size of figure, in units of which `dots_per_inch` make an inch. With no `height`, it is as needed.

    A PNG has `png_scale` pixels to the unit.
    """

    title: str
    width: int
    height: int | None
    margin: int
    text_size: int
    dots_per_inch: int
    png_scale: int


#: In a column, the window's text of 11 or 12 pixels becomes about 7 points.
PAGES = {
    "slide": Page("Slide, 16:9", 960, 540, margin=18, text_size=16, dots_per_inch=72, png_scale=2),
    "column": Page("Column, 3⅓ inches", 400, None, margin=2, text_size=12, dots_per_inch=120, png_scale=4),
}


def lay_out(page: Page, picture: Part | None, panel: Part | None, caption: str, settings: str = "") -> Block:
    """Return the whole figure: either part or both, above the caption and the settings, if it has them."""
    width = page.width - 2 * page.margin
    below = [text_block(caption, width, page.text_size)] if caption else []
    if settings:
        below.append(text_block(settings, width, round(_SMALL_PRINT * page.text_size)))
    if page.height is None:
        tallest = _TALLEST_PART * width
        parts = [part(width, tallest).within(width, tallest) for part in (picture, panel) if part]
        body = [part.centred(width, part.height) for part in parts]
    else:
        room = page.height - 2 * page.margin - sum(block.height + _GAP for block in below)
        body = [_on_slide(picture, panel, width, room)]
    whole = stacked([*body, *below], _GAP)
    return whole.centred(page.width, page.height or round(whole.height + 2 * page.margin))


def _on_slide(picture: Part | None, panel: Part | None, width: float, height: float) -> Block:
    if picture and panel:
        left = _PICTURE_SHARE * width
        right = width - left - 2 * _GAP
        halves = picture(left, height).centred(left, height), panel(right, height).centred(right, height)
        return beside(*halves, gap=2 * _GAP)
    if panel:
        small = panel(width / _LONE_PANEL_SCALE, height / _LONE_PANEL_SCALE)
        return small.scaled(_LONE_PANEL_SCALE).centred(width, height)
    assert picture
    return picture(width, height).centred(width, height)


def page_content(page: Page, figure: Block, suffix: str) -> bytes:
    """Return the content of a PNG, SVG or PDF file of a figure from `lay_out`."""
    with on_paper():
        size = QSizeF(figure.width, figure.height)
        return figure_content(suffix, size, figure.paint, page.dots_per_inch, page.png_scale)
