"""Results on disk. Each entry has a checksum, so a damaged one counts as missing and is made again."""

import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.storage import cache_root, replacing
from tileviz.engine.progress import QUIET, Progress

#: The cache's folders, and what each holds. An entry is FOLDER/KEY/NAME, where KEY is a `storage.key`.
FOLDERS = {
    "codes": "Features of pictures",
    "tokens": "Tokens of networks",
    "vocabularies": "Vocabularies",
    "activity": "Activity of videos",
    "label-images": "Contents of label images",
    "rankings": "Latest rankings",
    "miniatures": "Miniatures of pictures",
    "copies": "Lists of copies",
}
_ANY_KEY = "[0-9a-f]" * 32
_CHECKSUM_BYTES = 4
#: A half-written entry may still have its writer for this many seconds.
_WRITING_SECONDS = 60


def read_entry(path: Path) -> memoryview | None:
    """Return an entry's data, or None if it is missing or damaged."""
    try:
        content = memoryview(path.read_bytes())
    except OSError:
        return None
    checksum = content[:_CHECKSUM_BYTES]
    data = content[_CHECKSUM_BYTES:]
    return data if checksum == _checksum(data) else None


def write_entry(path: Path, data: bytes) -> None:
    """Keep `data` as an entry, unless another thread or process has that very entry open.

    Windows refuses to replace an open file. An entry's name fixes its content, so nothing is lost: the
    one that is there is either the same, or damaged and made again when it is next read.
    """
    try:
        with replacing(path) as stream:
            stream.write(_checksum(data))
            stream.write(data)
    except UserError as error:
        cause = error.__cause__
        refused_replacement = isinstance(cause, PermissionError) and cause.filename2 is not None
        if not (refused_replacement and path.is_file()):
            raise


def _checksum(data: bytes | memoryview) -> bytes:
    crc = zlib.crc32(data, 1)  # From 1, so that a run of zeros is never valid.
    return crc.to_bytes(_CHECKSUM_BYTES, "little")


class Usage(NamedTuple):
    """How many entries a folder of the cache has, and their bytes."""

    entries: int
    size: int


def _entries(folder: str, progress: Progress) -> Iterator[Path]:
    """Yield only what is named as ours, since ``TILEVIZ_CACHE`` may be a folder that holds other things."""
    for entry in (cache_root() / folder).glob(f"{_ANY_KEY}/*"):
        progress.update("Reading the cache")
        yield entry


def usage(progress: Progress = QUIET) -> dict[str, Usage]:
    """Return the usage of each of `FOLDERS`."""
    usages = {}
    for folder in FOLDERS:
        sizes = []
        for entry in _entries(folder, progress):
            with suppress(FileNotFoundError):
                sizes.append(entry.stat().st_size)
        usages[folder] = Usage(len(sizes), sum(sizes))
    return usages


def clear(progress: Progress = QUIET) -> None:
    """Delete every entry but those that are being written."""
    try:
        for folder in FOLDERS:
            for entry in _entries(folder, progress):
                with suppress(FileNotFoundError):
                    if not _is_being_written(entry):
                        entry.unlink()
    except OSError as error:
        raise UserError(f"Cannot clear {error.filename}: {reason(error)}.") from error


def _is_being_written(entry: Path) -> bool:
    return entry.name.startswith(".") and time.time() - entry.stat().st_mtime <= _WRITING_SECONDS
