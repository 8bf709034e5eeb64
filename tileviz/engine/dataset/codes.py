"""Codes at points, which are what both methods consume."""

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


#: The bytes of JSON in front of stored codes. With the cache's checksum before them, the arrays stay aligned.
_HEADER_BYTES = 124


@dataclass(frozen=True, eq=False)
class Codes:
    """A picture's visual words, each at a point. `xy` is (points, 2) and `words` is (points,), both uint16.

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
        """Each entry's x and y in the unit square."""
        return (self.xy + np.float32(0.5)) / POSITIONS

    @property
    def has_tokens(self) -> bool:
        return np.issubdtype(self.patches.dtype, np.floating) and self.patches.size > 0

    @property
    def tokens(self) -> np.ndarray:
        """A network's tokens, (rows, columns, dimensions). A video's are the mean over its frames."""
        return self.patches[0] if len(self.patches) == 1 else self.patches.mean(axis=0, dtype=np.float32)

    @property
    def mass(self) -> np.ndarray:
        """What each entry adds to its word's count."""
        return np.ones(len(self), np.float32) if self.weights is None else self.weights

    def pixels(self, height: int, width: int) -> np.ndarray:
        """Return each entry's flat index in an image of the frame that has this size."""
        x, y = self.xy.T.astype(np.intp, order="C")
        row = y * height // POSITIONS
        column = x * width // POSITIONS
        return row * width + column

    def only(self, chosen: np.ndarray) -> "Codes":
        """Return the chosen entries, with all of the patches."""
        weights = None if self.weights is None else self.weights[chosen]
        return Codes(self.xy[chosen], self.words[chosen], self.patches, weights)

    @classmethod
    def joined(cls, parts: list["Codes"]) -> "Codes":
        """Return the codes of several frames as one."""
        by_field = zip(*(part._arrays() for part in parts), strict=True)
        return cls(*(np.concatenate(arrays) for arrays in by_field))

    def _arrays(self) -> list[np.ndarray]:
        arrays = [self.xy, self.words, self.patches]
        if self.weights is not None:
            arrays.append(self.weights)
        return arrays

    def to_bytes(self) -> bytes:
        """Return a line of JSON that gives each array's type and shape, and then the arrays."""
        arrays = self._arrays()
        header = json.dumps([(array.dtype.str, array.shape) for array in arrays]).encode()
        return b"".join([header.ljust(_HEADER_BYTES), *(array.tobytes() for array in arrays)])

    @classmethod
    def from_bytes(cls, data: memoryview) -> "Codes":
        """Return the codes that `to_bytes` stored, as views of `data`."""
        arrays = []
        offset = _HEADER_BYTES
        for dtype, shape in json.loads(bytes(data[:_HEADER_BYTES])):
            array = np.ndarray(shape, dtype, data, offset)
            arrays.append(array)
            offset += array.nbytes
        return cls(*arrays)
