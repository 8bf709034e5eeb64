"""Learn a classifier for each class: from all that is known, or weakly, by decomposing and learning again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.decomposition.calibration import (
    Calibration,
    cautious_cuts,
    fit_cuts,
    fit_presence,
    own_overlap,
)
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells, grid
from tileviz.engine.decomposition.examples import TRUTH, WHOLE, Learner, RawScorer, Truth
from tileviz.engine.decomposition.logistic import Logistic
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import DEFAULT_GAMMA, Program
from tileviz.engine.decomposition.word_classifiers import LogOdds, Svm
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

FOLDS = 3
ROUNDS = 10
#: With fewer unseen objects than this, thresholds cannot be chosen by trial, nor quality measured.
_ENOUGH = 6
#: With no boxes to choose thresholds by, a class takes what is somewhat above its mean in the picture.
_WEAK = {"centre": 0.8, "peak": 0.2}
_WEAK_COVERAGE = 0.1


@dataclass(frozen=True)
class Quality:
    """Measured on `pictures` training pictures whose truth the weights had not seen.

    With boxes, `value` is the mean IoU and `baseline` that of painting the whole picture. With whole
    pictures, they are how often the top class is right, and how often the commonest class is.
    """

    value: float
    baseline: float
    pictures: int


@dataclass(frozen=True, eq=False)
class Classifier:
    raw: RawScorer
    calibration: Calibration
    quality: Quality | None = None

    def grid_scores(self, codes: Codes) -> np.ndarray:
        return self.calibration.plain(self.raw.scores(codes, grid(STANDARD_GRID, STANDARD_GRID)))

    def scores(self, codes: Codes, cells: Cells, present: bool) -> np.ndarray:
        """Mean scores, (classes, cells). `present` says that the classes to be used are in the picture."""
        usual = self.grid_scores(codes)
        scores = (
            usual
            if cells is grid(STANDARD_GRID, STANDARD_GRID)
            else self.calibration.plain(self.raw.scores(codes, cells))
        )
        return scores - present * self.calibration.zero_if_present(usual)


def evidence(scores: np.ndarray, boxed: bool) -> np.ndarray:
    """How likely each class is to be in a picture: by its best cells if it is an object, else by all."""
    return np.sort(scores, axis=-1)[..., -(STANDARD_GRID**2) // 32 if boxed else 0 :].mean(axis=-1)


def make_learner(classifier: str, pictures: Sequence[Codes], words: int, progress: Progress) -> Learner:
    if classifier == "logistic":
        return Logistic(pictures, words, progress)
    return (Svm if classifier == "svm" else LogOdds)(pictures, words)


def train(
    learner: Learner, truths: Sequence[Truth], folds: Sequence[int], classes: int, progress: Progress = QUIET
) -> Classifier:
    """Thresholds, scale and quality come from scores of pictures that the weights have not seen."""
    stage = "Learning the classes"
    progress.update(stage, 0, FOLDS + 1)
    weights = learner.fit(dict(enumerate(truths)), classes, progress.silent())
    shares = np.array([truth.shares(classes) for truth in truths])
    raw, unseen = np.empty_like(shares), np.ones(shares.shape[:2], bool)
    for fold in range(FOLDS):
        progress.update(stage, fold + 1, FOLDS + 1)
        inside = np.equal(folds, fold)
        others = {picture: truths[picture] for picture in np.flatnonzero(~inside).tolist()}
        # A class that the other folds lack can only be scored by the weights that have seen it.
        known = shares[~inside].sum(axis=(0, 2)) > 0
        fitted = (
            np.where(known[:, None], learner.fit(others, classes, progress.silent()), weights)
            if known.any()
            else weights
        )
        unseen[inside] = known
        for picture in np.flatnonzero(inside).tolist():
            progress.check()
            raw[picture] = learner.grid_scores(fitted, picture)
    calibration = fit_cuts(raw, shares, learner.calibrated)
    own = shares.max(axis=2) > 0
    fair = own.any(axis=1) & (unseen | ~own).all(axis=1)
    if own[fair].sum() < _ENOUGH:
        seen = np.array([learner.grid_scores(weights, picture) for picture in range(len(truths))])
        return Classifier(learner.scorer(weights), cautious_cuts(seen, shares))
    raw, shares, own = raw[fair], shares[fair], own[fair]
    if boxed := bool(shares[own].min() < 1):
        calibration = fit_presence(calibration, raw, shares)
        value, baseline = own_overlap(calibration, raw, shares), shares[own].mean()
    else:
        top = evidence(calibration.plain(raw), boxed).argmax(axis=1)
        value, baseline = own[np.arange(len(own)), top].mean(), own.mean(axis=0).max()
    return Classifier(learner.scorer(weights), calibration, Quality(float(value), float(baseline), len(own)))


def train_weakly(
    learner: Learner,
    labels: Sequence[Sequence[int]],
    given: dict[int, Truth],
    classes: int,
    progress: Progress = QUIET,
) -> Iterator[tuple[Classifier, dict[int, Truth]]]:
    """Section 4.4 of the paper. Yields the first classifier and one for each round, with its truth.

    Each picture's `labels` are known, and boxes only where `given`. With none, learning starts from
    whole pictures. Each round decomposes the other pictures into their labels and takes that as truth.
    """
    truths = given or {
        picture: Truth([(label, WHOLE) for label in own]) for picture, own in enumerate(labels)
    }
    for done in range(ROUNDS + 1):
        stage = f"Learning, round {done} of {ROUNDS}"
        progress.update(stage)
        weights = learner.fit(truths, classes, progress.silent())
        raw = np.array(
            [learner.grid_scores(weights, p) for p in progress.track(stage, range(len(labels)))], np.float32
        )
        shares = np.array([truths[picture].shares(classes) for picture in truths])
        fitted = fit_cuts(raw[list(truths)], shares, learner.calibrated)
        calibration = Calibration(fitted.cuts, fitted.scale, **_WEAK)
        yield Classifier(learner.scorer(weights), calibration), truths

        def guess(picture: int, calibration: Calibration = calibration, raw: np.ndarray = raw) -> Truth:
            own = list(labels[picture])
            if picture in given or not own:
                return given.get(picture, Truth([]))
            scores = calibration.plain(raw[picture])[own]
            program = Program(
                scores - calibration.zero_if_present(scores),
                grid(STANDARD_GRID, STANDARD_GRID),
                DEFAULT_GAMMA,
                _WEAK_COVERAGE,
            )
            images = (
                solve(program, "live", progress).reshape(-1, STANDARD_GRID, STANDARD_GRID).astype(np.float32)
            )
            return Truth(
                [
                    (label, cv2.resize(image, (TRUTH, TRUTH), interpolation=cv2.INTER_NEAREST))
                    for label, image in zip(own, images, strict=True)
                ]
            )

        if done < ROUNDS:
            truths = dict(enumerate(parallel_map(guess, range(len(labels)), progress, stage)))
