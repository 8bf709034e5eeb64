"""Decide whether pictures take their classes from the names of their folders, or from their own names."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tileviz.engine.dataset.classes import MAX_CLASSES
from tileviz.engine.dataset.reading import Corrections, Offer
from tileviz.engine.io.datasets.class_folders import (
    class_names,
    doubts_of_classes,
    with_one_spelling,
    without_structure,
)
from tileviz.engine.io.datasets.folders import STORAGE, Folder, read_folders
from tileviz.engine.io.datasets.joining import Joined
from tileviz.engine.io.names import composed, media_stem
from tileviz.engine.wording import listed

#: The words before the first number in a file's name, as in cat.0.jpg or Great_Dane_12.jpg.
_LEADING_WORDS = re.compile(r"([^\W\d_][^\d.]*?)[ ._(-]*(\d|\.|$)")
#: The one form of name that is taken for a class unasked.
_WORD_DOT_NUMBER = re.compile(r"[^\W\d_][^\d.]*\.\d+")
#: How cameras and programs start the names of their files.
_DEVICE_WORDS = re.compile(
    r"img|image|dsc[fn]?|pxl|dji|gopr|vid|video|frame|photo|pic|picture|scan|screen ?shot|train|val|test",
    re.IGNORECASE,
)


@dataclass
class PathLabels:
    """What the paths of a dataset's pictures say of them.

    Attributes
    ----------
    layout : str
        "class folders", "classes in file names", or "" if the paths give no classes.
    splits, classes : dict
        The split of each folder, and the class of each picture that has one.
    unknown : set of str
        Pictures that have no class but are not background, such as those in a folder that is not a class.
    describe_all : bool
        Pictures that the annotations omit are known well enough to be learned from.
    replace_labels : bool
        The classes take the place of the picture labels in the annotations.
    """

    splits: dict[str, str | None]
    layout: str = ""
    classes: dict[str, str] = field(default_factory=dict)
    unknown: set[str] = field(default_factory=set)
    describe_all: bool = False
    replace_labels: bool = False
    doubts: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)


def read_path_labels(root: Path, pictures: list[str], joined: Joined, corrections: Corrections) -> PathLabels:
    folder_of = {picture: picture.rpartition("/")[0] for picture in pictures}
    every_folder = read_folders(set(folder_of.values()), corrections.not_classes)
    result = PathLabels(splits={path: folder.split for path, folder in every_folder.items()})
    result.describe_all = not joined.matched

    # A few boxes saved beside their pictures, as labelling tools do, must not hide the other class folders.
    beside = all(records[0].source.parent == (root / name).parent for name, records in joined.matched.items())
    folders = every_folder
    if not (beside or joined.found.rest_is_background or corrections.class_folders):
        folders = read_folders({folder_of[picture] for picture in joined.matched}, corrections.not_classes)
    structure: tuple[str, ...] = ()
    if not joined.matched:
        checked, structure = without_structure(folders, [] if corrections.class_folders else result.doubts)
        folders = folders if corrections.class_folders else checked
    if structure:
        result.offers.append(
            Offer("class_folders", structure, structure if corrections.class_folders else ())
        )
    folders = with_one_spelling(folders)
    own = {picture: folders[path] for picture, path in folder_of.items() if path in folders}
    names = class_names(folders.values())

    if len(names) < 2 or corrections.classes_from_names:
        _read_file_names(result, pictures, joined, corrections)
    if not result.classes and names and _folders_are_classes(result, names, own, joined, corrections):
        result.layout = "class folders"
        result.classes = {picture: folder.name for picture, folder in own.items() if folder.name}
        result.unknown = {picture for picture, folder in own.items() if _is_unknown(folder)}
        if not (joined.matched or corrections.class_folders):
            result.doubts += doubts_of_classes(own)
        result.describe_all = beside or corrections.class_folders
        result.replace_labels = _labels_pictures(joined)
    excluded = tuple(sorted({folder.excluded for folder in folders.values() if folder.excluded}))
    in_use = names if result.layout == "class folders" else ()
    if in_use or excluded:
        result.offers.append(Offer("not_classes", (*in_use, *excluded), excluded))
    return result


def _is_unknown(folder: Folder) -> bool:
    """Say whether the pictures of a folder that gives no class may hold any. A held-out split stays whole."""
    is_set_aside = folder.is_aside and folder.split not in ("val", "test")
    return not folder.name and bool(folder.excluded or is_set_aside)


def _folders_are_classes(
    result: PathLabels,
    names: tuple[str, ...],
    own: dict[str, Folder],
    joined: Joined,
    corrections: Corrections,
) -> bool:
    """Say whether the folders with these `names` are classes, and add any doubt of that to `result`."""
    if corrections.class_folders:
        result.offers.append(Offer("class_folders", names, names))
        return True
    look_like_storage = all(map(STORAGE.fullmatch, names))
    if not joined.matched:
        if look_like_storage and all(folder.is_structure for folder in own.values() if folder.name):
            result.offers.append(Offer("class_folders", names))
            result.doubts.append(f"The folders {listed(names)} were taken for storage, and not for classes.")
            return False
        if look_like_storage:
            result.doubts.append(
                f"The folders {listed(names)} were taken for classes, but may be only storage."
            )
        return True
    split_names = {ending.rpartition("/")[2] for ending in joined.found.split_folders}
    if len(names) < 2 or split_names.issuperset(map(str.lower, names)):
        return False
    # Folders that are named like the annotations' own classes leave nothing in doubt.
    is_rival = not _class_names(joined) & {name.casefold() for name in names}
    if _labels_pictures(joined):
        if _are_numbers_of_folders(joined, own):
            return True
        are_classes = False
    else:
        folders = [folder for folder in set(own.values()) if folder.name]
        is_yolo = joined.found.format == "YOLO"
        are_structure = all(folder.is_structure or (is_yolo and folder.is_contained) for folder in folders)
        are_classes = not is_rival or not (are_structure or look_like_storage)
    if not are_classes:
        result.offers.append(Offer("class_folders", names))
    if is_rival and not are_classes:
        result.doubts.append(f"The folders {listed(names)} were taken for storage, and not for classes.")
    elif is_rival and not _recur_in_each_split(own):
        result.doubts.append(f"The folders {listed(names)} were taken for classes of whole pictures.")
    return are_classes


def _recur_in_each_split(own: dict[str, Folder]) -> bool:
    """Say whether there are several splits, and all have the same folders, as classes do."""
    folders = {(folder.split, folder.name) for folder in own.values() if folder.name}
    splits = {split for split, _ in folders}
    names = {name for _, name in folders}
    return len(splits) > 1 and len(folders) == len(splits) * len(names)


def _labels_pictures(joined: Joined) -> bool:
    """Say whether annotations label whole pictures, and not just a few of those that they give boxes."""
    groups = joined.matched.values()
    labelled = sum(any(record.labels or record.events for record in records) for records in groups)
    boxed = sum(any(record.boxes for record in records) for records in groups)
    return labelled > 0 and 2 * labelled >= boxed


def _class_names(joined: Joined) -> set[str]:
    names: set[str] = set()
    for record in joined.found.records:
        names.update(record.labels, [box.label for box in record.boxes])
    return {name.casefold() for name in names}


def _are_numbers_of_folders(joined: Joined, own: dict[str, Folder]) -> bool:
    """Say whether the labels are numbers, one for each folder, whose names then say the same thing better."""
    pairs = {
        (label, own[picture].name)
        for picture, records in joined.matched.items()
        for record in records
        for label in record.labels
    }
    labels = {label for label, _ in pairs}
    names = {name for _, name in pairs}
    return bool(pairs) and all(map(str.isdecimal, labels)) and len(pairs) == len(labels) == len(names)


def _read_file_names(
    result: PathLabels, pictures: list[str], joined: Joined, corrections: Corrections
) -> None:
    """Take classes from names such as cat.0.jpg if told to or if the form is plain, or else offer to."""
    wanted = corrections.classes_from_names
    if joined.matched and not wanted:
        return
    stems = {picture: media_stem(posixpath.basename(picture)) for picture in pictures}
    classes = {picture: word for picture, stem in stems.items() if (word := _leading_words(stem))}
    sizes = Counter(classes.values())
    names = tuple(sorted(sizes, key=str.casefold))
    names_repeat = 2 * len(names) <= len(classes)
    learned = [picture for picture in pictures if result.splits[posixpath.dirname(picture)] != "test"]
    is_plausible = 1 < len(names) <= MAX_CLASSES and names_repeat and 2 * len(classes) >= len(learned)
    if not is_plausible and not wanted:
        return
    if wanted is None:
        wanted = all(_WORD_DOT_NUMBER.fullmatch(stems[picture]) for picture in classes)
        verdict = "were taken for" if wanted else "could be"
        result.doubts.append(
            f"The words that the files' names start with {verdict} classes: {listed(names)}."
        )
    result.offers.append(Offer("classes_from_names", names, names if wanted else ()))
    if wanted and classes:
        result.layout = "classes in file names"
        result.classes = classes
        result.unknown = set(pictures) - classes.keys()
        result.describe_all = True
        result.replace_labels = True


def _leading_words(stem: str) -> str | None:
    match = _LEADING_WORDS.match(composed(stem))
    return match[1] if match and not _DEVICE_WORDS.fullmatch(match[1]) else None
