import numpy as np
import pytest
from pycocotools import mask as coco
from scipy import ndimage

from tileviz.engine.measuring.objects import number_pieces
from tileviz.engine.measuring.pieces import Blocks, enclosed_area


def speckled(seed):
    """Noise has holes, islands in holes and pieces that touch at corners. It is enlarged unevenly."""
    random = np.random.default_rng(seed)
    rows, columns = random.integers(1, 25, 2)
    small = random.choice(3, (rows, columns), p=random.dirichlet([2, 4, 1])).astype(np.uint8)
    return small.repeat(random.integers(1, 4, rows), 0).repeat(random.integers(1, 4, columns), 1)


@pytest.mark.parametrize("seed", range(40))
def test_pieces_are_scipys_and_their_outlines_fill_exactly_their_pixels(seed):
    image = speckled(seed)
    blocks = Blocks.of(image)
    for value in range(4):
        numbered, count = ndimage.label(image == value, np.ones((3, 3)))
        assert number_pieces(image == value)[0] == count
        filled = []
        for polygon in blocks.outlines(value):
            pixels = coco.decode(coco.frPyObjects([polygon.ravel().tolist()], *image.shape))[..., 0]
            assert enclosed_area(polygon) == pixels.sum()
            filled.append(np.flatnonzero(pixels).tolist())
        assert sorted(filled) == sorted(np.flatnonzero(numbered == n + 1).tolist() for n in range(count))
