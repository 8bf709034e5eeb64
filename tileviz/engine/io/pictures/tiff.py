"""Scientific TIFF, through tifffile: deep, floating-point or many-banded, in one page or a page a channel."""

import math
from contextlib import suppress
from typing import Any, BinaryIO
from xml.etree import ElementTree

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from tileviz.engine.dataset.shapes import Area
from tileviz.engine.io.pictures.stretch import Deep, composite, stretch
from tileviz.engine.io.pictures.turns import known_orientation

#: The most that the bands of one picture may take, unpacked.
MAX_BYTES = 4_000_000_000

_GREYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_READ_HERE = (*_GREYS, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED)
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
#: An array that was saved with its bands last has at most this many. More would be a picture's width.
_MOST_TRAILING_BANDS = 16


class ScientificTiff:
    """The first picture of a TIFF, with all of its channels. Of a stack or a series, it is the first."""

    def __init__(self, file: BinaryIO) -> None:
        # An OME-TIFF may name other files, which are pictures of their own.
        self._tiff = tifffile.TiffFile(file, _multifile=False)
        self._first = self._tiff.pages.first
        self._pages: list[Any] = [self._first]
        self._bands_last = False
        self.size = (self._first.imagewidth, self._first.imagelength)
        self.orientation = known_orientation(self._first.tags.valueof("Orientation"))
        if self._first.description or self._first.is_lsm:
            with suppress(Exception):  # Without a sound description, the first page is still a picture.
                self._find_channels()

    def _find_channels(self) -> None:
        series = self._tiff.series[0]
        page_dimensions = len(self._first.shape)
        stack_shape = series.shape[:-page_dimensions]
        stack_axes = series.axes[:-page_dimensions]
        if "C" in stack_axes and self._first.photometric in _GREYS:
            axis = stack_axes.index("C")
            stride = math.prod(stack_shape[axis + 1 :])
            pages = [series[channel * stride] for channel in range(stack_shape[axis])]
            self._pages = [page for page in pages if page is not None] or self._pages
        elif series.kind == "shaped" and series.axes == "QYX":
            # NumPy users save (height, width, bands) as it is, which makes a narrow page of each row.
            height, width, bands = series.shape
            if bands <= _MOST_TRAILING_BANDS < min(height, width):
                self._bands_last = True
                self.size = (width, height)

    @property
    def is_ordinary(self) -> bool:
        """Whether it is a photograph or a scan of at most 8 bits, which Pillow knows more kinds of."""
        page = self._first
        if page.photometric not in _READ_HERE:
            return True
        if self._bands_last or len(self._pages) > 1 or page.dtype not in (np.uint8, np.bool_):
            return False
        if page.photometric in _GREYS:
            return page.samplesperpixel == 1
        extras = page.extrasamples
        return len(extras) <= 1 and all(extra in _ALPHAS for extra in extras)

    @property
    def unpacked_bytes(self) -> int:
        if self._bands_last:
            return self._tiff.series[0].nbytes
        return self._first.nbytes * len(self._pages)

    def check(self) -> None:
        """Raise `ValueError` if the tags already show that the pixels cannot be read."""
        if self.unpacked_bytes > MAX_BYTES:
            raise ValueError(f"its bands take {self.unpacked_bytes:,} bytes, past the limit of {MAX_BYTES:,}")
        for page in self._pages:
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
            if max(ends, default=0) > self._tiff.filehandle.size:
                raise ValueError("the file is cut short")

    def rgb(self, ignored: tuple[Area, ...] = ()) -> np.ndarray:
        """Decode the picture to uint8 RGB, as it is stored."""
        if len(self._pages) > 1:
            return composite([self._deep(_decoded(page)).band(0) for page in self._pages], ignored)
        values = self._tiff.series[0].asarray() if self._bands_last else _decoded(self._first)
        picture = self._deep(values)
        bands = picture.values.shape[-1]
        if bands in (1, 3):  # Many programs write colour as three grey bands.
            return stretch(picture, ignored)
        return composite([picture.band(band) for band in range(bands)], ignored)

    def stored(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Decode the bands as (height, width, bands), and the alpha if any, with their values unchanged."""
        if len(self._pages) > 1:
            return np.stack([_decoded(page)[..., 0] for page in self._pages], axis=-1), None
        return self._with_alpha_apart(
            self._tiff.series[0].asarray() if self._bands_last else _decoded(self._first)
        )

    @property
    def is_rgb(self) -> bool:
        return self._first.photometric == PHOTOMETRIC.RGB

    def channel_names(self) -> list[str]:
        """Return the names that ImageJ or OME gives the channels, or none if it does not name them all."""
        names = (self._tiff.imagej_metadata or {}).get("Labels", [])
        if self._tiff.is_ome:
            channels = ElementTree.fromstring(self._first.description).iterfind(
                "{*}Image/{*}Pixels/{*}Channel"
            )
            names = [channel.get("Name", "") for channel in channels]
        names = [name.strip().partition("\n")[0] for name in names[: len(self._pages)]]
        return names if len(names) == len(self._pages) > 1 and all(names) else []

    def _with_alpha_apart(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        extras = self._first.extrasamples
        for band, extra in enumerate(extras, values.shape[-1] - len(extras)):
            if extra in _ALPHAS:
                return values[..., :band], values[..., band]
        return values, None

    def _deep(self, values: np.ndarray) -> Deep:
        """Tell what a page's bands mean: brightness, alpha, or something that is not shown."""
        page = self._first
        if values.dtype.kind == "c":
            values = np.abs(values)
        no_data = None
        with suppress(ValueError):
            no_data = float(page.tags.valueof("GDAL_NODATA", "").replace(",", "."))

        values, alpha = self._with_alpha_apart(values)
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            return Deep(page.colormap.T[values[..., 0]], alpha)
        if page.photometric == PHOTOMETRIC.SEPARATED:
            return Deep(_light_of_inks(values), alpha)
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            return _inverted(Deep(values, alpha, no_data))
        if page.photometric == PHOTOMETRIC.RGB:
            values = values[..., :3]
        return Deep(values, alpha, no_data)


def _decoded(page: Any) -> np.ndarray:
    """Return a page as (height, width, bands), whether its bands are stored together or in planes."""
    volume = page.asarray(squeeze=False, maxworkers=1)  # (planes, depth, height, width, samples)
    planes = volume[:, 0]
    if len(planes) == 1:
        return planes[0]
    return np.moveaxis(planes[..., 0], 0, -1)


def _inverted(picture: Deep) -> Deep:
    if picture.values.dtype == np.uint8:
        return picture._replace(values=~picture.values, no_data=None)
    return Deep(-picture.floats(), picture.alpha)


def _light_of_inks(cmyk: np.ndarray) -> np.ndarray:
    """Return the share of red, green and blue light that the inks let through."""
    full = 1 if cmyk.dtype.kind == "f" else np.iinfo(cmyk.dtype).max
    passed = 1 - cmyk.astype(np.float32) / full
    return passed[..., :3] * passed[..., 3:4]
