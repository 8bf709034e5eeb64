"""The list of what an export changed, picture by picture, against the dataset's own files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Dataset, Origin, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.writers.coco import image_ids
from tileviz.engine.io.writers.original import Original
from tileviz.engine.io.writers.placing import Placed
from tileviz.engine.progress import Progress

#: Readers of annotations pass over a file of this name.
CHANGES_NAME = "CHANGELOG.txt"


class Change(NamedTuple):
    """What happened to a `picture` of the source. `file` is its path in the export, unless it is left out."""

    picture: str
    file: str | None
    what: str

    @property
    def line(self) -> str:
        names = self.picture if self.file is None else f"{self.picture} -> {self.file}"
        return " ".join(f"{names}: {self.what}".splitlines())


def as_in_its_files(dataset: Dataset, progress: Progress) -> Dataset | None:
    """Read a dataset's folder again, without the user's edits. Return None if that cannot be done."""
    files = [dataset.root / name for name in dataset.reading.label_files] if dataset.reading else []
    named = files[0] if len(files) == 1 and files[0].is_file() else None
    try:
        again = open_dataset(dataset.root, named, progress, dataset.corrections)
    except UserError:
        return None
    if dataset.reading and again.reading and dataset.reading.label_files != again.reading.label_files:
        return None
    return again


def new_image_ids(samples: Sequence[Sample], original: Original) -> dict[Path, str]:
    """Return words for each picture that cannot keep its id in COCO."""
    ids = image_ids(samples, original)
    return {
        path: f"image id {old} became {ids[path]}"
        for path, old in original.image_ids.items()
        if ids[path] != old
    }


def changes_of(
    placed: Sequence[Placed], originals: Mapping[Origin, Sample] | None, new_ids: Mapping[Path, str]
) -> list[Change]:
    """Return a change for each picture that has any. `originals` are the samples before the user's edits."""
    changes = []
    for old, new, _, of_pixels in placed:
        original = old if originals is None else originals.get(old.origin)
        found = list(_differences(original, new)) if original else ["added"]
        if of_pixels:
            found.append(of_pixels)
        if new.path.name != old.path.name:
            found.append("renamed")
        if new.path in new_ids:
            found.append(new_ids[new.path])
        if found:
            changes.append(Change(old.name, new.name, "; ".join(found)))
    return changes


def _differences(old: Sample, new: Sample) -> Iterator[str]:
    if set(old.labels) != set(new.labels):
        yield f"label {_quoted(old.labels)} became {_quoted(new.labels)}"
    if _places(old) != _places(new):
        yield "boxes, outlines or paint edited"
    if set(old.events) != set(new.events):
        yield "events edited"
    if (old.split or "train") != (new.split or "train"):
        yield f"moved from {old.split} to {new.split}" if old.split else f"put in {new.split}"


def _places(sample: Sample) -> object:
    boxes = sorted((box.label, [round(edge, 1) for edge in box.xyxy]) for box in sample.boxes)
    return boxes, [image.classes for image in sample.label_images], sample.is_taught


def _quoted(labels: Sequence[str]) -> str:
    return " + ".join(f"“{label}”" for label in labels) or "none"
