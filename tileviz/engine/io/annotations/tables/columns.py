"""Work out what each column of a table holds, from its heading and its cells."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tileviz.engine.dataset.classes import MAX_CLASSES
from tileviz.engine.io.annotations.tables.sheet import Sheet, plain
from tileviz.engine.io.annotations.times import Ending, Unit
from tileviz.engine.io.annotations.values import is_number
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix

# Headings are given as `plain` returns them, and the best comes first.
FILE_HEADINGS = (
    *("file", "filename", "path", "filepath", "image", "imagename", "imagepath", "imagefile"),
    *("imagefilename", "img", "imgname", "imgpath", "fname", "picture", "photo"),
    *("video", "videofile", "videoname", "videopath", "mediafilename", "mediafilepath", "mediafile"),
    *("recording", "clip", "imageid", "videoid", "name", "id"),
)
PLURAL_HEADINGS = ("labels", "classes", "categories", "tags", "choices")
LABEL_HEADINGS = (
    *("label", "labelname", "classname", "class", "categoryname", "category", "tag", "choice"),
    *PLURAL_HEADINGS,
    *("behavior", "behaviour", "event", "action", "activity", "objects", "target"),
    *("classid", "categoryid", "labelid"),
)
_SPLIT_HEADINGS = ("split", "set", "subset")
#: Columns that are never taken for the labels unasked.
_REMARKS = re.compile(
    r".*(text|caption|prompt|description|comment|note|url|date|time|width|height|size|license|pixels|rle)s?"
    r"|.*(id|fold|index|annotator|createdat|updatedat)|unnamed\d*|source|"
)
PRESENT = frozenset({"1", "1.0", "1,0", "true", "yes"})
_ABSENT = frozenset({"0", "0.0", "0,0", "-1", "-1.0", "false", "no"})
#: How many cells of a column are looked at to tell whether it names files.
_GLANCE = 50

#: How numbers give a box: two corners, a corner and a size, the centre and a size, or four corners.
BoxForm = Literal["edges", "corner", "centre", "quad"]

_SIZES = (("w", "h"), ("width", "height"))
_STARTS = (
    *(("xmin", "ymin"), ("minx", "miny"), ("x0", "y0"), ("x1", "y1")),
    *(("left", "top"), ("xtl", "ytl"), ("x", "y")),
)
_ENDS = (("xmax", "ymax"), ("maxx", "maxy"), ("x2", "y2"), ("x1", "y1"), ("right", "bottom"), ("xbr", "ybr"))
_CENTRES = (
    *(("xcenter", "ycenter"), ("centerx", "centery"), ("xcentre", "ycentre"), ("centrex", "centrey")),
    *(("cx", "cy"), ("xc", "yc")),
)
_BOX_FORMS: list[tuple[BoxForm, tuple[str, ...]]] = [
    ("quad", ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")),
    ("quad", ("x0", "y0", "x1", "y1", "x2", "y2", "x3", "y3")),
    *(("edges", start + end) for start in _STARTS for end in _ENDS if start != end),
    *(("centre", centre + sides) for centre in _CENTRES for sides in _SIZES),
    *(("corner", start + sides) for start in _STARTS for sides in _SIZES),
]
_BOX_PREFIXES = ("bbox", "box", "roi", "")
#: Columns that have a whole box in each cell.
_BOX_CELLS: dict[str, BoxForm] = {
    "xyxy": "edges",
    "xywh": "corner",
    "bbox": "corner",
    "box": "corner",
    "boundingbox": "corner",
}

_UNIT_WORDS: dict[Unit, str] = {
    "seconds": "(time|t)?(s|secs?|seconds?|code|tc|stamp|hhmmssms|ssmsec)?",
    "frames": "(frames?|imageindex)(number|no|index|idx|id)?",
    "milliseconds": "(time|t)?(ms|msec|millis|milliseconds?)",
    "minutes": "(time|t)?(mins?|minutes?)",
}
_START_WORDS = "start|begin|from|onset|in|first"
_END_WORDS: dict[Ending, str] = {
    "stop": "end|stop|to|offset|out|finish",
    "last": "last",
    "length": "duration|length",
}
_LOOKS_PLACED = re.compile(
    r"(bbox|box|roi)?([xy](min|max|tl|br|\d)?|[xy]?cent(er|re)[xy]?|left|top|right|bottom)|b?box(es)?"
    r"|boundingbox(es)?|polygon|points|segmentation|encodedpixels|predictionstring|regionshapeattributes"
    rf"|({_START_WORDS}|end|stop|offset)(time|frame).*|(time|frame)(s|stamp|id|number|index)?|start|end|stop"
)


class BoxColumns(NamedTuple):
    """Where a box's numbers are: one in each of `columns`, or all of them in the only one."""

    form: BoxForm
    columns: list[int]


class TimeColumns(NamedTuple):
    start: int
    end: int
    unit: Unit
    ending: Ending


@dataclass
class Columns:
    """The number of the column that has each meaning, where the table has one.

    `marks` are one-hot columns, each of which is a class. `candidates` are the columns that could hold the
    labels, and `guessed` says that no known heading singled out the one in `label`.
    """

    file: int | None = None
    label: int | None = None
    split: int | None = None
    group: int | None = None
    confidence: int | None = None
    width: int | None = None
    height: int | None = None
    box: BoxColumns | None = None
    times: TimeColumns | None = None
    marks: list[int] = field(default_factory=list)
    candidates: list[int] = field(default_factory=list)
    guessed: bool = False


def find_columns(sheet: Sheet, has_picture: Callable[[str], bool], label_heading: str | None) -> Columns:
    """Return a table's columns. `label_heading` is the one that the user gave for the labels, if any."""
    headings = [plain(heading) for heading in sheet.headings]
    box = _find_box(headings)
    times = find_times(headings)
    taken = {*(box.columns if box else ()), *((times.start, times.end) if times else ())}

    def take(names: Iterable[str]) -> int | None:
        for name in names:
            if name in headings and headings.index(name) not in taken:
                taken.add(headings.index(name))
                return headings.index(name)
        return None

    columns = Columns(box=box, times=times)
    if label_heading:
        columns.label = take([plain(label_heading)])
    columns.file = _find_files(sheet, headings, taken, has_picture)
    if columns.file is not None:
        taken.add(columns.file)
    columns.split = take(_SPLIT_HEADINGS)
    columns.group = take(["group"])
    columns.confidence = take(["confidence"])
    columns.width = take(["imagewidth", "imgwidth", "width"])
    columns.height = take(["imageheight", "imgheight", "height"])
    columns.candidates = [
        column
        for column, heading in enumerate(headings)
        if heading and (column not in taken or column == columns.label) and sheet.filled(column)
    ]
    if columns.label is None:
        columns.label = take(LABEL_HEADINGS)
    if columns.label is None:
        _guess_labels(sheet, headings, columns)
    return columns


def _find_files(
    sheet: Sheet, headings: list[str], taken: set[int], has_picture: Callable[[str], bool]
) -> int | None:
    """Return the column whose cells are most like the names of pictures. Headings settle a tie."""
    known = [headings.index(name) for name in FILE_HEADINGS if name in headings]
    others = [column for column, heading in enumerate(headings) if heading not in LABEL_HEADINGS]
    free = [column for column in dict.fromkeys(known + others) if column not in taken]

    def likeness(column: int) -> tuple[bool, bool, bool]:
        cells = [row.cell(column) for row in sheet.rows[:_GLANCE]]
        has_extensions = any(suffix(cell) in MEDIA_SUFFIXES for cell in cells)
        # A bare number is too likely to be a picture's name by chance, unless its heading agrees.
        names = [cell for cell in cells if cell and (column in known or not is_number(cell))]
        is_vague = headings[column] in ("id", "name")
        return has_extensions, any(map(has_picture, names)), column in known and not is_vague

    best = max(free, key=likeness, default=None)
    if best is not None and any(likeness(best)):
        return best
    # In a table of events, an id or a name that is no video's is that of the event.
    return None if find_times(headings) else next(iter(known), None)


def _guess_labels(sheet: Sheet, headings: list[str], columns: Columns) -> None:
    """Find the labels of a table that has no known heading for them: one-hot columns, or the only other."""
    possible = [column for column in columns.candidates if not _is_remark(headings[column], sheet, column)]
    marks = [column for column in columns.candidates if _is_one_hot(sheet.filled(column))]
    marks = [column for column in marks if not _LOOKS_PLACED.fullmatch(headings[column])]
    marks = [column for column in marks if headings[column] not in ("id", "index", "fold", "kfold")]
    if len(marks) > 1 and not columns.box:
        columns.marks = marks
    elif len(possible) == 1:
        columns.label = possible[0]
        columns.guessed = True


def _is_remark(heading: str, sheet: Sheet, column: int) -> bool:
    """Say whether a column holds something other than classes, such as a caption, an id or a measure."""
    if _REMARKS.fullmatch(heading) or _LOOKS_PLACED.fullmatch(heading):
        return True
    cells = sheet.filled(column)
    values = set(cells)
    never_repeats = len(values) == len(cells) > _GLANCE
    are_measures = any(is_number(value) and not value.removesuffix(".0").isdecimal() for value in values)
    are_files = any(suffix(value) in MEDIA_SUFFIXES for value in values)
    return never_repeats or are_measures or are_files or len(values) > MAX_CLASSES


def _is_one_hot(cells: list[str]) -> bool:
    return {cell.casefold() for cell in set(cells)} <= PRESENT | _ABSENT


def _find_box(headings: list[str]) -> BoxColumns | None:
    for form, names in _BOX_FORMS:
        for prefix in _BOX_PREFIXES:
            if all(prefix + name in headings for name in names):
                return BoxColumns(form, [headings.index(prefix + name) for name in names])
    for name, form in _BOX_CELLS.items():
        if name in headings:
            return BoxColumns(form, [headings.index(name)])
    return None


def find_times(headings: list[str]) -> TimeColumns | None:
    """Return the columns of a time span, whose headings have a unit before or after a word like "start"."""

    def find(words: str, unit: Unit) -> int | None:
        unit_words = _UNIT_WORDS[unit]
        pattern = re.compile(f"({words})({unit_words})|({unit_words})({words})")
        return next((column for column, heading in enumerate(headings) if pattern.fullmatch(heading)), None)

    for unit in _UNIT_WORDS:
        start = find(_START_WORDS, unit)
        for ending, words in _END_WORDS.items():
            end = find(words, unit)
            if start is not None and end is not None:
                return TimeColumns(start, end, unit, ending)
    return None


def unused_places(sheet: Sheet, columns: Columns) -> list[str]:
    """Return the headings that look like part of a box or a time, in a table that gave neither."""
    has_box = columns.box is not None
    has_times = columns.times is not None
    unused = []
    for column in columns.candidates:
        heading = plain(sheet.headings[column])
        is_time = re.search("time|frame|start|end|stop", heading) is not None
        is_covered = has_times if is_time else has_box
        if _LOOKS_PLACED.fullmatch(heading) and column != columns.label and not is_covered:
            unused.append(sheet.headings[column])
    return unused
