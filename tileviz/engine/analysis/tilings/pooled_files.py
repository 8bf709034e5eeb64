"""Features pooled by a tiling, as files. docs/formats.md describes them."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.windows import in_windows
from tileviz.engine.features.store import CodeStore, Unreadable
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.tables import write_csv
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import tile_histograms


def write_pooled(
    store: CodeStore,
    samples: Sequence[Sample],
    source: LabelSource,
    tiling: Tiling,
    path: Path,
    progress: Progress = QUIET,
) -> str | None:
    """Each sample's word counts, region after region, as .npz or for LIBSVM. Says if any were left out."""
    mask, samples = parse_mask(tiling.mask), in_windows(samples)

    def pooled(sample: Sample) -> sparse.csr_matrix | None:
        try:
            codes = store.codes(sample, progress)
        except Unreadable:
            return None
        counts = tile_histograms(codes, mask, len(store.vocabulary))
        return sparse.csr_matrix((regions_of(tiling.membership) @ counts).ravel())

    found = [
        (s, row)
        for s, row in zip(samples, parallel_map(pooled, samples, progress, "Pooling words"), strict=True)
        if row is not None
    ]
    classes = sorted({name for sample, _ in found for name in sample.classes(source)}, key=str.casefold)
    truth = np.array([[name in sample.classes(source) for name in classes] for sample, _ in found], bool)
    if path.suffix.lower() == ".npz":
        with replacing(path) as stream:
            np.savez_compressed(
                stream,
                features=sparse.vstack([row for _, row in found]).toarray(),
                labels=truth,
                classes=np.array(classes, str),
                ids=np.array([sample.id for sample, _ in found]),
                splits=np.array([sample.split or "" for sample, _ in found]),
            )
    else:
        with replacing(path) as stream, io.TextIOWrapper(stream, "ascii", newline="\n") as text:
            for (_, row), own in zip(progress.track("Exporting", found), truth, strict=True):
                values = (
                    f"{column + 1}:{value:g}"
                    for column, value in zip(row.indices.tolist(), row.data.tolist(), strict=True)
                )
                print(",".join(map(str, np.flatnonzero(own) + 1)) or 0, *values, file=text)
        rows = (
            (s.id, s.split or "", *(f"{classes.index(c) + 1}={c}" for c in s.classes(source)))
            for s, _ in found
        )
        write_csv(path.with_name(f"{path.stem}-rows.csv"), [("id", "split", "labels"), *rows])
    return (
        f"{len(samples) - len(found):,} unreadable files were left out."
        if len(found) < len(samples)
        else None
    )
