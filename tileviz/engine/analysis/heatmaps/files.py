"""Write a heatmap's numbers, and name files after pictures."""

from pathlib import Path

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.tables import write_csv

RESIDUAL = "(residual)"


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
