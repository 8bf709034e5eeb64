"""Find the picture that an annotation means, from a path that was written on another machine."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import MEDIA_SUFFIXES, VIDEO_SUFFIXES, suffix
from tileviz.engine.io.names import folded, media_stem, without_zeros

#: What Label Studio puts before the name of a file that is uploaded to it.
_UPLOAD_HASH = re.compile(r"^[0-9a-f]{8}(-|__)")


def relative_path(path: Path, start: Path) -> str:
    """Return a relative path with forward slashes, or an absolute one if it is on another Windows drive."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return path.as_posix()


class _Place(NamedTuple):
    """A path as it was `written`, and its folders and its file's name in a form for comparing."""

    written: str
    folders: list[str]
    name: str


def _place(path: str) -> _Place:
    parts = [part for part in folded(path).split("/") if part not in ("", ".", "..")]
    *folders, name = parts or [""]
    return _Place(path, folders, name)


def _common_ending(first: list[str], second: list[str]) -> int:
    """Return how many of their last folders two paths share."""
    shared = 0
    for mine, theirs in zip(reversed(first), reversed(second), strict=False):
        if mine != theirs:
            break
        shared += 1
    return shared


class _Likeness(NamedTuple):
    """How well a picture suits a name. The fields are in order of weight."""

    shared_folders: int
    same_name: bool
    name_is_stem: bool
    same_split: bool
    nearness_to_source: int
    same_case: bool


class Matcher:
    """Matches names to `pictures`, which are paths relative to `root`. It never guesses between equals."""

    def __init__(self, root: Path, pictures: Iterable[str]) -> None:
        self._root = root
        self._pictures = set(pictures)
        #: The picture with each file name, or None where several have it.
        self._only: dict[str, str | None] = {}
        for picture in self._pictures:
            name = picture.rpartition("/")[2]
            self._only[name] = None if name in self._only else picture
        self._homes: dict[str, str] = {}

    @cached_property
    def videos(self) -> list[str]:
        return [picture for picture in self._pictures if suffix(picture) in VIDEO_SUFFIXES]

    @cached_property
    def _by_stem(self) -> dict[str, list[_Place]]:
        places = defaultdict(list)
        for place in map(_place, sorted(self._pictures)):
            places[media_stem(place.name)].append(place)
        # The name "p1" also means p1.ome.tif, unless it is another picture's.
        return {stem.removesuffix(".ome"): own for stem, own in places.items()} | places

    @cached_property
    def _by_number(self) -> dict[str, list[_Place]]:
        """The pictures whose names are numbers, by those numbers without their leading zeros."""
        places: dict[str, list[_Place]] = defaultdict(list)
        for stem in filter(str.isdecimal, self._by_stem):
            places[without_zeros(stem)] += self._by_stem[stem]
        return places

    @cached_property
    def _picture_folders(self) -> set[str]:
        return set(map(posixpath.dirname, self._pictures))

    @cached_property
    def _folder_names(self) -> set[str]:
        return {name for folder in self._picture_folders for name in folded(folder).split("/")}

    def relative(self, path: Path) -> str:
        return relative_path(path, self._root)

    def home(self, source: Path) -> str:
        """Return the folder of an annotation file, relative to the root. The root itself is ""."""
        folder = os.path.dirname(source)
        if folder not in self._homes:
            relative = self.relative(Path(folder))
            self._homes[folder] = "" if relative == "." else relative
        return self._homes[folder]

    def fit(self, picture: str, name: str, split: str | None) -> tuple[int, bool]:
        """Return how well a name and a split suit a picture's whole path, with the root's own folders."""
        folders = _place((self._root / picture).as_posix()).folders
        wanted = _place(name.replace("\\", "/")).folders
        in_split = split is not None and split in map(split_named, folders[-2:])
        return _common_ending(wanted, folders), in_split

    def match(self, name: str, source: Path, split: str | None = None) -> str | None:
        """Return the picture that the annotation file `source` calls `name`, or None if there is none.

        Raises `UserError` if two pictures suit the name equally well.
        """
        only = self._only.get(name)
        if only and not _is_own_file(source, name):
            return only  # This is the usual case, so it has to be quick.
        name = name.strip().replace("\\", "/")
        for spelling in _spellings(name):
            if picture := self._exact(spelling, source) or self._likeliest(spelling, source, split):
                return picture
        outside_root = source.parent / name
        if suffix(name) in MEDIA_SUFFIXES and os.path.isfile(outside_root):
            return self.relative(outside_root)
        return None

    def _exact(self, name: str, source: Path) -> str | None:
        beside_source = posixpath.normpath(posixpath.join(self.home(source), name))
        return next((path for path in (beside_source, name) if path in self._pictures), None)

    def _likeliest(self, name: str, source: Path, split: str | None) -> str | None:
        wanted = _place(name)
        # A name such as "p1.webp" may be the stem of "p1.webp.jpg".
        stems = dict.fromkeys([media_stem(wanted.name), wanted.name])
        candidates = [place for stem in stems for place in self._by_stem.get(stem, ())]
        if not candidates and name.isdecimal() and not _is_own_file(source, name):
            candidates = self._by_number.get(name, [])
        home = self.home(source)
        if home in self._picture_folders and home and _is_own_file(source, name):
            # A picture's own annotation file that lies among pictures speaks only of one of those.
            candidates = [place for place in candidates if posixpath.dirname(place.written) == home]
        candidates = [place for place in candidates if not self._points_elsewhere(wanted, place)]
        if len(candidates) < 2:
            return candidates[0].written if candidates else None
        near = {*folded(home).split("/"), folded(source.stem)}
        ranked = sorted((_likeness(wanted, place, split, near), place.written) for place in candidates)
        (second_likeness, second), (best_likeness, best) = ranked[-2:]
        if second_likeness == best_likeness:
            raise UserError(f"could be {second} or {best}; give its folder and extension")
        return best

    def _points_elsewhere(self, wanted: _Place, place: _Place) -> bool:
        """Say whether a name leads to another folder of this dataset than the one that a picture is in."""
        for stated, actual in zip(reversed(wanted.folders), reversed(place.folders), strict=False):
            if stated != actual:
                return stated in self._folder_names
        return False


def _is_own_file(source: Path, name: str) -> bool:
    """Say whether an annotation file has the same stem as the picture that it names."""
    return media_stem(name.rpartition("/")[2]) == source.name.rpartition(".")[0]


def _spellings(name: str) -> Iterable[str]:
    """Yield a name as it is, and then without what a web tool may have added to it."""
    yield name
    address, _, query = name.partition("?")
    # Label Studio serves local files as /data/local-files/?d=PATH.
    path = unquote(query.removeprefix("d=") if query.startswith("d=") else address).replace("\\", "/")
    if path != name:
        yield path
    folder, file = posixpath.split(path)
    if _UPLOAD_HASH.match(file):
        yield posixpath.join(folder, _UPLOAD_HASH.sub("", file))


def _likeness(wanted: _Place, place: _Place, split: str | None, near: set[str]) -> _Likeness:
    """Rate a picture for a name. `near` has the names of the annotation file and of its folders."""
    stated_stem = media_stem(posixpath.basename(wanted.written))
    return _Likeness(
        shared_folders=_common_ending(wanted.folders, place.folders),
        same_name=place.name == wanted.name,
        name_is_stem=media_stem(place.name) == wanted.name,
        same_split=split is not None and split in map(split_named, place.folders),
        nearness_to_source=len(near.intersection(place.folders)),
        same_case=media_stem(posixpath.basename(place.written)) == stated_stem,
    )
