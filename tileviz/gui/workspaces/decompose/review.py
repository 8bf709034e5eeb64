"""The actions around the brush: hide the prediction, show doubt, go to the next picture, and accept."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.heatmaps.active_learning import as_accepted, next_to_paint
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.dataset.accepted import Accepted
from tileviz.engine.dataset.model import Sample
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.engine.wording import listed
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import tell
from tileviz.gui.widgets.lock import paint_lock
from tileviz.gui.widgets.theme import icon
from tileviz.gui.workspaces.base import Workspace

#: The names of the edits that lock and unlock a result.
LOCK_EDITS = _ACCEPT, _UNLOCK = ("Accept", "Unlock")


class _Look(NamedTuple):
    text: str
    short: str
    icon: str


_ACCEPTING = _Look("&Accept this result, and lock it", _ACCEPT, "check")
_UNLOCKING = _Look("Unlock this &accepted result", _UNLOCK, "lock-open-variant-outline")


class Review:
    """This handles those actions. `settled` gives the heatmap on show, once no better one is on its way."""

    def __init__(self, workspace: Workspace, settled: Callable[[], Heatmap | None]) -> None:
        self._session = workspace.context.session
        self._panel: QWidget = workspace.controls
        self._settled = settled
        self.search: Job[Sample] = workspace.job("Looking for a picture to paint")
        self.search.changed.connect(self._found)
        self.locking: Job[Accepted] = Job(workspace.context.runner, "Accepting", urgent=True)
        self.locking.changed.connect(self._locked)
        self._to_lock: Sample | None = None
        self._action = workspace.context.actions["accept_outlines"]
        redraw = self._session.redraw
        command = partial(Command, workspace="decompose", order=1)
        workspace.context.actions.declare(
            Section.PAINT,
            command(
                "next_to_paint",
                "Go to the picture that would &teach most",
                self._search,
                keys=("T",),
                icon="image-search-outline",
                short="Next",
                enabled=lambda: settled() is not None,
            ),
            command(
                "accept_outlines",
                _ACCEPTING.text,
                self._accept_or_unlock,
                keys=("Y",),
                icon=_ACCEPTING.icon,
                short=_ACCEPTING.short,
                enabled=self._can_accept,
            ),
        )
        workspace.context.actions.declare(
            Section.PREDICTION,
            command("prediction", "Show the pre&diction", redraw, keys=("V",), starts_checked=True),
            command(
                "unsure",
                "Show where it is &unsure",
                redraw,
                keys=("U",),
                icon="help-circle-outline",
                short="Unsure",
                starts_checked=False,
            ),
        )

    def _can_accept(self) -> bool:
        """A video has a result for each frame, and a picture with a label image has its own outlines."""
        document = self._session.document
        sample = document.sample
        if document.is_visiting or sample.frames:
            return False
        return bool(sample.accepted) or (self._settled() is not None and not sample.label_images)

    def _accept_or_unlock(self) -> None:
        sample = self._session.document.sample
        if sample.accepted:
            self._session.attempt(_UNLOCK, edits.teach, sample.id, {"accepted": None})
            return
        heatmap = self._settled()
        assert heatmap
        if hidden := [name for name in heatmap.evidence.classes if name not in heatmap.classes]:
            tell(self._panel, f"Tick {listed(hidden)} first. A hidden class would be accepted as background.")
            return
        self._to_lock = sample
        self.locking.request(as_accepted, heatmap)

    def _locked(self) -> None:
        """Lock the result, unless its picture has been edited or removed meanwhile."""
        accepted = self.locking.value
        self.locking.clear()
        sample = self._to_lock
        if accepted and sample and self._session.document.dataset.by_id.get(sample.id) == sample:
            self._session.attempt(_ACCEPT, edits.teach, sample.id, {"accepted": accepted})

    def show_document(self, document: Document) -> None:
        """Make Accept into Unlock on a picture that is locked."""
        wanted = _UNLOCKING if document.sample.accepted else _ACCEPTING
        if self._action.text() != wanted.text:
            self._action.setText(wanted.text)
            self._action.setIconText(wanted.short)
            self._action.setIcon(icon(wanted.icon))
            self._action.setToolTip(f"{wanted.text.replace('&', '')} (Y)")

    def draw_lock(self, painter: QPainter, rect: QRectF) -> None:
        """Put a padlock in the corner of as much of an accepted picture as is in view."""
        if self._session.document.sample.accepted:
            corner = rect.intersected(QRectF(painter.window())).topLeft()
            paint_lock(painter, corner + QPointF(6, 6), 24, "Accepted")

    def _search(self) -> None:
        heatmap = self._settled()
        assert heatmap
        others = [
            sample for sample in self._session.document.dataset.samples if sample.id != heatmap.sample.id
        ]
        self.search.request(next_to_paint, heatmap.model, others)

    def _found(self) -> None:
        sample = self.search.value
        error = self.search.error
        self.search.clear()
        if sample:
            self._session.look(sample=sample.id, frame=0)
        elif error:
            tell(self._panel, error)
