"""The table of measures: each class's share, area, count and length, in many pictures."""

import copy
import os
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.object_table import significant
from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.groups import comparison_group
from tileviz.engine.dataset.model import Origin, Problem, Sample
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.io.tables import write_csv
from tileviz.engine.measuring.measures import Measures
from tileviz.engine.measuring.units import UNITS, working_unit
from tileviz.engine.progress import QUIET, Progress

Quantity = Literal["share", "area", "count", "length"]
QUANTITIES: tuple[Quantity, ...] = ("share", "area", "count", "length")
QUANTITY_TITLES: dict[Quantity, str] = {
    "share": "Share",
    "area": "Area",
    "count": "Count",
    "length": "Total length",
}
Grouping = Literal["folder", "label"]

#: What is kept of each class in each picture, in pixels, and of the picture itself. NaN is no number yet.
_OF_CLASS = np.dtype([(name, float) for name in ("area", "count", "pieces", "length", "thin_area")])
_OF_PICTURE = np.dtype(
    [("known", float), ("pixel_size", float), ("origin", "U9"), ("painted", bool), ("learned_from", bool)]
)
_NOT_MEASURED = (np.nan, np.nan, "", False, False)
_SECONDS_BETWEEN_PARTIALS = 0.4
_SHARE_DIGITS = 6
_POWERS = {"area": 2, "length": 1}


class Groups(NamedTuple):
    """The `names` of the groups in alphabetical order, and the group of each member, which is a `row`."""

    names: list[str]
    groups: np.ndarray
    rows: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.groups, minlength=len(self.names))


class Rows:
    """The rows of a table: each image, each slice of a stack and each sampled frame of a video, once."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        once_each = {sample.origin: sample for sample in samples}.values()
        self.pictures = [(sample, frame) for sample in once_each for frame in sampled_frames(sample)]
        self.places = {(sample.origin, frame): row for row, (sample, frame) in enumerate(self.pictures)}
        self.pixels = np.array([sample.width * sample.height for sample, _ in self.pictures])
        #: Each row's folder, as a path from the one that they all lie in.
        self.folders = folder_names([sample.path.parent for sample, _ in self.pictures])
        #: The group that each row is compared in, or None.
        self.comparison_groups = [comparison_group(sample) for sample, _ in self.pictures]
        self.groups: dict[Grouping, Groups] = {
            "folder": _groups([(folder,) for folder in self.folders]),
            "label": _groups([sample.labels or ("",) for sample, _ in self.pictures]),
        }

    def __len__(self) -> int:
        return len(self.pictures)

    def row_of(self, sample: Sample, frame: int) -> int | None:
        """Return the row of an image, or of that sampled frame of a video which is nearest to `frame`."""
        nearest = min(sampled_frames(sample), key=lambda sampled: abs(sampled - frame))
        return self.places.get((sample.origin, nearest))

    def name(self, row: int) -> str:
        sample, frame = self.pictures[row]
        name = sample.name.removeprefix("./")
        return f"{name}, frame {frame}" if sample.frames else name


def folder_names(folders: list[Path]) -> list[str]:
    distinct = set(folders)
    if len({folder.anchor for folder in distinct}) != 1:  # They are on several of Windows' drives.
        return list(map(str, folders))
    top = Path(os.path.commonpath(list(distinct)))
    start = top.parent if top in distinct else top
    names = {folder: folder.relative_to(start).as_posix() for folder in distinct}
    return [names[folder] for folder in folders]


def _groups(memberships: list[tuple[str, ...]]) -> Groups:
    names = sorted({name for own in memberships for name in own}, key=str.casefold)
    places = {name: place for place, name in enumerate(names)}
    pairs = [(places[name], row) for row, own in enumerate(memberships) for name in own]
    groups, rows = np.array(pairs, np.intp).reshape(-1, 2).T
    return Groups(names, groups, rows)


class Table:
    """The measures of pictures by class. It holds no heatmap, so that it stays small.

    `of_classes` is (rows, classes) and `of_pictures` is (rows,), both with named fields. A row that is not
    `measured` may hold the numbers of an earlier plan, which stand in until it is.
    """

    def __init__(self, samples: Sequence[Sample], classes: tuple[str, ...]) -> None:
        self.rows = rows = Rows(samples)
        self.classes = classes
        self.of_classes = np.empty((len(rows), len(classes)), _OF_CLASS)
        self.of_pictures = np.empty(len(rows), _OF_PICTURE)
        self.measured = np.zeros(len(rows), bool)
        self.problems: list[Problem] = []
        self.clear_unmeasured()

    def clear_unmeasured(self) -> None:
        self.of_classes[~self.measured] = np.nan
        self.of_pictures[~self.measured] = _NOT_MEASURED

    def copy(self) -> "Table":
        twin = copy.copy(self)
        twin.of_classes = self.of_classes.copy()
        twin.of_pictures = self.of_pictures.copy()
        twin.measured = self.measured.copy()
        twin.problems = list(self.problems)
        return twin

    @property
    def areas(self) -> np.ndarray:
        """Each class's pixels, (rows, classes)."""
        return self.of_classes["area"]

    def put(self, sample: Sample, frame: int, measures: Measures) -> None:
        row = self.rows.places[sample.origin, frame]
        fields = (measures.areas, measures.counts, measures.pieces, measures.lengths, measures.thin_areas)
        self.of_classes[row] = [tuple(field[name] for field in fields) for name in self.classes]
        pixel_size = measures.pixel_size or np.nan
        story = (measures.origin, measures.painted, measures.trained_on)
        self.of_pictures[row] = (measures.known, pixel_size, *story)
        self.measured[row] = True

    def borrow(self, earlier: "Table") -> None:
        """Let another table's numbers stand in, for the pictures and the classes that it has too."""
        rows, old_rows = self._shared_rows(earlier)
        self.of_pictures[rows] = earlier.of_pictures[old_rows]
        for column, name in enumerate(self.classes):
            if name in earlier.classes:
                self.of_classes[rows, column] = earlier.of_classes[old_rows, earlier.classes.index(name)]

    def adopt(self, other: "Table") -> None:
        """Take over what another table of the same plan has measured."""
        self.borrow(other)
        rows, other_rows = self._shared_rows(other)
        self.measured[rows] = other.measured[other_rows]

    def _shared_rows(self, other: "Table") -> tuple[list[int], list[int]]:
        shared = [place for place in self.rows.places if place in other.rows.places]
        return [self.rows.places[place] for place in shared], [other.rows.places[place] for place in shared]

    def waiting(self, first: Origin | None = None) -> list[Sample]:
        """Return the samples that are still to be measured, in their order but starting at `first`."""
        pictures = self.rows.pictures
        start = next((row for row, (sample, _) in enumerate(pictures) if sample.origin == first), 0)
        in_turn = np.roll(np.arange(len(pictures)), -start)
        samples = [pictures[row][0] for row in in_turn[~self.measured[in_turn]]]
        return list({sample.origin: sample for sample in samples}.values())

    def holding(self, name: str) -> set[Origin]:
        """Return the pictures in which a class has been found."""
        if name not in self.classes:
            return set()
        rows = np.flatnonzero(self.areas[:, self.classes.index(name)] > 0)
        return {self.rows.pictures[row][0].origin for row in rows.tolist()}

    @property
    def thin_classes(self) -> list[str]:
        """The classes that have most of their area in thin objects, and so a length worth showing."""
        thin, whole = (np.nansum(self.of_classes[field], axis=0) for field in ("thin_area", "area"))
        return [name for name, is_thin in zip(self.classes, 2 * thin > whole, strict=True) if is_thin]

    @property
    def has_units(self) -> bool:
        """Whether every picture with numbers has a pixel size, so that they compare in real units."""
        sizes = self.of_pictures["pixel_size"][self.of_pictures["origin"] != ""]
        return bool(len(sizes) and np.isfinite(sizes).all())

    def unit(self, quantity: Quantity) -> str:
        """Return the unit of a quantity's `values`, or "" if it has none."""
        if quantity not in _POWERS:
            return ""
        if not self.has_units:
            return "pixels"
        unit = working_unit(float(np.nanmedian(self.of_pictures["pixel_size"])))
        return f"{unit}²" if quantity == "area" else unit

    def values(self, quantity: Quantity) -> np.ndarray:
        """Return one quantity in its `unit`, as (rows, classes). A share is of the pixels that are known."""
        if quantity == "share":
            return self.areas / self.of_pictures["known"].clip(1)[:, None]
        if quantity in _POWERS and self.has_units:
            sides = self.of_pictures["pixel_size"] / UNITS[self.unit("length")]
            return self.of_classes[quantity] * sides[:, None] ** _POWERS[quantity]
        return self.of_classes[quantity]

    def means(self, quantity: Quantity, by: Grouping) -> tuple[np.ndarray, np.ndarray]:
        """Return each group's number of measured rows, and their means as (groups, classes).

        A picture counts in each of its labels.
        """
        names, groups, rows = self.rows.groups[by]
        counted = self.measured[rows]
        counts = np.bincount(groups[counted], minlength=len(names))
        sums = np.zeros((len(names), len(self.classes)))
        np.add.at(sums, groups[counted], self.values(quantity)[rows[counted]])
        return counts, sums / np.where(counts, counts, np.nan)[:, None]

    @property
    def _any_pixel_size(self) -> bool:
        return bool(np.isfinite(self.of_pictures["pixel_size"][self.measured]).any())

    @property
    def header(self) -> list[str]:
        in_units = ["area_um2", "length_um"] if self._any_pixel_size else []
        quantities = ["share", "area", "pieces", "count", "length", *in_units]
        measures = [f"{name} {quantity}" for quantity in quantities for name in self.classes]
        story = ["group", "origin", "painted", "learned_from", "unknown_pixels", "pixel_size_um"]
        return ["picture", "frame", "folder", "label", "width", "height", *measures, *story]

    def records(self) -> Iterator[list[object]]:
        """Yield each measured row's values, in the order of `header`."""
        with_units = self._any_pixel_size
        return (self._record(row, with_units) for row in np.flatnonzero(self.measured).tolist())

    def _record(self, row: int, with_units: bool) -> list[object]:
        sample, frame = self.rows.pictures[row]
        own = self.of_classes[row]
        known, pixel_size, origin, painted, learned_from = self.of_pictures[row].tolist()
        in_units = [*own["area"] * pixel_size**2, *own["length"] * pixel_size] if with_units else []
        return [
            str(sample.path),
            sample.frame_in_file(frame),
            self.rows.folders[row],
            "; ".join(sample.labels),
            sample.width,
            sample.height,
            *(own["area"] / max(known, 1)).round(_SHARE_DIGITS).tolist(),
            *(int(value) for field in ("area", "pieces", "count") for value in own[field]),
            *own["length"].round(2).tolist(),
            *map(_number_or_none, in_units),
            self.rows.comparison_groups[row],
            origin,
            painted,
            learned_from,
            int(self.rows.pixels[row] - known),
            _number_or_none(pixel_size),
        ]

    def write(self, path: Path) -> None:
        write_csv(path, chain([self.header], self.records()))


def _number_or_none(value: float) -> float | None:
    return None if np.isnan(value) else significant(value)


def fill_table(
    plan: HeatmapPlan | LabelPlan, begun: Table, first: Origin | None, progress: Progress = QUIET
) -> Table:
    """Return the table with the rest of its rows measured, starting at the picture `first`.

    Copies of it go out as partial results.
    """
    table = begun.copy()
    table.problems = []
    next_partial = 0.0
    for heatmap in plan.run(table.waiting(first), table.problems, progress, with_weights=False):
        table.put(heatmap.sample, heatmap.frame, heatmap.measures)
        if time.monotonic() >= next_partial:
            progress.partial(table.copy())
            next_partial = time.monotonic() + _SECONDS_BETWEEN_PARTIALS
    # A picture that can no longer be decomposed must not keep its old numbers.
    table.clear_unmeasured()
    return table
