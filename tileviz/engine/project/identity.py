"""Know a file by its content, so that labels can follow it and can never land on another."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Sample, Stamp
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import stamp_of, walk
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document, FileIdentity, MissingSample

#: A larger file, in practice a video, is known by this many evenly spaced blocks.
_BLOCKS = 64
_BLOCK_BYTES = 2**20

_digests: dict[tuple[Path, Stamp], str] = {}


class _Candidate(NamedTuple):
    """A candidate is a file that may be a missing sample's."""

    path: Path
    stamp: Stamp


def _digest(path: Path, stamp: Stamp) -> str:
    """Return the digest of that version of a file, which is empty if it is gone and was never read."""
    size, _ = stamp
    with suppress(OSError):
        if (path, stamp) not in _digests and stamp_of(path) == stamp:
            digest = hashlib.blake2b(digest_size=16)
            with path.open("rb") as file:
                for start in range(0, size, max(_BLOCK_BYTES, size // _BLOCKS)):
                    file.seek(start)
                    digest.update(file.read(_BLOCK_BYTES))
            _digests[path, stamp] = digest.hexdigest()
    return _digests.get((path, stamp), "")


def identify(sample: Sample, *, quick: bool = False) -> FileIdentity:
    """Identify a sample's file as it was when opened, whatever has its name now. `quick` reads no file."""
    digest = _digests.get((sample.path, sample.stamp), "") if quick else _digest(sample.path, sample.stamp)
    return FileIdentity(*sample.stamp, digest)


def learn_identities(samples: Sequence[Sample], progress: Progress = QUIET) -> bool:
    """Read the digests while the files are still there, and say whether any is new."""
    known = len(_digests)
    for sample in progress.track("Reading files", samples):
        identify(sample)
    return len(_digests) > known


def recognised(sample: Sample, known: FileIdentity, *, trust_time: bool) -> Sample | None:
    """Return the sample with its file's stamp if that file has this identity, and else None.

    `trust_time` takes an unchanged size and time of change as proof, which spares reading the file.
    """
    with suppress(OSError):
        stamp = stamp_of(sample.path)
        size, _ = stamp
        if stamp == known.stamp and (trust_time or not known.digest):
            if known.digest:
                _digests[sample.path, stamp] = known.digest
            return replace(sample, stamp=stamp)
        if size == known.size and known.digest and _digest(sample.path, stamp) == known.digest:
            return replace(sample, stamp=stamp)
    return None


def _candidates(document: Document, folder: Path, progress: Progress) -> dict[object, list[_Candidate]]:
    """List the unused files of a missing file's size, under their digest and under their name and stamp."""
    taken = {sample.path for sample in document.dataset.samples}
    sizes = {lost.identity.size for lost in document.missing}
    found: dict[object, list[_Candidate]] = defaultdict(list)
    for name in progress.track("Comparing files", walk(folder, [], progress)):
        path = folder / name
        if path in taken:
            continue
        with suppress(OSError):
            stamp = stamp_of(path)
            size, _ = stamp
            if size in sizes:
                found[_digest(path, stamp)].append(_Candidate(path, stamp))
                found[path.name, stamp].append(_Candidate(path, stamp))
    return found


def _shared_ending(one: Path, other: Path) -> int:
    """Count the parts that two paths have in common at their ends."""
    count = 0
    for part, other_part in zip(reversed(one.parts), reversed(other.parts), strict=False):
        if part != other_part:
            break
        count += 1
    return count


def _best_copy(lost: MissingSample, candidates: dict[object, list[_Candidate]]) -> _Candidate | None:
    """Return the missing sample's file. Among copies it is the one whose path ends most like the old one."""
    old_path = lost.sample.path
    if lost.identity.digest:
        copies = candidates[lost.identity.digest]
        return max(copies, key=lambda copy: _shared_ending(copy.path, old_path), default=None)
    namesakes = candidates[old_path.name, lost.identity.stamp]
    return namesakes[0] if len(namesakes) == 1 else None


def locate(document: Document, folder: Path, progress: Progress = QUIET) -> Document:
    """Find the missing samples' files anywhere below `folder`, by content, whatever they are called now.

    A file whose content was never read must have the same name, size and time of change, and be the only one.
    """
    candidates = _candidates(document, folder, progress)
    samples = list(document.dataset.samples)
    missing: list[MissingSample] = []
    for lost in document.missing:
        if copy := _best_copy(lost, candidates):
            samples.insert(lost.place - len(missing), replace(lost.sample, path=copy.path, stamp=copy.stamp))
        else:
            missing.append(lost)
    if len(missing) == len(document.missing):
        raise UserError(
            f"None of the missing files is in {folder}. Files are recognised by content, not by name."
        )
    root = document.dataset.root if document.dataset.samples else folder
    dataset = replace(document.dataset, root=root, samples=tuple(samples))
    return replace(document, dataset=dataset, missing=tuple(missing))
