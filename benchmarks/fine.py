"""How well small and thin things are outlined, beside a random forest on filter responses, as in ilastik.

python benchmarks/fine.py choose     scores on held-out training pictures, by which settings were chosen
python benchmarks/fine.py measure    the val sets, with the forest beside them
python benchmarks/fine.py mosaic     a mosaic of the nuclei against its parts, and the time as it grows
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from common import data, header, row, timed  # isort: skip

import numpy as np
from PIL import Image
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.media import read_stored
from tileviz.engine.learning.pixel_samples import pixel_labels
from tileviz.engine.learning.training import Training, learn_classes
from tileviz.engine.project.defaults import NETWORK_WORDS
from tileviz.engine.settings import FeatureSettings, HeatmapSettings, Recipe

SETS = ("nuclei", "cracks", "weeds")
#: The forest learns from at most this many pixels of each picture.
FOREST_PIXELS = 10_000


def samples_of(name: str, part: str) -> Sequence[Sample]:
    return open_dataset(data("fine") / name / part).samples


def truth_of(sample: Sample, classes: Sequence[str]) -> np.ndarray:
    """Return a label image in which -1 is unknown, 0 the background and n the n-th class."""
    labels, names = pixel_labels(sample)
    return np.array([-1, *([None, *classes].index(name) for name in names)], np.int8)[labels]


def mean_iou(found: Sequence[np.ndarray], truths: Sequence[np.ndarray]) -> float:
    """Return the mean over the named classes of their IoU in all the pictures together."""
    predicted, true = (np.concatenate([image.ravel() for image in images]) for images in (found, truths))
    pairs = [(predicted == label, true == label) for label in range(1, true.max() + 1)]
    return float(np.mean([(ours & theirs).sum() / (ours | theirs).sum() for ours, theirs in pairs]))


def learned(samples: Sequence[Sample], kind: str = "dinov2", scale: str = "auto") -> Training:
    encoded = encode_samples(samples, obtain_vocabulary(samples, FeatureSettings(kind, NETWORK_WORDS)))
    return learn_classes(encoded, samples, "boxes", Recipe(scale=scale))


def outlined(training: Training, samples: Sequence[Sample], **settings: float) -> list[np.ndarray]:
    plan = HeatmapPlan(training.model, HeatmapSettings(**settings))
    return [heatmap.segmentation.label_image() for heatmap in plan.run(samples, [], with_weights=False)]


def forest(samples: Sequence[Sample], classes: Sequence[str]) -> Callable[[Sample], np.ndarray]:
    """Return what labels a picture by 40 trees on scikit-image's filter responses, with σ from 1 to 16."""
    is_grey = all(np.ptp(read_stored(sample).pixels, axis=-1).max() == 0 for sample in samples)

    def vectors(sample: Sample) -> np.ndarray:
        pixels = read_stored(sample).pixels[..., : 1 if is_grey else 3]
        responses = multiscale_basic_features(pixels, sigma_min=1, sigma_max=16, channel_axis=-1)
        return responses.reshape(-1, responses.shape[-1])

    random = np.random.default_rng(0)
    examples, labels = [], []
    for sample in samples:
        truth = truth_of(sample, classes).ravel()
        chosen = random.permutation(np.flatnonzero(truth >= 0))[:FOREST_PIXELS]
        examples.append(vectors(sample)[chosen])
        labels.append(truth[chosen])
    trees = RandomForestClassifier(40, n_jobs=-1, random_state=0).fit(
        np.vstack(examples), np.concatenate(labels)
    )
    return lambda sample: trees.predict(vectors(sample)).reshape(sample.height, sample.width)


def choose() -> None:
    gammas = (0, 0.05, 0.1, 0.2)
    header("Set", "From", "Taken", *(f"γ {gamma}" for gamma in gammas))
    for name in SETS:
        train, strokes = samples_of(name, "train"), samples_of(name, "strokes")
        unpainted = [sample for sample in train if sample.id not in {each.id for each in strokes}]
        for part, examples, tests in (
            ("strokes", strokes, unpainted[:6]),
            ("train", train[::2], train[1::2]),
        ):
            training = learned(examples)
            truths = [truth_of(sample, training.classes) for sample in tests]
            ious = [mean_iou(outlined(training, tests, gamma=gamma), truths) for gamma in gammas]
            row(name, part, training.model.scale, *(f"{iou:.3f}" for iou in ious))


def measure() -> None:
    header("Set", "From", "Taken", "tileviz", "With no download", "Forest", "Time over the forest's")
    for name in SETS:
        tests = samples_of(name, "val")
        for part in ("strokes", "train"):
            examples = samples_of(name, part)
            training, without = learned(examples), learned(examples, "sift")
            truths = [truth_of(sample, training.classes) for sample in tests]
            seconds, ours = timed(lambda: outlined(training, tests))  # noqa: B023
            by_trees = forest(examples, training.classes)
            their_seconds, theirs = timed(lambda: list(map(by_trees, tests)))  # noqa: B023
            found = (ours, outlined(without, tests), theirs)
            ious = [f"{mean_iou(images, truths):.3f}" for images in found]
            row(name, part, training.model.scale, *ious, f"{seconds / their_seconds:.2f}")


def mosaic() -> None:
    training = learned(samples_of("nuclei", "train"))
    parts = [sample for sample in samples_of("nuclei", "val") if (sample.width, sample.height) == (256, 256)]
    pictures = [read_stored(sample).pixels for sample in parts]
    truths = [truth_of(sample, training.classes) for sample in parts]
    header("Picture", "IoU", "IoU of its parts", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in ((7, 8), (20, 28)):
            numbers = np.arange(rows * columns).reshape(rows, columns) % len(parts)

            def joined(images: Sequence[np.ndarray]) -> np.ndarray:
                return np.vstack([np.hstack([images[number] for number in line]) for line in numbers])  # noqa: B023

            Image.fromarray(joined(pictures)[..., 0]).save(path := Path(folder, f"{rows}.tif"))
            seconds, found = timed(lambda: outlined(training, open_dataset(path).samples))
            ious = (
                mean_iou(images, [joined(truths)]) for images in (found, [joined(outlined(training, parts))])
            )
            row(f"{256 * columns}×{256 * rows}", *(f"{iou:.3f}" for iou in ious), f"{seconds:.1f}")


if __name__ == "__main__":
    {"choose": choose, "measure": measure, "mosaic": mosaic}[sys.argv[1]]()
