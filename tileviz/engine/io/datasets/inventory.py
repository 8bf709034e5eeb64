"""Find the files of whatever the user points at, and sort out those that may be annotations."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tileviz.engine.dataset.model import Problem
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.detection import may_hold_annotations
from tileviz.engine.io.annotations.records import Annotations
from tileviz.engine.io.annotations.yolo_configs import (
    CONFIG_SUFFIXES,
    YAML_SUFFIXES,
    holds_names,
    read_config,
)
from tileviz.engine.io.datasets.channel_files import files_of_field
from tileviz.engine.io.datasets.results import Results, find_results, is_output, without_results
from tileviz.engine.io.export_index import OUTLINES_NAME
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix, walk
from tileviz.engine.io.unread import not_read, unread_format
from tileviz.engine.io.writers.contents import without_exported_copies
from tileviz.engine.progress import Progress

ARCHIVE_SUFFIXES = frozenset({".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"})
_EXPECTED_SUFFIXES = MEDIA_SUFFIXES | {".md", ".tileviz"}
#: Files in which labels are often kept, but which tileviz cannot read.
_OTHER_TABLES = frozenset({".xlsx", ".xls", ".ods", ".parquet", ".arrow", ".mat", ".ndjson", ".tfrecord"})
_QUPATH_SUFFIXES = (".qpdata", ".qpproj")


@dataclass(frozen=True)
class Inventory:
    """The `files` of a dataset, as paths relative to `root`.

    `named` is the file or folder of annotations that the user gave, and `is_lone` says that they opened
    a single picture. What tileviz itself wrote there is among the `results`, and not the `files`.
    """

    root: Path
    files: list[str]
    named: Path | None
    is_lone: bool
    problems: list[Problem]
    results: Sequence[Results] = ()

    @property
    def media(self) -> list[str]:
        return [file for file in self.files if suffix(file) in MEDIA_SUFFIXES]

    @cached_property
    def foreign(self) -> list[str]:
        """The files that are read neither as pictures nor as annotations."""
        others = [file for file in self.files if suffix(file) not in _EXPECTED_SUFFIXES]
        return [file for file in others if not (is_output(file) or may_hold_annotations(self.root, file))]

    @cached_property
    def unread(self) -> dict[str, str]:
        """The format of each foreign file that is known to be a picture."""
        return {file: name for file in self.foreign if (name := unread_format(self.root / file))}

    def foreign_files(self) -> list[Problem]:
        """Return a problem for each foreign file."""
        return [Problem(str(self.root / file), self._why_foreign(file)) for file in self.foreign]

    def _why_foreign(self, file: str) -> str:
        ending = suffix(file)
        if file in self.unread:
            return not_read(self.unread[file])
        if ending in ARCHIVE_SUFFIXES:
            return "not a kind of file that tileviz reads; unpack it"
        if ending in _OTHER_TABLES:
            return "not a kind of file that tileviz reads; if it has labels, save them as CSV"
        if ending in _QUPATH_SUFFIXES:
            return "not a kind of file that tileviz reads; in QuPath, export the objects as GeoJSON"
        return "not a kind of file that tileviz reads"

    def annotation_files(self, progress: Progress) -> list[Path]:
        """Return the files to look for annotations in: those that were named, or else all."""
        if self.named is None:
            return _possible_annotations(self.root, [file for file in self.files if not is_output(file)])
        files = _named_files(self.named, progress)
        if any(path.suffix.lower() == ".xml" for path in files):
            # VOC keeps its lists of splits apart from its annotations.
            files += [self.root / file for file in self.files if "imagesets/" in file.lower()]
        return list(dict.fromkeys(files))


def existing(path: str | Path) -> Path:
    """Return the absolute path of a file or folder that the user named."""
    absolute = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.exists(absolute):
        raise UserError(f"There is no file or folder {path}.")
    if not (absolute.is_file() or absolute.is_dir()):
        raise UserError(f"Cannot read {path}: it is not a regular file.")
    return absolute


def take_inventory(target: Path, named: Path | None, progress: Progress) -> Inventory:
    """List a folder, a lone picture, or the folder that an annotation file describes."""
    ending = suffix(target.name)
    if target.is_dir():
        root = target
    elif may_hold_annotations(target.parent, target.name):
        root = _root_of(target)
        named = named or target
    elif ending in MEDIA_SUFFIXES:
        return Inventory(target.parent, files_of_field(target), named, is_lone=True, problems=[])
    elif format_name := unread_format(target):
        raise UserError(f"Cannot read {target.name}: {not_read(format_name)}.")
    elif ending in ARCHIVE_SUFFIXES:
        raise UserError(f"{target.name} is an archive. Unpack it, and open the folder.")
    else:
        raise UserError(
            f"{target.name} is not an image, a video or an annotation file of a kind that tileviz reads."
        )
    problems: list[Problem] = []
    files = without_exported_copies(root, walk(root, problems, progress))
    results = find_results(root, files)
    return Inventory(root, without_results(files, results), named, False, problems, results)


def _root_of(annotations: Path) -> Path:
    """Return the folder whose pictures an annotation file most likely describes."""
    folder = annotations.parent
    if annotations.suffix.lower() in YAML_SUFFIXES:
        with Annotations("YOLO").skipping(annotations):  # A broken file is reported when it is read.
            stated = folder / read_config(annotations).stated_root
            if stated.is_dir():
                folder = existing(stated)
    if folder.name.lower() in ("annotations", "labels", "anno", "gt", "rois"):
        return folder.parent
    return folder


def _possible_annotations(root: Path, files: list[str]) -> list[Path]:
    return [root / file for file in files if may_hold_annotations(root, file)]


def _named_files(named: Path, progress: Progress) -> list[Path]:
    """Return the files that ``--annotations`` stands for. YOLO's come in a set, whichever one is named."""
    if named.is_dir():
        inside = walk(named, [], progress)
        outlines = [file for file in inside if file.endswith(OUTLINES_NAME)]
        files = _possible_annotations(named, without_results(inside, find_results(named, inside)) + outlines)
        only_boxes = all(path.suffix.lower() == ".txt" and not holds_names(path) for path in files)
        return files + _names_in(named.parent) if only_boxes else files
    if holds_names(named) or named.suffix.lower() in CONFIG_SUFFIXES:
        root = _root_of(named)
        others = _possible_annotations(root, walk(root, [], progress))
        texts = [path for path in others if path.suffix.lower() == ".txt" or holds_names(path)]
        return [named, *texts]
    if named.suffix.lower() == ".txt":
        return [named, *_names_in(named.parent)]
    return [named]


def _names_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if holds_names(path)]
