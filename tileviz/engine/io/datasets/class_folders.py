"""Check the classes that folders give against one another, and say where another reading is plausible."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from tileviz.engine.io.datasets.folders import STORAGE, Folder
from tileviz.engine.io.media import VIDEO_SUFFIXES, suffix
from tileviz.engine.io.names import media_stem
from tileviz.engine.wording import counted, listed

#: Folders that hold another view of the same scenes.
_VIEWS = re.compile(
    r"rgb|colou?r|gr[ae]y(scale)?|depth|disparity|n?ir|infrared|thermal|originals?|resized|segmented|inputs?",
    re.IGNORECASE,
)

#: The folders of a dataset, by their paths.
Folders = dict[str, Folder]


def class_names(folders: Iterable[Folder]) -> tuple[str, ...]:
    return tuple(sorted({folder.name for folder in folders if folder.name}, key=str.casefold))


def without_structure(folders: Folders, doubts: list[str]) -> tuple[Folders, tuple[str, ...]]:
    """Return the folders with no class where one is only structure, and the names that were so taken.

    Storage gives way to the folders below it. Other such folders are marked `is_aside`.
    """
    dropped: tuple[str, ...] = ()
    named = [folder for folder in folders.values() if folder.name]
    if named and all(folder.below and STORAGE.fullmatch(folder.name or "") for folder in named):
        dropped = class_names(named)
        doubts.append(f"The folders {listed(dropped)} were taken for storage, and those in them for classes.")
        folders = {path: folder._replace(name=folder.below, below=None) for path, folder in folders.items()}

    placeholders = _placeholders(folders.values())
    aside = {path: folder for path, folder in folders.items() if folder.is_aside or folder in placeholders}
    if aside and class_names(folder for path, folder in folders.items() if path not in aside):
        names = class_names(aside.values())
        doubts.append(f"The pictures in {listed(names)} were taken to have no known class.")
        unknown = {path: folder._replace(name=None, is_aside=True) for path, folder in aside.items()}
        return folders | unknown, (*dropped, *names)
    return folders, dropped


def _names_by_split(folders: Iterable[Folder]) -> dict[str | None, set[str]]:
    names = defaultdict(set)
    for folder in folders:
        if folder.name:
            names[folder.split].add(folder.name)
    return names


def _placeholders(folders: Iterable[Folder]) -> set[Folder]:
    """Return the folders such as test/unknown, which hold a whole split and are none of train's classes."""
    folders = list(folders)
    names = _names_by_split(folders)
    trained = {name.casefold() for name in names["train"]}
    return {
        folder
        for folder in folders
        if folder.name and folder.split and len(trained) > 1 and not STORAGE.fullmatch(folder.name)
        if len(names[folder.split]) == 1 and folder.name.casefold() not in trained
    }


def with_one_spelling(folders: Folders) -> Folders:
    """Return the folders with one name for a class whose letter case differs from split to split."""
    by_split = _names_by_split(folders.values())
    spellings: dict[str, str] = {}
    for split in sorted(by_split, key=lambda split: (split != "train", split or "")):
        uses = Counter(name.casefold() for name in by_split[split])
        if max(uses.values()) > 1:
            return folders  # Side by side, "A" and "a" are two classes.
        spellings = {name.casefold(): name for name in by_split[split]} | spellings
    return {
        path: folder._replace(name=spellings[folder.name.casefold()]) if folder.name else folder
        for path, folder in folders.items()
    }


def doubts_of_classes(own: dict[str, Folder]) -> list[str]:
    """Return a sentence for each sign that folders are not the classes. `own` has each picture's folder."""
    folders = set(own.values())
    names = class_names(folders)
    doubts = []

    inner = defaultdict(set)
    for folder in folders:
        if folder.below:
            inner[folder.name].add(folder.below)
    shared = set.intersection(*inner.values()) if len(inner) == len(names) > 1 else set()
    if len(shared) > 1:
        doubts.append(
            f"The folders {listed(names)} were taken for classes, "
            f"but each holds {listed(sorted(shared))}, which may be the classes."
        )
    elif len(names) > 1 and any(map(_VIEWS.fullmatch, names)) and _have_the_same_files(own):
        doubts.append(f"The folders {listed(names)} were taken for classes, but may show the same scenes.")

    by_split = _names_by_split(folders)
    for split in ("val", "test"):
        unseen = sorted(by_split[split] - by_split["train"])
        if unseen and by_split["train"] - by_split[split]:
            doubts.append(f"The split {split} has class folders that train lacks: {listed(unseen)}.")

    loose = [
        picture
        for picture, folder in own.items()
        if not (folder.name or folder.excluded or folder.is_aside) and folder.split in (None, "train")
        if suffix(picture) not in VIDEO_SUFFIXES
    ]
    if loose:
        doubts.append(
            f"Taken for background, since no class folder holds them: {counted(len(loose), 'picture')}, "
            f"such as {loose[0]}."
        )
    return doubts


def _have_the_same_files(own: dict[str, Folder]) -> bool:
    stems = defaultdict(set)
    for picture, folder in own.items():
        if folder.name:
            stems[folder.name].add(media_stem(picture.rpartition("/")[2]))
    return len(set(map(frozenset, stems.values()))) < len(stems)
