"""Know a file by its content, so that labels can follow it and can never land on another."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import LabelImage, Sample, Stamp
from tileviz.engine.errors import UserError
from tileviz.engine.io.label_images.value_counts import recounted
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


def identify(file: Sample | LabelImage, *, quick: bool = False) -> FileIdentity:
    """Identify a file as it was when opened, whatever has its name now. `quick` reads no file."""
    digest = _digests.get((file.path, file.stamp), "") if quick else _digest(file.path, file.stamp)
    return FileIdentity(*file.stamp, digest)


def remember(path: Path, identity: FileIdentity) -> None:
    """Take note of a saved identity, so that `identify` gives it even if the file has gone."""
    if identity.digest:
        _digests[path, identity.stamp] = identity.digest


def learn_identities(samples: Sequence[Sample], progress: Progress = QUIET) -> bool:
    """Read the digests while the files are still there, and say whether any is new."""
    known = len(_digests)
    for sample in progress.track("Reading files", samples):
        identify(sample)
        for image in sample.label_images:
            identify(image)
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


def _unchanged(image: LabelImage) -> LabelImage | None:
    """Return the label image with its file's stamp if that file is as it was, and else None."""
    with suppress(OSError):
        stamp = stamp_of(image.path)
        if stamp == image.stamp:
            return image
        digest = identify(image, quick=True).digest
        if digest and _digest(image.path, stamp) == digest:
            return image._replace(stamp=stamp)
    return None


class EditedLabels:
    """Follows the edits that were made to saved samples' label images, as in a painting program."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._samples = samples

    @cached_property
    def _meanings(self) -> dict[Path, dict[int, str | None]]:
        """What each value means in the label images of each folder."""
        by_folder: dict[Path, dict[int, str | None]] = defaultdict(dict)
        for sample in self._samples:
            for image in sample.label_images:
                by_folder[image.path.parent].update((region.value, region.label) for region in image.regions)
        return by_folder

    def followed(self, sample: Sample) -> Sample | None:
        """Return the sample with its label images as they are now, or None if one is gone or unreadable."""
        if not sample.label_images:
            return sample
        try:
            images = [
                _unchanged(image) or recounted(image, sample, self._meanings[image.path.parent])
                for image in sample.label_images
            ]
        except (OSError, UserError):
            return None
        return replace(sample, label_images=tuple(images))


#: Files under their digest, and under their name and stamp.
_Candidates = dict[object, list[_Candidate]]


def _candidates(document: Document, folder: Path, progress: Progress) -> _Candidates:
    """List the unused files that have the size of a missing sample's picture or label image."""
    taken = {sample.path for sample in document.dataset.samples}
    sizes = {lost.identity.size for lost in document.missing}
    for lost in document.missing:
        sizes.update(identify(image, quick=True).size for image in lost.sample.label_images)
    found: _Candidates = defaultdict(list)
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


def _best_copy(old_path: Path, identity: FileIdentity, candidates: _Candidates) -> _Candidate | None:
    """Return a missing file. Among copies it is the one whose path ends most like the old one."""
    if identity.digest:
        copies = candidates[identity.digest]
        return max(copies, key=lambda copy: _shared_ending(copy.path, old_path), default=None)
    namesakes = candidates[old_path.name, identity.stamp]
    return namesakes[0] if len(namesakes) == 1 else None


def _found_picture(lost: MissingSample, candidates: _Candidates) -> Sample | None:
    if copy := _best_copy(lost.sample.path, lost.identity, candidates):
        return replace(lost.sample, path=copy.path, stamp=copy.stamp)
    return recognised(lost.sample, lost.identity, trust_time=False)


def _found_label_image(image: LabelImage, candidates: _Candidates) -> LabelImage | None:
    if copy := _best_copy(image.path, identify(image, quick=True), candidates):
        return image._replace(path=copy.path, stamp=copy.stamp)
    return _unchanged(image)


def _with_found_files(lost: MissingSample, candidates: _Candidates) -> tuple[Sample, bool]:
    """Return a missing sample with those of its files that were found, and whether all were."""
    pictured = _found_picture(lost, candidates)
    old_images = lost.sample.label_images
    found_images = [_found_label_image(image, candidates) for image in old_images]
    images = tuple(found or old for found, old in zip(found_images, old_images, strict=True))
    return replace(pictured or lost.sample, label_images=images), bool(pictured) and all(found_images)


def _paths(sample: Sample) -> list[Path]:
    return [sample.path, *(image.path for image in sample.label_images)]


def locate(document: Document, folder: Path, progress: Progress = QUIET) -> Document:
    """Find the missing samples' files anywhere below `folder`, by content, whatever they are called now.

    A file whose content was never read must have the same name, size and time of change, and be the only one.
    A sample stays missing until its label images are found too, which may take a search of another folder.
    """
    candidates = _candidates(document, folder, progress)
    samples = list(document.dataset.samples)
    missing: list[MissingSample] = []
    any_found = False
    for lost in document.missing:
        sample, whole = _with_found_files(lost, candidates)
        any_found = any_found or whole or _paths(sample) != _paths(lost.sample)
        if whole:
            samples.insert(lost.place - len(missing), sample)
        else:
            missing.append(lost._replace(sample=sample))
    if not any_found:
        raise UserError(
            f"None of the missing files is in {folder}. Files are recognised by content, not by name."
        )
    root = document.dataset.root if document.dataset.samples else folder
    dataset = replace(document.dataset, root=root, samples=tuple(samples))
    return replace(document, dataset=dataset, missing=tuple(missing))
