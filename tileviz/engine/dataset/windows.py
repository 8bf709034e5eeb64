"""Cut recordings into windows: short stretches of frames that are learned from as if they were pictures."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.splits import training

#: The frames in a window, as in the tiling paper.
PAPER_WINDOW = 60
#: Fitted windows take the first of these sizes that gives enough of them, or else the last.
_FITTED_SIZES = (PAPER_WINDOW, 30, 15)
_ENOUGH_WINDOWS = 120
#: A shorter gap between two events is no example of anything.
_SHORTEST_GAP = 5
#: With fewer recordings than this, they cannot be kept whole, so each is split into blocks of time.
_ENOUGH_RECORDINGS = 3
_BLOCKS = 10


class Windowing(NamedTuple):
    """How recordings are cut: every `size` frames and, if `fitted`, also where events start and end."""

    size: int = PAPER_WINDOW
    fitted: bool = False


def windowing_for(samples: Sequence[Sample], fixed_size: int | None = None) -> Windowing:
    """Return windows of a fixed size or, without one, windows that fit these recordings.

    The size follows only the recordings' length, so that marking an event calls for few new features.
    """
    if fixed_size is not None:
        return Windowing(fixed_size)
    recordings = [sample for sample in samples if sample.events] or samples
    frames = sum(sample.frames or 0 for sample in recordings)
    enough = (size for size in _FITTED_SIZES if frames >= size * _ENOUGH_WINDOWS)
    return Windowing(next(enough, _FITTED_SIZES[-1]), fitted=True)


def in_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(set(events), key=lambda event: (event.first, event.end, event.label)))


def window_edges(recording: Sample, windowing: Windowing) -> list[int]:
    """Return the frame at which each window starts, and then the recording's end.

    A regular cut gives way to any other edge within half a window, so that it leaves no sliver.
    """
    fixed = {0, recording.frames or 1}
    if windowing.fitted:
        ends = (frame for event in recording.events for frame in (event.first, event.end))
        fixed.update(frame for frame in ends if frame < (recording.frames or 1))
    size = windowing.size
    edges = [0]
    for start, end in pairwise(sorted(fixed)):
        regular = range(start - start % size, end, size)
        edges += [cut for cut in regular if start + size / 2 <= cut <= end - size / 2]
        edges.append(end)
    return edges


def blank_windows(recording: Sample, windowing: Windowing) -> list[Sample]:
    """Return all of a recording's windows, without labels. Each one's group is its block of time."""
    spans = list(pairwise(window_edges(recording, windowing)))
    return [
        replace(
            recording,
            id=f"{recording.id}#{first}",
            interval=(first, end),
            labels=(),
            events=(),
            paint=tuple(stroke for stroke in recording.paint if first <= stroke.frame < end),
            group=f"{recording.id}@{number * _BLOCKS // len(spans)}",
        )
        for number, (first, end) in enumerate(spans)
    ]


def touched(edges: Sequence[int], event: Event) -> range:
    """Return the numbers of the windows that an event reaches into, given `window_edges`."""
    last = len(edges) - 2
    return range(
        min(bisect_right(edges, event.first) - 1, last), min(bisect_left(edges, event.end), last + 1)
    )


@lru_cache(maxsize=64)  # An edit of one recording must not cut all the others anew.
def _labelled_windows(recording: Sample, windowing: Windowing, group: str | None) -> list[Sample]:
    """Return a recording's windows with their events' labels, all in `group` if there is one.

    A window is an event's if the event fills it, or half a regular one, or more of it than of any other.
    One that an event only grazes is left out, being neither. An event's windows share a group.
    """
    edges = window_edges(recording, windowing)
    windows = blank_windows(recording, windowing)
    groups = [group or window.group for window in windows]
    labels: dict[int, list[str]] = {}  # For each window that some event touches.
    for event in in_order(recording.events):
        numbers = touched(edges, event)
        shared = {n: min(event.end, edges[n + 1]) - max(event.first, edges[n]) for n in numbers}
        enough = min(windowing.size / 2, max(shared.values()))
        for number in numbers:
            groups[number] = groups[numbers.start]
            labels.setdefault(number, [])
            if shared[number] >= min(enough, edges[number + 1] - edges[number]):
                labels[number].append(event.label)

    kept = []
    for number, window in enumerate(windows):
        first, end = window.span
        if labels.get(number) or (number not in labels and end - first >= min(_SHORTEST_GAP, windowing.size)):
            own = tuple(dict.fromkeys([*recording.labels, *labels.get(number, ())]))
            kept.append(replace(window, labels=own, group=groups[number]))
    return kept


def in_windows(samples: Sequence[Sample], windowing: Windowing) -> tuple[Sample, ...]:
    """Replace each recording that has events by its windows. Those that no event touches are negatives.

    An unmarked recording beside them is left out, since it may hold any event.
    """
    marked = sum(bool(sample.events) for sample in samples)
    if not marked:
        return tuple(samples)
    found: list[Sample] = []
    for sample in samples:
        if sample.events:
            whole = sample.id if marked >= _ENOUGH_RECORDINGS else None
            found += _labelled_windows(sample, windowing, sample.group or whole)
        elif sample.frames is None or sample.all_classes:
            found.append(sample)
    return tuple(found)


def in_stretches(samples: Sequence[Sample]) -> list[Sample]:
    """Return the samples with the groups that a chance level needs, where recordings are few.

    A split keeps three recordings whole, but three draws say nothing of chance. So with fewer than ten, each
    is parted into as many stretches of time as it has events, and enough to make ten in all. An event
    stays whole, and so does a group that the user gave.
    """
    windows = sorted(filter(_is_grouped_by_time, samples), key=lambda window: (window.path, window.span))
    recordings = {window.path for window in windows}
    if not 0 < len(recordings) < _BLOCKS:
        return list(samples)
    goes_on = [False, *(_share_an_event(earlier, later) for earlier, later in pairwise(windows))]
    steps = list(zip(windows, goes_on, strict=True))
    events = Counter(window.path for window, continues in steps if window.labels and not continues)

    group_of = {}
    group = ""
    for window, continues in steps:
        if not continues:
            stretches = max(math.ceil(_BLOCKS / len(recordings)), events[window.path])
            first, _ = window.span
            group = f"{window.path}@{first * stretches // (window.frames or 1)}"
        group_of[window.id] = group
    return [replace(sample, group=group_of.get(sample.id, sample.group)) for sample in samples]


def _is_grouped_by_time(sample: Sample) -> bool:
    """Say whether this is a window whose group is its recording, or a block of that."""
    recording, _, _ = sample.id.rpartition("#")
    group = sample.group or ""
    return bool(sample.interval) and (group == recording or group.startswith(f"{recording}@"))


def _share_an_event(earlier: Sample, later: Sample) -> bool:
    _, end = earlier.span
    first, _ = later.span
    are_neighbours = earlier.path == later.path and end == first
    return are_neighbours and bool(later.labels) and earlier.labels == later.labels


def examples(samples: Sequence[Sample], windowing: Windowing, split: str | None = None) -> tuple[Sample, ...]:
    """Return the samples to learn from, with marked recordings cut into windows."""
    return in_windows(training(samples, split), windowing)
