"""Which pictures count as having changed a lot."""

from pathlib import Path

import pytest

from tileviz.engine.analysis.heatmaps.changes import large_changes
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample


def table(percents, unmeasured=()):
    samples = [Sample(name, Path("/data", name), 100, 100) for name in percents]
    made = Table(samples, ("crop",))
    made.areas[:, 0] = [100 * percent for percent in percents.values()]
    made.of_pictures["known"] = 100 * 100
    made.measured[:] = [name not in unmeasured for name in percents]
    return made


@pytest.mark.parametrize(
    ("before", "after", "is_large"),
    [(24, 0.7, True), (50, 62, True), (2, 0.4, True), (0, 1, True), (21, 23, False), (0.1, 0.4, False)],
)
def test_a_change_is_large_by_its_size_or_its_ratio(before, after, is_large):
    assert bool(large_changes(table({"a": before}), table({"a": after}))) == is_large


def test_the_largest_comes_first_and_only_measured_other_pictures_count():
    before = table({"a": 10, "b": 40, "stale": 40, "waiting": 40, "painted": 40}, unmeasured=["stale"])
    after = table({"new": 5, "painted": 0, "waiting": 0, "stale": 0, "b": 0, "a": 30}, unmeasured=["waiting"])
    changes = large_changes(before, after, [(Path("/data/painted"), 0)])
    assert [(each.sample.id, each.before, each.after) for each in changes] == [("b", 0.4, 0), ("a", 0.1, 0.3)]
