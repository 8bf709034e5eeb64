"""Decompose: which parts of this picture belong to which class."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean

from PyQt6.QtCore import QTimer

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.quality import quality_note
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.dataset.painting import lacks_contrast
from tileviz.engine.learning.training import Training
from tileviz.engine.measuring.overlap import Overlap
from tileviz.engine.project.describing import settings_note
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.shared_jobs import learns_heatmaps
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.decompose.bottom_panel import BottomPanel
from tileviz.gui.workspaces.decompose.controls import DecomposeControls
from tileviz.gui.workspaces.decompose.exporting import (
    batch_exports,
    groups_export,
    groups_figure,
    result_exports,
)
from tileviz.gui.workspaces.decompose.jobs import HeatmapJobs
from tileviz.gui.workspaces.decompose.measuring import MEASURE_PAGES, measures_labels
from tileviz.gui.workspaces.decompose.painting import PaintBrush
from tileviz.gui.workspaces.decompose.review import Review
from tileviz.gui.workspaces.decompose.saved_models import SavedModels
from tileviz.gui.workspaces.decompose.scenes import NEEDS_EXAMPLES, Scenes

#: A control that is held but has not moved for this long is at rest, and gets the exact solver.
_REST_MS = 250
_NEEDS_CONTRAST = "Now paint something else to tell it from: another class, or Background (key 0)."


def _means(overlaps: Mapping[str, dict[str, Overlap]]) -> dict[str, float]:
    """Return each picture's mean IoU over the classes that it holds or was given, so false finds count."""
    ious = {
        name: [each.iou for each in by_class.values() if each.union] for name, by_class in overlaps.items()
    }
    return {name: fmean(values) for name, values in ious.items() if values}


class DecomposeWorkspace(Workspace):
    """This workspace shows the heatmap of the picture or frame on show."""

    name = "decompose"
    title = "Decompose"
    controls: DecomposeControls
    bottom_panel: BottomPanel

    def __init__(self, context: Context, selected_tiling: Callable[[], Tiling | None]) -> None:
        super().__init__(context)
        self.controls = DecomposeControls(context, selected_tiling)
        self.bottom_panel = BottomPanel(self)
        self.beside = self.bottom_panel.beside
        self.table = self.bottom_panel.table
        self.measuring = self.table.measuring
        self.jobs = HeatmapJobs(self)
        self.paint = PaintBrush(context)
        self.review = Review(self, self._settled_heatmap)
        self.models = SavedModels(context, self.controls, self._final_training)
        scale_line = self.controls.measure.line
        self.strips = [self.paint.strip, scale_line.strip]
        self._scenes = Scenes(self, self.jobs, self.paint, self.review, self.table, scale_line)
        self.heatmap: Heatmap | None = None
        #: What is outlined and measured: the heatmap, or the picture's own labels.
        self.result: SegmentedPicture | None = None
        self._lacks_contrast = Memo(lacks_contrast)
        self._quality = Memo(quality_note)
        self._means = Memo(_means)
        self._last_settings: object = None
        self._rest = QTimer(self.controls)
        self._rest.setSingleShot(True)
        self._rest.timeout.connect(context.session.changed)
        self._declare_actions()

    def _declare_actions(self) -> None:
        command = partial(Command, workspace=self.name, order=-1)
        self.context.actions.declare(
            Section.PREDICTION,
            command("display", "&Heatmap or outlines", self._switch_display, keys=("H",)),
            command(
                "strokes",
                "Show the stro&kes",
                self.context.session.redraw,
                keys=("Shift+V",),
                starts_checked=True,
            ),
        )
        for name, by in (("next_picture", 1), ("previous_picture", -1)):
            self.context.actions.share(name, partial(self.table.step, by), when=self._is_applying)

    def _is_applying(self) -> bool:
        return bool(self.measuring.folder) and self.context.session.document.view.workspace == self.name

    def _switch_display(self) -> None:
        session = self.context.session
        is_outlined = session.document.view.decompose.display == "outlines"
        session.look_in("decompose", display="heatmap" if is_outlined else "outlines")

    def _settled_heatmap(self) -> Heatmap | None:
        """Return the heatmap on show, unless it only stands in while the latest labels are being learned."""
        outdated = self.jobs.learned.standing_in or self.jobs.heatmap.standing_in
        return None if outdated else self.heatmap

    def _final_training(self) -> Training | None:
        training = self.jobs.training
        return None if self.jobs.learned.running or not training or training.provisional else training

    @property
    def shows_beside(self) -> bool:
        return self.table.is_tall or self.context.session.document.view.decompose.bottom_panel == "groups"

    @property
    def bottom_limit(self) -> int | None:
        return self.bottom_panel.header_height if self.table.is_tall else None

    def _lack(self, document: Document) -> str | None:
        """Return what is still to be painted, while what is learned so far would only mislead."""
        if not learns_heatmaps(document):
            return None
        if document.heatmap_inputs.heatmap_labels == "boxes":
            return _NEEDS_CONTRAST if self._lacks_contrast(document.dataset.samples) else None
        return NEEDS_EXAMPLES if self.paint.active else None

    def _moving(self, document: Document) -> bool:
        """Say whether a control is held and has moved within the last moment."""
        held = self.controls.moving
        settings = document.heatmap
        if held and settings != self._last_settings:
            self._rest.start(_REST_MS)
        self._last_settings = settings
        return held and self._rest.isActive()

    def refresh(self, document: Document) -> Scene:
        jobs = self.jobs
        jobs.request(document, self._moving(document), playing=self.context.actions.is_on("play"))
        picture = self.context.shared.picture.value
        if picture and picture.frame != document.frame:
            picture = None  # A heatmap never goes over another frame.
        lack = self._lack(document)
        self.heatmap = jobs.heatmap.value if picture and not lack else None
        self.result = jobs.labels.value if picture and measures_labels(document) else self.heatmap
        self._measure(document, is_lacking=bool(lack))
        shown = document.heatmap.classes
        self.ticked = tuple(name for name in document.known_classes if shown is None or name in shown)
        self.ratings = self._means(jobs.overlaps.value) if jobs.overlaps.value else None

        self.controls.show_document(document, jobs.training, is_applied=bool(self.measuring.folder))
        # Its counts are of labelled pictures that were left out, so they would seem to contradict a table.
        by_class = (
            None if lack or document.view.decompose.bottom_panel in MEASURE_PAGES else jobs.quality.value
        )
        self.controls.quality.show_quality("" if lack else self._quality_note(document), by_class)
        self.bottom_panel.show_results(document, picture, self.heatmap, jobs.compared.value or {})
        self.paint.show_document(document)
        self.review.show_document(document)
        return self._scenes.scene(document, self.result, lack)

    def _quality_note(self, document: Document) -> str:
        jobs = self.jobs
        if measures_labels(document):
            return "Your own labels are measured as they are, and nothing is learned."
        if document.model:
            return f"Using the model “{document.model.name}”. Paint corrects a picture, but teaches nothing."
        if jobs.training is None:
            return ""
        if not (jobs.is_measured or document.dataset.drawn):
            return f"Measuring quality on unseen {document.dataset.noun}s…"
        return self._quality(jobs.training, jobs.quality.value, document.dataset.drawn, jobs.overlaps.value)

    def _measure(self, document: Document, is_lacking: bool) -> None:
        """Have the table follow the final plan. It waits for the picture on show, controls and playback."""
        jobs = self.jobs
        is_final = jobs.plan and not (jobs.learned.running or jobs.plan.model.provisional or is_lacking)
        is_busy = (
            jobs.features.running
            or jobs.heatmap.running
            or self.controls.moving
            or self.context.actions.is_on("play")
        )
        self.measuring.request(document, jobs.plan if is_final else None, may_start=not is_busy)
        self.measures = self.measuring.project.table if document.only_found else None
        page = document.view.decompose.bottom_panel
        is_counted = self.result and (self.result.to_the_pixel or page in MEASURE_PAGES)
        is_moving = self.controls.moving or self.context.actions.is_on("play")
        self.table.objects.request(self.result if is_counted else None, page == "objects", is_moving)

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        jobs = self.jobs
        exports = []
        if self.result and not (jobs.heatmap.running or jobs.labels.running):
            exports += result_exports(
                document, jobs.plan, self.result, extent, self.context.shared.timing.value
            )
        exports += batch_exports(document, self.measuring, extent)
        measurer = self.measuring.shown
        if (comparison := self._comparison(document)) and measurer.plan and measurer.table:
            exports.append(groups_export(comparison, measurer.plan, measurer.table))
        return exports

    def _comparison(self, document: Document) -> GroupComparison | None:
        """Return the comparison on show, once every picture is in it."""
        is_ready = document.view.decompose.bottom_panel == "groups" and self.measuring.shown.is_whole
        return self.table.groups.comparison if is_ready else None

    def settings_note(self, document: Document) -> str:
        return settings_note(document, self.name, self.jobs.plan.model if self.jobs.plan else None)

    def chart_content(self, document: Document) -> Callable[[str, bool, str], bytes] | None:
        comparison = self._comparison(document)
        return partial(groups_figure, comparison) if comparison else None

    def step(self, by: int) -> None:
        """Step through a table that has been sorted, and otherwise as the up and down arrows do."""
        page = self.context.session.document.view.decompose.bottom_panel
        if page == "table" and self.table.view.is_reordered:
            self.table.step(by)
        else:
            super().step(by)

    def leave(self) -> None:
        super().leave()
        self.measuring.rest()
