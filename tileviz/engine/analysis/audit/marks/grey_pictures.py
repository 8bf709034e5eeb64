"""The pictures as the search for marks sees them: their tones, and the fine detail of those."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import Literal, NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.features.covering import covered
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress

#: The median picture is brought to this range of pixels, and no picture has more than twice the upper end.
_FEWEST_PIXELS = 100 * 100
_MOST_PIXELS = 110_000
_SHORTEST_SIDE = 32
_LONGEST_SIDE = 900
#: Detail that is weaker than this many levels is not amplified, since it may be noise.
_FAINT = 4.0
#: Straight lines of this many pixels, such as horizons and the edges of walls, are no detail.
_LINE = 25
_STARK_TONES = 128 * np.linspace(-1, 1, 256, dtype=np.float32) ** 5
#: A picture whose channels nowhere differ by more than this is grey.
_LEAST_COLOUR = 30


class Look(NamedTuple):
    """One way to see pictures, under which a mark may be the same on all of them.

    A mark may have one size in pixels, or follow its picture's "width" or "height", which is then brought
    to `length`. The `tone` is "grey"; or "stark", which mutes the middle greys and so lifts opaque white
    or black from busy texture; or "colour", which is how far the channels differ.
    """

    tone: Literal["grey", "stark", "colour"] = "grey"
    follows: Literal["pixels", "width", "height"] = "pixels"
    length: int = 0

    def size(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """Return the width and height that a picture of this shape has under the look."""
        height, width = shape
        scale = {"pixels": 1, "width": self.length / width, "height": self.length / height}[self.follows]
        return _bounded(width * scale), _bounded(height * scale)


def _bounded(side: float) -> int:
    return min(max(round(side), _SHORTEST_SIDE), _LONGEST_SIDE)


@dataclass(eq=False)
class GreyPicture:
    """A picture's `grey` and its `colour`, both uint8, with the areas that count for nothing."""

    grey: np.ndarray
    colour: np.ndarray
    ignored: tuple[Area, ...] = ()
    _details: dict[object, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, picture: np.ndarray, ignored: tuple[Area, ...] = ()) -> "GreyPicture":
        red, green, blue = cv2.split(picture)
        colour = cv2.max(cv2.max(red, green), blue) - cv2.min(cv2.min(red, green), blue)
        return cls(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), colour, ignored)

    def afresh(self, *also_ignored: Area) -> "GreyPicture":
        """Return the same picture without the detail worked out so far, which takes far more memory."""
        return GreyPicture(self.grey, self.colour, (*self.ignored, *also_ignored))

    @cached_property
    def has_colour(self) -> bool:
        return bool(self.colour.max() > _LEAST_COLOUR)

    def telling(self, look: Look) -> Look:
        """Return the look under which to ask what matches by chance. A grey picture has only its grey."""
        return look._replace(tone="grey") if look.tone == "colour" and not self.has_colour else look

    def size(self, look: Look) -> tuple[int, int]:
        return look.size(self.grey.shape)

    def tones(self, look: Look) -> np.ndarray:
        """Return the picture as the look sees it, in float32."""
        levels = self.colour if look.tone == "colour" else self.grey
        width, height = self.size(look)
        method = cv2.INTER_AREA if width <= levels.shape[1] else cv2.INTER_CUBIC
        levels = cv2.resize(levels, (width, height), interpolation=method)
        return cv2.LUT(levels, _STARK_TONES) if look.tone == "stark" else levels.astype(np.float32)

    def detail(self, look: Look) -> np.ndarray:
        """Return the fine detail at an even contrast, as float32. It is 0 in the ignored areas."""
        key = (self.size(look), look.tone)
        if key not in self._details:
            detail = _fine_detail(self.tones(look))
            for area in self.ignored:
                detail[pixels_of(area, detail.shape)] = 0
            self._details[key] = detail
        return self._details[key]


def pixels_of(area: Area, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """Return the rows and the columns of an image that an area touches."""
    height, width = shape[:2]
    x0, y0, x1, y1 = area
    return slice(int(y0 * height), math.ceil(y1 * height)), slice(int(x0 * width), math.ceil(x1 * width))


def _fine_detail(image: np.ndarray) -> np.ndarray:
    detail = cv2.GaussianBlur(image, (3, 3), 0.6) - cv2.blur(image, (5, 5))
    detail -= cv2.blur(detail, (_LINE, 1))
    detail -= cv2.blur(detail, (1, _LINE))
    contrast = cv2.blur(detail * detail, (9, 9))
    return detail / np.sqrt(contrast + _FAINT**2)


def common_scale(samples: Sequence[Sample]) -> float:
    """Return the one factor by which all the pictures are scaled, so that a mark keeps one size on all."""
    pixels = median(sample.width * sample.height for sample in samples)
    return math.sqrt(min(max(pixels, _FEWEST_PIXELS), _MOST_PIXELS) / pixels)


def read_grey(sample: Sample, scale: float, ignored: tuple[Area, ...], progress: Progress) -> GreyPicture:
    """Read a picture, or a video's middle frame, at the `common_scale`."""
    scale = min(scale, math.sqrt(2 * _MOST_PIXELS / (sample.width * sample.height)))
    size = (_bounded(sample.width * scale), _bounded(sample.height * scale))
    picture = read_picture(sample, middle_frame(sample), 2 * math.prod(size), progress.silent(), ignored)
    return GreyPicture.of(cv2.resize(covered(picture, ignored), size, interpolation=cv2.INTER_AREA), ignored)


def cut(image: np.ndarray, left: int, top: int, width: int, height: int) -> np.ndarray:
    """Return a rectangle of an image, with zeros wherever it reaches past the image."""
    piece = np.zeros((height, width), image.dtype)
    inside = image[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    rows, columns = inside.shape
    piece[max(-top, 0) : max(-top, 0) + rows, max(-left, 0) : max(-left, 0) + columns] = inside
    return piece
