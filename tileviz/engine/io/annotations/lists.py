"""Plain text lists of pictures: the members of a split, a label after each name, or a row of attributes."""

import re
from pathlib import Path

from tileviz.engine.dataset.splits import split_named, split_within
from tileviz.engine.io.annotations.loading import Line
from tileviz.engine.io.annotations.records import Parser, Record
from tileviz.engine.io.annotations.values import is_number, label
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix

#: How many lines are looked at to tell what kind of list a file is.
_GLANCE = 20
#: This many numbers after a name are a box, and not labels.
_BOX_NUMBERS = 4
_ENDINGS = "|".join(ending.removeprefix(".") for ending in sorted(MEDIA_SUFFIXES))
_NAME_AND_REST = re.compile(rf'"?(.+?\.(?:{_ENDINGS}))"?[\s,;]+(\S.*)', re.IGNORECASE)
_WORD_AND_REST = re.compile(r"(\S+)\s+(\S.*)")


class SplitList(Parser):
    """A file such as train.txt, with the name of a picture on each line. It holds for any format's labels."""

    name = "split list"

    def recognises(self, content: list[Line], path: Path) -> bool:
        if _is_image_set(path):
            return True
        names = [line.text for line in content[:_GLANCE]]
        are_names = all(suffix(name) in MEDIA_SUFFIXES or len(name.split()) == 1 for name in names)
        are_pairs = any(_NAME_AND_REST.fullmatch(name) for name in names)
        return self._split_of(path) is not None and are_names and not are_pairs

    def read(self, content: list[Line], path: Path) -> None:
        split = self._split_of_image_set(path) if _is_image_set(path) else self._split_of(path)
        if split:
            self.found.records += [Record(path, (line.text,), split=split) for line in content]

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


def _is_image_set(path: Path) -> bool:
    return any(folder.lower() == "imagesets" for folder in path.parts[-3:-1])


class LabelList(Parser):
    """A picture's name and its label on each line, as Caffe and ImageNet have them."""

    name = "label list"
    typed = True
    names_are_paths = True

    def recognises(self, content: list[Line], path: Path) -> bool:
        if self.sources.has_picture(path.stem):
            return False
        entries = [entry for line in content[:_GLANCE] if (entry := self._entry(line.text))]
        are_labels = all(_is_label(rest) for _, rest in entries)
        return are_labels and 2 * len(entries) > len(content[:_GLANCE])

    def read(self, content: list[Line], path: Path) -> None:
        split = split_within(path.stem)
        for line in self.sources.progress.track("Reading annotations", content):
            with self.found.skipping(path, f"line {line.number}"):
                entry = self._entry(line.text)
                if entry is None:
                    raise ValueError("expected the name of a picture and then its label")
                name, rest = entry
                self.found.records.append(Record(path, (name,), labels=_labels(rest), split=split))

    def finish(self) -> None:
        """Put names in the place of numbers, if they count from 0 and a file of names has them all."""
        records = self.found.records
        kinds = {kind for record in records for kind in record.labels}
        if "0" not in kinds:
            return
        lists = {record.source for record in records}
        for config in self.sources.configs.naming:
            if config.path not in lists and kinds <= set(map(str, config.names)):
                self.found.helpers.append(config.path)
                for record in records:
                    record.labels = [config.names[int(kind)] for kind in record.labels]
                return

    def _entry(self, text: str) -> tuple[str, str] | None:
        """Return a line's picture and what follows it. A name without an extension must be a known one."""
        if match := _NAME_AND_REST.fullmatch(text):
            return match[1], match[2]
        if (match := _WORD_AND_REST.fullmatch(text)) and self.sources.has_picture(match[1]):
            return match[1], match[2]
        return None


def _is_label(text: str) -> bool:
    """Say whether what follows a picture's name is a label, and not a box, a measure or a second file."""
    words = re.split(r"[\s,;]+", text)
    numbers = [word for word in words if is_number(word)]
    are_classes = len(numbers) < _BOX_NUMBERS and all(word.isdecimal() for word in numbers)
    return are_classes and suffix(text) not in MEDIA_SUFFIXES


def _labels(text: str) -> list[str]:
    words = text.split()
    names = words if all(word.isdecimal() for word in words) else re.split("[,;|]", text)
    return [label(name) for name in names if name.strip()]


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
