"""Run a function over items on the workers of a Dask scheduler."""

import importlib.util
from collections import deque
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from tileviz.engine.errors import UserError, reason
from tileviz.engine.progress import Progress

Item = TypeVar("Item")
Value = TypeVar("Value")

HOW_TO_INSTALL = 'A Dask scheduler needs the extra "cluster". Run: pip install ".[cluster]"'
_CONNECT_SECONDS = 4
_POLL_SECONDS = 0.2
#: This many items are sent ahead for each of the workers' threads, so that none is left idle.
_ITEMS_A_THREAD = 3


def map_on_cluster(
    address: str, stage: str, function: Callable[[Item], Value], items: Sequence[Item], progress: Progress
) -> Generator[Value, None, None]:
    """Yield `function` of each item, in order. The items of a worker that dies go to the others."""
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
                next_is_ready = False
                while not next_is_ready:  # Workers may come and go meanwhile.
                    threads = sum(client.nthreads().values())
                    progress.update(stage if threads else "Waiting for a Dask worker", done, len(items))
                    sent = done + len(pending)
                    wanted = done + _ITEMS_A_THREAD * max(threads, 1)
                    pending.extend(client.submit(function, item, pure=False) for item in items[sent:wanted])
                    next_is_ready = _ends_soon(pending[0])
                yield pending.popleft().result()
        except (OSError, ImportError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise UserError(
                f"The Dask cluster at {address} failed: {reason(error)}. "
                "Its workers need this version of tileviz."
            ) from None


def _ends_soon(future: Any) -> bool:
    """Wait a moment, and return whether the future has ended, well or badly."""
    try:
        future.exception(_POLL_SECONDS)
    except TimeoutError:
        return False
    return True
