"""The one splitter: which samples are learned from, and fair subsets and folds of them."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress, zip_longest

from tileviz.engine.dataset.model import UNLISTED, Sample
from tileviz.engine.errors import UserError

_SPLIT = re.compile(
    r"(?:obj_|seg_)?(train|val|dev|test)(?:ing|id|idation)?(?:[ _-]?(?:set|data|images|list)?[ _-]?\d*)"
)
#: What parts the words of a name: punctuation, or a capital after a small letter.
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def split_named(text: str) -> str | None:
    """Return "train", "val" or "test" for a name that one goes by, such as ``Training`` or ``val2017``."""
    match = _SPLIT.fullmatch(text.strip().casefold())
    return match[1].replace("dev", "val") if match else None


def split_and_rest(text: str) -> tuple[str, str] | None:
    """Return the split that a name such as ``SHORE_train`` has among its words, and its other words.

    Returns None if the name has no split, or several, as ``train_test_split`` has.
    """
    words = _WORD_BREAK.split(re.sub("(?i)test[_-]dev", "test", text))
    splits = {split for word in words if (split := split_named(word))}
    if len(splits) != 1:
        return None
    return splits.pop(), "_".join(word for word in words if word and not split_named(word))


def split_within(text: str) -> str | None:
    """Return the split that a name such as ``instances_val2017`` has among its words."""
    split, _ = split_and_rest(text) or (None, "")
    return split


def training(samples: Sequence[Sample], split: str | None = None) -> tuple[Sample, ...]:
    """The samples to learn from: those of `split` ("all" for every one), or by default the train split.

    A labelled sample without a split joins the train split. Data with no train split is used whole,
    but for any samples that are held out while others are not.
    """
    listed = tuple(sample for sample in samples if sample.split != UNLISTED)
    splits = {sample.split for sample in listed}
    if split is None:
        if "train" in splits:
            return tuple(s for s in listed if s.split == "train" or (s.split is None and s.all_classes))
        loose = tuple(sample for sample in listed if sample.split is None)
        return loose if any(sample.all_classes for sample in loose) else listed
    name = split_named(split) or split.casefold()
    if name == "all":
        return listed
    if name not in splits:
        known = ", ".join([*sorted(filter(None, splits)), "all"])
        raise UserError(f"The dataset has no split named {split!r}. Choose from: {known}.")
    return tuple(sample for sample in listed if sample.split == name)


def _hash(name: str) -> bytes:
    """Hash a name, whichever way its file system composes accents."""
    return hashlib.blake2s(unicodedata.normalize("NFC", name).encode(errors="replace")).digest()


def _strata(samples: Sequence[Sample], seed: str = "") -> list[list[Sample]]:
    """Samples by their rarest class, shuffled by a hash of their ids so that the order is always the same."""
    sizes = Counter(name for sample in samples for name in sample.all_classes)
    strata: dict[str | None, list[Sample]] = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: _hash(seed + sample.id)):
        strata[min(sample.all_classes, key=sizes.__getitem__, default=None)].append(sample)
    return list(strata.values())


def stratified(samples: Sequence[Sample]) -> list[Sample]:
    """A fixed shuffle in which classes take turns, so that every beginning of it is a fair subset."""
    return [sample for turn in zip_longest(*_strata(samples)) for sample in turn if sample is not None]


def folds(samples: Sequence[Sample], count: int) -> list[int]:
    """A fold from 0 to `count` - 1 for each sample. Classes are spread evenly and groups stay whole."""
    fold: dict[str, int] = {}
    for members in _strata(samples):
        for sample in members:
            fold.setdefault(sample.group or sample.id, len(fold) % count)
    return [fold[sample.group or sample.id] for sample in samples]


def random_split(
    samples: Sequence[Sample], seed: int, per_class: int | None = None
) -> tuple[list[Sample], list[Sample]]:
    """Training and test samples: `per_class` of each class, or half, and the rest. Groups stay whole.

    A class's last group is never taken for training, so that some of the class is left to test.
    """
    learned: dict[str, bool] = {}
    for members in sorted(_strata(samples, f"{seed}:"), key=len):
        groups = Counter(sample.group or sample.id for sample in members)
        wanted = (len(members) + 1) // 2 if per_class is None else per_class
        taken = sum(size for group, size in groups.items() if learned.get(group))
        free = [group for group in groups if group not in learned]
        spare = len(free) > 1 or taken > 0
        for group in free:
            learned[group] = taken < wanted and not (spare and group == free[-1])
            taken += groups[group] * learned[group]
    sides = [learned[sample.group or sample.id] for sample in samples]
    return list(compress(samples, sides)), [s for s, side in zip(samples, sides, strict=True) if not side]
