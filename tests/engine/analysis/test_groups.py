"""Groups are compared picture by picture, with the intervals of the t-test."""

import numpy as np
import pytest
from scipy import stats

from tileviz.engine.analysis.heatmaps.groups import (
    GroupComparison,
    Observation,
    control_among,
    default_groups,
    summarise,
)
from tileviz.engine.evaluation.welch import difference, mean_interval
from tileviz.render.group_chart import write_group_chart


def observed(**groups):
    pairs = [(name, value) for name, values in groups.items() for value in values]
    return [Observation(row, f"{row}.png", name, value) for row, (name, value) in enumerate(pairs)]


@pytest.mark.parametrize("sizes", [(2, 2), (3, 11), (40, 6)])
def test_the_numbers_are_those_of_scipys_t_tests(sizes):
    random = np.random.default_rng(sizes)
    treated, untreated = random.normal(12, 4, sizes[0]), random.normal(10, 1, sizes[1])
    control, other = summarise(observed(treated=treated, untreated=untreated))
    test = stats.ttest_ind(treated, untreated, equal_var=False)
    assert (control.name, control.difference) == ("untreated", None)
    assert other.difference.interval == pytest.approx(tuple(test.confidence_interval()))
    assert other.difference.p_value == pytest.approx(test.pvalue)
    assert other.interval == pytest.approx(tuple(stats.ttest_1samp(treated, 0).confidence_interval()))


def test_the_intervals_hold_the_truth_95_times_in_100():
    random = np.random.default_rng(0)
    hits = []
    for _ in range(2000):
        few, many = random.normal(3, 5, 5), random.poisson(2, 12)
        low, high = mean_interval(few)
        gap_low, gap_high = difference(few, many).interval
        hits.append([low < 3 < high, gap_low < 1 < gap_high])
    assert np.mean(hits, axis=0) == pytest.approx([0.95, 0.95], abs=0.015)


def test_the_slices_of_a_file_count_once_and_one_picture_has_no_interval():
    stack = [Observation(10 + number, "stack.tif", "b", number) for number in range(5)]
    groups = summarise([*observed(a=[1, 2, np.nan]), *stack])
    assert [len(group.points) for group in groups] == [2, 1]
    assert (groups[1].mean, groups[1].interval, groups[1].difference) == (2, None, (0.5, None, None))
    caption = GroupComparison("cell", "count", "", groups).caption
    assert "b − a = 0.500." in caption and "count once" in caption and "no interval" in caption


def test_videos_are_not_called_pictures():
    clips = [Observation(row, f"{row // 2}.MP4", "ab"[row // 4], row) for row in range(8)]
    caption = GroupComparison("car", "count", "", summarise(clips)).caption
    assert "Count of car per frame" in caption and "in 2 videos" in caption and "picture" not in caption


def test_which_groups_and_which_control():
    assert default_groups([None, None], ["a", "b"]) == ["a", "b"]
    assert default_groups(["x", "y"], ["a", "b"]) == ["x", "y"]
    assert default_groups([None, None], ["train/images", "val/images"]) is None
    assert control_among(["10 uM", "day1_Ctrl", "newt"]) == "day1_Ctrl"
    assert control_among(["b", "a", "newt"]) == "a"
    assert control_among(["b", "control"], "B") == "b"


def test_the_chart_shows_names_as_they_were_typed(tmp_path):
    groups = summarise(observed(**{"$a^$": [1, 2, 3], "<b>": [4]}))
    write_group_chart(GroupComparison("cell", "area", "µm²", groups), tmp_path / "chart.svg")
    content = (tmp_path / "chart.svg").read_text()
    assert all(text in content for text in ("$a^$", "&lt;b&gt;", "Area of cell (µm²)", "n = 3"))
