"""The one task runner. Slow work runs on Python threads, and its results come back as signals."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeVar

from PyQt6.QtCore import QObject, Qt, QTimer

from tileviz.engine.errors import Cancelled, UserError, reason
from tileviz.engine.progress import Progress
from tileviz.gui.widgets.signals import Signal

T = TypeVar("T")
_log = logging.getLogger(__name__)
#: Seconds that a stage must have run before its pace says anything.
_ESTIMATE_AFTER = 1
#: The most seconds that a task waits for the window to draw. The window may be waiting for the task.
_LONGEST_HOLD = 0.2
_BACKGROUND_NICENESS = 3


class Outcome(Enum):
    """An outcome says what a task's message to the window's thread holds."""

    PARTIAL = auto()
    DONE = auto()
    CANCELLED = auto()
    FAILED = auto()


class Status(NamedTuple):
    stage: str
    done: int
    total: int
    seconds_left: float | None


class Task(Progress):
    """A task is one run of a function. The window polls `status`, so reporting costs the worker nothing."""

    def __init__(
        self, work: Callable[[Progress], Any], post: Callable[["Task", Outcome, Any], None], title: str
    ) -> None:
        super().__init__()
        self.work = work
        self._post = post
        self.started = time.monotonic()
        self._stage_started = self.started
        self.status = Status(title, 0, 0, None)

    def report(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self.status.stage or done < self.status.done:
            self._stage_started = now
        elapsed = now - self._stage_started
        seconds_left = None
        if done and elapsed > _ESTIMATE_AFTER:
            seconds_left = elapsed / done * (total - done)
        self.status = Status(stage, done, total, seconds_left)

    def partial(self, value: Any) -> None:
        self._post(self, Outcome.PARTIAL, value)

    def run(self) -> None:
        try:
            self._post(self, Outcome.DONE, self.work(self))
        except Cancelled:
            self._post(self, Outcome.CANCELLED, None)
        except UserError as error:
            self._post(self, Outcome.FAILED, str(error))
        except Exception as error:
            _log.exception("A job failed")
            self._post(self, Outcome.FAILED, error)


def _work(task: Task, urgent: bool, drawn: threading.Event) -> None:
    drawn.wait(_LONGEST_HOLD)
    # On Linux a priority is a thread's own, and its helpers inherit it.
    if sys.platform == "linux" and not urgent:
        with suppress(OSError):
            os.nice(_BACKGROUND_NICENESS)
    task.run()


class Runner(QObject):
    """The runner owns every job, so that all can be watched, stopped and joined."""

    changed = Signal()
    #: A job raised this exception, which is a bug.
    crashed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)  # type: ignore[arg-type]
        self.jobs: list[Job[Any]] = []
        self.closed = False
        self.drawn = threading.Event()
        self.drawn.set()

    def draw_first(self) -> None:
        """Hold new tasks until the window has drawn, which is slow while they take the interpreter lock."""
        self.drawn.clear()
        QTimer.singleShot(10, self.drawn.set)

    @property
    def busy(self) -> bool:
        return any(job.running for job in self.jobs)

    @property
    def stopped(self) -> bool:
        return any(job.stopped for job in self.jobs)

    def shown(self) -> list[Task]:
        """Return the running tasks that the status bar shows: any that is apart, and then oldest first."""
        tasks = [job.task for job in self.jobs if job.task and job.title]
        apart = [job.task for job in self.jobs if job.apart]
        return sorted(tasks, key=lambda task: (task not in apart, task.started))

    def stop(self) -> None:
        """Stop the jobs that have a title, but one that writes only if the status bar names it."""
        named = next(iter(self.shown()), None)
        apart = [job for job in self.jobs if job.apart and job.running]
        for job in apart or self.jobs:
            if job.title and (not job.writes or job.task is named):
                job.stop()

    def resume(self) -> None:
        for job in self.jobs:
            job.resume()

    def retry(self) -> None:
        """Run again what has failed, since its cause may be gone."""
        for job in self.jobs:
            if job.error:
                job.clear()
        self.changed.emit()

    def close(self) -> None:
        self.closed = True
        for job in self.jobs:
            job.clear()
        for job in self.jobs:
            job.join()


class Job(QObject, Generic[T]):
    """A job is a value that is computed in the background, and only ever from the latest request.

    A new request cancels the task before it, and whatever that task has already posted is dropped.
    A job without a `title` is housekeeping: the status bar neither shows nor stops it.
    One that `writes` the user's files is stopped only while it is the one that the status bar names.
    One that is `apart` is named before the others, and is stopped without them.
    Unless it is `urgent`, a job gives way to the window when the cores are full.
    """

    changed = Signal()
    _posted = Signal(object, object, object)

    def __init__(
        self,
        runner: Runner,
        title: str = "",
        *,
        writes: bool = False,
        apart: bool = False,
        urgent: bool = False,
    ) -> None:
        super().__init__(runner)  # type: ignore[arg-type]
        runner.jobs.append(self)
        self.title = title
        self.writes = writes
        self.apart = apart
        self._urgent = urgent
        self.value: T | None = None
        self.error: str | None = None
        self.task: Task | None = None
        #: Whether `value` answers an earlier request, and only stands in until the new one is answered.
        self.standing_in = False
        self._runner = runner
        self._key: object = None
        self._subject: object = None
        self._stopped: Callable[[Progress], T] | None = None
        self._worker: threading.Thread | None = None
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.changed.connect(runner.changed)

    @property
    def running(self) -> bool:
        return self.task is not None

    @property
    def stopped(self) -> bool:
        return self._stopped is not None

    def request(
        self, function: Callable[..., T], *arguments: Any, key: object = None, subject: object = None
    ) -> None:
        """Compute ``function(*arguments, progress)``, unless `key` (by default the arguments) is unchanged.

        The old value stays on show meanwhile only if `subject` is given and is the same as before.
        """
        key = (function, arguments if key is None else key)
        if key == self._key or self._runner.closed:
            return
        kept = self.value if self.keeps(subject) else None
        self.clear()
        self.value = kept
        self.standing_in = kept is not None
        self._key = key
        self._subject = subject
        self._start(lambda progress: function(*arguments, progress))

    def keeps(self, subject: object) -> bool:
        """Say whether there is a value that would stay on show during a request about this subject."""
        return self.value is not None and subject is not None and subject == self._subject

    def clear(self) -> None:
        """Cancel the task, and forget the request and its result."""
        if self.task:
            self.task.cancel()
        self.task = None
        self.value = None
        self.error = None
        self.standing_in = False
        self._key = None
        self._subject = None
        self._stopped = None

    def stop(self) -> None:
        """Cancel, and stay so until `resume` or another request. A partial result stays."""
        if not self.task:
            return
        self.task.cancel()
        self._stopped = self.task.work
        self.task = None
        if self.standing_in:
            self.value = None
            self.standing_in = False
        self.changed.emit()

    def resume(self) -> None:
        if self._stopped:
            self._start(self._stopped)
            self.changed.emit()

    def join(self) -> None:
        if self._worker:
            self._worker.join()

    def _start(self, work: Callable[[Progress], T]) -> None:
        self.task = Task(work, self._posted.emit, self.title)
        self._stopped = None
        if self._worker is None:  # Otherwise it starts when the cancelled task has wound down.
            arguments = (self.task, self._urgent, self._runner.drawn)
            self._worker = threading.Thread(target=_work, args=arguments, name="tileviz-job")
            self._worker.start()

    def _receive(self, task: Task, outcome: Outcome, value: Any) -> None:
        """Take a task's message, on the window's thread."""
        ended = outcome is not Outcome.PARTIAL
        if ended:
            self.join()
            self._worker = None
        if task is not self.task:
            if self.task and self._worker is None:  # The latest request was waiting for this thread.
                self._start(self.task.work)
            return
        if outcome is Outcome.FAILED:
            self.error = self._failure_text(value)
            self.value = None
        else:
            self.error = None
            self.value = value
        self.standing_in = False
        if ended:
            self.task = None
        self.changed.emit()

    def _failure_text(self, failure: str | Exception) -> str:
        """Return what to tell the user. An exception is a bug, so it is reported as well."""
        if isinstance(failure, str):
            return failure
        self._runner.crashed.emit(failure)
        return f"Something went wrong: {type(failure).__name__}: {reason(failure)}"
