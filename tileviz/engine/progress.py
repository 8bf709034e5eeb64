"""How a long job reports, learns that it should stop, and spreads over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from operator import length_hint
from typing import Any, TypeVar

from tileviz.engine.errors import Cancelled

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Progress:
    """The link between a job and whoever waits for it. This base class reports to nobody.

    `scheduler` is the address of a Dask scheduler that features are to be extracted on.
    """

    def __init__(self, scheduler: str | None = None) -> None:
        self.scheduler = scheduler
        self._stop = threading.Event()
        self._interrupts: list[Callable[[], object]] = []

    def report(self, stage: str, done: int, total: int) -> None:
        """Hook: `done` of `total` steps of `stage` are finished. A total of 0 means unknown."""

    def partial(self, value: Any) -> None:
        """Hook: a usable result that the job goes on to refine."""

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        self._stop.set()
        for interrupt in list(self._interrupts):
            interrupt()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        self._stop.wait(max(seconds, 0))
        self.check()

    def update(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.check()
        self.report(stage, done, total)

    @contextmanager
    def interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Have `cancel` call `interrupt`, for native code that cannot call `check`."""
        self._interrupts.append(interrupt)
        try:
            self.check()
            yield
            self.check()
        finally:
            self._interrupts.remove(interrupt)

    def step(self, stage: str, place: int, steps: int) -> "Progress":
        """A progress for one of several equal steps, which reports as its share of `stage`."""
        return _Step(self, stage, place, steps)

    def silent(self) -> "Progress":
        """A progress that is cancelled with this one but reports nothing, for the items of a `map`."""
        return _Linked(self)

    def part(self, prefix: str = "") -> "Progress":
        """For a part of the job whose partial results are not the job's. Its stages get this prefix."""
        return _Part(self, prefix)

    def track(self, stage: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.update(stage, done, len(items))
            yield item

    def map(
        self, stage: str, function: Callable[[T], R], items: Iterable[T], count: int | None = None
    ) -> Generator[R, None, None]:
        """`function` of each item, in order, on all cores, with few results in memory at a time.

        `count` is the number of items, if they have no length.
        """
        count, waiting = length_hint(items) if count is None else count, iter(items)
        pool = ThreadPoolExecutor(CORES, thread_name_prefix="tileviz-map")
        pending: deque[Future[R]] = deque()
        try:
            for done in range(count):
                self.update(stage, done, count)
                ahead = islice(waiting, 2 * CORES - len(pending))
                pending.extend(pool.submit(function, item) for item in ahead)
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


class _Linked(Progress):
    def __init__(self, whole: Progress) -> None:
        self._stop, self._interrupts, self.scheduler = whole._stop, whole._interrupts, whole.scheduler


class _Part(_Linked):
    def __init__(self, whole: Progress, prefix: str) -> None:
        super().__init__(whole)
        self._whole, self._prefix = whole, prefix

    def report(self, stage: str, done: int, total: int) -> None:
        self._whole.report(self._prefix + stage, done, total)


class _Step(_Linked):
    def __init__(self, whole: Progress, stage: str, place: int, steps: int) -> None:
        super().__init__(whole)
        self._whole, self._stage, self._place, self._steps = whole, stage, place, steps

    def report(self, stage: str, done: int, total: int) -> None:
        self._whole.report(self._stage, 100 * self._place + 100 * done // max(total, 1), 100 * self._steps)


#: For callers that neither watch nor cancel.
QUIET = Progress()
