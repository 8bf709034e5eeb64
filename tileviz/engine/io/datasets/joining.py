"""Give each record to its picture, and choose the format to use where a folder holds several."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tileviz.engine.dataset.model import Problem
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.records import Annotations, Record
from tileviz.engine.io.datasets.matching import Matcher
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted, listed


@dataclass
class Joined:
    """One format's annotations, with the records of each picture in `matched`.

    `lost` has a problem for each name that no picture was found for, and `lost_labels` says whether any
    of those records had labels.
    """

    found: Annotations
    matched: dict[str, list[Record]] = field(default_factory=dict)
    lost: list[Problem] = field(default_factory=list)
    lost_labels: bool = False


def join(found: Annotations, matcher: Matcher, progress: Progress) -> Joined:
    joined = Joined(found)
    matched: dict[str, list[Record]] = defaultdict(list)
    reasons: dict[str, str] = {}
    for record in progress.track("Finding pictures", found.records):
        try:
            matched[_picture_of(record, matcher)].append(record)
        except UserError as error:
            if record.any_video:
                reasons.setdefault(str(record.source), str(error))
            else:
                reasons.setdefault(
                    record.names[0], f"{record.source.name} names this picture, but it {error}"
                )
            if record.boxes or record.labels:
                joined.lost_labels = True
    joined.matched = dict(matched)
    if found.names_are_paths:
        reasons = _drop_namesakes(joined.matched, matcher) | reasons
    joined.lost = [Problem(name, reason) for name, reason in reasons.items()]
    return joined


def _picture_of(record: Record, matcher: Matcher) -> str:
    for name in record.names:
        if picture := matcher.match(name, record.source, record.split):
            return picture
    if record.embedded:
        return matcher.relative(record.source)
    if not record.any_video:
        raise UserError("was not found")
    if len(matcher.videos) != 1:
        raise UserError("it does not say which video it is for; add a 'file' column, or name it after one")
    return matcher.videos[0]


def _drop_namesakes(matched: dict[str, list[Record]], matcher: Matcher) -> dict[str, str]:
    """Where records with different paths found one picture, keep the best. Return why the others went."""
    reasons = {}
    for picture, records in matched.items():
        if len(records) == 1 or len({(record.names, record.split) for record in records}) == 1:
            continue
        fits = [matcher.fit(picture, record.names[0], record.split) for record in records]
        best = max(fits)
        matched[picture] = []
        for record, fit in zip(records, fits, strict=True):
            if fit == best:
                matched[picture].append(record)
            else:
                reasons[record.names[0]] = f"was not found; {picture} is another picture"
    return reasons


def choose_format(
    formats: list[Annotations], matcher: Matcher, progress: Progress
) -> tuple[Joined, list[Problem]]:
    """Return the format that describes the most pictures, and the problems of reading and choosing it."""
    tried = [join(found, matcher, progress) for found in formats]
    best = max(tried, key=lambda joined: (len(joined.matched), len(joined.found.records)))
    problems = []
    for found in formats:
        if found is best.found or not found.records:
            problems += found.problems
        if not found.records and found is not best.found:
            best.found.offers += found.offers  # A correction may be all that such a file lacks.
    for found in formats:
        if found.records and found is not best.found:
            note = (
                f"{found.format} annotations were passed over for the {best.found.format} ones; "
                "name them to use them"
            )
            problems += [Problem(str(source), note) for source in _one_file_a_folder(found)]
    rivals = [joined.found.format for joined in tried if joined.matched and joined is not best]
    if rivals:
        best.found.doubts.append(
            f"The {best.found.format} annotations were used, and not the {listed(rivals)} ones. "
            "Name those as the annotations to use them."
        )
    return best, problems


def rival_files(joined: Joined, matcher: Matcher) -> list[str]:
    """Return a doubt if several files give a picture different classes, as an old copy of the labels does."""
    disputes = []
    for records in joined.matched.values():
        # A .roi file holds one object, so a picture's several ones are no rivals.
        if records[0].source == records[-1].source or records[0].source.suffix.lower() == ".roi":
            continue
        classes: dict[Path, set[str]] = defaultdict(set)
        for record in records:
            classes[record.source].update(record.labels, [box.label for box in record.boxes])
        if len(set(map(frozenset, classes.values()))) > 1:
            disputes.append(classes)
    if not disputes:
        return []
    files = [matcher.relative(source) for source in disputes[0]]
    return [
        f"Files such as {listed(files)} differ about {counted(len(disputes), 'picture')}, and all their "
        "labels were kept. Name one file or folder as the annotations to use it alone."
    ]


def _one_file_a_folder(found: Annotations) -> list[Path]:
    """Return the files of a format, but only the first of each folder where every picture has its own."""
    sources = list(dict.fromkeys(record.source for record in found.records))
    if len(sources) < len(found.records):
        return sources
    return list({source.parent: source for source in reversed(sources)}.values())
