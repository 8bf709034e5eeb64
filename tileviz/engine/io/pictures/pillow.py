"""Everyday pictures, through Pillow, without touching its settings.

`Image.open` applies a size guard that belongs to the whole process, and knows HEIC only if that is
registered for the whole process. So the file goes straight to the class for its format.
"""

import os
import struct
from collections.abc import Callable
from typing import BinaryIO

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.WebPImagePlugin import WebPImageFile

from tileviz.engine.errors import UserError
from tileviz.engine.io.pictures.memory import strips
from tileviz.engine.io.pictures.picture import Picture, grey_or_colour, with_alpha_apart
from tileviz.engine.io.pictures.turns import UPRIGHT, known_orientation

#: How much of a file tells its format, and how much holds the description of an AVIF's coding.
_SIGNATURE_BYTES = 16
_AVIF_HEADER_BYTES = 16_384
#: A whole file has its format's end mark among its last `_ENDING_BYTES`.
_END_MARKS = {"JPEG": b"\xff\xd9", "PNG": b"IEND"}
_ENDING_BYTES = 16
#: The chunks of a PNG that can state an orientation, and how far from its end they are looked for.
_PNG_METADATA = (b"eXIf", b"XML:com.adobe.xmp", b"Raw profile type exif")
_PNG_TRAILER_BYTES = 131_072


class _StoredTiff(TiffImagePlugin.TiffImageFile):
    """A TIFF as it is stored. Pillow's own class would turn it, and not always to the size that it lists."""

    def _open(self) -> None:
        super()._open()
        self._size = (self.tag_v2[TiffImagePlugin.IMAGEWIDTH], self.tag_v2[TiffImagePlugin.IMAGELENGTH])

    def load_prepare(self) -> None:
        ImageFile.load_prepare(self)  # Pillow's own class would apply the size guard here.

    def load_end(self) -> None:
        pass


_FORMATS: tuple[type[ImageFile], ...] = (
    JpegImageFile,
    PngImageFile,
    _StoredTiff,
    WebPImageFile,
    AvifImageFile,
    BmpImageFile,
    GifImageFile,
    PpmImageFile,
)


def open_picture(file: BinaryIO) -> ImageFile:
    """Read a picture's header. Raises `UnidentifiedImageError` if it is of no format."""
    file.seek(0)
    signature = file.read(_SIGNATURE_BYTES)
    openers: list[Callable[[BinaryIO], ImageFile]] = []
    for format_class in _FORMATS:
        _, accepts = Image.OPEN[str(format_class.format)]
        if accepts and accepts(signature) is True:
            openers.append(format_class)
    if pillow_heif.is_supported(signature):
        openers.append(pillow_heif.HeifImageFile)

    for opener in openers:
        file.seek(0)
        try:
            return opener(file)
        except (SyntaxError, IndexError, TypeError, struct.error):  # Pillow's "not of this format".
            continue
        except Image.DecompressionBombError:  # The classes for WebP and GIF apply the size guard themselves.
            limit = 2 * (Image.MAX_IMAGE_PIXELS or 0)
            raise UserError(
                f"it is past the limit of {limit:,} pixels for its format; save it as PNG or TIFF, or smaller"
            ) from None
    raise UnidentifiedImageError


def _ending(file: BinaryIO, count: int) -> bytes:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - count, 0))
    return file.read()


def looks_cut_short(image: ImageFile, file: BinaryIO) -> bool:
    mark = _END_MARKS.get(str(image.format))
    return mark is not None and mark not in _ending(file, _ENDING_BYTES)


def has_late_metadata(image: ImageFile, file: BinaryIO) -> bool:
    """Return whether an orientation may follow the pixels, where Pillow finds it only by decoding them."""
    if image.format != "PNG":
        return False
    _, _, trailer = _ending(file, _PNG_TRAILER_BYTES).rpartition(b"IDAT")
    return any(name in trailer for name in _PNG_METADATA)


def orientation(image: ImageFile) -> int:
    """Return the orientation from EXIF or XMP, as far as the file has been read. Damaged ones are ignored."""
    if image.format == "HEIF":  # Its decoder turns the pixels.
        return UPRIGHT
    try:
        exif = Image.Image.getexif(image)  # A PNG's own method would decode the pixels.
        return known_orientation(exif.get(ExifTags.Base.Orientation))
    except Exception:
        return UPRIGHT


def is_deep(image: ImageFile, file: BinaryIO) -> bool:
    """Return whether a picture that is not yet decoded has more than 8 bits a channel."""
    if image.mode.startswith(("I", "F")):
        return True
    if image.format == "HEIF":
        return image.info.get("bit_depth", 8) > 8
    if image.format == "AVIF":
        return _is_deep_avif(file)
    if image.format == "PNG":
        return any(";16" in str(tile.args) for tile in image.tile)
    if image.format == "PPM" and image.mode == "RGB":
        # Pillow's decoders take the file's largest value last, unless that is 255.
        return any(tile.codec_name != "raw" and tile.args[-1] > 255 for tile in image.tile)  # type: ignore[index, operator]
    return False


def _is_deep_avif(file: BinaryIO) -> bool:
    """Read the high_bitdepth flag, which is the second bit of the third byte of the av1C box."""
    file.seek(0)
    _, _, coding = file.read(_AVIF_HEADER_BYTES).partition(b"av1C")
    return len(coding) > 2 and bool(coding[2] & 0x40)


def deep_channels(image: ImageFile) -> tuple[str, ...]:
    """Return the names of the channels that `deep_picture` will give."""
    is_grey = image.mode.startswith(("I", "F", "L")) or any("LA;" in str(tile.args) for tile in image.tile)
    return grey_or_colour(1 if is_grey else 3)


def deep_picture(image: ImageFile, file: BinaryIO, channels: tuple[str, ...]) -> Picture:
    """Decode a picture of more than 8 bits, as it is stored. Some decoders give grey as three colours."""
    picture = _decoded_deep(image, file)
    return picture._replace(pixels=picture.pixels[..., : len(channels)], channels=channels)


def _decoded_deep(image: ImageFile, file: BinaryIO) -> Picture:
    """Pillow keeps only the top byte of deep colour, which is black for a 10-bit camera."""
    if image.mode.startswith(("I", "F")):
        return with_alpha_apart(np.asarray(image))
    file.seek(0)
    if image.format == "HEIF":
        return with_alpha_apart(np.array(pillow_heif.open_heif(file, convert_hdr_to_8bit=False)))
    if image.format == "AVIF":
        import imagecodecs  # Slow to import.

        return with_alpha_apart(imagecodecs.avif_decode(file.read(), index=0))

    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("its pixels are damaged")
    bgr = with_alpha_apart(pixels)
    return bgr._replace(pixels=bgr.pixels[..., ::-1])


def plain_rgb(image: ImageFile) -> np.ndarray:
    """Decode a picture of at most 8 bits to uint8 RGB over white, as it is stored."""
    image.load()
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for rows in strips(image.height, image.width):
        # At its own scale, this is `crop` without the size guard.
        box = (0, rows.start, image.width, rows.stop)
        strip = image.resize((image.width, rows.stop - rows.start), Image.Resampling.NEAREST, box)
        if strip.has_transparency_data:
            strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
        if strip.mode != "RGB":
            strip = strip.convert("RGB")
        rgb[rows] = np.asarray(strip)
    return rgb
