from dataclasses import replace

import pytest

from tests.annotated import PETS, marks, read, splits
from tileviz.engine.dataset.model import UNLISTED, Box
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Offer
from tileviz.engine.io.datasets.opening import open_files
from tileviz.engine.project import edits
from tileviz.engine.project.correcting import correct, reread
from tileviz.engine.project.document import Document

BY_ROOM = Corrections(label_column="room")


def corrected(document, corrections):
    return correct(document, reread(document.dataset, corrections))


@pytest.fixture
def pets(tmp_path):
    return Document.new(read(tmp_path / "pets", "1.png 2.png 3.png 4.png 5.png", {"pets.csv": PETS}))


def test_a_correction_replaces_the_classes_and_can_be_taken_back(pets):
    pets = replace(pets, tiling=replace(pets.tiling, target="cat"))
    by_room = corrected(pets, BY_ROOM)
    assert marks(by_room.dataset) == [["hall"], ["hall"], ["yard"], ["yard"], []]
    assert (list(by_room.colours), by_room.tiling.target) == (["hall", "yard"], None)
    assert corrected(by_room, NO_CORRECTIONS).dataset.samples == pets.dataset.samples


def test_a_correction_keeps_every_kind_of_edit(pets, tmp_path):
    read(tmp_path / "more", "6.png")
    document = edits.add_label(pets, ["1.png", "5.png"], "asleep")
    document = edits.set_boxes(document, "2.png", [Box("bone", (1, 2, 30, 40))])
    document = edits.remove_samples(document, ["3.png"])
    document = edits.add_samples(document, [open_files([tmp_path / "more" / "6.png"])])
    document = edits.recolour_class(edits.add_class(document, "bird"), "bird", "#123456")
    document = corrected(document, BY_ROOM)
    assert [sample.path.stem for sample in document.dataset.samples] == ["1", "2", "4", "5", "6"]
    expected = [["hall", "asleep"], ["hall", ("bone", (1, 2, 30, 40))], ["yard"], ["asleep"], []]
    assert marks(document.dataset) == expected
    assert splits(document.dataset) == [None, None, None, None, UNLISTED]
    assert document.colours["bird"] == "#123456"


def test_a_renamed_class_does_not_outlive_its_column(pets):
    document = corrected(edits.rename_class(pets, "cat", "kitten"), BY_ROOM)
    assert document.dataset.classes == list(document.colours) == ["hall", "yard"]


def test_renamed_and_removed_classes_stay_so_in_pictures_that_come_back(tmp_path):
    media = "cat/1.png cat/spare/2.png dog/3.png owl/4.png misc/cat/5.png"
    document = Document.new(read(tmp_path, media))
    document = edits.rename_class(edits.rename_class(document, "cat", "kitten"), "owl", None)
    document = corrected(document, Corrections(not_classes=("misc",)))
    assert marks(document.dataset) == [["kitten"], ["kitten"], ["dog"], ["kitten"], []]
    assert list(document.colours) == ["kitten", "dog"]


def test_choosing_in_an_offer_of_label_images_states_both_sides():
    offer = Offer("label_images", ("masks", "edges"), chosen=("masks",))
    assert NO_CORRECTIONS.choosing(offer, ("edges",)) == Corrections(("edges",), ("masks",))
