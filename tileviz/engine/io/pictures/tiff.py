"""Scientific TIFF, through tifffile: deep, floating-point or many-banded, in one page or a page a channel."""

import math
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG

from tileviz.engine.dataset.levels import COLOURS
from tileviz.engine.io.pictures import tiff_metadata
from tileviz.engine.io.pictures.picture import Picture, grey_or_colour, numbered_channels
from tileviz.engine.io.pictures.stretch import opaque
from tileviz.engine.io.pictures.turns import known_orientation

#: The most that the bands of one picture may take, unpacked.
MAX_BYTES = 4_000_000_000

_GREYS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_READ_HERE = (*_GREYS, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED)
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
#: An array that was saved with its bands last has at most this many. More would be a picture's width.
_MOST_TRAILING_BANDS = 16
#: An axis that an array's file does not name holds channels if it is at most this long, and else slices.
_MOST_UNNAMED_CHANNELS = 5
#: A true alpha channel is opaque in at least this share of the picture.
_LEAST_OPAQUE = 0.02


class ScientificTiff:
    """A TIFF's `slices`, in depth, time or stage position, each with all of its channels.

    They are those of its first series, and of any others like it. Previews and labels are of other sizes.
    """

    def __init__(self, file: BinaryIO) -> None:
        # An OME-TIFF may name other files, which are pictures of their own.
        self._tiff = tifffile.TiffFile(file, _multifile=False)
        self._first = self._tiff.pages.first
        self._series: list[Any] = []
        #: The place in those series, end to end, of the page for each slice and channel.
        self._places: np.ndarray = np.zeros((1, 1), int)
        self._bands_last = False
        self.size = (self._first.imagewidth, self._first.imagelength)
        self.orientation = known_orientation(self._first.tags.valueof("Orientation"))
        self.pixel_size = tiff_metadata.pixel_size(self._tiff)
        with suppress(Exception):  # Without a sound description, the first page is still a picture.
            self._find_pages()

    def _find_pages(self) -> None:
        series = self._tiff.series[0]
        if series.kind == "shaped" and series.axes == "QYX":
            # NumPy users save (height, width, bands) as it is, which makes a narrow page of each row.
            height, width, bands = series.shape
            if bands <= _MOST_TRAILING_BANDS < min(height, width):
                self._bands_last = True
                self.size = (width, height)
                return
        if series.keyframe.shape != self._first.shape:
            return
        page_dimensions = len(self._first.shape)
        shape = series.shape[:-page_dimensions]
        self._series = [other for other in self._tiff.series if _form(other) == _form(series)]
        places = np.arange(len(self._series) * math.prod(shape)).reshape(-1, *shape)
        axis = self._channel_axis(series.axes[:-page_dimensions], shape)
        if axis is None:
            places = places.reshape(-1, 1)
        else:
            places = np.moveaxis(places, axis + 1, -1).reshape(-1, shape[axis])
        if series.kind == "ome":  # The pages that other files hold are not this one's.
            held = np.array([page is not None for each in self._series for page in each])[places]
            places = places[held.any(axis=1)][:, held.any(axis=0)]
        if places.size:
            self._places = places

    def _channel_axis(self, axes: str, shape: tuple[int, ...]) -> int | None:
        if self._first.photometric not in _GREYS:
            return None
        if "C" in axes:
            return axes.index("C")
        unnamed = [axis for axis, name in enumerate(axes) if name == "Q" and shape[axis] > 1]
        shortest = min(reversed(unnamed), key=shape.__getitem__, default=None)
        if shortest is None or self._first.samplesperpixel > 1:
            return None
        return shortest if shape[shortest] <= _MOST_UNNAMED_CHANNELS else None

    @property
    def slices(self) -> int:
        return len(self._places)

    @property
    def _channel_pages(self) -> int:
        return self._places.shape[1]

    def _pages(self, slice_number: int) -> list[Any]:
        if self._places.size == 1:
            return [self._first]
        places = (divmod(int(place), len(self._series[0])) for place in self._places[slice_number])
        return [self._series[series][page] for series, page in places]

    @property
    def is_ordinary(self) -> bool:
        """Whether it is one photograph or scan of at most 8 bits, which Pillow knows more kinds of."""
        if self.slices > 1 or self._first.compression == COMPRESSION.WEBP:
            return False
        return self._first.photometric not in _READ_HERE or not self.channels

    @cached_property
    def channels(self) -> tuple[str, ...]:
        """The names of the channels. Grey or colour of at most 8 bits has none."""
        page = self._first
        is_shallow = page.dtype in (np.uint8, np.bool_)
        if self._channel_pages > 1:
            return tuple(self.channel_names()) or numbered_channels(self._channel_pages)
        if page.photometric in (PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED):
            return () if is_shallow else COLOURS
        bands = self._tiff.series[0].shape[-1] if self._bands_last else page.samplesperpixel
        bands = bands if self._alpha_band is None else self._alpha_band
        # Many programs write colour as three grey bands.
        return () if is_shallow and bands in (1, 3) else grey_or_colour(bands)

    @cached_property
    def _alpha_band(self) -> int | None:
        """The band that holds transparency, if any.

        tifffile marks the last of any four bands of an array as alpha, so there the mark proves nothing.
        """
        page = self._first
        extras = enumerate(page.extrasamples, page.samplesperpixel - len(page.extrasamples))
        band = next((band for band, extra in extras if extra in _ALPHAS), None)
        if band != len(COLOURS) or not page.is_shaped:
            return band
        if page.planarconfig == PLANARCONFIG.SEPARATE:
            return None
        if page.dtype == np.uint8 or page.nbytes > MAX_BYTES:
            return band
        values = _decoded(page)[..., band]
        return band if np.mean(values == opaque(values)) >= _LEAST_OPAQUE else None

    @property
    def unpacked_bytes(self) -> int:
        """The bytes of one slice."""
        if self._bands_last:
            return self._tiff.series[0].nbytes
        return self._first.nbytes * self._channel_pages

    def check(self) -> None:
        """Raise `ValueError` if the tags already show that the pixels cannot be read."""
        if self.unpacked_bytes > MAX_BYTES:
            raise ValueError(f"its bands take {self.unpacked_bytes:,} bytes, past the limit of {MAX_BYTES:,}")
        for page in self._pages(0):
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
            if max(ends, default=0) > self._tiff.filehandle.size:
                raise ValueError("the file is cut short")

    def picture(self, slice_number: int = 0) -> Picture:
        """Decode a slice, with its bands as brightness. It is not yet turned upright."""
        page = self._first
        values, alpha = self.stored(slice_number)
        if values.dtype.kind == "c":
            values = np.abs(values)
        no_data = None
        with suppress(ValueError):
            no_data = float(page.tags.valueof("GDAL_NODATA", "").replace(",", "."))

        picture = Picture(values, self.channels, alpha, no_data, self.pixel_size)
        if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
            colours = page.colormap if self.channels else (page.colormap >> 8).astype(np.uint8)
            return picture._replace(pixels=colours.T[values[..., 0].astype(int)], no_data=None)
        if page.photometric == PHOTOMETRIC.SEPARATED:
            light = _light_of_inks(values)
            pixels = light if self.channels else np.rint(255 * light).astype(np.uint8)
            return picture._replace(pixels=pixels, no_data=None)
        if values.dtype == np.bool_:
            picture = picture._replace(pixels=values * np.uint8(255))
        return _inverted(picture) if page.photometric == PHOTOMETRIC.MINISWHITE else picture

    def stored(self, slice_number: int = 0) -> tuple[np.ndarray, np.ndarray | None]:
        """Decode a slice's bands as (height, width, bands), and the alpha if any, with values unchanged."""
        if not 0 <= slice_number < self.slices:
            raise ValueError(f"it has no slice {slice_number + 1:,}")
        pages = self._pages(slice_number)
        if len(pages) > 1:
            return np.moveaxis(np.stack([_decoded(page)[..., 0] for page in pages]), 0, -1), None
        values = self._tiff.series[0].asarray() if self._bands_last else _decoded(pages[0])
        band = self._alpha_band
        return (values, None) if band is None else (values[..., :band], values[..., band])

    @property
    def is_rgb(self) -> bool:
        return self._first.photometric == PHOTOMETRIC.RGB

    @property
    def planes(self) -> int:
        """The number of a slice's bands that are stored apart, each as a picture of its own."""
        in_planes = self._first.planarconfig == PLANARCONFIG.SEPARATE
        return self._first.samplesperpixel if in_planes else self._channel_pages

    def channel_names(self) -> list[str]:
        """Return the names that ImageJ or OME gives the channels, or none if it does not name them all."""
        return tiff_metadata.channel_names(self._tiff, self._channel_pages)


def _form(series: Any) -> tuple[object, ...]:
    return series.shape, series.axes, series.dtype


def _decoded(page: Any) -> np.ndarray:
    """Return a page as (height, width, bands), whether its bands are stored together or in planes."""
    volume = page.asarray(squeeze=False, maxworkers=1)  # (planes, depth, height, width, samples)
    planes = volume[:, 0]
    if len(planes) == 1:
        return planes[0]
    return np.moveaxis(planes[..., 0], 0, -1)


def _inverted(picture: Picture) -> Picture:
    if picture.pixels.dtype == np.uint8:
        return picture._replace(pixels=~picture.pixels, no_data=None)
    return picture._replace(pixels=-picture.floats(), no_data=None)


def _light_of_inks(cmyk: np.ndarray) -> np.ndarray:
    """Return the share of red, green and blue light that the inks let through."""
    full = 1 if cmyk.dtype.kind == "f" else np.iinfo(cmyk.dtype).max
    passed = 1 - cmyk.astype(np.float32) / full
    return passed[..., :3] * passed[..., 3:4]
