"""An accepted result: the numbered objects of one picture, locked pixel for pixel and kept as run lengths."""

import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

_STORED_TYPE = "<u4"


def _runs_of(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the value and the length of each run of equal pixels, row by row."""
    flat = image.ravel()
    starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1]]))
    return flat[starts], np.diff(starts, append=flat.size)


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
        return cls._of_runs(*_runs_of(numbers), names, width, height)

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

    def _runs_in(self, rows: range) -> tuple[np.ndarray, np.ndarray]:
        values, lengths = self._unpacked()
        start, stop = rows.start * self.width, rows.stop * self.width
        inside = np.diff(lengths.cumsum(dtype=np.int64).clip(start, stop), prepend=start)
        return values[inside > 0], inside[inside > 0]

    def band(self, rows: range) -> np.ndarray:
        """Return some rows of `numbers`, without making the others."""
        return np.repeat(*self._runs_in(rows)).reshape(len(rows), self.width)

    def with_band(self, rows: range, band: np.ndarray, names: Sequence[str]) -> "Accepted":
        """Return it with other pixels in these rows. `names` has those of any new objects at its end."""
        parts = self._runs_in(range(rows.start)), _runs_of(band), self._runs_in(range(rows.stop, self.height))
        values, lengths = map(np.concatenate, zip(*parts, strict=True))
        return self._of_runs(values, lengths, names, self.width, self.height)

    def rows_of(self, numbers: Collection[int]) -> list[int]:
        """Return the first and the last row that these objects reach into, if there are any."""
        values, lengths = self._unpacked()
        runs = np.flatnonzero(np.isin(values, list(numbers)))
        if not len(runs):
            return []
        first_pixel, last_pixel = lengths[: runs[0]].sum(), lengths[: runs[-1] + 1].sum() - 1
        return [int(first_pixel) // self.width, int(last_pixel) // self.width]

    def renamed(self, old: str, new: str | None) -> "Accepted":
        """Return it with the class `new` for `old`. With `new` None, those objects become background."""
        names = [new if name == old else name for name in self.names]
        return self._of_runs(*self._unpacked(), names, self.width, self.height)
