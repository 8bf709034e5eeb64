"""Fit a dataset's `Levels` from a bounded sample of its pictures."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TypeVar

import numpy as np

from tileviz.engine.dataset.levels import GRID, Levels
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import read_stored
from tileviz.engine.io.pictures.picture import EIGHT_BITS, Picture
from tileviz.engine.progress import QUIET, Progress

#: Levels are fitted from at most so many pictures. Past the fewest, they hold at most so many values.
_MOST_PICTURES = 24
_FEWEST_PICTURES = 3
_MOST_VALUES = 150_000_000
#: Of a larger cell, this many rows and columns are looked at, evenly spread.
_CELL_SIDE = 170
#: This many values at either end of a cell's are set aside, as hot or dead pixels.
_SET_ASIDE = 2

_Item = TypeVar("_Item")


def with_levels(samples: Sequence[Sample], progress: Progress = QUIET) -> tuple[Sample, ...]:
    """Return the samples with levels for all that need them. Those with as many channels share theirs."""
    known = {len(sample.channels): sample.levels for sample in samples if sample.levels}
    lacking: dict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        if sample.channels and not sample.levels:
            lacking[len(sample.channels)].append(sample)
    fitted = {count: known.get(count) or fit_levels(alike, progress) for count, alike in lacking.items()}
    return tuple(
        replace(sample, levels=fitted[len(sample.channels)])
        if sample.channels and not sample.levels
        else sample
        for sample in samples
    )


def fit_levels(samples: Sequence[Sample], progress: Progress = QUIET) -> Levels | None:
    """Return the levels of samples that have as many channels, or None if none of them can be read."""
    extremes = []
    for sample in progress.track("Finding the range of values", _surveyed(samples)):
        with suppress(UserError):  # The job that needs this picture will say what is wrong with it.
            picture = read_stored(sample, 0, progress)
            if len(picture.channels) == len(sample.channels):
                extremes.append(cell_extremes(picture))
    return Levels.of(samples[0].channels, extremes) if extremes else None


def _surveyed(samples: Sequence[Sample]) -> list[Sample]:
    """Return some of the pictures, evenly spread over each class. Held-out pictures count only if all are."""
    by_labels: dict[tuple[str, ...], list[Sample]] = defaultdict(list)
    for sample in [sample for sample in samples if not sample.held_out] or samples:
        by_labels[sample.labels].append(sample)
    largest = max(sample.width * sample.height * len(sample.channels) for sample in samples)
    count = min(max(_MOST_VALUES // largest, _FEWEST_PICTURES), _MOST_PICTURES)
    classes = _spread(list(by_labels.values()), count)
    each = [_spread(own, -(-count // len(classes))) for own in classes]
    return [sample for sample in chain.from_iterable(zip_longest(*each)) if sample][:count]


def _spread(items: Sequence[_Item], count: int) -> list[_Item]:
    """Return the middles of `count` equal parts of the items, or all of them if they are fewer."""
    count = min(count, len(items))
    return [items[int((part + 0.5) * len(items) / count)] for part in range(count)]


def cell_extremes(picture: Picture) -> np.ndarray:
    """Return the low and the high value of each cell and channel, as (GRID, GRID, channels, 2)."""
    height, width, count = picture.pixels.shape
    extremes = np.empty((GRID, GRID, count, 2), np.float32)
    if picture.pixels.dtype == np.uint8:
        extremes[:] = EIGHT_BITS
        return extremes
    for row, column in np.ndindex(GRID, GRID):
        cell = picture.part(_inside(row, height), _inside(column, width))
        values = np.sort(cell.floats().reshape(-1, count).T.copy())  # Missing values come last.
        last = (np.count_nonzero(~np.isnan(values), axis=1) - 1).clip(0)
        aside = np.minimum(_SET_ASIDE, last // 4)
        extremes[row, column] = np.take_along_axis(values, np.column_stack([aside, last - aside]), axis=1)
    return extremes


def _inside(cell: int, length: int) -> slice:
    """Return the rows, or the columns, that lie wholly in a cell. There is always one."""
    first = min(-(-cell * length // GRID), length - 1)
    end = max((cell + 1) * length // GRID, first + 1)
    return slice(first, end, -(-(end - first) // _CELL_SIDE))
