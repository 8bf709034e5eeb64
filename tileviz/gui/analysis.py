"""The jobs that every workspace needs: the picture on show, the vocabulary and the words."""

from tileviz.engine.data.media import read_picture
from tileviz.engine.data.model import Dataset, Problem, Sample
from tileviz.engine.data.splits import training
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.workflows.words import Encoded, encode_samples, obtain_vocabulary
from tileviz.gui.canvas.picture import Picture
from tileviz.gui.tasks import Job, Runner

DISPLAY_PIXELS = 4_000_000


def _load(sample: Sample, frame: int, progress: Progress) -> Picture:
    return Picture(read_picture(sample, frame, DISPLAY_PIXELS, progress), frame)


class Analysis:
    def __init__(self, runner: Runner) -> None:
        self.picture: Job[Picture] = Job(runner, "Reading the picture")
        self.encoded: Job[Encoded] = Job(runner, "Extracting features")
        self._fitted: Job[Vocabulary] = Job(runner, "Learning visual words")
        self.vocabulary: Vocabulary | None = None
        #: The samples to learn from.
        self.samples: tuple[Sample, ...] = ()
        self._dataset: Dataset | None = None
        self._problems: tuple[Problem, ...] = ()
        self._files: tuple[object, ...] = ()

    def clear(self) -> None:
        for job in (self.picture, self.encoded, self._fitted):
            job.clear()

    def refresh(self, document: Document) -> None:
        dataset, sample = document.dataset, document.sample
        if dataset is not self._dataset:
            self._dataset, self.samples = dataset, training(dataset.samples)
            self._problems = document.problems
            self._files = tuple(each.path for each in self.samples)  # Labels are no part of it.
        self.picture.request(
            _load, sample, document.frame, key=(sample.path, document.frame), subject=sample.path
        )
        self.vocabulary = document.vocabulary
        if self.vocabulary is None or self.vocabulary.settings != document.features:
            size = min(len(self.samples), KINDS[document.features.kind].vocabulary_samples).bit_length()
            key: object = (dataset.root, document.features, size)
            self._fitted.request(obtain_vocabulary, dataset.root, self.samples, document.features, key=key)
            self.vocabulary = self._fitted.value
        else:
            self._fitted.clear()
        if self.vocabulary is None:
            self.encoded.clear()
        else:
            digest = self.vocabulary.digest
            key = (dataset.root, digest, self._files)
            self.encoded.request(encode_samples, self.samples, self.vocabulary, key=key, subject=digest)

    @property
    def error(self) -> str | None:
        return self._fitted.error or self.encoded.error

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The dataset's own, and files that failed only when they were decoded."""
        found = self.encoded.value.problems if self.encoded.value else ()
        return self._problems + found
