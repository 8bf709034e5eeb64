"""Evaluate keeps near-copies on one side of its own splits, and warns of a dataset's split that does not."""

import shutil
from dataclasses import replace

import pytest

from tests.photos import write_bursts, write_photos
from tileviz.engine.dataset.windows import Windowing
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.settings import EvaluationSettings
from tileviz.engine.studies.protocol import draw_splits, with_copies_as_one


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    return open_dataset(write_bursts(tmp_path_factory.mktemp("bursts"))).samples


def planned(samples, **settings):
    settings = EvaluationSettings(**settings)
    return with_copies_as_one(draw_splits(samples, "pictures", settings, Windowing()), "pictures", settings)


def scenes_of(samples):
    return {sample.id.split("-")[0] for sample in samples}


def test_random_splits_keep_a_burst_on_one_side(shots):
    plan = planned(shots)
    assert len(plan.splits) == 3 and not plan.leak
    for train, test in plan.splits:
        assert len(train) == len(test) == 24
        assert not scenes_of(train) & scenes_of(test)


def test_a_group_that_is_left_out_takes_its_near_copies_with_it(shots):
    grouped = [replace(sample, group="x" if sample.id[2:4] < "08" else "y") for sample in shots]
    grouped[0] = replace(grouped[0], group="y")
    for train, test in planned(grouped, by_group=True).splits:
        assert len({sample.group for sample in test}) == 1
        assert not scenes_of(train) & scenes_of(test)


def test_the_datasets_own_split_is_kept_but_its_leak_is_named(tmp_path):
    write_photos(tmp_path / "all", 8)
    for picture in sorted(tmp_path.glob("all/*/*")):
        folder = tmp_path / "data" / ("train" if picture.name < "05" else "test") / picture.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, folder)
    clean = open_dataset(tmp_path / "data").samples
    assert planned(clean).own and not planned(clean).leak
    one_group = [
        replace(sample, group="visit") if sample.id[-6:-4] in ("00", "07") else sample for sample in clean
    ]
    assert "2 of 6 test pictures have a member of the same group" in planned(one_group).leak

    shutil.copy(tmp_path / "data/train/lake/00.png", tmp_path / "data/test/lake/again.png")
    plan = planned(open_dataset(tmp_path / "data").samples)
    assert len(plan.splits[0].test) == 7
    assert "1 of 7 test pictures has a copy or near-copy in training" in plan.leak


def test_classes_that_are_each_one_burst_are_still_tested_with_a_warning(shots):
    plan = planned([replace(sample, labels=(sample.id.split("-")[0],)) for sample in shots])
    assert "16 of 16 test pictures" in plan.leak and "Too few" in plan.leak
