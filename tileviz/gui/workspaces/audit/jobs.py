"""The jobs behind the Audit workspace. Out of sight they run only while the window has nothing else to do."""

from collections.abc import Callable
from dataclasses import replace

from PyQt6.QtCore import QTimer

from tileviz.engine.analysis.audit.accuracy_map import PlaceMap, map_places
from tileviz.engine.analysis.audit.evidence import Evidence, audited_examples, gather, has_classes
from tileviz.engine.analysis.audit.result import NEEDS_LABELS, AuditResult, Inspection
from tileviz.engine.analysis.audit.run import inspect, inspect_copies
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import Dataset, LabelSource
from tileviz.engine.errors import UserError
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.render.picture import Picture

#: Out of sight, the audit starts once nothing has happened for this many milliseconds.
IDLE_MILLISECONDS = 1500
_TITLE = "Auditing"


def _gather(inputs: Inputs, vocabulary: Vocabulary, progress: Progress) -> Evidence:
    classes_to_compare(audited_examples(inputs), inputs.tiling_labels)  # Refuses what cannot be audited.
    return gather(inputs, vocabulary, progress)


def _refuse(progress: Progress) -> Evidence:
    raise UserError(NEEDS_LABELS)


def _mean(evidence: Evidence, only: str | None, progress: Progress) -> Picture:
    return Picture(evidence.mean(only, progress))


def _labelling(dataset: Dataset, source: LabelSource) -> object:
    """Return what an audit reads of a dataset. Moving a box or painting seldom changes it."""
    return [(s.id, s.path, s.classes(source), s.events, s.split, s.group) for s in dataset.samples]


class AuditJobs:
    """These jobs gather the evidence, inspect it, and map its places."""

    def __init__(self, context: Context, job: Callable[[str], Job]) -> None:
        self._context = context
        self.evidence: Job[Evidence] = job("")
        self.inspected: Job[Inspection] = job("")
        self.mapped: Job[PlaceMap] = job("Testing each place")
        self.mean: Job[Picture] = job("Averaging pictures")
        #: The latest inspection, which stays while a newer one is being made.
        self.inspection: Inspection | None = None
        self._labelling = Memo(_labelling)
        self._has_classes = Memo(has_classes)
        self._idle = QTimer(context.runner)
        self._idle.setSingleShot(True)
        self._idle.timeout.connect(self._work_unseen)
        context.session.opened.connect(self._forget)

    def _forget(self) -> None:
        self.inspection = None

    @property
    def error(self) -> str | None:
        return self.evidence.error or self.inspected.error or self.mapped.error

    @property
    def outdated(self) -> bool:
        """Whether `inspection` is of the document as it was before an edit."""
        return self.inspection is not self.inspected.value

    def result(self, document: Document) -> AuditResult | None:
        """Return the whole audit of the document, once it is finished."""
        inspection = self.inspected.value
        places = self.mapped.value
        if inspection and not isinstance(inspection.evidence, Evidence):
            return AuditResult(document.inputs, inspection, None)
        if not (inspection and places and places.evidence is inspection.evidence):
            return None
        inputs = replace(document.inputs, vocabulary=places.evidence.words.store.vocabulary)
        only = document.only_class if document.only_class in places.evidence.classes else None
        return AuditResult(inputs, inspection, places, only)

    def request(self, document: Document, tiling: Tiling, with_mean: bool) -> None:
        """Request all that the workspace shows, in the status bar's sight."""
        self._idle.stop()
        self.evidence.title = self.inspected.title = _TITLE
        self._request_inspection(document)
        evidence = self.evidence.value
        subject = document.dataset.root
        if evidence:
            self.mapped.request(map_places, evidence, tiling, subject=(subject, tiling))
        elif not self.evidence.running:
            self.mapped.clear()
        if evidence and with_mean:
            self.mean.request(_mean, evidence, document.only_class, subject=subject)

    def wait_until_idle(self) -> None:
        """Give way to whatever the user is waiting for, and go on once the window has been left alone."""
        self.evidence.title = self.inspected.title = ""
        self._keep_latest()
        unwanted: list[Job] = [self.mapped, self.mean]
        if self._others_are_busy():
            unwanted += [self.evidence, self.inspected]
        for job in unwanted:
            if job.running:
                job.clear()
        self._idle.start(IDLE_MILLISECONDS)

    def _others_are_busy(self) -> bool:
        """Say whether work is running that the status bar names, other than a glance at a picture."""
        quick: tuple[Job, ...] = (self._context.shared.picture, self.mapped, self.mean)
        return any(job.running and job.title and job not in quick for job in self._context.runner.jobs)

    def _work_unseen(self) -> None:
        runner = self._context.runner
        shared = self._context.shared
        document = self._context.session.document
        has_its_words = shared.vocabulary is not None and shared.vocabulary.settings == document.features
        if has_its_words and not (runner.busy or runner.stopped or shared.unlabelled):
            self._request_inspection(document)

    def _request_inspection(self, document: Document) -> None:
        if self._has_classes(document.inputs):
            self._request_every_check(document)
        else:
            self._request_copies(document.inputs)
        self._keep_latest()

    def _request_copies(self, inputs: Inputs) -> None:
        """Request the one check that needs neither labels nor words, and the reason why there is no map."""
        key = (self._labelling(inputs.dataset, inputs.tiling_labels), inputs.ignored)
        self.evidence.request(_refuse, key=())
        self.inspected.request(inspect_copies, inputs, key=key)

    def _request_every_check(self, document: Document) -> None:
        shared = self._context.shared
        if shared.vocabulary and shared.words and not shared.encoded.running and not shared.words.provisional:
            inputs = replace(document.inputs, scheduler=shared.scheduler)
            labelling = self._labelling(document.dataset, inputs.tiling_labels)
            key = (
                labelling,
                inputs.tiling_labels,
                inputs.ignored,
                inputs.windowing,
                shared.vocabulary.digest,
            )
            self.evidence.request(_gather, inputs, shared.vocabulary, key=key)
        else:
            self.evidence.clear()
        if self.evidence.value:
            self.inspected.request(inspect, self.evidence.value)
        else:
            self.inspected.clear()

    def _keep_latest(self) -> None:
        is_refused = self.evidence.error and not self.inspected.running
        if self.inspected.value or self.inspected.error or is_refused:
            self.inspection = self.inspected.value
