"""A sample as visual words, which is what passes from `WordExtractor` to the other estimators."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.errors import UserError
from tileviz.engine.wording import counted


@dataclass(frozen=True)
class VocabularyId:
    """What tells one vocabulary from another: a digest of its centres, and how many there are.

    Nothing else enters the digest, since word n means the same thing wherever the centres are the same.
    """

    digest: str
    size: int

    @classmethod
    def of(cls, centres: np.ndarray) -> Self:
        return cls(hashlib.blake2b(centres.tobytes(), digest_size=8).hexdigest(), len(centres))

    def __str__(self) -> str:
        return f"{self.digest} ({counted(self.size, 'word')})"


@dataclass(frozen=True, eq=False, repr=False)
class Words:
    """One sample's visual words, with the vocabulary that they belong to.

    There is an entry for each point or, under soft coding and LLC, for each of a point's words.
    """

    codes: Codes
    vocabulary: VocabularyId

    @property
    def positions(self) -> np.ndarray:
        """Each entry's x and y from 0 to 1, as (entries, 2)."""
        return self.codes.positions

    @property
    def words(self) -> np.ndarray:
        """Each entry's word, which is a row number of the extractor's `centres_`."""
        return self.codes.words

    @property
    def mass(self) -> np.ndarray:
        """What each entry adds to its word's count. A point's entries add up to 1."""
        return self.codes.mass

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"<Words: {counted(len(self), 'entry', 'entries')} from vocabulary {self.vocabulary}>"


def read_words(X: Iterable[Any], fitted: VocabularyId | None = None) -> tuple[list[Codes], VocabularyId]:
    """Return the samples' codes and their one vocabulary, which must be the `fitted` one if that is given."""
    samples = list(X)
    if not samples or not all(isinstance(sample, Words) for sample in samples):
        raise UserError("Expected the output of WordExtractor.transform, with at least one sample.")

    expected = fitted or samples[0].vocabulary
    source = "this estimator was fitted on" if fitted else "sample 0 comes from"
    for number, sample in enumerate(samples):
        if sample.vocabulary != expected:
            raise UserError(
                f"Sample {number} has words from another vocabulary, {sample.vocabulary}, but {source} "
                f"{expected}. Transform all the samples with the same fitted WordExtractor."
            )
    return [sample.codes for sample in samples], expected


def tagged_for_words(tags: Tags) -> Tags:
    """Declare that an estimator takes a sequence of `Words`, and needs labels or an indicator matrix."""
    tags.input_tags.one_d_array = True
    tags.input_tags.two_d_array = False
    tags.target_tags.required = True
    tags.target_tags.multi_output = True
    tags.transformer_tags.preserves_dtype = []
    return tags


def histogram_columns(parts: Iterable[str], vocabulary: VocabularyId) -> np.ndarray:
    """Name the columns of histograms that stand side by side, one for each of the `parts`."""
    return np.array([f"{part}_word{word}" for part in parts for word in range(vocabulary.size)], object)
