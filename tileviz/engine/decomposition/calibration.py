"""Give raw scores a zero and a scale, so that "above zero" means "this class" and γ means something."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from tileviz.engine.decomposition.examples import overlaps


@dataclass(frozen=True, eq=False)
class Calibration:
    """Scores become (raw − `cuts`) / `scale`.

    Where a class is known to be in the picture, its zero then moves by `centre` times its mean score
    there, `peak` times its greatest, and `shift`: a faint object is found, and a bold one does not spread.
    """

    cuts: np.ndarray
    scale: float = 1.0
    centre: float = 0.0
    peak: float = 0.0
    shift: float = 0.0

    def plain(self, raw: np.ndarray) -> np.ndarray:
        return (raw - self.cuts[:, None]) / self.scale

    def zero_if_present(self, plain: np.ndarray) -> np.ndarray:
        """From scores on the usual grid, (..., cells), to (..., 1)."""
        mean, peak = plain.mean(axis=-1, keepdims=True), plain.max(axis=-1, keepdims=True)
        return self.centre * mean + self.peak * peak + self.shift


def fit_cuts(raw: np.ndarray, shares: np.ndarray, shared: bool) -> Calibration:
    """From (pictures, classes, cells) scores and truth. `shared` finds one cut for all classes."""
    classes = range(raw.shape[1])
    cuts = (
        [_best_cut(raw, shares)] * len(classes)
        if shared
        else [_best_cut(raw[:, p], shares[:, p]) for p in classes]
    )
    return Calibration(np.array(cuts), _spread(raw))


def cautious_cuts(raw: np.ndarray, shares: np.ndarray) -> Calibration:
    """For so few examples that they must be scored by weights that have seen them.

    Such scores promise too much, so the cut is well short of halfway from the rest to the class.
    """
    on, off = (
        (raw * part).sum(axis=(0, 2)) / part.sum(axis=(0, 2)).clip(1e-9) for part in (shares, 1 - shares)
    )
    return Calibration(off + 0.35 * (on - off), _spread(raw))


def _spread(raw: np.ndarray) -> float:
    """The standard deviation about each class's own mean."""
    return float(np.sqrt(raw.var(axis=(0, 2)).mean())) or 1.0


def _best_cut(scores: np.ndarray, shares: np.ndarray) -> float:
    """The cut with the best overlap over all pictures, so that no class floods its usual background."""
    span = float(scores.min()), float(scores.max()) + 1e-6
    counts, edges = np.histogram(scores.astype(float), 512, span)
    hits = np.histogram(scores.astype(float), 512, span, weights=shares)[0][::-1].cumsum()
    overlap = hits / np.maximum(counts[::-1].cumsum() + hits[-1] - hits, 1e-9)
    # Of nearly equal cuts the middle one, which leaves a margin on both sides.
    return float(np.median(edges[-2::-1][overlap >= 0.98 * overlap.max()]))


def own_overlap(calibration: Calibration, raw: np.ndarray, shares: np.ndarray) -> float:
    """Mean IoU over each picture's own classes, when a cell goes to the best of them above zero."""
    return _search(calibration, raw, shares, [calibration.shift])[0]


def fit_presence(calibration: Calibration, raw: np.ndarray, shares: np.ndarray) -> Calibration:
    """The `centre`, `peak` and `shift` with the best `own_overlap`."""
    shifts = np.arange(-1.5, 1.01, 0.125).tolist()
    tried = []
    for centre, peak in product((0, 0.25, 0.5), (0, 0.25, 0.5)):
        candidate = replace(calibration, centre=centre, peak=peak)
        tried += [
            (value, replace(candidate, shift=shift))
            for value, shift in zip(_search(candidate, raw, shares, shifts), shifts, strict=True)
        ]
    return max(tried, key=lambda item: item[0])[1]


def _search(
    calibration: Calibration, raw: np.ndarray, shares: np.ndarray, shifts: list[float]
) -> list[float]:
    pictures, labels = np.nonzero(shares.any(axis=2))
    scores = (raw[pictures, labels] - calibration.cuts[labels, None]) / calibration.scale
    scores -= replace(calibration, shift=0).zero_if_present(scores)
    best = np.full((len(raw), raw.shape[2]), -np.inf)
    np.maximum.at(best, pictures, scores)
    wins, truth = scores >= best[pictures], shares[pictures, labels]
    return [float(overlaps(wins & (scores > shift), truth).mean()) for shift in shifts]
