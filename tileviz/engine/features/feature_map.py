"""A feature map: all that the making of a heatmap needs to know of one picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.outlines import FINE_CELLS, fine_size
from tileviz.engine.features.covering import covered
from tileviz.engine.features.filters import FilterResponses
from tileviz.engine.features.fingerprints import blaming_file
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.media import read_picture
from tileviz.engine.progress import QUIET, Progress

#: A picture is read at this many pixels for each cell of the fine grid, so that it is shrunk evenly.
_PIXELS_A_CELL = 4


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """The features of a picture that a model needs.

    Coarse evidence takes its words and tokens, as `codes`, and the small RGB `guide` whose edges its outlines
    follow. Fine evidence takes its filter `responses`.
    """

    codes: Codes | None = None
    guide: np.ndarray | None = None
    responses: FilterResponses | None = None


def guide_of(pixels: np.ndarray, sample: Sample, store: CodeStore) -> np.ndarray:
    """Return a picture shrunk to its fine grid, with the ignored areas covered."""
    size = fine_size(sample.width, sample.height)
    return cv2.resize(covered(pixels, store.ignored), size, interpolation=cv2.INTER_AREA)


def read_features(store: CodeStore, sample: Sample, frame: int, progress: Progress = QUIET) -> FeatureMap:
    """Return the features of an image or a frame. A file that cannot be read raises `Unreadable`."""
    codes = store.frame_codes(sample, frame, progress)
    with blaming_file(sample):
        pixels = read_picture(sample, frame, _PIXELS_A_CELL * FINE_CELLS, progress, store.ignored)
    return FeatureMap(codes, guide_of(pixels, sample, store))
