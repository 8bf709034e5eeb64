"""Codes at points: what both methods consume."""

import json
from dataclasses import dataclass

import numpy as np

#: Positions are whole numbers of this fraction of the frame.
POSITIONS = 2**16

#: Cue words, which tell of colour and contrast, lie on a lattice with this many places a side.
CUE_GRID = 32
#: The first cue words are colours: 6 steps of lightness, by 9 of green to red, by 9 of blue to yellow.
COLOUR_WORDS = 6 * 9 * 9
#: The others are 9 measures of how a place stands out, each in this many levels.
CUE_LEVELS = 12
CUE_WORDS = COLOUR_WORDS + 9 * CUE_LEVELS


@dataclass(frozen=True, eq=False)
class Codes:
    """`xy` (points, 2) uint16 positions and `words` (points,) uint16.

    A point with several words is listed once for each, with `weights` that add up to 1. `patches`
    is (frames, rows, columns, values) on an even lattice: a network's tokens, or SIFT's cue words. A lattice
    of tokens follows its picture's shape, so it differs from one picture to the next.
    """

    xy: np.ndarray
    words: np.ndarray
    patches: np.ndarray
    weights: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.words)

    @property
    def positions(self) -> np.ndarray:
        """In the unit square."""
        return (self.xy + np.float32(0.5)) / POSITIONS

    @property
    def mass(self) -> np.ndarray:
        """What each entry adds to its word's count."""
        return np.ones(len(self), np.float32) if self.weights is None else self.weights

    def pixels(self, height: int, width: int) -> np.ndarray:
        """Each entry's flat index in an image of the frame."""
        x, y = self.xy.astype(np.intp).T
        return y * height // POSITIONS * width + x * width // POSITIONS

    def only(self, chosen: np.ndarray) -> "Codes":
        weights = None if self.weights is None else self.weights[chosen]
        return Codes(self.xy[chosen], self.words[chosen], self.patches, weights)

    @classmethod
    def joined(cls, parts: list["Codes"]) -> "Codes":
        return cls(*map(np.concatenate, zip(*(part._arrays() for part in parts), strict=True)))

    def _arrays(self) -> list[np.ndarray]:
        return [self.xy, self.words, self.patches, *([] if self.weights is None else [self.weights])]

    def to_bytes(self) -> bytes:
        """A line of JSON that gives each array's type and shape, then the arrays."""
        layout = json.dumps([(array.dtype.str, array.shape) for array in self._arrays()]).encode()
        return b"".join([layout.ljust(_HEADER), *(array.tobytes() for array in self._arrays())])

    @classmethod
    def from_bytes(cls, data: memoryview) -> "Codes":
        arrays, offset = [], _HEADER
        for dtype, shape in json.loads(bytes(data[:_HEADER])):
            arrays.append(np.ndarray(shape, dtype, data, offset))
            offset += arrays[-1].nbytes
        return cls(*arrays)


_HEADER = 124  # With the cache's checksum in front, the arrays stay aligned.
