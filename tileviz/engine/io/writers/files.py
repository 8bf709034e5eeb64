"""What the formats share. Each says which files it has and how to write each, so they can be listed first."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.names import file_stem
from tileviz.engine.io.storage import open_regular, replacing, write_text
from tileviz.engine.io.writers.pictures import write_shown
from tileviz.engine.progress import Progress

STAGE = "Exporting"
#: Every tool reads these kinds of picture.
COMMON_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")

Write = Callable[[Path, Progress], None]
#: Each file's path within the folder, and what writes it.
Files = dict[str, Write]


def text_file(make: Callable[..., str], *arguments: object) -> Write:
    """Return what writes the text that `make` gives for these arguments."""
    return lambda path, _: write_text(path, make(*arguments))


def lines(texts: Sequence[str]) -> str:
    return "".join(f"{text}\n" for text in texts)


def by_split(samples: Sequence[Sample], default: str = "") -> dict[str, list[Sample]]:
    """Group samples by their split's name as a file can have it. Those in no split are under `default`."""
    groups = defaultdict(list)
    for sample in samples:
        groups[file_stem(sample.split) if sample.split else default].append(sample)
    return dict(groups)


def picture_file(sample: Sample, stem: str) -> Files:
    """Return a copy of a picture. One of a kind that other tools may not read is a PNG of what is shown."""
    if sample.path.suffix.lower() in COMMON_SUFFIXES and not sample.channel_files:
        return {stem + sample.path.suffix.lower(): partial(copy_file, sample.path)}
    return {f"{stem}.png": partial(write_shown, sample, ())}


def copy_file(picture: Path, path: Path, _: Progress) -> None:
    try:
        original = open_regular(picture)
    except OSError as error:
        raise UserError(f"Cannot read {picture}: {reason(error)}.") from error
    with original, replacing(path) as stream:
        shutil.copyfileobj(original, stream)
