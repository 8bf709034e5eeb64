"""Report copies and near-copies, with those across splits or classes apart from the rest."""

from collections import defaultdict
from collections.abc import Sequence

from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity
from tileviz.engine.dataset.model import Sample
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted, listed, sentences

Sets = Sequence[Sequence[Sample]]


def check_copies(evidence: Evidence, progress: Progress) -> Check:
    by_id = {sample.id: sample for sample in evidence.everything}
    by_severity: dict[Severity, list[list[Sample]]] = defaultdict(list)
    for ids in evidence.copies.sets:
        members = [by_id[name] for name in ids]
        for severity in _faults(members, evidence):
            by_severity[severity].append(members)
    findings = [_finding(severity, sets, evidence) for severity, sets in by_severity.items()]

    stills = sum(sample.frames is None for sample in evidence.everything)
    if stills < 2:
        return Check([], "Videos are not compared for copies.")
    scope = f"{counted(stills, 'picture')} were compared for copies, even resized, mirrored or cropped ones."
    if alike := sum(map(len, evidence.copies.scenes)):
        scope = sentences(
            scope, f"{alike:,} look all alike, as from a fixed camera, and do not count as copies."
        )
    return Check(findings, scope)


def _faults(members: Sequence[Sample], evidence: Evidence) -> list[Severity]:
    """Return what is wrong with a set of copies. Nothing is, if the dataset already has them as one group."""
    faults = []
    if len(_splits([members])) > 1:
        faults.append(Severity.COPIES_ACROSS_SPLITS)
    if len({frozenset(sample.classes(evidence.source)) for sample in members} - {frozenset()}) > 1:
        faults.append(Severity.COPIES_ACROSS_CLASSES)
    is_one_group = len({sample.group or sample.id for sample in members}) == 1
    return faults if faults or is_one_group else [Severity.COPIES]


def _splits(sets: Sets) -> list[str]:
    names = {sample.split or "train" for members in sets for sample in members}
    return sorted(names, key=lambda name: (name != "train", name))


def _finding(severity: Severity, sets: Sets, evidence: Evidence) -> Finding:
    # Of each set, the first is the one to keep: a held-out one, so that tests stay the same, or the largest.
    sets = [
        sorted(members, key=lambda s: (not s.held_out, -s.width * s.height, len(s.id))) for members in sets
    ]
    ids = tuple(tuple(sample.id for sample in members) for members in sets)
    pictures = tuple(name for names in ids for name in names)
    spare = tuple(name for names in ids for name in names[1:])
    subject = f"{len(pictures):,} pictures in {counted(len(sets), 'set')} are copies or near-copies"
    if severity is Severity.COPIES_ACROSS_SPLITS:
        text = f"{subject} across {listed(_splits(sets))}, so a test on them flatters a classifier."
    elif severity is Severity.COPIES_ACROSS_CLASSES:
        labels = {name for members in sets for sample in members for name in sample.classes(evidence.source)}
        names = listed([f"“{name}”" for name in sorted(labels)], most=4)
        text = f"{subject} with different labels ({names})."
        spare = ()  # Which label is right is for the user to say.
    else:
        text = f"{subject} of each other, which a random split would put on both sides."
    return Finding("duplicates", severity, severity.name.lower(), text, pictures, sets=ids, spare=spare)
