"""Find where each class is in some pictures: the steps around the pipeline that every front end shares.

`learn` gives the model, `plan_for` the way to apply it, and `each_heatmap` the results. The window runs
the same steps as separate jobs, so that a slider repeats only the last.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import find_words, training_examples, vocabulary_for
from tileviz.engine.dataset.model import Dataset, Problem, Sample
from tileviz.engine.dataset.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.io.datasets.opening import existing, open_dataset
from tileviz.engine.learning.pyramid_training import with_pyramid
from tileviz.engine.learning.training import MAX_EXAMPLES, Training, learn_classes, learnable
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

Result = TypeVar("Result", covariant=True)


class Plan(Protocol[Result]):
    """A `HeatmapPlan`, or a `LabelPlan`."""

    def run(
        self, samples: Sequence[Sample], problems: list[Problem], progress: Progress, with_weights: bool
    ) -> Iterator[Result]: ...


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
    own = {sample.origin: sample for sample in dataset.samples}
    samples: list[Sample] = []
    problems: list[Problem] = []
    for path in paths:
        is_the_dataset = opened_from is not None and existing(path) == existing(opened_from)
        opened = dataset if is_the_dataset else open_dataset(path, progress=progress, predictions=False)
        samples += [
            own.get(sample.origin) or replace(sample, id=f"./{sample.id}") for sample in opened.samples
        ]
        problems += opened.problems
    return Targets(training(samples, split) if split else samples, problems)


def learn(inputs: Inputs, progress: Progress = QUIET) -> tuple[Training, tuple[Problem, ...]]:
    """Learn the classes. Also return the files that could not be learned from."""
    samples = training_examples(inputs)
    chosen = needed_examples(inputs, samples)
    words = find_words(inputs, chosen, vocabulary_for(inputs, samples, progress), progress)
    training = learn_classes(words, chosen, inputs.heatmap_labels, inputs.heatmap.recipe, progress.part())
    return training, inputs.problems + words.problems


def plan_for(
    training: Training, settings: HeatmapSettings, solver: str = "exact", progress: Progress = QUIET
) -> HeatmapPlan:
    """Return the plan that applies what was learned. For LP-SPM this first learns its SVMs."""
    model = with_pyramid(training, progress) if settings.method == "spm" else training.model
    return HeatmapPlan(model, settings, solver)


def each_heatmap(
    plan: Plan[Result],
    samples: Sequence[Sample],
    problems: list[Problem],
    progress: Progress = QUIET,
    with_weights: bool = True,
) -> Iterator[Result]:
    """Yield the samples' heatmaps, and add failures to `problems`. Raise `UserError` if all of them fail."""
    succeeded = False
    for heatmap in plan.run(samples, problems, progress, with_weights):
        succeeded = True
        yield heatmap
    if not succeeded:
        path, cause = problems[-1]
        raise UserError(f"Cannot decompose {path}: {cause}.")
