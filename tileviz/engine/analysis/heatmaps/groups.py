"""Compare a measure between groups of pictures, such as control and treated.

The picture is the unit, since the objects in one are not independent. Nor are the slices or frames of one
file, which count as one picture with their mean.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.table import Grouping, Quantity, Table
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.welch import Difference, Interval, difference, mean_interval
from tileviz.engine.io.media import is_video
from tileviz.engine.wording import counted, listed, natural_key, sentences

#: The title of each quantity that can be compared, but for the mean intensity in a channel.
TITLES = {
    "count": "Count",
    "share": "Share",
    "area": "Area",
    "object_area": "Mean object area",
    "length": "Total length",
}
#: The name of a channel's mean intensity starts so, as its column in the table of objects does.
INTENSITY = "mean_"
SHARE_UNIT = "%"
#: What is compared where each group has a class of its own.
OWN_CLASS = "each group’s own class"
DEFAULT_COLOUR = "#2f7de1"
#: More labels or folders than this are compared only when the user asks for it.
_MOST_GROUPS = 12
_CONTROL = re.compile(
    r"(?<![^\W\d_])(controls?|ctrl|untreated|vehicle|dmso|mock|sham|baseline|wt|wild.?type)(?![^\W\d_])", re.I
)


class Observation(NamedTuple):
    """One row's value, which is NaN if it has none, with the path of its picture and its group's name."""

    row: int
    picture: str
    group: str | None
    value: float


class Point(NamedTuple):
    """One file's value: the mean of its `rows` in the table."""

    name: str
    value: float
    rows: tuple[int, ...]


class Group(NamedTuple):
    """A group's mean with its 95% `interval`, and its `difference` from the control, unless it is that."""

    name: str
    points: tuple[Point, ...]
    mean: float
    interval: Interval | None
    difference: Difference | None


@dataclass(frozen=True)
class GroupComparison:
    """One quantity of one class in each group. The first of `groups` is the control."""

    class_name: str
    quantity: str
    unit: str
    groups: tuple[Group, ...]
    colour: str = DEFAULT_COLOUR

    @property
    def title(self) -> str:
        """The quantity with its class and its unit, as on a chart's scale."""
        what = TITLES.get(self.quantity) or f"Mean {self.quantity.removeprefix(INTENSITY)} intensity"
        counted_in = "frame" if self.noun == "video" else "picture"
        unit = f"per {counted_in}" if self.quantity == "count" else f"({self.unit})"
        return f"{what} of {self.class_name} {unit}"

    @property
    def noun(self) -> str:
        """What a point is."""
        names = [point.name for group in self.groups for point in group.points]
        return "video" if all(is_video(Path(name)) for name in names) else "picture"

    @property
    def finding(self) -> str:
        """The sentences that give each mean and each difference."""
        control, *others = self.groups
        means = "; ".join(
            f"{group.name} {_estimate(group.mean, group.interval)} in {counted(len(group.points), self.noun)}"
            for group in self.groups
        )
        unit = " percentage points" if self.unit == SHARE_UNIT else ""
        differences = [
            f"{group.name} − {control.name} = {_estimate(gap.value, gap.interval, unit)}."
            for group in others
            if (gap := group.difference)
        ]
        return sentences(f"{self.title}: {means}.", *differences)

    @property
    def caption(self) -> str:
        """The finding, and how to read it and its chart."""
        points = [point for group in self.groups for point in group.points]
        return sentences(
            self.finding,
            f"Each point is a {self.noun}, and bars are means with 95% confidence intervals (CI).",
            "Differences have Welch's intervals." if len(self.groups) == 2 else None,
            "Differences have Welch's intervals, each taken alone." if len(self.groups) > 2 else None,
            "The slices or frames of one file count once." if any(each.rows[1:] for each in points) else None,
            None if all(each.interval for each in self.groups) else f"One {self.noun} alone has no interval.",
        )

    def records(self) -> list[dict[str, object]]:
        """Return a row of groups.csv for each group."""
        records: list[dict[str, object]] = []
        for group in self.groups:
            gap = group.difference
            low, high = group.interval or (None, None)
            gap_low, gap_high = (gap and gap.interval) or (None, None)
            records.append(
                {
                    "class": self.class_name,
                    "quantity": self.quantity,
                    "unit": self.unit,
                    "group": group.name,
                    "pictures": len(group.points),
                    "mean": group.mean,
                    "mean_low": low,
                    "mean_high": high,
                    "control": self.groups[0].name,
                    "difference": gap and gap.value,
                    "difference_low": gap_low,
                    "difference_high": gap_high,
                    "p_value": gap and gap.p_value,
                }
            )
        return records


def number_text(value: float) -> str:
    """Return a number with three significant digits, or else whole, and with no exponent."""
    decimals = max(2 - math.floor(math.log10(abs(value))), 0) if value else 0
    return f"{value:,.{min(decimals, 9)}f}".replace("-", "−")


def _estimate(value: float, interval: Interval | None, unit: str = "") -> str:
    limits = f" (95% CI {' to '.join(map(number_text, interval))})" if interval else ""
    return f"{number_text(value)}{unit}{limits}"


def default_groups(labels: Sequence[str | None], folders: Sequence[str]) -> Sequence[str | None] | None:
    """Return each row's group: its label, or else its folder. Return None if neither parts the rows.

    Folders such as train and val are not groups.
    """
    if 2 <= len(set(labels) - {None, ""}) <= _MOST_GROUPS:
        return labels
    names = set(folders)
    are_splits = any(split_named(part) for name in names for part in name.split("/"))
    return folders if 2 <= len(names) <= _MOST_GROUPS and not are_splits else None


def control_among(groups: Iterable[str | None], named: str | None = None) -> str:
    """Return the group that the user has `named`, or else one that is named like a control, or the first."""
    names = sorted({name for name in groups if name}, key=natural_key)
    if named is None:
        return next(filter(_CONTROL.search, names), names[0])
    for name in sorted(names, key=lambda name: name != named):
        if name.casefold() == named.casefold():
            return name
    raise UserError(f"There is no group {named!r}. Choose from: {listed(names, _MOST_GROUPS, 'or')}.")


def own_classes(groups: Sequence[str | None], classes: Sequence[str], areas: np.ndarray) -> list[int] | None:
    """Return the number of each row's class, if every group has a class of its name and no other.

    Masks in folders are read so. One such class is absent from the other groups by definition, so each
    group must be measured by its own. `areas` is (rows, classes), and NaN where a row is not measured.
    """
    if len(set(groups)) < 2 or not set(groups) <= set(classes):
        return None
    own = [classes.index(str(group)) for group in groups]
    is_other = np.arange(len(classes)) != np.array(own)[:, None]
    return None if (areas[is_other] > 0).any() else own


def summarise(observations: Iterable[Observation], control: str | None = None) -> tuple[Group, ...]:
    """Return the groups that have any value, with the control first."""
    files: dict[str, dict[str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
    for each in observations:
        if each.group and not math.isnan(each.value):
            files[each.group][each.picture].append(each)
    if not files:
        return ()
    first = control if control in files else control_among(files)
    groups: list[Group] = []
    for name in sorted(files, key=lambda name: (name != first, natural_key(name))):
        points = _points(files[name])
        values = [point.value for point in points]
        gap = difference(values, [point.value for point in groups[0].points]) if groups else None
        groups.append(Group(name, points, fmean(values), mean_interval(values), gap))
    return tuple(groups)


def _points(files: Mapping[str, Sequence[Observation]]) -> tuple[Point, ...]:
    return tuple(
        Point(Path(picture).name, fmean(each.value for each in own), tuple(each.row for each in own))
        for picture, own in files.items()
    )


def compare_groups(
    table: Table,
    quantity: Quantity,
    class_name: str,
    control: str | None = None,
    by: Grouping | None = None,
    colour: str = DEFAULT_COLOUR,
) -> GroupComparison | None:
    """Compare a table's measured rows `by` label or folder. Return None if none of them has a group."""
    rows = table.rows
    chosen: dict[str | None, Sequence[str | None]] = {"label": rows.comparison_groups, "folder": rows.folders}
    names = chosen.get(by) or default_groups(rows.comparison_groups, rows.folders) or rows.comparison_groups
    own = own_classes(names, table.classes, table.values("share"))
    values = table.values(quantity)[np.arange(len(names)), own or table.classes.index(class_name)]
    unit = table.unit(quantity)
    if quantity == "share":
        values, unit = 100 * values, SHARE_UNIT
    observations = (
        Observation(row, str(sample.path), names[row], float(values[row]))
        for row, (sample, _) in enumerate(rows.pictures)
        if table.measured[row]
    )
    groups = summarise(observations, control)
    return (
        GroupComparison(OWN_CLASS if own else class_name, quantity, unit, groups, colour) if groups else None
    )
