"""What a classifier predicts for a dataset, and how often it is right."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from tileviz.engine.analysis.explain.network import Network
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted, listed

Result = TypeVar("Result")


class Prediction(NamedTuple):
    """A sample's `labels` and `predicted` class, as numbers, and the probability that it is given.

    `explained` is the class whose `score`, or logit, is shared among the places: its label, or without one
    its prediction. `cells` are the exact parts of that score, if there are any.
    """

    sample: Sample
    labels: list[int]
    predicted: int
    confidence: float
    explained: int
    score: float
    cells: np.ndarray | None

    @property
    def is_right(self) -> bool:
        return self.predicted in self.labels


@dataclass(frozen=True, eq=False)
class Predictions:
    """A prediction for each readable sample, in a fixed shuffle in which the classes take turns."""

    network: Network
    each: tuple[Prediction, ...]
    problems: tuple[Problem, ...]

    @cached_property
    def labelled(self) -> list[Prediction]:
        """Those whose label is one of the network's classes."""
        return [prediction for prediction in self.each if prediction.labels]

    @cached_property
    def accuracy(self) -> float | None:
        return _accuracy(self.labelled) if self.labelled else None

    @cached_property
    def chance(self) -> float | None:
        """The accuracy of always answering with the commonest class."""
        counts = Counter(label for prediction in self.labelled for label in prediction.labels)
        return max(counts.values()) / len(self.labelled) if counts else None

    @cached_property
    def by_split(self) -> dict[str, float]:
        splits = sorted({each.sample.split for each in self.labelled if each.sample.split})
        return {name: _accuracy([p for p in self.labelled if p.sample.split == name]) for name in splits}

    @cached_property
    def headline(self) -> str:
        """The accuracy, in a sentence."""
        if self.accuracy is None:
            if any(each.sample.all_classes for each in self.each):
                names = listed([f"“{name}”" for name in self.network.names], most=2)
                return f"No accuracy: no label is one of the model's classes, {names}."
            return "No accuracy: the pictures have no labels."
        splits = ", ".join(f"{name} {share:.0%}" for name, share in self.by_split.items())
        of_splits = f" ({splits})" if len(self.by_split) > 1 else ""
        size = counted(len(self.labelled), "picture")
        if len(self.labelled) < len(self.each):
            size = f"the {size} of its classes"
        return f"Accuracy {self.accuracy:.1%} on {size}{of_splits}; guessing gives {self.chance:.0%}."


def _accuracy(predictions: Sequence[Prediction]) -> float:
    return sum(prediction.is_right for prediction in predictions) / len(predictions)


def predict(
    network: Network, samples: Sequence[Sample], only: str | None = None, progress: Progress = QUIET
) -> Predictions:
    """Run the network once on each sample. If no sample has the label `only`, all are explained for it."""
    samples = stratified(samples)
    forced = network.numbers[only] if only else None
    if any(forced in network.labels_of(sample) for sample in samples):
        preferred, forced = forced, None
    else:
        preferred = None

    def of_batch(batch: Sequence[Sample]) -> list[Prediction | Problem]:
        pictures = [_read(network, sample, progress) for sample in batch]
        scored = iter(network.score([p for p in pictures if not isinstance(p, Problem)], with_cells=True))
        found: list[Prediction | Problem] = []
        for sample, picture in zip(batch, pictures, strict=True):
            if isinstance(picture, Problem):
                found.append(picture)
                continue
            logits, cells = next(scored)
            labels = network.labels_of(sample)
            predicted = int(logits.argmax())
            likeliest_label = max(labels, key=lambda n: (n == preferred, logits[n]), default=predicted)
            explained = likeliest_label if forced is None else forced
            confidence = float(network.probabilities(logits)[predicted])
            own = None if cells is None else network.parts(cells, [explained])[0]
            found.append(
                Prediction(sample, labels, predicted, confidence, explained, float(logits[explained]), own)
            )
        return found

    size = network.classifier.batch
    batches = [samples[start : start + size] for start in range(0, len(samples), size)]
    outcomes = [each for batch in parallel_map(of_batch, batches, progress, "Classifying") for each in batch]
    predictions = tuple(each for each in outcomes if isinstance(each, Prediction))
    if not predictions:
        raise UserError("There is no picture that can be read.")
    return Predictions(network, predictions, tuple(each for each in outcomes if isinstance(each, Problem)))


def _read(network: Network, sample: Sample, progress: Progress) -> np.ndarray | Problem:
    try:
        return network.preprocessing.read(sample, progress.silent())
    except UserError as error:
        return Problem(str(sample.path), str(error).rstrip("."))


def with_pictures(
    network: Network,
    work: Callable[[Prediction, np.ndarray], Result],
    predictions: Sequence[Prediction],
    progress: Progress,
    stage: str,
) -> Iterator[Result]:
    """Yield what `work` makes of each prediction and its picture, using all cores."""

    def attempt(prediction: Prediction) -> Result:
        picture = _read(network, prediction.sample, progress)
        if isinstance(picture, Problem):
            raise UserError(f"Cannot read {picture.path} any longer: {picture.reason}.")
        return work(prediction, picture)

    return parallel_map(attempt, predictions, progress, stage)
