"""From samples to visual words: learn or recall a vocabulary, then encode whatever is not cached."""

import io
import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tileviz.engine.cache import read_entry, write_entry
from tileviz.engine.data.model import Area, Problem, Sample
from tileviz.engine.data.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.codes import Codes
from tileviz.engine.features.kinds import KINDS, FeatureSettings
from tileviz.engine.features.store import CodeStore, Unreadable, fingerprint
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.features.vocabulary import DESCRIPTORS_PER_WORD, Vocabulary, cluster
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.storage import cache_root, key
from tileviz.engine.workflows.encoding import fill_cache

#: The first provisional result comes after this many samples, if this many seconds of work remain.
_FIRST_SUBSET = 120
_WORTH_A_PREVIEW = 3.0


@dataclass(frozen=True, eq=False)
class Encoded:
    """The samples whose codes are `ready`, by id, out of `total`, and those that could not be read."""

    store: CodeStore
    ready: frozenset[str]
    total: int
    problems: tuple[Problem, ...] = ()

    @property
    def provisional(self) -> bool:
        return len(self.ready) + len(self.problems) < self.total

    def ignoring(self, areas: tuple[Area, ...]) -> "Encoded":
        return replace(self, store=replace(self.store, ignored=areas)) if areas else self

    def read(
        self, samples: Sequence[Sample], stage: str, progress: Progress
    ) -> Iterator[tuple[Sample, Codes]]:
        """Those of `samples` that are ready, with their codes."""
        for sample in progress.track(stage, [sample for sample in samples if sample.id in self.ready]):
            yield sample, self.store.codes(sample, progress)


def obtain_vocabulary(
    root: Path, samples: Sequence[Sample], settings: FeatureSettings, progress: Progress = QUIET
) -> Vocabulary:
    """A vocabulary fitted only on `samples`, which belong to the dataset at `root`.

    A cached one serves while its samples are unchanged and still among these, so that adding a file
    encodes only that file. One from a handful of pictures is replaced once there are twice as many.
    """
    folder = cache_root() / "vocabularies" / key(str(root), settings.identity)
    by_id = {sample.id: sample for sample in samples}
    for entry in sorted(folder.glob("[!.]*"), reverse=True):
        if (data := read_entry(entry)) is not None:
            stream = io.BytesIO(data)
            prints = json.loads(stream.readline())
            with suppress(KeyError, Unreadable):
                unchanged = all(fingerprint(by_id[name]) == known for name, known in prints.items())
                if unchanged and 2 * len(prints) >= min(
                    len(samples), KINDS[settings.kind].vocabulary_samples
                ):
                    return Vocabulary(settings, np.load(stream), tuple(prints))
    vocabulary = fit_vocabulary(samples, settings, progress)
    stream = io.BytesIO()
    stream.write(
        json.dumps({name: fingerprint(by_id[name]) for name in vocabulary.fitted_on}).encode() + b"\n"
    )
    np.save(stream, vocabulary.centres)
    write_entry(folder / f"{len(vocabulary.fitted_on):06}-{vocabulary.digest}", stream.getvalue())
    return vocabulary


def fit_vocabulary(
    samples: Sequence[Sample], settings: FeatureSettings, progress: Progress = QUIET
) -> Vocabulary:
    kind = KINDS[settings.kind]
    if kind.moves and not any(sample.frames for sample in samples):
        raise UserError(
            "Motion features need videos, and there are none to learn from. Choose other features."
        )
    kind.prepare(settings, progress)
    chosen = stratified(samples)[: kind.vocabulary_samples]
    share = math.ceil(settings.words * DESCRIPTORS_PER_WORD / max(len(chosen), 1))

    def describe(place: int) -> np.ndarray | None:
        sample = chosen[place]
        frames = described_frames(sample, kind)
        views = read_views(sample, frames[:: max(3, len(frames) // 40)], kind, progress)
        try:
            descriptors = np.concatenate([kind.describe(view, settings).descriptors for view in views])
        except UserError:
            return None  # Encoding lists it.
        return descriptors[np.random.default_rng(place).permutation(len(descriptors))[:share]]

    described = zip(chosen, progress.map("Sampling features", describe, range(len(chosen))), strict=True)
    found = {sample.id: descriptors for sample, descriptors in described if descriptors is not None}
    if not found:
        raise UserError("None of the pictures to learn from can be read.")
    if not any(map(len, found.values())):
        raise UserError("Nothing moves in the videos to learn from. Choose other features.")
    return Vocabulary(
        settings, cluster(np.concatenate(list(found.values())), settings.words, progress), tuple(found)
    )


def encode_samples(samples: Sequence[Sample], vocabulary: Vocabulary, progress: Progress = QUIET) -> Encoded:
    """Fill the cache. On a long run, fair subsets of growing size go out as partial results."""
    store = CodeStore(vocabulary)
    ready = {sample.id for sample in progress.track("Looking in the cache", samples) if store.has(sample)}
    missing = [sample for sample in stratified(samples) if sample.id not in ready]
    problems: list[Problem] = []

    def result() -> Encoded:
        return Encoded(store, frozenset(ready), len(samples), tuple(problems))

    started, preview = time.monotonic(), _FIRST_SUBSET
    for done, (sample, problem) in enumerate(
        fill_cache(store, missing, _FIRST_SUBSET, progress) if missing else (), 1
    ):
        if problem:
            problems.append(problem)
        else:
            ready.add(sample.id)
        remaining = (time.monotonic() - started) / done * (len(missing) - done)
        if len(ready) >= preview and remaining > _WORTH_A_PREVIEW:
            progress.partial(result())
            preview = 4 * len(ready)
    return result()
