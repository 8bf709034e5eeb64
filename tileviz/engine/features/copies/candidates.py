"""Propose a few pictures that each picture may be a copy of, without comparing all pairs.

A picture's *sketch* is its coarsest waves of light and dark, as a unit vector. Each picture asks with the
sketches of several views of itself (whole, cropped, mirrored, turned) for the whole pictures nearest to them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tileviz.engine.features.copies.miniatures import SIDE
from tileviz.engine.progress import QUIET, Progress


class View(NamedTuple):
    """A part of a picture, in shares of its sides, once it has been mirrored and given quarter `turns`."""

    left: float
    top: float
    width: float
    height: float
    mirrored: bool = False
    turns: int = 0

    def oriented(self, greys: np.ndarray) -> np.ndarray:
        """Return a miniature, or a stack of them, mirrored and turned as this view is."""
        return np.rot90(greys[..., ::-1] if self.mirrored else greys, self.turns, axes=(-2, -1))


VIEWS = (
    View(0, 0, 1, 1),
    View(0, 0, 1, 1, mirrored=True),
    View(0.08, 0.08, 0.84, 0.84),
    *(View(left, top, 0.88, 0.88) for left in (0.01, 0.11) for top in (0.01, 0.11)),
    View(0.1, 0, 0.8, 1),
    View(0, 0.1, 1, 0.8),
    *(View(0, 0, 1, 1, mirrored, turns) for mirrored in (False, True) for turns in (1, 2, 3)),
)
#: A sketch has this many cosine waves along each side.
_WAVES = 8
#: Each view proposes this many pictures, and each picture keeps this many of all its views' proposals.
PROPOSED_A_VIEW = 2
_A_PICTURE = 4
#: A pair whose sketches have a lower cosine is not proposed.
_LEAST_COSINE = 0.7
#: Up to this many pictures are searched exactly. More are halved again and again, in this many ways.
_LEAF = 1200
_TREES = 3


def _waves(start: float, length: float) -> np.ndarray:
    """Return the cosine waves of a stretch of a miniature's side, (waves, SIDE), which are 0 outside it."""
    along = ((np.arange(SIDE) + 0.5) / SIDE - start) / length
    inside = (along > 0) & (along < 1)
    waves = np.cos(np.pi * np.arange(_WAVES)[:, None] * along) * inside
    waves[1:] -= waves[1:].sum(axis=1, keepdims=True) / inside.sum() * inside  # Brightness must not count.
    waves[0] /= np.sqrt(2)
    return waves.astype(np.float32)


def _sketches(greys: np.ndarray, view: View) -> np.ndarray:
    """Return the sketches of one view, (pictures, waves²). Finer waves are weaker, and so are amplified."""
    across = _waves(view.left, view.width)
    down = _waves(view.top, view.height)
    parts = np.array_split(view.oriented(greys), len(greys) // _LEAF + 1)
    strengths = np.concatenate(
        [down @ part.astype(np.float32, order="C") @ across.T.copy() for part in parts]
    )
    frequency = np.hypot(*np.mgrid[:_WAVES, :_WAVES]).astype(np.float32)
    sketches = (strengths * frequency).reshape(len(greys), -1)
    return sketches / np.linalg.norm(sketches, axis=1, keepdims=True).clip(1)


def _leaves(
    wholes: np.ndarray, views: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the numbers of the whole pictures and of the views in each leaf of one random tree."""
    waiting = [(np.arange(len(wholes)), np.arange(len(views)))]
    while waiting:
        held, asking = waiting.pop()
        if len(held) <= _LEAF:
            yield held, asking
            continue
        one, other = wholes[random.choice(held, 2, replace=False)]
        heights = wholes[held] @ (one - other)
        low, high = np.array_split(np.argsort(heights, kind="stable"), 2)
        asks_low = views[asking] @ (one - other) <= heights[low[-1]]
        waiting += [(held[low], asking[asks_low]), (held[high], asking[~asks_low])]


def candidates(greys: np.ndarray, progress: Progress = QUIET) -> np.ndarray:
    """Return rows (picture, view, other): that one of `VIEWS` of the picture looks like the other, whole."""
    count = len(greys)
    views = np.concatenate([_sketches(greys, view) for view in VIEWS])
    wholes = views[:count]
    random = np.random.default_rng(0)
    found: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    for _ in range(_TREES if count > _LEAF else 1):
        for held, asking in _leaves(wholes, views, random):
            for some in np.array_split(asking, len(asking) // _LEAF + 1):
                progress.check()
                found += _nearest(views, some, held, count)
    asked, other, cosine = map(np.concatenate, zip(*found, strict=True))
    view, picture = np.divmod(asked, count)
    return _best_of_each(np.column_stack([picture, view, other]), cosine, count)


def _nearest(
    views: np.ndarray, asking: np.ndarray, held: np.ndarray, count: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield views, the nearest `held` picture of each but its own, and their cosines; then the next."""
    cosines = views[asking] @ views[held].T
    cosines[asking[:, None] % count == held] = -1
    rows = np.arange(len(asking))
    for _ in range(PROPOSED_A_VIEW):
        best = cosines.argmax(axis=1)
        cosine = cosines[rows, best]
        close = cosine >= _LEAST_COSINE
        yield asking[close], held[best[close]], cosine[close]
        cosines[rows, best] = -1


def _best_of_each(rows: np.ndarray, cosine: np.ndarray, count: int) -> np.ndarray:
    """Keep each pair of pictures once, with its best view, and then each picture's few best pairs."""
    rows = rows[np.argsort(-cosine, kind="stable")]
    pictures = np.sort(rows[:, [0, 2]], axis=1)
    _, firsts = np.unique(pictures[:, 0] * count + pictures[:, 1], return_index=True)
    rows = rows[np.sort(firsts)]
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    place = np.arange(len(rows)) - np.searchsorted(rows[:, 0], rows[:, 0])
    return rows[place < _A_PICTURE]
