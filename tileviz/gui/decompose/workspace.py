"""Decompose: which parts of this picture belong to which class."""

from functools import partial

import numpy as np

from tileviz.engine.data.model import Sample
from tileviz.engine.features.codes import Codes
from tileviz.engine.features.store import CodeStore
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.workflows.heatmaps import Heatmap, HeatmapSettings, Model, decompose_codes, learn_classes
from tileviz.gui.canvas.shapes import Overlay, paint_boxes
from tileviz.gui.canvas.stage import Scene
from tileviz.gui.decompose.controls import DecomposeControls
from tileviz.gui.decompose.painting import HeatmapLayer, heatmap_legend
from tileviz.gui.decompose.strip import HeatmapStrip
from tileviz.gui.memo import Memo
from tileviz.gui.tasks import Job
from tileviz.gui.workspace import Context, Workspace


def _solve(
    model: Model, codes: Codes, classes: tuple[str, ...], settings: HeatmapSettings, progress: Progress
) -> Heatmap:
    heatmap = decompose_codes(model, codes, classes, settings, progress)
    _ = heatmap.outlines  # Traced here, off the window's thread.
    return heatmap


def _readout(heatmap: Heatmap, x: float, y: float) -> str:
    cell = heatmap.cells.at(np.array([[x, y]]))[0]
    order = np.lexsort((-heatmap.scores[:, cell], -heatmap.weights[:, cell]))[:4]
    return "\n".join(
        f"{heatmap.classes[p]}: weight {heatmap.weights[p, cell]:.2f}, score {heatmap.scores[p, cell]:+.2f}"
        for p in order
    )


class DecomposeWorkspace(Workspace):
    title = "Decompose"
    controls: DecomposeControls
    shelf: HeatmapStrip

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controls, self.shelf = DecomposeControls(context.session), HeatmapStrip()
        self.controls.classes.chosen.connect(self._choose_classes)
        self.model: Job[Model] = self.job("Learning the classes")
        self.codes: Job[Codes] = self.job("Describing the picture")
        self.heatmap: Job[Heatmap] = self.job("Solving")
        self._layer = Memo(HeatmapLayer)

    def _choose_classes(self, choice: str) -> None:
        document = self.context.session.document
        classes = {"own": None, "all": tuple(document.known_classes), "ticked": document.sought_classes}[
            choice
        ]
        self.context.session.adjust("Classes", "heatmap", classes=classes)

    def refresh(self, document: Document) -> Scene:
        self._request(document)
        view, picture = document.view, self.context.analysis.picture.value
        heatmap = self.heatmap.value
        # A heatmap never goes over another frame, nor names a class that has just gone.
        if (
            not picture
            or picture.frame != document.frame
            or (heatmap and set(heatmap.classes) - set(document.colours))
        ):
            heatmap = None
        everything = len(document.sought_classes) == len(document.known_classes)
        self.controls.show_document(
            document, "own" if document.heatmap.classes is None else "all" if everything else "ticked"
        )
        self.shelf.show_heatmap(heatmap, picture, document.colours, view.shade)

        boxes: list[Overlay] = [partial(paint_boxes, document.sample, document.colours, False)] * view.boxes
        legend = heatmap_legend(document.sought_classes, document.colours, view.shade)
        if not document.known_classes:
            return Scene(
                "Heatmaps need examples. Draw a box around an object or two, or label some pictures.",
                remedy=self.context.actions["edit_boxes"],
            )
        if self.model.error:
            return Scene(self.model.error, boxes, self.context.actions["edit_boxes"])
        if not document.sought_classes:
            return Scene("Tick a class on the left to see where it is.", boxes, legend=legend)
        if not heatmap or not self.model.value:
            doing = (
                "Finding the classes in this picture…"
                if self.model.value
                else "Learning what the classes look like…"
            )
            return Scene(self.codes.error or self.heatmap.error or self.waiting(doing), boxes, legend=legend)
        return Scene(
            _caption(heatmap, self.model.value, document.sample),
            [partial(self._layer(heatmap, document.colours, view.shade).paint, view.opacity), *boxes],
            readout=partial(_readout, heatmap),
            legend=legend,
        )

    def _request(self, document: Document) -> None:
        analysis, sample = self.context.analysis, document.sample
        encoded, source = analysis.encoded.value, document.dataset.source(document.heatmap.labels)
        place = (sample.path, document.frame)
        if encoded and document.known_classes:
            self.model.request(
                learn_classes, encoded, analysis.samples, source, subject=(encoded.store, source)
            )
            self.codes.request(
                CodeStore.frame_codes, encoded.store, sample, document.frame, key=(encoded.store, place)
            )
        else:
            self.model.clear()
            self.codes.clear()
        model, codes = self.model.value, self.codes.value
        classes = tuple(name for name in document.sought_classes if model and name in model.classes)
        if model and codes is not None:
            self.heatmap.request(_solve, model, codes, classes, document.heatmap, subject=(place, source))
        else:
            self.heatmap.clear()


def _caption(heatmap: Heatmap, model: Model, sample: Sample) -> str:
    found = sorted(zip(heatmap.shares.tolist(), heatmap.classes, strict=True), reverse=True)
    parts = [f"{name} {share:.0%}" for share, name in found if share >= 0.005]
    listed = ", ".join(parts[:4]) + (f" and {len(parts) - 4} more" if len(parts) > 4 else "")
    result = (
        f"Share of the picture: {listed}"
        if parts
        else "No class was found; less smoothness or more coverage may show one"
    )
    seen = "this picture among them" if sample.id in model.learned_from else "not this one"
    start = "Provisional. " if model.provisional else ""
    return f"{start}{result}. Learned from {len(model.learned_from):,} pictures, {seen}."
