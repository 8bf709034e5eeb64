"""Tilings: which ways of dividing the frame tell the classes apart best."""

from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtGui import QColor

from tileviz.engine.analysis.overview import aspect_warning
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.tilings.captions import caption
from tileviz.gui.workspaces.tilings.cards import fitness_text, rank_text, regions_text
from tileviz.gui.workspaces.tilings.controls import TilingControls
from tileviz.gui.workspaces.tilings.exporting import movie_export, tiling_exports
from tileviz.gui.workspaces.tilings.gallery import Gallery
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.gui.workspaces.tilings.mask_editor import MaskEditor
from tileviz.gui.workspaces.tilings.tile_tools import TilePicker, TilingEditor, TogetherPicker
from tileviz.gui.workspaces.tilings.underlay import (
    SCALES,
    Underlay,
    make_underlays,
    scale_colours,
    scale_legend,
)
from tileviz.render.motion_map import MotionMap
from tileviz.render.panels import Panel, Panels
from tileviz.render.shapes import Overlay
from tileviz.render.tiling import TINT, paint_marked, paint_tiling

_TINT_ON_MEAN = 0.18  # A mean image is faint.
_MARK, _FAULT = "#ff5fd2", "#ff3b30"


class TilingsWorkspace(Workspace):
    name = "tilings"
    title = "Tilings"
    controls: TilingControls
    shelf: Gallery

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        session = context.session
        self.jobs = TilingJobs(self)
        self.underlays: Job[dict[str, Underlay]] = self.job("Averaging pictures")
        self.controls, self.shelf = TilingControls(context), Gallery(session, self.jobs)
        self.mask_editor, self.editor = MaskEditor(context), TilingEditor(context, lambda: self.shown)
        self._together = TogetherPicker(context)
        self._region_picker = TilePicker(
            lambda: self.shown.mask, lambda tile: session.look_in("tilings", tile=tile)
        )
        self.strips = [self.mask_editor.strip, self.editor.strip, self._together.strip]
        self._warning, self._motion_map = Memo(aspect_warning), Memo(MotionMap)
        self._divergences = Memo(lambda scorer, membership: scorer(regions_of(membership)))
        self._scene = Scene("")

    @property
    def tiling(self) -> Tiling | None:
        """The selected tiling. Before there is a ranking it can only be one that was chosen by hand."""
        document = self.context.session.document
        masks = (document.tiling.mask, *document.tiling.others)
        candidates = (self.jobs.selected and self.jobs.selected.tiling, document.view.tilings.selected)
        return next((tiling for tiling in candidates if tiling and tiling.mask in masks), None)

    @property
    def shown(self) -> Tiling:
        """What the canvas shows: the selected tiling, or the mask itself."""
        return (None if self.mask_editor.active else self.tiling) or parse_tiling(
            self.context.session.document.tiling.mask, None
        )

    def step(self, by: int) -> None:
        self.shelf.step(by)

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        shared, scene = self.context.shared, self._scene
        exports = list(tiling_exports(document, self.jobs, self.shown, scene, shared.picture.value))
        if shared.timing.value and scene.picture is None:
            exports.insert(1, movie_export(document.sample, extent.frames, shared.timing.value, scene))
        return exports

    def refresh(self, document: Document) -> Scene:
        jobs, actions, mask = self.jobs, self.context.actions, parse_mask(document.tiling.mask)
        jobs.request(document, self.mask_editor.dragging, self.controls.lam.held)
        self.shelf.show_document(document)
        count = f"{len(mask)} tile{'s' * (len(mask) > 1)}" + (
            f", {jobs.count.value} tilings" if jobs.count.value else ""
        )
        warning = self._warning(self.context.shared.samples, document.dataset.source(document.tiling.labels))
        self.controls.show_document(
            document, jobs.ranked.value.default_lambda if jobs.ranked.value else None, count, warning
        )
        self.mask_editor.show_document(document)
        self.editor.strip.setVisible(actions["edit_tiling"].isChecked())
        self._together.strip.setVisible(
            actions["keep_together"].isChecked() or bool(document.view.tilings.together)
        )
        self.starrable = self.shown
        remedy = actions["label"] if jobs.obstacle else None
        self._scene = self._with_underlay(replace(self._painted(document), remedy=remedy), document)
        marks, tool = self._tool(document)
        if isinstance(self._scene.picture, Panels):
            return self._scene
        refusal = self.editor.refusal
        if refusal and refusal.tiling == self.shown:
            marks.append(partial(paint_marked, parse_mask(self.shown.mask), refusal.tiles, _FAULT))
            return replace(
                self._scene,
                caption=f"Not pasted. {refusal.reason}",
                overlays=[*self._scene.overlays, *marks],
                tool=tool,
            )
        self.editor.refusal = None
        return replace(self._scene, overlays=[*self._scene.overlays, *marks], tool=tool)

    def _tool(self, document: Document) -> tuple[list[Overlay], Tool | None]:
        actions, view, shown = self.context.actions, document.view, self.shown
        if self.mask_editor.active:
            return [self.mask_editor.paint], self.mask_editor
        marks: list[Overlay] = [
            partial(paint_marked, parse_mask(document.tiling.mask), view.tilings.together, _MARK)
        ]
        if actions["edit_tiling"].isChecked() or actions["keep_together"].isChecked():
            return marks, self.editor if actions["edit_tiling"].isChecked() else self._together
        if view.tilings.gallery == "why" and self.jobs.selected_result:
            region = np.flatnonzero(
                np.equal(shown.membership, shown.membership[view.tilings.tile % len(shown.membership)])
            )
            return [
                partial(paint_marked, parse_mask(shown.mask), region.tolist(), _MARK)
            ], self._region_picker
        return marks, None

    def _painted(self, document: Document) -> Scene:
        view, shown, result = document.view, self.shown, self.jobs.selected_result
        text = caption(self, self.jobs, self.mask_editor.dragging)
        mask, on_scale = parse_mask(shown.mask), view.tilings.underlay in SCALES
        if (
            not (view.tilings.divergence or view.tilings.gallery == "why")
            or on_scale
            or not result
            or result.mask != mask
        ):
            activity = self.context.shared.heeded_activity
            if activity and view.motion_map and view.tilings.underlay == "picture":
                layer = self._motion_map(
                    activity, document.sample.events, document.colours, document.only_class
                )
                overlays: list[Overlay] = [
                    partial(layer.paint, view.opacity),
                    partial(paint_tiling, mask, shown.membership, 0),
                ]
                return Scene(text, overlays, legend=layer.legend)
            tint = (
                0 if on_scale else (_TINT_ON_MEAN if view.tilings.underlay == "mean" else TINT) * view.opacity
            )
            return Scene(text, [partial(paint_tiling, mask, shown.membership, tint)])
        values = self._divergences(result.scorer, shown.membership)
        whose = f"of “{target}”" if (target := result.comparison.target) else "over all classes"
        lowest = values.min() * (len(values) > 1)
        colours = [
            QColor(*rgb) for rgb in scale_colours((values - lowest) / (values.max() - lowest or 1)).tolist()
        ]
        return Scene(
            text,
            [partial(paint_tiling, mask, shown.membership, view.opacity, colours=colours)],
            readout=lambda x, y: f"JS divergence {values[shown.membership[mask.tile_at(x, y)]]:.4f}",
            legend=scale_legend(f"JS divergence {whose}, {lowest:.3f} to {values.max():.3f}"),
        )

    def _with_underlay(self, scene: Scene, document: Document) -> Scene:
        shared, view, offer = self.context.shared, document.view, bool(self.jobs.obstacle)
        if shared.words and (offer or view.tilings.underlay not in ("picture", "starred")):
            only = document.only_class
            self.underlays.request(make_underlays, shared.words, shared.samples, only, subject=(only,))
        else:
            self.underlays.clear()
        self.shelf.underlays.show_underlays(self.underlays.value or {}, view.tilings.underlay)
        self.shelf.underlays.setVisible(offer)
        if view.tilings.underlay == "starred":
            return self._side_by_side(scene, document)
        underlay = (self.underlays.value or {}).get(view.tilings.underlay)
        if not underlay:
            return replace(scene, caption=self.underlays.error or scene.caption)
        scene = replace(
            scene, caption=f"{underlay.description} {scene.caption}", legend=underlay.legend or scene.legend
        )
        if view.tilings.underlay != "sheet":
            return replace(scene, picture=underlay.pictures[0])
        sheet = Panels(
            [Panel(picture, scene.overlays[0]) for picture in underlay.pictures],
            min(len(underlay.pictures), 5 if underlay.pictures[0].aspect < 1 else 4),
        )
        return replace(scene, picture=sheet, overlays=[], readout=None)

    def _side_by_side(self, scene: Scene, document: Document) -> Scene:
        picture, starred = self.context.shared.picture.value, document.starred[-4:]
        if len(starred) < 2 or not picture:
            return replace(
                scene,
                caption="Star two to four tilings to see them side by side.",
                remedy=self.context.actions["star"],
            )
        entries, panels = {entry.tiling: entry for entry in self.shelf.starred}, []
        for tiling in starred:
            mask, entry = parse_mask(tiling.mask), entries.get(tiling)
            title = f"{mask.title}, {regions_text(max(tiling.membership) + 1)}"
            note = f"{rank_text(entry)}   {fitness_text(entry)}" if entry else "Not in this ranking"
            panels.append(
                Panel(
                    picture,
                    partial(paint_tiling, mask, tiling.membership, TINT * document.view.opacity),
                    title,
                    note,
                )
            )
        text = f"The last {len(starred)} starred tilings, with their ranks and fitness."
        return Scene(
            text, picture=Panels(panels, 3 if len(panels) == 3 else 2, 0.04 if len(panels) == 2 else 0.052)
        )
