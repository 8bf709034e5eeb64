"""The sample `coins`: a real photograph of 24 coins, which is installed with scikit-image.

It is from the Brooklyn Museum's archives, and has no known copyright restrictions.
"""

from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import Progress

CREDIT = "Coins from Pompeii: Brooklyn Museum, no known copyright restrictions"
_FILE = "coins.png"
FILES = (_FILE,)
#: The scan has a rim a few pixels wide, which is no part of the scene.
_INSIDE_THE_RIM = np.s_[3:-2, 2:-3]
#: In pixels. The smallest coin has five times as many.
LEAST_SIZE = 200
#: These rows have the shape of the other samples' covers.
_COVER_ROWS = slice(8, 261)


def _photograph() -> np.ndarray:
    """Read the installed file itself, since `skimage.data` downloads whatever it finds missing."""
    with files("skimage").joinpath("data", _FILE).open("rb") as stream:
        return np.array(Image.open(stream))[_INSIDE_THE_RIM]


def write(root: Path, progress: Progress) -> None:
    with replacing(root / _FILE) as stream:
        Image.fromarray(_photograph()).save(stream, "PNG")


def cover() -> np.ndarray:
    return np.dstack([_photograph()[_COVER_ROWS]] * 3)
