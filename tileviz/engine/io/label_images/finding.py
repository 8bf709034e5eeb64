"""Tell a dataset's label images from its pictures.

Files are judged in series, such as all those in folders called ``masks`` or all those named ``*_seg.png``.
A series holds label images if its name or its place suggests so, a few of its files look like flat areas
and not like photographs, and they have pictures to belong to. What the user states overrules all that.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Problem
from tileviz.engine.dataset.reading import Corrections, Offer
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.yolo_configs import holds_names
from tileviz.engine.io.images import IMAGE_SUFFIXES
from tileviz.engine.io.label_images.cell_tracking import DOUBTS, GOLD, LINEAGES, SILVER, find_references
from tileviz.engine.io.label_images.names import Entry, read_lists_of_classes
from tileviz.engine.io.label_images.pairing import File, Pair, Partners
from tileviz.engine.io.label_images.published import COMPANION
from tileviz.engine.io.label_images.roles import folder_role
from tileviz.engine.io.label_images.value_counts import LOSSY_SUFFIXES, ValueCounts, count_values
from tileviz.engine.io.media import suffix
from tileviz.engine.io.names import bare_stem, folded
from tileviz.engine.progress import Progress

#: This many files of a series are looked at.
_LOOKED_AT = 3
#: Folders whose names say nothing are only suspected in a dataset with at most this many names of folders.
_FEW_FOLDERS = 3
_NOT_FLAT = (
    "these seem to be label images, but their values are blurred or shaded, so they were left out; "
    "save them as PNG with one value for each class"
)
_NO_PICTURE = "it is a label image, but no single picture has its name"


class Series(NamedTuple):
    """Label images of one kind. `name` is their folder's name or their pattern, as a correction takes it."""

    name: str
    pairs: list[Pair]


@dataclass
class Found:
    """A dataset's `pictures`, the `series` of its label images, and what there is to say about that.

    `lists` has the entries of each file that lists classes, if there are label images for it to explain.
    """

    pictures: list[str]
    series: list[Series] = field(default_factory=list)
    lists: dict[str, list[Entry]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)

    def not_explaining(self, root: Path, files: list[Path]) -> list[Path]:
        """Return the files but for those that only explain label images, which are no annotations."""
        if not self.series:
            return files
        lists = {root / file for file in self.lists}
        return [
            path
            for path in files
            if holds_names(path)
            or not (path in lists or path.name in LINEAGES or COMPANION.fullmatch(path.name))
        ]


class _Suspects(NamedTuple):
    """Files that may be a series. They are `stated` by the user, or `named` like label images, or neither."""

    name: str
    files: list[File]
    stated: bool = False
    named: bool = False


def find_label_images(
    root: Path,
    media: list[str],
    files: list[str],
    corrections: Corrections,
    progress: Progress,
    foreign: Sequence[str] = (),
) -> Found:
    """Sort the `media` among the `files` below `root`. Raise `UserError` for a correction that names none.

    `foreign` are the files of formats that are not read. They may be pictures, which have label images too.
    """
    found = Found(media)
    stills = [File.at(path) for path in media if suffix(path) in IMAGE_SUFFIXES]
    stills = _without_cell_tracking(root, stills, corrections, found)
    unread = [File.at(path) for path in foreign]
    suspects = _stated(stills, [entry for entry in corrections.label_images if entry not in (GOLD, SILVER)])
    decided = {file.path for group in suspects for file in group.files}
    undecided = [file for file in stills if file.path not in decided]
    suspects += _named(undecided, unread) or _beside_pictures(undecided) or _in_parallel_folders(undecided)
    if suspects:
        _Judge(root, found, unread, progress).sort(stills, suspects, corrections)
    if found.series:
        found.lists = read_lists_of_classes(root, files)
    return found


def _without_cell_tracking(
    root: Path, stills: list[File], corrections: Corrections, found: Found
) -> list[File]:
    """Add the outlines in the Cell Tracking Challenge's layout to `found`, and return the other files."""
    denied = corrections.not_label_images
    references = find_references([file for file in stills if not any(_matches(file, it) for it in denied)])
    patterns = [pattern for pattern in (SILVER, GOLD) if pattern in references.outlines]
    if not references.files:
        return stills

    if patterns:
        used = next((pattern for pattern in patterns if pattern in corrections.label_images), patterns[0])
        found.series.append(Series(used, references.outlines[used]))
        found.doubts.append(DOUBTS[used])
    paired = {pair.label_image for pairs in references.outlines.values() for pair in pairs}
    found.problems += [
        Problem(str(root / file.path), _NO_PICTURE)
        for file in references.files
        if file not in paired and file.stem.startswith("man_seg")
    ]
    set_aside = {file.path for file in references.files}
    found.pictures = [path for path in found.pictures if path not in set_aside]
    return [file for file in stills if file.path not in set_aside]


def _matches(file: File, entry: str) -> bool:
    """Say whether an entry of a correction, which is a folder's name, a path or a pattern, covers a file."""
    entry = folded(entry).replace("\\", "/").removeprefix("./").strip("/")
    path = folded(file.path)
    return f"/{entry}/" in f"/{path}/" or fnmatchcase(path, entry) or fnmatchcase(path, f"*/{entry}")


def _stated(stills: list[File], entries: Sequence[str]) -> list[_Suspects]:
    suspects = []
    for entry in entries:
        files = [_with_mark(file, entry) for file in stills if _matches(file, entry)]
        if not files:
            raise UserError(f"No pictures are in or match “{entry}”, so it cannot hold label images.")
        suspects.append(_Suspects(entry, files, stated=True))
    return suspects


def _with_mark(file: File, entry: str) -> File:
    """Return a file without the words that a pattern such as ``*_cells.png`` puts around its name."""
    start, star, end = folded(posixpath.basename(entry)).partition("*")
    if not star or file.mark:
        return file
    return file._replace(core=file.stem.removeprefix(start).removesuffix(end.rpartition(".")[0] or end))


def _named(stills: list[File], unread: list[File]) -> list[_Suspects]:
    """Return the series whose folders or whose own names speak of label images."""
    folders = {file.folder for file in stills}
    stems = {bare_stem(file.core) for file in stills} if unread else set()
    with_pictures = folders | {file.folder for file in unread if bare_stem(file.stem) in stems}
    shared = len(posixpath.commonpath(with_pictures)) if folders else 0  # It is the dataset's name, at most.
    label_folders = {folder: folder_role(folder[shared:]).labels for folder in folders}
    groups: dict[tuple[str, str, str], list[File]] = defaultdict(list)
    for file in stills:
        if file.mark or label_folders[file.folder]:
            groups[label_folders[file.folder], file.mark, file.ending].append(file)
    series_in_folder = Counter(folder for folder, _, _ in groups)
    suspects = []
    for (folder, mark, ending), files in groups.items():
        folder_says_it = folder and (not mark or series_in_folder[folder] == 1)
        suspects.append(_Suspects(folder if folder_says_it else f"{mark}.{ending}", files, named=True))
    return suspects


def _beside_pictures(stills: list[File]) -> list[_Suspects]:
    """Return the files that have a namesake of another type in their own folder, by their type."""
    if len({file.ending for file in stills}) < 2:
        return []
    namesakes = Counter((file.folder, file.stem) for file in stills)
    groups = defaultdict(list)
    for file in stills:
        if namesakes[file.folder, file.stem] > 1 and f".{file.ending}" not in LOSSY_SUFFIXES:
            groups[f"*.{file.ending}"].append(file)
    return [_Suspects(name, files) for name, files in groups.items()]


def _in_parallel_folders(stills: list[File]) -> list[_Suspects]:
    """Return the folders, of a few, in which every file has a namesake in another."""
    groups = defaultdict(list)
    for file in stills:
        groups[file.folder.rpartition("/")[2]].append(file)
    if not 1 < len(groups) <= _FEW_FOLDERS:
        return []
    namesakes = Counter(file.stem for file in stills)
    return [
        _Suspects(name, files)
        for name, files in groups.items()
        if name
        and all(namesakes[file.stem] > 1 and f".{file.ending}" not in LOSSY_SUFFIXES for file in files)
    ]


class _Judge:
    """Decides which suspects are label images, and writes the outcome into `found`."""

    def __init__(self, root: Path, found: Found, unread: list[File], progress: Progress) -> None:
        self._root = root
        self._found = found
        self._unread = unread
        self._progress = progress
        self._set_aside: set[str] = set()
        self._choices: list[str] = []

    def sort(self, stills: list[File], suspects: list[_Suspects], corrections: Corrections) -> None:
        flat = []
        shaded = []
        for group in suspects:
            is_denied = any(_matches(group.files[0], entry) for entry in corrections.not_label_images)
            if is_denied and not group.stated:
                self._choices.append(group.name)
            elif (
                group.stated or (group.named and corrections.label_values == "mask") or self._look_flat(group)
            ):
                flat.append(group)
            elif group.named and folder_role(group.files[0].folder).is_plain:
                shaded.append(group)

        suspected = {file.path for group in (*flat, *shaded) for file in group.files}
        pictures = [file for file in stills if file.path not in suspected]
        has_picture_folder = any(
            folder_role(folder).holds_pictures for folder in {f.folder for f in pictures}
        )
        partners = Partners(pictures)
        for group in flat:
            self._judge_flat(group, partners, has_picture_folder)
        for group in shaded:
            if has_picture_folder and 2 * len(partners.pairs(group.files, loosely=False)) > len(group.files):
                self._take(group)
                self._found.problems.append(Problem(str(self._root / group.files[0].folder), _NOT_FLAT))

        self._found.pictures = [path for path in self._found.pictures if path not in self._set_aside]
        if self._choices:
            chosen = [group.name for group in suspects if group.files[0].path in self._set_aside]
            offer = Offer("label_images", tuple(dict.fromkeys(self._choices)), tuple(dict.fromkeys(chosen)))
            self._found.offers.append(offer)

    def _judge_flat(self, group: _Suspects, partners: Partners, has_picture_folder: bool) -> None:
        in_plain_folder = folder_role(group.files[0].folder).is_plain
        is_certain = group.stated or (group.named and in_plain_folder and has_picture_folder)
        pairs = partners.pairs(group.files, loosely=is_certain or (group.named and has_picture_folder))
        is_certain = is_certain or (group.named and self._have_unread_pictures(group))
        if not is_certain and 2 * len(pairs) <= len(group.files):
            return
        if not (group.stated or group.named):
            if not self._differ_in_kind(pairs[0]):
                return
            self._found.doubts.append(
                f"The files of {group.name} were taken for label images, since they are flat areas "
                "and have their pictures' names."
            )
        self._take(group)
        if pairs:
            self._found.series.append(Series(group.name, pairs))
        paired = {pair.label_image.path for pair in pairs}
        self._found.problems += [
            Problem(str(self._root / file.path), _NO_PICTURE)
            for file in group.files
            if file.path not in paired
        ]

    def _have_unread_pictures(self, group: _Suspects) -> bool:
        """Say whether most of the files belong to pictures of a format that is not read, such as DICOM."""
        # A file such as masks/p1.npy is the same labels in another form.
        label_folders = {file.folder for file in group.files if not file.mark}
        pictures = [file for file in self._unread if not file.mark and file.folder not in label_folders]
        return 2 * len(Partners(pictures).pairs(group.files, loosely=False)) > len(group.files)

    def _take(self, group: _Suspects) -> None:
        self._set_aside.update(file.path for file in group.files)
        self._choices.append(group.name)

    def _counted(self, files: Sequence[File]) -> list[ValueCounts]:
        """Return the counts of values of a few evenly spaced files, but for those that cannot be read."""
        all_value_counts = []
        for file in files[:: -(-len(files) // _LOOKED_AT)]:
            self._progress.check()
            with suppress(UserError):
                all_value_counts.append(count_values(self._root / file.path))
        return all_value_counts

    def _look_flat(self, group: _Suspects) -> bool:
        all_value_counts = self._counted(group.files)
        flat = [value_counts for value_counts in all_value_counts if value_counts.is_flat]
        if not group.named:  # With no name to go by, flat colours are a drawing, unless they are on black.
            flat = [
                value_counts
                for value_counts in flat
                if value_counts.kind != "colour" or 0 in value_counts.values
            ]
        return 2 * len(flat) > len(all_value_counts)

    def _differ_in_kind(self, pair: Pair) -> bool:
        """Say whether a picture has its label image's size, and could not be a label image itself."""
        all_value_counts = self._counted([pair.label_image]) + self._counted([pair.picture])
        if len(all_value_counts) < 2:
            return False
        labels, picture = all_value_counts
        is_richer = not picture.is_flat or (picture.kind == "colour" and labels.kind != "colour")
        return is_richer and (labels.width, labels.height) == (picture.width, picture.height)
