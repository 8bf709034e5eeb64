"""Fit a vocabulary on a dataset's pictures. It depends on them and on the settings, never on the cache."""

import io
import json
import math
from collections.abc import Sequence

import numpy as np

from tileviz.engine.dataset.model import Area, Sample, outside
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.fingerprints import Unreadable, blaming_file, fingerprint
from tileviz.engine.features.ignoring import margin_of
from tileviz.engine.features.kinds import KINDS, Described, described_tokens, identity, weights_of
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.features.vocabulary import DESCRIPTORS_PER_WORD, Vocabulary, cluster
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

#: Raise this whenever the sampling of descriptors or the clustering changes, since it is in every key.
REVISION = 2
#: A video gives descriptors from about this many of its described frames, and from at most every third.
_FRAMES = 40
#: A vocabulary takes about this many descriptors from each sample, and needs at least so many samples.
_DESCRIPTORS_A_SAMPLE = 400
_FEWEST_SAMPLES = 30


def vocabulary_samples(samples: Sequence[Sample], settings: FeatureSettings) -> list[Sample]:
    """Choose the samples that a vocabulary is fitted on: from each class, those whose names hash lowest.

    Names are relative to the dataset, so a folder and its copy agree. A new file changes the choice only
    if it is itself among the lowest, which in a large dataset is seldom.
    """
    return stratified(samples)[: vocabulary_sample_count(settings)]


def vocabulary_sample_count(settings: FeatureSettings) -> int:
    """Return the most samples that a vocabulary is fitted on.

    Few words need few pictures. A network is slow, and sees fewer still where more detail gives more tokens.
    """
    kind = KINDS[settings.kind]
    if kind.moves:
        return kind.vocabulary_samples
    enough = max(math.ceil(settings.words * DESCRIPTORS_PER_WORD / _DESCRIPTORS_A_SAMPLE), _FEWEST_SAMPLES)
    return min(enough, kind.vocabulary_samples) // (settings.detail if kind.network else 1)


def obtain_vocabulary(
    samples: Sequence[Sample],
    settings: FeatureSettings,
    progress: Progress = QUIET,
    ignored: tuple[Area, ...] = (),
) -> Vocabulary:
    """Return what `fit_vocabulary` would, from the cache if it was fitted on the very same files."""
    weights = weights_of(settings, progress)
    chosen = vocabulary_samples(samples, settings)
    folder = cache_root() / "vocabularies" / key(REVISION, identity(settings), weights, *ignored)
    entry = folder / key(*[(sample.id, _version(sample)) for sample in chosen])

    if (data := read_entry(entry)) is not None:
        stream = io.BytesIO(data)
        fitted_on = tuple(json.loads(stream.readline()))
        return Vocabulary(settings, np.load(stream), fitted_on, weights, ignored)

    vocabulary = fit_vocabulary(samples, settings, progress, ignored)
    # A file that could not be read may be readable next time, without having changed.
    if len(vocabulary.fitted_on) == len(chosen):
        stream = io.BytesIO()
        stream.write(json.dumps(vocabulary.fitted_on).encode() + b"\n")
        np.save(stream, vocabulary.centres)
        write_entry(entry, stream.getvalue())
    return vocabulary


def _version(sample: Sample) -> str | None:
    try:
        return fingerprint(sample)
    except Unreadable:
        return None


def fit_vocabulary(
    samples: Sequence[Sample],
    settings: FeatureSettings,
    progress: Progress = QUIET,
    ignored: tuple[Area, ...] = (),
) -> Vocabulary:
    """Cluster descriptors from the `vocabulary_samples`, less their `ignored` areas, into words."""
    kind = KINDS[settings.kind]
    if kind.moves and not any(sample.frames for sample in samples):
        raise UserError(
            "Motion features need videos, and there are none to learn from. Choose other features."
        )
    weights = weights_of(settings, progress)
    chosen = vocabulary_samples(samples, settings)
    per_sample = math.ceil(settings.words * DESCRIPTORS_PER_WORD / max(len(chosen), 1))

    def some_descriptors(place: int) -> np.ndarray | None:
        try:
            frames = _described(chosen[place], settings, weights, ignored, progress)
        except Unreadable:
            return None  # The file is listed as a problem when it is encoded.
        descriptors = np.concatenate([frame.descriptors for frame in frames])
        xy = np.concatenate([frame.xy for frame in frames])
        heeded = outside(ignored, xy, margin_of(chosen[place], kind))
        if ignored and heeded.any():  # Even if all is ignored, there must be a word.
            descriptors = descriptors[heeded]
        order = np.random.default_rng(place).permutation(len(descriptors))
        return descriptors[order[:per_sample]]

    sampled = parallel_map(some_descriptors, range(len(chosen)), progress, "Sampling features")
    by_id = {sample.id: found for sample, found in zip(chosen, sampled, strict=True) if found is not None}
    if not by_id:
        raise UserError("None of the pictures to learn from can be read.")
    descriptors = np.concatenate(list(by_id.values()))
    if not len(descriptors):
        raise UserError("Nothing moves in the videos to learn from. Choose other features.")
    centres = cluster(descriptors, settings.words, progress)
    return Vocabulary(settings, centres, tuple(by_id), weights, ignored)


def _described(
    sample: Sample, settings: FeatureSettings, weights: str, ignored: tuple[Area, ...], progress: Progress
) -> list[Described]:
    """Describe an image, or some of a video's frames. Tokens are kept for later."""
    kind = KINDS[settings.kind]
    frames = described_frames(sample, kind)
    stride = max(3, len(frames) // _FRAMES)
    if kind.network:
        tokens = TokenStore(settings, weights, ignored).tokens(sample, progress)[::stride]
        return list(map(described_tokens, tokens))
    with blaming_file(sample):
        views = read_views(sample, frames[::stride], kind, progress, ignored=ignored)
        return [kind.describe(view, settings) for view in views]
