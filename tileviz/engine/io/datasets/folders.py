"""What the names of folders say: a picture's split and its class."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tileviz.engine.dataset.splits import split_and_rest, split_named
from tileviz.engine.io.names import composed, folded

#: Folders that hold pictures without saying anything about them.
_CONTAINERS = re.compile(r"(jpeg)?images?|imgs?|videos", re.IGNORECASE)
#: Folders that do so when no other is beside them. Beside "drawings", "photos" is a class.
_LONE_CONTAINERS = re.compile(r"data(set)?|pictures|photos|pics|frames|clips|img1|raw|files", re.IGNORECASE)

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
    """

    split: str | None
    name: str | None
    is_structure: bool = False
    is_contained: bool = False
    excluded: str | None = None


class _Word(NamedTuple):
    """A name in a path that could be a class, and how many folders are above it."""

    text: str
    depth: int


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
                words.append(_Word(part, depth))
        return split, words

    def _is_container(self, name: str, parent: Parts) -> bool:
        is_alone = len(self._children[parent]) == 1
        return bool(_CONTAINERS.fullmatch(name) or (is_alone and _LONE_CONTAINERS.fullmatch(name)))

    def _splits_among(self, parent: Parts) -> dict[str, tuple[str, str]]:
        """Return the split of each child that is one, and the class that its name holds too, or ""."""
        children = self._children[parent]
        plain = {child: split for child in children if (split := split_named(child))}
        if len(plain) == 1 and len(children) > 1:
            # A folder of pictures named "train" beside "bus" and "car" is a class.
            plain = {child: split for child, split in plain.items() if (*parent, child) in self._children}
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
    first = next((word for word in words if not is_excluded(word)), None)
    if first is None:
        return Folder(split, None, excluded=excluded)
    containers = [depth for depth, part in enumerate(parts) if _CONTAINERS.fullmatch(part)]
    is_structure = bool(containers) and (split is not None or first.depth < max(containers))
    return Folder(split, composed(first.text), is_structure, bool(containers), excluded)
