"""The kinds of feature, and the settings that choose among them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tileviz.engine.errors import UserError
from tileviz.engine.features import sift

MAX_WORDS = 16_384


@dataclass(frozen=True)
class Kind:
    """`describe` takes an RGB picture of at most `max_pixels` to positions and descriptors.

    Raise `revision` whenever `describe` changes, since it is part of every cache key.
    """

    title: str
    describe: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
    max_pixels: int
    revision: int = 1


KINDS = {"sift": Kind("SIFT (texture)", sift.dense_sift, sift.MAX_PIXELS)}


@dataclass(frozen=True)
class FeatureSettings:
    kind: str = "sift"
    words: int = 1024

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise UserError(f"Unknown features {self.kind!r}. Choose from: {', '.join(KINDS)}.")
        if not 2 <= self.words <= MAX_WORDS:
            raise UserError(f"A vocabulary has from 2 to {MAX_WORDS:,} words, not {self.words:,}.")

    @property
    def identity(self) -> tuple[object, ...]:
        """All that decides the descriptors and the vocabulary, for cache keys."""
        return self.kind, KINDS[self.kind].revision, self.words
