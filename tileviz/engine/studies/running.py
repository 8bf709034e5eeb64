"""Run a study on every split."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.find import check_masks
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.machines import KernelMachine
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.studies.composed import compare_composed
from tileviz.engine.studies.objects import compare_objects, compare_objects_weakly
from tileviz.engine.studies.protocol import Split, SplitPlan, draw_splits, with_copies_as_one
from tileviz.engine.studies.proxy import check_fitness
from tileviz.engine.studies.report import Failure, Outcome, Report, Run
from tileviz.engine.studies.tilings import compare_tilings
from tileviz.engine.studies.trial import Trial, machine_kind


class _Study(NamedTuple):
    """An experiment, and what it asks of the data and the settings.

    `run` yields each method's outcome, or its failure, on one split. `labels` and `coding` overrule
    the user's settings, unless they are None. A study that is `always_linear` does not use the user's
    choice of SVM.
    """

    run: Callable[[Trial, Progress], Iterator[Outcome | Failure]]
    labels: LabelSource | None = None
    coding: str | None = None
    ranks_tilings: bool = False
    always_linear: bool = False
    composes_pictures: bool = False


#: The keys are those of `settings.STUDIES`.
_STUDIES = {
    "tilings": _Study(compare_tilings, ranks_tilings=True),
    "fitness": _Study(check_fitness, ranks_tilings=True),
    "objects": _Study(compare_objects, labels="boxes", always_linear=True),
    "weak": _Study(compare_objects_weakly, labels="boxes", coding="llc", always_linear=True),
    "composed": _Study(compare_composed, labels="pictures", always_linear=True, composes_pictures=True),
}


def label_source(inputs: Inputs) -> LabelSource:
    """Return the kind of label that the chosen study learns from."""
    study = _STUDIES[inputs.evaluation.study]
    return inputs.dataset.source(study.labels or inputs.tiling.labels)


def plan_study(inputs: Inputs) -> SplitPlan:
    """Return the study's splits. Raises `UserError`, before any slow work, if it cannot run on this data."""
    inputs.check_complete()
    settings = inputs.evaluation
    study = _STUDIES[settings.study]
    if study.labels == "boxes" and not inputs.dataset.counts["boxes"]:
        raise UserError(
            "This study sets decompositions against true boxes or outlines, and the dataset has none."
        )
    if study.composes_pictures and KINDS[inputs.features.kind].moves:
        raise UserError("Composed pictures are still, so they have no motion words. Choose other features.")
    plan = draw_splits(inputs.dataset.samples, label_source(inputs), settings, inputs.windowing, inputs.split)
    if study.ranks_tilings:
        check_masks(inputs, len(inputs.dataset.counts[label_source(inputs)]))
    for split in plan.splits:
        machine_kind(settings.machine, len(split.train), len(split.test))  # Refuses a split that is too big.
    return plan


def prepare_trial(
    inputs: Inputs, split: Split, classes: tuple[str, ...], progress: Progress = QUIET
) -> Trial:
    """Give a split its words. The vocabulary sees only the training samples, so a project's is not used."""
    vocabulary = obtain_vocabulary(split.train, inputs.features, progress, inputs.ignored)
    encoded = encode_samples(split.train + split.test, vocabulary, inputs.scheduler, progress.part())
    train = tuple(sample for sample in split.train if sample.id in encoded.ready)
    test = tuple(sample for sample in split.test if sample.id in encoded.ready)
    trial = Trial(inputs, encoded, train, test, label_source(inputs), classes)
    if not test or not trial.truth(test).any():
        raise UserError(f"No labelled test sample can be read, of {len(split.test):,}.")
    return trial


def run_study(inputs: Inputs, progress: Progress = QUIET) -> Report:
    """Run the chosen study. The report so far goes out as a partial result after each outcome."""
    study = _STUDIES[inputs.evaluation.study]
    plan = with_copies_as_one(
        plan_study(inputs), label_source(inputs), inputs.evaluation, progress, inputs.ignored
    )
    if study.coding:
        inputs = replace(inputs, features=replace(inputs.features, coding=study.coding))
    report = _empty_report(inputs, plan)
    for number, split in enumerate(plan.splits, 1):
        prefix = f"Split {number} of {report.planned}: " if report.planned > 1 else ""
        split_progress = progress.part(prefix)
        trial = prepare_trial(inputs, split, report.classes, split_progress)
        report = report.with_problems(trial.encoded.problems)
        earlier_runs = report.runs
        run = Run(trial.test, trial.truth(trial.test))
        for outcome in study.run(trial, split_progress):
            if isinstance(outcome, Failure):
                report = report.with_failure(outcome, number)
                continue
            run = replace(run, outcomes=(*run.outcomes, outcome))
            report = replace(report, runs=(*earlier_runs, run))
            progress.partial(report)
    return replace(report, finished=True)


def _empty_report(inputs: Inputs, plan: SplitPlan) -> Report:
    training_samples = [sample for split in plan.splits for sample in split.train]
    return Report(
        study=inputs.evaluation.study,
        description=_description(inputs, plan),
        classes=tuple(classes_to_compare(training_samples, label_source(inputs))),
        fitness=inputs.fitness,
        planned=len(plan.splits),
        problems=inputs.problems,
        leak=plan.leak,
    )


def _description(inputs: Inputs, plan: SplitPlan) -> str:
    """Return the protocol in words: the splits, the features and the SVMs."""
    features = inputs.features
    train, test = plan.splits[0]
    study = _STUDIES[inputs.evaluation.study]
    machine = machine_kind(inputs.evaluation.machine, len(train), len(test))
    svms = "χ² kernel" if machine is KernelMachine and not study.always_linear else "linear"
    return (
        f"{plan.description} ({len(train):,} to train, {len(test):,} to test); "
        f"{features.kind}, {features.words:,} words, {features.coding} coding; {svms} SVMs"
    )
