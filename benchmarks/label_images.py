"""Listing 10,000 pictures with label images, against listing the same pictures without.

The first opening decodes every label image to learn its classes, and later ones find that in the cache.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import data, header, row  # isort: skip

from tileviz.engine.io.datasets.opening import open_dataset

PICTURES = 10_000
TURNS = 2


def link_copies(source: Path, target: Path) -> None:
    originals = sorted(source.iterdir())
    target.mkdir(parents=True)
    for number in range(PICTURES):
        original = originals[number % len(originals)]
        (target / f"{number:05}{original.suffix}").symlink_to(original)


def by_command(folder: Path) -> None:
    subprocess.run([sys.executable, "-m", "tileviz", "info", folder], check=True, capture_output=True)


def processor_time(listing: Callable[[Path], object], folder: Path) -> float:
    """Return the seconds that a listing takes on all cores together, with those of any child process."""
    before = sum(os.times()[:4])
    listing(folder)
    return sum(os.times()[:4]) - before


def main(scratch: Path) -> None:
    for name in ("plain", "labelled"):
        link_copies(data("msrc") / "JPEGImages", scratch / name / "images")
    link_copies(data("msrc") / "SegmentationClass", scratch / "labelled" / "masks")
    header("Listing", "Without", "With, first time", "With, again")
    for title, listing in (("`tileviz info`", by_command), ("The engine alone", open_dataset)):
        turns = []
        for _ in range(TURNS):
            os.environ["TILEVIZ_CACHE"] = tempfile.mkdtemp(dir=scratch)
            names = ("plain", "labelled", "labelled")
            turns.append([processor_time(listing, scratch / name) for name in names])
        plain, *others = map(min, zip(*turns, strict=True))
        row(title, f"{plain:.2f} s", *(f"{time:.2f} s ({time / plain:.1f}×)" for time in others))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
