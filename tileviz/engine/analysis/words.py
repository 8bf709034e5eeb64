"""The first steps of every question: choose the samples to learn from, and turn them into words."""

from collections.abc import Sequence

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.windows import examples
from tileviz.engine.features.encoding import Encoded, encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.kinds import weights_of
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress


def training_examples(inputs: Inputs) -> tuple[Sample, ...]:
    """Return the samples to learn from, with marked recordings cut into windows."""
    return examples(inputs.dataset.samples, inputs.windowing, inputs.split)


def vocabulary_for(inputs: Inputs, samples: Sequence[Sample], progress: Progress = QUIET) -> Vocabulary:
    """Return the vocabulary that a project has kept while that still fits, or else one for `samples`.

    A kept one does not fit other features, other weights or other ignored areas. Nor does it fit a split
    that was asked for by name, since it may have seen samples outside that split.
    """
    kept = inputs.vocabulary if inputs.split is None else None
    if kept is not None and inputs.fits(kept) and kept.weights == weights_of(inputs.features, progress):
        return kept
    return obtain_vocabulary(samples, inputs.features, progress, inputs.ignored)


def find_words(
    inputs: Inputs, samples: Sequence[Sample], vocabulary: Vocabulary, progress: Progress = QUIET
) -> Encoded:
    """Return the samples' words, less those in the areas that the vocabulary ignores."""
    return encode_samples(samples, vocabulary, inputs.scheduler, progress.part())
