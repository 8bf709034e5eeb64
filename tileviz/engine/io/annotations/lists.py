"""Plain text lists of pictures: the members of a split, a label after each name, or a row of attributes."""

import re
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.splits import split_named, split_within
from tileviz.engine.io.annotations.loading import Line
from tileviz.engine.io.annotations.records import Parser, Record, name_numbers
from tileviz.engine.io.annotations.values import is_number, label
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix

#: How many lines are looked at to tell what kind of list a file is.
_GLANCE = 20
#: This many numbers after a name are a box, and not labels.
_BOX_NUMBERS = 4
_ENDINGS = "|".join(ending.removeprefix(".") for ending in sorted(MEDIA_SUFFIXES))
_NAME_AND_REST = re.compile(rf'"?(.+?\.(?:{_ENDINGS}))"?[\s,;]+(\S.*)', re.IGNORECASE)
_WORD_AND_REST = re.compile(r"([^\s,;]+)[\s,;]+(\S.*)")
_WORD_BREAK = re.compile(r"[\s,;]+")
_INTEGER = re.compile(r"-?\d+")
#: What a spreadsheet may leave around a label.
_SPARE = '" \t,;'
#: Lines with more words than this, on average, describe their pictures and do not label them.
_CAPTION_WORDS = 5
#: The numbers of the splits in CelebA's list_eval_partition.txt.
_PARTITIONS = {"0": "train", "1": "val", "2": "test"}


class SplitList(Parser):
    """A file such as train.txt, with the name of a picture on each line. It holds for any format's labels."""

    name = "split list"

    def recognises(self, content: list[Line], path: Path) -> bool:
        if _is_image_set(path):
            return True
        if self._split_of(path) is None:
            return False
        names = [_listed_name(line.text) for line in content[:_GLANCE]]
        are_names = all(suffix(name) in MEDIA_SUFFIXES or len(name.split()) == 1 for name in names)
        are_pairs = any(_NAME_AND_REST.fullmatch(name) for name in names)
        return are_names and not are_pairs

    def read(self, content: list[Line], path: Path) -> None:
        split = self._split_of_image_set(path) if _is_image_set(path) else self._split_of(path)
        if split:
            self.found.records += [Record(path, (_listed_name(line.text),), split=split) for line in content]

    def _split_of(self, path: Path) -> str | None:
        if self.sources.has_picture(path.stem):
            return None  # These are the labels of a picture such as test_01.jpg.
        return self.sources.configs.splits.get(path.name.lower()) or split_within(path.stem)

    def _split_of_image_set(self, path: Path) -> str | None:
        """Return the split of one of VOC's lists, or None if it is for another task or for one class."""
        task = path.parent.name.lower()
        siblings = {folder.name.lower() for folder in path.parent.parent.iterdir()}
        if task not in ("imagesets", "main" if "main" in siblings else "segmentation"):
            return None
        if path.stem.lower() == "trainval":
            return "trainval"
        return split_named(path.stem)


def _listed_name(text: str) -> str:
    """Return the picture on a line of a split's list. Some lists have its annotation file after it."""
    match = _NAME_AND_REST.fullmatch(text)
    return match[1] if match and _is_file(match[2]) else text


def _is_image_set(path: Path) -> bool:
    return any(folder.lower() == "imagesets" for folder in path.parts[-3:-1])


class _Entry(NamedTuple):
    """A line of a list of labels: the name of a picture, and what is said of it."""

    name: str
    rest: str


class LabelList(Parser):
    """A picture's name and its label on each line, as Caffe and ImageNet have them."""

    name = "label list"
    typed = True
    names_are_paths = True

    def recognises(self, content: list[Line], path: Path) -> bool:
        if self.sources.has_picture(path.stem):
            return False
        entries = [entry for line in content[:_GLANCE] if (entry := self._entry(line.text))]
        are_labels = all(_is_label(entry.rest) for entry in entries)
        return are_labels and 2 * len(entries) > len(content[:_GLANCE]) and not _are_captions(entries)

    def read(self, content: list[Line], path: Path) -> None:
        entries: list[_Entry] = []
        for line in self.sources.progress.track("Reading annotations", content):
            if entry := self._entry(line.text):
                entries.append(entry)
            elif entries:  # What comes before the first is a title or a header.
                self.found.note(
                    path, f"line {line.number}: expected the name of a picture and then its label"
                )
        if splits := _stated_splits(entries, path):
            self.found.split_records += [Record(path, (name,), split=splits[rest]) for name, rest in entries]
            return
        split = split_within(path.stem)
        for entry, labels in zip(entries, self._labels(entries, path), strict=True):
            self.found.records.append(Record(path, (entry.name,), labels=labels, split=split))

    def finish(self) -> None:
        name_numbers(self.found, self.sources)

    def _labels(self, entries: list[_Entry], path: Path) -> list[list[str]]:
        """Return each entry's labels. Numbers in columns are one-hot, or several kinds of label."""
        rows = [_WORD_BREAK.split(entry.rest) for entry in entries]
        words = {word for row in rows for word in row}
        if not all(map(_INTEGER.fullmatch, words)):
            return [[label(name) for name in re.split("[,;|]", rest) if name.strip()] for _, rest in entries]
        if len(set(map(len, rows))) > 1 or len(rows[0]) == 1:
            return rows
        if words <= {"0", "1"}:
            return [[str(place) for place, mark in enumerate(row) if mark == "1"] for row in rows]
        self.found.doubts.append(
            f"Each line of {path.name} has several numbers; the first was taken for its class."
        )
        return [row[:1] for row in rows]

    def _entry(self, text: str) -> _Entry | None:
        """Return a line's picture and what is beside it. A name without an extension must be a known one."""
        if match := _NAME_AND_REST.fullmatch(text):
            return _Entry(match[1], match[2].strip(_SPARE))
        if match := _WORD_AND_REST.fullmatch(text):
            first, rest = match[1], match[2].strip(_SPARE)
            if suffix(rest) in MEDIA_SUFFIXES and self.sources.has_picture(rest):
                return None if self.sources.has_picture(text) else _Entry(rest, first)
            if self.sources.has_picture(first):
                return _Entry(first, rest)
        return None


def _is_label(text: str) -> bool:
    """Say whether what follows a picture's name is a label, and not a box, a measure or a second file."""
    numbers = [word for word in _WORD_BREAK.split(text) if is_number(word)]
    is_short = len(numbers) < _BOX_NUMBERS or set(numbers) <= {"0", "1"}
    return is_short and all(map(_INTEGER.fullmatch, numbers)) and not _is_file(text)


def _is_file(text: str) -> bool:
    return suffix(text) in MEDIA_SUFFIXES or suffix(text) in (".xml", ".json", ".txt")


def _are_captions(entries: list[_Entry]) -> bool:
    words = sum(not is_number(word) for entry in entries for word in entry.rest.split())
    return words > _CAPTION_WORDS * len(entries)


def _stated_splits(entries: list[_Entry], path: Path) -> dict[str, str] | None:
    """Return the split that each "label" stands for, if the list gives splits and not classes."""
    values = {entry.rest for entry in entries}
    if "partition" in path.name.lower() and values <= _PARTITIONS.keys():
        return _PARTITIONS
    splits = {value: split for value in values if (split := split_named(value))}
    return splits if len(splits) == len(values) > 1 else None


class AttributeList(Parser):
    """CelebA's list: a count, the attributes' names, and then a line of 1 and -1 for each picture."""

    name = "attribute list"

    def recognises(self, content: list[Line], path: Path) -> bool:
        if len(content) < 3:
            return False
        count, headings, first = content[:3]
        _, *marks = first.text.split()
        fits = len(marks) == len(headings.text.split()) and set(marks) <= {"1", "-1"}
        return count.text.isdecimal() and fits

    def read(self, content: list[Line], path: Path) -> None:
        _, headings, *rows = content
        attributes = [label(heading) for heading in headings.text.split()]
        for line in self.sources.progress.track("Reading annotations", rows):
            with self.found.skipping(path, f"line {line.number}"):
                name, *marks = line.text.split()
                if len(marks) != len(attributes):
                    raise ValueError(f"expected a name and then {len(attributes)} numbers")
                present = [
                    attribute for attribute, mark in zip(attributes, marks, strict=True) if mark == "1"
                ]
                self.found.records.append(Record(path, (name,), labels=present))
