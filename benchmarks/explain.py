"""Exact scores of published classifiers: whether they sum to the logits, and what they cost.

python benchmarks/explain.py [FOLDER]

It needs the extra "deep", and downloads two models from Hugging Face. FOLDER keeps their ONNX files.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import data, header, row

# isort: split
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional
from transformers import AutoModelForImageClassification

from tileviz.engine.analysis.explain.attribution import attribute
from tileviz.engine.analysis.explain.classifier import Classifier
from tileviz.engine.analysis.explain.names import read_names
from tileviz.engine.analysis.explain.network import ClassifierSettings, set_up
from tileviz.engine.analysis.explain.predictions import predict
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.backbones.base import open_session
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET

RESNET = "microsoft/resnet-50"
MOBILENET = "timm/mobilenetv2_100.ra_in1k"
PICTURES = 20
ROUNDS = 3
MOST_COST = 1.3
MOST_ERROR = 1e-3


class MobileNetV2(torch.nn.Module):
    """The network of Sandler and others (2018), run from its published weights."""

    #: The number of blocks in each stage, and the stride of the first.
    STAGES = ((1, 1), (2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))

    def __init__(self) -> None:
        super().__init__()
        self.weights = load_file(hf_hub_download(MOBILENET, "model.safetensors"))

    def layer(self, x: torch.Tensor, conv: str, norm: str, stride: int = 1) -> torch.Tensor:
        kernel = self.weights[f"{conv}.weight"]
        groups = len(kernel) if conv.endswith("dw") else 1
        x = functional.conv2d(x, kernel, None, stride, int(kernel.shape[-1]) // 2, groups=groups)
        parts = ("running_mean", "running_var", "weight", "bias")
        return functional.batch_norm(x, *(self.weights[f"{norm}.{part}"] for part in parts))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = functional.relu6(self.layer(x, "conv_stem", "bn1", 2))
        x = functional.relu6(self.layer(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1"))
        x = self.layer(x, "blocks.0.0.conv_pw", "blocks.0.0.bn2")
        for stage, (blocks, stride) in enumerate(self.STAGES[1:], 1):
            for block in range(blocks):
                name = f"blocks.{stage}.{block}"
                y = functional.relu6(self.layer(x, f"{name}.conv_pw", f"{name}.bn1"))
                y = functional.relu6(self.layer(y, f"{name}.conv_dw", f"{name}.bn2", 1 if block else stride))
                y = self.layer(y, f"{name}.conv_pwl", f"{name}.bn3")
                x = x + y if block else y
        x = functional.relu6(self.layer(x, "conv_head", "bn2")).mean((2, 3))
        return functional.linear(x, self.weights["classifier.weight"], self.weights["classifier.bias"])


def exported(name: str, folder: Path) -> Path:
    path = folder / f"{name.split('/')[1]}.onnx"
    if not path.exists():
        model = MobileNetV2() if name == MOBILENET else AutoModelForImageClassification.from_pretrained(name)
        example = (torch.zeros(1, 3, 224, 224),)
        open_batch = {"pixels": {0: "batch"}}
        torch.onnx.export(
            model.eval(), example, path, input_names=["pixels"], dynamic_axes=open_batch, dynamo=False
        )
    return path


def processor_seconds(function: Callable[[], object]) -> float:
    started = time.process_time()
    function()
    return time.process_time() - started


def measure(path: Path, names: tuple[str, ...]) -> bool:
    """Compare with the file as it is, in a session of its own. Both sides read and scale the pictures."""
    dataset = open_dataset(data("caltech20"))
    network = set_up(Classifier(path), ClassifierSettings(names), dataset)
    samples = stratified([sample for sample in dataset.samples if network.labels_of(sample)])[:PICTURES]
    session = open_session(str(path))
    preprocessing = network.preprocessing

    def plain_logits(sample: Sample) -> np.ndarray:
        pixels = preprocessing.scaled(preprocessing.read(sample, QUIET))
        return session.run(None, {"pixels": np.ascontiguousarray(np.moveaxis(pixels, -1, 0)[None])})[0][0]

    error = 0.0
    for sample in samples:
        [(_, cells)] = network.score([preprocessing.read(sample, QUIET)], with_cells=True)
        error = max(
            error,
            float(np.abs(network.parts(cells, range(1000)).sum(axis=(1, 2)) - plain_logits(sample)).max()),
        )
    ways = (
        lambda: list(parallel_map(plain_logits, samples)),
        lambda: attribute(predict(network, samples), None),
    )
    plain, exact = np.min([list(map(processor_seconds, ways)) for _ in range(ROUNDS)], axis=0)
    accuracy = predict(network, samples).accuracy
    row(path.stem, network.method, f"{accuracy:.0%}", f"{error:.1e}", f"{exact / plain:.2f}")
    return error <= MOST_ERROR and exact <= MOST_COST * plain


def main(folder: Path) -> int:
    names = read_names(Path(hf_hub_download(RESNET, "config.json")))
    header("Model", "Method", "Accuracy", "Largest error of 1,000 logits", f"Cost (at most {MOST_COST})")
    met = [measure(exported(name, folder), names) for name in (RESNET, MOBILENET)]
    return int(not all(met))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch)))
