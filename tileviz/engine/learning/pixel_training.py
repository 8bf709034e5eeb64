"""Learn a pixel classifier. docs/methods-heatmaps.md gives the reasons for each step."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.decomposition.evidence import softmax
from tileviz.engine.errors import UserError
from tileviz.engine.features.filters import colour_responses, edge_strengths, narrow_responses
from tileviz.engine.learning.augmentation import relit, rescaled
from tileviz.engine.learning.ground_truth import STROKES_SHARE
from tileviz.engine.learning.neighbours import choose_reach
from tileviz.engine.learning.perceptron import Perceptron, fit_perceptron
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.pixel_samples import PixelSample, grown_background, stitched_background
from tileviz.engine.progress import Progress

#: Random brightness is left out where it would double the share of errors, and add more than this as well.
_HARMLESS_ERROR = 0.015
#: From label images, a class weighs as its size to this power. From strokes, all weigh the same.
_SIZE_POWER = 0.85
#: A fit's examples, steps and penalty, for strokes and for label images. A trial takes fewer steps.
_FOR_STROKES = (20_000, 400, 4e-3)
_FOR_LABEL_IMAGES = (60_000, 3000, 1.5e-3)
_TRIAL_STEPS = 200
_PREVIEW_STEPS = 500
_QUICK_STEPS = 100
#: Unpainted pixels first join in this proportion to the painted ones.
_UNPAINTED_SHARE = 0.4
_CLEAR_MAJORITY = 0.6
_CLEAR_LOG_ODDS = 1.0
_FLAWLESS = 0.99
_UNDECIDED = -1
#: A pixel is at an edge if its gradient is greater than on this share of the commonest class's paint.
_EDGE_QUANTILE = 0.9

#: This quickly fits a network to vectors and their labels.
_Fitter = Callable[[np.ndarray, np.ndarray], Perceptron]
_SHARPENING = 2


def train_on_pixels(
    pictures: Sequence[PixelSample],
    classes: Sequence[str],
    channels: int,
    progress: Progress,
    trial: bool = False,
) -> PixelClassifier:
    """Learn from the pixels of pictures with so many stored channels. A `trial` is one quick fit."""
    network = _fit_network(pictures, classes, channels, progress, _TRIAL_STEPS if trial else None)
    return PixelClassifier(network, reach=0 if trial else choose_reach(network, pictures, classes))


def preview_on_pixels(
    pictures: Sequence[PixelSample], classes: Sequence[str], channels: int, progress: Progress
) -> PixelClassifier:
    """Learn by one quick fit, which is good enough to look at while the full one is made."""
    network = _fit_network(pictures, classes, channels, progress, _PREVIEW_STEPS)
    return PixelClassifier(network, reach=choose_reach(network, pictures, classes))


def _fit_network(
    pictures: Sequence[PixelSample],
    classes: Sequence[str],
    channels: int,
    progress: Progress,
    only_steps: int | None,
) -> Perceptron:
    """Fit the network in full or, with `only_steps`, once and for that many steps."""
    from_strokes = are_strokes(pictures)
    random = np.random.default_rng(0)
    count, steps, penalty = _FOR_STROKES if from_strokes else _FOR_LABEL_IMAGES
    certain = np.eye(len(classes) + 1, dtype=np.float32)

    def fitted(vectors: np.ndarray, labels: np.ndarray, steps: int = _QUICK_STEPS) -> Perceptron:
        return fit_perceptron(vectors, certain[labels], steps, penalty, progress)

    if from_strokes:
        pictures = [*pictures, *grown_background(pictures)]
    elif not only_steps:
        pictures = [*pictures, *stitched_background(pictures)]
    as_lit, labels = _examples(pictures, classes, count, 0 if from_strokes else _SIZE_POWER, random)
    needs_brightness = _needs_brightness(
        _Labelled(as_lit, relit(as_lit, channels, random), labels), channels, fitted
    )

    def augmented(vectors: np.ndarray) -> np.ndarray:
        # Whole label images show things in all their sizes, but a few strokes do not.
        vectors = rescaled(vectors, channels, random) if from_strokes else vectors
        return vectors if needs_brightness else relit(vectors, channels, random)

    vectors = augmented(as_lit)
    if only_steps or not from_strokes:
        return fitted(vectors, labels, only_steps or steps)

    # Strokes say nothing of how common a class is, or of most that the pictures hold. So the rest joins in.
    unpainted = np.vstack([picture.any.vectors for picture in pictures])
    unpainted = unpainted[random.integers(0, len(unpainted), count)]
    network = fitted(vectors, labels)
    some = unpainted[: int(_UNPAINTED_SHARE * count)]
    likely = _likely_labels(some, network, _Labelled(as_lit, vectors, labels), channels, fitted)
    if (is_told := likely != _UNDECIDED).any():
        network = fitted(
            np.vstack([vectors, some[is_told]]), np.append(labels, likely[is_told]), _TRIAL_STEPS
        )
    targets = np.vstack([certain[labels], softmax(_SHARPENING * network.logits(unpainted).T).T])
    return fit_perceptron(np.vstack([vectors, augmented(unpainted)]), targets, steps, penalty, progress)


class _Labelled(NamedTuple):
    """The labelled pixels' vectors as they are and as they are learned from, and their labels."""

    as_lit: np.ndarray
    augmented: np.ndarray
    labels: np.ndarray


def _needs_brightness(labelled: _Labelled, channels: int, fitted: _Fitter) -> bool:
    """Say whether narrow filters confuse the classes far more once the brightness is random."""
    narrow = narrow_responses(channels)

    def error(vectors: np.ndarray) -> float:
        network = fitted(vectors[:, narrow], labelled.labels)
        return float(np.mean(network.logits(vectors[:, narrow]).argmax(axis=1) != labelled.labels))

    when_relit = error(labelled.augmented)
    return when_relit > _HARMLESS_ERROR and when_relit > 2 * error(labelled.as_lit) + _HARMLESS_ERROR


def _likely_labels(
    unpainted: np.ndarray, network: Perceptron, painted: _Labelled, channels: int, fitted: _Fitter
) -> np.ndarray:
    """Return a label to teach for each unpainted pixel, or `_UNDECIDED`. `network` knows only the paint."""
    logits = network.logits(unpainted)
    votes = np.bincount(logits.argmax(axis=1)) / len(unpainted)
    if votes.max() <= _CLEAR_MAJORITY:
        return np.full(len(unpainted), _UNDECIDED)
    commonest = int(votes.argmax())
    likely = np.full(len(unpainted), commonest)

    # Wide filters make a class swell. What narrow ones alone also give to it may really be of it.
    narrow = narrow_responses(channels)
    by_narrow = fitted(painted.augmented[:, narrow], painted.labels).logits(unpainted[:, narrow])
    likely[_rules_out(logits, commonest) & _rules_out(by_narrow, commonest)] = _UNDECIDED

    # Strokes seldom reach an edge. Where colour alone tells them apart, it knows the edges' side too.
    colours = colour_responses(channels)
    of_colours = fitted(painted.as_lit[:, colours], painted.labels)
    if np.mean(of_colours.logits(painted.as_lit[:, colours]).argmax(axis=1) == painted.labels) > _FLAWLESS:
        by_colour = of_colours.logits(unpainted[:, colours])
        # Far from any edge, another colour may just be other lighting.
        on_the_commonest = edge_strengths(painted.as_lit[painted.labels == commonest], channels)
        is_at_edge = edge_strengths(unpainted, channels) > np.quantile(on_the_commonest, _EDGE_QUANTILE)
        likely = np.where(is_at_edge & _rules_out(by_colour, commonest), by_colour.argmax(axis=1), likely)
    return likely


def are_strokes(pictures: Iterable[PixelSample]) -> bool:
    """Say whether only a small part of each picture is labelled."""
    return all(picture.known < STROKES_SHARE for picture in pictures)


def _rules_out(logits: np.ndarray, label: int) -> np.ndarray:
    """Say of each pixel whether another class is clearly likelier than this one."""
    return np.asarray(logits.max(axis=1) - logits[:, label] > _CLEAR_LOG_ODDS)


def _examples(
    pictures: Sequence[PixelSample],
    classes: Sequence[str],
    count: int,
    size_power: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return vectors and labels, with 0 for the background. A class's share follows a power of its size."""
    names = [None, *classes]
    parts = [
        (names.index(name), own)
        for picture in pictures
        for name, own in picture.by_class.items()
        if name in names
    ]
    if not parts:
        raise UserError("Every pixel of the training pictures is marked as unknown.")
    sizes = np.bincount([label for label, _ in parts], [own.total for _, own in parts])
    shares = np.array([own.total * sizes[label] ** (size_power - 1) for label, own in parts])
    counts = np.ceil(count * shares / shares.sum()).astype(int)
    vectors = [
        own.vectors[random.integers(0, len(own.vectors), own_count)]
        for (_, own), own_count in zip(parts, counts, strict=True)
    ]
    return np.vstack(vectors), np.repeat([label for label, _ in parts], counts)
