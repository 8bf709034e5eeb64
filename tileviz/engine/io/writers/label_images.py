"""Write a dataset's own labels as label images, with the names of their values and a list for each split."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.io.label_images.writing import (
    NAMES_FILE,
    class_names_text,
    unknown_value,
    write_label_image,
)
from tileviz.engine.io.names import mirrored_stems
from tileviz.engine.io.writers.files import Files, by_split, lines, picture_file, text_file
from tileviz.engine.io.writers.numbering import number_classes
from tileviz.engine.io.writers.original import Original
from tileviz.engine.progress import Progress


def label_image_files(dataset: Dataset, samples: Sequence[Sample], folder: Path, original: Original) -> Files:
    """Return the files. A folder that lies apart from the dataset gets the pictures too, so that it opens."""
    classes = number_classes("labels", dataset, original).in_order
    stems = mirrored_stems(dataset.samples)
    if all(stem.startswith("images/") for stem in stems.values()):
        stems = {origin: stem.removeprefix("images/") for origin, stem in stems.items()}
    root = dataset.root.resolve()
    lies_apart = not (folder.resolve().is_relative_to(root) or root.is_relative_to(folder.resolve()))

    def write(sample: Sample, path: Path, _: Progress) -> None:
        write_label_image(path, own_label_image(sample, classes), classes)

    files: Files = {}
    pictures = {sample.origin: sample.file_id for sample in samples}
    for sample in samples:
        files[f"label_images/{stems[sample.origin]}.png"] = partial(write, sample)
        if lies_apart:
            copy = picture_file(sample, f"images/{stems[sample.origin]}")
            [pictures[sample.origin]] = copy
            files |= copy
    for split, members in by_split(samples).items():
        if split:
            listed = list(dict.fromkeys(pictures[sample.origin] for sample in members))
            files[f"label_images/{split}.txt"] = text_file(lines, listed)
    return files | {f"label_images/{NAMES_FILE}": text_file(class_names_text, classes)}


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
