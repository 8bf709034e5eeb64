"""Run a study on every split."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.machines import KernelMachine
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.studies.composed import compare_composed
from tileviz.engine.studies.objects import compare_objects
from tileviz.engine.studies.protocol import Split, SplitPlan, draw_splits
from tileviz.engine.studies.proxy import check_fitness
from tileviz.engine.studies.report import Outcome, Report, Run
from tileviz.engine.studies.tilings import compare_tilings
from tileviz.engine.studies.trial import Trial, machine_kind

_STUDIES: dict[str, Callable[[Trial, Progress], Iterator[Outcome]]] = {
    "tilings": compare_tilings,
    "fitness": check_fitness,
    "objects": compare_objects,
    "weak": compare_objects,
    "composed": compare_composed,
}


def label_source(inputs: Inputs) -> LabelSource:
    fixed: dict[str, LabelSource] = {"objects": "boxes", "weak": "boxes", "composed": "pictures"}
    return inputs.dataset.source(fixed.get(inputs.evaluation.study, inputs.tiling.labels))


def plan_study(inputs: Inputs) -> SplitPlan:
    """Raises `UserError` if the study cannot be run on this data."""
    settings, source = inputs.evaluation, label_source(inputs)
    if settings.study in ("objects", "weak") and not inputs.dataset.counts["boxes"]:
        raise UserError("This study sets decompositions against true boxes, and the dataset has none.")
    if settings.study == "composed" and KINDS[inputs.features.kind].moves:
        raise UserError("Composed pictures are still, so they have no motion words. Choose other features.")
    protocol = draw_splits(inputs.dataset.samples, source, settings, inputs.split)
    for train, test in protocol.splits:
        machine_kind(settings.machine, len(train), len(test))
    return protocol


def prepare_trial(
    inputs: Inputs, split: Split, classes: tuple[str, ...], progress: Progress = QUIET
) -> Trial:
    """Give a split its words. The vocabulary sees only the training samples, so a project's is not used."""
    vocabulary = obtain_vocabulary(split.train, inputs.features, progress)
    encoded = encode_samples(split.train + split.test, vocabulary, inputs.scheduler, progress.part())
    encoded = encoded.ignoring(inputs.ignored)
    train, test = (tuple(sample for sample in side if sample.id in encoded.ready) for side in split)
    trial = Trial(inputs, encoded, train, test, label_source(inputs), classes)
    if not test or not trial.truth(test).any():
        raise UserError(f"No labelled test sample can be read, of {len(split.test):,}.")
    return trial


def run_study(inputs: Inputs, progress: Progress = QUIET) -> Report:
    """The report so far goes out as a partial result after each outcome."""
    study, protocol = inputs.evaluation.study, plan_study(inputs)
    if study == "weak":
        inputs = replace(inputs, features=replace(inputs.features, coding="llc"))
    classes = tuple(
        classes_to_compare([s for train, _ in protocol.splits for s in train], label_source(inputs))
    )
    features, (train, test) = inputs.features, protocol.splits[0]
    kernel = (
        study in ("tilings", "fitness")
        and machine_kind(inputs.evaluation.machine, len(train), len(test)) is KernelMachine
    )
    description = (
        f"{protocol.description} ({len(train):,} to train, {len(test):,} to test); {features.kind}, "
        f"{features.words:,} words, {features.coding} coding; {'χ² kernel' if kernel else 'linear'} SVMs"
    )
    report = Report(
        study, description, classes, inputs.fitness, len(protocol.splits), problems=inputs.problems
    )
    for number, each in enumerate(protocol.splits, 1):
        part = progress.part(f"Split {number} of {report.planned}: " * (report.planned > 1))
        trial = prepare_trial(inputs, each, classes, part)
        earlier, run = report.runs, Run(trial.test, trial.truth(trial.test))
        report = replace(report, problems=tuple(dict.fromkeys(report.problems + trial.encoded.problems)))
        for outcome in _STUDIES[study](trial, part):
            run = replace(run, outcomes=(*run.outcomes, outcome))
            report = replace(report, runs=(*earlier, run))
            progress.partial(report)
    return replace(report, finished=True)
