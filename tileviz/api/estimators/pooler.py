"""Learn a tiling, and pool words by it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tileviz.api.estimators.labels import read_labels
from tileviz.api.estimators.words import Words, histogram_columns, read_words, tagged_for_words
from tileviz.engine.analysis.tilings.scoring import listing_or_none, sort_tilings
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.settings import TilingSettings
from tileviz.engine.tiling.families import DEFAULT_MASK
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS, FITNESS, RegionScorer, TileCounts, regions_of
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.pooling import TilePool, tile_histograms
from tileviz.engine.tiling.price import NOISE_SAMPLES, default_lambda, noise_price
from tileviz.engine.tiling.ranking import Ranking


class TilingPooler(TransformerMixin, BaseEstimator):
    """Find the fittest tiling of a mask, and give each sample's word histogram in each of its regions.

    The tiling is chosen as the window and ``tileviz rank`` choose it. By default its fitness is

        Σ_regions area · mean_classes JS(class ‖ rest) − lam · regions

    Parameters
    ----------
    mask : str, default="rectangle:4x4"
        A mask's name, such as "hexagon:2", or the path of a mask file.
    fitness : {"weighted", "authors", "paper", "joint"}, default="weighted"
        How regions are scored. "joint" suits motion.
    lam : float or None, default=None
        What a region costs. None derives it from the data.

    Attributes
    ----------
    membership_ : ndarray of shape (tiles,)
        Each tile's region: the paper's κ.
    fitness_ : float
        The fitness of that tiling.
    lambda_ : float
        What a region did cost.

    References
    ----------
    Jiang, Tong, Meng and Hauptmann, "Towards Efficient Learning of Optimal Spatial Bag-of-Words
    Representations".

    Examples
    --------
    One class is bright above and the other below, so the best tiling cuts the frame across.

    >>> import numpy as np
    >>> from tileviz import TilingPooler, WordExtractor
    >>> maps = np.zeros((2, 8, 8, 1))
    >>> maps[0, :4] = maps[1, 4:] = 1
    >>> words = WordExtractor("precomputed", n_words=2).fit_transform(maps)
    >>> pooler = TilingPooler("rectangle:2x2").fit(words, ["above", "below"])
    >>> pooler.membership_.tolist()
    [0, 1, 0, 1]
    >>> pooler.get_feature_names_out().tolist()
    ['region0_word0', 'region0_word1', 'region1_word0', 'region1_word1']
    """

    def __init__(
        self, mask: str = DEFAULT_MASK, fitness: str = DEFAULT_FITNESS, lam: float | None = None
    ) -> None:
        self.mask = mask
        self.fitness = fitness
        self.lam = lam

    def fit(self, X: Sequence[Words], y: Any) -> Self:
        """Find the tiling that best tells each class from the rest.

        Parameters
        ----------
        X : sequence of length n_samples
            The output of one `WordExtractor`.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            A label for each sample, or an indicator matrix.
        """
        mask = read_mask(str(self.mask))
        check_choice("fitness", self.fitness, FITNESS)
        settings = TilingSettings(mask=mask.name, fitness=self.fitness, lam=self.lam)
        pictures, vocabulary = read_words(X)
        has_class = _classes_to_compare(y, len(pictures))

        counts = _tile_counts(pictures, has_class, mask, vocabulary.size)
        noise = noise_price(_fair_subset(pictures, has_class, NOISE_SAMPLES), vocabulary.size)
        scorer = RegionScorer(counts, FITNESS[self.fitness], least_price=noise)
        tilings = sort_tilings(scorer, mask, listing_or_none(mask), settings.lam)
        lam = default_lambda(tilings.best(), scorer) if settings.lam is None else settings.lam
        fittest = Ranking(tilings, lam)[0]

        self._mask = mask
        self._vocabulary = vocabulary
        self.membership_ = np.array(fittest.membership)
        self.fitness_ = fittest.fitness
        self.lambda_ = lam
        return self

    def transform(self, X: Sequence[Words]) -> np.ndarray:
        """Pool each sample's words in each region.

        Parameters
        ----------
        X : sequence of length n_samples
            Words from the vocabulary that `fit` saw. Any other raises `ValueError`.

        Returns
        -------
        ndarray of shape (n_samples, regions × words)
            The histograms, region after region. Each row adds up to 1.
        """
        check_is_fitted(self)
        pictures, vocabulary = read_words(X, self._vocabulary)
        regions = regions_of(self.membership_.tolist())
        histograms = [regions @ tile_histograms(codes, self._mask, vocabulary.size) for codes in pictures]
        return normalize(np.reshape(histograms, (len(pictures), -1)), "l1")

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the names of the columns of `transform`, such as "region1_word20"."""
        check_is_fitted(self)
        regions = [f"region{region}" for region in np.unique(self.membership_)]
        return histogram_columns(regions, self._vocabulary)

    def __sklearn_tags__(self) -> Tags:
        return tagged_for_words(super().__sklearn_tags__())


def _classes_to_compare(y: Any, samples: int) -> np.ndarray:
    """Return a (samples, classes) boolean array, without the classes that every sample has, or none."""
    _, has_class = read_labels(y, samples)
    divides_samples = has_class.any(axis=0) & ~has_class.all(axis=0)
    if not divides_samples.any():
        raise UserError("A tiling is learned from at least two classes, but y has only one class.")
    return has_class[:, divides_samples]


def _tile_counts(pictures: list[Codes], has_class: np.ndarray, mask: Mask, words: int) -> TileCounts:
    _, classes = has_class.shape
    pool = TilePool(mask, classes, words)
    for codes, own in zip(pictures, has_class, strict=True):
        pool.add(codes.xy, codes.words, codes.mass, np.flatnonzero(own).tolist())
    [counts] = pool.counts()
    return counts


def _fair_subset(pictures: list[Codes], has_class: np.ndarray, count: int) -> list[Codes]:
    """Return up to `count` pictures, chosen as a dataset's are: with classes taking turns."""
    stand_ins = [
        Sample(str(number), Path(), width=1, height=1, labels=tuple(map(str, np.flatnonzero(own))))
        for number, own in enumerate(has_class)
    ]
    return [pictures[int(sample.id)] for sample in stratified(stand_ins)[:count]]
