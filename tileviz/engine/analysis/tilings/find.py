"""Ask which tilings tell the classes apart best.

`find_tilings` is the whole question. The window runs the same steps one by one, so that it can show each
as it finishes and repeat only those that an edit affects.
"""

from collections.abc import Sequence
from dataclasses import replace

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import class_named
from tileviz.engine.analysis.tilings.cached import cached_ranking, with_chance
from tileviz.engine.analysis.tilings.estimates import estimate_accuracies
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, check_counts, listing_or_none
from tileviz.engine.analysis.video.recordings import (
    BUSY_CLASS,
    QUIET_CLASS,
    busy_and_quiet,
    unlabelled_videos,
)
from tileviz.engine.analysis.words import find_words, training_examples, vocabulary_for
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask


def find_tilings(inputs: Inputs, target: str | None = None, progress: Progress = QUIET) -> TilingResult:
    """Rank the tilings of the masks, check the best against chance, and estimate its accuracy.

    `target` is a class as the user typed it, to set against the rest. Input that cannot be ranked is
    refused before any features are extracted.
    """
    samples = training_examples(inputs)
    unlabelled = unlabelled_videos(samples)
    if unlabelled:
        samples = busy_and_quiet(samples, inputs.windowing, inputs.ignored, progress)
    classes = classes_to_compare(samples, inputs.tiling_labels)
    check_masks(inputs, len(classes))
    if target is not None:
        inputs = replace(inputs, tiling=replace(inputs.tiling, target=class_named(target, classes)))

    words = find_words(inputs, samples, vocabulary_for(inputs, samples, progress), progress)
    comparison = comparison_for(inputs, samples, words, unlabelled)
    masks = rank_masks(comparison, inputs.tiling.masks, inputs.tiling.lam, progress)
    result = TilingResult(masks, inputs.tiling.lam, inputs.problems)
    result = result.with_leading(with_chance(result.leading, progress))
    return result.with_accuracies(estimate_accuracies(masks, result.places, progress))


def check_masks(inputs: Inputs, classes: int) -> None:
    """Refuse a mask whose counts would not fit in memory."""
    for name in inputs.tiling.masks:
        check_counts(classes, parse_mask(name), inputs.features.words)


def comparison_for(
    inputs: Inputs, samples: tuple[Sample, ...], words: Encoded, unlabelled: bool
) -> Comparison:
    """Return what to rank by. A target class that has lost all its samples gives way to all classes."""
    source = inputs.tiling_labels
    known = (BUSY_CLASS, QUIET_CLASS) if unlabelled else inputs.dataset.counts[source]
    target = inputs.tiling.target if inputs.tiling.target in known else None
    return Comparison(words, samples, source, inputs.fitness, target, unlabelled, inputs.tiling.edges)


def rank_masks(
    comparison: Comparison, names: Sequence[str], lam: float | None, progress: Progress = QUIET
) -> tuple[RankedMask, ...]:
    """Rank each mask: all of its tilings if they can be listed, or else by a search around `lam`."""
    return tuple(
        cached_ranking(comparison, mask, listing_or_none(mask, progress), lam, progress.part())
        for mask in map(parse_mask, names)
    )
