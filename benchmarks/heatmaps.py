"""How well heatmaps find VOC's objects: mean IoU with each picture's own classes.

Each class is learned alone, as in the paper. learning.py measures classes that compete.

python benchmarks/heatmaps.py sift|dinov2 choose    cross-validation on the train split only
python benchmarks/heatmaps.py sift|dinov2 measure   the defaults, and weak learning, on val
"""

import sys

from common import data, header, row  # isort: skip

import numpy as np

from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.quality import measure_overlaps
from tileviz.engine.dataset.splits import folds, training
from tileviz.engine.decomposition.cells import STANDARD_GRID
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.sift import lattice
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.training import Training, learn_classes
from tileviz.engine.measuring.overlap import of_true_classes
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

VOC = open_dataset(data("voc"))
TRAIN, VAL = training(VOC.samples), training(VOC.samples, "val")
ENCODED = encode_samples(TRAIN, obtain_vocabulary(TRAIN, FeatureSettings(sys.argv[1])))


def overlaps(learned: Training, samples: list, solver: str = "exact", **settings: float) -> np.ndarray:
    plan = HeatmapPlan(learned.model, HeatmapSettings(outline=False, candidates="own", **settings), solver)
    by_id = measure_overlaps(plan, samples)
    return np.array([iou for by_class in by_id.values() for iou in of_true_classes(by_class).values()])


def choose() -> None:
    tried = [{"gamma": 0}, {}, {"gamma": 0.15}, {"coverage": 0.25}, {"coverage": 0.5}]
    header("Classifier", "γ 0", "γ 0.05 (default)", "γ 0.15", "Coverage 25%", "Coverage 50%")
    numbered = list(zip(TRAIN, folds(TRAIN, 3), strict=True))
    for classifier in ("independent", "log-odds", "svm"):
        found = []
        for fold in range(3):
            inside = [sample for sample, number in numbered if number == fold]
            outside = [sample for sample, number in numbered if number != fold]
            learned = learn_classes(ENCODED, outside, "boxes", Recipe(classifier))
            found.append([overlaps(learned, inside, "live", **each) for each in tried])
        row(classifier, *(f"{np.concatenate(parts).mean():.3f}" for parts in zip(*found, strict=True)))


def measure() -> None:
    truths = [GroundTruth.of_places(sample, VOC.classes).on_grid(len(VOC.classes)) for sample in VAL]
    shares = np.vstack([truth[truth.any(axis=1)] for truth in truths])
    blob = np.hypot(*(lattice(STANDARD_GRID, STANDARD_GRID) - 0.5).T) < 0.42
    hits = shares @ blob
    print(
        f"Whole picture: {shares.mean():.3f}. Fixed disc: "
        f"{(hits / (blob.sum() + shares.sum(axis=1) - hits)).mean():.3f}."
    )
    full = overlaps(learn_classes(ENCODED, TRAIN, "boxes", Recipe("independent")), VAL)
    print(
        f"All boxes: {full.mean():.3f} ± {full.std() / len(full) ** 0.5:.3f} over {len(full)} objects.",
        flush=True,
    )
    for title, boxes in (("10 boxes a class", 10), ("Labels alone", 0)):
        learned = learn_classes(ENCODED, TRAIN, "boxes", Recipe("independent", boxes))
        row(
            title,
            *(f"{overlaps(learned.at_round(n), VAL, 'live').mean():.3f}" for n in range(len(learned.fits))),
        )


if __name__ == "__main__":
    {"choose": choose, "measure": measure}[sys.argv[2]]()
