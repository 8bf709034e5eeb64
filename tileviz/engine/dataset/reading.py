"""How a dataset's files were understood, and what a user can state to have them understood otherwise."""

from dataclasses import dataclass
from typing import Literal

from tileviz.engine.wording import counted, listed


@dataclass(frozen=True)
class Corrections:
    """What a user states about a dataset's files. It overrules whatever would be inferred.

    Attributes
    ----------
    label_images, not_label_images : tuple of str
        Files that are label images, and files that are ordinary pictures. Each entry is a folder's name,
        a path below the dataset's folder, or a pattern such as ``*_mask.png``.
    label_column : str or None
        The heading of the column that holds a table's labels.
    not_classes : tuple of str
        The names or paths of folders that say nothing of a picture's class. ``*`` stands for all.
    class_folders : bool
        Folders are classes, even where annotations label the pictures or the folders look like storage.
    classes_from_names : bool or None
        Whether the word that a file's name starts with is its class. None leaves that to be inferred.
    """

    label_images: tuple[str, ...] = ()
    not_label_images: tuple[str, ...] = ()
    label_column: str | None = None
    not_classes: tuple[str, ...] = ()
    class_folders: bool = False
    classes_from_names: bool | None = None


NO_CORRECTIONS = Corrections()

#: The name of a field of `Corrections`.
CorrectionName = Literal[
    "label_images", "not_label_images", "label_column", "not_classes", "class_folders", "classes_from_names"
]


@dataclass(frozen=True)
class Offer:
    """A correction that would change how this dataset is read.

    `choices` are the values that it can take, and `chosen` those that are in effect. For a correction
    that is only on or off, `choices` are the classes that it gives, and `chosen` is the same if it is on.
    """

    correction: CorrectionName
    choices: tuple[str, ...]
    chosen: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """A summary of how a dataset was read, as it stood when it was opened.

    Attributes
    ----------
    layout : str
        What gave the labels, such as "COCO annotations and class folders". It is empty if nothing did.
    label_files : tuple of str
        The files that gave the labels. Many of one kind in one folder are one entry.
    splits : tuple of (str, int)
        Each split's name and its number of samples.
    unused : tuple of str
        The files that were left unused, grouped like `label_files`.
    doubts : tuple of str
        A sentence for each choice that was made between plausible readings.
    opened, annotations : str
        What was opened, and the annotations that were named if any, relative to the dataset's folder.
        With new `Corrections`, they are all that it takes to read the data again.
    """

    layout: str = ""
    label_files: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    splits: tuple[tuple[str, int], ...] = ()
    unused: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    offers: tuple[Offer, ...] = ()
    opened: str = "."
    annotations: str | None = None

    def sentences(self) -> list[str]:
        """Return the summary as a few plain sentences, with the doubts last."""
        said = [self._source_of_labels()]
        if self.classes:
            said.append(f"Found {counted(len(self.classes), 'class', 'classes')}: {listed(self.classes)}.")
        if self.splits:
            sizes = [f"{name} ({count:,})" for name, count in self.splits]
            said.append(f"Split into {listed(sizes)}.")
        if self.unused:
            said.append(f"Left unused: {listed(self.unused)}.")
        return [*said, *self.doubts]

    def _source_of_labels(self) -> str:
        if not self.layout:
            return "Found no labels."
        if not self.label_files:
            return f"Read as {self.layout}."
        return f"Read as {self.layout}, with labels from {listed(self.label_files)}."
