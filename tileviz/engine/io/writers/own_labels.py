"""Write a dataset's own labels into a folder, as COCO, YOLO, VOC or label images."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import UNLISTED, Dataset, Flag, Sample
from tileviz.engine.io.annotations import coco, voc
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.media import walk
from tileviz.engine.io.storage import write_text
from tileviz.engine.io.writers.coco import coco_files
from tileviz.engine.io.writers.contents import Contents, contents_name, read_contents
from tileviz.engine.io.writers.files import STAGE, Files
from tileviz.engine.io.writers.label_images import label_image_files
from tileviz.engine.io.writers.numbering import source_notes
from tileviz.engine.io.writers.objects import lists_every_object
from tileviz.engine.io.writers.original import NOTHING, Original, read_original
from tileviz.engine.io.writers.voc import voc_files
from tileviz.engine.io.writers.yolo import CONFIG_NAME, yolo_files
from tileviz.engine.progress import Progress


class Format(NamedTuple):
    """A format makes its `files` from a dataset and some of its samples, for a folder, after an original."""

    name: str
    title: str
    files: Callable[[Dataset, Sequence[Sample], Path, Original], Files]
    holds_picture_labels: bool = False
    holds_shapes: bool = True
    holds_strokes: bool = False
    holds_flags: tuple[Flag, ...] = ()
    holds_slices: bool = False

    def takes(self, sample: Sample, dataset: Dataset) -> bool:
        """Say whether a sample can be written without passing for background where it may not be."""
        if sample.frames is not None or (sample.slice and not self.holds_slices):
            return False
        if self.holds_strokes:
            return sample.has_places
        has_picture_labels = self.holds_picture_labels and bool(sample.labels)
        return sample.split != UNLISTED and (has_picture_labels or lists_every_object(sample, dataset))

    def taken(self, dataset: Dataset, samples: Sequence[Sample]) -> list[Sample]:
        return [sample for sample in samples if self.takes(sample, dataset)]

    def finds_labels(self, sample: Sample, dataset: Dataset) -> bool:
        """Say whether a sample has any label that this format holds."""
        has_its_own_kind = sample.labels if self.holds_picture_labels else self.holds_strokes and sample.paint
        return bool(sample.is_annotated or has_its_own_kind) and self.takes(sample, dataset)


FORMATS = {
    kind.name: kind
    for kind in (
        Format("coco", "COCO", coco_files, holds_picture_labels=True, holds_flags=coco.FLAGS),
        Format("yolo", "YOLO", yolo_files, holds_slices=True),
        Format("voc", "PASCAL VOC", voc_files, holds_shapes=False, holds_flags=voc.FLAGS),
        Format("labels", "Label images", label_image_files, holds_strokes=True, holds_slices=True),
    )
}


def label_files(
    kind: Format, dataset: Dataset, samples: Sequence[Sample], folder: Path, original: Original = NOTHING
) -> Files:
    taken = kind.taken(dataset, samples)
    return kind.files(dataset, taken, folder, original) if taken else {}


def earlier_files(kind: Format, folder: Path) -> list[str]:
    """Return the files that a folder still has of an earlier export in this format."""
    listed = set(read_contents(folder, kind.name).files)
    return [name for name in walk(folder, []) if name in listed] if listed else []


def write_labels(
    kind: Format, dataset: Dataset, samples: Sequence[Sample], folder: Path, progress: Progress
) -> list[str]:
    """Write the export whole or not at all, in the place of the folder's earlier one in this format.

    Raise `UserError` first if that would replace an input, or a file that tileviz did not write.
    Return sentences on what it does not keep of the source's files.
    """
    original = read_original(dataset, progress)
    files = label_files(kind, dataset, samples, folder, original)
    if not files:
        return []
    # Those would have other numbers for the classes, or put one picture in two splits.
    outdated = [name for name in earlier_files(kind, folder) if name not in files]
    is_within = dataset.root.resolve() in folder.resolve().parents
    contents = Contents(list(files), relative_path(dataset.root, folder) if is_within else None)
    destination = ExportFolder(folder, input_files(dataset))
    with destination.writing([*files, *outdated, contents_name(kind.name)], last=[CONFIG_NAME]) as draft:
        for name, write in progress.track(STAGE, list(files.items())):
            write(draft / name, progress)
        write_text(draft / contents_name(kind.name), contents.text())
        for name in outdated:
            destination.remove(name)
    return source_notes(kind.name, dataset, original)


def _has_unknown_areas(sample: Sample) -> bool:
    known = [sum(region.pixels for region in image.regions) for image in sample.label_images]
    return bool(sample.unknown) or any(pixels < sample.width * sample.height for pixels in known)


def _loses_shapes(kind: Format, sample: Sample) -> bool:
    if not kind.holds_shapes:
        return bool(sample.label_images) or any(box.shape for box in sample.boxes)
    # A list of objects takes a class's boxes, and then not its pixels in a label image.
    in_plain_boxes = {box.label for box in sample.boxes if box.shape is None}
    return not kind.holds_strokes and any(in_plain_boxes & {*image.classes} for image in sample.label_images)


def left_out(kind: Format, samples: Sequence[Sample]) -> list[str]:
    """Return the kinds of label that these samples have, and that a format cannot hold."""
    stills = [sample for sample in samples if sample.frames is None]
    flags = {flag for sample in stills for box in sample.boxes for flag in box.flags} - {*kind.holds_flags}
    lost = {
        "the labels of videos": any(sample.frames and sample.all_classes for sample in samples),
        "the labels of stacks": not kind.holds_slices and any(s.slice and s.all_classes for s in stills),
        "strokes": not kind.holds_strokes and any(sample.paint for sample in stills),
        "unknown areas": not kind.holds_strokes and any(map(_has_unknown_areas, stills)),
        "labels of whole pictures": not kind.holds_picture_labels and any(s.labels for s in stills),
        "the shapes within boxes": any(_loses_shapes(kind, sample) for sample in stills),
        "which objects are crowds": "crowd" in flags,
        "which objects are difficult": "difficult" in flags,
        "which objects are truncated": "truncated" in flags,
    }
    return [what for what, is_lost in lost.items() if is_lost]
