"""The list of the built-in samples, and how one is opened or written out."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Dataset
from tileviz.engine.errors import UserError, check_choice, reason
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.demo import camera, cells, coins, islands, landscapes, layouts, shortcut
from tileviz.engine.io.export_folder import RECORD_NAME, ExportFolder
from tileviz.engine.io.storage import cache_root
from tileviz.engine.progress import QUIET, Progress


class Drawing(NamedTuple):
    """A built-in sample. `write` draws its `files` into a folder, which in the cache is called `folder`.

    `cover` draws its picture for the start page, and without one it is not offered there.
    The window opens it on the picture `first_shown`, at `first_frame`. Projects call it by its name, or by
    `saved_as` if an earlier drawing had that name. Only a real photograph has a `credit`.
    Its own settings, if any, are an object's `least_size`, the `step` between patches, and the `scale` of its
    evidence, which spares the trial of both.
    """

    name: str
    title: str
    summary: str
    folder: str
    files: tuple[str, ...]
    write: Callable[[Path, Progress], None]
    cover: Callable[[], np.ndarray] | None = None
    first_shown: str = ""
    first_frame: int = 0
    saved_as: str = ""
    credit: str = ""
    least_size: int | None = None
    step: int | None = None
    scale: str | None = None

    @property
    def project_name(self) -> str:
        return self.saved_as or self.name

    @property
    def origin(self) -> str:
        """What its pictures are, for a caption."""
        return self.credit or "Drawn sample, not real data"


_DRAWINGS = [
    Drawing(
        "layouts",
        "Find a tiling",
        "Four classes of map differ in what keeps to a winding lane.",
        "sample-lanes",
        layouts.FILES,
        layouts.write,
        layouts.cover,
        first_shown=layouts.FIRST_SHOWN,
        saved_as="lanes",
        step=layouts.STEP,
        scale="fine",
    ),
    Drawing(
        "coins",
        "Count in a photograph",
        "Paint a stroke on a coin and one beside it, and all are counted.",
        "sample-coins",
        coins.FILES,
        coins.write,
        coins.cover,
        credit=coins.CREDIT,
        least_size=coins.LEAST_SIZE,
    ),
    Drawing(
        "cells",
        "Outline and measure",
        "Paint a stroke on each kind of cell, and the rest are outlined.",
        "sample-cells",
        cells.FILES,
        cells.write,
        cells.cover,
    ),
    Drawing(
        "shortcut",
        "Audit a dataset",
        "Something other than the leaf tells the diseased from the healthy.",
        "sample-shortcut",
        shortcut.FILES,
        shortcut.write,
        shortcut.cover,
    ),
    Drawing(
        "camera",
        "Study a recording",
        "A fixed camera watches boats and balloons cross a bay.",
        "sample-camera",
        camera.FILES,
        camera.write,
        camera.cover,
        first_frame=camera.FIRST_FRAME,
    ),
    Drawing(
        "landscapes",
        "Look for objects",
        "Six kinds of scenery, with boxes on their objects and a short clip.",
        "sample-1",
        landscapes.FILES,
        landscapes.write,
        first_shown="val/coast/coast 11.jpg",
    ),
]
SAMPLES = {drawing.name: drawing for drawing in _DRAWINGS}
#: These are no longer offered, but projects that were saved on them still open.
_RETIRED = [Drawing("layouts", "", "", "sample-layouts", islands.FILES, islands.write)]
_IN_PROJECTS = {drawing.project_name: drawing for drawing in (*_DRAWINGS, *_RETIRED)}
#: The sample of `--demo` and of the tour.
FIRST_SAMPLE = "layouts"
#: The sample of a project that names none, as those of formats 1 and 2 do not.
UNNAMED_SAMPLE = "landscapes"


def drawing_named(name: str) -> Drawing:
    check_choice("sample", name, SAMPLES)
    return SAMPLES[name]


def drawing_of(dataset: Dataset) -> Drawing:
    """Return the sample that a drawn dataset is."""
    by_folder = {drawing.folder: drawing for drawing in _IN_PROJECTS.values()}
    return by_folder.get(dataset.root.name, SAMPLES[UNNAMED_SAMPLE])


def drawn_root(project_name: str, progress: Progress = QUIET) -> Path:
    """Return a sample's folder in the cache, after drawing the sample if any of it is missing."""
    check_choice("sample", project_name, _IN_PROJECTS)
    drawing = _IN_PROJECTS[project_name]
    root = cache_root() / drawing.folder
    if not all((root / file).exists() for file in drawing.files):
        drawing.write(root, progress)
    return root


def open_sample(name: str, progress: Progress = QUIET) -> Dataset:
    """Open a sample like any other folder, and mark it as drawn."""
    root = drawn_root(drawing_named(name).project_name, progress)
    return replace(open_dataset(root, progress=progress), drawn=True)


def write_sample(name: str, folder: Path, progress: Progress = QUIET) -> None:
    """Draw a sample into a folder that is new or empty, so that it neither replaces nor joins other data."""
    drawing = drawing_named(name)
    export = ExportFolder(folder)
    try:
        is_taken = folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir())
    except OSError as error:
        raise UserError(f"Cannot write into {folder}: {reason(error)}.") from error
    if is_taken:
        raise UserError(f"{folder} is not empty. Choose a new or empty folder for the sample.")
    with export.writing(drawing.files) as draft:
        drawing.write(draft, progress)
    (folder / RECORD_NAME).unlink()  # The sample is now the user's own data, which no export may replace.
