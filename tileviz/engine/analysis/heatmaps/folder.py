"""A folder of results, as the window and the command line write it. docs/formats.md describes its files."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType

from tileviz.engine.analysis.heatmaps.files import files_of, write_numbers
from tileviz.engine.analysis.heatmaps.measuring import Measured, Table
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io.export_index import LABELS_ENDING, OUTLINES_NAME, ExportIndex, Source
from tileviz.engine.io.label_images.writing import (
    NAMES_FILE,
    class_names_text,
    write_class_names,
    write_label_image,
)
from tileviz.engine.io.media import sampled_frames
from tileviz.engine.io.names import FileNames, mirrored_stems
from tileviz.engine.io.writers.coco import CocoWriter, writing_coco
from tileviz.engine.io.writers.objects import pieces_as_objects

FIGURES = ("png", "svg", "pdf")
NUMBERS = ("npz", "csv")
LABELS = "labels"
OUTLINES = "coco"
TABLE_NAME = "shares.csv"


class Layout:
    """The names of the files that these samples' results have in these formats, within their folder."""

    def __init__(self, samples: Sequence[Sample], formats: Collection[str]) -> None:
        self.formats = formats
        self.names = FileNames()
        self._stems = mirrored_stems(samples)
        self._suffixes = [suffix for suffix in (*FIGURES, *NUMBERS) if suffix in formats]
        self._samples = list({sample.path: sample for sample in samples}.values())
        self._heatmap_stems = {
            (sample.path, frame): self.names(sample, frame)
            for sample in (self._samples if self._suffixes else [])
            for frame in sampled_frames(sample)
        }

    def heatmap_files(self, sample: Sample, frame: int) -> list[str]:
        """Return the first file of each figure and of each kind of numbers."""
        return [f"{self._heatmap_stems[sample.path, frame]}.{suffix}" for suffix in self._suffixes]

    def labels_file(self, sample: Sample, frame: int) -> str | None:
        if LABELS not in self.formats:
            return None
        stem = self._stems[sample.path]
        return f"{stem}-frame{frame}{LABELS_ENDING}" if sample.frames else f"{stem}{LABELS_ENDING}"

    def files_of_picture(self, sample: Sample, frame: int) -> list[str]:
        files = [file.name for first in self.heatmap_files(sample, frame) for file in files_of(Path(first))]
        labels_file = self.labels_file(sample, frame)
        return [*files, labels_file] if labels_file else files

    def all_files(self) -> list[str]:
        files = [TABLE_NAME]
        if LABELS in self.formats:
            files.append(NAMES_FILE)
        if OUTLINES in self.formats:
            files.append(OUTLINES_NAME)
        for sample in self._samples:
            for frame in sampled_frames(sample):
                files += self.files_of_picture(sample, frame)
        return files


class ResultFolder:
    """The folder takes one result after another, and gets its table if its block ends without an error.

    `classes` are all the learned ones. `draw` writes a figure. A file that is there is replaced, and listed
    in `replaced` with the picture that it showed, if that is known.
    """

    def __init__(
        self,
        path: Path,
        layout: Layout,
        table: Table,
        classes: Sequence[str],
        draw: Callable[[HeatmapResult, Path], object],
    ) -> None:
        self.path = path
        self.layout = layout
        self.replaced: dict[str, Source | None] = {}
        self._table = table
        self._classes = classes
        self._draw = draw
        self._index = ExportIndex(path)
        self._outlines: CocoWriter | None = None
        self._open = ExitStack()

    def __enter__(self) -> "ResultFolder":
        with ExitStack() as stack:
            stack.enter_context(self._index)
            if LABELS in self.layout.formats:
                self._write_class_names()
            if OUTLINES in self.layout.formats:
                stack.enter_context(self.writing([OUTLINES_NAME]))
                outlines = writing_coco(self.path / OUTLINES_NAME, self._classes, "Predicted by tileviz")
                self._outlines = stack.enter_context(outlines)
            self._open = stack.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error:
            self._open.__exit__(kind, error, trace)
            return
        with self._open, self.writing([TABLE_NAME]):
            self._table.write(self.path / TABLE_NAME)

    def _write_class_names(self) -> None:
        """Name the values. Earlier label images with other classes can then no longer be read by them."""
        path = self.path / NAMES_FILE
        if not path.is_file() or path.read_bytes() != class_names_text(self._classes).encode():
            self._index.disown_label_images()
            with self.writing([NAMES_FILE]):
                write_class_names(self.path, self._classes)

    @contextmanager
    def writing(
        self, names: Sequence[str], sample: Sample | None = None, frame: int | None = None
    ) -> Iterator[None]:
        """Account for files that the block writes."""
        earlier = {name: self._index.source_of(name) for name in names if (self.path / name).exists()}
        yield
        self.replaced |= earlier
        self._index.add(names, sample, frame)

    def add(self, result: HeatmapResult) -> Measured:
        """Measure one picture, and write its files."""
        measured = Measured(result)
        sample = result.sample
        frame = result.frame
        with self.writing(self.layout.files_of_picture(sample, frame), sample, frame):
            for name in self.layout.heatmap_files(sample, frame):
                if name.endswith(FIGURES):
                    self._draw(result, self.path / name)
                else:
                    write_numbers(result.heatmap, self.path / name)
            if labels_file := self.layout.labels_file(sample, frame):
                write_label_image(self.path / labels_file, measured.label_image, self._classes)
        if self._outlines and sample.frames is None:
            found = [(value, name) for value, name in enumerate(self._classes, 1) if measured.areas[name]]
            pieces = [piece for each in found for piece in pieces_as_objects(measured.blocks, *each)]
            self._outlines.add(sample, pieces)
        self._table.put(measured)
        return measured
