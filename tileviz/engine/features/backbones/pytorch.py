"""DINOv2 in transformers and PyTorch, from the extra `deep`. It serves GPUs, and is the tests' reference."""

import importlib.metadata
import importlib.util
import threading
from functools import cache
from pathlib import Path

import numpy as np

from tileviz.engine.features.backbones.base import Size
from tileviz.engine.features.backbones.checkpoint import Checkpoint
from tileviz.engine.features.backbones.dinov2 import PatchNetwork

#: Pictures take turns on the GPU. Apple's crashes if two threads enter it at once.
_on_device = threading.Lock()


def installed() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers"))


@cache
def gpu() -> str | None:
    """Return PyTorch's name for a GPU that it can use, or None."""
    # Importing PyTorch takes seconds, which a build for processors alone is spared.
    if not installed() or importlib.metadata.version("torch").endswith("+cpu"):
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None


class TorchDinov2(PatchNetwork):
    """The `Backbone` of a folder's model, in float32 on one of PyTorch's devices."""

    def __init__(self, folder: Path, device: str) -> None:
        Checkpoint(folder)  # This refuses what is no DINOv2, in the same words as on the processor.
        from transformers import AutoModel
        from transformers.utils import logging

        had_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            network, loading = AutoModel.from_pretrained(
                folder,
                dtype="float32",
                use_safetensors=True,
                local_files_only=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        finally:
            if had_bars:
                logging.enable_progress_bar()
        # transformers would go on with random numbers in their place. The mask token is only for training.
        if missing := set(loading["missing_keys"]) - {"embeddings.mask_token"}:
            raise ValueError(f"its weights lack {min(missing)}")
        self._network = network.to(device)
        self.patch = network.config.patch_size

    def feature_map(self, pixels: np.ndarray) -> np.ndarray:
        import torch

        rows, columns = self.grid(Size(*pixels.shape[:2]))
        with _on_device, torch.inference_mode():
            batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._network.device)
            [states] = self._network(pixel_values=batch).last_hidden_state.cpu().numpy()
        return states[-rows * columns :].reshape(rows, columns, -1)
