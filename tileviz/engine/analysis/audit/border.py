"""Check whether the border alone tells the classes apart better than the middle, where the subject is."""

import numpy as np

from tileviz.engine.analysis.audit.accuracy_map import (
    GRID,
    GRID_SIDE,
    TileWords,
    beats_chance,
    scores_from,
    tested_words,
)
from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity, sides_of_frame
from tileviz.engine.evaluation.accuracy import hellinger_kernel
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask

#: Pictures have a subject in the middle if the words there differ this much from those on either side.
_CENTRED = 0.05
#: The border is suspect if it separates the classes this many times as far as the middle does: around a
#: subject, and where a scene fills the frame, whose sky or ground may fairly tell more than its middle.
_TIMES_A_SUBJECT = 1.25
_TIMES_A_SCENE = 1.5

_COLUMN, _ROW = np.divmod(np.arange(GRID_SIDE**2), GRID_SIDE)
_AT_A_SIDE = np.isin(_COLUMN, (0, GRID_SIDE - 1))
_AT_AN_END = np.isin(_ROW, (0, GRID_SIDE - 1))
_BORDER = _AT_A_SIDE | _AT_AN_END
_CORE = np.isin(_COLUMN, (GRID_SIDE // 2 - 1, GRID_SIDE // 2)) & ~_AT_AN_END
_FLANKS = ~_CORE & ~_AT_AN_END


def check_border(evidence: Evidence, progress: Progress) -> Check:
    """Compare the outer sixth of the frame with the middle.

    Things come with their surroundings, so in most honest datasets the border tells much. That is only
    stated. It is a finding when the border tells more than the middle does.
    """
    words = tested_words(evidence, parse_mask(GRID.mask), progress)
    validation = evidence.validation
    of_whole, of_border, of_middle = (
        scores_from(words.histograms(tiles), evidence)
        for tiles in progress.track("Testing the border", [_BORDER | ~_BORDER, _BORDER, ~_BORDER])
    )
    whole, border, middle = map(validation.judged, (of_whole, of_border, of_middle))
    fact = (
        f"The border alone tells the classes apart {border.value:.0%} of the time, "
        f"beside {whole.value:.0%} for the whole frame and {middle.value:.0%} for the middle"
    )
    if not beats_chance(border, evidence):
        return Check([], f"{fact}.")
    has_subject = centredness(words) >= _CENTRED
    times = _TIMES_A_SUBJECT if has_subject else _TIMES_A_SCENE
    if separation(of_border, validation.targets) < times * separation(of_middle, validation.targets):
        return Check([], f"{fact}. That is usual, since things come with their surroundings.")

    text = f"{fact}. It separates them more widely than the middle, so a classifier may learn it instead."
    strips = tuple(sides_of_frame(1 / GRID_SIDE, 1 / GRID_SIDE).values())
    finding = Finding("border", Severity.BORDER, "border", text, _clearest(evidence, of_border), areas=strips)
    return Check([finding], "The border, which is the outer sixth on each side, was tested alone.")


def separation(scores: np.ndarray, targets: np.ndarray) -> float:
    """Return by how many deviations a class's scores lie above those of the rest (d′), as a mean of classes.

    Unlike accuracy, this still tells two places apart when both are nearly always right.
    """
    distances = []
    for of_class, members in zip(scores.T, targets.T, strict=True):
        if members.any() and not members.all():
            own, rest = of_class[members], of_class[~members]
            distances.append((own.mean() - rest.mean()) / np.sqrt((own.var() + rest.var()) / 2 + 1e-12))
    return float(np.mean(distances))


def centredness(words: TileWords) -> float:
    """Return how far the words in the middle differ from those beside it, as a squared Hellinger distance.

    Each side is the sum over half of the samples. Two halves differ by chance too, which is taken off.
    """
    sums = [
        half.sum(axis=0) for tiles in (_CORE, _FLANKS) for half in np.array_split(words.histograms(tiles), 2)
    ]
    alike = hellinger_kernel(np.array(sums))
    return float(alike[0, 1] + alike[2, 3] - alike[0, 3] - alike[1, 2]) / 2


def _clearest(evidence: Evidence, scores: np.ndarray) -> tuple[str, ...]:
    """Return the samples that the border tells rightly, with the clearest first."""
    targets = evidence.validation.targets
    margins = np.where(targets, scores, -scores)
    right = np.flatnonzero(margins.min(axis=1) > 0)
    return tuple(evidence.tested[place].id for place in right[np.argsort(-margins[right].sum(axis=1))])
