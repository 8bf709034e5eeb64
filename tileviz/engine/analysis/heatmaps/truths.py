"""Turn a sample's labels into what the classifiers learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tileviz.engine.dataset.coverage import Coverage
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.decomposition.examples import TRUTH_SIDE, Truth
from tileviz.engine.decomposition.lessons import Lesson
from tileviz.engine.io.label_images.rasterising import rasterise


def truth_of(sample: Sample, source: LabelSource, classes: Sequence[str]) -> Truth:
    """Return where a sample's labels put each of `classes`: in their places, or all over the picture."""
    coverage = rasterise(sample, (TRUTH_SIDE, TRUTH_SIDE), source, keep_objects=True)
    objects = [(classes.index(name), image) for name, image in coverage.objects if name in classes]
    return Truth(objects, coverage.unknown)


def lesson_of_labels(
    sample: Sample, source: LabelSource, classes: Sequence[str], tokens: np.ndarray
) -> Lesson:
    """Return the lesson that says which of `classes` a sample holds, and not where."""
    names = sample.labels if source == "pictures" else sample.classes(source)
    return Lesson.of_labels(tokens, [classes.index(name) for name in names if name in classes])


def lesson_of_places(sample: Sample, classes: Sequence[str], tokens: np.ndarray) -> Lesson:
    """Return the lesson of a sample's places. Label images and shapes are exact, and plain boxes are not."""
    rows, columns, _ = tokens.shape
    coverage = rasterise(sample, (columns, rows))
    names = [name for name in coverage.classes if name in classes]

    def stacked(source: Coverage) -> np.ndarray:
        images = [source.classes.get(name, 0 * source.unknown) for name in names]
        return np.array(images, np.float32).reshape(len(names), rows * columns)

    covered = stacked(coverage)
    shaped = tuple(box for box in sample.boxes if box.shape)
    if len(shaped) == len(sample.boxes):
        exact = covered
    elif sample.has_shapes:
        exact = stacked(rasterise(replace(sample, boxes=shaped), (columns, rows)))
    else:
        exact = 0 * covered
    labels = [classes.index(name) for name in names]
    lesson = Lesson(tokens, labels, exact, (covered - exact).clip(0), 1 - coverage.unknown.ravel())
    if not sample.paint:
        return lesson
    only_paint = replace(sample, boxes=(), label_images=(), unknown=())
    return replace(lesson, painted=1 - rasterise(only_paint, (columns, rows)).unknown.ravel())
