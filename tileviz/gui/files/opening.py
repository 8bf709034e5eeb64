"""Opening data. A failed or cancelled opening leaves the open work as it is."""

from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.data.demo.build import open_demo
from tileviz.engine.data.opening import open_dataset
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.gui.tasks import Job
from tileviz.gui.widgets.dialogs import choose, tell
from tileviz.gui.workspace import Context

Mode = QFileDialog.FileMode


def _open(path: Path | None, annotations: Path | None, progress: Progress) -> Document:
    return Document.new(open_dataset(path, annotations, progress) if path else open_demo(progress))


class Files:
    def __init__(self, window: QWidget, context: Context) -> None:
        self._window, self._session = window, context.session
        self.opening: Job[Document] = Job(context.runner, "Opening")
        self.opening.changed.connect(self._opened)
        context.actions.bind(
            open_folder=lambda: choose(window, "Open a folder", Mode.Directory, self.open_path),
            open_file=lambda: choose(window, "Open an image or video", Mode.ExistingFile, self.open_path),
            open_demo=self.open_demo,
        )

    def open_path(self, path: Path, annotations: Path | None = None) -> None:
        self.opening.request(_open, path, annotations)
        self.opening.changed.emit()

    def open_demo(self) -> None:
        self.opening.request(_open, None, None)
        self.opening.changed.emit()

    def drop(self, paths: list[Path]) -> None:
        self.open_path(paths[0])

    def _opened(self) -> None:
        if not self.opening.running:
            document, error = self.opening.value, self.opening.error
            self.opening.clear()
            if document:
                self._session.open(document)
            elif error:
                tell(self._window, error)
