"""The pixels that a pixel classifier learns from, drawn from each labelled picture."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.coverage import draw_stroke
from tileviz.engine.dataset.levels import Range
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.dataset.tiles import Tile
from tileviz.engine.decomposition.segmentation import enlarged
from tileviz.engine.features.covering import hidden_pixels
from tileviz.engine.features.filters import FilterResponses, read_responses
from tileviz.engine.features.fingerprints import fingerprint
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.io.media import middle_frame
from tileviz.engine.io.pictures.picture import Picture
from tileviz.engine.learning import region_growing
from tileviz.engine.learning.ground_truth import STROKES_SHARE

#: At most this many pictures teach, and each gives so many pixels of each class, and of the whole picture.
MOST_PICTURES = 48
_PIXELS_A_CLASS = 2000
_ANY_PIXELS = 3000
#: Of a large picture, each class is drawn from this many tiles at most.
_TILES_A_CLASS = 6
_UNKNOWN = 0
_BACKGROUND = 1
#: Each picture keeps this many square patches of this side. A mosaic has so many of them along a side.
_PATCHES = 4
_PATCH_SIDE = 128
_MOSAIC_PATCHES = 4
_PATCH_BRIGHTNESS_SPREAD = 0.9
#: A step misleads the pixels this near to it.
_STEP_REACH = 6
#: A mosaic's background weighs this much against that of all the pictures.
_MOSAIC_WEIGHT = 0.1


class ClassPixels(NamedTuple):
    """Some of a class's pixels in a picture: their vectors and (x, y) from 0 to 1, and how many it has."""

    vectors: np.ndarray
    positions: np.ndarray
    total: int

    @property
    def pixels_each(self) -> float:
        """The number of the picture's pixels that each of these stands for."""
        return self.total / len(self.vectors)


class Patch(NamedTuple):
    """A square of a picture, with values from 0 to 1, and which of its pixels are the background."""

    picture: Picture
    is_background: np.ndarray


class PixelSample(NamedTuple):
    """One picture's pixels by class, with None for the background, and `any` of them whatever their class.

    `known` is the share of the picture that is labelled, and `size` is its (width, height). Of a
    picture with strokes, `grown` is the background once it has grown up to the edges beside them.
    """

    by_class: dict[str | None, ClassPixels]
    any: ClassPixels
    known: float
    size: tuple[int, int]
    patches: tuple[Patch, ...] = ()
    grown: ClassPixels | None = None


def pixel_labels(sample: Sample) -> tuple[np.ndarray, list[str | None]]:
    """Return an image in which 0 is unknown and n is the n-th of the names. The first is the background."""
    names: list[str | None] = [None, *sample.classes("boxes")]
    labels = np.zeros((sample.height, sample.width), np.uint8 if len(names) < 255 else np.uint16)
    if sample.accepted:
        labels[:] = (
            enlarged(sample.accepted.labels(sample.classes("boxes")), (sample.width, sample.height)) + 1
        )
    elif sample.is_annotated:
        coverage = rasterise(sample, (sample.width, sample.height))
        labels[coverage.unknown < 0.5] = _BACKGROUND
        for name, image in coverage.classes.items():
            labels[image > 0.5] = names.index(name) + 1
    for stroke in sample.paint:
        draw_stroke(labels, stroke, 1, names.index(stroke.label) + 1)
    return labels, names


def sample_pixels(sample: Sample, ignored: tuple[Area, ...]) -> PixelSample:
    """Draw a picture's pixels. They are remembered, so that a stroke repeats this for one picture alone."""
    return _sample_pixels(sample, ignored, fingerprint(sample))


@lru_cache(maxsize=MOST_PICTURES + 8)
def _sample_pixels(sample: Sample, ignored: tuple[Area, ...], version: str) -> PixelSample:
    responses = read_responses(sample, middle_frame(sample), ignored)
    labels, names = pixel_labels(sample)
    is_free = labels == _UNKNOWN
    if ignored:
        is_hidden = hidden_pixels(ignored, labels.shape)
        labels[is_hidden], is_free[is_hidden] = _UNKNOWN, False
    return _drawn(responses, labels, names, is_free)._replace(patches=_patches(responses, labels))


def _patches(responses: FilterResponses, labels: np.ndarray) -> tuple[Patch, ...]:
    if min(labels.shape) < _PATCH_SIDE:
        return ()
    corners = np.random.default_rng(0).integers(
        np.subtract(labels.shape, _PATCH_SIDE - 1), size=(_PATCHES, 2)
    )
    patches = []
    for top, left in corners:
        square = Tile(top, left, top + _PATCH_SIDE, left + _PATCH_SIDE).core
        values = responses.picture.part(*square).scaled(responses.ranges)
        patches.append(Patch(Picture(values, responses.picture.channels), labels[square] == _BACKGROUND))
    return tuple(patches)


def grown_background(pictures: Sequence[PixelSample]) -> list[PixelSample]:
    """Return each picture's grown background, if any. It weighs as much as the paint that it grew from."""
    return [
        picture._replace(by_class={None: picture.grown._replace(total=picture.by_class[None].total)})
        for picture in pictures
        if picture.grown
    ]


def stitched_background(pictures: Sequence[PixelSample]) -> list[PixelSample]:
    """Return the background's pixels beside the joins in a mosaic of the pictures' patches, if any.

    Where fields are stitched together their backgrounds meet in a step, which would pass for an object's rim.
    """
    patches = [patch for picture in pictures for patch in picture.patches]
    if not patches:
        return []
    random = np.random.default_rng(0)
    chosen = [patches[number] for number in random.integers(len(patches), size=_MOSAIC_PATCHES**2)]
    gains = np.exp(_PATCH_BRIGHTNESS_SPREAD * random.standard_normal(len(chosen), np.float32))

    def stitched(images: list[np.ndarray]) -> np.ndarray:
        return np.vstack([np.hstack(images[row::_MOSAIC_PATCHES]) for row in range(_MOSAIC_PATCHES)])

    values = stitched([gain * patch.picture.pixels for gain, patch in zip(gains, chosen, strict=True)])
    responses = FilterResponses(chosen[0].picture._replace(pixels=values.clip(max=1)), (Range(0, 1),))
    near_edge = np.ones((_PATCH_SIDE, _PATCH_SIDE), bool)
    near_edge[_STEP_REACH:-_STEP_REACH, _STEP_REACH:-_STEP_REACH] = False
    labels = stitched([patch.is_background & near_edge for patch in chosen]).view(np.uint8)
    if not labels.any():
        return []
    mosaic = _drawn(responses, labels, [None])
    total = sum(picture.by_class[None].total for picture in pictures if None in picture.by_class)
    background = mosaic.by_class[None]._replace(total=math.ceil(_MOSAIC_WEIGHT * total))
    return [mosaic._replace(by_class={None: background})]


def _grown_background(
    responses: FilterResponses, labels: np.ndarray, is_free: np.ndarray, tiles: Iterable[Tile]
) -> np.ndarray:
    """Return 1 where the background lies on these tiles, once it has grown into the pixels that are free."""
    background = np.zeros(labels.shape, np.uint8)
    for tile in tiles:
        window, core = tile.with_margin(region_growing.REACH)
        values = responses.picture.part(*window).scaled(responses.ranges)
        seeds = labels[window] == _BACKGROUND
        region = region_growing.grown(values, seeds, labels[window] > _BACKGROUND)
        background[tile.core] = (seeds | (region & is_free[window]))[core.core]
    return background


def _drawn(
    responses: FilterResponses, labels: np.ndarray, names: list[str | None], is_free: np.ndarray | None = None
) -> PixelSample:
    """Draw pixels of each label. Background strokes may grow into the pixels that are free."""
    tiles = responses.tiles
    counts = np.array([np.bincount(labels[tile.core].ravel(), minlength=len(names) + 1) for tile in tiles])
    present = [label for label in range(1, len(names) + 1) if counts[:, label].any()]

    random = np.random.default_rng(0)
    wanted = [_draw(labels, label, tiles, counts[:, label], _PIXELS_A_CLASS, random) for label in present]
    anywhere = _draw(labels, None, tiles, counts.sum(axis=1), _ANY_PIXELS, np.random.default_rng(0))
    known = 1 - counts[:, _UNKNOWN].sum() / labels.size
    draws = [*wanted, anywhere]
    totals = [
        *(counts[:, label].sum() for label in present),
        sum(labels[tile.core].size for tile in anywhere),
    ]
    if is_free is not None and known < STROKES_SHARE and _BACKGROUND in present:
        background = _grown_background(responses, labels, is_free, wanted[0])
        sizes = np.array([np.count_nonzero(background[tile.core]) for tile in tiles])
        draws.append(_draw(background, 1, tiles, sizes, _PIXELS_A_CLASS, random))
        totals.append(sizes.sum())

    drawn = (
        ClassPixels(*read, int(total)) for read, total in zip(_read(draws, responses), totals, strict=True)
    )
    by_class = {names[label - 1]: next(drawn) for label in present}
    height, width = labels.shape
    return PixelSample(by_class, next(drawn), known, (width, height), grown=next(drawn, None))


def _draw(
    labels: np.ndarray,
    label: int | None,
    tiles: list[Tile],
    counts: np.ndarray,
    most: int,
    random: np.random.Generator,
) -> dict[Tile, np.ndarray]:
    """Return random pixels with a label, or with None any, as flat places in each of a few tiles."""
    shares = counts / counts.sum()
    wanted = min(_TILES_A_CLASS, int(np.count_nonzero(counts)))
    chosen = random.choice(len(tiles), wanted, replace=False, p=shares)
    share_taken = min(most / counts[chosen].sum(), 1)
    drawn = {}
    for number in sorted(chosen):
        core = labels[tiles[number].core]
        places = core.size if label is None else np.flatnonzero(core == label)
        drawn[tiles[number]] = random.choice(
            places, int(np.ceil(share_taken * counts[number])), replace=False
        )
    return drawn


def _read(
    draws: list[dict[Tile, np.ndarray]], responses: FilterResponses
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the vectors and the positions of each draw. Each tile is filtered once."""
    height, width = responses.shape
    found: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in draws]
    for tile in sorted({tile for draw in draws for tile in draw}):
        own = responses.of(tile)
        for draw, parts in zip(draws, found, strict=True):
            if tile in draw:
                rows, columns = np.divmod(draw[tile], tile.shape[1])
                positions = np.column_stack([columns + tile.left + 0.5, rows + tile.top + 0.5]) / (
                    width,
                    height,
                )
                parts.append((own.at(rows, columns), positions))
    return [
        (np.vstack([vectors for vectors, _ in parts]), np.vstack([xy for _, xy in parts])) for parts in found
    ]
