"""The layouts of a whole dataset: where each puts the pictures, which labels it holds, and its files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.class_folders import with_one_spelling, without_structure
from tileviz.engine.io.datasets.folders import STORAGE, read_folders
from tileviz.engine.io.names import file_stem
from tileviz.engine.io.writers.files import COMMON_SUFFIXES, Files
from tileviz.engine.io.writers.objects import lists_every_object
from tileviz.engine.io.writers.original import Original
from tileviz.engine.io.writers.own_labels import FORMATS, left_out
from tileviz.engine.io.writers.pictures import TIFF_SUFFIXES
from tileviz.engine.io.writers.placing import Placing, safe_names
from tileviz.engine.io.writers.table import TABLE_NAME, table_files
from tileviz.engine.io.writers.yolo import placed_yolo_files
from tileviz.engine.wording import counted, listed

#: What a table lacks, beyond what VOC does, since both hold plain boxes.
_PLAIN_BOXES = FORMATS["voc"]._replace(holds_picture_labels=True, holds_flags=(), holds_slices=True)


class Layout(ABC):
    """A way to lay out a dataset. One that `needs_split` calls a picture without any a training picture."""

    name: str
    title: str
    needs_split = True

    def check(self, dataset: Dataset) -> None:  # noqa: B027
        """Raise `UserError` if this layout cannot hold the dataset's labels."""

    def obstacle(self, sample: Sample, dataset: Dataset) -> str | None:
        """Return why a sample has to be left out, if it has."""
        return None

    @abstractmethod
    def losses(self, samples: Sequence[Sample]) -> list[str]:
        """Return the kinds of label that these samples have, and that the layout cannot hold."""

    def loss_note(self, samples: Sequence[Sample]) -> str:
        """Return a sentence on the `losses`, if there are any."""
        lost = self.losses(samples)
        return f"This format cannot hold {listed(lost, len(lost), 'or')}." if lost else ""

    @abstractmethod
    def placing(self, dataset: Dataset) -> Placing:
        """Return how the dataset's pictures are placed."""

    @abstractmethod
    def label_files(self, placed: Dataset, original: Original) -> Files:
        """Return the other files of a dataset whose pictures have been placed."""

    def notes(self, placed: Dataset) -> list[str]:
        """Return what else a user of the export has to know."""
        return []


def _split_folder(sample: Sample) -> str:
    return file_stem(sample.split or "train")


class ClassFolders(Layout):
    """SPLIT/CLASS/FILE, as torchvision and Keras read it. Pictures of no class lie beside the classes."""

    name = "folders"
    title = "Class folders"

    def check(self, dataset: Dataset) -> None:
        if several := [sample.name for sample in dataset.samples if len(sample.labels) > 1]:
            raise UserError(
                f"Class folders give a picture one label, but there are several on "
                f"{counted(len(several), dataset.noun)}, such as {several[0]}. Export as CSV instead."
            )
        if any(sample.events for sample in dataset.samples):
            raise UserError("Class folders cannot hold a recording's events. Export as CSV instead.")
        if dataset.counts["boxes"] and not dataset.counts["pictures"]:
            raise UserError(
                f"Class folders need labels of whole pictures, but this dataset has only "
                f"{dataset.places_noun}. Export as COCO, YOLO, VOC or label images instead."
            )

    def losses(self, samples: Sequence[Sample]) -> list[str]:
        return ["boxes", "outlines", "paint"] if any(sample.has_places for sample in samples) else []

    def placing(self, dataset: Dataset) -> Placing:
        folders = safe_names(dataset.counts["pictures"])

        def home(sample: Sample) -> str:
            return "/".join([_split_folder(sample), *(folders[label] for label in sample.labels)])

        return Placing(home, holds_stacks=True)

    def label_files(self, placed: Dataset, original: Original) -> Files:
        """Return a table, if the folders alone would lose a group or a column, or be read as other labels."""
        has_groups = any(sample.group for sample in placed.samples)
        if has_groups or original.headings or not _folders_say_all(placed.samples):
            return table_files(placed.samples, original, with_places=False)
        return {}

    def notes(self, placed: Dataset) -> list[str]:
        folders = safe_names(placed.counts["pictures"])
        renamed = [f"“{label}” is “{folder}”" for label, folder in folders.items() if label != folder]
        notes = [f"As a folder, {listed(renamed)}. {TABLE_NAME} has the true names."] if renamed else []
        loose = sum(not sample.labels for sample in placed.samples)
        if folders and loose:
            notes.append(f"With no class, and so in no class's folder: {counted(loose, placed.noun)}.")
        return notes


def _folders_say_all(samples: Sequence[Sample]) -> bool:
    """Say whether opening these samples' folders would give each its own label and split."""
    stated = {sample.id.rpartition("/")[0]: (sample.split, *sample.labels) for sample in samples}
    folders, _ = without_structure(read_folders(stated), [])
    read = {
        path: (folder.split, *filter(None, [folder.name]))
        for path, folder in with_one_spelling(folders).items()
    }
    return read == stated and not any(STORAGE.fullmatch(folder.name or "") for folder in folders.values())


class Table(Layout):
    """The pictures in one folder, and a table of their labels, boxes, events, splits and groups."""

    name = "csv"
    title = "CSV"
    needs_split = False

    def obstacle(self, sample: Sample, dataset: Dataset) -> str | None:
        return None if sample.labels or sample.events or lists_every_object(sample, dataset) else _ONLY_PAINT

    def losses(self, samples: Sequence[Sample]) -> list[str]:
        return left_out(_PLAIN_BOXES, [sample for sample in samples if sample.frames is None])

    def placing(self, dataset: Dataset) -> Placing:
        return Placing(lambda _: "images", holds_stacks=True)

    def label_files(self, placed: Dataset, original: Original) -> Files:
        return table_files(placed.samples, original)


_ONLY_PAINT = "its objects are not all marked, so the rest would pass for background"


class Annotated(Layout):
    """The pictures in the folder `home`, with their labels in one of the `FORMATS`."""

    def __init__(self, name: str, home: str, needs_split: bool = False) -> None:
        self._format = FORMATS[name]._replace(holds_slices=True)  # Each slice gets a file of its own.
        self._home = home
        self.name = name
        self.title = self._format.title
        self.needs_split = needs_split

    def check(self, dataset: Dataset) -> None:
        if all(sample.frames for sample in dataset.samples):
            raise UserError(f"The format {self.title} cannot hold videos. Export as CSV instead.")
        if any(self._format.finds_labels(sample, dataset) for sample in dataset.samples):
            return
        if dataset.counts["boxes"]:
            raise UserError(
                f"The format {self.title} needs whole objects, but this dataset has only strokes of paint. "
                "Accept some results first, or export as label images."
            )
        raise UserError(
            f"The format {self.title} needs boxes or outlines, but this dataset has none. "
            "Export as class folders or CSV instead."
        )

    def obstacle(self, sample: Sample, dataset: Dataset) -> str | None:
        if self._format.takes(sample, dataset):
            return None
        if sample.frames:
            return "this format cannot hold videos"
        return "it has no label with a place" if self._format.holds_strokes else _ONLY_PAINT

    def losses(self, samples: Sequence[Sample]) -> list[str]:
        has_groups = any(sample.group for sample in samples)
        return left_out(self._format, samples) + (["groups"] if has_groups else [])

    def placing(self, dataset: Dataset) -> Placing:
        return Placing(lambda _: self._home)

    def label_files(self, placed: Dataset, original: Original) -> Files:
        if self.name == "coco":  # Its tools are given the folder of the pictures, and join each name to it.
            placed = replace(placed, samples=tuple(replace(s, id=s.path.name) for s in placed.samples))
        return self._format.files(placed, placed.samples, placed.root, original)

    def notes(self, placed: Dataset) -> list[str]:
        if not placed.counts["boxes"]:
            return ["There are no objects, so the labels are in a field that COCO's own tools pass over."]
        if self.name == "voc" and any(sample.path.suffix != ".jpg" for sample in placed.samples):
            return ["Not every picture is a .jpg, so a tool has to take their names from the annotations."]
        return []


class Yolo(Annotated):
    """images/SPLIT beside labels/SPLIT, as Ultralytics reads it."""

    def __init__(self) -> None:
        super().__init__("yolo", "images", needs_split=True)

    def placing(self, dataset: Dataset) -> Placing:
        return Placing(lambda sample: f"images/{_split_folder(sample)}", cannot_read=_is_uncommon)

    def label_files(self, placed: Dataset, original: Original) -> Files:
        return placed_yolo_files(placed, original)


def _is_uncommon(sample: Sample) -> bool:
    ending = sample.path.suffix.lower()
    is_plain_tiff = ending in TIFF_SUFFIXES and not sample.channels
    return bool(sample.channel_files) or not (ending in COMMON_SUFFIXES or is_plain_tiff)


LAYOUTS: dict[str, Layout] = {
    layout.name: layout
    for layout in (
        ClassFolders(),
        Table(),
        Annotated("coco", "images"),
        Yolo(),
        Annotated("voc", "JPEGImages", needs_split=True),
        Annotated("labels", "images"),
    )
}
