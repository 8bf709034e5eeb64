"""What Tilings puts on the stage: its captions, and a tiling over a summary or beside others."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import MAX_TILINGS
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted, sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.tilings.cards import accuracy_text, mask_text, rank_text, regions_text
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.gui.workspaces.tilings.underlay import Underlay
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture
from tileviz.render.tiling import paint_tiling


def ranking_caption(workspace: Workspace, jobs: TilingJobs, drawing: bool) -> str:
    if drawing:
        return "Its tilings will be ranked when you let go."
    if jobs.obstacle:
        return sentences(_too_many(jobs), "These tilings are not ranked.", jobs.obstacle)
    if not jobs.result:
        if too_many := _too_many(jobs):
            return sentences(too_many, jobs.ranked.error or workspace.waiting("Searching…"))
        waiting = "This is the mask. Its tilings will be ranked in a moment…"
        return jobs.ranked.error or workspace.waiting(waiting)
    if jobs.ranking is not None and not len(jobs.ranking):
        return "No tiling passes the filters. Choose “Any size”, or untick “Equal”."
    if jobs.ranked.standing_in or jobs.others.running or not jobs.ranking:
        return sentences(*jobs.result.caveats, "Updating the ranking…")
    if jobs.selected and workspace.context.actions["edit_tiling"].isChecked():
        return _edited(jobs.result, jobs.selected, len(jobs.ranking))
    return sentences(_on_show(jobs.selected), jobs.result.caption, _unfinished(jobs))


def _on_show(entry: Entry | None) -> str | None:
    """Name the tiling on the picture, unless it is the best, which the result's caption is about."""
    if entry is None or entry.rank == 1:
        return None
    name = f"tiling #{entry.rank:,}" if entry.rank else "a tiling that the search did not find"
    return f"This is {name}."


def _too_many(jobs: TilingJobs) -> str | None:
    count = jobs.count.value
    if count is None or jobs.count.standing_in or count.value <= MAX_TILINGS:
        return None
    return f"This mask has {count} tilings, too many to list."


def _edited(result: TilingResult, entry: Entry, total: int) -> str:
    """Say where the tiling that is being edited by hand stands."""
    place = f"has rank {entry.rank:,} of {total:,}" if entry.rank else "is not among those that were found"
    standing = (
        f"This tiling ({counted(entry.regions, 'region')}) {place}. "
        f"Its fitness is {result.standing(entry):.0%} of the way from the worst tiling's to the best's."
    )
    return sentences(*result.caveats, standing)


def _unfinished(jobs: TilingJobs) -> str | None:
    """Say what is still being worked out, or what has failed."""
    if jobs.ranked.running:
        return "The search goes on…"
    if jobs.chance.running:
        return "Checking that against chance…"
    if jobs.accuracies.running and not (jobs.result and jobs.result.best_accuracy):
        return "Estimating accuracy…"
    return jobs.chance.error or jobs.accuracies.error or jobs.others.error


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
    softness = result.softness if result else HARD
    panels = []
    for tiling in starred:
        mask = parse_mask(tiling.mask)
        entry = ranked.get(tiling)
        title = f"{mask_text(mask)}, {regions_text(max(tiling.membership) + 1)}"
        note = "Not in this ranking"
        if entry:
            note = "   ".join(filter(None, (rank_text(entry), accuracy_text(entry, result))))
        overlay = partial(paint_tiling, mask, tiling.membership, opacity, softness=softness)
        panels.append(Panel(picture.greyed, overlay, title, note))
    columns = 3 if len(panels) == 3 else 2
    text_size = 0.04 if len(panels) == 2 else 0.052
    caption = f"The last {len(starred)} starred tilings, with their ranks and estimated accuracies."
    return Scene(caption, picture=Panels(panels, columns, text_size))
