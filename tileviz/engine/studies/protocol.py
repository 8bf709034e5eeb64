"""Which samples an experiment learns from, and which it tests on."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import random_split
from tileviz.engine.dataset.windows import Windowing, examples
from tileviz.engine.errors import UserError
from tileviz.engine.settings import MAX_SPLITS, EvaluationSettings
from tileviz.engine.wording import counted

DEFAULT_SPLITS = 3
MAX_SAMPLES = 50_000


class Split(NamedTuple):
    """The samples to learn from, and those to test on."""

    train: tuple[Sample, ...]
    test: tuple[Sample, ...]


class SplitPlan(NamedTuple):
    """A study's splits, and how they were made, in words. `own` says that the one split is the dataset's."""

    splits: list[Split]
    description: str
    own: bool = False


def draw_splits(
    samples: Sequence[Sample],
    source: LabelSource,
    settings: EvaluationSettings,
    windowing: Windowing,
    split: str | None = None,
) -> SplitPlan:
    """Divide the samples as the settings ask, drawing only on the dataset's `split` if one is named.

    Raises `UserError` if the samples are too many, or too few.
    """
    plan = _plan(samples, source, settings, windowing, split)
    for each in plan.splits:
        _check(each, source)
    return plan


def _plan(
    samples: Sequence[Sample],
    source: LabelSource,
    settings: EvaluationSettings,
    windowing: Windowing,
    split: str | None,
) -> SplitPlan:
    if not (settings.splits or settings.per_class or settings.by_group):
        own = _own_split(samples, windowing, split)
        if any(sample.classes(source) for sample in own.test):
            return SplitPlan([own], "the dataset's own split", own=True)
    pool = _pool(samples, source, windowing, split)
    classes_to_compare(pool, source)  # Refuses samples with nothing to tell apart.
    if settings.by_group:
        return _each_group_left_out(pool)
    return _random_splits(pool, source, settings)


def _own_split(samples: Sequence[Sample], windowing: Windowing, split: str | None) -> Split:
    """Return the dataset's own split. Its test side is empty if the dataset has none."""
    train = examples(samples, windowing, split)
    training_files = {sample.path for sample in train}
    held_out = [sample for sample in samples if sample.held_out and sample.path not in training_files]
    # Benchmarks often ship their test split without its labels.
    test_is_labelled = any(sample.split == "test" and sample.all_classes for sample in held_out)
    test_split = "test" if test_is_labelled else "val"
    test = [sample for sample in held_out if sample.split == test_split]
    return Split(train, examples(test, windowing, "all"))


def _pool(
    samples: Sequence[Sample], source: LabelSource, windowing: Windowing, split: str | None
) -> tuple[Sample, ...]:
    """Return the samples to divide anew: those of `split`, or else of every split that has labels."""
    if split:
        return examples(samples, windowing, split)
    labelled_splits = {sample.split for sample in samples if sample.classes(source)}
    return examples([sample for sample in samples if sample.split in labelled_splits], windowing, "all")


def _each_group_left_out(pool: Sequence[Sample]) -> SplitPlan:
    groups = sorted({sample.group for sample in pool if sample.group})
    if not 2 <= len(groups) <= MAX_SPLITS:
        raise UserError(
            f"Leaving out each group needs from 2 to {MAX_SPLITS} groups, and there are {len(groups):,}. "
            "Give them in the 'group' column of a CSV."
        )
    splits = []
    for group in groups:
        train = tuple(sample for sample in pool if sample.group != group)
        test = tuple(sample for sample in pool if sample.group == group)
        splits.append(Split(train, test))
    return SplitPlan(splits, f"each of {len(groups)} groups left out in turn")


def _random_splits(pool: Sequence[Sample], source: LabelSource, settings: EvaluationSettings) -> SplitPlan:
    splits = []
    for seed in range(settings.splits or DEFAULT_SPLITS):
        train, test = random_split(pool, seed, settings.per_class)
        splits.append(Split(tuple(train), tuple(test)))
    share = _used_a_class(splits, source, settings.per_class) if settings.per_class else "half"
    return SplitPlan(splits, f"{counted(len(splits), 'random split')}, {share} to train")


def _used_a_class(splits: Sequence[Split], source: LabelSource, asked: int) -> str:
    """Return in words how many samples of a class the splits really train on.

    That is fewer than were `asked` for where a class is small, and may be more where groups stay whole or
    samples have several classes.
    """
    used: set[int] = set()
    for train, test in splits:
        counts = Counter(name for sample in train for name in sample.classes(source))
        used.update(counts[name] for sample in train + test for name in sample.classes(source))
    if used == {asked}:
        return f"{asked:,} a class"
    if len(used) == 1:
        return f"{min(used):,} a class (not the {asked:,} asked for)"
    return f"{min(used):,} to {max(used):,} a class ({asked:,} asked for)"


def _check(split: Split, source: LabelSource) -> None:
    """Raise `UserError` if a split is too big, or if no class can be both learned and tested on it."""
    size = len(split.train) + len(split.test)
    if size > MAX_SAMPLES:
        raise UserError(f"An evaluation takes up to {MAX_SAMPLES:,} samples, not {size:,}.")
    learnable = _learnable_classes(split.train, source)
    if not any(learnable.intersection(sample.classes(source)) for sample in split.test):
        raise UserError(
            "There are too few examples both to learn and to test. "
            "Each class needs at least two pictures, or two events well apart in time."
        )


def _learnable_classes(samples: Sequence[Sample], source: LabelSource) -> frozenset[str]:
    """Return the classes that some of the samples have, but not all."""
    combinations = {frozenset(sample.classes(source)) for sample in samples}
    if not combinations:
        return frozenset()
    return frozenset.union(*combinations) - frozenset.intersection(*combinations)
