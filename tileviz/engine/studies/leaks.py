"""Keep near-copies on one side of a split, and say so where a split has them on both."""

from collections.abc import Sequence

from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.copies.groups import Copies
from tileviz.engine.wording import counted


def copied_from(samples: Sequence[Sample], others: Sequence[Sample], copies: Copies) -> set[str]:
    """Return the ids of those of `samples` that have a near-copy among the `others`."""
    other_ids = {sample.id for sample in others}
    shared = {name for names in copies.sets if other_ids.intersection(names) for name in names}
    return {sample.id for sample in samples if sample.id in shared}


def leak_warning(train: Sequence[Sample], test: Sequence[Sample], copies: Copies) -> str:
    """Say how many test samples have a near-copy or a group in training. It is empty if none has."""
    copied = copied_from(test, train, copies)
    trained_groups = {sample.group for sample in train if sample.group}
    grouped = {sample.id for sample in test if sample.group in trained_groups} - copied
    leaked = len(copied) + len(grouped)
    if not leaked:
        return ""
    causes = []
    if copied:
        causes.append("a copy or near-copy")
    if grouped:
        causes.append("a member of the same group")
    noun = "test sample" if any(sample.frames for sample in test) else "test picture"
    verb = "has" if leaked == 1 else "have"
    return (
        f"The split leaks: {leaked:,} of {counted(len(test), noun)} {verb} "
        f"{' or '.join(causes)} in training, which flatters these figures."
    )
