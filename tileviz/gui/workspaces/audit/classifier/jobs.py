"""The jobs behind the classifier's page: the steps of `run_explanation`, and the picture on show."""

from collections.abc import Callable

from tileviz.engine.analysis.audit.result import Inspection
from tileviz.engine.analysis.explain.advice import Advice, advise
from tileviz.engine.analysis.explain.attribution import Attribution, attribute
from tileviz.engine.analysis.explain.network import Network, set_up
from tileviz.engine.analysis.explain.picture import Look, look_at
from tileviz.engine.analysis.explain.predictions import Predictions, predict
from tileviz.engine.analysis.explain.verdicts import Verdict, judge_all
from tileviz.engine.analysis.heatmaps.weighed import WeighedPicture
from tileviz.engine.dataset.model import Dataset
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.audit.classifier.choosing import Chosen
from tileviz.render.picture import Picture


def _labelling(dataset: Dataset) -> object:
    """Return what a classifier's results depend on in a dataset."""
    return [(s.id, s.path, s.stamp, s.levels, s.all_classes, s.split) for s in dataset.samples]


def _mean(attribution: Attribution, only: str | None, progress: Progress) -> Picture:
    return Picture(attribution.mean_picture(only, progress))


class ClassifierJobs:
    """The accuracy comes first, then any advice, and then the slow steps that hide parts of pictures."""

    def __init__(self, job: Callable[..., Job]) -> None:
        self.network: Job[Network] = job("Trying the classifier")
        self.predictions: Job[Predictions] = job("Classifying")
        self.advice: Job[Advice | None] = job("Trying other scalings")
        self.attribution: Job[Attribution] = job("Mapping the evidence")
        self.mean: Job[Picture] = job("")
        self.verdicts: Job[tuple[Verdict, ...]] = job("Hiding the findings")
        self.look: Job[Look] = job("Explaining the picture", urgent=True)
        self.weighed: Job[WeighedPicture] = job("", urgent=True)
        self._labelling = Memo(_labelling)

    @property
    def error(self) -> str | None:
        return self.network.error or self.predictions.error or self.attribution.error or self.verdicts.error

    def request(
        self, chosen: Chosen, document: Document, tiling: Tiling | None, inspection: Inspection | None
    ) -> None:
        dataset = document.dataset
        key = (chosen, self._labelling(dataset))
        self.network.request(set_up, chosen.classifier, chosen.settings, dataset, key=key)
        if network := self.network.value:
            self.predictions.request(predict, network, dataset.samples, None, key=network)
        else:
            self.predictions.clear()
        predictions = self.predictions.value
        if predictions is None:
            for job in (self.advice, self.attribution, self.mean, self.verdicts):
                job.clear()
            return
        self.advice.request(advise, predictions)
        self.attribution.request(attribute, predictions, tiling, None)
        if attribution := self.attribution.value:
            only = document.only_class
            stage = (predictions, only, self.attribution.running)
            self.mean.request(_mean, attribution, only, key=stage, subject=predictions)
        if inspection:
            self.verdicts.request(judge_all, predictions, inspection.findings, document.ignored)
        else:
            self.verdicts.clear()

    def request_picture(self, document: Document, tiling: Tiling | None, gamma: float) -> None:
        if network := self.network.value:
            self.look.request(look_at, network, document.sample, document.frame, tiling, document.only_class)
        else:
            self.look.clear()
        if look := self.look.value:
            self.weighed.request(Look.weighed, look, gamma, subject=look)
        else:
            self.weighed.clear()
