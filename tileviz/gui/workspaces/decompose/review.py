"""The actions around the brush: hide the prediction, show doubt, go to the next picture, and accept."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QWidget

from tileviz.engine.analysis.heatmaps.active_learning import as_labels, next_to_paint
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.dataset.model import Sample
from tileviz.engine.project import edits
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import tell
from tileviz.gui.workspaces.base import Workspace


class Review:
    """This handles those actions. `settled` gives the heatmap on show, once no better one is on its way."""

    def __init__(self, workspace: Workspace, settled: Callable[[], Heatmap | None]) -> None:
        self._session = workspace.context.session
        self._panel: QWidget = workspace.controls
        self._settled = settled
        self.search: Job[Sample] = workspace.job("Looking for a picture to paint")
        self.search.changed.connect(self._found)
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
                "&Accept these outlines as labels",
                self._accept,
                keys=("Y",),
                icon="check",
                short="Accept",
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
        """A video's labels are the same on every frame, and a label image is a file that is never changed."""
        heatmap = self._settled()
        sample = self._session.document.sample
        if heatmap is None or sample.frames or sample.label_images:
            return False
        return any(heatmap.shares.values())

    def _accept(self) -> None:
        """Put the outlines in the place of the picture's boxes of the classes that were looked for."""
        heatmap = self._settled()
        assert heatmap
        sample = self._session.document.sample
        kept = [box for box in sample.boxes if box.label not in heatmap.classes]
        boxes = (*kept, *as_labels(heatmap))
        self._session.attempt("Accept outlines", edits.teach, sample.id, {"boxes": boxes, "accepted": True})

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
