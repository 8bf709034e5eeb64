"""Write a dataset's own labels into a folder, as COCO, YOLO, VOC or label images.

Each format says which files it has, and how to write each of them. So the files can be listed beforehand.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import yaml

from tileviz.engine.dataset.model import UNLISTED, Dataset, Sample
from tileviz.engine.dataset.pieces import joined
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.io.label_images.writing import (
    NAMES_FILE,
    class_names_text,
    unknown_value,
    write_label_image,
)
from tileviz.engine.io.names import file_stem, folded, mirrored_stems
from tileviz.engine.io.storage import write_text
from tileviz.engine.io.writers.coco import writing_coco
from tileviz.engine.io.writers.objects import Object, objects_of, plain_number
from tileviz.engine.progress import Progress

_STAGE = "Exporting"
#: Each file's path within the folder, and what writes it.
Files = dict[str, Callable[[Path, Progress], None]]


class Format(NamedTuple):
    """A format makes its `files` from a dataset and some of its samples. It `takes` only some of those."""

    title: str
    files: Callable[[Dataset, Sequence[Sample]], Files]
    takes: Callable[[Sample], bool]
    holds_picture_labels: bool = False
    holds_shapes: bool = True
    holds_strokes: bool = False

    def finds_labels(self, sample: Sample) -> bool:
        """Say whether a sample has any label that this format holds."""
        has_its_own_kind = sample.labels if self.holds_picture_labels else self.holds_strokes and sample.paint
        return self.takes(sample) and bool(sample.is_annotated or has_its_own_kind)


def _text(make: Callable[..., str], *arguments: object) -> Callable[[Path, Progress], None]:
    return lambda path, _: write_text(path, make(*arguments))


def _lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _placed_classes(dataset: Dataset) -> list[str]:
    """Return the classes that have places. Their numbers are the same whichever samples are written."""
    return sorted(dataset.counts["boxes"], key=str.casefold)


def _by_split(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    """Group samples by their split's name as a file can have it. Those in no split are under ""."""
    groups = defaultdict(list)
    for sample in samples:
        groups[file_stem(sample.split) if sample.split else ""].append(sample)
    return groups


def _is_described(sample: Sample) -> bool:
    """Say whether a sample is a still that may be listed. With no objects, it then counts as background."""
    only_painted = sample.paint and not (sample.is_annotated or sample.labels)
    return sample.frames is None and sample.split != UNLISTED and not only_painted


def _coco_files(dataset: Dataset, samples: Sequence[Sample]) -> Files:
    def write(members: list[Sample], path: Path, progress: Progress) -> None:
        with writing_coco(path, dataset.classes, "Labels exported from tileviz") as writer:
            for sample in progress.track(_STAGE, members):
                writer.add(sample, objects_of(sample), sample.labels)

    return {
        f"annotations/instances{split and f'_{split}'}.json": partial(write, members)
        for split, members in _by_split(samples).items()
    }


def _yolo_files(dataset: Dataset, samples: Sequence[Sample]) -> Files:
    classes = _placed_classes(dataset)
    stems = mirrored_stems(dataset.samples)
    files = {_yolo_path(stems[sample.path]): _text(_yolo_rows, sample, classes) for sample in samples}
    config: dict[str, object] = {}
    for split, members in _by_split(samples).items():
        if split:
            config[split] = f"{split}.txt"
            files[f"{split}.txt"] = _text(_lines, [f"./{sample.id}" for sample in members])
    config["names"] = dict(enumerate(classes))
    return files | {"data.yaml": _text(lambda: yaml.safe_dump(config, allow_unicode=True, sort_keys=False))}


def _yolo_path(stem: str) -> str:
    """Return where YOLO looks for a picture's rows: in "labels" for "images", or else below "labels"."""
    above, images, below = f"/{stem}".rpartition("/images/")
    return f"{above}/labels/{below}.txt".lstrip("/") if images else f"labels/{stem}.txt"


def _yolo_rows(sample: Sample, classes: list[str]) -> str:
    rows = []
    for item in objects_of(sample):
        shares = _yolo_points(item) / (sample.width, sample.height)
        rows.append(" ".join([str(classes.index(item.label)), *(f"{share:.8f}" for share in shares.flat)]))
    return _lines(rows)


def _yolo_points(item: Object) -> np.ndarray:
    """Return the corners of one polygon, or else a box's centre and size."""
    if item.polygons:
        return joined(item.polygons)
    first, last = np.reshape(item.xyxy, (2, 2))
    return np.array([(first + last) / 2, last - first])


def _voc_files(dataset: Dataset, samples: Sequence[Sample]) -> Files:
    names = {sample.path: sample.id for sample in dataset.samples}
    stems = mirrored_stems(dataset.samples)
    if len({folded(path.stem) for path in names}) == len(names):  # VOC's tools expect no folders.
        names = {path: path.name for path in names}
        stems = {path: PurePosixPath(stem).name for path, stem in stems.items()}
    files = {
        f"Annotations/{stems[sample.path]}.xml": _text(_voc_text, sample, names[sample.path])
        for sample in samples
    }
    for split, members in _by_split(samples).items():
        if split:
            files[f"ImageSets/Main/{split}.txt"] = _text(_lines, [stems[sample.path] for sample in members])
    return files


def _voc_text(sample: Sample, name: str) -> str:
    def fill(parent: Element, **values: object) -> None:
        for tag, value in values.items():
            SubElement(parent, tag).text = str(value)

    root = Element("annotation")
    fill(root, folder=sample.path.parent.name, filename=name)
    fill(SubElement(root, "size"), width=sample.width, height=sample.height, depth=3)
    for item in objects_of(sample):
        element = SubElement(root, "object")
        is_difficult = item.label in sample.difficult
        fill(element, name=item.label, pose="Unspecified", truncated=0, difficult=int(is_difficult))
        x0, y0, x1, y1 = map(plain_number, item.xyxy)
        fill(
            SubElement(element, "bndbox"),
            xmin=plain_number(x0 + 1),
            ymin=plain_number(y0 + 1),
            xmax=x1,
            ymax=y1,
        )
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _label_image_files(dataset: Dataset, samples: Sequence[Sample]) -> Files:
    classes = _placed_classes(dataset)
    stems = mirrored_stems(dataset.samples)

    def write(sample: Sample, path: Path, _: Progress) -> None:
        write_label_image(path, own_label_image(sample, classes), classes)

    files: Files = {
        f"label_images/{stems[sample.path].removeprefix('images/')}.png": partial(write, sample)
        for sample in samples
    }
    return files | {f"label_images/{NAMES_FILE}": _text(class_names_text, classes)}


def own_label_image(sample: Sample, classes: Sequence[str]) -> np.ndarray:
    """Return the value of what covers the most of each pixel. Where classes overlap, the smaller shows."""
    coverage = rasterise(sample, (sample.width, sample.height))
    background = coverage.background
    values = np.where(coverage.unknown >= background, np.uint16(unknown_value(classes)), np.uint16(0))
    most = np.maximum(coverage.unknown, background)
    for name, image in sorted(coverage.classes.items(), key=lambda item: -item[1].sum()):
        values[image >= most] = classes.index(name) + 1
        np.maximum(most, image, out=most)
    return values


FORMATS = {
    "coco": Format("COCO", _coco_files, _is_described, holds_picture_labels=True),
    "yolo": Format("YOLO", _yolo_files, _is_described),
    "voc": Format("PASCAL VOC", _voc_files, _is_described, holds_shapes=False),
    "labels": Format(
        "Label images",
        _label_image_files,
        lambda sample: sample.frames is None and sample.has_places,
        holds_strokes=True,
    ),
}


def label_files(kind: Format, dataset: Dataset, samples: Sequence[Sample]) -> Files:
    taken = list(filter(kind.takes, samples))
    return kind.files(dataset, taken) if taken else {}


def write_labels(
    kind: Format, dataset: Dataset, samples: Sequence[Sample], folder: Path, progress: Progress
) -> None:
    for name, write in progress.track(_STAGE, list(label_files(kind, dataset, samples).items())):
        write(folder / name, progress)


def _has_unknown_areas(sample: Sample) -> bool:
    known = [sum(region.pixels for region in image.regions) for image in sample.label_images]
    return bool(sample.unknown) or any(pixels < sample.width * sample.height for pixels in known)


def left_out(kind: Format, samples: Sequence[Sample]) -> list[str]:
    """Return the kinds of label that these samples have, and that a format cannot hold."""
    stills = [sample for sample in samples if sample.frames is None]
    has_shapes = any(sample.label_images or any(box.shape for box in sample.boxes) for sample in stills)
    lost = {
        "the labels of videos": any(sample.frames and sample.all_classes for sample in samples),
        "strokes": not kind.holds_strokes and any(sample.paint for sample in stills),
        "unknown areas": not kind.holds_strokes and any(map(_has_unknown_areas, stills)),
        "labels of whole pictures": not kind.holds_picture_labels and any(s.labels for s in stills),
        "the shapes within boxes": not kind.holds_shapes and has_shapes,
    }
    return [what for what, is_lost in lost.items() if is_lost]
