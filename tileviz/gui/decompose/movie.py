"""A video's heatmaps as they play, and as files."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from tileviz.engine.data.model import Sample
from tileviz.engine.data.timing import Timing, read_timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document, View
from tileviz.engine.workflows.batch import Plan
from tileviz.engine.workflows.following import Follower, Shares, follow, followed_classes, write_shares
from tileviz.engine.workflows.heatmaps import Heatmap
from tileviz.gui.canvas.shapes import Overlay, paint_each
from tileviz.gui.decompose.painting import HeatmapLayer, heatmap_legend
from tileviz.gui.video.exporting import write_movies
from tileviz.gui.video.player import Analyser


def _overlay(heatmap: Heatmap, colours: Mapping[str, str], view: View) -> Overlay:
    layer = HeatmapLayer(heatmap, colours, view.shade, view.smooth)
    return partial(paint_each, [partial(layer.paint, view.opacity), layer.paint_names])


def heatmap_analyser(
    plan: Plan, sample: Sample, timing: Timing, colours: Mapping[str, str], view: View
) -> Analyser:
    follower = Follower(plan, sample, timing)
    return Analyser(follower.kind, follower.see, lambda seen: _overlay(follower.solve(seen), colours, view))


def write_heatmap_movies(
    plan: Plan, document: Document, sample: Sample, frames: range, paths: Sequence[Path], progress: Progress
) -> None:
    """Every frame is decomposed, once for all the `paths`. One that ends in .csv gets the classes' shares."""
    timing, shares = read_timing(sample.path, progress), Shares()
    classes, tables = followed_classes(plan, sample), [p for p in paths if p.suffix.lower() == ".csv"]

    def overlays() -> Iterator[list[Overlay]]:
        for frame, heatmap in follow(plan, sample, frames, "Decomposing every frame", progress):
            shares[frame] = heatmap.shares
            yield [_overlay(heatmap, document.colours, document.view)]

    legend = heatmap_legend(classes, document.colours, document.view.shade)
    write_movies(sample, frames, overlays(), legend, [path for path in paths if path not in tables], progress)
    for path in tables:
        write_shares(path, classes, shares, timing)
