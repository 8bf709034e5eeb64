"""Patch tokens of DINOv2 (Oquab et al., 2023). PyTorch and transformers load on first use."""

import hashlib
import importlib.util
import os
import threading
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tileviz.engine.errors import Cancelled, UserError, reason
from tileviz.engine.io.storage import key
from tileviz.engine.progress import QUIET, Progress

#: Pictures are stretched to this many pixels a side, which gives 24×24 tokens.
INPUT_SIDE = 336
HOW_TO_INSTALL = (
    'dinov2 needs the extra "deep". Run: python3 packaging/run.py --deep, or pip install ".[deep]"'
)
#: The network was trained on colours that were standardised by ImageNet's mean and spread.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)

#: The loaded networks, by the model's name and the digest of its weights.
_networks: dict[tuple[str, str], Any] = {}
_loading = threading.Lock()
#: PyTorch's device for Apple's GPUs crashes if two threads enter it at once.
_using_mps = threading.Lock()


def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


def weights_digest(model: str) -> str:
    """Return a digest of what a model's folder holds, or "" for a published model, which its name fixes."""
    if not os.path.isdir(model):
        return ""
    folder = Path(model)
    digests = []
    try:
        for path in [*folder.glob("config.json"), *sorted(folder.glob("*.safetensors"))]:
            status = path.stat()
            version = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
            digests.append(_file_digest(path, version))
    except OSError as error:
        raise UserError(f"Cannot load the DINOv2 model {model}: {reason(error)}") from error
    return key(*digests)


@lru_cache(maxsize=64)
def _file_digest(path: Path, version: tuple[int, ...]) -> str:
    """Hash a file's content, once for each `version` of it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load(model: str, progress: Progress = QUIET) -> Any:
    """Return the network from a folder, or by its name on Hugging Face, on a GPU if there is one."""
    with _loading:
        version = (model, weights_digest(model))
        if version not in _networks:
            _networks[version] = _read_network(model, progress)
        return _networks[version]


def _read_network(model: str, progress: Progress) -> Any:
    if not installed():
        raise UserError(f"{HOW_TO_INSTALL}.")
    progress.update("Loading DINOv2")
    import transformers
    from transformers.utils import logging

    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        folder = model if os.path.isdir(model) else _download(model, progress)
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type != "dinov2":
            raise ValueError(f"it is a {config.model_type} model")
        network = transformers.Dinov2Model.from_pretrained(folder, use_safetensors=True)
        with _using_mps:
            return network.to(_best_device())
    except Cancelled:
        raise
    except Exception as error:  # The hub's and the network's errors share no base class.
        raise UserError(f"Cannot load the DINOv2 model {model}: {reason(error)}") from error
    finally:
        if had_bars:
            logging.enable_progress_bar()


def _best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _download(model: str, progress: Progress) -> str:
    """Fetch whatever Hugging Face's cache lacks of a model, and return its folder there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.update("Downloading DINOv2", int(self.n), int(self.total or 0))

    for name in ("config.json", "model.safetensors"):
        cached = try_to_load_from_cache(model, name)
        path = cached if isinstance(cached, str) else hf_hub_download(model, name, tqdm_class=Bar)
    return os.path.dirname(path)


def tokens(picture: np.ndarray, model: str) -> np.ndarray:
    """Return an RGB picture's tokens as (rows, columns, dimensions) float32, each of unit length."""
    network = load(model)
    import torch
    from threadpoolctl import threadpool_limits

    shrinking = picture.size > 3 * INPUT_SIDE**2
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    pixels = cv2.resize(picture, (INPUT_SIDE, INPUT_SIDE), interpolation=method)
    standardised = (pixels.astype(np.float32) / 255 - _MEAN) / _SPREAD
    batch = torch.from_numpy(standardised).permute(2, 0, 1)[None]

    # Pictures are already spread over the cores. OpenMP's limit is this thread's own, unlike PyTorch's.
    torch.get_num_threads()  # A thread's first call sets its limit, and would overrule ours.
    turn = _using_mps if network.device.type == "mps" else nullcontext()
    with turn, threadpool_limits(1, "openmp"), torch.inference_mode():
        states = network(pixel_values=batch.to(network.device)).last_hidden_state
        patches = states[0, 1:].float().cpu().numpy()  # The first token stands for the whole picture.

    side = INPUT_SIDE // network.config.patch_size
    unit_length = patches / np.linalg.norm(patches, axis=1, keepdims=True)
    return unit_length.reshape(side, side, -1)
