"""A classifier that is set up for a dataset: with its preprocessing, its class names and its method."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tileviz.engine.analysis.explain.classifier import CellScores, Classifier
from tileviz.engine.analysis.explain.names import in_datasets_words, names_in_metadata, stated_names
from tileviz.engine.analysis.explain.preprocessing import (
    PRESETS,
    Preprocessing,
    Scaling,
    input_size,
    own_scaling,
    parse_size,
    usual_scaling,
)
from tileviz.engine.dataset.model import Dataset, Sample
from tileviz.engine.decomposition.evidence import softmax
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.features.backbones.base import Size
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.wording import counted

Method = Literal["exact", "occlusion"]
_LEAST_PROBABILITY = 1e-12


class NamesNeeded(UserError):
    """The dataset's classes cannot be the classifier's, and it names none of its own."""


@dataclass(frozen=True)
class ClassifierSettings:
    """What the user has said of a classifier. Whatever is left out is read from it, or is the usual."""

    names: tuple[str, ...] = ()
    scaling: Scaling | None = None
    bgr: bool = False
    size: Size | None = None
    #: Whether to hide places even where exact scores can be had.
    occlusion: bool = False

    @classmethod
    def stated(
        cls,
        names: str | os.PathLike[str] | Sequence[str] | None,
        preset: str | None,
        mean: float | Sequence[float] | None,
        std: float | Sequence[float] | None,
        bgr: bool,
        size: str | None,
        occlusion: bool,
    ) -> "ClassifierSettings":
        """Return the settings that the options of the command, or of the Python call, stand for."""
        scaling = None
        if preset is not None:
            check_choice("scaling", preset, PRESETS)
            scaling = PRESETS[preset]
        if mean is not None or std is not None:
            if preset is not None or mean is None or std is None:
                raise UserError("Give both the mean and the std, or else the name of a scaling.")
            scaling = own_scaling(np.ravel(mean).tolist(), np.ravel(std).tolist())
        return cls(stated_names(names), scaling, bgr, parse_size(size) if size else None, occlusion)


class Scored(NamedTuple):
    """A picture's logits and, if they were asked for, its cells' exact scores."""

    logits: np.ndarray
    cells: CellScores | None = None


@dataclass(frozen=True, eq=False)
class Network:
    """A classifier with all that is needed to run it. `names_from` says where its `names` came from.

    `grid` is the size of the feature map whose scores are exact, or None if places must be hidden.
    A `binary` network has one output z, which is taken as the logits −z and z of two classes.
    """

    classifier: Classifier
    preprocessing: Preprocessing
    names: tuple[str, ...]
    names_from: str
    grid: Size | None
    binary: bool
    gives_probabilities: bool

    @property
    def method(self) -> Method:
        return "exact" if self.grid else "occlusion"

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each class's place among the logits."""
        return {name: number for number, name in enumerate(self.names)}

    def labels_of(self, sample: Sample) -> list[int]:
        """Return the numbers of those of a sample's classes that the network knows."""
        labels = sample.classes("pictures") or sample.classes("boxes")
        return [self.numbers[name] for name in labels if name in self.numbers]

    def score(self, pictures: Sequence[np.ndarray], with_cells: bool = False) -> list[Scored]:
        """Score RGB pictures of the network's size. Exact scores are checked on every one."""
        with_cells = with_cells and self.grid is not None
        found = []
        for output in self.classifier.run(list(map(self.preprocessing.scaled, pictures)), with_cells):
            logits = output.logits
            if self.gives_probabilities:
                logits = np.log(logits.clip(_LEAST_PROBABILITY))
            cells = self.classifier.cell_scores(output) if with_cells else None
            if with_cells and cells is None:
                raise self.classifier.misfit(
                    "its cells' scores do not always sum to its logits. Use occlusion"
                )
            if self.binary:
                logits = np.concatenate([-logits, logits])
            found.append(Scored(logits, cells))
        return found

    def parts(self, cells: CellScores, classes: Sequence[int]) -> np.ndarray:
        """Return each cell's part in these classes' logits, (classes, rows, columns)."""
        if self.binary:
            return cells.parts([0]) * np.reshape([1 if number else -1 for number in classes], (-1, 1, 1))
        return cells.parts(classes)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits / 2 if self.binary else logits)


def set_up(
    classifier: Classifier, settings: ClassifierSettings, dataset: Dataset, progress: Progress = QUIET
) -> Network:
    """Try the classifier on a picture of noise, to learn what it gives. Raises `UserError` for a misfit."""
    progress.update("Trying the classifier")
    scaling = settings.scaling or usual_scaling(classifier)
    if classifier.number_type is np.uint8 and scaling != PRESETS["0-255"]:
        raise classifier.misfit("it takes bytes, so its pixels can only run from 0 to 255")
    size = input_size(classifier, settings.size, dataset.samples)
    preprocessing = Preprocessing(size, scaling, settings.bgr and not classifier.is_grey, classifier.is_grey)
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    ramp = np.linspace(0, 1, size.width)[:, None]  # So that a part of the frame differs from the whole.
    [output] = classifier.run([preprocessing.scaled((noise * ramp).astype(np.uint8))], with_features=True)
    cells = classifier.cell_scores(output)
    scores = output.logits
    sum_to_one = len(scores) > 1 and scores.min() >= 0 and abs(scores.sum() - 1) < 1e-3
    classes = sorted(dataset.counts[dataset.source("pictures")])
    names, names_from = _names(classifier, settings.names, classes, len(scores))
    return Network(
        classifier,
        preprocessing,
        in_datasets_words(names, classes),
        names_from,
        grid=None if cells is None or settings.occlusion else Size(*cells.features.shape[:2]),
        binary=len(scores) == 1,
        gives_probabilities=bool(sum_to_one and cells is None and not classifier.ends_in_softmax),
    )


def _names(
    classifier: Classifier, stated: Sequence[str], classes: Sequence[str], outputs: int
) -> tuple[Sequence[str], str]:
    """Return a name for each logit, and words that say where they came from."""
    wanted = max(outputs, 2)
    has = f"it has {counted(outputs, 'output')}"
    own = names_in_metadata(classifier.metadata)
    names = stated or (own if len(own) in (outputs, wanted) else ())
    origin = "as given" if stated else "from the model"
    if outputs == 1 and len(names) == 1:  # This is the class that a high output stands for.
        [name] = in_datasets_words(names, classes)
        others = [other for other in classes if other != name]
        return (others[0] if len(others) == 1 else f"not {name}", name), origin
    if names and len(names) != wanted:
        raise classifier.misfit(f"{has}, but was given {counted(len(names), 'class name')}")
    if names:
        return names, origin
    if not classes:
        return [f"class {number}" for number in range(wanted)], "by number"
    if len(classes) != wanted:
        raise NamesNeeded(
            f"{classifier.path.name} has {counted(outputs, 'output')}, but the dataset has "
            f"{counted(len(classes), 'class', 'classes')}. Give a file of its class names, in its own order."
        )
    return classes, "as the dataset's, sorted by character code (Z before a)"
