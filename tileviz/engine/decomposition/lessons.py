"""What each training picture says of its tokens, and the sample of those tokens that a fit learns from.

Arrays over classes have a row for each class and then one for the background.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tileviz.engine.progress import Progress

BACKGROUND = -1
#: A token's chance of being taken falls with this power of its class's size.
_RARITY = 0.5
#: Among many other labels, paint weighs as this share of them, but at most this many times its own size.
_PAINT_SHARE = 0.05
_MOST_EMPHASIS = 100
#: A small object covers less than this share of its picture.
_SMALL_OBJECT = 0.01
_MOSTLY_KNOWN = 0.5
_NEIGHBOURS = ((-1, 0), (1, 0), (0, -1), (0, 1))


@dataclass(frozen=True, eq=False)
class Lesson:
    """One picture's `tokens`, (rows, columns, dimensions), and what is known of them.

    `labels` are the numbers of the picture's classes. `exact` and `boxed`, (labels, tokens), are the share of
    each token that certainly is each of them, and that only lies in its box. `known`, (tokens,), is the share
    of which anything is known, and what is known and is neither of those is background. If the labels are
    `unplaced`, then they are all that is known, and each is boxed by the whole picture. `painted` is
    the share of each token that a user has painted, if any.
    """

    tokens: np.ndarray
    labels: Sequence[int]
    exact: np.ndarray
    boxed: np.ndarray
    known: np.ndarray
    unplaced: bool = False
    painted: np.ndarray | float = 0.0

    @classmethod
    def of_labels(cls, tokens: np.ndarray, labels: Sequence[int]) -> "Lesson":
        """Return the lesson of picture labels. With none, the whole picture is background."""
        rows, columns, _ = tokens.shape
        whole = np.ones((len(labels), rows * columns), np.float32)
        return cls(tokens, labels, 0 * whole, whole, np.ones(rows * columns, np.float32), bool(labels))

    def shares(self) -> np.ndarray:
        """Return each token's share for each label and the background, with boxes taken at their word."""
        claimed = self.exact + self.boxed
        total = claimed.sum(axis=0)
        return np.vstack([claimed / total.clip(1), (self.known - total).clip(0)])


@dataclass(frozen=True, eq=False)
class Examples:
    """Tokens from all the lessons, in the lessons' order.

    Attributes
    ----------
    vectors : (examples, dimensions)
    pictures : (examples,)
        The number of each one's lesson.
    weights : (examples,)
        How many tokens each stands for.
    certain : (classes + 1, examples)
        The share of each that certainly is each class, or background.
    undecided : (examples,)
        The share that is one of its candidates, or else background.
    candidates : (classes, examples)
        The share of each that lies in a box of each class.
    """

    vectors: np.ndarray
    pictures: np.ndarray
    weights: np.ndarray
    certain: np.ndarray
    undecided: np.ndarray
    candidates: np.ndarray


def surroundings(lattice: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the mean of the four neighbours of some places in a lattice, (rows, columns, values)."""
    height, width, _ = lattice.shape
    neighbours = [
        lattice[(rows + down).clip(0, height - 1), (columns + right).clip(0, width - 1)]
        for down, right in _NEIGHBOURS
    ]
    return np.asarray(np.mean(neighbours, axis=0, dtype=np.float32))


def draw_examples(
    lessons: Sequence[Lesson], classes: int, count: int, in_context: bool, progress: Progress
) -> Examples:
    """Draw about `count` tokens, favouring rare classes. `in_context` adds their `surroundings`."""
    chances = _chances(lessons, classes, count)
    random = np.random.default_rng(0)
    chosen = [np.flatnonzero(random.random(len(chance)) < chance) for chance in chances]
    sizes = [len(places) for places in chosen]
    certain = np.zeros((classes + 1, sum(sizes)), np.float32)
    candidates = np.zeros((classes, sum(sizes)), np.float32)
    vectors = []
    undecided = []
    for lesson, places, end in zip(lessons, chosen, np.cumsum(sizes), strict=True):
        progress.check()
        own = slice(end - len(places), end)
        exact = lesson.exact[:, places]
        boxed = lesson.boxed[:, places]
        open_share = (lesson.known[places] - exact.sum(axis=0)).clip(0)
        undecided.append(np.minimum(boxed.sum(axis=0), open_share))
        certain[list(lesson.labels), own] = exact / exact.sum(axis=0).clip(1)
        certain[BACKGROUND, own] = open_share - undecided[-1]
        candidates[list(lesson.labels), own] = boxed

        rows, columns = np.divmod(places, lesson.tokens.shape[1])
        parts = [lesson.tokens[rows, columns]]
        if in_context:
            parts.append(surroundings(lesson.tokens, rows, columns))
        vectors.append(np.hstack(parts, dtype=np.float32))
    emphasis = _emphasis(lessons)
    weights = [
        ((1 + emphasis * lesson.painted) / chance.clip(1e-9))[places]
        for lesson, chance, places in zip(lessons, chances, chosen, strict=True)
    ]
    return Examples(
        vectors=np.vstack(vectors),
        pictures=np.repeat(np.arange(len(lessons)), sizes),
        weights=np.concatenate(weights, dtype=np.float32),
        certain=certain,
        undecided=np.concatenate(undecided),
        candidates=candidates,
    )


def _emphasis(lessons: Sequence[Lesson]) -> float:
    """Return the extra weight of a painted token, without which a correction would be lost in a dataset."""
    painted = sum(np.sum(lesson.painted) for lesson in lessons)
    others = sum(lesson.known.sum() for lesson in lessons) - painted
    return float(np.clip(_PAINT_SHARE * others / max(painted, 1e-9), 0, _MOST_EMPHASIS))


def small_classes(lessons: Sequence[Lesson]) -> list[int]:
    """Return the classes whose typical object is no larger than a few cells of the standard grid."""
    areas: dict[int, list[float]] = defaultdict(list)
    for lesson in lessons:
        if lesson.known.mean() < _MOSTLY_KNOWN:  # A stroke does not show how large its object is.
            continue
        for label, shares in zip(lesson.labels, lesson.exact + lesson.boxed, strict=True):
            touched = (shares > 0).reshape(lesson.tokens.shape[:2])
            _, pieces = cv2.connectedComponents(touched.view(np.uint8))
            areas[label] += (np.bincount(pieces.ravel(), shares)[1:] / len(shares)).tolist()
    return sorted(label for label, own in areas.items() if own and np.median(own) < _SMALL_OBJECT)


def _chances(lessons: Sequence[Lesson], classes: int, count: int) -> list[np.ndarray]:
    """Return the chance that each token of each lesson is taken. Painted ones always are."""
    shares = [lesson.shares() for lesson in lessons]
    rows = [[*lesson.labels, BACKGROUND] for lesson in lessons]
    sizes = np.ones(classes + 1)
    for own_rows, own_shares in zip(rows, shares, strict=True):
        sizes[own_rows] += own_shares.sum(axis=1)
    rarities = sizes**-_RARITY
    priorities = [rarities[own_rows] @ own_shares for own_rows, own_shares in zip(rows, shares, strict=True)]
    total = sum(priority.sum() for priority in priorities) or 1
    return [
        np.where(lesson.painted > 0, 1, priority * count / total).clip(0, 1)
        for lesson, priority in zip(lessons, priorities, strict=True)
    ]
