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
    """Open a dialog without waiting for it, and delete it once it is closed."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def closing_buttons(dialog: QDialog, *others: QPushButton) -> QDialogButtonBox:
    """Return a dialog's row of buttons: Close, and some others."""
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    for button in others:
        buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
    return buttons


def tell(
    parent: QWidget,
    text: str,
    choices: Mapping[str, Callable[[], object]] | None = None,
    *,
    warning: bool = True,
) -> None:
    """Show a message, or with `choices` a question that can be cancelled. The first is the default.

    A message is a `warning` unless it only reports on work that went well.
    """
    if choices:
        icon = QMessageBox.Icon.Question
        way_out = QMessageBox.StandardButton.Cancel
    else:
        icon = QMessageBox.Icon.Warning if warning else QMessageBox.Icon.Information
        way_out = QMessageBox.StandardButton.Ok
    box = QMessageBox(icon, "tileviz", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    handlers = {}
    for name, handler in (choices or {}).items():
        handlers[box.addButton(name, QMessageBox.ButtonRole.AcceptRole)] = handler
    box.addButton(way_out)
    box.setDefaultButton(next(iter(handlers), None))

    def answer() -> None:
        for button, handler in handlers.items():
            if button is box.clickedButton():
                handler()

    box.finished.connect(answer)
    present(box)


def ask_text(
    parent: QWidget,
    title: str,
    question: str,
    text: str,
    then: Callable[[str], object],
    allow_blank: bool = False,
) -> None:
    """Ask for a line of text, starting from `text`, and pass the answer to `then`."""

    def accept(answer: str) -> None:
        if allow_blank or answer.strip():
            then(answer)

    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.textValueSelected.connect(accept)
    present(dialog)


def choose(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    then: Callable[..., object],
    filters: str = "",
    start: Path | None = None,
) -> None:
    """Ask for files or a folder, and pass the paths to `then`."""
    dialog = QFileDialog(parent, title, str(start or ""), filters)
    dialog.setFileMode(mode)
    dialog.accepted.connect(lambda: then(*map(Path, dialog.selectedFiles())))
    present(dialog)


def ask_where_to_save(
    parent: QWidget, title: str, kind: str, suggestion: Path, then: Callable[[Path], object]
) -> None:
    """Ask for a file of this `kind`, and pass its path to `then` with the suffix of `suggestion`.

    The user has agreed to replace any file that is there.
    """
    suffix = suggestion.suffix

    def chosen() -> None:
        [typed] = map(Path, dialog.selectedFiles())
        if typed.suffix.lower() == suffix:
            then(typed)
            return
        # The dialog took the end of a name such as "fig0.5" for a suffix, and so checked another file.
        path = Path(f"{typed}{suffix}")
        if path.exists():
            tell(parent, f"“{path.name}” already exists. Replace it?", {"Replace": lambda: then(path)})
        else:
            then(path)

    dialog = QFileDialog(parent, title, str(suggestion), f"{kind} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.accepted.connect(chosen)
    present(dialog)
