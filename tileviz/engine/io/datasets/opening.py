"""Open whatever the user points at: a folder, a lone image or video, or an annotation file."""

import os
from pathlib import Path

from tileviz.engine.dataset.model import UNLISTED, Dataset, Event, Problem
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.detection import ANNOTATION_SUFFIXES, YOLO_SUFFIXES, read_annotations
from tileviz.engine.io.annotations.records import Annotations
from tileviz.engine.io.annotations.table import read_tables
from tileviz.engine.io.annotations.yolo import holds_names, read_config
from tileviz.engine.io.datasets.assembly import Matched, assemble, match_records, placed_events, speller
from tileviz.engine.io.datasets.matching import Matcher, relative_path
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix, walk
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.progress import QUIET, Progress


def existing(path: str | Path) -> Path:
    absolute = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.exists(absolute):
        raise UserError(f"There is no file or folder {path}.")
    if not (absolute.is_file() or absolute.is_dir()):
        raise UserError(f"Cannot read {path}: it is not a regular file.")
    return absolute


def open_dataset(
    path: str | Path, annotations: str | Path | None = None, progress: Progress = QUIET
) -> Dataset:
    """Raises `UserError` if nothing can be loaded. Lesser troubles are the dataset's `problems`."""
    target = existing(path)
    named = existing(annotations) if annotations else None
    problems: list[Problem] = []
    kind = None if target.is_dir() else suffix(target.name)
    if kind in ANNOTATION_SUFFIXES:
        target, named, kind = _root_of(target), named or target, None
    if kind is None:
        root, files = target, walk(target, problems, progress)
    elif kind in MEDIA_SUFFIXES:
        root, files = target.parent, [target.name]
    else:
        raise UserError(
            f"{target.name} is not an image, a video or an annotation file of a kind that tileviz reads."
        )

    pictures = [file for file in files if suffix(file) in MEDIA_SUFFIXES]
    if any("/jpegimages/" in f"/{picture.lower()}" for picture in pictures):  # VOC's masks are no pictures.
        pictures = [picture for picture in pictures if "/segmentation" not in f"/{picture.lower()}"]
    lists = [root / file for file in files if "imagesets/main/" in file.lower()]
    sources = _named_files(named, progress) if named else _annotation_files(root, files)
    formats = list(read_annotations(sources, lists, progress))
    found, matched, troubles = _best(formats, Matcher(root, pictures), progress)
    if named and not matched:
        raise _unusable(named, target, found, troubles)
    if kind:  # Of annotations for a whole dataset, a lone picture takes its own.
        matched, troubles = {name: matched[name] for name in pictures if name in matched}, found.problems
    problems += troubles
    problems += [
        Problem(str(root / file), "not a kind of file that tileviz reads")
        for file in files
        if suffix(file) not in MEDIA_SUFFIXES
        and suffix(file) not in ANNOTATION_SUFFIXES | {".md", ".tileviz"}
    ]
    before = len(problems)
    samples = tuple(assemble(root, pictures, found, matched, problems, progress))
    if not samples:
        raise _nothing(target, problems[before:], found)
    # Videos beside annotated stills are expected; stills that the annotations miss are worth a word.
    if unlisted := sum(sample.split == UNLISTED and sample.frames is None for sample in samples):
        note = (
            f"the {found.format} annotations omit {unlisted:,} of the pictures; "
            "those are shown but not learned from"
        )
        problems.append(Problem(str(named or root), note))
    return Dataset(root, samples, tuple(problems))


def open_files(paths: list[Path], progress: Progress = QUIET) -> Dataset:
    """Just these files, unlabelled, or these folders, each as a class."""
    paths = [existing(path) for path in paths]
    root, found = Path(os.path.commonpath([path.parent for path in paths])), Annotations("")
    files = [path / file for path in paths if path.is_dir() for file in walk(path, found.problems, progress)]
    files = [file for file in files if suffix(file.name) in MEDIA_SUFFIXES]
    names = [relative_path(path, root) for path in files or paths]
    samples = tuple(assemble(root, names, found, {}, found.problems, progress))
    if not samples:
        raise _nothing(root, found.problems, found)
    return Dataset(root, samples, tuple(found.problems))


def read_events(
    table: Path, dataset: Dataset, progress: Progress = QUIET
) -> tuple[dict[str, tuple[Event, ...]], list[Problem]]:
    """A CSV's events for the videos of an open dataset, by sample id, and the rows that were left out."""
    found = read_tables([table], progress)
    videos = {relative_path(sample.path, dataset.root): sample for sample in dataset.samples if sample.frames}
    matched, problems = match_records(found, Matcher(dataset.root, videos), progress)
    problems, spell = found.problems + problems, speller(found)
    events = {
        video.id: placed_events(matched[name], read_timing(video.path, progress), video.path, problems, spell)
        for name, video in videos.items()
        if name in matched
    }
    if not any(events.values()):
        cause = ": ".join(problems[0]) if problems else "it needs the columns file, start, end and label"
        raise UserError(f"{table.name} has no events for these videos ({cause}).")
    return events, problems


def _root_of(annotations: Path) -> Path:
    """The folder whose pictures an annotation file most likely describes."""
    folder = annotations.parent
    if annotations.suffix.lower() in (".yaml", ".yml"):
        with Annotations("YOLO").skipping(annotations):  # The reader reports a broken file.
            stated = folder / read_config(annotations).get("path", ".")
            folder = existing(stated) if stated.is_dir() else folder
    return folder.parent if folder.name.lower() in ("annotations", "labels") else folder


def _annotation_files(root: Path, files: list[str]) -> list[Path]:
    return [
        root / file
        for file in files
        if suffix(file) in ANNOTATION_SUFFIXES and "imagesets/" not in file.lower()
    ]


def _named_files(named: Path, progress: Progress) -> list[Path]:
    """The files to read for ``--annotations``. YOLO's come in a set, whichever one is named."""
    if named.is_dir():
        files = _annotation_files(named, walk(named, [], progress))
        only_boxes = all(path.suffix.lower() == ".txt" and not holds_names(path) for path in files)
        return files + [path for path in sorted(named.parent.glob("*")) if only_boxes and holds_names(path)]
    if holds_names(named) or named.suffix.lower() in YOLO_SUFFIXES:
        root = _root_of(named)
        others = _annotation_files(root, walk(root, [], progress))
        texts = [
            path for path in others if path != named and (path.suffix.lower() == ".txt" or holds_names(path))
        ]
        return [named, *texts]
    return [named]


def _best(
    formats: list[Annotations], matcher: Matcher, progress: Progress
) -> tuple[Annotations, Matched, list[Problem]]:
    """The format that describes the most pictures, and every problem met on the way to it."""
    tried = [(found, *match_records(found, matcher, progress)) for found in formats]
    best, matched, missing = max(tried, key=lambda item: (len(item[1]), len(item[0].records)))
    problems = [
        problem for found in formats if found is best or not found.records for problem in found.problems
    ]
    for found in formats:
        if found.records and found is not best:
            note = (
                f"{found.format} annotations were passed over for the {best.format} ones; "
                "name them to use them"
            )
            problems.append(Problem(str(found.records[0].source), note))
    return best, matched, problems + missing


def _unusable(named: Path, target: Path, found: Annotations, problems: list[Problem]) -> UserError:
    if found.records:
        return UserError(
            f"None of the pictures that {named.name} names is in {target}: {': '.join(problems[-1])}."
        )
    if problems:
        return UserError(f"Cannot read {': '.join(problems[0])}.")
    return UserError(
        f"{named} holds no annotations in COCO, VOC, YOLO (with class names), LabelMe or CSV form."
    )


def _nothing(target: Path, unreadable: list[Problem], found: Annotations) -> UserError:
    if len(unreadable) > 1:
        return UserError(
            f"None of the {len(unreadable):,} pictures in {target} can be read ({': '.join(unreadable[0])})."
        )
    if unreadable:
        return UserError(f"Cannot read {': '.join(unreadable[0])}.")
    if found.records:
        return UserError(
            f"{target} holds {found.format} annotations but no pictures. Open the pictures, and name these."
        )
    return UserError(f"There are no images or videos in {target}.")
