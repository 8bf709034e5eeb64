"""Pictures that are composed of several others, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.features.covering import covered
from tileviz.engine.features.sift import MAX_PIXELS
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress

_HEIGHT = 224
#: Each part adds about this many pixels to the picture, which is as many as a training picture has.
_PIXELS_A_PART = 56_000
#: No part has less of the width than this.
_MIN_SHARE = 0.1


class Composition(NamedTuple):
    """The plan of a composed picture: its `parts` from left to right, and their `shares` of the width.

    `classes` has the number of every class: first the parts' own, and then the others in the order in which
    they join the candidates.
    """

    parts: list[Sample]
    shares: np.ndarray
    classes: np.ndarray

    @property
    def own_classes(self) -> np.ndarray:
        return self.classes[: len(self.parts)]

    def candidates(self, count: int) -> np.ndarray:
        """Return that many classes to choose among, of which the first are the parts' own."""
        return self.classes[:count]

    @property
    def widths(self) -> np.ndarray:
        """Each part's width in pixels."""
        return np.rint(self.shares * len(self.parts) * _PIXELS_A_PART / _HEIGHT).astype(int)

    def part_at(self, x: np.ndarray) -> np.ndarray:
        """Return the number of the part at each of these places across the picture, from 0 to 1."""
        right_edges = self.widths.cumsum() / self.widths.sum()
        return right_edges.searchsorted(x)

    def pixels(self, progress: Progress, ignored: tuple[Area, ...] = ()) -> np.ndarray:
        """Return the picture, with each part's `ignored` areas covered.

        A part is cropped or mirrored to its size. Squeezing it would change its words, not just their number.
        """
        strips = []
        for sample, width in zip(self.parts, self.widths.tolist(), strict=True):
            pixels = covered(
                read_picture(sample, middle_frame(sample), MAX_PIXELS, progress, ignored), ignored
            )
            own_height, own_width = pixels.shape[:2]
            strips.append(pixels[np.ix_(_centred(_HEIGHT, own_height), _centred(width, own_width))])
        return np.hstack(strips)


def draw_composition(
    by_class: Sequence[Sequence[Sample]], parts: int, random: np.random.Generator
) -> Composition:
    """Draw a composition of that many parts, each of another class. `by_class` has each class's samples."""
    classes = random.permutation(len(by_class))
    samples = []
    for label in classes[:parts]:
        members = by_class[label]
        samples.append(members[int(random.integers(len(members)))])
    spare_width = 1 - _MIN_SHARE * parts
    shares = _MIN_SHARE + spare_width * random.dirichlet(np.ones(parts))
    return Composition(samples, shares, classes)


def _centred(wanted: int, size: int) -> np.ndarray:
    """Return `wanted` indices about the middle of an axis of this size, mirrored where they pass its ends."""
    first = (size - wanted) // 2
    there_and_back = (first + np.arange(wanted)) % (2 * size)
    return np.minimum(there_and_back, 2 * size - 1 - there_and_back)
