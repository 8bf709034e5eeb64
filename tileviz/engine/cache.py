"""Results on disk. Each entry has a checksum, so a damaged one counts as missing and is made again."""

import zlib
from pathlib import Path

from tileviz.engine.storage import replacing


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
