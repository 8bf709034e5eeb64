"""The neighbours' vote, by which the pixels of one thing come to agree on its class.

A leaf's pixels are easily told from the soil, but each has only a hunch of which plant it is. So where the
labels show that it helps, each pixel's choice among the classes is swayed by those around it. Whether it
is of any class at all stays its own affair, which keeps outlines sharp and thin things whole.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tileviz.engine.dataset.tiles import Tile
from tileviz.engine.decomposition.evidence import LEAST_SCORE, LOG_ODDS_A_SCORE, probabilities, softmax
from tileviz.engine.learning.perceptron import Perceptron
from tileviz.engine.learning.pixel_samples import PixelSample
from tileviz.engine.measuring.overlap import confusion_iou
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: The *reach* is the σ, in pixels, of the Gaussian that weighs the neighbours. At 0 there is no vote.
_REACHES = (0, 8, 16, 32)
#: A class's odds are multiplied by its neighbours' support to this power.
_SWAY = 4
_LEAST_SUPPORT = 1e-4
#: One pixel votes in each square of this side.
_VOTER_STEP = 4
#: A reach is tried on this many labelled pixels of each class and picture.
_TRIED_PIXELS = 150
#: Smaller weights count for nothing, and would be slow to work out.
_LEAST_EXPONENT = -30
#: A vote must raise the mean IoU among the classes by this much.
_LEAST_GAIN = 0.01


def hold_vote(scores: np.ndarray, reach: int, tiles: Sequence[Tile], progress: Progress) -> None:
    """Sway the scores, (classes, height, width), on these tiles, in place."""
    voters = scores[:, ::_VOTER_STEP, ::_VOTER_STEP].copy()
    sigma = reach / _VOTER_STEP

    def sway(tile: Tile) -> None:
        among_voters = Tile(*(math.ceil(edge / _VOTER_STEP) for edge in tile))
        window, core = among_voters.with_margin(round(4 * sigma) + 1)
        rows, columns = tile.shape
        support = []
        for votes in _votes(probabilities(voters[:, *window])):
            blurred = cv2.GaussianBlur(votes, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
            enlarged = cv2.resize(_log_sway(blurred), None, fx=_VOTER_STEP, fy=_VOTER_STEP)
            support.append(enlarged[_VOTER_STEP * core.top :, _VOTER_STEP * core.left :][:rows, :columns])
        log_odds = LOG_ODDS_A_SCORE * scores[:, *tile.core].astype(np.float32)
        of_any_class = np.exp(log_odds).sum(axis=0)
        odds = of_any_class * softmax(log_odds + np.array(support))
        scores[:, *tile.core] = np.log(odds.clip(np.exp(LOG_ODDS_A_SCORE * LEAST_SCORE))) / LOG_ODDS_A_SCORE

    list(parallel_map(sway, tiles, progress, "Comparing neighbours"))


def choose_reach(network: Perceptron, pictures: Sequence[PixelSample], classes: Sequence[str]) -> int:
    """Return the widest reach at which a vote tells the classes apart better on the labelled pixels.

    The network has seen those pixels, so a vote gains less on them than it will elsewhere.
    A speck of one class inside another would be outvoted, so labels of such things choose 0.
    """
    confusions = np.zeros((len(_REACHES), len(classes), len(classes)))
    for picture in pictures if len(classes) > 1 else ():
        for label, name in enumerate(classes):
            if name in picture.by_class:
                confusions[:, label] += _answers(network, picture, name)
    if not confusions.any():
        return 0
    alone, *swayed = map(confusion_iou, confusions)
    return max(
        (reach for reach, iou in zip(_REACHES[1:], swayed, strict=True) if iou > alone + _LEAST_GAIN),
        default=0,
    )


def _answers(network: Perceptron, picture: PixelSample, name: str) -> np.ndarray:
    """Return how many pixels of a class go to each class, (reaches, classes). Its random pixels vote."""
    from scipy.spatial.distance import cdist  # Slow to import.

    voters, own = picture.any, picture.by_class[name]
    tried = slice(None, None, math.ceil(len(own.vectors) / _TRIED_PIXELS))
    logits = network.logits(own.vectors[tried]).T[1:]
    votes = _votes(softmax(network.logits(voters.vectors).T)) * voters.pixels_each
    squares = cdist(voters.positions * picture.size, own.positions[tried] * picture.size, "sqeuclidean")
    answers = []
    for reach in _REACHES:
        swayed = logits + _log_sway(votes @ _gaussian(squares, reach)) if reach else logits
        answers.append(np.bincount(swayed.argmax(axis=0), minlength=len(logits)))
    return np.array(answers) * own.total / logits.shape[1]


def _votes(chances: np.ndarray) -> np.ndarray:
    """Return each pixel's vote for each class. One that is probably background has little say."""
    return np.asarray(chances[1:] * (1 - chances[0]))


def _log_sway(support: np.ndarray) -> np.ndarray:
    return np.asarray(_SWAY * np.log(support + _LEAST_SUPPORT))


def _gaussian(squared_distances: np.ndarray, sigma: float) -> np.ndarray:
    exponents = (squared_distances / (-2 * sigma**2)).clip(_LEAST_EXPONENT)
    return np.asarray(np.exp(exponents, dtype=np.float32) / (2 * np.pi * sigma**2))
