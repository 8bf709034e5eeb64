"""Questions and messages. None blocks: the answer comes to a function, and the text is always plain."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QMessageBox,
    QPushButton,
    QWidget,
)


def present(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def closing_buttons(dialog: QDialog, *others: QPushButton) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    for button in others:
        buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
    return buttons


def tell(parent: QWidget, text: str, choices: Mapping[str, Callable[[], object]] | None = None) -> None:
    """A message, or with `choices` a question that can be cancelled. The first is the default."""
    box = QMessageBox(
        QMessageBox.Icon.Question if choices else QMessageBox.Icon.Warning, "tileviz", "", parent=parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = {
        box.addButton(name, QMessageBox.ButtonRole.AcceptRole): then for name, then in (choices or {}).items()
    }
    box.addButton(QMessageBox.StandardButton.Cancel if choices else QMessageBox.StandardButton.Ok)
    box.setDefaultButton(next(iter(buttons), None))
    box.finished.connect(lambda: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[arg-type]
    present(box)


def ask_text(
    parent: QWidget,
    title: str,
    question: str,
    text: str,
    then: Callable[[str], object],
    allow_blank: bool = False,
) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(lambda answer: then(answer) if allow_blank or answer.strip() else None)
    present(dialog)


def choose(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    then: Callable[..., object],
    filters: str = "",
    start: Path | None = None,
) -> None:
    """Ask for files or a folder, and pass the paths to `then`. `AnyFile` asks where to save."""
    dialog = QFileDialog(parent, title, str(start or ""), filters)
    dialog.setFileMode(mode)
    if mode == QFileDialog.FileMode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix if start else "")
        dialog.filterSelected.connect(
            lambda chosen: dialog.setDefaultSuffix(chosen.rpartition(".")[2].rstrip(")"))
        )
    dialog.accepted.connect(lambda: then(*map(Path, dialog.selectedFiles())))
    present(dialog)
