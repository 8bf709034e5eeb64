"""Decide what the values of a series of label images mean: a class, background, or unknown."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tileviz.engine.io.label_images.names import Entry, listed_by_tileviz
from tileviz.engine.io.label_images.pixels import DEEP_WHITE, GREY_TO_COLOUR, WHITE
from tileviz.engine.io.label_images.published import VOC_PALETTE
from tileviz.engine.io.label_images.value_counts import ValueCounts, stand_for_unknown
from tileviz.engine.wording import listed

#: Stands for the one class of a black and white image, until something gives it a name.
FOREGROUND = "foreground"

_BACKGROUND_NAME = re.compile(r"_*(background|bg|none)_*", re.IGNORECASE)
_UNKNOWN_NAME = re.compile(r"_*(void|ignored?|unlabell?ed|unknown|undefined|unannotated)_*", re.IGNORECASE)
#: The values that stand for unknown in images of 8 bits, of 16, and of signed numbers.
_UNKNOWN_VALUES = (WHITE, DEEP_WHITE, -1)
#: The values that mark the one class of a black and white image.
_WHITES = {1, WHITE, DEEP_WHITE}
#: Levels that are at least this far apart were chosen to be seen, and are no indices.
_VISIBLE_STEP = 30
#: A value takes the name of the class that is in the same pictures, if their lists agree this well (IoU).
_AGREEMENT = 0.8


class Values:
    """The values of a series of label images, as `keys` that mean the same in every file.

    A key is a colour, 0xRRGGBB, if any file is in colour or their palettes disagree. Else it is the value.
    """

    def __init__(self, all_value_counts: Sequence[ValueCounts]) -> None:
        self.all_value_counts = all_value_counts
        in_palettes = {
            pair
            for value_counts in all_value_counts
            for pair in zip(value_counts.values, value_counts.colours, strict=False)
        }
        #: The colour of each value, in palette images.
        self.palette = dict(in_palettes)
        palettes_disagree = len(self.palette) < len(in_palettes)
        has_colour_files = any(value_counts.kind == "colour" for value_counts in all_value_counts)
        #: Palettes of greys that disagree, as those of GIF files do, stand for plain numbers.
        self._are_greys = palettes_disagree and not any(colour % GREY_TO_COLOUR for _, colour in in_palettes)
        self.are_colours = has_colour_files or (palettes_disagree and not self._are_greys)
        if palettes_disagree:
            self.palette = {}
        self.keys = {key for value_counts in all_value_counts for key in self.keys_of(value_counts)}

    def keys_of(self, value_counts: ValueCounts) -> Sequence[int]:
        """Return the key of each of a file's values."""
        if value_counts.kind == "colour":
            return value_counts.values
        if not self.are_colours:
            greys = [colour // GREY_TO_COLOUR for colour in value_counts.colours] if self._are_greys else []
            return greys or value_counts.values
        return value_counts.colours or [value * GREY_TO_COLOUR for value in value_counts.values]

    def colour_of(self, key: int) -> int:
        return key if self.are_colours else self.palette.get(key, key * GREY_TO_COLOUR)

    @cached_property
    def are_black_and_white(self) -> bool:
        """Whether there is only background and one thing, which some files may mark with 1 and some 255."""
        marked = self.keys - {0}
        if self.are_colours:
            return len(marked) <= 1 and 0 in self.keys
        with_several = any(
            len(_WHITES.intersection(value_counts.values)) > 1 for value_counts in self.all_value_counts
        )
        return marked <= _WHITES and not with_several

    @cached_property
    def marked(self) -> set[int]:
        """The keys other than 0 and those that stand for unknown."""
        return {key for key in self.keys - {0} if not _stands_for_unknown(key, self)}

    def share_of(self, keys: Collection[int]) -> float:
        """Return the share of all pixels that have one of these keys."""
        pixels = sum(
            count
            for value_counts in self.all_value_counts
            for key, count in zip(self.keys_of(value_counts), value_counts.pixels, strict=True)
            if key in keys
        )
        return pixels / sum(
            value_counts.width * value_counts.height for value_counts in self.all_value_counts
        )

    @cached_property
    def zero_may_be_unpainted(self) -> bool:
        """Whether, if these are strokes, it is 0 that lies between them, and not a value such as 255."""
        if 0 not in self.keys:
            return False
        return self.are_black_and_white or self.share_of({0}) > self.share_of(self.keys - self.marked - {0})

    @property
    def are_grey_levels(self) -> bool:
        """Whether the values are spread evenly from black to white, such as 0, 128 and 255."""
        levels = sorted(self.keys | {0})
        step = WHITE / max(len(levels) - 1, 1)
        are_even = all(abs(level - place * step) <= 2 for place, level in enumerate(levels))
        return not self.palette and len(levels) > 2 and step >= _VISIBLE_STEP and are_even


@dataclass
class Legend:
    """The class of each key, or None for background. A key that it lacks is unknown."""

    meanings: dict[int, str | None] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)

    def name(self, key: int, name: str) -> None:
        """Give a key the meaning of a name from a list, which may say background or unknown."""
        if not _UNKNOWN_NAME.fullmatch(name):
            self.meanings[key] = None if is_background(name) else name


def one_class(values: Values, name: str = FOREGROUND) -> Legend:
    """Return the legend in which all but black is one class."""
    return Legend({key: name if key else None for key in values.keys})


def object_numbers(values: Values, entries: Sequence[Entry]) -> Legend:
    """Return the legend of images that give each object its own value. In VOC's, 255 is still unknown.

    The class takes its name from the `entries` of a list, if they have only one.
    """
    classes = [entry.name for entry in entries if is_class(entry.name)]
    legend = one_class(values, classes[0] if len(classes) == 1 else FOREGROUND)
    if not (values.are_black_and_white or values.are_grey_levels):
        for key in stand_for_unknown(values.keys):
            del legend.meanings[key]
    return legend


def counted_from_one(entries: Sequence[Entry], values: Values) -> Sequence[Entry]:
    """Return a list of bare names as a painting program numbers its brushes, which keeps 0 for unpainted."""
    if any(entry.value is not None or entry.colour is not None for entry in entries):
        return entries
    if not is_class(entries[0].name) and len(entries) not in values.keys:
        return entries  # Its first line is the one for 0.
    return [Entry(entry.name, value) for value, entry in enumerate(entries, 1)]


def from_names(values: Values, entries: Sequence[Entry], source: str, series: str) -> Legend | None:
    """Return the legend that a list of classes gives, or None if the list is not about these values."""
    classes = [entry.name for entry in entries if is_class(entry.name)]
    white_is_unknown = any(entry.value == WHITE and _UNKNOWN_NAME.fullmatch(entry.name) for entry in entries)
    if values.are_black_and_white and len(classes) == 1 and not white_is_unknown:
        return one_class(values, classes[0])
    legend = Legend()
    names = _names_by_key(values, entries, source, legend.doubts)
    if not names.keys() & (values.keys - {0}):
        return None
    for key in values.keys & names.keys():
        legend.name(key, names[key])
    legend.meanings |= {key: name for key, name in listed_by_tileviz(entries).items() if key in values.keys}
    rest = values.keys - names.keys()
    if 0 in rest and not source.lower().startswith("objectinfo"):  # In ADE20K, 0 is every other class.
        legend.meanings[0] = None
    unnamed = sorted(key for key in rest - {0} if not _stands_for_unknown(key, values))
    if unnamed:
        shown = [_key_text(key, values) for key in unnamed]
        legend.doubts.append(
            f"{source} has no name for {listed(shown)} in {series}, so those pixels were left out."
        )
    return legend


def is_background(name: str) -> bool:
    return _BACKGROUND_NAME.fullmatch(name) is not None


def is_class(name: str) -> bool:
    return not (is_background(name) or _UNKNOWN_NAME.fullmatch(name))


def _names_by_key(values: Values, entries: Sequence[Entry], source: str, doubts: list[str]) -> dict[int, str]:
    by_colour = {entry.colour: entry.name for entry in entries if entry.colour is not None}
    named = {
        key: by_colour[values.colour_of(key)] for key in values.keys if values.colour_of(key) in by_colour
    }
    if by_colour and (values.are_colours or len(named) >= len(values.keys - {WHITE})):
        return named

    by_value = {entry.value: entry.name for entry in entries if entry.value is not None}
    if not by_value:
        by_value = _numbered([entry.name for entry in entries], values, source, doubts)
    if values.are_colours:
        return {VOC_PALETTE[value]: name for value, name in by_value.items() if 0 <= value < WHITE}
    return by_value


def _numbered(names: list[str], values: Values, source: str, doubts: list[str]) -> dict[int, str]:
    """Number a plain list from 0, or from 1 if it leaves background out and the values show that."""
    if names[:1] == ["__ignore__"]:  # LabelMe numbers this one -1.
        names = names[1:]
    if values.are_grey_levels and len(names) == len(values.keys):
        return dict(zip(sorted(values.keys), names, strict=True))
    if not all(map(is_class, names[:1])) or (not all(map(is_class, names)) and len(names) not in values.keys):
        return dict(enumerate(names))
    last_from_one = VOC_PALETTE[len(names) % WHITE] if values.are_colours else len(names)
    if last_from_one in values.keys:
        return dict(enumerate(names, 1))
    if names and len(names) - 1 not in values.keys:
        doubts.append(
            f"The first name in {source}, {names[0]}, was given to the value 0. "
            "If 0 is background, put a line “background” above it."
        )
    return dict(enumerate(names))


def _stands_for_unknown(key: int, values: Values) -> bool:
    if values.are_colours:
        return key == VOC_PALETTE[WHITE]
    return key in _UNKNOWN_VALUES and key - 1 not in values.keys - {-2}


def _key_text(key: int, values: Values) -> str:
    return f"#{key:06x}" if values.are_colours else str(key)


def without_names(
    values: Values,
    series: str,
    company: Sequence[tuple[ValueCounts, Collection[str]]],
    zero: str = "background",
) -> Legend:
    """Return the legend of label images that no file explains.

    `company` has each file's count of values and the classes that its picture's other labels give it.
    `zero` is the word for what 0 means.
    """
    if values.are_black_and_white:
        return one_class(values)

    legend = Legend({0: None})
    classes = sorted(values.marked)
    if values.are_grey_levels:
        classes.append(WHITE)
        legend.doubts.append(f"The values in {series} are even steps of grey, so 255 was taken for a class.")
    names = _names_from_company(values, company)
    legend.meanings |= {key: names.get(key) or _key_text(key, values) for key in classes}
    if not names.keys() >= set(classes):
        what = "colours, and black" if values.are_colours else "numbers, and 0"
        how = "a class_dict.csv with the columns name, r, g, b" if values.are_colours else "a class_names.txt"
        legend.doubts.append(f"The classes in {series} go by their {what} is {zero}. Name them in {how}.")
    return legend


def _names_from_company(
    values: Values, company: Sequence[tuple[ValueCounts, Collection[str]]]
) -> Mapping[int, str]:
    """Name each key after the one class that is in the same pictures as it, and as no other key."""
    with_key = defaultdict(set)
    with_class = defaultdict(set)
    for picture, (value_counts, classes) in enumerate(company):
        if classes:
            for key in values.keys_of(value_counts):
                with_key[key].add(picture)
            for name in classes:
                with_class[name].add(picture)
    matches = [
        (key, name)
        for key, pictures in with_key.items()
        for name, others in with_class.items()
        if key and len(pictures & others) >= _AGREEMENT * len(pictures | others)
    ]
    keys = [key for key, _ in matches]
    names = [name for _, name in matches]
    return {key: name for key, name in matches if keys.count(key) == names.count(name) == 1}
