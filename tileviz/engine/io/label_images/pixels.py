"""Read a label image's values exactly as they are stored, with no scaling and no colour management."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple

import cv2
import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import PHOTOMETRIC_INTERPRETATION, TiffImageFile

from tileviz.engine.errors import UserError
from tileviz.engine.io.images import open_tiff, open_with_pillow, opened, scientific_tiff
from tileviz.engine.io.pictures import pillow
from tileviz.engine.io.pictures.turns import EXIF_TURNS

if TYPE_CHECKING:
    from tileviz.engine.io.pictures.tiff import ScientificTiff

#: What a file's values are: numbers, indices into its palette, colours as 0xRRGGBB, or a bit a channel.
Kind = Literal["grey", "palette", "colour", "channels"]

WHITE = 255
DEEP_WHITE = 65_535
#: A grey level times this is its colour.
GREY_TO_COLOUR = 0x010101
#: Each channel takes one bit of a value.
MAX_CHANNELS = 31
_WHITE_IS_ZERO = 0


class Raster(NamedTuple):
    """A file's `values`, (height, width), and for a palette image the colour of each index.

    `channels` has the name of each channel, or "", if there are several. Unless the `kind` is "channels",
    the values are those of the first. A file of `fractions` from 0 to 1 has them scaled to 255.
    `slices` is the number in its file.
    """

    values: np.ndarray
    kind: Kind
    palette: tuple[int, ...] = ()
    channels: tuple[str, ...] = ()
    fractions: bool = False
    slices: int = 1

    @property
    def white(self) -> int:
        """The level of white, were this a black and white image."""
        is_deep = self.kind == "grey" and self.values.dtype != np.uint8 and self.values.max() > WHITE
        return DEEP_WHITE if is_deep else WHITE

    def channel_range(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each pixel's darkest channel and its brightest."""
        if self.kind in ("grey", "channels"):
            return self.values, self.values
        if self.kind == "colour":
            return np.minimum.reduce(channels(self.values)), np.maximum.reduce(channels(self.values))
        darkest, brightest = Raster(np.array(self.palette), "colour").channel_range()
        return (
            darkest.astype(np.uint8).take(self.values, mode="clip"),
            brightest.astype(np.uint8).take(self.values, mode="clip"),
        )

    def black_and_white(self) -> np.ndarray:
        """Return 255 for the pixels that are nearer to white than to black, and 0 for the others."""
        _, brightest = self.channel_range()
        return np.where(brightest > self.white // 2, np.uint8(WHITE), np.uint8(0))


def packed(colours: np.ndarray) -> np.ndarray:
    """Return colours, (..., 3), as numbers 0xRRGGBB."""
    red, green, blue = np.moveaxis(colours.astype(np.int32), -1, 0)
    return red << 16 | green << 8 | blue


def channels(colours: np.ndarray) -> list[np.ndarray]:
    """Return the red, green and blue of colours that are given as 0xRRGGBB."""
    return [colours >> 16, colours >> 8 & 0xFF, colours & 0xFF]


def read_raster(path: str | Path, slice_number: int | None = None) -> Raster:
    """Read a label image, or one slice of a stack of them. Raise `UserError` with the cause if that fails."""
    with opened(Path(path)) as file:
        if tiff := scientific_tiff(file) if slice_number is None else open_tiff(file):
            orientation = tiff.orientation
            raster = _from_tiff(tiff) if slice_number is None else _slice_of(tiff, slice_number)
        elif slice_number:
            raise UserError(f"it has no slice {slice_number + 1:,}")
        else:
            with open_with_pillow(file) as image:
                orientation = pillow.orientation(image)
                raster = _as_stored(image, file)
    return raster._replace(values=EXIF_TURNS[orientation].apply(raster.values))


def read_stack(path: str | Path, slices: int) -> Iterator[Raster]:
    """Yield each slice of the labels for a stack of so many `slices`, or none if the file is one picture.

    A file need not say that its planes are slices, since tifffile and ImageJ take a few for channels.
    """
    with opened(Path(path)) as file:
        tiff = open_tiff(file)
        if tiff and tiff.slices not in (1, slices):
            raise UserError(f"it has {tiff.slices:,} slices, but its picture has {slices:,}")
        if tiff and (tiff.slices == slices or (tiff.planes == slices and not tiff.channel_names())):
            for number in range(slices):
                raster = _slice_of(tiff, number)
                yield raster._replace(values=EXIF_TURNS[tiff.orientation].apply(raster.values))


def _slice_of(tiff: "ScientificTiff", number: int) -> Raster:
    tiff.check()
    if tiff.slices > 1:
        return _from_tiff(tiff, number)
    bands, _ = tiff.stored()
    if number >= tiff.planes:
        raise UserError(f"it has no slice {number + 1:,}")
    return _from_numbers(np.ascontiguousarray(bands[..., number]))


def _as_stored(image: ImageFile, file: BinaryIO) -> Raster:
    if image.format in ("PNG", "PPM") and image.mode.startswith("RGB") and pillow.is_deep(image, file):
        return _from_deep_file(file)
    if image.mode == "P":
        palette = packed(np.reshape(image.getpalette() or [0, 0, 0], (-1, 3)))
        return Raster(np.asarray(image), "palette", tuple(palette.tolist()))
    if image.mode in ("1", "L"):
        levels = np.asarray(image.convert("L"))
        return Raster(~levels if _is_shown_inverted(image) else levels, "grey")
    if image.mode.startswith(("I", "F")):
        return _from_numbers(np.asarray(image))
    opacity = np.asarray(image.getchannel("A")) if "A" in image.getbands() else None
    return _from_colours(np.asarray(image.convert("RGB")), opacity)


def _is_shown_inverted(image: Image.Image) -> bool:
    """Say whether Pillow gives the levels that a TIFF asks to be shown in, and not those that it stores."""
    if not isinstance(image, TiffImageFile):
        return False
    return bool(image.tag_v2.get(PHOTOMETRIC_INTERPRETATION, _WHITE_IS_ZERO) == _WHITE_IS_ZERO)


def _from_deep_file(file: BinaryIO) -> Raster:
    """Read colours of 16 bits, of which Pillow would keep only the top byte."""
    file.seek(0)
    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise UserError("its pixels are damaged")
    has_opacity = pixels.shape[-1] == 4
    return _from_colours(pixels[..., 2::-1], pixels[..., 3] if has_opacity else None)


def _from_tiff(tiff: "ScientificTiff", slice_number: int = 0) -> Raster:
    return _from_bands(tiff, *tiff.stored(slice_number))._replace(slices=tiff.slices)


def _from_bands(tiff: "ScientificTiff", bands: np.ndarray, opacity: np.ndarray | None) -> Raster:
    count = bands.shape[-1]
    names = tiff.channel_names()
    if count == 1 and opacity is None:
        return _from_numbers(bands[..., 0])
    if count == 1 or (count == 3 and not names and (tiff.is_rgb or (bands == bands[..., :1]).all())):
        return _from_colours(np.broadcast_to(bands, (*bands.shape[:2], 3)), opacity)
    return _from_channels(np.moveaxis(bands, -1, 0), tuple(names or [""] * count))


def _from_channels(planes: np.ndarray, names: tuple[str, ...]) -> Raster:
    """Return a bit for each channel if all are black and white, and otherwise the first channel."""
    if not all(((plane == 0) | (plane == plane.max())).all() for plane in planes):
        return _from_numbers(planes[0])._replace(channels=names)
    if len(planes) > MAX_CHANNELS:
        raise UserError(
            f"it has {len(planes):,} channels, and the limit is {MAX_CHANNELS}; "
            "save it with one value for each class"
        )
    values = np.zeros(planes.shape[1:], np.int32)
    for bit, plane in enumerate(planes):
        values[plane != 0] |= 1 << bit
    return Raster(values, "channels", channels=names)


def _from_numbers(values: np.ndarray) -> Raster:
    """Return the raster of one band of any type. What is not a number is unknown."""
    if values.dtype == np.uint8:
        return Raster(values, "grey")
    if values.dtype.kind == "f":
        finite = np.isfinite(values)
        if (values != values.round())[finite].any():
            if not finite.all() or values.min() < 0 or values.max() > 1:
                raise UserError("its values are not whole numbers, so they name no classes")
            return Raster((values * WHITE).round().astype(np.uint8), "grey", fractions=True)
        values = np.where(finite, values, WHITE if values[finite].max(initial=0) < WHITE - 1 else -1)
    limits = np.iinfo(np.int32)
    if values.dtype != np.uint32 and not limits.min <= int(values.min()) <= int(values.max()) <= limits.max:
        # Only objects have such long numbers, and any others tell them apart as well.
        _, places = np.unique(values, return_inverse=True)
        values = np.where(values == 0, 0, places.reshape(values.shape) + 1)
    return Raster(values.astype(np.int32), "grey")


def _from_colours(colours: np.ndarray, opacity: np.ndarray | None) -> Raster:
    """Return a colour image's raster. Transparent pixels are black, and an image of greys gives numbers."""
    if opacity is not None:
        if not colours.any() and not opacity.all():  # The shape is in the opacity alone.
            return _from_numbers(opacity)
        colours = np.where(opacity[..., None] > 0, colours, np.uint8(0))
    if colours.dtype == np.uint16 and not (colours % (DEEP_WHITE // WHITE)).any():
        colours = (colours >> 8).astype(np.uint8)  # These are 8-bit values, scaled to 16.
    red, green, blue = np.moveaxis(colours, -1, 0)
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return _from_numbers(np.ascontiguousarray(red))
    return Raster(packed(_as_bytes(colours)), "colour")


def _as_bytes(colours: np.ndarray) -> np.ndarray:
    """Return colours with channels from 0 to 255. A deep file may hold such small numbers as they are."""
    if colours.dtype.kind == "f" and colours.max() <= 1:
        return (colours * WHITE).round()
    if colours.max() <= WHITE:
        return colours
    return colours.clip(0, DEEP_WHITE).astype(np.uint16) >> 8
