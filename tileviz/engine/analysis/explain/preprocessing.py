"""How a picture is resized and scaled for a classifier."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from tileviz.engine.analysis.explain.classifier import MAX_SIDE, Classifier
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.backbones.base import Size
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress

_USUAL_SIDE = 224
#: A network that takes any size gets the pictures as they are, if all have one size no larger than this.
_LARGEST_OWN_SIDE = 384
#: A picture is read with at most this many times the pixels that the network takes.
_READ_AT_MOST = 36


class Scaling(NamedTuple):
    """A pixel from 0 to 1 becomes (pixel − mean) / std. Each has one number, or one for each channel."""

    title: str
    mean: tuple[float, ...]
    std: tuple[float, ...]


PRESETS = {
    "imagenet": Scaling("ImageNet", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "0-1": Scaling("0 to 1", (0,), (1,)),
    "0-255": Scaling("0 to 255", (0,), (1 / 255,)),
    "centred": Scaling("−1 to 1", (0.5,), (0.5,)),
    "caffe": Scaling("Caffe", (123.68 / 255, 116.779 / 255, 103.939 / 255), (1 / 255,)),
}


def own_scaling(mean: Sequence[float], std: Sequence[float]) -> Scaling:
    """Return the scaling that a user states. Any number above 1 shows that they count from 0 to 255."""
    numbers = [*mean, *std]
    if not ({len(mean), len(std)} <= {1, 3} and all(map(math.isfinite, numbers)) and min(std) > 0):
        raise UserError("The mean and the std are each one number or three, and the std is above 0.")
    top = 255 if max(numbers) > 1 else 1
    title = " and ".join(
        f"{name} {','.join(f'{value:g}' for value in values)}"
        for name, values in (("mean", mean), ("std", std))
    )
    return Scaling(title, tuple(value / top for value in mean), tuple(value / top for value in std))


def parse_numbers(text: str) -> tuple[float, ...]:
    """Read numbers such as ``0.5`` or ``[0.485, 0.456, 0.406]``."""
    try:
        return tuple(map(float, re.split(r"[\s,;]+", text.strip(" ()[]"))))
    except ValueError:
        raise UserError(f"Expected one number or three, such as 0.5,0.5,0.5, not {text!r}.") from None


def parse_size(text: str) -> Size:
    """Read ``224``, or a width and a height such as ``320x240``."""
    match = re.fullmatch(r"(\d{1,4})(?:\s*[x×, ]\s*(\d{1,4}))?", text.strip(" ()[]").lower())
    size = Size(int(match[2] or match[1]), int(match[1])) if match else Size(0, 0)
    if min(size) < 1 or max(size) > MAX_SIDE:
        raise UserError(f"A size is such as 224 or 320x240, and at most {MAX_SIDE}, not {text!r}.")
    return size


def usual_scaling(classifier: Classifier) -> Scaling:
    """Return the scaling that networks of this form most often have."""
    if classifier.number_type is np.uint8:
        return PRESETS["0-255"]
    is_ultralytics = "ultralytics" in classifier.metadata.get("author", "").lower()
    return PRESETS["0-1" if classifier.is_grey or classifier.channels_last or is_ultralytics else "imagenet"]


def input_size(classifier: Classifier, stated: Size | None, samples: Sequence[Sample]) -> Size:
    """Return the size that the network fixes, or else the stated one, or else a likely one."""
    sizes = {Size(sample.height, sample.width) for sample in samples}
    is_one_small_size = len(sizes) == 1 and max(max(sizes)) <= _LARGEST_OWN_SIDE
    free = stated or (sizes.pop() if is_one_small_size else Size(_USUAL_SIDE, _USUAL_SIDE))
    size = Size(classifier.height or free.height, classifier.width or free.width)
    if stated and size != stated:
        raise classifier.misfit(f"it takes only pictures of {size.width}×{size.height} pixels")
    return size


@dataclass(frozen=True)
class Preprocessing:
    """A whole picture is stretched to `size`, scaled, and then made grey or put in the order BGR."""

    size: Size
    scaling: Scaling
    bgr: bool
    grey: bool

    @property
    def title(self) -> str:
        return f"{self.scaling.title}{', BGR' if self.bgr else ''}"

    def read(self, sample: Sample, progress: Progress, frame: int | None = None) -> np.ndarray:
        """Return a picture, or by default a video's middle frame, as RGB of the network's size."""
        height, width = self.size
        frame = middle_frame(sample) if frame is None else frame
        picture = read_picture(sample, frame, _READ_AT_MOST * height * width, progress)
        # Pillow's filter is the one that most networks were trained with.
        return np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BILINEAR))

    def scaled(self, picture: np.ndarray) -> np.ndarray:
        """Return what `read` gave as the network's numbers, (height, width, channels)."""
        mean, std = (255 * np.array(each, np.float32) for each in (self.scaling.mean, self.scaling.std))
        if self.grey:
            return (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None] - mean.mean()) / std.mean()
        scaled = (picture - mean) / std
        return scaled[..., ::-1] if self.bgr else scaled
