"""Learn a classifier for each class: from all that is known, or weakly, by decomposing and learning again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.calibration import Calibration, cautious_cuts, fit_cuts, fit_presence
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells, standard_grid
from tileviz.engine.decomposition.examples import TRUTH_SIDE, WHOLE, GridTruth, Learner, RawScorer, Truth
from tileviz.engine.decomposition.logistic import Logistic
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, Program
from tileviz.engine.decomposition.word_classifiers import LogOdds, Svm
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

FOLDS = 3
#: Weak learning relabels its pictures this many times.
ROUNDS = 10
#: With fewer unseen objects than this, thresholds cannot be chosen by trial.
_MIN_UNSEEN_OBJECTS = 6
#: The evidence for an object is the mean score of this many of its best cells on the standard grid.
_EVIDENCE_CELLS = 8
# Weak learning has no boxes to choose thresholds by. A class takes what is above a blend of its mean score
# in the picture and its peak, and the classes together take at least this share of the picture.
_WEAK_CENTRE = 0.8
_WEAK_PEAK = 0.2
_WEAK_COVERAGE = 0.1
_STAGE = "Learning the classes"


@dataclass(frozen=True, eq=False)
class Classifier:
    """A learned scorer with its calibration.

    `without_fold` gives the classifier that has not seen the pictures of one fold, to measure this one by.
    """

    raw: RawScorer
    calibration: Calibration
    without_fold: "Callable[[int, Progress], Classifier] | None" = None

    def grid_scores(self, codes: Codes) -> np.ndarray:
        """Return a picture's plain scores on the standard grid, (classes, cells)."""
        return self.calibration.plain(self.raw.scores(codes, standard_grid()))

    def scores(
        self, codes: Codes, cells: Cells, present: bool, sought: Sequence[int] | None = None
    ) -> np.ndarray:
        """Return each cell's mean score, (classes, cells).

        `sought` are the classes whose scores will be used, and `present` says that they are known to be
        in the picture.
        """
        scores = self.calibration.plain(self.raw.scores(codes, cells))
        if not present:
            return scores
        on_standard_grid = scores if cells is standard_grid() else self.grid_scores(codes)
        return scores - self.calibration.zero_if_present(on_standard_grid)


def evidence(scores: np.ndarray, boxed: bool) -> np.ndarray:
    """Return how likely each class is to be in a picture, from its scores on the standard grid.

    Classes that were learned from boxes are judged by their best cells, and others by all of them.
    """
    ascending = np.sort(scores, axis=-1)
    if boxed:
        ascending = ascending[..., -_EVIDENCE_CELLS:]
    return ascending.mean(axis=-1)


def make_learner(classifier: str, pictures: Sequence[Codes], words: int, progress: Progress) -> Learner:
    """Return the learner of the classifier with this name, for these pictures."""
    if classifier in ("logistic", "independent"):
        return Logistic(pictures, words, progress)
    if classifier == "svm":
        return Svm(pictures, words)
    return LogOdds(pictures, words)


def train(
    learner: Learner, truths: Sequence[Truth], folds: Sequence[int], classes: int, progress: Progress = QUIET
) -> Classifier:
    """Learn a classifier from the truth about every picture. `folds` gives each a number below `FOLDS`.

    Its thresholds and scale come from scores of pictures that the weights have not seen.
    """
    progress.update(_STAGE, 0, FOLDS + 1)
    weights = learner.fit(dict(enumerate(truths)), classes, progress.silent())
    scorer = learner.scorer(weights)
    truth = GridTruth.of(truths, classes)
    raw, unseen, by_fold = _cross_validate(learner, truths, truth.shares, folds, weights, progress)

    # A picture is a fair test if it has a class, and none of its classes was scored by weights that saw it.
    has_class = truth.has_class
    fair = has_class.any(axis=1) & (unseen | ~has_class).all(axis=1)
    if has_class[fair].sum() < _MIN_UNSEEN_OBJECTS:
        seen_scores = np.array([learner.grid_scores(weights, picture) for picture in range(len(truths))])
        return Classifier(scorer, cautious_cuts(seen_scores, truth))

    calibration = fit_cuts(raw, truth, learner.calibrated)
    if truth.shares[has_class & fair[:, None]].min() < 1:  # The classes have places within their pictures.
        calibration = fit_presence(calibration, raw[fair], truth.only(fair))
    stand_ins = [Classifier(learner.scorer(fold_weights), calibration) for fold_weights in by_fold]
    return Classifier(scorer, calibration, partial(_already_fitted, stand_ins))


def _already_fitted(by_fold: Sequence[Classifier], fold: int, progress: Progress) -> Classifier:
    """Return the classifier that has not seen a fold. Unlike a lambda, this lets an estimator be pickled."""
    return by_fold[fold]


def _cross_validate(
    learner: Learner,
    truths: Sequence[Truth],
    shares: np.ndarray,
    folds: Sequence[int],
    full_weights: np.ndarray,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Score each picture by weights from the other folds. The scores are shaped like the true `shares`.

    A class that the other folds lack can only be scored by the `full_weights`, which have seen the picture.
    So this also returns which scores, (pictures, classes), are really of an unseen picture, and then
    the weights for each fold.
    """
    pictures, classes, _ = shares.shape
    raw = np.empty_like(shares)
    unseen = np.ones((pictures, classes), bool)
    by_fold = []
    for fold in range(FOLDS):
        progress.update(_STAGE, fold + 1, FOLDS + 1)
        inside = np.equal(folds, fold)
        learnable = np.asarray(shares[~inside].any(axis=(0, 2)))
        weights = full_weights
        if learnable.any():
            others = {picture: truths[picture] for picture in np.flatnonzero(~inside).tolist()}
            fold_weights = learner.fit(others, classes, progress.silent())
            weights = np.where(learnable[:, None], fold_weights, full_weights)
        unseen[inside] = learnable
        by_fold.append(weights)
        for picture in np.flatnonzero(inside).tolist():
            progress.check()
            raw[picture] = learner.grid_scores(weights, picture)
    return raw, unseen, by_fold


def train_weakly(
    learner: Learner,
    labels: Sequence[Sequence[int]],
    given: dict[int, Truth],
    classes: int,
    progress: Progress = QUIET,
) -> Iterator[tuple[Classifier, dict[int, Truth]]]:
    """Learn from each picture's `labels` and the few truths that are `given`, as in Section 4.4 of the paper.

    With none given, learning starts from whole pictures. Each round decomposes the other pictures into
    their labels, and takes that as truth. This yields the first classifier and then one for each round,
    each with the truths that it learned from.
    """
    pictures = range(len(labels))

    def relabel(calibration: Calibration, raw: np.ndarray, picture: int) -> Truth:
        if picture in given:
            return given[picture]
        return _guess_truth(calibration, raw[picture], labels[picture], progress)

    truths = given or {picture: Truth([(label, WHOLE) for label in labels[picture]]) for picture in pictures}
    for done in range(ROUNDS + 1):
        stage = f"Learning, round {done} of {ROUNDS}"
        progress.update(stage)
        weights = learner.fit(truths, classes, progress.silent())
        scores = [learner.grid_scores(weights, picture) for picture in progress.track(stage, pictures)]
        raw = np.array(scores, np.float32)
        calibration = fit_cuts(raw[list(truths)], GridTruth.of(truths.values(), classes), learner.calibrated)
        calibration = replace(calibration, centre=_WEAK_CENTRE, peak=_WEAK_PEAK)
        yield Classifier(learner.scorer(weights), calibration), truths

        if done < ROUNDS:
            guesses = parallel_map(partial(relabel, calibration, raw), pictures, progress, stage)
            truths = dict(enumerate(guesses))


def _guess_truth(
    calibration: Calibration, raw: np.ndarray, labels: Sequence[int], progress: Progress
) -> Truth:
    """Decompose a picture into its own labels, from every class's raw scores on the standard grid."""
    if not labels:
        return Truth([])
    plain = calibration.plain(raw)[list(labels)]
    scores = plain - calibration.zero_if_present(plain)
    weights = solve(Program(scores, standard_grid(), DEFAULT_GAMMA, _WEAK_COVERAGE), "live", progress)
    objects = []
    for label, own_weights in zip(labels, weights, strict=True):
        on_grid = own_weights.reshape(STANDARD_GRID, STANDARD_GRID).astype(np.float32)
        image = cv2.resize(on_grid, (TRUTH_SIDE, TRUTH_SIDE), interpolation=cv2.INTER_NEAREST)
        objects.append((label, image))
    return Truth(objects)
