"""Turn pictures, or the user's own descriptors, into visual words."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tileviz.api.common import PathLike, get_network
from tileviz.api.estimators.samples import (
    PRECOMPUTED,
    codes_without_areas,
    describe_picture,
    read_precomputed,
)
from tileviz.api.estimators.words import VocabularyId, Words
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import KINDS, Described, weights_of
from tileviz.engine.features.vocabulary import DESCRIPTORS_PER_WORD, Vocabulary, cluster
from tileviz.engine.parallel import parallel_map
from tileviz.engine.settings import DEFAULT_MODEL, DEFAULT_STEP, FeatureSettings


# The output is no table, so scikit-learn must not wrap it in a data frame.
class WordExtractor(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Learn a vocabulary of visual words by k-means, and turn each sample into words at positions.

    Under hard coding, a point with the descriptor d gets the word

        argmin_w ‖d − centres_[w]‖

    Parameters
    ----------
    features : {"sift", "sift4", "dinov2", "motion", "motion+sift", "precomputed"}, default="sift"
        A sample is the path of an image or a video, or a uint8 array (height, width[, 3]) in RGB. With
        "precomputed" it is a feature map (rows, columns, values), or a pair of positions (points, 2),
        as x and y from 0 to 1, and descriptors (points, values).
    n_words : int, default=1024
        The size of the vocabulary. It is smaller if there are fewer distinct descriptors than this.
    coding : {"hard", "soft", "llc"}, default="hard"
        Whether a point counts for its nearest word, or is shared among five by rank or by LLC.
    step : int, default=6
        The distance between SIFT's points, in pixels.
    model : str, default="facebook/dinov2-small"
        For "dinov2": the model's name on Hugging Face, its folder, or your own network as an ONNX file.
    detail : {1, 2, 3}, default=1
        For "dinov2": the network sees this many crops a side, and more find smaller objects.
    vocabulary : path or None, default=None
        A ``.tvwords`` file, which `fit` loads in place of learning. It overrules all the other parameters.

    Attributes
    ----------
    centres_ : ndarray of shape (words, values)
        The descriptor that each word stands for.

    References
    ----------
    Csurka, Dance, Fan, Willamowski and Bray, "Visual Categorization with Bags of Keypoints".
    Wang, Yang, Yu, Lv, Huang and Gong, "Locality-constrained Linear Coding for Image Classification".

    Examples
    --------
    >>> import numpy as np
    >>> from tileviz import WordExtractor
    >>> maps = np.random.default_rng(0).random((5, 8, 8, 3))
    >>> words = WordExtractor("precomputed", n_words=4).fit_transform(maps)
    >>> len(words), words[0].positions.shape, words[0].vocabulary.size
    (5, (64, 2), 4)
    """

    def __init__(
        self,
        features: str = "sift",
        n_words: int = 1024,
        coding: str = "hard",
        step: int = DEFAULT_STEP,
        model: str = DEFAULT_MODEL,
        detail: int = 1,
        vocabulary: PathLike | None = None,
    ) -> None:
        self.features = features
        self.n_words = n_words
        self.coding = coding
        self.step = step
        self.model = model
        self.detail = detail
        self.vocabulary = vocabulary

    def fit(self, X: Sequence[Any], y: object = None) -> Self:
        """Learn the vocabulary from a random subset of the descriptors, which is the same in every run.

        Parameters
        ----------
        X : sequence of length n_samples
            The samples, as `features` describes them.
        y : ignored
        """
        if self.vocabulary is None:
            self._vocabulary = self._learned(list(X))
            self._is_precomputed = self.features == PRECOMPUTED
        else:
            self._vocabulary, self._is_precomputed = _loaded(Path(self.vocabulary))
        self.centres_ = self._vocabulary.centres
        return self

    def save(self, path: PathLike) -> None:
        """Write the vocabulary to a ``.tvwords`` file, for the parameter `vocabulary`."""
        from tileviz.engine.learning.model_file.vocabulary import save_vocabulary  # pydantic is slow to load.

        check_is_fitted(self)
        save_vocabulary(self._vocabulary, Path(path), self._is_precomputed)

    def transform(self, X: Sequence[Any]) -> list[Words]:
        """Turn each sample into words.

        Parameters
        ----------
        X : sequence of length n_samples
            The samples, as `features` describes them.

        Returns
        -------
        list of length n_samples
            Objects with `positions` (entries, 2), `words` (entries,) and `mass` (entries,). Each names its
            `vocabulary`, which has a `digest` and a `size`.
        """
        check_is_fitted(self)
        vocabulary_id = VocabularyId.of(self.centres_)

        def encode(sample: Any) -> Words:
            if self._vocabulary.ignored:
                return Words(codes_without_areas(sample, self._vocabulary), vocabulary_id)
            frames = _describe(sample, self._vocabulary.settings, self._is_precomputed)
            _check_same_length([self.centres_, *(frame.descriptors for frame in frames)])
            codes = Codes.joined([self._vocabulary.quantise(frame) for frame in frames])
            return Words(codes, vocabulary_id)

        return list(parallel_map(encode, list(X)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Return ``["words"]``, since `transform` gives one object for each sample."""
        check_is_fitted(self)
        return np.array(["words"], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Accept a pipeline's choice of data frame, and go on giving the list that the next step takes."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        kind = KINDS.get(self.features)  # None for precomputed features.
        tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = kind is not None and not kind.moves  # A stack of grey pictures.
        tags.input_tags.string = kind is not None
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _settings(self) -> FeatureSettings:
        # Precomputed features need only the vocabulary's size and the coding, so any kind will do.
        kind = "sift" if self.features == PRECOMPUTED else self.features
        model = os.fspath(self.model)
        return FeatureSettings(kind, self.n_words, self.coding, self.step, model, detail=self.detail)

    def _learned(self, samples: list[Any]) -> Vocabulary:
        settings = self._settings()
        get_network(settings)
        centres = cluster(self._some_descriptors(samples, settings), self.n_words)
        return Vocabulary(settings, centres, (), weights_of(settings))

    def _some_descriptors(self, samples: list[Any], settings: FeatureSettings) -> np.ndarray:
        """Draw enough descriptors for k-means, as many from each sample that is used."""
        chosen = np.random.default_rng(0).permutation(len(samples)).tolist()
        if self.features != PRECOMPUTED:  # Describing a picture is slow, so only some are used.
            chosen = chosen[: KINDS[settings.kind].vocabulary_samples]
        per_sample = math.ceil(self.n_words * DESCRIPTORS_PER_WORD / max(len(chosen), 1))

        def draw(number: int) -> np.ndarray:
            frames = _describe(samples[number], settings, self.features == PRECOMPUTED)
            descriptors = np.concatenate([frame.descriptors for frame in frames])
            return np.random.default_rng(number).permutation(descriptors)[:per_sample]

        drawn = list(parallel_map(draw, chosen))
        if not any(descriptors.size for descriptors in drawn):
            raise UserError("There are no descriptors to learn words from.")
        _check_same_length(drawn)
        return np.concatenate(drawn)


def _loaded(path: Path) -> tuple[Vocabulary, bool]:
    """Return a file's vocabulary, with its network at hand, and whether it is of precomputed features."""
    from tileviz.engine.learning.model_file.vocabulary import load_vocabulary  # pydantic is slow to load.

    vocabulary, is_precomputed = load_vocabulary(path)
    get_network(vocabulary.settings)
    if weights_of(vocabulary.settings) != vocabulary.weights:
        raise UserError(f"{path} was learned with other weights than those in {vocabulary.settings.model}.")
    return vocabulary, is_precomputed


def _describe(sample: Any, settings: FeatureSettings, is_precomputed: bool) -> list[Described]:
    return [read_precomputed(sample)] if is_precomputed else describe_picture(sample, settings)


def _check_same_length(descriptor_arrays: list[np.ndarray]) -> None:
    lengths = sorted({descriptors.shape[-1] for descriptors in descriptor_arrays})
    if len(lengths) > 1:
        raise UserError(
            "All descriptors, in fit and in transform, need the same number of values, "
            f"not {' and '.join(map(str, lengths))}."
        )
