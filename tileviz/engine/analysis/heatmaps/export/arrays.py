"""A heatmap's numbers as files. docs/formats.md describes them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.tables import write_csv
from tileviz.engine.io.video.timing import Timing

RESIDUAL = "(residual)"


def files_of(path: Path) -> list[Path]:
    """Return the files that a heatmap is written to, given the first. A CSV has its histograms beside it."""
    if path.suffix.lower() == ".csv":
        return [path, path.with_stem(f"{path.stem}-histograms")]
    return [path]


def write_numbers(heatmap: Heatmap, path: Path) -> None:
    """Write one .npz with everything, or a .csv of the cells and beside it one of the histograms."""
    if path.suffix.lower() == ".npz":
        _write_arrays(heatmap, path)
        return
    cells_path, histograms_path = files_of(path)
    write_csv(cells_path, _cell_rows(heatmap))
    counts = ((word, *by_class) for word, by_class in enumerate(heatmap.histograms.T.tolist()))
    write_csv(histograms_path, [("word", *heatmap.classes, RESIDUAL), *counts])


def _write_arrays(heatmap: Heatmap, path: Path) -> None:
    decomposition = heatmap.decomposition
    assert decomposition
    with replacing(path) as stream:
        np.savez_compressed(
            stream,
            classes=np.array(heatmap.classes, str),
            evidence=heatmap.of_classes(heatmap.evidence.probabilities[1:]),
            weights=heatmap.of_classes(decomposition.weights),
            scores=heatmap.of_classes(decomposition.scores),
            histograms=heatmap.histograms[:-1],
            residual=heatmap.histograms[-1],
            objective=decomposition.objective,
        )


def _cell_rows(heatmap: Heatmap) -> Iterator[tuple[object, ...]]:
    assert heatmap.decomposition
    cells = heatmap.evidence.cells
    yield "class", *(("row", "column") if cells.polygons is None else ("region",)), "weight", "score"
    for name, scores in zip(heatmap.classes, heatmap.of_classes(heatmap.decomposition.scores), strict=True):
        weights = heatmap.weights[name] + 0.0  # Adding zero turns -0.0 into 0.0.
        for place in np.ndindex(cells.shape):
            yield name, *place, float(weights[place]), float(scores[place])


def write_shares(
    path: Path, classes: tuple[str, ...], shares: Mapping[int, np.ndarray], timing: Timing
) -> None:
    """Write each class's share of the picture, with a row for each of a video's frames."""
    rows = (
        (frame, round(timing.time(frame), 4), *(shares[frame].round(5) + 0.0).tolist())
        for frame in sorted(shares)
    )
    write_csv(path, [("frame", "seconds", *classes), *rows])
