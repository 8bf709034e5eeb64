"""The notice of the other pictures that a stroke has changed a lot."""

from functools import partial

from tileviz.engine.analysis.heatmaps.changes import Change, large_changes
from tileviz.engine.analysis.heatmaps.heatmap import share_text
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Origin
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.notice import Notice
from tileviz.gui.workspaces.decompose.measuring import Measurer
from tileviz.gui.workspaces.decompose.painting import STROKE_EDITS
from tileviz.gui.workspaces.decompose.review import LOCK_EDITS


def _question(document: Document) -> tuple[object, ...]:
    """Return all that the user can change about the numbers in the table."""
    settings = document.heatmap, document.heatmap_inputs.features, document.view.decompose.measured
    return document.dataset, document.model, document.ignored, *settings


class Changes:
    """This compares the table with the one before the latest stroke, and steps through what changed.

    Strokes that come faster than the pictures are measured count as one.
    """

    def __init__(self, session: Session, measurer: Measurer) -> None:
        self._session = session
        self._measurer = measurer
        self._asked: tuple[object, ...] = ()
        #: The table as it was before the `_edits`, which were made on the `_edited` pictures.
        self._before: Table | None = None
        self._edits: list[str] = []
        self._edited: frozenset[Origin] = frozenset()
        #: What has been measured since the last of them.
        self._after: Table | None = None
        self._compare = Memo(large_changes)
        self._dismissed = False
        self.changes: list[Change] = []
        steps = {"Previous": partial(self._step, -1), "Next": partial(self._step, 1)}
        self.notice = Notice({**steps, "Undo": self._undo}, self._dismiss)

    def show_document(self, document: Document) -> None:
        if _question(document) != self._asked:
            self._follow_edit(document)
        in_decompose = document.view.workspace == "decompose"
        if in_decompose and self._measurer.is_current:
            self._after = self._measurer.table
        self.changes = []
        if self._before and self._after and in_decompose and not self._dismissed:
            self.changes = self._compare(self._before, self._after, self._edited)
        self.notice.show_text(self._text(document) if self.changes else "")

    def _follow_edit(self, document: Document) -> None:
        """Compare from here on if the edit was a stroke. Any other leaves nothing to compare with."""
        history = self._session.history
        step = history.past[-1] if history and history.past else None
        if step and step.name in STROKE_EDITS + LOCK_EDITS and _question(step.document) == self._asked:
            if self._after and (
                not self._before or self._after.measured.sum() >= self._before.measured.sum()
            ):
                self._before, self._edits, self._edited = self._after, [], frozenset()
            self._edits.append(step.name)
            self._edited |= {document.sample.origin}
        else:
            self._before = None
        self._after = None
        self._dismissed = False
        self._asked = _question(document)

    def _place(self, document: Document) -> int | None:
        """Return which of the changes is on show, if any."""
        origins = [change.sample.origin for change in self.changes]
        return origins.index(document.sample.origin) if document.sample.origin in origins else None

    def _text(self, document: Document) -> str:
        noun = "stroke" if set(self._edits) <= set(STROKE_EDITS) else "edit"
        cause = f"This {noun}" if len(self._edits) == 1 else f"The last {len(self._edits)} {noun}s"
        others = counted(len(self.changes), f"other {document.dataset.noun}")
        place = self._place(document)
        change = self.changes[place or 0]
        where = change.sample.name if place is None else f"this one ({place + 1} of {len(self.changes)})"
        shares = f"from {share_text(change.before)} to {share_text(change.after)}"
        return f"{cause} changed {others} a lot: {change.name} went {shares} in {where}."

    def _step(self, by: int) -> None:
        place = self._place(self._session.document)
        change = self.changes[min(by, 0) if place is None else (place + by) % len(self.changes)]
        self._session.look(sample=change.sample.id, frame=change.frame)

    def _undo(self) -> None:
        """Undo as far back as the table that is compared with."""
        history = self._session.history
        left = len(self._edits)
        while left and history and history.past:
            left -= history.past[-1].name in STROKE_EDITS + LOCK_EDITS
            self._session.undo()

    def _dismiss(self) -> None:
        self._dismissed = True
        self._session.redraw()
