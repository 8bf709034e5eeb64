"""Export the labels that the project holds, in the formats of other tools."""

from collections.abc import Sequence
from pathlib import Path

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.io.writers.own_labels import FORMATS, Format, label_files, left_out, write_labels
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted, listed, sentences
from tileviz.gui.machinery.exporter import Export


def _kind(path: Path) -> Format:
    return FORMATS[path.suffix.removeprefix(".")]


def label_exports(dataset: Dataset, samples: Sequence[Sample], description: str) -> list[Export]:
    """Return the export of the samples' labels, in each format that can hold any of them."""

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
    return [Export(f"Your labels of {description}", None, titles, write, files)] if titles else []
