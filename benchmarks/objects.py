"""How well nuclei are counted, beside a random forest on filter responses with a watershed.

python benchmarks/objects.py choose     held-out training pictures, by which the settings were chosen
python benchmarks/objects.py spared     how many of the true pieces of other things are split
python benchmarks/objects.py measure    the val set, with the forest beside it
python benchmarks/objects.py mosaic     the time to find and measure objects, as their number grows
"""

import sys
from collections.abc import Sequence
from typing import Any

from common import data, header, row, timed  # isort: skip

import numpy as np
from fine import forest, learned, samples_of, truth_of
from PIL import Image
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.measure import label, regionprops_table
from skimage.segmentation import watershed

from tileviz.engine.analysis.heatmaps.own_labels import LabelPlan
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.training import Training
from tileviz.engine.measuring.morphometry import geometry
from tileviz.engine.measuring.objects import find_objects
from tileviz.engine.settings import DEFAULT_LEAST_SIZE, HeatmapSettings

#: The least distance between the baseline's seeds, which `choose` found best for it.
SEED_DISTANCE = 7
THINGS = (
    "aeroplane",
    "bicycle",
    "bird",
    "boat",
    "body",
    "car",
    "cat",
    "chair",
    "cow",
    "dog",
    "face",
    "sheep",
)


def true_objects(sample: Sample, part: str) -> np.ndarray:
    return np.array(Image.open(data("fine") / "nuclei" / f"{part}-objects" / sample.path.name))


def matched(found: np.ndarray, true: np.ndarray) -> tuple[int, int, int]:
    """Return how many objects match at an IoU above 0.5, how many were found, and how many are true."""
    ours, theirs = (np.unique(image, return_inverse=True)[1].ravel() for image in (found, true))
    shared = np.zeros((ours.max() + 1, theirs.max() + 1))
    np.add.at(shared, (ours, theirs), 1)
    ious = shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)
    return int((ious[1:, 1:] > 0.5).sum()), ours.max(), theirs.max()


def scored(found: Sequence[np.ndarray], samples: Sequence[Sample], part: str) -> str:
    """Return the median error of the pictures' counts, and the F1 of all their objects."""
    pairs = zip(found, samples, strict=True)
    hits, ours, true = np.transpose([matched(image, true_objects(sample, part)) for image, sample in pairs])
    return f"{np.median(abs(ours - true) / true):.1%}, F1 {2 * hits.sum() / (ours + true).sum():.3f}"


def counted(training: Training, samples: Sequence[Sample], **settings: Any) -> list[np.ndarray]:
    plan = HeatmapPlan(training.model, HeatmapSettings(**settings))
    return [heatmap.object_image() for heatmap in plan.run(samples, [], with_weights=False)]


def plain_watershed(mask: np.ndarray, seed_distance: int = SEED_DISTANCE) -> np.ndarray:
    """Split a mask at the peaks of its distance transform, with the same least size as ours."""
    mask = ndimage.binary_fill_holes(mask)
    distance = ndimage.distance_transform_edt(mask)
    peaks = peak_local_max(distance, seed_distance, labels=label(mask), exclude_border=False)
    seeds = np.zeros(mask.shape, int)
    seeds[*peaks.T] = np.arange(1, len(peaks) + 1)
    numbers = watershed(-distance, seeds, mask=mask)
    return numbers * (np.bincount(numbers.ravel()) >= DEFAULT_LEAST_SIZE)[numbers]


def choose() -> None:
    train, strokes = samples_of("nuclei", "train"), samples_of("nuclei", "strokes")
    unpainted = [sample for sample in train if sample.id not in {each.id for each in strokes}]
    header("From", "Method", "Count error and F1")
    for part, folds in (
        ("strokes", [(strokes, unpainted)]),
        ("train", [(train[::2], train[1::2]), (train[1::2], train[::2])]),
    ):
        tests = [sample for _, held_out in folds for sample in held_out]
        trainings = [(learned(examples), held_out) for examples, held_out in folds]
        for settings in ({}, {"least_size": 0}, {"least_size": 30}, {"split": "off"}, {"split": "on"}):
            found = [image for each in trainings for image in counted(*each, **settings)]
            row(part, settings or "the defaults", scored(found, tests, "train"))
        masks = [mask for ours, others in folds for mask in map(forest(ours, ["nucleus"]), others)]
        for distance in (4, 7, 10, 15):
            found = [plain_watershed(mask > 0, distance) for mask in masks]
            row(part, f"forest, seeds {distance} apart", scored(found, tests, "train"))


def spared() -> None:
    header("Set", "Pieces", "Objects")
    photographs = [sample for sample in open_dataset(data("msrc")).samples if not sample.held_out]
    for name, samples, classes in (
        ("cracks", samples_of("cracks", "train"), None),
        ("weeds", samples_of("weeds", "train"), None),
        ("msrc's things", photographs, THINGS),
    ):
        plan = LabelPlan.of(samples, HeatmapSettings(classes=classes))
        measures = [result.measures for result in plan.run(samples, [])]
        pieces = sum(sum(each.pieces.values()) for each in measures)
        row(name, pieces, sum(len(each.objects) for each in measures))


def measure() -> None:
    tests = samples_of("nuclei", "val")
    header("From", "tileviz", "With no splitting", "Forest with a watershed")
    for part in ("strokes", "train"):
        examples = samples_of("nuclei", part)
        training = learned(examples)
        by_trees = [plain_watershed(mask > 0) for mask in map(forest(examples, training.classes), tests)]
        found = (counted(training, tests), counted(training, tests, split="off"), by_trees)
        row(part, *(scored(images, tests, "val") for images in found))


def mosaic() -> None:
    parts = [sample for sample in samples_of("nuclei", "train") if sample.width == sample.height == 256]
    masks = [(truth_of(sample, ["nucleus"]) > 0).view(np.uint8) for sample in parts]
    header("Side", "Objects", "Seconds to find", "Seconds to measure", "Measuring over scikit-image's")
    for side in (4, 24):
        numbers = np.arange(side**2).reshape(side, side) % len(masks)
        labels = np.block([[masks[number] for number in line] for line in numbers])
        finding, objects = timed(lambda: find_objects(labels))  # noqa: B023
        measuring, _ = timed(lambda: list(map(geometry, objects)))  # noqa: B023
        properties = ("area", "centroid", "perimeter", "axis_major_length", "axis_minor_length")
        theirs, _ = timed(lambda: regionprops_table(objects.numbers, properties=properties))  # noqa: B023
        row(256 * side, len(objects), f"{finding:.2f}", f"{measuring:.2f}", f"{measuring / theirs:.2f}")


if __name__ == "__main__":
    {"choose": choose, "spared": spared, "measure": measure, "mosaic": mosaic}[sys.argv[1]]()
