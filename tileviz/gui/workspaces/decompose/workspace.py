"""Decompose: which parts of this picture belong to which class."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from statistics import fmean

from PyQt6.QtCore import QTimer

from tileviz.engine.analysis.heatmaps.frames import followed_classes
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.quality import quality_note
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.analysis.heatmaps.teaching import lacks_contrast, unsure_area
from tileviz.engine.evaluation.overlap import Overlap
from tileviz.engine.io.label_images.tracing import Traced
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.decompose import captions
from tileviz.gui.workspaces.decompose.brush import Brush, paint_hints, strokes_on_show
from tileviz.gui.workspaces.decompose.controls import DecomposeControls
from tileviz.gui.workspaces.decompose.exporting import batch_exports, heatmap_exports
from tileviz.gui.workspaces.decompose.jobs import HeatmapJobs, heatmap_analyser
from tileviz.gui.workspaces.decompose.painting import PaintBrush
from tileviz.gui.workspaces.decompose.shelf import Shelf
from tileviz.gui.workspaces.decompose.teaching import Teaching
from tileviz.render.heatmap import heatmap_layer, heatmap_legend
from tileviz.render.paint import UnsureLayer
from tileviz.render.shapes import Overlay
from tileviz.render.timeline import ShareStrip
from tileviz.render.true_shapes import paint_truth

#: A control that is held but has not moved for this long is at rest, and gets the exact solver.
_REST_MS = 250
_LISTED_WHILE_WAITING = 4
_NEEDS_EXAMPLES = "Heatmaps need examples. Paint a stroke on each thing that you want to find."
_NEEDS_CONTRAST = "Now paint something else to tell it from: another class, or Background (key 0)."
_HIDDEN = "The prediction is hidden. Press V to show it."
_HATCHED = "Hatching marks where it is unsure, and paint would help most."


def _means(overlaps: Mapping[str, dict[str, Overlap]]) -> dict[str, float]:
    """Return each picture's mean IoU over the classes that it holds or was given, so false finds count."""
    ious = {
        name: [each.iou for each in by_class.values() if each.union] for name, by_class in overlaps.items()
    }
    return {name: fmean(values) for name, values in ious.items() if values}


def _unsure_layer(heatmap: Heatmap) -> UnsureLayer:
    return UnsureLayer(unsure_area(heatmap))


def _truth(document: Document, traced: Traced, brush: PaintBrush) -> list[Overlay]:
    """Return the picture's own boxes and outlines, if they are wanted."""
    if document.view.decompose.boxes or brush.active:
        return [partial(paint_truth, document.sample, traced, document.colours)]
    return []


class DecomposeWorkspace(Workspace):
    """This workspace shows the heatmap of the picture or frame on show."""

    name = "decompose"
    title = "Decompose"
    controls: DecomposeControls
    shelf: Shelf

    def __init__(self, context: Context, selected_tiling: Callable[[], Tiling | None]) -> None:
        super().__init__(context)
        self.controls = DecomposeControls(context, selected_tiling)
        self.shelf = Shelf(self)
        self.measuring = self.shelf.table.measuring
        self.jobs = HeatmapJobs(self)
        self.brush = Brush(context)
        self.paint = PaintBrush(context)
        self.teaching = Teaching(self, self._settled_result)
        self.strips = [self.brush.strip, self.paint.strip]
        self.result: HeatmapResult | None = None
        self._layer = Memo(heatmap_layer)
        self._unsure = Memo(_unsure_layer)
        self._lacks_contrast = Memo(lacks_contrast)
        self._quality = Memo(quality_note)
        self._means = Memo(_means)
        self._analyser = Memo(heatmap_analyser)
        self._last_settings: object = None
        self._rest = QTimer(self.controls)
        self._rest.setSingleShot(True)
        self._rest.timeout.connect(context.session.changed)

    @property
    def heatmap(self) -> Heatmap | None:
        return self.result.heatmap if self.result else None

    def _settled_result(self) -> HeatmapResult | None:
        """Return the result on show, unless it only stands in while the latest labels are being learned."""
        outdated = self.jobs.learned.standing_in or self.jobs.heatmap.standing_in
        return None if outdated else self.result

    def _moving(self, document: Document) -> bool:
        """Say whether a control is held and has moved within the last moment."""
        held = self.controls.moving or self.brush.drawing is not None
        settings = (document.heatmap, document.strokes)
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
        only_one_paint = document.heatmap_inputs.heatmap_labels == "boxes" and self._lacks_contrast(
            document.dataset.samples
        )
        self.result = jobs.heatmap.value if picture and not only_one_paint else None
        self._measure(document, only_one_paint)
        self.ticked = self._sought_classes(document)
        self.ratings = self._means(jobs.overlaps.value) if jobs.overlaps.value else None

        model = jobs.plan.model if jobs.plan else None
        self.controls.show_document(document, model)
        self.controls.quality.show_quality(self._quality_note(document), jobs.quality.value)
        self.shelf.show_results(document, picture, self.heatmap, jobs.compared.value or {})
        self.brush.show_document(document, self.ticked)
        self.paint.show_document(document)

        scene = self._bare_scene(document)
        if only_one_paint:
            return replace(scene, caption=_NEEDS_CONTRAST, legend=None)
        if not self.context.actions.is_on("prediction"):
            return replace(scene, caption=_HIDDEN, legend=None, remedy=self.context.actions["prediction"])
        scene = self._with_video(scene, document)
        if self.result and self.result.heatmap.classes:
            return self._with_heatmap(scene, self.result, document)
        return self._with_explanation(scene, document)

    def _quality_note(self, document: Document) -> str:
        jobs = self.jobs
        if jobs.plan is None:
            return ""
        if not (jobs.is_measured or document.dataset.drawn):
            return "Measuring quality on unseen pictures…"
        return self._quality(jobs.plan.model, jobs.quality.value, document.dataset.drawn, jobs.overlaps.value)

    def _measure(self, document: Document, only_one_paint: bool) -> None:
        """Have the table follow the final plan. It waits for the picture on show, controls and playback."""
        jobs = self.jobs
        is_final = jobs.plan and not (jobs.learned.running or jobs.plan.model.provisional or only_one_paint)
        is_busy = jobs.heatmap.running or self.controls.moving or self.context.actions.is_on("play")
        self.measuring.request(document, jobs.plan if is_final else None, may_start=not is_busy)
        self.measures = self.measuring.project.table if document.only_found else None

    def _sought_classes(self, document: Document) -> tuple[str, ...]:
        """Return the classes that the user has ticked, or else those that were chosen for them."""
        if document.heatmap.classes is not None:
            sought = document.heatmap.classes
        elif not document.heatmap.own_classes:
            sought = tuple(document.known_classes)
        elif self.heatmap:
            sought = self.heatmap.classes
        else:
            sought = document.sample.classes(document.heatmap_inputs.heatmap_labels)
        return tuple(name for name in document.known_classes if name in sought)

    def _bare_scene(self, document: Document) -> Scene:
        legend = None
        listed = self.heatmap.listed_classes if self.heatmap else (self.ticked or ())[:_LISTED_WHILE_WAITING]
        if listed := tuple(name for name in listed if name in document.colours):
            legend = heatmap_legend(listed, document.colours, document.view.decompose.shade, document.heatmap)
        truth = _truth(document, self.context.shared.traced.value or {}, self.paint)
        strokes: list[Overlay] = [self.paint.draw_strokes]
        if strokes_on_show(document):
            strokes.append(partial(paint_hints, document))
        tool = next((tool for tool in (self.paint, self.brush) if tool.active), None)
        return Scene("", truth, legend=legend, tool=tool, marks=strokes)

    def _with_video(self, scene: Scene, document: Document) -> Scene:
        """Add, for a video, what follows the classes during playback and along the timeline."""
        plan = self.jobs.plan
        timing = self.context.shared.timing.value
        if not plan or not timing:
            return scene
        style = document.view.heatmap_style
        colours = {name: document.colours[name] for name in followed_classes(plan, document.sample)}
        return replace(
            scene,
            legend=heatmap_legend(list(colours), colours, style.shade, plan.settings),
            analyser=self._analyser(plan, document.sample, timing, colours, style),
            shares=ShareStrip(colours, self.jobs.shares.value or {}),
        )

    def _with_heatmap(self, scene: Scene, result: HeatmapResult, document: Document) -> Scene:
        style = document.view.heatmap_style
        actions = self.context.actions
        has_tool = actions.tool is not None
        layer = self._layer(result.heatmap, document.colours, style.shade, style.smooth, has_tool)
        overlays: list[Overlay] = [partial(layer.paint, style.opacity)]
        caption = result.caption
        if actions.is_on("unsure"):
            overlays.append(self._unsure(result.heatmap).paint)
            caption = sentences(caption, _HATCHED)
        overlays += scene.overlays
        if has_tool:  # Names would hide what is to be drawn on.
            return replace(scene, caption=caption, overlays=overlays)
        readout = partial(captions.readout, result.heatmap)
        return replace(scene, caption=caption, overlays=[*overlays, layer.paint_names], readout=readout)

    def _with_explanation(self, scene: Scene, document: Document) -> Scene:
        """Say why there is no heatmap, and offer the action that mends that."""
        jobs = self.jobs
        actions = self.context.actions
        if not document.known_classes or jobs.learned.error:
            remedy = None if self.paint.active else actions["paint"]
            return replace(scene, caption=jobs.learned.error or _NEEDS_EXAMPLES, remedy=remedy)
        if jobs.error:
            remedy = actions["clear_strokes"] if strokes_on_show(document) else None
            return replace(scene, caption=jobs.error, remedy=remedy)
        if self.heatmap:
            return replace(scene, caption="Tick a class on the left to see where it is.")
        if jobs.plan:
            return replace(scene, caption=self.waiting("Finding the classes in this picture…"))
        return replace(scene, caption=self.waiting("Learning what the classes look like…"))

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        of_many = batch_exports(document, self.measuring, extent)
        if not self.result or not self.jobs.plan or self.jobs.heatmap.running:
            return of_many
        timing = self.context.shared.timing.value
        return [*heatmap_exports(document, self.jobs.plan, self.result, extent, timing), *of_many]

    def leave(self) -> None:
        super().leave()
        self.measuring.rest()
