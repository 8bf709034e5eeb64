"""Show a deep picture's channels as the user chooses. None of this changes what is learned or measured."""

from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.levels import Range
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.io.images import shrink
from tileviz.engine.io.media import read_stored
from tileviz.engine.io.pictures.picture import Picture
from tileviz.engine.io.pictures.stretch import channel_colours, composite, own_ranges
from tileviz.engine.progress import Progress

#: Up to this many channels each have a colour of their own.
_COLOURS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 0)], np.float32)
#: The readout names the values of at most this many channels.
_MOST_READ = 8


class Display(NamedTuple):
    """The numbers of the channels that are `shown`, and the factor by which each channel is brightened."""

    shown: tuple[int, ...]
    gains: tuple[float, ...]

    @classmethod
    def of_all(cls, count: int) -> "Display":
        return cls(tuple(range(count)), (1.0,) * count)

    @property
    def colours(self) -> np.ndarray:
        """The colour of each channel that is shown. One alone is grey, in which the eye sees most."""
        count = len(self.gains)
        if len(self.shown) == 1 or count > len(_COLOURS):
            return channel_colours(len(self.shown))
        return (channel_colours(count) if count == 2 else _COLOURS)[list(self.shown)]


class ChannelView:
    """It keeps the stored pixels of the picture on show, so that a change of display decodes nothing."""

    def __init__(self) -> None:
        #: The display of pictures with each number of channels.
        self._displays: dict[int, Display] = {}
        self._stored: tuple[object, Picture] | None = None
        self._shrunk: tuple[object, Picture] | None = None

    def clear(self) -> None:
        self._displays = {}
        self._stored = self._shrunk = None

    def display_of(self, sample: Sample) -> Display:
        count = len(sample.channels)
        return self._displays.get(count) or Display.of_all(count)

    def choose(self, display: Display) -> None:
        self._displays[len(display.gains)] = display

    def rgb(
        self, sample: Sample, max_pixels: int, display: Display, ignored: tuple[Area, ...], progress: Progress
    ) -> np.ndarray:
        """Return the picture as it is displayed. This runs on a job's thread."""
        picture = self._read(sample, max_pixels, progress)
        ranges = sample.levels.ranges(ignored) if sample.levels else own_ranges(picture, ignored)
        narrowed = [
            Range(low, low + (high - low) / gain)
            for (low, high), gain in zip(ranges, display.gains, strict=True)
        ]
        shown = list(display.shown)
        if len(shown) < len(ranges):
            picture = picture._replace(pixels=picture.pixels[..., shown])
        return composite(picture, [narrowed[number] for number in shown], display.colours)

    def _read(self, sample: Sample, max_pixels: int, progress: Progress) -> Picture:
        key = (sample.origin, sample.stamp)
        stored, shrunk = self._stored, self._shrunk
        if stored is None or stored[0] != key:
            stored = (key, read_stored(sample, 0, progress))
            progress.check()
            self._stored = stored
        if shrunk is None or shrunk[0] != (key, max_pixels):
            shrunk = self._shrunk = ((key, max_pixels), _shrunk(stored[1], max_pixels))
        return shrunk[1]

    def values_at(self, sample: Sample, x: float, y: float) -> str:
        """Return the shown channels' stored values at a place in the unit square, once they are read."""
        stored = self._stored
        if stored is None or stored[0] != (sample.origin, sample.stamp) or not (0 <= x < 1 and 0 <= y < 1):
            return ""
        pixels = stored[1].pixels
        values = pixels[int(y * pixels.shape[0]), int(x * pixels.shape[1])]
        texts = [f"{value:.6g}" if values.dtype.kind == "f" else str(value) for value in values]
        if len(texts) == 1:
            return f"Value {texts[0]}"
        shown = self.display_of(sample).shown[:_MOST_READ]
        return "   ".join(f"{sample.channels[number]}: {texts[number]}" for number in shown)


def _shrunk(picture: Picture, max_pixels: int) -> Picture:
    height, width, count = picture.pixels.shape
    if height * width <= max_pixels:
        return picture
    planes = [shrink(picture.channel(number).floats()[..., 0], max_pixels) for number in range(count)]
    return Picture(np.dstack(planes), picture.channels)
