"""Refine a heatmap's cells into outlines that follow the picture's edges."""

from dataclasses import replace

import cv2
import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap, Query, hints, picture_scores, share_ranges
from tileviz.engine.analysis.heatmaps.learning import Model
from tileviz.engine.analysis.heatmaps.outline import Outline
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.decomposition import outlines
from tileviz.engine.decomposition.cells import grid, standard_grid
from tileviz.engine.decomposition.competing import has_tokens
from tileviz.engine.features.covering import covered
from tileviz.engine.io.media import read_picture
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

#: A picture is read at this many pixels for each cell of the fine grid, so that it is shrunk evenly.
_PIXELS_A_CELL = 4


def read_guide(
    sample: Sample, frame: int, progress: Progress = QUIET, ignored: tuple[Area, ...] = ()
) -> np.ndarray:
    """Return the small RGB picture whose edges guide the outlines of an image or a video's frame."""
    picture = read_picture(sample, frame, _PIXELS_A_CELL * outlines.FINE_CELLS, progress, ignored)
    size = outlines.fine_size(sample.width, sample.height)
    return cv2.resize(covered(picture, ignored), size, interpolation=cv2.INTER_AREA)


def lattice_scores(model: Model, query: Query, settings: HeatmapSettings) -> np.ndarray:
    """Return the scores as finely as the features give them, (classes, rows, columns)."""
    patches = query.codes.patches
    knows_places = has_tokens(query.codes) and model.recipe.classifier in ("logistic", "independent")
    cells = grid(*patches.shape[1:3]) if knows_places else standard_grid()
    return picture_scores(model, query, settings, cells).reshape(-1, *cells.shape)


def refined(
    heatmap: Heatmap,
    query: Query,
    scores: np.ndarray,
    guide: np.ndarray,
    sample: Sample,
    quick: bool = False,
    progress: Progress = QUIET,
) -> Heatmap:
    """Return the heatmap with its outline. `scores` are the `lattice_scores`, and `guide` is the picture.

    A `quick` outline is solved on a coarser grid.
    """
    settings = heatmap.settings
    size = outlines.fine_size(
        sample.width, sample.height, outlines.QUICK_CELLS if quick else outlines.FINE_CELLS
    )
    picture = cv2.resize(guide, size, interpolation=cv2.INTER_AREA)
    if not heatmap.classes:
        return heatmap

    likelihoods = outlines.probabilities(outlines.resized(scores, size))
    unlabelled_range = [0, 1 - settings.coverage]
    ranges = np.vstack([unlabelled_range, share_ranges(settings, heatmap.classes)])
    pins = _fine_hints(query, settings, size)
    labels, strengths = outlines.solve_outlines(likelihoods, picture, settings.gamma, ranges, pins, progress)
    certainty = likelihoods.max(axis=0)
    outline = Outline(len(heatmap.classes), labels, strengths, certainty, (sample.width, sample.height))
    return replace(heatmap, outline=outline)


def _fine_hints(query: Query, settings: HeatmapSettings, size: tuple[int, int]) -> np.ndarray:
    """Return the hints on the fine grid, (classes, rows, columns). A stroke holds the cells that it marks."""
    cells = settings.cells
    marks = hints(query.strokes, query.classes, cells).reshape(-1, *cells.shape)
    return np.array([cv2.resize(layer, size, interpolation=cv2.INTER_NEAREST_EXACT) for layer in marks])
