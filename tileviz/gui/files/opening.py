"""Opening data and projects. A failed or cancelled opening leaves the open work as it is."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtWidgets import QFileDialog, QMenu, QWidget

from tileviz.engine.analysis.explain.classifier import CLASSIFIER_SUFFIX, is_classifier_file
from tileviz.engine.analysis.explain.names import NAMES_SUFFIXES
from tileviz.engine.dataset.model import Dataset
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections
from tileviz.engine.io.annotations.detection import ANNOTATION_SUFFIXES
from tileviz.engine.io.datasets.opening import open_dataset, open_files
from tileviz.engine.io.demo.catalogue import FIRST_SAMPLE, SAMPLES
from tileviz.engine.io.media import MEDIA_SUFFIXES, suffix
from tileviz.engine.learning.model import MODEL_SUFFIX, is_model_file
from tileviz.engine.progress import Progress
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.engine.project.identity import locate
from tileviz.engine.project.opening import (
    SUFFIX,
    as_in_the_window,
    is_project,
    new_document,
    open_document,
    sample_document,
)
from tileviz.engine.wording import listed
from tileviz.gui.files.arrivals import Arrivals
from tileviz.gui.files.own_project import OwnProject
from tileviz.gui.files.recent import RecentFiles
from tileviz.gui.files.recovery import Recovery
from tileviz.gui.files.saving import Saving
from tileviz.gui.machinery.actions import Actions, Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import choose, tell

Mode = QFileDialog.FileMode


def _filter(title: str, suffixes: frozenset[str]) -> str:
    patterns = " ".join(f"*{ending}" for ending in sorted(suffixes))
    return f"{title} ({patterns});;All files (*)"


def _open(path: Path, annotations: Path | None, corrections: Corrections, progress: Progress) -> Document:
    document = open_document(path, annotations, progress, corrections)
    _ = document.dataset.by_id, document.dataset.counts  # Indexed here, off the window's thread.
    return document


def _several(paths: list[Path], progress: Progress) -> Document:
    return new_document(open_files(paths, progress), progress)


def _additions(paths: list[Path], progress: Progress) -> list[Dataset]:
    """Open each folder as a dataset, and the loose files as one more."""
    datasets = [open_dataset(path, progress=progress) for path in paths if path.is_dir()]
    if files := [path for path in paths if not path.is_dir()]:
        datasets.append(open_files(files, progress))
    return datasets


def _are_sibling_folders(paths: list[Path]) -> bool:
    parents = {path.parent for path in paths}
    return len(paths) > 1 and len(parents) == 1 and all(path.is_dir() for path in paths)


class Files:
    """This opens whatever the user chooses or drops, one thing at a time and in the background."""

    def __init__(self, window: QWidget, context: Context) -> None:
        self._window = window
        self._session = context.session
        self.recent = RecentFiles(window, self.open_path)
        self.saving = Saving(window, context, self.recent)
        self.recovery = Recovery(window, context)
        self.arrivals = Arrivals(context)
        self.own_project = OwnProject(context, self.recent, self.open_path)
        #: What opens a saved model, which is for Decompose to say.
        self.model_chosen: Callable[[Path], None] = lambda path: None
        #: What opens an ONNX classifier, perhaps with a file of its class names, which is for Audit to say.
        self.classifier_chosen: Callable[..., None] = lambda *paths: None
        self.opening: Job[Any] = Job(context.runner, "Opening")
        self.opening.changed.connect(self._finished)
        self._then: Callable[[Any], None] | None = None
        self._samples = QMenu(window)
        for name, drawing in SAMPLES.items():
            self._samples.addAction(
                f"{name.capitalize()}: {drawing.title.lower()}", partial(self.open_demo, name)
            )
        self._declare(context.actions)

    def _declare(self, actions: Actions) -> None:
        actions.declare(
            Section.OPEN,
            Command(
                "open_folder",
                "Open &folder…",
                self._ask_for_folder,
                keys=("Ctrl+O",),
                icon="folder-open-outline",
                needs_data=False,
            ),
            Command(
                "open_file",
                "&Open file…",
                self._ask_for_file,
                keys=("Ctrl+Shift+O",),
                icon="file-image-outline",
                needs_data=False,
            ),
            Command(
                "open_demo", "Open a sa&mple", menu=self._samples, icon="image-filter-hdr", needs_data=False
            ),
            Command("recent", "Open &recent", menu=self.recent.menu, needs_data=False),
        )
        actions.declare(
            Section.DATASET,
            Command(
                "add_files",
                "A&dd files…",
                self._ask_for_additions,
                keys=("Ctrl+I",),
                icon="plus",
                short="Add",
            ),
            Command("annotations", "Open with other a&nnotations…", self._ask_for_annotations),
            Command(
                "missing",
                "Missing fi&les…",
                self._ask_about_missing,
                enabled=lambda: self._session.document.missing,
            ),
        )

    def _ask_for_folder(self) -> None:
        choose(self._window, "Open a folder", Mode.Directory, self.open_path)

    def _ask_for_file(self) -> None:
        suffixes = MEDIA_SUFFIXES | ANNOTATION_SUFFIXES | {SUFFIX, MODEL_SUFFIX, CLASSIFIER_SUFFIX}
        file_filter = _filter("Pictures, annotations, projects and models", suffixes)
        choose(self._window, "Open a file", Mode.ExistingFile, self.open_path, file_filter)

    def _ask_for_additions(self) -> None:
        choose(self._window, "Add files", Mode.ExistingFiles, self.add, _filter("Pictures", MEDIA_SUFFIXES))

    def _ask_about_missing(self) -> None:
        """Name the project's missing files, and offer to locate them or to go on without them."""
        document = self._session.document
        names = listed([lost.sample.id for lost in document.missing])
        choices: dict[str, Callable[[], object]] = {
            "Locate…": partial(self._ask_where, document, partial(self._session.edit, "Locate files")),
            "Remove": partial(self._session.attempt, "Remove missing files", edits.forget_missing),
        }
        message = (
            f"Missing or changed: {names}. Their labels are kept until you remove them from the project."
        )
        tell(self._window, message, choices)

    def _run(self, then: Callable[[Any], None], function: Callable[..., Any], *arguments: object) -> None:
        """Run `function` in place of any opening that is under way, and hand its result to `then`."""
        self._then = then
        self.opening.clear()
        self.opening.request(function, *arguments)
        self.opening.changed.emit()

    def _finished(self) -> None:
        if self.opening.running:
            return
        value = self.opening.value
        error = self.opening.error
        self.opening.clear()
        if error:
            tell(self._window, error)
        elif value is not None and self._then:
            self._then(value)

    def open_path(
        self, path: Path, annotations: Path | None = None, corrections: Corrections = NO_CORRECTIONS
    ) -> None:
        path = path.absolute()
        if is_model_file(path):
            self.model_chosen(path)
            return
        if is_classifier_file(path):
            self.classifier_chosen(path)
            return

        def opened(document: Document) -> None:
            self.recent.add(path, annotations)
            self._present(document, path if is_project(path) else None)

        self._run(opened, _open, path, annotations, corrections)

    def open_demo(self, name: str = FIRST_SAMPLE, then: Callable[[], object] | None = None) -> None:
        self._run(partial(self._present, then=then), sample_document, name)

    def offer_recovery(self) -> None:
        def recover(copy: Path, project: Path | None) -> None:
            self._run(
                partial(self._present, project=project, recovered=copy), _open, copy, None, NO_CORRECTIONS
            )

        self.recovery.offer(recover)

    def _present(
        self,
        document: Document,
        project: Path | None = None,
        recovered: Path | None = None,
        *,
        saved: bool = True,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Put a document that has been read in the place of the open one.

        The question of unsaved changes comes only now, so that it covers edits made during the opening.
        """
        if not document.dataset.samples:
            present_located = partial(self._present, project=project, recovered=recovered, saved=False)
            message = f"The project's pictures are no longer in {document.dataset.root}."
            tell(self._window, message, {"Locate…": partial(self._ask_where, document, present_located)})
            return

        def show() -> None:
            self._session.open(as_in_the_window(document), project, saved=saved and not recovered)
            if then:
                then()
            if recovered:
                self.recovery.adopt(recovered)
            if document.missing:
                self._ask_about_missing()

        self.saving.before_leaving(show)

    def _ask_where(self, document: Document, then: Callable[[Document], None]) -> None:
        def search(folder: Path) -> None:
            before = self._session.history and self._session.document.work

            def found(located: Document) -> None:
                if document.dataset.samples and before != self._session.document.work:
                    tell(self._window, "The labels changed during the search. Please locate the files again.")
                else:
                    then(located)

            self._run(found, locate, document, folder)

        choose(self._window, "Locate the folder that now holds the pictures", Mode.Directory, search)

    def _ask_for_annotations(self) -> None:
        root = self._session.document.dataset.root

        def chosen(path: Path) -> None:
            # VOC, LabelMe and YOLO have a file for each picture, so one of them stands for its folder.
            stems = {sample.path.stem for sample in self._session.document.dataset.samples}
            self.open_path(root, path.parent if path.stem in stems else path)

        choose(
            self._window,
            "Choose annotations",
            Mode.ExistingFile,
            chosen,
            _filter("Annotations", ANNOTATION_SUFFIXES),
            root,
        )

    def add(self, *paths: Path) -> None:
        self._run(partial(self._session.attempt, "Add files", edits.add_samples), _additions, list(paths))

    def drop(self, paths: list[Path]) -> None:
        """Open what was dropped. Loose pictures may be meant as additions, so the user is asked."""
        only_pictures = all(suffix(path.name) in MEDIA_SUFFIXES for path in paths)
        open_together = partial(self._run, self._present, _several, paths)
        if classifiers := list(filter(is_classifier_file, paths)):
            names = [path for path in paths if suffix(path.name) in NAMES_SUFFIXES]
            self.classifier_chosen(classifiers[0], *names[:1])
        elif only_pictures and self._session.is_open:
            choices = {"Add": partial(self.add, *paths), "Open alone": open_together}
            tell(self._window, "Add these files to the open dataset, or open them alone?", choices)
        elif only_pictures or _are_sibling_folders(paths):
            open_together()
        else:
            self.open_path(paths[0])
