"""Which pictures changed a lot between two tables of the same project, as after a stroke."""

from collections.abc import Collection
from typing import NamedTuple

from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Origin, Sample

#: A share changes a lot if it moves by this much of the picture.
_LARGE_STEP = 0.1
#: So does one that doubles or halves, if it moves by at least this much.
_LEAST_STEP = 0.005


class Change(NamedTuple):
    """The share of a picture that the class `name` had `before` and has `after`."""

    sample: Sample
    frame: int
    name: str
    before: float
    after: float

    @property
    def step(self) -> float:
        return abs(self.after - self.before)

    @property
    def is_large(self) -> bool:
        return self.step >= min(_LARGE_STEP, max(min(self.before, self.after), _LEAST_STEP))


def large_changes(before: Table, after: Table, passed_over: Collection[Origin] = ()) -> list[Change]:
    """Return the largest change of each picture that changed a lot, from the largest down.

    Only the pictures and classes that both tables have measured are compared.
    """
    columns = {
        name: (before.classes.index(name), column)
        for column, name in enumerate(after.classes)
        if name in before.classes
    }
    old_shares, new_shares = before.values("share").tolist(), after.values("share").tolist()
    changes = []
    for row in after.measured.nonzero()[0].tolist():
        sample, frame = after.rows.pictures[row]
        old_row = before.rows.places.get((sample.origin, frame))
        if old_row is not None and before.measured[old_row] and sample.origin not in passed_over:
            changes += [
                Change(sample, frame, name, old_shares[old_row][old_column], new_shares[row][column])
                for name, (old_column, column) in columns.items()
            ]
    largest: dict[Origin, Change] = {}
    for change in sorted(changes, key=lambda change: -change.step):
        if change.is_large:
            largest.setdefault(change.sample.origin, change)
    return list(largest.values())
