"""What a report says of each row: what the method is, and whether it differs from another beyond noise."""

import math

from tileviz.engine.evaluation.jackknife import Gain, paired_gain
from tileviz.engine.studies import composed, objects, tilings
from tileviz.engine.studies.report import Outcome, Report
from tileviz.engine.wording import counted, sentences

_PYRAMIDS = {"spm": "the pyramid", "spm-soft": "the softened pyramid"}


def about(study: str, outcome: Outcome) -> str:
    """Say in a few words what a row's method is. The points of a plot have nothing to say."""
    if study == "tilings":
        return tilings.about(outcome)
    if study == "composed":
        return next(
            composed.ABOUT[name] for name, title in composed.METHODS.items() if title == outcome.title
        )
    return objects.ABOUT.get(outcome.name.removesuffix("-mapped"), "")


def gain(report: Report, name: str, rival: str) -> Gain | None:
    """Return how far one result is ahead of another, on the splits that have both, or None if none has."""
    by_split = [{outcome.name: outcome.scored for outcome in run.outcomes} for run in report.runs]
    pairs = [(scored[name], scored[rival]) for scored in by_split if name in scored and rival in scored]
    return paired_gain(pairs) if pairs else None


def baseline_gain(report: Report, name: str) -> Gain | None:
    """Return a result's gain over the undivided picture, unless it is that or the study has none."""
    baseline = "bow-mapped" if name.endswith("-mapped") else "bow"
    return None if name == baseline else gain(report, name, baseline)


def baseline_title(report: Report) -> str:
    return "the whole frame" if report.study == "tilings" else "the whole histogram"


def verdict(title: str, lead: Gain | None, rival_title: str) -> str:
    """Say how far a method is ahead of its rival, and whether that is within the noise."""
    if lead is None:
        return ""
    points = round(lead.points, 1)
    if not points:
        return f"{title} is level with {rival_title}."
    standing = (
        f"{title} is {abs(points):.1f} points of MAP {'above' if points > 0 else 'below'} {rival_title}"
    )
    if math.isnan(lead.margin):
        return f"{standing}."
    if math.isinf(lead.margin):
        return f"{standing}, but one group of test samples cannot tell that from noise."
    return f"{standing}, {'within' if lead.within_noise else 'beyond'} the noise (±{lead.margin:.1f})."


def against_pyramid(report: Report, name: str) -> str:
    """Return a row's lead in MAP over the published pyramid, as in "+0.8, beyond noise"."""
    lead = None if name == "spm" else gain(report, name, "spm")
    if lead is None:
        return ""
    points = f"{round(lead.points, 1) + 0.0:+.1f}"  # The sum turns -0.0 into 0.0.
    if math.isnan(lead.margin):
        return points
    return f"{points}, {'within' if lead.within_noise else 'beyond'} noise"


def overall_verdict(report: Report, names: list[str]) -> str:
    """Say so if none of these rows differs from the undivided picture by more than the noise."""
    gains = [lead for name in names if (lead := baseline_gain(report, name))]
    if not gains or not all(lead.within_noise for lead in gains):
        return ""
    tested = counted(len({sample.id for run in report.runs for sample in run.test}), "test sample")
    return f"Every difference from {baseline_title(report)} is within the noise of {tested}."


def row_note(report: Report, name: str) -> str:
    """Say what a row is, and how it stands against the undivided picture and any pyramids."""
    first = report.results[name].first
    what = about(report.study, first)
    standing = verdict("It", baseline_gain(report, name), baseline_title(report))
    pyramids = [
        verdict("It", gain(report, name, rival), title) for rival, title in _PYRAMIDS.items() if rival != name
    ]
    return sentences(f"{first.title}: {what}." if what else f"{first.title}.", standing, *pyramids)
