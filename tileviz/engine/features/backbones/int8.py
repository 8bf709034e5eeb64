"""Check int8 against float32: some processors get its sums wrong, and some models do not bear rounding."""

from functools import cache

import numpy as np

from tileviz.engine.features.backbones.base import Backbone, Size, open_session
from tileviz.engine.features.backbones.crops import standardised

#: The check's map has this many inputs and outputs, which is enough to reach the processor's widest kernel.
_CHECKED_SIDE = 128
#: A model bears int8 if its tokens have this mean cosine with float32's. The drawn picture is a hard case:
#: small, base and small with registers reach about 0.9 on it, and 0.99 on photographs.
_LEAST_COSINE = 0.8


@cache
def is_exact_here() -> bool:
    """Say whether int8 agrees with float32 on this processor, where every weight and input is at its limit.

    Such values lose nothing by rounding, so any difference comes from sums that saturate.
    """
    from tileviz.engine.features.backbones.graph import Graph, Linear  # The package onnx is slow to import.

    signs = np.resize(np.array([1, -1], np.float32), _CHECKED_SIDE)
    matrix = np.tile(signs, (_CHECKED_SIDE, 1))
    inputs = np.ones((1, _CHECKED_SIDE, _CHECKED_SIDE), np.float32)

    graph = Graph(int8=True)
    output = graph.linear("inputs", Linear(matrix, bias=np.zeros_like(signs)))
    session = open_session(graph.serialised(["inputs"], output), graph.weights)
    [found] = session.run(None, {"inputs": inputs})
    return bool(np.allclose(found, inputs @ matrix, rtol=1e-4))


def agreement(rounded: Backbone, exact: Backbone) -> float:
    """Return the mean cosine between two backbones' tokens, on a drawn picture.

    It has flat parts as well as noise, since those are where DINOv2 puts its largest values.
    """
    picture = np.full((64, 64, 3), (120, 170, 230), np.uint8)
    picture[32:] = np.random.default_rng(0).integers(0, 256, (32, 64, 3))
    pixels = standardised(picture, exact.input_size(Size(1, 1)))
    found = rounded.feature_map(pixels)
    expected = exact.feature_map(pixels)
    lengths = np.linalg.norm(found, axis=-1) * np.linalg.norm(expected, axis=-1)
    return float(np.mean(np.vecdot(found, expected) / lengths))


def if_faithful(rounded: Backbone, exact: Backbone) -> Backbone:
    """Return the model in int8 if that gives nearly the same tokens, and otherwise in float32."""
    return rounded if agreement(rounded, exact) >= _LEAST_COSINE else exact
