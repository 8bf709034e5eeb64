"""One tiling as a value, and the ways in which people write its membership vector κ."""

import re
from dataclasses import dataclass

from tileviz.engine.errors import UserError
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.mask import canonical


@dataclass(frozen=True)
class Tiling:
    """A tiling as a value that can be saved: its mask's name and its κ."""

    mask: str
    membership: tuple[int, ...]

    def __post_init__(self) -> None:
        if (
            len(self.membership) != len(parse_mask(self.mask))
            or canonical(self.membership) != self.membership
        ):
            raise UserError(f"{self.membership} is not a membership vector of {self.mask}.")


class Disconnected(UserError):
    """A pasted tiling has a region in several pieces. `tiles` are that region's."""

    def __init__(self, tiles: list[int]) -> None:
        super().__init__(
            f"The region of tiles {', '.join(str(tile + 1) for tile in tiles)} is not connected."
        )
        self.tiles = tiles


def parse_tiling(mask_text: str, text: str | None) -> Tiling:
    """From κ written as ``0 0 1``, ``<0,0,1>``, ``0_0_1`` and the like. None is the mask itself."""
    mask = parse_mask(mask_text)
    if text is None:
        return Tiling(mask.name, tuple(range(len(mask))))
    labels = re.split(r"[\s,;_]+", text.rpartition("=")[2].strip(" \t\r\n<>⟨⟩()[]{}"))
    labels = list(labels[0]) if len(labels) == 1 else labels
    if len(labels) != len(mask) or not all(label.isdecimal() and len(label) < 10 for label in labels):
        raise UserError(
            f"A tiling of this mask is {len(mask)} whole numbers, one for each tile, "
            f"such as {'0 ' * min(len(mask), 3)}…"
        )
    membership = canonical(list(map(int, labels)))
    pieces = mask.pieces(membership)
    for region in range(max(membership) + 1):
        tiles = [tile for tile, label in enumerate(membership) if label == region]
        if len({pieces[tile] for tile in tiles}) > 1:
            raise Disconnected(tiles)
    return Tiling(mask.name, membership)
