"""What the Tilings workspace says about its ranking."""

from tileviz.engine.analysis.video.recordings import BUSY_NOTE
from tileviz.engine.tiling.listing import MAX_TILINGS
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.tilings.cards import regions_text
from tileviz.gui.workspaces.tilings.jobs import TilingJobs


def caption(workspace: Workspace, jobs: TilingJobs, drawing: bool) -> str:
    count = jobs.count.value
    too_many = count is not None and not jobs.count.standing_in and count.value > MAX_TILINGS
    start = f"This mask has {count} tilings, too many to list. " * too_many
    if drawing:
        return "Its tilings will be ranked when you let go."
    if jobs.obstacle:
        return f"{start}These tilings are not ranked. {jobs.obstacle}"
    if not jobs.results:
        return start + (
            jobs.ranked.error
            or workspace.waiting(
                "Searching…" if too_many else "This is the mask. Its tilings will be ranked in a moment…"
            )
        )
    if jobs.ranking is not None and not len(jobs.ranking):
        return "No tiling passes the filters. Choose “Any size”, or untick “Equal”."
    ranked, selected = jobs.results[0], jobs.selected
    question = ranked.question
    start += f"{BUSY_NOTE} " * workspace.context.analysis.unlabelled
    if question.encoded.provisional:
        start += f"Provisional, from {len(question.ready):,} of {len(question.samples):,} samples. "
    if jobs.ranked.standing_in or not jobs.ranking:
        return f"{start}Updating the ranking…"
    start += f"“{question.target}” against the rest. " * bool(question.target)
    if selected and workspace.context.actions["edit_tiling"].isChecked():
        place = (
            f"rank {selected.rank:,} of {len(jobs.ranking):,}"
            if selected.rank
            else "not among those that the search found"
        )
        return (
            f"{start}This tiling has {regions_text(selected.regions)} and "
            f"fitness {selected.fitness:.5f}: {place}."
        )
    if not ranked.tilings.listing.complete:
        found = "Best found so far" if jobs.ranked.running else "Best found by search"
        return f"{start}{found}, not checked against chance. {ranked.gain(jobs.ranking.lam)}"
    text = f"{start}{ranked.gain(jobs.ranking.lam)}"
    if trouble := jobs.chance.error or jobs.others.error:
        return f"{text} {trouble}"
    return f"{text} Checking that against chance…" if jobs.chance.running else text
