"""Decode the commonest label image, a PNG of 8-bit indices, without the overhead of Pillow's class."""

import struct
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from tileviz.engine.io.images import MAX_PIXELS

#: A PNG starts with its signature and a header chunk: width, height, depth, colour type and interlace.
_START = struct.Struct(">8s8xIIBB2xB4x")
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHUNK_START = struct.Struct(">I4s")
_CHECKSUM_BYTES = 4
_GREY = 0
_PALETTE = 3
#: Chunks that change neither the values nor their orientation.
_HARMLESS = {b"pHYs", b"gAMA", b"cHRM", b"sRGB", b"tIME", b"bKGD", b"tRNS"}


def read_plain_png(path: str | Path) -> tuple[np.ndarray, tuple[int, ...]] | None:
    """Return the values and the palette of such a file, and None for any other file or a damaged one."""
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(_START.size)
            signature, width, height, depth, colour_type, interlace = _START.unpack(start)
            is_plain = (signature, depth, interlace) == (_SIGNATURE, 8, 0) and colour_type in (
                _GREY,
                _PALETTE,
            )
            if not is_plain or not 0 < width * height <= MAX_PIXELS:
                return None
            chunks = _chunks(file.readall())
        if not chunks.keys() <= _HARMLESS | {b"PLTE", b"IDAT"}:
            return None
        image = Image.frombytes("L", (width, height), b"".join(chunks[b"IDAT"]), "zip", "L")
        palette = _colours(chunks[b"PLTE"][0]) if colour_type == _PALETTE else ()
    except (OSError, struct.error, KeyError, ValueError):
        return None
    return np.frombuffer(image.tobytes(), np.uint8).reshape(height, width), palette


def _chunks(data: bytes) -> dict[bytes, list[bytes]]:
    """Return the contents of the chunks before the last, by their kind."""
    chunks: dict[bytes, list[bytes]] = {}
    place = 0
    while True:
        length, kind = _CHUNK_START.unpack_from(data, place)
        if kind == b"IEND":
            return chunks
        place += _CHUNK_START.size
        chunks.setdefault(kind, []).append(data[place : place + length])
        place += length + _CHECKSUM_BYTES


@lru_cache(maxsize=16)
def _colours(palette: bytes) -> tuple[int, ...]:
    return tuple(int.from_bytes(palette[start : start + 3], "big") for start in range(0, len(palette), 3))
