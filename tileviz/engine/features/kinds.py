"""The kinds of feature: how each describes a picture. `settings.FEATURE_KINDS` offers them to users."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tileviz.engine.features import motion, sift
from tileviz.engine.features.backbones import models, running
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.features.cues import cue_words
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

#: The `patches` of features that keep nothing beside their words.
NO_PATCHES = np.empty((1, 1, 0), np.uint16)


class Described(NamedTuple):
    """A picture's descriptors, their positions in the unit square, and what `Codes.patches` will keep."""

    xy: np.ndarray
    descriptors: np.ndarray
    patches: np.ndarray


@dataclass(frozen=True)
class Kind:
    """One kind of feature."""

    #: Describes an RGB picture, or a pair of frames if the kind `moves`.
    describe: Callable[[np.ndarray, FeatureSettings], Described]
    #: The field of the settings that `describe` reads, if any.
    setting: str
    #: Larger pictures are shrunk to this many pixels first.
    max_pixels: int
    #: A vocabulary is fitted on this many samples.
    vocabulary_samples: int
    #: About the share of a picture's side that one word sees.
    patch: float
    #: Whether its descriptors are a network's tokens, which a `TokenStore` keeps apart from any words.
    network: bool = False
    #: Raise this whenever `describe` changes, since it is part of every cache key.
    revision: int = 1
    #: Whether it describes motion, and so has no words where nothing moves.
    moves: bool = False


def _sift_kind(bin_sizes: tuple[int, ...], patch: float, revision: int, faint: float = 0.0) -> Kind:
    def describe(picture: np.ndarray, settings: FeatureSettings) -> Described:
        xy, descriptors = sift.dense_sift(picture, settings.step, bin_sizes, faint)
        return Described(xy, descriptors, cue_words(picture))

    return Kind(describe, "step", sift.MAX_PIXELS, vocabulary_samples=120, patch=patch, revision=revision)


def described_tokens(tokens: np.ndarray) -> Described:
    """Return one frame's tokens, (rows, columns, dimensions), as descriptors on their lattice."""
    rows, columns, dimensions = tokens.shape
    descriptors = tokens.reshape(-1, dimensions).astype(np.float32)
    return Described(sift.lattice(columns, rows), descriptors, tokens.astype(np.float16))


def _describe_with_network(picture: np.ndarray, settings: FeatureSettings) -> Described:
    return described_tokens(running.tokens(picture, settings))


def _motion_kind(describe_pair: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]) -> Kind:
    def describe(pair: np.ndarray, settings: FeatureSettings) -> Described:
        xy, descriptors = describe_pair(pair)
        return Described(xy, descriptors, NO_PATCHES)

    return Kind(describe, "", motion.MAX_PIXELS, vocabulary_samples=80, patch=0.14, moves=True)


KINDS = {
    "sift": _sift_kind(sift.BIN_SIZES, patch=0.11, revision=2),
    "sift4": _sift_kind(sift.FOUR_BIN_SIZES, patch=0.22, revision=3, faint=sift.FAINT),
    "dinov2": Kind(
        _describe_with_network,
        "model",
        max_pixels=1_000_000,
        vocabulary_samples=60,
        patch=0.14,
        network=True,
        revision=2,
    ),
    "motion": _motion_kind(motion.describe_motion),
    "motion+sift": _motion_kind(motion.describe_both),
}


def identity(settings: FeatureSettings) -> tuple[object, ...]:
    """Return those of the settings that decide the codes, for cache keys."""
    kind = KINDS[settings.kind]
    own_setting = getattr(settings, kind.setting, None)
    shared = (settings.kind, kind.revision, settings.words, settings.coding, own_setting)
    return (*shared, grid_identity(settings)) if kind.network else shared


def grid_identity(settings: FeatureSettings) -> tuple[object, ...]:
    """Return what decides a picture's tokens beside the network's weights, for cache keys."""
    return KINDS[settings.kind].revision, settings.detail, running.precision_of(settings)


def obtain_network(
    settings: FeatureSettings, say: Callable[[str], object], sift_option: str, progress: Progress = QUIET
) -> None:
    """Download the features' network if this machine lacks it, and `say` so first.

    If it cannot be had, the error names `sift_option`, by which the caller's user can do without.
    """
    notice = models.download_notice(settings.model) if KINDS[settings.kind].network else None
    if notice is None:
        return
    say(notice)
    try:
        models.obtain(settings.model, progress)
    except ModelError as error:
        raise ModelError(f"{error} Or use {sift_option}, which needs no download.") from error


def weights_of(settings: FeatureSettings, progress: Progress = QUIET) -> str:
    """Return a digest of the network's weights, which may need a download, or "" for other features."""
    return models.weights_digest(settings.model, progress) if KINDS[settings.kind].network else ""
