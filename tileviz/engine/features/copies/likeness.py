"""Say whether two pictures are near-copies, by their detail once one has been laid over the other."""

import cv2
import numpy as np

from tileviz.engine.compiling import kernel
from tileviz.engine.features.copies.candidates import View
from tileviz.engine.features.copies.miniatures import SIDE

#: Pictures whose detail correlates this well are near-copies. Lone figures have little detail to differ in.
_LEAST_LIKENESS = 0.83
_LEAST_OF_LONE_FIGURES = 0.985
#: A figure is alone if this share of its picture is plain, and this share of the rest is in one piece.
_PLAIN_SHARE = 0.7
_IN_ONE_PIECE = 0.6
#: Ground is plain where its levels vary by at most this share of the picture's strongest edge.
_PLAIN_CONTRAST = 0.02
#: Pictures whose coarse versions agree less than this, once aligned, are not looked at more closely.
_LEAST_COARSE = 0.75
#: Detail that is weaker than this many grey levels is not amplified, since it may be noise.
_FAINT = 2.0


def are_near_copies(first: np.ndarray, second: np.ndarray, view: View) -> bool:
    """Say whether two miniatures show one picture. `view` is about where `second` lies in `first`.

    Lone figures on a plain ground must match almost exactly and the same way up, as a b is no copy of a d.
    """
    if likeness(first, second, view) < _LEAST_LIKENESS:
        return False
    if _is_a_lone_figure(first) and _is_a_lone_figure(second):
        return likeness(first, second, view._replace(mirrored=False, turns=0)) >= _LEAST_OF_LONE_FIGURES
    return True


def _is_a_lone_figure(grey: np.ndarray) -> bool:
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    figures = edges > max(1, _PLAIN_CONTRAST * edges.max())
    if figures.mean() > 1 - _PLAIN_SHARE:
        return False
    _, pieces = cv2.connectedComponents(figures.astype(np.uint8))
    return bool(np.bincount(pieces[figures], minlength=1).max() >= _IN_ONE_PIECE * figures.sum())


def likeness(first: np.ndarray, second: np.ndarray, view: View) -> float:
    """Return the correlation of two miniatures' detail. `view` is about where `second` lies in `first`."""
    first = np.ascontiguousarray(view.oriented(first))
    warp = np.array([[view.width, 0, view.left], [0, view.height, view.top]], float)
    if _align(_coarse(first), _coarse(second), warp, 6) < _LEAST_COARSE:
        return 0.0
    return float(_align(_detail(first), _detail(second), warp, 4))


def _coarse(grey: np.ndarray) -> np.ndarray:
    half = cv2.pyrDown(grey).astype(np.float32)
    return cv2.GaussianBlur(half, (5, 5), 0.8) - cv2.blur(half, (9, 9))


def _detail(grey: np.ndarray) -> np.ndarray:
    """Return the fine detail at an even contrast, so that a few strong edges in common do not make a copy."""
    levels = grey.astype(np.float32)
    detail = cv2.GaussianBlur(levels, (5, 5), 0.7) - cv2.blur(levels, (5, 5))
    contrast = cv2.blur(detail * detail, (SIDE // 8 + 1,) * 2)
    return detail / np.sqrt(contrast + _FAINT**2)


@kernel(fastmath=True)
def _align(moving: np.ndarray, fixed: np.ndarray, warp: np.ndarray, steps: int) -> float:
    """Improve `warp`, an affine map from `fixed` to `moving` in the unit square; return their correlation.

    These are the Gauss-Newton steps of Lucas and Kanade, over the pixels that both pictures have.
    """
    side = len(fixed)
    slopes = np.empty(6)
    correlation = 0.0
    for step in range(steps + 1):
        normal = np.eye(6) * 1e-3
        pull_fixed = np.zeros(6)
        pull_moving = np.zeros(6)
        product = moving_energy = fixed_energy = 1e-6
        shared = 0
        for row in range(1, side - 1):
            v = (row + 0.5) / side
            for column in range(1, side - 1):
                u = (column + 0.5) / side
                x = (warp[0, 0] * u + warp[0, 1] * v + warp[0, 2]) * side - 0.5
                y = (warp[1, 0] * u + warp[1, 1] * v + warp[1, 2]) * side - 0.5
                if not (0 <= x < side - 1 and 0 <= y < side - 1):
                    continue
                left, top = int(x), int(y)
                upper = moving[top, left] + (x - left) * (moving[top, left + 1] - moving[top, left])
                lower = moving[top + 1, left] + (x - left) * (
                    moving[top + 1, left + 1] - moving[top + 1, left]
                )
                seen = upper + (y - top) * (lower - upper)
                wanted = fixed[row, column]
                product += seen * wanted
                moving_energy += seen * seen
                fixed_energy += wanted * wanted
                shared += 1
                if step == steps or (row + column) % 2:  # Half of the pixels are enough to steer by.
                    continue
                across = (fixed[row, column + 1] - fixed[row, column - 1]) * side / 2
                down = (fixed[row + 1, column] - fixed[row - 1, column]) * side / 2
                slopes[0], slopes[1], slopes[2] = across * u, across * v, across
                slopes[3], slopes[4], slopes[5] = down * u, down * v, down
                for i in range(6):
                    pull_fixed[i] += slopes[i] * wanted
                    pull_moving[i] += slopes[i] * seen
                    for j in range(6):
                        normal[i, j] += slopes[i] * slopes[j]
        if shared < side * side // 2:
            return 0.0
        correlation = product / np.sqrt(moving_energy * fixed_energy)
        if step < steps:
            gain = np.sqrt(fixed_energy / moving_energy)
            for i in range(6):
                pull_fixed[i] -= gain * pull_moving[i]
            _solve_in_place(normal, pull_fixed)
            for i in range(6):
                warp[i // 3, i % 3] += pull_fixed[i]
    return correlation


@kernel(fastmath=True)
def _solve_in_place(matrix: np.ndarray, values: np.ndarray) -> None:
    """Solve a small positive definite system by elimination, which compiles sooner than numba's solver."""
    size = len(values)
    for pivot in range(size):
        for row in range(size):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                values[row] -= factor * values[pivot]
                for column in range(size):
                    matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(size):
        values[row] /= matrix[row, row]
