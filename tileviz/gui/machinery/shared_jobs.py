"""The jobs that every workspace needs: the picture, the examples, the vocabulary and the words."""

from collections.abc import Callable
from dataclasses import replace

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.video.activity import Activity, measure_activity
from tileviz.engine.analysis.video.recordings import busy_and_quiet, unlabelled_videos
from tileviz.engine.analysis.words import training_examples
from tileviz.engine.dataset.model import Area, Dataset, Problem, Sample
from tileviz.engine.dataset.windows import Windowing
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.label_images.tracing import Traced, trace_shapes
from tileviz.engine.io.media import read_picture
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing, read_timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.channel_view import ChannelView, Display
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.machinery.word_jobs import HeatmapWordJobs, WordJobs
from tileviz.render.picture import Picture

#: A picture is read with at most this many pixels, or with the second number while it is zoomed into.
DISPLAY_PIXELS = 4_000_000
_CLOSE_UP_PIXELS = 100_000_000


def _activity(sample: Sample, ignored: tuple[Area, ...], progress: Progress) -> Activity:
    return measure_activity(sample, True, progress, ignored)


def learns_heatmaps(document: Document) -> bool:
    """Say whether Decompose learns, as it does unless it uses a saved model or measures the labels."""
    return not (document.model or document.view.decompose.measured == "labels")


class SharedJobs:
    """These jobs follow the document, whichever workspace is on show."""

    def __init__(self, runner: Runner) -> None:
        self.picture: Job[Picture] = Job(runner, "Reading the picture", urgent=True)
        #: How the channels of deep pictures are shown.
        self.channels = ChannelView()
        #: The outlines of the picture's own label images and shapes.
        self.traced: Job[Traced] = Job(runner, urgent=True)
        self.timing: Job[Timing] = Job(runner)
        self.activity: Job[Activity] = Job(runner, "Looking for activity")
        self.busy_and_quiet: Job[tuple[Sample, ...]] = Job(runner, "Looking for activity")
        self._tiling_words = WordJobs(runner)
        self._heatmap_words = HeatmapWordJobs(runner)
        self._on_show = self._tiling_words
        #: Whether the picture is zoomed into, and so needs all of its pixels.
        self.close_up = False
        #: Gives the part of the picture that is on screen, if it is zoomed into.
        self.in_view: Callable[[], Area | None] = lambda: None
        #: The address of the Dask scheduler that features are extracted on, if any.
        self.scheduler: str | None = None
        #: The samples that tilings are ranked on, and those that heatmaps learn from, which have the paint.
        self.samples: tuple[Sample, ...] = ()
        self.painted_samples: tuple[Sample, ...] = ()
        #: Why nothing is learned, while labelled pictures are missing.
        self.missing_note: str | None = None
        #: Whether the data is only unlabelled videos, whose busy and quiet stretches are then the samples.
        self.unlabelled = False
        #: The value of `activity` less the ignored areas, even while it is measured again without them.
        self.heeded_activity: Activity | None = None
        self._dataset: Dataset | None = None
        self._window: int | None = None
        self._windowing = Windowing()
        self._examples: tuple[Sample, ...] = ()
        self._problems: tuple[Problem, ...] = ()
        self._reader: Reader | None = None
        self._heed_activity = Memo(lambda activity, areas: replace(activity, ignored=areas))

    def clear(self) -> None:
        for job in (self.picture, self.traced, self.timing, self.activity, self.busy_and_quiet):
            job.clear()
        self._tiling_words.clear()
        self._heatmap_words.clear()
        self.channels.clear()
        self._reader = None

    def _load(self, sample: Sample, frame: int, pixels: int, progress: Progress) -> Picture:
        """Read a picture or a frame. A video stays open, so that a step forward decodes one frame."""
        if sample.frames is None:
            self._reader = None
            return Picture(read_picture(sample, frame, pixels, progress))
        reader = self._reader
        if reader is None or reader.path != sample.path:
            reader = Reader(sample.path, progress)
            self._reader = reader
        return Picture(reader.read(frame, pixels, progress), frame)

    def _compose(
        self, sample: Sample, pixels: int, display: Display, ignored: tuple[Area, ...], progress: Progress
    ) -> Picture:
        return Picture(self.channels.rgb(sample, pixels, display, ignored, progress))

    def refresh(self, document: Document) -> None:
        """Request whatever the document calls for that is not already under way."""
        if document.dataset is not self._dataset or document.features.window != self._window:
            self._dataset = document.dataset
            self._window = document.features.window
            self._windowing = document.inputs.windowing
            self._examples = training_examples(document.inputs)
            self.painted_samples = training_examples(document.heatmap_inputs)
            self.unlabelled = unlabelled_videos(self._examples)
        self._problems = document.problems
        self.missing_note = document.inputs.missing_note
        self._request_picture(document)
        self._request_samples(document)
        self._request_words(document)

    def _request_picture(self, document: Document) -> None:
        """Request the picture on show and, for a video, its timing and activity."""
        sample = document.sample
        frame = document.frame
        is_shrunk = sample.width * sample.height > DISPLAY_PIXELS
        pixels = _CLOSE_UP_PIXELS if is_shrunk and self.close_up else DISPLAY_PIXELS
        if sample.channels:
            how = (pixels, self.channels.display_of(sample), document.ignored)
            self.picture.request(self._compose, sample, *how, key=(sample.origin, how), subject=sample.path)
        else:
            self.picture.request(
                self._load, sample, frame, pixels, key=(sample.origin, frame, pixels), subject=sample.path
            )
        unpainted = replace(sample, paint=(), accepted=None)
        if unpainted.has_shapes:
            self.traced.request(trace_shapes, unpainted, subject=sample.origin)
        else:
            self.traced.clear()
        if sample.frames:
            self.timing.request(read_timing, sample.path)
            key = (sample.path, document.ignored)
            self.activity.request(_activity, sample, document.ignored, key=key, subject=sample.path)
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

    def word_jobs(self, document: Document, *, of_heatmaps: bool) -> WordJobs:
        """Request the words of heatmaps or of tilings, and return their jobs. Equal features share them."""
        is_apart = of_heatmaps and not document.shares_features
        jobs = self._heatmap_words if is_apart else self._tiling_words
        if self.missing_note:
            jobs.clear()
        elif is_apart:
            jobs.request(document.heatmap_inputs, self.painted_samples, self.scheduler, waiting=False)
        else:
            waiting = self.unlabelled and not self.busy_and_quiet.value
            jobs.request(document.inputs, self.samples, self.scheduler, waiting)
        return jobs

    def _request_words(self, document: Document) -> None:
        """Request the words of the workspace on show. While they are being made, the others give way."""
        if document.shares_features:
            self._heatmap_words.clear()
        if document.view.workspace == "decompose" and not learns_heatmaps(document):
            for jobs in (self._tiling_words, self._heatmap_words):
                jobs.give_way()
            return
        self._on_show = self.word_jobs(document, of_heatmaps=document.view.workspace == "decompose")
        if self._on_show.busy:
            for jobs in {self._tiling_words, self._heatmap_words} - {self._on_show}:
                jobs.give_way()

    def with_vocabularies(self, document: Document) -> Document:
        """Return the document with the vocabularies in use, without which its results could not be had."""
        in_use = [
            self._tiling_words.fitted.value,
            self._heatmap_words.fitted.value,
            document.vocabulary,
            document.heatmap_vocabulary,
        ]

        def vocabulary_of(inputs: Inputs) -> Vocabulary | None:
            return next((each for each in in_use if each and each.settings == inputs.features), None)

        return replace(
            document,
            vocabulary=vocabulary_of(document.inputs),
            heatmap_vocabulary=None if document.shares_features else vocabulary_of(document.heatmap_inputs),
        )

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The vocabulary of the workspace on show."""
        return self._on_show.fitted.value

    @property
    def encoded(self) -> Job[Encoded]:
        return self._on_show.encoded

    @property
    def words(self) -> Encoded | None:
        """The words of the workspace on show, less the ignored areas."""
        return self._on_show.words

    @property
    def error(self) -> str | None:
        return self.missing_note or self.busy_and_quiet.error or self._on_show.error

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The dataset's own, and files that failed only when they were decoded."""
        found = self.encoded.value.problems if self.encoded.value else ()
        return self._problems + found
