"""One tiling as a value, and the ways in which people write its membership vector κ."""

import re
from dataclasses import dataclass

from tileviz.engine.errors import UserError
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.mask import Mask, canonical

_BRACKETS_AND_SPACE = " \t\r\n<>⟨⟩()[]{}"
_SEPARATORS = r"[\s,;_]+"
_MAX_DIGITS = 9


@dataclass(frozen=True)
class Tiling:
    """A tiling as a value that can be saved: its mask's name and its κ."""

    mask: str
    membership: tuple[int, ...]

    def __post_init__(self) -> None:
        fits_mask = len(self.membership) == len(parse_mask(self.mask))
        if not fits_mask or canonical(self.membership) != self.membership:
            raise UserError(f"{self.membership} is not a membership vector of {self.mask}.")


class Disconnected(UserError):
    """A pasted tiling has a region in several pieces. `tiles` are that region's."""

    def __init__(self, tiles: list[int]) -> None:
        numbers = ", ".join(str(tile + 1) for tile in tiles)
        super().__init__(f"The region of tiles {numbers} is not connected.")
        self.tiles = tiles


def parse_tiling(mask_text: str, text: str | None) -> Tiling:
    """Read κ written as ``0 0 1``, ``<0,0,1>``, ``κ = 0_0_1``, ``001`` and the like.

    Without text, each tile is a region of its own.
    """
    mask = parse_mask(mask_text)
    if text is None:
        return Tiling(mask.name, tuple(range(len(mask))))
    membership = canonical(_read_labels(text, len(mask)))
    _check_connected(mask, membership)
    return Tiling(mask.name, membership)


def _read_labels(text: str, tiles: int) -> list[int]:
    _, _, vector = text.rpartition("=")
    vector = vector.strip(_BRACKETS_AND_SPACE)
    labels = re.split(_SEPARATORS, vector)
    if len(labels) == 1:  # Without separators, each digit is a label.
        labels = list(vector)
    all_numbers = all(label.isdecimal() and len(label) <= _MAX_DIGITS for label in labels)
    if len(labels) != tiles or not all_numbers:
        example = "0 " * min(tiles, 3)
        raise UserError(
            f"A tiling of this mask is {tiles} whole numbers, one for each tile, such as {example}…"
        )
    return [int(label) for label in labels]


def _check_connected(mask: Mask, membership: tuple[int, ...]) -> None:
    piece_of = mask.pieces(membership)
    for region in range(max(membership) + 1):
        tiles = [tile for tile, label in enumerate(membership) if label == region]
        if len({piece_of[tile] for tile in tiles}) > 1:
            raise Disconnected(tiles)
