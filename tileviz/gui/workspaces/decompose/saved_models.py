"""Save what has been learned as a model file, and use such a file in the place of learning."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.analysis.heatmaps.saved import plan_of
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.learning.model import MODEL_SUFFIX
from tileviz.engine.learning.training import Training
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.palette import with_colours
from tileviz.engine.wording import listed
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import ask_where_to_save, choose, tell

if TYPE_CHECKING:
    from tileviz.engine.learning.model_file import SavedModel

_KIND = "tileviz model"


def _load(path: Path, progress: Progress) -> tuple[Path, "SavedModel"]:
    from tileviz.engine.learning.model_file import load_model  # It is slow to import.

    return path.absolute(), load_model(path)


def _check(path: Path, saved: "SavedModel", progress: Progress) -> tuple[Path, "SavedModel"]:
    """Raise `UserError` if the network that is here is not the one that the model was learned with."""
    plan_of(saved.model, saved.settings, progress=progress)
    return path, saved


def _save(training: Training, document: Document, path: Path, progress: Progress) -> str:
    from tileviz.engine.learning.model_file import SavedModel, save_model

    saved = SavedModel.of(training, document.heatmap, document.colours, progress)
    save_model(path, saved, input_files(document.dataset))
    return f"Saved the model of {listed(saved.model.classes)} as {path}."


def _using(document: Document, path: Path, saved: "SavedModel") -> Document:
    """Return the document with a model and its settings. Its pixel size serves only where there is none."""
    taken = set(document.colours.values())
    free = {name: colour for name, colour in saved.colours.items() if colour not in taken}
    colours = dict(document.colours)
    colours |= {name: colour for name, colour in free.items() if name not in colours}
    states_its_own = any(sample.pixel_size for sample in document.dataset.samples)
    pixel_size = document.heatmap.pixel_size or (None if states_its_own else saved.pixel_size)
    settings = replace(saved.settings, pixel_size=pixel_size)
    view = document.view.changed_in("decompose", measured="predictions", display="outlines", shown=None)
    return replace(
        document,
        model=saved.model,
        model_file=path,
        heatmap=settings,
        colours=with_colours(colours, saved.model.classes),
        view=replace(view, workspace="decompose"),
    )


class SavedModels:
    """This handles the actions on model files. `learned` gives what has been learned, once that is final."""

    def __init__(self, context: Context, parent: QWidget, learned: Callable[[], Training | None]) -> None:
        self._context = context
        self._session = context.session
        self._parent = parent
        self._learned = learned
        self._loading: Job[tuple[Path, SavedModel]] = Job(context.runner, "Opening the model", urgent=True)
        self._loading.changed.connect(self._loaded)
        self._checking: Job[tuple[Path, SavedModel]] = Job(context.runner, "Opening the model", urgent=True)
        self._checking.changed.connect(self._checked)
        self.saving: Job[str] = Job(context.runner, "Saving the model", writes=True)
        self.saving.changed.connect(self._saved)
        #: A model that was opened before any pictures were.
        self._waiting: tuple[Path, SavedModel] | None = None
        self._session.opened.connect(self._use_waiting)
        context.actions.declare(
            Section.MODEL,
            Command("open_model", "Open a mod&el…", self._ask_what_to_open, needs_data=False),
            Command(
                "save_model",
                "Save &the model…",
                self._ask_where_to_save,
                icon="content-save-move-outline",
                workspace="decompose",
                enabled=lambda: learned() is not None and not self.saving.running,
            ),
            Command(
                "close_model",
                "Stop &using the model",
                self._close,
                icon="close",
                enabled=lambda: self._session.document.model,
            ),
        )

    def _ask_what_to_open(self) -> None:
        filters = f"{_KIND} (*{MODEL_SUFFIX});;All files (*)"
        choose(self._parent, "Open a model", QFileDialog.FileMode.ExistingFile, self.open, filters)

    def open(self, path: Path) -> None:
        """Use a model on the open pictures, or on those that the user is then asked for."""
        self._loading.request(_load, path)
        self._session.redraw()

    def _loaded(self) -> None:
        loaded, error = self._loading.value, self._loading.error
        self._loading.clear()
        if error:
            tell(self._parent, error)
        elif loaded and self._session.is_open:
            self._use(*loaded)
        elif loaded:
            self._waiting = loaded
            path, saved = loaded
            question = f"“{path.name}” finds {listed(saved.model.classes)}. Choose the pictures to use it on."
            tell(self._parent, question, {"Open folder…": self._context.actions["open_folder"].trigger})

    def _use_waiting(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            self._use(*waiting)

    def _use(self, path: Path, saved: "SavedModel") -> None:
        """Use a model, once the network that it needs, if any, is here."""
        if network := saved.model.network:
            self._context.networks.obtain(network.model, partial(self._checking.request, _check, path, saved))
        else:
            self._session.attempt("Open model", _using, path, saved)

    def _checked(self) -> None:
        checked, error = self._checking.value, self._checking.error
        self._checking.clear()
        if error:
            tell(self._parent, error)
        elif checked:
            self._session.attempt("Open model", _using, *checked)

    def _close(self) -> None:
        self._session.edit("Close model", replace(self._session.document, model=None, model_file=None))

    def _ask_where_to_save(self) -> None:
        training = self._learned()
        assert training
        document = self._session.document
        root = document.dataset.root
        folder = self._session.path.parent if self._session.path else root.parent
        start = Path.home() if document.dataset.drawn else folder
        save = partial(self.saving.request, _save, training, document)
        ask_where_to_save(self._parent, "Save the model", _KIND, start / f"{root.name}{MODEL_SUFFIX}", save)

    def _saved(self) -> None:
        message, error = self.saving.value, self.saving.error
        self.saving.clear()
        if text := error or message:
            tell(self._parent, text, warning=bool(error))
