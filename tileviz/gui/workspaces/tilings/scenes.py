"""The ways in which the stage can show a tiling: over a summary, or beside others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.workspaces.tilings.cards import accuracy_text, rank_text, regions_text
from tileviz.gui.workspaces.tilings.underlay import Underlay
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture
from tileviz.render.tiling import paint_tiling


def over_underlay(scene: Scene, underlay: Underlay, *, as_sheet: bool) -> Scene:
    """Put a summary in the picture's place, or put the tiling on each picture of a sheet."""
    caption = f"{underlay.description} {scene.caption}"
    scene = replace(scene, caption=caption, legend=underlay.legend or scene.legend)
    first = underlay.pictures[0]
    if not as_sheet:
        return replace(scene, picture=first)
    tiling_overlay = scene.overlays[0]
    panels = [Panel(picture.greyed, tiling_overlay) for picture in underlay.pictures]
    columns = 5 if first.aspect < 1 else 4
    return replace(scene, picture=Panels(panels, min(len(panels), columns)), overlays=[], readout=None)


def side_by_side(
    starred: Sequence[Tiling],
    entries: Sequence[Entry],
    result: TilingResult | None,
    picture: Picture,
    opacity: float,
) -> Scene:
    """Show two to four starred tilings, each over the picture and with its place among the `entries`."""
    ranked = {entry.tiling: entry for entry in entries}
    panels = []
    for tiling in starred:
        mask = parse_mask(tiling.mask)
        entry = ranked.get(tiling)
        title = f"{mask.title}, {regions_text(max(tiling.membership) + 1)}"
        note = "Not in this ranking"
        if entry:
            note = "   ".join(filter(None, (rank_text(entry), accuracy_text(entry, result))))
        overlay = partial(paint_tiling, mask, tiling.membership, opacity)
        panels.append(Panel(picture.greyed, overlay, title, note))
    columns = 3 if len(panels) == 3 else 2
    text_size = 0.04 if len(panels) == 2 else 0.052
    caption = f"The last {len(starred)} starred tilings, with their ranks and estimated accuracies."
    return Scene(caption, picture=Panels(panels, columns, text_size))
