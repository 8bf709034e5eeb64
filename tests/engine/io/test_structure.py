"""Folders that are only structure, and classes in the names of files."""

import pytest

from tests.annotated import marks, read, said, splits

#: Each picture's path, then its class or "-", and then its split if it has one.
LAYOUTS = [
    (
        "SHORE_train/images/a/1.png a train",
        "SHORE_train/images/b/2.png b train",
        "SHORE_val/images/a/3.png a val",
    ),
    ("01_train/a/1.png a train", "01_train/b/2.png b train", "02_test/a/3.png a test"),
    ("freight_train/1.png freight_train", "night_train/2.png night_train", "speed_test/3.png speed_test"),
    (
        "seg_test/seg_test/a/1.png a test",
        "seg_train/seg_train/a/2.png a train",
        "seg_train/seg_train/b/3.png b train",
    ),
    ("holdout/a/1.png a test", "train/a/2.png a train", "train/b/3.png b train"),
    ("extra/a/1.png a", "train/a/2.png a train", "train/b/3.png b train"),
    ("test/cat/1.png Cat test", "train/Cat/2.png Cat train", "train/dog/3.png dog train"),
    ("test/1.png - test", "train/a/2.png a train", "train/b/3.png b train"),
]
#: Likewise, with what the user has to be told.
DOUBTFUL = {
    "no known class": ("cat/1.png cat", "dog/2.png dog", "unsorted/3.png - unlisted"),
    "in unknown were": ("test/unknown/1.png - test", "train/a/2.png a train", "train/b/3.png b train"),
    "in guesses were": ("guesses/1.png - unlisted", "test/a/2.png a test", "train/a/3.png a train"),
    "those in them for classes": ("fold1/a/1.png a", "fold1/b/2.png b", "fold2/a/3.png a"),
    "taken for storage": ("images/train/day1/1.png - train", "images/train/day2/2.png - train"),
    "may be the classes": ("x/a/1.png x", "x/b/2.png x", "y/a/3.png y", "y/b/4.png y"),
    "the same scenes": ("depth/1.jpg depth", "rgb/1.jpg rgb"),
    "train lacks: cat": ("test/cat/1.png cat test", "test/dog/2.png dog test", "train/cats/3.png cats train"),
    "Taken for background": ("banner.png -", "cat/1.png cat", "dog/2.png dog"),
    "were taken for classes": ("cat.0.jpg cat", "cat.1.jpg cat", "dog.0.jpg dog", "dog.1.jpg dog"),
    "could be classes": ("cat_0.jpg -", "cat_1.jpg -", "dog_0.jpg -", "dog_1.jpg -"),
}


def opened_as_stated(root, lines):
    """Write and open a layout, and check each picture's class and split."""
    dataset = read(root, " ".join(line.split()[0] for line in lines))
    found = zip(dataset.samples, marks(dataset), splits(dataset), strict=True)
    assert tuple(" ".join([s.id, *(own or "-"), split or ""]).strip() for s, own, split in found) == lines
    return dataset


@pytest.mark.parametrize("lines", LAYOUTS)
def test_plain_layouts_raise_no_doubt(tmp_path, lines):
    assert said(opened_as_stated(tmp_path, lines)) == ""


@pytest.mark.parametrize("told", DOUBTFUL)
def test_a_layout_with_two_readings_says_so_and_offers_the_other(tmp_path, told):
    reading = opened_as_stated(tmp_path, DOUBTFUL[told]).reading
    assert told in " ".join(reading.doubts)
    assert reading.offers


def test_a_folder_that_was_set_aside_can_be_made_a_class(tmp_path):
    dataset = read(tmp_path, "cat/1.png dog/2.png unsorted/3.png", class_folders=True)
    assert (dataset.classes, said(dataset)) == (["cat", "dog", "unsorted"], "")


def test_previews_are_left_unused_unless_they_are_said_to_be_pictures(tmp_path):
    dataset = read(tmp_path, "cat/1.jpg cat/thumbs/1.jpg dog/2.jpg previews/2_preview.jpg")
    assert list(dataset.by_id) == ["cat/1.jpg", "dog/2.jpg"]
    assert dataset.reading.unused == ("cat/thumbs/1.jpg", "previews/2_preview.jpg")
    assert read(tmp_path, "", not_label_images="previews").classes == ["cat", "dog", "previews"]
