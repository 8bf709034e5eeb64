"""A project and its folder of pictures: the files that are new there, and the project that a folder has."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tileviz.engine.dataset.model import Dataset, Sample, Stamp
from tileviz.engine.io.datasets.matching import relative_path
from tileviz.engine.io.media import MEDIA_SUFFIXES, stamp_of, suffix, walk
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project import edits
from tileviz.engine.project.correcting import read_again, with_users_names
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import is_project
from tileviz.engine.wording import counted, listed

#: No more than this is read of a project's settings, to learn which folder it belongs to.
_MOST_SETTINGS_BYTES = 50_000_000


def unknown_files(document: Document, progress: Progress = QUIET) -> dict[Path, Stamp]:
    """Return the images and videos in the dataset's folder that the document knows nothing of. None is read.

    A lone picture has no folder to watch. A file of a missing one's size may be that one under a new name.
    """
    dataset = document.dataset
    if dataset.drawn or dataset.reading is None or suffix(dataset.reading.opened) in MEDIA_SUFFIXES:
        return {}
    known = {dataset.root / name for name in document.left_out}
    for sample in (*dataset.samples, *(lost.sample for lost in document.missing)):
        known.update(sample.paths, (image.path for image in sample.label_images))
    missing_sizes = {lost.identity.size for lost in document.missing}
    unknown = {}
    for name in walk(dataset.root, [], progress):
        if suffix(name) in MEDIA_SUFFIXES and (path := dataset.root / name) not in known:
            with suppress(OSError):
                size, _ = stamp = stamp_of(path)
                if size not in missing_sizes:
                    unknown[path] = stamp
    return unknown


def new_pictures(document: Document, files: Iterable[Path], progress: Progress = QUIET) -> tuple[Sample, ...]:
    """Return the samples that some `unknown_files` are, with the labels that their folder gives them."""
    unknown = set(files)
    if not unknown:
        return ()
    dataset = document.dataset
    read = with_users_names(document, read_again(dataset, dataset.corrections, progress))
    return tuple(sample for sample in read.samples if sample.path in unknown)


def news_of(pictures: Iterable[Sample]) -> str:
    """Return a sentence that names new pictures."""
    names = list(dict.fromkeys(picture.file_id for picture in pictures))
    return f"The folder has {counted(len(names), 'new file')}: {listed(names, most=3)}."


def add_new_pictures(document: Document, pictures: Iterable[Sample]) -> Document:
    return edits.add_samples(document, [Dataset(document.dataset.root, tuple(pictures))])


def leave_out(document: Document, pictures: Iterable[Sample]) -> Document:
    """Take note that these pictures are not wanted, so that they are not offered again."""
    names = (relative_path(picture.path, document.dataset.root) for picture in pictures)
    return replace(document, left_out=tuple(dict.fromkeys([*document.left_out, *names])))


def project_of(folder: Path, others: Iterable[Path] = ()) -> Path | None:
    """Return the folder's most recently saved project, of those in it, beside it and among `others`."""
    candidates = list(others)
    for place in (folder, folder.parent):
        with suppress(OSError):
            candidates += place.iterdir()
    saved_at = {}
    for path in filter(is_project, candidates):
        # Whatever cannot be read is not offered.
        with suppress(
            OSError,
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            RuntimeError,
            LookupError,
            ValueError,
            TypeError,
        ):
            if path.is_file() and folder.samefile(_folder_of(path)):
                saved_at[path] = path.stat().st_mtime_ns
    return max(saved_at, key=saved_at.__getitem__, default=None)


def _folder_of(project: Path) -> str:
    with zipfile.ZipFile(project) as archive, archive.open("project.json") as settings:
        root = json.loads(settings.read(_MOST_SETTINGS_BYTES))["root"]
    return os.path.abspath(project.parent / root)
