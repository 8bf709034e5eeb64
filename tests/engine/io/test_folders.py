from dataclasses import replace

import pytest

from tests.pictures import save, write_video
from tileviz.engine.dataset.splits import folds, stratified, training
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset


@pytest.mark.parametrize(
    "expected",
    [
        {"cat/1.jpg": ("cat", None), "dog/deep/2.PNG": ("dog", None), "3.jpg": (None, None)},
        {
            "train/cat/1.jpg": ("cat", "train"),
            "Valid/cat/1.jpg": ("cat", "val"),
            "test/1.jpg": (None, "test"),
        },
        {"bus/1.jpg": ("bus", None), "train/1.jpg": ("train", None)},
        {"train/train/1.jpg": ("train", "train"), "train/bus/1.jpg": ("bus", "train")},
        {"cat/train/1.jpg": ("cat", "train"), "dog/test/1.jpg": ("dog", "test")},
        {"archive/images/été 夏/1.jpg": ("été 夏", None), "archive/images/b/1.jpg": ("b", None)},
        {"only/1.jpg": ("only", None)},
    ],
)
def test_folder_layouts(tmp_path, expected):
    for name in expected:
        save(tmp_path / name)
    assert {s.id: (next(iter(s.labels), None), s.split) for s in open_dataset(tmp_path).samples} == expected


def test_stray_files_are_ignored_and_bad_ones_listed(tmp_path):
    whole = save(tmp_path / "a" / "good.jpg").read_bytes()
    write_video(tmp_path / "b" / "clip.mp4")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    for name in (".DS_Store", "._good.jpg", "Thumbs.db", "text.jpg", "text.mp4", "photo.cr2"):
        (tmp_path / "a" / name).write_text("junk")
    (tmp_path / "a" / "cut.jpg").write_bytes(whole[:-300])
    (tmp_path / "a" / "empty.png").touch()
    before = set(tmp_path.rglob("*"))
    dataset = open_dataset(tmp_path)
    assert [sample.id for sample in dataset.samples] == ["a/good.jpg", "b/clip.mp4"]
    causes = {
        "cut.jpg": "truncated",
        "empty.png": "empty",
        "text.jpg": "image",
        "text.mp4": "video",
        "photo.cr2": "camera raw",
    }
    reasons = {problem.path.rpartition("/")[2]: problem.reason for problem in dataset.problems}
    assert reasons.keys() == causes.keys()
    assert all(causes[name] in reasons[name] for name in causes)
    assert set(tmp_path.rglob("*")) == before


def test_nothing_to_open(tmp_path):
    with pytest.raises(UserError, match="no images or videos"):
        open_dataset(tmp_path)
    with pytest.raises(UserError, match="no file or folder"):
        open_dataset(tmp_path / "gone")


def test_training_samples(scenes):
    a, b, c, d = open_dataset(scenes).samples[:4]
    samples = [replace(a, split="train"), replace(b, split="val"), c, replace(d, labels=())]
    assert training(samples) == (samples[0], c)
    assert training(samples, "Validation") == (samples[1],)
    assert training(samples[1:]) == (c, samples[3])
    with pytest.raises(UserError, match="train, val, all"):
        training(samples, "test")


def test_folds_spread_classes_and_keep_groups_whole(scenes):
    samples = [
        replace(sample, group=f"{sample.labels}{place // 2}")
        for place, sample in enumerate(open_dataset(scenes).samples)
    ]
    numbers = folds(samples, 4)
    assert numbers[::2] == numbers[1::2]
    assert sorted(numbers[:8]) == sorted(numbers[8:]) == [0, 0, 1, 1, 2, 2, 3, 3]
    assert [sample.labels for sample in stratified(samples)[:6]].count(("day",)) == 3
