"""What the words in a path say of a file's role: a picture, a label image, or a lesser copy of one."""

import re
from functools import lru_cache
from typing import NamedTuple

from tileviz.engine.dataset.splits import split_named
from tileviz.engine.io.names import folded

_LABEL = (
    r"masks?|msk|labels?|lbls?|ann|annos?|annots?|annotations?|seg|segs|segmaps?|segmentations?|semantic"
    r"|gts?|gtfine|gtcoarse|groundtruths?|truth|trimaps?|panoptic|manual\d?|targets?|mattes?"
    r"|labelids|labeltrainids|instanceids"
)
_PICTURE = (
    r"images?|imgs?|jpegimages|photos?|pictures?|pics|frames?|inputs?|raw|rgb|sat|originals?|leftimg8bit"
)
#: Words that only tell one kind of label image from another.
_KIND = r"class|object|instances?|inst|colou?r(?:ed)?|rgb|viz|vis|ids?|binary|simple|cp|parts|ground|pixel"

_LABEL_WORD = re.compile(_LABEL)
_PICTURE_WORD = re.compile(_PICTURE)
_ROLE_WORD = re.compile(f"{_LABEL}|{_PICTURE}|{_KIND}|jpeg|png|dir")
#: Words end at punctuation, before a capital that follows a small letter, and within "trainannot".
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[a-z])(?=annot$)")

_GAP = r"[ ._-]"
#: The end of a name such as p1_mask, p1_mask_2, CamVid's p1_L or ADE20K's p1_parts_1.
_LABEL_ENDING = re.compile(
    rf"(?:(?:^|{_GAP}+)(?:(?:{_KIND}){_GAP})?|(?<=\d))(?:{_LABEL})(?:{_GAP}(?:{_LABEL}|{_KIND}))*$"
    rf"|{_GAP}(?:{_LABEL}){_GAP}\d$|_[lp]$|_parts_\d$"
)
#: The start of a name such as mask_001, or of one of ADE20K's single objects.
_LABEL_START = re.compile(rf"instance_\d+_(?=ade_)|(?:{_LABEL})(?:{_GAP}+|(?=\d))")
_PICTURE_MARK = re.compile(rf"(?:^|{_GAP}+)(?:{_PICTURE})$|^(?:{_PICTURE})(?:{_GAP}+|(?=\d))")
_NUMBERS_OBJECTS = re.compile("object|inst|panoptic|parts|cp_masks|man_seg")
_FOR_THE_EYE = re.compile("colou?r|rgb|vi[sz]")


class FolderRole(NamedTuple):
    """What a folder's path says.

    Attributes
    ----------
    labels : str
        The name in it that speaks of label images, or "" if none does or a deeper one speaks of pictures.
    is_plain : bool
        That name says nothing else, as ``train_masks`` does and ``with_mask`` does not.
    holds_pictures : bool
        A name in it speaks of pictures.
    words : frozenset of str
        Its other words, with each split under its usual name. Parallel folders have the same ones.
    """

    labels: str
    is_plain: bool
    holds_pictures: bool
    words: frozenset[str]


@lru_cache(maxsize=4096)
def folder_role(folder: str) -> FolderRole:
    labels = ""
    is_plain = False
    holds_pictures = False
    other_words: set[str] = set()
    for name in filter(None, folder.split("/")):
        words = [folded(word) for word in _WORD_BREAK.split(name) if word]
        whole = "".join(words)
        if _ROLE_WORD.fullmatch(whole):
            words = [whole]
        others = {split_named(word) or word for word in words if not _ROLE_WORD.fullmatch(word)}
        other_words |= others
        if any(map(_LABEL_WORD.fullmatch, words)):
            labels = name
            is_plain = all(map(split_named, others))
        elif any(map(_PICTURE_WORD.fullmatch, words)):
            holds_pictures = True
            if not is_plain:
                labels = ""
    return FolderRole(labels, is_plain, holds_pictures, frozenset(other_words))


def label_mark(stem: str) -> tuple[str, str]:
    """Return a pattern, such as ``*_mask``, for the part of a name that marks a label image, and the rest.

    `stem` is folded, and has no extension. Without such a part, the pattern is "".
    """
    ends_in_number = stem[-2:].isdigit()  # Most names do, and this is far quicker than the search.
    if not ends_in_number and (ending := _LABEL_ENDING.search(stem)):
        return "*" + re.sub(r"\d$", "?", ending[0]), stem[: ending.start()]
    if start := _LABEL_START.match(stem):
        return re.sub(r"\d", "?", start[0]) + "*", stem[start.end() :]
    return "", stem


def without_picture_mark(stem: str) -> str:
    """Return a folded name without a word such as ``img_`` or ``_leftImg8bit``."""
    return _PICTURE_MARK.sub("", stem)


def numbers_objects(name: str) -> bool:
    """Say whether label images of this name give each object a value, and not each class."""
    return _NUMBERS_OBJECTS.search(name.lower()) is not None


def preference(name: str) -> int:
    """Rank a kind of label image by its name, for a picture that has several. The lowest is the best."""
    name = name.lower()
    if numbers_objects(name):
        return 4
    if _FOR_THE_EYE.search(name):
        return 3
    if "coarse" in name or "trainids" in name or "2nd" in name:
        return 2
    return 0 if "manual" in name else 1
