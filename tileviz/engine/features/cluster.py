"""Run a function over items on the workers of a Dask scheduler."""

import importlib.util
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from tileviz.engine.errors import UserError, reason
from tileviz.engine.progress import Progress

T = TypeVar("T")
R = TypeVar("R")
HOW_TO_INSTALL = 'A Dask scheduler needs the extra "cluster". Run: pip install ".[cluster]"'
_CONNECT_SECONDS, _POLL_SECONDS = 4, 0.2


def map_on_cluster(
    address: str, stage: str, function: Callable[[T], R], items: Sequence[T], progress: Progress
) -> Generator[R, None, None]:
    """Like `Progress.map`. The scheduler gives the items of a worker that dies to the others."""
    if not importlib.util.find_spec("distributed"):
        raise UserError(f"{HOW_TO_INSTALL}.")
    progress.update("Connecting to the scheduler")
    import distributed  # Slow to import.

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"Cannot reach the Dask scheduler at {address}: {reason(error)}.") from None
    pending: deque[Any] = deque()
    with client:  # Closing it withdraws whatever is still pending.
        try:
            for done in range(len(items)):
                while True:  # At least once, so that an item that is already done is reported too.
                    threads = sum(client.nthreads().values())
                    progress.update(stage if threads else "Waiting for a Dask worker", done, len(items))
                    ahead = items[done + len(pending) : done + 3 * max(threads, 1)]
                    pending.extend(client.submit(function, item, pure=False) for item in ahead)
                    with suppress(TimeoutError):
                        pending[0].exception(_POLL_SECONDS)  # Only to wait.
                        break
                yield pending.popleft().result()
        except (OSError, ImportError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise UserError(
                f"The Dask cluster at {address} failed: {reason(error)}. "
                "Its workers need this version of tileviz."
            ) from None
