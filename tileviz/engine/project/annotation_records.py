"""Boxes, shapes and label images as a project file has them. docs/projects.md describes the records."""

import base64
import os
from pathlib import Path
from typing import Any

from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.model import Box, LabelImage, Region
from tileviz.engine.dataset.shapes import Polygons, RunLengths, Segment, Shape
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.project.document import FileIdentity
from tileviz.engine.project.identity import identify, remember
from tileviz.engine.project.schema import (
    AcceptedRecord,
    BoxRecord,
    LabelImageRecord,
    PolygonsRecord,
    RunLengthsRecord,
    ShapeRecord,
)


def box_values(box: Box) -> tuple[Any, ...]:
    """Return a box as JSON values: its label and corners, and then its shape and flags if it has any."""
    shape = _shape_values(box.shape) if box.shape else None
    if box.flags:
        return box.label, box.xyxy, shape, box.flags
    return (box.label, box.xyxy, shape) if shape else (box.label, box.xyxy)


def _shape_values(shape: Shape) -> dict[str, Any]:
    values = shape._asdict()
    if isinstance(shape, Polygons):
        values["points"] = base64.b64encode(shape.points).decode()
    return values


def box_from(record: BoxRecord) -> Box:
    label, xyxy = record[:2]
    shape = _shape_from(record[2]) if len(record) > 2 and record[2] else None
    return Box(label, xyxy, shape, record[3] if len(record) > 3 else ())


def _shape_from(record: ShapeRecord) -> Shape:
    if isinstance(record, PolygonsRecord):
        return Polygons(record.points, record.frame, record.orientation)
    if isinstance(record, RunLengthsRecord):
        return RunLengths(record.counts, record.width, record.height, record.frame, record.orientation)
    return Segment(record.value, record.frame, record.orientation)


def accepted_values(accepted: Accepted) -> dict[str, Any]:
    return {**accepted._asdict(), "runs": base64.b64encode(accepted.runs).decode()}


def accepted_from(record: AcceptedRecord) -> Accepted:
    return Accepted(record.names, record.width, record.height, record.runs)


def label_image_values(image: LabelImage, root: Path, *, quick: bool) -> dict[str, Any]:
    """Return a label image as JSON values. `quick` does not read it for its digest."""
    return {
        "path": relative_path(image.path, root),
        **identify(image, quick=quick)._asdict(),
        "regions": image.regions,
        "soft": image.soft,
        "orientation": image.orientation,
        **({} if image.slice_number is None else {"slice_number": image.slice_number}),
    }


def label_image_from(record: LabelImageRecord, root: Path) -> LabelImage:
    """Return a label image as it was saved, whether or not its file is still there."""
    path = Path(os.path.normpath(os.path.join(root, record.path)))
    identity = FileIdentity(record.size, record.changed, record.digest)
    remember(path, identity)
    regions = tuple(Region(*region) for region in record.regions)
    return LabelImage(path, regions, identity.stamp, record.soft, record.orientation, record.slice_number)
