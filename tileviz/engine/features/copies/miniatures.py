"""A tiny grey version of each picture, kept in the cache. It is all that finding copies looks at."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.covering import covered
from tileviz.engine.features.fingerprints import fingerprint
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Raise this whenever a miniature is made differently, since it is in every key.
REVISION = 2
#: Every picture is stretched to a square of this many pixels a side.
SIDE = 64
_DECODED_PIXELS = 256 * 256
#: A thread takes this many samples at a time, since one alone is too little work to hand over.
_BATCH = 16
_DIGEST_BYTES = 16


class Miniature(NamedTuple):
    """A picture's `grey` pixels, (SIDE, SIDE) uint8, and its `colour`: how far its channels differ.

    Identical pictures have the same `digest`.
    """

    grey: np.ndarray
    colour: int
    digest: bytes


def miniatures(
    samples: Sequence[Sample], progress: Progress = QUIET, ignored: tuple[Area, ...] = ()
) -> list[Miniature | None]:
    """Return each sample's miniature, or None if it cannot be read. A video's is of its middle frame."""

    def of_batch(first: int) -> list[Miniature | None]:
        return [_cached(sample, ignored, progress) for sample in samples[first : first + _BATCH]]

    batches = parallel_map(of_batch, range(0, len(samples), _BATCH), progress, "Looking at pictures")
    return [miniature for batch in batches for miniature in batch]


def _cached(sample: Sample, ignored: tuple[Area, ...], progress: Progress) -> Miniature | None:
    progress.check()
    try:
        entry = cache_root() / "miniatures" / key(REVISION, ignored) / fingerprint(sample)
        if (data := read_entry(entry)) is not None:
            grey = np.frombuffer(data[1 + _DIGEST_BYTES :], np.uint8).reshape(SIDE, SIDE)
            return Miniature(grey, data[0], bytes(data[1 : 1 + _DIGEST_BYTES]))
        picture = read_picture(sample, middle_frame(sample), _DECODED_PIXELS, progress.silent(), ignored)
    except UserError:
        return None  # The file is listed as a problem when it is encoded.
    made = miniature_of(covered(picture, ignored))
    with suppress(UserError):  # The miniature is good even if it cannot be kept.
        write_entry(entry, bytes([made.colour]) + made.digest + made.grey.tobytes())
    return made


def miniature_of(picture: np.ndarray) -> Miniature:
    """Return the miniature of an RGB picture."""
    small = cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    red, green, blue = cv2.split(small)
    spread = cv2.max(cv2.absdiff(red, green), cv2.absdiff(blue, green))
    digest = hashlib.sha256(str(picture.shape).encode() + picture.tobytes()).digest()[:_DIGEST_BYTES]
    return Miniature(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), round(float(spread.mean())), digest)
