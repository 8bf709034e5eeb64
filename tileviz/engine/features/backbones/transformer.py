"""DINOv2's transformer, written as an ONNX graph from its published weights.

The graph takes `patches`, (1, tokens, pixels of a patch), and their position embeddings `positions`,
(1, tokens, dimensions), so one graph serves every grid. It gives the final states, (1, tokens, dimensions),
after those of the class token and any registers.
"""

import numpy as np

from tileviz.engine.features.backbones.checkpoint import Checkpoint
from tileviz.engine.features.backbones.graph import FUSED, Graph, Linear
from tileviz.engine.progress import Progress

INPUTS = ("patches", "positions")
#: GELU is never below −0.17.
_GELU_HEADROOM = 0.2


class Transformer(Graph):
    """The whole graph of a checkpoint. `output` names its final states."""

    def __init__(self, checkpoint: Checkpoint, int8: bool, progress: Progress) -> None:
        super().__init__(int8)
        self._checkpoint = checkpoint
        self._config = checkpoint.config

        states = self._embeddings()
        for layer in progress.track("Loading DINOv2", range(self._config.num_hidden_layers)):
            name = f"encoder.layer.{layer}"
            states = self.node("Add", states, self._attention(states, name))
            states = self.node("Add", states, self._feed_forward(states, name))
        self.output = self._norm(states, "layernorm")

    def _embeddings(self) -> str:
        projection = self._read_linear("embeddings.patch_embeddings.projection")
        patches = self.node("Add", self.exact_linear("patches", projection), "positions")
        class_position = self._checkpoint["embeddings.position_embeddings"][:, :1]
        leading = [self._checkpoint["embeddings.cls_token"] + class_position]
        if self._config.has_registers:
            leading.append(self._checkpoint["embeddings.register_tokens"])
        return self.node("Concat", self.constant(np.concatenate(leading, axis=1)), patches, axis=1)

    def _attention(self, states: str, layer: str) -> str:
        normalised = self._norm(states, f"{layer}.norm1")
        projections = []
        for part in ("query", "key", "value"):
            projection = self._read_linear(f"{layer}.attention.attention.{part}", self._config.qkv_bias)
            projections.append(self.linear(normalised, projection))
        heads = self._config.num_attention_heads
        attended = self.node("MultiHeadAttention", *projections, domain=FUSED, num_heads=heads)
        output = self._read_linear(f"{layer}.attention.output.dense")
        return self.linear(attended, output.scaled(self._checkpoint[f"{layer}.layer_scale1.lambda1"]))

    def _feed_forward(self, states: str, layer: str) -> str:
        normalised = self._norm(states, f"{layer}.norm2")
        layer_scale = self._checkpoint[f"{layer}.layer_scale2.lambda1"]
        # A few tokens get huge hidden values here, so the last map cannot be rounded as the others are.
        if self._config.use_swiglu_ffn:
            hidden = self._swiglu(normalised, self._read_linear(f"{layer}.mlp.weights_in"))
            output = self._read_linear(f"{layer}.mlp.weights_out").scaled(layer_scale)
            return self.exact_linear(hidden, output)
        widened = self.linear(normalised, self._read_linear(f"{layer}.mlp.fc1"))
        hidden = self.node("Gelu", widened, domain=FUSED)
        output = self._read_linear(f"{layer}.mlp.fc2").scaled(layer_scale)
        return self.linear_by_token(hidden, output, _GELU_HEADROOM)

    def _swiglu(self, states: str, both: Linear) -> str:
        """Add gate · sigmoid(gate) · value, where the gate and the value are the halves of one map."""
        gate_matrix, value_matrix = np.hsplit(both.matrix, 2)
        gate_bias, value_bias = np.split(both.bias, 2)
        gate = self.linear(states, Linear(gate_matrix, gate_bias))
        value = self.linear(states, Linear(value_matrix, value_bias))
        return self.node("Mul", self.node("Mul", gate, self.node("Sigmoid", gate)), value)

    def _norm(self, states: str, name: str) -> str:
        scale = self.constant(self._checkpoint[f"{name}.weight"])
        shift = self.constant(self._checkpoint[f"{name}.bias"])
        return self.node("LayerNormalization", states, scale, shift, epsilon=self._config.layer_norm_eps)

    def _read_linear(self, name: str, has_bias: bool = True) -> Linear:
        weight = self._checkpoint[f"{name}.weight"]
        outputs = len(weight)
        bias = self._checkpoint[f"{name}.bias"] if has_bias else np.zeros(outputs, np.float32)
        return Linear(weight.reshape(outputs, -1).T, bias)
