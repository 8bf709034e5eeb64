"""Join pictures with what annotations and folders say of them, into checked samples."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from tileviz.engine.dataset.model import UNLISTED, Box, Event, Problem, Sample
from tileviz.engine.dataset.windows import in_order
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.annotations.records import Annotations, Record
from tileviz.engine.io.annotations.times import placed
from tileviz.engine.io.datasets.folders import read_folders
from tileviz.engine.io.datasets.matching import Matcher
from tileviz.engine.io.images import Header
from tileviz.engine.io.media import measure, stamp_of
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress

Matched = dict[str, list[Record]]


def match_records(found: Annotations, matcher: Matcher, progress: Progress) -> tuple[Matched, list[Problem]]:
    """Each picture's records, and a problem for each record that has no picture."""
    matched: Matched = defaultdict(list)
    problems: dict[str, Problem] = {}
    for record in progress.track("Finding pictures", found.records):
        try:
            picture = next(
                filter(None, (matcher.match(n, record.source, record.split) for n in record.names)), None
            )
            if picture is None and not record.embedded:
                raise UserError("was not found")
        except UserError as error:
            name = record.names[0]
            problems.setdefault(
                name, Problem(name, f"{record.source.name} names this picture, but it {error}")
            )
        else:
            matched[picture or matcher.relative(record.source)].append(record)
    if found.format in ("COCO", "CSV"):  # Their names are paths, so two different ones are two pictures.
        for picture, records in matched.items():
            if len({(record.names, record.split) for record in records}) > 1:
                fits = [matcher.fit(picture, record.names[0], record.split) for record in records]
                matched[picture] = [
                    record for record, fit in zip(records, fits, strict=True) if fit == max(fits)
                ]
                for name in (
                    record.names[0] for record, fit in zip(records, fits, strict=True) if fit < max(fits)
                ):
                    problems.setdefault(name, Problem(name, f"was not found; {picture} is another picture"))
    return dict(matched), list(problems.values())


def assemble(
    root: Path,
    pictures: list[str],
    found: Annotations,
    matched: Matched,
    problems: list[Problem],
    progress: Progress,
) -> Iterator[Sample]:
    """A sample for each picture that can be read. The others, and impossible boxes, go to `problems`."""
    pictures = sorted({*pictures, *matched})
    # A few boxes saved beside their pictures, as labelling tools do, must not hide the other class folders.
    beside = all(records[0].source.parent == (root / picture).parent for picture, records in matched.items())
    folders = read_folders(pictures if beside or found.rest_is_background else matched)
    labelled = any(record.labels or record.events for record in found.records) and bool(matched)
    # Beside annotations, folders are classes only if there are several and nothing else labels pictures.
    by_folder = not matched or (not labelled and len({name for _, name in folders.values() if name}) > 1)
    everything = found.rest_is_background or (beside and by_folder)
    spell = speller(found)
    for picture in progress.track("Checking pictures", pictures):
        path = Path(os.path.normpath(root / picture)) if ".." in picture else root / picture
        try:
            (header, timing), stamp = measure(path, progress), stamp_of(path)
        except (UserError, OSError) as error:
            problems.append(Problem(str(path), reason(error)))
            continue
        if timing and timing.shortfall:
            problems.append(Problem(str(path), timing.shortfall))
        if timing and not timing.seekable:
            problems.append(
                Problem(
                    str(path),
                    (
                        "it loads, but lacks usable keyframes, "
                        "so seeks and features are very slow; convert it to MP4"
                    ),
                )
            )
        records = matched.get(picture, [])
        folder = picture.rpartition("/")[0]
        split, name = folders.get(folder, (None, None))
        labels = (
            [name] if by_folder and name else [spell(label) for record in records for label in record.labels]
        )
        boxes = []
        for record in records:
            as_stated = not record.relative and not found.typed and record.size in (None, header[:2])
            for box in record.boxes:
                x0, y0, x1, y1 = box.xyxy
                if as_stated and 0 <= x0 < x1 <= header.width and 0 <= y0 < y1 <= header.height:
                    boxes.append(box)  # Nearly all of a large dataset's boxes need nothing done.
                    continue
                try:
                    boxes.append(Box(spell(box.label), _placed(box, record, header)))
                except UserError as error:
                    corners = ", ".join(f"{value:g}" for value in box.xyxy)
                    problems.append(
                        Problem(str(path), f"the {box.label} box ({corners}) in {record.source.name} {error}")
                    )
        stated = {record.split for record in records if record.split} or {
            value for end, value in found.split_folders.items() if f"/{folder.lower()}".endswith(f"/{end}")
        }
        yield Sample(
            id=picture,
            path=path,
            width=header.width,
            height=header.height,
            frames=len(timing) if timing else None,
            events=placed_events(records, timing, path, problems, spell),
            stamp=stamp,
            labels=tuple(dict.fromkeys(labels)),
            boxes=tuple(dict.fromkeys(boxes)),
            split=("train" if "train" in stated else min(stated, default=split))
            if records or everything
            else UNLISTED,
            group=next((record.group for record in records if record.group), None),
        )


def placed_events(
    records: list[Record],
    timing: Timing | None,
    path: Path,
    problems: list[Problem],
    spell: Callable[[str], str],
) -> tuple[Event, ...]:
    """In order of time. Impossible ones go to `problems`."""
    events = set()
    for record in records:
        for typed in record.events:
            try:
                if timing is None:
                    raise UserError("is in a still picture")
                events.add(placed(typed._replace(label=spell(typed.label)), timing))
            except UserError as error:
                what = f"the {typed.label} event ({typed.start} to {typed.end}) in {record.source.name}"
                problems.append(Problem(str(path), f"{what} {error}"))
    return in_order(events)


def speller(found: Annotations) -> Callable[[str], str]:
    """Typed labels that differ only in case take their commonest spelling. "A" and "a" stay two classes."""
    spelling: dict[str, str] = {}
    if found.typed:
        uses = Counter(
            name
            for r in found.records
            for name in (*r.labels, *(b.label for b in r.boxes), *(e.label for e in r.events))
        )
        spelling = {name.casefold(): name for name, _ in reversed(uses.most_common()) if len(name) > 1}
    return lambda name: spelling.get(name.casefold(), name)


def _placed(box: Box, record: Record, header: Header) -> tuple[float, float, float, float]:
    """A box in pixels of the picture as displayed, clipped to it."""
    x0, y0, x1, y1 = box.xyxy
    if not math.isfinite(x0 + y0 + x1 + y1) or x1 <= x0 or y1 <= y0:
        raise UserError("has no area")
    width, height = (1, 1) if record.relative else record.size or header[:2]
    x0, y0, x1, y1 = x0 / width, y0 / height, x1 / width, y1 / height
    if not record.relative and abs(width * header.height / (height * header.width) - 1) > 0.03:
        sideways = abs(height * header.height / (width * header.width) - 1) <= 0.03
        if sideways and header.orientation in (5, 6, 7, 8):
            # The tool ignored the EXIF rotation, so its boxes need the turn that the pixels got.
            x0, y0, x1, y1 = y0, x0, y1, x1
            if header.orientation in (6, 7):
                x0, x1 = 1 - x1, 1 - x0
            if header.orientation in (7, 8):
                y0, y1 = 1 - y1, 1 - y0
        else:
            raise UserError(
                f"is for a picture of {width:g}×{height:g}, but this is {header.width}×{header.height}"
            )
    x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, 1), min(y1, 1)
    if x1 <= x0 or y1 <= y0:
        raise UserError("lies outside the picture")
    width, height = header[:2]
    return round(x0 * width, 2), round(y0 * height, 2), round(x1 * width, 2), round(y1 * height, 2)
