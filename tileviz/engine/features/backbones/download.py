"""Download a published model to the Hugging Face cache, with progress. It can be cancelled, and resumes."""

import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tileviz.engine.errors import Cancelled, reason
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.progress import Progress

_WEIGHTS = "model.safetensors"
PUBLISHED_FILES = ("config.json", _WEIGHTS)
_STAGE = "Downloading DINOv2"
#: Hugging Face counts as out of reach if it has not answered in this many seconds.
_PATIENCE = 5
#: The client's settings during our downloads. Its telemetry would describe this machine, in requests of its
#: own too. Only its reports can stop it, and those are rare with its own chunks and with its Xet protocol.
_CLIENT_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": True,
    "HF_HUB_DISABLE_XET": True,
    "DOWNLOAD_CHUNK_SIZE": 65_536,
}

_downloading = threading.Lock()


def how_to_get(model: str) -> str:
    """Return a sentence for someone whose machine cannot download the model."""
    return (
        f"Try again with a connection, or put {' and '.join(PUBLISHED_FILES)} from "
        f"https://huggingface.co/{model} in a folder, and choose that folder as the model."
    )


def download(model: str, revision: str | None, progress: Progress) -> Path:
    """Fetch a model at this commit, or else at its latest, and return its folder."""
    from huggingface_hub import errors, hf_hub_download

    progress.update(_STAGE)
    bar = _bar_reporting_to(progress)
    try:
        with _client_set_up():
            _fetch_weights(model, revision, bar)
            for name in PUBLISHED_FILES:
                path = hf_hub_download(model, name, revision=revision, tqdm_class=bar)
    except Cancelled:
        raise
    except (errors.RepositoryNotFoundError, errors.EntryNotFoundError) as error:
        raise ModelError(
            f"Cannot load the model {model}: it is no folder here, and no public model on Hugging Face "
            f"with {' and '.join(PUBLISHED_FILES)}."
        ) from error
    except Exception as error:  # The errors of the hub, the network and the disk share no base class.
        progress.check()
        raise ModelError(f"Cannot download {model} ({reason(error)}). {how_to_get(model)}") from error
    return Path(path).parent


def _fetch_weights(model: str, revision: str | None, bar: Any) -> None:
    """Put the weights where `hf_hub_download` finds them, going on from what an earlier try has left.

    That function itself throws away an unfinished file.
    """
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.file_download import http_get, repo_folder_name
    from huggingface_hub.utils import WeakFileLock, build_hf_headers

    url = hf_hub_url(model, _WEIGHTS, revision=revision)
    # With no connection this fails at once, where the download itself would retry for a long time.
    published = get_hf_file_metadata(url, timeout=_PATIENCE)
    digest = published.etag or ""
    if not re.fullmatch("[0-9a-f]{64}", digest):  # Without its SHA-256, a joined file cannot be checked.
        return
    blob = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=model, repo_type="model"), "blobs", digest)
    blob.parent.mkdir(parents=True, exist_ok=True)
    part = blob.with_suffix(".part")
    with WeakFileLock(blob.with_suffix(".lock")):  # A cluster's workers may share the cache.
        if blob.exists():
            return
        with part.open("ab") as file:
            http_get(
                url,
                file,
                resume_size=file.tell(),
                expected_size=published.size,
                headers=build_hf_headers(),
                tqdm_class=bar,
            )
        with part.open("rb") as file:
            is_sound = hashlib.file_digest(file, "sha256").hexdigest() == digest
        if not is_sound:
            part.unlink()
            raise OSError("the file arrived damaged")
        part.replace(blob)


@contextmanager
def _client_set_up() -> Iterator[None]:
    """Apply `_CLIENT_SETTINGS` for a while, since the client may also serve the program that calls us."""
    from huggingface_hub import constants

    with _downloading:
        before = {name: getattr(constants, name) for name in _CLIENT_SETTINGS}
        vars(constants).update(_CLIENT_SETTINGS)
        try:
            yield
        finally:
            vars(constants).update(before)


def _bar_reporting_to(progress: Progress) -> Any:
    """Return a class of progress bar that draws nothing, and stops a download that has been cancelled."""
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.update(_STAGE, int(self.n), int(self.total or 0))

    return Bar
