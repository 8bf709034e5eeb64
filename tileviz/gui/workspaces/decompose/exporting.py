"""Export the heatmap on show, or those of all the listed pictures."""

from pathlib import Path

from tileviz.engine.analysis.heatmaps.files import write_numbers
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.model import Problem
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.gui.workspaces.base import Extent
from tileviz.render.heatmap_figure import write_overlay
from tileviz.render.heatmap_movie import write_heatmap_movies
from tileviz.render.movies import MOVIES, stretch_title

FORMATS = FIGURES | {"npz": "NumPy weights and histograms", "csv": "CSV weights and histograms"}


def write_result(result: HeatmapResult, document: Document, path: Path, progress: Progress) -> None:
    if path.suffix[1:].lower() in FIGURES:
        write_overlay(result, document.colours, document.view.heatmap_style, path, progress)
    else:
        write_numbers(result.heatmap, path)


def heatmap_exports(
    document: Document, plan: HeatmapPlan, result: HeatmapResult, extent: Extent, timing: Timing | None
) -> list[Export]:
    samples = extent.samples

    def write_video(path: Path, progress: Progress) -> None:
        write_heatmap_movies(plan, document, result.sample, extent.frames, [path], progress)

    def write_all(path: Path, progress: Progress) -> str:
        names, problems, count = FileNames(), list[Problem](), 0
        for each in plan.run(samples, problems, progress):
            write_result(each, document, path.with_stem(names(each.sample, each.frame)), progress)
            count += 1
        skipped = f" {len(problems):,} were skipped, such as {': '.join(problems[0])}." if problems else ""
        return f"Exported {count:,} heatmaps to {path.parent}.{skipped}"

    formats = MOVIES | {"csv": "CSV of the classes' shares over time"}
    videos = (
        [
            Export(
                f"{stretch_title(extent.frames, timing)} with its heatmaps",
                FileNames()(result.sample),
                formats,
                write_video,
            )
        ]
        if timing
        else []
    )
    return [
        *videos,
        Export(
            "This heatmap",
            FileNames()(result.sample, result.frame),
            FORMATS,
            lambda path, progress: write_result(result, document, path, progress),
        ),
        Export(f"Heatmaps of all {len(samples):,} listed pictures", None, FORMATS, write_all),
    ]
