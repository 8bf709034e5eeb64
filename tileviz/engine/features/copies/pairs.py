"""Find the pairs of files that are identical or near-copies, and keep them in the cache."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.copies import miniatures
from tileviz.engine.features.copies.candidates import PROPOSED_A_VIEW, VIEWS, candidates
from tileviz.engine.features.covering import hidden_pixels
from tileviz.engine.features.fingerprints import Unreadable, fingerprint
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Raise this whenever other pairs come to be found, since it is in every key.
REVISION = 3
_PAIRS_A_BATCH = 200
_ENTRIES_KEPT = 50
_BYTES_A_READ = 2**22

Pairs = list[tuple[int, int]]


def matching_pairs(
    files: Sequence[Sample], ignored: tuple[Area, ...], progress: Progress
) -> tuple[Pairs, Pairs]:
    """Return the places of identical files, and of near-copies: enough pairs of each to connect every set."""
    if hidden_pixels(ignored, (miniatures.SIDE, miniatures.SIDE)).all():
        return [], []
    versions = [_version(sample) for sample in progress.track("Looking in the cache", files)]
    entry = cache_root() / "copies" / key(REVISION, miniatures.REVISION) / key(versions, ignored)
    if (data := read_entry(entry)) is not None:
        identical, alike = ([(one, other) for one, other in pairs] for pairs in json.loads(bytes(data)))
        return identical, alike

    stills = [place for place, sample in enumerate(files) if sample.frames is None]
    made = miniatures.miniatures([files[place] for place in stills], progress, ignored)
    small = {place: miniature for place, miniature in zip(stills, made, strict=True) if miniature}
    digests = {place: miniature.digest for place, miniature in small.items()}
    digests |= _digests_of_videos(files, progress)
    first_with: dict[bytes, int] = {}
    firsts = {place: first_with.setdefault(digest, place) for place, digest in digests.items() if digest}
    identical = [(first, place) for place, first in firsts.items() if first != place]

    distinct = [place for place in small if firsts[place] == place]
    greys = np.array([small[place].grey for place in distinct])
    alike = [(distinct[one], distinct[other]) for one, other in alike_pairs(greys, progress)]
    if all(made) and all(digests.values()):  # A file that could not be read may be readable next time.
        with suppress(UserError, OSError):
            write_entry(entry, json.dumps([identical, alike]).encode())
            for old in sorted(entry.parent.glob("[!.]*"), key=os.path.getmtime)[:-_ENTRIES_KEPT]:
                old.unlink()
    return identical, alike


def alike_pairs(greys: np.ndarray, progress: Progress = QUIET) -> Pairs:
    """Return pairs of miniatures that are near-copies: not all such pairs, but enough to connect each set.

    A picture proposes only its nearest few, so a large set may first come out in parts. One member of each
    part then searches again, without the others.
    """
    pairs: Pairs = []
    kept = np.arange(len(greys))
    asking = np.ones(len(greys), bool)
    while len(kept) > 1 and asking.any():
        proposed = candidates(greys[kept], progress)
        proposed = proposed[asking[proposed[:, 0]] | asking[proposed[:, 2]]]
        found = _confirmed(greys[kept], proposed.tolist(), progress)
        pairs += [(int(kept[one]), int(kept[other])) for one, other in found]
        _, firsts, sizes = np.unique(components(len(kept), found), return_index=True, return_counts=True)
        kept, asking = kept[firsts], sizes > PROPOSED_A_VIEW
    return pairs


def components(count: int, pairs: Pairs) -> list[int]:
    """Return the number of each item's connected component."""
    from scipy import sparse  # Slow to import.

    ones, others = np.array(pairs, np.intp).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(ones)), (ones, others)), shape=(count, count))
    _, numbers = sparse.csgraph.connected_components(graph, directed=False)
    return list(numbers.tolist())


def _confirmed(greys: np.ndarray, proposed: list[list[int]], progress: Progress) -> Pairs:
    """Return those of the `candidates` whose detail agrees."""
    if not proposed:
        return []
    from tileviz.engine.features.copies.likeness import are_near_copies  # numba is slow to import.

    def confirmed(start: int) -> Pairs:
        return [
            (picture, other)
            for picture, view, other in proposed[start : start + _PAIRS_A_BATCH]
            if are_near_copies(greys[picture], greys[other], VIEWS[view])
        ]

    batches = parallel_map(confirmed, range(0, len(proposed), _PAIRS_A_BATCH), progress, "Finding copies")
    return [pair for batch in batches for pair in batch]


def _digests_of_videos(files: Sequence[Sample], progress: Progress) -> dict[int, bytes]:
    """Return a digest of each video that has as many bytes as another, since no others can be identical."""
    sizes = {place: sample.stamp[0] for place, sample in enumerate(files) if sample.frames}
    counts = Counter(sizes.values())
    suspects = [place for place, size in sizes.items() if counts[size] > 1]
    return {place: _digest(files[place], progress) for place in progress.track("Comparing videos", suspects)}


def _digest(sample: Sample, progress: Progress) -> bytes:
    """Return the digest of a file's bytes, which is empty if it cannot be read."""
    digest = hashlib.sha256()
    with suppress(OSError), open(sample.path, "rb") as stream:
        while chunk := stream.read(_BYTES_A_READ):
            progress.check()
            digest.update(chunk)
        return digest.digest()
    return b""


def _version(sample: Sample) -> str | None:
    try:
        return fingerprint(sample)
    except Unreadable:
        return None
