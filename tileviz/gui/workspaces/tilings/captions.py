"""What the Tilings workspace says: the result's own caption, or why there is none yet."""

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.tiling.listing import MAX_TILINGS
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted, sentences
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.tilings.jobs import TilingJobs


def caption(workspace: Workspace, jobs: TilingJobs, drawing: bool) -> str:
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
