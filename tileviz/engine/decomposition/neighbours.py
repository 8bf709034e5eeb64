"""A first guess at what each token is, from picture labels alone.

A token shows a class if the other pictures that hold its nearest likenesses have that label too. The head of
a cow is found again only in pictures of cows, whereas the grass around it is found under many labels. A
label's *purity* at a token is its share among those nearest pictures.

Among a few class folders, even a class's surroundings are pure. So there a token must also stand out by its
*contrast*: how much more like the pictures of its own class it is than like the others.
"""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.decomposition.lessons import Examples, Lesson
from tileviz.engine.decomposition.softmax import principal_axes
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


def first_guess(
    lessons: Sequence[Lesson], examples: Examples, chosen: np.ndarray, progress: Progress
) -> np.ndarray:
    """Return how the `chosen` examples are shared among labels and background, (classes + 1, chosen)."""
    has_label = np.zeros((len(examples.candidates), len(lessons)), bool)
    for picture, lesson in enumerate(lessons):
        has_label[list(lesson.labels), picture] = True
    pictures = examples.pictures[chosen]
    likeness = _likeness(lessons, examples.vectors[chosen], pictures, progress)
    nearest = np.argsort(-likeness, axis=1)[:, :_NEAREST_PICTURES]

    purities = np.ones((len(has_label), len(pictures)), np.float32)
    others_with_label = has_label.sum(axis=1) - 1
    for label, others in enumerate(others_with_label):
        if others > 0:
            purities[label] = has_label[label, nearest[:, :others]].mean(axis=1)
    own = has_label[:, pictures]
    by_chance = (others_with_label / len(lessons)).clip(0)[:, None]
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
    lessons: Sequence[Lesson], vectors: np.ndarray, pictures: np.ndarray, progress: Progress
) -> np.ndarray:
    """Return each vector's best cosine with the tokens of each picture but its own, (vectors, pictures)."""
    library = _library(lessons)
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


def _library(lessons: Sequence[Lesson]) -> np.ndarray:
    """Return equally many tokens of each picture, (tokens, pictures, dimensions)."""
    fewest = min(len(lesson.known) for lesson in lessons)
    count = min(_LIBRARY_TOKENS // len(lessons), fewest)
    random = np.random.default_rng(0)
    drawn = []
    for lesson in lessons:
        places = random.permutation(len(lesson.known))[:count]
        drawn.append(lesson.tokens.reshape(len(lesson.known), -1)[places])
    return np.stack(drawn, axis=1, dtype=np.float32)
