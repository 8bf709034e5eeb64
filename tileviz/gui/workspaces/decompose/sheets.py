"""What Decompose's table shows: the pictures, the objects of one picture, or the groups."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.object_table import intensity_columns
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.table import Quantity, Table
from tileviz.engine.measuring.units import UNITS, working_unit
from tileviz.gui.workspaces.decompose.table_view import Column, Sheet

#: The sizes of an object, each with its title and the power of a length that it is.
_SIZES = {
    "area": ("Area", 2),
    "length": ("Length", 1),
    "width": ("Width", 1),
    "perimeter": ("Perimeter", 1),
    "x": ("x", 1),
    "y": ("y", 1),
}
#: The heading of each estimate in a group's record.
_ESTIMATES = {
    "mean": "Mean",
    "mean_low": "95% CI from",
    "mean_high": "to",
    "difference": "Difference",
    "difference_low": "95% CI from",
    "difference_high": "to",
}
_SIGNIFICANT_DIGITS = 3

#: A column with its value in each row.
_Filled = tuple[Column, np.ndarray]


def _sheet(heading: str, name: Callable[[int], str], filled: Sequence[_Filled], current: np.ndarray) -> Sheet:
    columns, values = zip(*filled, strict=True)
    return Sheet(heading, name, columns, np.column_stack(values), current)


def _words(title: str, cells: Any) -> _Filled:
    words, places = np.unique(np.array(cells, str), return_inverse=True)
    return Column(title, words=words.tolist()), places.astype(float)


def _pattern(values: np.ndarray) -> str:
    """Return the format in which a typical one of these numbers has three digits that count."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if (sizes == sizes.round()).all():
        return ",.0f"
    whole_digits = int(np.floor(np.log10(np.median(sizes)))) + 1
    return f",.{max(_SIGNIFICANT_DIGITS - whole_digits, 0)}f"


def _numbers(title: str, cells: Any) -> _Filled:
    values = np.array(cells, float)
    return Column(title, _pattern(values)), values


def _with_unit(title: str, unit: str) -> str:
    return f"{title} ({unit})" if unit else title


def of_pictures(table: Table, quantity: Quantity, is_current: bool, noun: str) -> Sheet:
    """Return a row for each picture: one quantity of each class, its group, and where its result is from."""
    values = table.values(quantity)
    pattern = ".1%" if quantity == "share" else _pattern(values)
    filled = [
        (Column(_with_unit(f"{name} {quantity}", table.unit(quantity)), pattern, name), own)
        for name, own in zip(table.classes, values.T, strict=True)
    ]
    if any(table.rows.comparison_groups):
        filled.append(_words("Group", [group or "" for group in table.rows.comparison_groups]))
    origins = table.of_pictures["origin"]
    is_corrected = table.of_pictures["painted"] & (origins == "predicted")
    filled.append(_words("Result", np.where(is_corrected, "predicted, painted", origins)))
    return _sheet(noun.capitalize(), table.rows.name, filled, table.measured & is_current)


def of_objects(result: SegmentedPicture, rows: Sequence[Mapping[str, Any]], is_current: bool) -> Sheet:
    """Return a row for each object, with its sizes in real units if the picture has a pixel size."""

    def cells(column: str) -> list[Any]:
        return [row[column] for row in rows]

    unit = working_unit(result.pixel_size) if result.pixel_size else "px"
    pixel_side = result.pixel_size / UNITS[unit] if result.pixel_size else 1
    filled = [_words("Class", cells("class"))]
    for size, (title, power) in _SIZES.items():
        own_unit = f"{unit}²" if power == 2 and result.pixel_size else unit
        filled.append(_numbers(_with_unit(title, own_unit), np.array(cells(size)) * pixel_side**power))
    means = {
        column.replace("mean_", "Mean ", 1): cells(column) for column in intensity_columns(result.sample)
    }
    first, *others = means.values()
    if not result.sample.channels and all(other == first for other in others):
        means = {"Mean grey": first}
    filled += [_numbers(title, own) for title, own in means.items()]
    filled.append(_words("At the edge", ["yes" if touches else "no" for touches in cells("touches_edge")]))
    filled.append(_words("Result", cells("origin")))
    return _sheet("Object", lambda row: str(row + 1), filled, np.full(len(rows), is_current))


def of_groups(comparison: GroupComparison, is_current: bool) -> Sheet:
    """Return a row for each group: its mean, and its difference from the first, with their intervals."""
    groups = comparison.groups
    records = comparison.records()
    estimates = np.array([[record[key] for key in _ESTIMATES] for record in records], float)
    pattern = _pattern(estimates)
    titles = {**_ESTIMATES, "mean": _with_unit("Mean", comparison.unit)}.values()
    filled = [
        _numbers("n", [len(group.points) for group in groups]),
        *((Column(title, pattern), own) for title, own in zip(titles, estimates.T, strict=True)),
        (Column("p", ".2g"), np.array([record["p_value"] for record in records], float)),
    ]
    shown = [(column, values) for column, values in filled if np.isfinite(values).any()]
    return _sheet("Group", lambda row: groups[row].name, shown, np.full(len(groups), is_current))
