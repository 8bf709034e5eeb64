"""A project keeps its objects' flags, and one from before VOC was counted from 1 keeps its boxes."""

import json
import zipfile

import pytest

from tests.annotated import read, splits
from tileviz.engine.dataset.model import UNLISTED, Box
from tileviz.engine.dataset.reading import NO_CORRECTIONS
from tileviz.engine.io.annotations.values import outlined
from tileviz.engine.project import edits
from tileviz.engine.project.correcting import correct, reread
from tileviz.engine.project.document import Document
from tileviz.engine.project.file import load_project, save_project

VOC = """<annotation><object><name>kite</name><difficult>1</difficult><truncated>1</truncated>
<bndbox><xmin>8</xmin><ymin>1</ymin><xmax>28</xmax><ymax>20</ymax></bndbox></object></annotation>"""


@pytest.fixture
def document(tmp_path):
    files = {"Annotations/a.xml": VOC, "Annotations/b.xml": VOC, "ImageSets/Main/train.txt": "a\n"}
    return Document.new(read(tmp_path / "data", "JPEGImages/a.png JPEGImages/b.png", files))


@pytest.fixture
def earlier(document, tmp_path):
    """The document as it opens from a project that has VOC's own numbers, and its difficult classes."""
    save_project(document, tmp_path / "new.tileviz")
    with (
        zipfile.ZipFile(tmp_path / "new.tileviz") as new,
        zipfile.ZipFile(tmp_path / "old.tileviz", "w") as old,
    ):
        as_it_was = {"boxes": [["kite", [8, 1, 28, 20]]], "difficult": ["kite"]}
        lines = [json.dumps(json.loads(line) | as_it_was) for line in new.read("samples.jsonl").splitlines()]
        old.writestr("samples.jsonl", "\n".join(lines))
        old.writestr("project.json", json.dumps(json.loads(new.read("project.json")) | {"version": 3}))
    return load_project(tmp_path / "old.tileviz")


def test_flags_are_saved(document, tmp_path):
    crowd = outlined("bird", [(1, 1), (9, 2), (5, 8)])._replace(flags=("crowd",))
    document = edits.set_boxes(document, "JPEGImages/b.png", [crowd, Box("bird", (1, 1, 5, 5))])
    save_project(document, tmp_path / "p.tileviz")
    first, second = load_project(tmp_path / "p.tileviz").dataset.samples
    assert first.boxes == (Box("kite", (7, 0, 28, 20), flags=("truncated", "difficult")),)
    assert second.boxes == (crowd, Box("bird", (1, 1, 5, 5)))


def test_an_earlier_project_opens_with_its_boxes_as_they_were_saved(earlier):
    for sample in earlier.dataset.samples:
        assert sample.boxes == (Box("kite", (8, 1, 28, 20), flags=("difficult",)),)
        assert sample.difficult == ("kite",)


def test_a_correction_does_not_take_an_earlier_reading_for_the_users_edits(earlier, document):
    drawn = Box("kite", (30, 30, 40, 40))
    earlier = edits.set_boxes(earlier, "JPEGImages/a.png", [*earlier.dataset.samples[0].boxes, drawn])
    corrected = correct(earlier, reread(earlier.dataset, NO_CORRECTIONS)).dataset
    read_now = document.dataset.samples[0].boxes
    assert [sample.boxes for sample in corrected.samples] == [(*read_now, drawn), read_now]
    assert splits(corrected) == ["train", UNLISTED]
