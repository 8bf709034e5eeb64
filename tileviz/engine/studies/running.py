"""Run a study on every split."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from tileviz.engine.data.model import LabelSource
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.machines import KernelMachine
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document
from tileviz.engine.storage import key
from tileviz.engine.studies.composed import compare_composed
from tileviz.engine.studies.objects import compare_objects
from tileviz.engine.studies.protocol import Protocol, Split, draw_splits
from tileviz.engine.studies.proxy import check_fitness
from tileviz.engine.studies.report import Outcome, Report, Run
from tileviz.engine.studies.tilings import compare_tilings
from tileviz.engine.studies.trial import Trial, machine_kind
from tileviz.engine.workflows.rank import classes_to_compare
from tileviz.engine.workflows.words import encode_samples, obtain_vocabulary

_STUDIES: dict[str, Callable[[Trial, Progress], Iterator[Outcome]]] = {
    "tilings": compare_tilings,
    "fitness": check_fitness,
    "objects": compare_objects,
    "weak": compare_objects,
    "composed": compare_composed,
}


def label_source(document: Document) -> LabelSource:
    fixed: dict[str, LabelSource] = {"objects": "boxes", "weak": "boxes", "composed": "pictures"}
    return document.dataset.source(fixed.get(document.evaluation.study, document.tiling.labels))


def plan_study(document: Document, split: str | None = None) -> Protocol:
    """Raises `UserError` if the study cannot be run on this data."""
    settings, source = document.evaluation, label_source(document)
    if settings.study in ("objects", "weak") and not document.dataset.counts["boxes"]:
        raise UserError("This study sets decompositions against true boxes, and the dataset has none.")
    if settings.study == "composed" and KINDS[document.features.kind].moves:
        raise UserError("Composed pictures are still, so they have no motion words. Choose other features.")
    protocol = draw_splits(document.dataset.samples, source, settings, split)
    for train, test in protocol.splits:
        machine_kind(settings.machine, len(train), len(test))
    return protocol


def prepare_trial(
    document: Document, split: Split, own: bool, classes: tuple[str, ...], progress: Progress = QUIET
) -> Trial:
    """The vocabulary sees only the training samples. A random split's is cached apart from the dataset's."""
    root = (
        document.dataset.root if own else document.dataset.root / key(*(sample.id for sample in split.train))
    )
    vocabulary = obtain_vocabulary(root, split.train, document.features, progress)
    encoded = encode_samples(split.train + split.test, vocabulary, progress.part()).ignoring(document.ignored)
    train, test = (tuple(sample for sample in side if sample.id in encoded.ready) for side in split)
    trial = Trial(document, encoded, train, test, label_source(document), classes)
    if not test or not trial.truth(test).any():
        raise UserError(f"No labelled test sample can be read, of {len(split.test):,}.")
    return trial


def run_study(document: Document, split: str | None = None, progress: Progress = QUIET) -> Report:
    """The report so far goes out as a partial result after each outcome."""
    study, protocol = document.evaluation.study, plan_study(document, split)
    if study == "weak":
        document = replace(document, features=replace(document.features, coding="llc"))
    classes = tuple(
        classes_to_compare([s for train, _ in protocol.splits for s in train], label_source(document))
    )
    features, (train, test) = document.features, protocol.splits[0]
    kernel = (
        study in ("tilings", "fitness")
        and machine_kind(document.evaluation.machine, len(train), len(test)) is KernelMachine
    )
    description = (
        f"{protocol.description} ({len(train):,} to train, {len(test):,} to test); {features.kind}, "
        f"{features.words:,} words, {features.coding} coding; {'χ² kernel' if kernel else 'linear'} SVMs"
    )
    report = Report(study, description, classes, document.fitness, len(protocol.splits))
    for number, each in enumerate(protocol.splits, 1):
        part = progress.part(f"Split {number} of {report.planned}: " * (report.planned > 1))
        trial = prepare_trial(document, each, protocol.own, classes, part)
        earlier, run = report.runs, Run(trial.test, trial.truth(trial.test))
        report = replace(report, problems=tuple(dict.fromkeys(report.problems + trial.encoded.problems)))
        for outcome in _STUDIES[study](trial, part):
            run = replace(run, outcomes=(*run.outcomes, outcome))
            report = replace(report, runs=(*earlier, run))
            progress.partial(report)
    return replace(report, finished=True)
