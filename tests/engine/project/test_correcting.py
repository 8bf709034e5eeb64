from dataclasses import replace

import numpy as np
import pytest

from tests.annotated import PETS, marks, read, splits
from tests.pictures import save
from tileviz.engine.dataset.model import UNLISTED, Box
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Offer
from tileviz.engine.io.datasets.opening import open_files
from tileviz.engine.project import edits
from tileviz.engine.project.correcting import correct, reread
from tileviz.engine.project.document import Document
from tileviz.engine.project.file import load_project, save_project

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


def test_a_project_keeps_its_corrections_and_can_be_corrected_again(pets, tmp_path):
    document = edits.add_label(corrected(pets, BY_ROOM), ["1.png"], "asleep")
    save_project(document, tmp_path / "pets.tileviz")
    loaded = load_project(tmp_path / "pets.tileviz")
    assert (loaded.dataset.corrections, loaded.dataset.reading) == (BY_ROOM, document.dataset.reading)
    assert marks(corrected(loaded, NO_CORRECTIONS).dataset)[:2] == [["cat", "asleep"], ["dog"]]


def test_label_images_can_be_made_pictures_and_back(tmp_path):
    for name in "123":
        save(tmp_path / "images" / f"{name}.png", size=(64, 48))
        save(tmp_path / "masks" / f"{name}.png", np.pad(np.full((16, 32), 255, np.uint8), 16))
    first = edits.add_label(Document.new(read(tmp_path, "")), ["images/1.png"], "asleep")

    def ticking(document, *folders):
        [offer] = [offer for offer in document.dataset.reading.offers if offer.correction == "label_images"]
        return corrected(document, document.dataset.corrections.choosing(offer, folders))

    as_pictures = ticking(first)
    assert (len(as_pictures.dataset.samples), list(as_pictures.colours)) == (6, ["asleep", "masks"])
    assert ticking(as_pictures, "masks").dataset.samples == first.dataset.samples
