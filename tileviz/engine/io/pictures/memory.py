"""How decoding keeps its memory bounded, whatever the number of threads."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from tileviz.engine.progress import QUIET, Progress

_STRIP_PIXELS = 1_000_000
_CANCEL_POLL_SECONDS = 0.1


def strips(height: int, width: int) -> Iterator[slice]:
    """Yield a picture's rows a strip at a time, so that the copies made in converting it stay small."""
    rows = max(_STRIP_PIXELS // width, 1)
    for top in range(0, height, rows):
        yield slice(top, min(top + rows, height))


class Budget:
    """A number of bytes that threads share. They are served in turn, so a large request is never starved."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._free = total
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def reserved(self, amount: int, progress: Progress = QUIET) -> Iterator[None]:
        """Wait until `amount` is free, and hold it. A request for more than the total runs alone."""
        amount = min(amount, self._total)
        self._take(amount, progress)
        try:
            yield
        finally:
            with self._changed:
                self._free += amount
                self._changed.notify_all()

    def _take(self, amount: int, progress: Progress) -> None:
        ticket = object()
        with self._changed:
            self._queue.append(ticket)
            try:
                while self._queue[0] is not ticket or self._free < amount:
                    self._changed.wait(_CANCEL_POLL_SECONDS)
                    progress.check()
                self._free -= amount
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()


#: For all the pictures that are being decoded at once: about 70 million pixels of 8-bit colour.
DECODING = Budget(500_000_000)
