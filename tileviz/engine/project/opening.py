"""From whatever the user opens to a document."""

from dataclasses import replace
from pathlib import Path

from tileviz.engine.analysis.video.recordings import from_fixed_cameras
from tileviz.engine.dataset.groups import name_an_experiment
from tileviz.engine.dataset.model import Dataset
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections
from tileviz.engine.dataset.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import existing, open_dataset
from tileviz.engine.io.demo.catalogue import drawing_named, drawing_of, open_sample
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import WorkspaceName
from tileviz.engine.settings import overridden

SUFFIX = ".tileviz"
#: A drawing has few kinds of patch, and a small vocabulary is several times as quick to learn and to rank.
_SAMPLE_WORDS = 256


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and not path.is_dir()


def new_document(dataset: Dataset, progress: Progress = QUIET) -> Document:
    """Return a dataset's document. A fixed camera gets motion features, as SIFT would see the background."""
    document = Document.new(dataset)
    if not from_fixed_cameras(training(dataset.samples), progress):
        return document
    has_events = any(sample.events for sample in dataset.samples)
    view = replace(document.view, motion_map=not has_events)
    return replace(document, features=replace(document.features, kind="motion"), view=view)


def sample_document(name: str, progress: Progress = QUIET) -> Document:
    """Return the document of a built-in sample."""
    drawing = drawing_named(name)
    document = new_document(open_sample(name, progress), progress)
    view = replace(
        document.view, sample=drawing.first_shown or document.view.sample, frame=drawing.first_frame
    )
    features = overridden(document.features, words=_SAMPLE_WORDS, step=drawing.step)
    recipe = overridden(document.heatmap.recipe, scale=drawing.scale)
    heatmap = overridden(document.heatmap, least_size=drawing.least_size, recipe=recipe)
    return replace(document, features=features, heatmap=heatmap, view=view)


def suitable_workspace(document: Document) -> WorkspaceName:
    """Return the workspace that has most to say about a dataset as it is.

    Tilings compare the labels of whole pictures, or a recording's busy and quiet stretches. Decompose
    learns from labels that have a place, and lets the user paint some on pictures that have none.
    """
    dataset = document.dataset
    if dataset.drawn and drawing_of(dataset).name == "shortcut":  # It was drawn to be audited.
        return "audit"
    is_measured = dataset.counts["boxes"] and name_an_experiment(dataset.counts["pictures"])
    if is_measured or dataset.source(document.tiling.labels) == "boxes":
        return "decompose"
    only_videos = all(sample.frames for sample in dataset.samples)
    return "tilings" if dataset.counts["pictures"] or only_videos else "decompose"


def as_in_the_window(document: Document) -> Document:
    """Open a document that is not a saved project in the workspace that suits it."""
    if document.file_digest:
        return document
    view = replace(document.view, workspace=suitable_workspace(document))
    if not document.known_classes:  # They will be painted.
        view = view.changed_in("decompose", display="outlines")
    return replace(document, view=view)


def open_document(
    path: Path,
    annotations: Path | None = None,
    progress: Progress = QUIET,
    corrections: Corrections = NO_CORRECTIONS,
) -> Document:
    if not is_project(path):
        return new_document(open_dataset(path, annotations, progress, corrections), progress)
    if annotations:
        raise UserError("A project has its own labels, so it cannot be opened with other annotations.")
    if corrections != NO_CORRECTIONS:
        raise UserError("A project has its own labels, so it takes no corrections. Open its folder instead.")
    from tileviz.engine.project.file import load_project  # pydantic is slow to import.

    return load_project(existing(path), progress)


def open_with_pictures(
    path: Path,
    annotations: Path | None = None,
    progress: Progress = QUIET,
    corrections: Corrections = NO_CORRECTIONS,
) -> Document:
    """Open a dataset or a project for a caller that cannot ask where a project's pictures have gone."""
    document = open_document(path, annotations, progress, corrections)
    if not document.dataset.samples:
        raise UserError(
            f"The project's pictures are no longer in {document.dataset.root}. "
            "Open it in the window to locate them."
        )
    return document
