"""A folder of results, as the window and the command line write it. docs/formats.md describes its files."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tileviz.engine.analysis.heatmaps.export import merging
from tileviz.engine.analysis.heatmaps.export.arrays import write_numbers
from tileviz.engine.analysis.heatmaps.export.layout import FIGURES, LABELS, OUTLINES, TABLE_NAME, Layout
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.export_index import (
    INDEX_NAME,
    LABELS_ENDING,
    OUTLINES_NAME,
    Source,
    read_index,
    source_of,
    write_index,
)
from tileviz.engine.io.label_images.writing import (
    NAMES_FILE,
    class_names_text,
    write_class_names,
    write_label_image,
)
from tileviz.engine.io.storage import write_text
from tileviz.engine.io.writers.coco import CocoWriter, writing_coco
from tileviz.engine.io.writers.objects import pieces_as_objects
from tileviz.engine.measuring.measures import Measures
from tileviz.engine.progress import QUIET, Progress

#: This writes a result's figure to a path.
Draw = Callable[[Heatmap, Path], object]


def renames_values(folder: Path, classes: Sequence[str]) -> bool:
    """Say whether a folder's list of the values of its label images is missing, or has other classes."""
    path = folder / NAMES_FILE
    return not os.path.isfile(path) or path.read_bytes() != class_names_text(classes).encode()


def refuse_misnaming(folder: ExportFolder, classes: Sequence[str], written: Collection[str]) -> None:
    """Raise `UserError` if these classes would misname label images that are not `written` again."""
    others = folder.recorded_files() - set(written)
    staying = [name for name in others if name.endswith((LABELS_ENDING, ".tif"))]
    if staying and os.path.isfile(folder.path / NAMES_FILE) and renames_values(folder.path, classes):
        raise UserError(
            f"{folder.path / NAMES_FILE} names the values of other label images, such as {min(staying)}, "
            "which have other classes. Choose another folder."
        )


class Draft:
    """An export that is being written. It takes one result after another.

    `path` is where its files are written, and `sources` lists those so far.
    """

    def __init__(
        self,
        path: Path,
        layout: Layout,
        table: Table,
        classes: Sequence[str],
        draw: Draw,
        outlines: CocoWriter | None,
    ) -> None:
        self.path = path
        self.layout = layout
        self.sources: dict[str, Source] = {}
        self._table = table
        self._classes = classes
        self._draw = draw
        self._outlines = outlines

    def note(self, names: Iterable[str], sample: Sample | None = None, frame: int | None = None) -> None:
        """Note that these files show a picture, a whole video, one `frame` of a video, or with None all."""
        self.sources |= dict.fromkeys(names, source_of(sample, frame))

    def add(self, heatmap: Heatmap) -> Measures:
        """Measure one picture, and write its files."""
        measures = heatmap.measures
        sample = heatmap.sample
        frame = heatmap.frame
        for name in self.layout.heatmap_files(sample, frame):
            if name.endswith(FIGURES):
                self._draw(heatmap, self.path / name)
            else:
                write_numbers(heatmap, self.path / name)
        if labels_file := self.layout.labels_file(sample, frame):
            write_label_image(self.path / labels_file, heatmap.segmentation.label_image(), self._classes)
        self.note(self.layout.files_of_picture(sample, frame), sample, frame)
        if self._outlines and sample.frame_in_file(frame) is None:  # COCO names only whole files.
            found = [(value, name) for value, name in enumerate(self._classes, 1) if measures.areas[name]]
            pieces = [piece for each in found for piece in pieces_as_objects(measures.blocks, *each)]
            self._outlines.add(sample, pieces)
        self._table.put(sample, frame, measures)
        return measures


class ResultFolder:
    """A folder that takes one export of these samples' results, and keeps those of other pictures.

    Afterwards, `replaced` lists the earlier files that were written again, and `removed` the label images
    and outlines that no longer agreed with the table.
    """

    def __init__(
        self, path: Path, samples: Sequence[Sample], formats: Collection[str], inputs: Iterable[Path]
    ) -> None:
        self.path = path
        self.replaced: list[str] = []
        self.removed: list[str] = []
        self._folder = ExportFolder(path, inputs)
        listed = read_index(path / INDEX_NAME) if self._folder.check([INDEX_NAME]) else {}
        self._earlier = {
            name: source._replace(picture=self._folder.whereabouts(source.picture))
            for name, source in listed.items()
            if os.path.exists(path / name)
        }
        self.layout = Layout(samples, formats, self._earlier)

    def check(self, classes: Sequence[str], progress: Progress = QUIET) -> None:
        """Raise `UserError` if results with these learned classes cannot go here."""
        files = self.layout.all_files()
        self._folder.check(files, progress)
        if LABELS in self.layout.formats:
            refuse_misnaming(self._folder, classes, files)

    @contextmanager
    def writing(
        self, table: Table, classes: Sequence[str], draw: Draw, progress: Progress = QUIET
    ) -> Iterator[Draft]:
        """Give a draft that fills the table. The folder changes only if the block ends without an error."""
        self.check(classes, progress)
        formats = self.layout.formats
        is_renaming = LABELS in formats and renames_values(self.path, classes)
        with self._folder.writing(last=[INDEX_NAME, OUTLINES_NAME, TABLE_NAME]) as path:
            with ExitStack() as stack:
                outlines = None
                if OUTLINES in formats:
                    writer = writing_coco(path / OUTLINES_NAME, classes, "Predicted by tileviz")
                    outlines = stack.enter_context(writer)
                draft = Draft(path, self.layout, table, classes, draw, outlines)
                yield draft
            if is_renaming:
                write_class_names(path, classes)
            self._join_earlier(draft, table, is_renaming)
            draft.note(name for name in (NAMES_FILE, OUTLINES_NAME, TABLE_NAME) if (path / name).exists())
            removed = set(self.removed)
            kept = {name: source for name, source in self._earlier.items() if name not in removed}
            write_index(path / INDEX_NAME, kept | draft.sources)
        replaced = set(self._folder.replaced)
        self.replaced = [name for name in draft.sources if name in replaced]

    def _join_earlier(self, draft: Draft, table: Table, is_renaming: bool) -> None:
        """Write the table, keeping the rows of other pictures, and take away what its new rows contradict."""
        old: merging.Records = {}
        if self._folder.check([TABLE_NAME]):
            old = merging.read_records(self.path / TABLE_NAME, self._folder.whereabouts)
        new = merging.records_of(table)
        has_others = bool(old.keys() - new.keys())
        if has_others:
            merging.write_records(draft.path / TABLE_NAME, old | new)
        else:
            table.write(draft.path / TABLE_NAME)

        changed = {each for each in new if merging.measures(new[each]) != merging.measures(old.get(each, {}))}
        for name, source in self._earlier.items():
            stays = name.endswith(LABELS_ENDING) and name not in draft.sources
            if stays and (is_renaming or source in changed) and self._folder.is_ours(name):
                self._folder.remove(name)
                self.removed.append(name)
        self._join_outlines(draft.path / OUTLINES_NAME, old, new, changed)

    def _join_outlines(
        self, path: Path, old: merging.Records, new: merging.Records, changed: set[Source]
    ) -> None:
        """Keep the earlier outlines that still hold. Those of several exports name pictures by full paths."""
        is_written = OUTLINES in self.layout.formats
        has_same_pictures = old.keys() == new.keys()
        if (is_written and old.keys() <= new.keys()) or (has_same_pictures and not changed):
            return
        files = []
        if self._folder.is_ours(OUTLINES_NAME):
            outdated = {source.picture for source in (new if is_written else changed)}
            before = merging.read_outlines(self.path / OUTLINES_NAME, old, self._folder.whereabouts)
            files.append(merging.without_pictures(before, outdated))
        if is_written:
            files.append(merging.read_outlines(path, new))
        if any(coco["images"] for coco in files):
            write_text(path, json.dumps(merging.joined_outlines(files), separators=(",", ":")))
        elif files and not is_written:
            self._folder.remove(OUTLINES_NAME)
            self.removed.append(OUTLINES_NAME)
