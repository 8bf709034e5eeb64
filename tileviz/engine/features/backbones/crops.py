"""Show a picture to a backbone, whole or in overlapping crops, and join what it gives into one grid."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.features.backbones.base import Backbone, Size
from tileviz.engine.progress import QUIET, Progress

#: Networks are trained on colours that were standardised by ImageNet's mean and spread.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
#: Neighbouring crops share about this much of a side, so that no object is seen only in halves.
_OVERLAP = 1 / 6


class _Crop(NamedTuple):
    """Where a crop lies along one axis, in the enlarged picture and in the joined grid."""

    pixels: slice
    tokens: slice


def picture_tokens(
    backbone: Backbone, picture: np.ndarray, detail: int = 1, progress: Progress = QUIET
) -> np.ndarray:
    """Return an RGB picture's tokens, (rows, columns, dimensions) float32, each of unit length.

    The network sees `detail` crops a side. The grid follows the picture's shape.
    """
    size = backbone.input_size(Size(*picture.shape[:2]))
    if detail == 1:
        return _unit_length(backbone.feature_map(standardised(picture, size)))
    return _unit_length(_joined_crops(backbone, picture, size, detail, progress))


def standardised(picture: np.ndarray, size: Size) -> np.ndarray:
    """Return the picture at this size, as the float32 values that a network takes."""
    height, width = picture.shape[:2]
    shrinking = height * width > size.height * size.width
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    pixels = cv2.resize(picture, (size.width, size.height), interpolation=method)
    return (pixels.astype(np.float32) / 255 - _MEAN) / _SPREAD


def _joined_crops(
    backbone: Backbone, picture: np.ndarray, size: Size, detail: int, progress: Progress
) -> np.ndarray:
    """Return the weighted sum of the crops' tokens. A token counts for less the nearer its crop's edge is."""
    grid = backbone.grid(size)
    downward = _crops_along(size.height, grid.height, detail)
    across = _crops_along(size.width, grid.width, detail)
    bottom = downward[-1]
    right = across[-1]
    enlarged = standardised(picture, Size(bottom.pixels.stop, right.pixels.stop))
    weights = np.outer(_steps_from_edge(grid.height), _steps_from_edge(grid.width))[..., None]

    places = list(product(downward, across))
    maps = []
    for row, column in places:
        progress.check()
        maps.append(_unit_length(backbone.feature_map(enlarged[row.pixels, column.pixels])))

    dimensions = maps[0].shape[-1]
    joined = np.zeros((bottom.tokens.stop, right.tokens.stop, dimensions), np.float32)
    for (row, column), tokens in zip(places, maps, strict=True):
        joined[row.tokens, column.tokens] += weights * tokens
    return joined


def _crops_along(pixels: int, tokens: int, count: int) -> list[_Crop]:
    """Lay `count` crops along an axis. Each is so many pixels long, and gives so many tokens."""
    stride = tokens - round(_OVERLAP * tokens)
    crops = []
    for first_token in range(0, count * stride, stride):
        first_pixel = round(first_token * pixels / tokens)
        crops.append(
            _Crop(slice(first_pixel, first_pixel + pixels), slice(first_token, first_token + tokens))
        )
    return crops


def _steps_from_edge(length: int) -> np.ndarray:
    rising = np.arange(1, length + 1, dtype=np.float32)
    return np.minimum(rising, rising[::-1])


def _unit_length(tokens: np.ndarray) -> np.ndarray:
    if not np.isfinite(tokens).all():
        raise ValueError("it gives NaN or infinity")
    lengths = np.linalg.norm(tokens, axis=-1, keepdims=True)
    return tokens / np.where(lengths > 0, lengths, 1)
