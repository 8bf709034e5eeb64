"""Choose how soft the regions' edges are, by cross-validation on the training samples.

Aligned objects want narrow edges, and scenes, whose horizon wanders, want wide ones.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from tileviz.engine.analysis.tilings.pooler import sparse_rows
from tileviz.engine.analysis.tilings.scoring import Comparison
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import folds, stratified
from tileviz.engine.evaluation.selection import histogram_kernel, merit
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.pooling import tile_histograms

#: These widths are tried, as shares of the frame's side.
WIDTHS = (0.025, 0.05, 0.1)
#: This one serves where the samples are too few to choose by.
USUAL_WIDTH = 0.05
#: The widths are tried on this grid, so that the choice is the same for every mask.
_TRIAL_MASK = "rectangle:4x4"
_LEAST_SAMPLES = 20
_MOST_SAMPLES = 600
_FOLDS = 10
#: With fewer groups than this, cross-validation cannot keep them whole.
_MIN_GROUPS = 3


def trial_samples(samples: Sequence[Sample]) -> list[Sample]:
    """Return the samples on which the widths are tried."""
    return stratified(samples)[:_MOST_SAMPLES]


def softness_for(comparison: Comparison, progress: Progress = QUIET) -> float:
    """Return the width of soft edges that suits a comparison's samples."""
    samples = trial_samples(comparison.ready)
    pictures = (codes for _, codes in comparison.encoded.read(samples, "Choosing the softness", progress))
    return best_width(pictures, comparison.words, comparison.truth(samples), training_folds(samples))


def best_width(pictures: Iterable[Codes], words: int, truth: np.ndarray, fold_of: np.ndarray) -> float:
    """Return the width at which the trial grid classifies best. `truth` is (pictures, classes)."""
    if len(truth) < _LEAST_SAMPLES or not truth.any():
        return USUAL_WIDTH
    mask = parse_mask(_TRIAL_MASK)
    side_by_side = sparse_rows(
        np.concatenate([tile_histograms(codes, mask, words, width).T.ravel() for width in WIDTHS])
        for codes in pictures
    )
    bins = len(mask) * words
    merits = [
        merit(histogram_kernel(side_by_side[:, first : first + bins]), truth, fold_of)
        for first in range(0, len(WIDTHS) * bins, bins)
    ]
    return WIDTHS[int(np.argmax(merits))]


def training_folds(samples: Sequence[Sample]) -> np.ndarray:
    """Return each sample's fold. Groups stay whole, unless they are too few to be left out in turn."""
    groups = {sample.group or sample.id for sample in samples}
    if len(groups) < _MIN_GROUPS:
        samples = [replace(sample, group=_block_of_time(sample)) for sample in samples]
    return np.array(folds(samples, _FOLDS))


def _block_of_time(sample: Sample) -> str | None:
    """Return a name for the part of its recording in which a window starts, or None for a picture."""
    if not sample.interval:
        return None
    first_frame, _ = sample.interval
    block = first_frame * _FOLDS // (sample.frames or 1)
    return f"{sample.path}@{block}"
