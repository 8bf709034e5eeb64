"""The eight ways in which stored pixels can be turned or mirrored for display."""

from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.shapes import Area

#: OpenCV's code for a flip, by whether it swaps (left and right, top and bottom).
_FLIP_CODES = {(True, False): 1, (False, True): 0, (True, True): -1}


class Turn(NamedTuple):
    """What to do to stored pixels, in this order: swap x and y, swap left and right, swap top and bottom."""

    transposed: bool = False
    mirrored: bool = False
    flipped: bool = False

    def size(self, width: int, height: int) -> tuple[int, int]:
        """Return the displayed width and height of pixels that are stored at this size."""
        return (height, width) if self.transposed else (width, height)

    def stored_area(self, displayed: Area) -> Area:
        """Return where an area of the displayed unit square lies in the stored one."""
        x0, y0, x1, y1 = displayed
        if self.mirrored:
            x0, x1 = 1 - x1, 1 - x0
        if self.flipped:
            y0, y1 = 1 - y1, 1 - y0
        return (y0, x0, y1, x1) if self.transposed else (x0, y0, x1, y1)

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """Return the pixels as they are displayed, in a contiguous array."""
        if self.transposed:
            pixels = cv2.transpose(pixels)
        if self.mirrored or self.flipped:
            pixels = cv2.flip(pixels, _FLIP_CODES[self.mirrored, self.flipped])
        return np.ascontiguousarray(pixels)


#: The EXIF orientation of pixels that are stored as they are displayed.
UPRIGHT = 1
EXIF_TURNS = {
    UPRIGHT: Turn(),
    2: Turn(mirrored=True),
    3: Turn(mirrored=True, flipped=True),
    4: Turn(flipped=True),
    5: Turn(transposed=True),
    6: Turn(transposed=True, mirrored=True),
    7: Turn(transposed=True, mirrored=True, flipped=True),
    8: Turn(transposed=True, flipped=True),
}


def known_orientation(stated: object) -> int:
    """Return the EXIF orientation that a file states, or `UPRIGHT` if that is not one of the eight."""
    return int(stated) if isinstance(stated, int) and stated in EXIF_TURNS else UPRIGHT
