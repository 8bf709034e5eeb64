"""Load the backbone that the settings name, and run it on a picture."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tileviz.engine.errors import Cancelled, reason
from tileviz.engine.features.backbones import int8, models, pytorch
from tileviz.engine.features.backbones.base import Backbone, ModelError
from tileviz.engine.features.backbones.crops import picture_tokens
from tileviz.engine.features.backbones.dinov2 import Dinov2
from tileviz.engine.features.backbones.own import OwnNetwork
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import DEFAULT_MODEL, FeatureSettings

#: This many of the networks that were used last stay in memory.
_KEPT = 2

#: The loaded networks, by the digest of their weights and their precision. The one used last is last.
_loaded: OrderedDict[tuple[str, str], Backbone] = OrderedDict()
_loading = threading.Lock()


def precision_of(settings: FeatureSettings) -> str:
    """Return the numbers that this machine computes in under these settings: "int8" or "float32"."""
    if models.is_own_network(settings.model):
        return "float32"  # It runs as it was written.
    if settings.precision == "float32" or (settings.precision == "auto" and pytorch.gpu()):
        return "float32"
    return "int8" if int8.is_exact_here() else "float32"


def load(settings: FeatureSettings, progress: Progress = QUIET) -> Backbone:
    """Return the backbone, which all threads share. It is downloaded first if need be."""
    precision = precision_of(settings)
    version = (models.weights_digest(settings.model, progress), precision)
    with _loading:
        if version not in _loaded:
            with _blaming(settings.model, "load"):
                _loaded[version] = _read(settings.model, precision, progress)
        _loaded.move_to_end(version)
        if len(_loaded) > _KEPT:
            _loaded.popitem(last=False)
        return _loaded[version]


def _read(model: str, precision: str, progress: Progress) -> Backbone:
    progress.update("Loading the network")
    path = models.obtain(model, progress)
    if models.is_own_network(model):
        return OwnNetwork(path)
    if precision == "float32":
        device = pytorch.gpu()
        return pytorch.TorchDinov2(path, device) if device else Dinov2(path, False, progress)
    rounded = Dinov2(path, True, progress)
    if model == DEFAULT_MODEL:  # The tests check this one, which spares each start a second.
        return rounded
    return int8.if_faithful(rounded, Dinov2(path, False, progress))


def tokens(picture: np.ndarray, settings: FeatureSettings, progress: Progress = QUIET) -> np.ndarray:
    """Return an RGB picture's tokens, (rows, columns, dimensions), each of unit length.

    They are rounded to float16, as the cache keeps them, so that no result depends on what is cached.
    """
    backbone = load(settings, progress)
    with _blaming(settings.model, "use"):
        return picture_tokens(backbone, picture, settings.detail, progress).astype(np.float16)


@contextmanager
def _blaming(model: str, action: str) -> Iterator[None]:
    """Turn whatever goes wrong into one line about the model."""
    try:
        yield
    except (Cancelled, ModelError, MemoryError):
        raise
    except Exception as error:  # The libraries' errors share no base class.
        raise ModelError(f"Cannot {action} the model {model}: {reason(error).rstrip('.')}.") from error
