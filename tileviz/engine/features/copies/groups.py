"""Which pictures are copies of each other, and so which samples count as one."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.copies import miniatures
from tileviz.engine.features.copies.candidates import VIEWS, candidates
from tileviz.engine.features.fingerprints import Unreadable, fingerprint
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

#: Raise this whenever other pairs come to be found, since it is in every key.
REVISION = 1
#: Pictures whose detail correlates this well are near-copies.
LEAST_LIKENESS = 0.83
#: Look-alikes that make up this share of all the pictures, and are more than a few, show one fixed scene.
_SCENE_SHARE = 0.25
_A_FEW = 4
_PAIRS_A_BATCH = 200
_ENTRIES_KEPT = 50


class Copies(NamedTuple):
    """Sets of pictures, by their ids. Those of each of `sets` are copies or near-copies of each other.

    Each of `scenes` is a large part of the dataset that looks all alike, as from one fixed camera. Such
    pictures do not count as one, since nothing would be left to compare.
    """

    sets: tuple[tuple[str, ...], ...] = ()
    scenes: tuple[tuple[str, ...], ...] = ()


def find_copies(samples: Sequence[Sample], progress: Progress = QUIET) -> Copies:
    """Find the stills that are recompressed, resized, mirrored, slightly cropped or shifted from another."""
    stills = sorted((sample for sample in samples if sample.frames is None), key=lambda sample: sample.id)
    if len(stills) < 2:
        return Copies()
    numbers = _components(len(stills), _cached_pairs(stills, progress))
    sizes = Counter(numbers)
    members = defaultdict(list)
    for sample, number in zip(stills, numbers, strict=True):
        if sizes[number] > 1:
            members[number].append(sample.id)
    most = max(_SCENE_SHARE * len(stills), _A_FEW + 1)
    return Copies(
        sets=tuple(tuple(ids) for ids in members.values() if len(ids) < most),
        scenes=tuple(tuple(ids) for ids in members.values() if len(ids) >= most),
    )


def group_numbers(
    samples: Sequence[Sample], progress: Progress = QUIET, copies: Copies | None = None
) -> np.ndarray:
    """Return the number of the group that each sample counts as one with, from 0 in order of appearance.

    Samples are joined if they are near-copies, or have one `group`. A recording's windows have one for each
    block of time, and any that have none are joined to all the others of their file.
    """
    if copies is None:
        copies = find_copies(samples, progress)
    set_of = {name: number for number, names in enumerate(copies.sets) for name in names}
    first_with: dict[object, int] = {}
    pairs = []
    for place, sample in enumerate(samples):
        ties: list[object] = [sample.group or sample.path]
        if sample.id in set_of:
            ties.append(set_of[sample.id])
        pairs += [(place, first_with.setdefault(tie, place)) for tie in ties]
    return np.array(_components(len(samples), pairs), np.intp)


def regrouped(
    samples: Sequence[Sample], progress: Progress = QUIET, copies: Copies | None = None
) -> tuple[Sample, ...]:
    """Return the samples with a `group` for each of `group_numbers`, which folds and splits keep whole.

    A group takes the least name among its members, so a sample that is joined to no other stays as it is.
    """
    numbers = group_numbers(samples, progress, copies).tolist()
    names = defaultdict(set)
    for sample, number in zip(samples, numbers, strict=True):
        names[number].add(sample.group or sample.id)
    return tuple(
        replace(sample, group=min(names[number])) if len(names[number]) > 1 else sample
        for sample, number in zip(samples, numbers, strict=True)
    )


def alike_pairs(greys: np.ndarray, progress: Progress = QUIET) -> list[tuple[int, int]]:
    """Return pairs of miniatures that are near-copies: not all such pairs, but enough to connect each set."""
    proposed = candidates(greys, progress).tolist()
    if not proposed:
        return []
    from tileviz.engine.features.copies.likeness import likeness  # numba is slow to import.

    def confirmed(start: int) -> list[tuple[int, int]]:
        return [
            (picture, other)
            for picture, view, other in proposed[start : start + _PAIRS_A_BATCH]
            if likeness(greys[picture], greys[other], VIEWS[view]) >= LEAST_LIKENESS
        ]

    batches = parallel_map(confirmed, range(0, len(proposed), _PAIRS_A_BATCH), progress, "Finding copies")
    return [pair for batch in batches for pair in batch]


def _cached_pairs(stills: Sequence[Sample], progress: Progress) -> list[tuple[int, int]]:
    versions = [_version(sample) for sample in progress.track("Looking in the cache", stills)]
    entry = cache_root() / "copies" / key(REVISION, miniatures.REVISION) / key(versions)
    if (data := read_entry(entry)) is not None:
        return [(one, other) for one, other in json.loads(bytes(data))]

    made = miniatures.miniatures(stills, progress)
    readable = [place for place, miniature in enumerate(made) if miniature]
    if len(readable) < 2:
        return []
    greys = np.stack([miniature.grey for miniature in made if miniature])
    pairs = [(readable[one], readable[other]) for one, other in alike_pairs(greys, progress)]
    if len(readable) == len(stills):  # A file that could not be read may be readable next time.
        with suppress(UserError, OSError):
            write_entry(entry, json.dumps(pairs).encode())
            for old in sorted(entry.parent.glob("[!.]*"), key=os.path.getmtime)[:-_ENTRIES_KEPT]:
                old.unlink()
    return pairs


def _version(sample: Sample) -> str | None:
    try:
        return fingerprint(sample)
    except Unreadable:
        return None


def _components(count: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    """Return the number of each item's connected component."""
    from scipy import sparse  # Slow to import.

    ones, others = np.array(list(pairs), np.intp).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(ones)), (ones, others)), shape=(count, count))
    _, numbers = sparse.csgraph.connected_components(graph, directed=False)
    return list(numbers.tolist())
