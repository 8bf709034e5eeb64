"""What the benchmarks share. Import this first: it sets the threading that the application uses."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tileviz.cli.main import limit_native_threads

limit_native_threads()
T = TypeVar("T")


def data(name: str) -> Path:
    if "TILEVIZ_TEST_DATA" not in os.environ:
        raise SystemExit("Set TILEVIZ_TEST_DATA to the folder that holds scene15, caltech20 and voc.")
    return Path(os.environ["TILEVIZ_TEST_DATA"]) / name


def timed(function: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def row(*cells: object) -> None:
    """One row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
