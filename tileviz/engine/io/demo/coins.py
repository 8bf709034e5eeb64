"""The sample `coins`: a real photograph of 24 coins, which is installed with scikit-image.

It is from the Brooklyn Museum's archives, and has no known copyright restrictions.
"""

from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import Progress

CREDIT = "Coins from Pompeii: Brooklyn Museum, no known copyright restrictions"
_FILE = "coins.png"
FILES = (_FILE,)
#: These rows have the shape of the other samples' covers.
_COVER_ROWS = slice(22, 278)


def _photograph() -> bytes:
    """Read the installed file itself, since `skimage.data` downloads whatever it finds missing."""
    return files("skimage").joinpath("data", _FILE).read_bytes()


def write(root: Path, progress: Progress) -> None:
    with replacing(root / _FILE) as stream:
        stream.write(_photograph())


def cover() -> np.ndarray:
    return np.array(Image.open(BytesIO(_photograph())).convert("RGB"))[_COVER_ROWS]
