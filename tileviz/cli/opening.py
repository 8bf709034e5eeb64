"""The options that name a dataset and correct how it is read, and the opening of it."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from tileviz.cli.output import warn
from tileviz.engine.dataset.reading import VALUE_KINDS, Corrections, Offer
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.folder import new_pictures, news_of, project_of, unknown_files
from tileviz.engine.project.opening import open_with_pictures
from tileviz.engine.wording import listed


def add_dataset(parser: ArgumentParser) -> None:
    parser.add_argument(
        "dataset", metavar="DATASET", type=Path, help="a folder, image, video, annotation file or project"
    )
    parser.add_argument(
        "--annotations", type=Path, metavar="PATH", help="the file or folder of annotations to use"
    )
    add_corrections(parser)


def add_corrections(parser: ArgumentParser) -> None:
    """Add an option for each field of `Corrections`."""
    group = parser.add_argument_group("correcting how the dataset is read, which tileviz info reports")
    group.add_argument(
        "--label-images",
        metavar="FOLDER",
        action="append",
        help="this folder, or a pattern such as '*_mask.png', holds label images; may be repeated",
    )
    group.add_argument(
        "--not-label-images",
        metavar="FOLDER",
        action="append",
        help="this folder or pattern holds ordinary pictures; may be repeated",
    )
    group.add_argument(
        "--label-values",
        choices=VALUE_KINDS,
        help="the values of label images are classes, the numbers of objects of one class, "
        "strokes with 0 for unpainted, or a black and white mask with soft edges",
    )
    group.add_argument("--label-column", metavar="NAME", help="this column of the table holds the labels")
    group.add_argument(
        "--not-classes",
        metavar="FOLDER",
        action="append",
        help="this folder is not a class, or with '*' none is; may be repeated",
    )
    group.add_argument(
        "--class-folders", action="store_true", help="the folders are classes, whatever the annotations say"
    )
    group.add_argument(
        "--classes-from-names",
        action=BooleanOptionalAction,
        help="a file's name starts with its class, as in cat_12.jpg",
    )


def corrections_in(options: Namespace) -> Corrections:
    return Corrections.stated({field.name: getattr(options, field.name) for field in fields(Corrections)})


def open_named(options: Namespace, progress: Progress) -> Document:
    """Open the dataset that the options of `add_dataset` name."""
    document = open_with_pictures(options.dataset, options.annotations, progress, corrections_in(options))
    if document.file_digest:
        with suppress(UserError):  # The project's own files may be fine, whatever else its folder holds.
            if new := new_pictures(document, unknown_files(document, progress), progress):
                warn(f"{news_of(new)} They are not in the project. Open it in the window to add them.")
    elif options.dataset.is_dir() and (project := project_of(document.dataset.root)):
        warn(f"This folder has the project {project}. To use its paint and settings, name it instead.")
    return document


def open_to_learn(options: Namespace, progress: Progress) -> Document:
    """Open the dataset, and warn of each doubt about how it was read, since the results rest on that."""
    document = open_named(options, progress)
    document.inputs.check_complete()
    reading = document.dataset.reading
    if reading and reading.doubts:
        for doubt in reading.doubts:
            warn(doubt)
        warn("tileviz info says how the dataset was read, and which options correct that.")
    return document


def correcting_option(offer: Offer) -> tuple[str, str]:
    """Return the option that takes up an offer, and what it could be given or would do."""
    flag = "--" + offer.correction.replace("_", "-")
    choices = listed(offer.choices, conjunction="or")
    if offer.correction == "label_column":
        return f"{flag} NAME", f"takes the labels from {choices}"
    if offer.correction == "label_values":
        others = listed([kind for kind in offer.choices if (kind,) != offer.chosen], conjunction="or")
        return f"{flag} KIND", f"reads the label images as {others}, and not as {listed(offer.chosen)}"
    if offer.correction == "not_classes":
        return f"{flag} FOLDER", f"says that {choices} is not a class"
    if offer.correction == "class_folders":
        return flag, f"takes the folders {listed(offer.choices)} for classes"
    if offer.correction == "classes_from_names":
        if offer.chosen:
            return "--no-classes-from-names", "takes no classes from the files' names"
        return flag, f"takes {listed(offer.choices)} from the files' names"
    if offer.correction == "label_images" and not offer.chosen:
        return f"{flag} FOLDER", f"says that {choices} holds label images"
    set_aside = offer.chosen if offer.correction == "label_images" else offer.choices
    return "--not-label-images FOLDER", f"says that {listed(set_aside, conjunction='or')} holds pictures"
