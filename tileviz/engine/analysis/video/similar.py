"""Propose the unmarked stretches of a recording that are like its marked events."""

import cv2
import numpy as np

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import find_words
from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.dataset.windows import blank_windows, in_windows, touched, window_edges
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import CodeStore, Unreadable
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.pooling import tile_histograms

_MOST_PROPOSALS = 30
#: The recording's usual look is the mean of this many windows.
_USUAL_WINDOWS = 200
#: The unmarked windows at this percentile are taken to hold nothing.
_FLOOR_PERCENTILE = 30
#: A proposal scores this share of the way from that floor up to the marked windows, which is
#: lenient because those score high just by being in their own mean.
_LIKENESS = 0.25
_GRID = 4


def find_similar(
    inputs: Inputs, recording: Sample, label: str, vocabulary: Vocabulary, progress: Progress = QUIET
) -> list[Event]:
    """Return unmarked stretches whose words and places are like this label's events, best first."""
    windowing = inputs.windowing
    marked_spans = {window.span for window in in_windows([recording], windowing) if label in window.labels}
    if not marked_spans:
        raise UserError(f"Mark an event as “{label}” first.")
    windows = blank_windows(recording, windowing)
    marked = np.array([window.span in marked_spans for window in windows])
    edges = window_edges(recording, windowing)
    free = np.ones(len(windows), bool)
    for event in recording.events:
        free[touched(edges, event)] = False
    if not free.any():
        return []

    store = find_words(inputs, windows, vocabulary, progress).store
    scores = _likeness(store, windows, marked, progress)
    floor = np.percentile(scores[free], _FLOOR_PERCENTILE)
    alike = free & (scores > floor + _LIKENESS * (np.median(scores[marked]) - floor))
    runs = np.flatnonzero(np.diff(alike, prepend=False, append=False)).reshape(-1, 2).tolist()
    runs.sort(key=lambda run: -scores[slice(*run)].max())
    return [Event(label, edges[first], edges[end]) for first, end in runs[:_MOST_PROPOSALS]]


def _likeness(store: CodeStore, windows: list[Sample], marked: np.ndarray, progress: Progress) -> np.ndarray:
    """Score each window along the direction from the usual window to the marked ones."""

    def mean_of(samples: list[Sample]) -> np.ndarray:
        return np.mean([_describe(store, sample, progress) for sample in samples], axis=0)

    wanted = mean_of([windows[number] for number in np.flatnonzero(marked)])
    telling = wanted - mean_of(stratified(windows)[:_USUAL_WINDOWS])
    compared = progress.track("Comparing windows", windows)
    return np.array([_describe(store, window, progress) @ telling for window in compared])


def _describe(store: CodeStore, window: Sample, progress: Progress) -> np.ndarray:
    """Return a vector in two equal halves: which words a window has, and roughly where they fall."""
    mask = parse_mask(f"rectangle:{_GRID}x{_GRID}")
    try:
        counts = tile_histograms(store.codes(window, progress), mask, len(store.vocabulary))
    except Unreadable:
        counts = np.zeros((len(mask), len(store.vocabulary)))
    by_word = counts.sum(axis=0)
    by_tile = counts.sum(axis=1).reshape(_GRID, _GRID)
    by_place = cv2.GaussianBlur(by_tile, (3, 3), 0.7, borderType=cv2.BORDER_REFLECT)
    return np.sqrt(np.append(by_word, by_place) / max(2 * counts.sum(), 1))
