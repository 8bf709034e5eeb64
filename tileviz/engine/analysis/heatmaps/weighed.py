"""A picture with its evidence and the linear program's weights, which is all that a heatmap's view draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.decomposition.evidence import Evidence
from tileviz.engine.decomposition.weights import Decomposition


@dataclass(frozen=True, eq=False)
class WeighedPicture(SegmentedPicture):
    """Evidence, from whatever model, and its `decomposition`, unless only outlines were asked for."""

    evidence: Evidence
    decomposition: Decomposition | None

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The classes that were looked for and are not hidden."""
        shown = self.settings.classes
        return tuple(name for name in self.evidence.classes if shown is None or name in shown)

    def of_classes(self, layers: np.ndarray) -> np.ndarray:
        """Return those of the candidates' layers that belong to `classes`."""
        return layers[[self.evidence.classes.index(name) for name in self.classes]]

    @cached_property
    def probabilities(self) -> dict[str, np.ndarray]:
        """Each class's evidence from 0 to 1, (rows, columns)."""
        return dict(zip(self.classes, self.of_classes(self.evidence.probabilities[1:]), strict=True))

    @cached_property
    def weights(self) -> dict[str, np.ndarray]:
        """Each class's weights, shaped like the cells."""
        assert self.decomposition, "only outlines were asked for"
        return dict(zip(self.classes, self.of_classes(self.decomposition.weights), strict=True))

    @property
    def to_the_pixel(self) -> bool:
        return False
