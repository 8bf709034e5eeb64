"""The one image loader, so that display, features and boxes all see the same upright pixels."""

import base64
import io
import json
import math
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import cv2
import numpy as np
from PIL import UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import PREFIXES as TIFF_SIGNATURES

from tileviz.engine.dataset.levels import Levels
from tileviz.engine.dataset.shapes import Area
from tileviz.engine.errors import Cancelled, UserError, reason
from tileviz.engine.io.pictures import pillow
from tileviz.engine.io.pictures.memory import DECODING
from tileviz.engine.io.pictures.picture import EIGHT_BITS, Picture
from tileviz.engine.io.pictures.stretch import composite, own_ranges
from tileviz.engine.io.pictures.turns import EXIF_TURNS, UPRIGHT
from tileviz.engine.io.storage import open_regular
from tileviz.engine.progress import QUIET, Progress

if TYPE_CHECKING:
    from tileviz.engine.io.pictures.tiff import ScientificTiff

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".avif", ".heic", ".heif"}
    | {".bmp", ".gif", ".pnm", ".pbm", ".pgm", ".ppm"}
)
MAX_PIXELS = 250_000_000

#: The bytes that a pixel takes while it is decoded: Pillow's four and our three; and for a deep one, up to
#: eight as it is packed, eight unpacked and our three.
_PLAIN_PIXEL_BYTES = 7
_DEEP_PIXEL_BYTES = 19


class Header(NamedTuple):
    """A picture's size as displayed, and the EXIF orientation (1 to 8) that was applied to get it.

    `channels` and `pixel_size` are those of its `Picture`. A stack has several `slices`, in depth or time.
    """

    width: int
    height: int
    orientation: int = UPRIGHT
    channels: tuple[str, ...] = ()
    slices: int = 1
    pixel_size: float | None = None


def read_header(path: Path) -> Header:
    """Return a picture's size. It decodes no pixels, unless the file looks cut short or is ambiguous."""
    with opened(path) as file:
        tiff = open_tiff(file)
        pixel_size = tiff.pixel_size if tiff else None
        if tiff and _needs_tifffile(tiff, file):
            size = EXIF_TURNS[tiff.orientation].size(*tiff.size)
            return Header(*size, tiff.orientation, tiff.channels, tiff.slices, pixel_size)
        with open_with_pillow(file) as image:
            channels = pillow.deep_channels(image) if pillow.is_deep(image, file) else ()
            if pillow.looks_cut_short(image, file) or pillow.has_late_metadata(image, file):
                with DECODING.reserved(_PLAIN_PIXEL_BYTES * image.width * image.height), closing(image):
                    image.load()
            orientation = pillow.orientation(image)
            size = EXIF_TURNS[orientation].size(*image.size)
            return Header(*size, orientation, channels, pixel_size=pixel_size)


def read_stored_image(path: Path, slice_number: int = 0, progress: Progress = QUIET) -> Picture:
    """Return a picture, or one slice of a stack, upright and at its full size, with its stored values."""
    with _decoding(path, slice_number, MAX_PIXELS, progress) as picture:
        return picture


def read_image(
    path: Path,
    max_pixels: int = MAX_PIXELS,
    progress: Progress = QUIET,
    ignored: tuple[Area, ...] = (),
    levels: Levels | None = None,
    slice_number: int = 0,
) -> np.ndarray:
    """Return a picture as upright (height, width, 3) uint8 RGB, shrunk to about `max_pixels` if it has more.

    It waits while other threads are decoding too many pixels, and `progress` can cancel that wait.
    """
    with _decoding(path, slice_number, max_pixels, progress) as picture:
        return shrink(to_rgb(picture, levels, ignored), max_pixels)


def to_rgb(picture: Picture, levels: Levels | None, ignored: tuple[Area, ...] = ()) -> np.ndarray:
    """Return a picture as uint8 RGB, over its dataset's `levels`, or without them over its own range.

    The `ignored` areas have no say in either.
    """
    if not picture.channels:
        return picture.pixels
    if levels is None:
        return composite(picture, own_ranges(picture, ignored))
    if len(levels.channels) != len(picture.channels):
        raise UserError("its channels have changed since it was opened")
    return composite(picture, levels.ranges(ignored))


@contextmanager
def _decoding(path: Path, slice_number: int, max_pixels: int, progress: Progress) -> Iterator[Picture]:
    """Give an upright picture, and hold its share of the memory meanwhile. Only a JPEG heeds `max_pixels`."""
    with opened(path) as file:
        if tiff := scientific_tiff(file):
            needed = 2 * tiff.unpacked_bytes + _PLAIN_PIXEL_BYTES * math.prod(tiff.size)
            with DECODING.reserved(needed, progress):
                picture = tiff.picture(slice_number).turned(EXIF_TURNS[tiff.orientation])
                if not picture.channels:
                    picture = Picture(composite(picture, [EIGHT_BITS]), pixel_size=picture.pixel_size)
                yield picture
            return

        image = open_with_pillow(file)
        deep = pillow.is_deep(image, file)
        if not deep:
            # A JPEG can be decoded at a half, a quarter or an eighth of its size, for much less work.
            scale = min(math.sqrt(max_pixels / (image.width * image.height)), 1)
            image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        pixel_bytes = _DEEP_PIXEL_BYTES if deep else _PLAIN_PIXEL_BYTES
        with DECODING.reserved(pixel_bytes * image.width * image.height, progress):
            yield _upright(image, file, deep)


def shrink(picture: np.ndarray, max_pixels: int) -> np.ndarray:
    """Return the picture with about `max_pixels` if it has more, and otherwise as it is."""
    height, width = picture.shape[:2]
    scale = math.sqrt(max_pixels / (width * height))
    if scale >= 1:
        return picture
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def open_with_pillow(file: BinaryIO) -> ImageFile:
    """Return a picture as `Image.open` would, but under our limit on its size instead of Pillow's."""
    image = pillow.open_picture(file)
    _check_size(*image.size)
    return image


def _upright(image: ImageFile, file: BinaryIO, deep: bool) -> Picture:
    with closing(image):  # Pillow's copy of the pixels goes before turning makes another.
        channels = pillow.deep_channels(image) if deep else ()
        if pillow.has_late_metadata(image, file):
            image.load()
        turn = EXIF_TURNS[pillow.orientation(image)]
        if deep:
            return pillow.deep_picture(image, file, channels).turned(turn)
        rgb = pillow.plain_rgb(image)
    return Picture(turn.apply(rgb))


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UserError(f"{width:,}×{height:,} pixels is past the limit of {MAX_PIXELS:,}")
    if not width * height:
        raise UserError("the picture has no pixels")


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Give the bytes of a picture, and turn whatever its decoder raises into a `UserError`."""
    try:
        with open_regular(path) as file:
            if path.suffix.lower() == ".json":  # A LabelMe file can hold its picture.
                yield io.BytesIO(base64.b64decode(json.load(file)["imageData"]))
            else:
                yield file
    except Cancelled:
        raise
    except UnidentifiedImageError:
        raise UserError("not a readable image" if path.stat().st_size else "the file is empty") from None
    except Exception as error:  # Decoders raise all kinds of exceptions for damaged files.
        raise UserError(reason(error)) from error


def scientific_tiff(file: BinaryIO) -> "ScientificTiff | None":
    """Return the file as a TIFF that needs tifffile, or None if it is for Pillow."""
    tiff = open_tiff(file)
    return tiff if tiff and _needs_tifffile(tiff, file) else None


def open_tiff(file: BinaryIO) -> "ScientificTiff | None":
    """Return the file as tifffile reads it, even if Pillow could, or None if it is no such TIFF."""
    signature = file.read(4)
    file.seek(0)
    if signature not in TIFF_SIGNATURES:
        return None
    from tileviz.engine.io.pictures.tiff import ScientificTiff  # tifffile is slow to import.

    try:
        return ScientificTiff(file)
    except Exception:  # Pillow forgives other faults than tifffile does.
        return None


def _needs_tifffile(tiff: "ScientificTiff", file: BinaryIO) -> bool:
    """Say whether Pillow cannot read a TIFF, and if so raise an error if tifffile cannot either."""
    _check_size(*tiff.size)
    if tiff.is_ordinary:
        with suppress(UnidentifiedImageError):  # Pillow lacks some compressions, such as JPEG 2000.
            pillow.open_picture(file)
            return False
    tiff.check()
    return True
