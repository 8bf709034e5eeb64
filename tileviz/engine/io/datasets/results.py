"""Recognise what tools have written into a dataset's folder: tileviz's results, and others' previews.

Results are known by their index. They are never pictures of the dataset, and a prediction never joins labels
that people made, unless the user says so. Where the pictures have no other labels, the predicted ones are
read, with a doubt. A preview is a copy of a picture for people to look at.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tileviz.engine.dataset.reading import Corrections, Offer
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.matching import Matcher
from tileviz.engine.io.export_index import INDEX_NAME, LABELS_ENDING, OUTLINES_NAME, Source, read_index
from tileviz.engine.io.label_images.finding import Found, Series
from tileviz.engine.io.label_images.names import read_lists_of_classes
from tileviz.engine.io.label_images.pairing import File, Pair
from tileviz.engine.io.label_images.writing import NAMES_FILE
from tileviz.engine.io.names import folded, media_stem

_PATTERN = f"*{LABELS_ENDING}"

_PREVIEW_WORDS = r"visuali[sz](ations?|ed)|previews?|thumb(nail)?s?|overlays?"
_PREVIEWS = re.compile(rf".*({_PREVIEW_WORDS})|(.*[ _-])?(viz|vis|rendered)", re.IGNORECASE)
#: What a preview's name may have before or after its picture's.
_AFFIX = re.compile(rf"^({_PREVIEW_WORDS}|viz|vis)[ _.-]|[ _.-]({_PREVIEW_WORDS}|viz|vis)$", re.IGNORECASE)
#: Where Ultralytics puts the plots and predictions of each run.
_RUNS = re.compile(r"(^|/)runs/(detect|segment|classify|pose|obb|train|val)/")


@dataclass(frozen=True)
class Results:
    """A folder of results. `home` is its path and `sources` has its files, from the dataset's root."""

    home: str
    sources: dict[str, Source]

    @property
    def name(self) -> str:
        """What a correction calls its label images."""
        return self.home or _PATTERN

    def is_named_in(self, entries: Sequence[str]) -> bool:
        own = {folded(self.name), folded(posixpath.basename(self.name))}
        return any(folded(entry).replace("\\", "/").removeprefix("./").strip("/") in own for entry in entries)

    @property
    def label_images(self) -> dict[str, str]:
        """The picture of each label image of a still."""
        return {
            file: source.picture
            for file, source in self.sources.items()
            if file.endswith(LABELS_ENDING) and source.picture and not source.frame
        }


def find_results(root: Path, files: Sequence[str]) -> list[Results]:
    """Return each folder of results among the `files` below `root`."""
    indexes = [file for file in files if file.endswith(INDEX_NAME)]
    present = set(files) if indexes else set()
    found = []
    for index in indexes:
        home = posixpath.dirname(index)
        with suppress(UserError):  # Then it is someone else's file, and is read like any other.
            listed = {posixpath.join(home, name): source for name, source in read_index(root / index).items()}
            sources = {file: source for file, source in listed.items() if file in present}
            found.append(Results(home, sources | {index: Source()}))
    return found


def without_results(files: Sequence[str], results: Sequence[Results]) -> list[str]:
    written = {file for each in results for file in each.sources}
    return [file for file in files if file not in written]


def of_other_files(corrections: Corrections, results: Sequence[Results]) -> Corrections:
    """Return the corrections without those that name predicted label images."""
    others = [
        entry
        for entry in corrections.label_images
        if not any(each.label_images and each.is_named_in([entry]) for each in results)
    ]
    return replace(corrections, label_images=tuple(others))


def add_predictions(
    root: Path, results: Sequence[Results], found: Found, corrections: Corrections, unasked: bool
) -> list[Path]:
    """Add one folder's label images to `found`: that which the user names, or if `unasked` the last.

    Return the file of outlines that is to be read in their place, if any.
    """
    offered = [each for each in results if each.label_images]
    allowed = [each for each in offered if unasked and not each.is_named_in(corrections.not_label_images)]
    stated = [each for each in offered if each.is_named_in(corrections.label_images)]
    chosen = (stated or allowed)[-1:]
    if offered:
        names = tuple(each.name for each in offered)
        found.offers.append(Offer("label_images", names, tuple(each.name for each in chosen)))
    for each in chosen:
        if pairs := _pairs(root, each, found.pictures):
            found.series.append(Series(_PATTERN, pairs))
            found.lists |= read_lists_of_classes(root, [posixpath.join(each.home, NAMES_FILE)])
            if not stated:
                found.doubts.append(f"The label images of {each.name} are tileviz's own predictions.")
    if offered or not unasked:
        return []
    outlines = [file for each in results for file in each.sources if file.endswith(OUTLINES_NAME)][-1:]
    found.doubts += [f"The outlines in {file} are tileviz's own predictions." for file in outlines]
    return [root / file for file in outlines]


def _pairs(root: Path, results: Results, pictures: list[str]) -> list[Pair]:
    """Pair each picture with the latest label image that the index has for it.

    The picture may since have moved, but a label image of its own comes before that of a namesake.
    """
    matcher = Matcher(root, pictures)
    known = set(pictures)
    index = root / results.home / INDEX_NAME
    own = {}
    moved = {}
    for file, stated in results.label_images.items():
        if (picture := matcher.relative(Path(stated))) in known:
            own[picture] = file
            continue
        with suppress(UserError):
            if (match := matcher.match(stated, index)) and match in known:
                moved[match] = file
    return [Pair(File.at(file), File.at(picture)) for picture, file in (moved | own).items()]


def is_output(file: str) -> bool:
    """Say whether a relative path is that of a file which training or running a detector left behind."""
    return "runs/" in file and _RUNS.search(file) is not None


def without_previews(pictures: list[str], kept: Sequence[str], offers: list[Offer]) -> list[str]:
    """Return the pictures but for those in a folder of previews, unless its name or path is in `kept`.

    Such a folder has a name that says so, and most of its pictures have a namesake outside it. An offer to
    keep such folders is added to `offers`.
    """
    pictures = [picture for picture in pictures if not is_output(picture)] or pictures
    suspect_of = {folder: _suspect_name(folder) for folder in set(map(posixpath.dirname, pictures))}
    if not any(suspect_of.values()):
        return pictures
    groups: dict[str | None, list[str]] = defaultdict(list)
    for picture in pictures:
        groups[suspect_of[posixpath.dirname(picture)]].append(picture)
    originals = {_stem(picture) for picture in groups.pop(None, [])}
    previews = {
        name: copies
        for name, copies in groups.items()
        if name and 2 * sum(_stem(copy) in originals for copy in copies) > len(copies)
    }
    left_out = {
        copy
        for name, copies in previews.items()
        for copy in copies
        if name not in kept and posixpath.dirname(copy) not in kept
    }
    if previews:
        offers.append(Offer("not_label_images", tuple(previews), tuple(set(previews).intersection(kept))))
    return [picture for picture in pictures if picture not in left_out]


def _suspect_name(folder: str) -> str | None:
    return next(filter(_PREVIEWS.fullmatch, folder.split("/")), None)


def _stem(picture: str) -> str:
    return _AFFIX.sub("", media_stem(posixpath.basename(picture)))
