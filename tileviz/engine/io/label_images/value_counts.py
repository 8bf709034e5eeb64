"""Count the values that label images hold. That means decoding them, on all cores and only once."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import LabelImage, Problem, Region, Sample, Stamp
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.label_images import appearance
from tileviz.engine.io.label_images.pixels import DEEP_WHITE, WHITE, Kind, Raster, read_raster, read_stack
from tileviz.engine.io.media import stamp_of, suffix
from tileviz.engine.io.storage import cache_root
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: Files of these kinds may have been compressed with loss, which blurs their values.
LOSSY_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".avif", ".heic", ".heif"})
#: Of a photograph, only this many of the commonest values are kept. A label image keeps all of its own.
_VALUES_OF_PHOTOGRAPH = 4096
#: A soft edge has more levels than the few, or some levels of which one is far from both black and white.
_FEW_LEVELS = 8
_SOME_LEVELS = 5
_MIDDLE_GREYS = (0.1, 0.9)
#: A flat image has few values, in runs of at least the short length on average, or any number in long runs.
_FEW_VALUES = 40
_SHORT_RUN = 3
_LONG_RUN = 12
#: Or it is crowded: this share of its values lie in one piece each, and the middle one has this many pixels.
_SINGLE_PIECES = 0.7
_SMALL_OBJECT = 4
_FILES_A_TASK = 64
#: This changes whenever a count of values is taken in another way, so that no old one is used.
_CACHE_VERSION = 3


class ValueCounts(NamedTuple):
    """What one label image holds: its `values`, each one's number of `pixels`, and its palette `colours`.

    Attributes
    ----------
    runs : int
        The number of stretches of one value along its rows, which tells flat areas from a photograph.
    bright : int
        The number of pixels that are nearer to white than to black.
    single_pieces : int
        The number of values other than 0 that lie in one piece, as an object's number does.
        It is 0 where the values are plainly no such numbers.
    thin_greys : bool
        Its values between black and white form no areas.
    soft : bool
        It is black and white but for its edges, or for the noise of compression.
    lossy : bool
        Its values were not stored exactly, or are fractions.
    channels : sequence of str
    slices : int
        As in `Raster`.
    """

    width: int
    height: int
    kind: Kind
    runs: int
    values: Sequence[int]
    pixels: Sequence[int]
    colours: Sequence[int] = ()
    bright: int = 0
    single_pieces: int = 0
    thin_greys: bool = False
    soft: bool = False
    lossy: bool = False
    channels: Sequence[str] = ()
    slices: int = 1

    @property
    def marked(self) -> list[int]:
        """Its values other than 0."""
        return [value for value in self.values if value]

    @property
    def is_black_and_white(self) -> bool:
        return self.marked in ([], [1], [WHITE], [DEEP_WHITE])

    @property
    def blurred(self) -> bool:
        """Whether it has values that compression made up, and is no black and white image."""
        return self.lossy and not self.soft and len(self.values) > _FEW_LEVELS

    @property
    def is_flat(self) -> bool:
        """Whether it is made of areas of one value, as a label image is and a photograph is not."""
        if self.blurred:
            return False
        mean_run = self.width * self.height / self.runs
        if mean_run >= (_SHORT_RUN if self.soft or len(self.values) <= _FEW_VALUES else _LONG_RUN):
            return True
        are_whole = self.single_pieces >= _SINGLE_PIECES * len(self.values)
        return len(self.values) > _FEW_VALUES and are_whole and median(self.pixels) >= _SMALL_OBJECT

    def rounded(self) -> "ValueCounts":
        """Return the count of values of this image with each pixel rounded to 0 or 255."""
        counts = {0: self.width * self.height - self.bright, WHITE: self.bright}
        values = [value for value, pixels in counts.items() if pixels]
        pixels = [counts[value] for value in values]
        return self._replace(
            kind="grey", values=values, pixels=pixels, colours=(), single_pieces=0, soft=True
        )


def count_values(path: str | Path, slice_number: int | None = None) -> ValueCounts:
    """Decode a file and count its values. Raise `UserError` with the cause if that cannot be done."""
    return _count_raster(read_raster(path, slice_number), path)


def _count_raster(raster: Raster, path: str | Path) -> ValueCounts:
    values, pixels, runs = _counted(raster.values)
    height, width = raster.values.shape
    lossy = raster.fractions or suffix(os.fspath(path)) in LOSSY_SUFFIXES
    palette = raster.palette
    colours = [palette[min(value, len(palette) - 1)] for value in values.tolist()] if palette else []
    levels = Raster(np.array(colours), "colour") if colours else raster._replace(values=values)
    _, brightness = levels.channel_range()
    bright = int(pixels[brightness > levels.white // 2].sum())
    greys = pixels[(brightness != 0) & (brightness != levels.white)].sum()
    has_grey_areas = not lossy and greys > _LONG_RUN * runs  # This spares most files a closer look.
    thin_greys, soft = (
        (False, False) if has_grey_areas else _softness(raster, brightness / levels.white, lossy)
    )
    if soft:
        *_, runs = _counted(raster.black_and_white())

    is_grainy = 2 * runs > width * height + height
    if len(values) <= 2:  # One thing on its background needs no closer look.
        single_pieces = int(values.any())
    elif lossy or is_grainy or _are_scattered(values.tolist()):
        single_pieces = 0
    else:
        single_pieces = appearance.count_single_pieces(raster.values, values)
    value_counts = ValueCounts(
        width,
        height,
        raster.kind,
        runs,
        values.tolist(),
        pixels.tolist(),
        colours,
        bright,
        single_pieces,
        thin_greys,
        soft,
        lossy,
        raster.channels,
        raster.slices,
    )
    if raster.kind == "colour" and len(values) > _VALUES_OF_PHOTOGRAPH and not value_counts.is_flat:
        kept = np.sort(np.argsort(-pixels, kind="stable")[:_VALUES_OF_PHOTOGRAPH])
        return value_counts._replace(values=values[kept].tolist(), pixels=pixels[kept].tolist())
    return value_counts


def _are_scattered(values: list[int]) -> bool:
    """Say whether sorted values are few and far apart, as a picture's classes are and its objects are not."""
    numbers = [value for value in values if value not in (0, WHITE, DEEP_WHITE)]
    return 0 < len(numbers) <= _FEW_LEVELS and numbers[-1] - numbers[0] >= 2 * len(numbers)


def _counted(image: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the values, each one's pixels, and the number of runs. Counting by runs is far quicker."""
    flat = image.ravel()
    ends = np.flatnonzero(flat[1:] != flat[:-1])
    edges = np.concatenate(([-1], ends, [len(flat) - 1]))
    run_values = flat[edges[1:]]
    run_lengths = edges[1:] - edges[:-1]
    if flat.dtype == np.uint8:
        pixels = np.bincount(run_values, run_lengths)
        values = np.flatnonzero(pixels).astype(np.uint8)
        pixels = pixels[values]
    else:
        values, value_of_run = np.unique(run_values, return_inverse=True)
        pixels = np.bincount(value_of_run, run_lengths)
    return values, pixels.astype(np.int64), len(run_values)


def _softness(raster: Raster, brightness: np.ndarray, lossy: bool) -> tuple[bool, bool]:
    """Return the counts' `thin_greys` and `soft`. `brightness` is that of each value, from 0 to 1.

    An image of indices is nearly black too, and may have 255 for unknown. But its dark values form areas.
    """
    if raster.kind == "channels":
        return False, False
    if lossy and appearance.is_nearly_black_and_white(raster):
        return False, True
    darker, lighter = _MIDDLE_GREYS
    has_middle_grey = bool(((darker < brightness) & (brightness < lighter)).any())
    has_many_levels = len(brightness) > _FEW_LEVELS
    if not ((has_middle_grey or has_many_levels) and appearance.has_thin_greys(raster)):
        return False, False
    if len(brightness) < _SOME_LEVELS or brightness.max() != 1:
        return True, False
    return True, appearance.is_mostly_black_and_white(raster) or appearance.is_nearly_black_and_white(raster)


class Counted(NamedTuple):
    """A file's stamp, its picture's number of `slices`, and its count of values or one for each slice."""

    stamp: Stamp
    slices: int
    value_counts: Sequence[ValueCounts]


def count_values_of_all(
    root: Path, files: Mapping[str, int], problems: list[Problem], progress: Progress
) -> dict[str, Counted]:
    """Count the values in each of these files below `root`. Those that cannot be read go to `problems`.

    `files` gives, for each, the number of slices that its picture has.
    """
    entry = _cache_entry(root)
    stored = read_entry(entry)
    remembered = json.loads(bytes(stored)) if stored else {}
    found = {}
    new = []
    folder = os.fspath(root)
    for file in progress.track("Checking label images", list(files)):
        try:
            stamp = stamp_of(f"{folder}/{file}")
        except OSError as error:
            problems.append(Problem(str(root / file), reason(error)))
            continue
        old_stamp, slices, old_counts = remembered.get(file, ((), 0, ()))
        if (tuple(old_stamp), slices) == (stamp, files[file]):
            found[file] = Counted(stamp, slices, [ValueCounts(*counts) for counts in old_counts])
        else:
            new.append((file, stamp, files[file]))
    if not new:
        return found

    try:
        _count_new(root, new, found, problems, progress)
    finally:  # What was counted before a cancellation need not be counted again.
        with suppress(OSError, UserError):
            write_entry(entry, json.dumps(found).encode())
    return found


def _count_new(
    root: Path,
    files: Sequence[tuple[str, Stamp, int]],
    found: dict[str, Counted],
    problems: list[Problem],
    progress: Progress,
) -> None:
    def count(batch: Sequence[tuple[str, Stamp, int]]) -> list[tuple[str, Counted | Problem]]:
        outcomes: list[tuple[str, Counted | Problem]] = []
        for file, stamp, slices in batch:
            progress.check()
            try:
                outcomes.append(
                    (file, Counted(stamp, slices, _count_slices(f"{root}/{file}", slices, progress)))
                )
            except UserError as error:
                outcomes.append(
                    (file, Problem(str(root / file), f"this label image cannot be read: {error}"))
                )
        return outcomes

    batches = [files[start : start + _FILES_A_TASK] for start in range(0, len(files), _FILES_A_TASK)]
    for outcomes in parallel_map(count, batches, progress, "Reading label images"):
        for file, outcome in outcomes:
            if isinstance(outcome, Problem):
                problems.append(outcome)
            else:
                found[file] = outcome


def _count_slices(path: str, slices: int, progress: Progress) -> list[ValueCounts]:
    """Return a count for each of its picture's slices if a file is a stack, and otherwise just one."""
    counts = []
    for raster in read_stack(path, slices) if slices > 1 else ():
        progress.check()
        counts.append(_count_raster(raster, path))
    return counts or [count_values(path)]


def _cache_entry(root: Path) -> Path:
    key = hashlib.blake2b(os.fsencode(root), digest_size=16).hexdigest()
    return cache_root() / "label-images" / key / f"census-{_CACHE_VERSION}"


def regions_of(
    value_counts: ValueCounts, meanings: Mapping[int, str | None], picture_pixels: int
) -> tuple[Region, ...]:
    """Return a file's regions, counted in pixels of its picture. A value with no meaning is unknown."""
    scale = picture_pixels / (value_counts.width * value_counts.height)
    return tuple(
        Region(value, meanings[value], round(pixels * scale))
        for value, pixels in zip(value_counts.values, value_counts.pixels, strict=True)
        if value in meanings
    )


def recounted(image: LabelImage, sample: Sample, meanings: Mapping[int, str | None]) -> LabelImage:
    """Return a label image whose file was edited. Its values keep their meanings, and new ones take these."""
    stamp = stamp_of(image.path)
    value_counts = count_values(image.path, image.slice_number)
    was_mask = len(image.regions) <= 2
    soft = (was_mask and value_counts.soft) or (image.soft and not value_counts.is_black_and_white)
    value_counts = value_counts.rounded() if soft else value_counts
    meanings = {**meanings, **{region.value: region.label for region in image.regions}}
    meanings = {**_new_objects(value_counts, meanings), **meanings}
    regions = regions_of(value_counts, meanings, sample.width * sample.height)
    if value_counts.kind == "channels":  # Where channels overlap, a value has several classes.
        counts = {region.value: region.pixels for region in regions}
        shared = [old._replace(pixels=counts[old.value]) for old in image.regions if old.value in counts]
        regions = tuple(dict.fromkeys([*shared, *regions]))
    return image._replace(regions=regions, stamp=stamp, soft=soft)


def _new_objects(value_counts: ValueCounts, meanings: Mapping[int, str | None]) -> dict[int, str | None]:
    """Return the class of each number that a file could have gained, if the values number objects."""
    classes = [name for name in meanings.values() if name]
    if len(set(classes)) != 1 or len(classes) <= 2:
        return {}
    return dict.fromkeys(set(value_counts.marked) - stand_for_unknown(set(value_counts.values)), classes[0])


def stand_for_unknown(numbers: set[int]) -> set[int]:
    """Return those of these objects' numbers that are the last of their type, and far from all the others."""
    last = max(numbers, default=0)
    is_apart = last in (WHITE, DEEP_WHITE) and numbers.isdisjoint(range(last - _FEW_VALUES, last))
    return numbers & {-1, last} if is_apart else numbers & {-1}
