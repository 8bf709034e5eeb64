"""Tilings: which ways of dividing the frame tell the classes apart best."""

from dataclasses import replace
from functools import partial

from tileviz.engine.analysis.overview import aspect_warning
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.wording import counted, sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.canvas.view import Tool
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.tilings.controls import TilingControls
from tileviz.gui.workspaces.tilings.exporting import movie_export, tiling_exports
from tileviz.gui.workspaces.tilings.gallery import Gallery
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.gui.workspaces.tilings.mask_editor import MaskEditor
from tileviz.gui.workspaces.tilings.scenes import over_underlay, ranking_caption, side_by_side
from tileviz.gui.workspaces.tilings.tile_tools import TilingEditor, TogetherPicker
from tileviz.gui.workspaces.tilings.underlay import SCALES, Underlay, make_underlays
from tileviz.render.motion_map import MotionMap
from tileviz.render.panels import Panels
from tileviz.render.regions import styled_regions
from tileviz.render.shapes import Overlay
from tileviz.render.tiling import paint_letters, paint_marked, paint_tiling

_MARK = "#ff5fd2"
_FAULT = "#ff3b30"
_MOST_SIDE_BY_SIDE = 4
#: While any of these actions is on, the picture itself takes the place of the diagram of "Why".
_NEEDING_THE_PICTURE = ("edit_tiling", "keep_together", "edit_boxes", "ignore_area", "play")


class TilingsWorkspace(Workspace):
    """This workspace shows the selected tiling over the picture, and the ranking below it."""

    name = "tilings"
    title = "Tilings"
    controls: TilingControls
    bottom_panel: Gallery

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.jobs = TilingJobs(self)
        self.underlays: Job[dict[str, Underlay]] = self.job("Averaging pictures")
        self.controls = TilingControls(context)
        self.bottom_panel = Gallery(context, self.jobs)

        self.mask_editor = MaskEditor(context)
        self.editor = TilingEditor(context, lambda: self.shown)
        self._together = TogetherPicker(context)
        self.strips = [self.mask_editor.strip, self.editor.strip, self._together.strip]

        self._warning = Memo(aspect_warning)
        self._motion_map = Memo(MotionMap)
        #: The scene without the tools' marks, which is what an exported video shows.
        self._scene = Scene("")

    @property
    def tiling(self) -> Tiling | None:
        """The selected tiling. Before there is a ranking it can only be one that was chosen by hand."""
        document = self.context.session.document
        masks = (document.tiling.mask, *document.tiling.others)
        ranked = self.jobs.selected.tiling if self.jobs.selected else None
        for tiling in (ranked, document.view.tilings.selected):
            if tiling and tiling.mask in masks:
                return tiling
        return None

    @property
    def shown(self) -> Tiling:
        """What the canvas shows: the selected tiling, or the mask itself."""
        if not self.mask_editor.active and (tiling := self.tiling):
            return tiling
        return parse_tiling(self.context.session.document.tiling.mask, None)

    def step(self, by: int) -> None:
        self.bottom_panel.step(by)

    def exports(self, document: Document, extent: Extent) -> list[Export]:
        shared = self.context.shared
        scene = self._scene
        map_size = self.controls.map_size
        exports = list(tiling_exports(document, self.jobs, self.shown, shared.picture.value, map_size))
        if shared.timing.value and scene.picture is None:
            exports.insert(0, movie_export(document.sample, extent.frames, shared.timing.value, scene))
        return exports

    def refresh(self, document: Document) -> Scene:
        self.jobs.request(document, drawing=self.mask_editor.dragging, sliding=self.controls.lam.held)
        self.bottom_panel.show_document(document)
        self._show_controls(document)
        self._show_strips(document)
        self._request_underlays(document)
        self.starrable = self.shown
        scene = replace(
            self._painted(document),
            caption=ranking_caption(self, self.jobs, self.mask_editor.dragging),
            remedy=self.context.actions["label"] if self.jobs.obstacle else None,
        )
        if why := self._why(document):
            self._scene = scene
            return why
        self._scene = self._with_underlay(scene, document)
        if isinstance(self._scene.picture, Panels):  # No tool works on several pictures at once.
            return self._scene
        return self._with_refusal(self._with_tool(self._scene, document))

    def _show_controls(self, document: Document) -> None:
        count = counted(len(parse_mask(document.tiling.mask)), "tile")
        if tilings := self.jobs.count.value:
            count += f", {counted(tilings.value, 'tiling')}" if tilings.exact else f", {tilings} tilings"
        warning = self._warning(self.context.shared.samples, document.inputs.tiling_labels)
        ranked = self.jobs.ranked.value
        self.controls.show_document(document, ranked.default_lambda if ranked else None, count, warning)
        self.controls.show_edges(document.tiling.edges, self.jobs.softness)

    def _show_strips(self, document: Document) -> None:
        actions = self.context.actions
        self.mask_editor.show_document(document)
        self.editor.strip.setVisible(actions.is_on("edit_tiling"))
        self._together.strip.setVisible(
            actions.is_on("keep_together") or bool(document.view.tilings.together)
        )

    def _request_underlays(self, document: Document) -> None:
        """Request the summaries if one is on show, or if they are all that the bottom panel has to offer."""
        shared = self.context.shared
        chosen = document.view.tilings.underlay
        offered = bool(self.jobs.obstacle)
        if shared.words and (offered or chosen not in ("picture", "starred")):
            only = document.only_class
            self.underlays.request(make_underlays, shared.words, shared.samples, only, subject=(only,))
        else:
            self.underlays.clear()
        self.bottom_panel.underlays.show_underlays(self.underlays.value or {}, chosen)
        self.bottom_panel.underlays.setVisible(offered)

    def _why(self, document: Document) -> Scene | None:
        """Return the scene of the page "Why", unless something else needs the picture itself."""
        jobs = self.jobs
        region_words = jobs.region_words.value
        if document.view.tilings.gallery != "why" or not region_words or not jobs.result:
            return None
        is_in_use = any(map(self.context.actions.is_on, _NEEDING_THE_PICTURE))
        refusal = self.editor.refusal
        if is_in_use or self.mask_editor.active or (refusal and refusal.tiling == self.shown):
            return None
        member = jobs.member_on_show(document, region_words.name)
        scene = self.bottom_panel.why.scene(region_words, document, member, self.context.shared.picture.value)
        return replace(scene, caption=sentences(*jobs.result.caveats, jobs.result.verdict, scene.caption))

    def _painted(self, document: Document) -> Scene:
        """Return a scene of the tiling alone. Over a scale of colours, its regions have no fill."""
        view = document.view.tilings
        opacity = document.view.opacity
        shown = self.shown
        mask = parse_mask(shown.mask)
        softness = HARD if self.mask_editor.active else self.jobs.softness
        filled = partial(paint_tiling, mask, shown.membership, softness=softness)
        if view.underlay in SCALES:
            return Scene("", [partial(filled, 0)])

        activity = self.context.shared.heeded_activity
        if activity and document.view.motion_map and view.underlay == "picture":
            layer = self._motion_map(activity, document.sample.events, document.colours, document.only_class)
            letters = partial(paint_letters, styled_regions(mask, shown.membership))
            return Scene(
                "", [partial(filled, opacity), layer.paint, letters], legend=layer.legend, greyed=True
            )

        return Scene("", [partial(filled, opacity)], greyed=True)

    def _with_underlay(self, scene: Scene, document: Document) -> Scene:
        chosen = document.view.tilings.underlay
        if chosen == "starred":
            return self._with_starred(scene, document)
        if underlay := (self.underlays.value or {}).get(chosen):
            return over_underlay(scene, underlay, as_sheet=chosen == "sheet")
        return replace(scene, caption=self.underlays.error or scene.caption)

    def _with_starred(self, scene: Scene, document: Document) -> Scene:
        picture = self.context.shared.picture.value
        starred = document.starred[-_MOST_SIDE_BY_SIDE:]
        if len(starred) < 2 or not picture:
            advice = "Star two to four tilings to see them side by side."
            return replace(scene, caption=advice, remedy=self.context.actions["star"])
        return side_by_side(
            starred, self.bottom_panel.starred, self.jobs.result, picture, document.view.opacity
        )

    def _with_tool(self, scene: Scene, document: Document) -> Scene:
        """Add the tool that a click on the canvas uses, and its marks."""
        actions = self.context.actions
        view = document.view.tilings
        marks: Overlay = partial(paint_marked, parse_mask(document.tiling.mask), view.together, _MARK)
        tool: Tool | None = None
        if self.mask_editor.active:
            tool = self.mask_editor
            marks = self.mask_editor.paint
        elif actions.is_on("edit_tiling"):
            tool = self.editor
        elif actions.is_on("keep_together"):
            tool = self._together
        return replace(scene, aids=[marks], tool=tool)

    def _with_refusal(self, scene: Scene) -> Scene:
        """Say why a paste was refused and mark the tiles at fault, until another tiling is shown."""
        refusal = self.editor.refusal
        if refusal is None or refusal.tiling != self.shown:
            self.editor.refusal = None
            return scene
        marks = partial(paint_marked, parse_mask(refusal.tiling.mask), refusal.tiles, _FAULT)
        return replace(scene, caption=f"Not pasted. {refusal.reason}", aids=[*scene.aids, marks])
