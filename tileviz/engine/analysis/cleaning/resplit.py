"""Draw a split that keeps each group whole, and gives each split its share of every class.

The split minimises χ², the sum of (count − target)² / target over each split's classes and its size. Groups
are dealt out from the largest down, and then moved or swapped for as long as that helps.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from tileviz.engine.dataset.model import Sample, samples_noun
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted, listed

SPLITS = ("train", "val", "test")
#: The share of the samples that each split is to have. A split that is to have none is not listed.
Shares = Mapping[str, float]

_STAGE = "Drawing the split"
_MOST_EXCHANGES = 200
#: Exchanges are sought among this many of a split's groups, which are the last that were dealt to it.
_MOST_CANDIDATES = 400
#: A split has missed its size if it is off by more than this share of all samples, and by more than one.
_TOLERANCE = 0.02


def shares_of(sizes: str | Sequence[float]) -> Shares:
    """Return the shares for sizes such as "70,15,15", in percent or as fractions. Two are train and test."""
    try:
        parts = re.split(r"[,/:;\s]+", sizes.replace("%", "").strip()) if isinstance(sizes, str) else sizes
        numbers = [float(part) for part in parts]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) == 2:
        numbers.insert(1, 0)
    total = sum(numbers)
    adds_up = any(math.isclose(total, whole, rel_tol=0.011) for whole in (1, 100))
    if not (len(numbers) == len(SPLITS) and adds_up and min(numbers) >= 0 and 0 < numbers[0] < total):
        raise UserError(
            "A split needs the sizes of train, val and test, which add up to 100, such as 70,15,15. "
            f"Train and one other must be above 0. This was {sizes!r}."
        )
    return {name: number / total for name, number in zip(SPLITS, numbers, strict=True) if number}


def draw_split(
    samples: Sequence[Sample], groups: Sequence[int], shares: Shares, progress: Progress = QUIET
) -> list[str]:
    """Return each sample's split. `groups` numbers their groups from 0. The answer never varies."""
    counts = _counts(samples, groups)
    targets = _targets(counts, np.array(list(shares.values())))
    group_of = {sample.id: group for sample, group in zip(samples, groups, strict=True)}
    shuffled = dict.fromkeys(group_of[sample.id] for sample in stratified(samples))
    order = sorted(shuffled, key=lambda group: -counts[group, 0])
    dealt = counts[order]
    sides = _dealt_out(dealt, targets, progress)
    for _ in range(_MOST_EXCHANGES):
        progress.check()
        pairs = combinations(range(len(targets)), 2)
        if not sum(_exchange(dealt, targets, sides, *pair) for pair in pairs):
            break
    names = list(shares)
    split_of = {group: names[side] for group, side in zip(order, sides, strict=True)}
    return [split_of[group] for group in groups]


def _counts(samples: Sequence[Sample], groups: Sequence[int]) -> np.ndarray:
    """Return each group's size, and then how many samples it has of each class, and of none."""
    classes = [sample.all_classes or ("",) for sample in samples]
    columns = {name: column for column, name in enumerate(sorted(set().union(*classes)), 1)}
    counts = np.zeros((max(groups) + 1, len(columns) + 1), np.float32)
    for group, names in zip(groups, classes, strict=True):
        counts[group, [0, *(columns[name] for name in names)]] += 1
    return counts


def _targets(counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the counts that each split aims at. With groups enough, that is at least one of each class."""
    targets = np.outer(shares, counts.sum(axis=0, dtype=float))
    smallest = counts.min(axis=0, where=counts > 0, initial=np.inf)
    has_enough = np.count_nonzero(counts, axis=0) >= len(shares)
    return np.maximum(targets, smallest * has_enough)


def _dealt_out(counts: np.ndarray, targets: np.ndarray, progress: Progress) -> np.ndarray:
    """Return a side for each group in turn: the one where it lowers χ² the most."""
    excess = -targets
    sides = np.zeros(len(counts), int)
    for group in progress.track(_STAGE, range(len(counts))):
        own = counts[group]
        sides[group] = (own * (2 * excess + own) / targets).sum(axis=1).argmin()
        excess[sides[group]] += own
    return sides


def _exchange(counts: np.ndarray, targets: np.ndarray, sides: np.ndarray, first: int, second: int) -> bool:
    """Make the move or the swap between two sides that lowers χ² the most, and say whether any did."""
    going, coming = (np.flatnonzero(sides == side) for side in (first, second))
    first_excess = counts[going].sum(axis=0) / targets[first] - 1
    second_excess = counts[coming].sum(axis=0) / targets[second] - 1
    going, coming = going[-_MOST_CANDIDATES:], coming[-_MOST_CANDIDATES:]
    # A move is a swap with nothing, which is each side's last row.
    nothing = np.zeros(counts.shape[1])
    out, back = np.vstack([counts[going], nothing]), np.vstack([counts[coming], nothing])

    # Passing d = out − back from the first side to the second changes χ² by curvature · d² + slope · d.
    curvature = 1 / targets[first] + 1 / targets[second]
    slope = 2 * (second_excess - first_excess)
    of_out = out**2 @ curvature + out @ slope
    of_back = back**2 @ curvature - back @ slope
    changes = of_out[:, None] + of_back - 2 * (out * curvature) @ back.T
    row, column = np.unravel_index(changes.argmin(), changes.shape)
    if changes[row, column] > -1e-6:
        return False
    sides[going[row : row + 1]] = second
    sides[coming[column : column + 1]] = first
    return True


def shortfalls(samples: Sequence[Sample], groups: Sequence[int], shares: Shares) -> list[str]:
    """Return a sentence for each way in which the samples' splits are not what was asked for."""
    notes = []
    total = len(samples)
    sizes = Counter(sample.split for sample in samples)
    slack = max(_TOLERANCE * total, 1)
    if any(abs(sizes[name] - share * total) > slack or not sizes[name] for name, share in shares.items()):
        asked = listed([f"{share:.0%}" for share in shares.values()])
        reached = listed([f"{sizes[name] / total:.0%}" for name in shares])
        notes.append(f"The sizes {asked} could not be met, and are {reached}. {_cause(samples, groups)}")

    classes_in: dict[str | None, set[str]] = defaultdict(set)
    for sample in samples:
        classes_in[sample.split].update(sample.all_classes)
    classes = set().union(*classes_in.values())
    for name in shares:
        if sizes[name] and (lacking := sorted(classes - classes_in[name])):
            names = listed([f"“{label}”" for label in lacking], conjunction="or")
            notes.append(f"The split {name} has no {names}, for lack of unrelated {samples_noun(samples)}s.")
    return notes


def _cause(samples: Sequence[Sample], groups: Sequence[int]) -> str:
    sizes = Counter(groups)
    all_of_them = counted(len(samples), samples_noun(samples))
    if len(sizes) == len(samples):
        return f"With {all_of_them}, the classes are too small to be shared out so."
    return (
        f"Copies and groups stay whole, and the {all_of_them} make only {counted(len(sizes), 'such set')}, "
        f"of which the largest has {max(sizes.values()):,}."
    )
