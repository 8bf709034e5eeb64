"""What a dataset is. Everything here is an immutable value."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Reading

#: Which labels to learn from: those of whole pictures, or those of their boxes.
LabelSource = Literal["pictures", "boxes"]

#: The split of a picture that its dataset's annotations do not mention. It is shown, but nothing
#: learns from it, since it may hold any class.
UNLISTED = "unlisted"


#: A file's size in bytes and its time of change in nanoseconds.
Stamp = tuple[int, int]
#: A rectangle x0, y0, x1, y1 in the unit square.
Area = tuple[float, float, float, float]


def outside(areas: Iterable[Area], positions: np.ndarray, margin: float = 0.0) -> np.ndarray:
    """Which of these (x, y) lie in none of the areas, nor within `margin` of one."""
    free = np.ones(len(positions), bool)
    for area in areas:
        free &= ((positions < np.subtract(area[:2], margin)) | (positions > np.add(area[2:], margin))).any(
            axis=1
        )
    return free


class Box(NamedTuple):
    """An object's bounds, in pixels of the picture as displayed."""

    label: str
    xyxy: tuple[float, float, float, float]


class Event(NamedTuple):
    """A labelled stretch of a video: its first frame, and the one after its last."""

    label: str
    first: int
    end: int


class Problem(NamedTuple):
    """Something that was left out, and why."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Sample:
    """An image, or a video with `frames` frames, of which `interval` (first, past the last) count.

    `id` never changes, even when the data moves. Samples of one `group` are never split apart.
    `stamp` is that of the file when it was opened: the version that the labels speak of.
    """

    id: str
    path: Path
    width: int
    height: int
    frames: int | None = None
    interval: tuple[int, int] | None = None
    labels: tuple[str, ...] = ()
    boxes: tuple[Box, ...] = ()
    split: str | None = None
    group: str | None = None
    stamp: Stamp = (0, 0)
    events: tuple[Event, ...] = ()

    @property
    def span(self) -> tuple[int, int]:
        """The first frame that counts, and the one past the last. An image is one frame."""
        return self.interval or (0, self.frames or 1)

    @property
    def held_out(self) -> bool:
        return self.split in ("val", "test")

    def classes(self, source: LabelSource) -> tuple[str, ...]:
        """A recording's events count among its picture labels."""
        if source == "boxes":
            return tuple({box[0]: None for box in self.boxes})
        return (
            tuple(dict.fromkeys([*self.labels, *(e.label for e in self.events)]))
            if self.events
            else self.labels
        )

    @property
    def all_classes(self) -> tuple[str, ...]:
        labels = self.classes("pictures")
        return tuple(dict.fromkeys(labels + self.classes("boxes"))) if self.boxes else labels


@dataclass(frozen=True, eq=False)
class Dataset:
    """`drawn` marks the built-in sample, which must never pass for real data.

    `reading` says how the files were understood under `corrections`. Older projects have none.
    """

    root: Path
    samples: tuple[Sample, ...]
    problems: tuple[Problem, ...] = ()
    drawn: bool = False
    corrections: Corrections = NO_CORRECTIONS
    reading: Reading | None = None

    @cached_property
    def by_id(self) -> dict[str, Sample]:
        return {sample.id: sample for sample in self.samples}

    @cached_property
    def counts(self) -> dict[LabelSource, Counter[str]]:
        """How many samples each class has."""
        return {
            "pictures": Counter(chain.from_iterable([s.classes("pictures") for s in self.samples])),
            "boxes": Counter(chain.from_iterable([s.classes("boxes") for s in self.samples if s.boxes])),
        }

    @cached_property
    def classes(self) -> list[str]:
        """Picture classes, then box classes, each in alphabetical order."""
        return list(
            dict.fromkeys(name for names in self.counts.values() for name in sorted(names, key=str.casefold))
        )

    def source(self, preferred: LabelSource) -> LabelSource:
        """`preferred`, unless only the other kind of label exists."""
        other: LabelSource = "boxes" if preferred == "pictures" else "pictures"
        return other if self.counts[other] and not self.counts[preferred] else preferred
