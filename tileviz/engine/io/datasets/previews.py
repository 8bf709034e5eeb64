"""Recognise the folders in which a tool keeps its output, or a copy of each picture for people to look at."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from tileviz.engine.dataset.reading import Offer
from tileviz.engine.io.names import media_stem

_PREVIEW_WORDS = r"visuali[sz](ations?|ed)|previews?|thumb(nail)?s?|overlays?"
_PREVIEWS = re.compile(rf".*({_PREVIEW_WORDS})|(.*[ _-])?(viz|vis|rendered)", re.IGNORECASE)
#: What a preview's name may have before or after its picture's.
_AFFIX = re.compile(rf"^({_PREVIEW_WORDS}|viz|vis)[ _.-]|[ _.-]({_PREVIEW_WORDS}|viz|vis)$", re.IGNORECASE)
#: Where Ultralytics puts the plots and predictions of each run.
_RUNS = re.compile(r"(^|/)runs/(detect|segment|classify|pose|obb|train|val)/")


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
