"""What OME and ImageJ say of a TIFF's pixels: the names of the channels, and the size of a pixel."""

import math
from contextlib import suppress
from xml.etree import ElementTree

import tifffile

#: Micrometres in each unit. Inches are left out, since they are a printer's and not a microscope's.
_MICROMETRES = {
    **dict.fromkeys(("µm", "μm", "um", "\\u00b5m", "micron", "microns", "micrometer", "micrometre"), 1.0),
    **{"pm": 1e-6, "å": 1e-4, "nm": 1e-3, "mm": 1e3, "cm": 1e4},
    **dict.fromkeys(("m", "meter", "metre"), 1e6),
}
#: A pixel is square if its sides differ by less than this share.
_SQUARE = 0.02
_OME_PIXELS = "{*}Image/{*}Pixels"


def channel_names(tiff: tifffile.TiffFile, count: int) -> list[str]:
    """Return the names of the first `count` channels, or none if the file does not name them all."""
    names = (tiff.imagej_metadata or {}).get("Labels", [])
    if tiff.is_ome:
        with suppress(ElementTree.ParseError):
            ome = ElementTree.fromstring(tiff.pages.first.description)
            names = [channel.get("Name", "") for channel in ome.iterfind(_OME_PIXELS + "/{*}Channel")]
    names = [name.strip().partition("\n")[0] for name in names[:count]]
    return names if len(names) == count > 1 and all(names) else []


def pixel_size(tiff: tifffile.TiffFile) -> float | None:
    """Return the side of a pixel in micrometres, if the file says.

    An oblong pixel has none, since one number would give false lengths.
    """
    with suppress(ElementTree.ParseError, KeyError, TypeError, ValueError, ZeroDivisionError):
        width, height = _ome_sides(tiff) if tiff.is_ome else _imagej_sides(tiff)
        if 0 < width < math.inf and math.isclose(width, height, rel_tol=_SQUARE):
            return width if width == height else math.sqrt(width * height)
    return None


def _ome_sides(tiff: tifffile.TiffFile) -> list[float]:
    pixels = ElementTree.fromstring(tiff.pages.first.description).find(_OME_PIXELS)
    stated = {} if pixels is None else pixels.attrib
    names = ["PhysicalSizeX", "PhysicalSizeY" if "PhysicalSizeY" in stated else "PhysicalSizeX"]
    return [float(stated[name]) * _MICROMETRES[stated.get(f"{name}Unit", "µm").lower()] for name in names]


def _imagej_sides(tiff: tifffile.TiffFile) -> list[float]:
    unit = _MICROMETRES[str((tiff.imagej_metadata or {})["unit"]).lower()]
    resolutions = [tiff.pages.first.tags.valueof(name) for name in ("XResolution", "YResolution")]
    return [unit * units / pixels for pixels, units in resolutions]
