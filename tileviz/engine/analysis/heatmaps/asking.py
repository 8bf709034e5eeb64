"""Ask where each class is in some pictures.

`plan_heatmaps` learns the classes and `find_heatmaps` looks for them. The window runs the same steps one by
one, so that a slider repeats only the last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.analysis.heatmaps.learning import MAX_EXAMPLES, learn_classes, learnable, own_classes
from tileviz.engine.analysis.heatmaps.plan import ClassChoice, HeatmapPlan
from tileviz.engine.analysis.heatmaps.result import HeatmapReport, HeatmapResult
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import find_words, training_examples, vocabulary_for
from tileviz.engine.dataset.model import Dataset, Problem, Sample
from tileviz.engine.dataset.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.io.datasets.opening import existing, open_dataset
from tileviz.engine.progress import QUIET, Progress


class Targets(NamedTuple):
    """The pictures to decompose, and the files among them that could not be opened."""

    samples: Sequence[Sample]
    problems: Sequence[Problem] = ()


def learnable_classes(inputs: Inputs) -> list[str]:
    """Return the classes that heatmaps can be made of. Raise `UserError` if there are none."""
    _, classes = learnable(training_examples(inputs), inputs.heatmap_labels)
    return classes


def needed_examples(inputs: Inputs, samples: Sequence[Sample]) -> list[Sample]:
    """Return those of the training samples that heatmaps are learned from. No others need features.

    Learning holds all their tokens in memory, so there are fewer where each has more crops.
    """
    chosen, classes = learnable(samples, inputs.heatmap_labels)
    features = inputs.features
    crops = features.detail**2 if KINDS[features.kind].network else 1
    return chosen[: max(MAX_EXAMPLES // crops, 2 * len(classes))]


def open_targets(
    paths: Sequence[str | Path],
    dataset: Dataset,
    opened_from: str | Path | None,
    split: str | None = None,
    progress: Progress = QUIET,
) -> Targets:
    """Open images, videos or whole datasets to decompose, or just one `split` of them.

    A target that is one of the dataset's own files keeps its labels and strokes, and no other gets its id.
    """
    own = {sample.path: sample for sample in dataset.samples}
    samples: list[Sample] = []
    problems: list[Problem] = []
    for path in paths:
        is_the_dataset = opened_from is not None and existing(path) == existing(opened_from)
        opened = dataset if is_the_dataset else open_dataset(path, progress=progress, predictions=False)
        samples += [own.get(sample.path) or replace(sample, id=f"./{sample.id}") for sample in opened.samples]
        problems += opened.problems
    return Targets(training(samples, split) if split else samples, problems)


def check_own_classes(targets: Targets, classes: Sequence[str]) -> None:
    if not any(own_classes(sample, classes) for sample in targets.samples):
        raise UserError(
            "Looking for each target's own classes needs targets that are labelled with the dataset's "
            "classes. Name the classes to look for instead."
        )


def plan_heatmaps(
    inputs: Inputs, choice: ClassChoice = "settings", solver: str = "exact", progress: Progress = QUIET
) -> tuple[HeatmapPlan, tuple[Problem, ...]]:
    """Learn the classes. Return the plan, and the files that could not be learned from."""
    source = inputs.heatmap_labels
    samples = training_examples(inputs)
    chosen = needed_examples(inputs, samples)
    words = find_words(inputs, chosen, vocabulary_for(inputs, samples, progress), progress)
    model = learn_classes(words, chosen, source, inputs.heatmap.recipe, progress.part())
    plan = HeatmapPlan(model, inputs.heatmap, inputs.strokes, choice, solver)
    return plan, inputs.problems + words.problems


def each_heatmap(
    plan: HeatmapPlan, samples: Sequence[Sample], problems: list[Problem], progress: Progress = QUIET
) -> Iterator[HeatmapResult]:
    """Yield the samples' results, and add failures to `problems`. Raise `UserError` if all of them fail."""
    succeeded = False
    for result in plan.run(samples, problems, progress):
        succeeded = True
        yield result
    if not succeeded:
        path, cause = problems[-1]
        raise UserError(f"Cannot decompose {path}: {cause}.")


def find_heatmaps(plan: HeatmapPlan, targets: Targets, progress: Progress = QUIET) -> HeatmapReport:
    """Decompose the targets, and keep all their heatmaps."""
    problems = list(targets.problems)
    results = tuple(each_heatmap(plan, targets.samples, problems, progress))
    return HeatmapReport(results, tuple(dict.fromkeys(problems)))
