"""The step of opening a dataset that gives its samples their label images."""

import re
from dataclasses import replace
from pathlib import Path

from tileviz.engine.dataset.model import UNLISTED, Sample
from tileviz.engine.dataset.reading import Corrections, Offer, ValueKind
from tileviz.engine.io.datasets.assembly import Assembled
from tileviz.engine.io.datasets.path_labels import PathLabels
from tileviz.engine.io.datasets.summary import Account
from tileviz.engine.io.label_images.attaching import read_label_images, with_label_images
from tileviz.engine.io.label_images.finding import Found
from tileviz.engine.io.label_images.roles import folder_role
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed

#: A folder's name that numbers a patient, a scene or a batch.
_NUMBERED = re.compile(r"(?!class).*(\d{3}.*|\d)", re.IGNORECASE)
_FEW_CLASSES = 3
#: A path such as images/train/town/p1.png.
_BELOW_SPLIT = re.compile(
    r"(.*/)?(images?|imgs?|leftimg8bit)/(\w+/)?(train|val|test)\w*/.*/.*", re.IGNORECASE
)


def without_storage(paths: PathLabels, found: Found, corrections: Corrections) -> PathLabels:
    """Return what the paths say, but with no classes from folders that only store a segmentation set."""
    if not found.series or paths.layout != "class folders" or corrections.class_folders:
        return paths
    names = tuple(sorted(set(paths.classes.values()), key=str.casefold))
    are_roles = len(names) < 2 or not any(
        folder_role(name).words - {"train", "val", "test"} for name in names
    )
    are_numbered = 2 * sum(bool(_NUMBERED.fullmatch(name)) for name in names) > len(names)
    are_cases = len(names) == len(paths.classes) > _FEW_CLASSES  # Each holds one picture.
    if not (are_roles or are_numbered or are_cases or all(map(_BELOW_SPLIT.fullmatch, paths.classes))):
        return paths
    doubts = (
        [] if are_roles else [f"The folders {listed(names)} were taken for storage, and not for classes."]
    )
    offers = [Offer("class_folders", names)] if len(names) > 1 else []
    return PathLabels(paths.splits, describe_all=paths.describe_all, doubts=doubts, offers=offers)


def add_label_images(
    assembled: Assembled,
    found: Found,
    root: Path,
    account: Account,
    is_annotated: bool,
    stated: ValueKind | None,
    progress: Progress,
) -> list[Sample]:
    """Return the samples with their label images, and add the problems of those to `assembled`.

    `is_annotated` says that annotation files describe the pictures too. Where none do, a picture that has
    neither a label image nor a class may hold anything, and so is unlisted. So is a slice that lacks
    the label image which others of its stack have.
    `stated` is what the user says that the values of the label images are.
    """
    account.doubts += found.doubts
    account.offers += found.offers
    assembled.problems += found.problems
    if not found.series:
        return [with_label_images(sample, ()) for sample in assembled.samples]

    attached = read_label_images(root, found, assembled.samples, stated, progress)
    account.doubts += attached.doubts
    account.offers += attached.offers
    account.label_files |= attached.files
    assembled.problems += attached.problems
    if attached.images:
        account.layouts.append("label images")
    labelled_files = {sample.file_id for sample in assembled.samples if sample.id in attached.images}
    samples = []
    for sample in assembled.samples:
        images = attached.images.get(sample.id, ())
        lacks_its_own = sample.slice and sample.file_id in labelled_files
        if not images and (lacks_its_own or not (is_annotated or sample.labels)):
            sample = replace(sample, split=UNLISTED)
        elif images and sample.file_id in assembled.omitted:
            sample = replace(sample, split=assembled.omitted[sample.file_id])
        samples.append(with_label_images(sample, images))
    return samples
