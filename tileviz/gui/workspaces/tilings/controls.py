"""The controls of the Tilings workspace."""

from PyQt6.QtWidgets import QSpinBox, QToolButton

from tileviz.engine.project.document import Document
from tileviz.engine.tiling.edges import EDGES, LARGEST_MAP, USUAL_MAP
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice, Slider, action_button, plain_label
from tileviz.gui.widgets.panels import ControlPanel, Row
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.feature_controls import FeatureControls
from tileviz.gui.workspaces.shared_controls import SourceSwitch, opacity_slider
from tileviz.gui.workspaces.tilings.mask_controls import MaskControls
from tileviz.gui.workspaces.tilings.underlay import TITLES

#: The slider reaches this many times the default λ. It is squared, for fine steps at the low end.
_LAMBDA_REACH = 25
#: This scales the slider while there is no default.
_TYPICAL_LAMBDA = 0.001


def edges_choice(session: Session) -> Choice:
    tip = "Soft regions share the words near a border. The data decides how near: σ is a share of the frame."
    edges = Choice("Edges", tip, EDGES)
    edges.chosen.connect(lambda name: session.adjust("Edges", "tiling", edges=name, lam=None))
    return edges


class TilingControls(ControlPanel):
    """This panel holds the mask, the simplicity and what is shown, with the rest under "Advanced"."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self.count = plain_label(wrap=True, quiet=True)
        self.warning = plain_label(
            "⚠ Classes differ in aspect ratio, which may pass for layout.", wrap=True, quiet=True
        )
        self.masks = MaskControls(context, self, complain=self.count.setText)
        self.features = FeatureControls(context, of_heatmaps=lambda document: False)
        self.source = SourceSwitch(self._session, "tiling", target=None)
        self._make_simplicity()
        self._make_ranking_choices()
        self.edges = edges_choice(self._session)
        self._make_map_size()
        self._make_view_choices()
        names = ("draw_mask", "edit_tiling", "keep_together", "other_masks", "star")
        self.buttons = {name: action_button(context.actions[name]) for name in names}
        self._arrange()

    def _make_simplicity(self) -> None:
        self._lambda_scale = 1.0
        tip = "λ: what each region costs in fitness. More favours tilings with fewer regions."
        self.lam = Slider("Simplicity", tip, 0, 1, 0.005, str)
        self.lam.moved.connect(self._set_lambda)
        self.lam.released.connect(self._session.end_gesture)
        self.automatic = QToolButton()
        self.automatic.setText("Back to automatic")
        self.automatic.setToolTip(tooltip("Derive λ from the data again."))
        self.automatic.clicked.connect(lambda: self._session.adjust("Simplicity", "tiling", lam=None))

    def _make_ranking_choices(self) -> None:
        adjust = self._session.adjust
        self.target = Choice("Rank for", "Tell one class from the rest, or every class on average.")
        self.target.chosen.connect(lambda name: adjust("Class", "tiling", target=name))
        titles = {name: fitness.title for name, fitness in FITNESS.items()}
        self.fitness = Choice("Fitness", "How the regions' divergences add up to a tiling's fitness.", titles)
        self.fitness.chosen.connect(lambda name: adjust("Fitness", "tiling", fitness=name, lam=None))

    def _make_map_size(self) -> None:
        self._map_sides = [QSpinBox(), QSpinBox()]
        for box, side, name in zip(self._map_sides, USUAL_MAP, ("rows", "columns"), strict=True):
            box.setRange(1, LARGEST_MAP)
            box.setValue(side)
            box.setAccessibleName(f"The feature map's {name}")
            box.setToolTip(
                tooltip(f"The {name} of your network's feature map, for Export > Pooling weights.")
            )

    @property
    def map_size(self) -> tuple[int, int]:
        """The rows and columns of the feature map that pooling weights are exported for."""
        rows, columns = (box.value() for box in self._map_sides)
        return rows, columns

    def show_edges(self, edges: str, softness: float) -> None:
        """Show the kind of edge, with the width of soft ones once that has been chosen."""
        width = f", σ = {softness:g}" if softness else ""
        self.edges.show_value(edges, EDGES | {"soft": EDGES["soft"] + width})

    def _make_view_choices(self) -> None:
        look_in = self._session.look_in
        self.opacity = opacity_slider(self._session)
        tip = "What lies under the tiling. Summaries are of the class that is chosen on the left."
        self.underlay = Choice("Show", tip)
        self.underlay.chosen.connect(lambda underlay: look_in("tilings", underlay=underlay))

    def _arrange(self) -> None:
        buttons = self.buttons
        main = [
            *self.masks.rows,
            self.count,
            Row(buttons["draw_mask"], buttons["edit_tiling"]),
            self.source,
            self.lam,
            self.automatic,
            Row("Show", self.underlay),
            self.opacity,
            self.warning,
        ]
        advanced = [
            Row(buttons["star"]),
            Row("Rank for", self.target),
            Row(buttons["keep_together"], buttons["other_masks"]),
            Row("Edges", self.edges),
            Row("Fitness", self.fitness),
            self.features.main,
            *self.features.advanced,
            Row("Weights for", *self._map_sides),
        ]
        self.lay_out(main, advanced)

    def show_document(
        self, document: Document, default_lambda: float | None, count: str, warning: str | None
    ) -> None:
        """Show the document's settings. `default_lambda` is None while there is no ranking."""
        self.masks.show_document(document)
        self.count.setText(count)
        self.warning.setToolTip(tooltip(warning or ""))
        self.warning.setVisible(bool(warning))
        self._show_simplicity(document.tiling.lam, default_lambda)
        self._show_ranking_choices(document)
        self._show_view_choices(document)
        self.features.show_document(document)

    def _show_simplicity(self, chosen: float | None, default: float | None) -> None:
        self._lambda_scale = _LAMBDA_REACH * (default or _TYPICAL_LAMBDA)
        if chosen is None:
            lam = default or 0
            text = "Automatic"
        else:
            lam = chosen
            text = f"{lam:.2g}"
        position = (lam / self._lambda_scale) ** 0.5
        self.lam.show_value(position, text="" if default is None else text)
        self.lam.setEnabled(default is not None)
        self.automatic.setEnabled(chosen is not None)

    def _show_ranking_choices(self, document: Document) -> None:
        source = document.inputs.tiling_labels
        self.source.show_value(document, source)
        classes = {name: name for name in document.colours if name in document.dataset.counts[source]}
        target = document.tiling.target
        self.target.show_value(target if target in classes else None, {None: "All classes", **classes})
        self.fitness.show_value(document.inputs.fitness)

    def _show_view_choices(self, document: Document) -> None:
        underlays = dict(TITLES)
        if not document.dataset.counts["boxes"]:
            del underlays["boxes"]
        self.underlay.show_value(document.view.tilings.underlay, underlays)
        self.underlay.setEnabled(document.view.tilings.gallery != "why")  # That shows a picture of its class.
        self.opacity.show_value(document.view.opacity)

    def _set_lambda(self, position: float) -> None:
        exact = self._lambda_scale * position**2
        as_shown = float(f"{exact:.2g}")
        self._session.adjust("Simplicity", "tiling", continuing=True, lam=as_shown)
