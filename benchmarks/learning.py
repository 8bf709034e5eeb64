"""How well outlines are learned from label images, from boxes and from picture labels, with DINOv2.

python benchmarks/learning.py choose     a third of each train split is held out; settings were chosen by this
python benchmarks/learning.py measure    the val splits

Each row stands beside "each class alone", which is how the paper learns, on the same tokens.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from common import data, header, row, timed  # isort: skip

import cv2
import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Box, Sample
from tileviz.engine.dataset.splits import folds, training
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.learning.training import Training, learn_classes
from tileviz.engine.measuring.overlap import mean_of_true_classes
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

#: The classes of msrc that are objects, and that voc has too.
OBJECTS = ("aeroplane", "bicycle", "bird", "boat", "car", "cat", "chair", "cow", "dog", "sheep")
SMALLEST_OBJECT = 100
LEARNERS = {"Competing": "logistic", "Each class alone": "independent"}
CELLS = HeatmapSettings(outline=False)
OUTLINES = HeatmapSettings()
MODES = [replace(each, candidates=sought) for each in (CELLS, OUTLINES) for sought in ("all", "own")]


@cache
def split(name: str, step: str) -> tuple[Sequence[Sample], Sequence[Sample]]:
    """Return the samples to learn from, and those to score."""
    samples = open_dataset(data(name)).samples
    train = training(samples)
    if step == "measure":
        return train, training(samples, "val")
    numbered = list(zip(train, folds(train, 3), strict=True))
    return [sample for sample, fold in numbered if fold], [sample for sample, fold in numbered if not fold]


def learned(samples: Sequence[Sample], recipe: Recipe, detail: int = 1) -> tuple[float, Training]:
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings("dinov2", detail=detail)))
    return timed(lambda: learn_classes(encoded, samples, "boxes", recipe))


def results(taught: Training, settings: HeatmapSettings, samples: Sequence[Sample]) -> list[Heatmap]:
    return list(HeatmapPlan(taught.model, settings, solver="live").run(samples, [], with_weights=False))


def pixel_scores(found: Sequence[Heatmap], classes: Sequence[str]) -> tuple[float, float]:
    """Return the usual mIoU over `classes`, and the mean IoU of each class in each picture that has it.

    Both are at the pictures' own size, and leave out unknown pixels.
    """
    hits: Counter[str] = Counter()
    unions: Counter[str] = Counter()
    each = []
    for result in found:
        size = (result.sample.width, result.sample.height)
        truth = rasterise(result.sample, size)
        labels = result.segmentation.label_image() * (truth.unknown < 0.5)
        numbers = {name: number for number, name in enumerate(result.model.classes, 1)}
        for name in classes:
            chosen = labels == numbers.get(name, -1)
            true = truth.classes.get(name, 0) > 0.5
            hit = np.count_nonzero(chosen & true)
            union = np.count_nonzero(chosen | true)
            hits[name] += hit
            unions[name] += union
            if name in truth.classes:
                each.append(hit / union)
    return float(np.mean([hits[name] / unions[name] for name in classes if unions[name]])), float(
        np.mean(each)
    )


def with_boxes_only(sample: Sample) -> Sample:
    """Return a picture of msrc with a box around each piece of each object, and no label image."""
    boxes = []
    for name, image in rasterise(sample, (sample.width, sample.height)).classes.items():
        if name in OBJECTS:
            _, _, pieces, _ = cv2.connectedComponentsWithStats((image > 0.5).astype(np.uint8))
            for x, y, width, height, pixels in pieces[1:].tolist():
                if pixels >= SMALLEST_OBJECT:
                    boxes.append(Box(name, (x, y, x + width, y + height)))
    return replace(sample, boxes=tuple(boxes), label_images=())


def with_objects(samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if set(sample.all_classes) & set(OBJECTS)]


def all_classes(step: str) -> None:
    train, test = split("msrc", step)
    header("msrc from", "Learner", "Cells", "Outlines", "Learning")
    for title, boxes in (("Label images", None), ("Picture labels", 0)):
        for learner, classifier in LEARNERS.items():
            seconds, taught = learned(train, Recipe(classifier, boxes))
            scores = [
                pixel_scores(results(taught, each, test), taught.classes)[0] for each in (CELLS, OUTLINES)
            ]
            row(title, learner, *(f"{score:.3f}" for score in scores), f"{seconds:.1f} s")
            if boxes == 0 and classifier == "logistic":
                rounds = [taught.at_round(number) for number in range(len(taught.fits))]
                scores = [pixel_scores(results(each, CELLS, test), taught.classes)[0] for each in rounds]
                row("…round by round", learner, " ".join(f"{score:.2f}" for score in scores), "", "")


def objects(step: str) -> None:
    msrc_train, test = map(with_objects, split("msrc", step))
    voc_train, voc_test = split("voc", step)
    header("Objects from", "Learner", "Cells", "Cells, told", "Outlines", "Outlines, told", "Learning")
    for title, train, boxes in (
        ("msrc's boxes", [with_boxes_only(sample) for sample in msrc_train], None),
        ("voc's boxes", voc_train, None),
        ("voc's picture labels", voc_train, 0),
    ):
        for learner, classifier in LEARNERS.items():
            seconds, taught = learned(train, Recipe(classifier, boxes))
            scores = [pixel_scores(results(taught, mode, test), OBJECTS) for mode in MODES]
            row(
                title, learner, *(f"{each:.3f} ({pooled:.3f})" for pooled, each in scores), f"{seconds:.1f} s"
            )
            if train is voc_train:
                found = [results(taught, mode, voc_test) for mode in MODES[:2]]
                ious = [mean_of_true_classes(heatmap.agreement for heatmap in each) for each in found]
                row("…against voc's boxes", learner, *(f"{iou:.3f}" for iou in ious), "", "", "")


def platelets(step: str) -> None:
    train, test = split("bccd", step)
    has_them = np.array(["Platelets" in sample.all_classes for sample in test])
    unlabelled = [replace(sample, boxes=()) for sample in test]
    header("Detail", "Learner", "Cells: found", "…in others", "Outlines: found", "…in others")
    for detail in (1, 2):
        for learner, classifier in LEARNERS.items():
            _, taught = learned(train, Recipe(classifier), detail)
            cells = []
            for settings in (CELLS, OUTLINES):
                found = np.array([r.shares["Platelets"] > 0 for r in results(taught, settings, unlabelled)])
                cells += [f"{found[some].sum()} of {some.sum()}" for some in (has_them, ~has_them)]
            row(detail, learner, *cells)


if __name__ == "__main__":
    for table in (all_classes, objects, platelets):
        table(sys.argv[1])
        print()
