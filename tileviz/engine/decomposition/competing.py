"""Classes that compete for each token: one softmax over all of them and the background.

A label image says what a token is. A box or a picture label only gives it candidates, so learning then goes
in rounds: fit the softmax, share each undecided token among its candidates and the background by what that
predicts, and fit again. docs/methods-heatmaps.md gives the reasons for each step.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.calibration import Calibration
from tileviz.engine.decomposition.cells import Cells
from tileviz.engine.decomposition.lessons import (
    BACKGROUND,
    Examples,
    Lesson,
    draw_examples,
    small_classes,
    surroundings,
)
from tileviz.engine.decomposition.outlines import LOG_ODDS_A_SCORE
from tileviz.engine.decomposition.resemblance import Resemblance
from tileviz.engine.decomposition.rounds import LEAST_OF_BOX, Sharer
from tileviz.engine.decomposition.softmax import Softmax, probabilities
from tileviz.engine.decomposition.training import ROUNDS, Classifier
from tileviz.engine.progress import QUIET, Progress


class _Schedule(NamedTuple):
    """How one kind of label is learned from.

    `penalty` is the softmax's, and a class weighs as its size to the power 1 − `balance`. The fit takes
    about so many `tokens`, in so many principal `components`. With `in_context`, a token's neighbours help.
    """

    penalty: float
    balance: float
    rounds: int
    components: int
    tokens: int = 20_000
    in_context: bool = False


_FROM_OUTLINES = _Schedule(
    penalty=3e-5, balance=0.5, rounds=0, components=512, tokens=36_000, in_context=True
)
_FROM_STROKES = _Schedule(penalty=1e-3, balance=1, rounds=0, components=256, in_context=True)
_FROM_BOXES = _Schedule(penalty=1e-4, balance=0.45, rounds=4, components=256)
_FROM_SMALL_BOXES = _Schedule(penalty=5e-6, balance=0.65, rounds=2, components=384)
_FROM_LABELS = _Schedule(penalty=3e-4, balance=0.4, rounds=ROUNDS, components=256)

#: Labels are taken for strokes if this much of some picture is known at most, and so many tokens in all.
STROKES_SHARE = 0.25
_STROKES_TOKENS = 20_000

#: The steps of L-BFGS in the first fit, and in each later one, which starts from the last.
_FIRST_STEPS = 12
_LATER_STEPS = 4
#: Tokens overhang a small box, so fewer of those that touch it can be won.
_LEAST_OF_SMALL_BOX = 0.55
#: The rounds stop when less than this share of what is undecided changes its class.
_SETTLED = 0.015

#: A cell takes a small class's best token at this share of its odds, since the best of several runs high.
_PEAK_ODDS = 0.35
#: No class, nor "no class", is taken to be less likely than the likeliest by more than this, in log-odds.
_WIDEST_ODDS = 6.0
#: A class that is known to be in a picture gains this much, and then rises until it has this lead somewhere.
_PRESENCE_BONUS = 2.0
_PRESENCE_LEAD = 2.0


def has_tokens(codes: Codes) -> bool:
    return np.issubdtype(codes.patches.dtype, np.floating) and codes.patches.size > 0


def tokens_of(codes: Codes) -> np.ndarray:
    """Return a picture's tokens, (rows, columns, dimensions). A video's are the mean over its frames."""
    return codes.patches[0] if len(codes.patches) == 1 else codes.patches.mean(axis=0, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class TokenScorer:
    """A linear map from each token, and its surroundings if `weights` are twice as long, to logits.

    With a `resemblance`, the map is from what that makes of the tokens.
    The objects of the `small` classes would be lost in a cell's mean, so a cell takes their best token.
    """

    weights: np.ndarray
    biases: np.ndarray
    resemblance: Resemblance | None = None
    tokens_of: Callable[[Codes], np.ndarray] = tokens_of
    small: Sequence[int] = ()

    def logits(self, codes: Codes) -> np.ndarray:
        """Return the logits of each class and then of the background, (classes + 1, rows, columns)."""
        tokens = self.tokens_of(codes).astype(np.float32)
        rows, columns = np.ogrid[: tokens.shape[0], : tokens.shape[1]]
        if self.resemblance:
            tokens = self.resemblance(tokens, surroundings(tokens, rows, columns))
        own, around = np.hsplit(self.weights, [tokens.shape[-1]])
        logits = tokens @ own.T + self.biases
        if around.size:
            logits += surroundings(tokens @ around.T, rows, columns)
        return np.moveaxis(logits, -1, 0)

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        return _scores_on(cells, probabilities(self.logits(codes)), self.small)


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
        return _scores_on(cells, chances, self.raw.small)


def _scores_on(cells: Cells, chances: np.ndarray, small: Sequence[int]) -> np.ndarray:
    """Return the scores, (classes, cells), for a lattice of probabilities whose last layer is "no class"."""
    layers, rows, columns = chances.shape
    if cells.shape == (rows, columns):
        means = chances.reshape(layers, -1)
    else:
        means = cells.means(np.array([cv2.resize(layer, cells.raster_size) for layer in chances]))
        for label in small:
            _raise_to_peaks(means, label, chances[label], cells)
    # A floor is added, so that the scores keep their order below it.
    logarithms = np.log(means.astype(float) + np.exp(-_WIDEST_ODDS) * means.max(axis=0))
    return (logarithms[:BACKGROUND] - logarithms[BACKGROUND]) / LOG_ODDS_A_SCORE


def _raise_to_peaks(means: np.ndarray, label: int, lattice: np.ndarray, cells: Cells) -> None:
    """Give a class in each cell the probability of its best token there, at the cost of the other rows."""
    rows, columns = lattice.shape
    ys, xs = np.indices(lattice.shape).reshape(2, -1) + 0.5
    discounted = _PEAK_ODDS * lattice / (_PEAK_ODDS * lattice + 1 - lattice)
    peaks = means[label].copy()
    np.maximum.at(peaks, cells.at(np.column_stack([xs / columns, ys / rows])), discounted.ravel())
    means *= (1 - peaks) / (1 - means[label]).clip(1e-9)
    means[label] = peaks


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
    small = small_classes(lessons)
    schedule = _schedule_for(lessons, bool(small))
    examples = draw_examples(lessons, classes, schedule.tokens, schedule.in_context, progress)
    resemblance = Resemblance(words) if schedule is _FROM_STROKES and words is not None else None
    vectors = resemblance(*np.hsplit(examples.vectors, 2)) if resemblance else examples.vectors
    scorer = partial(TokenScorer, resemblance=resemblance, tokens_of=describe, small=small)
    fitter = _Fitter(lessons, replace(examples, vectors=vectors), schedule, folds, small, scorer)
    sharer = Sharer(lessons, examples, progress)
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
        shares = sharer.share(fitter.plain_logits(weights, targets))
        changed = np.abs(shares - earlier).sum(axis=0) / 2
        if np.average(changed, weights=examples.undecided * examples.weights + 1e-9) < _SETTLED:
            return


def _schedule_for(lessons: Sequence[Lesson], has_small_classes: bool) -> _Schedule:
    if any(lesson.unplaced for lesson in lessons):
        return _FROM_LABELS
    if any(lesson.boxed.any() for lesson in lessons):
        return _FROM_SMALL_BOXES if has_small_classes else _FROM_BOXES
    mostly_unknown = any(lesson.known.mean() < STROKES_SHARE for lesson in lessons)
    few = sum(lesson.known.sum() for lesson in lessons) < _STROKES_TOKENS
    return _FROM_STROKES if mostly_unknown and few else _FROM_OUTLINES


class _Fitter:
    """Fits the softmax to the examples, or to those outside a fold. `scorer` wraps the result."""

    def __init__(
        self,
        lessons: Sequence[Lesson],
        examples: Examples,
        schedule: _Schedule,
        folds: Sequence[int],
        small: Sequence[int],
        scorer: Callable[[np.ndarray, np.ndarray], TokenScorer],
    ) -> None:
        self._scorer = scorer
        self._softmax = Softmax(examples.vectors, schedule.components, schedule.penalty)
        self._balance = schedule.balance
        self._folds = np.take(folds, examples.pictures)
        self._small = small
        is_placed = np.array([not lesson.unplaced for lesson in lessons])[examples.pictures]
        self._in_boxes = examples.candidates * examples.weights * is_placed

    def fit(self, targets: np.ndarray, start: np.ndarray | None, progress: Progress) -> np.ndarray:
        steps = _FIRST_STEPS if start is None else _LATER_STEPS
        return self._softmax.fit(targets * self._class_weights(targets), steps, start, progress)

    def _class_weights(self, targets: np.ndarray) -> np.ndarray:
        """Return how much each class counts beside the largest, (classes + 1, 1)."""
        sizes = targets.sum(axis=1, keepdims=True) + 1
        return (sizes.max() / sizes) ** self._balance

    def plain_logits(self, weights: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the examples' logits without the favour that the fit showed to rare classes."""
        return self._softmax.logits(weights) - np.log(self._class_weights(targets))

    def classifier(self, weights: np.ndarray, targets: np.ndarray) -> CompetingClassifier:
        """Return the classifier with these weights, which were fitted to `targets`."""
        refit = partial(self._without_fold, targets, {})
        return replace(self._classifier(weights, self._in_boxes), without_fold=refit)

    def _classifier(self, weights: np.ndarray, in_boxes: np.ndarray) -> CompetingClassifier:
        """Raise each class until it wins its least share of its boxes, which a faint one may not."""
        matrix, biases = self._softmax.for_vectors(weights)
        logits = self._softmax.logits(weights)
        for label in np.flatnonzero(in_boxes.any(axis=1)):
            inside = np.flatnonzero(in_boxes[label])
            leads = logits[label, inside] - logits[BACKGROUND, inside]
            least = _LEAST_OF_SMALL_BOX if label in self._small else LEAST_OF_BOX
            shortfall = -np.quantile(leads, 1 - least, method="inverted_cdf", weights=in_boxes[label, inside])
            biases[label] += max(shortfall, 0)
        scorer = self._scorer(matrix, biases)
        return CompetingClassifier(scorer, Calibration(np.zeros(len(in_boxes))))

    def _without_fold(
        self, targets: np.ndarray, fitted: dict[int, Classifier], fold: int, progress: Progress
    ) -> Classifier:
        if fold not in fitted:
            outside = self._folds != fold
            fitted[fold] = self._classifier(
                self.fit(targets * outside, None, progress), self._in_boxes * outside
            )
        return fitted[fold]
