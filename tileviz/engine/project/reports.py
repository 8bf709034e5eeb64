"""The reports of Evaluate as a project file holds them. docs/projects.md describes the records."""

import math
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, TypeAdapter, model_validator

from tileviz.engine.dataset.model import Sample
from tileviz.engine.evaluation.metrics import Scored
from tileviz.engine.project.document import Document, KeptReport
from tileviz.engine.studies.records import number_or_none
from tileviz.engine.studies.report import Failure, Outcome, Report, Run
from tileviz.engine.tiling.notation import Tiling


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _TestRecord(_Record):
    """A test sample, with the numbers of its true classes. A window of a recording has its `interval`."""

    id: str
    classes: tuple[NonNegativeInt, ...]
    interval: tuple[NonNegativeInt, PositiveInt] | None = None


class _OutcomeRecord(_Record):
    name: str
    title: str
    section: str
    values: dict[str, float | None]
    precisions: tuple[float | None, ...]
    top: tuple[NonNegativeInt, ...]
    tilings: tuple[Tiling, ...]
    places: dict[str, float]
    map_without: dict[int, float | None] = {}


class _RunRecord(_Record):
    test: tuple[_TestRecord, ...]
    outcomes: Annotated[tuple[_OutcomeRecord, ...], Field(min_length=1)]


class ReportRecord(_Record):
    """A report. `samples` is the size of the dataset that it is of, or None if it is out of date."""

    study: Literal["tilings", "fitness", "objects", "weak", "composed"]
    samples: NonNegativeInt | None
    description: str
    classes: tuple[str, ...]
    fitness: str
    planned: PositiveInt
    finished: bool
    leak: str
    failures: tuple[tuple[str, str], ...]
    runs: Annotated[tuple[_RunRecord, ...], Field(min_length=1)]

    @model_validator(mode="after")
    def _has_those_classes(self) -> "ReportRecord":
        numbers = (number for run in self.runs for test in run.test for number in test.classes)
        if max(numbers, default=0) >= len(self.classes):
            raise ValueError("a test sample has a class that the report lacks")
        return self


_RECORDS = TypeAdapter(list[ReportRecord])


def reports_json(document: Document) -> bytes:
    return _RECORDS.dump_json([_record(kept, document) for kept in document.reports.values()])


def report_records(content: bytes) -> list[ReportRecord]:
    return _RECORDS.validate_json(content)


def with_reports(document: Document, records: list[ReportRecord]) -> Document:
    """Return a loaded document with its reports. They are out of date if any file has gone or come back."""
    samples = {lost.sample.id: lost.sample for lost in document.missing} | dict(document.dataset.by_id)
    for record in records:
        is_current = record.samples == len(document.dataset.samples)
        inputs = document.report_inputs(record.study) if is_current else None
        document = document.with_report(KeptReport(_report(record, samples, document), inputs))
    return document


def _record(kept: KeptReport, document: Document) -> ReportRecord:
    report = kept.report
    is_current = kept.inputs == document.report_inputs(report.study)
    fields = ("study", "description", "classes", "fitness", "planned", "finished", "leak", "failures")
    return ReportRecord(
        samples=len(document.dataset.samples) if is_current else None,
        runs=tuple(map(_run_record, report.runs)),
        **{name: getattr(report, name) for name in fields},
    )


def _run_record(run: Run) -> _RunRecord:
    test = [
        _TestRecord(id=sample.id, classes=tuple(np.flatnonzero(truth).tolist()), interval=sample.interval)
        for sample, truth in zip(run.test, run.truth, strict=True)
    ]
    return _RunRecord(test=tuple(test), outcomes=tuple(map(_outcome_record, run.outcomes)))


def _outcome_record(outcome: Outcome) -> _OutcomeRecord:
    scored = outcome.scored
    return _OutcomeRecord(
        name=outcome.name,
        title=outcome.title,
        section=outcome.section,
        values={metric: number_or_none(value) for metric, value in scored.values.items()},
        precisions=tuple(map(number_or_none, scored.precisions.tolist())),
        top=tuple(scored.top.tolist()),
        tilings=outcome.tilings,
        places=dict(outcome.places),
        map_without={block: number_or_none(value) for block, value in scored.map_without.items()},
    )


def _report(record: ReportRecord, samples: dict[str, Sample], document: Document) -> Report:
    runs = []
    for run in record.runs:
        truth = np.zeros((len(run.test), len(record.classes)), bool)
        for row, test in zip(truth, run.test, strict=True):
            row[list(test.classes)] = True
        tested = tuple(_sample(test, record.classes, samples, document) for test in run.test)
        runs.append(Run(tested, truth, tuple(map(_outcome, run.outcomes))))
    return Report(
        study=record.study,
        description=record.description,
        classes=record.classes,
        fitness=record.fitness,
        planned=record.planned,
        runs=tuple(runs),
        finished=record.finished,
        failures=tuple(Failure(*failure) for failure in record.failures),
        leak=record.leak,
    )


def _sample(
    test: _TestRecord, classes: tuple[str, ...], samples: dict[str, Sample], document: Document
) -> Sample:
    """Return the sample that was tested. One that has since gone keeps only its name and classes."""
    if test.id in samples:
        return samples[test.id]
    file_id = test.id.rpartition("#")[0] if test.interval else test.id
    whole = samples.get(file_id) or Sample(file_id, document.dataset.root / file_id, 1, 1)
    labels = tuple(classes[number] for number in test.classes)
    return replace(whole, id=test.id, interval=test.interval, labels=labels, events=())


def _outcome(record: _OutcomeRecord) -> Outcome:
    values = {metric: math.nan if value is None else value for metric, value in record.values.items()}
    without = {block: math.nan if value is None else value for block, value in record.map_without.items()}
    scored = Scored(values, np.array(record.precisions, float), np.array(record.top, np.intp), without)
    return Outcome(record.name, record.title, record.section, scored, record.tilings, record.places)
