"""Export the heatmap on show, or the results of many pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, count
from pathlib import Path

from tileviz.engine.analysis.heatmaps.export.arrays import files_of, write_numbers
from tileviz.engine.analysis.heatmaps.export.comparisons import write_groups
from tileviz.engine.analysis.heatmaps.export.folder import ChartOrder, ResultFolder, refuse_misnaming
from tileviz.engine.analysis.heatmaps.export.layout import (
    LABELS,
    NUMBERS,
    OBJECTS,
    OBJECTS_NAME,
    OUTLINES,
    TABLE_NAME,
    YOLO,
)
from tileviz.engine.analysis.heatmaps.export.provenance import provenance_beside, write_provenance
from tileviz.engine.analysis.heatmaps.find import each_heatmap
from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Problem, Sample, samples_noun
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.label_images.writing import NAMES_FILE, write_class_names, write_label_image
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.learning.model import Model
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.palette import with_colours
from tileviz.engine.wording import counted, sentences
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.gui.workspaces.base import Extent
from tileviz.gui.workspaces.decompose.measuring import Measuring, Plan
from tileviz.render.group_chart import write_group_chart
from tileviz.render.heatmap_figure import write_overlay
from tileviz.render.heatmap_movie import write_heatmap_movies
from tileviz.render.movies import MOVIES, stretch_title

_NUMBERS = {"npz": "NumPy weights and histograms", "csv": "CSV weights and histograms"}
_LABEL_IMAGE = "tif"
_TABLES_ALONE = "shares"
_OF_LABELS = FIGURES | {_LABEL_IMAGE: "Label image, as TIFF"}
_OF_MANY_LABELS = {
    _TABLES_ALONE: f"The tables, as {TABLE_NAME} and {OBJECTS_NAME}",
    LABELS: "Label images",
    OBJECTS: "Numbered objects, as label images",
    OUTLINES: "Objects, as COCO polygons",
    YOLO: "Objects, as YOLO polygons",
    **FIGURES,
}
#: The width and height of the plot of groups on each kind of page, in pixels.
_PLOT_SIZES = {"column": (320, 320), "slide": (960, 540)}


def _kind(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()


def _model_of(source: SegmentedPicture | Plan) -> Model | None:
    return source.model if isinstance(source, Heatmap | HeatmapPlan) else None


def _draw(document: Document, progress: Progress, result: SegmentedPicture, path: Path) -> None:
    colours = with_colours(document.colours, result.classes)
    write_overlay(result, colours, document.view.heatmap_style, path, progress)


def _write_one(result: SegmentedPicture, document: Document, path: Path, progress: Progress) -> None:
    """Write a result as a figure, or as a label image or numbers with their provenance."""
    if _kind(path) in FIGURES:
        _draw(document, progress, result, path)
        return
    if _kind(path) == _LABEL_IMAGE:
        write_label_image(path, result.segmentation.label_image(), result.segmentation.classes)
        write_class_names(path.parent, result.segmentation.classes)
    else:
        assert isinstance(result, Heatmap)
        plan = HeatmapPlan(result.model, result.settings)
        decomposition = result.decomposition or plan.decompose(result.evidence, progress)
        write_numbers(replace(result, decomposition=decomposition), path)
    pictures = [(result.sample, result.frame)]
    write_provenance(provenance_beside(path), _model_of(result), result.settings, pictures)


def _files_of_one(classes: Sequence[str], path: Path) -> list[Path]:
    if _kind(path) in FIGURES:
        return [path]
    if _kind(path) != _LABEL_IMAGE:
        return [*files_of(path), provenance_beside(path)]
    refuse_misnaming(ExportFolder(path.parent), classes, [path.name])
    return [path, path.with_name(NAMES_FILE), provenance_beside(path)]


@dataclass(frozen=True)
class _Batch:
    """A batch writes the samples' results into the folder of a path, in the format of its suffix."""

    plan: Plan
    document: Document
    samples: Sequence[Sample]

    def _folder(self, path: Path) -> ResultFolder:
        inputs = input_files(self.document.dataset, self.samples)
        charts = ChartOrder(write_group_chart, self.document.colours)
        return ResultFolder(path.parent, self.samples, [_kind(path)], inputs, charts=charts)

    def files(self, path: Path) -> list[Path]:
        folder = self._folder(path)
        folder.check(self.plan.all_classes)
        return [path.parent / name for name in folder.layout.all_files()]

    def write_beside(self, path: Path, progress: Progress) -> str:
        """Write into a new folder within the chosen one."""
        folders = (path.parent / f"results-{number}" for number in count(2))
        return self.write(next(folder for folder in folders if not folder.exists()) / path.name, progress)

    def write(self, path: Path, progress: Progress) -> str:
        kind = _kind(path)
        plan = self.plan
        if isinstance(plan, HeatmapPlan):
            plan = replace(plan, model=plan.model.identified(progress))
        with_weights = kind in NUMBERS or (
            kind in FIGURES and self.document.view.decompose.display != "outlines"
        )
        table = Table(self.samples, plan.classes)
        problems: list[Problem] = []
        folder = self._folder(path)
        draw = partial(_draw, self.document, progress)
        with folder.writing(table, plan.all_classes, draw, progress) as draft:
            for result in each_heatmap(plan, table.waiting(), problems, progress, with_weights):
                draft.add(result)
        pictures = counted(int(table.measured.sum()), "picture")
        message = f"Exported the results of {pictures} to {path.parent}."
        message += f" {TABLE_NAME} has their measures, and {OBJECTS_NAME} those of each object."
        if folder.removed:
            message += f" Removed {counted(len(folder.removed), 'earlier file')} that disagreed with them."
        if problems:
            file, cause = problems[0]
            message += f" {len(problems):,} were skipped, such as {file}: {cause}."
        unlike = plan.model.range_notes(self.samples) if isinstance(plan, HeatmapPlan) else []
        return sentences(message, folder.note, *unlike)


def _batch_export(pictures: str, plan: Plan, document: Document, samples: Sequence[Sample]) -> Export:
    batch = _Batch(plan, document, samples)
    formats = _OF_MANY_LABELS | (_NUMBERS if _model_of(plan) else {})
    return Export(f"Results of {pictures}", None, formats, batch.write, batch.files, batch.write_beside)


def _video_export(
    document: Document, plan: HeatmapPlan, sample: Sample, frames: range, timing: Timing
) -> Export:
    def write(path: Path, progress: Progress) -> None:
        write_heatmap_movies(plan, document, sample, frames, [path], progress)

    title = f"{stretch_title(frames, timing)} with its heatmaps"
    formats = MOVIES | {"csv": "CSV of the classes' shares over time"}
    return Export(title, FileNames()(sample), formats, write)


def result_exports(
    document: Document,
    plan: HeatmapPlan | None,
    result: SegmentedPicture,
    extent: Extent,
    timing: Timing | None,
) -> list[Export]:
    """Return the exports of the picture or the video on show. There is no `plan` for its own labels."""
    exports = []
    if plan and timing:
        exports.append(_video_export(document, plan, result.sample, extent.frames, timing))
    stem = FileNames()(result.sample, result.frame)
    write = partial(_write_one, result, document)
    files = partial(_files_of_one, result.segmentation.classes)
    title, formats = (
        ("This heatmap", _OF_LABELS | _NUMBERS) if plan else ("This picture's result", _OF_LABELS)
    )
    return [*exports, Export(title, stem, formats, write, files)]


def batch_exports(document: Document, measuring: Measuring, extent: Extent) -> list[Export]:
    """Return the exports of the project's pictures, and of the folder that the classes are applied to."""
    exports = []
    if (plan := measuring.project.plan) and extent.samples:
        exports.append(_batch_export(extent.pictures, plan, document, extent.samples))
    if (plan := measuring.applied.plan) and measuring.folder:
        samples = measuring.applied.samples
        pictures = f"{counted(len(samples), samples_noun(samples))} in {measuring.folder.name}"
        exports.append(_batch_export(pictures, plan, document, samples))
    return exports


def groups_export(comparison: GroupComparison, plan: Plan, table: Table) -> Export:
    """Return the export of the plot of groups, or of its numbers."""

    def write(path: Path, progress: Progress) -> None:
        if _kind(path) in FIGURES:
            write_group_chart(comparison, path)
        else:
            write_groups(path, [comparison])
        pictures = list(compress(table.rows.pictures, table.measured))
        write_provenance(provenance_beside(path), _model_of(plan), plan.settings, pictures)

    formats = FIGURES | {"csv": "CSV of the means and differences"}
    return Export(
        "The plot of groups", "groups", formats, write, lambda path: [path, provenance_beside(path)]
    )


def groups_figure(comparison: GroupComparison, page: str, captioned: bool, suffix: str) -> bytes:
    """Return the file of the plot of groups, as a "slide" or as one "column" of a paper."""
    from tileviz.render.charts.files import figure_bytes  # matplotlib is slow to import.

    caption = comparison.caption if captioned else ""
    return figure_bytes(comparison, caption, *_PLOT_SIZES[page], suffix, exact=page == "slide")
