"""What a dataset is. Everything here is an immutable value.

An annotation is a class with a geometry. A sample's `labels` cover the whole picture, its `boxes` a rectangle
or a shape within one, its `label_images` any pixels, and its `paint` those under a brush. A pixel that no
annotation covers is either background or unknown, and `coverage` says which.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.levels import Levels
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Reading
from tileviz.engine.dataset.shapes import UPRIGHT, Area, Shape

#: Which labels to learn from. "pictures" are those of whole pictures, and "boxes" are all that have a place:
#: boxes, shapes and label images.
LabelSource = Literal["pictures", "boxes"]

#: The split of a picture that its dataset's annotations do not mention. It is shown, but nothing
#: learns from it, since it may hold any class.
UNLISTED = "unlisted"

#: The radius of a stroke that is one pixel wide.
THINNEST_RADIUS = 0.5

#: A file's size in bytes and its time of change in nanoseconds.
Stamp = tuple[int, int]

#: What an annotator may say of an object. In COCO, a "crowd" is many objects under one outline. In VOC, a
#: "difficult" object is not scored, and a "truncated" one goes on beyond its box.
Flag = Literal["crowd", "difficult", "truncated"]


def outside(areas: Iterable[Area], positions: np.ndarray, margin: float = 0.0) -> np.ndarray:
    """Return which of these positions, (points, 2), lie in none of the areas, nor within `margin` of one."""
    free = np.ones(len(positions), bool)
    for x0, y0, x1, y1 in areas:
        before = positions < (x0 - margin, y0 - margin)
        beyond = positions > (x1 + margin, y1 + margin)
        free &= (before | beyond).any(axis=1)
    return free


class Box(NamedTuple):
    """An object's bounds, in pixels of the picture as displayed. With no `shape`, it fills them."""

    label: str
    xyxy: Area
    shape: Shape | None = None
    flags: tuple[Flag, ...] = ()


class Region(NamedTuple):
    """The pixels of one `value` in a label image, and their number. With no `label` they are background."""

    value: int
    label: str | None
    pixels: int


class LabelImage(NamedTuple):
    """A file that gives each pixel of a picture a value: an index, a grey level, or a colour as 0xRRGGBB.

    `regions` say what its values mean, and any other value is unknown. A `soft` image is black and white
    with greys at its edges, and is read as 0 and 255. `orientation` is the EXIF turn that it needs to lie on
    its picture. `slice_number` says which of a stack of labels it is, if it is not the whole file.
    """

    path: Path
    regions: tuple[Region, ...]
    stamp: Stamp = (0, 0)
    soft: bool = False
    orientation: int = UPRIGHT
    slice_number: int | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        return _once_each(region.label for region in self.regions if region.label)

    def renamed(self, old: str, new: str | None) -> "LabelImage":
        """Return this image with the class `new` for `old`. With `new` None, those pixels are background."""
        regions = (region._replace(label=new) if region.label == old else region for region in self.regions)
        return self._replace(regions=tuple(regions))


class Paint(NamedTuple):
    """A stroke of a round brush along `points`, in pixels of the picture as displayed, on one `frame`.

    It says that the picture under it is `label`, or with None that it is background.
    """

    label: str | None
    points: tuple[tuple[float, float], ...]
    radius: float
    frame: int = 0


class Event(NamedTuple):
    """A labelled stretch of a video: its first frame, and the one after its last."""

    label: str
    first: int
    end: int


class Slice(NamedTuple):
    """One of the pictures in a stack, such as a z-stack or a time series: its `number` from 0, of `total`."""

    number: int
    total: int


#: Where a sample's pixels are: its file, and the number of its slice, which is 0 in a file that has none.
Origin = tuple[Path, int]


class Problem(NamedTuple):
    """Something that was left out, and why."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Sample:
    """An image, or a video with `frames` frames, of which `interval` (first, past the last) count.

    `id` never changes, even when the data moves. Samples of one `group` are never split apart.
    `stamp` is that of the file when it was opened: the version that the labels speak of.
    `unknown` are the parts of the picture that its annotator marked to be left out.
    `accepted` is a result that the user has locked. It holds the paint already, and overrules all places.
    `channels` names those of a picture that is not ordinary grey or colour of 8 bits, and `levels` has the
    range of each, which it shares with its dataset. If each channel is a file, `path` is the first and
    `channel_files` name the others beside it. `pixel_size` is the side of a pixel in micrometres.
    A stack has a sample for each `slice`. They share a path and a group, and `origin` tells them apart.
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
    label_images: tuple[LabelImage, ...] = ()
    unknown: tuple[Box, ...] = ()
    paint: tuple[Paint, ...] = ()
    accepted: Accepted | None = None
    channels: tuple[str, ...] = ()
    levels: Levels | None = None
    channel_files: tuple[str, ...] = ()
    pixel_size: float | None = None
    slice: Slice | None = None

    @property
    def slice_number(self) -> int:
        return self.slice.number if self.slice else 0

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that hold its pixels."""
        return (self.path, *map(self.path.with_name, self.channel_files))

    @property
    def origin(self) -> Origin:
        return self.path, self.slice_number

    @property
    def file_id(self) -> str:
        """The id of its whole file, which only the first slice of a stack has as its own."""
        return self.id.rpartition("#")[0] if self.slice_number else self.id

    @property
    def name(self) -> str:
        """Its id, as people read it. They count slices from 1."""
        return f"{self.file_id}, slice {self.slice.number + 1}" if self.slice else self.id

    def frame_in_file(self, frame: int | None) -> int | None:
        """Return the number that results give to one of its frames: a video's own, or that of its slice."""
        if self.slice:
            return self.slice.number
        return None if self.frames is None else frame

    @property
    def span(self) -> tuple[int, int]:
        """The first frame that counts, and the one past the last. An image is one frame."""
        return self.interval or (0, self.frames or 1)

    @property
    def noun(self) -> str:
        """What to call it in a sentence."""
        if self.interval:
            return "clip"
        return "picture" if self.frames is None else "video"

    @property
    def held_out(self) -> bool:
        return self.split in ("val", "test")

    @property
    def difficult(self) -> tuple[str, ...]:
        """The classes of which it has only difficult objects. VOC's measure passes over it for those."""
        easy = {box.label for box in self.boxes if "difficult" not in box.flags}
        return _once_each(box.label for box in self.boxes if box.label not in easy)

    @property
    def has_places(self) -> bool:
        """Whether anything says where in the picture its classes are, or that there are none."""
        return self.is_annotated or bool(self.paint)

    @property
    def is_annotated(self) -> bool:
        """Whether it has places other than paint. Those also say that the rest is background."""
        return bool(self.boxes or self.accepted) or any(image.regions for image in self.label_images)

    @property
    def has_ground_truth(self) -> bool:
        """Whether a prediction can be scored on it. Accepted outlines would only agree with themselves."""
        return self.is_annotated and not self.accepted

    @property
    def is_taught(self) -> bool:
        """Whether the user has painted it or accepted its result."""
        return bool(self.paint or self.accepted)

    @property
    def has_plain_boxes(self) -> bool:
        """Whether it teaches with a box that has no shape."""
        return not self.accepted and any(box.shape is None for box in self.boxes)

    @property
    def has_shapes(self) -> bool:
        """Whether any of its places is more exact than a rectangle."""
        return bool(self.label_images) or self.is_taught or any(box.shape for box in self.boxes)

    def classes(self, source: LabelSource) -> tuple[str, ...]:
        """Return the classes of one kind of label. A recording's events count among its picture labels."""
        if source == "boxes":
            names = [box.label for box in self.boxes]
            for image in self.label_images:
                names += image.classes
            names += [stroke.label for stroke in self.paint if stroke.label]
            names += self.accepted.classes if self.accepted else ()
            return _once_each(names)
        if self.events:
            return _once_each([*self.labels, *(event.label for event in self.events)])
        return self.labels

    @property
    def all_classes(self) -> tuple[str, ...]:
        labels = self.classes("pictures")
        return _once_each(labels + self.classes("boxes")) if self.has_places else labels


def _once_each(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def samples_noun(samples: Iterable[Sample]) -> str:
    """Return what to call any one of these samples: "picture", "video" or "clip", or "file" for a mixture."""
    nouns = {sample.noun for sample in samples} or {"picture"}
    return nouns.pop() if len(nouns) == 1 else "file"


def places_noun(samples: Iterable[Sample]) -> str:
    """Return what to call these samples' places, for users: "outlines" if any has a shape, else "boxes"."""
    return "outlines" if any(sample.has_shapes for sample in samples) else "boxes"


@dataclass(frozen=True, eq=False)
class Dataset:
    """The samples below `root`. `drawn` marks the built-in sample, which must never pass for real data.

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
        """How many samples each class has, by each kind of label."""
        of_pictures = [sample.classes("pictures") for sample in self.samples]
        of_places = [sample.classes("boxes") for sample in self.samples if sample.has_places]
        return {
            "pictures": Counter(chain.from_iterable(of_pictures)),
            "boxes": Counter(chain.from_iterable(of_places)),
        }

    @cached_property
    def classes(self) -> list[str]:
        """The classes of pictures, then those of places, each in alphabetical order."""
        of_pictures = sorted(self.counts["pictures"], key=str.casefold)
        of_places = sorted(self.counts["boxes"], key=str.casefold)
        return list(_once_each(of_pictures + of_places))

    @cached_property
    def noun(self) -> str:
        """What to call any one of the samples."""
        return samples_noun(self.samples)

    @cached_property
    def places_noun(self) -> str:
        """What to call the labels that have a place: "boxes" or "outlines"."""
        return places_noun(self.samples)

    @cached_property
    def unpainted(self) -> "Dataset":
        """The dataset without paint and accepted results, which teach heatmaps but are no ground truth."""
        if not any(sample.is_taught for sample in self.samples):
            return self
        samples = (
            replace(sample, paint=(), accepted=None) if sample.is_taught else sample
            for sample in self.samples
        )
        return replace(self, samples=tuple(samples))

    def source(self, preferred: LabelSource) -> LabelSource:
        """Return `preferred`, unless only the other kind of label exists."""
        other: LabelSource = "boxes" if preferred == "pictures" else "pictures"
        return other if self.counts[other] and not self.counts[preferred] else preferred
