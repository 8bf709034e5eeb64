"""Split a clump of round things that touch, by a watershed on the distance to its edge.

Each piece is judged by its own shape alone, so it is split alike in whichever picture it lies.
"""

import cv2
import numpy as np

#: Two summits of the distance are two objects if the pass between them is this much lower than the lesser.
_DIP = 0.1
_LEAST_DIP = 0.3
#: The distance is blurred by this many pixels, so that a ragged edge makes no summits.
_BLUR = 0.7
#: A piece that fills this much of its convex hull has no neck.
_CONVEX = 0.97
#: A part is round if its area is at most this many times that of the largest disc within it.
_MOST_DISCS = 2.5
#: A clump has at least this share of its area in round parts.
_ROUND_SHARE = 0.8
_LEAST_RADIUS = 2.5


def split_piece(piece: np.ndarray, least_size: float = 0, always: bool = False) -> np.ndarray | None:
    """Return a piece's parts, numbered from 1, or None if it is one object.

    `piece` is a boolean image. It is split only if its parts are round, or `always` if it has a neck.
    No part is smaller than `least_size` pixels.
    """
    from skimage.morphology import local_maxima, reconstruction
    from skimage.segmentation import watershed

    mask = np.pad(piece, 1).view(np.uint8)
    distance = cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    if distance.max() < _LEAST_RADIUS:
        return None
    height = cv2.GaussianBlur(distance, (0, 0), _BLUR) * mask
    lowered = np.minimum(height * (1 - _DIP), height - _LEAST_DIP)
    summits = local_maxima(reconstruction(lowered, height)) & (distance >= _LEAST_RADIUS)
    count, markers = cv2.connectedComponents(summits.view(np.uint8))
    if count <= 2:
        return None
    parts = watershed(-height, markers, mask=mask, connectivity=2)
    areas = np.bincount(parts.ravel())[1:]
    radii = np.zeros(count)
    np.maximum.at(radii, markers[summits], distance[summits])
    is_round = areas <= _MOST_DISCS * np.pi * radii[1:] ** 2
    if areas.min() < least_size or not (always or areas[is_round].sum() >= _ROUND_SHARE * areas.sum()):
        return None
    return parts[1:-1, 1:-1]
