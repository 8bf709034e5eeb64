"""Put a mark that has been found into words, with its area and some patches that show it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Finding, Severity, bounds, place_name, tally
from tileviz.engine.analysis.audit.marks.frames import Frame
from tileviz.engine.analysis.audit.marks.grey_pictures import pixels_of
from tileviz.engine.analysis.audit.marks.patterns import Pattern
from tileviz.engine.dataset.model import Area
from tileviz.engine.errors import UserError
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed

#: Areas touch if they are this share of the frame apart, and a patch shows as much around its mark.
_MARGIN = 0.02
_NEARLY_ALL = 0.8
#: A mark wanders if its places span this many times its own area.
_WANDERING = 6
#: One that wanders over more of the frame than this has no area worth ignoring.
_MOST_OF_THE_FRAME = 0.5
_PATCHES = 6
_PATCH_PIXELS = 500_000
#: A border is shown by a corner of the picture, whose side is this share of the frame.
_CORNER = 0.3


@dataclass
class Sightings:
    """A mark, and its `places` in the samples that have it, by their numbers."""

    mark: Frame | Pattern
    places: dict[int, Area]

    def mask(self, samples: int) -> np.ndarray:
        return np.isin(np.arange(samples), list(self.places))

    def absorb(self, other: "Sightings") -> bool:
        """Take over another's pictures if it is a part or a look of this mark, and say whether it is.

        It is if the two touch on most of the pictures of either. A part of a border is on nearly all of its.
        """
        shared = self.places.keys() & other.places.keys()
        touching = [sample for sample in shared if self._touches(sample, other.places[sample])]
        if isinstance(self.mark, Frame):
            return len(touching) >= _NEARLY_ALL * len(self.places)
        if 2 * len(touching) < min(len(self.places), len(other.places)):
            return False
        joined = {sample: bounds([self.places[sample], other.places[sample]]) for sample in touching}
        self.places = other.places | self.places | joined
        return True

    def _touches(self, sample: int, area: Area) -> bool:
        own = np.array(self.mark.strips if isinstance(self.mark, Frame) else [self.places[sample]])
        gaps = np.maximum(own[:, :2] - area[2:], area[:2] - own[:, 2:])
        return bool((gaps.max(axis=1) <= _MARGIN).any())


def describe(
    seen: Sightings, name: str, column: int, looked_at: np.ndarray, evidence: Evidence, progress: Progress
) -> Finding:
    """Return the finding of a mark in the class of that `column`, among the samples that were `looked_at`."""
    label = evidence.classes[column]
    members = evidence.truth[:, column]
    has = seen.mask(len(members))
    inside, outside = tally(has[looked_at], members[looked_at], label, evidence.noun)
    if not looked_at.all():
        outside += " that were checked"
    pictures = evidence.ids(has & members)
    places = {sample: area for sample, area in sorted(seen.places.items()) if members[sample]}

    if isinstance(frame := seen.mark, Frame):
        what = "A plain border" if frame.drawn else "Plain padding"
        where = "all round" if len(frame.sides) == 4 else f"along the {listed(frame.sides)} of"
        text = f"{what} runs {where} {inside}, and {outside}."
        patches = _patches(dict.fromkeys(places, _corner_of(frame.strips[0])), evidence, progress)
        if frame.drawn:
            return Finding("mark", Severity.MARK, name, text, pictures, label, frame.strips, {}, patches)
        return Finding("border", Severity.BORDER, name, text, pictures, label, frame.strips, {}, patches)

    area, wanders = _usual_area(list(places.values()))
    x0, y0, x1, y1 = area
    if wanders:
        text = f"This pattern is in changing places on {inside} and on {outside}."
    else:
        text = (
            f"This pattern is at the {place_name((x0 + x1) / 2, (y0 + y1) / 2)} of {inside} and of {outside}."
        )
    by_id = {evidence.samples[sample].id: place for sample, place in places.items()}
    patches = _patches(places, evidence, progress)
    areas = () if wanders and (x1 - x0) * (y1 - y0) > _MOST_OF_THE_FRAME else (area,)
    return Finding("mark", Severity.MARK, name, text, pictures, label, areas, by_id, patches)


def _usual_area(places: Sequence[Area]) -> tuple[Area, bool]:
    """Return the area that holds nearly all of a mark's places, and whether it wanders about in that."""
    corners = np.array(places)
    low = np.percentile(corners[:, :2], 5, axis=0, method="lower")
    high = np.percentile(corners[:, 2:], 95, axis=0, method="higher")
    own_size = np.median(corners[:, 2:] - corners[:, :2], axis=0)
    x0, y0, x1, y1 = np.concatenate([low, high]).round(3).tolist()
    return (x0, y0, x1, y1), bool(np.prod(high - low) > _WANDERING * np.prod(own_size))


def _corner_of(strip: Area) -> Area:
    """Return the corner of the frame in which a strip along its side starts."""
    left, top = (1 - _CORNER if start > 0 else 0.0 for start in strip[:2])
    return left, top, left + _CORNER, top + _CORNER


def _patches(places: dict[int, Area], evidence: Evidence, progress: Progress) -> tuple[np.ndarray, ...]:
    """Return the pixels at the first few of these places."""
    patches = []
    for number, area in list(places.items())[:_PATCHES]:
        sample = evidence.samples[number]
        x0, y0, x1, y1 = np.add(area, [-_MARGIN, -_MARGIN, _MARGIN, _MARGIN]).clip(0, 1).tolist()
        with suppress(UserError):
            picture = read_picture(sample, middle_frame(sample), _PATCH_PIXELS, progress)
            patches.append(picture[pixels_of((x0, y0, x1, y1), picture.shape)].copy())
    return tuple(patches)
