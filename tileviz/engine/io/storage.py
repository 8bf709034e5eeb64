"""How tileviz names its own files, and how it opens and writes any file."""

import hashlib
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tileviz.engine.errors import UserError, reason
from tileviz.engine.folders import cache_root, state_root

__all__ = ["NOT_REGULAR", "cache_root", "key", "open_regular", "replacing", "state_root", "write_text"]

NOT_REGULAR = "not a regular file"


def key(*parts: object) -> str:
    """Return a file name of 32 hexadecimal digits that stands for `parts`, whose ``repr`` must be stable."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def open_regular(path: Path) -> BinaryIO:
    """Open a file to read. A pipe or a device raises `OSError`, since reading one may never end."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(NOT_REGULAR)
    return open(path, "rb")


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


def write_text(path: Path, text: str) -> None:
    """Write a text as UTF-8, whole or not at all."""
    with replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))
