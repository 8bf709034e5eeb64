"""From whatever the user opens to a document."""

from pathlib import Path

from tileviz.engine.data.opening import existing, open_dataset
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document

SUFFIX = ".tileviz"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and not path.is_dir()


def open_document(path: Path, annotations: Path | None = None, progress: Progress = QUIET) -> Document:
    if not is_project(path):
        return Document.new(open_dataset(path, annotations, progress))
    if annotations:
        raise UserError("A project has its own labels, so it cannot be opened with other annotations.")
    from tileviz.engine.project.file import load_project  # pydantic is slow to import.

    return load_project(existing(path), progress)
