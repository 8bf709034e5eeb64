"""What a set of pictures looks like as a whole. None of it needs labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from tileviz.engine.analysis.heatmaps.learning import truth_of
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Means are taken over at most this many samples.
MAX_AVERAGED = 300
_SIDE = 320
_DENSITY = 16
_ASPECT_RATIO = 1.25
_ENOUGH = 5000  # Samples, for the classes' median shapes.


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
    """Dense features lie evenly, so the map weights each by how rare its word is: blank sky counts little."""
    chosen = stratified(
        [sample for sample in samples if sample.id in encoded.ready and only in (None, *sample.all_classes)]
    )[:MAX_AVERAGED]
    if not chosen:
        raise UserError("There are no training pictures to average.")
    aspect = median(sample.width / sample.height for sample in chosen)
    size = max(round(_SIDE * min(aspect, 1)), 1), max(round(_SIDE / max(aspect, 1)), 1)

    def stretched(sample: Sample) -> np.ndarray:
        picture = read_picture(sample, middle_frame(sample), 4 * _SIDE**2, progress)
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.float32)

    mean = sum(parallel_map(stretched, chosen, progress, "Averaging pictures"), np.float32(0)) / len(chosen)
    counts = np.zeros((_DENSITY, _DENSITY, len(encoded.store.vocabulary)))
    for _, codes in encoded.read(chosen, "Mapping features", progress):
        x, y = (codes.positions * _DENSITY).astype(np.intp).T
        np.add.at(counts, (y, x, codes.words), codes.mass)
    names = sorted({box.label for sample in chosen for box in sample.boxes})
    names = [only] if only in names else names
    boxes = [truth_of(sample, "boxes", names).covered for sample in chosen]
    bits = -np.log2(counts.sum(axis=(0, 1)).clip(1) / max(counts.sum(), 1))
    moves = encoded.store.vocabulary.kind.moves
    return Overview(
        np.rint(mean).astype(np.uint8),
        counts.sum(axis=2) / len(chosen) if moves else counts @ bits / counts.sum(axis=2).clip(1),
        np.mean(boxes, axis=0),
        len(chosen),
    )


def aspect_warning(samples: Sequence[Sample], source: LabelSource) -> str | None:
    """A mask is stretched over each picture, so classes of different shapes can seem to differ in layout."""
    aspects = defaultdict(list)
    for sample in samples[:: len(samples) // _ENOUGH + 1]:
        for name in sample.classes(source):
            aspects[name].append(sample.width / sample.height)
    typical = sorted((median(values), name) for name, values in aspects.items())
    if not typical or typical[-1][0] < _ASPECT_RATIO * typical[0][0]:
        return None
    (low, tall), (high, wide) = typical[0], typical[-1]
    return (
        f"Classes differ in aspect ratio (“{tall}” {low:.2f}, “{wide}” {high:.2f}). "
        "The mask is stretched over each picture, so their shape may pass for layout."
    )
