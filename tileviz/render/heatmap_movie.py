"""A video's heatmaps as they play, and as files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tileviz.engine.analysis.heatmaps.export.arrays import write_shares
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.video import Shares, follow, followed_classes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.heatmap import heatmap_drawing, heatmap_legend
from tileviz.render.movies import write_movies
from tileviz.render.panes import Drawing

#: A video's heatmaps have at most this many panes, which stay the same from frame to frame.
_MOST_PANES = 6


def classes_followed(
    plan: HeatmapPlan, sample: Sample, style: HeatmapStyle, seen: Heatmap | None
) -> tuple[str, ...]:
    """Return the classes to draw through a video. Of many, take those that a `seen` frame lists."""
    classes = followed_classes(plan, sample)
    if style.shown in classes:
        return (style.shown,)
    if style.display == "outlines" or len(classes) <= _MOST_PANES:
        return classes
    return tuple(name for name in (seen.listed_classes if seen else classes) if name in classes)[:_MOST_PANES]


def write_heatmap_movies(
    plan: HeatmapPlan,
    document: Document,
    sample: Sample,
    frames: range,
    paths: Sequence[Path],
    progress: Progress,
) -> None:
    """Write movies of a video's heatmaps, and the classes' shares to any path that ends in .csv.

    Each frame is decomposed once, for all the `paths`.
    """
    tables = [path for path in paths if path.suffix.lower() == ".csv"]
    movies = [path for path in paths if path not in tables]
    style = document.view.heatmap_style
    timing = read_timing(sample.path, progress)
    middle = plan.without_pyramid().heatmap(sample, frames[len(frames) // 2], progress=progress.silent())
    classes = classes_followed(plan, sample, style, middle)
    shares = Shares()

    def drawings() -> Iterator[Drawing]:
        with_weights = style.display != "outlines"
        for heatmap in follow(plan, sample, frames, "Decomposing every frame", progress, with_weights):
            shares[heatmap.frame] = np.array(list(heatmap.shares.values()))
            yield heatmap_drawing(heatmap, document.colours, style, classes)

    write_movies(
        sample, frames, drawings(), heatmap_legend(style, classes, document.colours), movies, progress
    )
    for path in tables:
        write_shares(path, followed_classes(plan, sample), shares, timing)
