import cv2
import numpy as np
import pytest

from tests.photos import photo, write_photos
from tests.pictures import save
from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.splits import folds
from tileviz.engine.dataset.windows import Windowing, in_windows
from tileviz.engine.features.copies import candidates, groups, miniatures, pairs
from tileviz.engine.io.datasets.opening import open_dataset

EDITS = {
    "same": lambda pixels: pixels,
    "smaller": lambda pixels: cv2.resize(pixels, (70, 60), interpolation=cv2.INTER_AREA),
    "cropped": lambda pixels: pixels[9:-3, 4:-10],
    "mirrored": lambda pixels: pixels[:, ::-1],
    "darker": lambda pixels: pixels // 2,
}


def test_each_kind_of_copy_is_found_and_nothing_else(tmp_path):
    write_photos(tmp_path, 10)
    for number, (name, edit) in enumerate(EDITS.items()):
        save(tmp_path / "wood" / f"{name}.jpg", edit(photo([0, number])), quality=50)
    copies = groups.find_copies(open_dataset(tmp_path).samples)
    assert copies.sets == tuple((f"lake/{n:02}.png", f"wood/{name}.jpg") for n, name in enumerate(EDITS))
    assert not copies.scenes


def test_copies_are_remembered_until_a_file_changes(tmp_path, monkeypatch):
    write_photos(tmp_path, 3)
    assert not groups.find_copies(open_dataset(tmp_path).samples).sets
    save(tmp_path / "wood" / "01.png", photo([0, 1]))
    samples = open_dataset(tmp_path).samples
    assert groups.find_copies(samples).sets == (("lake/01.png", "wood/01.png"),)
    monkeypatch.setattr(miniatures, "miniatures", pytest.fail)
    assert groups.find_copies(samples[::-1]).sets == (("lake/01.png", "wood/01.png"),)


def test_an_unreadable_file_is_no_copy(tmp_path):
    samples = open_dataset(write_photos(tmp_path, 2)).samples
    samples[0].path.write_bytes(b"damaged")
    assert groups.group_numbers(samples).tolist() == [0, 1, 2, 3]


def test_the_trees_find_what_an_exact_search_does(monkeypatch):
    originals = [photo(seed, 64) for seed in range(150)]
    pictures = originals + [pixels[3:, :-4] for pixels in originals[:50]]
    greys = np.stack([miniatures.miniature_of(pixels).grey for pixels in pictures])
    monkeypatch.setattr(candidates, "_LEAF", 30)
    found = {tuple(sorted(pair)) for pair in pairs.alike_pairs(greys)}
    assert found == {(number, 150 + number) for number in range(50)}


def test_copies_and_given_groups_chain_into_one(tmp_path):
    write_photos(tmp_path, 4)
    save(tmp_path / "wood" / "00.png", photo([0, 0]))
    rows = [f"{name}/{n:02}.png,{name},{name}{n // 2}" for name in ("lake", "wood") for n in range(4)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label,group", *rows]))
    samples = open_dataset(tmp_path, tmp_path / "labels.csv").samples
    assert groups.group_numbers(samples).tolist() == [0, 0, 1, 1, 0, 0, 2, 2]
    fold = folds(groups.regrouped(samples), 3)
    assert fold[0] == fold[1] == fold[4] == fold[5] != fold[2]


def test_one_fixed_scene_is_not_one_group(tmp_path):
    write_photos(tmp_path, 6, edit=lambda pixels, name, number: photo(7) // 8 * 7 + pixels // 16)
    samples = open_dataset(tmp_path).samples
    assert [len(scene) for scene in groups.find_copies(samples).scenes] == [12]
    assert len(set(groups.group_numbers(samples))) == 12


def test_neighbouring_windows_count_as_one(tmp_path):
    recording = Sample("a", tmp_path / "a.mp4", 64, 48, frames=600, events=(Event("cart", 0, 10),))
    windows = in_windows([recording], Windowing(10))
    assert groups.group_numbers(windows).tolist() == [number // 6 for number in range(60)]
