"""The interval of a gain in MAP, checked on simulated classifiers of which the truth is known."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tileviz.engine.evaluation.jackknife import Gain, deal_blocks, paired_gain, without_each_block
from tileviz.engine.evaluation.metrics import Scored, average_precisions
from tileviz.engine.studies.verdicts import verdict


def scored(truth, scores, blocks):
    measured = Scored({"map": 100 * np.mean(average_precisions(truth, scores))}, np.empty(0), np.empty(0))
    return replace(measured, map_without=without_each_block(truth, scores, blocks))


def simulated_gain(random, groups, splits, copies=1, advantage=0.0):
    """Two nearest-mean classifiers on features that are equally good, but for the first's `advantage`."""
    labels = np.arange(groups) * 2 // groups
    truth = labels[:, None] == np.arange(2)
    shared = random.normal(size=(groups, 4))
    features = [
        shared + random.normal(size=(groups, 4)) + labels[:, None] * (0.8 + extra) for extra in (advantage, 0)
    ]
    names = [f"{number:04}" for number in range(groups)]
    blocks = np.array(list(map(deal_blocks(names).get, names)))
    pairs = []
    for _ in range(splits):
        learned = np.concatenate([random.permutation(groups // 2) % 2 == 0 for _ in range(2)])
        test = np.repeat(np.flatnonzero(~learned), copies)
        pair = []
        for values in features:
            direction = values[learned & truth[:, 1]].mean(axis=0) - values[learned & truth[:, 0]].mean(
                axis=0
            )
            pair.append(scored(truth[test], np.outer(values[test] @ direction, [-1, 1]), blocks[test]))
        pairs.append(tuple(pair))
    return paired_gain(pairs)


@pytest.mark.parametrize(("groups", "splits", "copies"), [(120, 1, 1), (60, 3, 1), (60, 3, 5)])
def test_equally_good_methods_are_seldom_told_apart(groups, splits, copies):
    random = np.random.default_rng(0)
    gains = [simulated_gain(random, groups, splits, copies) for _ in range(100)]
    assert sum(not gain.within_noise for gain in gains) <= 10
    # Nor is the interval needlessly wide.
    assert np.median([gain.margin for gain in gains]) < 1.6 * 1.96 * np.std([gain.points for gain in gains])


def test_a_real_gain_is_found():
    random = np.random.default_rng(0)
    gains = [simulated_gain(random, 300, 3, advantage=0.8) for _ in range(20)]
    assert sum(gain.points > gain.margin for gain in gains) >= 18


def test_one_group_tells_nothing_but_each_left_out_in_turn_does():
    random = np.random.default_rng(0)
    truth = np.eye(2, dtype=bool).repeat(10, axis=0)
    pairs = [
        tuple(scored(truth, random.random((20, 2)), np.full(20, group)) for _ in "ab") for group in range(5)
    ]
    assert paired_gain(pairs[:1]).margin == math.inf
    leads = [ours.values["map"] - theirs.values["map"] for ours, theirs in pairs]
    student = 2.776 * np.std(leads, ddof=1) / math.sqrt(5)
    assert paired_gain(pairs).margin == pytest.approx(math.sqrt(2) * student, rel=1e-3)


@pytest.mark.parametrize(
    ("gain", "ending"),
    [
        (Gain(1.2, 3), "1.2 points of MAP above B, within the noise (±3.0)."),
        (Gain(-4, 3), "4.0 points of MAP below B, beyond the noise (±3.0)."),
        (Gain(1.2, math.nan), "1.2 points of MAP above B."),
        (Gain(0.01, 3), "level with B."),
    ],
)
def test_the_verdict_says_whether_a_gain_is_within_the_noise(gain, ending):
    assert verdict("A", gain, "B") == f"A is {ending}"
