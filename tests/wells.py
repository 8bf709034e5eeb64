"""Fields of a fluorescence microscope, in 16 bits."""

import cv2
import numpy as np
import tifffile


def write_well(path, seed=0, nuclei=6, gain=1.0, channels=1):
    """Write a field with bright discs, and return where they are."""
    random = np.random.default_rng(seed)
    mask = np.zeros((96, 128), np.uint8)
    for centre in random.integers(14, (114, 82), (nuclei, 2)):
        cv2.circle(mask, centre.tolist(), 11, 1, -1)
    values = gain * (random.normal(200, 12, (channels, *mask.shape)) + 2000.0 * mask)
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, values.astype(np.uint16).squeeze(), imagej=True)
    return mask


def write_wells(folder, count=4, **options):
    (folder / "masks").mkdir(parents=True)
    for seed in range(count):
        mask = write_well(folder / f"images/{seed}.tif", seed, **options)
        cv2.imwrite(str(folder / f"masks/{seed}.png"), 255 * mask)
    return folder
