"""The kinds of feature, and the settings that choose among them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.features import dinov2, motion, sift
from tileviz.engine.features.cues import cue_words
from tileviz.engine.progress import Progress

MAX_WORDS = 16_384
CODINGS = {"hard": "Nearest word", "soft": "Soft, 5 words", "llc": "LLC, 5 words"}


@dataclass(frozen=True)
class FeatureSettings:
    """`step` is SIFT's, in pixels. `model` is DINOv2's name on Hugging Face, or a folder."""

    kind: str = "sift"
    words: int = 1024
    coding: str = "hard"
    step: int = sift.STEP
    model: str = dinov2.MODEL

    def __post_init__(self) -> None:
        check_choice("features", self.kind, KINDS)
        check_choice("coding", self.coding, CODINGS)
        if not 2 <= self.words <= MAX_WORDS:
            raise UserError(f"A vocabulary has from 2 to {MAX_WORDS:,} words, not {self.words:,}.")
        if not 2 <= self.step <= 32:
            raise UserError(f"SIFT's step is from 2 to 32 pixels, not {self.step}.")

    @property
    def identity(self) -> tuple[object, ...]:
        """All that decides the codes, for cache keys."""
        kind = KINDS[self.kind]
        return self.kind, kind.revision, self.words, self.coding, getattr(self, kind.parameter, None)


class Described(NamedTuple):
    """Positions in the unit square with their descriptors, and what `Codes.patches` keeps unquantised."""

    xy: np.ndarray
    descriptors: np.ndarray
    patches: np.ndarray


@dataclass(frozen=True)
class Kind:
    """`describe` takes an RGB picture of at most `max_pixels`, and depends on the setting `parameter`.

    `prepare` does any slow set-up, with progress. A vocabulary is fitted on `vocabulary_samples`
    samples. `patch` is about the share of a picture's side that one word sees.
    A kind that `moves` takes a pair of frames instead, and has no words where nothing moves.
    Raise `revision` whenever `describe` changes, since it is part of every cache key.
    """

    title: str
    describe: Callable[[np.ndarray, FeatureSettings], Described]
    parameter: str
    max_pixels: int
    vocabulary_samples: int
    patch: float
    prepare: Callable[[FeatureSettings, Progress], object] = lambda settings, progress: None
    revision: int = 1
    moves: bool = False


def _sift(sizes: tuple[int, ...], title: str, patch: float) -> Kind:
    def described(picture: np.ndarray, settings: FeatureSettings) -> Described:
        return Described(*sift.dense_sift(picture, settings.step, sizes), cue_words(picture))

    return Kind(title, described, "step", sift.MAX_PIXELS, 120, patch, revision=2)


def _dinov2(picture: np.ndarray, settings: FeatureSettings) -> Described:
    tokens = dinov2.tokens(picture, settings.model)
    rows, columns, dimensions = tokens.shape
    return Described(sift.lattice(columns, rows), tokens.reshape(-1, dimensions), tokens.astype(np.float16))


def _moving(describe: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]], title: str) -> Kind:
    def described(pair: np.ndarray, settings: FeatureSettings) -> Described:
        return Described(*describe(pair), np.empty((1, 1, 0), np.uint16))

    return Kind(title, described, "", motion.MAX_PIXELS, 80, 0.14, moves=True)


KINDS = {
    "sift": _sift(sift.BIN_SIZES, "SIFT (quick)", 0.11),
    "sift4": _sift(sift.FOUR_BIN_SIZES, "SIFT at four scales", 0.22),
    "dinov2": Kind(
        "DINOv2 (finds objects)",
        _dinov2,
        "model",
        1_000_000,
        60,
        0.14,
        lambda s, progress: dinov2.load(s.model, progress),
    ),
    "motion": _moving(motion.describe_motion, "Motion (fixed camera)"),
    "motion+sift": _moving(motion.describe_both, "Motion and SIFT"),
}
