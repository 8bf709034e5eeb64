"""Learn a tiling, and pool words by it."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from tileviz.engine.analysis.tilings.scoring import listing_or_none, sort_tilings
from tileviz.engine.errors import UserError
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.settings import TilingSettings
from tileviz.engine.tiling.families import DEFAULT_MASK
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS, FITNESS, RegionScorer, regions_of
from tileviz.engine.tiling.pooling import TilePool, tile_histograms
from tileviz.engine.tiling.price import NOISE_SAMPLES, default_lambda, noise_price
from tileviz.engine.tiling.ranking import Ranking
from tileviz.estimators.inputs import as_codes, as_truth, word_count


class TilingPooler(TransformerMixin, BaseEstimator):
    """Finds the tiling of a mask with the greatest fitness, by default

        Σ_regions area · mean_classes JS(class ‖ rest) − lam · regions

    and gives each sample's word histogram in each of its regions.

    Parameters
    ----------
    mask : str
        Such as "rectangle:4x4" or "hexagon:2", or the path of a mask file.
    fitness : "weighted", "authors", "paper", or for motion "joint"
    lam : float or None
        What a region costs. None derives it from the data.

    Attributes
    ----------
    membership_ : array (tiles,)
        Each tile's region: the paper's κ.
    fitness_, lambda_ : float
    """

    def __init__(
        self, mask: str = DEFAULT_MASK, fitness: str = DEFAULT_FITNESS, lam: float | None = None
    ) -> None:
        self.mask, self.fitness, self.lam = mask, fitness, lam

    def fit(self, X: Sequence[Any], y: Any) -> Self:
        """`X` comes from `WordExtractor`. `y` is a label for each sample, or an indicator matrix."""
        mask, pictures = read_mask(str(self.mask)), as_codes(X)
        TilingSettings(fitness=self.fitness, lam=self.lam)  # Checks them.
        truth = as_truth(y, len(pictures))[1]
        truth = truth[:, truth.any(axis=0) & ~truth.all(axis=0)]
        if not truth.size:
            raise UserError("A tiling is learned from at least two classes.")
        self._mask, self._words, fitness = mask, word_count(pictures), FITNESS[self.fitness]
        pool = TilePool(mask, truth.shape[1], self._words)
        for codes, own in zip(pictures, truth, strict=True):
            pool.add(codes.xy, codes.words, codes.mass, np.flatnonzero(own).tolist())
        noise = noise_price(pictures[:: -(-len(pictures) // NOISE_SAMPLES)], self._words)
        scorer = RegionScorer(pool.counts()[0], fitness, None, noise)
        tilings = sort_tilings(scorer, mask, listing_or_none(mask), self.lam)
        self.lambda_ = default_lambda(tilings.best(), scorer) if self.lam is None else self.lam
        best = Ranking(tilings, self.lambda_)[0]
        self.membership_, self.fitness_ = np.array(best.membership), best.fitness
        return self

    def transform(self, X: Sequence[Any]) -> np.ndarray:
        """(samples, regions × words), region after region. Each row adds up to 1."""
        check_is_fitted(self)
        regions = regions_of(self.membership_.tolist())
        rows = [
            (regions @ tile_histograms(codes, self._mask, self._words)).ravel()
            for codes in as_codes(X, self._words)
        ]
        return normalize(np.array(rows), "l1")
