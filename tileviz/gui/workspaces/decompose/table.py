"""The bottom panel's table: each class's share, area or pieces, in each picture or as the means of groups."""

import tempfile
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage, QPixmap
from PyQt6.QtWidgets import QDialog, QLabel, QToolButton, QVBoxLayout

from tileviz.engine.analysis.heatmaps.find import each_heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Grouping, Quantity, Table
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.learning.model import Model
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted, sentences
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.controls import Choice, Switch, action_button, plain_label
from tileviz.gui.widgets.dialogs import closing_buttons, present, tell
from tileviz.gui.widgets.panels import Row
from tileviz.gui.widgets.theme import tooltip
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose.measuring import Measuring
from tileviz.gui.workspaces.decompose.table_view import EMPTY, Sheet, SheetView
from tileviz.render.heatmap_figure import write_overlay

_TIPS = {
    "share": "Each class's share of the picture.",
    "area": "Each class's area, in pixels.",
    "pieces": "Each class's number of separate pieces. Objects that touch are one piece.",
}
_ROWS = {"pictures": "Each picture", "folder": "Mean by folder", "label": "Mean by label"}
_PROBLEMS_LISTED = 10
#: The figure of another folder's picture takes at most this share of the window's sides.
_FIGURE_ROOM = 0.8


def _of_pictures(table: Table, quantity: Quantity, is_current: bool) -> Sheet:
    pattern = ".1%" if quantity == "share" else ",.0f"
    current = table.measured & is_current
    return Sheet("Picture", table.rows.name, table.classes, table.values(quantity), current, pattern)


def _of_groups(table: Table, quantity: Quantity, is_current: bool, by: Grouping) -> Sheet:
    names = table.rows.groups[by].names
    counts, means = table.means(quantity, by)

    def name(row: int) -> str:
        return f"{names[row] or 'No label'} ({counted(counts[row], 'picture')})"

    pattern = {"share": ".1%", "area": ",.0f", "pieces": ",.1f"}[quantity]
    current = (counts == table.rows.groups[by].sizes) & is_current
    return Sheet(by.capitalize(), name, table.classes, means, current, pattern)


def _figure(plan: HeatmapPlan, document: Document, sample: Sample, frame: int, progress: Progress) -> QImage:
    results = each_heatmap(plan, [sample], [], progress)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "figure.png")
        for result in results:
            if result.frame == frame:
                write_overlay(result, document.colours, document.view.heatmap_style, path, progress)
        return QImage(str(path))


class TablePage:
    """The page is a `view` of the table, and a `bar` of controls for the line above it."""

    def __init__(self, workspace: Workspace) -> None:
        context = workspace.context
        self._session = context.session
        self.view = SheetView("Measures")
        self.view.opened.connect(self._open)
        self.view.reached.connect(self._reach)
        self.measuring = Measuring(workspace, self.view)
        self.quantity = Switch({"share": "Share", "area": "Area", "pieces": "Pieces"})
        for quantity, button in self.quantity.buttons.items():
            button.setToolTip(tooltip(_TIPS[quantity]))
        self.quantity.chosen.connect(lambda quantity: self._session.look_in("decompose", quantity=quantity))
        self.rows = Choice("Rows", "A row for each picture, or for the mean of each folder or label.", _ROWS)
        self.rows.setMinimumContentsLength(11)
        self.rows.chosen.connect(lambda rows: self._session.look_in("decompose", rows=rows))
        self.apply = action_button(context.actions["apply"])
        self.back = QToolButton()
        self.back.setText("Back to the project")
        self.back.clicked.connect(lambda: self.measuring.apply_to(None))
        self.bar = Row(self.quantity, self.rows, self.apply, self.back)
        self._of_pictures = Memo(_of_pictures)
        self._of_groups = Memo(_of_groups)
        self.note = plain_label(wrap=True)
        self.note.setContentsMargins(12, 2, 12, 2)
        self._notes = Memo(Model.range_notes)
        self._reached: int | None = None
        self._figure: Job[QImage] = workspace.job("Drawing the picture")
        self._figure.changed.connect(self._show_figure)
        self._figure_title = ""

    def show_document(self, document: Document) -> None:
        view = document.view.decompose
        measurer = self.measuring.shown
        table = measurer.table
        is_applied = self.measuring.folder is not None
        self.quantity.show_value(view.quantity)
        self.rows.show_value(view.rows)
        self.apply.setVisible(not is_applied)
        self.back.setVisible(is_applied)
        marked = None
        if table is None:
            sheet = EMPTY
        elif view.rows == "pictures":
            sheet = self._of_pictures(table, view.quantity, measurer.is_current)
            marked = self._reached if is_applied else table.rows.row_of(document.sample, document.frame)
        else:
            sheet = self._of_groups(table, view.quantity, measurer.is_current, view.rows)
        self.view.show_sheet(sheet, document.colours, marked)

    @property
    def problems(self) -> list[Problem]:
        """The files that are missing from the table."""
        table = self.measuring.shown.table
        targets = self.measuring.targets
        return [*(table.problems if table else ()), *(targets.problems if targets else ())]

    @property
    def warning(self) -> str:
        """What is wrong with an applied folder whose values are unlike those that were learned from."""
        plan, targets = self.measuring.plan, self.measuring.targets
        return " ".join(self._notes(plan.model, targets.samples)) if plan and targets else ""

    @property
    def problems_text(self) -> str:
        return "\n".join(f"{path}: {cause}" for path, cause in self.problems[:_PROBLEMS_LISTED])

    def status(self, document: Document) -> str:
        """Say which pictures the table is of, and how far it has got."""
        measurer = self.measuring.shown
        table = measurer.table
        if not document.known_classes:
            return "There are no classes to measure yet."
        if table is None or measurer.job.error:
            return measurer.job.error or ""
        done = int(table.measured.sum()) if measurer.is_current else 0
        pictures = counted(len(table.rows), "picture")
        if done < len(table.rows):
            pictures = f"{done:,} of {pictures}"
        if folder := self.measuring.folder:
            pictures += f" in {folder.name}"
        skipped = len(self.problems)
        return sentences(f"{pictures}.", f"{counted(skipped, 'problem')}." if skipped else None)

    def _picture(self, row: int) -> tuple[Sample, int] | None:
        table = self.measuring.shown.table
        by_picture = self._session.document.view.decompose.rows == "pictures"
        return table.rows.pictures[row] if table and by_picture else None

    def _reach(self, row: int) -> None:
        self._reached = row
        if (picture := self._picture(row)) and not self.measuring.folder:
            sample, frame = picture
            self._session.show_view(self._session.document.view.on_picture(sample=sample.id, frame=frame))

    def _open(self, row: int) -> None:
        """Put a picture on the stage. One that is not the project's is shown as a figure."""
        self._reach(row)
        picture = self._picture(row)
        if picture and self.measuring.folder and self.measuring.plan:
            sample, frame = picture
            self._figure_title = str(sample.path)
            self._figure.request(_figure, self.measuring.plan, self._session.document, sample, frame)

    def _show_figure(self) -> None:
        image = self._figure.value
        error = self._figure.error
        self._figure.clear()
        window = self.view.window()
        if error:
            tell(self.view, error)
        if image is None or window is None:
            return
        ratio = window.devicePixelRatioF()
        room = window.size() * (_FIGURE_ROOM * ratio)
        smoothly = Qt.TransformationMode.SmoothTransformation
        pixmap = QPixmap(image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, smoothly))
        pixmap.setDevicePixelRatio(ratio)
        figure = QLabel()
        figure.setPixmap(pixmap)
        dialog = QDialog(window)
        dialog.setWindowTitle("A picture of the folder")
        layout = QVBoxLayout(dialog)
        layout.addWidget(plain_label(self._figure_title, wrap=True))
        layout.addWidget(figure, alignment=Qt.AlignmentFlag.AlignCenter)
        layout.addWidget(closing_buttons(dialog))
        present(dialog)
