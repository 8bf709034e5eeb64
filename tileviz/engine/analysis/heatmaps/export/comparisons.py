"""Every comparison of groups that the rows of shares.csv and objects.csv allow, as groups.csv has them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from tileviz.engine.analysis.heatmaps.export.merging import Records, records_of
from tileviz.engine.analysis.heatmaps.groups import (
    INTENSITY,
    OWN_CLASS,
    SHARE_UNIT,
    TITLES,
    GroupComparison,
    Observation,
    control_among,
    default_groups,
    own_classes,
    summarise,
)
from tileviz.engine.analysis.heatmaps.object_table import intensity_columns, object_rows, significant
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.table import Table, folder_names
from tileviz.engine.dataset.groups import comparison_group
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.io.export_index import Source, as_written
from tileviz.engine.io.tables import write_csv

NO_GROUPS = "The pictures are not in groups. Put them in 2 to 12 folders, such as control and treated."
#: A quantity's name, its unit, and its value in each row.
_Column = tuple[str, str, list[float]]


def source_of_row(row: Mapping[str, Any]) -> Source:
    return Source(as_written(row["picture"]), "" if row["frame"] is None else str(row["frame"]))


class Intensities:
    """The mean intensity of each class's pixels in each picture, gathered from the rows of its objects."""

    def __init__(self) -> None:
        self.columns: dict[str, None] = {}
        self._sums: dict[tuple[Source, str, str], tuple[float, float]] = {}

    def add(self, rows: Iterable[Mapping[str, Any]]) -> None:
        for row in rows:
            source, area = source_of_row(row), float(row["area"])
            for column, mean in row.items():
                if column.startswith(INTENSITY) and mean not in (None, ""):
                    self.columns[column] = None
                    key = (source, row["class"], column)
                    total, pixels = self._sums.get(key, (0, 0))
                    self._sums[key] = (total + float(mean) * area, pixels + area)

    def mean(self, source: Source, class_name: str, column: str) -> float:
        total, pixels = self._sums.get((source, class_name, column), (math.nan, 1))
        return total / pixels


def compare_records(
    records: Records, intensities: Intensities, control: str | None = None
) -> list[GroupComparison]:
    """Compare each quantity of each class, if the rows of a table fall into groups."""
    rows = list(records.values())
    folders = folder_names([Path(source.picture).parent for source in records])
    names = default_groups([row.get("group") for row in rows], folders)
    if names is None:
        return []
    control = control_among(names, control)
    columns = dict.fromkeys(column for row in rows for column in row)
    classes = [column.removesuffix(" count") for column in columns if column.endswith(" count")]
    # What is compared, with the class that it means in each row.
    subjects = {name: [name] * len(rows) for name in classes}
    shares = np.array([[float(row.get(f"{name} share") or 0) for name in classes] for row in rows])
    if own := own_classes(names, classes, shares):
        subjects = {OWN_CLASS: [classes[number] for number in own]}
    comparisons = []
    for class_name, in_rows in subjects.items():
        of_channels = [
            (column, "stored values", list(map(intensities.mean, records, in_rows, repeat(column))))
            for column in intensities.columns
        ]
        for quantity, unit, values in (*_sizes(rows, in_rows), *of_channels):
            pictures = (source.picture for source in records)
            groups = summarise(map(Observation, range(len(rows)), pictures, names, values), control)
            if groups:
                comparisons.append(GroupComparison(class_name, quantity, unit, groups))
    return comparisons


def groups_of(samples: Sequence[Sample]) -> Sequence[str | None] | None:
    """Return the group that each sample is compared in, if they fall into groups."""
    folders = folder_names([sample.path.parent for sample in samples])
    return default_groups([comparison_group(sample) for sample in samples], folders)


def check_comparison(samples: Sequence[Sample], quantities: Iterable[str], control: str | None) -> None:
    """Raise `UserError` if these samples have no such quantities, or no such group."""
    known = [*TITLES, *dict.fromkeys(column for sample in samples for column in intensity_columns(sample))]
    for quantity in quantities:
        check_choice("quantity", quantity, known)
    if control is not None:
        if not (names := groups_of(samples)):
            raise UserError(NO_GROUPS)
        control_among(names, control)


class GroupTally:
    """Takes one result after another to compare their groups. Where there are none, it measures nothing."""

    def __init__(self, samples: Sequence[Sample], classes: tuple[str, ...]) -> None:
        self._table = Table(samples, classes) if groups_of(samples) else None
        self._intensities = Intensities()

    def add(self, result: SegmentedPicture) -> None:
        if self._table:
            self._table.put(result.sample, result.frame, result.measures)
            self._intensities.add(object_rows(result))

    def comparisons(self, control: str | None = None) -> list[GroupComparison]:
        return compare_records(records_of(self._table), self._intensities, control) if self._table else []


def _sizes(rows: Sequence[Mapping[str, str]], classes: Sequence[str]) -> Iterator[_Column]:
    """Yield the quantities of one class in each row, in micrometres if every picture has a pixel size."""

    def values(quantity: str) -> list[float]:
        cells = (row.get(f"{name} {quantity}") for row, name in zip(rows, classes, strict=True))
        return [float(cell or math.nan) for cell in cells]

    has_units = all(row.get("pixel_size_um") for row in rows)
    counts = values("count")
    areas = values("area_um2" if has_units else "area")
    of_area, of_length = ("µm²", "µm") if has_units else ("pixels", "pixels")
    yield "count", "", counts
    yield "share", SHARE_UNIT, [100 * share for share in values("share")]
    yield "area", of_area, areas
    yield (
        "object_area",
        of_area,
        [area / (count or math.nan) for area, count in zip(areas, counts, strict=True)],
    )
    yield "length", of_length, values("length_um" if has_units else "length")


def group_records(comparisons: Iterable[GroupComparison]) -> list[dict[str, object]]:
    """Return the rows of groups.csv."""
    return [
        {column: significant(value) if isinstance(value, float) else value for column, value in row.items()}
        for comparison in comparisons
        for row in comparison.records()
    ]


def write_groups(path: Path, comparisons: Sequence[GroupComparison]) -> None:
    records = group_records(comparisons)
    write_csv(path, [list(records[0]), *(list(record.values()) for record in records)])
