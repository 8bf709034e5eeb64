"""Make a checked sample of each picture, from what its file, its records and its path say."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tileviz.engine.dataset.model import UNLISTED, Problem, Sample
from tileviz.engine.dataset.stacks import slices_of
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.datasets.joining import Joined
from tileviz.engine.io.datasets.membership import Membership, SplitLists
from tileviz.engine.io.datasets.path_labels import PathLabels
from tileviz.engine.io.datasets.placing import Placer
from tileviz.engine.io.media import measure, stamp_of
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress

_UNSEEKABLE = "it loads, but lacks usable keyframes, so seeks and features are very slow; convert it to MP4"
_BOXES_ON_FIRST = "its boxes name no slice, so they were put on the first; use a stack of label images"


@dataclass
class Assembled:
    """The samples, and the problems of the pictures that were unreadable or had impossible labels."""

    samples: list[Sample] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    #: The split that each picture which the annotations omit would be in, if something else described it.
    omitted: dict[str, str | None] = field(default_factory=dict)


def assemble(
    root: Path,
    pictures: list[str],
    joined: Joined,
    paths: PathLabels,
    lists: SplitLists | None,
    progress: Progress,
) -> Assembled:
    """Return a sample for each of `pictures` that can be read, or for each of its slices."""
    result = Assembled()
    placer = Placer(joined.found, result.problems)
    membership = Membership(joined, lists, paths.splits)
    for picture in progress.track("Checking pictures", pictures):
        path = Path(os.path.normpath(root / picture)) if ".." in picture else root / picture
        try:
            header, timing = measure(path, progress)
            stamp = stamp_of(path)
        except (UserError, OSError) as error:
            result.problems.append(Problem(str(path), reason(error)))
            continue
        if timing:
            result.problems += _video_problems(path, timing)

        records = joined.matched.get(picture, [])
        labels = [paths.classes[picture]] if picture in paths.classes else []
        if not paths.replace_labels:
            labels += placer.labels(records)
        boxes = placer.boxes(records, header, path)
        events = placer.events(records, timing, path)
        split = membership.split_of(picture, records, paths.describe_all)
        if split == UNLISTED and not records:
            result.omitted[picture] = membership.split_of(picture, records, is_described=True)
        if not (boxes or events or any(record.labels for record in records)):
            # A picture whose labels could not be read may hold anything, so it is not background.
            is_unknown = picture in paths.unknown or any(record.incomplete for record in records)
            split = UNLISTED if is_unknown else split
        sample = Sample(
            id=picture,
            path=path,
            width=header.width,
            height=header.height,
            frames=len(timing) if timing else None,
            stamp=stamp,
            channels=header.channels,
            pixel_size=header.pixel_size,
            labels=tuple(dict.fromkeys(labels)),
            boxes=boxes,
            unknown=placer.unknown(records, header),
            events=events,
            split=split,
            group=next((record.group for record in records if record.group), None),
        )
        result.samples += slices_of(sample, header.slices)
        if header.slices > 1 and boxes:
            result.problems.append(Problem(str(path), _BOXES_ON_FIRST))
    return result


def _video_problems(path: Path, timing: Timing) -> list[Problem]:
    """Return what is wrong with a video that loads all the same."""
    reasons = []
    if timing.shortfall:
        reasons.append(timing.shortfall)
    if not timing.seekable:
        reasons.append(_UNSEEKABLE)
    return [Problem(str(path), text) for text in reasons]
