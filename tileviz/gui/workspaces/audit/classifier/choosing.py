"""The classifier that is open, with its settings. A file or a setting that does not fit changes nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PyQt6.QtWidgets import QFileDialog, QWidget

from tileviz.engine.analysis.explain.classifier import CLASSIFIER_SUFFIX, Classifier
from tileviz.engine.analysis.explain.names import NAMES_SUFFIXES, read_names
from tileviz.engine.analysis.explain.network import ClassifierSettings, NamesNeeded, set_up
from tileviz.engine.analysis.explain.preprocessing import own_scaling, parse_numbers, parse_size
from tileviz.engine.dataset.model import Dataset
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import ask_text, choose, tell

_NAME_FILES = f"Class names (*{' *'.join(NAMES_SUFFIXES)});;All files (*)"


class Chosen(NamedTuple):
    """A classifier with its settings. If it `lacks_names`, that sentence says so."""

    classifier: Classifier
    settings: ClassifierSettings
    lacks_names: str = ""


def _tried(
    source: Path | Classifier,
    settings: ClassifierSettings,
    names_file: Path | None,
    dataset: Dataset,
    progress: Progress,
) -> Chosen:
    classifier = Classifier(source, progress) if isinstance(source, Path) else source
    if names_file:
        settings = replace(settings, names=read_names(names_file))
    try:
        set_up(classifier, settings, dataset, progress)
    except NamesNeeded as error:
        return Chosen(classifier, settings, str(error))
    return Chosen(classifier, settings)


class Choosing:
    """This tries each file and setting in the background, and takes it only if the classifier then runs."""

    def __init__(
        self, context: Context, parent: Callable[[], QWidget], on_opened: Callable[[], object]
    ) -> None:
        self._session = context.session
        self._parent = parent
        self._on_opened = on_opened
        self.chosen: Chosen | None = None
        #: A classifier and its names that were opened before any dataset was.
        self._waiting: tuple[Path, Path | None] | None = None
        self.job: Job[Chosen] = Job(context.runner, "Opening the classifier")
        self.job.changed.connect(self._finished)
        self._session.opened.connect(self._opened)

    def _opened(self) -> None:
        """Give up the classifier, which was of another dataset."""
        self.job.clear()
        self.chosen = None
        waiting, self._waiting = self._waiting, None
        if waiting:
            self.open(*waiting)

    def ask_for_model(self) -> None:
        files = f"ONNX classifiers (*{CLASSIFIER_SUFFIX});;All files (*)"
        choose(self._parent(), "Open a classifier", QFileDialog.FileMode.ExistingFile, self.open, files)

    def open(self, path: Path, names_file: Path | None = None) -> None:
        if self._session.is_open:
            self._try(path, ClassifierSettings(), names_file)
        else:
            self._waiting = path, names_file
            tell(self._parent(), f"Now open the pictures to explain {path.name} on.", warning=False)

    def ask_for_names(self, chosen: Chosen | None = None) -> None:
        if chosen := chosen or self.chosen:
            then = partial(self._try, chosen.classifier, chosen.settings)
            mode = QFileDialog.FileMode.ExistingFile
            choose(
                self._parent(), "Open its class names", mode, then, _NAME_FILES, chosen.classifier.path.parent
            )
        self._session.redraw()  # The list goes back to its value, in case the question is cancelled.

    def ask_for_scaling(self) -> None:
        def take(text: str) -> None:
            mean, _, std = text.partition("/")
            if not std:
                raise UserError("Give the mean, a slash and the std, as in 0.5 / 0.25.")
            self.change(scaling=own_scaling(parse_numbers(mean), parse_numbers(std)))

        example = "0.485, 0.456, 0.406 / 0.229, 0.224, 0.225"
        self._ask("Mean and std", "The mean, a slash and the std, each one number or three:", example, take)

    def ask_for_size(self) -> None:
        question = "The size that the model takes, such as 224 or 320x240:"
        self._ask("Size", question, "", lambda text: self.change(size=parse_size(text)))

    def _ask(self, title: str, question: str, text: str, take: Callable[[str], None]) -> None:
        def attempt(answer: str) -> None:
            try:
                take(answer)
            except UserError as error:
                tell(self._parent(), str(error))

        ask_text(self._parent(), title, question, text, attempt)
        self._session.redraw()  # The list goes back to its value, in case the question is cancelled.

    def change(self, **fields: object) -> None:
        if self.chosen:
            self.use(replace(self.chosen.settings, **fields))  # type: ignore[arg-type]

    def use(self, settings: ClassifierSettings) -> None:
        if self.chosen:
            self._try(self.chosen.classifier, settings)

    def _try(
        self, source: Path | Classifier, settings: ClassifierSettings, names: Path | None = None
    ) -> None:
        self.job.clear()
        self.job.request(_tried, source, settings, names, self._session.document.dataset)
        self._session.redraw()

    def _finished(self) -> None:
        if self.job.running:
            return
        tried, error = self.job.value, self.job.error
        self.job.clear()
        if error:
            tell(self._parent(), error)
        elif tried and tried.lacks_names:
            tell(self._parent(), tried.lacks_names, {"Open names…": partial(self.ask_for_names, tried)})
        elif tried:
            is_new = not self.chosen or self.chosen.classifier is not tried.classifier
            self.chosen = tried
            if is_new:
                self._on_opened()
        self._session.redraw()
