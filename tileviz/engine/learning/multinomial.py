"""Multinomial logistic regression: one softmax over all the classes and the background.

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
from tileviz.engine.decomposition.cells import Cells, grid, standard_grid
from tileviz.engine.decomposition.evidence import LOG_ODDS_A_SCORE, WIDEST_ODDS, softmax
from tileviz.engine.learning.ground_truth import STROKES_SHARE, GroundTruth
from tileviz.engine.learning.learner import ROUNDS, Fit
from tileviz.engine.learning.softmax import Softmax
from tileviz.engine.learning.stroke_features import towards_words, window_descriptors
from tileviz.engine.learning.token_sampling import (
    BACKGROUND,
    Examples,
    draw_examples,
    small_classes,
    surroundings,
)
from tileviz.engine.learning.weak_labels import LEAST_OF_BOX, Relabeller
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

#: Labels are taken for strokes only if at most this many tokens are known in all.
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
#: A class that is known to be in a picture gains this much, and then rises until it has this lead somewhere.
_PRESENCE_BONUS = 2.0
_PRESENCE_LEAD = 2.0


def descriptors(codes: Codes, words: np.ndarray) -> np.ndarray:
    """Return the vector at each place of a picture: its token, or one made from the `words`."""
    return codes.tokens if codes.has_tokens else window_descriptors(words, codes)


@dataclass(frozen=True, eq=False)
class Multinomial:
    """A classifier whose score is a class's log-odds against "no class", over `LOG_ODDS_A_SCORE`.

    It maps each place's descriptor to logits, and its surroundings too if `weights` are twice as long.
    `words` are the vocabulary's centres, and with `by_words` a token is first drawn towards them.
    The objects of the `small` classes would be lost in a cell's mean, so a cell takes their best token.
    """

    weights: np.ndarray
    biases: np.ndarray
    words: np.ndarray
    by_words: bool = False
    small: tuple[int, ...] = ()

    def lattice(self, codes: Codes) -> Cells:
        return grid(*codes.patches.shape[1:3]) if codes.has_tokens else standard_grid()

    def logits(self, codes: Codes) -> np.ndarray:
        """Return the logits of each class and then of the background, (classes + 1, rows, columns)."""
        tokens = descriptors(codes, self.words).astype(np.float32)
        rows, columns = np.ogrid[: tokens.shape[0], : tokens.shape[1]]
        if self.by_words:
            tokens = towards_words(self.words, tokens, surroundings(tokens, rows, columns))
        own, around = np.hsplit(self.weights, [tokens.shape[-1]])
        logits = tokens @ own.T + self.biases
        if around.size:
            logits += surroundings(tokens @ around.T, rows, columns)
        return np.moveaxis(logits, -1, 0)

    def scores(self, codes: Codes, cells: Cells, present: Sequence[int] | None = None) -> np.ndarray:
        logits = self.logits(codes)
        if present is not None:
            absent = np.setdiff1d(np.arange(len(logits) - 1), present)
            logits[absent] = -np.inf
            logits[list(present)] += _PRESENCE_BONUS
            for label in present:
                lead = (logits[label] - np.delete(logits, label, axis=0).max(axis=0)).max()
                logits[label] += max(_PRESENCE_LEAD - lead, 0)
        return _scores_on(cells, softmax(logits), self.small)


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
    logarithms = np.log(means.astype(float) + np.exp(-WIDEST_ODDS) * means.max(axis=0))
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


def train_multinomial(
    tokens: Sequence[np.ndarray],
    truths: Sequence[GroundTruth],
    folds: Sequence[int],
    classes: int,
    words: np.ndarray,
    are_tokens: bool = True,
    progress: Progress = QUIET,
) -> Iterator[Fit]:
    """Yield the first fit, and then one for each round. Each picture has tokens, a truth and a fold.

    `words` are the vocabulary's centres, with which a few strokes on a network's tokens teach far more.
    """
    progress.update("Learning the classes")
    small = small_classes(truths)
    schedule = _schedule_for(truths, bool(small))
    examples = draw_examples(tokens, truths, classes, schedule.tokens, schedule.in_context, progress)
    by_words = schedule is _FROM_STROKES and are_tokens
    vectors = towards_words(words, *np.hsplit(examples.vectors, 2)) if by_words else examples.vectors
    classifier = partial(Multinomial, words=words, by_words=by_words, small=small)
    fitter = _Fitter(truths, replace(examples, vectors=vectors), schedule, folds, small, classifier)
    relabeller = Relabeller(tokens, truths, examples, progress)
    shares = relabeller.guess
    weights = None
    for done in range(schedule.rounds + 1):
        targets = (examples.certain + examples.undecided * shares) * examples.weights
        weights = fitter.fit(targets, weights, progress)
        yield fitter.result(weights, targets)
        if done == schedule.rounds:
            return
        progress.update(f"Learning, round {done + 1}")
        earlier = shares
        shares = relabeller.share(fitter.plain_logits(weights, targets))
        changed = np.abs(shares - earlier).sum(axis=0) / 2
        if np.average(changed, weights=examples.undecided * examples.weights + 1e-9) < _SETTLED:
            return


def _schedule_for(truths: Sequence[GroundTruth], has_small_classes: bool) -> _Schedule:
    if any(truth.unplaced for truth in truths):
        return _FROM_LABELS
    if any(truth.boxed.any() for truth in truths):
        return _FROM_SMALL_BOXES if has_small_classes else _FROM_BOXES
    mostly_unknown = any(truth.known.mean() < STROKES_SHARE for truth in truths)
    few = sum(truth.known.sum() for truth in truths) < _STROKES_TOKENS
    return _FROM_STROKES if mostly_unknown and few else _FROM_OUTLINES


class _Fitter:
    """Fits the softmax to the examples, or to those outside a fold. `classifier` wraps the result."""

    def __init__(
        self,
        truths: Sequence[GroundTruth],
        examples: Examples,
        schedule: _Schedule,
        folds: Sequence[int],
        small: Sequence[int],
        classifier: Callable[[np.ndarray, np.ndarray], Multinomial],
    ) -> None:
        self._wrap = classifier
        self._softmax = Softmax(examples.vectors, schedule.components, schedule.penalty)
        self._balance = schedule.balance
        self._folds = np.take(folds, examples.pictures)
        self._small = small
        is_placed = np.array([not truth.unplaced for truth in truths])[examples.pictures]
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

    def result(self, weights: np.ndarray, targets: np.ndarray) -> Fit:
        """Return the classifier with these weights, which were fitted to `targets`."""
        return Fit(self._classifier(weights, self._in_boxes), partial(self._without_fold, targets, {}))

    def _classifier(self, weights: np.ndarray, in_boxes: np.ndarray) -> Multinomial:
        """Raise each class until it wins its least share of its boxes, which a faint one may not."""
        matrix, biases = self._softmax.for_vectors(weights)
        logits = self._softmax.logits(weights)
        for label in np.flatnonzero(in_boxes.any(axis=1)):
            inside = np.flatnonzero(in_boxes[label])
            leads = logits[label, inside] - logits[BACKGROUND, inside]
            least = _LEAST_OF_SMALL_BOX if label in self._small else LEAST_OF_BOX
            shortfall = -np.quantile(leads, 1 - least, method="inverted_cdf", weights=in_boxes[label, inside])
            biases[label] += max(shortfall, 0)
        return self._wrap(matrix, biases)

    def _without_fold(
        self, targets: np.ndarray, fitted: dict[int, Multinomial], fold: int, progress: Progress
    ) -> Multinomial:
        if fold not in fitted:
            outside = self._folds != fold
            fitted[fold] = self._classifier(
                self.fit(targets * outside, None, progress), self._in_boxes * outside
            )
        return fitted[fold]
