"""What is being looked at in the window: a part that the workspaces share, and a record for each."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from tileviz.engine.tiling.notation import Tiling

#: Each of these is also the field of `View` that holds the workspace's record.
WorkspaceName = Literal["tilings", "decompose", "audit", "evaluate"]
#: A heatmap is drawn as evidence under the program's weights, as those weights alone, or as outlines.
Display = Literal["heatmap", "weights", "outlines"]


@dataclass(frozen=True)
class TilingsView:
    """This is what the Tilings workspace shows."""

    #: The selected tiling, or None to follow the best.
    selected: Tiling | None = None
    #: A tile of the region that the page "Why" explains, or None for the most telling region.
    tile: int | None = None
    #: Only tilings that keep these tiles in one region are listed.
    together: tuple[int, ...] = ()
    gallery: Literal["best", "distinct", "all", "starred", "classes", "sizes", "why"] = "best"
    underlay: Literal["picture", "mean", "features", "boxes", "sheet", "starred"] = "picture"
    #: Only tilings with this many regions are listed.
    regions: int | None = None
    #: Whether only tilings whose regions have equally many tiles are listed.
    equal: bool = False
    #: The word whose pictures the page "Why" lists, if any.
    word: int | None = None


@dataclass(frozen=True)
class DecomposeView:
    """This is what the Decompose workspace shows."""

    display: Display = "heatmap"
    #: The one class that is drawn, or None for all.
    shown: str | None = None
    boxes: bool = False
    bottom_panel: Literal["classes", "table", "objects", "groups", "methods", "histograms"] = "classes"
    #: Whether the thumbnails are sorted by IoU.
    worst_first: bool = False
    #: The round of weak learning whose model is used, or None for the last.
    round: int | None = None
    #: What the table's cells hold.
    quantity: str = "share"
    #: Whether the model's predictions are shown and measured, or the pictures' own labels.
    measured: Literal["predictions", "labels"] = "predictions"


@dataclass(frozen=True)
class AuditView:
    """This is what the Audit workspace shows."""

    #: The name of the chosen finding. With none of that name, the map is shown.
    finding: str = ""
    #: What the map tests: a fixed grid, or the mask or the selected tiling of Tilings.
    places: Literal["grid", "mask", "tiling"] = "grid"
    underlay: Literal["mean", "picture"] = "mean"


@dataclass(frozen=True)
class EvaluateView:
    """This is what the Evaluate workspace shows. A page or result that a report lacks gives its default."""

    #: The title of the chart.
    page: str = ""
    #: The key of the chosen result.
    result: str = ""
    #: Which of that result's tilings lies over the picture.
    card: int = 0
    #: The true and the predicted class of the chosen cell in the confusion matrix.
    cell: tuple[int, int] | None = None


class HeatmapStyle(NamedTuple):
    """The style is all that a painter of heatmaps needs to know of the view."""

    opacity: float
    display: Display
    shown: str | None = None
    boxes: bool = False


@dataclass(frozen=True)
class View:
    """The view is what is being looked at. Changing it is no edit, so undo passes over it."""

    workspace: WorkspaceName = "tilings"
    sample: str = ""
    frame: int = 0
    only_class: str | None = None
    opacity: float = 0.6
    motion_map: bool = False
    moving_points: bool = False
    tilings: TilingsView = TilingsView()
    decompose: DecomposeView = DecomposeView()
    evaluate: EvaluateView = EvaluateView()
    audit: AuditView = AuditView()
    #: The thumbnails are those of this kind whose paths hold the text `only_named`.
    only_kind: Literal["all", "unlabelled", "labelled", "painted", "accepted"] = "all"
    only_named: str = ""
    #: In Decompose, they are also only those in which this class is found.
    only_found: str | None = None

    @property
    def heatmap_style(self) -> HeatmapStyle:
        return HeatmapStyle(self.opacity, self.decompose.display, self.decompose.shown, self.decompose.boxes)

    def changed_in(self, workspace: WorkspaceName, **fields: Any) -> "View":
        """Return the view with these fields of one workspace's record changed."""
        record: dict[str, Any] = {workspace: replace(getattr(self, workspace), **fields)}
        return replace(self, **record)

    def selecting(self, tiling: Tiling | None) -> "View":
        """Return the view with this tiling selected, and no filter that hides it or is of another mask."""
        unfiltered = self.changed_in("tilings", regions=None, equal=False, together=())
        return unfiltered.changed_in("tilings", selected=tiling, tile=None, word=None)

    def unfiltered(self) -> "View":
        """Return the view with every picture listed."""
        return replace(self, only_class=None, only_kind="all", only_named="", only_found=None)

    def on_picture(self, **shared: Any) -> "View":
        """Return the view with these shared fields changed, and no summary in the picture's place."""
        view = replace(self, **shared).changed_in("tilings", underlay="picture")
        on_the_map = self.workspace == "audit" and not self.audit.finding
        return view.changed_in("audit", underlay="picture") if on_the_map else view
