"""The files that a dataset was read from, which no export may replace."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.datasets.results import find_results, without_results
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix, walk

#: How a reading names many files of one kind.
_GROUP = re.compile(r"[\d,]+ (?P<ending>\.\S+) files(?: in (?P<folder>.+))?")


def input_files(dataset: Dataset, others: Iterable[Sample] = ()) -> Iterator[Path]:
    """Yield the pictures and the files of labels of a dataset, and those of any `others`."""
    for sample in (*dataset.samples, *others):
        yield from sample.paths
        yield from (image.path for image in sample.label_images)
    for entry in dataset.reading.label_files if dataset.reading else ():
        group = _GROUP.fullmatch(entry)
        if not group:
            yield dataset.root / entry
        elif group["ending"] not in MEDIA_SUFFIXES:  # Those are label images, which the samples have named.
            yield from _members(dataset.root, group["folder"], group["ending"])


def _members(root: Path, folder: str | None, ending: str) -> list[Path]:
    """Return the files of one kind anywhere below a folder, or with no `folder` directly in `root`."""
    top = root / (folder or "")
    files = walk(top, [])
    files = without_results(files, find_results(top, files))
    return [top / file for file in files if suffix(file) == ending and (folder or "/" not in file)]
