"""Write a clean dataset from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tileviz.api.common import PathLike, get_network, opened
from tileviz.engine.analysis.cleaning.resplit import shares_of
from tileviz.engine.analysis.cleaning.run import Choices, Exported, export_dataset
from tileviz.engine.project.exporting import source_of


class Export:
    """A dataset that `export` has written.

    Attributes
    ----------
    folder : Path
    splits : dict
        The number of pictures in each split.
    accuracy : dict or None
        After `resplit`, the result on the "new" split, and on the "old" one or, if the dataset had none, on
        a "random" one. Each has `accuracy`, `low`, `high` and `chance` in percent, and the numbers of
        pictures that were `held_out` and `leaked`. "cross_validated" tests every picture, with copies and
        groups kept together. A mark or a difference between the classes' sources raises all of them.
    notes : tuple of str
        Sentences on what was left out, and on sizes that could not be met.
    changes : tuple of (picture, file, what)
        Each picture that was changed, and its file in the export, which is None if it was left out.
    skipped : tuple of (path, reason)
        The files that could not be used.

    References
    ----------
    docs/formats.md describes each kind of export.

    Examples
    --------
    >>> tileviz.export("photos", "clean", "csv", resplit=(70, 15, 15)).splits
    """

    def __init__(self, exported: Exported, skipped: tuple[tuple[str, str], ...]) -> None:
        self._text = exported.text
        self.folder = exported.dataset.root
        self.splits = exported.sizes
        self.accuracy = exported.leak.in_percent() if exported.leak else None
        self.notes = exported.notes
        self.changes = exported.changes
        self.skipped = skipped

    def __repr__(self) -> str:
        return self._text


def export(
    dataset: PathLike,
    folder: PathLike,
    kind: str,
    *,
    resplit: Sequence[float] | str | None = None,
    ignore: Sequence[Sequence[float]] = (),
    blank: bool = False,
    words: int | None = None,
    annotations: PathLike | None = None,
    corrections: Mapping[str, Any] | None = None,
) -> Export:
    """Write a dataset as it has been mended, into a folder of its own. The source is never changed.

    Parameters
    ----------
    dataset : path
        Anything that the window opens. A project brings its corrected labels and its ignored areas.
    folder : path
        A new or empty folder outside the dataset, or that of an earlier export, which is replaced.
    kind : {"folders", "csv", "coco", "yolo", "voc", "labels"}
    resplit : (train, val, test)
        The sizes of a new split, such as (70, 15, 15), which keeps copies and groups on one side.
    ignore : list of (x0, y0, x1, y1)
        Areas that count for nothing, as shares of the frame.
    blank : bool
        Make the ignored areas black in the pictures.
    words, annotations
        As the options of ``tileviz export``.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Returns
    -------
    Export
        The sizes of the splits, what changed, and the accuracy on the old split and the new.

    Raises
    ------
    ValueError
        If the kind cannot hold the labels or the folder will not do, with a message that names the cause.

    References
    ----------
    docs/formats.md describes each kind of export.

    Examples
    --------
    >>> clean = tileviz.export("photos.tileviz", "clean", "folders", resplit=(70, 15, 15))
    >>> clean.accuracy["new"]
    """
    shares = None if resplit is None else shares_of(resplit)
    source = source_of(opened(dataset, annotations, corrections), ignore, words)
    if shares:
        get_network(source.inputs.features)
    exported = export_dataset(source, Choices(kind, shares, blank), Path(folder).expanduser())
    return Export(exported, source.inputs.problems)
