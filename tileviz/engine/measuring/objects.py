"""The objects of a label image: its pieces, with clumps of round things split, and each given a number."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from scipy import sparse

from tileviz.engine.measuring.pieces import Window
from tileviz.engine.measuring.splitting import split_clumps


class Cutout(NamedTuple):
    """One object: its number, its class's label, the rows and columns round it, and its pixels in those."""

    number: int
    label: int
    window: Window
    mask: np.ndarray

    @property
    def xyxy(self) -> tuple[int, int, int, int]:
        rows, columns = self.window
        return columns.start, rows.start, columns.stop, rows.stop


@dataclass(frozen=True, eq=False)
class Objects:
    """An image of `numbers`, in which 0 is no object and n is the n-th, and the class of each in `labels`."""

    numbers: np.ndarray
    labels: np.ndarray

    @classmethod
    def in_order(cls, numbers: np.ndarray, label_image: np.ndarray) -> "Objects":
        """Number objects from 1 with no gap, class by class, and in each as their first pixels are read."""
        places = np.flatnonzero(numbers)
        old = numbers.ravel()[places]
        first = np.full(int(old.max(initial=0)) + 1, -1)
        first[old[::-1]] = places[::-1]
        present = np.flatnonzero(first >= 0)
        labels = label_image.ravel()[first[present]]
        order = np.lexsort((first[present], labels))
        new = np.zeros(len(first), np.uint16 if len(present) < np.iinfo(np.uint16).max else np.int32)
        new[present[order]] = np.arange(1, len(present) + 1)
        return cls(new[numbers], labels[order])

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def windows(self) -> list[Window]:
        from scipy import ndimage

        return ndimage.find_objects(self.numbers) if len(self) else []

    def cutout(self, number: int) -> Cutout:
        window = self.windows[number - 1]
        return Cutout(number, int(self.labels[number - 1]), window, self.numbers[window] == number)

    def borders(self, label: int) -> shapely.Geometry:
        """Return the lines along which a class's objects touch each other, in the unit square."""
        own = self.numbers * np.insert(self.labels == label, 0, False)[self.numbers]
        edges = []
        for image, axes in ((own, [0, 1]), (own.T, [1, 0])):
            left, right = image[:, :-1], image[:, 1:]
            rows, columns = np.nonzero((left != right) & (left > 0) & (right > 0))
            tops = np.column_stack([columns + 1, rows])
            edges.append(np.stack([tops, tops + np.array([0, 1])], axis=1)[..., axes])
        lines = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(np.vstack(edges))))
        return shapely.transform(lines.simplify(1), lambda points: points / own.shape[::-1])

    def __iter__(self) -> Iterator[Cutout]:
        return map(self.cutout, range(1, len(self) + 1))


def number_pieces(mask: np.ndarray, painted: np.ndarray | None = None) -> tuple[int, np.ndarray]:
    """Return the number of pieces in a boolean image, and an image of their numbers from 1.

    Pixels that touch at a corner are joined, unless a `painted` line passes between them.
    """
    if painted is None:
        count, numbers = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)
        return count - 1, numbers
    from scipy.sparse.csgraph import connected_components

    count, numbers = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    links = []
    for own, paint in ((numbers, painted), (numbers[::-1], painted[::-1])):
        above, below = own[:-1, :-1], own[1:, 1:]
        joined = (above != below) & (above > 0) & (below > 0) & ~(paint[:-1, 1:] & paint[1:, :-1])
        links.append([above[joined], below[joined]])
    starts, ends = np.hstack(links)
    graph = sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), (count, count))
    count, pieces = connected_components(graph, directed=False)
    return count - 1, pieces[numbers]


def _present(label_image: np.ndarray) -> list[int]:
    return [label for label in range(1, int(label_image.max()) + 1) if (label_image == label).any()]


def without_specks(label_image: np.ndarray, least_size: float, painted: np.ndarray | None) -> np.ndarray:
    """Return a label image without its pieces of fewer than `least_size` pixels, unless they hold paint."""
    if least_size <= 1:
        return label_image
    cleaned = label_image.copy()
    for label in _present(label_image):
        mask = label_image == label
        count, pieces = number_pieces(mask, painted)
        inside = pieces[mask]
        is_kept = np.bincount(inside, minlength=count + 1) >= least_size
        if painted is not None:
            is_kept[pieces[painted]] = True
        cleaned[mask] = np.where(is_kept[inside], label, 0)
    return cleaned


def find_objects(
    label_image: np.ndarray,
    split: str = "auto",
    least_size: float = 0,
    painted: np.ndarray | None = None,
    given: np.ndarray | None = None,
    scores: Mapping[int, np.ndarray] | None = None,
) -> Objects:
    """Number the objects of a label image. Every pixel that has a class belongs to one.

    `split` is "auto", "on" or "off", and makes no part of fewer than `least_size` pixels.
    `given` numbers the objects that are known already, which only `painted` pixels can cut or add to.
    `scores` has each label's evidence at each pixel.
    """
    from scipy import ndimage

    numbers = np.zeros(label_image.shape, np.int32)
    if given is not None:
        numbers = _repainted(given, label_image, painted)
    for label in _present(label_image):
        mask = (label_image == label) & (numbers == 0)
        count, pieces = number_pieces(mask, painted)
        if count and split != "off":
            own_scores = scores.get(label) if scores else None
            split_clumps(pieces, ndimage.find_objects(pieces), least_size, own_scores, always=split == "on")
        np.add(pieces, numbers.max(), out=numbers, where=mask)
    return Objects.in_order(numbers, label_image)


def _repainted(given: np.ndarray, label_image: np.ndarray, painted: np.ndarray | None) -> np.ndarray:
    """Return known objects after paint, which may cut one in two, or add to the nearest that it touches."""
    numbers = np.where(label_image > 0, given, 0).astype(np.int32)
    if painted is None:
        return numbers
    from scipy import ndimage
    from skimage.segmentation import watershed

    for label in np.unique(label_image[painted & (label_image > 0)]):
        mask = label_image == label
        added = mask & painted & (numbers == 0)
        near = mask & cv2.dilate(added.view(np.uint8), np.ones((3, 3))).view(bool)
        numbers[added] = watershed(np.zeros(mask.shape), numbers * near, mask=near, connectivity=2)[added]
    windows = ndimage.find_objects(numbers)
    last = len(windows)
    beside_paint = cv2.dilate(painted.view(np.uint8), np.ones((3, 3))).view(bool)
    for number in np.unique(numbers[beside_paint & (numbers > 0)]):
        window = windows[number - 1]
        own = numbers[window] == number
        count, pieces = number_pieces(own, painted[window])
        painted_over = painted[window] & (numbers[window] == 0)
        count_if_uncut, _ = number_pieces(own | painted_over)
        if count > count_if_uncut:
            numbers[window][own] = pieces[own] + last
            last += count
    return numbers
