"""Where a model's files are: in a folder, in an ONNX file, or in Hugging Face's cache after a download."""

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tileviz.engine.errors import reason
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.features.backbones.checkpoint import weight_files
from tileviz.engine.features.backbones.download import PUBLISHED_FILES, download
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
#: The default model is fetched at this commit, so that a change by its publisher changes no one's results.
REVISIONS = {DEFAULT_MODEL: "ed25f3a31f01632728cabb09d1542f84ab7b0056"}


def is_own_network(model: str) -> bool:
    return model.lower().endswith(".onnx") and not os.path.isdir(model)


def is_on_this_machine(model: str) -> bool:
    """Say whether a model can be used without a download. This never touches the network."""
    return _local_path(model) is not None


def download_notice(model: str) -> str | None:
    """Return the sentence that announces a model's download, or None if using it downloads nothing."""
    if is_on_this_machine(model) or not _is_published_name(model):
        return None
    size = f" ({PUBLISHED[model].megabytes:,} MB)" if model in PUBLISHED else ""
    return f"Downloading {model}{size} from Hugging Face, once. Your pictures are sent nowhere."


def _local_path(model: str) -> Path | None:
    if os.path.exists(model):
        return Path(model)
    if not _is_published_name(model):
        return None
    from huggingface_hub import try_to_load_from_cache

    revision = REVISIONS.get(model)
    config, weights = (try_to_load_from_cache(model, name, revision=revision) for name in PUBLISHED_FILES)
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
        return download(model, REVISIONS.get(model), progress)
    if not path.is_dir() and not is_own_network(model):
        raise ModelError(f"Cannot load the model {model}: give a DINOv2 model's folder, or an .onnx file.")
    return path


def weights_digest(model: str, progress: Progress = QUIET) -> str:
    """Return a digest of what a model's files hold, wherever they lie. This may `obtain` them first."""
    place = obtain(model, progress)
    try:
        return key(*[_file_digest(path, _version(path)) for path in _files_of(place)])
    except OSError as error:
        file = Path(error.filename or place)
        cause = reason(error) if file == place else f"{file.name}: {reason(error)}"
        raise ModelError(f"Cannot load the model {model}: {cause}.") from error


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _files_of(place: Path) -> list[Path]:
    if place.is_dir():
        return [*place.glob("config.json"), *weight_files(place)]
    return [place, *(place.parent / name for name in _external_data(place, _version(place)))]


@lru_cache(maxsize=64)
def _external_data(path: Path, version: tuple[int, ...]) -> list[str]:
    """Return the names of the files in which an ONNX file keeps tensors, once for each `version` of it."""
    import onnx  # Slow to import.
    from google.protobuf.message import DecodeError, Message

    def locations(message: Any) -> Iterator[str]:
        """Tensors lie in graphs, in nodes' attributes, in functions and in the graphs within all those."""
        if isinstance(message, onnx.TensorProto):
            yield from (entry.value for entry in message.external_data if entry.key == "location")
            return
        for field, value in message.ListFields():
            if field.message_type:
                for part in [value] if isinstance(value, Message) else value:
                    yield from locations(part)

    with open_regular(path) as file:
        try:
            return sorted(set(locations(onnx.load_model_from_string(file.read()))))
        except DecodeError:  # Loading the network will say that it is damaged.
            return []


@lru_cache(maxsize=64)
def _file_digest(path: Path, version: tuple[int, ...]) -> str:
    """Hash a file's content, once for each `version` of it."""
    with open_regular(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
