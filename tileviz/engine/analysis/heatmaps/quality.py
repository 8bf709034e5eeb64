"""How far heatmaps can be trusted, class by class, measured just as they are made."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from tileviz.engine.analysis.heatmaps.heatmap import LEAST_SHARE
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Sample, samples_noun
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import middle_frame
from tileviz.engine.learning.training import Training, has_sparse_label_image
from tileviz.engine.measuring.overlap import Overlap, mean_iou, pooled
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings
from tileviz.engine.wording import counted, listed, sentences

#: At most this many training pictures are decomposed, with classes taking turns.
_MOST_PICTURES = 100
#: With fewer labels than this on the pictures that can be left out, nothing is measured.
_FEWEST_LABELS = 6
#: A class must be missed in this many pictures to be called never found.
_FEWEST_MISSES = 3
#: Heatmaps are weak unless they beat their baseline by this much, and also reach this figure.
_MARGIN = 0.1
_LEAST_FAIR = 0.3
#: What a note of quality says where SIFT's heatmaps are weak.
TRY_DINOV2 = "Try DINOv2."


class ClassQuality(NamedTuple):
    """How one class fared. It was `found` in some of the `pictures` that have it, and in some `others`.

    `iou` is its overlap with its true place over all those pictures together, or None if they give no place.
    """

    pictures: int
    found: int
    others: int
    found_in_others: int
    iou: float | None
    noun: str = "picture"

    def __str__(self) -> str:
        text = f"found in {self.found} of {self.pictures} {self.noun}s that have it"
        if self.others:
            text += f", and in {self.found_in_others} of {self.others} others"
        return text if self.iou is None else f"IoU {self.iou:.2f}; {text}"


@dataclass(frozen=True)
class Quality:
    """How well a plan does on training pictures, each decomposed by a classifier that has not seen it.

    With places, `value` is the mIoU, which counts false finds, and `baseline` that of marking the whole
    picture. With picture labels, they are how often the largest class is right, and how often the commonest
    class is. `told` says that each picture's own labels were used.
    """

    value: float
    baseline: float
    classes: Mapping[str, ClassQuality]
    told: bool

    @property
    def never_found(self) -> list[str]:
        return [
            name for name, own in self.classes.items() if not own.found and own.pictures >= _FEWEST_MISSES
        ]


class _Outcome(NamedTuple):
    """One picture's true classes, the share that each class got, and how each meets its true place."""

    true: tuple[str, ...]
    shares: dict[str, float]
    agreement: dict[str, Overlap]


def measure_quality(
    training: Training, settings: HeatmapSettings, progress: Progress = QUIET
) -> Quality | None:
    """Return the quality of what was learned under these settings, or None if it cannot be measured."""
    refit = training.fits[-1].without_fold
    tests = _fair_tests(training)
    if refit is None or sum(len(sample.classes(training.source)) for sample, _ in tests) < _FEWEST_LABELS:
        return None
    if training.source == "pictures":  # Only the label can be checked, so that must not be given away.
        settings = replace(settings, classes=None, candidates="all")
    plan = HeatmapPlan(training.model, settings, "live").without_pyramid()
    folds = sorted({fold for _, fold in tests})
    classifiers = parallel_map(lambda fold: refit(fold, progress), folds, progress, "Measuring quality")
    plans = {
        fold: replace(plan, model=replace(plan.model, classifier=classifier))
        for fold, classifier in zip(folds, classifiers, strict=True)
    }

    def attempt(test: tuple[Sample, int]) -> _Outcome | None:
        sample, fold = test
        unpainted = replace(sample, paint=())
        try:
            heatmap = plans[fold].heatmap(unpainted, middle_frame(sample), False, progress.silent())
        except UserError:  # The file has gone, or the settings cannot be met in this picture.
            return None
        pixels = heatmap.segmentation  # The table counts these too, even where cells have weights.
        shares = {name: pixels.areas[name] / pixels.known for name in heatmap.classes}
        return _Outcome(unpainted.classes(training.source), shares, heatmap.agreement)

    outcomes = [outcome for outcome in parallel_map(attempt, tests, progress, "Measuring quality") if outcome]
    return _summed_up(plan, outcomes, samples_noun(training.examples))


def measure_overlaps(
    plan: HeatmapPlan, samples: Sequence[Sample], progress: Progress = QUIET
) -> dict[str, dict[str, Overlap]]:
    """Return how each class meets its true place, by sample id. The user's paint is left off."""
    placed = [replace(sample, paint=()) for sample in samples if sample.has_ground_truth]
    return {
        heatmap.sample.id: heatmap.agreement for heatmap in plan.run(placed, [], progress, with_weights=False)
    }


def _fair_tests(training: Training) -> list[tuple[Sample, int]]:
    """Return the examples, with their folds, whose classes can all be learned from the other folds."""
    numbered = list(zip(training.examples, training.folds, strict=True))
    folds_with = {name: set[int]() for name in training.classes}
    for sample, fold in numbered:
        for name in sample.classes(training.source):
            folds_with.setdefault(name, set()).add(fold)
    fair = [
        (sample, fold)
        for sample, fold in numbered
        if all(folds_with[name] != {fold} for name in sample.classes(training.source))
        and (
            training.source == "pictures" or (sample.has_ground_truth and not has_sparse_label_image(sample))
        )
    ]
    return fair[:_MOST_PICTURES]


def _summed_up(plan: HeatmapPlan, outcomes: Sequence[_Outcome], noun: str) -> Quality | None:
    overlaps = pooled(outcome.agreement for outcome in outcomes)
    classes = {
        name: own._replace(noun=noun)
        for name in plan.classes
        if (own := _of_class(name, outcomes, overlaps.get(name))).pictures
    }
    if not classes:
        return None
    told = plan.settings.candidates == "own"
    if plan.model.source == "boxes":
        ious = [overlap.iou for overlap in overlaps.values()]
        baselines = [overlap.baseline for overlap in overlaps.values()]
        return Quality(fmean(ious), fmean(baselines), classes, told) if ious else None
    labelled = [outcome for outcome in outcomes if outcome.true]
    [(_, commonest)] = Counter(name for outcome in labelled for name in outcome.true).most_common(1)
    return Quality(fmean(map(_largest_is_right, labelled)), commonest / len(labelled), classes, told)


def _largest_is_right(outcome: _Outcome) -> bool:
    largest = max(outcome.shares, key=outcome.shares.__getitem__)
    return largest in outcome.true and outcome.shares[largest] >= LEAST_SHARE


def _of_class(name: str, outcomes: Sequence[_Outcome], overlap: Overlap | None) -> ClassQuality:
    with_it = [outcome.shares.get(name, 0) >= LEAST_SHARE for outcome in outcomes if name in outcome.true]
    without = [outcome.shares.get(name, 0) >= LEAST_SHARE for outcome in outcomes if name not in outcome.true]
    return ClassQuality(
        len(with_it), sum(with_it), len(without), sum(without), overlap.iou if overlap else None
    )


def quality_note(
    training: Training,
    measured: Quality | None,
    drawn: bool,
    overlaps: Mapping[str, dict[str, Overlap]] | None = None,
) -> str:
    """Say how far a model's heatmaps can be trusted, beside what to compare that with.

    `drawn` marks the built-in sample. `overlaps` are from `measure_overlaps`, if they have been measured.
    """
    if drawn:
        return "The built-in samples are easy, so no quality is given for them."
    noun = samples_noun(training.examples)
    trained = {example.id for example in training.examples}
    held_out = [values for name, values in (overlaps or {}).items() if name not in trained]
    if (held_out_iou := mean_iou(held_out)) is not None:
        text = sentences(
            f"IoU on {counted(len(held_out), f'held-out {noun}')}: {held_out_iou:.2f}.", _truth_note(training)
        )
    elif measured is None and any(example.accepted for example in training.examples):
        return "Quality unknown, since accepted outlines are the model's own and cannot test it."
    elif measured is None and training.recipe.boxes is not None and not training.fits[-1].without_fold:
        return "Quality unknown, since weak learning leaves no picture out to measure it on."
    elif measured is None and training.source == "boxes" and _has_strokes(training.examples[0]):
        return f"Quality unknown, since strokes do not show whole objects. Look through unpainted {noun}s."
    elif measured is None:
        return "Quality unknown. There are too few examples to measure it."
    elif training.source == "boxes":
        pictures = f"unseen {noun}s, told their own classes" if measured.told else f"unseen {noun}s"
        text = sentences(
            f"IoU on {pictures}: {measured.value:.2f}, counting false finds.",
            f"Marking the whole picture would score {measured.baseline:.2f}.",
            _truth_note(training),
        )
    else:
        text = (
            f"The top class is right on {measured.value:.0%} of unseen {noun}s, and always naming the "
            f"commonest class would be on {measured.baseline:.0%}. "
            "Without boxes or outlines, its place is unchecked."
        )
    return sentences(*_warnings(measured, noun), text, _advice(training, measured)) if measured else text


def _has_strokes(sample: Sample) -> bool:
    return bool(sample.paint) or has_sparse_label_image(sample)


def _truth_note(training: Training) -> str | None:
    if any(example.has_plain_boxes for example in training.examples):
        return "It is scored against boxes, which even a perfect outline does not fill."
    return None


def _is_weak(measured: Quality) -> bool:
    return measured.value < max(measured.baseline + _MARGIN, _LEAST_FAIR)


def _warnings(measured: Quality, noun: str) -> list[str]:
    warnings = ["⚠ Weak."] if _is_weak(measured) else []
    if missed := measured.never_found:
        warnings.append(f"⚠ Never found in unseen {noun}s: {listed(missed)}.")
    return warnings


def _advice(training: Training, measured: Quality) -> str | None:
    if not (_is_weak(measured) or measured.never_found):
        return None
    if training.store.vocabulary.settings.kind.startswith("sift") and not training.model.is_fine:
        return TRY_DINOV2
    return "Try more examples, more detail or less smoothness." if measured.never_found else None
