"""The audit calls an accuracy better than chance only if guessing could hardly have reached it."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from tileviz.engine.analysis.audit.accuracy_map import beats_chance
from tileviz.engine.evaluation.accuracy import Accuracy


@pytest.mark.parametrize("groups", [2, 4, 8, 12, 40])
def test_being_right_on_every_group_counts_only_if_there_are_enough(groups):
    evidence = SimpleNamespace(validation=SimpleNamespace(groups=np.arange(groups).repeat(10)))
    faultless = Accuracy(value=1, error=0, chance=0.5, low=1, high=1)
    assert beats_chance(faultless, evidence) == (binom.pmf(groups, groups, 0.5) < 0.001)
