"""Where a model's files are: in a folder, in an ONNX file, or in Hugging Face's cache after a download."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tileviz.engine.errors import Cancelled, reason
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.features.backbones.checkpoint import weight_files
from tileviz.engine.io.storage import key, open_regular
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import DEFAULT_MODEL


class Published(NamedTuple):
    """A published model's title in the window, and the size of its download."""

    title: str
    megabytes: int


#: The models that the window offers. Any other DINOv2 can be named on the command line, or be in a folder.
PUBLISHED = {
    DEFAULT_MODEL: Published("DINOv2 small", 88),
    "facebook/dinov2-with-registers-small": Published("DINOv2 small, with registers", 88),
    "facebook/dinov2-base": Published("DINOv2 base", 346),
    "facebook/dinov2-large": Published("DINOv2 large", 1217),
}
_PUBLISHED_FILES = ("config.json", "model.safetensors")
#: Hugging Face counts as out of reach if it has not answered in this many seconds.
_PATIENCE = 5
_CHUNK_BYTES = 65_536

_downloading = threading.Lock()


def is_own_network(model: str) -> bool:
    return model.lower().endswith(".onnx") and not os.path.isdir(model)


def is_on_this_machine(model: str) -> bool:
    """Say whether a model can be used without a download. This never touches the network."""
    return _local_path(model) is not None


def _local_path(model: str) -> Path | None:
    if os.path.exists(model):
        return Path(model)
    if not _is_published_name(model):
        return None
    from huggingface_hub import try_to_load_from_cache

    config, weights = (try_to_load_from_cache(model, name) for name in _PUBLISHED_FILES)
    return Path(weights).parent if isinstance(config, str) and isinstance(weights, str) else None


def _is_published_name(model: str) -> bool:
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(model)
    except ValueError:
        return False
    return not is_own_network(model)


def obtain(model: str, progress: Progress = QUIET) -> Path:
    """Return a model's folder or file, after downloading it if it is not on this machine.

    The download reports its bytes to `progress`, and can be cancelled.
    """
    path = _local_path(model)
    if path is None:
        if not _is_published_name(model):
            raise ModelError(f"Cannot load the model {model}: there is no such file or folder.")
        return _download(model, progress)
    if not path.is_dir() and not is_own_network(model):
        raise ModelError(f"Cannot load the model {model}: give a DINOv2 model's folder, or an .onnx file.")
    return path


def how_to_get(model: str) -> str:
    """Return a sentence for someone whose machine cannot download the model."""
    return (
        f"Try again with a connection, or put {' and '.join(_PUBLISHED_FILES)} from "
        f"https://huggingface.co/{model} in a folder, and choose that folder as the model."
    )


def _download(model: str, progress: Progress) -> Path:
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    stage = "Downloading DINOv2"
    progress.update(stage)
    try:
        # With no connection this fails at once, where the download itself would retry for a long time.
        get_hf_file_metadata(hf_hub_url(model, "model.safetensors"), timeout=_PATIENCE)
        with _stoppable():
            for name in _PUBLISHED_FILES:
                path = hf_hub_download(model, name, tqdm_class=_bar_reporting_to(progress, stage))
    except Cancelled:
        raise
    except (errors.RepositoryNotFoundError, errors.EntryNotFoundError) as error:
        raise ModelError(
            f"Cannot load the model {model}: it is no folder here, and no public model on Hugging Face "
            f"with {' and '.join(_PUBLISHED_FILES)}."
        ) from error
    except Exception as error:  # The errors of the hub, the network and the disk share no base class.
        progress.check()
        raise ModelError(f"Cannot download {model} ({reason(error)}). {how_to_get(model)}") from error
    return Path(path).parent


@contextmanager
def _stoppable() -> Iterator[None]:
    """Have the client report often, since only its reports can stop it.

    Its Xet protocol runs in native threads that nothing stops, and its own chunks are 10 MB.
    """
    from huggingface_hub import constants

    with _downloading:
        before = constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE
        constants.HF_HUB_DISABLE_XET = True
        constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE = before


def _bar_reporting_to(progress: Progress, stage: str) -> Any:
    """Return a class of progress bar that draws nothing, and stops a download that has been cancelled."""
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.update(stage, int(self.n), int(self.total or 0))

    return Bar


def weights_digest(model: str, progress: Progress = QUIET) -> str:
    """Return a digest of what a model's files hold, wherever they lie. This may `obtain` them first."""
    place = obtain(model, progress)
    digests = []
    try:
        for path in _files_of(place):
            status = path.stat()
            version = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
            digests.append(_file_digest(path, version))
    except OSError as error:
        raise ModelError(f"Cannot load the model {model}: {reason(error)}.") from error
    return key(*digests)


def _files_of(place: Path) -> list[Path]:
    if place.is_dir():
        return [*place.glob("config.json"), *weight_files(place)]
    # Exporters put a large network's weights beside it, under one of these names.
    beside = [place.with_name(place.name + ending) for ending in (".data", "_data")]
    return [place, *filter(Path.exists, beside)]


@lru_cache(maxsize=64)
def _file_digest(path: Path, version: tuple[int, ...]) -> str:
    """Hash a file's content, once for each `version` of it."""
    with open_regular(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
