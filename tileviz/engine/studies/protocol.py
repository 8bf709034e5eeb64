"""Which samples an experiment learns from, and which it tests on."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import Area, LabelSource, Sample
from tileviz.engine.dataset.splits import random_split
from tileviz.engine.dataset.windows import Windowing, examples
from tileviz.engine.errors import UserError
from tileviz.engine.features.copies.groups import Copies, find_copies, regrouped
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import MAX_SPLITS, EvaluationSettings
from tileviz.engine.studies.leaks import copied_from, leak_warning
from tileviz.engine.wording import counted, sentences

DEFAULT_SPLITS = 3
MAX_SAMPLES = 50_000


class Split(NamedTuple):
    """The samples to learn from, and those to test on."""

    train: tuple[Sample, ...]
    test: tuple[Sample, ...]


class SplitPlan(NamedTuple):
    """A study's splits, and how they were made, in words.

    `own` says that the one split is the dataset's. `leak` is a warning if the test samples are not all new.
    """

    splits: list[Split]
    description: str
    own: bool = False
    leak: str = ""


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


def with_copies_as_one(
    plan: SplitPlan,
    source: LabelSource,
    settings: EvaluationSettings,
    progress: Progress = QUIET,
    ignored: tuple[Area, ...] = (),
) -> SplitPlan:
    """Return the plan with near-copies kept together, in every split that is ours and in every fold.

    This is the slow part of planning, since it looks at the pictures.
    """
    train, test = plan.splits[0]
    copies = find_copies(train + test, progress, ignored)
    if plan.own:
        leak = leak_warning(train, test, copies)
        advice = "Random splits keep them together." if leak else ""
        # The groups come from the training samples alone, so that no test picture sways a fold.
        own = Split(regrouped(train, progress, ignored=ignored) if copies.sets else train, test)
        return plan._replace(splits=[own], leak=sentences(leak, advice))
    if not copies.sets:
        return plan

    joined = {sample.id: sample for sample in regrouped(train + test, progress, copies)}
    if settings.by_group:
        splits = [
            Split(tuple(joined[sample.id] for sample in _without_copies(each, copies)), each.test)
            for each in plan.splits
        ]
        description = plan.description
    else:
        splits, description, *_ = _random_splits(list(joined.values()), source, settings)
    if not all(_can_be_tested(each, source) for each in splits):
        leak = leak_warning(train, test, copies)
        return plan._replace(leak=sentences(leak, "Too few pictures are left if near-copies count as one."))
    return SplitPlan(splits, f"{description}, with near-copies on one side")


def _without_copies(split: Split, copies: Copies) -> list[Sample]:
    """Return the training samples that have no near-copy among the test samples."""
    copied = copied_from(split.train, split.test, copies)
    return [sample for sample in split.train if sample.id not in copied]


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
    if not _can_be_tested(split, source):
        raise UserError(
            "There are too few examples both to learn and to test. "
            "Each class needs at least two pictures, or two events well apart in time."
        )


def _can_be_tested(split: Split, source: LabelSource) -> bool:
    learnable = _learnable_classes(split.train, source)
    return any(learnable.intersection(sample.classes(source)) for sample in split.test)


def _learnable_classes(samples: Sequence[Sample], source: LabelSource) -> frozenset[str]:
    """Return the classes that some of the samples have, but not all."""
    combinations = {frozenset(sample.classes(source)) for sample in samples}
    if not combinations:
        return frozenset()
    return frozenset.union(*combinations) - frozenset.intersection(*combinations)
