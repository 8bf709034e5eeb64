"""Write label images, and the list that names their values."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from tileviz.engine.decomposition.segmentation import label_type
from tileviz.engine.errors import UserError
from tileviz.engine.io.storage import replacing, write_text

NAMES_FILE = "class_names.json"


def unknown_value(classes: Sequence[str]) -> int:
    return int(np.iinfo(label_type(classes)).max)


def write_label_image(path: Path, values: np.ndarray, classes: Sequence[str]) -> None:
    """Write a PNG or a TIFF of greys. With a palette, napari and OpenCV would give colours for the values."""
    _write(path, values.astype(label_type(classes), copy=False))


def write_object_image(path: Path, numbers: np.ndarray) -> None:
    """Write each pixel's object number in 16 bits, or in a TIFF of 32 bits if there are more objects."""
    is_deep = numbers.max() > np.iinfo(np.uint16).max
    if is_deep and path.suffix.lower() == ".png":
        raise UserError(f"A PNG cannot number {numbers.max():,} objects. Write a TIFF.")
    _write(path, numbers.astype(np.int32 if is_deep else np.uint16, copy=False))


def _write(path: Path, values: np.ndarray) -> None:
    image = Image.fromarray(values)
    with replacing(path) as stream:
        if path.suffix.lower() == ".png":
            image.save(stream, "PNG")
        else:
            image.save(stream, "TIFF", compression="tiff_adobe_deflate")


def _names_by_value(classes: Sequence[str]) -> dict[int, str]:
    return {0: "background", **dict(enumerate(classes, 1)), unknown_value(classes): "unknown"}


def class_names_text(classes: Sequence[str]) -> str:
    return json.dumps(_names_by_value(classes), ensure_ascii=False, indent=2) + "\n"


def own_classes(names: Mapping[int | None, str]) -> dict[int, str]:
    """Return the classes by their values if a list is just as tileviz writes it, and otherwise none.

    Such a list keeps its first and last value for background and unknown, so a class may have either name.
    """
    classes = list(names.values())[1:-1]
    return dict(enumerate(classes, 1)) if names == _names_by_value(classes) else {}


def write_class_names(folder: Path, classes: Sequence[str]) -> None:
    write_text(folder / NAMES_FILE, class_names_text(classes))
