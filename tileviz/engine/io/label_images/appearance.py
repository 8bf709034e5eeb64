"""What one label image's areas look like: whether its greys are only edges, and its values single objects."""

import numpy as np

from tileviz.engine.io.label_images.pixels import WHITE, Raster

#: A mask has nearly all of its pixels within `_NEAR` of black or white, or most of them exactly there.
_NEARLY_ALL = 0.9
_MOST = 0.7
_NEAR = 24
#: Of the pixels of a soft edge, less than this share are equal to both the next one and the one below.
_SOLID_SHARE = 0.2


def is_nearly_black_and_white(raster: Raster) -> bool:
    darkest, brightest = raster.channel_range()
    white = raster.white
    near = _NEAR * (white // WHITE)
    return bool(((brightest <= near) | (darkest >= white - near)).mean() >= _NEARLY_ALL)


def is_mostly_black_and_white(raster: Raster) -> bool:
    darkest, brightest = raster.channel_range()
    return bool(((brightest == 0) | (darkest == raster.white)).mean() >= _MOST)


def has_thin_greys(raster: Raster) -> bool:
    """Say whether the pixels between black and white form no areas, as the values of classes would."""
    _, levels = raster.channel_range()
    between = (levels != 0) & (levels != raster.white)
    inner = levels[:-1, :-1]
    solid = between[:-1, :-1] & (inner == levels[1:, :-1]) & (inner == levels[:-1, 1:])
    return bool(np.count_nonzero(solid) < _SOLID_SHARE * np.count_nonzero(between))


def count_single_pieces(pixels: np.ndarray, values: np.ndarray) -> int:
    """Count the `values`, which are sorted and are all that `pixels` has, that lie in one piece. 0 is none.

    It goes by each value's Euler number, its pieces less its holes, which takes one pass for all values:
    that is its runs along the rows, less the pairs of its runs that touch.
    """
    starts = np.ones(pixels.shape, bool)
    starts[:, 1:] = pixels[:, 1:] != pixels[:, :-1]
    touches = (pixels[1:] == pixels[:-1]) & (starts[1:] | starts[:-1])

    def tally(found: np.ndarray) -> np.ndarray:
        return np.bincount(np.searchsorted(values, found), minlength=len(values))

    euler_numbers = tally(pixels[starts]) - tally(pixels[1:][touches])
    is_disc_or_ring = (euler_numbers == 1) | (euler_numbers == 0)
    return int(np.count_nonzero(is_disc_or_ring & (values != 0)))
