"""Labelled stretches of a recording, and the windows that it is cut into for learning."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.splits import training

#: Frames in a window, as in the tiling paper.
WINDOW = 60
#: With fewer recordings than this, each is split into this many blocks of time.
_ENOUGH_RECORDINGS, _BLOCKS = 3, 10


def in_order(events: Iterable[Event]) -> tuple[Event, ...]:
    return tuple(sorted(set(events), key=lambda event: (*event[1:], event.label)))


def window_count(recording: Sample) -> int:
    """A remainder of less than half a window joins the last one."""
    return max(int((recording.frames or 0) / WINDOW + 0.5), 1)


def window(recording: Sample, number: int, labels: tuple[str, ...] = (), group: str | None = None) -> Sample:
    """Windows lie on a fixed grid, so marking an event never calls for new features."""
    count, first = window_count(recording), number * WINDOW
    return replace(
        recording,
        id=f"{recording.id}#{first}",
        interval=(first, first + WINDOW if number < count - 1 else recording.frames or 1),
        labels=labels,
        events=(),
        group=group or f"{recording.id}@{number * _BLOCKS // count}",
    )


def touched(recording: Sample, event: Event) -> range:
    """The numbers of the windows that an event reaches into."""
    last = window_count(recording) - 1
    return range(min(event.first // WINDOW, last), min((event.end - 1) // WINDOW, last) + 1)


@lru_cache(maxsize=64)  # An edit of one recording must not cut all the others anew.
def _windows(recording: Sample, group: str | None) -> list[Sample]:
    """A window is an event's if it is half filled by it, or holds more of it than any other window.

    One that an event only grazes is neither positive nor negative. An event's windows share a group.
    """
    labels: dict[int, dict[str, None]] = {}
    groups: dict[int, str | None] = {}
    for event in in_order(recording.events):
        numbers = touched(recording, event)
        shared = [min(event.end, (n + 1) * WINDOW) - max(event.first, n * WINDOW) for n in numbers]
        own = groups.get(numbers[0]) or window(recording, numbers[0], group=group).group
        for number, frames in zip(numbers, shared, strict=True):
            groups[number] = own
            labels.setdefault(number, {}).update(
                [(event.label, None)] * (frames >= min(WINDOW / 2, max(shared)))
            )
    return [
        window(
            recording, n, tuple(dict.fromkeys([*recording.labels, *labels.get(n, ())])), groups.get(n, group)
        )
        for n in range(window_count(recording))
        if labels.get(n, True)
    ]


def in_windows(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """Each recording with events gives way to its windows. Those that no event touches are negatives.

    An unmarked recording beside them is left out, since it may hold any event.
    """
    recordings = sum(bool(sample.events) for sample in samples)
    if not recordings:
        return tuple(samples)
    found: list[Sample] = []
    for sample in samples:
        if sample.events:
            found += _windows(
                sample, sample.group or (sample.id if recordings >= _ENOUGH_RECORDINGS else None)
            )
        elif sample.frames is None or sample.all_classes:
            found.append(sample)
    return tuple(found)


def examples(samples: Sequence[Sample], split: str | None = None) -> tuple[Sample, ...]:
    """The samples to learn from, with marked recordings cut into windows."""
    return in_windows(training(samples, split))
