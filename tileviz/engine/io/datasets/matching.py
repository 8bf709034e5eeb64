"""Find the picture that an annotation means, from a path that was written on another machine."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix


def relative_path(path: Path, start: Path) -> str:
    """With forward slashes. Absolute only if the two are on different Windows drives."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return path.as_posix()


def _parts(path: str) -> list[str]:
    folded = unicodedata.normalize("NFC", path).casefold()
    return [part for part in folded.split("/") if part not in ("", ".", "..")] or [""]


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if suffix(name) in MEDIA_SUFFIXES else name


class Matcher:
    """Matches names to `pictures`, which are paths relative to `root`. It never guesses between equals."""

    def __init__(self, root: Path, pictures: Iterable[str]) -> None:
        self._root = root
        self._pictures = set(pictures)
        self._only: dict[str, str | None] = {}
        for picture in self._pictures:
            name = picture.rpartition("/")[2]
            self._only[name] = None if name in self._only else picture
        self._homes: dict[Path, str] = {}

    @cached_property
    def _by_stem(self) -> dict[str, list[tuple[str, list[str]]]]:
        found = defaultdict(list)
        for picture in sorted(self._pictures):
            parts = _parts(picture)
            found[_stem(parts[-1])].append((picture, parts))
        return found

    @cached_property
    def _folders(self) -> set[str]:
        return {part for found in self._by_stem.values() for _, parts in found for part in parts[:-1]}

    @cached_property
    def _picture_folders(self) -> set[str]:
        return set(map(posixpath.dirname, self._pictures))

    def fit(self, picture: str, name: str, split: str | None) -> tuple[int, bool]:
        """How well a name and split suit a picture's whole path, the root's own folders included."""
        folders, wanted = _parts((self._root / picture).as_posix())[:-1], _parts(name.replace("\\", "/"))[:-1]
        shared = sum(takewhile(bool, map(str.__eq__, reversed(wanted), reversed(folders))))
        return shared, split is not None and split in map(split_named, folders[-2:])

    def relative(self, path: Path) -> str:
        return relative_path(path, self._root)

    def match(self, name: str, source: Path, split: str | None = None) -> str | None:
        """The picture that the annotation file `source` calls `name`, or None if there is none."""
        own_file = _stem(name.rpartition("/")[2]) == source.name.rpartition(".")[0]
        # The usual case: a bare name that one picture has.
        if not own_file and (only := self._only.get(name)):
            return only
        name = name.strip().replace("\\", "/")
        if source not in self._homes:
            self._homes[source] = self.relative(source.parent)
        home = self._homes[source]
        for exact in (posixpath.normpath(posixpath.join(home, name)), name):
            if exact in self._pictures:
                return exact
        wanted, near = _parts(name), set(_parts(home))
        # A picture's own annotation file that lies among pictures speaks only of one of those.
        among_pictures = own_file and home in self._picture_folders
        scores = []
        for picture, parts in self._by_stem.get(_stem(wanted[-1]), ()):
            shared = self._shared_folders(wanted, parts)
            if shared is not None and not (among_pictures and posixpath.dirname(picture) != home):
                same_split = split is not None and split in map(split_named, parts[:-1])
                same_case = _stem(picture.rpartition("/")[2]) == _stem(name.rpartition("/")[2])
                closeness = len(near.intersection(parts[:-1]))
                scores.append(((shared, parts[-1] == wanted[-1], same_split, closeness, same_case), picture))
        scores.sort(reverse=True)
        if len(scores) > 1 and scores[0][0] == scores[1][0]:
            raise UserError(f"could be {scores[1][1]} or {scores[0][1]}; give its folder and extension")
        if scores:
            return scores[0][1]
        elsewhere = source.parent / name
        return (
            self.relative(elsewhere) if suffix(name) in MEDIA_SUFFIXES and os.path.isfile(elsewhere) else None
        )

    def _shared_folders(self, wanted: list[str], parts: list[str]) -> int | None:
        """How many last folders agree; None if the name points to another folder of this dataset."""
        shared = 0
        for mine, theirs in zip(reversed(wanted[:-1]), reversed(parts[:-1]), strict=False):
            if mine != theirs:
                return None if mine in self._folders else shared
            shared += 1
        return shared
