"""Classes that compete for each token: one softmax over all of them and the background.

A label image says what a token is. A box or a picture label only gives it candidates, so learning then goes
in rounds: fit the softmax, share each undecided token among its candidates and the background by what that
predicts, and fit again. docs/methods.md gives the reasons for each step.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.calibration import Calibration
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.lessons import BACKGROUND, Examples, Lesson, draw_examples, surroundings
from tileviz.engine.decomposition.logistic import place_vectors
from tileviz.engine.decomposition.neighbours import first_guess
from tileviz.engine.decomposition.outlines import LOG_ODDS_A_SCORE
from tileviz.engine.decomposition.resemblance import Resemblance
from tileviz.engine.decomposition.softmax import Softmax, probabilities
from tileviz.engine.decomposition.training import ROUNDS, Classifier
from tileviz.engine.progress import QUIET, Progress


class _Schedule(NamedTuple):
    """How one kind of label is learned from.

    `penalty` is the softmax's, and a class weighs as its size to the power 1 − `balance`. With `in_context`,
    a token's neighbours help to classify it.
    """

    penalty: float
    balance: float
    rounds: int
    components: int
    in_context: bool = False


_FROM_OUTLINES = _Schedule(penalty=3e-5, balance=0.25, rounds=0, components=384, in_context=True)
_FROM_STROKES = _Schedule(penalty=1e-3, balance=1, rounds=0, components=256, in_context=True)
_FROM_BOXES = _Schedule(penalty=3e-5, balance=0.5, rounds=4, components=256)
_FROM_LABELS = _Schedule(penalty=3e-4, balance=0.4, rounds=ROUNDS, components=256)

#: Labels are taken for strokes if this much of some picture is known at most, and so many tokens in all.
STROKES_SHARE = 0.25
_STROKES_TOKENS = 20_000

#: Stand-ins for tokens are made of the words in windows of these sides, and have this many dimensions.
_STAND_IN_WINDOWS = (2, 4)
_PROJECTED = 256

#: The steps of L-BFGS in the first fit, and in each later one, which starts from the last.
_FIRST_STEPS = 12
_LATER_STEPS = 4
#: A round shares a token as the predicted probability to the first power times the first guess to the second.
_SHARPENING = 2.0
_ANCHORING = 0.5
_LEAST_GUESS = 0.01
#: The background's share of a box at the first guess.
_BOX_BACKGROUND = 0.2
#: A class keeps at least this share of its boxes in each picture, or of the picture if it has only a label.
_LEAST_OF_BOX = 0.5
_LEAST_OF_PICTURE = 0.08
_SCALING_STEPS = 6
#: The rounds stop when less than this share of what is undecided changes its class.
_SETTLED = 0.015

#: No class, nor "no class", is taken to be less likely than the likeliest by more than this, in log-odds.
_WIDEST_ODDS = 6.0
#: A class that is known to be in a picture gains this much, and then rises until it has this lead somewhere.
_PRESENCE_BONUS = 1.0
_PRESENCE_LEAD = 2.0


def has_tokens(codes: Codes) -> bool:
    return np.issubdtype(codes.patches.dtype, np.floating) and codes.patches.size > 0


def tokens_of(codes: Codes) -> np.ndarray:
    """Return a picture's tokens, (rows, columns, dimensions). A video's are the mean over its frames."""
    return codes.patches[0] if len(codes.patches) == 1 else codes.patches.mean(axis=0, dtype=np.float32)


@lru_cache(maxsize=2)
def _projection(dimensions: int) -> np.ndarray:
    """Return a fixed random matrix that shortens vectors and about keeps their distances."""
    random = np.random.default_rng(0)
    return random.standard_normal((dimensions, _PROJECTED), np.float32) / np.float32(_PROJECTED**0.5)


def stand_in_tokens(words: int, codes: Codes) -> np.ndarray:
    """Return vectors that serve as tokens for features without any: the words near each place."""
    vectors = place_vectors(codes, words, _STAND_IN_WINDOWS)
    shortened = vectors @ _projection(vectors.shape[-1])
    return shortened / np.linalg.norm(shortened, axis=-1, keepdims=True).clip(1e-9)


@dataclass(frozen=True, eq=False)
class TokenScorer:
    """A linear map from each token, and its surroundings if `weights` are twice as long, to logits.

    With a `resemblance`, the map is from what that makes of the tokens.
    """

    weights: np.ndarray
    biases: np.ndarray
    resemblance: Resemblance | None = None
    tokens_of: Callable[[Codes], np.ndarray] = tokens_of

    def logits(self, codes: Codes) -> np.ndarray:
        """Return the logits of each class and then of the background, (classes + 1, rows, columns)."""
        tokens = self.tokens_of(codes).astype(np.float32)
        rows, columns = np.indices(tokens.shape[:2])
        if self.resemblance:
            tokens = self.resemblance(tokens, surroundings(tokens, rows, columns))
        own, around = np.hsplit(self.weights, [tokens.shape[-1]])
        logits = tokens @ own.T + self.biases
        if around.size:
            logits += surroundings(tokens @ around.T, rows, columns)
        return np.moveaxis(logits, -1, 0)

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        return _scores_on(cells, probabilities(self.logits(codes)))


@dataclass(frozen=True, eq=False)
class CompetingClassifier(Classifier):
    """A classifier whose score is a class's log-odds against "no class", over `LOG_ODDS_A_SCORE`."""

    raw: TokenScorer

    def scores(
        self, codes: Codes, cells: Cells, present: bool, sought: Sequence[int] | None = None
    ) -> np.ndarray:
        """Return each cell's score. The classes that are not `sought` count towards "no class"."""
        logits = self.raw.logits(codes)
        labels = range(len(logits) - 1) if sought is None else sought
        others = np.setdiff1d(np.arange(len(logits) - 1), labels)
        if present:  # Then the others are known to be absent.
            logits[others] = -np.inf
            logits[list(labels)] += _PRESENCE_BONUS
            for label in labels:
                lead = (logits[label] - np.delete(logits, label, axis=0).max(axis=0)).max()
                logits[label] += max(_PRESENCE_LEAD - lead, 0)
        chances = probabilities(logits)
        chances[BACKGROUND] += chances[others].sum(axis=0)
        return _scores_on(cells, chances)


def _scores_on(cells: Cells, chances: np.ndarray) -> np.ndarray:
    """Return the scores, (classes, cells), for a lattice of probabilities whose last layer is "no class"."""
    layers, rows, columns = chances.shape
    if cells.shape == (rows, columns):
        means = chances.reshape(layers, -1)
    else:
        means = cells.means(np.array([cv2.resize(layer, cells.raster_size) for layer in chances]))
    # A floor is added, so that the scores keep their order below it.
    logarithms = np.log(means.astype(float) + np.exp(-_WIDEST_ODDS) * means.max(axis=0))
    return (logarithms[:BACKGROUND] - logarithms[BACKGROUND]) / LOG_ODDS_A_SCORE


def train_competing(
    lessons: Sequence[Lesson],
    folds: Sequence[int],
    classes: int,
    progress: Progress = QUIET,
    words: np.ndarray | None = None,
    describe: Callable[[Codes], np.ndarray] = tokens_of,
) -> Iterator[CompetingClassifier]:
    """Yield the first classifier, and then one for each round. `folds` has a number for each lesson.

    `words` are the vocabulary's centres, with which a few strokes teach far more. `describe` is what gave
    the lessons their tokens.
    """
    progress.update("Learning the classes")
    schedule = _schedule_for(lessons)
    examples = draw_examples(lessons, classes, schedule.in_context, progress)
    resemblance = Resemblance(words) if schedule is _FROM_STROKES and words is not None else None
    fitter = _Fitter(examples, schedule, np.take(folds, examples.pictures), resemblance, describe)
    sharer = _Sharer(lessons, examples, progress)
    shares = sharer.guess
    weights = None
    for done in range(schedule.rounds + 1):
        targets = (examples.certain + examples.undecided * shares) * examples.weights
        weights = fitter.fit(targets, weights, progress)
        yield fitter.classifier(weights, targets)
        if done == schedule.rounds:
            return
        progress.update(f"Learning, round {done + 1}")
        earlier = shares
        shares = sharer.share(fitter.softmax.logits(weights))
        changed = np.abs(shares - earlier).sum(axis=0) / 2
        if np.average(changed, weights=examples.undecided * examples.weights + 1e-9) < _SETTLED:
            return


def _schedule_for(lessons: Sequence[Lesson]) -> _Schedule:
    if any(lesson.unplaced for lesson in lessons):
        return _FROM_LABELS
    if any(lesson.boxed.any() for lesson in lessons):
        return _FROM_BOXES
    mostly_unknown = any(lesson.known.mean() < STROKES_SHARE for lesson in lessons)
    few = sum(lesson.known.sum() for lesson in lessons) < _STROKES_TOKENS
    return _FROM_STROKES if mostly_unknown and few else _FROM_OUTLINES


class _Fitter:
    """Fits the softmax to the examples, or to those outside a fold. `folds` has each example's."""

    def __init__(
        self,
        examples: Examples,
        schedule: _Schedule,
        folds: np.ndarray,
        resemblance: Resemblance | None,
        describe: Callable[[Codes], np.ndarray],
    ) -> None:
        self._describe = describe
        vectors = resemblance(*np.hsplit(examples.vectors, 2)) if resemblance else examples.vectors
        self._resemblance = resemblance
        self.softmax = Softmax(vectors, schedule.components, schedule.penalty)
        self._balance = schedule.balance
        self._folds = folds

    def fit(self, targets: np.ndarray, start: np.ndarray | None, progress: Progress) -> np.ndarray:
        class_weights = (targets.sum(axis=1, keepdims=True) + 1) ** -self._balance
        steps = _FIRST_STEPS if start is None else _LATER_STEPS
        return self.softmax.fit(targets * class_weights, steps, start, progress)

    def classifier(self, weights: np.ndarray, targets: np.ndarray | None = None) -> CompetingClassifier:
        """Return the classifier with these weights. Given its `targets`, it can be fitted without a fold."""
        scorer = TokenScorer(*self.softmax.for_vectors(weights), self._resemblance, self._describe)
        refit = None if targets is None else partial(self._without_fold, targets, {})
        return CompetingClassifier(scorer, Calibration(np.zeros(len(weights) - 1)), refit)

    def _without_fold(
        self, targets: np.ndarray, fitted: dict[int, Classifier], fold: int, progress: Progress
    ) -> Classifier:
        if fold not in fitted:
            fitted[fold] = self.classifier(self.fit(targets * (self._folds != fold), None, progress))
        return fitted[fold]


class _Sharer:
    """Shares the undecided part of each example among its candidates and the background.

    All shares are (classes + 1, examples), and `guess` is the first.
    """

    def __init__(self, lessons: Sequence[Lesson], examples: Examples, progress: Progress) -> None:
        pictures, self._starts, self._picture_of = np.unique(
            examples.pictures, return_index=True, return_inverse=True
        )
        self._mass = examples.undecided * examples.weights
        self._is_unplaced = np.array([lessons[picture].unplaced for picture in pictures])
        in_boxes = examples.candidates / examples.candidates.sum(axis=0).clip(1e-9)
        background = np.full(len(self._mass), _BOX_BACKGROUND)
        self.guess = np.vstack([(1 - background) * in_boxes, background], dtype=np.float32)
        unplaced = self._is_unplaced[self._picture_of]
        if unplaced.any():
            self.guess[:, unplaced] = first_guess(lessons, examples, unplaced, progress)
        allowed = np.vstack([examples.candidates > 0, np.ones(len(self._mass), bool)])
        self._anchor = allowed * (self.guess + _LEAST_GUESS) ** _ANCHORING

        label_counts = np.array([len(lessons[picture].labels) for picture in pictures])
        least_shares = np.where(
            self._is_unplaced, (_LEAST_OF_PICTURE * label_counts).clip(0, 1), _LEAST_OF_BOX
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
        odds = (probabilities(_SHARPENING * logits) + 1e-12) * self._anchor
        boosts = np.ones((len(odds), len(self._starts)), np.float32)
        for _ in range(_SCALING_STEPS):
            shares = odds * boosts[:, self._picture_of]
            shares /= shares.sum(axis=0)
            sizes = self._by_picture(shares)
            boosts[:BACKGROUND] = (boosts[:BACKGROUND] * self._least / sizes[:BACKGROUND]).clip(1, 1e12)
            boosts[BACKGROUND] *= np.where(self._is_unplaced, self._guessed_background / sizes[BACKGROUND], 1)
            boosts[BACKGROUND] = boosts[BACKGROUND].clip(1e-12, 1e12)
        return shares
