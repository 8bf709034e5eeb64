"""Where a classifier looks in one picture, as evidence with the linear program's weights on top."""

from dataclasses import dataclass

import numpy as np

from tileviz.engine.analysis.explain.attribution import (
    hide_each_place,
    method_sentence,
    on_places,
    places_for,
)
from tileviz.engine.analysis.explain.network import Network
from tileviz.engine.analysis.explain.places import Places
from tileviz.engine.analysis.heatmaps.weighed import WeighedPicture
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.cells import STANDARD_GRID
from tileviz.engine.decomposition.evidence import Evidence
from tileviz.engine.decomposition.methods import weigh
from tileviz.engine.decomposition.program import Program
from tileviz.engine.decomposition.segmentation import Segmentation
from tileviz.engine.decomposition.weights import Decomposition
from tileviz.engine.features.backbones.base import Size
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import sentences

#: A place speaks for a class from this share of the picture's strongest evidence on.
_THRESHOLD = 0.4
#: The evidence runs over this range of scores, from none at all to the strongest.
_SPAN = 2.0
#: Parts smaller than this in all are rounding, and are not scaled up.
_NEGLIGIBLE = 1e-3
_REGION_RASTER = Size(256, 256)


@dataclass(frozen=True, eq=False)
class Look:
    """Each place's `parts`, (classes, places), in the `logits` of one picture's `classes`.

    Those are the predicted class, then the picture's label and a chosen class, if they are others.
    """

    network: Network
    sample: Sample
    frame: int
    places: Places
    classes: tuple[str, ...]
    logits: np.ndarray
    confidence: float
    parts: np.ndarray

    @property
    def caption(self) -> str:
        labels = [self.network.names[number] for number in self.network.labels_of(self.sample)]
        predicted = self.classes[0]
        outcome = (
            ", as labelled" if predicted in labels else f", but the label is “{labels[0]}”" if labels else ""
        )
        return sentences(
            f"The model says “{predicted}” ({self.confidence:.0%}){outcome}.",
            method_sentence(self.network, self.places),
            "The colours are relative to this picture's strongest evidence.",
        )

    def readout(self, x: float, y: float) -> str:
        parts = self.parts[:, self.places.at(x, y)]
        return "; ".join(
            f"{name}: {part:+z.2f} of a score of {logit:.2f}"
            for name, part, logit in zip(self.classes, parts, self.logits, strict=True)
        )

    def evidence(self) -> Evidence:
        """Return the parts for their places' sizes, on a scale that ends at the picture's strongest."""
        cells = self.places.cells
        density = self.parts / cells.areas
        scores = _SPAN * (density / max(density.max(), _NEGLIGIBLE) - _THRESHOLD)
        if isinstance(self.places.division, Tiling):
            shown = scores[:, self.places.raster(_REGION_RASTER)]
        else:
            shown = scores.reshape(-1, *cells.shape)
        return Evidence(self.classes, shown.astype(np.float32), cells, scores, None)

    def weighed(self, gamma: float, progress: Progress = QUIET) -> WeighedPicture:
        """Solve the linear program on the places. Nothing is fitted to the picture's edges."""
        evidence = self.evidence()
        cells = evidence.cells
        sizes = cells.sizes
        if not isinstance(self.places.division, Tiling):  # So that gamma means the same on any grid.
            sizes = sizes * STANDARD_GRID / np.sqrt(len(cells))
        program = Program(evidence.cell_scores * sizes, cells, gamma, 0)
        weights = weigh(program, "lp", "exact", progress)
        shape = (-1, *cells.shape)
        decomposition = Decomposition(
            weights.reshape(shape), program.objective(weights), evidence.cell_scores.reshape(shape)
        )
        winners = np.vstack([np.full(len(cells), 0.5), weights]).argmax(axis=0).astype(np.uint8)
        size = (self.sample.width, self.sample.height)
        segmentation = Segmentation(self.classes, winners[cells.raster], size)
        settings = HeatmapSettings(gamma=gamma, outline=False)
        return WeighedPicture(self.sample, self.frame, settings, segmentation, evidence, decomposition)


def look_at(
    network: Network,
    sample: Sample,
    frame: int,
    tiling: Tiling | None = None,
    only: str | None = None,
    progress: Progress = QUIET,
) -> Look:
    """Share one picture's scores among the places."""
    picture = network.preprocessing.read(sample, progress, frame)
    [(logits, cells)] = network.score([picture], with_cells=True)
    predicted = int(logits.argmax())
    labels = network.labels_of(sample)
    wanted = [predicted, *([] if predicted in labels else labels[:1])]
    if only in network.numbers:
        wanted.append(network.names.index(only))
    numbers = list(dict.fromkeys(wanted))
    places = places_for(network, tiling)
    if cells is None:
        parts = (logits - hide_each_place(network, places, picture, progress)).T[numbers]
    else:
        parts = on_places(network.parts(cells, numbers).reshape(len(numbers), -1), network, places)
    names = tuple(network.names[number] for number in numbers)
    confidence = float(network.probabilities(logits)[predicted])
    return Look(network, sample, frame, places, names, logits[numbers], confidence, parts)
