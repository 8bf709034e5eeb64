"""The steps from format 3 to 4, each on a copy of the saved project of format 3 with other records."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tileviz
from tileviz.engine.dataset.model import Paint
from tileviz.engine.dataset.run_lengths import from_pixels
from tileviz.engine.errors import UserError
from tileviz.engine.project.file import load_project, save_project
from tileviz.engine.settings import FeatureSettings

RUN_LENGTHS = {"counts": "04", "width": 2, "height": 2, "frame": [0, 0, 2, 2], "orientation": 1}


class Saved:
    """The records of a project of format 3, to change before it is opened."""

    def __init__(self, folder):
        self.path = shutil.copytree(Path(__file__).parent / "version3", folder / "copy") / "project.tileviz"
        with zipfile.ZipFile(self.path) as archive:
            self._members = {name: archive.read(name) for name in archive.namelist()}
        self.project = json.loads(self._members["project.json"])
        samples = map(json.loads, self._members["samples.jsonl"].splitlines())
        self.samples = {sample["id"]: sample for sample in samples}

    def open(self):
        self._members["project.json"] = json.dumps(self.project)
        self._members["samples.jsonl"] = "\n".join(map(json.dumps, self.samples.values()))
        with zipfile.ZipFile(self.path, "w") as archive:
            for name, content in self._members.items():
                archive.writestr(name, content)
        return load_project(self.path)


@pytest.fixture
def saved(tmp_path):
    return Saved(tmp_path)


def pin(sample, label, points, wanted=True, radius=0.125):
    return {
        "sample": sample,
        "frame": 0,
        "label": label,
        "wanted": wanted,
        "points": points,
        "radius": radius,
    }


def test_pins_become_dabs_of_paint_after_the_paint_that_was_there(saved):
    before = saved.open().dataset.by_id["night/night0.png"].paint
    saved.project["strokes"] = [
        pin("night/night0.png", "sky", [[0.25, 0.5], [0.75, 0.25]]),
        pin("night/night0.png", "sky", [[0.5, 0.5]], wanted=False),
        pin("removed.png", "sky", [[0.5, 0.5]]),
    ]
    document = saved.open()
    dabs = (Paint("sky", ((8, 16),), 4), Paint("sky", ((24, 8),), 4), Paint(None, ((16, 16),), 4))
    assert document.dataset.by_id["night/night0.png"].paint == (*before, *dabs)

    save_project(document, saved.path)
    assert load_project(saved.path).dataset.samples == document.dataset.samples


def test_a_pin_still_holds_its_place_where_only_whole_pictures_have_labels(saved):
    for sample in saved.samples.values():
        for key in ("boxes", "label_images", "paint", "unknown", "difficult"):
            sample.pop(key, None)
    saved.project["heatmap"] |= {"ranges": [], "centre": 0, "own_classes": False}
    saved.project["strokes"] = [pin("day/day0.png", "night", [[0.25, 0.25]])]
    picture = saved.open().dataset.by_id["day/day0.png"].path
    found = tileviz.find_classes(saved.path, picture)
    assert found.classes == ("day", "night")
    assert found[0].label_image[8, 8] == 2


@pytest.mark.parametrize(
    ("own_classes", "ticked", "candidates"),
    [(True, None, "own"), (True, ["sky"], "all"), (False, None, "all")],
)
def test_own_classes_counted_only_while_none_were_ticked(saved, own_classes, ticked, candidates):
    saved.project["heatmap"] |= {"own_classes": own_classes, "classes": ticked}
    assert saved.open().heatmap.candidates == candidates


@pytest.mark.parametrize(
    ("layout", "accepted"),
    [
        ("class folders", True),
        ("FiftyOne annotations", True),
        ("COCO annotations and class folders", False),
        ("CVAT annotations", False),
        ("LabelMe annotations", False),
    ],
)
def test_run_lengths_that_no_file_could_have_given_are_accepted_outlines(saved, layout, accepted):
    saved.project["reading"]["layout"] = layout
    saved.samples["day/day1.png"]["boxes"] = [["sky", [0, 0, 8, 8], RUN_LENGTHS]]
    saved.samples["night/night0.png"]["boxes"] = [["sky", [0, 0, 8, 8]]]
    samples = saved.open().dataset.by_id
    day, night = samples["day/day1.png"], samples["night/night0.png"]
    assert (bool(day.accepted), bool(day.boxes), night.accepted) == (accepted, not accepted, None)


def test_accepted_outlines_are_locked_with_their_pixels(saved):
    record = saved.samples["day/day1.png"]
    pieces = np.zeros((record["height"], record["width"]), np.uint8)
    pieces[2:9, 3:7], pieces[12:15, 1:14], pieces[13, 5] = 1, 2, 0
    record["paint"] = []
    record["boxes"] = [
        ["sky", bounds, from_pixels(pieces == number, bounds)._asdict()]
        for number, bounds in enumerate([(3, 2, 7, 9), (1, 12, 14, 15)], 1)
    ]
    accepted = saved.open().dataset.by_id["day/day1.png"].accepted
    assert accepted.names == ("sky", "sky")
    assert np.array_equal(accepted.numbers(), pieces)


def test_the_shelf_is_the_bottom_panel(saved):
    saved.project["view"]["decompose"]["shelf"] = "histograms"
    assert saved.open().view.decompose.bottom_panel == "histograms"


@pytest.mark.parametrize(
    ("square", "weights", "precision", "is_kept"),
    [(True, "digest", "auto", False), (False, "", "float32", False), (False, "digest", "float32", True)],
)
def test_words_of_square_tokens_or_unknown_weights_are_learned_again(
    saved, square, weights, precision, is_kept
):
    features = {"kind": "dinov2", "words": 3, "square": square, "precision": "float32"}
    saved.project["heatmap_features"] = features
    saved.project["heatmap_vocabulary"] |= {"settings": features, "weights": weights}
    document = saved.open()
    assert document.heatmap_features == FeatureSettings("dinov2", 3, precision=precision)
    assert (document.heatmap_vocabulary is not None) == is_kept
    assert document.vocabulary is not None


@pytest.mark.parametrize(
    "damage", [{"strokes": [{"sample": "day/day0.png"}]}, {"strokes": 3}, {"heatmap": None}]
)
def test_a_record_that_cannot_be_upgraded_is_reported_and_not_dropped(saved, damage):
    saved.project |= damage
    with pytest.raises(UserError, match=f"{next(iter(damage))} is wrong"):
        saved.open()
