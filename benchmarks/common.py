"""What the benchmarks share. Import this first: it sets the threading that the application uses."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from tileviz.cli.main import limit_native_threads

limit_native_threads()
T = TypeVar("T")


def data(name: str) -> Path:
    if "TILEVIZ_TEST_DATA" not in os.environ:
        raise SystemExit("Set TILEVIZ_TEST_DATA to the folder that holds scene15, caltech20, voc and video.")
    return Path(os.environ["TILEVIZ_TEST_DATA"]) / name


def timed(function: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def in_turns(count: int, *functions: Callable[[], Any]) -> list[tuple[float, Any]]:
    """Each one's best run. They take turns, so that a slow spell of the machine meets them all."""
    rounds = [list(map(timed, functions)) for _ in range(count)]
    return [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]


def probe(*arguments: str | Path, cold: bool = False) -> dict:
    """Run probe.py in a new process, with the usual cache or if `cold` with an empty one."""
    with tempfile.TemporaryDirectory() as folder:
        places = {"TILEVIZ_STATE": folder} | ({"TILEVIZ_CACHE": folder} if cold else {})
        places["PYTHONDONTWRITEBYTECODE"] = ""  # An installed copy has its bytecode.
        command = [sys.executable, Path(__file__).with_name("probe.py"), *arguments]
        return json.loads(subprocess.check_output(command, env=os.environ | places))


def row(*cells: object) -> None:
    """One row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))
