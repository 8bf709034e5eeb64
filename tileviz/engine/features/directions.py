"""The compiled heart of SIFT: histograms of direction in 4×4 bins around each point.

A *line* is one row of pixels with `_DIRECTIONS` values for each. Indices are unsigned in the inner loops,
which spares numba's check for negative ones.
"""

import numpy as np

from tileviz.engine.compiling import kernel, subroutine

_BINS = 4  # Along each side.
_DIRECTIONS = 8
#: Lowe's limit on a value, as a share of the descriptor's length. It keeps one strong edge from ruling.
_CLIP = 0.2

#: Lowe's weights for a descriptor's values: a Gaussian whose sigma is half of the descriptor's width.
_SIGMA = _BINS / 2
_BIN_CENTRES = np.arange(_BINS) - (_BINS - 1) / 2
_SQUARED_DISTANCES = _BIN_CENTRES[:, None] ** 2 + _BIN_CENTRES**2
_WINDOW = np.exp(-_SQUARED_DISTANCES / (2 * _SIGMA**2)).repeat(_DIRECTIONS).astype(np.float32)

_fast_kernel = kernel(fastmath=True, error_model="numpy")
_fast_subroutine = subroutine(fastmath=True, error_model="numpy")


@_fast_subroutine
def _clear(line: np.ndarray) -> None:
    for place in range(len(line)):  # Assigning to a slice takes far longer to compile.
        line[place] = 0


@_fast_subroutine
def _spread(magnitude: np.ndarray, angle: np.ndarray, line: np.ndarray) -> None:
    """Fill `line` by sharing each pixel of a row between its two nearest directions."""
    _clear(line)
    wrap = _DIRECTIONS - 1  # As a bit mask.
    for pixel in range(len(angle)):
        direction = angle[pixel] * np.float32(_DIRECTIONS / (2 * np.pi))
        lower = np.uint32(direction)
        upper_share = (direction - np.float32(lower)) * magnitude[pixel]
        line[_DIRECTIONS * pixel + (lower & wrap)] = magnitude[pixel] - upper_share
        line[_DIRECTIONS * pixel + ((lower + 1) & wrap)] = upper_share


@_fast_subroutine
def _add_pair(total: np.ndarray, first: np.ndarray, second: np.ndarray, weight: np.float32) -> None:
    for place in range(len(total)):
        total[place] += weight * (first[place] + second[place])


@_fast_subroutine
def _triangle(reach: int, size: int) -> np.float32:
    """Return the weight of a pixel `reach` from a bin's centre. The centre's is halved, as it comes twice."""
    height = size - reach if reach else size / 2
    return np.float32(height / size**2)


@_fast_kernel
def _gather(
    magnitude: np.ndarray,
    angle: np.ndarray,
    x: np.ndarray,
    pixel_rows: np.ndarray,
    order: np.ndarray,
    size: int,
    lines: np.ndarray,
    histograms: np.ndarray,
) -> None:
    """Fill the flat `histograms` by filtering the lines with a triangle, first down and then across.

    Each point has four rows of bins. `pixel_rows` says where each of those is centred, and `order` sorts
    them. Only those rows are filtered, from a ring of lines that is small enough for the processor's cache.
    `lines` is room for that ring and two more.
    """
    edge = _DIRECTIONS * (size - 1)  # What filtering across takes from each end of a line.
    ring_size = 2 * size
    down = lines[ring_size]
    across = lines[ring_size + 1][2 * edge :]
    next_to_spread = 0
    filtered_row = -1

    for bin_row in order:
        row = pixel_rows[bin_row]
        if row != filtered_row:
            for new in range(max(next_to_spread, row - size + 1), row + size):
                _spread(magnitude[new], angle[new], lines[new % ring_size])
            next_to_spread = row + size
            filtered_row = row

            _clear(down)
            for reach in range(size):
                above = lines[(row - reach) % ring_size]
                below = lines[(row + reach) % ring_size]
                _add_pair(down, above, below, _triangle(reach, size))
            _clear(across)
            for reach in range(size):
                shift = _DIRECTIONS * reach
                _add_pair(across, down[edge - shift :], down[edge + shift :], _triangle(reach, size))

        point = bin_row // _BINS
        for column in range(_BINS):
            source = np.uint64(_DIRECTIONS * (x[point] + column * size))
            target = np.uint64(_DIRECTIONS * (_BINS * bin_row + column))
            for direction in range(np.uint64(_DIRECTIONS)):
                histograms[target + direction] = across[source + direction]


@_fast_kernel
def _normalise(histograms: np.ndarray, window: np.ndarray, flat_total: float, faint_total: float) -> None:
    """Weight and clip each histogram as Lowe does, then take the square roots of its shares.

    One whose weighted sum is at most `flat_total` becomes zeros. At `faint_total`, its shares are halved.
    """
    for point in range(len(histograms)):
        values = histograms[point]
        total = np.float32(0)
        energy = np.float32(0)
        for place in range(len(values)):
            values[place] *= window[place]
            total += values[place]
            energy += values[place] * values[place]

        limit = np.float32(_CLIP) * np.sqrt(energy)
        clipped_total = np.float32(0)
        for place in range(len(values)):
            values[place] = min(values[place], limit)
            clipped_total += values[place]

        wanted_total = total / (total + np.float32(faint_total)) if total > flat_total else np.float32(0)
        scale = wanted_total / max(clipped_total, np.float32(1e-9))
        for place in range(len(values)):
            values[place] = np.sqrt(values[place] * scale)


def pool(
    magnitude: np.ndarray,
    angle: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    size: int,
    flat: float,
    faint: float,
    out: np.ndarray,
) -> None:
    """Fill `out`, (points, 128), with the descriptors at (x, y) of planes padded by `sift.margin`."""
    # In the padded planes, the first row of bins is centred `size - 1` below y.
    pixel_rows = (y[:, None] + (size - 1) + size * np.arange(_BINS)).ravel()
    order = np.argsort(pixel_rows, kind="stable")
    lines = np.empty((2 * size + 2, _DIRECTIONS * magnitude.shape[1]), np.float32)
    _gather(magnitude, angle, np.ascontiguousarray(x), pixel_rows, order, size, lines, out.ravel())
    total_a_length = float(_WINDOW.sum() / _DIRECTIONS)
    _normalise(out, _WINDOW, flat * total_a_length, faint * total_a_length)
