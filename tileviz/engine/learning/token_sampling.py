"""The sample of tokens that a softmax learns from, drawn from the training pictures.

Arrays over classes have a row for each class and then one for the background.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tileviz.engine.learning.ground_truth import GroundTruth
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
class Examples:
    """Tokens from all the training pictures, in the pictures' order.

    Attributes
    ----------
    vectors : (examples, dimensions)
    pictures : (examples,)
        The number of each one's picture.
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


def _flat(images: np.ndarray) -> np.ndarray:
    """Return images, (count, rows, columns), as (count, places)."""
    count, rows, columns = images.shape
    return images.reshape(count, rows * columns)


def draw_examples(
    tokens: Sequence[np.ndarray],
    truths: Sequence[GroundTruth],
    classes: int,
    count: int,
    in_context: bool,
    progress: Progress,
) -> Examples:
    """Draw about `count` tokens, favouring rare classes. `in_context` adds their surroundings."""
    chances = _chances(truths, classes, count)
    random = np.random.default_rng(0)
    chosen = [np.flatnonzero(random.random(len(chance)) < chance) for chance in chances]
    sizes = [len(places) for places in chosen]
    certain = np.zeros((classes + 1, sum(sizes)), np.float32)
    candidates = np.zeros((classes, sum(sizes)), np.float32)
    vectors = []
    undecided = []
    for lattice, truth, places, end in zip(tokens, truths, chosen, np.cumsum(sizes), strict=True):
        progress.check()
        own = slice(end - len(places), end)
        rows, columns = np.divmod(places, lattice.shape[1])
        exact = truth.exact[:, rows, columns]
        boxed = truth.boxed[:, rows, columns]
        open_share = (truth.known[rows, columns] - exact.sum(axis=0)).clip(0)
        undecided.append(np.minimum(boxed.sum(axis=0), open_share))
        certain[list(truth.labels), own] = exact / exact.sum(axis=0).clip(1)
        certain[BACKGROUND, own] = open_share - undecided[-1]
        candidates[list(truth.labels), own] = boxed

        parts = [lattice[rows, columns]]
        if in_context:
            parts.append(surroundings(lattice, rows, columns))
        vectors.append(np.hstack(parts, dtype=np.float32))
    emphasis = _emphasis(truths)
    weights = [
        ((1 + emphasis * np.ravel(truth.painted)) / chance.clip(1e-9))[places]
        for truth, chance, places in zip(truths, chances, chosen, strict=True)
    ]
    return Examples(
        vectors=np.vstack(vectors),
        pictures=np.repeat(np.arange(len(truths)), sizes),
        weights=np.concatenate(weights, dtype=np.float32),
        certain=certain,
        undecided=np.concatenate(undecided),
        candidates=candidates,
    )


def _emphasis(truths: Sequence[GroundTruth]) -> float:
    """Return the extra weight of a painted token, without which a correction would be lost in a dataset."""
    painted = sum(np.sum(truth.painted) for truth in truths)
    others = sum(truth.known.sum() for truth in truths) - painted
    return float(np.clip(_PAINT_SHARE * others / max(painted, 1e-9), 0, _MOST_EMPHASIS))


def small_classes(truths: Sequence[GroundTruth]) -> tuple[int, ...]:
    """Return the classes whose typical object is no larger than a few cells of the standard grid."""
    areas: dict[int, list[float]] = defaultdict(list)
    for truth in truths:
        if truth.known.mean() < _MOSTLY_KNOWN:  # A stroke does not show how large its object is.
            continue
        for label, shares in truth.images.items():
            _, pieces = cv2.connectedComponents((shares > 0).view(np.uint8))
            areas[label] += (np.bincount(pieces.ravel(), shares.ravel())[1:] / shares.size).tolist()
    return tuple(sorted(label for label, own in areas.items() if own and np.median(own) < _SMALL_OBJECT))


def _shares(truth: GroundTruth) -> np.ndarray:
    """Return each token's share for each label and the background, with boxes taken at their word."""
    claimed = _flat(truth.exact + truth.boxed)
    total = claimed.sum(axis=0)
    return np.vstack([claimed / total.clip(1), (truth.known.ravel() - total).clip(0)])


def _chances(truths: Sequence[GroundTruth], classes: int, count: int) -> list[np.ndarray]:
    """Return the chance that each token of each picture is taken. Painted ones always are."""
    shares = [_shares(truth) for truth in truths]
    rows = [[*truth.labels, BACKGROUND] for truth in truths]
    sizes = np.ones(classes + 1)
    for own_rows, own_shares in zip(rows, shares, strict=True):
        sizes[own_rows] += own_shares.sum(axis=1)
    rarities = sizes**-_RARITY
    priorities = [rarities[own_rows] @ own_shares for own_rows, own_shares in zip(rows, shares, strict=True)]
    total = sum(priority.sum() for priority in priorities) or 1
    return [
        np.where(np.ravel(truth.painted) > 0, 1, priority * count / total).clip(0, 1)
        for truth, priority in zip(truths, priorities, strict=True)
    ]
