"""Which pictures are copies of each other, and so which samples count as one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.features.copies.pairs import components, matching_pairs
from tileviz.engine.progress import QUIET, Progress

#: Look-alikes may show one fixed scene if they are more than a few, and this share of all the pictures.
_SCENE_SHARE = 0.25
_A_FEW = 4
#: They are taken for one if they hold more than this share of some class.
_MOST_OF_A_CLASS = 0.75


class Copies(NamedTuple):
    """Sets of samples, by their ids. Those of each of `sets` are copies or near-copies of each other.

    Each of `scenes` is a large part of the dataset that looks all alike, as from one fixed camera. Such
    pictures do not count as one, since a class would have nothing left to compare. Identical ones among them
    still do, and so are also in `sets`.
    """

    sets: tuple[tuple[str, ...], ...] = ()
    scenes: tuple[tuple[str, ...], ...] = ()


def find_copies(
    samples: Sequence[Sample], progress: Progress = QUIET, ignored: tuple[Area, ...] = ()
) -> Copies:
    """Find identical files, and the stills that are recompressed, resized, flipped, turned or cropped."""
    files = sorted((sample for sample in samples if sample.interval is None), key=lambda sample: sample.id)
    if len(files) < 2:
        return Copies()
    identical, alike = matching_pairs(files, ignored, progress)
    versions = components(len(files), identical)
    looks = components(len(files), identical + alike)
    scenes = _scenes(files, versions, looks)

    sets, in_scenes = defaultdict(list), defaultdict(list)
    for sample, version, look in zip(files, versions, looks, strict=True):
        sets[look, version if look in scenes else None].append(sample.id)
        if look in scenes:
            in_scenes[look].append(sample.id)
    # The slices of one stack are expected to look alike, and have one group already.
    file_ids = {sample.id: sample.file_id for sample in files}
    return Copies(
        sets=tuple(tuple(ids) for ids in sets.values() if len({file_ids[name] for name in ids}) > 1),
        scenes=tuple(map(tuple, in_scenes.values())),
    )


def _scenes(files: Sequence[Sample], versions: Sequence[int], looks: Sequence[int]) -> set[int]:
    """Return which of the `looks` are fixed scenes. Identical files have one version, and count once."""
    distinct = dict(zip(versions, zip(looks, files, strict=True), strict=True)).values()
    sizes = Counter(look for look, _ in distinct)
    large = {look for look, size in sizes.items() if size > _A_FEW and size >= _SCENE_SHARE * len(distinct)}
    in_class = Counter(sample.labels for _, sample in distinct)
    in_large = Counter(sample.labels for look, sample in distinct if look in large)
    swallowed = {labels for labels, size in in_large.items() if size > _MOST_OF_A_CLASS * in_class[labels]}
    return {look for look, sample in distinct if look in large and sample.labels in swallowed}


def group_numbers(
    samples: Sequence[Sample],
    progress: Progress = QUIET,
    copies: Copies | None = None,
    ignored: tuple[Area, ...] = (),
) -> np.ndarray:
    """Return the number of the group that each sample counts as one with, from 0 in order of appearance.

    Samples are joined if they are near-copies, or have one `group`. A recording's windows have one for each
    block of time, and any that have none are joined to all the others of their file.
    """
    if copies is None:
        copies = find_copies(samples, progress, ignored)
    set_of = {name: number for number, names in enumerate(copies.sets) for name in names}
    first_with: dict[object, int] = {}
    pairs = []
    for place, sample in enumerate(samples):
        ties: list[object] = [sample.group or sample.path]
        if sample.id in set_of:
            ties.append(set_of[sample.id])
        pairs += [(place, first_with.setdefault(tie, place)) for tie in ties]
    return np.array(components(len(samples), pairs), np.intp)


def regrouped(
    samples: Sequence[Sample],
    progress: Progress = QUIET,
    copies: Copies | None = None,
    ignored: tuple[Area, ...] = (),
) -> tuple[Sample, ...]:
    """Return the samples with a `group` for each of `group_numbers`, which folds and splits keep whole.

    A group takes the least name among its members, so a sample that is joined to no other stays as it is.
    """
    numbers = group_numbers(samples, progress, copies, ignored).tolist()
    names = defaultdict(set)
    for sample, number in zip(samples, numbers, strict=True):
        names[number].add(sample.group or sample.id)
    return tuple(
        replace(sample, group=min(names[number])) if len(names[number]) > 1 else sample
        for sample, number in zip(samples, numbers, strict=True)
    )
