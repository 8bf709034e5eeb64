"""How a tiling's regions look wherever they are drawn: their colours, and their letters. No Qt is needed."""

from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import shapely

from tileviz.engine.tiling.edges import GRID, tile_weights
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import Mask

#: Any two of these are far apart, and the first six differ in lightness where a colour-blind eye needs it.
REGION_COLOURS = ("#56a8f5", "#f5803e", "#25c29b", "#f7e14f", "#8455d6", "#ffa8d2", "#c72c48", "#5f8a1e")
_DARK_COLOURS = ("#8455d6", "#c72c48", "#5f8a1e")
#: The lines between regions, and the rim of a letter's disc.
BORDER_COLOUR = "#10141c"
#: A soft border's dashes and gaps are this many times as long as it is wide.
DASHES = (2.5, 3.0)
#: How strongly regions cover the picture where the user has no say in it.
USUAL_OPACITY = 0.6
#: A letter moves towards its region's middle as long as it keeps this share of the most room it could have.
_ENOUGH_ROOM = 0.85
_PRECISION = 0.005


class Region(NamedTuple):
    """A region's look. Its letter stands at `centre` in the unit square, `room` from the nearest edge."""

    letter: str
    colour: str
    shape: shapely.Geometry
    centre: tuple[float, float]
    room: float

    @property
    def ink(self) -> str:
        """The colour of the letter, which reads on the region's."""
        return "#ffffff" if self.colour in _DARK_COLOURS else BORDER_COLOUR


def region_letter(region: int) -> str:
    """Return the name of the region with this number, from 0: A to Z, then AA, AB and so on."""
    before, last = divmod(region, len(ascii_uppercase))
    return (region_letter(before - 1) if before else "") + ascii_uppercase[last]


def fill_alpha(opacity: float) -> float:
    """Return a fill's alpha, from none to solid. It rises slowly at first, where the picture still shows."""
    return opacity**1.5


@lru_cache(maxsize=256)
def styled_regions(mask: Mask, membership: tuple[int, ...]) -> list[Region]:
    """Return each of a tiling's regions. Those that share an edge never share a colour."""
    colours = mask.colouring(membership, len(REGION_COLOURS))
    return [
        Region(region_letter(number), REGION_COLOURS[colour], *_outline(mask, tuple(tiles)))
        for number, (colour, tiles) in enumerate(zip(colours, regions_of(membership).tolist(), strict=True))
    ]


def blended_fill(mask: Mask, membership: tuple[int, ...], softness: float, colours: np.ndarray) -> np.ndarray:
    """Return a square RGBA image in which each place mixes the regions' `colours` by their soft weights.

    `colours` is (regions, 4), from 0 to 1. A colour that is partly clear counts for less in the mix.
    """
    premultiplied = np.column_stack([colours[:, :3] * colours[:, 3:], colours[:, 3]]).astype(np.float32)
    mixed = tile_weights(mask, softness) @ premultiplied[list(membership)]
    mixed[:, :3] /= mixed[:, 3:].clip(1e-6)
    return np.rint(255 * mixed).astype(np.uint8).reshape(GRID, GRID, 4)


@lru_cache(maxsize=4096)
def _outline(mask: Mask, tiles: tuple[bool, ...]) -> tuple[shapely.Geometry, tuple[float, float], float]:
    """Return a region's shape, the place for its letter, and the room there.

    The centroid of a ring or an L may lie outside it, so the centre of its largest circle stands by.
    """
    shape = mask.merged(np.array(tiles))
    circle = shapely.maximum_inscribed_circle(shape, _PRECISION)
    x, y = shapely.get_coordinates(shape.centroid)[0].tolist()
    roomy_x, roomy_y = shapely.get_coordinates(circle)[0].tolist()
    for centre in ((x, y), (x, roomy_y), (roomy_x, y)):
        point = shapely.Point(centre)
        room = shape.boundary.distance(point)
        if room >= _ENOUGH_ROOM * circle.length and shape.contains(point):
            return shape, centre, room
    return shape, (roomy_x, roomy_y), circle.length
