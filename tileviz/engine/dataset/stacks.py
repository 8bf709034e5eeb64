"""Stacks: files of several slices, such as a z-stack or a time series. Each slice is a sample of its own."""

from collections.abc import Sequence
from dataclasses import replace

from tileviz.engine.dataset.model import UNLISTED, Sample, Slice


def with_file_id(sample: Sample, file_id: str) -> Sample:
    """Return a sample with the id that it has in a file of this id. A stack's own group is renamed too."""
    sample_id = f"{file_id}#frame{sample.slice_number}" if sample.slice_number else file_id
    has_own_group = sample.slice and sample.group == sample.file_id
    return replace(sample, id=sample_id, group=file_id if has_own_group else sample.group)


def slices_of(sample: Sample, total: int) -> list[Sample]:
    """Return a sample for each of a file's `total` slices, all in one group.

    Each has the labels of the whole picture. What has a place in it stays on the first.
    """
    if total == 1:
        return [sample]
    first = replace(sample, slice=Slice(0, total), group=sample.group or sample.id)
    bare = replace(first, boxes=(), unknown=(), label_images=(), paint=(), accepted=None)
    if sample.boxes or sample.unknown:  # The others may hold anything, so they are not background.
        bare = replace(bare, split=UNLISTED)
    others = (
        replace(bare, id=f"{sample.id}#frame{number}", slice=Slice(number, total))
        for number in range(1, total)
    )
    return [first, *others]


def stack_of(sample: Sample, samples: Sequence[Sample]) -> list[Sample]:
    """Return those of the samples that are slices of this one's file, in their order in it."""
    if sample.slice is None:
        return []
    own = (other for other in samples if other.slice and other.path == sample.path)
    return sorted(own, key=lambda other: other.slice_number)


def with_stacks_together(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """Return the samples, with the held-out slices of a stack in the split of any that is learned from."""
    learned = {
        sample.path: sample.split
        for sample in samples
        if sample.slice and sample.split != UNLISTED and not sample.held_out
    }
    return tuple(
        replace(sample, split=learned[sample.path]) if sample.held_out and sample.path in learned else sample
        for sample in samples
    )
