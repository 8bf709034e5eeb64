"""A model's files: how they are downloaded, what their digest covers, and that nothing reports home."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import tileviz
from tests.hub import Hub
from tests.networks import write_dinov2
from tileviz.engine.features.backbones import models, running
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.settings import DEFAULT_MODEL, FeatureSettings

WEIGHTS = np.random.default_rng(0).bytes(400_000)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(write_dinov2(tmp_path / "published"))
    (hub.folder / "model.safetensors").write_bytes(WEIGHTS)
    hub.take_over(monkeypatch, tmp_path / "hub")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)  # The client waits before each retry.
    yield hub
    hub.close()


def break_off(hub):
    hub.drops_at = 300_000
    with pytest.raises(ModelError, match="Cannot download"):
        models.obtain(DEFAULT_MODEL)
    assert not models.is_on_this_machine(DEFAULT_MODEL)
    hub.drops_at, hub.online, hub.sent = None, True, 0


def test_a_broken_download_goes_on_from_where_it_stopped(hub):
    break_off(hub)
    assert (models.obtain(DEFAULT_MODEL) / "model.safetensors").read_bytes() == WEIGHTS
    assert hub.sent < len(WEIGHTS) / 2


def test_a_damaged_part_never_becomes_the_model(hub, tmp_path):
    break_off(hub)
    [part] = (tmp_path / "hub").rglob("*.part")
    part.write_bytes(bytes(1000))
    with pytest.raises(ModelError, match="arrived damaged"):
        models.obtain(DEFAULT_MODEL)
    assert (models.obtain(DEFAULT_MODEL) / "model.safetensors").read_bytes() == WEIGHTS


def test_the_default_model_is_fetched_at_one_commit(hub):
    folder = models.obtain(DEFAULT_MODEL)
    commit = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
    assert folder.name == commit
    assert all(f"/resolve/{commit}/" in request for request in hub.requests)


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "someone/another"])
def test_the_hub_is_asked_only_for_the_files_only_once_and_is_told_nothing(hub, model, monkeypatch):
    from huggingface_hub import constants
    from huggingface_hub.utils import _headers

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(_headers, "is_torch_available", lambda: True)
    folder = models.obtain(model)
    assert {request.rpartition("/")[2] for request in hub.requests} == {"config.json", "model.safetensors"}
    assert not any("torch" in agent or "agent/" in agent for agent in hub.agents)
    assert not constants.HF_HUB_DISABLE_TELEMETRY, "The caller's own use of the client is left as it was."
    hub.requests.clear()
    assert models.obtain(model) == folder
    assert not hub.requests


#: It stands in for ONNX Runtime, and says how it was loaded and whether its events were turned off.
RUNTIME = """
import os
print(os.environ.get("ORT_DISABLE_TELEMETRY"))
def disable_telemetry_events():
    print("disabled")
def SessionOptions():
    raise SystemExit
"""
#: A worker, like a Python caller, goes through none of the command's setting up.
WORKER = """
import os
from tileviz.engine.features.backbones import base, running
print(os.environ.get("ORT_DISABLE_TELEMETRY"))
base.open_session(b"")
"""


def test_any_process_turns_telemetry_off_before_it_loads_onnx_runtime(tmp_path):
    (tmp_path / "onnxruntime.py").write_text(RUNTIME)
    package = Path(tileviz.__file__).parent
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment["PYTHONPATH"] = str(package.parent)
    printed = subprocess.check_output(
        [sys.executable, "-c", WORKER], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == ["None", "1", "disabled"]
    importers = [path.name for path in package.rglob("*.py") if b"import onnxruntime" in path.read_bytes()]
    assert importers == ["base.py"]


def write_with_external_data(folder, seed, as_constant):
    """Write a network of one convolution, whose weights are in a file of any name."""
    values = np.random.default_rng(seed).normal(size=(4, 3, 16, 16)).astype(np.float32)
    weights = numpy_helper.from_array(values, "weights")
    nodes = [helper.make_node("Conv", ["picture", "weights"], ["features"], strides=[16, 16])]
    if as_constant:
        nodes.insert(0, helper.make_node("Constant", [], ["weights"], value=weights))
    inputs = [helper.make_tensor_value_info("picture", TensorProto.FLOAT, (1, 3, 64, 64))]
    outputs = [helper.make_tensor_value_info("features", TensorProto.FLOAT, None)]
    graph = helper.make_graph(nodes, "filters", inputs, outputs, [] if as_constant else [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    folder.mkdir()
    path = folder / "network.onnx"
    onnx.save(model, path, save_as_external_data=True, location="tensors.bin", convert_attribute=True)
    return path


@pytest.mark.parametrize("as_constant", [False, True])
def test_the_digest_of_an_onnx_file_covers_its_external_data(tmp_path, as_constant):
    path, retrained = (write_with_external_data(tmp_path / str(seed), seed, as_constant) for seed in (0, 1))
    assert path.read_bytes() == retrained.read_bytes()
    picture = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    settings = FeatureSettings("dinov2", model=str(path))
    digest, tokens = models.weights_digest(str(path)), running.tokens(picture, settings)

    data = path.with_name("tensors.bin")
    shutil.move(retrained.with_name("tensors.bin"), data)
    assert models.weights_digest(str(path)) != digest
    assert not np.array_equal(running.tokens(picture, settings), tokens)
    data.unlink()
    with pytest.raises(ModelError, match=r"tensors\.bin"):
        models.weights_digest(str(path))
