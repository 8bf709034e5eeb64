"""Read the end of a classifier's graph: its logits, and the linear layers after a global average.

What is read here is only a guess at what the network does. `Classifier.cell_scores` checks it by numbers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import helper, numpy_helper

from tileviz.engine.features.backbones.graph import Linear

_AVERAGES = {"GlobalAveragePool", "AveragePool", "ReduceMean"}
_ROUNDINGS = {"QuantizeLinear", "DequantizeLinear", "Clip"}
_SQUASHES = {"Softmax", "LogSoftmax", "Sigmoid"}
#: These change the shape or the type of a vector, and none of its values.
_RESHAPES = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose", "Identity", "Dropout", "Cast"}


class Head(NamedTuple):
    """The name of the feature map that is averaged, and the `layers` from its average to the logits.

    A layer whose matrix is only a vector scales each value by itself.
    """

    features: str
    layers: tuple[Linear, ...]

    def logits(self, vectors: np.ndarray) -> np.ndarray:
        """Return the logits, (n, classes), that the head gives for these vectors, (n, channels)."""
        for matrix, bias in self.layers:
            vectors = (vectors @ matrix if matrix.ndim == 2 else vectors * matrix) + bias
        return vectors

    def some_logits(self, vectors: np.ndarray, classes: Sequence[int]) -> np.ndarray:
        """Return only these classes' logits, which spares most of the work where there are many."""
        mixing = [place for place, layer in enumerate(self.layers) if layer.matrix.ndim == 2]
        if not mixing:
            return self.logits(vectors)[:, classes]

        def own(values: np.ndarray) -> np.ndarray:
            return values if values.shape == (1,) else values[..., classes]

        narrowed = [Linear(own(matrix), own(bias)) for matrix, bias in self.layers[mixing[-1] :]]
        return Head(self.features, (*self.layers[: mixing[-1]], *narrowed)).logits(vectors)


class GraphEnd:
    """This walks an ONNX graph backwards from one of its outputs."""

    def __init__(self, graph: Any) -> None:
        self._makers = {output: node for node in graph.node for output in node.output}
        self._initialisers = {tensor.name: tensor for tensor in graph.initializer}

    def logits_of(self, output: str) -> str:
        """Return the value before a final softmax or sigmoid, or the output itself if there is none."""
        node = self._makers.get(output)
        while node is not None and node.op_type in _RESHAPES | _ROUNDINGS:
            node = self._makers.get(node.input[0])
        return node.input[0] if node is not None and node.op_type in _SQUASHES else output

    def head_of(self, logits: str) -> Head | None:
        """Return the head, if only linear layers lie between an average and the logits."""
        layers: list[Linear] = []
        value = logits
        while (node := self._makers.get(value)) is not None and node.input:
            if node.op_type in _AVERAGES:
                return Head(node.input[0], tuple(reversed(layers)))
            if node.op_type in _RESHAPES:
                value = node.input[0]
                continue
            constants = {name: self._constant(name) for name in node.input if name}
            variables = [name for name, constant in constants.items() if constant is None]
            weights = [each.astype(np.float32) for each in constants.values() if each is not None]
            if len(variables) != 1 or (layer := _layer(node, weights)) is None:
                return None
            layers.append(layer)
            [value] = variables
        return None

    def _constant(self, name: str) -> np.ndarray | None:
        if name in self._initialisers:
            return numpy_helper.to_array(self._initialisers[name])
        node = self._makers.get(name)
        if node is None:
            return None
        if node.op_type == "Constant":
            tensor = _attributes(node).get("value")
            return None if tensor is None else numpy_helper.to_array(tensor)
        if node.op_type not in ("Identity", "Cast", "Transpose"):
            return None
        source = self._constant(node.input[0])
        if source is not None and node.op_type == "Transpose":
            return source.transpose(_attributes(node).get("perm"))
        return source


def _attributes(node: Any) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def _layer(node: Any, weights: list[np.ndarray]) -> Linear | None:
    """Return what a node does to a vector, given its constant inputs, or None if that is not linear."""
    if not weights:
        return None
    attributes = _attributes(node)
    first = weights[0]
    one, zero = np.ones(1, np.float32), np.zeros(1, np.float32)
    bias = weights[1].ravel() if len(weights) > 1 else zero
    match node.op_type:
        case "Gemm":
            matrix = first.T if attributes.get("transB") else first
            return Linear(attributes.get("alpha", 1) * matrix, attributes.get("beta", 1) * bias)
        case "MatMul":
            return Linear(first.reshape(len(first), -1), zero)
        case "Conv":
            return Linear(first.reshape(len(first), -1).T, bias)
        case "Add":
            return Linear(one, first.ravel())
        case "Mul":
            return Linear(first.ravel(), zero)
        case "Div" if first.all():
            return Linear(1 / first.ravel(), zero)
        case "BatchNormalization" if len(weights) == 4:
            gain, shift, mean, variance = weights
            scale = gain / np.sqrt(variance + attributes.get("epsilon", 1e-5))
            return Linear(scale, shift - scale * mean)
    return None
