"""The jobs that turn samples into words under one choice of features."""

from collections.abc import Sequence
from contextlib import suppress

from tileviz.engine.analysis.heatmaps.find import needed_examples
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import vocabulary_for
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded, encode_samples
from tileviz.engine.features.fitting import vocabulary_sample_count
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.learning.example_cache import hand_on
from tileviz.engine.progress import Progress
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job, Runner


def _files_of(samples: tuple[Sample, ...]) -> object:
    """Return what the samples' words depend on, of which their labels are no part."""
    return [sample.origin for sample in samples], [sample.interval for sample in samples]


def _vocabulary(inputs: Inputs, samples: Sequence[Sample], progress: Progress) -> Vocabulary:
    vocabulary = vocabulary_for(inputs, samples, progress)
    _ = vocabulary.digest  # It is found here, off the window's thread, since it may load a network's runtime.
    return vocabulary


class WordJobs:
    """These jobs fit a vocabulary, and then extract the words of all the samples."""

    def __init__(self, runner: Runner) -> None:
        self.fitted: Job[Vocabulary] = Job(runner, "Learning visual words")
        self.encoded: Job[Encoded] = Job(runner, "Extracting features")
        #: The value of `encoded` as of the last request.
        self.words: Encoded | None = None
        self._files = Memo(_files_of)

    @property
    def busy(self) -> bool:
        return self.fitted.running or self.encoded.running

    @property
    def error(self) -> str | None:
        return self.fitted.error or self.encoded.error

    def clear(self) -> None:
        self.fitted.clear()
        self.encoded.clear()
        self.words = None

    def give_way(self) -> None:
        """Drop what is under way. The next request takes it up again from what the cache then holds."""
        for job in (self.fitted, self.encoded):
            if job.running:
                job.clear()

    def request(
        self, inputs: Inputs, samples: tuple[Sample, ...], scheduler: str | None, waiting: bool
    ) -> None:
        """Request the vocabulary and the words, unless the samples are still `waiting` to be chosen."""
        if not waiting:
            self._request_vocabulary(inputs, samples)
        vocabulary = self.fitted.value
        if vocabulary is None or waiting:
            self.encoded.clear()
        else:
            self._request_words(inputs, samples, vocabulary, scheduler)
        self.words = self.encoded.value

    def _request_vocabulary(self, inputs: Inputs, samples: tuple[Sample, ...]) -> None:
        """Keep the vocabulary through edits, unless it is from a few pictures and those have doubled."""
        kept = inputs.vocabulary
        if kept is not None and inputs.fits(kept):
            size = None
        else:
            size = min(len(samples), vocabulary_sample_count(inputs.features)).bit_length()
        key = (inputs.dataset.root, inputs.dataset.corrections, inputs.features, inputs.ignored, kept, size)
        self.fitted.request(_vocabulary, inputs, samples, key=key)

    def _request_words(
        self, inputs: Inputs, samples: tuple[Sample, ...], vocabulary: Vocabulary, scheduler: str | None
    ) -> None:
        key = (inputs.dataset.root, vocabulary.digest, self._files(samples))
        self.encoded.request(
            encode_samples, samples, vocabulary, scheduler, key=key, subject=vocabulary.digest
        )


def _encode_needed(
    inputs: Inputs,
    samples: Sequence[Sample],
    vocabulary: Vocabulary,
    scheduler: str | None,
    earlier: Encoded | None,
    progress: Progress,
) -> Encoded:
    """Return the words of the examples. If nothing is new, the `earlier` stay, and are not learned twice."""
    needed = []
    with suppress(UserError):  # There is nothing to learn from, which the learning itself then says.
        needed = needed_examples(inputs, samples)
    words = encode_samples(needed, vocabulary, scheduler, progress)
    if earlier is None:
        return words
    hand_on(earlier, words)
    return earlier if vars(earlier) == vars(words) else words


class HeatmapWordJobs(WordJobs):
    """These extract only the samples that heatmaps are learned from, which follow the labels."""

    def _request_words(
        self, inputs: Inputs, samples: tuple[Sample, ...], vocabulary: Vocabulary, scheduler: str | None
    ) -> None:
        key = (vocabulary.digest, samples, inputs.heatmap_labels)
        arguments = (inputs, samples, vocabulary, scheduler, self.encoded.value)
        self.encoded.request(_encode_needed, *arguments, key=key, subject=vocabulary.digest)
