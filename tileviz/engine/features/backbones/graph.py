"""Write a network as an ONNX graph, a node at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto, helper

#: The domain of ONNX Runtime's own operators, each of which does the work of several standard ones.
FUSED = "com.microsoft"
_OPSET = 17
_IR_VERSION = 8
#: Whole-number weights run from minus this to this, and not to 127. A processor without VNNI adds two
#: products of a weight and a byte in 16 bits, and saturates past 32,767. Now 2 · 64 · 255 = 32,640 fits.
MAX_WEIGHT = 64


class Linear(NamedTuple):
    """The map x ↦ x @ matrix + bias. `matrix` is (inputs, outputs)."""

    matrix: np.ndarray
    bias: np.ndarray

    def scaled(self, scales: np.ndarray) -> "Linear":
        """Return the map whose outputs are multiplied by `scales`."""
        return Linear(self.matrix * scales, self.bias * scales)


def quantised(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return int8 weights, and a scale for each output channel that turns them back into `matrix`."""
    largest = np.abs(matrix).max(axis=0)
    scales = np.where(largest > 0, largest / MAX_WEIGHT, 1).astype(np.float32)
    return np.rint(matrix / scales).astype(np.int8), scales


class Graph:
    """A graph that is being written. Each method adds some nodes, and returns the name of their value.

    `weights` stay outside the serialised graph, which is then small whatever the model's size.
    """

    def __init__(self, int8: bool) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self._nodes: list[Any] = []
        self._int8 = int8

    def linear(self, states: str, linear: Linear) -> str:
        """Add a linear map. Under int8, its input is rounded to bytes over the range that it has in a run."""
        if not self._int8:
            return self.exact_linear(states, linear)
        matrix, scales = map(self.constant, quantised(linear.matrix))
        no_zero_point = ""
        bias = self.constant(linear.bias)
        return self.node("DynamicQuantizeMatMul", states, matrix, scales, no_zero_point, bias, domain=FUSED)

    def linear_by_token(self, states: str, linear: Linear, headroom: float) -> str:
        """Add a linear map whose input is scaled token by token before it is rounded.

        Otherwise a few tokens with huge values would leave the others only a level or two. No input may be
        below minus `headroom`, which is positive.
        """
        if not self._int8:
            return self.exact_linear(states, linear)
        largest = self.node("ReduceMax", states, axes=[-1])
        scales = self.node("Add", largest, self.constant(np.array([headroom], np.float32)))
        without_bias = Linear(linear.matrix, np.zeros_like(linear.bias))
        product = self.linear(self.node("Div", states, scales), without_bias)
        return self.node("Add", self.node("Mul", product, scales), self.constant(linear.bias))

    def exact_linear(self, states: str, linear: Linear) -> str:
        product = self.node("MatMul", states, self.constant(linear.matrix))
        return self.node("Add", product, self.constant(linear.bias))

    def constant(self, array: np.ndarray) -> str:
        name = f"weight{len(self.weights)}"
        self.weights[name] = np.ascontiguousarray(array)
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def serialised(self, inputs: Sequence[str], output: str) -> bytes:
        """Return the model. Its inputs and its output are float32, (1, tokens, values)."""

        def tensor(name: str) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None])

        placeholders = [_placeholder(name, array) for name, array in self.weights.items()]
        graph = helper.make_graph(
            self._nodes, "network", [*map(tensor, inputs)], [tensor(output)], placeholders
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()


def _placeholder(name: str, array: np.ndarray) -> TensorProto:
    """Return a tensor that has the array's type and shape, and says that its values lie elsewhere."""
    data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=data_type, dims=array.shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="memory")
    return tensor
