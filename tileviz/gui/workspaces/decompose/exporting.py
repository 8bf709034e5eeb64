"""Export the heatmap on show, or those of all the listed pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tileviz.engine.analysis.heatmaps.files import files_of, heatmap_paths, write_numbers
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.export_index import INDEX_NAME, ExportIndex
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.gui.workspaces.base import Extent
from tileviz.render.heatmap_figure import write_overlay
from tileviz.render.heatmap_movie import write_heatmap_movies
from tileviz.render.movies import MOVIES, stretch_title

FORMATS = FIGURES | {"npz": "NumPy weights and histograms", "csv": "CSV weights and histograms"}


def write_result(result: HeatmapResult, document: Document, path: Path, progress: Progress) -> None:
    """Write a heatmap as a figure or as numbers, as the path's suffix says."""
    if path.suffix.removeprefix(".").lower() in FIGURES:
        write_overlay(result, document.colours, document.view.heatmap_style, path, progress)
    else:
        write_numbers(result.heatmap, path)


def _all_files(samples: Sequence[Sample], path: Path) -> list[Path]:
    """Return the files of all the samples' heatmaps, in the folder and format of `path`."""
    paths = heatmap_paths(samples, path.parent, path.suffix)
    return [file for first in paths.values() for file in files_of(first)]


def _write_all(
    plan: HeatmapPlan,
    document: Document,
    samples: Sequence[Sample],
    path: Path,
    progress: Progress,
    *,
    keep_existing: bool = False,
) -> str:
    """Write each sample's heatmap into the folder of `path` and in its format, and say how that went."""
    folder = path.parent
    taken = [file.stem for file in folder.iterdir()] if keep_existing else []
    paths = heatmap_paths(samples, folder, path.suffix, taken)
    problems: list[Problem] = []
    count = 0
    with ExportIndex(folder) as index:
        for result in plan.run(samples, problems, progress):
            own_path = paths[result.sample.id, result.frame]
            write_result(result, document, own_path, progress)
            index.add(files_of(own_path), result.sample, result.frame)
            count += 1
    message = f"Exported {counted(count, 'heatmap')} to {folder}. {INDEX_NAME} names the picture of each."
    if problems:
        file, cause = problems[0]
        message += f" {len(problems):,} were skipped, such as {file}: {cause}."
    return message


def _video_export(
    document: Document, plan: HeatmapPlan, sample: Sample, frames: range, timing: Timing
) -> Export:
    def write(path: Path, progress: Progress) -> None:
        write_heatmap_movies(plan, document, sample, frames, [path], progress)

    title = f"{stretch_title(frames, timing)} with its heatmaps"
    formats = MOVIES | {"csv": "CSV of the classes' shares over time"}
    return Export(title, FileNames()(sample), formats, write)


def heatmap_exports(
    document: Document, plan: HeatmapPlan, result: HeatmapResult, extent: Extent, timing: Timing | None
) -> list[Export]:
    exports = []
    if timing:
        exports.append(_video_export(document, plan, result.sample, extent.frames, timing))
    stem = FileNames()(result.sample, result.frame)
    exports.append(Export("This heatmap", stem, FORMATS, partial(write_result, result, document), files_of))
    title = f"Heatmaps of all {len(extent.samples):,} listed pictures"
    write_all = partial(_write_all, plan, document, extent.samples)
    all_files = partial(_all_files, extent.samples)
    exports.append(Export(title, None, FORMATS, write_all, all_files, partial(write_all, keep_existing=True)))
    return exports
