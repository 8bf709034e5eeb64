"""Write COCO's JSON, one picture at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.pieces import enclosed_area
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.writers.objects import Object, plain_number


class CocoWriter:
    """The writer puts each annotation straight into the file, and keeps only the list of the pictures."""

    def __init__(self, stream: BinaryIO, classes: Sequence[str], description: str) -> None:
        self._stream = stream
        self._categories = {name: number for number, name in enumerate(classes, 1)}
        self._images: list[bytes] = []
        self._annotations = 0
        categories = [{"id": number, "name": name} for name, number in self._categories.items()]
        stream.write(b'{"info": %b,\n' % _json({"description": description}))
        stream.write(b'"categories": %b,\n"annotations": [' % _json(categories))

    def add(self, sample: Sample, objects: Sequence[Object], labels: Sequence[str] = ()) -> None:
        """Add a picture. Each of its own `labels` is an annotation with no geometry."""
        name = sample.id.removeprefix("./")
        number = len(self._images) + 1
        image = {"id": number, "file_name": name, "width": sample.width, "height": sample.height}
        self._images.append(_json(image))
        for label in labels:
            self._annotate(label, {})
        for item in objects:
            self._annotate(item.label, _geometry(item))

    def _annotate(self, label: str, geometry: dict[str, Any]) -> None:
        self._stream.write(b",\n" if self._annotations else b"\n")
        self._annotations += 1
        ids = {"id": self._annotations, "image_id": len(self._images), "category_id": self._categories[label]}
        self._stream.write(_json(ids | geometry))

    def finish(self) -> None:
        self._stream.write(b'\n],\n"images": [\n%b\n]}\n' % b",\n".join(self._images))


@contextmanager
def writing_coco(path: Path, classes: Sequence[str], description: str) -> Iterator[CocoWriter]:
    """Write the file whole or not at all. A class's id is its place in `classes`, from 1."""
    with replacing(path) as stream:
        writer = CocoWriter(stream, classes, description)
        yield writer
        writer.finish()


def _geometry(item: Object) -> dict[str, Any]:
    x0, y0, x1, y1 = item.xyxy
    area = sum(map(enclosed_area, item.polygons)) if item.polygons else (x1 - x0) * (y1 - y0)
    return {
        "bbox": [plain_number(value) for value in (x0, y0, x1 - x0, y1 - y0)],
        "area": plain_number(area),
        "iscrowd": 0,
        "segmentation": [polygon.round(2).ravel().tolist() for polygon in item.polygons],
    }


def _json(content: object) -> bytes:
    """Return JSON in ASCII, since pycocotools opens it in the system's own encoding."""
    return json.dumps(content, separators=(",", ":")).encode()
