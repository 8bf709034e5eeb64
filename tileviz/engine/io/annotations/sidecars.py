"""The base of the formats that keep a picture's shapes in files which do not say whose they are."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tileviz.engine.io.annotations.loading import malformed
from tileviz.engine.io.annotations.records import PictureParser, Record, Sources
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.wording import counted

#: Why a shape is left out.
NO_AREA = "points and lines enclose no area"
OTHER_SLICE = "only the first depth and time of a stack are read"

_CONTENT = r"roi[ _-]?sets?|rois?|annotations?|detections?|objects?|outlines?"
#: The words that say what a file holds, at either end of its name.
_MARK = re.compile(rf"(?:^|[ ._-]+|(?<=\d))(?:{_CONTENT})$|^(?:{_CONTENT})[ ._-]+", re.IGNORECASE)
_LAST_WORD = re.compile(r"(.*[^ ._-])[ ._-]+([^ ._-]+)")
#: The name that ImageJ gives a region, after its slice and its centre.
_PLACE_NAME = re.compile(r"\d{4,}(-\d{4,}){1,2}(-\d+)?")


class SidecarParser(PictureParser):
    """The reader of a format whose files are matched to their pictures by their own names and places."""

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self._only_pictures: dict[Path, str] = {}

    def new_record(self, path: Path) -> Record:
        """Return an empty record, with the names that a file's picture may have.

        The picture p1.tif may have p1.roi, p1_RoiSet.zip, p1_RoiSet/cell.roi or p1_nuclei.zip. A file whose
        name tells nothing, such as RoiSet.zip, is for the only picture in its folder.
        """
        stem = _MARK.sub("", path.stem)
        of_folder = _MARK.sub("", path.parent.name)
        is_one_object = path.suffix.lower() == ".roi"
        is_unpacked = is_one_object and of_folder != path.parent.name

        names = [path.stem, stem]
        if not stem or _PLACE_NAME.fullmatch(stem):
            names += [of_folder, self._only_picture(path.parent)]
        else:
            names += _starts(stem, is_one_object)
        if is_unpacked and of_folder:
            names.insert(0, of_folder)
        if is_unpacked and path.parent.name.lower() == "roiset":
            names.append(self._only_picture(path.parent.parent))
        if path == self.sources.named and len(self.sources.pictures) == 1:
            names += self.sources.pictures
        return Record(path, tuple(dict.fromkeys(filter(None, names))))

    def leave_out(self, record: Record, errors: Iterable[Exception]) -> None:
        """List the shapes of a file that could not be used, as one problem for each cause."""
        for cause, count in Counter(map(malformed, errors)).items():
            self.found.note(record.source, f"{counted(count, 'shape')} left out: {cause}")
            record.incomplete = True

    def _only_picture(self, folder: Path) -> str:
        """Return the end of the path of a folder's picture, or "" unless it has just one."""
        if folder not in self._only_pictures:
            names = [name for name in os.listdir(folder) if suffix(name) in MEDIA_SUFFIXES and name[0] != "."]
            self._only_pictures[folder] = f"{folder.name}/{names[0]}" if len(names) == 1 else ""
        return self._only_pictures[folder]


def _starts(stem: str, is_one_object: bool) -> Iterator[str]:
    """Yield a name with ever fewer words. A number stays, unless it may count the objects of one picture."""
    while (words := _LAST_WORD.fullmatch(stem)) and (is_one_object or not words[2].isdecimal()):
        stem = words[1]
        yield stem
