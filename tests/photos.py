"""Generated pictures that are as varied as photographs, and the edits that make copies and marks of them."""

import cv2
import numpy as np

from tests.pictures import save


def photo(seed, side=128, grain=None):
    """Clouds at several scales. `grain` "rows" or "columns" draws them out one way, which makes a class."""
    random = np.random.default_rng(seed)
    levels = np.zeros((side, side))
    for cells in (3, 6, 12, 24, 48):
        shape = {None: (cells, cells), "rows": (cells, cells // 2 + 1), "columns": (cells // 2 + 1, cells)}[
            grain
        ]
        noise = cv2.resize(random.normal(size=shape), (side, side), interpolation=cv2.INTER_CUBIC)
        levels += noise / cells**0.5
    grey = 128 + 40 * levels / levels.std()
    return (grey[:, :, None] * random.uniform(0.8, 1.1, 3)).clip(0, 255).astype(np.uint8)


def write_photos(root, count=20, grains=(None, None), edit=None):
    """The classes "lake" and "wood". `edit(pixels, name, number)` may return other pixels for a picture."""
    for place, (name, grain) in enumerate(zip(("lake", "wood"), grains, strict=True)):
        for number in range(count):
            pixels = photo([place, number], grain=grain)
            edited = edit(pixels, name, number) if edit else None
            save(root / name / f"{number:02}.png", pixels if edited is None else edited)
    return root


def write_bursts(root, scenes=16):
    """Three shots of each scene, each a pixel or two along. The classes "a" and "b" mean nothing."""
    for scene in range(scenes):
        pixels = photo([7, scene], side=132)
        for shot in range(3):
            save(
                root / "ab"[scene % 2] / f"{scene:02}-{shot}.png",
                pixels[shot : shot + 128, shot : shot + 128],
            )
    return root


def credited(pixels, at=(66, 118)):
    """With a line of white text, by default at the bottom right."""
    return cv2.putText(pixels.copy(), "(c) Marsh", at, cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 255), 1)


def write_marked(root):
    """Two classes that differ only by a credit on the first 14 of 20 lake pictures."""
    return write_photos(
        root, edit=lambda pixels, name, n: credited(pixels) if name == "lake" and n < 14 else None
    )
