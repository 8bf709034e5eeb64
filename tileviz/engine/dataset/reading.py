"""How a dataset's files were understood, and what a user can state to have them understood otherwise."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from tileviz.engine.errors import check_choice
from tileviz.engine.wording import counted, listed

#: The name of a field of `Corrections`.
CorrectionName = Literal[
    "label_images",
    "not_label_images",
    "label_values",
    "label_column",
    "not_classes",
    "class_folders",
    "classes_from_names",
]
#: What the values of label images can be.
ValueKind = Literal["classes", "objects", "strokes", "mask"]
VALUE_KINDS: tuple[ValueKind, ...] = get_args(ValueKind)
#: The corrections that list folders or patterns.
_LISTS = ("label_images", "not_label_images", "not_classes")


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
    label_values : {"classes", "objects", "strokes", "mask"} or None
        What the values of label images are: a class each; the numbers of objects of one class; classes
        painted in strokes, with 0 for unpainted; or black and white, perhaps with soft edges.
        None leaves that to be inferred.
    """

    label_images: tuple[str, ...] = ()
    not_label_images: tuple[str, ...] = ()
    label_column: str | None = None
    not_classes: tuple[str, ...] = ()
    class_folders: bool = False
    classes_from_names: bool | None = None
    label_values: ValueKind | None = None

    def __post_init__(self) -> None:
        if self.label_values is not None:
            check_choice("kind of label values", self.label_values, VALUE_KINDS)

    @classmethod
    def stated(cls, values: Mapping[str, Any]) -> "Corrections":
        """Return the corrections with these fields. None leaves one out, and a text is a list of one."""
        given = {}
        for name, value in values.items():
            check_choice("correction", name, [field.name for field in fields(cls)])
            if value is None:
                continue
            if name in _LISTS:
                entries = value if isinstance(value, list | tuple | set) else [value]
                value = tuple(map(str, entries))
            given[name] = value
        return cls(**given)

    def choosing(self, offer: "Offer", chosen: tuple[str, ...]) -> "Corrections":
        """Return these corrections, changed so that `chosen` takes the place of an offer's own `chosen`."""
        added = [choice for choice in chosen if choice not in offer.chosen]
        removed = [choice for choice in offer.chosen if choice not in chosen]

        def changed(entries: tuple[str, ...], gained: list[str], lost: list[str]) -> tuple[str, ...]:
            return tuple(entry for entry in dict.fromkeys([*entries, *gained]) if entry not in lost)

        match offer.correction:
            case "label_column":
                return replace(self, label_column=chosen[0] if chosen else None)
            case "label_values":
                return replace(
                    self, label_values=next((kind for kind in VALUE_KINDS if kind in chosen), None)
                )
            case "class_folders":
                return replace(self, class_folders=bool(chosen))
            case "classes_from_names":
                return replace(self, classes_from_names=bool(chosen))
            case "not_classes":
                # The folders are spelt out, since a pattern cannot give up just one of them.
                return replace(self, not_classes=chosen)
            case "not_label_images":
                return replace(self, not_label_images=changed(self.not_label_images, added, removed))
        return replace(
            self,
            label_images=changed(self.label_images, added, removed),
            not_label_images=changed(self.not_label_images, removed, added),
        )


NO_CORRECTIONS = Corrections()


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

    def sentences(self, most: int = 6) -> list[str]:
        """Return the summary as a few plain sentences, with the doubts last. Lists name `most` things."""
        said = [self.source_of_labels(most)]
        if self.classes:
            number = counted(len(self.classes), "class", "classes")
            said.append(f"Found {number}: {listed(self.classes, most)}.")
        if self.splits:
            sizes = [f"{name} ({count:,})" for name, count in self.splits]
            said.append(f"Split into {listed(sizes)}.")
        if unused := self.left_unused(most):
            said.append(unused)
        return [*said, *self.doubts]

    def left_unused(self, most: int = 6) -> str | None:
        """Return a sentence that names the first `most` of the unused files, if there are any."""
        return f"Left unused: {listed(self.unused, most)}." if self.unused else None

    def source_of_labels(self, most: int = 6) -> str:
        """Return a sentence that names the layout and the files that gave the labels."""
        if not self.layout:
            return "Found no labels."
        if not self.label_files:
            return f"Read as {self.layout}."
        return f"Read as {self.layout}, with labels from {listed(self.label_files, most)}."
