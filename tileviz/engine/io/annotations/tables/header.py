"""Find the header of a CSV file, which may be under a title, or be missing."""

from collections.abc import Callable

from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.tables.boris import is_tabular
from tileviz.engine.io.annotations.tables.columns import FILE_HEADINGS, LABEL_HEADINGS, find_times
from tileviz.engine.io.annotations.tables.sheet import SEPARATORS, Row, Sheet, plain, split_rows
from tileviz.engine.io.annotations.values import is_number
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix

# How much of a file's start is searched for the header.
_CHARACTERS = 50_000
_ROWS = 60
#: The columns of Keras RetinaNet's CSV, which has no header.
_RETINANET = ["file", "xmin", "ymin", "xmax", "ymax", "label"]

NO_HEADER = "found no header row with a 'file' column and a 'label' column"


def read_sheet(text: str, has_picture: Callable[[str], bool]) -> Sheet:
    """Return the table in a CSV file's text. `has_picture` says whether a cell names a picture."""
    starts = {separator: split_rows(text[:_CHARACTERS], separator)[:_ROWS] for separator in SEPARATORS}
    for separator, rows in starts.items():
        for place, row in enumerate(rows):
            if is_header(row.cells):
                return _under(row.cells, split_rows(text, separator)[place + 1 :])

    # The headings are unknown or missing, so the table starts at the first row that names a picture.
    def names_picture(cell: str) -> bool:
        return suffix(cell) in MEDIA_SUFFIXES or has_picture(cell)

    for separator, rows in starts.items():
        for place, row in enumerate(rows):
            if len(row.cells) < 2 or not any(map(names_picture, row.cells)):
                continue
            above = rows[place - 1].cells if place else []
            has_headings = len(above) == len(row.cells) and all(above[1:])
            headings = above if has_headings else _assumed_headings(row.cells)
            if headings:
                return _under(headings, split_rows(text, separator)[place:])
    raise UserError(NO_HEADER)


def is_header(cells: list[str]) -> bool:
    """Say whether a row has the heading of labels, and that of files or those of a time span."""
    headings = [plain(cell) for cell in cells]
    has_files = any(heading in FILE_HEADINGS for heading in headings)
    has_labels = any(heading in LABEL_HEADINGS for heading in headings)
    return has_labels and (has_files or is_tabular(headings) or find_times(headings) is not None)


def _under(headings: list[str], rows: list[Row]) -> Sheet:
    """Return a sheet without the copies of its header that joining several files leaves."""
    return Sheet(headings, [row for row in rows if row.cells != headings])


def _assumed_headings(cells: list[str]) -> list[str] | None:
    """Return the headings of a table that has none, if its first row leaves no doubt of them."""
    are_files = [suffix(cell) in MEDIA_SUFFIXES for cell in cells]
    if are_files == [True, False]:
        return ["file", "label"]
    if are_files == [False, True]:
        return ["label", "file"]
    if len(cells) == len(_RETINANET):
        file, *corners, name = cells
        if suffix(file) in MEDIA_SUFFIXES and all(map(is_number, corners)) and not is_number(name):
            return _RETINANET
    return None
