"""Know a file by its content, so that labels can follow it and can never land on another."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from tileviz.engine.dataset.model import Sample, Stamp
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import stamp_of, walk
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document, FileIdentity, MissingSample

#: A larger file, in practice a video, is known by this many evenly spaced blocks.
_BLOCKS, _BLOCK = 64, 2**20

_digests: dict[tuple[Path, Stamp], str] = {}


def _digest(path: Path, stamp: Stamp) -> str:
    """Of that version of the file. Empty if it is gone and was never read."""
    with suppress(OSError):
        if (path, stamp) not in _digests and stamp_of(path) == stamp:
            digest = hashlib.blake2b(digest_size=16)
            with path.open("rb") as file:
                for start in range(0, stamp[0], max(_BLOCK, stamp[0] // _BLOCKS)):
                    file.seek(start)
                    digest.update(file.read(_BLOCK))
            _digests[path, stamp] = digest.hexdigest()
    return _digests.get((path, stamp), "")


def mark(sample: Sample, *, quick: bool = False) -> FileIdentity:
    """Of the file as it was when it was opened, whatever has its name now. `quick` reads no file."""
    return FileIdentity(
        *sample.stamp,
        _digests.get((sample.path, sample.stamp), "") if quick else _digest(sample.path, sample.stamp),
    )


def learn_marks(samples: Sequence[Sample], progress: Progress = QUIET) -> bool:
    """Read the digests while the files are still there. Says whether any is new."""
    known = len(_digests)
    for sample in progress.track("Reading files", samples):
        mark(sample)
    return len(_digests) > known


def recognised(sample: Sample, known: FileIdentity, *, trust_time: bool) -> Sample | None:
    """The sample with its file's stamp, if that file is the one with this mark.

    `trust_time` takes an unchanged size and time of change as proof, which spares reading the file.
    """
    with suppress(OSError):
        stamp = stamp_of(sample.path)
        if stamp == known[:2] and (trust_time or not known.digest):
            if known.digest:
                _digests[sample.path, stamp] = known.digest
            return replace(sample, stamp=stamp)
        if stamp[0] == known.size and known.digest and _digest(sample.path, stamp) == known.digest:
            return replace(sample, stamp=stamp)
    return None


def locate(document: Document, folder: Path, progress: Progress = QUIET) -> Document:
    """Find the missing samples' files anywhere below `folder`, by content, whatever they are called now.

    A file whose content was never read must have the same name, size and time of change, and be the only one.
    """
    taken = {sample.path for sample in document.dataset.samples}
    sizes = {lost.mark.size for lost in document.missing}
    files: dict[object, list[tuple[Path, Stamp]]] = defaultdict(list)
    for name in progress.track("Comparing files", walk(folder, [], progress)):
        with suppress(OSError):
            if (path := folder / name) not in taken and (stamp := stamp_of(path))[0] in sizes:
                files[_digest(path, stamp) or None].append((path, stamp))
                files[path.name, stamp].append((path, stamp))

    def best_copy(lost: MissingSample) -> tuple[Path, Stamp] | None:
        """Among copies, the one whose path ends most like the old one."""
        copies = files[lost.mark.digest or (lost.sample.path.name, lost.mark[:2])]
        old = lost.sample.path.parts[::-1]
        best = max(
            copies,
            key=lambda copy: sum(takewhile(bool, map(str.__eq__, copy[0].parts[::-1], old))),
            default=None,
        )
        return best if lost.mark.digest or len(copies) == 1 else None

    samples, missing = list(document.dataset.samples), list[MissingSample]()
    for lost in document.missing:
        if copy := best_copy(lost):
            samples.insert(lost.place - len(missing), replace(lost.sample, path=copy[0], stamp=copy[1]))
        else:
            missing.append(lost)
    if len(missing) == len(document.missing):
        raise UserError(
            f"None of the missing files is in {folder}. Files are recognised by content, not by name."
        )
    root = document.dataset.root if document.dataset.samples else folder
    return replace(
        document, dataset=replace(document.dataset, root=root, samples=tuple(samples)), missing=tuple(missing)
    )
