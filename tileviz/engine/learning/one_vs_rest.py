"""Learn each class against the rest, as the paper does: from all that is known, or weakly, in rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells, grid, standard_grid
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, Program
from tileviz.engine.learning.calibration import Calibration, cautious_cuts, fit_cuts, fit_presence
from tileviz.engine.learning.ground_truth import TRUTH_SIZE, GridTruth, GroundTruth
from tileviz.engine.learning.learner import FOLDS, ROUNDS, Fit, Learner, RawScorer
from tileviz.engine.learning.logistic import Logistic, PlaceScorer
from tileviz.engine.learning.word_classifiers import LogOdds, Svm
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: With fewer unseen objects than this, thresholds cannot be chosen by trial.
_MIN_UNSEEN_OBJECTS = 6
# Weak learning has no boxes to choose thresholds by. A class takes what is above a blend of its mean score
# in the picture and its peak, and the classes together take at least this share of the picture.
_WEAK_CENTRE = 0.8
_WEAK_PEAK = 0.2
_WEAK_COVERAGE = 0.1
_STAGE = "Learning the classes"


@dataclass(frozen=True, eq=False)
class OneVsRest:
    """A classifier that scores each class on its own: a learned scorer with its calibration."""

    raw: RawScorer
    calibration: Calibration

    def lattice(self, codes: Codes) -> Cells:
        knows_tokens = isinstance(self.raw, PlaceScorer) and codes.has_tokens
        return grid(*codes.patches.shape[1:3]) if knows_tokens else standard_grid()

    def scores(self, codes: Codes, cells: Cells, present: Sequence[int] | None = None) -> np.ndarray:
        scores = self.calibration.plain(self.raw.scores(codes, cells))
        if present is None:
            return scores
        on_standard_grid = scores if cells is standard_grid() else self.scores(codes, standard_grid())
        return scores - self.calibration.zero_if_present(on_standard_grid)


def make_learner(classifier: str, pictures: Sequence[Codes], words: int, progress: Progress) -> Learner:
    """Return the learner of the classifier with this name, for these pictures."""
    if classifier in ("logistic", "independent"):
        return Logistic(pictures, words, progress)
    if classifier == "svm":
        return Svm(pictures, words)
    return LogOdds(pictures, words)


def train(
    learner: Learner,
    truths: Sequence[GroundTruth],
    folds: Sequence[int],
    classes: int,
    progress: Progress = QUIET,
) -> Fit:
    """Learn a classifier from the truth about every picture. `folds` gives each a number below `FOLDS`.

    Its thresholds and scale come from scores of pictures that the weights have not seen.
    """
    progress.update(_STAGE, 0, FOLDS + 1)
    weights = learner.fit(dict(enumerate(truths)), classes, progress.silent())
    scorer = learner.scorer(weights)
    truth = GridTruth.of(truths, classes)
    raw, unseen, fold_weights = _cross_validate(learner, truths, truth.shares, folds, weights, progress)

    # A picture is a fair test if it has a class, and none of its classes was scored by weights that saw it.
    has_class = truth.has_class
    fair = has_class.any(axis=1) & (unseen | ~has_class).all(axis=1)
    if has_class[fair].sum() < _MIN_UNSEEN_OBJECTS:
        seen_scores = np.array([learner.grid_scores(weights, picture) for picture in range(len(truths))])
        return Fit(OneVsRest(scorer, cautious_cuts(seen_scores, truth)))

    calibration = fit_cuts(raw, truth, learner.calibrated)
    if truth.shares[has_class & fair[:, None]].min() < 1:  # The classes have places within their pictures.
        calibration = fit_presence(calibration, raw[fair], truth.only(fair))
    by_fold = [OneVsRest(learner.scorer(weights), calibration) for weights in fold_weights]
    return Fit(OneVsRest(scorer, calibration), lambda fold, _: by_fold[fold])


def _cross_validate(
    learner: Learner,
    truths: Sequence[GroundTruth],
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
    given: dict[int, GroundTruth],
    classes: int,
    progress: Progress = QUIET,
) -> Iterator[Fit]:
    """Learn from each picture's `labels` and the few truths that are `given`, as in Section 4.4 of the paper.

    With none given, learning starts from whole pictures. Each round decomposes the other pictures into
    their labels, and takes that as truth. This yields the first classifier and then one for each round,
    each with the truths that it learned from.
    """
    pictures = range(len(labels))

    def relabel(calibration: Calibration, raw: np.ndarray, picture: int) -> GroundTruth:
        if picture in given:
            return given[picture]
        return _guess_truth(calibration, raw[picture], labels[picture], progress)

    truths = given or {picture: GroundTruth.of_labels(labels[picture]) for picture in pictures}
    for done in range(ROUNDS + 1):
        stage = f"Learning, round {done} of {ROUNDS}"
        progress.update(stage)
        weights = learner.fit(truths, classes, progress.silent())
        scores = [learner.grid_scores(weights, picture) for picture in progress.track(stage, pictures)]
        raw = np.array(scores, np.float32)
        calibration = fit_cuts(raw[list(truths)], GridTruth.of(truths.values(), classes), learner.calibrated)
        calibration = replace(calibration, centre=_WEAK_CENTRE, peak=_WEAK_PEAK)
        yield Fit(OneVsRest(learner.scorer(weights), calibration), truths=truths)

        if done < ROUNDS:
            guesses = parallel_map(partial(relabel, calibration, raw), pictures, progress, stage)
            truths = dict(enumerate(guesses))


def _guess_truth(
    calibration: Calibration, raw: np.ndarray, labels: Sequence[int], progress: Progress
) -> GroundTruth:
    """Decompose a picture into its own labels, from every class's raw scores on the standard grid."""
    if not labels:
        return GroundTruth.of_labels([])
    plain = calibration.plain(raw)[list(labels)]
    scores = plain - calibration.zero_if_present(plain)
    weights = solve(Program(scores, standard_grid(), DEFAULT_GAMMA, _WEAK_COVERAGE), "live", progress)
    objects = []
    for label, own_weights in zip(labels, weights, strict=True):
        on_grid = own_weights.reshape(STANDARD_GRID, STANDARD_GRID).astype(np.float32)
        image = cv2.resize(on_grid, TRUTH_SIZE, interpolation=cv2.INTER_NEAREST)
        objects.append((label, image))
    return GroundTruth.of_objects(objects)
