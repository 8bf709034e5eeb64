"""Know a file by its content, so that labels can follow it and can never land on another."""

import hashlib
import os
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from tileviz.engine.data.media import walk
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document, Lost, Mark

#: A larger file, in practice a video, is known by this many evenly spaced blocks.
_BLOCKS, _BLOCK = 64, 2**20

#: The last mark with a digest that each file had.
_marks: dict[Path, Mark] = {}


def mark(path: Path, *, quick: bool = False) -> Mark:
    """`quick` leaves the digest empty unless it is already known. Raises `OSError`."""
    status = os.stat(path)
    now = Mark(status.st_size, status.st_mtime_ns, "")
    if last_mark(path)[:2] == now[:2]:
        return _marks[path]
    if not quick:
        digest = hashlib.blake2b(digest_size=16)
        with path.open("rb") as file:
            for start in range(0, status.st_size, max(_BLOCK, status.st_size // _BLOCKS)):
                file.seek(start)
                digest.update(file.read(_BLOCK))
        now = _marks[path] = now._replace(digest=digest.hexdigest())
    return now


def last_mark(path: Path) -> Mark:
    """For a file that has gone. If it was never read, this matches no file."""
    return _marks.get(path, Mark(-1, 0, ""))


def is_same(path: Path, known: Mark, *, trust_time: bool) -> bool:
    """`trust_time` takes an unchanged size and time of change as proof, which spares reading the file."""
    try:
        now = mark(path, quick=True)
        if now.size != known.size:
            return False
        if trust_time and now.changed == known.changed:
            if known.digest:
                _marks[path] = known
            return True
        return mark(path).digest == known.digest
    except OSError:
        return False


def locate(document: Document, folder: Path, progress: Progress = QUIET) -> Document:
    """Find the missing samples' files anywhere below `folder`, by content, whatever they are called now."""
    taken = {sample.path for sample in document.dataset.samples}
    by_size = defaultdict(list)
    for name in progress.track("Looking at files", walk(folder, [], progress)):
        if (path := folder / name) not in taken and path.is_file():
            by_size[path.stat().st_size].append(path)
    by_content: dict[tuple[int, str], list[Path]] = defaultdict(list)
    for size in progress.track("Comparing files", sorted({lost.mark.size for lost in document.missing})):
        for path in by_size[size]:
            progress.check()
            if os.access(path, os.R_OK):
                by_content[size, mark(path).digest].append(path)

    def likeness(lost: Lost, path: Path) -> int:
        """Among copies, the one whose path ends most like the old one."""
        return sum(takewhile(bool, map(str.__eq__, path.parts[::-1], lost.sample.path.parts[::-1])))

    found, missing = [], []
    for lost in document.missing:
        if copies := by_content[lost.mark.size, lost.mark.digest]:
            found.append(
                (lost.place, replace(lost.sample, path=max(copies, key=lambda path: likeness(lost, path))))
            )
        else:
            missing.append(lost)
    if not found:
        raise UserError(
            f"None of the missing files is in {folder}. Files are recognised by content, not by name."
        )
    samples = list(document.dataset.samples)
    for place, sample in found:
        samples.insert(place - sum(lost.place < place for lost in missing), sample)
    root = document.dataset.root if document.dataset.samples else folder
    return replace(
        document, dataset=replace(document.dataset, root=root, samples=tuple(samples)), missing=tuple(missing)
    )
