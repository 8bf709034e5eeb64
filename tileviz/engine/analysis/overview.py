"""What a set of pictures looks like as a whole. None of it needs labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Means are taken over at most this many samples.
MAX_AVERAGED = 300
_MEAN_IMAGE_SIDE = 320
_MAP_GRID = 16
#: Classes whose typical shapes differ by this factor get a warning. About this many samples are measured.
_ASPECT_FACTOR = 1.25
_SHAPES_MEASURED = 5000


@dataclass(frozen=True, eq=False)
class Overview:
    """The `mean` RGB image of `count` samples, and maps of their words' rarity and of their boxes.

    Rarity is in bits; for motion, the map counts a sample's words instead. `boxes` is the share of the
    samples that have a box at each place.
    """

    mean: np.ndarray
    rarity: np.ndarray
    boxes: np.ndarray
    count: int


def survey(
    encoded: Encoded, samples: Sequence[Sample], only: str | None = None, progress: Progress = QUIET
) -> Overview:
    """Summarise the samples, or just those of the class `only`."""
    ready = [sample for sample in samples if sample.id in encoded.ready]
    if only is not None:
        ready = [sample for sample in ready if only in sample.all_classes]
    chosen = stratified(ready)[:MAX_AVERAGED]
    if not chosen:
        raise UserError("There are no training pictures to average.")
    return Overview(
        mean_image(chosen, progress),
        _word_map(encoded, chosen, progress),
        _box_map(chosen, only),
        len(chosen),
    )


def mean_image(samples: Sequence[Sample], progress: Progress = QUIET) -> np.ndarray:
    """Return the mean of the pictures as RGB, each stretched to their median shape."""
    aspect = median(sample.width / sample.height for sample in samples)
    width = max(round(_MEAN_IMAGE_SIDE * min(aspect, 1)), 1)
    height = max(round(_MEAN_IMAGE_SIDE / max(aspect, 1)), 1)

    def stretched(sample: Sample) -> np.ndarray:
        picture = read_picture(sample, middle_frame(sample), 4 * _MEAN_IMAGE_SIDE**2, progress)
        return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)

    total = sum(parallel_map(stretched, samples, progress, "Averaging pictures"), np.float32(0))
    return np.rint(total / len(samples)).astype(np.uint8)


def _word_map(encoded: Encoded, samples: Sequence[Sample], progress: Progress) -> np.ndarray:
    """Map where motion falls. Dense words lie evenly, so for those map how rare they are instead."""
    vocabulary = encoded.store.vocabulary
    counts = np.zeros((_MAP_GRID, _MAP_GRID, len(vocabulary)))
    for _, codes in encoded.read(samples, "Mapping features", progress):
        x, y = (codes.positions * _MAP_GRID).astype(np.intp).T
        np.add.at(counts, (y, x, codes.words), codes.mass)
    by_place = counts.sum(axis=2)
    if vocabulary.kind.moves:
        return by_place / len(samples)
    frequencies = counts.sum(axis=(0, 1)).clip(1) / max(counts.sum(), 1)
    return counts @ -np.log2(frequencies) / by_place.clip(1)


def _box_map(samples: Sequence[Sample], only: str | None) -> np.ndarray:
    names = sorted({name for sample in samples for name in sample.classes("boxes")})
    if only in names:
        names = [only]
    return np.mean([GroundTruth.of_places(sample, names).covered for sample in samples], axis=0)


def aspect_warning(samples: Sequence[Sample], source: LabelSource) -> str | None:
    """Return a warning if classes differ in shape, which can pass for layout under a stretched mask."""
    aspects = defaultdict(list)
    stride = len(samples) // _SHAPES_MEASURED + 1
    for sample in samples[::stride]:
        for name in sample.classes(source):
            aspects[name].append(sample.width / sample.height)
    if not aspects:
        return None
    typical = [(median(values), name) for name, values in aspects.items()]
    low, tallest = min(typical)
    high, widest = max(typical)
    if high < _ASPECT_FACTOR * low:
        return None
    return (
        f"Classes differ in aspect ratio (“{tallest}” {low:.2f}, “{widest}” {high:.2f}). "
        "The mask is stretched over each picture, so their shape may pass for layout."
    )
