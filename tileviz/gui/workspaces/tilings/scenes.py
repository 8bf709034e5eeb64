"""The ways in which the stage can show a tiling: shaded by divergence, over a summary, or beside others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtGui import QColor

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.workspaces.tilings.cards import figures, rank_text, regions_text
from tileviz.gui.workspaces.tilings.underlay import Underlay, scale_legend
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture
from tileviz.render.scale import scale_colours
from tileviz.render.tiling import TINT, paint_tiling

#: A scale of colours is this much lighter than a heatmap at the same opacity, since it covers every pixel.
_SHADE = 0.65


def shaded_scene(tiling: Tiling, divergences: np.ndarray, target: str | None, opacity: float) -> Scene:
    """Colour each region by its divergence. The scene has no caption yet."""
    mask = parse_mask(tiling.mask)
    lowest = divergences.min() if len(divergences) > 1 else 0
    highest = divergences.max()
    shares = (divergences - lowest) / (highest - lowest or 1)
    colours = [QColor(*rgb) for rgb in scale_colours(shares).tolist()]
    who = f"“{target}” differs from the rest" if target else "the classes differ"

    def readout(x: float, y: float) -> str:
        region = tiling.membership[mask.tile_at(x, y)]
        return f"JS divergence {divergences[region]:.3f}"

    return Scene(
        "",
        [partial(paint_tiling, mask, tiling.membership, _SHADE * opacity, colours=colours)],
        readout=readout,
        legend=scale_legend(f"How much {who}, {lowest:.3f} to {highest:.3f}"),
    )


def over_underlay(scene: Scene, underlay: Underlay, *, as_sheet: bool) -> Scene:
    """Put a summary in the picture's place, or put the tiling on each picture of a sheet."""
    caption = f"{underlay.description} {scene.caption}"
    scene = replace(scene, caption=caption, legend=underlay.legend or scene.legend)
    first = underlay.pictures[0]
    if not as_sheet:
        return replace(scene, picture=first)
    tiling_overlay = scene.overlays[0]
    panels = [Panel(picture, tiling_overlay) for picture in underlay.pictures]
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
            note = "   ".join(filter(None, (rank_text(entry), *figures(entry, result))))
        overlay = partial(paint_tiling, mask, tiling.membership, TINT * opacity)
        panels.append(Panel(picture, overlay, title, note))
    columns = 3 if len(panels) == 3 else 2
    text_size = 0.04 if len(panels) == 2 else 0.052
    caption = (
        f"The last {len(starred)} starred tilings, with their ranks and their gains over the undivided frame."
    )
    return Scene(caption, picture=Panels(panels, columns, text_size))
