"""Open whatever the user points at: a folder, a lone image or video, or an annotation file."""

import os
from dataclasses import replace
from pathlib import Path

from tileviz.engine.dataset.model import UNLISTED, Dataset, Event, Problem, Sample
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.detection import NOT_UNDERSTOOD, read_annotations
from tileviz.engine.io.annotations.records import Annotations, Sources
from tileviz.engine.io.annotations.tables.sheet import plain
from tileviz.engine.io.datasets.assembly import assemble
from tileviz.engine.io.datasets.channel_files import joined_files, with_channels_joined
from tileviz.engine.io.datasets.folders import in_class_folders
from tileviz.engine.io.datasets.inventory import ARCHIVE_SUFFIXES, Inventory, existing, take_inventory
from tileviz.engine.io.datasets.joining import Joined, choose_format, join, rival_files
from tileviz.engine.io.datasets.matching import Matcher, relative_path
from tileviz.engine.io.datasets.membership import SplitLists, doubts_of_background
from tileviz.engine.io.datasets.path_labels import PathLabels, read_path_labels
from tileviz.engine.io.datasets.pixel_labels import add_label_images, without_storage
from tileviz.engine.io.datasets.placing import Placer
from tileviz.engine.io.datasets.results import (
    add_predictions,
    find_results,
    of_other_files,
    without_previews,
    without_results,
)
from tileviz.engine.io.datasets.summary import Account, relative_files, summarise
from tileviz.engine.io.label_images.finding import find_label_images
from tileviz.engine.io.levels import with_levels
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix, walk
from tileviz.engine.io.unread import not_read
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import listed

__all__ = ["existing", "open_dataset", "open_files", "read_events"]


def open_dataset(
    path: str | Path,
    annotations: str | Path | None = None,
    progress: Progress = QUIET,
    corrections: Corrections = NO_CORRECTIONS,
    predictions: bool = True,
) -> Dataset:
    """Return the dataset at `path`, with a summary of how it was read.

    With `predictions`, those that tileviz wrote there are read if the pictures have no other labels.
    Raises `UserError` if nothing can be loaded. Lesser troubles are the dataset's `problems`.
    """
    target = existing(path)
    named = existing(annotations) if annotations else None
    inventory = take_inventory(target, named, progress)
    root = inventory.root
    account = Account()
    media = without_previews(inventory.media, corrections.not_label_images, account.offers)
    others = of_other_files(corrections, inventory.results)
    sorted_media = find_label_images(root, media, inventory.files, others, progress, inventory.foreign)
    pictures = sorted_media.pictures

    files = sorted_media.not_explaining(root, inventory.annotation_files(progress))
    has_class_folders = in_class_folders(pictures)
    unasked = predictions and not (files or sorted_media.series or has_class_folders)
    files += add_predictions(root, inventory.results, sorted_media, corrections, unasked)
    sources = Sources(files, pictures, inventory.named, corrections, progress, has_class_folders)
    joined, lists, problems = _read_labels(sources, inventory, account)
    pictures = sorted({*pictures, *joined.matched})  # Records may hold a picture, or point outside the root.
    paths = read_path_labels(root, pictures, joined, corrections)
    paths = without_storage(paths, sorted_media, corrections)
    _account_for_paths(paths, account)
    _check_corrections(corrections, account)

    assembled = assemble(root, pictures, joined, paths, lists, progress)
    samples = add_label_images(
        assembled, sorted_media, root, account, bool(joined.matched), corrections.label_values, progress
    )
    samples = with_channels_joined(samples, account.doubts)
    account.other_files |= joined_files(samples)
    if not samples:
        if inventory.results and not pictures:
            raise UserError(
                f"{root} holds only results of tileviz. Open the pictures that they were made of."
            )
        if inventory.unread and not pictures:
            formats = listed(sorted(set(inventory.unread.values())))
            raise UserError(f"Cannot read the pictures in {root}: {not_read(formats)}.")
        raise _nothing_to_open(
            target if inventory.is_lone else root, assembled.problems, joined, inventory.foreign
        )
    problems = [*inventory.problems, *problems, *inventory.foreign_files(), *assembled.problems]
    problems += _note_of_unlisted(samples, inventory)
    account.doubts += doubts_of_background(samples, joined)

    dataset = Dataset(root, with_levels(samples, progress), tuple(problems), corrections=corrections)
    stated = relative_path(named, root) if named else None
    return replace(
        dataset, reading=summarise(dataset, inventory, account, relative_path(target, root), stated)
    )


def _read_labels(
    sources: Sources, inventory: Inventory, account: Account
) -> tuple[Joined, SplitLists, list[Problem]]:
    """Return the annotations that describe the most pictures, the lists of splits, and their problems."""
    detected = read_annotations(sources)
    matcher = Matcher(inventory.root, sources.pictures)
    joined, problems = choose_format(detected.formats, matcher, sources.progress)
    lists = SplitLists(join(detected.split_lists, matcher, sources.progress), matcher)
    if inventory.named and not joined.matched and not lists.sources:
        raise _unusable(inventory.named, inventory.root, joined, problems + detected.problems)
    problems = detected.problems + problems
    if inventory.is_lone:
        # Of the annotations for a whole dataset, a lone picture takes its own.
        joined.matched = {name: joined.matched[name] for name in sources.pictures if name in joined.matched}
    else:
        problems += joined.lost + lists.problems(already_lost=len(joined.lost))

    found = joined.found
    if joined.matched:
        giving_labels = {record.source for records in joined.matched.values() for record in records}
        account.layouts.append(f"{found.format} annotations")
        account.label_files |= relative_files([*giving_labels, *found.helpers], matcher)
        account.doubts += [*found.doubts, *rival_files(joined, matcher)]
    account.other_files |= relative_files(lists.sources, matcher)
    account.doubts += lists.doubts()
    account.offers += found.offers
    return joined, lists, problems


def _account_for_paths(paths: PathLabels, account: Account) -> None:
    if paths.layout:
        account.layouts.append(paths.layout)
    account.doubts += paths.doubts
    account.offers += paths.offers


def _check_corrections(corrections: Corrections, account: Account) -> None:
    """Raise `UserError` for a correction that names nothing in this dataset, as it is likely misspelt."""

    def offered(correction: str) -> tuple[list[str], list[str]]:
        offers = [offer for offer in account.offers if offer.correction == correction]
        choices = dict.fromkeys(choice for offer in offers for choice in offer.choices)
        return list(choices), [name for offer in offers for name in offer.chosen]

    if column := corrections.label_column:
        choices, chosen = offered("label_column")
        if plain(column) not in map(plain, chosen):
            hint = f" The columns are {listed(choices, most=20)}." if choices else ""
            raise UserError(f"No table has a column “{column}” that could hold labels.{hint}")
    if corrections.not_classes:
        choices, chosen = offered("not_classes")
        if choices and not chosen:
            raise UserError(
                f"No class folder is called {listed(corrections.not_classes)}. They are {listed(choices)}."
            )


def _note_of_unlisted(samples: list[Sample], inventory: Inventory) -> list[Problem]:
    """Count the stills that nothing is known of. Videos beside annotated stills are expected, and do not."""
    unlisted = sum(sample.split == UNLISTED and sample.frames is None for sample in samples)
    if not unlisted:
        return []
    note = (
        f"the labels or the lists of splits omit {unlisted:,} of the pictures; "
        "those are shown but not learned from"
    )
    return [Problem(str(inventory.named or inventory.root), note)]


def open_files(paths: list[Path], progress: Progress = QUIET) -> Dataset:
    """Return just these files, unlabelled, or these folders, each as a class."""
    paths = [existing(path) for path in paths]
    root = Path(os.path.commonpath([path.parent for path in paths]))
    problems: list[Problem] = []
    in_folders = [
        path / file for path in paths if path.is_dir() for file in _files_in(path, problems, progress)
    ]
    files = [file for file in in_folders if suffix(file.name) in MEDIA_SUFFIXES] or paths
    pictures = sorted({relative_path(file, root) for file in files})
    joined = Joined(Annotations(""))
    labels = read_path_labels(
        root, pictures, joined, Corrections(class_folders=True, classes_from_names=False)
    )
    assembled = assemble(root, pictures, joined, labels, None, progress)
    problems += assembled.problems
    if not assembled.samples:
        raise _nothing_to_open(root, problems, joined, [])
    return Dataset(root, with_levels(with_channels_joined(assembled.samples, []), progress), tuple(problems))


def _files_in(folder: Path, problems: list[Problem], progress: Progress) -> list[str]:
    files = walk(folder, problems, progress)
    return without_results(files, find_results(folder, files))


def read_events(
    table: Path, dataset: Dataset, progress: Progress = QUIET
) -> tuple[dict[str, tuple[Event, ...]], list[Problem]]:
    """Return a file's events for the videos of an open dataset, by sample id, and the rows left out."""
    videos = {relative_path(sample.path, dataset.root): sample for sample in dataset.samples if sample.frames}
    detected = read_annotations(Sources([table], list(videos), table, progress=progress))
    joined, problems = choose_format(detected.formats, Matcher(dataset.root, videos), progress)
    problems += detected.problems + joined.lost
    placer = Placer(joined.found, problems)
    events = {
        video.id: placer.events(joined.matched[name], read_timing(video.path, progress), video.path)
        for name, video in videos.items()
        if name in joined.matched
    }
    if not any(events.values()):
        cause = _said(problems[0]) if problems else "it needs the columns file, start, end and label"
        raise UserError(f"{table.name} has no events for these videos ({cause}).")
    return events, problems


def _said(problem: Problem) -> str:
    return f"{problem.path}: {problem.reason}"


def _unusable(named: Path, root: Path, joined: Joined, problems: list[Problem]) -> UserError:
    """Return the error for annotations that the user named, and that describe none of the pictures."""
    if joined.lost:
        return UserError(
            f"None of the pictures that {named.name} names is in {root}: {_said(joined.lost[-1])}."
        )
    if problems:
        return UserError(f"Cannot read {_said(problems[0])}.")
    return UserError(f"Cannot read {named}: {NOT_UNDERSTOOD}.")


def _nothing_to_open(target: Path, unreadable: list[Problem], joined: Joined, files: list[str]) -> UserError:
    if len(unreadable) > 1:
        return UserError(
            f"None of the {len(unreadable):,} pictures in {target} can be read ({_said(unreadable[0])})."
        )
    if unreadable:
        return UserError(f"Cannot read {_said(unreadable[0])}.")
    if joined.found.records:
        return UserError(
            f"{target} holds {joined.found.format} annotations but no pictures. "
            "Open the pictures, and name these."
        )
    if archives := [file for file in files if suffix(file) in ARCHIVE_SUFFIXES]:
        return UserError(f"There are no images or videos in {target}. Unpack {listed(archives)} first.")
    return UserError(f"There are no images or videos in {target}.")
