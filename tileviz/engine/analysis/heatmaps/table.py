"""The table of measures: each class's share, area in pixels and number of pieces, in many pictures."""

import copy
import os
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Origin, Problem, Sample
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.io.tables import write_csv
from tileviz.engine.measuring.measures import Measures
from tileviz.engine.progress import QUIET, Progress

Quantity = Literal["share", "area", "pieces"]
QUANTITIES: tuple[Quantity, ...] = ("share", "area", "pieces")
Grouping = Literal["folder", "label"]

_SECONDS_BETWEEN_PARTIALS = 0.4
_SHARE_DIGITS = 6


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

    `areas` and `pieces` are (rows, classes), with NaN where there is no number yet. A row that is not
    `measured` may hold the numbers of an earlier plan, which stand in until it is.
    """

    def __init__(self, samples: Sequence[Sample], classes: tuple[str, ...]) -> None:
        self.rows = rows = Rows(samples)
        self.classes = classes
        self.areas = np.full((len(rows), len(classes)), np.nan)
        self.pieces = self.areas.copy()
        self.measured = np.zeros(len(rows), bool)
        self.problems: list[Problem] = []

    def copy(self) -> "Table":
        twin = copy.copy(self)
        twin.areas = self.areas.copy()
        twin.pieces = self.pieces.copy()
        twin.measured = self.measured.copy()
        twin.problems = list(self.problems)
        return twin

    def put(self, sample: Sample, frame: int, measures: Measures) -> None:
        row = self.rows.places[sample.origin, frame]
        self.areas[row] = [measures.areas[name] for name in self.classes]
        self.pieces[row] = [measures.pieces[name] for name in self.classes]
        self.measured[row] = True

    def borrow(self, earlier: "Table") -> None:
        """Let another table's numbers stand in, for the pictures and the classes that it has too."""
        rows, old_rows = self._shared_rows(earlier)
        for column, name in enumerate(self.classes):
            if name in earlier.classes:
                old_column = earlier.classes.index(name)
                self.areas[rows, column] = earlier.areas[old_rows, old_column]
                self.pieces[rows, column] = earlier.pieces[old_rows, old_column]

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

    def values(self, quantity: Quantity) -> np.ndarray:
        """Return one quantity, as (rows, classes)."""
        if quantity == "share":
            return self.areas / self.rows.pixels[:, None]
        return self.areas if quantity == "area" else self.pieces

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
    def header(self) -> list[str]:
        measures = [f"{name} {quantity}" for quantity in QUANTITIES for name in self.classes]
        return ["picture", "frame", "folder", "label", "width", "height", *measures]

    def records(self) -> Iterator[list[object]]:
        """Yield each measured row's values, in the order of `header`."""
        return map(self._record, np.flatnonzero(self.measured).tolist())

    def _record(self, row: int) -> list[object]:
        sample, frame = self.rows.pictures[row]
        return [
            str(sample.path),
            sample.frame_in_file(frame),
            self.rows.folders[row],
            "; ".join(sample.labels),
            sample.width,
            sample.height,
            *(self.areas[row] / self.rows.pixels[row]).round(_SHARE_DIGITS).tolist(),
            *map(int, self.areas[row]),
            *map(int, self.pieces[row]),
        ]

    def write(self, path: Path) -> None:
        write_csv(path, chain([self.header], self.records()))


def fill_table(plan: HeatmapPlan, begun: Table, first: Origin | None, progress: Progress = QUIET) -> Table:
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
    table.areas[~table.measured] = np.nan
    table.pieces[~table.measured] = np.nan
    return table
