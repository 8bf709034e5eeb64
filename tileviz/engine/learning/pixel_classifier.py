"""The classifier of fine evidence, which scores each pixel by its filter responses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tileviz.engine.dataset.model import Area
from tileviz.engine.dataset.tiles import Tile
from tileviz.engine.decomposition.evidence import LEAST_SCORE, LOG_ODDS_A_SCORE, WIDEST_ODDS
from tileviz.engine.features.filters import FilterResponses
from tileviz.engine.learning.neighbours import hold_vote
from tileviz.engine.learning.perceptron import Perceptron
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class PixelClassifier:
    """A network from a pixel's filter responses to the logits of the background and then of each class.

    Neighbours vote on a pixel's class from about `reach` pixels around, unless that is 0.
    """

    network: Perceptron
    reach: int = 0

    def scores(
        self,
        responses: FilterResponses,
        labels: Sequence[int],
        progress: Progress,
        within: Area | None = None,
    ) -> np.ndarray:
        """Return the scores of the classes with these numbers, (classes, height, width), as float16.

        If only the tiles `within` an area of pixels are wanted, the rest gets the lowest score.
        """
        scores = np.full((len(labels), *responses.shape), LEAST_SCORE, np.float16)
        outputs = [0, *(label + 1 for label in labels)]
        network = self.network._replace(
            outer=self.network.outer[:, outputs], outer_biases=self.network.outer_biases[outputs]
        )

        def score(tile: Tile) -> None:
            logits = np.empty((len(outputs), *tile.shape), np.float32)
            for rows, products in responses.of(tile).projected(network.inner):
                strip = network.logits_of_products(products.reshape(-1, products.shape[-1]))
                logits[:, rows] = strip.T.reshape(len(outputs), -1, tile.shape[1])
            np.maximum(logits, logits.max(axis=0) - WIDEST_ODDS, out=logits)
            scores[:, *tile.core] = (logits[1:] - logits[0]) / LOG_ODDS_A_SCORE

        tiles = [tile for tile in responses.tiles if within is None or tile.touches(within)]
        list(parallel_map(score, tiles, progress, "Classifying the pixels"))
        if self.reach and len(labels) > 1:
            hold_vote(scores, self.reach, tiles, progress)
        return scores
