"""Name the classes of label images that have a black and white channel for each."""

from collections.abc import Sequence

from tileviz.engine.dataset.model import Region
from tileviz.engine.io.label_images.census import Census
from tileviz.engine.io.label_images.legends import is_background, is_class
from tileviz.engine.io.label_images.names import Entry


def names_from_list(count: int, entries: Sequence[Entry]) -> list[str]:
    """Return a list's name for each of `count` channels, or none. Background need not have a channel."""
    names = [entry.name for entry in sorted(entries, key=lambda entry: entry.value or 0)]
    if len(names) != count:
        names = list(filter(is_class, names))
    return names if len(names) == count else []


def names_by_place(censuses: Sequence[Census]) -> list[str]:
    """Number the channels of these files. The first is background if it fills just what the others leave."""
    names = [f"channel {place}" for place in range(1, len(censuses[0].channels) + 1)]
    values = {value for census in censuses for value in census.values}
    if all(value == 1 or (value and not value & 1) for value in values):
        names[0] = "background"
    return names


def regions_of_channels(census: Census, names: Sequence[str], picture_pixels: int) -> tuple[Region, ...]:
    """Return a file's regions. Where channels overlap, one value has a region for each of their classes."""
    scale = picture_pixels / (census.width * census.height)
    regions = []
    for value, pixels in zip(census.values, census.pixels, strict=True):
        present = [name for bit, name in enumerate(names) if value >> bit & 1]
        if all(is_class(name) or is_background(name) for name in present):
            classes: list[str | None] = [name for name in dict.fromkeys(present) if is_class(name)]
            regions += [Region(value, name, round(pixels * scale)) for name in classes or [None]]
    return tuple(regions)
