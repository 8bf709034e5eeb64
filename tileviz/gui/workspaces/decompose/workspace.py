"""Decompose: which parts of this picture belong to which class."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean

from PyQt6.QtCore import QTimer

from tileviz.engine.analysis.heatmaps.frames import followed_classes
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.result import HeatmapResult, quality_note
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.decompose import captions
from tileviz.gui.workspaces.decompose.brush import Brush, paint_hints, strokes_on_show
from tileviz.gui.workspaces.decompose.controls import DecomposeControls
from tileviz.gui.workspaces.decompose.exporting import heatmap_exports
from tileviz.gui.workspaces.decompose.jobs import HeatmapJobs, heatmap_analyser
from tileviz.gui.workspaces.decompose.shelf import Shelf
from tileviz.render.heatmap import HeatmapLayer, heatmap_legend
from tileviz.render.shapes import Overlay, paint_boxes
from tileviz.render.timeline import ShareStrip

_REST_MS = 250


class DecomposeWorkspace(Workspace):
    name = "decompose"
    title = "Decompose"
    controls: DecomposeControls
    shelf: Shelf

    def __init__(self, context: Context, selected_tiling: Callable[[], Tiling | None]) -> None:
        super().__init__(context)
        session = context.session
        self.controls, self.shelf = DecomposeControls(context, selected_tiling), Shelf(session)
        self.jobs, self.brush = HeatmapJobs(self), Brush(context)
        self.strips = [self.brush.strip]
        self.result: HeatmapResult | None = None
        self.heatmap: Heatmap | None = None
        self._layer, self._quality = Memo(HeatmapLayer), Memo(quality_note)
        self._means = Memo(lambda found: {name: fmean(values) for name, values in found.items()})
        self._analyser = Memo(heatmap_analyser)
        self._last: object = None
        self._rest = QTimer(self.controls)
        self._rest.setSingleShot(True)
        self._rest.timeout.connect(session.changed)

    def _moving(self, document: Document) -> bool:
        """Whether a control is held and has moved within the last moment."""
        held = self.controls.moving or self.brush.drawing is not None
        if held and (document.heatmap, document.strokes) != self._last:
            self._rest.start(_REST_MS)
        self._last = document.heatmap, document.strokes
        return held and self._rest.isActive()

    def refresh(self, document: Document) -> Scene:
        jobs, view, picture = self.jobs, document.view, self.context.shared.picture.value
        jobs.request(document, self._moving(document), self.context.actions.is_on("play"))
        # A heatmap never goes over another frame.
        picture = picture if picture and picture.frame == document.frame else None
        result = self.result = jobs.heatmap.value if picture else None
        heatmap = self.heatmap = result.heatmap if result else None
        model, ticked = jobs.plan.model if jobs.plan else None, document.heatmap.classes
        own = document.sample.classes(document.dataset.source(document.heatmap.labels))
        self.ticked = tuple(
            c
            for c in document.known_classes
            if c in (ticked if ticked is not None else heatmap.classes if heatmap else own)
        )
        self.ratings = self._means(jobs.overlaps.value) if jobs.overlaps.value else None
        quality = self._quality(model, document.dataset.drawn, jobs.overlaps.value) if model else ""
        self.controls.show_document(document, model, quality)
        self.shelf.show_results(document, picture, heatmap, jobs.compared.value or {})
        self.brush.show_document(document, self.ticked)

        marks: list[Overlay] = [
            partial(paint_boxes, document.sample, document.colours, False)
        ] * view.decompose.boxes
        marks += [partial(paint_hints, document)] * bool(strokes_on_show(document))
        legend = heatmap_legend(self.ticked, document.colours, view.decompose.shade) if self.ticked else None
        scene = Scene("", marks, legend=legend, tool=self.brush if self.brush.active else None)
        if jobs.plan and (timing := self.context.shared.timing.value):
            colours = {name: document.colours[name] for name in followed_classes(jobs.plan, document.sample)}
            scene = replace(
                scene,
                legend=heatmap_legend(list(colours), colours, view.decompose.shade),
                analyser=self._analyser(jobs.plan, document.sample, timing, colours, view.heatmap_style),
                shares=ShareStrip(colours, jobs.shares.value or {}),
            )
        if result and heatmap and heatmap.classes:
            layer = self._layer(heatmap, document.colours, view.decompose.shade, view.decompose.smooth)
            overlays: list[Overlay] = [partial(layer.paint, view.opacity), *marks, layer.paint_names]
            readout = None if self.brush.active else partial(captions.readout, heatmap)
            return replace(scene, caption=result.caption, overlays=overlays, readout=readout)
        if not document.known_classes or jobs.learned.error:
            caption = (
                jobs.learned.error
                or "Heatmaps need examples. Draw a box around an object or two, or label some pictures."
            )
            return replace(scene, caption=caption, remedy=self.context.actions["edit_boxes"])
        if jobs.error:
            return replace(
                scene,
                caption=jobs.error,
                remedy=self.context.actions["clear_strokes"] if strokes_on_show(document) else None,
            )
        if heatmap:
            return replace(scene, caption="Tick a class on the left to see where it is.")
        doing = "Finding the classes in this picture…" if model else "Learning what the classes look like…"
        return replace(scene, caption=self.waiting(doing))

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        if not self.result or not self.jobs.plan or self.jobs.heatmap.running:
            return []
        return heatmap_exports(
            document, self.jobs.plan, self.result, extent, self.context.shared.timing.value
        )
