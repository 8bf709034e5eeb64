"""Read a document's files again under other corrections, and carry the user's edits over.

A document does not record its edits. They are whatever sets it apart from its files as they were first read,
so the files are read both ways, and the three versions are merged.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product
from typing import NamedTuple, TypeVar

from tileviz.engine.dataset.model import UNLISTED, Box, Dataset, Sample
from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.dataset.stacks import with_stacks_together
from tileviz.engine.dataset.windows import in_order
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document, starting_labels
from tileviz.engine.project.palette import with_colours

_Mark = TypeVar("_Mark")


class Rereading(NamedTuple):
    """A dataset's files as they are read `before` and `after` a correction, with none of the user's edits."""

    before: Dataset
    after: Dataset


def reread(dataset: Dataset, corrections: Corrections, progress: Progress = QUIET) -> Rereading:
    """Read a dataset's files under its own corrections, and under these."""
    after = read_again(dataset, corrections, progress)
    return Rereading(read_again(dataset, dataset.corrections, progress), after)


def read_again(dataset: Dataset, corrections: Corrections, progress: Progress = QUIET) -> Dataset:
    """Read what a dataset was opened from, as it is now."""
    reading = dataset.reading
    if reading is None:
        raise UserError("This work does not say how its files were read. Open their folder instead.")
    annotations = dataset.root / reading.annotations if reading.annotations else None
    return open_dataset(dataset.root / reading.opened, annotations, progress, corrections)


def with_users_names(document: Document, read: Dataset) -> Dataset:
    """Return a new reading of a document's files, with classes as the user has renamed or removed them."""
    origins = {sample.origin for sample in document.dataset.samples}
    familiar = replace(read, samples=tuple(sample for sample in read.samples if sample.origin in origins))
    return _with_new_names(read, _new_names(document, familiar))


def correct(document: Document, rereading: Rereading) -> Document:
    """Return the document with the new reading of its files, and with every edit that the user has made."""
    new_names = _new_names(document, rereading.before)
    before = _with_new_names(rereading.before, new_names)
    after = _with_new_names(rereading.after, new_names)
    samples = _merged_samples(document, before, after)
    if not samples:
        raise UserError("That would leave none of the dataset's pictures.")
    dataset = replace(after, samples=samples, drawn=document.dataset.drawn)

    # The vocabulary may have been learned from what are now label images, or another split.
    corrected = replace(document, dataset=dataset, vocabulary=None)
    in_use = set(dataset.classes)
    in_use.update(name for lost in document.missing for name in lost.sample.all_classes)
    for name in before.classes:
        if name not in in_use:
            corrected = edits.rename_class(corrected, name, None)
    corrected = replace(corrected, colours=with_colours(corrected.colours, dataset.classes, dataset.samples))
    if starting_labels(after) != starting_labels(before):
        corrected = replace(corrected, tiling=replace(corrected.tiling, labels=starting_labels(after)))
    return corrected


def _new_names(document: Document, before: Dataset) -> dict[str, str | None]:
    """Return what the user has called each class that the document no longer has, or None if it was removed.

    The new name is the one that most of the old class's samples have now, and did not have before.
    """
    gone = [name for name in before.classes if name not in document.colours]
    members: Counter[str] = Counter()
    successors: dict[str, Counter[str]] = defaultdict(Counter)
    current = {sample.origin: sample for sample in document.dataset.samples}
    for original in before.samples:
        if sample := current.get(original.origin):
            gained = [name for name in sample.all_classes if name not in original.all_classes]
            for name in set(original.all_classes).difference(document.colours):
                members[name] += 1
                successors[name].update(gained)
    new_names: dict[str, str | None] = dict.fromkeys(gone)
    for name in gone:
        for successor, count in successors[name].most_common(1):
            if 2 * count >= members[name]:
                new_names[name] = successor
    return new_names


def _with_new_names(dataset: Dataset, new_names: dict[str, str | None]) -> Dataset:
    document = Document.new(dataset)
    for old, new in new_names.items():
        document = edits.rename_class(document, old, new)
    return document.dataset


def _merged_samples(document: Document, before: Dataset, after: Dataset) -> tuple[Sample, ...]:
    """Return the samples of `after`, less those that the user removed and with those that they added."""
    originals = {sample.origin: sample for sample in before.samples}
    current = {sample.origin: sample for sample in document.dataset.samples}
    taken_ids = {*document.dataset.by_id, *(lost.sample.id for lost in document.missing)}
    learned_split = edits.learned_split(after)
    is_voc = before.reading is not None and "VOC annotations" in before.reading.layout
    samples = []
    for new in after.samples:
        edited = current.pop(new.origin, None)
        original = originals.get(new.origin)
        if edited and original:
            edited = replace(edited, boxes=_as_read_now(edited.boxes, original.boxes, is_voc))
            samples.append(_merged(edited, original, new, learned_split))
        elif edited:
            samples.append(edited)
        elif not original and new.id not in taken_ids:
            samples.append(new)
    added = [sample for origin, sample in current.items() if origin not in originals]
    return with_stacks_together((*samples, *added))


def _as_read_now(saved: tuple[Box, ...], read: tuple[Box, ...], is_voc: bool) -> tuple[Box, ...]:
    """Return a document's boxes, with each that the user has not touched as its file is read now.

    Older projects hold boxes without their flags, and VOC's as starting one pixel late. Neither is an edit.
    """
    if saved == read:
        return read
    untouched = {box._replace(flags=()): box for box in read}
    if is_voc:
        for box in read:
            x0, y0, x1, y1 = box.xyxy
            # A box at the picture's edge may have been stated to start at 0 or at 1.
            for left, top in product((x0 + 1, x0 and x0 + 1), (y0 + 1, y0 and y0 + 1)):
                untouched.setdefault(Box(box.label, (round(left, 2), round(top, 2), x1, y1)), box)
    return tuple(untouched.get(box._replace(flags=()), box) for box in saved)


def _merged(edited: Sample, original: Sample, new: Sample, learned_split: str | None) -> Sample:
    """Return `new` with the changes that made `edited` of `original`."""
    merged = replace(
        new,
        id=edited.id,
        labels=_carried(edited.labels, original.labels, new.labels),
        boxes=_carried(edited.boxes, original.boxes, new.boxes),
        events=in_order(_carried(edited.events, original.events, new.events)),
        paint=edited.paint,
        accepted=edited.accepted,
    )
    if edited.is_taught:
        return replace(merged, split=learned_split)
    is_edited = any(
        getattr(edited, kind) != getattr(original, kind) for kind in ("labels", "boxes", "events")
    )
    return replace(merged, split=learned_split) if is_edited and new.split == UNLISTED else merged


def _carried(
    edited: tuple[_Mark, ...], original: tuple[_Mark, ...], new: tuple[_Mark, ...]
) -> tuple[_Mark, ...]:
    """Return the `new` marks without those that the user removed, and with those that they added."""
    if edited == original:
        return new
    removed = set(original).difference(edited)
    unchanged = set(original)
    kept = [mark for mark in new if mark not in removed]
    added = [mark for mark in edited if mark not in unchanged]
    return tuple(dict.fromkeys([*kept, *added]))
