"""Decide which split each picture is in, and whether one with no labels is background or unknown."""

import posixpath

from tileviz.engine.dataset.model import UNLISTED, Problem, Sample
from tileviz.engine.io.annotations.records import Record
from tileviz.engine.io.datasets.joining import Joined
from tileviz.engine.io.datasets.matching import Matcher
from tileviz.engine.wording import counted, listed


class SplitLists:
    """What files such as train.txt say. `sources` are those that list any of the pictures."""

    def __init__(self, joined: Joined, matcher: Matcher) -> None:
        self._joined = joined
        self.sources = {record.source for records in joined.matched.values() for record in records}
        lists_of_training = {
            record.source for record in joined.found.records if record.split in ("train", "trainval")
        }
        #: The folders that have a list of their training pictures, each with a slash after it.
        self._listed_folders = tuple(
            _scope(matcher.home(source)) for source in self.sources & lists_of_training
        )

    def splits_of(self, picture: str) -> set[str]:
        splits = {record.split for record in self._joined.matched.get(picture, ()) if record.split}
        if "trainval" in splits:
            # That list is the union of two others, which say more if they are there.
            return splits - {"trainval"} or {"train"}
        return splits

    def leave_out(self, picture: str) -> bool:
        """Say whether a picture is in none of the lists, although there is one for training."""
        return picture.startswith(self._listed_folders) and picture not in self._joined.matched

    def problems(self, already_lost: int) -> list[Problem]:
        """Return the lists' problems. Names without a picture count only if the annotations had them all."""
        found = self._joined.found
        problems = list(found.problems)
        for source in dict.fromkeys(record.source for record in found.records):
            if source not in self.sources:
                problems.append(Problem(str(source), "none of the pictures that it lists was found"))
        if self.sources and self._joined.lost and not already_lost:
            first = self._joined.lost[0]
            names = counted(len(self._joined.lost), "name")
            problems.append(Problem(first.path, f"{first.reason} ({names} in the lists of splits in all)"))
        return problems

    def doubts(self) -> list[str]:
        splits = map(self.splits_of, self._joined.matched)
        shared = sum("train" in own and len(own) > 1 for own in splits)
        if not shared:
            return []
        return [f"Train has {counted(shared, 'picture')} that the lists put in another split too."]


def _scope(folder: str) -> str:
    """Return the start of the paths of the pictures that a list in this folder speaks for."""
    parts = [part for part in folder.split("/") if part not in ("", "..")]
    lowered = [part.lower() for part in parts]
    if "imagesets" in lowered:
        parts = parts[: lowered.index("imagesets")]
    return "".join(f"{part}/" for part in parts)


class Membership:
    """Gives each picture its split. `folder_splits` has the split that each folder's name says."""

    def __init__(
        self, joined: Joined, lists: SplitLists | None, folder_splits: dict[str, str | None]
    ) -> None:
        self._joined = joined
        self._lists = lists
        self._folder_splits = dict(folder_splits)
        for folder in folder_splits:
            if stated := _stated_split(folder, joined.found.split_folders):
                self._folder_splits[folder] = stated
        self._splits_with_background: set[str | None] = set()
        # A label file that found no picture may belong to any that lacks one. And where a whole split lacks
        # them, its labels were withheld.
        if joined.found.rest_is_background and not joined.lost_labels:
            self._splits_with_background = {self._split(picture, []) for picture in joined.matched}

    def split_of(self, picture: str, records: list[Record], is_described: bool) -> str | None:
        """Return a picture's split, which is `UNLISTED` if nothing says what it holds.

        `is_described` says that something other than `records` does, or that nothing describes any picture.
        """
        split = self._split(picture, records)
        return split if records or is_described or split in self._splits_with_background else UNLISTED

    def _split(self, picture: str, records: list[Record]) -> str | None:
        stated = {record.split for record in records if record.split}
        if self._lists:
            stated = stated or self._lists.splits_of(picture)
        if stated:
            return "train" if "train" in stated else min(stated)
        of_folder = self._folder_splits.get(posixpath.dirname(picture))
        if self._lists and of_folder in (None, "train") and self._lists.leave_out(picture):
            return UNLISTED
        return of_folder


def doubts_of_background(samples: list[Sample], joined: Joined) -> list[str]:
    """Return a doubt if whole folders count as background only because they have no label files."""
    if not joined.found.rest_is_background:
        return []
    labelled = {posixpath.dirname(picture) for picture in joined.matched}
    blank = [sample for sample in samples if sample.split != UNLISTED and not sample.all_classes]
    folders = sorted({posixpath.dirname(sample.id) for sample in blank} - labelled)
    if not folders:
        return []
    names = [folder or "the top folder" for folder in folders]
    return [f"No picture in {listed(names)} has a label file, so all were taken for background."]


def _stated_split(folder: str, split_folders: dict[str, str]) -> str | None:
    """Return the split that a config gives to a folder, or to one above it."""
    path = f"/{folder.lower()}/"
    endings = [ending for ending in split_folders if f"/{ending}/" in path]
    return split_folders[max(endings, key=len)] if endings else None
