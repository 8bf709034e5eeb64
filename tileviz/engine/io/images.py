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

from tileviz.engine.dataset.shapes import Area
from tileviz.engine.errors import Cancelled, UserError, reason
from tileviz.engine.io.pictures import pillow
from tileviz.engine.io.pictures.memory import DECODING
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
    """A picture's size as displayed, and the EXIF orientation (1 to 8) that was applied to get it."""

    width: int
    height: int
    orientation: int = UPRIGHT


def read_header(path: Path) -> Header:
    """Return a picture's size. It decodes no pixels, unless the file looks cut short or ends in metadata."""
    with opened(path) as file:
        if tiff := scientific_tiff(file):
            return _turned_header(tiff.size, tiff.orientation)
        with open_with_pillow(file) as image:
            if pillow.looks_cut_short(image, file) or pillow.has_late_metadata(image, file):
                with DECODING.reserved(_PLAIN_PIXEL_BYTES * image.width * image.height), closing(image):
                    image.load()
            return _turned_header(image.size, pillow.orientation(image))


def read_image(
    path: Path, max_pixels: int = MAX_PIXELS, progress: Progress = QUIET, ignored: tuple[Area, ...] = ()
) -> np.ndarray:
    """Return a picture as upright (height, width, 3) uint8 RGB, shrunk to about `max_pixels` if it has more.

    It waits while other threads are decoding too many pixels, and `progress` can cancel that wait.
    The `ignored` areas have no say in how a picture of more than 8 bits is stretched.
    """
    with opened(path) as file:
        if tiff := scientific_tiff(file):
            needed = 2 * tiff.unpacked_bytes + _PLAIN_PIXEL_BYTES * math.prod(tiff.size)
            with DECODING.reserved(needed, progress):
                turn = EXIF_TURNS[tiff.orientation]
                return shrink(turn.apply(tiff.rgb(tuple(map(turn.stored_area, ignored)))), max_pixels)

        image = open_with_pillow(file)
        deep = pillow.is_deep(image, file)
        if not deep:
            # A JPEG can be decoded at a half, a quarter or an eighth of its size, for much less work.
            scale = min(math.sqrt(max_pixels / (image.width * image.height)), 1)
            image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        pixel_bytes = _DEEP_PIXEL_BYTES if deep else _PLAIN_PIXEL_BYTES
        with DECODING.reserved(pixel_bytes * image.width * image.height, progress):
            return shrink(_upright_rgb(image, file, deep, ignored), max_pixels)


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


def _upright_rgb(image: ImageFile, file: BinaryIO, deep: bool, ignored: tuple[Area, ...]) -> np.ndarray:
    with closing(image):  # Pillow's copy of the pixels goes before turning makes another.
        if pillow.has_late_metadata(image, file):
            image.load()
        turn = EXIF_TURNS[pillow.orientation(image)]
        stored_areas = tuple(map(turn.stored_area, ignored))
        stored = pillow.deep_rgb(image, file, stored_areas) if deep else pillow.plain_rgb(image)
    return turn.apply(stored)


def _turned_header(stored_size: tuple[int, int], orientation: int) -> Header:
    width, height = EXIF_TURNS[orientation].size(*stored_size)
    return Header(width, height, orientation)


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
    signature = file.read(4)
    file.seek(0)
    if signature not in TIFF_SIGNATURES:
        return None
    from tileviz.engine.io.pictures.tiff import ScientificTiff  # tifffile is slow to import.

    try:
        tiff = ScientificTiff(file)
    except Exception:  # Pillow forgives other faults than tifffile does.
        return None
    if tiff.is_ordinary:
        with suppress(UnidentifiedImageError):  # Pillow lacks some compressions, such as JPEG 2000.
            pillow.open_picture(file)
            return None
    _check_size(*tiff.size)
    tiff.check()
    return tiff
