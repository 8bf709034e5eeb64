"""Lay a picture's boxes on its pixels and a video's events on its frames, and list the impossible ones."""

import math
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tileviz.engine.dataset.model import Box, Event, Problem
from tileviz.engine.dataset.shapes import cut_to
from tileviz.engine.dataset.windows import in_order
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.records import Annotations, Record
from tileviz.engine.io.annotations.times import placed
from tileviz.engine.io.annotations.values import Corners
from tileviz.engine.io.images import Header
from tileviz.engine.io.video.timing import Timing

#: Two sizes have the same shape if their aspect ratios differ by no more than this share.
_SHAPE_TOLERANCE = 0.03
# The EXIF orientations that swap the axes, and those of them that then reverse x, or y.
_SIDEWAYS = (5, 6, 7, 8)
_REVERSE_X = (6, 7)
_REVERSE_Y = (7, 8)


class Placer:
    """Checks the records of one format against their pictures. What cannot be placed goes to `problems`."""

    def __init__(self, found: Annotations, problems: list[Problem]) -> None:
        self._problems = problems
        self._spellings = _commonest_spellings(found) if found.typed else {}

    def spelled(self, name: str) -> str:
        return self._spellings.get(name, name)

    def labels(self, records: list[Record]) -> list[str]:
        return [self.spelled(name) for record in records for name in record.labels]

    def boxes(self, records: list[Record], header: Header, path: Path) -> tuple[Box, ...]:
        """Return the boxes in pixels of the picture as displayed, each once."""
        width = header.width
        height = header.height
        boxes = []
        for record in records:
            in_these_pixels = not record.relative and record.size in (None, (width, height))
            for box in record.boxes:
                x0, y0, x1, y1 = box.xyxy
                is_inside = 0 <= x0 < x1 <= width and 0 <= y0 < y1 <= height
                if (
                    in_these_pixels
                    and is_inside
                    and not _is_in_shares(box.xyxy)
                    and box.label not in self._spellings
                ):
                    boxes.append(box)  # Nearly all of a large dataset's boxes need nothing done.
                    continue
                try:
                    boxes.append(_laid(box, record, header)._replace(label=self.spelled(box.label)))
                except UserError as error:
                    corners = ", ".join(f"{value:g}" for value in box.xyxy)
                    self._refuse(f"the {box.label} box ({corners})", record, path, error)
        return tuple(dict.fromkeys(boxes))

    def unknown(self, records: list[Record], header: Header) -> tuple[Box, ...]:
        """Return the parts to leave out, like `boxes`. One that is not on the picture leaves nothing out."""
        parts = []
        for record in records:
            for box in record.unknown:
                with suppress(UserError):
                    parts.append(_laid(box, record, header))
        return tuple(parts)

    def events(self, records: list[Record], timing: Timing | None, path: Path) -> tuple[Event, ...]:
        """Return the events in order of time, each once."""
        events = set()
        for record in records:
            for typed in record.events:
                try:
                    if timing is None:
                        raise UserError("is in a still picture")
                    events.add(placed(typed._replace(label=self.spelled(typed.label)), timing))
                except UserError as error:
                    self._refuse(
                        f"the {typed.label} event ({typed.start} to {typed.end})", record, path, error
                    )
        return in_order(events) if events else ()

    def _refuse(self, what: str, record: Record, path: Path, error: UserError) -> None:
        record.incomplete = True
        self._problems.append(Problem(str(path), f"{what} in {record.source.name} {error}"))


def _commonest_spellings(found: Annotations) -> dict[str, str]:
    """Return the commonest spelling of each label that differs from it only in case.

    Single letters are left alone, since "A" and "a" are two classes in a set of handwriting.
    """
    uses: Counter[str] = Counter()
    for record in found.records:
        uses.update(record.labels)
        uses.update(box.label for box in record.boxes)
        uses.update(event.label for event in record.events)
    commonest: dict[str, str] = {}
    for name, _ in uses.most_common():
        commonest.setdefault(name.casefold(), name)
    spellings = {name: commonest[name.casefold()] for name in uses if len(name) > 1}
    return {name: usual for name, usual in spellings.items() if name != usual}


def _laid(box: Box, record: Record, header: Header) -> Box:
    """Return a box in pixels of the picture as displayed, clipped to it."""
    x0, y0, x1, y1 = box.xyxy
    if not math.isfinite(x0 + y0 + x1 + y1) or x1 <= x0 or y1 <= y0:
        raise UserError("has no area")
    shape = box.shape
    if not record.relative and not _is_in_shares(box.xyxy):
        width, height = record.size or (header.width, header.height)
        x0, y0, x1, y1 = _shares(box.xyxy, (width, height), header)
        if shape and not _has_shape(header, width / height):
            shape = shape._replace(orientation=header.orientation)
    left = max(x0, 0) * header.width
    top = max(y0, 0) * header.height
    right = min(x1, 1) * header.width
    bottom = min(y1, 1) * header.height
    if right <= left or bottom <= top:
        raise UserError("lies outside the picture")
    if shape:
        shape = cut_to(shape, (x0, y0, x1, y1), (max(x0, 0), max(y0, 0), min(x1, 1), min(y1, 1)))
    return box._replace(xyxy=(round(left, 2), round(top, 2), round(right, 2), round(bottom, 2)), shape=shape)


def _is_in_shares(corners: Corners) -> bool:
    """Say whether a box that should be in pixels lies within the first one, and so runs from 0 to 1."""
    _, _, x1, y1 = corners
    return x1 <= 1 and y1 <= 1 and (x1, y1) != (1, 1)


def _shares(corners: Corners, drawn_on: tuple[float, float], header: Header) -> Corners:
    """Return corners from 0 to 1, given in pixels of a copy of the picture that has the size `drawn_on`."""
    width, height = drawn_on
    x0, y0, x1, y1 = corners
    shares = (x0 / width, y0 / height, x1 / width, y1 / height)
    if _has_shape(header, width / height):
        return shares
    if header.orientation in _SIDEWAYS and _has_shape(header, height / width):
        # The tool ignored the EXIF rotation, so its boxes need the turn that the pixels got.
        return _turned(shares, header.orientation)
    raise UserError(f"is for a picture of {width:g}×{height:g}, but this is {header.width}×{header.height}")


def _has_shape(header: Header, aspect: float) -> bool:
    return abs(aspect * header.height / header.width - 1) <= _SHAPE_TOLERANCE


def _turned(shares: Corners, orientation: int) -> Corners:
    y0, x0, y1, x1 = shares
    if orientation in _REVERSE_X:
        x0, x1 = 1 - x1, 1 - x0
    if orientation in _REVERSE_Y:
        y0, y1 = 1 - y1, 1 - y0
    return x0, y0, x1, y1
