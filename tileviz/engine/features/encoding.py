"""Turn samples into visual words, extracting only what the cache lacks."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.extraction import fill_cache
from tileviz.engine.features.store import CodeStore
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress

#: The first provisional result comes after this many samples, and each next after this many times more.
_FIRST_SUBSET = 120
_GROWTH = 4
#: A provisional result is given only if this many seconds of work remain.
_WORTH_A_PREVIEW = 3.0
#: A network is slow, so its first result waits only for this many samples a class, or for its vocabulary's.
_FEW_A_CLASS = 2
#: A network takes about this many seconds a sample on two cores. Its first samples say nothing of the pace,
#: since the vocabulary has left their tokens in the cache.
_NETWORK_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Encoded:
    """The samples whose codes are `ready`, by id, out of `total`, and those that could not be read."""

    store: CodeStore
    ready: frozenset[str]
    total: int
    problems: tuple[Problem, ...] = ()

    @property
    def provisional(self) -> bool:
        """Whether some samples are still to be extracted."""
        return len(self.ready) + len(self.problems) < self.total

    def read(
        self, samples: Sequence[Sample], stage: str, progress: Progress
    ) -> Iterator[tuple[Sample, Codes]]:
        """Yield those of `samples` that are ready, with their codes."""
        ready = [sample for sample in samples if sample.id in self.ready]
        for sample in progress.track(stage, ready):
            yield sample, self.store.codes(sample, progress)


def encode_samples(
    samples: Sequence[Sample],
    vocabulary: Vocabulary,
    scheduler: str | None = None,
    progress: Progress = QUIET,
) -> Encoded:
    """Fill the cache, here or on a Dask `scheduler`. Fair subsets go out as partial results on the way.

    The areas that the vocabulary ignores are ignored in these samples too.
    """
    store = CodeStore(vocabulary, vocabulary.ignored)
    ready = {sample.id for sample in progress.track("Looking in the cache", samples) if store.has(sample)}
    missing = [sample for sample in stratified(samples) if sample.id not in ready]
    problems: list[Problem] = []

    def so_far() -> Encoded:
        return Encoded(store, frozenset(ready), len(samples), tuple(problems))

    if not missing:
        return so_far()
    started = time.monotonic()
    next_preview = _first_subset(samples, vocabulary)
    least_seconds = _NETWORK_SECONDS if vocabulary.kind.network else 0
    for done, (sample, problem) in enumerate(
        fill_cache(store, missing, _FIRST_SUBSET, scheduler, progress), 1
    ):
        if problem:
            problems.append(problem)
        else:
            ready.add(sample.id)
        seconds_each = max((time.monotonic() - started) / done, least_seconds)
        seconds_left = seconds_each * (len(missing) - done)
        if len(ready) >= next_preview and seconds_left > _WORTH_A_PREVIEW:
            progress.partial(so_far())
            next_preview = _GROWTH * len(ready)
    return so_far()


def _first_subset(samples: Sequence[Sample], vocabulary: Vocabulary) -> int:
    """Return the number of samples that the first provisional result is made from."""
    if not vocabulary.kind.network:
        return _FIRST_SUBSET
    classes = {name for sample in samples for name in sample.all_classes}
    return min(max(_FEW_A_CLASS * len(classes), len(vocabulary.fitted_on)), _FIRST_SUBSET)
