"""A vocabulary of visual words: an immutable value that turns pictures into codes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.features.kinds import KINDS, Described, Kind, identity
from tileviz.engine.io.storage import key
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

_ROUNDS, _ITERATIONS = 4, 3  # k-means runs in rounds, so that it can be cancelled between them.
_BLOCK = 1024  # Descriptors to a matrix product. BLAS repacks the words for each.
_SHARED = 5  # Words for a point, under soft assignment and LLC.
#: A vocabulary is fitted on about this many descriptors for each word.
DESCRIPTORS_PER_WORD = 60


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The centres of the visual words, as (words, dimensions) float32.

    `fitted_on` holds the ids of the samples that made it. `weights` is the digest of the network's weights
    that it was fitted with, where a user can replace those.
    """

    settings: FeatureSettings
    centres: np.ndarray
    fitted_on: tuple[str, ...]
    weights: str = ""

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def kind(self) -> Kind:
        return KINDS[self.settings.kind]

    @cached_property
    def digest(self) -> str:
        return key(identity(self.settings), self.weights, hashlib.blake2b(self.centres.tobytes()).hexdigest())

    @cached_property
    def _projection(self) -> np.ndarray:
        """[descriptor, 1] times this is greatest for the nearest word."""
        return np.vstack([self.centres.T, np.vecdot(self.centres, self.centres) / -2]).astype(np.float32)

    def nearest(self, descriptors: np.ndarray, count: int = 1) -> np.ndarray:
        """Each descriptor's `count` nearest words, nearest first."""
        words = np.empty((len(descriptors), count), np.uint16)
        block = np.ones((min(_BLOCK, len(words)), len(self._projection)), np.float32)
        room = np.empty((len(block), len(self)), np.float32)
        for start in range(0, len(descriptors), _BLOCK):
            size = min(_BLOCK, len(descriptors) - start)
            block[:size, :-1] = descriptors[start : start + size]
            closeness = np.matmul(block[:size], self._projection, out=room[:size])
            for place in range(count):
                found = words[start : start + _BLOCK, place] = closeness.argmax(axis=1)
                closeness[np.arange(len(found)), found] = -np.inf
        return words

    def soft(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Near words, with weights in the ratio 1 : 1/2 : 1/3 and so on."""
        words = self.nearest(descriptors, min(_SHARED, len(self)))
        weights = 1 / np.arange(1, words.shape[1] + 1, dtype=np.float32)
        return words, np.tile(weights / weights.sum(), (len(words), 1))

    def llc(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Locality-constrained linear coding (Wang et al., 2010): near words, and weights that rebuild each.

        The few negative weights are dropped, so that sums of codes remain histograms.
        """
        words = self.nearest(descriptors, min(_SHARED, len(self)))
        offsets = self.centres[words] - descriptors[:, None]
        gram = (offsets @ offsets.mT).astype(float)
        gram += np.eye(words.shape[1]) * (1e-4 * np.linalg.trace(gram) + 1e-12)[:, None, None]
        weights = np.linalg.solve(gram, np.ones(words.shape[1])).clip(0)
        return words, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    def encode(self, picture: np.ndarray) -> Codes:
        return self.quantise(self.kind.describe(picture, self.settings))

    def quantise(self, described: Described) -> Codes:
        positions, descriptors, patches = described
        xy = np.minimum(positions * POSITIONS, POSITIONS - 1).astype(np.uint16)
        if self.settings.coding == "hard":
            return Codes(xy, self.nearest(descriptors).ravel(), patches[None])
        words, weights = (self.soft if self.settings.coding == "soft" else self.llc)(descriptors)
        return Codes(xy.repeat(words.shape[1], axis=0), words.ravel(), patches[None], weights.ravel())


def cluster(descriptors: np.ndarray, words: int, progress: Progress = QUIET) -> np.ndarray:
    """Up to `words` k-means centres. A random start is several times faster than k-means++."""
    from sklearn.cluster import KMeans  # Slow to import, and needed only once for a dataset.

    # Flat patches are all alike, and would otherwise take many of the starting places.
    _, distinct = np.unique(descriptors @ np.linspace(1, 2, descriptors.shape[1]), return_index=True)
    points = descriptors[np.sort(distinct)]
    centres = points[np.random.default_rng(0).permutation(len(points))[:words]]
    for _ in progress.track("Learning visual words", range(_ROUNDS)):
        centres = (
            KMeans(len(centres), init=centres, n_init=1, max_iter=_ITERATIONS).fit(points).cluster_centers_
        )
    return np.ascontiguousarray(centres, np.float32)
