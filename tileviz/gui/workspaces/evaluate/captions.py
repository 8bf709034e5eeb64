"""What the Evaluate workspace says about a study and its report."""

from tileviz.engine.studies.report import Report
from tileviz.engine.wording import sentences

#: What each study does, which is shown until it has a report.
ABOUT = {
    "tilings": (
        "Trains SVMs on the whole frame, on fixed grids, on the spatial pyramid, on learned tilings and "
        "on any that you have selected, drawn or starred, and tests them side by side."
    ),
    "fitness": (
        "Trains an SVM for each of a sample of tilings, and plots its true MAP against the tiling's fitness."
    ),
    "objects": (
        "Classifies by the object's histogram beside the background's, "
        "with each method of decomposing, and with the true boxes."
    ),
    "weak": (
        "Classifies by object and background, with the classes learned "
        "from 10 boxes each and labels for the rest."
    ),
    "composed": "Pastes 2 to 4 test pictures side by side, and tests how well their classes are recovered.",
}
BEFORE_RUNNING = "Everything is learned from the training samples alone. It can take minutes."
BEFORE_RESULTS = "Results will fill in as they come…"


def caveats(report: Report, *, running: bool, outdated: bool, drawn: bool) -> str:
    """Return what a reader must know before trusting a report's chart."""
    notes = []
    if outdated:
        notes.append("⚠ The data or settings have changed since.")
    if report.leak:
        notes.append(f"⚠ {report.leak}")
    if drawn:
        notes.append("Drawn pictures are easy: this is no measure of quality.")
    if not report.finished:
        state = "So far" if running else "Unfinished"
        if report.planned > 1:
            state += f", split {len(report.runs)} of {report.planned}"
        notes.append(f"{state}.")
    return sentences(*notes)
