"""Pictures, or the user's own descriptors, to visual words."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import KINDS, Described
from tileviz.engine.features.sift import lattice
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.features.vocabulary import DESCRIPTORS_PER_WORD, Vocabulary, cluster
from tileviz.engine.io.images import shrink
from tileviz.engine.io.media import measure
from tileviz.engine.parallel import parallel_map
from tileviz.engine.settings import DEFAULT_STEP, FeatureSettings

PRECOMPUTED = "precomputed"


def _own(item: Any) -> Described:
    if (
        isinstance(item, tuple | list)
        and len(item) == 2
        and np.ndim(item[0]) == 2
        and np.shape(item[0])[1] == 2
    ):
        xy, descriptors = np.asarray(item[0], float), np.asarray(item[1], np.float32)
    elif np.ndim(item) == 3:
        rows, columns, size = np.shape(item)
        xy, descriptors = lattice(columns, rows), np.asarray(item, np.float32).reshape(-1, size)
    else:
        raise UserError(
            "Precomputed features are (positions, descriptors), or an array (rows, columns, values)."
        )
    if descriptors.ndim != 2 or len(descriptors) != len(xy) or not np.isfinite(descriptors).all():
        raise UserError(
            f"{len(xy):,} positions need a finite array of as many descriptors, not {descriptors.shape}."
        )
    if not ((xy >= 0) & (xy <= 1)).all():
        raise UserError("Positions are (x, y) from 0 to 1. Divide pixels by the picture's width and height.")
    return Described(xy, descriptors, np.empty((1, 1, 0), np.uint16))


class WordExtractor(TransformerMixin, BaseEstimator):
    """Learns a vocabulary by k-means, and turns each sample into words at positions.

    Parameters
    ----------
    features : "sift", "sift4", "dinov2", "motion", "motion+sift" or "precomputed"
        A sample is the path of an image or a video, or a uint8 array (height, width[, 3]) in RGB. With
        "precomputed" it is a feature map (rows, columns, values), or a pair of positions (points, 2),
        as x and y from 0 to 1, and descriptors (points, values).
    n_words : int
    coding : "hard", "soft" or "llc"
    step : int
        Pixels between SIFT's points.

    Attributes
    ----------
    centres_ : array (words, values)
    """

    def __init__(
        self, features: str = "sift", n_words: int = 1024, coding: str = "hard", step: int = DEFAULT_STEP
    ) -> None:
        self.features, self.n_words, self.coding, self.step = features, n_words, coding, step

    def _described(self, item: Any, settings: FeatureSettings) -> list[Described]:
        kind = KINDS[settings.kind]
        if self.features == PRECOMPUTED:
            return [_own(item)]
        if isinstance(item, str | os.PathLike):
            try:
                header, timing = measure(Path(item))
                sample = Sample("", Path(item), *header[:2], len(timing) if timing else None)
                return [
                    kind.describe(view, settings)
                    for view in read_views(sample, described_frames(sample, kind), kind)
                ]
            except UserError as error:
                raise UserError(f"Cannot read {item}: {error}.") from None
        pixels = np.asarray(item)
        if kind.moves or pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)):
            raise UserError(
                "A sample is a path, or for still features a uint8 array (height, width[, 3]). "
                f'For your own descriptors, set features="{PRECOMPUTED}".'
            )
        return [
            kind.describe(
                shrink(np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels, kind.max_pixels), settings
            )
        ]

    def fit(self, X: Sequence[Any], y: object = None) -> Self:
        """From a fixed, random subset of the samples' descriptors."""
        settings = FeatureSettings(
            "sift" if self.features == PRECOMPUTED else self.features, self.n_words, self.coding, self.step
        )
        items = list(X)
        order = np.random.default_rng(0).permutation(len(items)).tolist()
        chosen = order if self.features == PRECOMPUTED else order[: KINDS[settings.kind].vocabulary_samples]
        share = math.ceil(self.n_words * DESCRIPTORS_PER_WORD / max(len(chosen), 1))

        def some(place: int) -> np.ndarray:
            found = np.concatenate([each.descriptors for each in self._described(items[place], settings)])
            return np.random.default_rng(place).permutation(found)[:share]

        parts = list(parallel_map(some, chosen))
        if not any(map(len, parts)):
            raise UserError("There are no descriptors to learn words from.")
        self._vocabulary = Vocabulary(settings, cluster(np.concatenate(parts), self.n_words), ())
        self.centres_ = self._vocabulary.centres
        return self

    def transform(self, X: Sequence[Any]) -> list[Codes]:
        """For each sample, an object with `positions` (n, 2), `words` (n,) and `mass` (n,)."""
        check_is_fitted(self)
        vocabulary = self._vocabulary

        def encode(item: Any) -> Codes:
            return Codes.joined(
                [vocabulary.quantise(each) for each in self._described(item, vocabulary.settings)]
            )

        return list(parallel_map(encode, list(X)))
