"""How much longer does ranking a 4×4 mask take than a 2×2, with its chance level and accuracy estimates?

The times are processor seconds on all of scene15, whose words are in the cache.
"""

from common import data, header, row  # isort: skip

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import with_tiling_options
from tileviz.engine.analysis.tilings import cached
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.io.datasets.opening import open_dataset


def seconds(inputs: Inputs, mask: str) -> float:
    start = time.process_time()
    find_tilings(with_tiling_options(inputs, masks=[mask]))
    return time.process_time() - start


if __name__ == "__main__":
    inputs = Inputs(open_dataset(data("scene15")))
    header("Ranking", "2×2", "4×4", "Difference")
    with tempfile.TemporaryDirectory() as folder, patch.object(cached, "cache_root", lambda: Path(folder)):
        seconds(inputs, "rectangle:1x2")  # This finds the words, the copies and the softness.
        for title in ("First time", "Again"):
            small, large = (seconds(inputs, mask) for mask in ("rectangle:2x2", "rectangle:4x4"))
            row(title, f"{small:.2f}", f"{large:.2f}", f"{large - small:.2f}")
