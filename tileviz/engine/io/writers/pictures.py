"""Write a picture anew, upright and without loss, with some areas of it black."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image

from tileviz.engine.dataset.levels import COLOURS
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io import images
from tileviz.engine.io.media import read_picture
from tileviz.engine.io.pictures import pillow
from tileviz.engine.io.pictures.picture import Picture
from tileviz.engine.io.pictures.turns import EXIF_TURNS
from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import Progress

TIFF_SUFFIXES = (".tif", ".tiff")
_GDAL_NO_DATA_TAG = 42113


def lossless_suffix(sample: Sample) -> str:
    """Return the ending of a file that holds all of this picture's values. A PNG or a TIFF stays one."""
    own = sample.path.suffix
    if own.lower() in (".png", *TIFF_SUFFIXES):
        return own
    return ".tif" if sample.channels else ".png"


def write_stored(
    source: Path, slice_number: int, areas: Sequence[Area], path: Path, progress: Progress
) -> None:
    """Write a file's picture, or one slice of it, with its own depth and channels, and 0 in the `areas`."""
    try:
        picture = _read(source, slice_number, progress)
    except UserError as error:
        raise UserError(f"Cannot read {source}: {error}.") from error
    pixels = np.array(picture.pixels, picture.pixels.dtype.newbyteorder("="))
    blank(pixels, areas, 0)
    if picture.alpha is not None:
        alpha = np.array(picture.alpha)
        blank(alpha, areas, np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1)
        pixels = np.dstack([pixels, alpha])
    with replacing(path) as stream:
        if path.suffix.lower() in TIFF_SUFFIXES:
            _write_tiff(stream, pixels, picture)
        else:
            _write_png(stream, pixels)


def write_shown(sample: Sample, areas: Sequence[Area], path: Path, progress: Progress) -> None:
    """Write a PNG of a picture as it is shown, in 8-bit colour, with black in the `areas`."""
    try:
        pixels = np.array(read_picture(sample, 0, images.MAX_PIXELS, progress, tuple(areas)))
    except UserError as error:
        raise UserError(f"Cannot read {sample.path}: {error}.") from error
    blank(pixels, areas, 0)
    with replacing(path) as stream:
        _write_png(stream, pixels)


def blank(pixels: np.ndarray, areas: Sequence[Area], value: float) -> None:
    """Set every pixel that one of the areas touches. They are given as shares of the frame."""
    height, width = pixels.shape[:2]
    for x0, y0, x1, y1 in areas:
        pixels[_touched(y0, y1, height), _touched(x0, x1, width)] = value


def _touched(start: float, end: float, length: int) -> slice:
    return slice(math.floor(round(start * length, 6)), math.ceil(round(end * length, 6)))


def _read(source: Path, slice_number: int, progress: Progress) -> Picture:
    """Return a picture upright. Unlike one that is read to be shown, it stays grey or transparent."""
    with images.opened(source) as file:
        if not images.scientific_tiff(file):
            image = images.open_with_pillow(file)
            if not pillow.is_deep(image, file):
                colours = "L" if image.mode in ("1", "L", "LA") else "RGB"
                has_alpha = image.has_transparency_data
                pixels = np.atleast_3d(np.asarray(image.convert(f"{colours}A" if has_alpha else colours)))
                alpha = pixels[..., -1] if has_alpha else None
                file.seek(0)
                tiff = images.open_tiff(file)
                pixel_size = tiff.pixel_size if tiff else None
                plain = Picture(pixels[..., : len(colours)], alpha=alpha, pixel_size=pixel_size)
                return plain.turned(EXIF_TURNS[pillow.orientation(image)])
    return images.read_stored_image(source, slice_number, progress)


def _write_png(stream: BinaryIO, pixels: np.ndarray) -> None:
    bands = pixels.shape[-1]
    if pixels.dtype == np.uint8:
        Image.fromarray(pixels[..., 0] if bands == 1 else pixels).save(stream, "PNG", compress_level=3)
        return
    # Pillow writes no deep colour. OpenCV wants blue first, and has alpha only beside colour.
    order = {1: [0], 2: [0, 0, 0, 1], 3: [2, 1, 0], 4: [2, 1, 0, 3]}[bands]
    _, encoded = cv2.imencode(".png", pixels[..., order].astype(np.uint16))
    stream.write(encoded.tobytes())


def _write_tiff(stream: BinaryIO, pixels: np.ndarray, picture: Picture) -> None:
    """Write an OME-TIFF, which states the channels' names and the size of a pixel."""
    import tifffile  # It is slow to import.

    is_colour = picture.pixels.shape[-1] == len(COLOURS) and picture.channels in ((), COLOURS)
    metadata: dict[str, object] = {}
    if is_colour or picture.alpha is not None:
        metadata["axes"] = "YXS"
    else:
        pixels = np.moveaxis(pixels, -1, 0)
        metadata["axes"] = "CYX"
        if len(picture.channels) > 1:
            metadata["Channel"] = {"Name": list(picture.channels)}
    if picture.pixel_size:
        metadata |= {"PhysicalSizeX": picture.pixel_size, "PhysicalSizeY": picture.pixel_size}
    extras: list[str] = []
    if picture.alpha is not None:
        extras = ["unspecified"] * (0 if is_colour else picture.pixels.shape[-1] - 1) + ["unassalpha"]
    no_data = [] if picture.no_data is None else [(_GDAL_NO_DATA_TAG, "s", 0, str(picture.no_data), False)]
    tifffile.imwrite(
        stream,
        pixels,
        photometric="rgb" if is_colour else "minisblack",
        planarconfig="contig" if metadata["axes"] == "YXS" else None,
        extrasamples=extras or None,
        compression="zlib",
        extratags=no_data,
        metadata=metadata,
        ome=True,
    )
