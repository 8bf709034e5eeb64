"""Find a plain border that goes with a class: bands of one colour that end in a straight edge."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.audit.findings import bounds, sides_of_frame
from tileviz.engine.analysis.audit.marks.grey_pictures import GreyPicture
from tileviz.engine.analysis.audit.marks.patterns import FEWEST_PICTURES
from tileviz.engine.dataset.model import Area, outside

#: How many quarter turns bring each side to the top.
_TURNS = {"left": -1, "top": 0, "right": 1, "bottom": 2}
#: A band is at least this many pixels deep, and at most this share of the picture.
_THINNEST = 2
_DEEPEST = 0.22
#: This share of each of its lines is within this many levels of its colour.
_PLAIN_SHARE = 0.92
_LEVELS = 18
#: Just past it, this share of a line is not.
_EDGE_SHARE = 0.6
#: Two bands are alike if their greys differ by at most this, and their depths by at most this share.
_ALIKE_LEVELS = 30
_ALIKE_DEPTH = 0.08
#: A border must be on this share of a class: if it runs round the picture, and if it is a bar or two.
_SHARE_ROUND, _SHARE_OF_BARS = 0.1, 0.25
#: Parallel bars are drawn if they are this many pixels deep, and this share of them equally so.
_THINNEST_BAR = 4
_EVEN_SHARE = 0.7


class Band(NamedTuple):
    """A plain band along one side: its `depth` in pixels and as a `share` of the picture, and its grey."""

    depth: int
    share: float
    grey: float

    def has_grey_of(self, other: "Band") -> bool:
        return abs(self.grey - other.grey) <= _ALIKE_LEVELS

    def is_like(self, other: "Band") -> bool:
        same_pixels = abs(self.depth - other.depth) <= max(1, _ALIKE_DEPTH * self.depth)
        same_share = abs(self.share - other.share) <= _ALIKE_DEPTH * self.share
        return self.has_grey_of(other) and (same_pixels or same_share)


def bands_of(picture: GreyPicture) -> dict[str, Band]:
    """Return the plain band along each side that has one, unless that is ignored."""
    bands = {}
    for side, turns in _TURNS.items():
        grey, colour = (np.rot90(levels, turns) for levels in (picture.grey, picture.colour))
        lines = int(_DEEPEST * len(grey)) + 3
        grey, colour = grey[:lines, ::2].astype(np.int16), colour[:lines, ::2].astype(np.int16)
        level = np.median(grey[1])
        # Colour is stored more coarsely than grey, and so bleeds further.
        plain = (np.abs(grey - level) <= _LEVELS) & (np.abs(colour - np.median(colour[1])) <= 4 * _LEVELS)
        shares = plain.mean(axis=1)
        depth = int(np.argmax(shares < _PLAIN_SHARE))
        if _THINNEST <= depth < lines - 2 and 1 - shares[depth : depth + 3].min() >= _EDGE_SHARE:
            share = depth / np.rot90(picture.grey, turns).shape[0]
            strip = np.reshape(sides_of_frame(share, share)[side], (2, 2))
            if outside(picture.ignored, strip.mean(axis=0, keepdims=True)).all():
                bands[side] = Band(depth, share, float(level))
    return bands


@dataclass(frozen=True)
class Frame:
    """A border of bands with the grey of `band` along `sides`, of which few are deeper than `deepest`.

    One that is not `drawn` is padding, which fills a picture up to some size.
    """

    band: Band
    sides: tuple[str, ...]
    deepest: float
    drawn: bool

    @property
    def strips(self) -> tuple[Area, ...]:
        depth = math.ceil(100 * self.deepest + 0.5) / 100
        return tuple(sides_of_frame(depth, depth)[side] for side in self.sides)

    def is_among(self, bands: dict[str, Band]) -> bool:
        """Say whether a picture has it. A side may not show, where the picture has the same colour."""
        shown = [side for side in self.sides if side in bands and self.band.has_grey_of(bands[side])]
        return 2 * len(shown) >= len(self.sides)

    def place_in(self, picture: GreyPicture) -> Area | None:
        return bounds(self.strips) if self.is_among(bands_of(picture)) else None


def commonest_frame(pictures: Sequence[GreyPicture]) -> Frame | None:
    """Return the border that most of these pictures have, if enough have any."""
    by_picture = [bands_of(picture) for picture in pictures]
    seen = [(side, band) for bands in by_picture for side, band in bands.items()]
    if len(seen) < FEWEST_PICTURES:
        return None
    typical = max((band for _, band in seen), key=lambda band: sum(band.is_like(other) for _, other in seen))
    alike = [(side, band) for side, band in seen if typical.has_grey_of(band)]
    counts = {side: sum(side == other for other, _ in alike) for side in _TURNS}
    sides = tuple(side for side, count in counts.items() if 3 * count >= max(counts.values()))
    bands = [band for side, band in alike if side in sides]

    is_even = np.mean([typical.is_like(band) for band in bands]) >= _EVEN_SHARE
    runs_round = len(sides) > 2
    are_parallel = len({_TURNS[side] % 2 for side in sides}) == 1
    drawn = runs_round or (are_parallel and is_even and typical.depth >= _THINNEST_BAR)
    frame = Frame(typical, sides, float(np.percentile([band.share for band in bands], 95)), bool(drawn))
    needed = len(pictures) * (_SHARE_ROUND if runs_round else _SHARE_OF_BARS)
    return frame if sum(map(frame.is_among, by_picture)) >= max(needed, FEWEST_PICTURES) else None
