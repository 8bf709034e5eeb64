"""A vocabulary of visual words: an immutable value that turns pictures into codes."""

import hashlib
import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.features.codes import POSITIONS, Codes
from tileviz.engine.features.kinds import KINDS, FeatureSettings
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.storage import key

_ROUNDS, _ITERATIONS = 4, 3  # k-means runs in rounds, so that it can be cancelled between them.
_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`centres` is (words, dimensions) float32. `fitted_on` holds the ids of the samples that made it."""

    settings: FeatureSettings
    centres: np.ndarray
    fitted_on: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def digest(self) -> str:
        return key(self.settings.identity, hashlib.blake2b(self.centres.tobytes()).hexdigest())

    def nearest(self, descriptors: np.ndarray) -> np.ndarray:
        half_norms = np.vecdot(self.centres, self.centres) / 2
        words = np.empty(len(descriptors), np.uint16)
        for start in range(0, len(descriptors), _BLOCK):
            closeness = descriptors[start : start + _BLOCK] @ self.centres.T
            closeness -= half_norms
            words[start : start + _BLOCK] = closeness.argmax(axis=1)
        return words

    def encode(self, picture: np.ndarray) -> Codes:
        xy, descriptors = KINDS[self.settings.kind].describe(picture)
        return Codes((xy * POSITIONS).astype(np.uint16), self.nearest(descriptors))


def cluster(descriptors: np.ndarray, words: int, progress: Progress = QUIET) -> np.ndarray:
    """Up to `words` k-means centres. A random start is several times faster than k-means++."""
    from sklearn.cluster import KMeans  # Slow to import, and needed only once for a dataset.

    # Flat patches are all alike, and would otherwise take many of the starting places.
    _, distinct = np.unique(descriptors @ np.linspace(1, 2, descriptors.shape[1]), return_index=True)
    points = descriptors[np.sort(distinct)]
    centres = points[np.random.default_rng(0).permutation(len(points))[:words]]
    warnings.filterwarnings("ignore", "Number of distinct clusters")
    for _ in progress.track("Learning visual words", range(_ROUNDS)):
        centres = (
            KMeans(len(centres), init=centres, n_init=1, max_iter=_ITERATIONS).fit(points).cluster_centers_
        )
    return np.ascontiguousarray(centres, np.float32)
