"""Active learning: where the classifier is unsure, what to paint next, and a result to accept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.decomposition.evidence import LOG_ODDS_A_SCORE, probabilities
from tileviz.engine.decomposition.outlines import fine_size
from tileviz.engine.decomposition.segmentation import traced
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import Unreadable
from tileviz.engine.learning.model import Model
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.pixel_samples import MOST_PICTURES, sample_pixels
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: The classifier is unsure where no class, nor the background, has this probability.
SURE = 0.7
#: The next picture is chosen among at most this many.
MOST_CANDIDATES = 200
#: A picture is judged by one in this many of its tokens along each side.
_TOKEN_STEP = 3
#: A result on cells is accepted at its picture's size if it has fewer pixels than this.
_FEWEST_PIXELS = 250_000


def unsure_area(heatmap: Heatmap) -> shapely.Geometry:
    """Return the part of the unit square in which the classifier is unsure."""
    size = fine_size(heatmap.sample.width, heatmap.sample.height)
    return traced(SURE - heatmap.evidence.probabilities_at(size).max(axis=0), tolerance=0.1)


def doubt(model: Model, sample: Sample, progress: Progress = QUIET) -> float:
    """Return how unsure a model is of a picture: the mean shortfall of its likeliest class's lead."""
    classifier = model.classifier
    if isinstance(classifier, PixelClassifier):
        pixels = sample_pixels(model.adopted(sample), model.store.ignored).any
        logits = classifier.network.logits(pixels.vectors).T
        scores = (logits[1:] - logits[0]) / LOG_ODDS_A_SCORE
    else:
        codes = model.store.codes(sample, progress)
        if codes.has_tokens:
            codes = replace(codes, patches=codes.patches[:, ::_TOKEN_STEP, ::_TOKEN_STEP])
        scores = classifier.scores(codes, classifier.lattice(codes))
    ranked = np.sort(probabilities(scores[:, None]), axis=0)
    return float(1 - (ranked[-1] - ranked[-2]).mean())


def next_to_paint(model: Model, samples: Sequence[Sample], progress: Progress = QUIET) -> Sample:
    """Return the unmarked picture that the model is least sure of. Held-out ones are never offered."""
    unmarked = [sample for sample in samples if not (sample.has_places or sample.held_out or sample.frames)]
    candidates = stratified(unmarked)[: MOST_PICTURES if model.is_fine else MOST_CANDIDATES]

    def attempt(sample: Sample) -> float:
        try:
            return doubt(model, sample, progress.silent())
        except Unreadable:
            return -np.inf

    doubts = list(parallel_map(attempt, candidates, progress, "Looking for a picture to paint"))
    if not np.isfinite(doubts).any():
        raise UserError("There is no other picture to paint: each one is marked already, or held out.")
    return candidates[int(np.argmax(doubts))]


def as_accepted(heatmap: Heatmap, progress: Progress = QUIET) -> Accepted:
    """Return a heatmap's objects just as they are counted, to be locked."""
    progress.update("Accepting")
    objects = heatmap.objects
    # Whole cells would be too coarse for the brush to change.
    is_of_cells = not heatmap.settings.outlined and objects.numbers.size < _FEWEST_PIXELS
    numbers = heatmap.object_image() if is_of_cells else objects.numbers
    return Accepted.of(numbers, [heatmap.segmentation.classes[label - 1] for label in objects.labels])
