"""A vocabulary of visual words: an immutable value that turns pictures into codes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.features.kinds import KINDS, Described, Kind, described_tokens, identity
from tileviz.engine.io.storage import key
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

#: A vocabulary is fitted on about this many descriptors for each word.
DESCRIPTORS_PER_WORD = 60
#: k-means runs in rounds of a few iterations, so that it can be cancelled between them.
_ROUNDS = 4
_ITERATIONS = 3
#: k-means adds up its threads' sums in the order that they finish, which changes nothing with only two.
_KMEANS_THREADS = 2
#: This many descriptors go into one matrix product, since BLAS repacks the words for each.
_BLOCK = 1024
#: Under soft assignment and LLC, a point is shared among this many words.
_WORDS_A_POINT = 5


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The centres of the visual words, as (words, dimensions) float32.

    `fitted_on` holds the ids of the samples that made it. `weights` is the digest of the network's weights
    that it was fitted with, if its features have a network.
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
        """A name that two vocabularies share only if they give the same codes."""
        centres = hashlib.blake2b(self.centres.tobytes()).hexdigest()
        return key(identity(self.settings), self.weights, centres)

    @cached_property
    def _projection(self) -> np.ndarray:
        """The matrix for which [descriptor, 1] @ matrix is greatest at the nearest word."""
        half_squared_lengths = np.vecdot(self.centres, self.centres) / 2
        return np.vstack([self.centres.T, -half_squared_lengths]).astype(np.float32)

    def nearest(self, descriptors: np.ndarray, count: int = 1) -> np.ndarray:
        """Return each descriptor's `count` nearest words, nearest first."""
        words = np.empty((len(descriptors), count), np.uint16)
        # Both arrays are reused for every block. The last column of the first stays 1.
        block = np.ones((min(_BLOCK, len(words)), len(self._projection)), np.float32)
        scratch = np.empty((len(block), len(self)), np.float32)
        for start in range(0, len(descriptors), _BLOCK):
            size = min(_BLOCK, len(descriptors) - start)
            block[:size, :-1] = descriptors[start : start + size]
            closeness = np.matmul(block[:size], self._projection, out=scratch[:size])
            for place in range(count):
                closest = closeness.argmax(axis=1)
                words[start : start + size, place] = closest
                closeness[np.arange(size), closest] = -np.inf
        return words

    def soft(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return near words, with weights in the ratio 1 : 1/2 : 1/3 and so on."""
        count = min(_WORDS_A_POINT, len(self))
        weights = 1 / np.arange(1, count + 1, dtype=np.float32)
        return self.nearest(descriptors, count), np.tile(weights / weights.sum(), (len(descriptors), 1))

    def llc(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return near words, with the weights that best rebuild each descriptor from them.

        This is locality-constrained linear coding (Wang et al., 2010). The few negative weights are
        dropped, so that sums of codes remain histograms.
        """
        count = min(_WORDS_A_POINT, len(self))
        words = self.nearest(descriptors, count)
        offsets = self.centres[words] - descriptors[:, None]
        gram = (offsets @ offsets.mT).astype(float)
        ridge = 1e-4 * np.linalg.trace(gram) + 1e-12
        gram += np.eye(count) * ridge[:, None, None]
        weights = np.linalg.solve(gram, np.ones(count)).clip(0)
        return words, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    def encode(self, picture: np.ndarray) -> Codes:
        return self.quantise(self.kind.describe(picture, self.settings))

    def encode_tokens(self, tokens: np.ndarray) -> Codes:
        """Return the codes of a network's tokens, (frames, rows, columns, dimensions)."""
        return Codes.joined([self.quantise(described_tokens(frame)) for frame in tokens])

    def quantise(self, described: Described) -> Codes:
        xy = np.minimum(described.xy * POSITIONS, POSITIONS - 1).astype(np.uint16)
        one_frame = described.patches[None]
        if self.settings.coding == "hard":
            return Codes(xy, self.nearest(described.descriptors).ravel(), one_frame)
        share_out = self.soft if self.settings.coding == "soft" else self.llc
        words, weights = share_out(described.descriptors)
        return Codes(xy.repeat(words.shape[1], axis=0), words.ravel(), one_frame, weights.ravel())


def cluster(descriptors: np.ndarray, words: int, progress: Progress = QUIET) -> np.ndarray:
    """Return up to `words` k-means centres. A random start is several times faster than k-means++."""
    from sklearn.cluster import KMeans  # Slow to import, and needed only once for a dataset.
    from threadpoolctl import threadpool_limits

    # Flat patches are all alike, and would otherwise take many of the starting places.
    fingerprints = descriptors @ np.linspace(1, 2, descriptors.shape[1])
    _, distinct = np.unique(fingerprints, return_index=True)
    points = descriptors[np.sort(distinct)]
    centres = points[np.random.default_rng(0).permutation(len(points))[:words]]
    with threadpool_limits(_KMEANS_THREADS, "openmp"):
        for _ in progress.track("Learning visual words", range(_ROUNDS)):
            means = KMeans(len(centres), init=centres, n_init=1, max_iter=_ITERATIONS)
            centres = means.fit(points).cluster_centers_
    return np.ascontiguousarray(centres, np.float32)
