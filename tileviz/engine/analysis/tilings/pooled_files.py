"""Features pooled by a tiling, as files. docs/formats.md describes them."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.model import UNLISTED, LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.fingerprints import Unreadable
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.tables import write_csv
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import tile_histograms
from tileviz.engine.wording import counted, sentences


class _Pooled(NamedTuple):
    """A sample's classes, and its word counts as one row, region after region."""

    sample: Sample
    classes: tuple[str, ...]
    counts: sparse.csr_matrix


def pooled_files(path: Path) -> list[Path]:
    """Return the files that `write_pooled` writes. LIBSVM's format has a table of its rows beside it."""
    if path.suffix.lower() == ".npz":
        return [path]
    return [path, path.with_name(f"{path.stem}-rows.csv")]


def write_pooled(
    store: CodeStore,
    samples: Sequence[Sample],
    source: LabelSource,
    tiling: Tiling,
    path: Path,
    progress: Progress = QUIET,
    softness: float = HARD,
) -> str | None:
    """Write each sample's word counts as .npz or for LIBSVM. Return a note if any sample was left out."""
    mask = parse_mask(tiling.mask)
    regions = regions_of(tiling.membership)
    as_arrays = path.suffix.lower() == ".npz"
    # LIBSVM has no way to say that a label is unknown, so an unlisted picture would pass for background.
    # So would the pictures of a held-out split that came without its labels.
    labelled_splits = {sample.split for sample in samples if sample.all_classes}
    unknown_splits = {UNLISTED, *({"val", "test"} - labelled_splits)}
    wanted = [sample for sample in samples if as_arrays or sample.split not in unknown_splits]

    def pool(sample: Sample) -> _Pooled | None:
        try:
            codes = store.codes(sample, progress)
        except Unreadable:
            return None
        counts = regions @ tile_histograms(codes, mask, len(store.vocabulary), softness)
        return _Pooled(sample, sample.classes(source), sparse.csr_matrix(counts.ravel()))

    rows = [row for row in parallel_map(pool, wanted, progress, "Pooling words") if row is not None]
    if not rows:
        raise UserError("None of the pictures can be read.")
    classes = sorted({name for row in rows for name in row.classes}, key=str.casefold)
    if as_arrays:
        _write_arrays(rows, classes, path)
    else:
        _write_libsvm(rows, classes, path, progress)

    notes = []
    if unreadable := len(wanted) - len(rows):
        notes.append(f"Left out: {counted(unreadable, 'unreadable file')}.")
    if unlisted := len(samples) - len(wanted):
        notes.append(f"Left out: {counted(unlisted, 'picture')} whose labels are unknown.")
    return sentences(*notes) or None


def _write_arrays(rows: list[_Pooled], classes: list[str], path: Path) -> None:
    with replacing(path) as stream:
        np.savez_compressed(
            stream,
            features=sparse.vstack([row.counts for row in rows]).toarray(),
            labels=np.array([[name in row.classes for name in classes] for row in rows], bool),
            classes=np.array(classes, str),
            ids=np.array([row.sample.id for row in rows]),
            splits=np.array([row.sample.split or "" for row in rows]),
        )


def _write_libsvm(rows: list[_Pooled], classes: list[str], path: Path, progress: Progress) -> None:
    """Write the features, and beside them a table that names each row. Label 0 is the background."""
    number_of = {name: number for number, name in enumerate(classes, 1)}
    with replacing(path) as stream, io.TextIOWrapper(stream, "ascii", newline="\n") as text:
        for row in progress.track("Exporting", rows):
            numbers = sorted(number_of[name] for name in row.classes) or [0]
            entries = zip(row.counts.indices.tolist(), row.counts.data.tolist(), strict=True)
            features = (f"{column + 1}:{value:g}" for column, value in entries)
            print(",".join(map(str, numbers)), *features, file=text)

    table = [("id", "split", "labels")]
    for row in rows:
        labels = "; ".join(f"{number_of[name]}={name}" for name in row.classes)
        table.append((row.sample.id, row.sample.split or "", labels))
    _, rows_path = pooled_files(path)
    write_csv(rows_path, table)
