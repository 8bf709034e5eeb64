"""Filter responses: what lies at and around each pixel, at six scales, in the picture as it was taken.

Each *plane* is the lightness, a colour axis of CIELAB, or a stored channel. It is blurred again and again,
and halved from the third scale on, so that σ is about 0.7, 1.7, 3, 6, 11 and 22 pixels. Every scale gives the
gradient's length and the Hessian's two eigenvalues, and the first four also the texture's strength and its
coherence. A plane of intensity adds its contrast with its surroundings, which no brightness changes.
docs/methods-heatmaps.md gives the reasons.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple
from weakref import WeakValueDictionary

import cv2
import numpy as np

from tileviz.engine.dataset.levels import Range
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.dataset.tiles import Tile, tiles_of
from tileviz.engine.features.covering import covered
from tileviz.engine.features.fingerprints import blaming_file, fingerprint
from tileviz.engine.io.media import read_stored
from tileviz.engine.io.pictures.picture import EIGHT_BITS, Picture
from tileviz.engine.progress import QUIET, Progress

#: Each scale's step in pixels, and its blur in those steps.
_SCALES = ((1, 0.7), (1, 1.5), (2, 1.4), (4, 1.2), (8, 1.2), (16, 1.2))
_TEXTURED_SCALES = 4
#: The scale at which an edge stands out from noise, and is still narrow.
_EDGE_SCALE = 2
#: A tile is read with this margin, beyond which the widest filter sees next to nothing.
_MARGIN = 96
_COARSEST_STEP = 16
#: A tile is mirrored at its far sides to a multiple of this, so that every response divides it evenly.
_PADDING = 32
#: Contrast is measured against at least this much variation, so that the noise of a plain field stays small.
_LEAST_SPREAD = 0.005
_LEAST_RANGE = 0.02
#: The local range is that of a square of this many steps.
_RANGE_SIDE = 7
#: The responses of a picture of at most this many pixels can be kept for the next model.
_MOST_KEPT_PIXELS = 1_500_000
#: So many rows of products fit in the processor's cache.
_STRIP_ROWS = 16


class FilterKind(NamedTuple):
    """What a filter measures. Its response grows as a power of the brightness, and falls as one of size."""

    name: str
    brightness_power: float
    size_power: float = 0


_LEVEL = FilterKind("level", 1)
_GRADIENT = FilterKind("gradient", 0.5, 0.5)
_GREATER_CURVATURE = FilterKind("greater curvature", 0.5, 1)
_LESSER_CURVATURE = FilterKind("lesser curvature", 0.5, 1)
_TEXTURE = FilterKind("texture", 0.5, 0.5)
_COHERENCE = FilterKind("coherence", 0)
_CONTRAST = FilterKind("contrast", 0)
_RIDGE_CONTRAST = FilterKind("ridge's contrast", 0, 2)
_PLACE_IN_RANGE = FilterKind("place in the local range", 0)


class Filter(NamedTuple):
    """What gives one value of a pixel's vector. It is `fine` if it has a response at every pixel."""

    plane: int
    kind: FilterKind
    scale: int
    fine: bool

    @property
    def scale_step(self) -> int:
        step, _ = _SCALES[self.scale]
        return step


class _Response(NamedTuple):
    """One response, with a value every `step` pixels."""

    image: np.ndarray
    step: int
    kind: FilterKind
    scale: int


def _blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def _shrunk(image: np.ndarray, factor: int) -> np.ndarray:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _enlarged(image: np.ndarray, factor: int) -> np.ndarray:
    return image if factor == 1 else cv2.resize(image, None, fx=factor, fy=factor)


def _lengths(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the lengths of vectors.

    The last bit of OpenCV's depends on where the arrays lie in memory, so no two fits would be the same.
    """
    squares = x * x
    squares += y * y
    return np.sqrt(squares, out=squares)


def _root(image: np.ndarray) -> np.ndarray:
    """Return signed square roots, which keep a few strong edges from drowning all the faint ones."""
    return np.copysign(np.sqrt(np.abs(image)), image)


def _responses(plane: np.ndarray, is_intensity: bool) -> Iterator[_Response]:
    """Yield one plane's responses. Its sides are multiples of `_PADDING`."""
    levels: list[np.ndarray] = []
    ridges = []
    for scale, (step, sigma) in enumerate(_SCALES):
        level = _blurred(plane if step == 1 else _shrunk(levels[-1], 2), sigma)
        levels.append(level)
        if scale < 2 or not is_intensity:  # The brightness far around a pixel says more of the lighting.
            yield _Response(level, step, _LEVEL, scale)
        dx, dy, dxx, dyy, dxy = (
            cv2.Sobel(level, -1, across, down, scale=1 / (8 if across + down == 1 else 4))
            for across, down in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        )
        gradient = _lengths(dx, dy)
        mean_curvature = (dxx + dyy) / 2
        reach = _lengths(dxx - mean_curvature, dxy)
        ridges.append(mean_curvature + reach)
        yield _Response(np.sqrt(gradient), step, _GRADIENT, scale)
        yield _Response(_root(ridges[-1]), step, _GREATER_CURVATURE, scale)
        yield _Response(_root(mean_curvature - reach), step, _LESSER_CURVATURE, scale)
        if scale < _TEXTURED_SCALES:
            yield _Response(np.sqrt(_blurred(_shrunk(gradient, 4), 1.5)), 4 * step, _TEXTURE, scale)
            xx, yy, xy = (_blurred(_shrunk(product, 2), 1.5) for product in (dx * dx, dy * dy, dx * dy))
            yield _Response(_lengths(xx - yy, 2 * xy) / (xx + yy + 1e-7), 2 * step, _COHERENCE, scale)
    if is_intensity:
        yield from _contrasts(levels, ridges)


def _contrasts(levels: list[np.ndarray], ridges: list[np.ndarray]) -> Iterator[_Response]:
    """Yield how each place stands out, in units of how much its surroundings vary."""
    finest, coarsest = levels[0], levels[-1]
    deviations = _shrunk(np.square(finest - _enlarged(coarsest, _COARSEST_STEP)), _COARSEST_STEP)
    spread = np.sqrt(_blurred(deviations, 1.3)) + _LEAST_SPREAD
    for scale, (step, _) in enumerate(_SCALES[:_TEXTURED_SCALES]):
        around, own_spread = (_enlarged(image, _COARSEST_STEP // step) for image in (coarsest, spread))
        yield _Response((levels[scale] - around) / own_spread, step, _CONTRAST, scale)
        yield _Response(ridges[scale] / own_spread, step, _RIDGE_CONTRAST, scale)
    square = np.ones((_RANGE_SIDE, _RANGE_SIDE), np.uint8)
    for scale in (1, 2):
        level, (step, _) = levels[scale], _SCALES[scale]
        lowest, highest = (_enlarged(extreme(level, square), step) for extreme in (cv2.erode, cv2.dilate))
        yield _Response((finest - lowest) / (highest - lowest + _LEAST_RANGE), 1, _PLACE_IN_RANGE, scale)


def _planes(channels: int) -> list[bool]:
    """Say of each plane whether it is one of intensity. With no stored `channels`, they are CIELAB's."""
    return [True] * channels or [True, False, False]


@cache
def filters_of(channels: int) -> tuple[Filter, ...]:
    """Return the filters of a picture with so many stored channels, in the order of a pixel's vector."""
    blank = np.zeros((2 * _PADDING,) * 2, np.float32)
    filters = [
        Filter(plane, response.kind, response.scale, fine=response.step == 1)
        for plane, is_intensity in enumerate(_planes(channels))
        for response in _responses(blank, is_intensity)
    ]
    return tuple(sorted(filters, key=lambda each: not each.fine))


def narrow_responses(channels: int) -> slice:
    """Return the part of a pixel's vector that comes from the two finest scales."""
    return slice(sum(each.fine for each in filters_of(channels)))


def colour_responses(channels: int) -> np.ndarray:
    """Return the places in a pixel's vector of its own colour, or its channels' values, slightly blurred."""
    return np.flatnonzero([each.fine and each.kind == _LEVEL for each in filters_of(channels)])


def edge_strengths(vectors: np.ndarray, channels: int) -> np.ndarray:
    """Return how steep the edge at each of these pixels is, in the plane where it is steepest."""
    places = [each.kind == _GRADIENT and each.scale == _EDGE_SCALE for each in filters_of(channels)]
    return np.asarray(vectors[:, places].max(axis=1))


class TileResponses(NamedTuple):
    """The responses on one tile. A pixel's *vector* is its `fine` values, and then its `coarse` ones.

    `fine` is (responses, rows, columns). `coarse` has half as many rows and columns, with a rim of one more,
    and is interpolated.
    """

    fine: np.ndarray
    coarse: np.ndarray

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the vectors of these pixels, (pixels, responses)."""
        # A pixel lies a quarter of the way from the nearest coarse value to the next.
        near = [(along // 2 + 1, 0.75) for along in (rows, columns)]
        far = [(along // 2 + 2 * (along % 2), 0.25) for along in (rows, columns)]
        coarse = sum(
            self.coarse[:, row, column] * np.float32(down * across)
            for row, down in (near[0], far[0])
            for column, across in (near[1], far[1])
        )
        return np.vstack([self.fine[:, rows, columns], coarse]).T

    def projected(self, weights: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield strips of rows with their vectors times `weights`, (rows, columns, outputs).

        The product is linear, so the coarse part is taken before it is enlarged, at a quarter of the cost.
        """
        count, height, width = self.fine.shape
        _, _, coarse_width = self.coarse.shape
        for top in range(0, height, _STRIP_ROWS):
            strip = slice(top, min(top + _STRIP_ROWS, height))
            rows = strip.stop - top
            coarse = self.coarse[:, top // 2 : (top + _STRIP_ROWS) // 2 + 2]
            small = coarse.reshape(len(coarse), -1).T @ weights[count:]
            products = self.fine[:, strip].reshape(count, -1).T @ weights[:count]
            products = products.reshape(rows, width, -1)
            products += _enlarged(small.reshape(-1, coarse_width, weights.shape[1]), 2)[
                2 : 2 + rows, 2 : 2 + width
            ]
            yield strip, products


def _coarse_core(response: _Response, core: Tile, shape: tuple[int, int]) -> np.ndarray:
    """Return a response at every second pixel of a tile's core, and of the rim around that."""
    image = _enlarged(response.image, response.step // 2)
    rimmed = cv2.copyMakeBorder(image, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    rows, columns = shape
    return rimmed[core.top // 2 :, core.left // 2 :][:rows, :columns]


@dataclass(frozen=True, eq=False)
class FilterResponses:
    """A picture's filter responses, which are worked out one tile at a time as they are asked for.

    `ranges` are the stored values that count as 0 and 1 in each channel. `kept` holds the tiles so far, if
    they are to stay in memory.
    """

    picture: Picture
    ranges: tuple[Range, ...]
    kept: dict[Tile, TileResponses] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        height, width, _ = self.picture.pixels.shape
        return height, width

    @property
    def tiles(self) -> list[Tile]:
        return tiles_of(*self.shape)

    def of(self, tile: Tile) -> TileResponses:
        """Return the responses on a tile's core."""
        if self.kept and tile in self.kept:
            return self.kept[tile]
        window, core = tile.with_margin(_MARGIN)
        part = self.picture.part(*window)
        values = part.scaled(self.ranges)
        planes = _planes(len(part.channels))
        if not part.channels:
            values = cv2.cvtColor(values, cv2.COLOR_RGB2Lab) / 100
            if (part.pixels == part.pixels[..., :1]).all():  # The responses of grey's colour axes are 0.
                planes = planes[:1]
        height, width = tile.shape
        coarse_shape = ((height + 1) // 2 + 2, (width + 1) // 2 + 2)
        is_fine = [each.fine for each in filters_of(len(part.channels))]
        responses = TileResponses(
            np.zeros((is_fine.count(True), height, width), np.float32),
            np.zeros((is_fine.count(False), *coarse_shape), np.float32),
        )
        fine, coarse = map(iter, responses)
        for plane, is_intensity in enumerate(planes):
            for response in _responses(_padded(values[..., plane]), is_intensity):
                if response.step == 1:
                    next(fine)[:] = response.image[core.core]
                else:
                    next(coarse)[:] = _coarse_core(response, core, coarse_shape)
        if self.kept is not None:
            self.kept[tile] = responses
        return responses


def _padded(plane: np.ndarray) -> np.ndarray:
    below, beside = (-side % _PADDING for side in plane.shape)
    return cv2.copyMakeBorder(plane, 0, below, 0, beside, cv2.BORDER_REFLECT)


_in_use: WeakValueDictionary[object, FilterResponses] = WeakValueDictionary()


def read_responses(
    sample: Sample, frame: int, ignored: tuple[Area, ...], progress: Progress = QUIET, keep: bool = False
) -> FilterResponses:
    """Read a picture, with its ignored areas covered. A file that cannot be read raises `Unreadable`.

    With `keep`, a small picture's responses are shared for as long as the caller holds them, so that a
    stroke on the picture on show needs no filtering.
    """
    key = (fingerprint(sample), frame, ignored)
    if shared := _in_use.get(key):
        return shared
    with blaming_file(sample):
        picture = read_stored(sample, frame, progress)
    responses = responses_of(picture, sample, ignored)
    if not keep or sample.width * sample.height > _MOST_KEPT_PIXELS:
        return responses
    return _in_use.setdefault(key, replace(responses, kept={}))


def responses_of(picture: Picture, sample: Sample, ignored: tuple[Area, ...]) -> FilterResponses:
    """Return the responses of a sample's picture or frame, once read, with its ignored areas covered."""
    ranges = sample.levels.ranges(ignored) if sample.levels else (EIGHT_BITS,)
    return FilterResponses(picture._replace(pixels=covered(picture.pixels, ignored)), ranges)
