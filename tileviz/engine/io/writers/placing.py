"""Give each picture of an exported dataset a file of its own, under a name that is safe on any system."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.io.names import folded
from tileviz.engine.io.writers.files import Files, copy_file
from tileviz.engine.io.writers.pictures import lossless_suffix, write_shown, write_stored

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]|^[. ]|[. ]$')
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|__macosx|@eadir|\$recycle)(\..*)?", re.IGNORECASE)
#: A name of more bytes leaves no room for a number and an ending.
_LONGEST_NAME = 200


def safe_name(text: str) -> str:
    """Return a text as the name of one file or folder, which is not hidden and leads nowhere else."""
    short = text.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
    name = _FORBIDDEN.sub("_", short) or "_"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


def distinct(names: Sequence[str]) -> list[str]:
    """Return the names with a number after each that repeats an earlier one, in whatever letter case."""
    wanted = set(map(folded, names))
    last_number: dict[str, int] = {}
    result = []
    for name in names:
        key = folded(name)
        number = last_number.get(key, 0) + 1
        while number > 1 and f"{key}-{number}" in wanted:
            number += 1
        last_number[key] = number
        result.append(f"{name}-{number}" if number > 1 else name)
    return result


def safe_names(texts: Iterable[str]) -> dict[str, str]:
    """Return a different safe name for each text. One that is safe already has the first claim to itself."""
    ordered = sorted(set(texts), key=lambda text: (safe_name(text) != text, text))
    return dict(zip(ordered, distinct([safe_name(text) for text in ordered]), strict=True))


class Placed(NamedTuple):
    """A sample as it was, `old`, and as it is in the export, `new`.

    `files` write its pixels, and `change` says how, if they are not plain copies.
    """

    old: Sample
    new: Sample
    files: Files
    change: str = ""


class Placing(NamedTuple):
    """How a format wants its pictures.

    `home` gives a sample's folder. A format that `holds_stacks` takes a file of many slices as it is.
    A picture that its tool `cannot_read` is written as it is shown.
    """

    home: Callable[[Sample], str]
    holds_stacks: bool = False
    cannot_read: Callable[[Sample], bool] = lambda _: False


def place(samples: Sequence[Sample], placing: Placing, blanked: Sequence[Area], root: Path) -> list[Placed]:
    """Return where each sample goes below `root`. Stems differ within a folder, since labels go by them."""
    whole = _whole_stacks(samples) if placing.holds_stacks and not blanked else set()
    firsts = [sample for sample in samples if not (sample.path in whole and sample.slice_number)]
    stems = iter(distinct([stem for sample in firsts for stem in _stems(sample, placing, whole)]))
    placed = {}
    for sample in firsts:
        own = [next(stems) for _ in sample.paths]
        placed[sample.origin] = _placed(sample, own, placing, blanked, sample.path in whole, root)
    for sample in samples:
        if sample.origin not in placed:
            first = placed[sample.path, 0].new
            later = replace(first, id=f"{first.id}#frame{sample.slice_number}", slice=sample.slice)
            placed[sample.origin] = Placed(sample, later, {})
    return [placed[sample.origin] for sample in samples]


def _whole_stacks(samples: Sequence[Sample]) -> set[Path]:
    """Return the stacks that still have all their slices, with the same labels and split, and no places."""
    slices = Counter(sample.path for sample in samples if sample.slice and not sample.has_places)
    versions = defaultdict(set)
    for sample in samples:
        if sample.slice and slices[sample.path] == sample.slice.total:
            versions[sample.path].add((sample.labels, sample.split))
    return {path for path, found in versions.items() if len(found) == 1}


def _stems(sample: Sample, placing: Placing, whole: set[Path]) -> list[str]:
    """Return the wanted stem of each of a sample's files, with its folder."""
    of_slice = f"-frame{sample.slice_number}" if sample.slice and sample.path not in whole else ""
    return [f"{placing.home(sample)}/{safe_name(path.stem)}{of_slice}" for path in sample.paths]


def _placed(
    sample: Sample, stems: list[str], placing: Placing, blanked: Sequence[Area], is_whole: bool, root: Path
) -> Placed:
    is_cut_out = bool(sample.slice) and not is_whole
    is_embedded = sample.path.suffix.lower() == ".json"
    changes = ["ignored areas blanked"] if blanked else []
    sources = list(zip(stems, sample.paths, strict=True))
    files: Files
    if placing.cannot_read(sample):
        files = {f"{stems[0]}.png": partial(write_shown, sample, blanked)}
        changes.append("written as it is shown, in 8-bit colour")
    elif blanked or is_cut_out or is_embedded:
        ending = lossless_suffix(sample)
        files = {
            stem + ending: partial(write_stored, path, sample.slice_number, blanked) for stem, path in sources
        }
        changes += ["written as a file of its own"] if is_cut_out or is_embedded else []
    else:
        files = {stem + path.suffix: partial(copy_file, path) for stem, path in sources}
    name, *others = files
    has_own_group = sample.slice and sample.group == sample.file_id
    new = replace(
        sample,
        id=name,
        path=root / name,
        channel_files=tuple(Path(other).name for other in others),
        slice=sample.slice if is_whole else None,
        group=None if is_whole and has_own_group else sample.group,
    )
    return Placed(sample, new, files, "; ".join(changes))
