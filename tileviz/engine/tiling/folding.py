"""Fold away near-duplicates: the top of a full ranking is one tiling and its twins."""

import numpy as np

from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.ranking import Entry, Ranking

#: Tilings are twins if each region of one lies, for this share of the frame in all, within one of the other.
ALIKE = 0.8
_LOOKED_AT = 20_000


def distinct(ranking: Ranking, count: int, progress: Progress = QUIET) -> list[Entry]:
    """Up to `count` entries from the top of the ranking and its leaders, none a twin of a better one."""
    entries = sorted({*ranking.page(0, _LOOKED_AT), *ranking.leaders()}, key=lambda entry: entry.rank)
    # Sampling the frame lets tilings of different masks be compared.
    labels = np.array(
        [np.array(entry.membership, np.uint8)[entry.mask.raster[35::70, 35::70].ravel()] for entry in entries]
    )
    left, chosen = np.arange(len(entries)), list[Entry]()
    while len(left) and len(chosen) < count:
        progress.update("Folding near-duplicates", len(chosen), count)
        chosen.append(entries[left[0]])
        leader, width = labels[left[0]], int(labels[left].max()) + 1
        most_of_theirs, most_of_mine = np.zeros((len(left), width), np.intp), np.zeros(len(left), np.intp)
        for region in np.unique(leader):
            cells = labels[left][:, leader == region] + width * np.arange(len(left))[:, None]
            shared = np.bincount(cells.ravel(), minlength=width * len(left)).reshape(-1, width)
            most_of_mine += shared.max(axis=1)
            np.maximum(most_of_theirs, shared, out=most_of_theirs)
        left = left[np.minimum(most_of_mine, most_of_theirs.sum(axis=1)) < ALIKE * len(leader)]
    return chosen
