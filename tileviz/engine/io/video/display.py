"""How a video's decoded frames are shown: their size, their turn, and HDR as ordinary colour."""

import math
import struct
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from tileviz.engine.io.pictures.turns import EXIF_TURNS, Turn

#: The numbers of the two HDR transfer functions, and of the wide primaries, in ITU-T H.273.
_PQ = 16
_HLG = 18
_BT2020 = 9
#: The white of paper or graphics, as a signal from 0 to 1 (ITU-R BT.2408).
_WHITE_SIGNAL = {_PQ: 0.58, _HLG: 0.75}
#: Takes linear light from the wide primaries to the ordinary ones (ITU-R BT.2087).
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
#: Light up to this share of white is kept as it is. All that is brighter is squeezed into the rest.
_KNEE = 0.75
_DISPLAY_GAMMA = 2.2
#: The EXIF orientation that turns a picture by 0, 1, 2 and 3 quarters, anticlockwise.
_QUARTER_TURNS = (1, 8, 3, 6)


class Display(NamedTuple):
    """How to show every frame of a video. It is taken from the first, even if later ones differ.

    `width` and `height` are in square pixels, before the `turn`.
    """

    width: float
    height: int
    turn: Turn
    transfer: int
    primaries: int

    @classmethod
    def of(cls, stream: VideoStream, first: av.VideoFrame) -> "Display":
        width = first.width * float(stream.sample_aspect_ratio or 1)
        coding = stream.codec_context
        return cls(width, first.height, _turn(first), coding.color_trc, coding.color_primaries)

    def stored_size(self, max_pixels: float) -> tuple[int, int]:
        """Return the width and height before the turn, shrunk to about `max_pixels` if there are more."""
        scale = min(math.sqrt(max_pixels / (self.width * self.height)), 1)
        return max(round(self.width * scale), 1), max(round(self.height * scale), 1)

    def pixels(
        self, frame: av.VideoFrame, size: tuple[int, int], form: str, scaler: VideoReformatter
    ) -> np.ndarray:
        """Return a frame as upright uint8 "rgb24" or "gray", scaled to a `stored_size`."""
        if self.transfer not in (_PQ, _HLG):
            return self.turn.apply(scaler.reformat(frame, *size, form, interpolation="AREA").to_ndarray())
        signal = scaler.reformat(frame, *size, "rgb48le", interpolation="AREA").to_ndarray()
        pixels = self._tone_mapped(signal)
        if form == "gray":
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return self.turn.apply(pixels)

    def _tone_mapped(self, signal: np.ndarray) -> np.ndarray:
        """Return 16-bit HDR as 8-bit RGB. A pixel's three colours are dimmed alike, which keeps its hue."""
        light = _light_of_signals(self.transfer).take(signal)
        if self.primaries == _BT2020:
            light = cv2.transform(light, _BT2020_TO_BT709).clip(0)
        red, green, blue = cv2.split(light)
        brightest = np.maximum(cv2.max(cv2.max(red, green), blue), _KNEE)
        excess = (brightest - _KNEE) / (1 - _KNEE)
        shown = _KNEE + (1 - _KNEE) * excess / (1 + excess)
        light *= (shown / brightest)[..., None]
        return cv2.convertScaleAbs(light ** np.float32(1 / _DISPLAY_GAMMA), alpha=255)


def _turn(frame: av.VideoFrame) -> Turn:
    """Return the turn that is nearest to a frame's display matrix."""
    try:
        matrix = frame.side_data.get("DISPLAYMATRIX")
    except ValueError:  # PyAV lists no side data if it has no name for one kind, but still tells the angle.
        return EXIF_TURNS[_QUARTER_TURNS[round(frame.rotation / 90) % 4]]
    if matrix is None:
        return Turn()
    x_to_x, x_to_y, _, y_to_x, y_to_y = struct.unpack_from("5i", bytes(matrix))
    if abs(x_to_y) > abs(x_to_x):
        return Turn(transposed=True, mirrored=y_to_x < 0, flipped=x_to_y < 0)
    return Turn(mirrored=x_to_x < 0, flipped=y_to_y < 0)


@cache
def _light_of_signals(transfer: int) -> np.ndarray:
    """Return the linear light of each 16-bit signal, where 1 is the white of paper."""
    curve: Callable[[np.ndarray], np.ndarray] = _pq_light if transfer == _PQ else _hlg_light
    white = curve(np.array(_WHITE_SIGNAL[transfer]))
    return (curve(np.linspace(0, 1, 2**16)) / white).astype(np.float32)


def _pq_light(signal: np.ndarray) -> np.ndarray:
    """Return the light of a PQ signal. The constants have their names in ITU-R BT.2100, table 4."""
    m1 = 2610 / 16384
    m2 = 2523 / 32
    c1 = 3424 / 4096
    c2 = 2413 / 128
    c3 = 2392 / 128
    root = signal ** (1 / m2)
    return (np.maximum(root - c1, 0) / (c2 - c3 * root)) ** (1 / m1)


def _hlg_light(signal: np.ndarray) -> np.ndarray:
    """Return the light of an HLG signal. The constants have their names in ITU-R BT.2100, table 5."""
    a = 0.17883277
    b = 1 - 4 * a
    c = 0.5 - a * math.log(4 * a)
    system_gamma = 1.2
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
    return scene**system_gamma
