"""Which classes a set of samples can be compared by."""

from collections.abc import Sequence

from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.errors import UserError

MAX_CLASSES = 500


def classes_to_compare(samples: Sequence[Sample], source: LabelSource) -> list[str]:
    """The classes that some samples have and others lack. Raises `UserError` if there are none."""
    sets = {frozenset(sample.classes(source)) for sample in samples}
    names = sorted(frozenset().union(*sets), key=str.casefold)
    if not names:
        raise UserError(
            "No picture has a label, so there is nothing to compare. "
            "Label some, or use a folder for each class."
        )
    if len(sets) == 1:
        raise UserError(
            f"Every picture is “{names[0]}”. Add a second class, or unlabelled background pictures."
        )
    if len(names) > MAX_CLASSES:
        raise UserError(f"The dataset has {len(names):,} classes; the limit is {MAX_CLASSES}.")
    everywhere = frozenset.intersection(*sets)
    return [name for name in names if name not in everywhere]
