"""A video's heatmaps as they play, and as files."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tileviz.engine.analysis.heatmaps.files import write_shares
from tileviz.engine.analysis.heatmaps.frames import Shares, follow, followed_classes
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import HeatmapStyle
from tileviz.render.heatmap import heatmap_layer, heatmap_legend
from tileviz.render.movies import write_movies
from tileviz.render.shapes import Overlay, paint_each


def heatmap_overlay(heatmap: Heatmap, colours: Mapping[str, str], style: HeatmapStyle) -> Overlay:
    """Return the overlay that paints a heatmap and names its classes."""
    layer = heatmap_layer(heatmap, colours, style.shade, style.smooth)
    return partial(paint_each, [partial(layer.paint, style.opacity), layer.paint_names])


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
    classes = followed_classes(plan, sample)
    shares = Shares()

    def overlays() -> Iterator[list[Overlay]]:
        for frame, heatmap in follow(plan, sample, frames, "Decomposing every frame", progress):
            shares[frame] = heatmap.shares
            yield [heatmap_overlay(heatmap, document.colours, style)]

    legend = heatmap_legend(classes, document.colours, style.shade, plan.settings)
    write_movies(sample, frames, overlays(), legend, movies, progress)
    for path in tables:
        write_shares(path, classes, shares, timing)
