"""Turn each kind of sample that `WordExtractor` takes into descriptors at positions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.features.kinds import KINDS, Described
from tileviz.engine.features.sift import lattice
from tileviz.engine.features.store import CodeStore, extract
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.images import shrink
from tileviz.engine.io.media import measure
from tileviz.engine.settings import FeatureSettings

PRECOMPUTED = "precomputed"


def describe_picture(sample: Any, settings: FeatureSettings) -> list[Described]:
    """Describe a file or an array of pixels. A video gives an item for each frame that is used."""
    if not isinstance(sample, str | os.PathLike):
        return [_describe_pixels(np.asarray(sample), settings)]
    kind = KINDS[settings.kind]
    with _opened(sample) as file:
        views = read_views(file, described_frames(file, kind), kind)
        return [kind.describe(view, settings) for view in views]


def codes_without_areas(sample: Any, vocabulary: Vocabulary) -> Codes:
    """Return a file's words outside the areas that the vocabulary ignores, as the window finds them."""
    if not isinstance(sample, str | os.PathLike):
        raise UserError("This vocabulary ignores areas of the frame, so each sample must be a file's path.")
    with _opened(sample) as file:
        frames = described_frames(file, vocabulary.kind)
        codes = extract(file, vocabulary, frames, ignored=vocabulary.ignored)
        return CodeStore(vocabulary, vocabulary.ignored).heeded(file, codes)


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Sample]:
    """Give a file as a sample, and name the file in any error about it."""
    try:
        (width, height, *_), timing = measure(Path(path))
        yield Sample("", Path(path), width, height, len(timing) if timing else None)
    except ModelError:
        raise
    except UserError as error:
        raise UserError(f"Cannot read {path}: {error}.") from None


def _describe_pixels(pixels: np.ndarray, settings: FeatureSettings) -> Described:
    kind = KINDS[settings.kind]
    if pixels.ndim == 2:
        pixels = np.dstack([pixels, pixels, pixels])
    is_rgb = pixels.dtype == np.uint8 and pixels.ndim == 3 and pixels.shape[-1] == 3
    if kind.moves or not is_rgb:
        raise UserError(
            "A sample is a path, or for still features a uint8 array (height, width[, 3]). "
            f'For your own descriptors, set features="{PRECOMPUTED}".'
        )
    return kind.describe(shrink(pixels, kind.max_pixels), settings)


def read_precomputed(sample: Any) -> Described:
    """Check the user's own features: a pair of positions and descriptors, or a feature map."""
    if is_pair(sample):
        positions, descriptors = sample
    elif np.ndim(sample) == 3:
        rows, columns, values = np.shape(sample)
        positions = lattice(columns, rows)
        descriptors = np.reshape(sample, (rows * columns, values))
    else:
        raise UserError(
            "Precomputed features are (positions, descriptors), or an array (rows, columns, values)."
        )
    positions = np.asarray(positions, float)
    descriptors = np.asarray(descriptors, np.float32)

    if descriptors.ndim != 2 or len(descriptors) != len(positions):
        raise UserError(
            f"{len(positions):,} positions need an array of as many descriptors, not {descriptors.shape}."
        )
    if not np.isfinite(descriptors).all():
        raise UserError("Descriptors must be finite, but these hold NaN or infinity.")
    if not ((positions >= 0) & (positions <= 1)).all():
        raise UserError("Positions are (x, y) from 0 to 1. Divide pixels by the picture's width and height.")
    no_cue_words = np.empty((1, 1, 0), np.uint16)
    return Described(positions, descriptors, no_cue_words)


def is_pair(sample: Any) -> bool:
    """Say whether the sample is a pair whose first item has the shape of positions, (points, 2)."""
    if not isinstance(sample, tuple | list) or len(sample) != 2:
        return False
    positions, _ = sample
    return np.ndim(positions) == 2 and np.shape(positions)[-1] == 2
