"""Where tileviz keeps its own files, and how it writes any file."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

from tileviz.engine.errors import UserError, reason


def cache_root() -> Path:
    """The folder of everything that can be computed again. ``TILEVIZ_CACHE`` moves it."""
    return Path(os.environ.get("TILEVIZ_CACHE") or platformdirs.user_cache_dir("tileviz")).absolute()


def state_root() -> Path:
    """The folder of recent files and recovery copies. ``TILEVIZ_STATE`` moves it."""
    return Path(os.environ.get("TILEVIZ_STATE") or platformdirs.user_state_dir("tileviz")).absolute()


def key(*parts: object) -> str:
    """A file name that stands for `parts`, whose ``repr`` must be stable."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` whole or not at all.

    `durable` also waits for the disk, so that the file survives a power cut.
    """
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        scratch.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {reason(error)}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
