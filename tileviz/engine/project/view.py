"""What is being looked at in the window."""

from dataclasses import dataclass, replace
from typing import Literal

from tileviz.engine.tiling.notation import Tiling

WorkspaceName = Literal["tilings", "decompose", "evaluate"]


@dataclass(frozen=True)
class View:
    """What is being looked at. Changing it is no edit, so undo passes over it.

    `tiling` is the selected one, or None to follow the best. `tile` lies in the region that is explained.
    Only tilings that keep the tiles `together` in one region are listed.
    """

    workspace: WorkspaceName = "tilings"
    sample: str = ""
    frame: int = 0
    only_class: str | None = None
    tiling: Tiling | None = None
    tile: int = 0
    together: tuple[int, ...] = ()
    divergence: bool = False
    gallery: Literal["best", "distinct", "all", "starred", "classes", "sizes", "why"] = "best"
    underlay: Literal["picture", "mean", "features", "boxes", "sheet", "starred"] = "picture"
    regions: int | None = None
    equal: bool = False
    opacity: float = 0.6
    shade: bool = True
    smooth: bool = False
    boxes: bool = False
    shelf: Literal["classes", "methods", "histograms"] = "classes"
    worst_first: bool = False
    round: int | None = None
    motion_map: bool = False
    moving_points: bool = False


def selecting(view: View, tiling: Tiling | None) -> View:
    """With this tiling selected, and no filter that could hide it or that spoke of another mask."""
    return replace(view, tiling=tiling, regions=None, equal=False, together=(), tile=0)
