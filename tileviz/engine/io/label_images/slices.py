"""Say which slice of a stack each label image, or each slice of one, belongs to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.label_images.pairing import Pair
from tileviz.engine.io.label_images.value_counts import Counted, ValueCounts


class Part(NamedTuple):
    """A sample, and what a label image holds for it: in one slice, or with no `slice_number` as a whole."""

    sample: Sample
    value_counts: ValueCounts
    slice_number: int | None = None


def slices_by_file(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    """Return each file's samples, by its id. A picture that is no stack has one."""
    slices = defaultdict(list)
    for sample in samples:
        slices[sample.file_id].append(sample)
    return slices


def share_out(
    series: str, pair: Pair, counted: Counted, slices: Sequence[Sample], doubts: list[str]
) -> list[Part]:
    """Return the parts of a label image, for its picture's `slices`. Add to `doubts` if they do not tally."""
    if len(counted.value_counts) > 1:
        return [
            Part(sample, value_counts, sample.slice_number)
            for sample, value_counts in zip(slices, counted.value_counts, strict=True)
        ]
    [value_counts] = counted.value_counts
    if value_counts.slices > 1:
        doubts.append(f"Stacks of labels in {series} belong to single pictures, which took the first slice.")
    elif pair.frame is None and len(slices) > 1:
        doubts.append(f"Single label images in {series} belong to stacks, and were put on the first slice.")
    number = pair.frame or 0
    if number >= len(slices):
        doubts.append(f"{pair.label_image.path} was left out, since its picture has no frame {number}.")
        return []
    return [Part(slices[number], value_counts)]
