"""The tools that the samples are drawn with: a smooth-edged brush, soft backgrounds, and stamps.

A stamp is drawn once and then copied, which is many times quicker than drawing each.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

#: Coordinates go to OpenCV with this many binary places, which is in sixteenths of a pixel.
_SHIFT = 4
_DISC_CORNERS = 48
_SHADOW = "141428"


def rgb(code: str) -> np.ndarray:
    """Return the colour of six hexadecimal digits, as three floats from 0 to 255."""
    return np.array(list(bytes.fromhex(code)), float)


def mix(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """Return the colour that lies `share` of the way from `first` to `second`."""
    return first + (second - first) * share


def darker(colour: np.ndarray, share: float) -> np.ndarray:
    return mix(colour, rgb(_SHADOW), share)


class Brush:
    """A tool that draws on `pixels`, in units of `scale` pixels from `origin`. A `flip` of -1 mirrors x."""

    def __init__(
        self, pixels: np.ndarray, scale: float, origin: tuple[float, float] = (0, 0), flip: int = 1
    ) -> None:
        self.pixels = pixels
        self.scale = scale
        self.origin = origin
        self.flip = flip

    def at(self, x: float, y: float, size: float, flip: int = 1) -> "Brush":
        """Return a brush whose unit is `size` of these units, with its origin at (x, y)."""
        across, down = self._in_pixels([x, y])
        return Brush(self.pixels, self.scale * size, (across, down), self.flip * flip)

    def _in_pixels(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points, float) * (self.scale * self.flip, self.scale) + self.origin

    def _fixed_point(self, points: ArrayLike) -> list[np.ndarray]:
        return [np.rint(self._in_pixels(points) * 2**_SHIFT).astype(np.int32)]

    def polygon(self, points: ArrayLike, colour: np.ndarray) -> None:
        cv2.fillPoly(self.pixels, self._fixed_point(points), colour.tolist(), cv2.LINE_AA, _SHIFT)

    def box(self, x0: float, y0: float, x1: float, y1: float, colour: np.ndarray) -> None:
        self.polygon([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour)

    def disc(self, x: float, y: float, radius: float, colour: np.ndarray) -> None:
        turn = np.linspace(0, 2 * np.pi, _DISC_CORNERS)
        self.polygon(np.column_stack([x + radius * np.cos(turn), y + radius * np.sin(turn)]), colour)

    def dot(self, x: float, y: float, radius: float, colour: np.ndarray) -> None:
        """Draw what `disc` does, several times as fast, with slightly other pixels at its rim."""
        [centre] = self._fixed_point([x, y])
        reach = round(radius * self.scale * 2**_SHIFT)
        cv2.circle(self.pixels, centre.tolist(), reach, colour.tolist(), cv2.FILLED, cv2.LINE_AA, _SHIFT)

    def line(self, points: ArrayLike, colour: np.ndarray, width: float) -> None:
        thickness = max(round(width * self.scale), 1)
        closed = False
        corners = self._fixed_point(points)
        cv2.polylines(self.pixels, corners, closed, colour.tolist(), thickness, cv2.LINE_AA, _SHIFT)

    @contextmanager
    def inside(self, points: ArrayLike, colour: np.ndarray) -> Iterator["Brush"]:
        """Fill a shape, and give a brush whose strokes stay within it."""
        layer = self.pixels.copy()
        stencil = np.zeros(layer.shape[:2], np.uint8)
        cv2.fillPoly(stencil, self._fixed_point(points), 255, cv2.LINE_AA, _SHIFT)
        x, y, width, height = cv2.boundingRect(stencil)
        cv2.rectangle(layer, (x, y), (x + width, y + height), colour.tolist(), cv2.FILLED)
        yield Brush(layer, self.scale, self.origin, self.flip)
        if width:
            area = np.s_[y : y + height, x : x + width]
            alpha = stencil[area].astype(np.float32) / 255
            self.pixels[area] = cv2.blendLinear(layer[area], self.pixels[area], alpha, 1 - alpha)


def billows(random: Generator, size: tuple[int, int], across: int) -> np.ndarray:
    """Return a smooth field of that width and height, of spread near 1, with about `across` knots a row."""
    width, height = size
    knots = random.standard_normal((round(across * height / width) + 1, across + 1), np.float32)
    return cv2.resize(knots, size, interpolation=cv2.INTER_CUBIC)


def coloured(levels: np.ndarray, stops: Mapping[float, str]) -> np.ndarray:
    """Return RGB pixels for levels from -1 to 1. `stops` gives the colours at some levels, lowest first."""
    steps = np.linspace(-1, 1, 256)
    colours = np.array([rgb(code) for code in stops.values()])
    ramp = np.column_stack([np.interp(steps, list(stops), channel) for channel in colours.T])
    places = np.clip((levels + 1) * 127.5, 0, 255).astype(np.uint8)
    return cv2.applyColorMap(places, ramp.astype(np.uint8).reshape(256, 1, 3))


class Stamp:
    """What `draw` paints within 1 unit of its origin, at `scale` pixels to the unit."""

    def __init__(self, draw: Callable[[Brush], None], scale: float) -> None:
        reach = math.ceil(scale) + 2
        on_black = np.zeros((2 * reach, 2 * reach, 3), np.uint8)
        on_white = np.full_like(on_black, 255)
        for ground in (on_black, on_white):
            draw(Brush(ground, scale, origin=(reach, reach)))
        clear = cv2.subtract(on_white, on_black)
        left, top, width, height = cv2.boundingRect(255 - clear[..., 0])
        self._ink = on_black[top : top + height, left : left + width]
        #: How much of the ground shows through each pixel, out of 255.
        self._clear = clear[top : top + height, left : left + width]
        self._corner = (left - reach, top - reach)

    def outline(self, brush: Brush, x: float, y: float) -> np.ndarray:
        """Return the corners, in pixels, of a polygon around what `press` would paint."""
        covered = (self._clear[..., 0] < 128).astype(np.uint8)
        joined = cv2.morphologyEx(covered, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        contours, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 1, closed=True).reshape(-1, 2)
        return corners + np.add(self._top_left(brush, x, y), 0.5)

    def _top_left(self, brush: Brush, x: float, y: float) -> tuple[int, int]:
        return round(x * brush.scale) + self._corner[0], round(y * brush.scale) + self._corner[1]

    def press(self, brush: Brush, x: float, y: float) -> None:
        """Copy it with its origin at (x, y), in the units of a brush that starts at its picture's corner."""
        left, top = self._top_left(brush, x, y)
        height, width, _ = self._ink.shape
        area = brush.pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        if not area.size:
            return
        rows, columns, _ = area.shape
        row = max(-top, 0)
        column = max(-left, 0)
        inside = np.s_[row : row + rows, column : column + columns]
        area[:] = cv2.add(cv2.multiply(area, self._clear[inside], scale=1 / 255), self._ink[inside])
