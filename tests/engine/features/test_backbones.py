"""Networks on ONNX Runtime, against transformers and against answers that can be worked out by hand."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from safetensors.numpy import load_file, save_file
from sklearn.datasets import load_sample_image

from tests.networks import write_dinov2, write_onnx
from tileviz.engine.features.backbones import graph, int8, models, running
from tileviz.engine.features.backbones.base import ModelError, Size, open_session
from tileviz.engine.features.backbones.crops import standardised
from tileviz.engine.features.backbones.dinov2 import Dinov2
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import DEFAULT_MODEL, FeatureSettings

PHOTOGRAPH = load_sample_image("flower.jpg")


def tokens(model, picture=PHOTOGRAPH, **settings):
    return running.tokens(picture, FeatureSettings("dinov2", model=model, **settings)).astype(np.float32)


def assert_matches_transformers(folder, size):
    pytest.importorskip("transformers")
    import torch
    from transformers import AutoModel

    pixels = standardised(PHOTOGRAPH, size)
    found = Dinov2(Path(folder), int8=False, progress=QUIET).feature_map(pixels)
    rows, columns, _ = found.shape
    with torch.inference_mode():
        output = AutoModel.from_pretrained(folder)(torch.from_numpy(pixels).permute(2, 0, 1)[None])
    expected = output.last_hidden_state[0, -rows * columns :].numpy().reshape(found.shape)
    np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.parametrize("variant", [{}, {"registers": 4}, {"swiglu": True}, {"qkv_bias": False}], ids=str)
@pytest.mark.parametrize("size", [Size(210, 504), Size(378, 378)], ids=str)
def test_float32_tokens_match_transformers(tmp_path, variant, size):
    assert_matches_transformers(write_dinov2(tmp_path, **variant), size)


def test_float32_tokens_of_the_real_model_match_transformers(real_model):
    assert_matches_transformers(real_model, Size(280, 406))


def test_the_real_model_gives_the_same_tokens_by_its_name_and_from_a_folder(real_model, tmp_path):
    copy = shutil.copytree(real_model, tmp_path / "copy")
    assert np.array_equal(tokens(DEFAULT_MODEL, precision="float32"), tokens(str(copy), precision="float32"))


def test_int8_tokens_of_the_real_model_are_near_float32(real_model):
    rounded = tokens(DEFAULT_MODEL, precision="int8")
    exact = tokens(str(real_model), precision="float32")
    cosines = np.vecdot(rounded, exact)
    assert 0.98 < cosines.mean() < 0.9999


def edit_weights(folder, edit):
    weights = load_file(folder / "model.safetensors")
    edit(weights)
    save_file(weights, folder / "model.safetensors")


def test_a_few_tokens_with_huge_values_do_not_spoil_the_others():
    random = np.random.default_rng(0)
    inputs = random.random((1, 50, 32), np.float32)
    inputs[0, 0] *= 1000
    linear = graph.Linear(random.random((32, 8), np.float32), np.ones(8, np.float32))
    network = graph.Graph(int8=True)
    output = network.linear_by_token("inputs", linear, headroom=0.2)
    session = open_session(network.serialised(["inputs"], output), network.weights)
    [found] = session.run(None, {"inputs": inputs})
    np.testing.assert_allclose(found, inputs @ linear.matrix + linear.bias, rtol=0.02)


def test_a_model_that_does_not_bear_rounding_runs_in_float32(tmp_path):
    def one_huge_channel(weights):
        for layer in (0, 1):
            weights[f"encoder.layer.{layer}.norm2.bias"][0] = 1e4
            weights[f"encoder.layer.{layer}.mlp.fc1.weight"][:, 0] = 0
            weights[f"encoder.layer.{layer}.layer_scale2.lambda1"] *= 10

    model = write_dinov2(tmp_path)
    edit_weights(tmp_path, one_huge_channel)
    assert np.array_equal(tokens(model, precision="int8"), tokens(model, precision="float32"))


def test_this_processor_sums_int8_exactly():
    assert int8.is_exact_here()
    assert np.iinfo(np.int16).max >= 2 * graph.MAX_WEIGHT * 255


def test_a_processor_that_gets_int8_wrong_computes_in_float32(tmp_path, monkeypatch):
    model = write_dinov2(tmp_path)
    exact = tokens(model, precision="float32")
    assert not np.array_equal(tokens(model, precision="int8"), exact)

    def saturating(matrix, quantised=graph.quantised):
        weights, scales = quantised(matrix)
        return weights.clip(-60, 60), scales

    monkeypatch.setattr(graph, "quantised", saturating)
    monkeypatch.setattr(int8, "is_exact_here", int8.is_exact_here.__wrapped__)
    assert np.array_equal(tokens(model, precision="int8"), exact)


@pytest.mark.parametrize(
    ("shape", "settings", "grid"),
    [
        ((100, 100), {}, (24, 24)),
        ((300, 400), {}, (21, 28)),
        ((400, 100), {}, (48, 12)),
        ((1, 5000), {}, (8, 68)),
        ((300, 400), {"detail": 2}, (38, 51)),
        ((100, 100), {"detail": 3}, (64, 64)),
    ],
)
def test_the_grid_follows_the_pictures_shape(tmp_path, shape, settings, grid):
    found = tokens(write_dinov2(tmp_path, patch=14), np.zeros((*shape, 3), np.uint8), **settings)
    assert found.shape[:2] == grid
    assert np.linalg.norm(found, axis=-1) == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize("detail", [1, 2, 3])
@pytest.mark.parametrize("shape", [(1, 3, "height", "width"), ("batch", 3, 224, 224)], ids=str)
def test_each_token_lies_where_its_pixels_do(tmp_path, detail, shape):
    picture = np.full((600, 800, 3), (0, 0, 255), np.uint8)
    picture[120:300, 480:720] = (255, 0, 0)
    found = tokens(write_onnx(tmp_path / "colours.onnx", shape, stride=8), picture, detail=detail)
    rows, columns = np.nonzero(found[..., 0] > found[..., 2])
    height, width, _ = found.shape
    box = [rows.min() / height, (rows.max() + 1) / height, columns.min() / width, (columns.max() + 1) / width]
    assert box == pytest.approx([0.2, 0.5, 0.6, 0.9], abs=0.8 / height)


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ({"shape": (1, 1, 64, 64)}, "its input must be"),
        ({"shape": (1, 3, 64)}, "its input must be"),
        ({"dtype": TensorProto.UINT8}, "float32"),
        ({"then": "Flatten"}, "must be a feature map"),
        ({"then": "GlobalAveragePool"}, "places, not 1×1"),
        ({"stride": 1}, "10,000 places"),
        ({"then": "Log"}, "NaN"),
    ],
)
def test_an_unsuitable_network_is_refused_with_the_cause(tmp_path, network, cause):
    with pytest.raises(ModelError, match=cause):
        tokens(write_onnx(tmp_path / "network.onnx", **network))


def lose_a_weight(folder):
    edit_weights(folder, lambda weights: weights.pop("encoder.layer.1.mlp.fc2.weight"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lose_a_weight, "its weights lack encoder.layer.1.mlp.fc2.weight"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no weights"),
        (lambda folder: (folder / "model.safetensors").write_text("cut short"), "Cannot load"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "config.json is damaged"),
        (lambda folder: (folder / "config.json").write_text(json.dumps({"model_type": "vit"})), "not DINOv2"),
    ],
)
def test_missing_or_damaged_weights_are_an_error(tmp_path, damage, cause):
    model = write_dinov2(tmp_path)
    damage(tmp_path)
    with pytest.raises(ModelError, match=cause):
        tokens(model)


def test_a_path_that_does_not_exist_is_not_looked_for_on_the_hub(tmp_path):
    for model in (str(tmp_path / "gone"), "gone.onnx"):
        with pytest.raises(ModelError, match="no such file or folder"):
            models.obtain(model)
