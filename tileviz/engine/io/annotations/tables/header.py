"""Find the header of a CSV file, which may be under a title, or be missing."""

import re
from collections.abc import Callable

from tileviz.engine.dataset.splits import split_named
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.tables.boris import is_tabular
from tileviz.engine.io.annotations.tables.box_columns import find_times
from tileviz.engine.io.annotations.tables.columns import FILE_HEADINGS, LABEL_HEADINGS
from tileviz.engine.io.annotations.tables.sheet import SEPARATORS, Row, Sheet, plain, split_rows
from tileviz.engine.io.annotations.values import is_number
from tileviz.engine.io.media import MEDIA_SUFFIXES, VIDEO_SUFFIXES, suffix

# How much of a file's start is searched for the header.
_CHARACTERS = 50_000
_ROWS = 60
#: The columns of tables that have no header, by the kind of each cell: a picture (p), a video (v), a split
#: (s), a number (n) or other text (t).
_HEADLESS = {
    "[pv][snt]": "file label",
    "[nt][pv]": "label file",
    "[pv][nt]s": "file label split",
    "s[pv][nt]": "split file label",  # Google's AutoML.
    "pnnnnt": "file xmin ymin xmax ymax label",  # Keras RetinaNet.
    "tnnnnpnn": "label left top w h file image_width image_height",  # Make Sense.
    "vnnt": "file start end label",
    "vtnn": "file label start end",
}

NO_HEADER = "found no header row with a 'file' column and a 'label' column"


def read_sheet(text: str, has_picture: Callable[[str], bool]) -> Sheet:
    """Return the table in a CSV file's text. `has_picture` says whether a cell names a picture."""
    starts = {separator: split_rows(text[:_CHARACTERS], separator)[:_ROWS] for separator in SEPARATORS}
    for separator, rows in starts.items():
        for place, row in enumerate(rows):
            if is_header(row.cells):
                return _under(row.cells, split_rows(text, separator)[place + 1 :])

    # The headings are unknown or missing, so the table starts at the first row that names a picture.
    starts[" "] = split_rows(text[:_CHARACTERS], " ")[:_ROWS]
    for separator, rows in starts.items():
        kinds = [_kinds(row.cells, has_picture) for row in rows]
        first = next((place for place, row in enumerate(kinds) if re.search(".[pv]|[pv].", row)), None)
        if first is None:
            continue
        above = rows[first - 1].cells if first else []
        has_headings = len(above) == len(rows[first].cells) and all(_trimmed(above)[1:]) and any(above[1:])
        if headings := above if has_headings else _assumed_headings(kinds[first:]):
            return _under(headings, split_rows(text, separator)[first:])
    raise UserError(NO_HEADER)


def _kinds(cells: list[str], has_picture: Callable[[str], bool]) -> str:
    """Return the kinds of a row's cells. A number may be a picture's name only in the first of them."""
    has_extension = any(suffix(cell) in MEDIA_SUFFIXES for cell in cells)
    return "".join(
        _kind(cell, has_picture, may_be_stem=not has_extension and (place == 0 or not is_number(cell)))
        for place, cell in enumerate(cells)
    )


def _kind(cell: str, has_picture: Callable[[str], bool], *, may_be_stem: bool) -> str:
    """Return a cell's kind as `_HEADLESS` has them, or "-" if it is empty."""
    if suffix(cell) in MEDIA_SUFFIXES:
        return "v" if suffix(cell) in VIDEO_SUFFIXES else "p"
    if not cell:
        return "-"
    if may_be_stem and has_picture(cell):
        return "p"
    if is_number(cell):
        return "n"
    return "s" if split_named(cell) else "t"


def _trimmed(cells: list[str]) -> list[str]:
    """Return a row without the empty cells that a spreadsheet leaves at its end."""
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def is_header(cells: list[str]) -> bool:
    """Say whether a row has the heading of labels, and that of files or those of a time span."""
    headings = [plain(cell) for cell in cells]
    has_files = any(heading in FILE_HEADINGS for heading in headings)
    has_labels = any(heading in LABEL_HEADINGS for heading in headings)
    return has_labels and (has_files or is_tabular(headings) or find_times(headings) is not None)


def _under(headings: list[str], rows: list[Row]) -> Sheet:
    """Return a sheet without the copies of its header that joining several files leaves."""
    return Sheet(headings, [row for row in rows if row.cells != headings])


def _assumed_headings(kinds: list[str]) -> list[str] | None:
    """Return the headings of a table that has none, if its first row with labels leaves no doubt of them."""
    first = next((filled for row in kinds if len(filled := row.rstrip("-")) > 1), "")
    return next((names.split() for pattern, names in _HEADLESS.items() if re.fullmatch(pattern, first)), None)
