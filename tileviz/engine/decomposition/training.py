"""Learn a linear classifier for each class, with a common scale and a threshold for each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tileviz.engine.decomposition.cells import grid
from tileviz.engine.decomposition.scoring import Scorer
from tileviz.engine.features.codes import Codes
from tileviz.engine.progress import QUIET, Progress

FOLDS = 3
_CELLS = grid(16, 16)
_CONTEXT = 0.02
_PRIOR = 2.0  # Imagined points for each word, spread like all the words, on both sides of the odds.


@dataclass(frozen=True, eq=False)
class Example:
    """A training picture. `truth` maps each class in it to a square image of where it is, from 0 to 1."""

    codes: Codes
    truth: dict[int, np.ndarray]
    fold: int


def log_odds(examples: Sequence[Example], classes: int, words: int) -> np.ndarray:
    """For each class and word, the log of how much commoner the word is on the class than elsewhere."""
    inside, total = np.zeros((classes, words)), np.zeros(words)
    for example in examples:
        total += np.bincount(example.codes.words, minlength=words)
        for label, where in example.truth.items():
            x, y = (example.codes.positions * len(where)).astype(np.intp).T
            inside[label] += np.bincount(example.codes.words, where[y, x], words)
    prior = _PRIOR * words * (total + 1) / (total + 1).sum()
    on, off = inside + prior, total - inside + prior
    return np.log(on / on.sum(axis=1, keepdims=True) / (off / off.sum(axis=1, keepdims=True)))


def train(examples: Sequence[Example], classes: int, words: int, progress: Progress = QUIET) -> Scorer:
    """Scale and thresholds come from scores of pictures that the weights have not seen, where there are
    any.
    """
    everything = list(range(classes))
    weights = log_odds(examples, classes, words)
    scorers = []
    for fold in progress.track("Learning the classes", range(FOLDS)):
        others = [example for example in examples if example.fold != fold]
        seen = np.isin(everything, [label for example in others for label in example.truth])
        unseen = np.where(seen[:, None], log_odds(others, classes, words), weights)
        scorers.append(Scorer(unseen, np.zeros(classes), _CONTEXT))
    scores = np.array(
        [
            scorers[e.fold].scores(e.codes, _CELLS, everything)
            for e in progress.track("Setting thresholds", examples)
        ]
    )
    scale = scores.std() or 1.0
    thresholds = [
        _threshold(scores[:, label], [e.truth.get(label) for e in examples]) for label in everything
    ]
    return Scorer(weights / scale, np.array(thresholds) / scale, _CONTEXT)


def _threshold(scores: np.ndarray, truths: list[np.ndarray | None]) -> float:
    """The cut with the best overlap. It stops a class from flooding its usual background."""
    shares = np.array([np.zeros(len(_CELLS)) if where is None else _CELLS.means(where) for where in truths])
    order = np.argsort(-scores, axis=None)
    hits = shares.ravel()[order].cumsum()
    best = np.argmax(hits / (np.arange(1, len(hits) + 1) + hits[-1] - hits))
    return float(scores.ravel()[order[best : best + 2]].mean())
