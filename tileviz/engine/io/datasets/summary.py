"""Account for every file of a dataset that has been read, as a `Reading`."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tileviz.engine.dataset.model import Dataset
from tileviz.engine.dataset.reading import CorrectionName, Offer, Reading
from tileviz.engine.io.datasets.inventory import Inventory
from tileviz.engine.io.datasets.matching import Matcher
from tileviz.engine.io.media import suffix
from tileviz.engine.wording import counted, listed

#: Up to this many files of one kind in one folder are named one by one.
_NAMED_FILES = 3


@dataclass
class Account:
    """What the steps of opening a dataset have to report.

    `layouts` name what gave labels. `label_files` are the files that did, and `other_files` those that were
    used in another way, such as lists of splits; both are relative to the dataset's folder.
    """

    layouts: list[str] = field(default_factory=list)
    label_files: set[str] = field(default_factory=set)
    other_files: set[str] = field(default_factory=set)
    doubts: list[str] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)


def relative_files(paths: Iterable[Path], matcher: Matcher) -> set[str]:
    return {posixpath.join(matcher.home(path), path.name) for path in paths}


def summarise(
    dataset: Dataset, inventory: Inventory, account: Account, opened: str, named: str | None
) -> Reading:
    """Return the summary. `opened` and `named` are its paths `opened` and `annotations`."""
    used = {sample.id for sample in dataset.samples} | account.label_files | account.other_files
    written = [file for results in inventory.results for file in results.sources]
    splits = Counter(sample.split for sample in dataset.samples if sample.split)
    return Reading(
        layout=listed(account.layouts),
        label_files=grouped(account.label_files),
        classes=tuple(dataset.classes),
        splits=tuple(sorted(splits.items(), key=_train_first)),
        unused=grouped(file for file in (*inventory.files, *written) if file not in used),
        doubts=tuple(dict.fromkeys(account.doubts)),
        offers=_merged(account.offers),
        opened=opened,
        annotations=named,
    )


def grouped(files: Iterable[str]) -> tuple[str, ...]:
    """Return relative paths for people to read, with many of one kind in one top folder as a single entry."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for file in sorted(files):
        top, slash, _ = file.partition("/")
        groups[top if slash else "", suffix(posixpath.basename(file))].append(file)
    entries = []
    for (_, ending), members in groups.items():
        if len(members) <= _NAMED_FILES:
            entries += members
            continue
        files_of_kind = counted(len(members), f"{ending} file".strip())
        folder = posixpath.commonpath(list({posixpath.dirname(file) for file in members}))
        entries.append(f"{files_of_kind} in {folder}" if folder else files_of_kind)
    return tuple(entries)


def _merged(offers: list[Offer]) -> tuple[Offer, ...]:
    """Return one offer for each correction, as several files may each have made one."""
    merged: dict[CorrectionName, Offer] = {}
    for offer in offers:
        earlier = merged.get(offer.correction, offer)
        choices = dict.fromkeys(earlier.choices + offer.choices)
        chosen = dict.fromkeys(earlier.chosen + offer.chosen)
        merged[offer.correction] = Offer(offer.correction, tuple(choices), tuple(chosen))
    columns = merged.get("label_column")
    if columns and len(columns.choices) == len(columns.chosen) == 1:
        del merged["label_column"]  # There is no other column to choose.
    return tuple(merged.values())


def _train_first(split_and_size: tuple[str, int]) -> tuple[bool, str]:
    split, _ = split_and_size
    return split != "train", split
