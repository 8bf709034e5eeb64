"""A folder of results, as the window and the command line write it. docs/formats.md describes its files."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from tileviz.engine.analysis.heatmaps.export import merging, provenance
from tileviz.engine.analysis.heatmaps.export.comparisons import Intensities, compare_records, write_groups
from tileviz.engine.analysis.heatmaps.export.draft import Draft, Draw
from tileviz.engine.analysis.heatmaps.export.layout import (
    CHARTS_FOLDER,
    ENDINGS,
    FIGURES,
    GROUPS_NAME,
    LABELS,
    OBJECTS_ENDING,
    OBJECTS_NAME,
    OUTLINES,
    TABLE_NAME,
    YOLO,
    YOLO_NAMES_FILE,
    Layout,
    chart_stems,
)
from tileviz.engine.analysis.heatmaps.export.object_file import ObjectRows
from tileviz.engine.analysis.heatmaps.export.provenance import PROVENANCE_NAME
from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.object_table import object_columns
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
    write_index,
)
from tileviz.engine.io.label_images.writing import NAMES_FILE, class_names_text, write_class_names
from tileviz.engine.io.storage import write_text
from tileviz.engine.io.writers.coco import writing_coco
from tileviz.engine.io.writers.files import lines
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted

#: The files that are about all the pictures, in the order in which they come into place after the rest.
_SUMMARIES = (OUTLINES_NAME, PROVENANCE_NAME, GROUPS_NAME, OBJECTS_NAME, TABLE_NAME)


class ChartOrder(NamedTuple):
    """How to `write` a chart of groups, in which `colours`, and of which `quantities`.

    By default those are each class's count and share, and its length if it is thin.
    """

    write: Callable[[GroupComparison, Path], object]
    colours: Mapping[str, str]
    quantities: Collection[str] = ()


def renames_values(folder: Path, classes: Sequence[str]) -> bool:
    """Say whether a folder's list of the values of its label images is missing, or has other classes."""
    path = folder / NAMES_FILE
    return not os.path.isfile(path) or path.read_bytes() != class_names_text(classes).encode()


def refuse_misnaming(folder: ExportFolder, classes: Sequence[str], written: Collection[str]) -> None:
    """Raise `UserError` if these classes would misname label images that are not `written` again."""
    others = folder.recorded_files() - set(written)
    staying = [name for name in others if name.endswith((LABELS_ENDING, ".tif"))]
    staying = [name for name in staying if not name.endswith(OBJECTS_ENDING)]
    if staying and os.path.isfile(folder.path / NAMES_FILE) and renames_values(folder.path, classes):
        raise UserError(
            f"{folder.path / NAMES_FILE} names the values of other label images, such as {min(staying)}, "
            "which have other classes. Choose another folder."
        )


class ResultFolder:
    """A folder that takes one export of these samples' results, and keeps those of other pictures.

    Afterwards, `replaced` lists the earlier files that were written again, and `removed` those that no longer
    agreed with the table. `comparisons` are those of all the table's groups, against the `control`.
    """

    def __init__(
        self,
        path: Path,
        samples: Sequence[Sample],
        formats: Collection[str],
        inputs: Iterable[Path],
        charts: ChartOrder | None = None,
        control: str | None = None,
    ) -> None:
        self.path = path
        self.replaced: list[str] = []
        self.removed: list[str] = []
        self.comparisons: list[GroupComparison] = []
        self._charts = charts
        self._control = control
        self._with_frames = len({each.path for each in samples if each.frame_in_file(0) is not None})
        self._folder = ExportFolder(path, inputs)
        listed = read_index(path / INDEX_NAME) if self._folder.check([INDEX_NAME]) else {}
        self._earlier = {
            name: source._replace(picture=self._folder.whereabouts(source.picture))
            for name, source in listed.items()
            if os.path.exists(path / name)
        }
        self.layout = Layout(samples, formats, self._earlier)

    @property
    def note(self) -> str | None:
        """A sentence on what the chosen formats cannot hold, if anything."""
        if OUTLINES not in self.layout.formats or not self._with_frames:
            return None
        return (
            f"{OUTLINES_NAME} leaves out {counted(self._with_frames, 'stack or video', 'stacks or videos')}, "
            "since COCO names only whole files. Label images and YOLO files hold every slice and frame."
        )

    def check(self, classes: Sequence[str], progress: Progress = QUIET) -> None:
        """Raise `UserError` if results with these learned classes cannot go here."""
        files = self.layout.all_files()
        self._folder.check(files, progress)
        if LABELS in self.layout.formats:
            refuse_misnaming(self._folder, classes, files)
        if YOLO in self.layout.formats:
            self._refuse_renumbering(classes, files)

    def _refuse_renumbering(self, classes: Sequence[str], written: Collection[str]) -> None:
        """Raise `UserError` if these classes would misname YOLO files that are not `written` again."""
        of_yolo = {
            name for name, source in self._earlier.items() if source.picture and name.endswith(ENDINGS[YOLO])
        }
        staying = of_yolo - set(written)
        names = self.path / YOLO_NAMES_FILE
        if staying and names.is_file() and names.read_bytes() != lines(list(classes)).encode():
            raise UserError(
                f"{names} names the classes of other YOLO files, such as {min(staying)}, "
                "which have other classes. Choose another folder."
            )

    @contextmanager
    def writing(
        self, table: Table, classes: Sequence[str], draw: Draw, progress: Progress = QUIET
    ) -> Iterator[Draft]:
        """Give a draft that fills the table. The folder changes only if the block ends without an error."""
        self.check(classes, progress)
        formats = self.layout.formats
        is_renaming = LABELS in formats and renames_values(self.path, classes)
        with self._folder.writing(last=[INDEX_NAME, *_SUMMARIES]) as path, ExitStack() as scratch:
            objects = ObjectRows(scratch.enter_context(TemporaryFile("w+", dir=path)))
            with ExitStack() as stack:
                outlines = None
                if OUTLINES in formats:
                    writer = writing_coco(path / OUTLINES_NAME, classes, "Predicted by tileviz")
                    outlines = stack.enter_context(writer)
                draft = Draft(path, self.layout, table, classes, draw, outlines, objects)
                yield draft
            renamed = set()
            if is_renaming:
                write_class_names(path, classes)
                renamed.add(LABELS_ENDING)
            if YOLO in formats:
                write_text(path / YOLO_NAMES_FILE, lines(list(classes)))
            self._join_earlier(draft, renamed, progress)
            shared = (NAMES_FILE, YOLO_NAMES_FILE, *_SUMMARIES)
            draft.note(name for name in shared if (path / name).exists())
            removed = set(self.removed)
            kept = {name: source for name, source in self._earlier.items() if name not in removed}
            write_index(path / INDEX_NAME, kept | draft.sources)
        replaced = set(self._folder.replaced)
        self.replaced = [name for name in draft.sources if name in replaced]

    def _remove(self, name: str) -> None:
        if self._folder.is_ours(name):
            self._folder.remove(name)
            self.removed.append(name)

    def _join_earlier(self, draft: Draft, renamed: set[str], progress: Progress) -> None:
        """Write the tables, keeping the rows of other pictures, and take away what the new rows contradict.

        The files that have the `renamed` endings number their classes in a way that no longer holds.
        """
        old: merging.Records = {}
        if self._folder.check([TABLE_NAME]):
            old = merging.read_records(self.path / TABLE_NAME, self._folder.whereabouts)
        new = merging.records_of(draft.table)
        has_others = bool(old.keys() - new.keys())
        if has_others:
            new = merging.in_earlier_groups(new, old)
            merging.write_records(draft.path / TABLE_NAME, old | new)
        else:
            draft.table.write(draft.path / TABLE_NAME)

        changed = {each for each in new if merging.measures(new[each]) != merging.measures(old.get(each, {}))}
        for name, source in self._earlier.items():
            stays = source.picture and name.endswith(tuple(ENDINGS.values())) and name not in draft.sources
            if stays and (name.endswith(tuple(renamed)) or source in changed):
                self._remove(name)
        self._join_outlines(draft.path / OUTLINES_NAME, old, new, changed)
        self._join_provenance(draft, new)
        intensities = self._join_objects(draft, old.keys() - new.keys())
        self.comparisons = compare_records(old | new, intensities, self._control)
        self._write_groups(draft, progress)

    def _join_provenance(self, draft: Draft, new: merging.Records) -> None:
        runs = []
        if self._folder.check([PROVENANCE_NAME]):
            runs = provenance.earlier_runs(self.path / PROVENANCE_NAME, new, self._folder.whereabouts)
        if draft.method:
            pictures = compress(draft.table.rows.pictures, draft.table.measured)
            runs.append(provenance.run_of(*draft.method, pictures))
        provenance.write_runs(draft.path / PROVENANCE_NAME, runs)

    def _join_objects(self, draft: Draft, others: set[Source]) -> Intensities:
        """Write the table of objects, with the earlier rows of the `others`, and return their intensities."""
        if others and self._folder.check([OBJECTS_NAME]):
            draft.objects.add_earlier(self.path / OBJECTS_NAME, others, self._folder.whereabouts)
        pixel_size = draft.method[1].pixel_size if draft.method else None
        draft.objects.write(draft.path / OBJECTS_NAME, object_columns(draft.table.rows.samples, pixel_size))
        intensities = Intensities()
        intensities.add(draft.objects)
        return intensities

    def _write_groups(self, draft: Draft, progress: Progress) -> None:
        """Write the table and the charts of the groups, and take away any earlier ones."""
        if self.comparisons:
            write_groups(draft.path / GROUPS_NAME, self.comparisons)
            draft.note([GROUPS_NAME])
        if self._charts:
            self._write_charts(draft, self._charts, progress)
        for name, source in self._earlier.items():
            is_of_groups = name == GROUPS_NAME or (name.startswith(CHARTS_FOLDER) and not source.picture)
            if is_of_groups and name not in draft.sources:
                self._remove(name)

    def _write_charts(self, draft: Draft, order: ChartOrder, progress: Progress) -> None:
        def is_wanted(comparison: GroupComparison) -> bool:
            of_thin = ["length"] if comparison.class_name in draft.table.thin_classes else []
            return comparison.quantity in (order.quantities or ["count", "share", *of_thin])

        suffixes = [suffix for suffix in FIGURES if suffix in self.layout.formats]
        if order.quantities and not suffixes:
            suffixes = ["png"]
        wanted = list(filter(is_wanted, self.comparisons))
        charts = list(zip(wanted, chart_stems(wanted), strict=True))
        for comparison, stem in progress.track("Drawing the groups", charts):
            coloured = replace(comparison, colour=order.colours.get(comparison.class_name, comparison.colour))
            for name in (f"{stem}.{suffix}" for suffix in suffixes):
                order.write(coloured, draft.path / name)
                draft.note([name])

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
