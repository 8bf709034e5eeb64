"""Learn the SVMs of LP-SPM, which a model gets only when that method is asked for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.pyramid import WHOLE_OBJECT, spread_evenly
from tileviz.engine.learning.calibration import fit_cuts
from tileviz.engine.learning.ground_truth import TRUTH_SIZE, GridTruth, GroundTruth
from tileviz.engine.learning.model import Model
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.training import Training
from tileviz.engine.learning.word_classifiers import Svm
from tileviz.engine.progress import QUIET, Progress

_CALIBRATION_PICTURES = 200


def with_pyramid(training: Training, progress: Progress = QUIET) -> Model:
    """Return the model with the SVMs that LP-SPM needs, learned from the truth of its round."""
    pictures = [
        training.store.codes(each, progress) for each in progress.track("Reading features", training.examples)
    ]
    svm = Svm(pictures, len(training.store.vocabulary))
    truths = dict(training.fits[-1].truths or enumerate(_truths_for_pyramid(training, pictures, progress)))
    classes = len(training.classes)
    pyramid = svm.fit_pyramid(truths, classes, progress)
    if not training.recipe.raw:
        some = list(truths)[:_CALIBRATION_PICTURES]
        word_weights = spread_evenly(pyramid)
        raw = np.array([svm.grid_scores(word_weights, picture) for picture in some])
        calibration = fit_cuts(
            raw, GridTruth.of([truths[picture] for picture in some], classes), shared=False
        )
        pyramid[:, WHOLE_OBJECT] -= calibration.cuts[:, None]
        pyramid /= calibration.scale
    return replace(training.model, pyramid=pyramid)


def _truths_for_pyramid(
    training: Training, pictures: Sequence[Codes], progress: Progress
) -> list[GroundTruth]:
    """Return the truth that the classifier was given, or after weak learning what it makes of the labels."""
    classifier = training.model.classifier
    if training.recipe.boxes is None or isinstance(classifier, PixelClassifier):
        return training.truths(progress)
    truths = []
    for sample, codes in zip(progress.track("Reading labels", training.examples), pictures, strict=True):
        labels = training.labels_of(sample)
        scores = classifier.scores(codes, grid(*TRUTH_SIZE), labels)
        winners = (scores > 0) & (scores == scores.max(axis=0))
        images = winners.reshape(-1, *TRUTH_SIZE).astype(np.float32)
        truths.append(GroundTruth.of_objects([(label, images[label]) for label in labels]))
    return truths
