"""What an audit can find, and what the checks share."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Area

Kind = Literal["mark", "source", "border", "duplicates", "label", "file"]
#: Each kind of finding, with its title.
KINDS: dict[Kind, str] = {
    "mark": "Mark",
    "source": "Sources",
    "border": "Border",
    "duplicates": "Copies",
    "label": "Labels",
    "file": "Files",
}


class Severity(IntEnum):
    """Findings are listed in this order: first those that let a classifier score well for a wrong reason."""

    MARK = 0
    COPIES_ACROSS_SPLITS = 1
    SOURCE = 2
    BORDER = 3
    COPIES_ACROSS_CLASSES = 4
    FILE = 5
    LABEL = 6
    COPIES = 7


@dataclass(frozen=True, eq=False)
class Finding:
    """One thing that is wrong or suspect, as a sentence, with the ids of its `pictures`.

    `name` tells it from the audit's other findings, and stays the same when the audit is repeated.
    `label` is the class that it gives away or, for doubtful labels, the class that the pictures look like.
    Ignoring `areas` would hide it. `places` say where it is in each picture, and `patches` show it, as RGB.
    Copies come in `sets`, and leaving out the `spare` pictures would mend them. If that would cost
    most of the dataset, they `need_new_split` instead.
    """

    kind: Kind
    severity: Severity
    name: str
    text: str
    pictures: tuple[str, ...] = ()
    label: str | None = None
    areas: tuple[Area, ...] = ()
    places: dict[str, Area] = field(default_factory=dict)
    patches: tuple[np.ndarray, ...] = ()
    sets: tuple[tuple[str, ...], ...] = ()
    spare: tuple[str, ...] = ()
    need_new_split: bool = False

    @property
    def area(self) -> Area | None:
        """The bounds of all of `areas`."""
        return bounds(self.areas) if self.areas else None


class Check(NamedTuple):
    """What one check found, and a sentence that says what it looked at."""

    findings: list[Finding]
    scope: str


def bounds(areas: "tuple[Area, ...] | list[Area]") -> Area:
    x0, y0, x1, y1 = zip(*areas, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def sides_of_frame(across: float, down: float) -> dict[str, Area]:
    """Return the strips along the frame's sides, which are this share of its width or height."""
    return {
        "left": (0, 0, across, 1),
        "top": (0, 0, 1, down),
        "right": (1 - across, 0, 1, 1),
        "bottom": (0, 1 - down, 1, 1),
    }


def place_name(x: float, y: float) -> str:
    """Return a name such as "top left" for a position in the unit square."""
    down = ("top", "", "bottom")[min(int(3 * y), 2)]
    across = ("left", "", "right")[min(int(3 * x), 2)]
    return f"{down} {across}".strip() or "centre"


def chance_of(has: np.ndarray, members: np.ndarray) -> float:
    """Return the chance that as many `members` would have a trait if it had nothing to do with their class.

    Both are masks over unrelated samples. This is Fisher's exact test.
    """
    from scipy.stats import fisher_exact  # Slow to import.

    table = [
        [(has & members).sum(), (has & ~members).sum()],
        [(~has & members).sum(), (~has & ~members).sum()],
    ]
    return float(fisher_exact(table, alternative="greater").pvalue)


def tally(has: np.ndarray, members: np.ndarray, label: str, noun: str) -> tuple[str, str]:
    """Return words such as "73 of 100 “lake” pictures" and "no others", from two masks over the samples."""
    inside = f"{(has & members).sum():,} of {members.sum():,} “{label}” {noun}s"
    foreign = (has & ~members).sum()
    return inside, f"{foreign:,} of {(~members).sum():,} others" if foreign else "no others"
