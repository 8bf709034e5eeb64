"""Count the values that label images hold. That means decoding them, on all cores and only once."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import LabelImage, Problem, Region, Sample, Stamp
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.label_images.pixels import WHITE, Kind, Raster, read_raster
from tileviz.engine.io.media import stamp_of, suffix
from tileviz.engine.io.storage import cache_root
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: Files of these kinds may have been compressed with loss, which blurs their values.
LOSSY_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".avif", ".heic", ".heif"})
#: Only this many of a file's commonest values are kept. The others are unknown.
MAX_VALUES = 4096
#: In a black and white image with soft edges, this share of the pixels is within `_NEAR` of black or white.
_NEARLY_ALL = 0.9
_NEAR = 24
#: Soft edges have more levels than this, and of the pixels between black and white, no level has many.
_FEW_LEVELS = 8
_LONGEST_SOFT_RUN = 3
#: A flat image has few values, in runs of at least the short length on average, or any number in long runs.
_FEW_VALUES = 40
_SHORT_RUN = 3
_LONG_RUN = 12
_FILES_A_TASK = 64
#: This changes whenever a census is taken in another way, so that no old one is used.
_CACHE_VERSION = 1


class Census(NamedTuple):
    """What one label image holds: its `values`, each one's number of `pixels`, and its palette `colours`.

    A `soft` image is black and white but for its edges, and is counted as if it had only 0 and 255.
    `runs` is the number of stretches of one value along its rows, which tells flat areas from a photograph.
    A `blurred` image has values that compression made up.
    """

    width: int
    height: int
    kind: Kind
    soft: bool
    runs: int
    values: Sequence[int]
    pixels: Sequence[int]
    colours: Sequence[int] = ()
    blurred: bool = False

    @property
    def is_flat(self) -> bool:
        """Whether it is made of areas of one value, as a label image is and a photograph is not."""
        if self.blurred:
            return False
        mean_run = self.width * self.height / self.runs
        return mean_run >= (_SHORT_RUN if len(self.values) <= _FEW_VALUES else _LONG_RUN)


def take_census(path: str | Path) -> Census:
    """Decode a file and count its values. Raise `UserError` with the cause if that cannot be done."""
    raster = read_raster(path)
    census = _counted(raster)
    lossy = suffix(os.fspath(path)) in LOSSY_SUFFIXES
    has_many_levels = len(census.values) > _FEW_LEVELS
    if (has_many_levels or lossy) and _is_softly_black_and_white(raster, lossy):
        return _counted(Raster(raster.black_and_white(), "grey"))._replace(soft=True)
    return census._replace(blurred=True) if lossy and has_many_levels else census


def _counted(raster: Raster) -> Census:
    """Count by runs of one value, of which a label image has far fewer than it has pixels."""
    flat = raster.values.ravel()
    ends = np.flatnonzero(flat[1:] != flat[:-1])
    edges = np.concatenate(([-1], ends, [len(flat) - 1]))
    run_values = flat[edges[1:]]
    run_lengths = edges[1:] - edges[:-1]
    if flat.dtype == np.uint8:
        pixels = np.bincount(run_values, run_lengths)
        [values] = pixels.nonzero()
        pixels = pixels[values]
    else:
        values, value_of_run = np.unique(run_values, return_inverse=True)
        pixels = np.bincount(value_of_run, run_lengths)
        kept = np.sort(np.argsort(-pixels, kind="stable")[:MAX_VALUES])
        values = values[kept]
        pixels = pixels[kept]
    listed = values.tolist()
    palette = raster.palette
    colours = [palette[min(value, len(palette) - 1)] for value in listed] if palette else []
    height, width = raster.values.shape
    return Census(width, height, raster.kind, False, len(run_values), listed, list(map(int, pixels)), colours)


def _is_softly_black_and_white(raster: Raster, lossy: bool) -> bool:
    """Say whether an image is black and white, but for smoothed edges or the noise of compression.

    An index image is nearly black too, and may have 255 for unknown. But its dark values come in long runs.
    """
    if raster.values.dtype != np.uint8 and raster.kind == "grey":
        return False
    darkest, brightest = raster.channel_range()
    extreme = (brightest <= _NEAR) | (darkest >= WHITE - _NEAR)
    if extreme.mean() < _NEARLY_ALL:
        return False
    if lossy:
        return True
    flat = brightest.ravel()
    between = (flat > 0) & (flat < WHITE)
    runs_between = np.count_nonzero(between[1:] & (flat[1:] != flat[:-1]))
    return bool(flat.max() == WHITE and between.sum() <= _LONGEST_SOFT_RUN * runs_between)


class Counted(NamedTuple):
    """A file's census, and the stamp of the version that it was taken of."""

    stamp: Stamp
    census: Census


def take_censuses(
    root: Path, files: Sequence[str], problems: list[Problem], progress: Progress
) -> dict[str, Counted]:
    """Return the census of each of these files below `root`. Those that cannot be read go to `problems`."""
    entry = _cache_entry(root)
    stored = read_entry(entry)
    remembered = json.loads(bytes(stored)) if stored else {}
    found = {}
    new = []
    folder = os.fspath(root)
    for file in progress.track("Checking label images", files):
        try:
            stamp = stamp_of(f"{folder}/{file}")
        except OSError as error:
            problems.append(Problem(str(root / file), reason(error)))
            continue
        old_stamp, old_census = remembered.get(file, ((), ()))
        if tuple(old_stamp) == stamp:
            found[file] = Counted(stamp, Census(*old_census))
        else:
            new.append((file, stamp))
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
    files: Sequence[tuple[str, Stamp]],
    found: dict[str, Counted],
    problems: list[Problem],
    progress: Progress,
) -> None:
    def count(batch: Sequence[tuple[str, Stamp]]) -> list[tuple[str, Counted | Problem]]:
        outcomes: list[tuple[str, Counted | Problem]] = []
        for file, stamp in batch:
            progress.check()
            try:
                outcomes.append((file, Counted(stamp, take_census(f"{root}/{file}"))))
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


def _cache_entry(root: Path) -> Path:
    key = hashlib.blake2b(os.fsencode(root), digest_size=16).hexdigest()
    return cache_root() / "label-images" / key / f"census-{_CACHE_VERSION}"


def regions_of(census: Census, meanings: Mapping[int, str | None], picture_pixels: int) -> tuple[Region, ...]:
    """Return a file's regions, counted in pixels of its picture. A value with no meaning is unknown."""
    scale = picture_pixels / (census.width * census.height)
    return tuple(
        Region(value, meanings[value], round(pixels * scale))
        for value, pixels in zip(census.values, census.pixels, strict=True)
        if value in meanings
    )


def recounted(image: LabelImage, sample: Sample, meanings: Mapping[int, str | None]) -> LabelImage:
    """Return a label image whose file was edited. Its values keep their meanings, and new ones take these."""
    stamp = stamp_of(image.path)
    census = take_census(image.path)
    own = {region.value: region.label for region in image.regions}
    regions = regions_of(census, {**meanings, **own}, sample.width * sample.height)
    return image._replace(regions=regions, stamp=stamp, soft=census.soft)
