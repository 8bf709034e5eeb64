"""How a long job reports, and how it learns that it should stop."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from tileviz.engine.errors import Cancelled

Item = TypeVar("Item")


class Progress:
    """The link between a job and whoever waits for it. This base class reports to nobody."""

    def __init__(self) -> None:
        self._stop = threading.Event()
        self._interrupts: list[Callable[[], object]] = []

    def report(self, stage: str, done: int, total: int) -> None:
        """Take note that `done` of `total` steps are finished, for a subclass. A total of 0 means unknown."""

    def partial(self, value: Any) -> None:
        """Take a usable result that the job goes on to refine, for a subclass."""

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        self._stop.set()
        for interrupt in list(self._interrupts):
            interrupt()

    def check(self) -> None:
        """Raise `Cancelled` if the job has been asked to stop."""
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """Wait that long, unless the job is cancelled first."""
        self._stop.wait(max(seconds, 0))
        self.check()

    def update(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Check for a cancellation, then report."""
        self.check()
        self.report(stage, done, total)

    def track(self, stage: str, items: Sequence[Item]) -> Iterator[Item]:
        """Yield the items, with an update before each."""
        for done, item in enumerate(items):
            self.update(stage, done, len(items))
            yield item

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

    def silent(self) -> "Progress":
        """Return a progress that is cancelled with this one, but reports nothing."""
        return _Linked(self)

    def part(self, prefix: str = "") -> "Progress":
        """Return a progress for a part of the job. Its stages get `prefix`, and its partial results go."""
        return _Part(self, prefix)

    def step(self, stage: str, place: int, steps: int) -> "Progress":
        """Return a progress for one of several equal steps, which reports as its share of `stage`."""
        return _Step(self, stage, place, steps)


class _Linked(Progress):
    def __init__(self, whole: Progress) -> None:
        self._whole = whole
        self._stop = whole._stop
        self._interrupts = whole._interrupts


class _Part(_Linked):
    def __init__(self, whole: Progress, prefix: str) -> None:
        super().__init__(whole)
        self._prefix = prefix

    def report(self, stage: str, done: int, total: int) -> None:
        self._whole.report(self._prefix + stage, done, total)


class _Step(_Linked):
    def __init__(self, whole: Progress, stage: str, place: int, steps: int) -> None:
        super().__init__(whole)
        self._stage = stage
        self._place = place
        self._steps = steps

    def report(self, stage: str, done: int, total: int) -> None:
        percent = 100 * done // max(total, 1)
        self._whole.report(self._stage, 100 * self._place + percent, 100 * self._steps)


#: For callers that neither watch nor cancel.
QUIET = Progress()
