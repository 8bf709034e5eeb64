"""Outlines: the same program on a fine grid, whose edges are cheap to cut where the picture's colour changes.

The scores are the classes' probabilities, less that of no class, so no score outweighs a long border.
An edge between two cells whose colours lie d apart in OpenCV's 8-bit CIELAB has the weight

    floor + exp(−d² / (2·median d² + noise))

Throughout, a stack of *layers* has one image for "no class" and then one for each class.
"""

import math

import cv2
import numpy as np

from tileviz.engine.progress import QUIET, Progress

#: The fine grid has about this many cells, in the picture's shape: 160×120 for most photographs.
FINE_CELLS = 19_200
#: A quick outline, for a moving slider or a playing video, has this many.
QUICK_CELLS = 4_800

#: On the full fine grid, γ is multiplied by this.
_GAMMA_FACTOR = 14.0
_EDGE_FLOOR = 0.05
_COLOUR_NOISE = 60.0
#: More smoothness than this changes nothing within the solver's steps.
_MOST_GAMMA = 10.0
#: The steps down and to the right to each neighbour, in the order of `fine_grid.neighbour_offsets`.
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
#: The median is taken over one in this many edges.
_MEDIAN_STEP = 7
#: A class whose probability is nowhere above this is left out of the program, unless it wins somewhere.
_PLAUSIBLE = 0.3
#: The weights are blurred by this many cells, so that outlines have no steps.
_ROUNDING = 0.7
#: Where the weights tie, the probabilities decide, at this strength.
_TIE_BREAK = 0.05
_PRICING_ROUNDS = 20
#: A share this near its range is within it.
_SHARE_TOLERANCE = 0.001


def fine_size(width: int, height: int, cells: int = FINE_CELLS) -> tuple[int, int]:
    """Return the (columns, rows) of a picture's fine grid. A cell is never smaller than a pixel."""
    scale = min(math.sqrt(cells / (width * height)), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def edge_weights(picture: np.ndarray) -> np.ndarray:
    """Return how well each pixel of a small RGB picture agrees with its neighbours, (4, rows, columns).

    The directions are right, below, below right and below left, and the weight is 0 where there is no
    neighbour. A diagonal edge weighs less, so that a border costs about the same at any angle.
    """
    rows, columns, _ = picture.shape
    colours = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(np.float32)
    padded = np.pad(colours, ((0, 1), (1, 1), (0, 0)), constant_values=np.nan)
    neighbours = [padded[down : down + rows, 1 + right : 1 + right + columns] for down, right in _DIRECTIONS]
    differences = np.array(neighbours) - colours
    distances = np.einsum("...c,...c", differences, differences)
    is_edge = ~np.isnan(distances)
    typical = float(np.median(distances[is_edge][::_MEDIAN_STEP])) if is_edge.any() else 0.0
    weights = np.where(is_edge, _EDGE_FLOOR + np.exp(-distances / (2 * typical + _COLOUR_NOISE)), 0)
    return weights / np.hypot(*np.transpose(_DIRECTIONS), dtype=np.float32)[:, None, None]


def plain_edges(rows: int, columns: int) -> np.ndarray:
    """Return the `edge_weights` of a grid whose neighbours are all joined alike."""
    weights = np.zeros((len(_DIRECTIONS), rows, columns), np.float32)
    for layer, (down, right) in zip(weights, _DIRECTIONS, strict=True):
        layer[: rows - down, max(-right, 0) : columns - max(right, 0)] = 1 / math.hypot(down, right)
    return weights


def solve_outlines(
    likelihoods: np.ndarray, picture: np.ndarray, gamma: float, ranges: np.ndarray, progress: Progress = QUIET
) -> tuple[np.ndarray, np.ndarray]:
    """Share a fine grid among classes. Return the numbers of the layers in play, and those layers' strengths.

    Each place belongs to the strongest layer, and strengths may be interpolated to any size.
    `likelihoods` are the layers of probabilities on the grid of `picture`. `ranges`, (layers, 2), hold each
    layer's least and greatest share.
    """
    from tileviz.engine.decomposition.fine_grid import solve_fine  # numba is slow to import.

    _, rows, columns = likelihoods.shape
    ranges = _binding(likelihoods, ranges)
    priced = within_ranges(likelihoods, ranges)
    in_play = contenders(priced, likelihoods)
    if len(in_play) == 1:
        return in_play, np.ones((1, rows, columns), np.float32)

    values = priced[in_play]
    # A coarser grid has fewer edges along a border, but fewer still cells within it.
    fine_gamma = min(gamma, _MOST_GAMMA) * _GAMMA_FACTOR * math.sqrt(rows * columns / FINE_CELLS)
    winners = values.argmax(axis=0) == np.arange(1, len(in_play))[:, None, None]
    weights = solve_fine(values[1:] - values[0], fine_gamma * edge_weights(picture), winners, progress)

    layers = np.concatenate([1 - weights.sum(axis=0, keepdims=True), weights], dtype=np.float32)
    rounded = np.array([cv2.GaussianBlur(layer, (0, 0), _ROUNDING) for layer in layers])
    strengths = rounded + _TIE_BREAK * likelihoods[in_play]
    return in_play, within_ranges(strengths, ranges[in_play])


def contenders(values: np.ndarray, likelihoods: np.ndarray) -> np.ndarray:
    """Return the numbers of the layers that are worth solving for. That of no class is always the first."""
    wins = (values == values.max(axis=0)).any(axis=(1, 2))
    chosen = wins | (likelihoods.max(axis=(1, 2)) > _PLAUSIBLE)
    chosen[0] = True
    return np.flatnonzero(chosen)


def _binding(layers: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Return the ranges with each that the layers break narrowed to the limit that they break.

    Its price leaves such a class on the brink, where smoothing would otherwise take all of it or nothing.
    """
    shares = np.bincount(layers.argmax(axis=0).ravel(), minlength=len(layers)) / layers[0].size
    nearest = shares.clip(*ranges.T)
    return np.where((nearest != shares)[:, None], nearest[:, None], ranges)


def within_ranges(layers: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Raise or lower whole layers until the share in which each is the strongest lies within its range.

    These shifts are the Lagrange multipliers of the program's limits on shares.
    """
    limited = np.flatnonzero((ranges[:, 0] > 0) | (ranges[:, 1] < 1))
    if not len(limited) or len(layers) == 1:
        return layers
    layers = layers + _ordering(layers)
    groups = [[layer] for layer in limited]
    if 1 < len(limited) < len(layers):  # Rivals that only take turns would need many rounds to move together.
        groups.append(list(limited))
    for _ in range(_PRICING_ROUNDS):
        settled = True
        for group in groups:
            lead = layers[group].max(axis=0) - np.delete(layers, group, axis=0).max(axis=0)
            share = (lead > 0).mean()
            wanted = np.clip(share, *ranges[group].sum(axis=0))
            if abs(wanted - share) > _SHARE_TOLERANCE:
                layers[group] -= _cut_for(lead, wanted)
                settled = False
        if settled:
            break
    return layers


def _ordering(layers: np.ndarray) -> np.ndarray:
    """Return a faint slope for each layer, so that a flat one grows from its own area and shrinks into it."""
    count, rows, columns = layers.shape
    reach = max(rows, columns) / 10
    nearness = np.array([cv2.GaussianBlur(layer.clip(-1, 1), (0, 0), reach) for layer in layers])
    downwards = np.linspace(0, 0.1, rows * columns, dtype=np.float32).reshape(rows, columns)
    steepness = np.linspace(0, 1, count, dtype=np.float32)[:, None, None]
    return _TIE_BREAK * (nearness + steepness * downwards)


def _cut_for(lead: np.ndarray, share: float) -> float:
    """Return the value that this share of the leads is above."""
    if share <= 0:
        return float(lead.max()) + 1
    if share >= 1:
        return float(lead.min()) - 1
    return float(np.quantile(lead, 1 - share))
