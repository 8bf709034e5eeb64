"""The one image loader, so that display, features and boxes all see the same upright pixels."""

import base64
import io
import json
import math
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from tileviz.engine.errors import UserError, reason

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".avif", ".heic", ".heif"}
    | {".bmp", ".gif", ".pnm", ".pbm", ".pgm", ".ppm"}
)
MAX_PIXELS = 250_000_000

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "PPM")
_ENDINGS = {"JPEG": b"\xff\xd9", "PNG": b"IEND"}

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS takes its place, with a message of our own.


class Header(NamedTuple):
    """The size as displayed, and the EXIF orientation (1 to 8) that was applied to get it."""

    width: int
    height: int
    orientation: int = 1


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        embedded = path.suffix.lower() == ".json"  # A LabelMe file can hold its picture.
        source = (
            io.BytesIO(base64.b64decode(json.loads(path.read_bytes())["imageData"])) if embedded else path
        )
        with Image.open(source, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ValueError(
                    f"{image.width:,}×{image.height:,} pixels is past the limit of {MAX_PIXELS:,}"
                )
            yield image
    except UnidentifiedImageError:
        raise UserError("not a readable image" if path.stat().st_size else "the file is empty") from None
    except Exception as error:  # Decoders raise all kinds of exceptions for damaged files.
        raise UserError(reason(error)) from error


def _plain_jpeg(path: Path) -> Header | None:
    """The size of a whole JPEG with no EXIF, at a fifth of Pillow's cost. Huge datasets are made of these."""
    with suppress(OSError, struct.error), open(path, "rb", buffering=0) as file:
        head, place = file.read(4096), 2
        file.seek(-2, os.SEEK_END)
        if head.startswith(b"\xff\xd8") and file.read(2) == _ENDINGS["JPEG"]:
            while True:
                marker, length, _, height, width = struct.unpack_from(">HHBHH", head, place)
                if marker in (0xFFC0, 0xFFC2) and 0 < width * height <= MAX_PIXELS:
                    return Header(width, height)
                if marker not in (0xFFE0, 0xFFE2, 0xFFDB, 0xFFFE):  # JFIF, colour profile, tables, comment.
                    break
                place += 2 + length
    return None


def read_header(path: Path) -> Header:
    """Decodes no pixels, unless the file looks cut short."""
    if header := _plain_jpeg(path):
        return header
    with _opened(path) as image:
        width, height = image.size
        if image.fp is not None and image.format in _ENDINGS:
            image.fp.seek(max(image.fp.seek(0, os.SEEK_END) - 16, 0))
            if _ENDINGS[image.format] not in image.fp.read():
                image.load()
        # Pillow itself turns TIFF, and pillow-heif HEIC; neither leaves an "exif" orientation.
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if "exif" in image.info else 1
    return (
        Header(height, width, orientation)
        if orientation in (5, 6, 7, 8)
        else Header(width, height, orientation)
    )


def read_image(path: Path, max_pixels: int = MAX_PIXELS) -> np.ndarray:
    """Upright (height, width, 3) uint8 RGB, shrunk to about `max_pixels` if it has more."""
    with _opened(path) as image:
        scale = min(math.sqrt(max_pixels / (image.width * image.height)), 1)
        image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        if image.mode == "RGB" and any(";16" in str(tile.args) for tile in image.tile):
            # Pillow keeps only the top byte of deep colour, which is black for a 10-bit camera.
            deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
            if deep is not None:
                return shrink(_stretch(deep), max_pixels)
        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith(("I", "F")):
            upright = Image.fromarray(_stretch(np.asarray(upright)))
        if upright.has_transparency_data:
            upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
        return shrink(np.asarray(upright.convert("RGB")), max_pixels)


def _stretch(deep: np.ndarray) -> np.ndarray:
    """To 8 bits, over the range that the picture uses, a few hot or dead pixels aside."""
    values = np.nan_to_num(deep.astype(np.float32), posinf=0, neginf=0)
    low, high = np.percentile(values, [0.1, 99.9])
    if high <= low:
        low, high = min(values.min(), 0), max(values.max(), 1)
    return np.clip((values - low) * (255 / (high - low)) + 0.5, 0, 255).astype(np.uint8)


def shrink(picture: np.ndarray, max_pixels: int) -> np.ndarray:
    height, width = picture.shape[:2]
    scale = math.sqrt(max_pixels / (width * height))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return picture if scale >= 1 else cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
