"""From samples to visual words: learn or recall a vocabulary, then encode whatever is not cached."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Area, Problem, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.extraction import fill_cache
from tileviz.engine.features.store import CodeStore
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress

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


def encode_samples(
    samples: Sequence[Sample],
    vocabulary: Vocabulary,
    scheduler: str | None = None,
    progress: Progress = QUIET,
) -> Encoded:
    """Fill the cache. On a long run, fair subsets of growing size go out as partial results."""
    store = CodeStore(vocabulary)
    ready = {sample.id for sample in progress.track("Looking in the cache", samples) if store.has(sample)}
    missing = [sample for sample in stratified(samples) if sample.id not in ready]
    problems: list[Problem] = []

    def result() -> Encoded:
        return Encoded(store, frozenset(ready), len(samples), tuple(problems))

    started, preview = time.monotonic(), _FIRST_SUBSET
    for done, (sample, problem) in enumerate(
        fill_cache(store, missing, _FIRST_SUBSET, scheduler, progress) if missing else (), 1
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
