"""Learn a tiling or take a given one, and pool words or dense features by it."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tileviz.api.estimators.labels import read_labels
from tileviz.api.estimators.samples import is_pair, read_precomputed
from tileviz.api.estimators.words import Words, histogram_columns, read_words, tagged_for_words
from tileviz.api.tilings import RankedTiling, RankedTilings
from tileviz.engine.analysis.tilings.scoring import listing_or_none, sort_tilings
from tileviz.engine.analysis.tilings.softness import best_width, training_folds, trial_samples
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.io.tiling_files import read_mask, read_tiling
from tileviz.engine.settings import TilingSettings
from tileviz.engine.tiling.edges import EDGES, HARD, check_softness, pooling_weights, weights_at
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS, FITNESS, RegionScorer, TileCounts, regions_of
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.tiling.pooling import TilePool, tile_histograms
from tileviz.engine.tiling.price import NOISE_SAMPLES, default_lambda, noise_price
from tileviz.engine.tiling.ranking import Entry, Ranking


class TilingPooler(TransformerMixin, BaseEstimator):
    """Pool each sample's words, or its dense features, in each region of a tiling.

    Unless the tiling is given, it is chosen as the window and ``tileviz rank`` choose it, by the fitness

        Σ_regions area · mean_classes JS(class ‖ rest) − lam · regions

    Parameters
    ----------
    mask : str, default="rectangle:4x4"
        A mask's name, such as "hexagon:2", or the path of a mask file.
    fitness : {"weighted", "authors", "paper", "joint"}, default="weighted"
        How regions are scored. "joint" suits motion.
    lam : float or None, default=None
        What a region costs. None derives it from the data.
    edges : {"soft", "hard"}, float or None, default=None
        "soft" chooses the edges' width from the data, "hard" is as in the paper, and a number is the width
        as a share of the frame's side. None keeps the edges of a given `tiling`, and is otherwise "soft".
    tiling : path, result or membership, default=None
        Pool by this tiling, with no search and no labels. It is an exported tiling, what `rank_tilings`
        returns or one of its tilings, or the region of each tile of `mask`, whose edges are hard.

    Attributes
    ----------
    membership_ : ndarray of shape (tiles,)
        Each tile's region: the paper's κ.
    softness_ : float
        The width of the edges, which is 0 for hard ones.
    fitness_, lambda_ : float or None
        The tiling's fitness, and what a region did cost. They are None for a given tiling.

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
        self,
        mask: str = DEFAULT_MASK,
        fitness: str = DEFAULT_FITNESS,
        lam: float | None = None,
        edges: str | float | None = None,
        tiling: Any = None,
    ) -> None:
        self.mask = mask
        self.fitness = fitness
        self.lam = lam
        self.edges = edges
        self.tiling = tiling

    def fit(self, X: Sequence[Any], y: Any = None) -> Self:
        """Find the tiling that best tells each class from the rest, unless one is given.

        Parameters
        ----------
        X : sequence of length n_samples
            The output of one `WordExtractor`. With a given tiling, it may be dense features instead:
            maps (rows, columns, values), or pairs of positions (points, 2) and descriptors (points, values).
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            A label for each sample, or an indicator matrix. A given tiling needs none.
        """
        samples = list(X)
        mask, membership, softness = self._stated()
        fitness = lam = None
        if membership is not None and softness is not None and samples and not isinstance(samples[0], Words):
            vocabulary = None
            values = read_precomputed(samples[0]).descriptors.shape[1]
        else:
            pictures, vocabulary = read_words(samples)
            values = vocabulary.size
            if softness is None:
                softness = _chosen_softness(pictures, _classes_to_compare(y, len(pictures)), values)
            if membership is None:
                fittest, lam = self._search(pictures, y, mask, values, softness)
                membership, fitness = fittest.membership, fittest.fitness

        self._mask = mask
        self._vocabulary = vocabulary
        self._values = values
        self.membership_ = np.array(membership)
        self.softness_ = softness
        self.fitness_ = fitness
        self.lambda_ = lam
        return self

    def transform(self, X: Sequence[Any]) -> np.ndarray:
        """Pool each sample in each region.

        Parameters
        ----------
        X : sequence of length n_samples
            Words from the vocabulary that `fit` saw, or dense features with as many values as it saw.
            Anything else raises `ValueError`.

        Returns
        -------
        ndarray of shape (n_samples, regions × values)
            Region after region. Words give histograms, and each row adds up to 1. Dense features give
            their weighted mean in each region, which is 0 where a region has no points.
        """
        check_is_fitted(self)
        if self._vocabulary is None:
            return self._means(X)
        pictures, _ = read_words(X, self._vocabulary)
        regions = regions_of(self.membership_.tolist())
        histograms = [
            regions @ tile_histograms(codes, self._mask, self._values, self.softness_) for codes in pictures
        ]
        return normalize(np.reshape(histograms, (len(pictures), -1)), "l1")

    def weights(self, rows: int, columns: int) -> np.ndarray:
        """Return each region's share of each cell of a feature map, as (regions, rows, columns) float32.

        The shares of a cell add up to 1. A given tiling needs no `fit` first.
        """
        mask, membership, softness = (None, None, None) if hasattr(self, "membership_") else self._stated()
        if mask is None or membership is None or softness is None:
            check_is_fitted(self)
            mask, membership, softness = self._mask, tuple(self.membership_.tolist()), self.softness_
        return pooling_weights(mask, membership, softness, rows, columns)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return the names of the columns of `transform`, such as "region1_word20" or "region1_value20"."""
        check_is_fitted(self)
        regions = [f"region{region}" for region in np.unique(self.membership_)]
        if self._vocabulary is None:
            return np.array(
                [f"{name}_value{value}" for name in regions for value in range(self._values)], object
            )
        return histogram_columns(regions, self._vocabulary)

    def __sklearn_tags__(self) -> Tags:
        tags = tagged_for_words(super().__sklearn_tags__())
        tags.target_tags.required = self.tiling is None or self.edges == "soft"
        return tags

    def _stated(self) -> tuple[Mask, tuple[int, ...] | None, float | None]:
        """Return the mask, membership and softness of the parameters. What is to be learned is None."""
        if self.tiling is None:
            return read_mask(str(self.mask)), None, _softness_of(self.edges, usual=None)
        tiling, own_softness = _given_tiling(self.tiling, str(self.mask))
        return parse_mask(tiling.mask), tiling.membership, _softness_of(self.edges, usual=own_softness)

    def _search(
        self, pictures: list[Codes], y: Any, mask: Mask, words: int, softness: float
    ) -> tuple[Entry, float]:
        """Return the fittest tiling, and the price of a region."""
        check_choice("fitness", self.fitness, FITNESS)
        settings = TilingSettings(mask=mask.name, fitness=self.fitness, lam=self.lam)
        has_class = _classes_to_compare(y, len(pictures))
        counts = _tile_counts(pictures, has_class, mask, words, softness)
        some = stratified(_stand_ins(has_class))[:NOISE_SAMPLES]
        noise = noise_price([pictures[int(sample.id)] for sample in some], words, softness)
        scorer = RegionScorer(counts, FITNESS[self.fitness], least_price=noise)
        tilings = sort_tilings(scorer, mask, listing_or_none(mask), settings.lam)
        lam = default_lambda(tilings.best(), scorer) if settings.lam is None else settings.lam
        return Ranking(tilings, lam)[0], lam

    def _means(self, X: Sequence[Any]) -> np.ndarray:
        """Return the weighted mean of each sample's dense features in each region."""
        map_weights = cache(self.weights)
        means = []
        for sample in X:
            described = read_precomputed(sample)
            _, values = described.descriptors.shape
            if values != self._values:
                raise UserError(f"These features have {values} values, but those of fit had {self._values}.")
            if is_pair(sample):
                weights = weights_at(self._mask, self.membership_.tolist(), self.softness_, described.xy)
            else:
                rows, columns, _ = np.shape(sample)
                weights = map_weights(rows, columns).reshape(-1, rows * columns)
            totals = weights.sum(axis=1, keepdims=True).clip(1e-12)
            means.append((weights @ described.descriptors / totals).ravel())
        return np.array(means)


def _given_tiling(given: Any, mask: str) -> tuple[Tiling, float]:
    """Return the tiling that a user gave, and its own softness. A bare membership is of `mask`."""
    if isinstance(given, RankedTilings):
        given = given.best
    if isinstance(given, RankedTiling):
        return Tiling(given.mask, given.membership), given.softness
    if isinstance(given, os.PathLike) or (isinstance(given, str) and _names_a_file(given)):
        return read_tiling(given)
    text = given if isinstance(given, str) else " ".join(map(str, np.ravel(given)))
    return parse_tiling(read_mask(mask).name, text), HARD


def _names_a_file(text: str) -> bool:
    return os.path.isfile(text) or text.lower().endswith(".json")


def _softness_of(edges: str | float | None, usual: float | None) -> float | None:
    """Return the width that the parameter `edges` states, or None if the data is to choose it."""
    if edges is None:
        return usual
    if isinstance(edges, str):
        check_choice("edges", edges, EDGES)
        return HARD if edges == "hard" else None
    check_softness(edges)
    return float(edges)


def _chosen_softness(pictures: list[Codes], has_class: np.ndarray, words: int) -> float:
    samples = trial_samples(_stand_ins(has_class))
    numbers = [int(sample.id) for sample in samples]
    tried = (pictures[number] for number in numbers)
    return best_width(tried, words, has_class[numbers], training_folds(samples))


def _classes_to_compare(y: Any, samples: int) -> np.ndarray:
    """Return a (samples, classes) boolean array, without the classes that every sample has, or none."""
    _, has_class = read_labels(y, samples)
    divides_samples = has_class.any(axis=0) & ~has_class.all(axis=0)
    if not divides_samples.any():
        raise UserError("A tiling is learned from at least two classes, but y has only one class.")
    return has_class[:, divides_samples]


def _tile_counts(
    pictures: list[Codes], has_class: np.ndarray, mask: Mask, words: int, softness: float
) -> TileCounts:
    _, classes = has_class.shape
    pool = TilePool(mask, classes, words, softness=softness)
    for codes, own in zip(pictures, has_class, strict=True):
        pool.add(codes.xy, codes.words, codes.mass, np.flatnonzero(own).tolist())
    [counts] = pool.counts()
    return counts


def _stand_ins(has_class: np.ndarray) -> list[Sample]:
    """Return a sample for each picture, named by its number, so that subsets are drawn as a dataset's are."""
    return [
        Sample(str(number), Path(), width=1, height=1, labels=tuple(map(str, np.flatnonzero(own))))
        for number, own in enumerate(has_class)
    ]
