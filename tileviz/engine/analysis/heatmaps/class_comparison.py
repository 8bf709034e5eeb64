"""Compare a measure between the classes of the same pictures, such as crop against weed cover."""

from dataclasses import dataclass

import numpy as np

from tileviz.engine.analysis.heatmaps.groups import SHARE_UNIT, Group, GroupComparison, Observation, summarise
from tileviz.engine.analysis.heatmaps.table import Quantity, Table
from tileviz.engine.evaluation.welch import Difference, mean_interval
from tileviz.engine.wording import sentences

#: The points have no class's colour.
_GREY = "#778296"


@dataclass(frozen=True)
class ClassComparison(GroupComparison):
    """A comparison whose `groups` are classes. Each has a point for every picture."""

    @property
    def caption(self) -> str:
        return sentences(
            self.finding,
            f"Each point is a {self.noun}, and bars are means with 95% confidence intervals (CI).",
            f"Differences are paired by {self.noun}.",
        )


def _paired(own: Group, reference: Group) -> Difference:
    """Return the mean of the pictures' own differences, with Student's interval and test."""
    from scipy.stats import ttest_1samp

    gaps = [one.value - other.value for one, other in zip(own.points, reference.points, strict=True)]
    p_value = float(ttest_1samp(gaps, 0).pvalue) if np.ptp(gaps) else None
    return Difference(float(np.mean(gaps)), mean_interval(gaps), p_value)


def compare_classes(table: Table, quantity: Quantity) -> ClassComparison | None:
    """Compare each class with the first, over the measured rows. Return None if there are none."""
    values, unit = table.values(quantity), table.unit(quantity)
    if quantity == "share":
        values, unit = 100 * values, SHARE_UNIT
    groups = summarise(
        (
            Observation(row, str(table.rows.pictures[row][0].path), name, value)
            for row in np.flatnonzero(table.measured).tolist()
            for name, value in zip(table.classes, values[row].tolist(), strict=True)
        ),
        control=table.classes[0],
    )
    if not groups:
        return None
    first, *others = groups
    paired = (group._replace(difference=_paired(group, first)) for group in others)
    return ClassComparison("each class", quantity, unit, (first, *paired), _GREY)
