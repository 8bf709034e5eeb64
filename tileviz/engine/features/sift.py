"""Dense, upright, square-rooted SIFT."""

import math

import cv2
import numpy as np

from tileviz.engine.settings import DEFAULT_STEP

#: Pictures are shrunk to this many pixels, and enlarged to the smaller number.
MAX_PIXELS = 120_000
MIN_PIXELS = 128 * 128

#: The side of one of a descriptor's 4×4 bins at each scale. Even, so that bin centres are whole pixels.
BIN_SIZES = (4, 8)
#: An octave more at each end.
FOUR_BIN_SIZES = (2, 4, 8, 16)

#: A patch whose mean gradient is below this many grey levels a pixel is flat, and gets zeros.
_FLAT = 0.12


def lattice(columns: int, rows: int) -> np.ndarray:
    """The centres (x, y) of a grid's cells in the unit square, row by row."""
    x, y = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.column_stack([x.ravel(), y.ravel()])


def dense_sift(
    picture: np.ndarray, step: int = DEFAULT_STEP, sizes: tuple[int, ...] = BIN_SIZES
) -> tuple[np.ndarray, np.ndarray]:
    """Positions (points, 2) in the unit square and descriptors (points, 128) of an RGB picture."""
    grey: np.ndarray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    if grey.size < MIN_PIXELS:
        scale = math.sqrt(MIN_PIXELS / grey.size)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    height, width = grey.shape
    xy = lattice(max(round(width / step), 1), max(round(height / step), 1))
    x, y = (xy * (width, height)).astype(np.intp).T
    found = np.empty((len(sizes), len(xy), 128), np.float32)
    for size, own in zip(sizes, found, strict=True):
        describe(grey, x, y, size, own)
    return np.tile(xy, (len(sizes), 1)), found.reshape(-1, 128)


def margin(size: int) -> int:
    """How far from its point a descriptor sees."""
    return 5 * size // 2 - 1


def describe(
    grey: np.ndarray, x: np.ndarray, y: np.ndarray, size: int, out: np.ndarray | None = None
) -> np.ndarray:
    """Descriptors at these pixels, with bins of `size`: 4 rows by 4 columns by 8 orientations."""
    # Mirroring the border, unlike zeros, does not tell a descriptor that it is near the edge.
    pad = margin(size)
    smooth = cv2.copyMakeBorder(
        cv2.GaussianBlur(grey, (0, 0), size / 6), pad, pad, pad, pad, cv2.BORDER_REFLECT_101
    )
    dx = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    dy = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
    return pool_directions(dx, dy, x, y, size, _FLAT, out)


def pool_directions(
    dx: np.ndarray,
    dy: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    size: int,
    flat: float,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """SIFT's histograms of any field of vectors that has been padded by `margin`."""
    from tileviz.engine.features.directions import pool  # numba is slow to import.

    out = np.empty((len(x), 128), np.float32) if out is None else out
    magnitude, angle = cv2.cartToPolar(dx, dy)
    pool(magnitude, angle, x, y, size, flat, out)
    return out
