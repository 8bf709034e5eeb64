"""Export the labels that the project holds, in the formats of other tools."""

from collections.abc import Sequence
from pathlib import Path

from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.features.copies.groups import regrouped
from tileviz.engine.io.writers.own_labels import (
    FORMATS,
    Format,
    earlier_files,
    label_files,
    left_out,
    write_labels,
)
from tileviz.engine.io.writers.yolo import lacks_validation, validation_note
from tileviz.engine.progress import Progress
from tileviz.engine.wording import counted, listed, sentences
from tileviz.gui.machinery.exporter import Export


def _kind(path: Path) -> Format:
    return FORMATS[path.suffix.removeprefix(".")]


def label_export(dataset: Dataset, samples: Sequence[Sample]) -> Export:
    """Return the export of the samples' labels alone, which may go into the dataset's own folder."""

    def files(path: Path) -> list[Path]:
        kind = _kind(path)
        names = [*label_files(kind, dataset, samples, path.parent), *earlier_files(kind, path.parent)]
        return [path.parent / name for name in dict.fromkeys(names)]

    def write(path: Path, progress: Progress) -> str:
        kind = _kind(path)
        taken: Sequence[Sample] = kind.taken(dataset, samples)
        is_yolo = kind is FORMATS["yolo"]
        if is_yolo and lacks_validation(taken):
            taken = regrouped(taken, progress)  # Near-copies stay on one side of the split that is drawn.
        notes = write_labels(kind, dataset, taken, path.parent, progress)
        lost = left_out(kind, samples)
        return sentences(
            f"Exported the labels of {counted(len(taken), dataset.noun)} to {path.parent}.",
            validation_note(taken) if is_yolo else None,
            f"This format cannot hold {listed(lost, conjunction='or')}." if lost else None,
            *notes,
        )

    return Export("Your labels", None, {name: kind.title for name, kind in FORMATS.items()}, write, files)
