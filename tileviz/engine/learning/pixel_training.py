"""Learn a pixel classifier. docs/methods-heatmaps.md gives the reasons for each step."""

from collections.abc import Sequence

import numpy as np

from tileviz.engine.decomposition.evidence import softmax
from tileviz.engine.errors import UserError
from tileviz.engine.features.filters import brightness_powers
from tileviz.engine.learning.multinomial import STROKES_SHARE
from tileviz.engine.learning.perceptron import Perceptron, fit_perceptron
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.pixel_samples import PixelSample
from tileviz.engine.progress import Progress

_EXAMPLES = 20_000
#: Each example's brightness is multiplied by e to a random power with this deviation.
_BRIGHTNESS_SPREAD = 0.5
#: From label images, a class weighs as its size to this power. From strokes, all weigh the same.
_SIZE_POWER = 0.85
#: The steps of a fit and its penalty, for strokes and for label images. A trial takes fewer steps.
_FOR_STROKES = (400, 4e-3)
_FOR_LABEL_IMAGES = (1200, 1.5e-3)
_TRIAL_STEPS = 200
#: Unpainted pixels first join in this proportion to the painted ones, as the class that most of them are.
_UNPAINTED_SHARE = 0.2
_CLEAR_MAJORITY = 0.6
_SHARPENING = 2


def train_on_pixels(
    pictures: Sequence[PixelSample],
    classes: Sequence[str],
    channels: int,
    progress: Progress,
    trial: bool = False,
) -> PixelClassifier:
    """Learn from the pixels of pictures with so many stored channels. A `trial` is one quick fit."""
    from_strokes = all(picture.known < STROKES_SHARE for picture in pictures)
    random = np.random.default_rng(0)
    vectors, labels = _examples(pictures, classes, 0 if from_strokes else _SIZE_POWER, random)
    gains = _BRIGHTNESS_SPREAD * random.standard_normal((len(vectors), 1), np.float32)
    vectors = vectors * np.exp(gains * brightness_powers(channels))
    certain = np.eye(len(classes) + 1, dtype=np.float32)
    steps, penalty = _FOR_STROKES if from_strokes else _FOR_LABEL_IMAGES

    def fitted(steps: int, more: np.ndarray | None = None, targets: np.ndarray | None = None) -> Perceptron:
        if more is None or targets is None:
            return fit_perceptron(vectors, certain[labels], steps, penalty, progress)
        return fit_perceptron(
            np.vstack([vectors, more]), np.vstack([certain[labels], targets]), steps, penalty, progress
        )

    if trial or not from_strokes:
        return PixelClassifier(fitted(_TRIAL_STEPS if trial else steps))

    # Strokes say nothing of how common a class is, or of most that the pictures hold. So the rest joins in.
    unpainted = np.vstack([picture.any for picture in pictures])
    unpainted = unpainted[random.integers(0, len(unpainted), _EXAMPLES)]
    network = fitted(_TRIAL_STEPS // 2)
    votes = np.bincount(network.logits(unpainted).argmax(axis=1)) / len(unpainted)
    if votes.max() > _CLEAR_MAJORITY:
        some = unpainted[: int(_UNPAINTED_SHARE * _EXAMPLES)]
        network = fitted(_TRIAL_STEPS, some, certain[np.full(len(some), votes.argmax())])
    return PixelClassifier(fitted(steps, unpainted, softmax(_SHARPENING * network.logits(unpainted).T).T))


def _examples(
    pictures: Sequence[PixelSample], classes: Sequence[str], size_power: float, random: np.random.Generator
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
    counts = np.ceil(_EXAMPLES * shares / shares.sum()).astype(int)
    vectors = [
        own.vectors[random.integers(0, len(own.vectors), count)]
        for (_, own), count in zip(parts, counts, strict=True)
    ]
    return np.vstack(vectors), np.repeat([label for label, _ in parts], counts)
