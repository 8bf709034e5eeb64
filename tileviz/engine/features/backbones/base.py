"""What every backbone offers, and what those that run on ONNX Runtime share."""

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from tileviz.engine.errors import UserError

#: A network is shown about this many pixels a side, which gives DINOv2 about 24×24 tokens.
INPUT_SIDE = 336
#: A picture that is more than this many times as long as it is broad is squeezed to that.
_MAX_ASPECT = 8
#: At this level ONNX Runtime prints only fatal errors. The others reach us as exceptions.
_FATAL = 4


class ModelError(UserError):
    """The network cannot be had or run. No picture is to blame, so a job stops instead of skipping one."""


class Size(NamedTuple):
    """A height and a width, in pixels or in tokens."""

    height: int
    width: int


class Backbone(Protocol):
    """A network that gives a feature map. Any number of threads may call it, and each uses one core."""

    def input_size(self, picture: Size) -> Size:
        """Return the size that a picture is resized to for this network."""

    def grid(self, pixels: Size) -> Size:
        """Return the size of the feature map that an input of this size gives."""

    def feature_map(self, pixels: np.ndarray) -> np.ndarray:
        """Return (rows, columns, dimensions) for standardised float32 pixels, (height, width, 3)."""


def shaped_like(picture: Size, multiple: int) -> Size:
    """Return a size of about `INPUT_SIDE`² pixels in the picture's shape. Both sides are multiples."""
    aspect = np.clip(picture.width / picture.height, 1 / _MAX_ASPECT, _MAX_ASPECT)
    steps = INPUT_SIDE / multiple
    rows = max(round(steps / math.sqrt(aspect)), 1)
    columns = max(round(steps * math.sqrt(aspect)), 1)
    return Size(rows * multiple, columns * multiple)


def _runtime() -> Any:
    """Return ONNX Runtime, with its telemetry off. Nothing else may import it, in any process."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It reads this as it loads.
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For Windows, and for a caller that has loaded it before us.
    return onnxruntime


def open_session(model: str | bytes, weights: Mapping[str, np.ndarray] | None = None) -> Any:
    """Return an ONNX Runtime session for a file or a serialised graph, whose `weights` may lie outside it.

    A run stays on the thread that calls it, since pictures are already spread over the cores.
    """
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL
    # A memory pattern is planned and kept for each size of input, and pictures come in many.
    options.enable_mem_pattern = False
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )
