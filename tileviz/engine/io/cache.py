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

FOLDERS = {
    "codes": "Features of pictures",
    "vocabularies": "Vocabularies",
    "activity": "Activity of videos",
    "rankings": "Latest rankings",
}
_BEING_WRITTEN = 60  # Seconds for which a half-written entry may still have its writer.


def read_entry(path: Path) -> memoryview | None:
    try:
        data = memoryview(path.read_bytes())
    except OSError:
        return None
    return data[4:] if data[:4] == _checksum(data[4:]) else None


def write_entry(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(_checksum(data) + data)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, 1).to_bytes(4, "little")  # From 1, so that a run of zeros is never valid.


class Usage(NamedTuple):
    entries: int
    size: int


def _entries(progress: Progress) -> Iterator[Path]:
    """Only tileviz's own folders, since ``TILEVIZ_CACHE`` may name a folder that holds other things."""
    for name in FOLDERS:
        for entry in (cache_root() / name).glob(f"{'[0-9a-f]' * 32}/*"):
            progress.update("Reading the cache")
            yield entry


def usage(progress: Progress = QUIET) -> dict[str, Usage]:
    """The number of entries and their bytes, for each of `FOLDERS`."""
    found = dict.fromkeys(FOLDERS, Usage(0, 0))
    for entry in _entries(progress):
        with suppress(FileNotFoundError):
            entries, size = found[entry.parts[-3]]
            found[entry.parts[-3]] = Usage(entries + 1, size + entry.stat().st_size)
    return found


def clear(progress: Progress = QUIET) -> None:
    try:
        for entry in _entries(progress):
            if not entry.name.startswith(".") or time.time() - entry.stat().st_mtime > _BEING_WRITTEN:
                entry.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot clear {error.filename}: {reason(error)}.") from error
