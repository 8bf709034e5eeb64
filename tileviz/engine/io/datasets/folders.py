"""What the names of folders say: a picture's split and its class."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tileviz.engine.dataset.splits import split_and_rest, split_named
from tileviz.engine.io.names import composed, folded

#: Folders that hold pictures without saying anything about them.
_CONTAINERS = re.compile(r"((jpeg)?images?|imgs?|videos)([ _-]\d+)?", re.IGNORECASE)
#: Folders that do so when no other is beside them. Beside "drawings", "photos" is a class.
_LONE_CONTAINERS = re.compile(r"data(set)?|pictures|photos|pics|frames|clips|img1|raw|files", re.IGNORECASE)
#: Names that tell when or where pictures were stored, such as day1, batch_02, 100CANON or 2024-05-01.
STORAGE = re.compile(
    r"(day|week|batch|cam|camera|part|seq|sequence|session|video|clip|run|task|job|shard|set|fold)[ _-]?\d+"
    r"|\d{4}[_-]?\d\d[_-]?\d\d.*|\d{3}(canon|nikon|apple|gopro|media|msdcf|olymp|_fuji|_pana|andro)",
    re.IGNORECASE,
)
#: Folders whose names say that their pictures have no class yet.
_UNSORTED = re.compile(
    r"(un|not?[ _-]?|to[ _-]?)(label+(ed|s)?|sort(ed)?|annotated?|classif(y|ied))", re.IGNORECASE
)
#: Further names that a split goes by, which count only beside a folder for training.
_HELD_OUT = {"eval": "val", "evaluation": "val", "holdout": "test", "heldout": "test"}

Parts = tuple[str, ...]


class Folder(NamedTuple):
    """What the path of a folder of pictures says.

    Attributes
    ----------
    name : str or None
        The class that it would give.
    is_structure : bool
        The name stands where datasets keep their parts: above a folder such as ``images``, or below
        both such a folder and a split.
    is_contained : bool
        The path has a folder such as ``images``.
    excluded : str or None
        The folder in the path that the user said is not a class.
    below : str or None
        The next name in the path, which would be the class if `name` were not.
    is_aside : bool
        The name says that its pictures have no class yet, or it stands beside the splits.
    """

    split: str | None
    name: str | None
    is_structure: bool = False
    is_contained: bool = False
    excluded: str | None = None
    below: str | None = None
    is_aside: bool = False


class _Word(NamedTuple):
    """A name in a path that could be a class, how many folders are above it, and if splits are beside it."""

    text: str
    depth: int
    is_beside_splits: bool = False


def read_folders(folders: Iterable[str], not_classes: Sequence[str] = ()) -> dict[str, Folder]:
    """Return what each of these relative paths says. `not_classes` is as in `Corrections`."""
    paths = {folder: tuple(filter(None, folder.split("/"))) for folder in folders}
    tree = _Tree(paths.values())
    splits = {}
    words = {}
    for folder, parts in paths.items():
        splits[folder], words[folder] = tree.read(parts)
    _drop_shared_start(list(words.values()))
    return {
        folder: _folder(parts, splits[folder], words[folder], not_classes) for folder, parts in paths.items()
    }


def in_class_folders(pictures: list[str]) -> bool:
    """Say whether the pictures' folders would give two or more classes, were there no annotations."""
    folders = read_folders({picture.rpartition("/")[0] for picture in pictures}).values()
    names = {folder.name for folder in folders if folder.name and not folder.is_aside}
    return len(names) > 1 and not all(map(STORAGE.fullmatch, names))


class _Tree:
    """The folders of a dataset, each of which is judged beside its siblings."""

    def __init__(self, paths: Iterable[Parts]) -> None:
        self._children: dict[Parts, set[str]] = defaultdict(set)
        for parts in paths:
            for depth, part in enumerate(parts):
                self._children[parts[:depth]].add(part)
        self._splits = {parent: self._splits_among(parent) for parent in self._children}

    def read(self, parts: Parts) -> tuple[str | None, list[_Word]]:
        """Return a path's split, and the names in it that could be classes."""
        split = None
        words = []
        for depth, part in enumerate(parts):
            parent = parts[:depth]
            if split is None and part in self._splits[parent]:
                split, rest = self._splits[parent][part]
                if rest:
                    words.append(_Word(rest, depth))
            elif not self._is_container(part, parent):
                words.append(_Word(part, depth, split is None and self._is_beside_splits(part, parent)))
        return split, words

    def _is_container(self, name: str, parent: Parts) -> bool:
        is_alone = len(self._children[parent]) == 1
        # An archive often unpacks into a folder of its own name, as in seg_train/seg_train/forest.
        if parent and name == parent[-1] and (is_alone or (*parent, name) in self._children):
            return True
        return bool(_CONTAINERS.fullmatch(name) or (is_alone and _LONE_CONTAINERS.fullmatch(name)))

    def _is_beside_splits(self, name: str, parent: Parts) -> bool:
        """Say whether a folder stands beside splits, and is not one of the classes that are in them."""
        splits = self._splits[parent]
        inside = {child for split in splits for child in self._children.get((*parent, split), ())}
        has_two = len({split for split, _ in splits.values()}) > 1
        shares_classes = not inside.isdisjoint(self._children.get((*parent, name), ()))
        return (has_two or shares_classes) and name not in inside

    def _splits_among(self, parent: Parts) -> dict[str, tuple[str, str]]:
        """Return the split of each child that is one, and the class that its name holds too, or ""."""
        children = self._children[parent]
        plain = {child: split for child in children if (split := split_named(child))}
        if len(plain) == 1 and len(children) > 1:
            # A folder of pictures named "train" beside "bus" and "car" is a class.
            plain = {child: split for child, split in plain.items() if (*parent, child) in self._children}
        if "train" in plain.values():
            others = {child: _HELD_OUT.get(re.sub(r"[ _-]", "", child.lower())) for child in children}
            plain |= {child: split for child, split in others.items() if split}
        splits = {child: (split, "") for child, split in plain.items()}

        # "SHORE_train" is a split beside "SHORE_val", but "freight_train" beside "night_train" is a class.
        families: dict[str, dict[str, str]] = defaultdict(dict)
        for child in children - plain.keys():
            if found := split_and_rest(child):
                split, rest = found
                families[rest][child] = split
        complete = {rest: family for rest, family in families.items() if len(set(family.values())) > 1}
        for rest, family in complete.items():
            name = rest if len(complete) > 1 else ""  # As in trainA, trainB, testA and testB.
            splits |= {child: (split, name) for child, split in family.items()}

        # So is "01_train" beside "02_test", where such folders are the most, and each is another split.
        loose = {child: split for family in families.values() for child, split in family.items()}
        kinds = [*plain.values(), *loose.values()]
        if not complete and "train" in kinds and len(set(kinds)) == len(kinds) > max(len(children) / 2, 1):
            splits |= {child: (split, "") for child, split in loose.items()}
        return splits


def _drop_shared_start(paths: list[list[_Word]]) -> None:
    """Remove the first names while all paths share them, as an archive often unpacks into one more folder."""
    named = [words for words in paths if words]
    while named and all(len(words) > 1 and words[0].text == named[0][0].text for words in named):
        for words in named:
            del words[0]


def _folder(parts: Parts, split: str | None, words: list[_Word], not_classes: Sequence[str]) -> Folder:
    patterns = [folded(pattern).replace("\\", "/").strip("/") for pattern in not_classes]

    def is_excluded(word: _Word) -> bool:
        texts = (folded(word.text), folded("/".join(parts[: word.depth + 1])))
        return any(text == pattern or fnmatchcase(text, pattern) for text in texts for pattern in patterns)

    excluded = next((word.text for word in words if is_excluded(word)), None)
    names = [word for word in words if not is_excluded(word)]
    if len(names) > 1 and names[0].is_beside_splits:
        del names[0]  # It is one more part of the dataset, with class folders of its own.
    if not names:
        return Folder(split, None, excluded=excluded)
    first, *rest = names
    containers = [depth for depth, part in enumerate(parts) if _CONTAINERS.fullmatch(part)]
    return Folder(
        split,
        composed(first.text),
        is_structure=bool(containers) and (split is not None or first.depth < max(containers)),
        is_contained=bool(containers),
        excluded=excluded,
        below=composed(rest[0].text) if rest else None,
        is_aside=first.is_beside_splits or _UNSORTED.fullmatch(first.text) is not None,
    )
