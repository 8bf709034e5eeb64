"""Work out what each column of a table holds, from its heading and its cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tileviz.engine.dataset.classes import MAX_CLASSES
from tileviz.engine.dataset.splits import split_named
from tileviz.engine.io.annotations.records import Sources
from tileviz.engine.io.annotations.tables import box_columns
from tileviz.engine.io.annotations.tables.box_columns import BoxColumns, TimeColumns
from tileviz.engine.io.annotations.tables.cells import is_structured
from tileviz.engine.io.annotations.tables.sheet import Sheet, plain
from tileviz.engine.io.annotations.values import is_number, number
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
    *("behavior", "behaviour", "event", "eventtype", "action", "activity", "annotation", "objects", "target"),
    *("classid", "categoryid", "labelid"),
)
#: How other headings of labels end.
_LABEL_ENDING = re.compile(r".*(labels?|class(es)?|categor(y|ies)|tags?|species|breed|diagnosis)")
_SPLIT_HEADINGS = ("split", "set", "subset")
#: These hold splits only if their cells do.
_OTHER_SPLIT_HEADINGS = ("dataset", "usage", "partition", "phase", "stage", "mode", "fold", "datasplit")
#: Columns that are true for the pictures of one split, with that split and the split of the rest.
SPLIT_FLAGS = {
    **dict.fromkeys(("isvalid", "isval", "isvalidation"), ("val", "train")),
    **dict.fromkeys(("istest", "test"), ("test", "train")),
    **dict.fromkeys(("istrain", "istraining", "istrainingimage"), ("train", "test")),
}
#: The units whose pictures must stay on one side of a split, with the widest first.
_UNITS = (
    *("patient", "subject", "participant", "person", "individual", "volunteer", "donor", "animal", "mouse"),
    *("case", "specimen", "study", "lesion", "slide"),
)
#: What may follow the name of a unit in its heading.
_UNIT_ENDINGS = ("id", "uid", "no", "nr", "num", "number", "code", "name", "")
_CONFIDENCE_HEADINGS = ("conf", "probability", "prob", "score", "present", "ispresent", "presence")
#: Columns that are never taken for the labels unasked.
_REMARKS = re.compile(
    r".*(text|caption|prompt|description|comment|note|url|date|time|width|height|size|license|pixels|rle)s?"
    r"|.*(id|fold|index|annotator|createdat|updatedat)|unnamed\d*|source|"
)
#: Columns of 0 and 1 that are no class. Unlike `_REMARKS`, these are whole words, as "orchid" is a class.
_BOOKKEEPING = re.compile(r"(.*[\W_])?(id|index|k?fold|count|annotator|occluded|truncated|difficult)|.*#")
PRESENT = frozenset({"1", "1.0", "1,0", "1.00", "1,00", "true", "yes", "y", "x", "✓"})
ABSENT = frozenset({"0", "0.0", "0,0", "0.00", "0,00", "-1", "-1.0", "false", "no", "n"})
#: How many cells of a column are looked at to tell whether it names files.
_GLANCE = 50


@dataclass
class Columns:
    """The number of the column that has each meaning, where the table has one.

    `more_labels` are read with `label`, as label2 is with label1. `marks` are one-hot columns, each of which
    is a class. `candidates` are the columns that could hold the labels, and `guessed` says that no known
    heading singled out the one in `label`. A row with nothing under `annotation` was never labelled.
    """

    file: int | None = None
    label: int | None = None
    split: int | None = None
    group: int | None = None
    confidence: int | None = None
    annotation: int | None = None
    width: int | None = None
    height: int | None = None
    box: BoxColumns | None = None
    times: TimeColumns | None = None
    more_labels: list[int] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    candidates: list[int] = field(default_factory=list)
    guessed: bool = False

    @property
    def labels(self) -> list[int]:
        return [] if self.label is None else [self.label, *self.more_labels]


def find_columns(sheet: Sheet, sources: Sources) -> Columns:
    headings = [plain(heading) for heading in sheet.headings]
    box = box_columns.find_box(sheet)
    times = (box_columns.find_times(headings) or box_columns.find_span(sheet)) if sources.has_videos else None
    taken = {*(box.columns if box else ()), *((times.start, times.end) if times else ())}

    def take(names: Iterable[str]) -> int | None:
        for name in names:
            if name in headings and headings.index(name) not in taken:
                taken.add(headings.index(name))
                return headings.index(name)
        return None

    def values_under(heading: str) -> set[str]:
        return set(sheet.filled(headings.index(heading))) if heading in headings else set()

    columns = Columns(box=box, times=times)
    if wanted := sources.corrections.label_column:
        columns.label = take([plain(wanted)])
    columns.file = _find_files(sheet, headings, taken, sources)
    if columns.file is not None:
        taken.add(columns.file)
    named_splits = [name for name in _OTHER_SPLIT_HEADINGS if _are_splits(values_under(name))]
    split_flags = [name for name in SPLIT_FLAGS if _are_marks(values_under(name))]
    columns.split = take([*_SPLIT_HEADINGS, *named_splits, *split_flags])
    columns.group = take(["group"])
    if "annotator" in headings:
        columns.annotation = take(["annotationid"])
    columns.width = take(["imagewidth", "imgwidth", "width"])
    columns.height = take(["imageheight", "imgheight", "height"])
    columns.confidence = take(["confidence"])
    columns.candidates = [
        column
        for column, heading in enumerate(headings)
        if heading and (column not in taken or column == columns.label) and sheet.filled(column)
    ]
    if columns.label is None:
        _find_labels(sheet, columns, take(LABEL_HEADINGS))
    if columns.label is not None and columns.confidence is None:
        taken.update(columns.labels)
        columns.confidence = take(name for name in _CONFIDENCE_HEADINGS if _are_shares(values_under(name)))
    return _with_group(sheet, columns)


def without_labels(sheet: Sheet, columns: Columns) -> Columns:
    """Return the columns without their guess at the labels, which may then be the group."""
    return _with_group(sheet, replace(columns, label=None))


def _with_group(sheet: Sheet, columns: Columns) -> Columns:
    return replace(columns, group=_find_unit(sheet, columns)) if columns.group is None else columns


def _find_unit(sheet: Sheet, columns: Columns) -> int | None:
    """Return the column that names each picture's patient or the like. One that is a class is none."""
    free = {plain(sheet.headings[n]): n for n in columns.candidates if n not in columns.labels}
    names = (unit + ending for unit in ("group", *_UNITS) for ending in _UNIT_ENDINGS)
    for column in (free[name] for name in names if name in free):
        values = set(sheet.filled(column))
        repeats_labels = columns.label is not None and say_the_same(sheet, columns.label, column)
        if len(values) > 1 and not (_are_marks(values) or repeats_labels):
            return column
    return None


def say_the_same(sheet: Sheet, first: int, second: int) -> bool:
    """Say whether two columns divide the rows alike, as a class's name and its number do."""
    pairs = {(row.cell(first), row.cell(second)) for row in sheet.rows}
    return len(pairs) == len({one for one, _ in pairs}) == len({other for _, other in pairs})


def _find_files(sheet: Sheet, headings: list[str], taken: set[int], sources: Sources) -> int | None:
    """Return the column whose cells are most like the names of pictures. Headings settle a tie."""
    known = [headings.index(name) for name in FILE_HEADINGS if name in headings]
    free = [column for column in dict.fromkeys([*known, *range(len(headings))]) if column not in taken]

    def likeness(column: int) -> tuple[bool, bool, bool, bool]:
        cells = [row.cell(column) for row in sheet.rows[:_GLANCE]]
        has_extensions = any(suffix(cell) in MEDIA_SUFFIXES for cell in cells)
        # A bare number is too likely to be a picture's name by chance, unless its heading agrees.
        may_be_numbers = column in known or headings[column].endswith("id")
        names = [cell for cell in cells if cell and (may_be_numbers or not is_number(cell))]
        if headings[column] in LABEL_HEADINGS and not has_extensions:
            return False, False, False, False
        are_found = any(map(sources.has_picture, names))
        is_vague = headings[column] in ("id", "name")
        return has_extensions and are_found, has_extensions, are_found, column in known and not is_vague

    best = max(free, key=likeness, default=None)
    if best is not None and any(likeness(best)):
        return best
    # In a table of events, an id or a name that is no video's is that of the event.
    return None if box_columns.find_times(headings) else next(iter(known), None)


def _find_labels(sheet: Sheet, columns: Columns, known: int | None) -> None:
    """Find the columns of the labels. `known` is the one with the best of `LABEL_HEADINGS`, if any."""
    headings = {column: plain(sheet.headings[column]) for column in columns.candidates}
    regions = [column for column in headings if _holds_regions(sheet.filled(column))]
    marks = [column for column in headings if _is_one_hot(sheet, column)]
    is_one_hot = len(marks) > 1 and not columns.box and not columns.times
    # Among one-hot columns, one that is called "event" or "tag" is just another class.
    if (
        known is not None
        and is_one_hot
        and known in marks
        and headings[known] not in ("label", "class", "target")
    ):
        known = None

    numbered = [
        column for column, heading in headings.items() if re.fullmatch(r"(label|class|tag)\d", heading)
    ]
    if known is not None:
        twins = [column for column, heading in headings.items() if heading == plain(sheet.headings[known])]
        # Label Studio has a column for each of a project's controls.
        choices = [column for column, heading in headings.items() if regions and heading == "choice"]
        columns.label, *columns.more_labels = dict.fromkeys([known, *twins, *regions, *choices])
        return
    if regions or (numbered and not set(numbered) <= set(marks)):
        columns.label, *columns.more_labels = regions or numbered
        return

    possible = [column for column in headings if not _is_remark(sheet, column)]
    likely = [
        column for column in possible if _LABEL_ENDING.fullmatch(headings[column]) and column not in marks
    ]
    if is_one_hot and not likely:
        columns.marks = marks
    elif likely or len(possible) == 1:
        columns.label = (likely or possible)[0]
        columns.guessed = True


def _holds_regions(cells: list[str]) -> bool:
    """Say whether cells hold Label Studio's regions or Hugging Face's objects."""
    return any(is_structured(cell) and re.search("""(labels|bbox)["']""", cell) for cell in cells[:_GLANCE])


def is_remark_heading(heading: str) -> bool:
    return bool(_REMARKS.fullmatch(plain(heading)) or _BOOKKEEPING.fullmatch(heading.lower()))


def _is_remark(sheet: Sheet, column: int) -> bool:
    """Say whether a column holds something other than classes, such as a caption, an id or a measure."""
    heading = sheet.headings[column]
    if (
        is_remark_heading(heading)
        or box_columns.speaks_of_place(heading)
        or box_columns.speaks_of_time(heading)
    ):
        return True
    cells = sheet.filled(column)
    values = set(cells)
    never_repeats = len(values) == len(cells) > _GLANCE
    are_files = any(suffix(value) in MEDIA_SUFFIXES for value in values)
    are_objects = any(value.startswith("{") for value in values)
    return never_repeats or are_measures(values) or are_files or are_objects or len(values) > MAX_CLASSES


def are_measures(values: set[str]) -> bool:
    return bool(values) and all(map(is_number, values)) and any(number(value) % 1 for value in values)


def _is_one_hot(sheet: Sheet, column: int) -> bool:
    return _are_marks(set(sheet.filled(column))) and not _BOOKKEEPING.fullmatch(
        sheet.headings[column].lower()
    )


def _are_marks(values: set[str]) -> bool:
    return bool(values) and {value.casefold() for value in values} <= PRESENT | ABSENT


def _are_splits(values: set[str]) -> bool:
    return any(split_named(value) == "train" for value in values)


def _are_shares(values: set[str]) -> bool:
    """Say whether cells could each say how surely a class is present."""
    are_numbers = bool(values) and all(is_number(value) and 0 <= number(value) <= 1 for value in values)
    return are_numbers or _are_marks(values)


def unused_places(sheet: Sheet, columns: Columns, has_videos: bool) -> list[str]:
    """Return the headings that look like part of a box or a time, and that gave neither."""
    unused = []
    for column in columns.candidates:
        heading = sheet.headings[column]
        if column in columns.labels or column in columns.marks:
            continue
        is_place = (
            box_columns.speaks_of_turn(heading) if columns.box else box_columns.speaks_of_place(heading)
        )
        is_time = has_videos and not columns.times and box_columns.speaks_of_time(heading)
        if (is_place or is_time) and any(re.search(r"\d", cell) for cell in sheet.filled(column)):
            unused.append(heading)
    return unused


def other_columns(sheet: Sheet, columns: Columns) -> tuple[list[int], list[int]]:
    """Return the columns that an exported table can repeat, and the rest of those that it would lack.

    It cannot repeat one that would be read as a label, a place or a split, since those may have changed.
    """
    headings = [plain(heading) for heading in sheet.headings]
    read = (*columns.labels, *columns.marks, columns.confidence)
    others = [column for column in columns.candidates if column not in read]
    reserved = (
        *LABEL_HEADINGS,
        *_SPLIT_HEADINGS,
        "file",
        "group",
        "width",
        "height",
        "startframe",
        "lastframe",
    )
    repeatable = [
        column
        for column in others
        if headings[column] not in reserved
        and headings.count(headings[column]) == 1
        and not box_columns.speaks_of_place(sheet.headings[column])
    ]
    unkept = [
        columns.confidence,
        columns.annotation,
        *(() if columns.box else (columns.width, columns.height)),
    ]
    return repeatable, [
        column for column in (*others, *unkept) if column is not None and column not in repeatable
    ]
