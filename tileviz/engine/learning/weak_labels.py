"""Learn from weak labels, which are boxes or picture labels: guess what each token is, and relabel in rounds.

The first guess from picture labels is that a token shows a class if the other pictures that hold its nearest
likenesses have that label too. The head of a cow is found again only in pictures of cows, whereas the grass
around it is found under many labels. A label's *purity* at a token is its share among those nearest pictures.

Among a few class folders, even a class's surroundings are pure. So there a token must also stand out by its
*contrast*: how much more like the pictures of its own class it is than like the others.
"""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.decomposition.evidence import softmax
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.softmax import principal_axes
from tileviz.engine.learning.token_sampling import BACKGROUND, Examples
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: Likenesses are sought among this many tokens, shared evenly among the pictures, in so many dimensions.
_LIBRARY_TOKENS = 16_000
_DIMENSIONS = 128
#: Each dimension is divided by this power of its variance, so that the broadest ones do not decide alone.
_WHITENING = 0.25
_NEAREST_PICTURES = 8
#: A token is half background where its best purity is this far along the way from chance to 1.
_HALF_PURE = 0.6
_STEEPNESS = 10
#: A picture's labels share a token as purity to the first power over the label's frequency to the second.
#: Cows always stand on grass, so both are pure on a cow, and the rarer label explains it better.
_PURITY_POWER = 8
_FREQUENCY_POWER = 0.5
_LEAST_PURITY = 0.02
#: A token is half background where its contrast is this many standard deviations above its picture's mean.
_LEAST_CONTRAST = 0.2
_CONTRAST_STEEPNESS = 4
_TOKENS_A_TASK = 500

#: A round shares a token as the predicted probability to the first power times the first guess to the second.
_SHARPENING = 2.0
_ANCHORING = 0.5
_LEAST_GUESS = 0.01
#: A class keeps at least this share of its boxes in each picture, or of the picture if it has only a label.
LEAST_OF_BOX = 0.6
_LEAST_OF_PICTURE = 0.08
_SCALING_STEPS = 6


class Relabeller:
    """Shares the undecided part of each example among its candidates and the background.

    All shares are (classes + 1, examples), and `guess` is the first.
    """

    def __init__(
        self,
        tokens: Sequence[np.ndarray],
        truths: Sequence[GroundTruth],
        examples: Examples,
        progress: Progress,
    ) -> None:
        pictures, self._starts, self._picture_of = np.unique(
            examples.pictures, return_index=True, return_inverse=True
        )
        self._mass = examples.undecided * examples.weights
        self._is_unplaced = np.array([truths[picture].unplaced for picture in pictures])
        in_boxes = examples.candidates / examples.candidates.sum(axis=0).clip(1e-9)
        self.guess = np.vstack([in_boxes, np.zeros(len(self._mass))], dtype=np.float32)
        unplaced = self._is_unplaced[self._picture_of]
        if unplaced.any():
            self.guess[:, unplaced] = first_guess(tokens, truths, examples, unplaced, progress)
        allowed = np.vstack([examples.candidates > 0, np.ones(len(self._mass), bool)])
        self._anchor = allowed * np.where(unplaced, self.guess + _LEAST_GUESS, 1) ** _ANCHORING

        label_counts = np.array([len(truths[picture].labels) for picture in pictures])
        least_shares = np.where(
            self._is_unplaced, (_LEAST_OF_PICTURE * label_counts).clip(0, 1), LEAST_OF_BOX
        )
        self._least = least_shares * self._by_picture(in_boxes)
        self._guessed_background = self._by_picture(self.guess)[BACKGROUND]

    def _by_picture(self, shares: np.ndarray) -> np.ndarray:
        """Return the number of undecided tokens that each row gets in each picture, and never quite 0."""
        return np.add.reduceat(shares * self._mass, self._starts, axis=1) + 1e-6

    def share(self, logits: np.ndarray) -> np.ndarray:
        """Return the shares that these logits give, once each picture's classes have their least sizes.

        Left alone, rounds would wear boxed objects away. With picture labels they would rather eat the
        background, of which there are no certain examples, so that keeps the size that was first guessed.
        """
        odds = (softmax(_SHARPENING * logits) + 1e-12) * self._anchor
        boosts = np.ones((len(odds), len(self._starts)), np.float32)
        for _ in range(_SCALING_STEPS):
            shares = odds * boosts[:, self._picture_of]
            shares /= shares.sum(axis=0)
            sizes = self._by_picture(shares)
            boosts[:BACKGROUND] = (boosts[:BACKGROUND] * self._least / sizes[:BACKGROUND]).clip(1, 1e12)
            boosts[BACKGROUND] *= np.where(self._is_unplaced, self._guessed_background / sizes[BACKGROUND], 1)
            boosts[BACKGROUND] = boosts[BACKGROUND].clip(1e-12, 1e12)
        return shares


def first_guess(
    tokens: Sequence[np.ndarray],
    truths: Sequence[GroundTruth],
    examples: Examples,
    chosen: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """Return how the `chosen` examples are shared among labels and background, (classes + 1, chosen)."""
    has_label = np.zeros((len(examples.candidates), len(truths)), bool)
    for picture, truth in enumerate(truths):
        has_label[list(truth.labels), picture] = True
    pictures = examples.pictures[chosen]
    likeness = _likeness(tokens, examples.vectors[chosen], pictures, progress)
    nearest = np.argsort(-likeness, axis=1)[:, :_NEAREST_PICTURES]

    purities = np.ones((len(has_label), len(pictures)), np.float32)
    others_with_label = has_label.sum(axis=1) - 1
    for label, others in enumerate(others_with_label):
        if others > 0:
            purities[label] = has_label[label, nearest[:, :others]].mean(axis=1)
    own = has_label[:, pictures]
    by_chance = (others_with_label / len(truths)).clip(0)[:, None]
    best = (own * (purities - by_chance) / (1 - by_chance)).max(axis=0)
    foreground = 1 / (1 + np.exp(_STEEPNESS * (_HALF_PURE - best)))
    if has_label.sum(axis=0).max() == 1:
        foreground *= _standing_out(likeness, has_label, pictures)

    frequencies = (others_with_label[:, None] + 1).clip(1)
    claims = own * (purities + _LEAST_PURITY) ** _PURITY_POWER / frequencies**_FREQUENCY_POWER
    return np.vstack([foreground * claims / claims.sum(axis=0), 1 - foreground], dtype=np.float32)


def _standing_out(likeness: np.ndarray, has_label: np.ndarray, pictures: np.ndarray) -> np.ndarray:
    """Return how clearly, from 0 to 1, each token's contrast is above the mean of its picture's."""
    result = np.ones(len(pictures), np.float32)
    for picture in np.unique(pictures):
        same = has_label[has_label[:, picture].argmax()].copy()
        others = ~same
        same[picture] = False
        if same.any() and others.any():
            rows = pictures == picture
            contrast = _mean_of_best(likeness[rows][:, same]) - _mean_of_best(likeness[rows][:, others])
            standardised = (contrast - contrast.mean()) / (contrast.std() + 1e-6)
            result[rows] = 1 / (1 + np.exp(-_CONTRAST_STEEPNESS * (standardised - _LEAST_CONTRAST)))
    return result


def _mean_of_best(likeness: np.ndarray) -> np.ndarray:
    return np.sort(likeness, axis=1)[:, -_NEAREST_PICTURES:].mean(axis=1)


def _likeness(
    lattices: Sequence[np.ndarray], vectors: np.ndarray, pictures: np.ndarray, progress: Progress
) -> np.ndarray:
    """Return each vector's best cosine with the tokens of each picture but its own, (vectors, pictures)."""
    library = _library(lattices)
    tokens_each, picture_count, dimensions = library.shape
    library = library.reshape(-1, dimensions)
    mean, axes, variances = principal_axes(library, _DIMENSIONS)
    basis = axes / (variances + 1e-6) ** _WHITENING

    def directions(tokens: np.ndarray) -> np.ndarray:
        reduced = (tokens[:, :dimensions] - mean) @ basis
        return reduced / np.linalg.norm(reduced, axis=1, keepdims=True).clip(1e-9)

    library = directions(library)

    def search(start: int) -> np.ndarray:
        batch = slice(start, start + _TOKENS_A_TASK)
        cosines = library @ directions(vectors[batch]).T
        likeness = cosines.reshape(tokens_each, picture_count, -1).max(axis=0).T
        likeness[np.arange(len(likeness)), pictures[batch]] = -np.inf
        return likeness

    starts = range(0, len(vectors), _TOKENS_A_TASK)
    return np.vstack(list(parallel_map(search, starts, progress, "Comparing the pictures")))


def _library(lattices: Sequence[np.ndarray]) -> np.ndarray:
    """Return equally many tokens of each picture, (tokens, pictures, dimensions)."""
    pictures = [lattice.reshape(-1, lattice.shape[-1]) for lattice in lattices]
    count = min(_LIBRARY_TOKENS // len(pictures), *map(len, pictures))
    random = np.random.default_rng(0)
    drawn = [tokens[random.permutation(len(tokens))[:count]] for tokens in pictures]
    return np.stack(drawn, axis=1, dtype=np.float32)
