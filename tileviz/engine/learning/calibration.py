"""Give raw scores a zero and a scale, so that "above zero" means "this class" and γ means something.

Throughout, `raw` holds a classifier's scores on the standard grid, (pictures, classes, cells), and `truth`
is that of the same pictures. A cell counts only as far as it is known.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from tileviz.engine.learning.ground_truth import GridTruth

#: A cut is chosen among this many even steps from the lowest score to the highest.
_CUT_STEPS = 512
#: A cut with this share of the best overlap counts as just as good.
_NEARLY_BEST = 0.98
#: A cautious cut lies this far along the way from the mean score off a class to the mean score on it.
_CAUTIOUS_SHARE = 0.35
#: `fit_presence` tries these values for `centre` and for `peak`, each with all of these shifts.
_PRESENCE_WEIGHTS = (0, 0.25, 0.5)
_PRESENCE_SHIFTS = np.linspace(-1.5, 1, 21).tolist()


@dataclass(frozen=True, eq=False)
class Calibration:
    """The zero and the scale of a classifier's scores. A plain score is (raw − `cuts`) / `scale`.

    Where a class is known to be in the picture, its zero then moves by `centre` times its mean score
    there, `peak` times its greatest, and `shift`. So a faint object is found, and a bold one does not spread.
    """

    cuts: np.ndarray
    scale: float = 1.0
    centre: float = 0.0
    peak: float = 0.0
    shift: float = 0.0

    def plain(self, raw: np.ndarray) -> np.ndarray:
        """Return the plain scores for raw ones, (..., classes, cells)."""
        return (raw - self.cuts[:, None]) / self.scale

    def zero_if_present(self, plain: np.ndarray) -> np.ndarray:
        """Return the zero, (..., 1), of a class that is present and has these plain scores, (..., cells).

        The scores must be on the standard grid, since their peak depends on the size of the cells.
        """
        mean = plain.mean(axis=-1, keepdims=True)
        peak = plain.max(axis=-1, keepdims=True)
        return self.centre * mean + self.peak * peak + self.shift


def fit_cuts(raw: np.ndarray, truth: GridTruth, shared: bool) -> Calibration:
    """Return the calibration whose cuts best match the truth. `shared` finds one cut for all classes."""
    classes = raw.shape[1]
    known = np.broadcast_to(truth.known, raw.shape)
    if shared:
        cuts = np.full(classes, _best_cut(raw, truth.shares, known))
    else:
        cuts = np.array(
            [_best_cut(raw[:, label], truth.shares[:, label], known[:, label]) for label in range(classes)]
        )
    return Calibration(cuts, _spread(raw))


def cautious_cuts(raw: np.ndarray, truth: GridTruth) -> Calibration:
    """Return a calibration for so few examples that they must be scored by weights that have seen them.

    Such scores promise too much, so the cut is well short of halfway from the rest to the class.
    """
    on_class = _class_means(raw, truth.shares)
    off_class = _class_means(raw, (truth.known - truth.shares).clip(0))
    return Calibration(off_class + _CAUTIOUS_SHARE * (on_class - off_class), _spread(raw))


def _class_means(raw: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each class's weighted mean score, over all pictures and cells."""
    return (raw * weights).sum(axis=(0, 2)) / weights.sum(axis=(0, 2)).clip(1e-9)


def _spread(raw: np.ndarray) -> float:
    """Return the standard deviation of the scores about each class's own mean, or 1 if they do not vary."""
    return float(np.sqrt(raw.var(axis=(0, 2)).mean())) or 1.0


def _best_cut(scores: np.ndarray, shares: np.ndarray, known: np.ndarray) -> float:
    """Return the cut above which the cells of all pictures together have the best IoU with the truth.

    Pictures without the class count too, so that no class floods its usual background.
    """
    scores = scores.astype(float)
    span = (scores.min(), scores.max() + 1e-6)
    cells_in_step, edges = np.histogram(scores, _CUT_STEPS, span, weights=known.astype(float))
    truth_in_step, _ = np.histogram(scores, _CUT_STEPS, span, weights=shares)
    # Each step's lower edge is a cut. From here on they run from the highest down.
    cuts = np.flip(edges[:-1])
    chosen = np.flip(cells_in_step).cumsum()
    hits = np.flip(truth_in_step).cumsum()
    all_truth = hits[-1]
    overlap = hits / np.maximum(chosen + all_truth - hits, 1e-9)
    # The middle one of the nearly equal cuts leaves a margin on both sides.
    return float(np.median(cuts[overlap >= _NEARLY_BEST * overlap.max()]))


def fit_presence(calibration: Calibration, raw: np.ndarray, truth: GridTruth) -> Calibration:
    """Return the calibration with the `centre`, `peak` and `shift` that do best by `_own_overlaps`."""
    best = calibration
    best_overlap = -np.inf
    for centre, peak in product(_PRESENCE_WEIGHTS, repeat=2):
        candidate = replace(calibration, centre=centre, peak=peak)
        by_shift = _own_overlaps(candidate, raw, truth, _PRESENCE_SHIFTS)
        for shift, overlap in zip(_PRESENCE_SHIFTS, by_shift, strict=True):
            if overlap > best_overlap:
                best = replace(candidate, shift=shift)
                best_overlap = overlap
    return best


def _own_overlaps(
    calibration: Calibration, raw: np.ndarray, truth: GridTruth, shifts: Sequence[float]
) -> list[float]:
    """Return the mean IoU over each picture's own classes, with each of `shifts` as the calibration's shift.

    A cell goes to the best of those classes that scores above zero.
    """
    # The arrays below have a row for each pair of a picture and one of its own classes.
    pictures, labels = np.nonzero(truth.has_class)
    shares = truth.shares[pictures, labels]
    known = truth.known[pictures].squeeze(axis=1)
    scores = (raw[pictures, labels] - calibration.cuts[labels, None]) / calibration.scale
    scores -= replace(calibration, shift=0).zero_if_present(scores)

    picture_count, _, cell_count = raw.shape
    best_in_cell = np.full((picture_count, cell_count), -np.inf)
    np.maximum.at(best_in_cell, pictures, scores)
    wins = scores >= best_in_cell[pictures]
    means = []
    for shift in shifts:
        chosen = wins & (scores > shift)
        intersections = (chosen * shares).sum(axis=1)
        unions = (chosen * known + shares).sum(axis=1) - intersections
        means.append(float((intersections / unions.clip(1e-12)).mean()))
    return means
