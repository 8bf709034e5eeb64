"""An accepted result: the numbered objects of one picture, locked pixel for pixel and kept as run lengths."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_STORED_TYPE = "<u4"


class Accepted(NamedTuple):
    """An image of object numbers, in which 0 is background and object n is of the class `names[n - 1]`.

    An image smaller than its picture stands for its enlargement. `runs` is compressed, and holds the number
    of each run of equal pixels, row by row, and then each run's length.
    """

    names: tuple[str, ...]
    width: int
    height: int
    runs: bytes

    @classmethod
    def of(cls, numbers: np.ndarray, names: Sequence[str | None]) -> "Accepted":
        """Return the objects of an image. Those with no name or no pixel go, and the others close ranks."""
        height, width = numbers.shape
        flat = numbers.ravel()
        starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1]]))
        return cls._of_runs(flat[starts], np.diff(starts, append=flat.size), names, width, height)

    @classmethod
    def _of_runs(
        cls, values: np.ndarray, lengths: np.ndarray, names: Sequence[str | None], width: int, height: int
    ) -> "Accepted":
        kept = {
            number: name for number in np.unique(values).tolist() if number and (name := names[number - 1])
        }
        renumbered = np.zeros(len(names) + 1, np.uint32)
        renumbered[list(kept)] = np.arange(1, len(kept) + 1)
        runs = np.array([renumbered[values], lengths], _STORED_TYPE)
        return cls(tuple(kept.values()), width, height, zlib.compress(runs.tobytes()))

    def _unpacked(self) -> tuple[np.ndarray, np.ndarray]:
        values, lengths = np.frombuffer(zlib.decompress(self.runs), _STORED_TYPE).reshape(2, -1)
        return values, lengths

    @property
    def is_whole(self) -> bool:
        """Whether the runs fill the image, and every object has a name."""
        values, lengths = self._unpacked()
        return bool(lengths.sum() == self.width * self.height and values.max() <= len(self.names))

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.names))

    def numbers(self) -> np.ndarray:
        """Return each pixel's object, (height, width)."""
        return self._image(np.arange(len(self.names) + 1))

    def labels(self, classes: Sequence[str]) -> np.ndarray:
        """Return each pixel's class, (height, width): n for the n-th of `classes`, and 0 for any other."""
        label_of = {name: label for label, name in enumerate(classes, 1)}
        return self._image(np.array([0, *(label_of.get(name, 0) for name in self.names)]))

    def _image(self, value_of_number: np.ndarray) -> np.ndarray:
        numbers, lengths = self._unpacked()
        values = value_of_number.astype(np.min_scalar_type(value_of_number.max()))[numbers]
        return values.repeat(lengths).reshape(self.height, self.width)

    def renamed(self, old: str, new: str | None) -> "Accepted":
        """Return it with the class `new` for `old`. With `new` None, those objects become background."""
        names = [new if name == old else name for name in self.names]
        return self._of_runs(*self._unpacked(), names, self.width, self.height)
