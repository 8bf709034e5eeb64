import os
import shutil
from dataclasses import replace

import pytest

from tileviz.engine.analysis.tilings import cached
from tileviz.engine.analysis.tilings.repeats import bests_by_chance, independent_groups
from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io import cache
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import Progress
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings


class Stages(Progress):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def report(self, stage, done, total):
        self.seen.add(stage)


@pytest.fixture
def question(scenes, tmp_path, empty_cache):
    dataset = open_dataset(shutil.copytree(scenes, tmp_path / "data"))
    vocabulary = obtain_vocabulary(dataset.samples, FeatureSettings(words=16))
    return Comparison(encode_samples(dataset.samples, vocabulary), dataset.samples)


def recalled(question, name="rectangle:2x3"):
    """Whether nothing was computed. Either way the answer must be that of a fresh computation."""
    mask, stages = parse_mask(name), Stages()
    listing = list_tilings(mask)
    found = cached.with_chance(cached.cached_ranking(replace(question), mask, listing, None, stages), stages)
    fresh = rank_mask(replace(question), mask, listing)
    assert list(found.ranking()) == list(fresh.ranking())
    assert (found.scorer.by_class(listing.regions) == fresh.scorer.by_class(listing.regions)).all()
    shuffled, _ = bests_by_chance(fresh, independent_groups(question))
    assert [list(best.values()) for best in found.shuffled] == shuffled.tolist()
    return stages.seen == {"Looking in the cache"}


def test_a_ranking_is_recalled_until_anything_that_it_depends_on_changes(question):
    first, *rest = question.samples
    ignoring = replace(question.encoded.store, ignored=((0, 0, 0.5, 0.5),))
    variants = [
        question,
        replace(question, target="day"),
        replace(question, fitness="paper"),
        replace(question, samples=tuple(rest)),
        replace(question, samples=(replace(first, labels=("night",)), *rest)),
        replace(question, samples=tuple(replace(sample, group=sample.id[-5]) for sample in question.samples)),
        replace(question, encoded=replace(question.encoded, store=ignoring)),
    ]
    assert [recalled(each) for each in variants * 2] == [False] * 7 + [True] * 7
    assert not recalled(question, "rectangle:3x2")
    shutil.copy(rest[-1].path, first.path)
    assert not recalled(question)


def test_a_damaged_or_unwritable_cache_costs_only_time(question, empty_cache):
    recalled(question)
    for entry in empty_cache.glob("rankings/*/*"):
        os.truncate(entry, 100)
    assert [recalled(question), recalled(question)] == [False, True]
    shutil.rmtree(empty_cache / "rankings")
    (empty_cache / "rankings").touch()
    assert [recalled(question), recalled(question)] == [False, False]


def test_only_the_latest_are_kept(question, monkeypatch):
    monkeypatch.setattr(cached, "KEPT", 4)
    for columns in range(1, 5):
        recalled(question, f"rectangle:{columns}x2")
    assert cache.usage()["rankings"].entries == 4 and recalled(question, "rectangle:4x2")
