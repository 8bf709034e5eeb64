"""Get a network for the window: ask before a download, and make DINOv2 the default of new photographs.

A document names a network only once that is on this machine, so it always says what its results come from.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QSettings
from PyQt6.QtWidgets import QWidget

from tileviz.engine.features.backbones import models, running
from tileviz.engine.progress import Progress
from tileviz.engine.project.defaults import awaits_network, has_default_sift, with_default_network
from tileviz.engine.settings import DEFAULT_MODEL, FeatureSettings
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.tasks import Job, Runner
from tileviz.gui.widgets.dialogs import tell

#: The preference that holds the user's answer: the model for new photographs, or `DECLINED`.
ANSWER = "heatmap_model"
DECLINED = "none"

_OFFER = (
    "Heatmaps of photographs are far better with DINOv2, a neural network that runs on this machine.\n\n"
    "Download it from Hugging Face? It takes {megabytes:,} MB, once. Your pictures are sent nowhere."
)
_QUESTION = "Download {title} from Hugging Face? It takes {megabytes:,} MB, once."


def _is_here(model: str, progress: Progress) -> bool:
    """Say whether a model is on this machine. A folder or file that holds none raises `UserError`."""
    if os.path.exists(model):
        running.load(FeatureSettings("dinov2", model=model), progress)
    return models.is_on_this_machine(model)


class Networks:
    """This finds or downloads the model that is wanted, and then puts it to use. SIFT goes on meanwhile."""

    def __init__(self, window: QWidget, session: Session, runner: Runner, preferences: QSettings) -> None:
        self._window = window
        self._session = session
        self._preferences = preferences
        self._looking: Job[bool] = Job(runner)
        self._looking.changed.connect(self._looked)
        self.download: Job[Path] = Job(runner, "Downloading DINOv2", apart=True)
        self.download.changed.connect(self._downloaded)
        #: The model that is wanted, and what to do once it is here.
        self._model = ""
        self._then: Callable[[], object] = session.redraw
        #: Whether the user chose that model, or it is only the default.
        self._chosen = False
        #: Whether the default model is missing, and has yet to be offered.
        self._to_offer = False
        #: Whether the download was agreed to just now, so that its failure is news.
        self._just_agreed = False
        self._failed = False
        #: The model that this machine is known to have for new photographs, if any.
        self.default_here = ""
        session.opened.connect(self._opened)

    @property
    def _answer(self) -> str:
        """The remembered answer, or "" if there is none, or if the folder that it names has gone."""
        answer = str(self._preferences.value(ANSWER) or "")
        return "" if os.path.isabs(answer) and not os.path.exists(answer) else answer

    def _remember(self, answer: str) -> None:
        self._preferences.setValue(ANSWER, answer)
        self._preferences.sync()

    @property
    def default_model(self) -> str:
        return DEFAULT_MODEL if self._answer in ("", DECLINED) else self._answer

    @property
    def note(self) -> str:
        """What to say beside features that are in use only until a network is here."""
        if self.download.running:
            return "DINOv2 takes over when its download has finished."
        if self._failed:
            return (
                f"DINOv2 could not be downloaded. Choose it again with a connection, or put config.json and "
                f"model.safetensors from huggingface.co/{self._model} in a folder, and choose that under "
                "Advanced, as the Model."
            )
        return ""

    def _opened(self) -> None:
        """Look for the default model. A project keeps its own features."""
        self._forget_request()
        self._failed = False
        is_new = self._session.path is None
        if is_new and self._answer != DECLINED and awaits_network(self._session.document):
            self._look_for(self.default_model, self._use_default, chosen=False)

    def _use_default(self) -> None:
        self._session.amend(partial(with_default_network, model=self.default_here))

    def obtain(self, model: str, then: Callable[[], object]) -> None:
        """Call `then` once a model that the user has chosen is here, which may be never."""
        if self.download.running and model == self._model:
            self._then = then
            self._chosen = True
        else:
            self._look_for(model, then, chosen=True)

    def withdraw(self) -> None:
        """Give up a model that the user chose, since they have now chosen something else."""
        if self._chosen:
            self._forget_request()

    def _forget_request(self) -> None:
        self._looking.clear()
        self.download.clear()
        self._to_offer = False
        self._just_agreed = False

    def _look_for(self, model: str, then: Callable[[], object], *, chosen: bool) -> None:
        self._forget_request()
        self._model = model
        self._then = then
        self._chosen = chosen
        self._looking.request(_is_here, model)  # It is a job since the hub's client is slow to import.

    def _looked(self) -> None:
        if self._looking.value:
            self._arrived()
        elif self._looking.error:
            tell(self._window, self._looking.error)
            if not self._chosen:
                self._remember("")
        elif self._chosen:
            self._get(_QUESTION, {})
        else:
            self._to_offer = True
        self._session.redraw()

    def offer_default(self) -> None:
        """Get the default model if it is missing. Call this when heatmaps are on show."""
        if self._to_offer and has_default_sift(self._session.document):
            self._to_offer = False
            self._get(_OFFER, {"Keep SIFT": partial(self._remember, DECLINED)})

    def _get(self, question: str, other_answers: dict[str, Callable[[], object]]) -> None:
        """Download the model, after a question unless that was agreed to before."""
        published = models.PUBLISHED.get(self._model)
        if published is None or self._answer == self._model:
            self._start_download()
        else:
            answers = {"Download": self._agree, **other_answers}
            tell(self._window, question.format(**published._asdict()), answers)

    def _agree(self) -> None:
        if self._model == DEFAULT_MODEL:
            self._remember(DEFAULT_MODEL)
        self._just_agreed = True
        self._start_download()
        self._session.redraw()

    def _start_download(self) -> None:
        self._failed = False
        self.download.request(models.obtain, self._model)

    def _downloaded(self) -> None:
        download = self.download
        if download.running:
            return
        if download.value:
            self._arrived()
        elif download.error:
            self._failed = True
            if self._just_agreed or self._chosen:
                tell(self._window, download.error)
        elif self._answer == self._model:  # It was cancelled, which takes the answer back.
            self._remember("")
        download.clear()
        self._session.redraw()

    def _arrived(self) -> None:
        """Put the model to use. A folder stands in for the default model on a machine that lacks that."""
        self._failed = False
        stands_in = os.path.isdir(self._model) and not models.is_on_this_machine(DEFAULT_MODEL)
        if self._chosen and (self._model == DEFAULT_MODEL or stands_in):
            self._remember(self._model)
        if self._model == self.default_model:
            self.default_here = self._model
        self._then()
