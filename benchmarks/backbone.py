"""DINOv2 in the plain install, against transformers and PyTorch. It needs the extra "deep".

python benchmarks/backbone.py speed     processor time for a picture's tokens
python benchmarks/backbone.py quality   what int8 costs in mIoU on msrc
python benchmarks/backbone.py window    the first heatmap of voc, from an empty cache
"""

from common import data, header, probe, row  # isort: skip

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.backbones import models, running
from tileviz.engine.features.backbones.base import Backbone
from tileviz.engine.features.backbones.crops import picture_tokens
from tileviz.engine.features.backbones.dinov2 import Dinov2
from tileviz.engine.features.backbones.pytorch import TorchDinov2
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.images import read_image
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import FeatureSettings

DEFAULT = FeatureSettings("dinov2", precision="int8")
PICTURES = 10
TURNS = 3
UNLABELLED = 255
#: The classifier learns from every so-manyth token.
TOKEN_STEP = 3


def processor_seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def speed() -> None:
    """Each backbone sees the same pixels on one thread. They take turns, and each picture's best counts."""
    import torch

    torch.set_num_threads(1)
    folder = models.obtain(DEFAULT.model)
    pictures = [read_image(sample.path, 10**6) for sample in open_dataset(data("voc")).samples[:PICTURES]]
    backbones: dict[str, Backbone] = {
        "transformers and PyTorch, float32": TorchDinov2(folder, "cpu"),
        "ONNX Runtime, float32": Dinov2(folder, False, QUIET),
        "ONNX Runtime, int8 (the default)": running.load(DEFAULT),
    }
    seconds = np.empty((TURNS, PICTURES, len(backbones)))
    for turn, number in np.ndindex(TURNS, PICTURES):
        for place, backbone in enumerate(backbones.values()):
            seconds[turn, number, place] = processor_seconds(picture_tokens, backbone, pictures[number])
    means = seconds.min(axis=0).mean(axis=0)

    def all_tokens(backbone: Backbone) -> np.ndarray:
        return np.concatenate([flat(picture_tokens(backbone, picture)) for picture in pictures])

    tokens = [all_tokens(backbone) for backbone in backbones.values()]
    header("Tokens of a picture", "Seconds", "Against PyTorch", "Mean cosine with PyTorch's")
    for name, mean, found in zip(backbones, means, tokens, strict=True):
        row(name, f"{mean:.2f}", f"{means[0] / mean:.1f}×", f"{np.vecdot(found, tokens[0]).mean():.4f}")


def flat(tokens: np.ndarray) -> np.ndarray:
    return tokens.reshape(-1, tokens.shape[-1]).astype(np.float32)


def true_classes(sample: Sample) -> np.ndarray:
    return np.asarray(Image.open(data("msrc") / "SegmentationClass" / f"{sample.path.stem}.png"))


def learn(store: TokenStore, samples: Sequence[Sample]) -> LogisticRegression:
    """Fit one softmax on tokens, each labelled with the class at its centre."""
    vectors = []
    labels = []
    for sample, [tokens] in zip(samples, parallel_map(store.tokens, samples), strict=True):
        rows, columns, _ = tokens.shape
        centres = cv2.resize(true_classes(sample), (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
        known = centres != UNLABELLED
        vectors.append(tokens[known][::TOKEN_STEP].astype(np.float32))
        labels.append(centres[known][::TOKEN_STEP])
    return LogisticRegression(C=10, max_iter=500).fit(np.concatenate(vectors), np.concatenate(labels))


def mean_iou(store: TokenStore, classifier: LogisticRegression, samples: Sequence[Sample]) -> float:
    """Return the mean over classes of pixel IoU, with the scores resized bilinearly."""
    confusion = np.zeros((UNLABELLED + 1, UNLABELLED + 1), np.int64)
    for sample, [tokens] in zip(samples, parallel_map(store.tokens, samples), strict=True):
        truth = true_classes(sample)
        scores = classifier.decision_function(flat(tokens)).reshape(*tokens.shape[:2], -1)
        found = classifier.classes_[cv2.resize(scores, truth.shape[::-1]).argmax(axis=-1)]
        np.add.at(confusion, (truth, found), 1)
    confusion = confusion[np.ix_(classifier.classes_, classifier.classes_)]
    hits = confusion.diagonal()
    return float(np.mean(hits / (confusion.sum(axis=0) + confusion.sum(axis=1) - hits)))


def quality() -> None:
    """A plain classifier stands in for the product's, so that only the tokens are measured."""
    samples = open_dataset(data("msrc")).samples
    train = [sample for sample in samples if sample.split == "train"]
    val = [sample for sample in samples if sample.split == "val"]
    header("Tokens", "mIoU on `msrc` val")
    for precision in ("int8", "float32"):
        store = TokenStore.open(replace(DEFAULT, precision=precision))
        row(precision, f"{mean_iou(store, learn(store, train), val):.4f}")


def window() -> None:
    models.obtain(DEFAULT.model)
    run = probe(data("voc"), "--heatmaps", cold=True)
    stages = ("listed", "first heatmap", "final heatmap")
    header(*(f"{stage.capitalize()}, s" for stage in stages), "Peak MB")
    row(*(f"{run['seconds'][stage]:.1f}" for stage in stages), f"{run['megabytes']:.0f}")


if __name__ == "__main__":
    {"speed": speed, "quality": quality, "window": window}[sys.argv[1]]()
