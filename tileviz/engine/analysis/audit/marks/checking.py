"""Search each class for marks, list the pictures that have them, and keep those that go with the class."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, chance_of
from tileviz.engine.analysis.audit.marks.describing import Sightings, describe
from tileviz.engine.analysis.audit.marks.frames import Frame, commonest_frame
from tileviz.engine.analysis.audit.marks.grey_pictures import GreyPicture, common_scale, read_grey
from tileviz.engine.analysis.audit.marks.patterns import FEWEST_PICTURES, Pattern, grown
from tileviz.engine.analysis.audit.marks.seeds import seeds_for
from tileviz.engine.errors import UserError
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed, sentences

#: A class is searched on this many unrelated pictures, beside this many of other classes.
_SEARCHED = 64
_COMPARED = 32
#: A mark is then looked for in all of its class, and in up to this many other pictures.
_OTHERS_LISTED = 400
#: It must be this many times as common in the class, and on this share of it.
_TIMES = 2
_LEAST_SHARE = 0.05
#: This is the chance that a mark which is spread at random goes with any class.
_FALSE_ALARMS = 0.005


@dataclass(frozen=True)
class _Reader:
    """Reads the grey pictures of an audit's samples."""

    evidence: Evidence
    scale: float
    progress: Progress

    def grey(self, place: int) -> GreyPicture | None:
        self.progress.check()
        ignored = self.evidence.ignored
        with suppress(UserError):  # The file has gone since its words were found.
            return read_grey(self.evidence.samples[place], self.scale, ignored, self.progress)
        return None

    def greys(self, places: np.ndarray) -> dict[int, GreyPicture]:
        return {place: grey for place in places.tolist() if (grey := self.grey(place))}


def check_marks(evidence: Evidence, progress: Progress) -> Check:
    unrelated = evidence.truth[evidence.unrelated]
    searchable = np.minimum(unrelated.sum(axis=0), (~unrelated).sum(axis=0)) >= FEWEST_PICTURES
    reader = _Reader(evidence, common_scale(evidence.samples), progress.silent())
    # Classes take turns among the samples, so the first are a fair set of others for every class.
    shared = reader.greys(evidence.unrelated[: 2 * _COMPARED])

    def of_class(column: int) -> list[Finding]:
        return _findings(column, reader, shared)

    by_class = parallel_map(of_class, np.flatnonzero(searchable).tolist(), progress, "Looking for marks")
    findings = sorted((finding for found in by_class for finding in found), key=lambda f: -len(f.pictures))
    searched = (
        "Each class was searched for text, logos, rulers and plain borders." if searchable.any() else None
    )
    too_small = None
    if not searchable.all():
        names = listed([f"“{name}”" for name, ok in zip(evidence.classes, searchable, strict=True) if not ok])
        too_small = f"There are too few unrelated {evidence.noun}s to search {names} for marks."
    return Check(findings, sentences(searched, too_small))


def _findings(column: int, reader: _Reader, shared: dict[int, GreyPicture]) -> list[Finding]:
    evidence = reader.evidence
    members = evidence.truth[:, column]
    unrelated = evidence.unrelated

    def plates_of(places: np.ndarray) -> dict[int, GreyPicture]:
        known = {place: shared[place].afresh() for place in places.tolist() if place in shared}
        return known | reader.greys(places[~np.isin(places, list(known))])

    own = plates_of(unrelated[members[unrelated]][:_SEARCHED])
    others = plates_of(unrelated[~members[unrelated]][:_COMPARED])
    if min(len(own), len(others)) < FEWEST_PICTURES:
        return []
    marks = _search(list(own.values()), list(others.values()), reader.progress)
    if not marks:
        return []

    looked_at = members | (np.cumsum(~members) <= _OTHERS_LISTED)
    sightings = [Sightings(mark, {}) for mark in marks]
    for place in np.flatnonzero(looked_at).tolist():
        reader.progress.check()
        if grey := own.get(place) or others.get(place) or reader.grey(place):
            for seen in sightings:
                if area := seen.mark.place_in(grey):
                    seen.places[place] = area

    kept: list[Sightings] = []
    for seen in sightings:
        if _goes_with(seen, column, looked_at, evidence) and not any(known.absorb(seen) for known in kept):
            kept.append(seen)
    name = f"mark {evidence.classes[column]}"
    return [
        describe(seen, f"{name} {number}", column, looked_at, evidence, reader.progress)
        for number, seen in enumerate(kept)
    ]


def _search(
    own: Sequence[GreyPicture], others: Sequence[GreyPicture], progress: Progress
) -> list[Frame | Pattern]:
    patterns: list[Pattern] = []
    for seed in seeds_for(own, others):
        progress.check()
        if any(known.covers(seed, own) for known in patterns):
            continue
        if pattern := grown(seed, own, others):
            patterns.append(pattern)
    frame = commonest_frame(own)
    return [frame, *patterns] if frame else [*patterns]


def _goes_with(seen: Sightings, column: int, looked_at: np.ndarray, evidence: Evidence) -> bool:
    counted = evidence.unrelated[looked_at[evidence.unrelated]]
    has = seen.mask(len(looked_at))[counted]
    members = evidence.truth[counted, column]
    if has[members].mean() < max(_TIMES * has[~members].mean(), _LEAST_SHARE):
        return False
    return chance_of(has, members) * len(evidence.classes) <= _FALSE_ALARMS
