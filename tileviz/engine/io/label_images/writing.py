"""Write label images, and the list that names their values."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from tileviz.engine.decomposition.segmentation import label_type
from tileviz.engine.io.storage import replacing, write_text

NAMES_FILE = "class_names.json"


def unknown_value(classes: Sequence[str]) -> int:
    return int(np.iinfo(label_type(classes)).max)


def write_label_image(path: Path, values: np.ndarray, classes: Sequence[str]) -> None:
    """Write a PNG or a TIFF of greys. With a palette, napari and OpenCV would give colours for the values."""
    image = Image.fromarray(values.astype(label_type(classes), copy=False))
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
