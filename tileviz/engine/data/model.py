"""What a dataset is. Everything here is an immutable value."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

#: Which labels to learn from: those of whole pictures, or those of their boxes.
LabelSource = Literal["pictures", "boxes"]

#: The split of a picture that its dataset's annotations do not mention. It is shown, but nothing
#: learns from it, since it may hold any class.
UNLISTED = "unlisted"


#: A file's size in bytes and its time of change in nanoseconds.
Stamp = tuple[int, int]


class Box(NamedTuple):
    """An object's bounds, in pixels of the picture as displayed."""

    label: str
    xyxy: tuple[float, float, float, float]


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

    @property
    def held_out(self) -> bool:
        return self.split in ("val", "test")

    def classes(self, source: LabelSource) -> tuple[str, ...]:
        return self.labels if source == "pictures" else tuple({box[0]: None for box in self.boxes})

    @property
    def all_classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.labels + self.classes("boxes"))) if self.boxes else self.labels


@dataclass(frozen=True, eq=False)
class Dataset:
    """`drawn` marks the built-in sample, which must never pass for real data."""

    root: Path
    samples: tuple[Sample, ...]
    problems: tuple[Problem, ...] = ()
    drawn: bool = False

    @cached_property
    def by_id(self) -> dict[str, Sample]:
        return {sample.id: sample for sample in self.samples}

    @cached_property
    def counts(self) -> dict[LabelSource, Counter[str]]:
        """How many samples each class has."""
        sources: tuple[LabelSource, ...] = ("pictures", "boxes")
        return {
            source: Counter(c for sample in self.samples for c in sample.classes(source))
            for source in sources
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
