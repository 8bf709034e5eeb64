"""Decompose: which parts of this picture belong to which class."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from statistics import fmean

from PyQt6.QtCore import QTimer

from tileviz.engine.analysis.heatmaps.active_learning import lacks_contrast, unsure_area
from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.quality import quality_note
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.video import followed_classes
from tileviz.engine.decomposition.methods import WITHOUT_COVERAGE
from tileviz.engine.learning.training import Training
from tileviz.engine.measuring.overlap import Overlap
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.shared_jobs import learns_heatmaps
from tileviz.gui.workspaces.base import Extent, Workspace
from tileviz.gui.workspaces.decompose import captions
from tileviz.gui.workspaces.decompose.bottom_panel import BottomPanel
from tileviz.gui.workspaces.decompose.controls import DecomposeControls
from tileviz.gui.workspaces.decompose.exporting import (
    batch_exports,
    groups_export,
    groups_figure,
    result_exports,
)
from tileviz.gui.workspaces.decompose.jobs import HeatmapJobs, heatmap_analyser
from tileviz.gui.workspaces.decompose.measuring import MEASURE_PAGES, measures_labels
from tileviz.gui.workspaces.decompose.painting import PaintBrush
from tileviz.gui.workspaces.decompose.review import Review
from tileviz.gui.workspaces.decompose.saved_models import SavedModels
from tileviz.render.heat import classes_drawn
from tileviz.render.heatmap import heatmap_drawing, heatmap_legend, methods_drawing
from tileviz.render.heatmap_movie import classes_followed
from tileviz.render.outlines import outline_legend
from tileviz.render.paint import UnsureLayer
from tileviz.render.scale_bar import paint_scale_bar
from tileviz.render.timeline import ShareStrip
from tileviz.render.true_shapes import paint_truth

#: A control that is held but has not moved for this long is at rest, and gets the exact solver.
_REST_MS = 250
_NEEDS_EXAMPLES = "Heatmaps need examples. Paint a stroke on each thing that you want to find."
_NEEDS_CONTRAST = "Now paint something else to tell it from: another class, or Background (key 0)."
_HIDDEN = "The prediction is hidden. Press V to show it."
_METHODS = (
    "The same scores, three ways. Voting lets each cell decide alone. The MRF makes neighbours agree. "
    "The linear program does that too, exactly, and can also be made to cover a share of the picture."
)
_NO_LABELS = "This picture has no mask, outline or box to measure."
_HATCHED = "Hatching marks where it is unsure, and paint would help most."


def _means(overlaps: Mapping[str, dict[str, Overlap]]) -> dict[str, float]:
    """Return each picture's mean IoU over the classes that it holds or was given, so false finds count."""
    ious = {
        name: [each.iou for each in by_class.values() if each.union] for name, by_class in overlaps.items()
    }
    return {name: fmean(values) for name, values in ious.items() if values}


def _unsure_layer(heatmap: Heatmap) -> UnsureLayer:
    return UnsureLayer(unsure_area(heatmap))


def _main_methods(compared: Mapping[str, Heatmap], coverage: float) -> dict[str, Heatmap]:
    """Return voting, the MRF and the linear program, the last with the coverage that is in use."""
    return {
        title: heatmap
        for title, heatmap in compared.items()
        if heatmap.settings.method in WITHOUT_COVERAGE
        or (heatmap.settings.method, heatmap.settings.coverage) == ("lp", coverage)
    }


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
        self._scale_line = self.controls.measure.line
        self.strips = [self.paint.strip, self._scale_line.strip]
        self.heatmap: Heatmap | None = None
        #: What is outlined and measured: the heatmap, or the picture's own labels.
        self.result: SegmentedPicture | None = None
        self._drawing = Memo(heatmap_drawing)
        self._methods_drawing = Memo(methods_drawing)
        self._unsure = Memo(_unsure_layer)
        self._lacks_contrast = Memo(lacks_contrast)
        self._quality = Memo(quality_note)
        self._means = Memo(_means)
        self._analyser = Memo(heatmap_analyser)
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
        return _NEEDS_EXAMPLES if self.paint.active else None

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
        return self._with_measuring(self._scene(document, lack), document)

    def _scene(self, document: Document, lack: str | None) -> Scene:
        jobs = self.jobs
        scene = self._bare_scene(document)
        if lack:
            return replace(scene, caption=lack)
        if measures_labels(document):
            return self._with_labels(scene, document)
        if not self.context.actions.is_on("prediction"):
            return replace(scene, caption=_HIDDEN, remedy=self.context.actions["prediction"])
        scene = self._with_video(scene, document)
        if not (self.heatmap and self.heatmap.classes):
            return self._with_explanation(scene, document)
        if (
            document.view.decompose.bottom_panel == "methods"
            and jobs.compared.value
            and not self.paint.active
        ):
            return self._with_methods(scene, jobs.compared.value, document)
        return self._with_heatmap(scene, self.heatmap, document)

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

    def _with_measuring(self, scene: Scene, document: Document) -> Scene:
        """Add the scale bar and its tool, the selected object, and the way to correct a visitor."""
        actions = self.context.actions
        sample = document.sample
        if pixel_size := document.heatmap.pixel_size or sample.pixel_size:
            scale_bar = partial(paint_scale_bar, sample.width * pixel_size)
            scene = replace(scene, overlays=[*scene.overlays, scale_bar])
        line = self._scale_line
        line.strip.setVisible(actions.is_on("scale_line"))
        if actions.is_on("scale_line"):
            scene = replace(scene, tool=line, aids=[*scene.aids, line.draw], readout=None)
        if document.is_visiting:
            scene = replace(scene, remedy=actions["add_visitor"])
        return self.table.objects.decorate(scene)

    def _with_labels(self, scene: Scene, document: Document) -> Scene:
        result = self.result
        if result is None:
            is_awaited = self.jobs.labels.running or self.jobs.labels.value
            return replace(scene, caption=self.jobs.labels.error or ("" if is_awaited else _NO_LABELS))
        style = document.view.heatmap_style._replace(display="outlines")
        colours = self.measuring.colours
        if not all(name in colours for name in result.classes):
            return scene
        drawing = self._drawing(result, colours, style, result.classes, False)
        return replace(
            scene,
            caption=sentences(self.table.objects.counts, result.caption),
            panes=drawing.panes,
            greyed=False,
            legend=outline_legend(result.classes, colours),
        )

    def _bare_scene(self, document: Document) -> Scene:
        """Return the scene without a heatmap: the true places if they are wanted, and the paint."""
        is_painting = self.paint.active
        truth = partial(
            paint_truth, document.sample, self.context.shared.traced.value or {}, document.colours
        )
        is_awaited = (
            document.known_classes and self.context.actions.is_on("prediction") and not self.jobs.error
        )
        return Scene(
            "",
            [truth] if document.view.decompose.boxes or is_painting else [],
            marks=[self.paint.draw_strokes] if self.context.actions.is_on("strokes") else [],
            aids=[self.review.draw_lock],
            tool=self.paint if is_painting else None,
            greyed=bool(is_awaited)
            and not measures_labels(document)
            and document.view.decompose.display != "outlines",
        )

    def _style(self, document: Document) -> HeatmapStyle:
        """Return how to draw. The brush shows every class, and a heatmap needs its weights to have come."""
        style = document.view.heatmap_style
        if self.paint.active and style.display == "outlines":
            return style._replace(shown=None)
        if (
            style.display == "weights"
            and self.heatmap
            and not (self.heatmap.decomposition or self.heatmap.to_the_pixel)
        ):
            return style._replace(display="heatmap")
        return style

    def _with_video(self, scene: Scene, document: Document) -> Scene:
        """Add, for a video, what follows the classes during playback and along the timeline."""
        plan = self.jobs.plan
        timing = self.context.shared.timing.value
        if not plan or not timing:
            return scene
        style = self._style(document)
        colours = {name: document.colours[name] for name in followed_classes(plan, document.sample)}
        classes = classes_followed(plan, document.sample, style, self.heatmap)
        analyser = self._analyser(plan, document.sample, timing, colours, style, classes)
        return replace(
            scene,
            panes=analyser.panes,
            legend=heatmap_legend(style, classes, colours),
            analyser=analyser,
            shares=ShareStrip(colours, self.jobs.shares.value or {}),
        )

    def _with_heatmap(self, scene: Scene, heatmap: Heatmap, document: Document) -> Scene:
        style = self._style(document)
        actions = self.context.actions
        classes = classes_drawn(heatmap, style)
        if scene.analyser and self.jobs.plan:  # The panes stay as they are when the video plays.
            followed = classes_followed(self.jobs.plan, document.sample, style, heatmap)
            classes = tuple(name for name in followed if name in heatmap.classes)
        is_free = actions.tool is None  # Names would hide what is to be drawn on.
        is_named = is_free and document.view.decompose.bottom_panel not in MEASURE_PAGES
        drawing = self._drawing(heatmap, document.colours, style, classes, is_named)
        is_absent = style.shown in document.known_classes and style.shown not in heatmap.classes
        caption = sentences(
            None if document.model else captions.background_note(document),
            self.table.objects.counts,
            heatmap.caption,
            f"“{style.shown}” is not looked for here." if is_absent else None,
        )
        overlays = list(scene.overlays)
        if actions.is_on("unsure"):
            overlays.insert(0, self._unsure(heatmap).paint)
            caption = sentences(caption, _HATCHED)
        return replace(
            scene,
            caption=caption,
            panes=drawing.panes,
            greyed=drawing.greyed,
            overlays=overlays,
            legend=heatmap_legend(style, classes, document.colours),
            readout=partial(captions.readout, heatmap, style.shown) if is_free else None,
        )

    def _with_methods(self, scene: Scene, compared: Mapping[str, Heatmap], document: Document) -> Scene:
        style = document.view.heatmap_style
        methods = _main_methods(compared, document.heatmap.coverage)
        voting = next(iter(compared.values()))
        if style.shown in voting.classes:
            legend = heatmap_legend(
                style._replace(display="weights" if style.display == "weights" else "heatmap"), (), {}
            )
        else:
            found = [
                name for name in voting.classes if any(each.shares.get(name) for each in methods.values())
            ]
            legend = outline_legend(found, document.colours)._replace(title="Cells of")
        panes = self._methods_drawing(methods, document.colours, style).panes
        return replace(scene, caption=_METHODS, panes=panes, greyed=True, legend=legend)

    def _with_explanation(self, scene: Scene, document: Document) -> Scene:
        """Say why there is no heatmap, and offer the action that mends that."""
        jobs = self.jobs
        actions = self.context.actions
        if not document.known_classes or jobs.learned.error:
            remedy = None if self.paint.active else actions["paint"]
            return replace(scene, caption=jobs.learned.error or _NEEDS_EXAMPLES, remedy=remedy)
        if jobs.error:
            return replace(scene, caption=jobs.error)
        if self.heatmap:
            return replace(scene, caption="Tick a class on the left to see where it is.")
        if document.model and not jobs.plan:
            return replace(scene, caption="This model was saved without LP-SPM. Choose another method.")
        if jobs.plan:
            return replace(scene, caption=self.waiting("Finding the classes in this picture…"))
        return replace(scene, caption=self.waiting("Learning what the classes look like…"))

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
