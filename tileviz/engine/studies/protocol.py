"""Which samples an experiment learns from, and which it tests on."""

from collections.abc import Sequence
from typing import NamedTuple

from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import random_split
from tileviz.engine.dataset.windows import examples
from tileviz.engine.errors import UserError
from tileviz.engine.settings import MAX_SPLITS, EvaluationSettings

DEFAULT_SPLITS = 3
MAX_SAMPLES = 50_000


class Split(NamedTuple):
    train: tuple[Sample, ...]
    test: tuple[Sample, ...]


class SplitPlan(NamedTuple):
    """`own` says that the one split is the dataset's."""

    splits: list[Split]
    description: str
    own: bool = False


def _own(samples: Sequence[Sample], split: str | None) -> Split:
    train = examples(samples, split)
    learned = {sample.path for sample in train}
    held_out = [s for s in samples if s.held_out and s.path not in learned]
    # Benchmarks often ship their test split without its labels.
    name = "test" if any(s.split == "test" and s.all_classes for s in held_out) else "val"
    return Split(train, examples([s for s in held_out if s.split == name], "all"))


def _draw(
    samples: Sequence[Sample], source: LabelSource, settings: EvaluationSettings, split: str | None
) -> SplitPlan:
    if not (settings.splits or settings.per_class or settings.by_group):
        own = _own(samples, split)
        if any(sample.classes(source) for sample in own.test):
            return SplitPlan([own], "the dataset's own split", own=True)
    labelled = {sample.split for sample in samples if sample.classes(source)}
    pool = examples([sample for sample in samples if split or sample.split in labelled], split or "all")
    classes_to_compare(pool, source)
    if settings.by_group:
        groups = sorted({sample.group for sample in pool if sample.group})
        if not 2 <= len(groups) <= MAX_SPLITS:
            raise UserError(
                f"Leaving out each group needs from 2 to {MAX_SPLITS} groups, and there are {len(groups):,}. "
                "Give them in the 'group' column of a CSV."
            )
        sides = [
            ([s for s in pool if s.group != name], [s for s in pool if s.group == name]) for name in groups
        ]
        text = f"each of {len(groups)} groups left out in turn"
    else:
        count = settings.splits or DEFAULT_SPLITS
        sides = [random_split(pool, seed, settings.per_class) for seed in range(count)]
        share = f"{settings.per_class:,} a class" if settings.per_class else "half"
        text = f"{count} random split{'s' * (count > 1)}, {share} to train"
    return SplitPlan([Split(tuple(train), tuple(test)) for train, test in sides], text)


def draw_splits(
    samples: Sequence[Sample], source: LabelSource, settings: EvaluationSettings, split: str | None = None
) -> SplitPlan:
    """Only from the dataset's `split`, if one is named. Raises `UserError`, before any slow work."""
    protocol = _draw(samples, source, settings, split)
    for train, test in protocol.splits:
        if len(train) + len(test) > MAX_SAMPLES:
            raise UserError(
                f"An evaluation takes up to {MAX_SAMPLES:,} samples, not {len(train) + len(test):,}."
            )
        kinds = {frozenset(sample.classes(source)) for sample in train} or {frozenset()}
        learned = frozenset.union(*kinds) - frozenset.intersection(*kinds)
        if not any(learned & {*s.classes(source)} for s in test):
            raise UserError(
                "There are too few examples both to learn and to test. "
                "Each class needs at least two pictures, or two events well apart in time."
            )
    return protocol
