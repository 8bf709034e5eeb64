"""Class colours are measured otherwise than they are chosen: in CIELAB, with Viénot's colour blindness."""

import os
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import pytest

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import add_class
from tileviz.engine.project.palette import CLASS_COLOURS, with_colours

FULL = np.eye(3)
PROTAN = np.array([[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]])
DEUTAN = np.array([[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]])


def distance(first, second, vision):
    linear = (np.array([list(bytes.fromhex(code[1:])) for code in (first, second)]) / 255) ** 2.2
    lab = cv2.cvtColor((linear @ vision.T).clip(0, 1)[None].astype(np.float32), cv2.COLOR_LRGB2Lab)[0]
    return np.linalg.norm(lab[0] - lab[1])


def closest(colours, pairs):
    """The least distance with full colour vision, and without red or green cones."""
    least = [
        min(distance(colours[a], colours[b], vision) for a, b in pairs) for vision in (FULL, PROTAN, DEUTAN)
    ]
    return least[0], min(least[1:])


def pairs_in(dataset):
    return {pair for sample in dataset.samples for pair in combinations(sample.all_classes, 2)}


@pytest.mark.parametrize("classes", [20, 80])
@pytest.mark.parametrize("seed", range(3))
def test_classes_that_meet_are_far_apart(classes, seed):
    random = np.random.default_rng(seed)
    labels = [
        (f"c{number}", f"c{(number + random.integers(1, classes)) % classes}")
        for number in [*range(classes)] * 2
    ]
    samples = tuple(Sample(str(number), Path("x"), 1, 1, labels=own) for number, own in enumerate(labels))
    dataset = Dataset(Path(), samples)
    colours = Document.new(dataset).colours
    full, colour_blind = closest(colours, pairs_in(dataset))
    assert full > 25 and colour_blind > 15
    assert len(set(colours.values())) == min(classes, len(CLASS_COLOURS))


def test_classes_that_are_added_one_by_one_are_far_apart():
    document = Document.new(Dataset(Path(), (Sample("a", Path("a"), 1, 1),)))
    for name in "abcdef":
        document = add_class(document, name)
    full, colour_blind = closest(document.colours, list(combinations("abcdef", 2)))
    assert full > 25 and colour_blind > 15


def test_colours_that_were_saved_stay_and_a_new_class_avoids_them():
    saved = {"person": "#ffaabb", "table": "#ee6677", "cat": "#e8a000"}
    colours = with_colours(saved, ["dog", *saved])
    assert list(colours.items())[:3] == list(saved.items())
    assert closest(colours, [("dog", name) for name in saved])[1] > 15


@pytest.mark.skipif("TILEVIZ_TEST_DATA" not in os.environ, reason="TILEVIZ_TEST_DATA is not set")
def test_on_voc_no_two_classes_of_a_picture_look_alike():
    dataset = open_dataset(Path(os.environ["TILEVIZ_TEST_DATA"]) / "voc")
    full, colour_blind = closest(Document.new(dataset).colours, pairs_in(dataset))
    assert full > 25 and colour_blind > 15
