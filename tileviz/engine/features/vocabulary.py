"""A vocabulary of visual words: an immutable value that turns pictures into codes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.dataset.model import Area
from tileviz.engine.features.kinds import KINDS, Described, Kind, described_tokens, identity
from tileviz.engine.io.storage import key
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

if TYPE_CHECKING:
    from tileviz.engine.features.nearest import WordFinder

#: A vocabulary is fitted on about this many descriptors for each word.
DESCRIPTORS_PER_WORD = 60
#: Raise this whenever descriptors are given their words differently, since it is in the key of all codes.
REVISION = 1
#: k-means moves its centres this many times, and shares out the descriptors in parts of this size.
_ITERATIONS = 12
_PART = 4096
#: Under soft assignment and LLC, a point is shared among this many words.
_WORDS_A_POINT = 5


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The centres of the visual words, as (words, dimensions) float32.

    `fitted_on` holds the ids of the samples that made it. `weights` is the digest of the network's weights
    that it was fitted with, if its features have a network. `ignored` are the areas that it never saw.
    """

    settings: FeatureSettings
    centres: np.ndarray
    fitted_on: tuple[str, ...]
    weights: str = ""
    ignored: tuple[Area, ...] = ()

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def kind(self) -> Kind:
        return KINDS[self.settings.kind]

    @cached_property
    def digest(self) -> str:
        """A name that two vocabularies share only if they give the same codes."""
        centres = hashlib.blake2b(self.centres.tobytes()).hexdigest()
        return key(REVISION, identity(self.settings), self.weights, centres, *self.ignored)

    @cached_property
    def _finder(self) -> "WordFinder":
        return _finder_of(self.centres)

    def nearest(self, descriptors: np.ndarray, count: int = 1) -> np.ndarray:
        """Return each descriptor's `count` nearest words, nearest first."""
        return self._finder.nearest(descriptors, count)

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


def _finder_of(centres: np.ndarray) -> "WordFinder":
    from tileviz.engine.features.nearest import WordFinder  # numba is slow to import.

    return WordFinder(centres)


def cluster(descriptors: np.ndarray, words: int, progress: Progress = QUIET) -> np.ndarray:
    """Return up to `words` k-means centres. A random start is several times faster than k-means++.

    These are Lloyd's steps over our own search for the nearest word. scikit-learn's take over twice as long,
    besides its import, and the first ranking waits for them. `benchmarks/kmeans.py` compares the two.
    """
    # Flat patches are all alike, and would otherwise take many of the starting places.
    fingerprints = np.einsum("pd,d->p", descriptors, np.linspace(1, 2, descriptors.shape[1]))
    _, distinct = np.unique(fingerprints, return_index=True)
    points = descriptors[np.sort(distinct)].astype(np.float32, copy=False)
    parts = [points[first : first + _PART] for first in range(0, len(points), _PART)]
    centres = points[np.random.default_rng(0).permutation(len(points))[:words]]
    for _ in progress.track("Learning visual words", range(_ITERATIONS)):
        nearest = parallel_map(_finder_of(centres).nearest, parts, progress)
        centres = _moved(centres, points, np.concatenate(list(nearest)).ravel())
    return centres


def _moved(centres: np.ndarray, points: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return the mean of the points that each centre owns. One that owns none stays where it is."""
    from scipy import sparse  # Slow to import.

    ones = np.ones(len(points), np.float32)
    shape = (len(centres), len(points))
    ownership = sparse.csc_array((ones, owners, np.arange(len(points) + 1)), shape)
    counts = np.bincount(owners, minlength=len(centres))[:, None]
    return np.divide(ownership @ points, counts, out=centres.copy(), where=counts > 0)
