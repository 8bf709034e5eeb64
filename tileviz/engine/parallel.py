"""Spread work over this machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from operator import length_hint
from typing import TypeVar

from tileviz.engine.progress import QUIET, Progress

Item = TypeVar("Item")
Value = TypeVar("Value")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    progress: Progress = QUIET,
    stage: str = "",
    count: int | None = None,
) -> Generator[Value, None, None]:
    """Yield `function` of each item, in order, using all cores and holding few results at a time.

    Progress is reported as `stage`, if there is one. `count` is the number of items, if they have no length.
    """
    if count is None:
        count = length_hint(items)
    if not stage:
        progress = progress.silent()
    waiting = iter(items)
    pending: deque[Future[Value]] = deque()
    pool = ThreadPoolExecutor(CORES, thread_name_prefix="tileviz-map")
    try:
        for done in range(count):
            progress.update(stage, done, count)
            ahead = islice(waiting, 2 * CORES - len(pending))
            pending.extend(pool.submit(function, item) for item in ahead)
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
