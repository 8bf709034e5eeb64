"""Check that this processor gets the sums of int8 right, which not all of them do."""

from functools import cache

import numpy as np

from tileviz.engine.features.backbones.base import open_session

#: The check's map has this many inputs and outputs, which is enough to reach the processor's widest kernel.
_CHECKED_SIDE = 128


@cache
def is_exact_here() -> bool:
    """Say whether int8 agrees with float32 on this processor, where every weight and input is at its limit.

    Such values lose nothing by rounding, so any difference comes from sums that saturate.
    """
    from tileviz.engine.features.backbones.graph import Graph, Linear  # The package onnx is slow to import.

    signs = np.resize(np.float32([1, -1]), _CHECKED_SIDE)
    matrix = np.tile(signs, (_CHECKED_SIDE, 1))
    inputs = np.ones((1, _CHECKED_SIDE, _CHECKED_SIDE), np.float32)

    graph = Graph(int8=True)
    output = graph.linear("inputs", Linear(matrix, bias=np.zeros_like(signs)))
    session = open_session(graph.serialised(["inputs"], output), graph.weights)
    [found] = session.run(None, {"inputs": inputs})
    return bool(np.allclose(found, inputs @ matrix, rtol=1e-4))
