"""Write a heatmap's numbers, and name files after pictures."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tileviz.engine.data.model import Sample
from tileviz.engine.storage import replacing
from tileviz.engine.workflows.heatmaps import Heatmap

RESIDUAL = "(residual)"


def file_stem(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[-70:] or "picture"


class FileNames:
    """Safe file stems, all different even where letter case is ignored."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def __call__(self, sample: Sample, frame: int | None = None) -> str:
        base = file_stem(sample.id.rpartition(".")[0] or sample.id)
        base += "" if sample.frames is None or frame is None else f"-frame{frame}"
        stem, copy = base, 1
        while stem.casefold() in self._used:
            copy += 1
            stem = f"{base}-{copy}"
        self._used.add(stem.casefold())
        return f"{stem}-heatmap"


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with replacing(path) as stream, io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="") as text:
        csv.writer(text).writerows(
            [
                f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell
                for cell in row
            ]
            for row in rows
        )


def write_numbers(heatmap: Heatmap, path: Path) -> None:
    """One .npz with everything, or a .csv of the cells and beside it one of the histograms."""
    shape = (len(heatmap.classes), *heatmap.cells.shape)
    if path.suffix.lower() == ".npz":
        with replacing(path) as stream:
            np.savez_compressed(
                stream,
                classes=np.array(heatmap.classes, str),
                weights=heatmap.weights.reshape(shape),
                scores=heatmap.scores.reshape(shape),
                histograms=heatmap.histograms[:-1],
                residual=heatmap.histograms[-1],
                objective=heatmap.objective,
            )
        return
    places = ("row", "column") if len(shape) == 3 else ("region",)
    values = zip(
        np.ndindex(shape), heatmap.weights.ravel().tolist(), heatmap.scores.ravel().tolist(), strict=True
    )
    rows = (
        (heatmap.classes[label], *place, weight + 0.0, score) for (label, *place), weight, score in values
    )
    write_csv(path, [("class", *places, "weight", "score"), *rows])
    counts = ((word, *row) for word, row in enumerate(heatmap.histograms.T.tolist()))
    write_csv(path.with_stem(f"{path.stem}-histograms"), [("word", *heatmap.classes, RESIDUAL), *counts])
