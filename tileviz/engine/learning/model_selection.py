"""Choose between fine evidence, from filter responses, and coarse evidence, from tokens or words.

Neither wins everywhere, so both are tried on pictures that they have not seen. Pixels of one picture say
nothing of another, so with a single one the shapes of its labels decide. Strokes keep clear of edges, where
the two differ most, so their shapes decide unless the trial clearly disagrees.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.learning.model import Classifier
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.pixel_samples import MOST_PICTURES, PixelSample, pixel_labels
from tileviz.engine.learning.pixel_training import are_strokes
from tileviz.engine.measuring.overlap import confusion_iou

#: A lead this large in one fold spares the trial of the others.
_DECISIVE_LEAD = 0.1
#: On strokes, fine evidence starts with this lead if their shapes ask for it, and with the second if not.
_HEAD_START = (0.25, -0.1)
#: A picture's longer side has about this many tokens.
_TOKENS_A_SIDE = 28
#: A label is thin below this width, and small below this length, both in tokens.
_THIN = 0.4
_SMALL = 2.5
#: Fine evidence is tried on boxes that are shorter than this many tokens.
_SMALL_BOX = 4


class ScaleChoice(NamedTuple):
    """Whether fine evidence was taken, and the reason, which ends a sentence."""

    fine: bool
    reason: str

    def __str__(self) -> str:
        return f"The evidence is {'fine' if self.fine else 'coarse'}, {self.reason}."


class Example(NamedTuple):
    """A labelled picture as both kinds of classifier see it, with its fold."""

    sample: Sample
    pixels: PixelSample
    codes: Codes
    fold: int


def has_small_boxes(samples: Sequence[Sample]) -> bool:
    """Say whether most boxes of every class are so small that tokens would blur them."""
    is_small = defaultdict(list)
    for sample in samples:
        token = max(sample.width, sample.height) / _TOKENS_A_SIDE
        for label, (x0, y0, x1, y1), *_ in sample.boxes:
            is_small[label].append(max(x1 - x0, y1 - y0) < _SMALL_BOX * token)
    return all(np.mean(votes) > 0.5 for votes in is_small.values())


def choose_scale(
    examples: Sequence[Example],
    classes: Sequence[str],
    fine_without: Callable[[int], PixelClassifier],
    coarse_without: Callable[[int], Classifier | PixelClassifier],
) -> ScaleChoice:
    """Choose the scale. The two functions give each kind's classifier that has not seen a fold."""
    by_shape = cache(lambda: choose_by_shape([example.sample for example in examples]))
    head_start = 0.0
    if are_strokes(example.pixels for example in examples):
        head_start = _HEAD_START[0 if by_shape().fine else 1]
    lead = None
    for lead in _leads_of_fine(examples, classes, fine_without, coarse_without):
        if abs(lead + head_start) > _DECISIVE_LEAD:
            break
    if lead is None or (lead + head_start > 0) != (lead > 0):
        return by_shape()
    return ScaleChoice(lead > 0, "since that did better on pictures that were held out")


def _leads_of_fine(
    examples: Sequence[Example],
    classes: Sequence[str],
    fine_without: Callable[[int], PixelClassifier],
    coarse_without: Callable[[int], Classifier | PixelClassifier],
) -> Iterator[float]:
    """Yield, after each fold that can be held out, by how much fine evidence leads in mean IoU so far."""
    names = [None, *classes]
    confusions = np.zeros((2, len(names), len(names)))
    for fold in sorted({example.fold for example in examples}):
        learned = {name for example in examples if example.fold != fold for name in example.pixels.by_class}
        tests = [example for example in examples if example.fold == fold]
        tested = learned & {name for test in tests for name in test.pixels.by_class} & set(names)
        if len(tested) < 2:
            continue
        fine, coarse = fine_without(fold), coarse_without(fold)
        assert not isinstance(coarse, PixelClassifier)
        for test in tests:
            lattice = coarse.lattice(test.codes)
            scores = coarse.scores(test.codes, lattice).reshape(-1, *lattice.shape)
            for name in tested & test.pixels.by_class.keys():
                vectors, positions, total = test.pixels.by_class[name]
                answers = fine.network.logits(vectors).argmax(axis=1), _labels_at(scores, positions)
                for confusion, labels in zip(confusions, answers, strict=True):
                    confusion[names.index(name)] += (
                        np.bincount(labels, minlength=len(names)) * total / len(labels)
                    )
        yield confusion_iou(confusions[0]) - confusion_iou(confusions[1])


def _labels_at(scores: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the best class at each (x, y), counted from 1, or 0 where none scores above zero."""
    _, rows, columns = scores.shape
    xs, ys = (positions * (columns, rows) - 0.5).T.astype(np.float32)
    layers = [
        cv2.remap(layer, xs[None], ys[None], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for layer in scores.astype(np.float32)
    ]
    return np.vstack([np.zeros(len(positions)), *layers]).argmax(axis=0)


def choose_by_shape(samples: Sequence[Sample]) -> ScaleChoice:
    """Take fine evidence for pictures that are no photographs, or if all classes are thin or small."""
    if any(sample.channels for sample in samples):
        return ScaleChoice(True, "since these are not ordinary photographs")
    is_fine: dict[str | None, list[bool]] = defaultdict(list)
    for sample in samples:
        for name, is_own_fine in _pieces(sample):
            is_fine[name].append(is_own_fine)
    if is_fine and all(np.mean(votes) > 0.5 for votes in is_fine.values()):
        return ScaleChoice(True, "since what is labelled is small or thin")
    return ScaleChoice(False, "since what is labelled is neither small nor thin")


@lru_cache(maxsize=2 * MOST_PICTURES)
def _pieces(sample: Sample) -> list[tuple[str | None, bool]]:
    """Return the class of each labelled piece, and whether it is thin or small."""
    labels, names = pixel_labels(sample)
    token = max(labels.shape) / _TOKENS_A_SIDE
    pieces = []
    for label, name in enumerate(names[1:], 2):
        own = (labels == label).view(np.uint8)
        contours, _ = cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for contour in contours:
            length = max(cv2.boundingRect(contour)[2:])
            width = 2 * cv2.contourArea(contour) / max(cv2.arcLength(contour, closed=True), 1)
            pieces.append((name, length < _SMALL * token or width < _THIN * token))
    return pieces
