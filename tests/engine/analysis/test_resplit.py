"""A new split keeps groups whole, balances the classes, and says what the old one's leak was worth."""

from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import balanced_accuracy_score

from tileviz.engine.analysis.cleaning.resplit import draw_split, shares_of, shortfalls
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.accuracy import Validation
from tileviz.engine.evaluation.hold_out import HoldOut

USUAL = shares_of("70,15,15")


def grouped(sizes, labels):
    groups = np.repeat(np.arange(len(sizes)), sizes).tolist()
    return [
        Sample(f"{n}.png", Path(f"{n}.png"), 1, 1, labels=(labels[g],)) for n, g in enumerate(groups)
    ], groups


def split(samples, groups, shares=USUAL):
    names = draw_split(samples, groups, shares)
    return [replace(sample, split=name) for sample, name in zip(samples, names, strict=True)]


@pytest.mark.parametrize("seed", range(10))
def test_groups_stay_whole_and_each_class_is_shared_out_as_asked(seed):
    random = np.random.default_rng(seed)
    samples, groups = grouped(random.geometric(0.35, 150), random.choice(list("aaabbc"), 150))
    drawn = split(samples, groups)
    assert len({(group, sample.split) for group, sample in zip(groups, drawn, strict=True)}) == 150
    for (label, total), (name, share) in product(Counter(s.labels for s in drawn).items(), USUAL.items()):
        assert abs(sum((s.labels, s.split) == (label, name) for s in drawn) - share * total) <= 1.5
    assert not shortfalls(drawn, groups, USUAL)
    assert split(samples[::-1], groups[::-1])[::-1] == drawn


@pytest.mark.parametrize("seed", range(10))
def test_a_few_large_groups_come_about_as_near_as_any_split_does(seed):
    sizes = np.random.default_rng(seed).integers(1, 30, 7)
    wanted = np.array(list(USUAL.values())) * sizes.sum()
    best = min(np.abs(np.bincount(sides, sizes, 3) - wanted).max() for sides in product(range(3), repeat=7))
    reached = Counter(sample.split for sample in split(*grouped(sizes, "a" * 7)))
    assert np.abs([reached[name] for name in USUAL] - wanted).max() <= best + 0.04 * sizes.sum()


def test_a_class_with_three_groups_is_in_every_split_and_one_with_a_single_group_is_learned():
    samples, groups = grouped([1] * 60 + [4, 4, 4, 2], "a" * 60 + "bbbc")
    drawn = split(samples, groups)
    assert {s.split for s in drawn if s.labels == ("b",)} == {"train", "val", "test"}
    assert {s.split for s in drawn if s.labels == ("c",)} == {"train"}
    assert "The split val has no “c”" in " ".join(shortfalls(drawn, groups, USUAL))


def test_sizes_that_cannot_be_met_are_named_with_those_that_were():
    samples, groups = grouped([90, 5, 5], "aaa")
    [note] = shortfalls(split(samples, groups), groups, USUAL)
    assert "70%, 15% and 15% could not be met, and are 90%, 5% and 5%" in note
    assert "the largest has 90" in note


def test_sizes_are_read_as_people_type_them():
    for typed in ("70, 15, 15", "70/15/15", "0.7,0.15,0.15", "70% 15% 15%", (70, 15, 15)):
        assert shares_of(typed) == pytest.approx({"train": 0.7, "val": 0.15, "test": 0.15})
    assert shares_of("80,20") == shares_of("80,0,20") == {"train": 0.8, "test": 0.2}
    for typed in ("", "70", "70,15,5", "0,50,50", "100,0,0", "110,-5,-5", "a,b,c", "nan,1,1", "25,25,25,25"):
        with pytest.raises(UserError, match="such as 70,15,15"):
            shares_of(typed)


def test_held_out_accuracy_is_that_of_a_ridge_regression_and_its_interval_covers_the_truth():
    found, expected, intervals = [], [], []
    for seed in range(60):
        labels = np.arange(160) % 2
        points = np.random.default_rng(seed).normal(size=(160, 3)) + labels[:, None]
        kernel = (points @ points.T / 20).astype(np.float32)
        tested = np.arange(160) >= 100
        task = Validation(np.eye(2, dtype=bool)[labels], np.arange(160))
        accuracy = HoldOut(kernel, task, tested).accuracy
        ridge = KernelRidge(alpha=0.05, kernel="precomputed").fit(kernel[:100, :100] + 1, labels[:100] - 0.5)
        expected.append(balanced_accuracy_score(labels[100:], ridge.predict(kernel[100:, :100] + 1) > 0))
        found.append(accuracy.value)
        intervals.append((accuracy.low, accuracy.high))
    assert found == pytest.approx(expected, abs=0.02)
    assert sum(low <= np.mean(expected) <= high for low, high in intervals) >= 54
