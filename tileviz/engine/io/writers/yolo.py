"""Write a YOLO dataset that Ultralytics can train on: pictures, a text file for each, and data.yaml.

Ultralytics finds a picture's text file by its path alone. So the pictures are copied into `images/SPLIT`,
beside `labels/SPLIT`, unless the export goes into their own folder.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import yaml

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.dataset.splits import folds
from tileviz.engine.dataset.stacks import with_file_id
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.yolo_configs import RECTANGLES_KEY
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.io.names import folded, mirrored_stems
from tileviz.engine.io.writers.files import Files, by_split, lines, picture_file, text_file
from tileviz.engine.io.writers.numbering import number_classes
from tileviz.engine.io.writers.objects import Object, has_polygons, objects_of
from tileviz.engine.io.writers.original import Original
from tileviz.engine.measuring.pieces import joined

CONFIG_NAME = "data.yaml"
#: Where no picture is held out, one in this many is set aside for validation.
_FOLDS = 5
_RECTANGLE_CORNERS = 4
#: The kinds of picture that tileviz reads, and Ultralytics passes over.
_UNREAD_SUFFIXES = (".gif", ".pbm", ".pgm", ".ppm", ".pnm")


def yolo_files(dataset: Dataset, samples: Sequence[Sample], folder: Path, original: Original) -> Files:
    classes = number_classes("yolo", dataset, original).in_order
    as_polygons = any(map(has_polygons, samples))  # Ultralytics takes all boxes or all polygons.
    is_in_place = _is_own_folder(folder, dataset, samples)
    files: Files = {}
    places: dict[str, str] = {}
    for split, members in by_split(with_validation(samples), default="train").items():
        if is_in_place:
            pictures = [relative_path(sample.path, dataset.root) for sample in members]
            pictures = [relative_path(dataset.root.resolve() / name, folder.resolve()) for name in pictures]
            places[split] = f"{split}.txt"
            files[places[split]] = text_file(lines, [f"./{picture}" for picture in pictures])
        else:
            copies: Files = {}
            for sample, stem in zip(members, _flat_stems(members), strict=True):
                copies |= picture_file(sample, f"images/{split}/{stem}")
            pictures = list(copies)
            places[split] = f"images/{split}"
            files |= copies
        for sample, picture in zip(members, pictures, strict=True):
            name = _rows_path(picture)
            is_within_stack = is_in_place and sample.slice is not None
            if name in files or is_within_stack or not _can_be_found(picture, folder):
                raise UserError(
                    f"YOLO's tools could not find the labels of {sample.path} where it lies. "
                    "Choose an empty folder, which gets a copy of each picture."
                )
            files[name] = text_file(_rows, sample, classes, as_polygons)
    return files | {CONFIG_NAME: text_file(_config, places, classes, as_polygons)}


def placed_yolo_files(dataset: Dataset, original: Original) -> Files:
    """Return the text files and data.yaml of a dataset whose pictures are in `images/SPLIT` already."""
    classes = number_classes("yolo", dataset, original).in_order
    as_polygons = any(map(has_polygons, dataset.samples))
    places = {split: f"images/{split}" for split in by_split(dataset.samples, default="train")}
    files = {_rows_path(s.id): text_file(_rows, s, classes, as_polygons) for s in dataset.samples}
    return files | {CONFIG_NAME: text_file(_config, places, classes, as_polygons)}


def lacks_validation(samples: Sequence[Sample]) -> bool:
    """Say whether no sample is held out. Ultralytics refuses to train without some that are."""
    return not any(sample.held_out for sample in samples)


def with_validation(samples: Sequence[Sample]) -> Sequence[Sample]:
    """Return the samples, with a fifth in the split val if none was held out. Groups stay whole."""
    if not lacks_validation(samples):
        return samples
    numbers = folds(samples, _FOLDS)
    # Fold 0 is never taken, so the first picture of the first class is always left to learn from.
    return [
        replace(sample, split="val") if number == 1 else sample
        for sample, number in zip(samples, numbers, strict=True)
    ]


def validation_note(samples: Sequence[Sample]) -> str | None:
    """Return a sentence on what YOLO will validate on, if that is not the samples' own split val."""
    if any(sample.split == "val" for sample in samples):
        return None
    if not lacks_validation(samples):
        return "YOLO needs a split val, so data.yaml names the test pictures for it."
    if drawn := sum(sample.split == "val" for sample in with_validation(samples)):
        return f"YOLO needs a split val, so {drawn:,} of them went into it."
    return "They are too few or too alike to hold any out, so YOLO will validate on what it learns from."


def _is_own_folder(folder: Path, dataset: Dataset, samples: Sequence[Sample]) -> bool:
    """Say whether a folder is the dataset's own, or has all these pictures in its `images` already."""
    if folder.resolve() == dataset.root.resolve():
        return True
    images = folder.resolve() / "images"
    return all(home.resolve().is_relative_to(images) for home in {sample.path.parent for sample in samples})


def _flat_stems(samples: Sequence[Sample]) -> list[str]:
    """Return a different stem for each picture: its own, or for namesakes one that has their folders too."""
    uses = Counter(folded(path.stem) for path in {sample.path for sample in samples})
    named = []
    for sample in samples:
        is_namesake = uses[folded(sample.path.stem)] > 1
        name = sample.file_id.lstrip("./").replace("/", "_") if is_namesake else sample.path.name
        named.append(with_file_id(sample, name))
    stems = mirrored_stems(named)
    return [stems[sample.origin] for sample in samples]


def _rows_path(picture: str) -> str:
    """Return where Ultralytics seeks a picture's rows: in "labels" for the last "images", or beside it."""
    path = f"/{PurePosixPath(picture).with_suffix('.txt')}"
    return "/labels/".join(path.rsplit("/images/", 1)).removeprefix("/")


def _can_be_found(picture: str, folder: Path) -> bool:
    """Say whether Ultralytics reads a picture, and looks for its rows within the folder."""
    path = PurePosixPath(picture)
    looks_above = "images" not in path.parts and "images" in folder.resolve().parts
    is_outside = path.is_absolute() or ".." in path.parts
    return not (looks_above or is_outside or path.suffix.lower() in _UNREAD_SUFFIXES)


def _config(places: dict[str, str], classes: list[str], as_polygons: bool) -> str:
    """Return data.yaml. It has no `path`, so its folder can be moved."""
    train = places.get("train")
    config: dict[str, object] = {"train": train, "val": places.get("test", train), **places}
    config["names"] = dict(enumerate(classes))
    config["skip_if_label_file_missing"] = True  # A picture that was left out is not background.
    if as_polygons:
        config[RECTANGLES_KEY] = True
    return yaml.safe_dump(config, allow_unicode=True, sort_keys=False)


def _rows(sample: Sample, classes: list[str], as_polygons: bool) -> str:
    rows = []
    for item in objects_of(sample):
        points = _polygon(item) if as_polygons else _centre_and_size(item)
        shares = (points / (sample.width, sample.height)).clip(0, 1)
        rows.append(" ".join([str(classes.index(item.label)), *(f"{share:.8f}" for share in shares.flat)]))
    return lines(rows)


def _centre_and_size(item: Object) -> np.ndarray:
    first, last = np.reshape(item.xyxy, (2, 2))
    return np.array([(first + last) / 2, last - first])


def _polygon(item: Object) -> np.ndarray:
    """Return the corners of one polygon. Only a plain box has just four, so that it reads back as one."""
    if not item.polygons:
        return item.rectangle
    corners = joined(item.polygons)
    return np.vstack([corners, corners[:1]]) if len(corners) == _RECTANGLE_CORNERS else corners
