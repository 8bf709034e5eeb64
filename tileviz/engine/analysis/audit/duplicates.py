"""Report copies and near-copies, with those across splits or classes apart from the rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tileviz.engine.analysis.audit.evidence import Survey
from tileviz.engine.analysis.audit.findings import Check, Finding, Severity
from tileviz.engine.dataset.model import Sample
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted, listed, sentences

Sets = Sequence[Sequence[Sample]]


def check_copies(evidence: Survey, progress: Progress) -> Check:
    by_id = {sample.id: sample for sample in evidence.everything}
    by_severity: dict[Severity, list[list[Sample]]] = defaultdict(list)
    for ids in evidence.copies.sets:
        members = [by_id[name] for name in ids]
        for severity in _faults(members, evidence):
            by_severity[severity].append(members)
    findings = [_finding(severity, sets, evidence) for severity, sets in by_severity.items()]
    for ids in evidence.copies.scenes:
        findings += _findings_of_scene([by_id[name] for name in ids], evidence)
    return Check(findings, _scope(evidence))


def _scope(evidence: Survey) -> str:
    stills = sum(sample.frames is None for sample in evidence.everything)
    alike = sum(map(len, evidence.copies.scenes))
    compared = f"{stills:,} pictures were compared for copies, even resized, flipped, turned or cropped ones."
    scenes = f"{alike:,} look all alike, as from a fixed camera, so only identical ones count as copies."
    videos = "Videos count as copies only if their files are identical."
    return sentences(
        compared if stills > 1 else None,
        scenes if alike else None,
        videos if stills < len(evidence.everything) else None,
    )


def _findings_of_scene(members: Sequence[Sample], evidence: Survey) -> list[Finding]:
    """Report a fixed scene that lies across splits, or that only one class has.

    One that shows several classes within one split is what a fixed camera is for.
    """
    faults = _faults(members, evidence)
    subject = f"{len(members):,} pictures are near-copies of each other, or views from one fixed camera"
    if Severity.COPIES_ACROSS_SPLITS in faults:
        severity = Severity.COPIES_ACROSS_SPLITS
        text = f"{subject}, across {listed(_splits([members]))}. A test on them says nothing of other scenes."
    elif Severity.COPIES in faults and all(sample.classes(evidence.source) for sample in members):
        severity = Severity.COPIES
        text = f"{subject}, and share a label. A classifier need only know that scene."
    else:
        return []
    ids = tuple(sample.id for sample in members)
    return [Finding("duplicates", severity, f"scene {ids[0]}", text, ids)]


def _faults(members: Sequence[Sample], evidence: Survey) -> list[Severity]:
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


def _preference(sample: Sample) -> tuple[bool, int, int]:
    """Sort first the copy to keep: a held-out one, so that tests stay the same, or else the largest."""
    return not sample.held_out, -sample.width * sample.height, len(sample.id)


def _with_keepers_first(sets: Sets, evidence: Survey) -> Sets:
    """Return sets that lie across splits, each with the picture to keep first.

    While a split would keep under half of a class's pictures, the one that keeps the least has its turn.
    Otherwise a dataset in which everything leaks would lose all of its training pictures.
    """

    def part(sample: Sample) -> tuple[str, frozenset[str]]:
        return sample.split or "train", frozenset(sample.classes(evidence.source))

    sizes = Counter(map(part, evidence.everything))
    kept = sizes - Counter(part(sample) for members in sets for sample in members)

    def claim(sample: Sample) -> tuple[float, tuple[bool, int, int]]:
        share = kept[part(sample)] / sizes[part(sample)]
        return min(share, 0.5), _preference(sample)

    ordered = []
    for members in sets:
        ordered.append(sorted(members, key=claim))
        kept[part(ordered[-1][0])] += 1
    return ordered


def _finding(severity: Severity, sets: Sets, evidence: Survey) -> Finding:
    if severity is Severity.COPIES_ACROSS_SPLITS:
        sets = _with_keepers_first(sets, evidence)
    else:
        sets = [sorted(members, key=_preference) for members in sets]
    ids = tuple(tuple(sample.id for sample in members) for members in sets)
    pictures = tuple(name for names in ids for name in names)
    spare = tuple(name for names in ids for name in names[1:])
    noun = "video" if all(sample.frames for members in sets for sample in members) else "picture"
    subject = f"{counted(len(pictures), noun)} in {counted(len(sets), 'set')} are copies or near-copies"
    is_split_well = severity is Severity.COPIES and len(_splits([evidence.everything])) > 1
    if severity is Severity.COPIES_ACROSS_SPLITS:
        text = f"{subject} across {listed(_splits(sets))}, so a test on them flatters a classifier."
    elif severity is Severity.COPIES_ACROSS_CLASSES:
        labels = {name for members in sets for sample in members for name in sample.classes(evidence.source)}
        names = listed([f"“{name}”" for name in sorted(labels)], most=4)
        text = f"{subject} with different labels ({names})."
        spare = ()  # Which label is right is for the user to say.
    elif is_split_well:
        text = f"{subject} of each other. Each set is on one side of the split, so none leaks."
    else:
        text = f"{subject} of each other, which a random split would put on both sides."
    need_new_split = bool(spare) and not is_split_well and 2 * len(pictures) > len(evidence.everything)
    if need_new_split:
        text += " Most pictures are in a set, so make a new split that keeps each set whole."
    name = severity.name.lower()
    return Finding(
        "duplicates", severity, name, text, pictures, sets=ids, spare=spare, need_new_split=need_new_split
    )
