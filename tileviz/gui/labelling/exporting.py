"""Export the labels that the project holds, in the formats of other tools."""

from pathlib import Path

from tileviz.engine.io.writers.own_labels import FORMATS, Format, label_files, left_out, write_labels
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted, listed, sentences
from tileviz.gui.machinery.exporter import Export
from tileviz.gui.workspaces.base import Extent


def _kind(path: Path) -> Format:
    return FORMATS[path.suffix.removeprefix(".")]


def label_exports(document: Document, extent: Extent) -> list[Export]:
    """Return the export of the extent's labels, in each format that can hold any of them."""
    dataset = document.dataset
    samples = extent.samples

    def files(path: Path) -> list[Path]:
        return [path.parent / name for name in label_files(_kind(path), dataset, samples)]

    def write(path: Path, progress: Progress) -> str:
        kind = _kind(path)
        write_labels(kind, dataset, samples, path.parent, progress)
        pictures = counted(sum(map(kind.takes, samples)), "picture")
        lost = left_out(kind, samples)
        return sentences(
            f"Exported the labels of {pictures} to {path.parent}.",
            f"This format cannot hold {listed(lost, conjunction='or')}." if lost else None,
        )

    titles = {name: kind.title for name, kind in FORMATS.items() if any(map(kind.finds_labels, samples))}
    return [Export(f"Your labels of {extent.pictures}", None, titles, write, files)] if titles else []
