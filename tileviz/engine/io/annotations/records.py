"""The records that every parser produces, the base of the parsers, and the naming of numbered classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from tileviz.engine.dataset.model import Box, Problem
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Offer
from tileviz.engine.io.annotations.loading import MALFORMED, malformed
from tileviz.engine.io.annotations.times import TypedEvent
from tileviz.engine.io.annotations.yolo_configs import Configs
from tileviz.engine.io.media import VIDEO_SUFFIXES, suffix
from tileviz.engine.io.names import folded, media_stem, without_zeros
from tileviz.engine.progress import QUIET, Progress


@dataclass(slots=True)
class Record:
    """What the file `source` says of one picture, which goes by the first of `names` that can be found.

    Attributes
    ----------
    size, relative
        Boxes are in pixels of a picture of `size`, where that is given, or shares of it if `relative`.
    unknown
        The parts of the picture that are marked to be left out, given like boxes.
    embedded
        `source` holds a copy of the picture.
    incomplete
        Some of the picture's labels could not be read, so a lack of labels does not make it background.
    any_video
        `source` names no video, so the record is for the dataset's only one if `names` finds none.
    image_id, cells
        The picture's id in COCO, and each heading and cell of a table's other columns.
    """

    source: Path
    names: tuple[str, ...]
    size: tuple[float, float] | None = None
    labels: list[str] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    events: tuple[TypedEvent, ...] = ()
    split: str | None = None
    group: str | None = None
    relative: bool = False
    embedded: bool = False
    incomplete: bool = False
    any_video: bool = False
    unknown: tuple[Box, ...] = ()
    image_id: int | str | None = None
    cells: tuple[tuple[str, str], ...] = ()


@dataclass
class Annotations:
    """Everything that was read in one format.

    Attributes
    ----------
    helpers
        Files that gave no records but were needed, such as lists of class names.
    split_records
        Records from files that give only splits, which hold for the labels of any format.
    split_folders
        The split of each folder of pictures, by the end of the folder's path.
    rest_is_background
        A picture with no record is known to hold nothing.
    typed
        Labels were typed one by one, so their letter case may vary.
    names_are_paths
        Records with different names mean different pictures.
    numbers
        The number and the name of each class, used or not, in a format that numbers them.
    unread, unread_columns
        Words for what the files hold that is in no record, and the headings of such columns.
    """

    format: str
    records: list[Record] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)
    helpers: list[Path] = field(default_factory=list)
    split_records: list[Record] = field(default_factory=list)
    split_folders: dict[str, str] = field(default_factory=dict)
    rest_is_background: bool = False
    typed: bool = False
    names_are_paths: bool = False
    numbers: set[tuple[int, str]] = field(default_factory=set)
    unread: list[str] = field(default_factory=list)
    unread_columns: list[str] = field(default_factory=list)

    def note(self, source: Path, text: str) -> None:
        self.problems.append(Problem(str(source), text))

    def skip(self, source: Path, place: str, error: Exception, record: Record | None = None) -> None:
        """List a malformed part as a problem. `record` is that of the picture which the part was about."""
        cause = malformed(error)
        self.note(source, f"{place}: {cause}" if place else cause)
        if record:
            record.incomplete = True

    @contextmanager
    def skipping(self, source: Path, place: str = "", record: Record | None = None) -> Iterator[None]:
        """Call `skip` if the block finds its part malformed, and go on with the rest."""
        try:
            yield
        except MALFORMED as error:
            self.skip(source, place, error, record)


@dataclass
class Sources:
    """The files that may hold annotations, and what a parser may need to know beside its own file.

    `named` is the file or folder that the user gave as the annotations, if any. `in_class_folders` says that
    the pictures' folders could give their classes. Only an export reads them `in_full`, with a table's other
    columns and a list of what COCO's files hold besides.
    """

    files: list[Path]
    pictures: list[str] = field(default_factory=list)
    named: Path | None = None
    corrections: Corrections = NO_CORRECTIONS
    progress: Progress = QUIET
    in_class_folders: bool = False
    in_full: bool = False

    def has_picture(self, name: str) -> bool:
        """Say whether some picture goes by this name, in any folder and with any extension."""
        last = folded(name.replace("\\", "/").rpartition("/")[2])
        return last in self._stems or media_stem(last) in self._stems

    @cached_property
    def has_videos(self) -> bool:
        return any(suffix(picture) in VIDEO_SUFFIXES for picture in self.pictures)

    @cached_property
    def _stems(self) -> set[str]:
        stems = {media_stem(folded(picture.rpartition("/")[2])) for picture in self.pictures}
        return stems | {without_zeros(stem) for stem in stems}

    @cached_property
    def configs(self) -> Configs:
        return Configs(self.files, self.named)


class Parser:
    """The reader of one format. It is shown each file of its syntax, and collects the records in `found`."""

    #: The format's name, as users know it.
    name: ClassVar[str]
    #: These two are as in `Annotations`.
    typed: ClassVar[bool] = False
    names_are_paths: ClassVar[bool] = False

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.found = Annotations(self.name, typed=self.typed, names_are_paths=self.names_are_paths)

    def recognises(self, content: Any, path: Path) -> bool:
        """Say whether a loaded file is in this format."""
        raise NotImplementedError

    def read(self, content: Any, path: Path) -> None:
        """Add a recognised file's records to `found`. It may raise any of `MALFORMED`."""
        raise NotImplementedError

    def unreadable(self, path: Path) -> None:
        """Take note of a file of this format's syntax that could not even be loaded."""

    def finish(self) -> None:
        """Do what has to wait until every file has been read."""

    def stand_in(self) -> None:
        """Add the records that are of use only beside class folders, since no file gave any labels."""


class PictureParser(Parser):
    """The reader of a format that has a file for each picture, named after it."""

    def unreadable(self, path: Path) -> None:
        if self.sources.has_picture(path.stem):
            self.found.records.append(Record(path, (path.stem,), incomplete=True))

    def finish(self) -> None:
        if all(record.incomplete and not (record.boxes or record.labels) for record in self.found.records):
            self.found.records.clear()  # Nothing shows that these files were in this format at all.


def name_numbers(found: Annotations, sources: Sources) -> None:
    """Put names in the place of numbers, if one list has a name for each and it is plain where they start."""
    kinds: set[str] = set()
    for record in found.records:
        kinds.update(record.labels, [box.label for box in record.boxes])
    if not kinds or not all(map(str.isdecimal, kinds)):
        return
    numbers = set(map(int, kinds))
    own_files = {record.source for record in found.records}
    for config in sources.configs.naming:
        names = config.names
        if 0 in names and 0 not in numbers:
            # Only a number past the list's end shows that they count from 1.
            names = {number + 1: name for number, name in names.items()} if len(names) in numbers else {}
        if config.path not in own_files and numbers <= names.keys():
            found.helpers.append(config.path)
            found.numbers.update(names.items())
            rename(found, {kind: names[int(kind)] for kind in kinds})
            return


def rename(found: Annotations, names: dict[str, str]) -> None:
    for record in found.records:
        record.labels = [names.get(code, code) for code in record.labels]
        record.boxes = [box._replace(label=names.get(box.label, box.label)) for box in record.boxes]
