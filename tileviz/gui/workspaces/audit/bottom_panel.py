"""Audit's bottom panel: a finding's pictures and what to do with them, or what was checked."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.analysis.audit.result import Inspection
from tileviz.engine.dataset.model import Sample
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.gui.library.classes import swatch
from tileviz.gui.library.thumbnails import Thumbnails
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.panels import Row, lay_out_bottom_panel
from tileviz.gui.widgets.theme import icon
from tileviz.gui.workspaces.audit.copy_sets import CopySets
from tileviz.render.picture import Picture

_PATCH_HEIGHT = 34
_PATCH_GAP = 6


class PatchStrip(QWidget):
    """This shows a mark as it is on a few pictures, as many as fit."""

    def __init__(self) -> None:
        super().__init__()
        self.patches: list[Picture] = []
        self.setAccessibleName("The mark on a few pictures")

    def show_patches(self, patches: Sequence[np.ndarray]) -> None:
        self.patches = list(map(Picture, patches))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, _PATCH_HEIGHT)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        left = 0.0
        for patch in self.patches:
            rect = QRectF(left, 0, patch.aspect * self.height(), self.height())
            if left and rect.right() > self.width():
                break
            patch.paint(painter, rect)
            left = rect.right() + _PATCH_GAP
        painter.end()


def _button(text: str, icon_name: str, menu: QMenu | None = None) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setIcon(icon(icon_name))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(menu)
    return button


def _still_there(inspection: Inspection, finding: Finding, by_id: dict[str, Sample]) -> list[Sample]:
    """Return a finding's samples as they are now, less those that have been left out since."""
    audited = inspection.samples(finding.pictures)
    windows = [sample for sample in audited if sample.interval and sample.id.rpartition("#")[0] in by_id]
    return [by_id[sample.id] for sample in audited if sample.id in by_id] + windows


def _sets_still_there(finding: Finding, by_id: dict[str, Sample]) -> list[list[Sample]]:
    """Return a finding's sets of copies as they are now. One picture alone is a set no more."""
    sets = ([by_id[name] for name in names if name in by_id] for names in finding.sets)
    return [members for members in sets if len(members) > 1]


class AuditBottomPanel(QWidget):
    """The bottom panel shows a finding's pictures, and relabels them, leaves them out or ignores its area."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session = context.session
        self._finding: Finding | None = None
        self._samples = Memo(_still_there)
        self._sets = Memo(_sets_still_there)
        self.note = plain_label(quiet=True)
        self.patches = PatchStrip()
        self.relabel_menu = QMenu(self)
        self.relabel_menu.aboutToShow.connect(self.fill_relabel_menu)
        self.leave_out_menu = QMenu(self)
        self.leave_out_menu.aboutToShow.connect(self.fill_leave_out_menu)
        self.relabel = _button("Relabel", "tag-outline", self.relabel_menu)
        self.leave_out = _button("Leave out", "image-remove-outline", self.leave_out_menu)
        self.ignore = _button("Ignore this area", "selection-off")
        self.ignore.clicked.connect(self._ignore)
        self.resplit = _button("New split…", "call-split")
        self.resplit.setToolTip("Export the dataset with each set of copies on one side of the split.")
        self.resplit.clicked.connect(lambda: context.actions["resplit"].trigger())
        self.copies = CopySets(context)
        self._singles = Thumbnails(context)
        self._singles.setAccessibleName("The finding's pictures")
        self.checked = plain_label(wrap=True)
        self.checked.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.checked.setIndent(8)  # A change of theme would take away a label's margins.
        self.checked.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._buttons = Row(self.ignore, self.resplit, self.relabel, self.leave_out)
        lay_out_bottom_panel(
            self, [self.note, self.patches, self._buttons], self._singles, self.copies, self.checked
        )

    @property
    def pictures(self) -> Thumbnails:
        """The grid that shows the finding's pictures."""
        return self.copies if self._finding and self._finding.sets else self._singles

    def show_finding(
        self, document: Document, inspection: Inspection | None, finding: Finding | None
    ) -> None:
        if finding and not finding.pictures:  # It is about the whole dataset.
            finding = None
        if finding is not self._finding:
            self._finding = finding
            self.patches.show_patches(finding.patches if finding else ())
        self.patches.setMaximumHeight(_PATCH_HEIGHT if finding else 0)
        for grid in (self._singles, self.copies):
            grid.setVisible(finding is not None and grid is self.pictures)
        self._buttons.setVisible(finding is not None)
        self.checked.setVisible(finding is None)
        if not (inspection and finding):
            self.note.setText("What was checked" if inspection else "")
            self.checked.setText("\n".join(inspection.checked) if inspection else "")
            return
        if finding.sets:
            self.copies.show_sets(self._sets(finding, document.dataset.by_id), bool(finding.spare), document)
        else:
            self._singles.show_samples(self._samples(inspection, finding, document.dataset.by_id), document)
        samples = self.pictures.samples
        in_sets = f" in {counted(len(self.copies.sets), 'set')}" if finding.sets else ""
        self.note.setText(counted(len(samples), inspection.evidence.noun) + in_sets)
        self.resplit.setVisible(bool(finding.spare))
        are_files = any(not sample.interval for sample in samples)
        self.relabel.setVisible(
            are_files and inspection.evidence.source == "pictures" and bool(document.colours)
        )
        self.leave_out.setVisible(are_files)
        self.ignore.setVisible(not set(finding.areas) <= set(document.ignored))

    def _ignore(self) -> None:
        """Ignore the finding's area, and show the map, whose caption has the accuracy before and after."""
        assert self._finding
        document = self._session.document
        ignored = tuple(dict.fromkeys([*document.ignored, *self._finding.areas]))
        view = document.view.changed_in("audit", finding="")
        self._session.edit("Ignored areas", replace(document, ignored=ignored, view=view))

    def _ids(self, samples: Sequence[Sample]) -> set[str]:
        listed = {sample.id for sample in self.pictures.samples if not sample.interval}
        return listed.intersection(sample.id for sample in samples)

    def _current_set(self) -> int | None:
        return self.copies.current_set() if self.pictures is self.copies else None

    def fill_relabel_menu(self) -> None:
        assert self._finding
        menu = self.relabel_menu
        menu.clear()
        colours = self._session.document.colours

        def offer(text: str, ids: Collection[str], name: str) -> None:
            relabel = partial(self._session.attempt, "Label", edits.set_labels, ids, (name,))
            menu.addAction(swatch(colours[name]), text.replace("&", "&&"), relabel)

        everything = self._ids(self.pictures.samples)
        likelier = self._finding.label or ""
        if self._finding.kind == "label" and likelier in colours and len(everything) > 1:
            offer(f"All {len(everything):,} as “{likelier}”", everything, likelier)
            menu.addSeparator()
        if (number := self._current_set()) is not None:
            members = self.copies.sets[number]
            for name in dict.fromkeys(name for sample in members for name in sample.labels):
                offer(f"All of set {number + 1} as “{name}”", self._ids(members), name)
            menu.addSeparator()
        if selected := self._ids(self.pictures.selected()):
            for name in colours:
                offer(f"The {counted(len(selected), 'selected picture')} as “{name}”", selected, name)

    def fill_leave_out_menu(self) -> None:
        assert self._finding
        everything = self._ids(self.pictures.samples)
        selected = self._ids(self.pictures.selected())
        offers = {}
        if self._finding.spare:
            spare = self._ids([sample for members in self.copies.sets for sample in members[1:]])
            offers[f"All but one of each set ({len(spare):,})"] = spare
        if (number := self._current_set()) is not None:
            rest = self._ids(self.copies.sets[number]) - selected
            offers[f"The rest of set {number + 1} ({len(rest):,}), keeping what is selected"] = rest
        offers |= {
            f"The {counted(len(selected), 'selected picture')}": selected,
            f"All {len(everything):,}": everything if everything != selected else set(),
        }
        self.leave_out_menu.clear()
        for text, ids in offers.items():
            if ids:
                leave_out = partial(self._session.attempt, "Leave out pictures", edits.remove_samples, ids)
                self.leave_out_menu.addAction(text, leave_out)
