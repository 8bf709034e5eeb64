"""The eight ways in which stored pixels can be turned or mirrored for display."""

from typing import NamedTuple

import cv2
import numpy as np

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

    def view(self, pixels: np.ndarray) -> np.ndarray:
        """Return pixels of any type as they are displayed, without copying them."""
        if self.transposed:
            pixels = pixels.swapaxes(0, 1)
        return pixels[:: -1 if self.flipped else 1, :: -1 if self.mirrored else 1]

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
