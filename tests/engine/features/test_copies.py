import shutil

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
    "flipped": lambda pixels: pixels[::-1],
    "turned once": lambda pixels: np.rot90(pixels),
    "turned twice": lambda pixels: np.rot90(pixels, 2),
    "turned thrice": lambda pixels: np.rot90(pixels, 3),
    "transposed": lambda pixels: pixels.swapaxes(0, 1),
    "transposed back": lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    "darker": lambda pixels: pixels // 2,
}


def test_each_kind_of_copy_is_found_and_nothing_else(tmp_path):
    write_photos(tmp_path, 14)
    for number, (name, edit) in enumerate(EDITS.items()):
        save(tmp_path / "wood" / f"{name}.jpg", edit(photo([0, number])), quality=50)
    copies = groups.find_copies(open_dataset(tmp_path).samples)
    assert copies.sets == tuple((f"lake/{n:02}.png", f"wood/{name}.jpg") for n, name in enumerate(EDITS))
    assert not copies.scenes


@pytest.mark.parametrize("size", [1.5, 4])
def test_letters_on_a_plain_card_are_copies_only_of_themselves(size, tmp_path):
    def card(letter):
        plain = np.full((200, 200, 3), 250, np.uint8)
        return cv2.putText(plain, letter, (60, 140), cv2.FONT_HERSHEY_SIMPLEX, size, (0, 0, 0), 4)

    for number, letter in enumerate("ABCDEFGHOQbdpqnu69"):
        save(tmp_path / f"{number}.png", card(letter))
    save(tmp_path / "again.jpg", cv2.resize(card("A"), (120, 120), interpolation=cv2.INTER_AREA), quality=60)
    assert groups.find_copies(open_dataset(tmp_path).samples).sets == (("0.png", "again.jpg"),)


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


def test_identical_files_are_found_in_a_fixed_scene_and_with_no_detail(tmp_path):
    write_photos(tmp_path, 6, edit=lambda pixels, name, number: photo(7) // 8 * 7 + pixels // 16)
    shutil.copy(tmp_path / "lake" / "00.png", tmp_path / "wood" / "again.png")
    for name, level in (("a", 90), ("b", 90), ("c", 91)):
        save(tmp_path / "wood" / f"blank-{name}.png", np.full((40, 40, 3), level, np.uint8))
    assert groups.find_copies(open_dataset(tmp_path).samples).sets == (
        ("lake/00.png", "wood/again.png"),
        ("wood/blank-a.png", "wood/blank-b.png"),
    )


def test_identical_videos_are_found(tmp_path):
    samples = []
    for name, content in (("a", b"one"), ("b", b"two"), ("c", b"one")):
        (tmp_path / name).write_bytes(content)
        samples.append(Sample(name, tmp_path / name, 64, 48, frames=9, stamp=(3, 0)))
    assert groups.find_copies(samples).sets == (("a", "c"),)


def test_a_large_set_of_near_copies_of_two_kinds_is_one_set(tmp_path):
    write_photos(tmp_path, 8)
    for number in range(12):
        pixels = EDITS["cropped" if number % 2 else "same"](photo(99))
        save(tmp_path / "lake" / f"copy{number}.jpg", pixels, quality=70 + number)
    assert list(map(len, groups.find_copies(open_dataset(tmp_path).samples).sets)) == [12]


def test_an_ignored_area_neither_makes_copies_nor_hides_them(tmp_path):
    def with_top(seed, top):
        return np.vstack([photo(top)[:112], photo(seed)[112:]])

    for name, seed, top in (("a", 1, 7), ("b", 1, 8), ("c", 2, 8)):
        save(tmp_path / f"{name}.png", with_top(seed, top))
    samples = open_dataset(tmp_path).samples
    assert groups.find_copies(samples).sets == (("b.png", "c.png"),)
    assert groups.find_copies(samples, ignored=((0, 0, 1, 0.875),)).sets == (("a.png", "b.png"),)
    assert not groups.find_copies(samples, ignored=((0, 0, 1, 1),)).sets


def test_neighbouring_windows_count_as_one(tmp_path):
    recording = Sample("a", tmp_path / "a.mp4", 64, 48, frames=600, events=(Event("cart", 0, 10),))
    windows = in_windows([recording], Windowing(10))
    assert groups.group_numbers(windows).tolist() == [number // 6 for number in range(60)]
