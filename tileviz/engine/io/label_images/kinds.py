"""Choose the likeliest kind of values for a series of label images, and say which others it could hold."""

from collections.abc import Sequence
from statistics import median

from tileviz.engine.dataset.classes import MAX_CLASSES
from tileviz.engine.dataset.reading import ValueKind
from tileviz.engine.io.label_images.legends import Values, is_background, is_class
from tileviz.engine.io.label_images.names import Entry
from tileviz.engine.io.label_images.value_counts import ValueCounts

#: Few sets have more classes than this in one picture.
_MANY = 20
#: With fewer values in every picture, nothing tells objects from classes. A lone one needs more.
_SEVERAL = 5
_SEVERAL_ALONE = 8
#: Of the values that number objects, this share lie in one piece. The bar is lower where there are many.
_WHOLE = 0.9
_WHOLE_OF_MANY = 0.7
#: This share of the numbers is left after some objects were deleted.
_KEPT = 0.6
#: Among objects of one class, the largest has at most this many times the pixels of the middle one.
_ALIKE = 5
#: Strokes leave at least this share of the pixels unpainted.
_UNPAINTED = 0.8


def are_soft_masks(all_value_counts: Sequence[ValueCounts]) -> bool:
    """Say whether the series is black and white with soft edges, though some spots are too faint to tell."""
    with_greys = [
        value_counts
        for value_counts in all_value_counts
        if value_counts.soft or not value_counts.is_black_and_white
    ]
    like_edges = sum(value_counts.soft or value_counts.thin_greys for value_counts in with_greys)
    return any(map(_has_soft_spot, with_greys)) and 2 * like_edges > len(with_greys)


def _has_soft_spot(value_counts: ValueCounts) -> bool:
    """Say whether a file is soft, or would be if its shapes were thick enough to reach white."""
    levels = len(value_counts.values)
    fades = (
        value_counts.thin_greys and levels > _MANY and value_counts.single_pieces < _WHOLE_OF_MANY * levels
    )
    return value_counts.soft or (fades and value_counts.bright > 0 and value_counts.values[0] == 0)


def likeliest_kind(values: Values, entries: Sequence[Entry]) -> ValueKind:
    """Return what the values most likely are. `entries` are those of the list that names them, if any."""
    if values.are_black_and_white:
        return "mask"
    if _are_strokes(values, entries):
        return "strokes"
    names_most = 2 * len(entries) > len(values.marked)
    has_one_class = sum(is_class(entry.name) for entry in entries) == 1
    return "objects" if (has_one_class or not names_most) and _number_objects(values) else "classes"


def possible_kinds(stored: Values) -> list[ValueKind]:
    """Return the kinds that would each give these values, as they are stored, another reading."""
    kinds: list[ValueKind] = []
    is_lossy = any(value_counts.lossy and value_counts.soft for value_counts in stored.all_value_counts)
    if not (stored.are_black_and_white or is_lossy):
        kinds += ["classes", "objects"]
    if stored.zero_may_be_unpainted:
        kinds.append("strokes")
    if stored.are_black_and_white or any(value_counts.bright for value_counts in stored.all_value_counts):
        kinds.append("mask")
    return kinds


def may_number_objects(values: Values) -> bool:
    """Say whether values that were taken for classes count 1, 2, 3… in every file, with one piece each."""
    numbers = [value_counts.marked for value_counts in values.all_value_counts]
    have_no_gap = all(marked == list(range(1, len(marked) + 1)) for marked in numbers)
    whole = sum(value_counts.single_pieces for value_counts in values.all_value_counts)
    return have_no_gap and len(values.marked) > 1 and whole >= _WHOLE * sum(map(len, numbers))


def _are_strokes(values: Values, entries: Sequence[Entry]) -> bool:
    """Say whether background has a value of its own, which leaves 0 for the pixels that nobody painted."""
    backgrounds = [entry for entry in entries if is_background(entry.name)]
    if not backgrounds or values.are_colours or not values.zero_may_be_unpainted:
        return False
    if any(entry.value is not None or entry.colour is not None for entry in entries):
        return all(entry.value != 0 for entry in entries) and backgrounds[0].value in values.marked
    if max(values.marked, default=0) != len(entries):  # Only counting from 1 names that value.
        return False
    if is_class(entries[0].name):
        return True
    # With background first, the list may count from 0 and lack a name. But a painter uses every brush.
    painted = [value_counts for value_counts in values.all_value_counts if value_counts.marked]
    with_background = sum(
        1 in value_counts.values and len(value_counts.marked) > 1 for value_counts in painted
    )
    is_sparse = values.share_of({0}) >= _UNPAINTED
    return is_background(entries[0].name) and is_sparse and with_background == len(painted)


def _number_objects(values: Values) -> bool:
    """Say whether each value is one object, as programs that segment cells write them."""
    files = [value_counts for value_counts in values.all_value_counts if value_counts.marked]
    counts = [len(value_counts.marked) for value_counts in files]
    if not files:
        return False
    whole = sum(value_counts.single_pieces for value_counts in files) / sum(counts)
    if max(counts) > _MANY and whole >= _WHOLE_OF_MANY:
        return True
    if values.are_colours:
        return False
    if len(values.marked) > MAX_CLASSES:
        return True

    highest = [max(set(value_counts.marked) & values.marked, default=0) for value_counts in files]
    kept = sum(len(values.marked.intersection(value_counts.marked)) for value_counts in files) / max(
        sum(highest), 1
    )
    counts_vary = 2 * max(map(counts.count, set(counts))) <= len(files)
    if max(counts) > _MANY and kept == 1 and len(set(counts)) > 1:
        return True
    if whole < _WHOLE:
        return False
    if len(values.marked) == sum(counts) > _MANY and max(counts) > 1:  # The numbers run on from file to file.
        return True
    are_alike = median(map(_spread_of_sizes, files)) <= _ALIKE
    if max(counts) < _SEVERAL:
        return False
    if len(files) == 1:
        return kept >= _KEPT and are_alike and counts[0] >= _SEVERAL_ALONE
    # The organs of a body are single pieces too, but nearly every picture has the same ones.
    return counts_vary and (kept == 1 or (kept >= _KEPT and are_alike))


def _spread_of_sizes(value_counts: ValueCounts) -> float:
    sizes = [pixels for value, pixels in zip(value_counts.values, value_counts.pixels, strict=True) if value]
    return max(sizes) / median(sizes)
