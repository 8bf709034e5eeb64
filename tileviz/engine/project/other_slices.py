"""Give a project that knows only the first slice of each stack the other slices too."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tileviz.engine.dataset.model import UNLISTED, Problem, Sample
from tileviz.engine.dataset.stacks import slices_of
from tileviz.engine.errors import UserError
from tileviz.engine.io.images import read_header
from tileviz.engine.progress import Progress

_STACK_SUFFIXES = (".tif", ".tiff")
_NOT_LEARNED = (
    "the project has labels only for its first slice, so the others are shown and measured but not "
    "learned from; open the folder again to read theirs"
)


def with_other_slices(samples: Sequence[Sample], progress: Progress) -> tuple[list[Sample], list[Problem]]:
    """Return the samples with every slice, and a note for each stack of which only the first has labels.

    The new slices are unlisted, so the project learns from the same pictures as before.
    """
    completed = []
    notes = []
    for sample in progress.track("Looking for stacks", samples):
        first, *others = slices_of(sample, _count_slices(sample))
        completed += [first, *(replace(other, split=UNLISTED) for other in others)]
        if others and (sample.labels or sample.is_annotated):
            notes.append(Problem(str(sample.path), _NOT_LEARNED))
    return completed, notes


def _count_slices(sample: Sample) -> int:
    if sample.path.suffix.lower() in _STACK_SUFFIXES:
        with suppress(UserError):  # The job that needs this picture will say what is wrong with it.
            return read_header(sample.path).slices
    return 1
