"""Find the picture that a label image belongs to, by their names and folders."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from tileviz.engine.io.label_images.roles import folder_role, label_mark, without_picture_mark
from tileviz.engine.io.names import CHANNEL_MARK, bare_stem, folded, media_stem

_LAST_WORD = re.compile(r"(.+)[ ._-]([^ ._-]+)")
_OF_A_SLICE = re.compile(r"(.+)-frame(\d{1,9})")
_NUMBER = re.compile(r"\d+")


class File(NamedTuple):
    """A still picture's `path` below the dataset's folder, and its parts. `stem` and `ending` are folded.

    `mark` is a pattern for the part of the stem that marks a label image, or "", and `core` is the rest.
    """

    path: str
    folder: str
    stem: str
    ending: str
    mark: str
    core: str

    @classmethod
    def at(cls, path: str) -> "File":
        folder, _, name = path.rpartition("/")
        stem, _, ending = folded(name).rpartition(".")
        if not stem:
            stem, ending = ending, ""
        mark, core = label_mark(stem)
        if not mark and (bare := bare_stem(stem)) != stem:  # As in p1_mask.ome.tif.
            mark, core = label_mark(bare)
            mark, core = (mark + stem.removeprefix(bare), core) if mark else ("", stem)
        return cls(path, folder, stem, ending, mark, core)


class Pair(NamedTuple):
    """A label image and its picture. `extra` is what the label image's name adds, which may be a class.

    `frame` is the slice of a stack that the label image's name gives, as v0-frame2.png does.
    """

    label_image: File
    picture: File
    extra: str = ""
    frame: int | None = None


_Index = dict[str, list[File]]


class Partners:
    """The pictures that label images may belong to. It never guesses between equals."""

    def __init__(self, pictures: Iterable[File]) -> None:
        self._pictures = list(pictures)
        self._by_stem: _Index = defaultdict(list)
        self._by_place: dict[tuple[str, frozenset[str]], list[File]] = defaultdict(list)
        for picture in self._pictures:
            self._by_stem[picture.stem].append(picture)
            self._by_stem[f"{picture.stem}.{picture.ending}"].append(picture)  # As in p1.jpg.png.
            self._by_place[picture.stem, folder_role(picture.folder).words].append(picture)
        for (_, field), first in _first_channels(self._pictures).items():
            self._by_stem[field].append(first)
        folders = {picture.folder for picture in self._pictures}
        self._folder_words = {word for folder in folders for word in folder_role(folder).words}

    def pairs(self, files: list[File], loosely: bool) -> list[Pair]:
        """Return the pairs of those files that have a picture. `loosely` lets their names differ further."""
        ways = [self._by_name]
        if loosely:
            ways += [self._by_start_of_name, self._by_folder, self._by_number]
        for way in ways:
            # One way serves all the files, so that a stray one is not forced on another's picture.
            if found := [pair for file in files if (pair := way(file))]:
                return found
        return []

    def _by_name(self, file: File) -> Pair | None:
        parallel = self._by_place.get((file.core, folder_role(file.folder).words), [])
        if len(parallel) == 1:  # This is the usual case, so it has to be quick.
            return Pair(file, parallel[0])
        picture = self._named(file, media_stem(file.core)) or self._named(file, file.stem)
        return Pair(file, picture) if picture else self._by_name_of_slice(file)

    def _by_name_of_slice(self, file: File) -> Pair | None:
        parts = _OF_A_SLICE.fullmatch(file.core)
        if parts and (stack := self._named(file, parts[1])) and stack.ending in ("tif", "tiff"):
            return Pair(file, stack, frame=int(parts[2]))
        return None

    def _by_start_of_name(self, file: File) -> Pair | None:
        """Pair names such as p1_kite.png and p1.jpg."""
        start = name = bare_stem(file.core)
        while words := _LAST_WORD.fullmatch(start):
            start = words[1]
            if picture := self._named(file, start):
                return Pair(file, picture, extra=name[len(start) + 1 :])
        return None

    def _by_folder(self, file: File) -> Pair | None:
        """Pair a file with the only picture of a folder, as in case7/images/a.png and case7/masks/b.png."""
        words = folder_role(file.folder).words
        alone = self._by_folder_words.get(words, [])
        return Pair(file, alone[0], extra=file.core) if words and len(alone) == 1 else None

    def _by_number(self, file: File) -> Pair | None:
        """Pair names such as 21_manual.gif and 21_training.tif."""
        picture = self._nearest(file, self._by_numbers.get(_numbers(file.core), []))
        return Pair(file, picture) if picture and _numbers(file.core) else None

    def _named(self, file: File, name: str) -> File | None:
        return self._nearest(file, self._by_stem.get(name, [])) or self._nearest(
            file, self._by_unmarked_stem.get(without_picture_mark(bare_stem(name)), [])
        )

    def _nearest(self, file: File, candidates: list[File]) -> File | None:
        """Return the candidate whose folder is most like the file's, and is not another split or class."""
        words = folder_role(file.folder).words
        needed = words & self._folder_words

        def likeness(picture: File) -> tuple[bool, int, int]:
            unshared = len(words ^ folder_role(picture.folder).words)
            shared_start = len(posixpath.commonprefix([file.folder, picture.folder]))
            return picture.folder == file.folder, -unshared, shared_start

        possible = [picture for picture in candidates if needed <= folder_role(picture.folder).words]
        if len(possible) < 2:
            return possible[0] if possible else None
        *_, second, best = sorted(possible, key=likeness)
        return best if likeness(best) > likeness(second) else None

    @cached_property
    def _by_unmarked_stem(self) -> _Index:
        index = defaultdict(list)
        for picture in self._pictures:
            index[without_picture_mark(bare_stem(picture.stem))].append(picture)
        return index

    @cached_property
    def _by_numbers(self) -> _Index:
        index = defaultdict(list)
        for picture in self._pictures:
            index[_numbers(without_picture_mark(picture.stem))].append(picture)
        return index

    @cached_property
    def _by_folder_words(self) -> dict[frozenset[str], list[File]]:
        index = defaultdict(list)
        for picture in self._pictures:
            index[folder_role(picture.folder).words].append(picture)
        return index


def _first_channels(pictures: list[File]) -> dict[tuple[str, str], File]:
    """Return the first of the files such as p1_ch00 and p1_ch01, by their folder and the name p1."""
    stems = {(picture.folder, picture.stem) for picture in pictures}
    fields = (((each.folder, CHANNEL_MARK.sub("", each.stem)), each) for each in reversed(pictures))
    return {field: picture for field, picture in fields if field not in stems}


def _numbers(stem: str) -> str:
    return " ".join(str(int(number)) for number in _NUMBER.findall(stem))
