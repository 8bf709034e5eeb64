"""The numbers that an export gives its classes. They are the source's own wherever the format allows."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tileviz.engine.dataset.model import Dataset
from tileviz.engine.io.label_images.writing import unknown_value
from tileviz.engine.io.writers.original import Numbered, Original
from tileviz.engine.wording import listed

#: The first number of each format that numbers its classes.
_FIRST = {"coco": 1, "yolo": 0, "labels": 1}
#: Gaps are kept only among numbers up to this one, with which label images still have 8 bits.
_LARGEST_AFTER_GAP = 253


class Numbering(NamedTuple):
    """The numbers that the classes had `before`, and their `names` by number in an export of one `kind`."""

    kind: str
    before: Collection[Numbered]
    names: dict[int, str]

    @property
    def in_order(self) -> list[str]:
        """A name for each number from the format's first, as the formats need that allow no gap."""
        numbers = range(_FIRST[self.kind], max(self.names, default=-1) + 1)
        return [self.names.get(number, f"unused {number}") for number in numbers]

    @property
    def changes(self) -> list[str]:
        """Words for each class whose number is not as in the source."""
        old = defaultdict(list)
        for number, name in sorted(self.before):
            old[name].append(str(number))
        if self.kind not in _FIRST:
            return [f"“{name}” was {listed(own)}" for name, own in old.items() if own != [name]]
        return [
            f"“{name}” was {listed(old[name], most=3) or 'unnumbered'} and is now {number}"
            for number, name in self.names.items()
            if self.before and old[name] != [str(number)]
        ]

    @property
    def note(self) -> str | None:
        if not self.changes:
            return None
        some = listed(self.changes, most=4)
        if self.kind not in _FIRST:
            return f"This format names its classes, so their numbers are lost: {some}."
        return f"Not every class has the source's number, so check any model that was trained on it: {some}."


def number_classes(kind: str, dataset: Dataset, original: Original) -> Numbering:
    """Number a dataset's classes and the source's unused ones. Where the numbers change, the order stays."""
    is_from_pixels = bool(original.values) and (kind == "labels" or not original.numbers)
    before = original.values if is_from_pixels else original.numbers
    if kind not in _FIRST:
        return Numbering(kind, before, {})
    lowest: dict[str, int] = {}
    for number, name in sorted(before):
        lowest.setdefault(name, number)
    is_same_format = kind == ("labels" if is_from_pixels else original.format.lower())
    # Several values of a lone class number its objects.
    is_of_objects = is_from_pixels and len(lowest) == 1 < len(before)
    if not is_of_objects and _can_keep(list(lowest.values()), kind, is_same_format):
        names = {number: name for name, number in lowest.items()}
    else:
        names = dict(enumerate(lowest, _FIRST[kind]))
    classes = dataset.classes if kind == "coco" else sorted(dataset.counts["boxes"], key=str.casefold)
    new = [name for name in classes if name not in lowest]
    names |= enumerate(new, max(names) + 1 if names else _FIRST[kind])
    return Numbering(kind, before, names)


def _can_keep(numbers: Sequence[int], kind: str, is_same_format: bool) -> bool:
    """Say whether a format can use these ascending numbers. Gaps are kept only within one format."""
    if not numbers or len(set(numbers)) < len(numbers):
        return False
    if kind == "coco":
        return is_same_format or numbers[-1] <= len(numbers)
    has_no_gap = numbers[-1] == _FIRST[kind] + len(numbers) - 1
    may_have_gaps = is_same_format and numbers[-1] <= _LARGEST_AFTER_GAP
    return numbers[0] >= _FIRST[kind] and (has_no_gap or may_have_gaps)


def source_notes(kind: str, dataset: Dataset, original: Original) -> list[str]:
    """Return sentences on how an export differs from its source's files, beyond what the user changed."""
    numbering = number_classes(kind, dataset, original)
    notes = [numbering.note, original.loss_note(kind)]
    if kind == "labels" and _may_have_other_values(dataset, original):
        unknown = unknown_value(numbering.in_order)
        notes.append(
            f"Whatever the source's label images had, background is now 0, unknown is {unknown}, "
            "and each class has the number that class_names.json gives it."
        )
    return [note for note in notes if note]


def _may_have_other_values(dataset: Dataset, original: Original) -> bool:
    """Say whether the source's label images have colours, unknown pixels, or a background other than 0."""
    for sample in dataset.samples:
        for image in sample.label_images:
            has_unknown = sum(region.pixels for region in image.regions) < sample.width * sample.height
            has_other_background = any(region.value and not region.label for region in image.regions)
            if has_unknown or has_other_background or (image.classes and not original.values):
                return True
    return False
