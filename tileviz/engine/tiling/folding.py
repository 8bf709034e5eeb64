"""Fold away near-duplicates, since the top of a full ranking is one tiling and its twins."""

import numpy as np

from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.mask import RASTER
from tileviz.engine.tiling.ranking import Entry, Ranking

#: Tilings are twins if each region of one lies, for this share of the frame in all, within one of the other.
ALIKE = 0.8
#: Only this many of the best tilings are candidates, beside the best of each size.
_LOOKED_AT = 20_000
#: Tilings are compared at the centres of a 12×12 grid, so that they may be of different masks.
_SPACING = RASTER // 12
_PROBES = slice(_SPACING // 2, None, _SPACING)


def distinct(ranking: Ranking, count: int, progress: Progress = QUIET) -> list[Entry]:
    """Return up to `count` entries from the top of the ranking, none of them a twin of a better one."""
    candidates = sorted({*ranking.page(0, _LOOKED_AT), *ranking.leaders()}, key=lambda entry: entry.rank)
    probed = np.array([_regions_at_probes(entry) for entry in candidates])
    remaining = np.arange(len(candidates))
    chosen: list[Entry] = []
    while len(remaining) and len(chosen) < count:
        progress.update("Folding near-duplicates", len(chosen), count)
        best = remaining[0]
        chosen.append(candidates[best])
        remaining = remaining[~_are_twins(probed[best], probed[remaining])]
    return chosen


def _regions_at_probes(entry: Entry) -> np.ndarray:
    tiles = entry.mask.raster[_PROBES, _PROBES].ravel()
    return np.array(entry.membership, np.uint8)[tiles]


def _are_twins(leader: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Say which of the `others`, (tilings, probes), are twins of the `leader`, (probes,).

    Each region is matched with the region of the other tiling that it overlaps most. The matched probes
    must reach `ALIKE` both ways, or any tiling would be the twin of one that divides it further.
    """
    tilings = len(others)
    regions = int(others.max()) + 1
    first_bin = regions * np.arange(tilings)[:, None]  # This lets one bincount serve all the tilings.
    matched_of_leader = np.zeros(tilings, np.intp)
    matched_by_region = np.zeros((tilings, regions), np.intp)
    for region in np.unique(leader):
        bins = others[:, leader == region] + first_bin
        overlaps = np.bincount(bins.ravel(), minlength=tilings * regions).reshape(tilings, regions)
        matched_of_leader += overlaps.max(axis=1)
        np.maximum(matched_by_region, overlaps, out=matched_by_region)
    matched_of_others = matched_by_region.sum(axis=1)
    return np.minimum(matched_of_leader, matched_of_others) >= ALIKE * len(leader)
