"""Export the heatmap on show, or the results of many pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from tileviz.engine.analysis.heatmaps.export.arrays import files_of, write_numbers
from tileviz.engine.analysis.heatmaps.export.folder import ResultFolder, refuse_misnaming
from tileviz.engine.analysis.heatmaps.export.layout import LABELS, NUMBERS, OUTLINES, TABLE_NAME
from tileviz.engine.analysis.heatmaps.find import each_heatmap
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.label_images.writing import NAMES_FILE, write_class_names, write_label_image
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.gui.workspaces.base import Extent
from tileviz.gui.workspaces.decompose.measuring import Measurer, Measuring
from tileviz.render.heatmap_figure import write_overlay
from tileviz.render.heatmap_movie import write_heatmap_movies
from tileviz.render.movies import MOVIES, stretch_title

_NUMBERS = {"npz": "NumPy weights and histograms", "csv": "CSV weights and histograms"}
_LABEL_IMAGE = "tif"
_TABLE_ALONE = "shares"
_OF_ONE = FIGURES | {_LABEL_IMAGE: "Label image, as TIFF"} | _NUMBERS
_OF_MANY = {
    _TABLE_ALONE: f"The table, as {TABLE_NAME}",
    LABELS: "Label images",
    OUTLINES: "Outlines, as COCO polygons",
    **FIGURES,
    **_NUMBERS,
}


def _kind(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()


def _write_one(heatmap: Heatmap, document: Document, path: Path, progress: Progress) -> None:
    """Write a heatmap as a figure, a label image or numbers, as the path's suffix says."""
    if _kind(path) in FIGURES:
        write_overlay(heatmap, document.colours, document.view.heatmap_style, path, progress)
    elif _kind(path) == _LABEL_IMAGE:
        write_label_image(path, heatmap.segmentation.label_image(), heatmap.model.classes)
        write_class_names(path.parent, heatmap.model.classes)
    elif heatmap.decomposition:
        write_numbers(heatmap, path)
    else:
        decomposition = HeatmapPlan(heatmap.model, heatmap.settings).decompose(heatmap.evidence, progress)
        write_numbers(replace(heatmap, decomposition=decomposition), path)


def _files_of_one(classes: Sequence[str], path: Path) -> list[Path]:
    if _kind(path) != _LABEL_IMAGE:
        return files_of(path)
    refuse_misnaming(ExportFolder(path.parent), classes, [path.name])
    return [path, path.with_name(NAMES_FILE)]


@dataclass(frozen=True)
class _Batch:
    """A batch writes the samples' results into the folder of a path, in the format of its suffix.

    `known` has what has been measured already.
    """

    plan: HeatmapPlan
    document: Document
    samples: Sequence[Sample]
    known: Table | None

    def _folder(self, path: Path) -> ResultFolder:
        inputs = input_files(self.document.dataset, self.samples)
        return ResultFolder(path.parent, self.samples, [_kind(path)], inputs)

    def files(self, path: Path) -> list[Path]:
        folder = self._folder(path)
        folder.check(self.plan.model.classes)
        return [path.parent / name for name in folder.layout.all_files()]

    def write_beside(self, path: Path, progress: Progress) -> str:
        """Write into a new folder within the chosen one."""
        folders = (path.parent / f"results-{number}" for number in count(2))
        return self.write(next(folder for folder in folders if not folder.exists()) / path.name, progress)

    def write(self, path: Path, progress: Progress) -> str:
        kind = _kind(path)
        plan = self.plan
        with_weights = kind in NUMBERS or (
            kind in FIGURES and self.document.view.decompose.display != "outlines"
        )
        table = Table(self.samples, plan.classes)
        if self.known and kind == _TABLE_ALONE:
            table.adopt(self.known)

        def draw(heatmap: Heatmap, file: Path) -> None:
            _write_one(heatmap, self.document, file, progress)

        problems: list[Problem] = []
        run = HeatmapPlan.run if table.measured.any() else each_heatmap
        folder = self._folder(path)
        with folder.writing(table, plan.model.classes, draw, progress) as draft:
            for heatmap in run(plan, table.waiting(), problems, progress, with_weights):
                draft.add(heatmap)
        pictures = counted(int(table.measured.sum()), "picture")
        message = f"Exported the results of {pictures} to {path.parent}. {TABLE_NAME} has their measures."
        if folder.removed:
            message += f" Removed {counted(len(folder.removed), 'earlier file')} that disagreed with them."
        if problems:
            file, cause = problems[0]
            message += f" {len(problems):,} were skipped, such as {file}: {cause}."
        return message


def _batch_export(
    pictures: str, plan: HeatmapPlan, document: Document, samples: Sequence[Sample], measurer: Measurer
) -> Export:
    batch = _Batch(plan, document, samples, measurer.table if measurer.is_current else None)
    return Export(f"Results of {pictures}", None, _OF_MANY, batch.write, batch.files, batch.write_beside)


def _video_export(
    document: Document, plan: HeatmapPlan, sample: Sample, frames: range, timing: Timing
) -> Export:
    def write(path: Path, progress: Progress) -> None:
        write_heatmap_movies(plan, document, sample, frames, [path], progress)

    title = f"{stretch_title(frames, timing)} with its heatmaps"
    formats = MOVIES | {"csv": "CSV of the classes' shares over time"}
    return Export(title, FileNames()(sample), formats, write)


def heatmap_exports(
    document: Document, plan: HeatmapPlan, heatmap: Heatmap, extent: Extent, timing: Timing | None
) -> list[Export]:
    """Return the exports of the picture or the video on show."""
    exports = []
    if timing:
        exports.append(_video_export(document, plan, heatmap.sample, extent.frames, timing))
    stem = FileNames()(heatmap.sample, heatmap.frame)
    write = partial(_write_one, heatmap, document)
    return [
        *exports,
        Export("This heatmap", stem, _OF_ONE, write, partial(_files_of_one, heatmap.model.classes)),
    ]


def batch_exports(document: Document, measuring: Measuring, extent: Extent) -> list[Export]:
    """Return the exports of the project's pictures, and of the folder that the classes are applied to."""
    plan = measuring.plan
    exports = []
    if plan and extent.samples:
        exports.append(_batch_export(extent.pictures, plan, document, extent.samples, measuring.project))
    if plan and measuring.folder and measuring.targets:
        samples = measuring.targets.samples
        pictures = f"{counted(len(samples), 'picture')} in {measuring.folder.name}"
        exports.append(_batch_export(pictures, plan, document, samples, measuring.applied))
    return exports
