"""An export of results while it is being written: each picture's own files, and its rows in the tables."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tileviz.engine.analysis.heatmaps.export.arrays import write_numbers
from tileviz.engine.analysis.heatmaps.export.layout import FIGURES, LABELS, OBJECTS, YOLO, Layout
from tileviz.engine.analysis.heatmaps.export.object_file import ObjectRows
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.object_table import object_rows
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.export_index import Source, source_of
from tileviz.engine.io.label_images.writing import write_label_image, write_object_image
from tileviz.engine.io.storage import write_text
from tileviz.engine.io.writers.coco import CocoWriter
from tileviz.engine.io.writers.files import lines
from tileviz.engine.io.writers.objects import Object, outlined_objects
from tileviz.engine.learning.model import Model
from tileviz.engine.measuring.pieces import joined
from tileviz.engine.settings import HeatmapSettings

#: This writes a result's figure to a path.
Draw = Callable[[SegmentedPicture, Path], object]


class Draft:
    """An export that is being written. It takes one result after another.

    `path` is where its files are written, and `sources` lists those so far. `method` is the model and the
    settings that gave the results.
    """

    def __init__(
        self,
        path: Path,
        layout: Layout,
        table: Table,
        classes: Sequence[str],
        draw: Draw,
        outlines: CocoWriter | None,
        objects: ObjectRows,
    ) -> None:
        self.path = path
        self.layout = layout
        self.table = table
        self.objects = objects
        self.sources: dict[str, Source] = {}
        self.method: tuple[Model | None, HeatmapSettings] | None = None
        self._classes = classes
        self._draw = draw
        self._outlines = outlines

    def note(self, names: Iterable[str], sample: Sample | None = None, frame: int | None = None) -> None:
        """Note that these files show a picture, a whole video, one `frame` of a video, or with None all."""
        self.sources |= dict.fromkeys(names, source_of(sample, frame))

    def add(self, result: SegmentedPicture) -> None:
        """Measure one picture, and write its files."""
        sample, frame = result.sample, result.frame
        self.method = (result.model if isinstance(result, Heatmap) else None, result.settings)
        for name in self.layout.heatmap_files(sample, frame):
            if name.endswith(FIGURES):
                self._draw(result, self.path / name)
            else:
                assert isinstance(result, Heatmap), "own labels have no weights"
                write_numbers(result, self.path / name)
        if labels_file := self.layout.file(LABELS, sample, frame):
            write_label_image(self.path / labels_file, result.segmentation.label_image(), self._classes)
        self._add_objects(result)
        self.note(self.layout.files_of_picture(sample, frame), sample, frame)
        self.table.put(sample, frame, result.measures)

    def _add_objects(self, result: SegmentedPicture) -> None:
        sample, frame, objects = result.sample, result.frame, result.measures.objects
        self.objects.add(object_rows(result))
        if objects_file := self.layout.file(OBJECTS, sample, frame):
            write_object_image(self.path / objects_file, objects.numbers)
        yolo_file = self.layout.file(YOLO, sample, frame)
        outlined = outlined_objects(objects, self._classes) if yolo_file or self._outlines else []
        if yolo_file:
            write_text(self.path / yolo_file, lines([self._yolo_row(each, sample) for each in outlined]))
        if self._outlines and sample.frame_in_file(frame) is None:  # COCO names only whole files.
            self._outlines.add(sample, outlined)

    def _yolo_row(self, item: Object, sample: Sample) -> str:
        corners = joined(item.polygons) / (sample.width, sample.height)
        return " ".join([str(self._classes.index(item.label)), *(f"{share:.8f}" for share in corners.flat)])
