"""Name the classes of label images that have a black and white channel for each."""

from collections.abc import Sequence

from tileviz.engine.dataset.model import Region
from tileviz.engine.io.label_images.legends import is_background, is_class
from tileviz.engine.io.label_images.names import Entry
from tileviz.engine.io.label_images.value_counts import ValueCounts


def names_from_list(count: int, entries: Sequence[Entry]) -> list[str]:
    """Return a list's name for each of `count` channels, or none. Background need not have a channel."""
    names = [entry.name for entry in sorted(entries, key=lambda entry: entry.value or 0)]
    if len(names) != count:
        names = list(filter(is_class, names))
    return names if len(names) == count else []


def names_by_place(all_value_counts: Sequence[ValueCounts]) -> list[str]:
    """Number the channels of these files. The first is background if it fills just what the others leave."""
    names = [f"channel {place}" for place in range(1, len(all_value_counts[0].channels) + 1)]
    values = {value for value_counts in all_value_counts for value in value_counts.values}
    if all(value == 1 or (value and not value & 1) for value in values):
        names[0] = "background"
    return names


def regions_of_channels(
    value_counts: ValueCounts, names: Sequence[str], picture_pixels: int
) -> tuple[Region, ...]:
    """Return a file's regions. Where channels overlap, one value has a region for each of their classes."""
    scale = picture_pixels / (value_counts.width * value_counts.height)
    regions = []
    for value, pixels in zip(value_counts.values, value_counts.pixels, strict=True):
        present = [name for bit, name in enumerate(names) if value >> bit & 1]
        if all(is_class(name) or is_background(name) for name in present):
            classes: list[str | None] = [name for name in dict.fromkeys(present) if is_class(name)]
            regions += [Region(value, name, round(pixels * scale)) for name in classes or [None]]
    return tuple(regions)
