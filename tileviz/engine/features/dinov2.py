"""Patch tokens of DINOv2 (Oquab et al., 2023). PyTorch and transformers load on first use."""

import importlib.util
import os
import threading
from typing import Any

import cv2
import numpy as np

from tileviz.engine.errors import Cancelled, UserError, reason
from tileviz.engine.progress import QUIET, Progress

MODEL = "facebook/dinov2-small"
#: Pictures are stretched to this side, which gives 24×24 tokens.
SIDE = 336
HOW_TO_INSTALL = (
    'dinov2 needs the extra "deep". Run: python3 packaging/run.py --deep, or pip install ".[deep]"'
)

_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_networks: dict[str, Any] = {}
_loading = threading.Lock()


def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


def load(model: str, progress: Progress = QUIET) -> Any:
    """The network from a folder, or by its name on Hugging Face, on a GPU if there is one."""
    with _loading:
        if model not in _networks:
            if not installed():
                raise UserError(f"{HOW_TO_INSTALL}.")
            progress.update("Loading DINOv2")
            import torch
            import transformers

            transformers.utils.logging.disable_progress_bar()
            torch.set_num_threads(1)  # Pictures are already spread over the cores.
            device = (
                "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
            )
            try:
                folder = model if os.path.isdir(model) else _download(model, progress)
                config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
                if config.model_type != "dinov2":
                    raise ValueError(f"it is a {config.model_type} model")
                _networks[model] = transformers.Dinov2Model.from_pretrained(folder, use_safetensors=True).to(
                    device
                )
            except Cancelled:
                raise
            except Exception as error:  # The hub's and the network's errors share no base class.
                raise UserError(f"Cannot load the DINOv2 model {model}: {reason(error)}") from error
        return _networks[model]


def _download(model: str, progress: Progress) -> str:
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
    """(rows, columns, dimensions) float32, each of unit length."""
    network = load(model)
    import torch

    pixels = cv2.resize(
        picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA if picture.size > 3 * SIDE**2 else cv2.INTER_CUBIC
    )
    batch = torch.from_numpy((pixels.astype(np.float32) / 255 - _MEAN) / _SPREAD).permute(2, 0, 1)[None]
    with torch.inference_mode():
        found = network(pixel_values=batch.to(network.device)).last_hidden_state[0, 1:].float().cpu().numpy()
    side = SIDE // network.config.patch_size
    return (found / np.linalg.norm(found, axis=1, keepdims=True)).reshape(side, side, -1)
