"""What the Decompose workspace puts on the stage."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from tileviz.engine.analysis.heatmaps.active_learning import unsure_area
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.video import followed_classes
from tileviz.engine.decomposition.methods import WITHOUT_COVERAGE
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose import captions
from tileviz.gui.workspaces.decompose.jobs import HeatmapJobs, heatmap_analyser
from tileviz.gui.workspaces.decompose.measure_controls import ScaleLine
from tileviz.gui.workspaces.decompose.measuring import MEASURE_PAGES, measures_labels
from tileviz.gui.workspaces.decompose.painting import PaintBrush
from tileviz.gui.workspaces.decompose.review import Review
from tileviz.gui.workspaces.decompose.table import TablePage
from tileviz.render.heat import classes_drawn
from tileviz.render.heatmap import heatmap_drawing, heatmap_legend, methods_drawing
from tileviz.render.heatmap_movie import classes_followed
from tileviz.render.outlines import outline_legend
from tileviz.render.paint import UnsureLayer
from tileviz.render.scale_bar import paint_scale_bar
from tileviz.render.timeline import ShareStrip
from tileviz.render.true_shapes import paint_truth

NEEDS_EXAMPLES = "Heatmaps need examples. Paint a stroke on each thing that you want to find."
_HIDDEN = "The prediction is hidden. Press V to show it."
_METHODS = (
    "The same scores, three ways. Voting lets each cell decide alone. The MRF makes neighbours agree. "
    "The linear program does that too, exactly, and can also be made to cover a share of the picture."
)
_NO_LABELS = "This picture has no mask, outline or box to measure."
_HATCHED = "Hatching marks where it is unsure, and paint would help most."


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


class Scenes:
    """This makes the scene of a result, or says why there is none."""

    def __init__(
        self,
        workspace: Workspace,
        jobs: HeatmapJobs,
        paint: PaintBrush,
        review: Review,
        table: TablePage,
        scale_line: ScaleLine,
    ) -> None:
        self._context = workspace.context
        self._waiting = workspace.waiting
        self._jobs = jobs
        self._paint = paint
        self._review = review
        self._table = table
        self._scale_line = scale_line
        self._result: SegmentedPicture | None = None
        self._heatmap: Heatmap | None = None
        self._drawing = Memo(heatmap_drawing)
        self._methods_drawing = Memo(methods_drawing)
        self._unsure = Memo(_unsure_layer)
        self._analyser = Memo(heatmap_analyser)

    def scene(self, document: Document, result: SegmentedPicture | None, lack: str | None) -> Scene:
        """Return the scene of a result. `lack` says what must still be painted, if anything."""
        self._result = result
        self._heatmap = result if isinstance(result, Heatmap) else None
        return self._with_measuring(self._of_result(document, lack), document)

    def _of_result(self, document: Document, lack: str | None) -> Scene:
        jobs = self._jobs
        scene = self._bare_scene(document)
        if lack:
            return replace(scene, caption=lack)
        if measures_labels(document):
            return self._with_labels(scene, document)
        if not self._context.actions.is_on("prediction"):
            return replace(scene, caption=_HIDDEN, remedy=self._context.actions["prediction"])
        scene = self._with_video(scene, document)
        if not (self._heatmap and self._heatmap.classes):
            return self._with_explanation(scene, document)
        if (
            document.view.decompose.bottom_panel == "methods"
            and jobs.compared.value
            and not self._paint.active
        ):
            return self._with_methods(scene, jobs.compared.value, document)
        return self._with_heatmap(scene, self._heatmap, document)

    def _with_measuring(self, scene: Scene, document: Document) -> Scene:
        """Add the scale bar and its tool, the selected object, and the way to correct a visitor."""
        actions = self._context.actions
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
        return self._table.objects.decorate(scene)

    def _with_labels(self, scene: Scene, document: Document) -> Scene:
        result = self._result
        if result is None:
            is_awaited = self._jobs.labels.running or self._jobs.labels.value
            return replace(scene, caption=self._jobs.labels.error or ("" if is_awaited else _NO_LABELS))
        style = document.view.heatmap_style._replace(display="outlines")
        colours = self._table.measuring.colours
        if not all(name in colours for name in result.listed_classes):
            return scene
        drawing = self._drawing(result, colours, style, result.listed_classes, False)
        return replace(
            scene,
            caption=sentences(self._table.objects.counts, result.caption),
            panes=drawing.panes,
            greyed=False,
            legend=outline_legend(result.listed_classes, colours),
        )

    def _bare_scene(self, document: Document) -> Scene:
        """Return the scene without a heatmap: the true places if they are wanted, and the paint."""
        is_painting = self._paint.active
        truth = partial(
            paint_truth, document.sample, self._context.shared.traced.value or {}, document.colours
        )
        is_awaited = (
            document.known_classes and self._context.actions.is_on("prediction") and not self._jobs.error
        )
        return Scene(
            "",
            [truth] if document.view.decompose.boxes or is_painting else [],
            marks=[self._paint.draw_strokes] if self._context.actions.is_on("strokes") else [],
            aids=[self._review.draw_lock],
            tool=self._paint if is_painting else None,
            greyed=bool(is_awaited)
            and not measures_labels(document)
            and document.view.decompose.display != "outlines",
        )

    def _style(self, document: Document) -> HeatmapStyle:
        """Return how to draw. The brush shows every class, and a heatmap needs its weights to have come."""
        style = document.view.heatmap_style
        if self._paint.active and style.display == "outlines":
            return style._replace(shown=None)
        if (
            style.display == "weights"
            and self._heatmap
            and not (self._heatmap.decomposition or self._heatmap.to_the_pixel)
        ):
            return style._replace(display="heatmap")
        return style

    def _with_video(self, scene: Scene, document: Document) -> Scene:
        """Add, for a video, what follows the classes during playback and along the timeline."""
        plan = self._jobs.plan
        timing = self._context.shared.timing.value
        if not plan or not timing:
            return scene
        style = self._style(document)
        colours = {name: document.colours[name] for name in followed_classes(plan, document.sample)}
        classes = classes_followed(plan, document.sample, style, self._heatmap)
        analyser = self._analyser(plan, document.sample, timing, colours, style, classes)
        return replace(
            scene,
            panes=analyser.panes,
            legend=heatmap_legend(style, classes, colours),
            analyser=analyser,
            shares=ShareStrip(colours, self._jobs.shares.value or {}),
        )

    def _with_heatmap(self, scene: Scene, heatmap: Heatmap, document: Document) -> Scene:
        style = self._style(document)
        actions = self._context.actions
        classes = classes_drawn(heatmap, style)
        if scene.analyser and self._jobs.plan:  # The panes stay as they are when the video plays.
            followed = classes_followed(self._jobs.plan, document.sample, style, heatmap)
            classes = tuple(name for name in followed if name in heatmap.classes)
        is_free = actions.tool is None  # Names would hide what is to be drawn on.
        is_named = is_free and document.view.decompose.bottom_panel not in MEASURE_PAGES
        drawing = self._drawing(heatmap, document.colours, style, classes, is_named)
        is_absent = style.shown in document.known_classes and style.shown not in heatmap.classes
        caption = sentences(
            None if document.model else captions.background_note(document),
            None if heatmap.model.provisional else self._table.objects.counts,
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
        jobs = self._jobs
        actions = self._context.actions
        if not document.known_classes or jobs.learned.error:
            remedy = None if self._paint.active else actions["paint"]
            return replace(scene, caption=jobs.learned.error or NEEDS_EXAMPLES, remedy=remedy)
        if jobs.error:
            return replace(scene, caption=jobs.error)
        if self._heatmap:
            return replace(scene, caption="Tick a class on the left to see where it is.")
        if document.model and not jobs.plan:
            return replace(scene, caption="This model was saved without LP-SPM. Choose another method.")
        if jobs.plan:
            return replace(scene, caption=self._waiting("Finding the classes in this picture…"))
        return replace(scene, caption=self._waiting("Learning what the classes look like…"))
