"""DINOv2 (Oquab et al., 2023) on ONNX Runtime, in any size, with or without registers."""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tileviz.engine.features.backbones.base import Size, open_session, shaped_like
from tileviz.engine.features.backbones.checkpoint import Checkpoint
from tileviz.engine.progress import Progress


class PatchNetwork:
    """The sizes of a network that gives a token for each square patch of `patch` pixels a side."""

    patch: int

    def input_size(self, picture: Size) -> Size:
        return shaped_like(picture, self.patch)

    def grid(self, pixels: Size) -> Size:
        return Size(pixels.height // self.patch, pixels.width // self.patch)


class Dinov2(PatchNetwork):
    """The `Backbone` of a folder's model, on the processor. `int8` rounds its linear maps to bytes."""

    def __init__(self, folder: Path, int8: bool, progress: Progress) -> None:
        from tileviz.engine.features.backbones import transformer  # The package onnx is slow to import.

        checkpoint = Checkpoint(folder)
        graph = transformer.Transformer(checkpoint, int8, progress)
        self._session = open_session(graph.serialised(transformer.INPUTS, graph.output), graph.weights)
        self.patch = checkpoint["embeddings.patch_embeddings.projection.weight"].shape[-1]

        [positions] = checkpoint["embeddings.position_embeddings"]
        patch_positions = positions[1:]  # The first is the class token's.
        side = math.isqrt(len(patch_positions))
        self._trained_positions = patch_positions.reshape(side, side, -1)
        # The models with registers were trained with a resizing that smooths first, and the others without.
        self._antialias = checkpoint.config.has_registers

    def feature_map(self, pixels: np.ndarray) -> np.ndarray:
        rows, columns = self.grid(Size(*pixels.shape[:2]))
        count = rows * columns
        by_patch = pixels.reshape(rows, self.patch, columns, self.patch, 3)
        patches = np.einsum("rycxk->rckyx", by_patch).reshape(1, count, -1)
        positions = self._positions(rows, columns).reshape(1, count, -1)
        [[states]] = self._session.run(None, {"patches": patches, "positions": positions})
        return states[-count:].reshape(rows, columns, -1)

    def _positions(self, rows: int, columns: int) -> np.ndarray:
        """Return the position embeddings, resized from the grid that the model was trained on to this."""
        side = len(self._trained_positions)
        down = _bicubic_matrix(side, rows, self._antialias)
        across = _bicubic_matrix(side, columns, self._antialias)
        return across @ np.tensordot(down, self._trained_positions, 1)


def _bicubic_matrix(length: int, new_length: int, antialias: bool) -> np.ndarray:
    """Return the matrix, (new length, length), that resizes one axis as PyTorch's bicubic mode does.

    With antialiasing PyTorch follows Pillow, and without it OpenCV.
    """
    identity = np.eye(length, dtype=np.float32)
    if antialias:
        return np.asarray(Image.fromarray(identity).resize((length, new_length), Image.Resampling.BICUBIC))
    return cv2.resize(identity, (length, new_length), interpolation=cv2.INTER_CUBIC)
