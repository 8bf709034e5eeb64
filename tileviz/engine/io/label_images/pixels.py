"""Read a label image's values exactly as they are stored, with no scaling and no colour management."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from tileviz.engine.errors import UserError
from tileviz.engine.io.images import open_with_pillow, opened
from tileviz.engine.io.label_images.plain_png import read_plain_png
from tileviz.engine.io.pictures import pillow
from tileviz.engine.io.pictures.turns import EXIF_TURNS

#: What a file's values are: numbers, indices into its palette, or colours as 0xRRGGBB.
Kind = Literal["grey", "palette", "colour"]

WHITE = 255
#: A grey level times this is its colour.
GREY_TO_COLOUR = 0x010101


class Raster(NamedTuple):
    """A file's `values`, (height, width), and for a palette image the colour of each index."""

    values: np.ndarray
    kind: Kind
    palette: tuple[int, ...] = ()

    def channel_range(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each pixel's darkest channel and its brightest."""
        if self.kind == "grey":
            return self.values, self.values
        colours = np.take(self.palette, self.values, mode="clip") if self.kind == "palette" else self.values
        return np.minimum.reduce(channels(colours)), np.maximum.reduce(channels(colours))

    def black_and_white(self) -> np.ndarray:
        """Return 255 for the pixels that are nearer to white than to black, and 0 for the others."""
        _, brightest = self.channel_range()
        return np.where(brightest > WHITE // 2, np.uint8(WHITE), np.uint8(0))


def packed(colours: np.ndarray) -> np.ndarray:
    """Return colours, (..., 3), as numbers 0xRRGGBB."""
    red, green, blue = np.moveaxis(colours.astype(np.int32), -1, 0)
    return red << 16 | green << 8 | blue


def channels(colours: np.ndarray) -> list[np.ndarray]:
    """Return the red, green and blue of colours that are given as 0xRRGGBB."""
    return [colours >> 16, colours >> 8 & 0xFF, colours & 0xFF]


def read_raster(path: str | Path) -> Raster:
    """Read a label image. Raise `UserError` with the cause if that cannot be done."""
    if os.path.isfile(path) and (plain := read_plain_png(path)):
        values, palette = plain
        return Raster(values, "palette" if palette else "grey", palette)
    with opened(Path(path)) as file, open_with_pillow(file) as image:
        turn = EXIF_TURNS[pillow.orientation(image)]
        pillow.allocate(image)
        raster = _as_stored(image)
    return raster._replace(values=turn.apply(raster.values))


def _as_stored(image: Image.Image) -> Raster:
    if image.mode == "P":
        palette = packed(np.reshape(image.getpalette() or [0, 0, 0], (-1, 3)))
        return Raster(np.asarray(image), "palette", tuple(palette.tolist()))
    if image.mode == "1":
        return Raster(np.asarray(image.convert("L")), "grey")
    if image.mode == "L":
        return Raster(np.asarray(image), "grey")
    if image.mode.startswith(("I", "F")):
        return Raster(_whole_numbers(np.asarray(image)), "grey")
    return _from_colours(image)


def _whole_numbers(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, nan=WHITE)
        if (values != values.round()).any():
            raise UserError("its values are not whole numbers, so they name no classes")
    return values.astype(np.int32)


def _from_colours(image: Image.Image) -> Raster:
    """Return a colour image's raster. Transparent pixels are black, and an image of greys gives numbers."""
    colours = np.asarray(image.convert("RGB"))
    if "A" in image.getbands():
        opacity = np.asarray(image.getchannel("A"))
        if not colours.any() and not opacity.all():  # The shape is in the opacity alone.
            return Raster(opacity, "grey")
        colours = np.where(opacity[..., None] > 0, colours, np.uint8(0))
    red, green, blue = np.moveaxis(colours, -1, 0)
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return Raster(np.ascontiguousarray(red), "grey")
    return Raster(packed(colours), "colour")
