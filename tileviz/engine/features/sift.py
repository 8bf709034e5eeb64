"""Dense, upright, square-rooted SIFT."""

import math

import cv2
import numpy as np

#: Pictures are shrunk to this many pixels, and enlarged to the smaller number.
MAX_PIXELS = 120_000
MIN_PIXELS = 128 * 128

STEP = 6
#: The side of one of a descriptor's 4×4 bins at each scale. Even, so that bin centres are whole pixels.
BIN_SIZES = (4, 8)

#: A patch whose mean gradient is below this many grey levels a pixel is flat, and gets zeros.
_FLAT = 0.12
_OFFSETS = np.array([-1.5, -0.5, 0.5, 1.5])
_WINDOW = np.exp(-(_OFFSETS[:, None] ** 2 + _OFFSETS**2) / 8).repeat(8).astype(np.float32)


def lattice(columns: int, rows: int) -> np.ndarray:
    """The centres (x, y) of a grid's cells in the unit square, row by row."""
    x, y = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.column_stack([x.ravel(), y.ravel()])


def dense_sift(picture: np.ndarray, step: int = STEP) -> tuple[np.ndarray, np.ndarray]:
    """Positions (points, 2) in the unit square and descriptors (points, 128) of an RGB picture."""
    grey: np.ndarray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    if grey.size < MIN_PIXELS:
        scale = math.sqrt(MIN_PIXELS / grey.size)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    height, width = grey.shape
    xy = lattice(max(round(width / step), 1), max(round(height / step), 1))
    x, y = (xy * (width, height)).astype(np.intp).T
    return np.tile(xy, (len(BIN_SIZES), 1)), np.concatenate(
        [describe(grey, x, y, size) for size in BIN_SIZES]
    )


def margin(size: int) -> int:
    """How far a descriptor's outer bins lie from its point."""
    return 3 * size // 2


def describe(grey: np.ndarray, x: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """Descriptors at these pixels, with bins of `size`: 4 rows by 4 columns by 8 orientations."""
    # Mirroring the border, unlike zeros, does not tell a descriptor that it is near the edge.
    pad = margin(size)
    smooth = cv2.copyMakeBorder(
        cv2.GaussianBlur(grey, (0, 0), size / 6), pad, pad, pad, pad, cv2.BORDER_REFLECT_101
    )
    dx = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    dy = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
    return pool_directions(dx, dy, x, y, size, _FLAT)


def pool_directions(
    dx: np.ndarray, dy: np.ndarray, x: np.ndarray, y: np.ndarray, size: int, flat: float
) -> np.ndarray:
    """SIFT's histograms of any field of vectors that has been padded by `margin`."""
    magnitude, angle = (plane.ravel() for plane in cv2.cartToPolar(dx, dy))
    angle = angle * np.float32(4 / np.pi)
    lower = angle.astype(np.int32)
    upper_share = (angle - lower.astype(np.float32)) * magnitude
    planes = np.zeros(dx.size * 8, np.float32)
    pixel = np.arange(0, len(planes), 8, dtype=np.int32)
    planes[pixel + (lower & 7)] = magnitude - upper_share
    planes[pixel + (lower + 1 & 7)] = upper_share
    triangle = (size - np.abs(np.arange(1 - size, size, dtype=np.float32))) / size**2
    bins = cv2.sepFilter2D(planes.reshape(*dx.shape, 8), -1, triangle, triangle).reshape(-1, 8)
    offsets = (_OFFSETS * size).astype(np.intp) + margin(size)
    stride = dx.shape[1]
    places = (y * stride + x)[:, None] + (offsets[:, None] * stride + offsets).ravel()
    found = bins.take(places, axis=0).reshape(len(x), 128)
    found *= _WINDOW
    ones = np.ones(128, np.float32)
    textured = found @ ones > flat * _WINDOW.sum() / 8
    np.minimum(found, 0.2 * np.sqrt(np.vecdot(found, found))[:, None], out=found)
    found *= (textured / np.maximum(found @ ones, 1e-9))[:, None]
    return np.sqrt(found, out=found)
