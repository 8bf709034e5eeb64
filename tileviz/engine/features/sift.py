"""Dense, upright, square-rooted SIFT."""

import math

import cv2
import numpy as np

from tileviz.engine.settings import DEFAULT_STEP

#: Larger pictures are shrunk to this many pixels.
MAX_PIXELS = 120_000
#: Smaller pictures are enlarged to this many.
MIN_PIXELS = 128 * 128

#: A descriptor has 4 rows by 4 columns of bins, by 8 directions.
DIMENSIONS = 128
#: The side of a bin at each scale, in pixels. It is even, so that the bins' centres are whole pixels.
BIN_SIZES = (4, 8)
#: The same with an octave more at each end.
FOUR_BIN_SIZES = (2, 4, 8, 16)

#: A bin's side is this many times the blur that comes before the gradients.
_BIN_TO_BLUR = 6
#: A patch whose mean gradient is below this many grey levels a pixel is flat, and gets zeros.
_FLAT = 0.12
#: Where descriptors keep their contrast, one with this mean gradient has half of the full squared length.
FAINT = 3.0


def lattice(columns: int, rows: int) -> np.ndarray:
    """Return the centres (x, y) of a grid's cells in the unit square, row by row."""
    x, y = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.column_stack([x.ravel(), y.ravel()])


def pixels_at(xy: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns and the rows of an image's pixels at these positions in the unit square."""
    height, width = image.shape[:2]
    x, y = (xy * (width, height)).astype(np.intp).T
    return x, y


def dense_sift(
    picture: np.ndarray, step: int = DEFAULT_STEP, sizes: tuple[int, ...] = BIN_SIZES, faint: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Describe an RGB picture about every `step` pixels, once for each of the bin `sizes`.

    Returns the positions (points, 2) in the unit square, and the descriptors (points, 128). Those have
    length 1, unless a mean gradient is named as `faint`, which shortens those of little contrast.
    """
    grey: np.ndarray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    if grey.size < MIN_PIXELS:
        scale = math.sqrt(MIN_PIXELS / grey.size)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    height, width = grey.shape
    xy = lattice(columns=max(round(width / step), 1), rows=max(round(height / step), 1))
    x, y = pixels_at(xy, grey)

    descriptors = np.empty((len(sizes), len(xy), DIMENSIONS), np.float32)
    for size, at_this_size in zip(sizes, descriptors, strict=True):
        describe(grey, x, y, size, faint, out=at_this_size)
    return np.tile(xy, (len(sizes), 1)), descriptors.reshape(-1, DIMENSIONS)


def margin(size: int) -> int:
    """Return how many pixels from its point a descriptor sees.

    The outer bins are centred one and a half bins away, and each fades out over one bin more.
    """
    return 5 * size // 2 - 1


def describe(
    grey: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    size: int,
    faint: float = 0.0,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """Return the descriptors (points, 128) of a float32 grey picture at these pixels, with bins of `size`."""
    smooth = cv2.GaussianBlur(grey, (0, 0), size / _BIN_TO_BLUR)
    # Mirroring the border, unlike zeros, does not tell a descriptor that it is near the edge.
    pad = margin(size)
    padded = cv2.copyMakeBorder(smooth, pad, pad, pad, pad, cv2.BORDER_REFLECT_101)
    dx = cv2.Sobel(padded, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    dy = cv2.Sobel(padded, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
    return pool_directions(dx, dy, x, y, size, _FLAT, faint, out)


def pool_directions(
    dx: np.ndarray,
    dy: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    size: int,
    flat: float,
    faint: float = 0.0,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """Return SIFT's histograms of any field of vectors (dx, dy) that has been padded by `margin`.

    A point around which the vectors' mean length is at most `flat` gets zeros.
    """
    from tileviz.engine.features.directions import pool  # numba is slow to import.

    if out is None:
        out = np.empty((len(x), DIMENSIONS), np.float32)
    magnitude, angle = cv2.cartToPolar(dx, dy)
    pool(magnitude, angle, x, y, size, flat, faint, out)
    return out
