"""Write COCO's JSON, one picture at a time."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from tileviz.engine.dataset import run_lengths
from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.annotations.coco import ATTRIBUTES, IS_BOX, PICTURE_LABELS, UNBOXED_IMAGES
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.writers.files import STAGE, Files, by_split
from tileviz.engine.io.writers.numbering import number_classes
from tileviz.engine.io.writers.objects import Object, lists_every_object, objects_of, plain_number
from tileviz.engine.io.writers.original import Original
from tileviz.engine.measuring.pieces import enclosed_area
from tileviz.engine.progress import Progress


def coco_files(dataset: Dataset, samples: Sequence[Sample], _folder: Path, original: Original) -> Files:
    """Return a file for each split."""
    classes = number_classes("coco", dataset, original).names
    ids = image_ids(samples, original)

    def write(members: list[Sample], path: Path, progress: Progress) -> None:
        with writing_coco(path, classes, "Labels exported from tileviz", ids) as writer:
            for sample in progress.track(STAGE, members):
                if lists_every_object(sample, dataset):
                    writer.add(sample, objects_of(sample), sample.labels)
                else:
                    writer.add_unboxed(sample)

    return {
        f"annotations/instances{split and f'_{split}'}.json": partial(write, members)
        for split, members in by_split(samples).items()
    }


def image_ids(samples: Sequence[Sample], original: Original) -> dict[Path, int | str]:
    """Return each picture's id, if the source had any. One that its split has already gets a new one."""
    if not original.image_ids:
        return {}
    in_use = set(map(str, original.image_ids.values()))
    free = (number for number in count(1) if str(number) not in in_use)
    ids: dict[Path, int | str] = {}
    for members in by_split(samples).values():
        taken = set()
        for sample in members:
            own = original.image_ids.get(sample.path)
            ids[sample.path] = next(free) if own is None or str(own) in taken else own
            taken.add(str(own))
    return ids


class CocoWriter:
    """The writer puts each annotation straight into the file, and keeps only the list of the pictures."""

    def __init__(
        self, stream: BinaryIO, classes: Mapping[int, str], description: str, ids: Mapping[Path, int | str]
    ) -> None:
        self._stream = stream
        self._categories = {name: number for number, name in classes.items()}
        self._ids = ids
        self._images: list[bytes] = []
        self._unboxed_images: list[bytes] = []
        self._pictures = 0
        self._annotations = 0
        categories = [{"id": number, "name": name} for name, number in self._categories.items()]
        stream.write(b'{"info": %b,\n' % _json({"description": description}))
        stream.write(b'"categories": %b,\n"annotations": [' % _json(categories))

    def add(self, sample: Sample, objects: Sequence[Object], labels: Sequence[str] = ()) -> None:
        """Add a picture with all its objects. Its own `labels` are no annotations, which need a box."""
        self._images.append(self._next_image(sample, labels))
        for item in objects:
            self._annotate(sample, item.label, _geometry(item, sample))

    def add_unboxed(self, sample: Sample) -> None:
        """Add a picture's own labels alone. Among the `images`, it would pass for background."""
        self._unboxed_images.append(self._next_image(sample, sample.labels))

    def _next_image(self, sample: Sample, labels: Sequence[str]) -> bytes:
        self._pictures += 1
        name = sample.id.removeprefix("./")
        image: dict[str, object] = {
            "id": self._id_of(sample),
            "file_name": name,
            "width": sample.width,
            "height": sample.height,
        }
        if labels:
            image[PICTURE_LABELS] = [self._categories[label] for label in labels]
        return _json(image)

    def _id_of(self, sample: Sample) -> int | str:
        """Return the id of the picture that was added last."""
        return self._ids.get(sample.path, self._pictures)

    def _annotate(self, sample: Sample, label: str, geometry: dict[str, Any]) -> None:
        self._stream.write(b",\n" if self._annotations else b"\n")
        self._annotations += 1
        ids = {
            "id": self._annotations,
            "image_id": self._id_of(sample),
            "category_id": self._categories[label],
        }
        self._stream.write(_json(ids | geometry))

    def finish(self) -> None:
        self._stream.write(b'\n],\n"images": [\n%b\n]' % b",\n".join(self._images))
        if unboxed := b",\n".join(self._unboxed_images):
            self._stream.write(b",\n%b: [\n%b\n]" % (_json(UNBOXED_IMAGES), unboxed))
        self._stream.write(b"}\n")


@contextmanager
def writing_coco(
    path: Path,
    classes: Sequence[str] | Mapping[int, str],
    description: str,
    ids: Mapping[Path, int | str] | None = None,
) -> Iterator[CocoWriter]:
    """Write the file whole or not at all. A list of classes, and pictures with no `ids`, count from 1."""
    numbered = classes if isinstance(classes, Mapping) else dict(enumerate(classes, 1))
    with replacing(path) as stream:
        writer = CocoWriter(stream, numbered, description, ids or {})
        yield writer
        writer.finish()


def _geometry(item: Object, sample: Sample) -> dict[str, Any]:
    """Return an object's fields. COCOeval needs a segmentation for each, so a plain box gives its own."""
    x0, y0, x1, y1 = item.xyxy
    polygons = item.polygons or [item.rectangle]
    is_crowd = "crowd" in item.flags
    segmentation: object = [polygon.round(2).ravel().tolist() for polygon in polygons]
    if is_crowd:  # COCO gives these as run lengths.
        pixels = run_lengths.fill(polygons, sample.width, sample.height)
        segmentation = {"size": pixels["size"], "counts": str(pixels["counts"], "ascii")}
    fields: dict[str, Any] = {
        "bbox": [plain_number(value) for value in (x0, y0, x1 - x0, y1 - y0)],
        "area": plain_number(sum(map(enclosed_area, polygons))),
        "iscrowd": int(is_crowd),
        "segmentation": segmentation,
    }
    if not item.polygons:
        fields[IS_BOX] = True
    if attributes := {flag: True for flag in ATTRIBUTES if flag in item.flags}:
        fields["attributes"] = attributes
    return fields


def _json(content: object) -> bytes:
    """Return JSON in ASCII, since pycocotools opens it in the system's own encoding."""
    return json.dumps(content, separators=(",", ":")).encode()
