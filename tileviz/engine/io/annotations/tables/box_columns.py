"""Find the columns of a table that give a box or a span of time."""

import re
from typing import Literal, NamedTuple

from tileviz.engine.io.annotations.tables.sheet import Sheet, plain
from tileviz.engine.io.annotations.times import SPAN, Ending, Unit
from tileviz.engine.io.annotations.values import is_number, number

#: How numbers give a box: two corners, a corner and a size, the centre and a size, or four corners.
BoxForm = Literal["edges", "corner", "centre", "quad"]

_SIZES = (("w", "h"), ("width", "height"))
_STARTS = (
    *(("xmin", "ymin"), ("minx", "miny"), ("x0", "y0"), ("x1", "y1"), ("left", "top"), ("xtl", "ytl")),
    *(("topleftx", "toplefty"), ("upperleftx", "upperlefty"), ("startx", "starty"), ("xstart", "ystart")),
    *(("mincol", "minrow"), ("colmin", "rowmin"), ("bx", "by"), ("x", "y")),
)
_ENDS = (
    *(("xmax", "ymax"), ("maxx", "maxy"), ("x2", "y2"), ("x1", "y1"), ("right", "bottom"), ("xbr", "ybr")),
    *(("bottomrightx", "bottomrighty"), ("lowerrightx", "lowerrighty"), ("endx", "endy"), ("xend", "yend")),
    *(("maxcol", "maxrow"), ("colmax", "rowmax")),
)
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
#: What a heading of a box's number may say beside which number it is.
_BOX_PREFIX = re.compile(r"^(boundingbox|bbox|box|bb|roi|rect|obj(ect)?)(?=.)")
_BOX_FILLER = re.compile(r"corner|(px|pixels?|norm(ali[sz]ed)?|rel|coord(inate)?)$")
#: Columns that have a whole box in each cell. With None, the numbers have to tell the form.
_BOX_CELLS: dict[str, BoxForm | None] = {
    **dict.fromkeys(("xyxy", "bboxxyxy"), "edges"),
    **dict.fromkeys(("xywh", "bboxxywh"), "corner"),
    **dict.fromkeys(("bbox", "box", "boundingbox", "bboxes", "boxes", "boundingboxes")),
}
#: This many boxes must all fit as two corners, before that is likelier than a corner and a size.
_CONVINCING = 4
#: A box that ends before this is in shares of the picture, since no real box is so few pixels across.
LARGEST_SHARE = 1.1
_OVERSHOOT = 0.01
#: A centre is half a box from the picture's edge or more, so one that is under this share of it is none.
_OFF_CENTRE = 0.45
#: If more than this share of the boxes are so, x and y are a corner.
_MANY = 0.1

_UNIT_WORDS: dict[Unit, str] = {
    "seconds": "(event|segment|action)?(time|t)?(in)?(s|secs?|seconds?|code|tc|stamp|hhmmss(ms)?|ssmsec)?",
    "frames": "(frames?|imageindex|f)(number|num|no|index|idx|id)?",
    "milliseconds": "(time|t)?(in)?(ms|msec|millis|milliseconds?)",
    "minutes": "(time|t)?(in)?(mins?|minutes?)",
}
_START_WORDS = "start(ing)?|begin|from|onset|in|first"
_END_WORDS: dict[Ending, str] = {
    "stop": "end(ing)?|stop|to|offset|out|finish|until",
    "last": "last",
    "length": "duration|length|dur",
}
_NUMBERED_TIMES = (("t0", "t1"), ("t1", "t2"), ("time1", "time2"), ("tmin", "tmax"))

#: Words in a heading that speak of a place in a picture, of a turn, and of a place in time.
_PLACE_WORDS = re.compile(
    r"[xy](min|max|tl|br|\d)?|[xy]?cent(er|re)[xy]?|c[xy]|left|top|right|bottom|b?box(es)?|boundingbox(es)?"
    r"|polygon|points|segmentation|encodedpixels|rle|predictionstring|regionshapeattributes|coord(inate)?s?"
)
_TURN_WORDS = re.compile(r"angle|rotation|theta")
_TIME_WORDS = re.compile(r"(time|frame)(s|stamp|code)?|start|begin|onset|end|stop|offset|t\d|seconds?|secs?")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")


class BoxColumns(NamedTuple):
    """Where a box's numbers are: one in each of `columns`, or all of them in the only one.

    `assumed` says that neither the headings nor the numbers prove the `form`.
    """

    form: BoxForm
    columns: list[int]
    assumed: bool = False


class TimeColumns(NamedTuple):
    """Where a span's two times are. If that is one column, its cells are like "2-4"."""

    start: int
    end: int
    unit: Unit
    ending: Ending


def numbers_in(cell: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]()]+", cell)


def find_box(sheet: Sheet) -> BoxColumns | None:
    headings = [plain(heading) for heading in sheet.headings]
    # A heading such as bbox_width outranks a bare width, which is then the picture's.
    by_length = sorted(range(len(headings)), key=lambda column: len(headings[column]))
    column_of = {_BOX_FILLER.sub("", _BOX_PREFIX.sub("", headings[column])): column for column in by_length}
    for form, names in _BOX_FORMS:
        if all(name in column_of for name in names):
            columns = [column_of[name] for name in names]
            if form == "corner" and names[0] == "x":
                return _corner_or_centre(sheet, columns)
            return BoxColumns(form, columns)
    for name, stated in _BOX_CELLS.items():
        if name in headings:
            column = headings.index(name)
            return BoxColumns(stated, [column]) if stated else _corner_or_edges(sheet, column)
    return None


def _boxes_of(rows: list[list[str]]) -> list[list[float]]:
    """Return the rows that are four numbers."""
    return [list(map(number, cells)) for cells in rows if len(cells) == 4 and all(map(is_number, cells))]


def _corner_or_centre(sheet: Sheet, columns: list[int]) -> BoxColumns:
    """Tell what x and y are beside a size, by which reading keeps the boxes inside their pictures."""
    boxes = _boxes_of([[row.cell(column) for column in columns] for row in sheet.rows])
    off_centre = sum(x < _OFF_CENTRE * width or y < _OFF_CENTRE * height for x, y, width, height in boxes)
    if off_centre > _MANY * len(boxes):
        return BoxColumns("corner", columns)
    are_shares = all(max(box) <= LARGEST_SHARE for box in boxes)
    if are_shares and any(max(x + width, y + height) > 1 + _OVERSHOOT for x, y, width, height in boxes):
        return BoxColumns("centre", columns, assumed=True)
    return BoxColumns("corner", columns, assumed=True)


def _corner_or_edges(sheet: Sheet, column: int) -> BoxColumns:
    """Tell what a cell's last two numbers are. A second corner always lies beyond the first."""
    cells = map(numbers_in, sheet.filled(column))
    boxes = _boxes_of([cell[start : start + 4] for cell in cells for start in range(0, len(cell), 4)])
    if any(third <= x or fourth <= y for x, y, third, fourth in boxes):
        return BoxColumns("corner", [column])
    return BoxColumns("edges" if len(boxes) >= _CONVINCING else "corner", [column], assumed=True)


def find_times(headings: list[str]) -> TimeColumns | None:
    """Return the columns of a time span, whose plain headings have a unit beside a word like "start"."""

    def find(words: str, unit: Unit) -> int | None:
        unit_words = _UNIT_WORDS[unit]
        pattern = re.compile(f"({words})({unit_words})|({unit_words})({words})")
        found = [column for column, heading in enumerate(headings) if pattern.fullmatch(heading)]
        # Beside "Start (s)", BORIS has a "Start time" that is the time of day.
        return min(found, key=lambda column: headings[column].endswith("time"), default=None)

    for unit in _UNIT_WORDS:
        start = find(_START_WORDS, unit)
        for ending, words in _END_WORDS.items():
            end = find(words, unit)
            if start is not None and end is not None:
                return TimeColumns(start, end, unit, ending)
    for first, second in _NUMBERED_TIMES:
        if first in headings and second in headings:
            return TimeColumns(headings.index(first), headings.index(second), "seconds", "stop")
    return None


def find_span(sheet: Sheet) -> TimeColumns | None:
    """Return a column that has a whole span in each cell."""
    for column, heading in enumerate(map(plain, sheet.headings)):
        cells = sheet.filled(column) if re.search("time|span|range|interval|segment|frames", heading) else []
        if cells and all(map(SPAN.fullmatch, cells)):
            return TimeColumns(column, column, "frames" if "frame" in heading else "seconds", "stop")
    return None


def _has_word(heading: str, words: re.Pattern[str]) -> bool:
    return any(words.fullmatch(word.lower()) for word in (plain(heading), *_WORD.findall(heading)))


def speaks_of_place(heading: str) -> bool:
    return _has_word(heading, _PLACE_WORDS)


def speaks_of_turn(heading: str) -> bool:
    return _has_word(heading, _TURN_WORDS)


def speaks_of_time(heading: str) -> bool:
    return _has_word(heading, _TIME_WORDS) and plain(heading) != "leadtime"  # That is Label Studio's own.
