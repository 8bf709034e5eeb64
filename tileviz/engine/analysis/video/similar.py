"""Propose the unmarked stretches of a recording that are like its marked events."""

import cv2
import numpy as np

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import find_words
from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.dataset.windows import blank_windows, in_windows, touched, window_edges
from tileviz.engine.errors import UserError
from tileviz.engine.features.fingerprints import Unreadable
from tileviz.engine.features.store import CodeStore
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
#: A window counts for less if it has under this share of the marked windows' usual number of words.
_LEAST_WORDS = 0.25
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
    alike[1:-1] |= free[1:-1] & alike[:-2] & alike[2:]  # A lull of one window does not end an event.
    runs = np.flatnonzero(np.diff(alike, prepend=False, append=False)).reshape(-1, 2).tolist()
    runs.sort(key=lambda run: -scores[slice(*run)].max())
    return [Event(label, edges[first], edges[end]) for first, end in runs[:_MOST_PROPOSALS]]


def _likeness(store: CodeStore, windows: list[Sample], marked: np.ndarray, progress: Progress) -> np.ndarray:
    """Score each window along the direction from the usual window to the marked ones."""
    examples = [windows[number] for number in np.flatnonzero(marked)]
    marked_words = np.median([_counts(store, window, progress).sum() for window in examples])
    least_words = max(_LEAST_WORDS * float(marked_words), 0.5)

    def describe(window: Sample) -> np.ndarray:
        return _describe(_counts(store, window, progress), least_words)

    wanted = np.mean([describe(window) for window in examples], axis=0)
    usual = np.mean([describe(window) for window in stratified(windows)[:_USUAL_WINDOWS]], axis=0)
    telling = wanted - usual
    return np.array([describe(window) @ telling for window in progress.track("Comparing windows", windows)])


def _counts(store: CodeStore, window: Sample, progress: Progress) -> np.ndarray:
    """Count a window's words on a coarse grid, as (tiles, words). One that cannot be read has none."""
    mask = parse_mask(f"rectangle:{_GRID}x{_GRID}")
    try:
        return tile_histograms(store.codes(window, progress), mask, len(store.vocabulary))
    except Unreadable:
        return np.zeros((len(mask), len(store.vocabulary)))


def _describe(counts: np.ndarray, least_words: float) -> np.ndarray:
    """Return a vector in two equal halves: which words there are, and roughly where they fall.

    It has length 1, or less if there are fewer than `least_words`, so that a flicker is not like an event.
    """
    by_word = counts.sum(axis=0)
    by_tile = counts.sum(axis=1).reshape(_GRID, _GRID)
    by_place = cv2.GaussianBlur(by_tile, (3, 3), 0.7, borderType=cv2.BORDER_REFLECT)
    return np.sqrt(np.append(by_word, by_place) / (2 * max(counts.sum(), least_words)))
