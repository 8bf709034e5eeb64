"""The jobs that every workspace needs: the picture, the examples, the vocabulary and the words."""

from dataclasses import replace

from tileviz.engine.analysis.video.activity import Activity, measure_activity
from tileviz.engine.analysis.video.recordings import busy_and_quiet, unlabelled_videos
from tileviz.engine.analysis.words import training_examples, vocabulary_for
from tileviz.engine.dataset.model import Dataset, Problem, Sample
from tileviz.engine.dataset.windows import Windowing
from tileviz.engine.features.encoding import Encoded, encode_samples
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.label_images.tracing import Traced, trace_shapes
from tileviz.engine.io.media import read_picture
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing, read_timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.render.picture import Picture

DISPLAY_PIXELS = 4_000_000


def _files_of(samples: tuple[Sample, ...]) -> object:
    """Return what the samples' words depend on, of which their labels are no part."""
    return [sample.path for sample in samples], [sample.interval for sample in samples]


class SharedJobs:
    """These jobs follow the document, whichever workspace is on show."""

    def __init__(self, runner: Runner) -> None:
        self.picture: Job[Picture] = Job(runner, "Reading the picture", urgent=True)
        #: The outlines of the picture's own label images and shapes.
        self.traced: Job[Traced] = Job(runner, urgent=True)
        self.timing: Job[Timing] = Job(runner)
        self.activity: Job[Activity] = Job(runner, "Looking for activity")
        self.busy_and_quiet: Job[tuple[Sample, ...]] = Job(runner, "Looking for activity")
        self.encoded: Job[Encoded] = Job(runner, "Extracting features")
        self._fitted: Job[Vocabulary] = Job(runner, "Learning visual words")
        self.vocabulary: Vocabulary | None = None
        #: The address of the Dask scheduler that features are extracted on, if any.
        self.scheduler: str | None = None
        #: The samples to learn from.
        self.samples: tuple[Sample, ...] = ()
        #: Whether the data is only unlabelled videos, whose busy and quiet stretches are then the samples.
        self.unlabelled = False
        #: The values of `encoded` and `activity`, less the ignored areas.
        self.words: Encoded | None = None
        self.heeded_activity: Activity | None = None
        self._dataset: Dataset | None = None
        self._window: int | None = None
        self._windowing = Windowing()
        self._examples: tuple[Sample, ...] = ()
        self._problems: tuple[Problem, ...] = ()
        self._reader: Reader | None = None
        self._files = Memo(_files_of)
        self._heed_words = Memo(Encoded.ignoring)
        self._heed_activity = Memo(lambda activity, areas: replace(activity, ignored=areas))

    def clear(self) -> None:
        for job in (
            self.picture,
            self.traced,
            self.timing,
            self.activity,
            self.busy_and_quiet,
            self.encoded,
            self._fitted,
        ):
            job.clear()
        self._reader = None

    def _load(self, sample: Sample, frame: int, progress: Progress) -> Picture:
        """Read a picture or a frame. A video stays open, so that a step forward decodes one frame."""
        if sample.frames is None:
            self._reader = None
            return Picture(read_picture(sample, frame, DISPLAY_PIXELS, progress))
        reader = self._reader
        if reader is None or reader.path != sample.path:
            reader = Reader(sample.path, progress)
            self._reader = reader
        return Picture(reader.read(frame, DISPLAY_PIXELS, progress), frame)

    def refresh(self, document: Document) -> None:
        """Request whatever the document calls for that is not already under way."""
        if document.dataset is not self._dataset or document.features.window != self._window:
            self._dataset = document.dataset
            self._window = document.features.window
            self._windowing = document.inputs.windowing
            self._examples = training_examples(document.inputs)
            self._problems = document.problems
            self.unlabelled = unlabelled_videos(self._examples)
        self._request_picture(document)
        self._request_samples(document)
        self._request_words(document, waiting=self.unlabelled and not self.busy_and_quiet.value)
        encoded = self.encoded.value
        self.words = self._heed_words(encoded, document.ignored) if encoded else None

    def _request_picture(self, document: Document) -> None:
        """Request the picture on show and, for a video, its timing and activity."""
        sample = document.sample
        frame = document.frame
        self.picture.request(self._load, sample, frame, key=(sample.path, frame), subject=sample.path)
        if sample.has_shapes:
            self.traced.request(trace_shapes, sample, subject=sample.path)
        else:
            self.traced.clear()
        if sample.frames:
            self.timing.request(read_timing, sample.path)
            self.activity.request(measure_activity, sample, True, key=sample.path)
        else:
            self.timing.clear()
            self.activity.clear()
        activity = self.activity.value
        self.heeded_activity = self._heed_activity(activity, document.ignored) if activity else None

    def _request_samples(self, document: Document) -> None:
        if not self.unlabelled:
            self.busy_and_quiet.clear()
        elif self.activity.value or not self.activity.running:  # By then its sparse pass is in the cache.
            self.busy_and_quiet.request(busy_and_quiet, self._examples, self._windowing, document.ignored)
        self.samples = self.busy_and_quiet.value or self._examples

    def _request_words(self, document: Document, waiting: bool) -> None:
        """Keep the vocabulary through edits, unless it is from a few pictures and those have doubled."""
        root = document.dataset.root
        kept = document.vocabulary
        if kept is not None and kept.settings == document.features:
            size = None
        else:
            size = min(len(self.samples), KINDS[document.features.kind].vocabulary_samples).bit_length()
        if not waiting:
            key = (root, document.dataset.corrections, document.features, kept, size)
            self._fitted.request(vocabulary_for, document.inputs, self.samples, key=key)
        self.vocabulary = self._fitted.value
        if self.vocabulary is None or waiting:
            self.encoded.clear()
        else:
            digest = self.vocabulary.digest
            files = (root, digest, self._files(self.samples))
            self.encoded.request(
                encode_samples, self.samples, self.vocabulary, self.scheduler, key=files, subject=digest
            )

    @property
    def error(self) -> str | None:
        return self.busy_and_quiet.error or self._fitted.error or self.encoded.error

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The dataset's own, and files that failed only when they were decoded."""
        found = self.encoded.value.problems if self.encoded.value else ()
        return self._problems + found
