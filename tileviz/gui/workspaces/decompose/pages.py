"""The three pages of measures: a row for each picture, for each object on show, or for each group."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from tileviz.engine.analysis.heatmaps.class_comparison import compare_classes
from tileviz.engine.analysis.heatmaps.groups import GroupComparison, compare_groups, default_groups
from tileviz.engine.analysis.heatmaps.object_table import object_rows
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.table import QUANTITIES, Quantity, Rows, Table
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted, sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.note import Note
from tileviz.gui.widgets.panels import column
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose import sheets
from tileviz.gui.workspaces.decompose.cards import ALL_CLASSES
from tileviz.gui.workspaces.decompose.measuring import Measuring
from tileviz.gui.workspaces.decompose.table_view import EMPTY, Sheet
from tileviz.gui.workspaces.evaluate.view import ChartView
from tileviz.render.objects import selection_overlay

_CAPTION_LINES = 3
_COUNTS_NAMED = 4


class Contents(NamedTuple):
    """What a page puts in the table, the row that is marked, and the line above it."""

    sheet: Sheet = EMPTY
    marked: int | None = None
    status: str = ""


def chosen_quantity(document: Document) -> Quantity:
    return next((each for each in QUANTITIES if each == document.view.decompose.quantity), "share")


class PicturesPage:
    """A row for each picture of the project, or of the applied folder. Picking one shows it."""

    def __init__(self, measuring: Measuring) -> None:
        self._measuring = measuring
        self._sheet = Memo(sheets.of_pictures)

    def contents(self, document: Document) -> Contents:
        measuring = self._measuring
        table = measuring.shown.table
        if table is None:
            return Contents(status=measuring.status(document))
        sheet = self._sheet(table, chosen_quantity(document), measuring.shown.is_current, measuring.noun)
        return Contents(sheet, measuring.row_on_show(document), measuring.status(document))

    def pick(self, row: int) -> None:
        self._measuring.show_row(row)


def _count(result: SegmentedPicture, progress: Progress) -> str:
    largest_first = sorted(result.counts.items(), key=lambda item: -item[1])
    counts = [f"{name} {count:,}" for name, count in largest_first if count]
    others = f" and {len(counts) - _COUNTS_NAMED} more classes" if len(counts) > _COUNTS_NAMED else ""
    return f"Objects: {', '.join(counts[:_COUNTS_NAMED])}{others}." if counts else ""


class _Listing(NamedTuple):
    result: SegmentedPicture
    rows: list[dict[str, Any]]


def _list(result: SegmentedPicture, progress: Progress) -> _Listing:
    return _Listing(result, object_rows(result, progress))


class ObjectsPage:
    """A row for each object of the picture on show. A row and its object select each other."""

    def __init__(self, workspace: Workspace) -> None:
        self._session = workspace.context.session
        self._counting: Job[str] = workspace.job("Counting", urgent=True)
        self._listing: Job[_Listing] = workspace.job("Measuring the objects", urgent=True)
        self._result: SegmentedPicture | None = None
        #: The number of the selected object.
        self.selected: int | None = None
        self._sheet = Memo(sheets.of_objects)
        self._mark = Memo(selection_overlay)

    def request(self, result: SegmentedPicture | None, listed: bool, is_moving: bool) -> None:
        """Count the objects of a result and, if they are to be `listed`, measure each."""
        if result is not self._result:
            self._result = result
            self.selected = None
        subject = result and (result.sample.origin, result.frame)
        if result is None or is_moving:
            self._counting.clear()
        else:
            self._counting.request(_count, result, subject=subject)
        if result is None or not listed:
            self._listing.clear()
        elif not is_moving:
            self._listing.request(_list, result, subject=subject)

    @property
    def counts(self) -> str:
        """The sentence that gives each class's number of objects."""
        return self._counting.value or ""

    @property
    def _is_current(self) -> bool:
        listing = self._listing.value
        return listing is not None and listing.result is self._result

    def contents(self, document: Document) -> Contents:
        listing = self._listing.value
        if listing is None:
            return Contents(status=self._listing.error or "")
        status = sentences(
            f"{counted(len(listing.rows), 'object')}.",
            "Click one, here or in the picture." if listing.rows else None,
        )
        marked = None if self.selected is None else self.selected - 1
        return Contents(self._sheet(*listing, self._is_current), marked, status)

    def pick(self, row: int) -> None:
        if self._is_current:
            self._select(row + 1)

    def _select(self, number: int | None) -> None:
        self.selected = number
        self._session.redraw()

    def decorate(self, scene: Scene) -> Scene:
        """Mark the selected object, and let a click select another."""
        result = self._result
        if result is None or not self._is_current:
            return scene
        marks = [self._mark(result, self.selected)] if self.selected else []
        return replace(
            scene, marks=[*scene.marks, *marks], pick=lambda x, y: self._select(result.object_at(x, y))
        )


def _has_groups(rows: Rows) -> bool:
    return bool(default_groups(rows.comparison_groups, rows.folders)) or len(set(rows.comparison_groups)) > 1


def _compare(
    table: Table, quantity: Quantity, name: str | None, colours: Mapping[str, str]
) -> GroupComparison | None:
    """Compare one class between the groups, or else the folders. With no `name`, compare the classes."""
    if name is None:
        return compare_classes(table, quantity)
    compare = partial(compare_groups, table, quantity, name, colour=colours[name])
    return compare() or compare(by="folder")


class GroupsPage:
    """A row for each group, and a `plot` with a point for each picture. Picking a point shows its picture."""

    def __init__(self, workspace: Workspace, measuring: Measuring) -> None:
        self._measuring = measuring
        self.comparison: GroupComparison | None = None
        self.chart = ChartView(workspace.context.runner)
        self.chart.picked.connect(lambda target: measuring.show_row(target[0]))
        self.caption = Note(_CAPTION_LINES)
        self.plot = column(self.chart.frame, self.caption, margin=4, growing=self.chart.frame)
        self._compare = Memo(_compare)
        self._has_groups = Memo(_has_groups)
        self._sheet = Memo(sheets.of_groups)

    @property
    def choices(self) -> dict[str | None, str]:
        """What can be plotted: each class or, where there are no groups, first all of them side by side."""
        table = self._measuring.shown.table
        if table is None:
            return {}
        each: dict[str | None, str] = {name: name for name in table.classes}
        return {None: ALL_CLASSES, **each} if len(each) > 1 and not self._has_groups(table.rows) else each

    def compared_class(self, document: Document) -> str | None:
        """Return the class on show, or else the first choice."""
        shown = document.view.decompose.shown
        return shown if shown in self.choices else next(iter(self.choices), None)

    def contents(self, document: Document) -> Contents:
        measuring = self._measuring
        table = measuring.shown.table
        name = self.compared_class(document)
        comparison = None
        if table and table.classes:
            comparison = self._compare(table, chosen_quantity(document), name, measuring.colours)
        self.comparison = comparison
        status = measuring.status(document)
        row = measuring.row_on_show(document)
        selected = None if row is None else (row, 0)
        self.chart.show_chart(comparison, selected, status)
        if comparison is None:
            self.caption.setText("")
            return Contents(status=status)
        is_whole = measuring.shown.is_whole
        self.caption.setText(sentences(None if is_whole else "Unfinished.", comparison.finding))
        return Contents(self._sheet(comparison, is_whole), None, status)

    def pick(self, row: int) -> None:
        """Show the first picture of a group."""
        if self.comparison:
            self._measuring.show_row(self.comparison.groups[row].points[0].rows[0])
