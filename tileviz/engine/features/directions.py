"""The compiled heart of SIFT: histograms of direction in 4×4 bins around each point."""

import numba
import numpy as np

_OFFSETS = np.array([-1.5, -0.5, 0.5, 1.5])
_WINDOW = np.exp(-(_OFFSETS[:, None] ** 2 + _OFFSETS**2) / 8).repeat(8).astype(np.float32)


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _spread(magnitude: np.ndarray, angle: np.ndarray, line: np.ndarray) -> None:
    """Share each pixel of a row between its two nearest directions."""
    line[:] = 0
    for pixel in range(len(angle)):
        turn = angle[pixel] * np.float32(4 / np.pi)
        lower = np.uint32(turn)
        upper = (turn - np.float32(lower)) * magnitude[pixel]
        line[8 * pixel + (lower & 7)] = magnitude[pixel] - upper
        line[8 * pixel + (lower + 1 & 7)] = upper


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _add_pair(total: np.ndarray, first: np.ndarray, second: np.ndarray, weight: np.float32) -> None:
    for place in range(len(total)):
        total[place] += weight * (first[place] + second[place])


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _gather(
    magnitude: np.ndarray,
    angle: np.ndarray,
    x: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    size: int,
    found: np.ndarray,
) -> None:
    """Only the rows that hold bins are filtered, from a ring of lines that stays in the cache.

    `rows` is the row of each point's four rows of bins, and `order` sorts those.
    """
    length, ring, start = 8 * magnitude.shape[1], 2 * size, 8 * (size - 1)
    lines, down = np.empty((ring, length), np.float32), np.empty(length, np.float32)
    across, ready, filtered = np.empty(length - 2 * start, np.float32), 0, -1
    for item in order:
        row, point = rows[item], item // 4
        if row != filtered:
            for line in range(max(ready, row - size + 1), row + size):
                _spread(magnitude[line], angle[line], lines[line % ring])
            ready, filtered, down[:], across[:] = row + size, row, 0, 0
            for reach in range(size):
                weight = np.float32((size - reach if reach else size / 2) / size**2)
                _add_pair(down, lines[(row - reach) % ring], lines[(row + reach) % ring], weight)
            for reach in range(size):
                weight = np.float32((size - reach if reach else size / 2) / size**2)
                _add_pair(across, down[start - 8 * reach :], down[start + 8 * reach :], weight)
        for column in range(4):
            source, target = np.uint64(8 * (x[point] + column * size)), np.uint64(32 * item + 8 * column)
            for direction in range(np.uint64(8)):
                found[target + direction] = across[source + direction]


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _normalise(found: np.ndarray, window: np.ndarray, least: float) -> None:
    """Lowe's weighting and clipping, then the square root of the shares."""
    for point in range(len(found)):
        own, total, energy, clipped = found[point], np.float32(0), np.float32(0), np.float32(0)
        for place in range(len(own)):
            own[place] *= window[place]
            total += own[place]
            energy += own[place] * own[place]
        limit = np.float32(0.2) * np.sqrt(energy)
        for place in range(len(own)):
            own[place] = min(own[place], limit)
            clipped += own[place]
        scale = np.float32(total > least) / max(clipped, np.float32(1e-9))
        for place in range(len(own)):
            own[place] = np.sqrt(own[place] * scale)


def pool(
    magnitude: np.ndarray,
    angle: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    size: int,
    flat: float,
    found: np.ndarray,
) -> None:
    """Fill `found`, (points, 128), from planes that are padded by `sift.margin`."""
    rows = (y[:, None] + size * np.arange(1, 5) - 1).ravel()
    _gather(
        magnitude, angle, np.ascontiguousarray(x), rows, np.argsort(rows, kind="stable"), size, found.ravel()
    )
    _normalise(found, _WINDOW, float(flat * _WINDOW.sum() / 8))
