"""What a dataset's own files hold beyond its samples. An export reads them again, to keep it or name it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Dataset
from tileviz.engine.io.annotations.detection import read_annotations
from tileviz.engine.io.annotations.records import Annotations, Record, Sources
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.datasets.joining import choose_format
from tileviz.engine.io.datasets.matching import Matcher, relative_path
from tileviz.engine.io.label_images.legends import is_class
from tileviz.engine.io.label_images.names import Entry, read_lists_of_classes
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed

#: Of these formats, the parser names all that it passes over.
_FULLY_KNOWN = ("COCO", "YOLO", "CSV", "label list", "attribute list")
#: A larger value in a label image is a colour.
_LARGEST_VALUE = 0xFFFF


class Numbered(NamedTuple):
    """A class's `number` in the source, and its `name`."""

    number: int
    name: str


@dataclass(frozen=True)
class Original:
    """What was read again from annotations in `format`, and from label images.

    Attributes
    ----------
    numbers, values
        The classes' numbers in the annotations and their values in the label images, with unused classes.
    image_ids, cells
        Each picture's id in COCO, and what a table's other columns say of it, by their headings.
    unread
        Words for all else that the annotations hold, which no export carries over.
    is_gone
        The annotations could not be read again.
    """

    format: str = ""
    numbers: Collection[Numbered] = ()
    values: Collection[Numbered] = ()
    image_ids: Mapping[Path, int | str] = field(default_factory=dict)
    cells: Mapping[Path, Mapping[str, str]] = field(default_factory=dict)
    unread: Sequence[str] = ()
    is_gone: bool = False

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(heading for own in self.cells.values() for heading in own))

    def moved(self, old_paths: Mapping[Path, Path]) -> "Original":
        """Return this for the pictures of an export. `old_paths` has the source of each."""
        image_ids = {new: self.image_ids[old] for new, old in old_paths.items() if old in self.image_ids}
        cells = {new: self.cells[old] for new, old in old_paths.items() if old in self.cells}
        return replace(self, image_ids=image_ids, cells=cells)

    def loss_note(self, kind: str) -> str | None:
        """Return a sentence on what an export of one kind does not carry over."""
        if self.is_gone:
            return (
                "The annotations could not be read again, so any numbers of their classes, and all else "
                "that they held beside the labels, are not carried over."
            )
        lost = list(self.unread)
        if kind not in ("csv", "folders"):
            lost += map(_column, self.headings)
        if kind != "coco" and self.image_ids:
            lost.append("the ids of images")
        return f"Not carried over from the source: {listed(lost, len(lost))}." if lost else None


NOTHING = Original()


def read_original(dataset: Dataset, progress: Progress) -> Original:
    """Read the files that gave a dataset its labels again."""
    files = [file for file in dict.fromkeys(input_files(dataset)) if suffix(file.name) not in MEDIA_SUFFIXES]
    values = _pixel_values(dataset, files)
    if not (dataset.reading and "annotations" in dataset.reading.layout):
        return Original(values=values)
    found, records = _read_again(dataset, files, progress)
    if not records:
        return Original(values=values, is_gone=True)

    renamed = _renamed_classes(dataset, records, {name for _, name in found.numbers})
    numbers = {Numbered(number, renamed.get(name, name)) for number, name in found.numbers}
    image_ids = {path: own[0].image_id for path, own in records.items() if own[0].image_id is not None}
    cells, varying = _cells(records)
    unread = [*dict.fromkeys(found.unread), *map(_column, dict.fromkeys([*found.unread_columns, *varying]))]
    if found.format not in _FULLY_KNOWN:
        unread.append(f"whatever the {found.format} files hold beside classes and places")
    return Original(found.format, numbers, values, image_ids, cells, unread)


def _column(heading: str) -> str:
    return f"the column “{heading}”"


def _read_again(
    dataset: Dataset, files: list[Path], progress: Progress
) -> tuple[Annotations, dict[Path, list[Record]]]:
    """Return the annotations in these files, and the records of each of the dataset's pictures."""
    assert dataset.reading
    paths = {relative_path(sample.path, dataset.root): sample.path for sample in dataset.samples}
    given = dataset.root / (dataset.reading.annotations or dataset.reading.opened)
    named = given if given in files else None
    has_class_folders = "class folders" in dataset.reading.layout
    sources = Sources(
        files, list(paths), named, dataset.corrections, progress, has_class_folders, in_full=True
    )
    joined, _ = choose_format(read_annotations(sources).formats, Matcher(dataset.root, paths), progress)
    return joined.found, {paths[name]: own for name, own in joined.matched.items() if name in paths}


def _renamed_classes(
    dataset: Dataset, records: Mapping[Path, list[Record]], numbered: set[str]
) -> dict[str, str]:
    """Return the new name of each class that the user has renamed, which is that of most of its labels."""
    votes: Counter[tuple[str, str]] = Counter()
    for sample in dataset.samples:
        own = records.get(sample.path, [])
        old_labels = [name for record in own for name in record.labels]
        old_boxes = [box.label for record in own for box in record.boxes]
        for before, now in ((old_labels, sample.labels), (old_boxes, [box.label for box in sample.boxes])):
            if len(before) == len(now):
                votes.update(zip(before, now, strict=True))
    renamed: dict[str, str] = {}
    for (old, new), _ in votes.most_common():
        if old not in dataset.classes and new not in numbered and new not in renamed.values():
            renamed.setdefault(old, new)
    return renamed


def _cells(records: Mapping[Path, list[Record]]) -> tuple[dict[Path, dict[str, str]], list[str]]:
    """Return each picture's other cells, and the headings under which the rows of some picture differ."""
    cells: dict[Path, dict[str, str]] = {path: {} for path in records}
    varying = set()
    for path, own in records.items():
        for heading, cell in (pair for record in own for pair in record.cells):
            if cells[path].setdefault(heading, cell) != cell:
                varying.add(heading)
    steady = {
        path: {heading: cell for heading, cell in own.items() if heading not in varying}
        for path, own in cells.items()
    }
    return steady, sorted(varying)


def _pixel_values(dataset: Dataset, files: list[Path]) -> set[Numbered]:
    """Return the classes' values in the label images, and those of the classes that only a list names."""
    images = (image for sample in dataset.samples for image in sample.label_images)
    used = {Numbered(value, name) for image in images for value, name, _ in image.regions if name}
    if not used or max(used).number > _LARGEST_VALUE:
        return set()
    lists = read_lists_of_classes(dataset.root, [relative_path(file, dataset.root) for file in files])
    readings = [_counted_from(first, entries) for entries in lists.values() for first in (0, 1)]
    fitting = max((own for own in readings if own & used), key=lambda own: len(own & used), default=set())
    values, names = map(set, zip(*used, strict=True))
    return used | {each for each in fitting if each.number not in values and each.name not in names}


def _counted_from(first: int, entries: Sequence[Entry]) -> set[Numbered]:
    """Return a list's classes. Those with no stated value are counted from `first`."""
    return {
        Numbered(place if entry.value is None else entry.value, entry.name)
        for place, entry in enumerate(entries, first)
        if is_class(entry.name)
    }
