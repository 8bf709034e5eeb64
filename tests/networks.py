"""Tiny networks with random weights, which run in milliseconds and need no PyTorch."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors.numpy import save_file

WIDTH = 24
TRAINED_GRID = 9


def write_dinov2(folder, seed=0, patch=42, registers=0, swiglu=False, qkv_bias=True):
    """Write a DINOv2 of two layers in the published layout, and return its folder as text."""
    random = np.random.default_rng(seed)
    weights = {}

    def add(name, *shape, mean=0.0, spread=0.5):
        weights[name] = random.normal(mean, spread, shape).astype(np.float32)

    def add_linear(name, outputs, *inputs, bias=True):
        add(f"{name}.weight", outputs, *inputs, spread=np.prod(inputs) ** -0.5)
        if bias:
            add(f"{name}.bias", outputs)

    def add_norm(name):
        add(f"{name}.weight", WIDTH, mean=1, spread=0.2)
        add(f"{name}.bias", WIDTH, spread=0.2)

    add("embeddings.cls_token", 1, 1, WIDTH)
    add("embeddings.mask_token", 1, WIDTH)
    add("embeddings.position_embeddings", 1, 1 + TRAINED_GRID**2, WIDTH)
    add_linear("embeddings.patch_embeddings.projection", WIDTH, 3, patch, patch)
    add_norm("layernorm")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("query", "key", "value"):
            add_linear(f"{layer}.attention.attention.{part}", WIDTH, WIDTH, bias=qkv_bias)
        add_linear(f"{layer}.attention.output.dense", WIDTH, WIDTH)
        for number in (1, 2):
            add_norm(f"{layer}.norm{number}")
            add(f"{layer}.layer_scale{number}.lambda1", WIDTH)
        if swiglu:
            hidden = 4 * WIDTH * 2 // 3
            add_linear(f"{layer}.mlp.weights_in", 2 * hidden, WIDTH)
            add_linear(f"{layer}.mlp.weights_out", WIDTH, hidden)
        else:
            add_linear(f"{layer}.mlp.fc1", 4 * WIDTH, WIDTH)
            add_linear(f"{layer}.mlp.fc2", WIDTH, 4 * WIDTH)

    config = {
        "model_type": "dinov2",
        "hidden_size": WIDTH,
        "num_hidden_layers": 2,
        "num_attention_heads": 3,
        "patch_size": patch,
        "image_size": TRAINED_GRID * patch,
        "qkv_bias": qkv_bias,
        "use_swiglu_ffn": swiglu,
    }
    if registers:
        config |= {"model_type": "dinov2_with_registers", "num_register_tokens": registers}
        add("embeddings.register_tokens", 1, registers, WIDTH)

    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    return str(folder)


def write_onnx(path, shape=(1, 3, "height", "width"), stride=16, then=None, dtype=TensorProto.FLOAT):
    """Write a network whose feature map is the mean colour of each block of `stride` pixels a side.

    `then` names an operator of one input that is applied to that map.
    """
    block = [stride] * (len(shape) - 2)
    nodes = [
        helper.make_node("Cast", ["picture"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("AveragePool", ["floats"], ["means"], kernel_shape=block, strides=block),
        helper.make_node(then or "Identity", ["means"], ["features"]),
    ]
    inputs = [helper.make_tensor_value_info("picture", dtype, shape)]
    outputs = [helper.make_tensor_value_info("features", TensorProto.FLOAT, None)]
    graph = helper.make_graph(nodes, "colours", inputs, outputs)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return str(path)
