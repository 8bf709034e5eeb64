"""Generated data on which the simple method fails, so that only the real one passes a test."""

from typing import NamedTuple

import numpy as np

from tests.pictures import save, texture
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.coverage import box_image
from tileviz.engine.dataset.model import Box, Sample
from tileviz.engine.learning.ground_truth import TRUTH_SIZE, GroundTruth

PATCHWORK_CLASSES = ("rows", "columns", "checks")
PATCH = 40
#: Adding this to a grey pixel makes it red, and leaves its brightness as it was.
TINT = np.array([50, -21, -23])

GRID = 16
OBJECT = 6
DIMENSIONS = 24


def write_patchworks(root, count):
    """Return samples that are each a shuffled 3×3 patchwork, with three patches of each texture.

    One patch is tinted, and that is the object, whose class is its texture. So all pictures have the same
    words, and only colour tells where the object is.
    """
    random = np.random.default_rng(0)
    samples = []
    for number in range(count):
        label = PATCHWORK_CLASSES[number % 3]
        textures = random.permutation(3 * PATCHWORK_CLASSES)
        tinted = random.choice(np.flatnonzero(textures == label))
        pixels = np.empty((3 * PATCH, 3 * PATCH, 3), np.uint8)
        for place, name in enumerate(textures):
            top, left = (PATCH * step for step in divmod(place, 3))
            patch = 64 + texture(name, random)[:PATCH, :PATCH, None] // 2
            if place == tinted:
                patch = patch + TINT
                box = Box(label, (left, top, left + PATCH, top + PATCH))
            pixels[top : top + PATCH, left : left + PATCH] = patch
        path = save(root / f"{number}.png", pixels)
        samples.append(Sample(path.name, path, 3 * PATCH, 3 * PATCH, boxes=(box,)))
    return tuple(samples)


def boxed_truth(label, area):
    """Return the truth of a picture with one box, which is given in the unit square."""
    return GroundTruth.of_objects([(label, box_image(area, TRUTH_SIZE))])


class TokenPicture(NamedTuple):
    """A picture that is only a lattice of tokens, as DINOv2 gives, with one square object."""

    codes: Codes
    label: int
    truth: GroundTruth


def token_picture(label, background, foreground, noise, random):
    """Return a picture whose tokens are `foreground` on the object and `background` elsewhere, with noise."""
    top, left = random.integers(0, GRID - OBJECT + 1, 2)
    tokens = np.tile(background, (GRID, GRID, 1))
    tokens[top : top + OBJECT, left : left + OBJECT] = foreground
    tokens += random.normal(0, noise, tokens.shape)
    codes = Codes(np.zeros((0, 2), np.uint16), np.zeros(0, np.uint16), tokens[None].astype(np.float32))
    box = np.array([left, top, left + OBJECT, top + OBJECT]) / GRID
    return TokenPicture(codes, label, boxed_truth(label, box))


def hazy_pictures(count):
    """Return pictures of one class, each under a haze of its own strength that looks like the class.

    An object always stands out from its own background, but one picture's background outscores another's
    object, so no fixed threshold serves them all.
    """
    random = np.random.default_rng(0)
    look = np.eye(DIMENSIONS)[0]
    hazes = random.uniform(0, 1.8, count)
    return [token_picture(0, haze * look, (haze + 1) * look, 0.1, random) for haze in hazes]


def varied_pictures(count):
    """Return pictures of two classes, in which each object and each background also has a look of its own.

    One box of a class cannot tell what the class has in common from what that object happens to have.
    """
    random = np.random.default_rng(0)
    pictures = []
    for number in range(count):
        label = number % 2
        background, quirks = random.normal(0, 0.3, (2, DIMENSIONS))
        foreground = background + np.eye(DIMENSIONS)[label] + quirks
        pictures.append(token_picture(label, background, foreground, 0.3, random))
    return pictures
