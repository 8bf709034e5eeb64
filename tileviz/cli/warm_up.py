"""Compile the first ranking's loops in another process, while the window opens for the first time.

Compiling keeps to one core and holds up every worker. numba keeps the results on disk, where the window's
own process then finds them.
"""

import subprocess
import sys

from tileviz.engine.folders import cache_root


def start_warming_up() -> None:
    """Start that process, unless pictures have been described before. A bundle has no Python to run it."""
    if not (getattr(sys, "frozen", False) or (cache_root() / "vocabularies").exists()):
        quiet = subprocess.DEVNULL
        subprocess.Popen([sys.executable, "-P", "-m", __name__], stdin=quiet, stdout=quiet, stderr=quiet)


def run_each_loop() -> None:
    """Run each loop on a tiny input, in the order in which a ranking needs them."""
    import numpy as np

    from tileviz.engine.features.sift import dense_sift
    from tileviz.engine.features.vocabulary import cluster
    from tileviz.engine.tiling.divergence import add_divergences
    from tileviz.engine.tiling.families import parse_mask
    from tileviz.engine.tiling.listing import list_tilings

    _, descriptors = dense_sift(np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8))
    list_tilings(parse_mask("rectangle:2x2"))
    cluster(descriptors, words=2)
    add_divergences(descriptors + 1, descriptors + 1, np.zeros(len(descriptors)))


if __name__ == "__main__":
    run_each_loop()
