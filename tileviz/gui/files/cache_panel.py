"""Look at the cache, and clear it."""

from PyQt6.QtWidgets import QDialog, QPushButton, QVBoxLayout, QWidget

from tileviz.engine.io import cache
from tileviz.engine.io.storage import cache_root
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.controls import plain_label
from tileviz.gui.widgets.dialogs import closing_buttons


def _inspect(clear: bool, progress: Progress) -> str:
    """Return a line for each of the cache's folders, after clearing them if that is asked."""
    if clear:
        cache.clear(progress)
    lines = []
    for name, (entries, size) in cache.usage(progress).items():
        lines.append(f"{cache.FOLDERS[name]}: {counted(entries, 'entry', 'entries')}, {size / 1e6:,.1f} MB")
    return "\n".join(lines)


class CachePanel(QDialog):
    def __init__(self, parent: QWidget, runner: Runner) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cache")
        self.setMinimumWidth(440)
        self._job: Job[str] = Job(runner)
        self._job.changed.connect(lambda: self.usage.setText(self._job.error or self._job.value))
        self.finished.connect(self._job.clear)
        self.usage = plain_label()
        self.clear = QPushButton("Clear the cache")
        self.clear.setAutoDefault(False)
        self.clear.clicked.connect(lambda: self._look(clear=True))
        buttons = closing_buttons(self, self.clear)
        note = (
            f"It is in {cache_root()}. Clearing it loses no work: "
            "features are extracted again when they are needed."
        )
        layout = QVBoxLayout(self)
        layout.setSpacing(12)
        for widget in (self.usage, plain_label(note, wrap=True, quiet=True), buttons):
            layout.addWidget(widget)

    def inspect(self) -> None:
        self._look(clear=False)
        self.open()

    def _look(self, clear: bool) -> None:
        self.usage.setText("Clearing…\n" if clear else "Counting…\n")
        self._job.clear()
        self._job.request(_inspect, clear)
